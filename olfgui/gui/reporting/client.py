"""The client's report as a PDF or a Word file. It may be written on any thread."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QImageWriter, QPainter

from olfgui.gui.reporting.pdf import a4_pages, pdf_font, print_table
from olfgui.gui.widgets.picture_file import Drawing
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.panel.study_settings import Section
from olfgui.report.client import ClientReport
from olfgui.report.client_word import word_bytes
from olfgui.report.table import Table

type Drawings = Mapping[Section, Sequence[Drawing]]
LARGEST_LOGO = QSize(800, 400)


def read_logo(path: Path) -> str:
    """The picture in a file as the project keeps it: a small PNG, in Base64."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        raise InputError(f"{path.name} is no picture that can be read: {reader.errorString()}.")
    if image.size().boundedTo(LARGEST_LOGO) != image.size():
        smooth = Qt.TransformationMode.SmoothTransformation
        image = image.scaled(LARGEST_LOGO, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    return b64encode(_png(image)).decode()


def logo_image(logo: str) -> QImage:
    return QImage.fromData(b64decode(logo))


def rendered(drawing: Drawing, scale: float) -> QImage:
    image = QImage(drawing.size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        drawing.paint(painter)
    return image


def write_client_report(path: Path, report: ClientReport, drawings: Drawings, logo: str) -> None:
    """As Word or PDF, by the suffix. `logo` comes from `read_logo`, or is empty."""
    if path.suffix.lower() == ".docx":
        pictures = {key: [_png(rendered(one, 2)) for one in own] for key, own in drawings.items()}
        write_file(path, word_bytes(report, pictures, b64decode(logo)))
    else:
        write_file(path, _pdf(report, drawings, logo_image(logo)))


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if not QImageWriter(buffer, b"png").write(image):
        raise MemoryError
    return bytes(buffer.data().data())


def _pdf(report: ClientReport, drawings: Drawings, logo: QImage) -> bytes:
    buffer = QBuffer()
    with a4_pages(buffer, report.title, report.demo) as pages:
        if not logo.isNull():
            pages.image(logo, QSize(190, 68))
        pages.text(report.title, pdf_font(24, bold=True))
        pages.text(report.subtitle, pdf_font(11))
        pages.top += 10
        for place, sentence in enumerate(report.answer):
            pages.text(sentence, pdf_font(12) if place else pdf_font(15, bold=True))
        for section in report.sections:
            figures = drawings.get(section.key, ())
            if figures:  # A heading stays with its plot.
                size = figures[0].size
                pages.make_room(120 + size.height() * pages.width / size.width())
            pages.heading(section.title)
            for part in section.parts:
                if isinstance(part, Table):
                    print_table(pages, part, len(part.columns))
                else:
                    pages.text(part, pdf_font(12))
            for drawing in figures:
                pages.figure(drawing)
    return bytes(buffer.data().data())
