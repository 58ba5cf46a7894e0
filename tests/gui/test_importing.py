import subprocess
import sys

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QPushButton, QSpinBox, QWidget

from olfgui.gui import recent
from olfgui.gui.framework.tasks import Task
from olfgui.gui.importing.catalogue_dialog import CatalogueDialog
from olfgui.gui.panels.mixture.panel import FILE_CONTENTS
from olfgui.model.data.catalogue import catalogue
from tests.gui import perfumer
from tests.gui.driver import choose, shown_column

LEFT = Qt.MouseButton.LeftButton
PANEL_SENTENCE = "4 samples × 3 assessors × 2 replicates, 3 descriptors, no problems"
AMBIGUOUS = 'Sample,Sweet,Sour\nA,"1,250",2\nB,"3,500",4\nC,"2,750",1\n'


def panel_rows(header="Judge,Product,Rep,Sweet,Sour,Bitter"):
    rng = np.random.default_rng(0)
    design = [(j, p, r) for j in ("Ann", "Bo", "Cy") for p in "ABCD" for r in (1, 2)]
    return [header.split(","), *([*row, *rng.uniform(0, 9, 3).round(1).tolist()] for row in design)]


def as_text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="panel.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write_file


def preview(app, path, **options):
    app.window.open_path(path, **options)
    app.settle()
    return app.window.importer.dialog


def press_enter(app, dialog):
    app.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    app.settle()
    return app.workspace.dataset


def roles(dialog):
    cells = dialog.table.cells
    titles = [cells.headerData(c, Qt.Orientation.Horizontal) for c in range(cells.columnCount())]
    return " ".join(title.removesuffix(" ▾") for title in titles)


def give_role(app, dialog, place, offer):
    table, header = dialog.table, dialog.table.horizontalHeader()
    table.scrollTo(table.cells.index(0, place))
    spot = QPoint(header.sectionViewportPosition(place) + 20, 8)
    app.qtbot.mouseClick(header.viewport(), LEFT, pos=spot)
    entry = next(entry for entry in table.menu.actions() if entry.text() == offer)
    assert table.menu.isVisible() and entry.isEnabled()
    app.qtbot.mouseClick(table.menu, LEFT, pos=table.menu.actionGeometry(entry).center())
    app.settle()


def test_the_preview_says_what_will_be_read_and_enter_opens_it(app, write):
    path = write(as_text(panel_rows()))
    dialog = preview(app, path)
    assert dialog.headline.text() == PANEL_SENTENCE
    assert roles(dialog) == "Assessor Sample Replicate Descriptor Descriptor Descriptor"
    assert dialog.table.cells.index(1, 0).data() == "Ann"
    for kind in (QPushButton, QComboBox, QSpinBox):
        assert all(control.toolTip() for control in dialog.findChildren(kind))
    assert app.workspace.dataset is None
    assert press_enter(app, dialog).ratings.descriptors == ("Sweet", "Sour", "Bitter")
    assert recent.paths() == [path.resolve()]


def test_choices_are_remembered_until_the_user_goes_back_to_the_guesses(app, write):
    text = as_text(panel_rows())
    dialog = preview(app, write(text))
    give_role(app, dialog, 4, "Other (not read)")
    assert press_enter(app, dialog).ratings.descriptors == ("Sweet", "Bitter")

    assert preview(app, write(text, "second.csv"), with_preview=False) is None
    assert app.workspace.dataset.ratings.descriptors == ("Sweet", "Bitter")
    assert "choices that you made" in app.workspace.dataset.problems[-1].cause

    dialog = preview(app, write(text, "third.csv"))
    assert "2 descriptors" in dialog.headline.text() and "same header" in dialog.message.text
    app.click(dialog.guess_button)
    app.settle()
    assert len(press_enter(app, dialog).ratings.descriptors) == 3
    assert preview(app, write(text, "fourth.csv")).headline.text() == PANEL_SENTENCE


