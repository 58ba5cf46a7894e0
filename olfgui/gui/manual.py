"""The manual in a window of its own, read from the pages that come with the program."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QVBoxLayout, QWidget

from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.markdown_page import MarkdownPage
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.resources import MANUAL

# How the pages' file names start: each user's day, the tabs from left to right, and then the rest.
ORDER = (
    "for-panel", "for-tech", "for-", "datasets", "files", "panel-", "study-results", "study",
    "popd", "network", "prediction", "mixture", "material", "pen3", "reports", "project-file",
    "installation", "command-line", "python", "",
)  # fmt: skip


def _place(path: Path) -> tuple[int, str]:
    return next(at for at, start in enumerate(ORDER) if path.stem.startswith(start)), path.stem


class Manual(QWidget):
    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, Qt.WindowType.Window)
        self.setWindowTitle("Manual – olfgui")
        self.resize(owner.size() * 0.9)
        paths = sorted(MANUAL.glob("*.md"), key=_place)
        self._texts = {path.name: path.read_text("utf-8") for path in paths}
        self._left: list[tuple[str, int]] = []
        """The pages that were left by a link, and how far each was scrolled."""
        self.search = with_tooltip(QLineEdit(), "List the pages with this text. Enter finds it.")
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.nothing = plain_label("No page has this text.")
        self.contents = QListWidget()
        self.contents.addItems(
            [text.partition("\n")[0].lstrip("# ") for text in self._texts.values()]
        )
        self.back = button("&Back", "Return to the link that you followed", self._go_back)
        self.back.setEnabled(False)
        self.page = MarkdownPage(MANUAL)
        side = QVBoxLayout()
        for widget in (self.search, self.nothing, self.contents, self.back):
            side.addWidget(widget)
        self.nothing.hide()
        row = QHBoxLayout(self)
        row.addLayout(side, 1)
        row.addWidget(self.page, 4)
        self.contents.currentRowChanged.connect(lambda: self.turn_to(self._name))
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find)
        QShortcut("Esc", self, self.close)
        QShortcut("Ctrl+F", self, self.search.setFocus)

    @property
    def _name(self) -> str:
        return list(self._texts)[self.contents.currentRow()]

    def turn_to(self, name: str, heading: str = "") -> None:
        """`heading` as a link spells it."""
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(list(self._texts).index(name))
        self.page.show_markdown(self._texts[name], heading)

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        name = link.path() or self._name
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif name in self._texts:
            self._left.append((self._name, self.page.verticalScrollBar().value()))
            self.back.setEnabled(True)
            self.turn_to(name, link.fragment())

    def _go_back(self) -> None:
        name, top = self._left.pop()
        self.back.setEnabled(bool(self._left))
        self.turn_to(name)
        self.page.scroll_to(top)

    @Slot(str)
    def _filter(self, wanted: str) -> None:
        found = [_as_read(wanted) in _as_read(text) for text in self._texts.values()]
        for row, has_it in enumerate(found):
            self.contents.setRowHidden(row, not has_it)
        self.nothing.setVisible(not any(found))

    @Slot()
    def _find(self) -> None:
        """The next place on this page, or else the first on the next page that has one."""
        wanted = self.search.text().strip()
        if wanted and not self.page.find(wanted):
            count, now = self.contents.count(), self.contents.currentRow()
            rows = [(now + step) % count for step in range(1, count + 1)]
            for row in [row for row in rows if not self.contents.isRowHidden(row)][:1]:
                self.turn_to(list(self._texts)[row])
                self.page.find(wanted)


def _as_read(markdown: str) -> str:
    """Without the line ends and the marks of bold and code, which the page does not show."""
    return " ".join(markdown.replace("*", "").replace("`", "").casefold().split())
