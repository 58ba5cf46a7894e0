"""Writing a drawing to a PNG or SVG file. It may run on any thread."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator

from olfgui.model.files import write_file

PICTURE_KINDS = {".png": "PNG picture", ".svg": "SVG drawing"}
PNG_SCALE = 2
PIXELS_PER_INCH = 96
INCHES_PER_METER = 39.37
MILLIMETERS_PER_INCH = 25.4


@dataclass(frozen=True)
class PictureSize:
    """On paper, in millimeters."""

    width: int = 170
    height: int = 110
    dpi: int = 300

    def pixels(self, dpi: float | None = None) -> QSize:
        return QSize(self.width, self.height) * ((dpi or self.dpi) / MILLIMETERS_PER_INCH)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure for a file. Any thread may call `paint`, which fills the whole of `size`."""

    size: QSize
    paint: Callable[[QPainter], object]
    font_dots_per_inch: int = 72
    """What its fonts were measured with. At 72, which suits fonts in pixels, a point is a pixel."""

    def drawing(self) -> Drawing:
        return self


class Printable(Protocol):
    def drawing(self) -> Drawing:
        """For a report, in dark ink for white paper."""


def save_picture(
    path: Path, drawing: Drawing, title: str, description: str = "", size: PictureSize | None = None
) -> None:
    """As SVG or PNG, by the suffix. With a `size`, the drawing is scaled to fit within it."""
    buffer = QBuffer()  # Qt's writers do not report a full disk, so they never see a file.
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        svg.setOutputDevice(buffer)
        svg.setTitle(title)
        svg.setDescription(description)
        natural = drawing.size * (drawing.font_dots_per_inch / PIXELS_PER_INCH)
        svg.setSize(size.pixels(drawing.font_dots_per_inch) if size else natural)
        svg.setViewBox(QRect(QPoint(), drawing.size))
        svg.setResolution(drawing.font_dots_per_inch)
        with QPainter(svg) as painter:
            drawing.paint(painter)
    else:
        pixels = size.pixels() if size else drawing.size * PNG_SCALE
        image = QImage(pixels, QImage.Format.Format_RGB32)
        image.fill("white")
        image.setDevicePixelRatio(
            min(pixels.width() / drawing.size.width(), pixels.height() / drawing.size.height())
        )
        with QPainter(image) as painter:
            drawing.paint(painter)
        density = round((size.dpi if size else PNG_SCALE * PIXELS_PER_INCH) * INCHES_PER_METER)
        image.setDotsPerMeterX(density)
        image.setDotsPerMeterY(density)
        image.setText("Title", title)
        if not QImageWriter(buffer, b"png").write(image):
            raise MemoryError
    write_file(path, bytes(buffer.data().data()))
