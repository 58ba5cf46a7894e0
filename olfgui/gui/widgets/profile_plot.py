"""Odor profiles as bars, the strongest descriptors at the top."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.labels import NameAxis
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.model.stats.arrays import Floats

ROWS_IN_VIEW = 16
BAND = 0.8


@dataclass(frozen=True, eq=False)
class Trace:
    """One profile. NaN draws nothing."""

    name: str
    color: str
    values: Floats
    predicted: bool = False
    """Hatched, where measured values are solid."""
    as_marks: bool = False
    """Diamonds over the bars, as for a target."""
    low: Floats | None = None
    high: Floats | None = None


class ProfilePlot(Plot):
    """All descriptors are drawn: dragging or the wheel brings the weaker ones into view.

    `clicked` reports a descriptor by its place in the list given.
    """

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._axis = NameAxis("left")
        self.item.setAxisItems({"left": self._axis})
        self.box.invertY()
        self.box.setMouseEnabled(x=False)
        self.item.hideButtons()
        self._drawn: list[pg.GraphicsObject] = []
        self._descriptors: Sequence[str] = ()
        self._traces: Sequence[Trace] = ()
        self.order = np.arange(0)
        """The descriptors from the top down."""
        self._follow_theme()

    def show_profiles(
        self,
        descriptors: Sequence[str],
        traces: Sequence[Trace],
        value_title: str,
        *,
        interval: str = "",
        rank_by: Floats | None = None,
        keep_order: bool = False,
    ) -> None:
        """`interval` names the whiskers. With `keep_order`, rows hold still during an edit."""
        self._traces = traces
        values = np.nan_to_num([np.zeros(len(descriptors)), *(trace.values for trace in traces)])
        if not keep_order or tuple(descriptors) != self._descriptors:
            strength = np.abs(values).max(axis=0) if rank_by is None else rank_by
            self._descriptors = tuple(descriptors)
            self.order = np.argsort(-strength, kind="stable")
            self._axis.set_names([descriptors[at] for at in self.order.tolist()])
            self.box.setLimits(yMin=-0.6, yMax=max(len(descriptors), 1) - 0.4)
            self.box.setYRange(-0.6, min(len(descriptors), ROWS_IN_VIEW) - 0.4, padding=0)
        self.set_axis_titles(value_title, "Descriptor")
        keys = [Key(trace.name, trace.color, _symbol(trace)) for trace in traces]
        if interval and any(trace.low is not None for trace in traces):
            keys.append(Key(interval, colors.GRAY, "range"))
        self.set_legend(keys)
        self._draw()
        ends = [each for trace in traces for each in (trace.low, trace.high) if each is not None]
        reach = np.nan_to_num(np.concatenate([values.ravel(), *ends, [0]]))
        self.box.setXRange(1.03 * reach.min(), 1.03 * reach.max() or 1, padding=0)

    def index_at(self, position: QPointF) -> int | None:
        row = round(position.y())
        return int(self.order[row]) if 0 <= row < len(self.order) else None

    def describe(self, index: int) -> str:
        lines = [self._descriptors[index]]
        for trace in self._traces:
            if np.isfinite(trace.values[index]):
                lines.append(f"{trace.name}: {trace.values[index]:.3g}")
                if trace.low is not None and trace.high is not None:
                    lines[-1] += f" ({trace.low[index]:.3g} to {trace.high[index]:.3g})"
        return "\n".join(lines)

    def _draw(self) -> None:
        for item in self._drawn:
            self.box.removeItem(item)
        self._drawn = []
        bars = [trace for trace in self._traces if not trace.as_marks]
        # Traces that never meet, such as measured and predicted values, share a row's full height.
        apart = np.sum([np.isfinite(trace.values) for trace in bars], axis=0).max(initial=0) <= 1
        height = BAND if apart else BAND / len(bars)
        for place, trace in enumerate(bars):
            self._draw_bars(trace, 0 if apart else (place + 0.5) * height - BAND / 2, height)
        for trace in self._traces:
            if trace.as_marks:
                rows = np.flatnonzero(np.isfinite(trace.values[self.order]))
                x = trace.values[self.order][rows]
                self._drawn.append(
                    pg.ScatterPlotItem(x, rows, symbol="d", size=12, brush=trace.color, pen="w")
                )
        for item in self._drawn:
            self.box.addItem(item, ignoreBounds=True)

    def _draw_bars(self, trace: Trace, offset: float, height: float) -> None:
        rows = np.flatnonzero(np.isfinite(trace.values[self.order]))
        if not len(rows):
            return
        shown, y = self.order[rows], rows + offset
        fills = [QBrush(colors.tint(trace.color, 110 if trace.predicted else 255))]
        if trace.predicted:
            fills.append(QBrush(colors.tint(trace.color, 255), Qt.BrushStyle.BDiagPattern))
        self._drawn += [
            pg.BarGraphItem(
                x0=0, y=y, width=trace.values[shown], height=height, brush=fill, pen=trace.color
            )
            for fill in fills
        ]
        if trace.low is not None and trace.high is not None:
            ends = np.column_stack([trace.low[shown], trace.high[shown]]).ravel()
            pen = pg.mkPen(colors.GRAY, width=2)
            self._drawn.append(pg.PlotCurveItem(ends, y.repeat(2), connect="pairs", pen=pen))


def _symbol(trace: Trace) -> str:
    return "d" if trace.as_marks else "hatched" if trace.predicted else "s"
