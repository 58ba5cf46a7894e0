"""Writing what is painted to a PNG or SVG file. It may run on any thread."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from olfgui.model.files import replacing

PNG_SCALE = 2


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure for a report, in dark ink for white paper. Any thread may call `paint`."""

    size: QSize
    paint: Callable[[QPainter], object]


class Printable(Protocol):
    def drawing(self) -> Drawing: ...


def save_picture(
    path: Path,
    size: QSize,
    draw: Callable[[QPaintDevice], None],
    title: str,
    svg_dots_per_inch: int,
    description: str = "",
) -> None:
    """The suffix chooses the format. `draw` has to fill the whole of `size`."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".svg":
            draft.touch()  # Qt says nothing if it cannot write.
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            drawing.setFileName(str(draft))
            drawing.setTitle(title)
            drawing.setDescription(description)
            drawing.setSize(size)
            drawing.setViewBox(QRect(QPoint(), size))
            drawing.setResolution(svg_dots_per_inch)
            draw(drawing)
        else:
            image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(PNG_SCALE)
            draw(image)
            image.setText("Title", title)
            if not image.save(str(draft)):
                raise OSError("the folder is missing, full or read-only")
