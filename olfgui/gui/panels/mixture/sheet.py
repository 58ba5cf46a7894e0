"""An editable table that is as tight as a spreadsheet and keeps its place through edits."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from olfgui.gui.widgets.editable_table import EditableTable
from olfgui.model.stats.arrays import Ints
from olfgui.report.table import Table

ROWS_MEASURED = 60
WIDEST_COLUMN, NARROWEST_NAME = 170, 130


class Sheet(EditableTable):
    name_column = 0
    """It takes the room that the others leave."""
    _tools: tuple[QWidget, ...] = ()

    def show_table(self, table: Table, exported: Table | None = None) -> None:
        if len(table.columns) != len(self.model.table.columns):
            super().show_table(table, exported)
        else:  # The old rows stay until the new ones are sorted, however many there are.
            self._table, self._exported = table, exported or table
            self._arrange()

    def name_at(self, row: int) -> str | None:
        """None past the last row."""
        names = self.model.table.columns[self.name_column].cells
        return names[row] if row < len(names) else None

    def names_of(self, rows: Ints) -> list[str]:
        return [self.model.table.columns[self.name_column].cells[row] for row in rows.tolist()]

    def begin_typing(self, row: int, title: str) -> None:
        self.filter.clear()
        self.pick(row)
        place = [column.title for column in self.model.table.columns].index(title)
        index = self.view.currentIndex().siblingAtColumn(place)
        self.view.setFocus(Qt.FocusReason.OtherFocusReason)
        self.view.setCurrentIndex(index)
        self.view.edit(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns(afresh=True)

    def _show_rows(self, rows: Ints) -> None:
        scrolled = self.view.verticalScrollBar().value()
        super()._show_rows(rows)
        self.view.verticalScrollBar().setValue(scrolled)

    def _fit_columns(self, afresh: bool) -> None:
        table, measure, view = self._table, self.fontMetrics().horizontalAdvance, self.view
        rows = range(min(table.row_count, ROWS_MEASURED))
        others = 0
        for place, column in enumerate(table.columns):
            texts = {column.text(row) for row in rows}
            swatch = 22 if texts & self.model.swatches.keys() else 0
            needed = max([measure(column.heading) + 2, *(measure(text) + swatch for text in texts)])
            if place != self.name_column:
                width = min(needed + 12, WIDEST_COLUMN)
                view.setColumnWidth(place, width if afresh else max(width, view.columnWidth(place)))
                others += view.columnWidth(place)
        room = self.width() - view.verticalScrollBar().sizeHint().width() - 8
        view.setColumnWidth(self.name_column, max(room - others, NARROWEST_NAME))

    def add_tools(self, *tools: tuple[QWidget, int]) -> None:
        """Each with its stretch. They stand before the filter, for the Tab key too."""
        for place, (tool, stretch) in enumerate(tools):
            self.tools.insertWidget(place, tool, stretch)
        self._tools = tuple(tool for tool, _ in tools)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Not sooner: outside a window the order is a ring, in which the last tool is also first.
        for pair in pairwise([*self._tools, self.filter, self.export_button, self.view]):
            self.setTabOrder(*pair)
