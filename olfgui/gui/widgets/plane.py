"""Points on two principal components."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import component_titles

Outlines = tuple[Key, Floats]
"""Curves × points × 2, in one style. A key with no name stays out of the legend."""


def circle(radius: float) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 121)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])[None]


def one_curve(curves: Floats) -> tuple[Floats, Floats]:
    """Curves × points × 2 as the x and y of a single item, with a gap after each curve."""
    x, y = np.pad(curves, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2).T
    return x, y


class Plane(Chart):
    """Both axes have one scale, so that distances and angles can be read."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.box.setAspectLocked()
        self.box.setDefaultPadding(0.08)
        self.outlines: list[pg.PlotCurveItem] = []
        for angle in (0, 90):
            zero = pg.InfiniteLine(0, angle, pen=pg.mkPen(colors.tint(colors.GRAY, 90)))
            self.box.addItem(zero, ignoreBounds=True)

    def show_plane(
        self,
        series: Sequence[Series],
        outlines: Sequence[Outlines],
        explained: Floats,
        *,
        refit: bool = True,
        titles: Sequence[str] = (),
    ) -> None:
        for item in self.outlines:
            self.box.removeItem(item)
        outlines = [(key, curves) for key, curves in outlines if np.isfinite(curves).any()]
        self.outlines = []
        for key, curves in outlines:
            style = Qt.PenStyle.DashLine if key.symbol == "dash" else Qt.PenStyle.SolidLine
            pen = pg.mkPen(key.color, width=2 if len(curves) == 1 else 1, style=style)
            item = pg.PlotCurveItem(*one_curve(curves), pen=pen, connect="finite", antialias=True)
            item.setZValue(-1)
            self.box.addItem(item)
            self.outlines.append(item)
        x_title, y_title = titles or component_titles(explained)
        self.show_series(series, x_title, y_title, refit=refit)
        for key, _ in outlines:
            if key.name:
                self.add_key(key)

    def add_key(self, key: Key) -> None:
        self.set_legend([*self._keys, key])
