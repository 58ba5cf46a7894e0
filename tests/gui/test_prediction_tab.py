from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from olfgui.model.data.edits import Edits
from olfgui.model.data.reading import read_dataset
from olfgui.model.mixture import Material, Palette, material_search
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.storage import SavedPalette, with_palette
from olfgui.model.predict import storage, training_plan
from tests.gui.driver import choose, shown_column
from tests.odorants import molecules, write_ratings, write_rows, write_spectra

TAB = "Odor prediction"
THIOL = "CCCCCCCCCS"


@pytest.fixture(autouse=True)
def no_catalogue(monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)


@pytest.fixture
def tab(app, tmp_path):
    app.add(read_dataset(write_ratings(tmp_path / "lab.csv", molecules())))
    return app.tab(TAB)


def enter(app, box, text):
    box.setText(text)
    app.qtbot.keyClick(box, Qt.Key.Key_Return)
    app.settle()


def open_list(app, path):
    app.window.open_path(path)
    app.settle()
    app.window.importer.dialog.accept()
    app.settle()


def turn(app, tab, title):
    page = tab.pages.turn_to(title)
    app.settle()
    return page


def test_the_demo_answers_at_once_and_says_that_nobody_smelled_it(app, tmp_path):
    app.window.open_demo()
    tab = app.tab(TAB)
    assert "fruity" in tab.headline.text() and "model-labelled" in tab.demo_mark.text
    app.qtbot.keyClicks(tab.search_box, "vanil")
    assert "Vanillin" in tab.search_box.suggestions.stringList()
    tab.search_box.completer().popup().hide()
    enter(app, tab.search_box, "121-33-5")
    assert "vanilla" in tab.headline.text() and "Model-labelled" in tab.details.text()
    text, _ = app.report(tmp_path)
    assert "Vanillin" in text and "Demo data" in text


def test_predicted_measured_and_unlike_molecules_look_different(app, tab):
    page = tab.molecule
    enter(app, tab.search_box, THIOL)
    assert "predicted to smell sulfurous" in tab.headline.text()
    assert "90%" in page.card.profile.legend.text() and "<svg" in page.card.structure.svg
    nearest = shown_column(page.similar, 0)[0]
    app.click_row(page.similar, nearest)
    app.settle()
    assert nearest.startswith("sulfurous") and "Measured in lab" in tab.details.text()
    assert "Predicted" not in page.card.profile.legend.text()
    enter(app, tab.search_box, "sodium chloride")
    assert tab.headline.text() == "Sodium chloride is probably odorless."
    enter(app, tab.search_box, "ammonia")
    assert tab.headline.text().startswith("No reliable prediction") and tab.notes.text


