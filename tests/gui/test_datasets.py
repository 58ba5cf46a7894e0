import csv
import threading
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QInputDialog, QLineEdit, QPushButton

from olfgui.gui.framework.query import WORKING
from olfgui.gui.panels.datasets.state import NOTHING_LEFT
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.data.reading import Document, build_dataset
from tests.gui.driver import choose, shown_column

LEFT = Qt.MouseButton.LeftButton
SMALL = """Judge,Product,Sweet,Sour,Honey
Marit,Alba,1,0,2
Marit,Cru,5,4,10
Marit,=Dor,3,0,6
Oskar,Alba,3,0,6
Oskar,Cru,7,2,14
Oskar,=Dor,5,0,10
"""


def read(text):
    return build_dataset(Document.pasted(text, "trial"))


def faulty():
    """A bad cell, an outlier, a repeated row and a misspelled assessor."""
    rng = np.random.default_rng(0)
    people = ("Marit", "Oskar", "Ines", "Paul")
    rows = [[who, what, *map(str, rng.integers(0, 10, 4))] for who in people for what in "ABCDEFGH"]
    rows[1][2], rows[2][3], rows[3][4], rows[7][0] = "oops", "n.d.?", "432", "marit"
    rows = [["Judge", "Product", "Sweet", "Sour", "Bitter", "Salty"], *rows, rows[10]]
    return read("\n".join(map(",".join, rows)))


def means_table(count):
    samples = Factor(tuple(f"Oil {number}" for number in range(count)), np.arange(count))
    values = np.random.default_rng(0).uniform(0, 9, (count, 2))
    return Dataset("oils", Source("oils"), Ratings("profiles", samples, ("rose", "mint"), values))


@pytest.fixture
def panel(app):
    app.add(read(SMALL))
    return app.tab("Datasets")


VIEWS = {
    "Profiles": ("Profiles", "Means"),
    "Sparsity": ("Profiles", "Sparsity"),
    "Correlations": ("Profiles", "Correlations"),
    "Ratings": ("Ratings", "Rows"),
    "Columns": ("Ratings", "Columns"),
}


def turn(app, title):
    page = app.window.tabs.current
    for step in VIEWS.get(title, [title]):
        page = page.pages.turn_to(step)
    app.settle()
    return page


def press(app, widget):
    app.click(widget)
    app.settle()


def toggle(app, name):
    names = app.window.tabs.current.side.exclusions
    spot = names.view.visualRect(names.model.index(names.model.names.index(name), 0))
    app.qtbot.mouseClick(names.view.viewport(), LEFT, pos=QPoint(10, spot.center().y()))


def copied(app, table):
    table.view.selectAll()
    table.view.actions()[0].trigger()
    app.settle()
    return QApplication.clipboard().text()


def test_an_empty_tab_says_what_to_do(app):
    panel = app.tab("Datasets")
    assert "Open a table" in panel.hint.text() and not panel.side.remove_button.isEnabled()


def test_profiles_sparsity_and_correlations(app, panel):
    assert panel.headline.text() == "3 samples rated on 3 descriptors by 2 assessors."
    assert shown_column(panel.pages.current.pages.current.table, "Sweet") == [
        "2.00",
        "6.00",
        "4.00",
    ]
    per_descriptor, per_sample = turn(app, "Sparsity").tables
    assert panel.headline.text() == "22.22% of the values in the profiles are zero."
    assert shown_column(per_descriptor, 1) == ["0.0%", "66.7%", "0.0%"]
    assert shown_column(per_sample, 1) == ["33.3%", "0.0%", "33.3%"]
    heat = turn(app, "Correlations").map
    assert np.sort(heat.matrix[np.triu_indices(3, 1)]) == pytest.approx([0.75**0.5] * 2 + [1])
    assert panel.pages.tabBar().sizeHint().width() < panel.pages.width()


def test_a_table_sorts_filters_copies_and_exports(app, panel, answer_file_dialog, tmp_path):
    table = panel.pages.current.pages.current.table
    header = table.view.horizontalHeader()
    for order in (["Alba", "=Dor", "Cru"], ["Cru", "=Dor", "Alba"]):
        app.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(1) + 20, 8))
        assert shown_column(table, 0) == order
    app.qtbot.keyClicks(table.filter, "R")
    assert copied(app, table) == "Sample\tSweet\tSour\tHoney\nCru\t6\t3\t12\n'=Dor\t4\t0\t8\n"
    path = answer_file_dialog(tmp_path / "profiles.xlsx")
    press(app, table.export_button)
    cells = openpyxl.load_workbook(path)["Profiles"]["A"]
    assert [(each.value, each.data_type) for each in cells[1:]] == [("Cru", "s"), ("=Dor", "s")]


