"""Ballots to print: a page for each assessor and replicate, descriptors down and codes across."""

from collections.abc import Sequence
from itertools import batched, product

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPainter, QPdfWriter

from olfgui.model.panel.plan import StudyPlan
from olfgui.report.plan import SPARE_COLUMNS, instruction

CODES_PER_PAGE, DESCRIPTORS_PER_PAGE = 10, 25
TOP, ROW_HEIGHT, NAME_WIDTH = 64, 35, 190
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


def paper_ballots_pdf(plan: StudyPlan) -> bytes:
    """It names no product, and may run on any thread."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 12), QPageLayout.Unit.Millimeter)
    pages = (
        (f"{assessor}, replicate {replicate}", codes, names)
        for (assessor, replicate), servings in plan.sittings.items()
        for codes, names in product(
            batched((each.code for each in servings), CODES_PER_PAGE, strict=False),
            batched(plan.descriptors or [""] * SPARE_COLUMNS, DESCRIPTORS_PER_PAGE, strict=False),
        )
    )
    with QPainter(writer) as painter:
        for number, (title, codes, names) in enumerate(pages):
            if number:
                writer.newPage()
            for text, top, pixels in ((title, 0, 22), (instruction(plan), 30, 13)):
                font = QFont()
                font.setPixelSize(pixels)
                painter.setFont(font)
                painter.drawText(QRectF(0, top, writer.width(), 28), LEFT, text)
            _draw_grid(painter, writer.width() - 1, codes, names)
    return bytes(buffer.data().data())


def _draw_grid(painter: QPainter, width: int, codes: Sequence[str], names: Sequence[str]) -> None:
    step = (width - NAME_WIDTH) / len(codes)
    for row, name in enumerate(["Code", *names]):
        cell = QRectF(0, TOP + row * ROW_HEIGHT, NAME_WIDTH, ROW_HEIGHT)
        painter.drawRect(cell)
        painter.drawText(cell.adjusted(5, 0, -2, 0), LEFT, name)
        for column, code in enumerate(codes):
            box = QRectF(NAME_WIDTH + column * step, cell.top(), step, ROW_HEIGHT)
            painter.drawRect(box)
            if row == 0:
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, code)
