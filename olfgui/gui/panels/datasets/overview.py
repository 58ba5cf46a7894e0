"""The profiles, the ratings behind them, their sparsity and their correlations."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QHeaderView

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer
from olfgui.gui.panels.datasets.state import DatasetQuery, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import columns_by_name
from olfgui.model.data.overview import clustered_order, pairwise_correlations, sparsity
from olfgui.model.data.typed_cells import with_typed_cells
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.datasets import (
    OUTCOME_MARK,
    profiles_details,
    profiles_table,
    ratings_table,
    sparsity_tables,
)
from olfgui.report.headline import Headline
from olfgui.report.privacy import assessor_labels
from olfgui.report.table import Table

NO_ZEROS = "Where profiles hold zeros, this page shows which descriptors and samples have most."
TYPING_GRACE_MS = 5000
"""The table must stay after an edit, or the next keys would be lost with its focus."""


class ProfilesPage(Page[DatasetState]):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)
        self.query = DatasetQuery(
            self, lambda dataset, _: (profiles_table(dataset), profiles_details(dataset))
        )

    def present(self, state: DatasetState) -> Headline:
        summary, (table, details) = self.query.of(state.dataset)
        if self.needs_drawing(table):
            self.table.show_table(table)
        return Headline(summary, details)


class RatingsPage(Page[DatasetState]):
    def __init__(self, workspace: Workspace) -> None:
        self._names: dict[str, str] = {}
        """For the title of each column that can be typed in, its name."""
        self.table = EditableTable(self._names)
        self.table.keeps_old_rows = True
        super().__init__(self.table)
        self._workspace = workspace
        self._shown: Dataset | None = None
        self.query = DatasetQuery(self, _named_and_coded_ratings, TYPING_GRACE_MS)
        self.table.edited.connect(self._correct)

    def present(self, state: DatasetState) -> Headline:
        dataset = state.dataset
        summary, (named, coded) = self.query.of(dataset)
        if self.needs_drawing(state):
            self._shown, outcomes = dataset, dataset.outcome_kinds
            self._names.clear()
            for name in columns_by_name(dataset.as_read, dataset.edits):
                self._names[name + OUTCOME_MARK if name in outcomes else name] = name
            self.table.show_table(named, named if state.export_names else coded)
        return Headline(
            summary,
            f"{counted(named.row_count, 'row')} as rated, with your mends and without what is "
            "excluded. Type in a cell to correct it, or press Delete to leave it out.",
        )

    @Slot(list)
    def _correct(self, typed: list[CellEdit]) -> None:
        dataset, shown = self._workspace.dataset, self._shown
        if not (dataset and shown and _same_rows_and_columns(dataset, shown)):
            self.refuse("The table has just changed. Type the value again.")
            return
        cells = [(each.row, self._names[each.column], each.text) for each in typed]
        try:
            edits = with_typed_cells(dataset, cells)
        except InputError as error:
            self.refuse(str(error))
            return
        if edits != dataset.edits:
            self._workspace.edit_dataset(edits, f"correcting {counted(len(cells), 'cell')}")


class SparsityPage(Page[DatasetState]):
    def __init__(self) -> None:
        self.bars = (Bars("Sparsity per descriptor"), Bars("Sparsity per sample"))
        self.tables = (TableView(whole_rows=True), TableView(whole_rows=True))
        for table in self.tables:
            table.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        left, right = (
            splitter(bars, table, 0.65, vertical=True)
            for bars, table in zip(self.bars, self.tables, strict=True)
        )
        super().__init__(splitter(left, right, 0.5))
        self.query = DatasetQuery(self, _sparsity)

    def present(self, state: DatasetState) -> Headline:
        _, (overall, tables) = self.query.of(state.dataset)
        if not overall > 0:
            raise NoAnswer("None of the values in the profiles are zero.", NO_ZEROS)
        if self.needs_drawing(state.dataset):
            for bars, view, table in zip(self.bars, self.tables, tables, strict=True):
                view.show_table(table)
                names, shares = (column.array() for column in table.columns)
                order = np.argsort(-shares, kind="stable")
                bars.demo = state.dataset.source.demo
                key = Key("The sparsest first; scroll to zoom", colors.BLUE, "s")
                subject = table.columns[0].title
                bars.show_bars(list(names[order]), 100 * shares[order], key, "Zeros (%)", subject)
        details = "That share is the sparsity. Blanks do not count."
        return Headline(f"{overall:.2%} of the values in the profiles are zero.", details)


class CorrelationsPage(Page[DatasetState]):
    def __init__(self) -> None:
        self.map = HeatMap("Correlations between descriptors")
        self.map.set_axis_titles("Descriptor", "Descriptor")
        super().__init__(self.map)
        self.query = DatasetQuery(self, _ordered_correlations)

    def present(self, state: DatasetState) -> Headline:
        summary, (correlations, names) = self.query.of(state.dataset)
        if self.needs_drawing(state.dataset):
            self.map.demo = state.dataset.source.demo
            scale = Scale("Pearson's r", -1, 1, colors.DIVERGING)
            self.map.show_matrix(correlations, names, names, scale)
        return Headline(
            summary, "Descriptors that go together lie side by side. Scroll to zoom in."
        )


def _same_rows_and_columns(a: Dataset, b: Dataset) -> bool:
    return a.as_read is b.as_read and replace(a.edits, cells=()) == replace(b.edits, cells=())


def _named_and_coded_ratings(dataset: Dataset, _: Progress) -> tuple[Table, Table]:
    return ratings_table(dataset, {}), ratings_table(dataset, assessor_labels(dataset))


def _sparsity(dataset: Dataset, _: Progress) -> tuple[float, tuple[Table, Table]]:
    zeros = sparsity(dataset.profiles.values)
    return zeros.overall, sparsity_tables(dataset, zeros)


def _ordered_correlations(dataset: Dataset, _: Progress) -> tuple[Floats, list[str]]:
    correlations = pairwise_correlations(dataset.profiles.values)
    order = clustered_order(correlations)
    names = [dataset.profiles.descriptors[column] for column in order]
    return correlations[np.ix_(order, order)], names
