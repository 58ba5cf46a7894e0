"""A table that sorts, filters, copies and exports."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QLocale, Qt, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.tasks import Task
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table_model import TableModel, matching_rows
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.stats.arrays import Ints
from olfgui.report.spreadsheet import clipboard_text, write_table
from olfgui.report.table import Table

INSTANT_ROWS = 10_000
CELLS_MEASURED = 1500
WIDEST_COLUMN = 175
TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV file"}
EXCEL_CSV_ENCODING = "utf-8-sig"
"""Excel takes a CSV file for UTF-8 only if it starts with a byte order mark."""


class TableExporter:
    """Asks where to save a table, and writes it in the background."""

    def __init__(self, owner: QWidget) -> None:
        self._owner, self._exporter = owner, Exporter(owner, "Exporting")

    def export(self, table: Table, rows: Ints | None = None) -> None:
        self.make_and_export(table.title, lambda: table if rows is None else table.part(rows))

    def make_and_export(self, title: str, make: Callable[[], Table]) -> None:
        """`make` runs on a worker. `title` suggests the file's name."""
        if path := dialogs.ask_save_path(self._owner, "Export table", title, TABLE_KINDS):
            self._exporter.save(
                lambda progress: write_table(path, make(), progress, EXCEL_CSV_ENCODING), path
            )


class TableView(QWidget):
    picked = Signal(int)
    """The user moved to this row of the table, counted before sorting and filtering."""
    keeps_old_rows = False
    """Whether the old rows stay while those of a large new table are being sorted."""

    def __init__(
        self, *, whole_rows: bool = False, narrow: bool = False, model: TableModel | None = None
    ) -> None:
        """If `narrow`, the first column takes only the room that the others leave."""
        super().__init__()
        self._narrow = narrow
        self.model = model or TableModel()
        self._table = self._exported = self.model.table
        self._current: int | None = None
        self._restoring = False
        self._arranger = Task(self, "Sorting", self.show_rows)
        self._copier = Task(self, "Copying", QApplication.clipboard().setText)
        self.exporter = TableExporter(self)

        self.view = QTableView()
        self.view.setModel(self.model)
        self.view.setWordWrap(False)
        self.view.setAlternatingRowColors(True)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        if whole_rows:
            self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
            self.view.horizontalHeader().setStretchLastSection(not narrow)
        header = self.view.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._arrange)
        self.view.selectionModel().currentRowChanged.connect(self._on_row_changed)

        copy = QAction("Copy", self.view, shortcut=QKeySequence(QKeySequence.StandardKey.Copy))
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.view.addAction(copy)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        self.filter = with_tooltip(QLineEdit(), "Show only the rows that contain this text")
        self.filter.setPlaceholderText("Filter")
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(self._arrange)
        self.export_button = button(
            "Export…", "Save the rows shown for Excel or as CSV", self.export
        )
        self.tools = QHBoxLayout()
        self.tools.addWidget(self.filter, 1)
        self.tools.addWidget(self.export_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 2)
        column.setSpacing(3)
        column.addLayout(self.tools)
        column.addWidget(self.view)

    def show_table(self, table: Table, exported: Table | None = None) -> None:
        """`exported` has the same rows and columns, without what must not leave the program."""
        self._table, self._exported = table, exported or table
        same_columns = len(table.columns) == len(self.model.table.columns)
        if table.row_count > INSTANT_ROWS and not (self.keeps_old_rows and same_columns):
            self.model.show(replace(table, columns=[]), np.arange(0))
        self._arrange()

    def pick(self, row: int | None) -> None:
        """Move to a row of the table without telling `picked`."""
        self._current = row
        self._restore_current(self.view.currentIndex().column())
        self.view.scrollTo(self.view.currentIndex())

    def selected_rows(self) -> Ints:
        selected = np.zeros(len(self.model.rows), dtype=bool)
        for part in self._selection():
            selected[part.top() : part.bottom() + 1] = True
        return self.model.rows[selected]

    @Slot()
    def copy(self) -> None:
        spans = [range(part.left(), part.right() + 1) for part in self._selection()]
        columns = sorted({column for span in spans for column in span})
        table, rows, mark = self._exported, self.selected_rows(), QLocale().decimalPoint()
        if columns:
            self._copier.start(lambda _: clipboard_text(table.part(rows, columns), mark))

    def export(self) -> None:
        if self.model.table.columns:
            self.exporter.export(self._exported, self.model.rows)

    def _selection(self) -> list:
        return list(self.view.selectionModel().selection())  # type: ignore[call-overload]

    @Slot()
    def _arrange(self) -> None:
        header = self.view.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        arrange = partial(
            matching_rows,
            self._table,
            self.filter.text(),
            header.sortIndicatorSection(),
            descending,
        )
        if self._table.row_count > INSTANT_ROWS:
            self._arranger.start(lambda _: arrange())
        else:
            self._arranger.cancel()
            self.show_rows(arrange())

    def show_rows(self, rows: Ints) -> None:
        """Called with the rows that sorting and filtering leave. Subclasses may add to it."""
        before, place = self.model.table, self.view.currentIndex().column()
        self._restoring = True
        self.model.show(self._table, rows)
        self._restoring = False
        if before is not self._table:
            headings = ([column.heading for column in t.columns] for t in (before, self._table))
            self.fit_columns(afresh=next(headings) != next(headings))
        self._restore_current(min(place, len(self._table.columns) - 1))

    def fit_columns(self, afresh: bool) -> None:
        """Unless `afresh`, columns only grow, so that they hold still while a result refines."""
        # Qt's own fitting asks for every cell, which stalls the window on a wide table.
        table, width = self._table, self.fontMetrics().horizontalAdvance
        rows = range(min(table.row_count, CELLS_MEASURED // max(len(table.columns), 1) + 1, 60))
        widest = max(WIDEST_COLUMN, self.width() // 3)
        for place, column in enumerate(table.columns):
            longest = max(["0.000", *map(column.text, rows)], key=width)
            swatch = 24 if longest in self.model.swatches else 0
            needed = min(max(width(column.heading) + 18, width(longest) + 14 + swatch), widest)
            if afresh or needed > self.view.columnWidth(place):
                self.view.setColumnWidth(place, needed)
        if self._narrow and table.columns:
            self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _restore_current(self, column: int) -> None:
        shown = np.flatnonzero(self.model.rows == (-1 if self._current is None else self._current))
        now = self.view.currentIndex()
        if len(shown) and shown[0] == now.row():
            return
        self._restoring = True
        self.view.setAutoScroll(False)
        flags = QItemSelectionModel.SelectionFlag
        self.view.selectionModel().setCurrentIndex(
            self.model.index(shown[0] if len(shown) else -1, max(column, 0)),
            flags.ClearAndSelect | flags.Rows,
        )
        self.view.setAutoScroll(True)
        self._restoring = False

    @Slot()
    def _on_row_changed(self) -> None:
        row = self.view.currentIndex().row()
        if row >= 0 and not self._restoring:
            self._current = int(self.model.rows[row])
            self.picked.emit(self._current)
