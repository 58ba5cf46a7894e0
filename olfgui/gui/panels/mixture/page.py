"""What the designer's pages share."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedLayout, QVBoxLayout, QWidget

from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.text import plain_label

PALETTE, DESIGN, FORMULA, VERSIONS, LIMITS, FOODS = (
    "Palette", "Design", "Formula", "Versions", "Use limits", "Foods and GC-MS",
)  # fmt: skip


@dataclass(frozen=True)
class Said:
    headline: str
    details: str = ""
    warnings: Sequence[str] = ()


class Page(QWidget):
    """Subclasses fill `column`, which stands in the tab's left side, and call `set_body`."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.controls = QWidget()
        self.column = QVBoxLayout(self.controls)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.hint = plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        empty = QWidget()
        self.offers = QVBoxLayout(empty)
        """Buttons to stand under the hint."""
        self.offers.setContentsMargins(60, 90, 60, 0)
        self.offers.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.offers.addWidget(self.hint)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(empty)

    def present(self) -> Said:
        """Bring the page in line with the desk."""
        raise NotImplementedError

    def report(self) -> Content | None:
        return None

    def set_body(self, left: QWidget, right: QWidget, left_percent: int) -> None:
        body = QSplitter(childrenCollapsible=False)
        body.addWidget(left)
        body.addWidget(right)
        body.setSizes([100 * left_percent, 100 * (100 - left_percent)])
        self._stack.addWidget(body)

    def answer(self, headline: str, details: str = "", warnings: Sequence[str] = ()) -> Said:
        self._stack.setCurrentIndex(1)
        return Said(headline, details, warnings)

    def empty(self, headline: str, hint: str) -> Said:
        self.hint.setText(hint)
        self._stack.setCurrentIndex(0)
        return Said(headline)

    def waiting(self) -> Said:
        """While the desk has no bench."""
        if self.desk.obstacle:
            return self.empty("The materials' smells are not worked out.", self.desk.obstacle)
        return self.empty("Working…", "The first time, learning how materials smell takes a while.")
