"""The profiles, the ratings behind them, their sparsity and their correlations."""

import numpy as np
from PySide6.QtWidgets import QHeaderView

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.state import DatasetQuery, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.overview import clustered_order, pairwise_correlations, sparsity
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.datasets import profiles_table, ratings_table, sparsity_tables
from olfgui.report.headline import Headline
from olfgui.report.privacy import assessor_labels
from olfgui.report.table import Table


class ProfilesPage(Page[DatasetState]):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)
        self.query = DatasetQuery(self, lambda dataset, _: profiles_table(dataset))

    def present(self, state: DatasetState) -> Headline:
        summary, table = self.query.of(state.dataset)
        if self.needs_drawing(table):
            self.table.show_table(table)
        adjusted = "Each value is a mean adjusted for the assessors who rated the sample."
        return Headline(summary, adjusted if state.dataset.ratings.assessors else "")


class RatingsPage(Page[DatasetState]):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)
        self.query = DatasetQuery(self, _named_and_coded_ratings)

    def present(self, state: DatasetState) -> Headline:
        summary, (named, coded) = self.query.of(state.dataset)
        if self.needs_drawing(state):
            self.table.show_table(named, named if state.export_names else coded)
        rows = counted(named.row_count, "row")
        return Headline(summary, f"{rows} as rated, with your mends and without what is excluded.")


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
        if self.needs_drawing(state.dataset):
            for bars, view, table in zip(self.bars, self.tables, tables, strict=True):
                view.show_table(table)
                names, shares = (column.array() for column in table.columns)
                order = np.argsort(-shares, kind="stable")
                bars.demo = state.dataset.source.demo
                key = Key("The sparsest first; scroll to zoom", colors.BLUE, "s")
                subject = table.columns[0].title
                bars.show_bars(list(names[order]), 100 * shares[order], key, "Zeros (%)", subject)
        share = f"{overall:.2%}" if overall > 0 else "None"
        details = "That share is the sparsity. Blanks do not count."
        return Headline(f"{share} of the values in the profiles are zero.", details)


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
