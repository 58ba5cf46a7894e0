"""Points, lines and bars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt, Signal

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.labels import NameAxis, PointLabels
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.model.stats.arrays import Floats, Ints

REACH_PIXELS = 12
LOG_TICKS = [
    (np.log10(tick), f"{tick:g}") for tick in np.outer(10.0 ** np.arange(-5, 6), (1, 2, 5)).ravel()
]


@dataclass(frozen=True, eq=False)
class Series:
    """Points, or a line if the key's symbol is "line" or "dash"."""

    key: Key
    x: Floats
    y: Floats
    names: Sequence[str] = ()
    """Shown on hover, and beside the points if `labelled`."""
    notes: Sequence[str] = ()
    """A further line on hover."""
    labelled: bool = False
    indices: Ints | None = None
    """What `picked` reports for each point."""
    size: int = 8
    in_legend: bool = True
    always_labelled: bool = False
    """No name is left out or cut short. Such series have to be the last that are `labelled`."""


class Chart(Plot):
    """Any number of series on two number axes."""

    picked = Signal(int)
    """A click on a point of a series that has `indices`."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._series: Sequence[Series] = ()
        self._drawn: list[pg.GraphicsObject] = []
        self._points = np.empty((0, 2))
        self._starts = np.zeros(1, dtype=int)
        self._log = (False, False)
        self._labels = PointLabels()
        self._labels.setZValue(10)
        self.box.addItem(self._labels, ignoreBounds=True)
        self.clicked.connect(self._on_clicked)

    def show_series(
        self, series: Sequence[Series], x_title: str, y_title: str, *, refit: bool = True
    ) -> None:
        """With `refit` false, the user's zoom stays."""
        self.set_axis_titles(x_title, y_title)
        self.set_legend([each.key for each in series if each.in_legend and len(each.x)])
        lines = [each.key.symbol in ("line", "dash") for each in series]
        if lines != [isinstance(item, pg.PlotCurveItem) for item in self._drawn]:
            for item in self._drawn:
                self.box.removeItem(item)
            self._drawn = [pg.PlotCurveItem() if line else pg.ScatterPlotItem() for line in lines]
            for item in self._drawn:
                self.box.addItem(item)
        places = [self._places(each) for each in series]
        for item, each, at in zip(self._drawn, series, places, strict=True):
            _draw(item, each, *at.T)

        # Later series are on top, so they come first for the mouse and for labels.
        self._series = series[::-1]
        self._starts = np.cumsum([0, *(len(each.x) for each in self._series)])
        self._points = np.concatenate([np.empty((0, 2)), *places[::-1]])
        labelled: dict[str, int] = {}
        required = len({name for each in series if each.always_labelled for name in each.names})
        for each, start in zip(self._series, self._starts.tolist(), strict=False):
            for index, name in enumerate(each.names if each.labelled else (), start):
                labelled.setdefault(name, index)
        self._labels.set_labels(self._points[list(labelled.values())], list(labelled), required)
        if refit:
            self.box.enableAutoRange()

    def set_log_axes(self, *, x: bool = False, y: bool = False, plain: bool = False) -> None:
        """The series give their values as they are. `plain` ticks read 1, 2, 5, 10 and so on."""
        self._log = (x, y)
        for side, logarithmic in (("bottom", x), ("left", y)):
            self.item.getAxis(side).setLogMode(logarithmic)
            self.item.getAxis(side).setTicks([LOG_TICKS] if logarithmic and plain else None)

    def _places(self, series: Series) -> Floats:
        places = np.column_stack([series.x, series.y]).astype(float)
        with np.errstate(all="ignore"):
            return np.where(self._log, np.log10(places), places) if any(self._log) else places

    def index_at(self, position: QPointF) -> int | None:
        offsets = (self._points - [position.x(), position.y()]) / self.box.viewPixelSize()
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        return int(distances.argmin()) if (distances < REACH_PIXELS).any() else None

    def point(self, index: int) -> tuple[Series, int]:
        """The series that an index from `index_at` belongs to, and its place in it."""
        owner = int(np.searchsorted(self._starts, index, side="right")) - 1
        return self._series[owner], index - int(self._starts[owner])

    def describe(self, index: int) -> str:
        series, at = self.point(index)
        x_title, y_title = self._axis_titles
        lines = [series.names[at]] if series.names else []
        lines += [series.key.name, *series.notes[at : at + 1]]
        lines += [f"{x_title}: {series.x[at]:.3g}", f"{y_title}: {series.y[at]:.3g}"]
        return "\n".join(filter(None, lines))

    def _on_clicked(self, index: int) -> None:
        series, at = self.point(index)
        if series.indices is not None:
            self.picked.emit(int(series.indices[at]))


def _draw(item: pg.GraphicsObject, series: Series, x: Floats, y: Floats) -> None:
    key = series.key
    if key.symbol in ("line", "dash"):
        dashes = Qt.PenStyle.DashLine if key.symbol == "dash" else Qt.PenStyle.SolidLine
        # Wide antialiased lines are slow to draw once they are long.
        pen = pg.mkPen(key.color, width=2 if len(x) < 200 else 1, style=dashes)
        item.setData(x, y, pen=pen, antialias=True, connect="finite")
    else:
        # pyqtgraph renders a symbol anew for each new pen, even an equal one.
        if item.property("style") != (style := f"{key} {series.size}"):
            item.setProperty("style", style)
            item.setPen(key.color, update=False)
            item.setBrush(colors.tint(key.color, 0 if key.symbol == "ring" else 170), update=False)
            item.setSymbol("o" if key.symbol == "ring" else key.symbol, update=False)
            item.setSize(series.size, update=False)
        drawable = np.isfinite(x) & np.isfinite(y)
        item.setData(x[drawable], y[drawable])


class Bars(Plot):
    """One horizontal bar per name, the first at the top."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._describe: Callable[[int], str] = str
        self._count = 0
        self._axis = NameAxis("left")
        self.item.setAxisItems({"left": self._axis})
        self._bars = pg.BarGraphItem(x0=[], y=[], width=[], height=0.8, pen=pg.mkPen(None))
        self.box.addItem(self._bars)
        self.box.invertY()
        self.box.setMouseEnabled(x=False)
        self._follow_theme()

    def show_bars(
        self, names: Sequence[str], lengths: Floats, key: Key, x_title: str, y_title: str
    ) -> None:
        self._count = len(names)
        # A reader of a report cannot zoom in on the names that did not fit.
        self.printed_size = QSize(760, int(np.clip(60 + 17 * len(names), 440, 1000)))
        self._describe = lambda index: f"{names[index]}\n{x_title}: {lengths[index]:.3g}"
        self.set_axis_titles(x_title, y_title)
        self.set_legend([key])
        self._axis.set_names(names)
        # Gaps between bars of a pixel or two would show as stripes.
        height = 0.8 if len(names) <= 40 else 1.0
        rows, widths = np.arange(len(names)), np.nan_to_num(lengths)
        self._bars.setOpts(x0=0, y=rows, width=widths, height=height, brush=key.color, brushes=None)
        self.box.enableAutoRange()

    def color_bars(self, keys: Sequence[Key], legend: Sequence[Key]) -> None:
        """A key for each of the bars shown."""
        self._bars.setOpts(brushes=[key.color for key in keys])
        self.set_legend(legend)

    def index_at(self, position: QPointF) -> int | None:
        row = round(position.y())
        return row if 0 <= row < self._count else None

    def describe(self, index: int) -> str:
        return self._describe(index)