def test_names_leave_only_when_the_box_is_ticked(app, panel, answer_file_dialog, tmp_path):
    table, path = turn(app, "Ratings").table, answer_file_dialog(tmp_path / "ratings.csv")
    assert shown_column(table, "Assessor") == ["Marit"] * 3 + ["Oskar"] * 3
    for first in ("Anonymous Alpha", "Marit", "Anonymous Alpha"):
        press(app, table.export_button)
        with path.open(encoding="utf-8-sig") as file:
            assert next(csv.DictReader(file))["Assessor"] == first
        assert ("Oskar" in copied(app, table)) == (first == "Marit")
        press(app, panel.side.export_names)


def test_excluding_changes_the_means_and_undoes(app, panel):
    table, names = panel.pages.current.pages.current.table, panel.side.exclusions
    toggle(app, "Oskar")
    app.settle()
    assert shown_column(table, "Sweet") == ["1.00", "5.00", "3.00"]
    assert names.count.text() == "Excluded: 1 assessor."
    app.menu("Undo excluding Oskar")
    app.settle()
    assert shown_column(table, "Sweet") == ["2.00", "6.00", "4.00"]
    assert names.model.index(1, 0).data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked


@pytest.mark.parametrize("axis", range(3))
def test_excluding_everything_gives_a_message(app, panel, axis):
    names = panel.side.exclusions
    names.axes.setCurrentIndex(axis)
    press(app, names.none_button)
    for title in ("Ratings", "Panel check", "Sparsity", "Correlations", "Profiles"):
        assert not turn(app, title).has_answer and panel.headline.text() == NOTHING_LEFT
    press(app, names.all_button)
    assert panel.pages.current.has_answer and panel.headline.text().startswith("3 samples")


def test_the_filter_picks_among_5000_names_and_means_have_no_panel_check(app, panel):
    turn(app, "Panel check")
    app.add(means_table(5000))
    assert panel.pages.title == "Profiles" and panel.pages.current.has_answer
    names = panel.side.exclusions
    app.qtbot.keyClicks(names.filter, "oil 499")
    press(app, names.none_button)
    assert len(app.workspace.dataset.profiles.samples) == 5000 - 11
    assert app.workspace.history.undo_label == "excluding 11 samples"


def test_a_page_can_exclude_and_has_the_headline_only_while_it_is_in_view(app, panel):
    page = turn(app, "Panel check")
    page.focus.exclusion_requested.emit("Oskar")
    app.settle()
    assert app.workspace.dataset.ratings.assessors.levels == ("Marit",)
    assert "at least 2 products, 2 assessors" in panel.headline.text()
    turn(app, "Ratings")
    page.refresh_soon()
    app.settle()
    assert panel.headline.text().startswith("3 samples")


def test_the_old_picture_outlasts_an_edit_only_briefly(app, panel, monkeypatch):
    page, release = panel.pages.current.pages.current, threading.Event()
    compute = page.query.compute
    monkeypatch.setattr(page.query, "compute", lambda *given: release.wait(60) and compute(*given))
    toggle(app, "Oskar")
    panel.refresh()
    assert page.has_answer
    app.until(lambda: not page.has_answer)
    assert panel.headline.text() == WORKING
    release.set()
    app.settle()
    assert page.has_answer and shown_column(page.table, "Sweet") == ["1.00", "5.00", "3.00"]
    app.workspace.add_dataset(means_table(4))
    panel.refresh()
    assert not page.has_answer