def test_a_column_joins_the_sample_or_becomes_the_site(app, write):
    dialog = preview(app, write(as_text(panel_rows())))
    give_role(app, dialog, 2, "Part of the sample")
    assert dialog.headline.text().startswith("8 samples × 3 assessors, ")
    give_role(app, dialog, 2, "Site of the assessor")
    assert roles(dialog).startswith("Assessor Sample Site Descriptor")
    ratings = press_enter(app, dialog).ratings
    assert (ratings.samples.levels, ratings.assessors.levels[:2]) == (
        tuple("ABCD"),
        ("1 Ann", "2 Ann"),
    )


def test_sample_and_assessor_can_change_places(app, write):
    dialog = preview(app, write(as_text(panel_rows())))
    give_role(app, dialog, 0, "Sample")
    give_role(app, dialog, 1, "Assessor")
    assert press_enter(app, dialog).ratings.samples.levels == ("Ann", "Bo", "Cy")


def test_enter_during_a_reading_opens_the_newest_choices(app, write):
    dialog = preview(app, write(as_text(panel_rows())))
    dialog.table.role_chosen.emit([3], "other")
    assert press_enter(app, dialog).ratings.descriptors == ("Sour", "Bitter")


def test_700_columns_need_no_more_widgets_and_many_change_at_once(app, write):
    narrow = preview(app, write(as_text(panel_rows())))
    widgets = len(narrow.findChildren(QWidget))
    narrow.reject()
    values = np.random.default_rng(0).uniform(0, 9, (12, 700)).round(1).tolist()
    rows = [["Sample", *(f"note{n}" for n in range(700))]]
    rows += [[f"Oil {n}", *row] for n, row in enumerate(values)]
    dialog = preview(app, write(as_text(rows), "wide.csv"))
    assert len(dialog.findChildren(QWidget)) == widgets
    table = dialog.table
    for place, keys in (
        (2, Qt.KeyboardModifier.NoModifier),
        (4, Qt.KeyboardModifier.ShiftModifier),
    ):
        spot = table.visualRect(table.cells.index(1, place)).center()
        app.qtbot.mouseClick(table.viewport(), LEFT, keys, spot)
    table.customContextMenuRequested.emit(spot)
    entries = {entry.data(): entry for entry in table.menu.actions()}
    assert not entries["replicate"].isEnabled()
    app.qtbot.mouseClick(table.menu, LEFT, pos=table.menu.actionGeometry(entries["other"]).center())
    app.settle()
    assert dialog.headline.text().startswith("12 samples, 697 descriptors")


@pytest.mark.parametrize(("answer", "value"), [("1.25", 1.25), ("1250", 1250)])
def test_an_ambiguous_file_asks_even_at_start_up(app, write, answer, value):
    dialog = preview(app, write(AMBIGUOUS), with_preview=False)
    assert "decimals or thousands" in dialog.message.text
    assert press_enter(app, dialog) is None
    app.click(next(each for each in dialog.answers if each.text() == answer))
    app.settle()
    assert not dialog.answers
    assert press_enter(app, dialog).ratings.values[0, 0] == value


def test_an_error_shows_in_place_until_the_choice_is_mended(app, write):
    dialog = preview(app, write(as_text(panel_rows())))
    app.click(dialog.options.advanced.toggle)
    dialog.options.header_row.setValue(90)
    app.settle()
    assert "the header must be in one of the rows 1 to 25" in dialog.message.text
    assert not dialog.open_button.isEnabled()
    dialog.options.header_row.setValue(1)
    app.settle()
    assert (dialog.headline.text(), dialog.message.text) == (PANEL_SENTENCE, "")


def test_advice_names_the_window_and_not_the_command_line(app, write):
    dialog = preview(app, write(as_text(panel_rows())))
    choose(dialog.options.shape, "One rating per row")
    app.settle()
    assert 'Name it by giving it the role "descriptor"' in dialog.message.text


def test_separator_and_decimal_mark_can_be_stated(app, write):
    dialog = preview(app, write("Sample;Sweet;Sour\nA;1,5;2\nB;3,5;4\nC;2,5;1\n"))
    assert dialog.options.separator.currentText() == "Semicolon"
    choose(dialog.options.separator, "Comma")
    app.settle()
    assert dialog.table.cells.index(1, 0).data() == "A;1"
    choose(dialog.options.separator, "Semicolon")
    choose(dialog.options.decimal, "Point: 4.5")
    choose(dialog.options.decimal, "Comma: 4,5")
    assert press_enter(app, dialog).ratings.values[:, 0].tolist() == [1.5, 3.5, 2.5]


