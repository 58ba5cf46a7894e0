"""Profiles on spokes."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plane import circle, one_curve
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import shortened
from olfgui.model.data.ratings import Profiles
from olfgui.model.stats.arrays import Floats

RINGS = 5


class Spider(Chart):
    """The rim has a radius of 1."""

    def __init__(self, title: str = "Spider plot", spoke: str = "descriptor") -> None:
        super().__init__(title)
        self._spoke = spoke
        self._texts: list[pg.TextItem] = []
        self._bands: list[QGraphicsPathItem] = []
        self._web = pg.PlotCurveItem(pen=colors.tint(colors.GRAY, 110), antialias=True)
        self.box.addItem(self._web)
        self.box.setAspectLocked()
        self.item.hideButtons()
        self.box.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            self.item.getAxis(side).setTicks([])

    def show_profiles(
        self,
        profiles: Profiles,
        keys: Mapping[str, Key],
        value_title: str,
        reach: Floats | None = None,
        spread: Floats | None = None,
    ) -> None:
        """The rings take in the values of `reach`, so that several plots can share a scale.

        `spread` draws a band of that half-width around each profile.
        """
        levels = _ring_levels(profiles.values if reach is None else reach)
        center, span = levels[0], levels[-1] - levels[0]
        angles = np.linspace(0, 2 * np.pi, len(profiles.descriptors), endpoint=False)
        spokes = np.column_stack([np.sin(angles), np.cos(angles)])
        radii = (levels[1:] - center) / span
        rings = one_curve(np.concatenate([circle(radius) for radius in radii]))
        rays = one_curve(np.stack([0 * spokes, spokes], axis=1))
        self._web.setData(*np.hstack([rings, rays]), connect="finite")

        for text in self._texts:
            self.box.removeItem(text)
        self._texts = []
        for name, (x, y) in zip(profiles.descriptors, spokes, strict=True):
            # Names beside the top and the bottom lean outward, or they would run together.
            anchor = (0.5 - np.clip(3 * x, -0.5, 0.5), 0.5 + 0.5 * y + 0.4 * y * (abs(x) < 0.01))
            self._write(shortened(name), QPointF(1.02 * x, 1.02 * y), anchor)
        for level, radius in zip(levels[1:], radii, strict=True):
            self._write(f"{level:g}", QPointF(0, radius), (0, 0.15))

        for band in self._bands:
            self.box.removeItem(band)
        self._bands = []
        if spread is not None:
            for name, values, half in zip(profiles.samples, profiles.values, spread, strict=True):
                edges = values + np.outer([1, -1], np.nan_to_num(half))
                self._add_band(spokes * (edges[..., None] - center) / span, keys[name].color)

        lines, points = [], []
        for name, values in zip(profiles.samples, profiles.values, strict=True):
            x, y = (spokes * (values[:, None] - center) / span).T
            outline = Key(name, keys[name].color, "line")
            lines.append(Series(outline, np.append(x, x[0]), np.append(y, y[0]), in_legend=False))
            notes = [
                f"{word}: {value:.3g}"
                for word, value in zip(profiles.descriptors, values, strict=True)
            ]
            points.append(Series(keys[name], x, y, notes=notes))
        scale = f"{value_title}, from {center:g} at the center to {levels[-1]:g} at the rim"
        self.show_series(lines + points, scale, f"One spoke per {self._spoke}", refit=False)
        self.box.setRange(QRectF(-1.5, -1.17, 3, 2.34), padding=0)

    def describe(self, index: int) -> str:
        # A line's corners lie under its points, which answer first.
        series, at = self.point(index)
        return f"{series.key.name}\n{series.notes[at]}"

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            for text in self._texts:
                text.setColor(colors.ink())
        super().changeEvent(event)

    def _add_band(self, edges: Floats, color: str) -> None:
        path = QPainterPath()
        for edge in edges:
            path.addPolygon([QPointF(x, y) for x, y in edge])
            path.closeSubpath()
        band = QGraphicsPathItem(path)
        band.setPen(pg.mkPen(None))
        band.setBrush(colors.tint(color, 50))
        band.setZValue(-1)
        self.box.addItem(band, ignoreBounds=True)
        self._bands.append(band)

    def _write(self, words: str, position: QPointF, anchor: tuple[float, float]) -> None:
        text = pg.TextItem(words, colors.ink(), anchor=anchor)
        text.setPos(position)
        self.box.addItem(text, ignoreBounds=True)
        self._texts.append(text)


def _ring_levels(values: Floats) -> Floats:
    """Round numbers from the center to the rim. The center is 0 unless values are negative."""
    known = values[np.isfinite(values)]
    low, high = known.min(initial=0), known.max(initial=0)
    rough = (high - low) / RINGS or 1
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    step = steps[steps >= rough][0]
    first = np.floor(low / step)
    return step * np.arange(first, max(np.ceil(high / step), first + 1) + 1)
