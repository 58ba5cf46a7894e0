"""A `Table` as Qt's views want it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import tooltip
from olfgui.model.stats.arrays import Ints
from olfgui.report.table import Table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# Plain integers: a repaint compares roles thousands of times, and enums are slow at it.
DISPLAY, ALIGNMENT, FONT = int(Role.DisplayRole), int(Role.TextAlignmentRole), int(Role.FontRole)
TOOLTIP, DECORATION = int(Role.ToolTipRole), int(Role.DecorationRole)
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ROOT = QModelIndex()


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", [])
        self.rows: Ints = np.arange(0)
        """The table's rows that are shown, in their order."""
        self.swatches: Mapping[str, str] = {}
        """Texts that get a square of color beside them."""
        self._italic = QFont()
        self._italic.setItalic(True)

    def show(self, table: Table, rows: Ints) -> None:
        same_layout = len(rows) == len(self.rows) and len(table.columns) == len(self.table.columns)
        if same_layout and len(rows):
            # No reset, so that the scroll position holds while a result refines.
            self.table, self.rows = table, rows
            last = self.index(len(rows) - 1, len(table.columns) - 1)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, last.column())
            self.dataChanged.emit(self.index(0, 0), last)
        else:
            self.beginResetModel()
            self.table, self.rows = table, rows
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def text(self, row: int, place: int) -> str:
        return self.table.columns[place].text(self.rows[row])

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        if role == ALIGNMENT:
            return None if self.table.columns[index.column()].is_text else RIGHT
        if role == FONT:
            return self._italic if self.table.columns[index.column()].predicted else None
        if role == DECORATION and self.swatches and index.column():
            color = self.swatches.get(self.text(index.row(), index.column()))
            return color and colors.tint(color, 255)
        if role == TOOLTIP:
            return tooltip(self.text(index.row(), index.column()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP) or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.table.columns[section]
        return column.heading if role == DISPLAY else tooltip(column.about or column.heading)


def matching_rows(table: Table, wanted: str, sort_by: int, descending: bool) -> Ints:
    """The rows with `wanted` in one of their texts, sorted. Blanks sort last either way."""
    rows = np.arange(table.row_count)
    if not len(rows):
        return rows
    wanted = wanted.strip().casefold()
    if wanted:
        found = np.zeros(len(rows), dtype=bool)
        for column in table.columns:
            if column.is_text:
                found |= [wanted in cell.casefold() for cell in column.cells]
        rows = rows[found]
    if 0 <= sort_by < len(table.columns):
        keys = table.columns[sort_by].array()[rows]
        if keys.dtype == object:
            texts = sorted({text for text in keys}, key=_reading_order)  # noqa: C416 (frees the GIL)
            rank = {text: place for place, text in enumerate(texts)}
            keys = np.array([rank[text] for text in keys])
        rows = rows[np.argsort(keys * (-1 if descending else 1), kind="stable")]
    return rows


def _reading_order(text: str) -> tuple[bool, int, str]:
    """Codes in the order of their numbers, then words regardless of case."""
    return not text.isdecimal(), len(text) if text.isdecimal() else 0, text.casefold()