def test_an_ambiguous_or_misspelled_name_is_asked_about(app, tab):
    options = tab.molecule.candidates
    for typed, meant in (("CO", "carbon monoxide"), ("vanilin", "Vanillin")):
        enter(app, tab.search_box, typed)
        assert options.isVisible() and tab.report() is None
        (item,) = options.findItems(meant, Qt.MatchFlag.MatchStartsWith)
        spot = options.visualItemRect(item).center()
        app.qtbot.mouseClick(options.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        app.settle()
        assert tab.molecule.card.results.subject.molecule.name == meant


def test_a_list_is_predicted_mended_searched_and_exported(app, tab, tmp_path, answer_file_dialog):
    rows = [["name"], ["fruity 3"], ["nonsense"], [THIOL], ["NO"], ["ethyl acetate"], ["sucrose"]]
    open_list(app, write_rows(tmp_path / "list.csv", rows))
    browser = tab.listing.browser
    statuses = shown_column(browser.table, "Values")
    assert (
        statuses[:4] == ["Measured", "Bad row", "Predicted", "Bad row"]
        and statuses[5] == "Probably odorless"
    )
    app.click_row(browser.table, "NO")
    app.settle()
    browser.candidates.activated.emit(browser.candidates.model().index(1, 0))
    app.settle()
    assert shown_column(browser.table, "Values") == [*statuses[:3], "Unlike", *statuses[4:]]
    out = answer_file_dialog(tmp_path / "out.csv")
    app.click(tab.listing.details_button)
    app.until(out.exists)
    assert "sulfurous low (predicted)" in out.read_text("utf-8")
    assert "nonsense" in app.report(tmp_path)[0]

    page = turn(app, tab, "Search by smell")
    choose(page.among, "In list.csv")
    enter(app, page.wish, "more sulfurous, less fruity")
    names = shown_column(page.browser.table, 0)
    assert names[0] == THIOL and "sucrose" not in names
    enter(app, page.wish, "more purple")
    assert "purple" in tab.details.text() and not page.browser.isVisible()


def test_smells_like_this_one_leave_out_the_molecule_itself(app, tab):
    enter(app, tab.search_box, "green 4")
    choose(turn(app, tab, "Search by smell").among, "In the training data")
    app.click(turn(app, tab, "Molecule").alike_button)
    app.settle()
    names = shown_column(tab.pages.current.browser.table, 0)
    assert all(name.startswith("green") for name in names[:6]) and "green 4" not in names


def test_search_looks_in_the_palette_and_then_in_the_library(app, tab, monkeypatch):
    few = [*map(find_material, ("Lilial", "Florol", "Vanillin", "Lemon oil"))]
    monkeypatch.setattr(material_search, "library_materials", lambda: few)
    shelf = SavedPalette(Palette((Material("Florol 10% in DPG"), Material("Coumarin"))))
    app.workspace.edit(with_palette(app.workspace.project, shelf), "the palette")
    page = turn(app, tab, "Search by smell")
    enter(app, page.wish, "lily of the valley")
    assert shown_column(page.browser.table, 0)[:2] == ["Florol 10% in DPG", "Lilial"]
    assert shown_column(page.browser.table, 1)[:2] == ["Your palette", "Library"]
    enter(app, page.wish, "lemon")
    assert tab.headline.text() == "The best match is Lemon oil."


def test_a_spectrum_is_drawn_and_predicted_once_there_are_training_spectra(
    app, tab, tmp_path, answer_file_dialog
):
    app.window.open_path(write_spectra(tmp_path / "peak.msp", molecules([9])[2:3]))
    app.settle()
    assert tab.molecule.card.spectrum.isVisible() and "needs spectra" in tab.headline.text()
    answer_file_dialog(write_spectra(tmp_path / "library.msp", molecules()))
    for _ in range(2):
        app.click(tab.library.add_button)
        app.settle()
    assert len(storage.load_library(app.workspace.project).spectra) == 28
    assert "predicted to smell sulfurous" in tab.headline.text()
    assert tab.molecule.similar.height() > tab.molecule.card.spectrum.height() / 2
    app.click(tab.library.remove_button)
    app.settle()
    assert "needs spectra" in tab.headline.text()


def test_models_and_validation_are_kept_until_the_data_change(
    app, tab, open_window, tmp_path, answer_file_dialog, monkeypatch
):
    before = tab.molecule.card.results.prediction.values
    methods = turn(app, tab, "Validation").methods
    scores, verdict = [float(text) for text in shown_column(methods, 1)], tab.headline.text()
    assert scores[0] > 0.5 > scores[-1] and "trivial" in shown_column(methods, 0)[-1]
    assert "Pooled R" in app.report(tmp_path)[0]
    path = answer_file_dialog(tmp_path / "lab.olfgui")
    app.menu("Save as")
    app.settle()
    app.window.close()

    again = open_window()
    with monkeypatch.context() as patched:
        for name in ("train", "validate"):
            patched.setattr(training_plan, name, None)
        again.window.open_path(path)
        again.settle()
        tab = again.tab(TAB)
        np.testing.assert_array_equal(tab.molecule.card.results.prediction.values, before)
        turn(again, tab, "Validation")
        assert tab.headline.text() == verdict
    turn(again, tab, "Molecule")
    project = again.workspace.project
    assert len(storage.load_structure_model(project, project.current).known.names) == 28
    edits = replace(Edits(), excluded=frozenset({("sample", "green 4")}))
    again.workspace.edit_dataset(edits, "the exclusion")
    assert storage.load_structure_model(again.workspace.project, project.current) is None
    again.settle()
    assert "27 samples" in tab.details.text()
    assert (
        len(storage.load_structure_model(again.workspace.project, project.current).known.names)
        == 27
    )


def test_a_list_is_kept_in_the_project(app, tab, open_window, tmp_path, answer_file_dialog):
    for name, rows in (("list", ["fruity 3", "NO", THIOL]), ("other", ["CCO", "CCCO"])):
        open_list(app, write_rows(tmp_path / f"{name}.csv", [["name"], *([row] for row in rows)]))
    app.menu("Undo")
    path = answer_file_dialog(tmp_path / "lab.olfgui")
    app.menu("Save as")
    app.settle()
    rows = tab.listing.results.molecules.rows
    app.window.close()

    again = open_window()
    again.window.open_path(path)
    again.settle()
    page = turn(again, again.tab(TAB), "List")
    assert shown_column(page.browser.table, "Values") == ["Measured", "Bad row", "Predicted"]
    assert (
        page.results.molecules.rows == rows
        and rows[1].candidates
        and not page.learn_button.isVisible()
    )


def test_a_molecule_with_nothing_similar_can_still_be_reported(app, tab, tmp_path):
    enter(app, tab.search_box, "sodium chloride")
    assert tab.molecule.similar.model.rowCount() == 0 and tab.molecule.export_button.isEnabled()
    assert "probably odorless" in app.report(tmp_path)[0]


def test_the_preview_asks_which_column_has_the_molecules(app, tab, tmp_path):
    rows = [["Regal", "Flasche", "Menge"], ["oben", "Benzyl Acetate", 1], ["unten", "Vanillin", 2]]
    app.window.open_path(write_rows(tmp_path / "shelf.csv", rows))
    app.settle()
    dialog = app.window.importer.dialog
    app.click(next(answer for answer in dialog.answers if "Flasche" in answer.text()))
    app.settle()
    dialog.accept()
    app.settle()
    assert shown_column(tab.listing.browser.table, 0) == ["Benzyl Acetate", "Vanillin"]
