"""A bar that says something without getting in the way."""

from typing import Literal

from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import plain_label, with_tooltip

Level = Literal["note", "warning", "error", "alert"]

LEVEL_COLORS = {"note": colors.SKY, "warning": colors.ORANGE, "error": colors.VERMILION}
ALERT_STYLE = f"MessageBar {{background: {colors.ALERT}}} QLabel {{color: white; font: bold}}"


class MessageBar(QFrame):
    def __init__(self, *buttons: QWidget, closable: bool = False) -> None:
        super().__init__()
        self._label = plain_label()
        self._level: Level | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 4, 4)
        row.addWidget(self._label, 1)
        for each in buttons:
            row.addWidget(each)
        if closable:
            close = with_tooltip(QToolButton(), "Hide this message")
            close.setText("×")
            close.setAutoRaise(True)
            close.clicked.connect(lambda: self.say(""))
            row.addWidget(close)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, level: Level = "note") -> None:
        """Show `text`, or hide the bar if there is none."""
        self._label.setText(text)
        if text and level == "alert":
            self._level = level
            self.setStyleSheet(ALERT_STYLE)
        elif text and level != self._level:
            self._level = level
            color = LEVEL_COLORS[level]
            # A see-through tint keeps the theme's own text color readable.
            fill = "rgba({}, {}, {}, {})".format(*colors.tint(color, 50).getRgb())  # type: ignore[misc]
            self.setStyleSheet(f"MessageBar {{background: {fill}; border-left: 4px solid {color}}}")
        self.setVisible(bool(text))