def test_a_million_ratings_are_all_there(app):
    codes = np.arange(1_000_000)
    samples = Factor(tuple(map(str, range(100))), codes % 100)
    people = Factor(tuple(f"P{number}" for number in range(50)), codes // 20_000)
    ratings = Ratings("ratings", samples, ("rose",), codes[:, None] / 4, people)
    app.add(Dataset("large", Source("large"), ratings))
    model = turn(app, "Ratings").table.model
    assert [model.index(999_999, c).data() for c in range(3)] == ["99", "P49", "249999.75"]


def test_renaming_and_removing_undo(app, panel):
    app.click(panel.side.rename_button)
    box = panel.findChild(QInputDialog).findChild(QLineEdit)
    app.qtbot.keyClicks(box, "<b>Spring")
    app.qtbot.keyClick(box, Qt.Key.Key_Return)
    app.settle()
    assert panel.datasets.currentText() == "<b>Spring"
    press(app, panel.side.remove_button)
    assert app.workspace.dataset is None
    app.menu("Undo removing")
    app.menu("Undo renaming")
    assert app.workspace.dataset.name == "trial"


@pytest.fixture
def problems(app):
    dataset = faulty()
    app.add(replace(dataset, edits=replace(dataset.edits, merged=())))  # The user is to merge.
    panel = app.tab("Datasets")
    assert "4 open problems" in panel.open_problems.text
    press(app, panel.problems_button)
    return panel.pages.current


def states(page):
    return shown_column(page.table, "State")


def test_a_cell_is_mended_left_out_and_taken_back(app, problems):
    assert shown_column(problems.table, "Where")[2] == "row 5, column E (Bitter)"
    app.click_row(problems.table, "Outlier")
    app.qtbot.keyClicks(problems.value, "4,3x\r")
    assert "Type a number" in problems.refusal.text
    app.qtbot.keyClick(problems.value, Qt.Key.Key_Backspace)
    app.qtbot.keyClick(problems.value, Qt.Key.Key_Return)
    app.settle()
    assert (app.workspace.dataset.ratings.values[3, 2], states(problems)[2]) == (
        4.3,
        "Mended to 4.3",
    )
    press(app, problems.blank_button)
    assert np.isnan(app.workspace.dataset.ratings.values[3, 2])
    press(app, problems.back_button)
    assert np.isnan(app.workspace.dataset.ratings.values[3, 2]) and states(problems)[2] == "Open"


def test_rows_are_put_back_and_left_out(app, problems):
    app.click_row(problems.table, "Duplicate row")
    assert states(problems)[3] == "Row left out"
    press(app, problems.restore_button)
    assert (len(app.workspace.dataset.ratings.values), states(problems)[3]) == (33, "Kept as it is")
    app.click_row(problems.table, "Bad cell")
    press(app, problems.drop_button)
    assert app.workspace.dataset.edits.dropped_rows == {1}
    press(app, problems.restore_button)
    assert states(problems)[0] == "Open"


def test_merged_names_show_on_screen_but_not_in_the_clipboard(app, problems):
    app.click_row(problems.table, "Similar names")
    choose(problems.spelling, "marit")
    press(app, problems.merge_button)
    assert states(problems)[4] == "Merged into marit"
    assert app.window.tabs.current.side.exclusions.model.names == ("marit", "Oskar", "Ines", "Paul")
    text = copied(app, problems.table)
    assert "marit" not in text.lower() and "Merged into Anonymous Beta" in text


def test_settling_every_problem_ends_the_warning_and_survives_saving(
    app, problems, answer_file_dialog, tmp_path, open_window
):
    panel = app.window.tabs.current
    for kind in (QPushButton, QCheckBox):
        assert all(control.toolTip() for control in panel.findChildren(kind))
    app.qtbot.keyClick(problems.table.view, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    press(app, problems.blank_button)
    assert states(problems)[:3] == ["Cell left out", "Cell left out", "Open"]
    app.click_row(problems.table, "Outlier")
    press(app, problems.value_back_button)
    app.click_row(problems.table, "Similar names")
    press(app, problems.keep_button)
    assert not panel.open_problems.isVisible() and "none still open" in panel.headline.text()
    app.menu("Undo keeping")
    app.settle()
    assert "1 open problem," in panel.open_problems.text

    settled, path = states(problems), answer_file_dialog(tmp_path / "trial.olfgui")
    app.menu("Save as")
    app.settle()
    app.window.close()
    again = open_window()
    again.window.open_path(path)
    again.settle()
    assert states(turn(again, "Problems")) == settled


def test_another_dataset_has_problems_of_its_own(app, problems):
    app.click_row(problems.table, "Similar names")
    press(app, problems.keep_button)
    app.add(replace(faulty(), name="again"))
    assert states(problems)[4] == "Merged into Marit"
    app.add(read(SMALL))
    assert app.window.tabs.current.headline.text() == "No problems were found in this file."
    assert not problems.mend_button.isVisible()
