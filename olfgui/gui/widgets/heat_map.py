"""A matrix in color."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.labels import NameAxis
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.model.stats.arrays import Floats

MOST_RECTANGLES = 6000


@dataclass(frozen=True)
class Scale:
    """What the colors mean."""

    title: str
    low: float
    high: float
    colors: Sequence[str] = colors.SEQUENTIAL


class _Cells(pg.ImageItem):
    """An export gets rectangles: a PDF would blur a small image, and so change its colors."""

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")

    def paint(self, painter: QPainter, *options: object) -> None:
        if not self._exportOpts or self.image is None or self.image.size > MOST_RECTANGLES:
            super().paint(painter, *options)
            return
        self.render()
        rows, columns = self.image.shape
        # Each reaches under the next, or a viewer would show hairlines between them.
        for row, column in np.ndindex(rows, columns):
            cell = QRectF(column, row, min(1.5, columns - column), min(1.5, rows - row))
            color = self.qimage.pixelColor(column, row)
            painter.fillRect(cell, color if color.alpha() else colors.paper())


class HeatMap(Plot):
    """`clicked` reports `row * columns + column`. NaN is left blank."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.matrix: Floats = np.empty((0, 0))
        self._names: tuple[Sequence[str], Sequence[str]] = ((), ())
        self._scale = Scale("", 0, 1)
        self._describe: Callable[[int, int], str] | None = None
        self._axes = {"left": NameAxis("left"), "bottom": NameAxis("bottom")}
        self.item.setAxisItems(self._axes)
        self._image = _Cells()
        self.box.addItem(self._image)
        self.box.invertY()
        self._marks = pg.ScatterPlotItem(symbol="o", size=11, pen=pg.mkPen("k", width=2), brush="w")
        self.box.addItem(self._marks, ignoreBounds=True)
        self._bar = pg.ColorBarItem(interactive=False, width=12, colorMapMenu=False)
        self._bar.setImageItem(self._image, insert_in=self.item)
        self._gradient = _Cells()
        self._gradient.setImage(np.linspace(0, 1, 64)[:, None], rect=QRectF(0, 0, 1, 256))
        self._bar.bar.hide()
        self._bar.addItem(self._gradient)
        self._bar.getAxis("right").setWidth(52)
        self._bar.getAxis("right").enableAutoSIPrefix(False)
        self._follow_theme()

    def show_matrix(
        self,
        matrix: Floats,
        rows: Sequence[str],
        columns: Sequence[str],
        scale: Scale,
        describe: Callable[[int, int], str] | None = None,
    ) -> None:
        self.matrix, self._describe = matrix, describe
        if scale != self._scale:
            self._scale = scale
            self._bar.setColorMap(pg.ColorMap(None, list(scale.colors)))
            self._gradient.setColorMap(self._bar.colorMap())
            self._bar.setLevels((scale.low, scale.high))
            self._bar.getAxis("right").setLabel(escape(scale.title))
        self._image.setImage(matrix.astype(np.float32), autoLevels=False)
        self._image.setRect(QRectF(-0.5, -0.5, len(columns), len(rows)))
        if (rows, columns) != self._names:
            self._names = (rows, columns)
            self._axes["left"].set_names(rows)
            self._axes["bottom"].set_names(columns)
            self.box.setDefaultPadding(0)
            self.box.enableAutoRange()

    def mark(
        self, cells: Sequence[tuple[int, int]], meaning: str, keys: Sequence[Key] = ()
    ) -> None:
        """`keys` come first in the legend."""
        self.set_legend([*keys, Key(meaning, colors.ink().name(), "ring")] if cells else keys)
        self._marks.setSize(11 if len(self.matrix) <= 30 else 6)
        self._marks.setData([column for _, column in cells], [row for row, _ in cells])

    def index_at(self, position: QPointF) -> int | None:
        row, column = round(position.y()), round(position.x())
        rows, columns = self.matrix.shape
        return row * columns + column if 0 <= row < rows and 0 <= column < columns else None

    def describe(self, index: int) -> str:
        row, column = divmod(index, self.matrix.shape[1])
        if self._describe:
            return self._describe(row, column)
        value = self.matrix[row, column]
        shown = "none" if np.isnan(value) else f"{value:.2f}"
        return f"{self._names[0][row]}\n{self._names[1][column]}\n{self._scale.title}: {shown}"
