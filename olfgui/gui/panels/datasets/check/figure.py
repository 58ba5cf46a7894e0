"""Plots under a row of controls, with their numbers one click away."""

from collections.abc import Sequence

from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.data.dataset import Dataset


def value_title(dataset: Dataset) -> str:
    ticked = dataset.ratings.kind in ("cata", "tags")
    return "Share that checked the word" if ticked else "Mean rating"


class Figure(QWidget):
    """`controls` are widgets, each with the label that stands before it, or ""."""

    def __init__(
        self, picture: QWidget, numbers: QWidget, controls: Sequence[tuple[str, QWidget]]
    ) -> None:
        super().__init__()
        self.as_table = with_tooltip(QCheckBox("As a table"), "Show the numbers, to sort or export")
        row = QHBoxLayout()
        for text, control in controls:
            if text:
                label = QLabel(text)
                label.setBuddy(control)
                row.addWidget(label)
            row.addWidget(control)
        row.addStretch()
        row.addWidget(self.as_table)
        stack = QStackedWidget()
        stack.addWidget(picture)
        stack.addWidget(numbers)
        self.as_table.toggled.connect(lambda ticked: stack.setCurrentIndex(int(ticked)))
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 0)
        column.setSpacing(2)
        column.addLayout(row)
        column.addWidget(stack, 1)
