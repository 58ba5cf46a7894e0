"""The first rows of a file, with each column's role above it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, Qt, Signal, Slot
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QMenu, QTableView

from olfgui.gui.importing.attempts import OTHER, RoleOffer, ShownColumn
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.table_model import DISPLAY, FONT, ROOT, TOOLTIP, Index, Role
from olfgui.gui.widgets.text import tooltip, with_tooltip

BACKGROUND, FOREGROUND = int(Role.BackgroundRole), int(Role.ForegroundRole)
HOW = "Click to change the role. For many columns, drag across their cells and right-click."
LONGEST_CELL = 200
WIDEST_COLUMN = 190


class PreviewModel(QAbstractTableModel):
    def __init__(self, roles: Mapping[str, RoleOffer]) -> None:
        super().__init__()
        self.roles = roles
        self.rows: tuple[tuple[str, ...], ...] = ()
        self.header_row = 0
        self.columns: dict[int, ShownColumn] = {}
        """By their places."""
        self._bold = QFont()
        self._bold.setBold(True)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or not self.rows else len(self.rows[0])

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, TOOLTIP):
            text = self.rows[index.row()][index.column()][:LONGEST_CELL]
            return text if role == DISPLAY else tooltip(text)
        if role == FONT:
            return self._bold if index.row() + 1 == self.header_row else None
        if role not in (BACKGROUND, FOREGROUND) or not self.columns:
            return None
        column, below = self.columns.get(index.column()), index.row() + 1 - self.header_row
        if below < 0 or column is None or column.role == OTHER:
            return colors.tint(colors.ink(), 130) if role == FOREGROUND else None
        color = role == BACKGROUND and self.roles[column.role].color
        return colors.tint(color, 28 if below else 85) if color else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == DISPLAY else None
        if (column := self.columns.get(section)) is None:
            return None
        if role == DISPLAY:
            return f"{self.roles[column.role].title} ▾"
        why = f"Left out: {column.reason}. " if column.reason else ""
        return tooltip(why + HOW) if role == TOOLTIP else None


class PreviewTable(QTableView):
    """One menu serves all columns, so that 700 of them cost no more than 7."""

    role_chosen = Signal(list, str)
    """The columns' places, and a role's key."""

    def __init__(self, roles: Mapping[str, RoleOffer]) -> None:
        super().__init__()
        self.cells = PreviewModel(roles)
        self.setModel(self.cells)
        with_tooltip(self, "The first rows. Gray cells are not read.")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectColumns)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setHighlightSections(False)
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        for key, offer in roles.items():
            if offer.entry:
                entry = self.menu.addAction(offer.entry)
                entry.setData(key)
                entry.setToolTip(tooltip(offer.tip or offer.title))
                entry.triggered.connect(partial(self._choose, key))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.sectionClicked.connect(self._offer_roles)
        for widget in (self, header):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(
                lambda spot: self._offer_roles(self.columnAt(spot.x()))
            )

    def show_rows(
        self, rows: tuple[tuple[str, ...], ...], header_row: int, shown: Sequence[ShownColumn]
    ) -> None:
        cells, columns = self.cells, {column.position: column for column in shown}
        self.horizontalHeader().setVisible(bool(columns))
        if rows and (rows, header_row) == (cells.rows, cells.header_row):
            cells.columns = columns  # No reset, so that the column just changed stays in view.
            cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, cells.columnCount() - 1)
            self.viewport().update()
            return
        self.menu.close()
        cells.beginResetModel()
        cells.rows, cells.header_row, cells.columns = rows, header_row, columns
        cells.endResetModel()
        width = self.fontMetrics().horizontalAdvance
        titles = (f"{offer.title} ▾" for offer in cells.roles.values())
        narrowest, top = max(map(width, titles)) + 16, max(header_row - 1, 0)
        for place, column in enumerate(zip(*rows[top : top + 12], strict=True)):
            needed = int(1.15 * width(max(column, key=len)[:LONGEST_CELL])) + 14
            self.setColumnWidth(place, min(max(needed, narrowest), WIDEST_COLUMN))
        # An export may start with many lines of settings, and many columns that are not read.
        first = min((column.position for column in shown if column.role != OTHER), default=0)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(top - 1 if top > 3 else 0)
        self.horizontalScrollBar().setValue(first if first > 3 else 0)

    def _selected_places(self) -> list[int]:
        spans: Any = self.selectionModel().selection()
        places = {place for span in spans for place in range(span.left(), span.right() + 1)}
        return sorted(places & self.cells.columns.keys())

    @Slot(int)
    def _offer_roles(self, place: int) -> None:
        if place not in self._selected_places():
            self.selectColumn(place)
        if not (places := self._selected_places()):
            return
        others = {each.role for at, each in self.cells.columns.items() if at not in places}
        for entry in self.menu.actions():
            offer = self.cells.roles[entry.data()]
            fits = len(places) == 1 or offer.several
            entry.setEnabled(fits and (not offer.needs or offer.needs in others))
        corner = QPoint(max(self.columnViewportPosition(place), 0), 0)
        self.menu.popup(self.viewport().mapToGlobal(corner))

    def _choose(self, role: str, _checked: bool = False) -> None:
        places = self._selected_places()
        self.clearSelection()  # It would hide the columns' new color.
        self.role_chosen.emit(places, role)
