"""Plots under a row of controls, with their numbers one click away."""

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from olfgui.gui.widgets.text import with_tooltip


class Figure(QWidget):
    def __init__(self, picture: QWidget, numbers: QWidget, *controls: QWidget) -> None:
        super().__init__()
        self.as_table = with_tooltip(QCheckBox("As a table"), "Show the numbers, to sort or export")
        row = QHBoxLayout()
        for control in controls:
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
