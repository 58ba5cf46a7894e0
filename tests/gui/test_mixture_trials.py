import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.mixture.trials.log import load_trials
from tests.gui.driver import choose, shown_column
from tests.gui.perfumer import COLOGNE, PALETTE, TAB, drop, press, turn, type_in


def open_trials(app, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    tab = app.tab(TAB)
    drop(app, tmp_path / "palette.csv", PALETTE, "A palette")
    drop(app, tmp_path / "Cologne.csv", COLOGNE, "Formulas")
    return tab, turn(app, "Trials")


def log(app, page, comment):
    page.comment.setText(comment)
    press(app, page.log_button)


def test_words_lead_to_the_next_trial(app, tmp_path, monkeypatch):
    tab, page = open_trials(app, tmp_path, monkeypatch)
    log(app, page, "too lemony, needs more body, too zorbly")
    assert shown_column(page.log, "Read as") == ["“zorbly” not understood, less lemon, more body"]
    changes = [shown_column(page.changes, title) for title in ("Material", "Why")]
    assert ("Citral", "less lemon") in zip(*changes, strict=True)
    assert "zorbly" in app.report(tmp_path)[0]

    press(app, page.keep_button)
    saved = tab.editor.open_formula
    assert saved.formula.fractions()["Citral"] < saved.versions.saved[-1].fractions()["Citral"]
    log(app, page, "still a bit too lemony")
    assert shown_column(page.log, "Trial") == ["2", "1"]
    assert shown_column(page.log, "Foreseen")[0].endswith("of 1")

    type_in(app, page.log, "still a bit too lemony", "Evaluation", "perfect")
    assert tab.headline.text().startswith("No change to trial 2")
    app.window.workspace.undo()
    assert load_trials(app.window.workspace.project)[1].comment == "still a bit too lemony"


def test_a_panels_ratings_lead_toward_a_rated_product(app, tmp_path, monkeypatch):
    products = Factor(("417", "Market leader"), np.arange(2))
    ratings = Ratings("profiles", products, ("Lemon", "Clove"), np.array([[4.0, 6.0], [6.0, 4.0]]))
    app.add(Dataset("Panel", Source("panel.csv"), ratings))
    tab, page = open_trials(app, tmp_path, monkeypatch)
    choose(page.dataset, "Panel")
    app.settle()
    choose(page.product, "417")
    press(app, page.log_button)
    assert tab.headline.text().startswith("Say what should change, or pick")
    choose(page.reference, "Market leader")
    app.settle()
    changes = [shown_column(page.changes, title) for title in ("Material", "Why")]
    assert ("Eugenol", "less clove") in zip(*changes, strict=True)