def test_a_file_in_an_unknown_encoding_asks_for_it_at_start_up(app, write):
    text = "Sample,Sweet,Sour\nŤava,1,2\nŹle,3,4\nťuk,5,7\n"
    dialog = preview(app, write(text, encoding="cp1250"), with_preview=False)
    assert "encoding on the left" in dialog.message.text and dialog.options.encoding.isVisible()
    choose(dialog.options.encoding, "Central European (Windows)")
    app.settle()
    assert press_enter(app, dialog).ratings.samples.levels == ("Ťava", "Źle", "ťuk")


def test_encoding_header_row_and_shape_can_be_stated(app, write):
    text = "Sample,Сладкий,Кислый\nx,y,z\nA,1,2\nB,3,4\nC,5,7\n"
    dialog = preview(app, write(text, encoding="cp1251"))
    choose(dialog.options.encoding, "Cyrillic (Windows)")
    app.settle()
    assert dialog.table.cells.index(0, 1).data() == text.split(",")[1]
    dialog.options.header_row.setValue(2)
    app.settle()
    assert dialog.attempt.result.ratings.descriptors == ("y", "z")
    dialog.reject()

    dialog = preview(app, write("Name,Alba,Cru\nu,1,2\nv,3,4\nw,5,7\n", "turned.csv"))
    choose(dialog.options.shape, "A row per descriptor")
    app.settle()
    assert press_enter(app, dialog).ratings.samples.levels == ("Alba", "Cru")


def test_another_sheet_drops_the_roles_of_the_first(app, tmp_path):
    sheets = {"Day 1": panel_rows(), "Day 2": panel_rows("Judge,Product,Rep,Rose,Mint,Smoke")}
    with xlsxwriter.Workbook(tmp_path / "days.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    dialog = preview(app, tmp_path / "days.xlsx")
    assert not dialog.options.separator.isEnabled()
    give_role(app, dialog, 3, "Other (not read)")
    choose(dialog.options.sheet, "Day 2")
    app.settle()
    assert press_enter(app, dialog).ratings.descriptors == ("Rose", "Mint", "Smoke")


def test_pasting(app):
    QApplication.clipboard().setText("")
    app.menu("Paste a table")
    assert "no table to paste" in app.take_error()
    QApplication.clipboard().setText(as_text(panel_rows(), "\t"))
    app.menu("Paste a table")
    app.settle()
    dataset = press_enter(app, app.window.importer.dialog)
    assert (dataset.name, dataset.ratings.values.shape) == ("Pasted table", (24, 3))


def test_dropped_files_each_get_their_turn_and_leave_nothing_behind(app, write, tmp_path):
    text = as_text(panel_rows())
    paths = [write(text, "a.csv"), write("", "empty.csv"), write(text, "b.csv")]
    paths += [tmp_path / "gone.csv", write(text, "c.csv")]
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path) for path in paths])
    plain = Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, plain))
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Escape, Qt.Key.Key_Return):
        app.settle()
        app.qtbot.keyClick(app.window.importer.dialog.table, key)
    app.settle()
    assert [each.name for each in app.workspace.project.datasets.values()] == ["a", "c"]
    both = app.take_error()
    assert "empty.csv" in both and "gone.csv" in both
    assert "empty.csv" in app.take_error()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not app.window.findChildren(QDialog)
    assert len(app.window.importer.findChildren(Task)) == 1


def test_the_window_does_not_load_pandas():
    probe = "import sys, olfgui.gui.window; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"


