"""The pages with the statistics, which fill in after the picture."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QVBoxLayout

from olfgui.gui.answer import Answer
from olfgui.gui.panels.network.page import Page, State
from olfgui.gui.panels.network.tables import UprightTable
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.network import Statistics, part_statistics
from olfgui.report import network as report
from olfgui.report.table import Table

FITS = ((colors.ORANGE, "line"), (colors.GREEN, "dash"))
CURVE_POINTS = 150
MOST_DATASET_ROWS = 4


class StatisticsPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self._state: State | None = None
        self._parts: tuple[Statistics, ...] | None = None
        self._measurer = Answer(self, "Measuring each dataset", self._show_parts)
        self.datasets, self.figures, self.notes = TableView(), UprightTable(), plain_label()
        self.datasets.tools.insertWidget(0, plain_label("The data (Table 1)", wrap=False), 2)
        self.figures.tools.insertWidget(0, plain_label("The network (Table 2)", wrap=False), 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 4, 2, 0)
        column.addWidget(self.notes)
        column.addWidget(self.datasets)
        column.addWidget(self.figures, 1)

    def show_state(self, state: State) -> None:
        self._state, table, seed = state, state.study.table, state.settings.seed
        self._measurer.ask((table, seed), partial(part_statistics, table, seed))
        # The notes on the data stand above the pages already.
        notes = report.notes(table, state.figures)[len(report.notes(table)) :]
        self.notes.setText(" ".join(notes))
        self.datasets.show_table(report.database_table(table))
        rows, view = min(len(table.parts) + 1, MOST_DATASET_ROWS), self.datasets.view
        view.setFixedHeight((rows + 2) * view.verticalHeader().defaultSectionSize())
        self._show_parts(self._parts)

    def _show_parts(self, parts: tuple[Statistics, ...] | None) -> None:
        self._parts, state = parts, self._state
        if state is None or state.figures is None:
            self.figures.show_table(Table("", []))
        else:
            table = report.statistics_table(state.study.table, state.figures, parts or ())
            self.figures.show_upright(table, "–" if state.figures.complete else "…")


class DegreeChart(Chart):
    def __init__(self) -> None:
        super().__init__("Degree distribution")
        self.set_log_axes(x=True, y=True)
        for side, powers in (("left", range(-5, 1)), ("bottom", range(6))):
            marks = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
            self.item.getAxis(side).setTicks([[(np.log10(mark), f"{mark:g}") for mark in marks]])

    def describe(self, index: int) -> str:
        series, at = self.point(index)
        links, share = series.x[at], series.y[at]
        return f"{series.key.name}\n{links:,.0f} or more links: {share:.1%} of the linked words"


class DegreesPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.chart = plain_label(), DegreeChart()
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 4, 2, 0)
        column.addWidget(self.caption)
        column.addWidget(self.chart, 1)

    def show_state(self, state: State) -> None:
        figures = state.figures
        self.caption.setText((figures and report.power_law_sentence(figures)) or "Fitting…")
        plot = report.degree_plot(state.study.network, figures)
        observed = Key("Observed", colors.BLUE)
        series = [Series(observed, plot.degrees.astype(float), plot.shares, size=6)]
        for (name, (degrees, shares)), look in zip(plot.curves.items(), FITS, strict=False):
            few = np.unique(np.geomspace(1, len(degrees), CURVE_POINTS).round().astype(int)) - 1
            series.append(Series(Key(name, *look), degrees[few], np.maximum(shares[few], 1e-9)))
        self.chart.title = f"Degree distribution of {state.study.table.name}"
        self.chart.demo = state.study.table.demo
        self.chart.show_series(series, f"{plot.x_label} (log scale)", f"{plot.y_label} (log scale)")
