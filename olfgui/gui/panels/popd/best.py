"""The search over CT × K: its heat map and the paper's two tables."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Slot

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.popd.state import Settings, State, Studies
from olfgui.gui.panels.popd.view import View
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.popd import ClusteringSettings
from olfgui.model.popd.clustering import SPLITS
from olfgui.model.popd.race import CTS, Grid, all_combinations, find_best, winner
from olfgui.model.popd.stored_grids import grids_from, grids_to_fields
from olfgui.model.project import Record
from olfgui.report.popd_search import best_cells_table, most_centers_table, search_sentence

RECORD_KIND = "popd search"


class BestView(View):
    """The search goes on while other views are in front, and its result is kept in the project."""

    def __init__(self, workspace: Workspace) -> None:
        self.map = HeatMap("Predictable descriptors over CT and K")
        self.map.set_axis_titles("K", "CT")
        self.combination = Choice("The combination whose grid is shown")
        self.map.tools.insertWidget(0, self.combination, 1)
        self.tables = Pages[TableView]()
        self.tables.add("Best cells", "The paper's Table 2", TableView)
        self.tables.add("Most centers", "The paper's Table 1", TableView)
        super().__init__(self.map, self.tables)
        self.column.setStretchFactor(self.map, 2)
        self._workspace = workspace
        self._grids: list[Grid] = []
        self._studies: Studies | None = None
        self._began_with = Settings()
        self._search = Task(self, "Finding the best CT and K", self._on_grids)
        self._search.ended.connect(self._on_ended)
        self.combination.chosen.connect(self.redraw)
        self.tables.turned.connect(self.redraw)
        self.map.clicked.connect(self._go_to_cell)

    def start(self, studies: Studies, settings: Settings, all_six: bool) -> None:
        chosen = settings.clustering(studies.table.descriptors)
        combinations = all_combinations(chosen) if all_six else [chosen]
        self._search.start(partial(find_best, studies.clustering, combinations, settings.threshold))
        self._studies, self._grids, self._began_with = studies, [], settings
        self.redraw()

    def leave(self, studies: Studies | None) -> None:
        """Stop a search on anything but `studies`."""
        if studies is not self._studies:
            self._search.cancel()
            self._studies, self._grids = None, []

    def draw(self, state: State) -> None:
        if state.studies is not self._studies:
            project = self._workspace.project
            record = project.records.get((RECORD_KIND, project.current or ""), Record())
            self._studies = state.studies
            self._grids = grids_from(record.fields, state.studies.table)
        grids = self._grids
        self.map.setVisible(bool(grids))
        self.tables.setVisible(bool(grids))
        if not grids:
            idle = (
                "Find best tries every CT and K of the paper's method, and fills a heat map here."
            )
            self.caption.setText("Searching…" if self._search.busy else idle)
            return
        self.caption.setText(search_sentence(grids, running=self._search.busy))
        known = self.combination.count()
        self.combination.set_options({at: g.settings.combination for at, g in enumerate(grids)})
        if known != len(grids):
            self.combination.set_value(len(grids) - 1)
        grid = grids[self.combination.value]
        top = max(1.0, float(np.nan_to_num(grid.counts).max()))
        scale = Scale(f"Predictable at r ≥ {grid.threshold:g}", top // 2, top)
        cts, ks = [f"{ct:.2f}" for ct in CTS], list(map(str, grid.ks))
        self.map.demo = state.demo
        self.map.show_matrix(grid.counts, cts, ks, scale, partial(_describe, grid))
        self.map.mark([best] if (best := grid.best()) else [], "best")
        if self.tables.title == "Best cells":
            table = best_cells_table(grids, len(state.studies.table.ballot))
        else:
            table = most_centers_table(grids)
        self.tables.current.show_table(table.of(state.studies.dataset))

    def _on_grids(self, grids: list[Grid]) -> None:
        self._grids = grids
        self.redraw()

    @Slot()
    def _on_ended(self) -> None:
        key, studies = self._workspace.project.current, self._studies
        if key and studies and studies.dataset is self._workspace.dataset and self._grids:
            record = Record(grids_to_fields(self._grids, studies.table))
            self._workspace.keep_result(
                lambda project: project.with_record(RECORD_KIND, key, record)
            )
            unmoved = Settings.of(self._workspace.project) == self._began_with
            if unmoved and self._grids[-1].finished and (best := winner(self._grids)):
                self._go_to(best)
        self.redraw()

    def _go_to_cell(self, index: int) -> None:
        grid = self._grids[self.combination.value]
        self._go_to(grid.settings_at(*divmod(index, len(grid.ks))))

    def _go_to(self, cell: ClusteringSettings) -> None:
        settings = replace(Settings.of(self._workspace.project), method="clustering", **vars(cell))
        self.changed.emit(settings, "the move to another CT and K")


def _describe(grid: Grid, row: int, column: int) -> str:
    place, k = f"CT {CTS[row]:.2f}, K {grid.ks[column]}\n", grid.ks[column]
    if grid.centers[row, column] < k:
        return f"{place}CT allows only {grid.centers[row, column]} centers"
    if not grid.splits[row, column]:
        return f"{place}Not run"
    count, splits = grid.counts[row, column], grid.splits[row, column]
    return f"{place}{count:.0f} predictable, from {splits} of {SPLITS} splits"
