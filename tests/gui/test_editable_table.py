import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.report.table import Column, Table


@pytest.fixture
def table(qtbot):
    made = EditableTable({"Name", "Grams"}, ticked={"Use"})
    grams = np.array([0.123456, 2.0])
    made.show_table(
        Table(
            "", [Column("Name", ["b", "a"]), Column("Grams", grams), Column("Use", ["yes", "no"])]
        )
    )
    made.view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    made.edits = []
    made.edited.connect(made.edits.append)
    qtbot.addWidget(made)
    made.show()
    return made


def test_typing_names_the_row_as_it_was_before_sorting(table, qtbot):
    table.view.setCurrentIndex(table.model.index(0, 1))
    qtbot.keyClick(table.view, "5")
    editor = table.view.indexWidget(table.view.currentIndex())
    table.show_table(table.model.table)  # A result that arrives must not wipe the typing.
    qtbot.keyClicks(editor, ",5")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: table.edits == [[CellEdit(1, "Grams", "5,5")]])


def test_opening_and_closing_a_cell_does_not_round_it(table):
    index = table.model.index(1, 1)
    assert (index.data(), index.data(Qt.ItemDataRole.EditRole)) == ("0.1235", "0.123456")
    assert not table.model.setData(index, "0.123456")


def test_a_pasted_block_is_one_edit_and_may_add_rows(table, qtbot):
    QApplication.clipboard().setText("x\t1\tyes\r\ny\t2\tno\r\n")
    table.view.setCurrentIndex(table.model.index(1, 0))
    qtbot.keyClick(table.view, "v", Qt.KeyboardModifier.ControlModifier)
    cells = [(0, "Name", "x"), (0, "Grams", "1"), (2, "Name", "y"), (2, "Grams", "2")]
    assert table.edits == [[CellEdit(*cell) for cell in cells]]


def test_space_ticks_and_delete_clears(table, qtbot):
    table.view.setCurrentIndex(table.model.index(0, 2))
    qtbot.keyClick(table.view, Qt.Key.Key_Space)
    table.view.setCurrentIndex(table.model.index(1, 1))
    qtbot.keyClick(table.view, Qt.Key.Key_Delete)
    assert table.edits == [[CellEdit(1, "Use", "yes")], [CellEdit(0, "Grams", "")]]


def test_enter_moves_down_even_to_a_row_that_comes_later(table, qtbot):
    table.view.setCurrentIndex(table.model.index(0, 1))
    for count in (1, 2):
        qtbot.keyClick(table.view, "5")
        qtbot.keyClick(table.view.indexWidget(table.view.currentIndex()), Qt.Key.Key_Return)
        qtbot.waitUntil(lambda count=count: len(table.edits) == count)
    assert table.edits == [[CellEdit(row, "Grams", "5")] for row in (1, 0)]
    table.show_table(Table("", [Column("Name", ["b", "a", "c"]), Column("Grams", np.ones(3))]))
    assert table.view.currentIndex() == table.model.index(2, 1)
