"""A perfumer's day, from the palette file to the weighing sheet."""

import pytest

from tests.gui import perfumer
from tests.gui.perfumer import enter, figures, press, turn, type_in


def test_from_the_palette_file_to_the_weighing_sheet(
    app, answer_file_dialog, tmp_path, monkeypatch
):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    app.window.open_demo()
    designer = app.tab(perfumer.TAB)
    answer_file_dialog(tmp_path / "palette.csv").write_text(perfumer.PALETTE, "cp1252")
    press(app, turn(app, "Palette").import_button)
    perfumer.confirm_import(app)
    assert designer.headline.text() == "The palette has 12 materials."

    prediction = app.tab("Odor prediction")
    enter(app, prediction.search_box, "121-33-5")
    assert "vanilla" in prediction.headline.text()
    viewer = app.tab("Odor network").network_page
    enter(app, viewer.search, "vanilla")
    assert "No word" not in viewer.status.text() and viewer.focus.isEnabled()

    app.tab(perfumer.TAB)
    design = turn(app, "Design")
    press(app, design.side.malodors.buttons[0])
    enter(app, design.side.malodor.name, "trimethylamine")
    enter(app, design.side.cost, "15")
    assert "trimethylamine" in designer.headline.text().lower()
    press(app, design.keep_button)
    formula, prices = (
        designer.bench_page.pages.current,
        figures(designer.bench_page.pages.page("Palette").table, "Price/kg"),
    )
    lines = designer.editor.open_formula.formula.lines
    assert sum(x.grams * x.dilution * prices[x.material] for x in lines) / 100 <= 15.001

    name = next(iter(figures(formula.table)))
    type_in(app, formula.table, name, "Grams", "42,5")
    enter(app, formula.side.batch, "50")
    grams = figures(formula.table)
    assert sum(grams.values()) == pytest.approx(50, abs=0.011)
    text, book = app.report(tmp_path, formula.sheet_button)
    assert {"SHA-256 of the formula", "Seed"} <= dict(book["About"].values).keys()
    assert "Weighing sheet: Mask for" in text and "does not mean safe" in text
    rows = {row[0]: row for row in book["To weigh"].iter_rows(values_only=True)}
    assert {name: rows[name][3] for name in grams} == grams and f"{grams[name]:.2f}" in text


def test_a_word_of_a_molecule_is_explored_in_the_odor_network(app, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    app.window.open_demo()
    page = app.tab("Odor prediction").molecule
    assert page.word_button.isEnabled()
    menu = page.word_menu
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    app.settle()
    viewer = app.window.tabs.current.network_page
    table = app.window.tabs.current.state.table
    assert app.workspace.dataset.name == "Material library"
    assert table.words[table.search(viewer.selection.search)[0]] == "fruity"
