"""Two widgets that share a width."""

from PySide6.QtWidgets import QSplitter, QWidget


def splitter(left: QWidget, right: QWidget, left_share: float) -> QSplitter:
    sides = QSplitter(childrenCollapsible=False)
    sides.addWidget(left)
    sides.addWidget(right)
    # Sizes below the widgets' least widths would be ignored.
    sides.setSizes([round(10_000 * left_share), round(10_000 * (1 - left_share))])
    return sides
