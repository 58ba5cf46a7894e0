"""Totals, the record of a weighing, use limits and allergens in the Mixture designer."""

import pytest

from tests.gui import perfumer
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
