"""The search over CT × K: its heat map and the paper's two tables."""

from functools import partial

import numpy as np
from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.popd.state import DatasetStudies, ExplorerState, change_settings
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.popd import ClusteringSettings
from olfgui.model.popd.clustering import SPLITS
from olfgui.model.popd.grid_search import (
    CTS,
    SearchGrid,
    all_combinations,
    best_settings,
    find_best,
)
from olfgui.model.popd.storage import SEARCHES, SETTINGS, ExplorerSettings, load_grids, with_grids
from olfgui.report.headline import Headline
from olfgui.report.popd_search import best_cells_table, most_centers_table, search_sentence

TABLES = {"best": "Best cells", "centers": "Most centers"}
NO_SEARCH = "Find best tries every CT and K of the paper's method, and fills a heat map here."


class GridSearchPage(Page[ExplorerState]):
    """The search goes on behind other pages, and its result is stored in the project."""

    def __init__(self, workspace: Workspace) -> None:
        self.map = HeatMap("Predictable descriptors over CT and K")
        self.map.set_axis_titles("K", "CT")
        self.combination = Choice("The combination whose grid is shown")
        self.map.tools.insertWidget(0, self.combination, 1)
        self.table = TableView()
        self.table_choice = Choice("The paper's Table 2, or its Table 1", TABLES)
        self.caption = plain_label()
        super().__init__(self.caption)
        self.body.addWidget(self.map, 2)
        self.body.addWidget(self.table_choice)
        self.body.addWidget(self.table, 1)
        self._workspace = workspace
        self._grids: list[SearchGrid] = []
        """Those that are shown."""
        self._searched: DatasetStudies | None = None
        self._began_with = ExplorerSettings()
        self._search = Query[list[SearchGrid]](self, "Finding the best CT and K", persistent=True)
        self._search.ended.connect(self._store_result)
        self.combination.chosen.connect(self.refresh_soon)
        self.table_choice.chosen.connect(self.refresh_soon)
        self.map.clicked.connect(self._go_to_cell)

    def start(self, studies: DatasetStudies, all_six: bool) -> None:
        settings = SETTINGS.load(self._workspace.project)
        chosen = settings.clustering(studies.table.descriptors)
        combinations = all_combinations(chosen) if all_six else [chosen]
        self._searched, self._began_with = studies, settings
        self._search.forget()
        self._search.ask(
            studies,
            lambda progress: find_best(
                studies.clustering, combinations, settings.threshold, progress
            ),
        )
        self.refresh_soon()

    def stop_unless_on(self, dataset: Dataset | None) -> None:
        if self._searched and self._searched.dataset is not dataset:
            self._search.forget()
            self._searched = None

    def present(self, state: ExplorerState) -> Headline:
        project, search = self._workspace.project, self._search
        key = project.current or ""
        choices = self.combination.value, self.table_choice.value
        if self.needs_drawing(
            state.studies, search.busy, search.result, SEARCHES.record(project, key), choices
        ):
            if state.studies is self._searched:
                self._grids = search.result or []
            else:
                self._grids = load_grids(project, key, state.studies.table)
            if self._grids:
                self._draw(state, self._grids)
        if not self._grids:
            raise NoAnswer(hint="Searching…" if search.busy else search.error or NO_SEARCH)
        return Headline()

    def _draw(self, state: ExplorerState, grids: list[SearchGrid]) -> None:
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
        if self.table_choice.value == "best":
            table = best_cells_table(grids, len(state.studies.table.ballot))
        else:
            table = most_centers_table(grids)
        self.table.show_table(table.of(state.studies.dataset))

    @Slot()
    def _store_result(self) -> None:
        workspace, studies, grids = self._workspace, self._searched, self._search.result
        key = workspace.project.current
        if key and grids and studies and studies.dataset is workspace.dataset:
            workspace.keep_result(lambda project: with_grids(project, key, grids, studies.table))
            unmoved = SETTINGS.load(workspace.project) == self._began_with
            if unmoved and grids[-1].finished and (best := best_settings(grids)):
                self._go_to(best)

    def _go_to_cell(self, index: int) -> None:
        grid = self._grids[self.combination.value]
        self._go_to(grid.settings_at(*divmod(index, len(grid.ks))))

    def _go_to(self, cell: ClusteringSettings) -> None:
        what = "the move to another CT and K"
        change_settings(self._workspace, what, method="clustering", **vars(cell))


def _describe(grid: SearchGrid, row: int, column: int) -> str:
    place, k = f"CT {CTS[row]:.2f}, K {grid.ks[column]}\n", grid.ks[column]
    if grid.centers[row, column] < k:
        return f"{place}CT allows only {grid.centers[row, column]} centers"
    if not grid.splits[row, column]:
        return f"{place}Not run"
    count, splits = grid.counts[row, column], grid.splits[row, column]
    return f"{place}{count:.0f} predictable, from {splits} of {SPLITS} splits"