def test_the_catalogue_shows_terms_and_says_when_it_would_download(app, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    app.click(app.tab("Datasets").side.public_button)
    dialog = app.window.findChild(CatalogueDialog)
    app.qtbot.keyClick(dialog.list, Qt.Key.Key_End)
    last = list(catalogue().values())[-1]
    assert last.credit in dialog.about.text() and last.terms in dialog.about.text()
    assert dialog.open_button.text() == "Download and open"
    dialog.reject()
    app.settle()
    assert app.workspace.dataset is None


def test_a_public_dataset_opens_with_its_credit(app, real_data):
    panel = app.tab("Datasets")
    app.click(panel.side.public_button)
    dialog = app.window.findChild(CatalogueDialog)
    assert dialog.open_button.text() == "Open"
    app.click(dialog.open_button)
    app.settle()
    assert panel.headline.text() == "144 samples rated on 144 descriptors."
    panel.pages.current.pages.turn_to("Sparsity")
    app.settle()
    assert panel.headline.text().startswith("26.06%")
    assert "Dravnieks" in panel.side.source.text()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(app.window.importer.findChildren(Task)) == 1


def test_a_real_panel_shows_its_true_shape(app, real_data):
    dialog = preview(app, real_data / "panels" / "torriDAFinal.csv")
    assert dialog.headline.text().startswith("8 samples × 14 assessors × 3 replicates, 20 desc")


def test_a_price_list_shows_its_changes_before_it_makes_them(app, write, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    designer = app.tab(perfumer.TAB)
    perfumer.drop(app, write("", "palette.csv"), perfumer.PALETTE, FILE_CONTENTS["Palette"])
    before = app.workspace.project
    designer.editor.import_file(write("Name,Offer,Shelf\nVanillin,19,B\n"), "Palette")
    app.settle()
    dialog = app.window.importer.dialog
    assert dialog.headline.text() == "1 material: 1 changed."
    assert shown_column(dialog.findings.changes, "After") == ["19, B"]  # Kept as its own columns.
    give_role(app, dialog, 1, "Price")
    assert shown_column(dialog.findings.changes, "After") == ["19.00", "B"]
    assert app.workspace.project is before
    press_enter(app, dialog)
    vanillin = designer.state.palette.get("Vanillin")
    assert (vanillin.price, vanillin.dilution, vanillin.stock) == (19, 0.1, 200)


def test_a_formula_in_milliliters_waits_for_an_answer(app, write, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    designer = app.tab(perfumer.TAB)
    perfumer.drop(
        app, write("", "rose.csv"), "Material,ml\nGeraniol,10\n", FILE_CONTENTS["Formula"]
    )
    dialog = app.window.importer.dialog
    assert "What does 1 ml weigh" in dialog.message.text and not dialog.open_button.isEnabled()
    app.click(dialog.answers[0])
    app.settle()
    choose(dialog.options.answers["milliliter"], "0.9 g, as most oils")
    perfumer.confirm_import(app)
    assert designer.editor.open_formula.formula.grams == 9


def test_words_with_accents_are_shown_beside_the_encodings(app, write):
    dialog = preview(app, write("Próbka,Słodki,Kwaśny\nA,1,2\nB,3,4\nC,5,7\n", encoding="cp1250"))
    assert "S³odki" in dialog.options.accented_words.text() and dialog.options.encoding.isVisible()
    choose(dialog.options.encoding, "Central European (Windows)")
    app.settle()
    assert press_enter(app, dialog).ratings.descriptors == ("Słodki", "Kwaśny")


@pytest.mark.parametrize(
    ("second", "answer", "samples"),
    [
        ("EFGH", "", [8]),
        ("ABCD", "Conditions, to be kept apart", [8]),
        ("ABCD", "Do not join them", [4, 4]),
    ],
)
def test_several_files_join_into_one_study(app, write, second, answer, samples):
    header, *rows = panel_rows()
    later = [[j, second["ABCD".index(p)], r, *(9 - v for v in own)] for j, p, r, *own in rows]
    app.window.open_path(write(as_text([header, *rows]), "week 1.csv"))
    dialog = preview(app, write(as_text([header, *later]), "week 8.csv"))
    assert dialog.join_box.text() == "&Join with 1 more file into one study"
    dialog.join_box.setChecked(True)
    dialog.accept()
    app.settle()
    if answer:
        app.click(next(b for b in app.window.importer.question.buttons() if b.text() == answer))
        app.settle()
    datasets = app.workspace.project.datasets.values()
    assert [len(dataset.ratings.samples.levels) for dataset in datasets] == samples
