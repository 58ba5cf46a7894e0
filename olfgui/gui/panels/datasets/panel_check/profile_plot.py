"""Each assessor's ratings of one descriptor beside the panel's."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.datasets.panel_check.state import (
    EXCLUDE_TIP,
    CheckState,
    Focus,
    FocusChoices,
    Labels,
)
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import REACH_PIXELS
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.labels import NameAxis
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.table import TableView
from olfgui.model.panel import ProfilePlot, profile_plot
from olfgui.model.panel.sentences import called
from olfgui.report.headline import Headline
from olfgui.report.panel import mean_title, profile_plot_table
from olfgui.report.table import Table

PANEL, STRESSED = colors.BLUE, colors.VERMILION
MOST_PRODUCTS_JOINED = 100

GUIDE = (
    "An assessor who agrees with the panel draws a line that rises from left to right. "
    "A line that only lies higher or lower is no fault."
)


class ProfileLines(Plot):
    """An index counts through the panel's means and then through each assessor's."""

    assessor_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Profile plot")
        self._axis = NameAxis("bottom")
        self.item.setAxisItems({"bottom": self._axis})
        self.crowd, self.panel, self.stressed = (pg.PlotCurveItem() for _ in range(3))
        self.dots = pg.ScatterPlotItem(pen=None, brush=STRESSED)
        for item in (self.crowd, self.stressed, self.dots, self.panel):
            self.box.addItem(item)
        self.clicked.connect(self._on_clicked)
        self._follow_theme()
        self.clear()

    def clear(self) -> None:
        self._values = np.empty((0, 0))
        self._products: Sequence[str] = ()
        self._axis.set_names(())
        self.set_legend([])
        for item in (self.crowd, self.stressed, self.dots, self.panel):
            item.setData([], [])

    def show_profiles(
        self, plot: ProfilePlot, names: Sequence[str], stressed: int | None, value_title: str
    ) -> None:
        self.title = f"Ratings of {plot.descriptor}"
        self._values = np.vstack([plot.consensus, plot.means])
        self._names, self._products, self._stressed = ["Panel", *names], plot.products, stressed
        self._axis.set_names(plot.products)
        self.set_axis_titles("Product, from the panel's lowest to its highest", value_title)

        # All lines are one item, broken between assessors. They pass over unrated products.
        rows, x = np.nonzero(np.isfinite(plot.means))
        y, joined = plot.means[rows, x], np.append(rows[1:] == rows[:-1], False)[: len(x)]
        # The more lines, the fainter each, so that it shows where most of them run.
        opacity = int(np.clip(min(3000 / np.sqrt(len(x) + 1), 2000 / len(names)), 12, 200))
        few = len(plot.products) <= MOST_PRODUCTS_JOINED
        pen = pg.mkPen(colors.tint(colors.GRAY, opacity))
        self.crowd.setData(x, y, connect=joined, pen=pen, antialias=few)
        own = rows == stressed
        self.dots.setData(x[own], y[own], size=8 if few else 4)
        # Over hundreds of products, one assessor's line would be a solid band.
        pen = pg.mkPen(STRESSED, width=2)
        self.stressed.setData(x[own & few], y[own & few], pen=pen, antialias=True)
        pen = pg.mkPen(PANEL, width=4)
        self.panel.setData(plot.consensus, pen=pen, connect="finite", antialias=few)

        keys = [Key("Panel", PANEL, "line"), Key("Each assessor", colors.GRAY, "line")]
        self.set_legend(keys if stressed is None else [*keys, Key(names[stressed], STRESSED)])
        self.box.setXRange(-0.5, len(plot.products) - 0.5, padding=0)
        self.box.enableAutoRange(y=True)

    def index_at(self, position: QPointF) -> int | None:
        product = round(position.x())
        if not 0 <= product < len(self._products):
            return None
        pixels = np.abs(self._values[:, product] - position.y()) / self.box.viewPixelSize()[1]
        pixels = np.nan_to_num(pixels, nan=np.inf)
        if self._stressed is not None:
            pixels[1 + self._stressed] -= 1  # Of equal ratings, the one on top answers.
        row = int(pixels.argmin())
        return row * len(self._products) + product if pixels[row] < REACH_PIXELS else None

    def describe(self, index: int) -> str:
        row, product = divmod(index, len(self._products))
        values = (f"{self._names[at]}: {self._values[at, product]:.3g}" for at in sorted({0, row}))
        return "\n".join([self._products[product], *values])

    def _on_clicked(self, index: int) -> None:
        if row := index // len(self._products):
            self.assessor_clicked.emit(row - 1)


class ProfilePlotPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        self._focus, self.choices = focus, FocusChoices(focus)
        self.lines, self.table = ProfileLines(), TableView()
        self.exclude_button = button(
            "Exclude", EXCLUDE_TIP, lambda: focus.exclusion_requested.emit(focus.assessor)
        )
        self.figure = Figure(self.lines, self.table, *self.choices.widgets, self.exclude_button)
        super().__init__(self.figure)
        self.query = Query[ProfilePlot](self, "")
        self.lines.assessor_clicked.connect(self.choices.stress)

    def present(self, state: CheckState) -> Headline:
        self.choices.show_check(state.check)
        self.exclude_button.setEnabled(self._focus.assessor is not None)
        question = state.dataset.ratings, self._focus.descriptor
        profiles = self.query.ask(question, lambda _: profile_plot(*question))
        if self.needs_drawing(state, profiles, self._focus.assessor):
            if profiles:
                state.show_table(self.table, partial(profile_plot_table, profiles))
            else:
                self.table.show_table(Table("", []))
            state.show_plot(self.lines, partial(self._draw, state, profiles))
        return Headline(details=GUIDE)

    def _draw(self, state: CheckState, profiles: ProfilePlot | None, labels: Labels) -> None:
        if profiles is None:
            self.lines.clear()
            return
        names, assessor = (
            [called(name, labels) for name in profiles.assessors],
            self._focus.assessor,
        )
        stressed = None if assessor is None else profiles.assessors.index(assessor)
        self.lines.show_profiles(profiles, names, stressed, mean_title(state.dataset))
