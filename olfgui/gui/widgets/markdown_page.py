"""A page of Markdown, set for reading."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QResizeEvent, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from olfgui.gui.widgets import colors

MARGIN = 20
PICTURE = "\ufffc"


class MarkdownPage(QTextBrowser):
    def __init__(self, folder: Path) -> None:
        super().__init__(openLinks=False)
        self._folder = folder
        # Pictures follow the width, which a scroll bar that came and went would keep changing.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_markdown(self, text: str, heading: str = "") -> None:
        """`heading` as a link spells it."""
        document = self.document()
        self.setMarkdown(text)
        editing = QTextCursor(document)
        editing.beginEditBlock()  # One layout for all the changes.
        document.setDocumentMargin(MARGIN)
        for block in self._blocks():
            _space_out(block)
            _color_links(block)
        editing.endEditBlock()
        self._fit_pictures()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        for block in self._blocks():
            spelled = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and spelled == heading:
                self.scroll_to(int(document.documentLayout().blockBoundingRect(block).top()))

    def scroll_to(self, top: int) -> None:
        self.document().size()  # Finishes the layout, and so the scroll bar's range.
        self.verticalScrollBar().setValue(top)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_pictures()

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def _fit_pictures(self) -> None:
        """Qt would shrink them by leaving out pixels, and their text could not be read."""
        document, cursor = self.document(), QTextCursor(self.document())
        while not (cursor := document.find(PICTURE, cursor)).isNull():
            place = cursor.charFormat().toImageFormat()
            picture = QImage(str(self._folder / place.name()))
            if picture.isNull():
                continue
            indent = cursor.blockFormat().indent() or bool(cursor.currentList())
            room = self.viewport().width() - 2 * MARGIN - indent * document.indentWidth()
            width, density = min(picture.width(), max(room, 100)), self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(width * density), smooth)
            picture.setDevicePixelRatio(density)
            kind = QTextDocument.ResourceType.ImageResource
            document.addResource(kind, QUrl(place.name()), picture)
            place.setWidth(width)
            cursor.setCharFormat(place)


def _space_out(block: QTextBlock) -> None:
    style = block.blockFormat()
    if block.blockNumber() and (style.headingLevel() or PICTURE in block.text()):
        style.setTopMargin(MARGIN)
        style.setBottomMargin(MARGIN / 2)
        QTextCursor(block).setBlockFormat(style)


def _color_links(block: QTextBlock) -> None:
    """Some dark themes leave links dark blue."""
    color = QColor(colors.SKY if colors.paper().lightness() < 128 else colors.BLUE)
    for part in block.textFormats():
        if part.format.isAnchor():
            cursor, style = QTextCursor(block), part.format
            cursor.setPosition(block.position() + part.start)
            cursor.setPosition(cursor.position() + part.length, QTextCursor.MoveMode.KeepAnchor)
            style.setForeground(color)
            style.setFontUnderline(True)
            cursor.setCharFormat(style)
