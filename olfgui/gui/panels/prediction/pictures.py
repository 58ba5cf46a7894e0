"""A structure and a spectrum, drawn."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.labels import PointLabels
from olfgui.gui.widgets.picture_file import Drawing
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.model.data.molecules.structures import DRAWING_COLOR, DRAWING_SIZE
from olfgui.model.data.spectra import Spectrum

LABELLED_PEAKS = 8
REACH_PIXELS = 8


class StructureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.svg = ""
        self.setMinimumSize(120, 90)
        self.setAccessibleName("Structure")

    def show_svg(self, svg: str) -> None:
        self.svg = svg
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(*DRAWING_SIZE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors.paper())
            _paint(painter, self.svg, QRectF(self.rect()), colors.ink())

    def drawing(self) -> Drawing:
        svg, frame = self.svg, QRectF(0, 0, 760, DRAWING_SIZE[1])
        return Drawing(frame.size().toSize(), lambda on: _paint(on, svg, frame, QColor("black")))


def _paint(painter: QPainter, svg: str, frame: QRectF, ink: QColor) -> None:
    if svg:
        renderer = QSvgRenderer(svg.replace(DRAWING_COLOR, ink.name()).encode())
        renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        renderer.render(painter, frame)


class SpectrumPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Mass spectrum")
        self.setMinimumHeight(180)
        self._peaks = np.empty((0, 2))
        self._sticks = pg.PlotCurveItem(pen=colors.BLUE, connect="pairs")
        self._labels = PointLabels()
        self.box.addItem(self._sticks)
        self.box.addItem(self._labels, ignoreBounds=True)
        self.box.setMouseEnabled(y=False)
        self.box.setYRange(0, 112, padding=0)
        self.set_axis_titles("m/z", "% of base peak")
        self.set_legend([Key("Mass spectrum", colors.BLUE, "line")])

    def show_spectrum(self, spectrum: Spectrum) -> None:
        masses, heights = spectrum.whole_masses()
        self._peaks = np.column_stack([masses, 100 * heights])
        self._sticks.setData(masses.repeat(2), np.outer(heights, [0, 100]).ravel(), connect="pairs")
        highest = np.argsort(-heights)[:LABELLED_PEAKS]
        self._labels.set_labels(self._peaks[highest], [str(mass) for mass in masses[highest]])
        self.box.setXRange(masses[0] - 5, masses[-1] + 10)

    def hasHeightForWidth(self) -> bool:
        return False  # Or its wrapping legend makes it claim the room of what stands below.

    def index_at(self, position: QPointF) -> int | None:
        pixels = np.abs(self._peaks[:, 0] - position.x()) / self.box.viewPixelSize()[0]
        return int(pixels.argmin()) if (pixels < REACH_PIXELS).any() else None

    def describe(self, index: int) -> str:
        return "m/z {:.0f}: {:.1f}%".format(*self._peaks[index])
