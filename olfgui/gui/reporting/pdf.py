"""A report on A4 pages, with its figures as vectors. It may run on any thread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
)

from olfgui import __version__
from olfgui.gui.widgets.picture_file import Drawing
from olfgui.model.progress import Progress, silent
from olfgui.report.document import Report, table_parts
from olfgui.report.headline import Alert
from olfgui.report.table import DEMO_MARK, Table

DOTS_PER_INCH = 96
MOST_ROWS, MOST_COLUMNS = 300, 30
WIDEST_COLUMN, CELL_MARGIN, FOOTER, GAP = 230, 4, 24, 10
RULE, SHADE = QColor("#C8C8C8"), QColor("#EEEEEE")
Align = Qt.AlignmentFlag
WRAPPED = int(Qt.TextFlag.TextWordWrap)


def pdf_bytes(report: Report, drawings: Sequence[Drawing], progress: Progress = silent) -> bytes:
    buffer = QBuffer()  # Qt's writers do not report a full disk, so they never see a file.
    with a4_pages(buffer, report.title, report.of_demo_data) as pages:
        _lay_out(pages, report, drawings, progress)
    return bytes(buffer.data().data())


@contextmanager
def a4_pages(buffer: QBuffer, title: str, demo: bool) -> Iterator[PdfPages]:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(f"olfgui {__version__}")
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 12), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        yield PdfPages(writer, painter, title, demo)


def _lay_out(
    pages: PdfPages, report: Report, drawings: Sequence[Drawing], progress: Progress
) -> None:
    pages.text(report.title, pdf_font(22, bold=True))
    if report.of_demo_data:
        pages.text(DEMO_MARK, pdf_font(13, bold=True))
    pages.text(report.answer, pdf_font(15, bold=True))
    for paragraph in report.paragraphs:
        pages.text(
            paragraph, pdf_font(15, bold=True) if isinstance(paragraph, Alert) else pdf_font(12)
        )
    parts: list[Table | Drawing]
    parts = [*report.tables, *drawings] if report.tables_first else [*drawings, *report.tables]
    for done, part in enumerate(parts):
        progress(done / len(parts), "Writing the report")
        if isinstance(part, Drawing):
            pages.figure(part)
        elif part.row_count:
            pages.heading(part.title)
            print_table(pages, part)
    pages.heading("Where this comes from")
    for name, fact in report.facts.items():
        pages.row([name, fact], [170, pages.width - 170], [pdf_font(10)] * 2, [False] * 2)


def print_table(pages: PdfPages, table: Table, most_columns: int = MOST_COLUMNS) -> None:
    """A wide table is printed in parts, each with the first column."""
    columns, rows = table.columns[:most_columns], range(min(table.row_count, MOST_ROWS))
    if len(columns) < len(table.columns) or len(rows) < table.row_count:
        shown = f"{len(rows):,} of {table.row_count:,} rows"
        shown += f" and {len(columns)} of {len(table.columns):,} columns"
        pages.text(f"These are {shown}. The workbook has them all.", pdf_font(10))
    texts = [[column.text(row) for row in rows] for column in columns]

    def widths_at(size: int) -> list[float]:
        measure = QFontMetricsF(pdf_font(size, bold=True)).horizontalAdvance
        return [
            min(max(map(measure, [*column.heading.split(), *cells, "0000"])), WIDEST_COLUMN)
            + 2 * CELL_MARGIN
            + 1
            for column, cells in zip(columns, texts, strict=True)
        ]

    # Slightly smaller type is better than a table in two parts.
    size = next((each for each in (10, 9, 8) if sum(widths_at(each)) <= pages.width), 10)
    widths, bold = widths_at(size), pdf_font(size, bold=True)
    for part in table_parts(widths, pages.width):
        stretch = min(pages.width / sum(widths[at] for at in part), 1.6)
        sizes = [widths[at] * stretch for at in part]
        to_right = [not columns[at].is_text for at in part]
        fonts = [pdf_font(size, italic=columns[at].predicted) for at in part]
        for row in rows:
            if pages.make_room(80 if row == 0 else 44) or row == 0:
                headings = [columns[at].heading for at in part]
                pages.row(headings, sizes, [bold] * len(part), to_right, shaded=True)
            pages.row([texts[at][row] for at in part], sizes, fonts, to_right)
        pages.top += GAP


def pdf_font(pixels: int, *, bold: bool = False, italic: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setItalic(italic)
    return font


class PdfPages:
    """Fills pages from the top down. All text is painted as plain text."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str, demo: bool) -> None:
        self._writer, self._painter = writer, painter
        marks = [title, DEMO_MARK if demo else "", date.today().isoformat()]
        self._footer = " · ".join(filter(None, marks))
        self.width, self._bottom = writer.width(), writer.height() - FOOTER
        self.top, self._number = 0.0, 0
        self._begin_page()

    def make_room(self, height: float) -> bool:
        """True if that took a new page."""
        if self.top + height <= self._bottom or self.top == 0:
            return False
        self._writer.newPage()
        self._begin_page()
        return True

    def heading(self, text: str) -> None:
        self.top += GAP
        self.make_room(130)
        self.text(text, pdf_font(14, bold=True))

    def text(self, text: str, font: QFont) -> None:
        for line in text.splitlines():
            height = self._height(line, font, self.width)
            self.make_room(height)
            self._painter.drawText(QRectF(0, self.top, self.width, height), WRAPPED, line)
            self.top += height + GAP / 2

    def row(
        self,
        cells: Sequence[str],
        widths: Sequence[float],
        fonts: Sequence[QFont],
        to_right: Sequence[bool],
        shaded: bool = False,
    ) -> None:
        inner = [width - 2 * CELL_MARGIN for width in widths]
        height = max(map(self._height, cells, fonts, inner, strict=False)) + 1.5 * CELL_MARGIN
        self.make_room(height)
        painter, left, bottom = self._painter, 0.0, self.top + height
        if shaded:
            painter.fillRect(QRectF(0, self.top, sum(widths), height), SHADE)
        for cell, width, font, right in zip(cells, inner, fonts, to_right, strict=True):
            flags = WRAPPED | Align.AlignVCenter | (Align.AlignRight if right else Align.AlignLeft)
            painter.setFont(font)
            if painter.fontMetrics().boundingRect(0, 0, int(width), 0, flags, cell).width() > width:
                flags |= Qt.TextFlag.TextWrapAnywhere  # A chemical name can be one long word.
            painter.drawText(QRectF(left + CELL_MARGIN, self.top, width, height), flags, cell)
            left += width + 2 * CELL_MARGIN
        painter.fillRect(QRectF(0, bottom - 0.5, sum(widths), 0.5), RULE)
        self.top = bottom

    def image(self, image: QImage, box: QSize) -> None:
        size = QSizeF(image.size().scaled(box, Qt.AspectRatioMode.KeepAspectRatio))
        self._painter.drawImage(QRectF(QPointF(0, self.top), size), image)
        self.top += size.height() + GAP

    def figure(self, drawing: Drawing) -> None:
        size = drawing.size
        scale = min(self.width / size.width(), self._bottom / size.height())
        self.make_room(scale * size.height())
        painter = self._painter
        painter.save()
        painter.translate(0, self.top)
        painter.scale(scale, scale)
        drawing.paint(painter)
        painter.restore()
        self.top += scale * size.height() + GAP

    def _height(self, text: str, font: QFont, width: float) -> float:
        self._painter.setFont(font)
        room = QRectF(0, 0, width, 0)
        needed = self._painter.boundingRect(room, WRAPPED, text or " ")
        if needed.width() > width:
            needed = self._painter.boundingRect(room, Qt.TextFlag.TextWrapAnywhere, text)
        return needed.height()

    def _begin_page(self) -> None:
        self.top, self._number = 0.0, self._number + 1
        self._painter.setFont(pdf_font(9))
        footer = f"{self._footer} · page {self._number}"
        self._painter.drawText(QPointF(0, self._bottom + FOOTER - 4), footer)
