"""Names on a plot, drawn only where they fit. More appear as the user zooms in."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import shortened
from olfgui.model.stats.arrays import Floats

MOST_LABELS = 70
MOST_TRIED = 250
GAP = 7
POINT_RADIUS = 3


class PointLabels(pg.GraphicsObject):
    """One item for all the names: a text item each would slow every pan."""

    def __init__(self) -> None:
        super().__init__()
        self._font = QApplication.font()
        self._font.setPointSizeF(self._font.pointSizeF() * 0.85)
        self.set_labels(np.empty((0, 2)), [])

    def set_labels(self, points: Floats, names: Sequence[str], required: int = 0) -> None:
        """Earlier names win where two would overlap. The first `required` show whole, in bold."""
        self._points, self._required = points, required
        self._names = [shortened(n, 60 if at < required else 22) for at, n in enumerate(names)]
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
        shown = np.flatnonzero(visible)[:MOST_TRIED]
        metrics = QFontMetricsF(self._font)
        height, baseline = metrics.height() - 2, metrics.ascent() - metrics.height() / 2
        x, y = x[shown], y[shown]
        widths = np.array([metrics.horizontalAdvance(self._names[index]) for index in shown])
        # A name goes right of its point, or left, above or below: wherever it hides no point.
        lefts = np.array([x + GAP, x - GAP - widths, x - widths / 2, x - widths / 2]).T
        middles = np.array([y, y, y - height, y + height]).T
        rights = lefts + widths[:, None]
        beside = np.abs(middles[..., None] - y) < height / 2 + POINT_RADIUS
        across = (x > lefts[..., None] - POINT_RADIUS) & (x < rights[..., None] + POINT_RADIUS)
        others = ~np.eye(len(shown), dtype=bool)[:, None]
        free = ~(beside & across & others).any(axis=2)
        free[:1] |= ~free[:1].any()  # The first name shows in any case.
        free &= (lefts > frame.left()) & (rights < frame.right())

        painter.resetTransform()
        painter.setPen(colors.ink())
        taken: list[tuple[float, float, float]] = []
        bold = QFont(self._font)
        bold.setBold(True)
        painter.setFont(bold)
        for point in np.flatnonzero(shown < self._required).tolist():
            free[point] = False
            widths[point] = QFontMetricsF(bold).horizontalAdvance(self._names[shown[point]])
            left, middle = _free_spot(point, x, y, widths[point], height, frame, taken)
            taken.append((left, left + widths[point], middle))
            painter.drawText(QPointF(left, middle + baseline), self._names[shown[point]])
            nearest = QPointF(
                np.clip(x[point], left, left + widths[point]),
                np.clip(y[point], middle - height / 2, middle + height / 2),
            )
            if np.hypot(nearest.x() - x[point], nearest.y() - y[point]) > GAP + 4:
                painter.drawLine(QPointF(x[point], y[point]), nearest)
        painter.setFont(self._font)
        named = -1
        spots = np.stack([lefts[free], rights[free], middles[free]], axis=1).tolist()
        for point, (left, right, middle) in zip(np.nonzero(free)[0].tolist(), spots, strict=True):
            if point != named and not any(
                abs(middle - level) < height and left < end + GAP and start < right + GAP
                for start, end, level in taken
            ):
                named = point
                taken.append((left, right, middle))
                painter.drawText(QPointF(left, middle + baseline), self._names[shown[point]])
                if len(taken) >= MOST_LABELS:
                    break


def _free_spot(
    point: int,
    x: Floats,
    y: Floats,
    width: float,
    height: float,
    frame: QRectF,
    taken: Sequence[tuple[float, float, float]],
) -> tuple[float, float]:
    """The left end and the middle of the nearest place for a name that hides least."""
    angles = np.radians([0, 180, -90, 90, -45, 45, -135, 135, -20, 20, -160, 160])
    across, down = np.tile(np.cos(angles), 9), np.tile(np.sin(angles), 9)
    reach = np.repeat(GAP + 1 + height * np.arange(9), len(angles))
    lefts = x[point] + reach * across - width * (0.5 - 0.5 * np.sign(across.round(6)))
    middles = y[point] + (reach + height / 2) * down
    rights = lefts + width

    def overlaps(starts: Floats, ends: Floats, levels: Floats, room: float) -> Floats:
        beside = (lefts[:, None] < ends + POINT_RADIUS) & (starts < rights[:, None] + POINT_RADIUS)
        return (beside & (np.abs(middles[:, None] - levels) < room)).sum(axis=1)

    starts, ends, levels = np.reshape(taken, (-1, 3)).T
    outside = (lefts < frame.left()) | (rights > frame.right())
    outside |= (middles < frame.top() + height / 2) | (middles > frame.bottom() - height / 2)
    costs = 100 * outside + 10 * overlaps(starts, ends, levels, height)
    best = np.argmin(costs + overlaps(x, x, y, height / 2 + POINT_RADIUS))
    return lefts[best], middles[best]


class NameAxis(pg.AxisItem):
    """An axis whose positions 0, 1, 2 … are names. It shows as many as there is room for."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._names: Sequence[str] = ()
        self._longest, self._turned = 0.0, False
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=3, hideOverlappingLabels=False)

    def set_names(self, names: Sequence[str]) -> None:
        self._names = [shortened(name, 22) for name in names]
        longest = max(self._names, key=len, default="")
        self._longest = QFontMetricsF(QApplication.font()).horizontalAdvance(longest)
        if self.orientation == "left":
            self.setWidth(self._longest + 42)
        else:
            # Short names, such as numbers, read best upright and thinned out.
            self._turned = len(longest) > 5 and len(longest) * len(names) > 45
            self.setHeight(self._longest + 34 if self._turned else None)
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[float, list[int]]]:
        if not self._names:
            return []
        line = 0.85 * QFontMetricsF(QApplication.font()).height()
        room = line if self.orientation == "left" or self._turned else self._longest + line
        low, high = sorted((low, high))
        step = max(1, int(np.ceil((high - low) * room / max(length, 1))))
        return [(step, [at for at in range(0, len(self._names), step) if low <= at <= high])]

    def tickStrings(self, values: list[int], scale: float, spacing: float) -> list[str]:
        return [self._names[round(value)] for value in values]

    def generateDrawSpecs(self, painter: QPainter) -> tuple | None:
        specs = super().generateDrawSpecs(painter)
        if specs and self._turned:
            line, ticks, _ = specs
            (low, high), width = self.range, self.geometry().width()
            texts = [
                (QPointF((at - low) / (high - low) * width, 8), self._names[at])
                for _, places in self.tickValues(low, high, width)
                for at in places
            ]
            return line, ticks, texts
        return specs

    def drawPicture(self, painter: QPainter, line: tuple, ticks: list, texts: list) -> None:
        super().drawPicture(painter, line, ticks, [] if self._turned else texts)
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for top, name in texts if self._turned else []:
            painter.save()
            painter.translate(top)
            painter.rotate(-90)
            painter.drawText(QRectF(-2 * self._longest, -20, 2 * self._longest, 40), flags, name)
            painter.restore()
