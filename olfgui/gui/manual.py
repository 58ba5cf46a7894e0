"""The manual in a window of its own, read from the pages that come with the program."""

import re
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextDocument, QTextLength
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets.text import with_tooltip

FIRST_PAGES = ("for-panel-leaders.md", "for-technicians.md", "for-perfumers.md")


def manual_folder() -> Path:
    """A wheel has the pages inside the package, a checkout beside it."""
    package = Path(str(files("olfgui")))
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


class Manual(QWidget):
    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, Qt.WindowType.Window)
        self.setWindowTitle("Manual – olfgui")
        self.resize(owner.size() * 0.9)
        folder = manual_folder()
        texts = {path.name: path.read_text("utf-8") for path in folder.glob("*.md")}
        rest = sorted(texts.keys() - set(FIRST_PAGES), key=texts.__getitem__)
        self._texts = {name: texts[name] for name in [*FIRST_PAGES, *rest]}
        self.search = with_tooltip(QLineEdit(), "List the pages with this text. Enter finds it.")
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.contents = QListWidget()
        self.contents.addItems(
            [text.partition("\n")[0].lstrip("# ") for text in self._texts.values()]
        )
        self.page = QTextBrowser(openLinks=False)
        self.page.setSearchPaths([str(folder)])
        side = QVBoxLayout()
        side.addWidget(self.search)
        side.addWidget(self.contents)
        row = QHBoxLayout(self)
        row.addLayout(side, 1)
        row.addWidget(self.page, 4)
        self.contents.currentRowChanged.connect(lambda at: self.turn_to(list(self._texts)[at]))
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find)

    def turn_to(self, name: str, heading: str = "") -> None:
        """`heading` as a link spells it."""
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(list(self._texts).index(name))
        self.page.setMarkdown(self._texts[name])
        document = self.page.document()
        document.setDocumentMargin(16)
        _fit_pictures(document)
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            spelled = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and spelled == heading:
                top = document.documentLayout().blockBoundingRect(block).top()
                self.page.verticalScrollBar().setValue(int(top))

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        name = link.path() or list(self._texts)[self.contents.currentRow()]
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif name in self._texts:
            self.turn_to(name, link.fragment())

    @Slot(str)
    def _filter(self, wanted: str) -> None:
        for row, text in enumerate(self._texts.values()):
            self.contents.setRowHidden(row, wanted.casefold() not in text.casefold())

    @Slot()
    def _find(self) -> None:
        """The next place on this page, or else the first on the next page that has one."""
        if not self.page.find(self.search.text()):
            count, now = self.contents.count(), self.contents.currentRow()
            rows = [(now + step) % count for step in range(1, count + 1)]
            for row in [row for row in rows if not self.contents.isRowHidden(row)][:1]:
                self.turn_to(list(self._texts)[row])
                self.page.find(self.search.text())


def _fit_pictures(document: QTextDocument) -> None:
    cursor = QTextCursor(document)
    while not (cursor := document.find("\ufffc", cursor)).isNull():
        picture = cursor.charFormat().toImageFormat()
        picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        cursor.setCharFormat(picture)
