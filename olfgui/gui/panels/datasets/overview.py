"""The profiles, the ratings behind them, their sparsity and their correlations."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QSplitter

from olfgui.gui.panels.datasets.page import Answer, Page
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.overview import clustered_order, pairwise_correlations, sparsity
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.datasets import profiles_table, ratings_table, sparsity_tables
from olfgui.report.privacy import assessor_labels
from olfgui.report.table import Table


class ProfilesPage(Page):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> Table:
        return profiles_table(dataset)

    def present(self, dataset: Dataset, result: Table) -> Answer:
        self.table.show_table(result)
        adjusted = "Each value is a mean adjusted for the assessors who rated the sample."
        return Answer(details=adjusted if dataset.ratings.assessors else "")


class RatingsPage(Page):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> tuple[Table, Table]:
        return ratings_table(dataset, {}), ratings_table(dataset, assessor_labels(dataset))

    def present(self, dataset: Dataset, result: tuple[Table, Table]) -> Answer:
        named, coded = result
        self.table.show_table(named, named if self.export_names else coded)
        rows = counted(named.row_count, "row")
        return Answer(details=f"{rows} as rated, with your mends and without what is excluded.")


class SparsityPage(Page):
    def __init__(self) -> None:
        self.bars = (Bars("Sparsity per descriptor"), Bars("Sparsity per sample"))
        self.tables = (TableView(whole_rows=True), TableView(whole_rows=True))
        sides = QSplitter()
        for bars, table in zip(self.bars, self.tables, strict=True):
            table.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            side = QSplitter(Qt.Orientation.Vertical)
            side.addWidget(bars)
            side.addWidget(table)
            side.setSizes([650, 350])
            sides.addWidget(side)
        super().__init__(sides)

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> tuple[float, Table, Table]:
        zeros = sparsity(dataset.profiles.values)
        return zeros.overall, *sparsity_tables(dataset, zeros)

    def present(self, dataset: Dataset, result: tuple[float, Table, Table]) -> Answer:
        for bars, view, table in zip(self.bars, self.tables, result[1:], strict=True):
            view.show_table(table)
            names, shares = (column.array() for column in table.columns)
            order = np.argsort(-shares, kind="stable")
            bars.demo = dataset.source.demo
            key = Key("The sparsest first; scroll to zoom", colors.BLUE, "s")
            subject = table.columns[0].title
            bars.show_bars(list(names[order]), 100 * shares[order], key, "Zeros (%)", subject)
        share = f"{result[0]:.2%}" if result[0] > 0 else "None"
        details = "That share is the sparsity. Blanks do not count."
        return Answer(f"{share} of the values in the profiles are zero.", details)


class CorrelationsPage(Page):
    def __init__(self) -> None:
        self.map = HeatMap("Correlations between descriptors")
        self.map.set_axis_titles("Descriptor", "Descriptor")
        super().__init__(self.map)

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> tuple[Floats, list[str]]:
        correlations = pairwise_correlations(dataset.profiles.values)
        order = clustered_order(correlations)
        names = [dataset.profiles.descriptors[column] for column in order]
        return correlations[np.ix_(order, order)], names

    def present(self, dataset: Dataset, result: tuple[Floats, list[str]]) -> Answer:
        correlations, names = result
        self.map.demo = dataset.source.demo
        scale = Scale("Pearson's r", -1, 1, colors.DIVERGING)
        self.map.show_matrix(correlations, names, names, scale)
        return Answer(details="Descriptors that go together lie side by side. Scroll to zoom in.")
