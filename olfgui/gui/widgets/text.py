"""Users' text stays text. Qt and pyqtgraph would otherwise read "conc <LOD" as markup."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget


def plain_label(text: str = "", *, wrap: bool = True) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(wrap)
    label.setText(text)
    return label


def headline_label() -> QLabel:
    label = plain_label()
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * 1.3)
    font.setBold(True)
    label.setFont(font)
    return label


def tooltip(text: str) -> str:
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def with_tooltip[AnyWidget: QWidget](widget: AnyWidget, text: str) -> AnyWidget:
    widget.setToolTip(tooltip(text))
    return widget


def menu_text(text: str) -> str:
    """A lone ampersand would mark a shortcut key."""
    return text.replace("&", "&&")


def shortened(text: str, length: int = 26) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
