"""Scale, cells, names, outcomes and joins in the Datasets tab."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from olfgui.gui.panels.datasets.dialogs import FormDialog
from olfgui.model.data.dataset import ColumnUse, Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.ratings import Factor, Ratings
from tests.gui.driver import choose, shown_column
from tests.gui.test_datasets import copied, press, turn


def study(name="trial", shift=0):
    values = np.array([[1, 2, 7], [5, 99, 3], [3, 4, 9], [55, 6, 5]], dtype=float) + shift
    samples = Factor(("Alba", "Cru"), np.array([0, 1, 0, 1]))
    people = Factor(("Marit", "Oskar"), np.array([0, 0, 1, 1]))
    ratings = Ratings("ratings", samples, ("Sweet", "Sour", "Liking"), values, people)
    columns = (ColumnUse("Sweet", "descriptor"), ColumnUse("Marit's notes", "", "it is text"))
    return Dataset(name, Source(name), ratings, columns=columns)


@pytest.fixture
def panel(app):
    app.add(study())
    return app.tab("Datasets")


def dialog_of(app, button):
    press(app, button)
    return next(each for each in app.window.findChildren(FormDialog) if each.isVisible())


def set_scale(app, panel, low, high, codes=""):
    dialog = dialog_of(app, panel.side.scale_button)
    for field, text in ((dialog.low, low), (dialog.high, high), (dialog.codes, codes)):
        field.setText(text)
    press(app, dialog.ok_button)
    return dialog


def type_in(app, table, row, column, text):
    table.view.setCurrentIndex(table.model.index(row, column))
    app.qtbot.keyClick(table.view, text[0])
    editor = table.view.indexWidget(table.view.currentIndex())
    app.qtbot.keyClicks(editor, text[1:])
    app.qtbot.keyClick(editor, Qt.Key.Key_Return)
    app.settle()


def test_a_scale_leaves_values_out_until_they_are_put_back(app, panel):
    dialog = set_scale(app, panel, "10", "0")
    assert "must be below" in dialog.message.text
    dialog.reject()
    set_scale(app, panel, "0", "10", "99")
    assert panel.side.scale.text() == "Scale: 0 to 10, 99 = not rated"
    assert shown_column(turn(app, "Ratings").table, "Sweet") == ["1", "5", "3", ""]
    problems = turn(app, "Problems")
    problems.table.view.selectRow(1)
    press(app, problems.value_back_button)
    assert shown_column(problems.table, "State") == ["Open", "Put back"]
    assert shown_column(turn(app, "Profiles").table, "Sweet") == ["2.00", "30.00"]
    app.menu("Undo putting back")
    app.menu("Undo changing the scale")
    assert app.workspace.dataset.edits == Edits() and not app.workspace.dataset.problems


def test_typing_corrects_the_right_cell_when_sorted_and_with_exclusions(app, panel):
    set_scale(app, panel, "0", "10")
    panel.side.exclude("assessor", ["Marit"])
    table = turn(app, "Ratings").table
    table.view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    type_in(app, table, 0, 2, "5,5")
    assert app.workspace.dataset.edits.cells == ((3, 0, 5.5),)
    for refused in ("56", "five"):
        type_in(app, table, 0, 2, refused)
        assert shown_column(table, "Sweet") == ["5.5", "3"]
    table.view.setCurrentIndex(table.model.index(0, 2))
    QApplication.clipboard().setText("1\t2\n3\t\n")
    table.paste()
    app.settle()
    np.testing.assert_array_equal(app.workspace.dataset.ratings.values, [[3, np.nan, 9], [1, 2, 5]])
    app.menu("Undo correcting 4 cells")
    assert app.workspace.dataset.edits.cells == ((3, 0, 5.5),)


def test_names_outcomes_and_the_account_are_saved(
    app, panel, answer_file_dialog, tmp_path, open_window
):
    names = panel.side.exclusions
    names.axes.setCurrentIndex(1)
    names.view.setCurrentIndex(names.model.index(1, 0))
    dialog = dialog_of(app, names.rename_button)
    app.qtbot.keyClicks(dialog.name, "alba\r")
    assert "Another sample" in dialog.message.text
    app.qtbot.keyClicks(dialog.name, " 2\r")
    page = turn(app, "Columns")
    app.click_row(page.table, "Liking")
    choose(page.use, "Outcome: liking")
    app.settle()
    app.qtbot.keyClicks(dialog_of(app, page.rename_button).name, "Overall\r")
    app.settle()
    assert shown_column(page.table, "Used as")[2:] == ["Outcome: liking", "Left out"]
    assert "Marit" not in copied(app, page.table)
    type_in(app, turn(app, "Ratings").table, 0, 2, "8")

    path = answer_file_dialog(tmp_path / "trial.olfgui")
    app.menu("Save as")
    app.settle()
    app.window.close()
    again = open_window()
    again.window.open_path(path)
    again.settle()
    table = turn(again, "Profiles").table
    assert shown_column(table, "Sample") == ["Alba", "alba 2"]
    assert shown_column(table, "Overall (outcome)") == ["8.50", "4.00"]
    assert again.workspace.dataset.profiles.descriptors == ("Sweet", "Sour")
    page = turn(again, "Columns")
    again.click_row(page.table, "Overall")
    choose(page.use, "Descriptor")
    assert again.workspace.dataset.outcomes is None


def test_joining_asks_what_the_parts_are(app, panel):
    assert not panel.side.join_button.isEnabled()
    for name, shift in (("fresh", 0), ("stored", 2)):
        part = study(name, shift)
        app.add(replace(part, as_read=replace(part.as_read, assessors=None, kind="profiles")))
    dialog = dialog_of(app, panel.side.join_button)
    press(app, dialog.ok_button)
    assert "two datasets or more" in dialog.message.text
    dialog.parts.item(1).setCheckState(Qt.CheckState.Checked)
    press(app, dialog.ok_button)
    assert "rate the same samples" in dialog.question.text()
    choose(dialog.answer, "Conditions, to be kept apart")
    press(app, dialog.ok_button)
    assert len(app.workspace.dataset.profiles.samples) == 4
    app.menu("Undo joining")
    assert len(app.workspace.project.datasets) == 3
