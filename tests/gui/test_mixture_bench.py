"""Totals, the record of a weighing, use limits and allergens in the Mixture designer."""

import pytest
from PySide6.QtWidgets import QCheckBox

from olfgui.model.mixture import Formula, storage
from tests.gui import perfumer
from tests.gui.driver import choose, shown_column
from tests.gui.perfumer import TAB, cell, drop, enter, figures, press, turn, type_in


@pytest.fixture
def tab(app, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    tab = app.tab(TAB)
    drop(app, tmp_path / "palette.csv", perfumer.PALETTE, "A palette")
    drop(app, tmp_path / "Cologne.csv", perfumer.COLOGNE, "Formulas")
    return tab


def test_a_trial_is_weighed_overpoured_and_kept(app, tab, tmp_path):
    formula = turn(app, "Formula")
    totals = {column.title: column.text(0) for column in formula.table.totals.table.columns}
    assert (totals["Grams"], totals["%"], totals["Cost"]) == ("100.00", "100.00", "8.48")
    enter(app, formula.side.share, "20")
    text, _ = app.report(tmp_path, formula.sheet_button)
    assert "Cologne, trial 1" in text and "400.00" in text
    page = turn(app, "Weighing")
    type_in(app, page.table, "Linalool", "Weighed", "20")
    type_in(app, page.table, "Eugenol", "Weighed", "5")
    assert tab.headline.text() == "Trial 1, Cologne: too much Eugenol."
    press(app, page.recalculate_button)
    assert cell(page.table, "Linalool", "To add") == "5.00" and "500.00 g of" in tab.details.text()
    type_in(app, page.table, "Citral", "Weighed", "a little")
    assert tab.feedback.text and not page.keep_button.isEnabled()
    weighed = figures(page.table) | {"DPG": 30}
    for name, grams in weighed.items():
        type_in(app, page.table, name, "Weighed", str(grams))
    press(app, page.keep_button)
    assert figures(formula.table) == weighed and "Cologne, trial 1" in tab.headline.text()
    turn(app, "Weighing")
    assert tab.headline.text().startswith("Trial 2,")


def test_several_tables_doses_and_allergens(app, tab, tmp_path):
    page = drop(app, tmp_path / "limits.csv", perfumer.LIMITS, "Use limits")
    drop(app, tmp_path / "house.csv", "Name,Limit %\nCitral,0.6\n", "Use limits")
    choose(page.category, "Category 4")
    enter(app, page.share, "20")
    assert tab.alert.text == "OVER THE USE LIMIT: Citral (1.2% of the product; limit 0.6%)."
    assert "at most 10%, set by Citral" in tab.details.text() and "unknown" in tab.notes.text
    press(app, page.tables.widgets[0].findChild(QCheckBox))
    assert "unknown" not in tab.headline.text() + tab.notes.text
    press(app, page.tables.buttons[1])
    choose(page.view, "Highest dose in each category")
    app.settle()
    assert not tab.alert.text and shown_column(page.checks, "Highest dose %") == ["2.5", "25"]
    choose(page.view, "Allergens to declare")
    app.settle()
    assert "no table of allergens" in tab.headline.text()
    drop(app, tmp_path / "label.csv", "Name,CAS\nCitral,5392-40-5\nLinalool,\n", "Allergens")
    enter(app, page.rinse_off, "2")
    assert shown_column(page.checks, "Rinse-off, > 2%") == ["declare", "no"]
    _, book = app.report(tmp_path, turn(app, "Formula").sheet_button)
    assert {"Highest doses", "Allergens"} <= set(book.sheetnames)


def test_a_design_keeps_to_fema_numbers(app, tab):
    press(app, turn(app, "Design").side.fema)
    only = storage.load_constraints(app.workspace.project, tab.state.bench, Formula()).only
    assert {"Linalool", "Citral"} <= set(only) and not {"Iso E Super", "Vanillin"} & set(only)
    turn(app, "Formula")
    assert "No FEMA number is known for" in tab.notes.text
