"""Names on a plot, drawn only where they fit. More appear as the user zooms in."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import shortened
from olfgui.model.stats.arrays import Floats

MOST_LABELS = 70
MOST_TRIED = 300
GAP = 7


class PointLabels(pg.GraphicsObject):
    """One item for all the names: a text item each would slow every pan."""

    def __init__(self) -> None:
        super().__init__()
        self._font = QApplication.font()
        self._font.setPointSizeF(self._font.pointSizeF() * 0.85)
        self.set_labels(np.empty((0, 2)), [])

    def set_labels(self, points: Floats, names: Sequence[str]) -> None:
        """Earlier names win where two would overlap."""
        self._points, self._names = points, [shortened(name, 22) for name in names]
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen = painter.transform()
        frame = to_screen.mapRect(self.boundingRect())
        x = self._points[:, 0] * to_screen.m11() + to_screen.dx()
        y = self._points[:, 1] * to_screen.m22() + to_screen.dy()
        visible = (
            (x > frame.left()) & (x < frame.right()) & (y > frame.top()) & (y < frame.bottom())
        )
        metrics = QFontMetricsF(self._font)
        height, baseline = metrics.height(), metrics.ascent() - metrics.height() / 2
        painter.resetTransform()
        painter.setFont(self._font)
        painter.setPen(colors.ink())
        taken: list[tuple[float, float, float]] = []
        for index in np.flatnonzero(visible)[:MOST_TRIED].tolist():
            width, middle = metrics.horizontalAdvance(self._names[index]), float(y[index])
            left = float(x[index]) + GAP
            if left + width > frame.right():
                left -= width + 2 * GAP
            if not any(
                abs(middle - level) < height and left < end + GAP and start < left + width + GAP
                for start, end, level in taken
            ):
                taken.append((left, left + width, middle))
                painter.drawText(QPointF(left, middle + baseline), self._names[index])
                if len(taken) == MOST_LABELS:
                    break


class NameAxis(pg.AxisItem):
    """An axis whose positions 0, 1, 2 … are names. It shows as many as there is room for."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._names: Sequence[str] = ()
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=3, hideOverlappingLabels=False)

    def set_names(self, names: Sequence[str]) -> None:
        self._names = [shortened(name, 22) for name in names]
        longest = max(self._names, key=len, default="")
        self._longest = QFontMetricsF(QApplication.font()).horizontalAdvance(longest)
        if self.orientation == "left":
            self.setWidth(self._longest + 42)
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[float, list[int]]]:
        if not self._names:
            return []
        line = QFontMetricsF(QApplication.font()).height()
        room = line if self.orientation == "left" else self._longest + line
        low, high = sorted((low, high))
        step = max(1, int(np.ceil((high - low) * room / max(length, 1))))
        return [(step, [at for at in range(0, len(self._names), step) if low <= at <= high])]

    def tickStrings(self, values: list[int], scale: float, spacing: float) -> list[str]:
        return [self._names[round(value)] for value in values]
