"""Putting widgets beside and above each other."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget

SPACING = 4


def column(*widgets: QWidget) -> QWidget:
    return _holding(QVBoxLayout(), widgets)


def row(*widgets: QWidget) -> QWidget:
    return _holding(QHBoxLayout(), widgets)


def splitter(first: QWidget, second: QWidget, share: float, *, vertical: bool = False) -> QSplitter:
    """`share` is the part of the room that `first` starts with."""
    orientation = Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
    parts = QSplitter(orientation, childrenCollapsible=False)
    parts.addWidget(first)
    parts.addWidget(second)
    # Sizes below the widgets' least sizes would be ignored.
    parts.setSizes([round(10_000 * share), round(10_000 * (1 - share))])
    return parts


def label_for(text: str, control: QWidget) -> QLabel:
    """Its shortcut key leads to the control, and screen readers name the control by it."""
    label = QLabel(text)
    label.setBuddy(control)
    control.setAccessibleName(text.replace("&", ""))
    return label


def heading(text: str) -> QLabel:
    label = QLabel(f"<b>{text}</b>")
    label.setContentsMargins(0, 6, 0, 0)
    return label


def _holding(layout: QBoxLayout, widgets: Sequence[QWidget]) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(SPACING)
    for widget in widgets:
        layout.addWidget(widget)
    return holder
