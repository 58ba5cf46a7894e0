"""The pages with the statistics, which fill in after the picture."""

from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.tables import UprightTable
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.network import NetworkStatistics
from olfgui.model.network.statistics import statistics_by_dataset
from olfgui.report import network as report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

FITS = ((colors.ORANGE, "line"), (colors.GREEN, "dash"))
CURVE_POINTS = 150
MAX_DATASET_ROWS = 4


class StatisticsPage(Page[NetworkState]):
    def __init__(self) -> None:
        self.datasets, self.figures, self.notes = TableView(), UprightTable(), plain_label()
        super().__init__(self.notes, self.datasets)
        self.body.addWidget(self.figures, 1)
        self.datasets.tools.insertWidget(0, plain_label("The data (Table 1)", wrap=False), 2)
        self.figures.tools.insertWidget(0, plain_label("The network (Table 2)", wrap=False), 2)
        self._query = Query[tuple[NetworkStatistics, ...]](self, "Measuring each dataset")

    def present(self, state: NetworkState) -> Headline:
        table, seed, statistics = state.table, state.settings.seed, state.statistics
        parts = self._query.ask((table, seed), partial(statistics_by_dataset, table, seed))
        if self.needs_drawing(table, statistics, parts):
            self.datasets.show_table(report.datasets_table(table))
            rows, view = min(len(table.parts) + 1, MAX_DATASET_ROWS), self.datasets.view
            view.setFixedHeight((rows + 2) * view.verticalHeader().defaultSectionSize())
            if statistics is None:
                self.notes.clear()
                self.figures.show_table(Table("", []))
            else:
                self.notes.setText(" ".join(report.statistics_notes(statistics)))
                figures = report.statistics_table(table, statistics, parts or ())
                self.figures.show_upright(figures, "–" if statistics.complete else "…")
        return Headline(warnings=[self._query.error])


class DegreeChart(Chart):
    def __init__(self) -> None:
        super().__init__("Degree distribution")
        self.set_log_axes(x=True, y=True)
        for side, powers in (("left", range(-5, 1)), ("bottom", range(6))):
            marks = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
            self.item.getAxis(side).setTicks([[(np.log10(mark), f"{mark:g}") for mark in marks]])

    def show_degrees(self, state: NetworkState) -> None:
        plot = report.degree_plot(state.network, state.statistics)
        observed = Key("Observed", colors.BLUE)
        series = [Series(observed, plot.degrees.astype(float), plot.shares, size=6)]
        for (name, (degrees, shares)), look in zip(plot.curves.items(), FITS, strict=False):
            few = np.unique(np.geomspace(1, len(degrees), CURVE_POINTS).round().astype(int)) - 1
            series.append(Series(Key(name, *look), degrees[few], np.maximum(shares[few], 1e-9)))
        self.title = f"Degree distribution of {state.table.name}"
        self.demo = state.table.demo
        self.show_series(series, f"{plot.x_label} (log scale)", f"{plot.y_label} (log scale)")

    def describe(self, index: int) -> str:
        series, at = self.point(index)
        links, share = series.x[at], series.y[at]
        return f"{series.key.name}\n{links:,.0f} or more links: {share:.1%} of the linked words"


class DegreesPage(Page[NetworkState]):
    def __init__(self) -> None:
        self.caption, self.chart = plain_label(), DegreeChart()
        super().__init__(self.caption)
        self.body.addWidget(self.chart, 1)

    def present(self, state: NetworkState) -> Headline:
        fitted = state.statistics if state.statistics and state.statistics.complete else None
        if self.needs_drawing(state.table, fitted):
            self.caption.setText(report.power_law_sentence(fitted) if fitted else "Fitting…")
            self.chart.show_degrees(state)
        return Headline()
