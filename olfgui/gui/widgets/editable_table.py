"""A table that the user types in. Its owner answers each edit with a new table."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.table_model import DISPLAY, Index, Role, TableModel
from olfgui.model.stats.arrays import Ints
from olfgui.report.table import Column

EDIT, CHECK = int(Role.EditRole), int(Role.CheckStateRole)
TICKED, UNTICKED = "yes", "no"


@dataclass(frozen=True)
class CellEdit:
    row: int
    """Counted before sorting and filtering. Pasting can reach past the last row."""
    column: str
    """Its title."""
    text: str


class _Model(TableModel):
    typed = Signal(list)

    def __init__(self, editable: Collection[str], ticked: Collection[str]) -> None:
        super().__init__()
        self.editable, self.ticked = editable, ticked

    def column_at(self, index: Index) -> Column:
        return self.table.columns[index.column()]

    def flags(self, index: Index) -> Qt.ItemFlag:
        title = self.column_at(index).title if index.isValid() else ""
        if title in self.ticked:
            return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable
        if title in self.editable:
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == EDIT:
            cell = self.column_at(index).cells[self.rows[index.row()]]
            return cell if isinstance(cell, str) else "" if isnan(cell) else f"{cell:.10g}"
        if role in (CHECK, DISPLAY) and self.column_at(index).title in self.ticked:
            ticked = self.text(index.row(), index.column()) == TICKED
            state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            return state if role == CHECK else None
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        if role == CHECK:
            value = TICKED if Qt.CheckState(value) == Qt.CheckState.Checked else UNTICKED
        elif value == self.data(index, EDIT):
            return False
        row = int(self.rows[index.row()])
        self.typed.emit([CellEdit(row, self.column_at(index).title, value.strip())])
        return True


class _Editors(QStyledItemDelegate):
    def __init__(self, owner: EditableTable) -> None:
        super().__init__(owner)
        self._owner = owner

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choices = self._owner.choices.get(self._owner.model.table.columns[index.column()].title)
        if choices is None:
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        box.addItems(list(choices))
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # Once only, or a result that arrives meanwhile would wipe what is being typed.
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)


class EditableTable(TableView):
    """Typing, ticking, pasting a block from a spreadsheet and Delete all come as `edited`.

    The columns are named by title. Those in `ticked` hold TICKED or UNTICKED and show a check box.
    """

    edited = Signal(list)
    """`CellEdit`s that make one step to undo."""

    def __init__(
        self,
        editable: Collection[str],
        *,
        ticked: Collection[str] = (),
        choices: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._cells = _Model(editable, ticked)
        super().__init__(model=self._cells)
        self.choices = choices or {}
        """Editable columns that offer a list."""
        self._cells.typed.connect(self.edited)
        self._entered: tuple[int, int] | None = None
        """The cell that Enter was pressed in, while there is no row below it."""
        self.view.setItemDelegate(_Editors(self))
        self.view.itemDelegate().closeEditor.connect(self._on_editor_closed)
        self.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.matches(QKeySequence.StandardKey.Paste):
            action = self.paste
        elif event.matches(QKeySequence.StandardKey.Delete):
            action = self.clear_selected
        else:
            return False
        event.accept()  # Before the menu's Paste, which would open the cells as a dataset.
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True

    def paste(self) -> None:
        """From the current cell on. A single value fills all the selected cells."""
        block = list(csv.reader(io.StringIO(QApplication.clipboard().text()), "excel-tab"))
        if len(block) == 1 and len(block[0]) == 1 and self._selection():
            self._fill_selected(block[0][0])
            return
        corner, rows, table = self.view.currentIndex(), self.model.rows, self.model.table
        self._send(
            [
                (int(rows[at]) if at < len(rows) else table.row_count + at - len(rows), place, text)
                for at, cells in enumerate(block, max(corner.row(), 0))
                for place, text in enumerate(cells, max(corner.column(), 0))
                if place < len(table.columns)
            ]
        )

    def clear_selected(self) -> None:
        self._fill_selected("")

    def _on_editor_closed(self, _editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet, so that the next name does not replace this."""
        if hint == QStyledItemDelegate.EndEditHint.SubmitModelCache:
            now = self.view.currentIndex()
            self._entered = (now.row(), now.column())
            self._step_down()

    def _step_down(self) -> None:
        now = self.view.currentIndex()
        below = now.siblingAtRow(now.row() + 1)
        if self._entered == (now.row(), now.column()) and below.isValid():
            self._entered = None
            self.view.setCurrentIndex(below)

    def show_rows(self, rows: Ints) -> None:
        super().show_rows(rows)
        self._step_down()  # The owner may only now have added the next row.
        self._entered = None

    def _fill_selected(self, text: str) -> None:
        self._send(
            [
                (row, place, text)
                for part in self._selection()
                for row in self.model.rows[part.top() : part.bottom() + 1].tolist()
                for place in range(part.left(), part.right() + 1)
            ]
        )

    def _send(self, cells: Sequence[tuple[int, int, str]]) -> None:
        titles = [column.title for column in self.model.table.columns]
        edits = [CellEdit(row, titles[place], text.strip()) for row, place, text in cells]
        if edits := [edit for edit in edits if edit.column in self._cells.editable]:
            self.edited.emit(edits)
