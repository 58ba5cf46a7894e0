import numpy as np
import pytest

from olfgui.model.data.demo import demo_materials, demo_panel
from olfgui.model.mixture import Material, Palette, Part, storage
from olfgui.model.mixture.linear.study import PROBLEMS, cooked_broccoli
from olfgui.model.project import ProjectFile
from tests.gui.driver import choose, shown_column
from tests.gui.perfumer import TAB, enter, press

FOODS = (
    Material("Clove", parts=(Part("Eugenol", 0.8), Part("Linalool", 0.2))),
    Material("Lemon", parts=(Part("Citral", 0.5), Part("Limonene", 0.5)), presence_only=True),
    Material("Rose", parts=(Part("Geraniol", 0.6), Part("Citronellol", 0.4))),
)


def opened(app, demo=True):
    if demo:
        app.add(demo_panel())
    tab = app.tab(TAB)
    choose(tab.model, "The paper's linear model")
    app.settle()
    return tab, tab.pages.current


@pytest.fixture(autouse=True)
def no_public_data(monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)


def test_broccoli_is_as_in_table_1():
    shares = {part.name: part.share for part in cooked_broccoli().parts}
    assert len(shares) == 21
    assert shares["5-(methylthio)pentanenitrile"] / shares["nonanal"] == pytest.approx(2.5, 1e-3)


def test_an_empty_project_has_an_answer_and_says_what_is_missing(app):
    tab, view = opened(app, demo=False)
    assert "Cooked broccoli" in tab.headline.text() and "not been tested" in tab.notes.text
    choose(view.side.problem, PROBLEMS["ingredients"])
    app.settle()
    assert "food compositions" in view.hint.text() and view.report() is None
    press(app, view.side.remove)
    assert tab.headline.text() == "Add an odor."
    enter(app, view.side.add, "qqq")
    assert '"qqq"' in view.side.refusal.text


def test_the_slider_thins_the_answer_and_is_undone_in_one_step(app):
    _, view = opened(app)
    table = view.pages.current.table
    before = shown_column(table, 0)
    for value in (75, 95):
        view.side.sparsity.slider.setValue(value)
        app.settle()
    assert 0 < len(shown_column(table, 0)) < len(before)
    app.workspace.undo()
    app.settle()
    assert shown_column(table, 0) == before and view.side.sparsity.value == 60


def test_every_problem_is_solved_drawn_reported_and_kept(app, tmp_path):
    app.add(demo_materials())
    tab, view = opened(app)
    choose(tab.odor_data.choice, demo_materials().name)
    saved = storage.SavedPalette(Palette(FOODS))
    app.workspace.edit(
        storage.with_palette(app.workspace.project, saved, storage.COMPOSITIONS), "foods"
    )
    app.settle()
    enter(app, view.side.add, "lemon")
    assert "Lemon have no amounts" in tab.notes.text
    for problem, title in PROBLEMS.items():
        choose(view.side.problem, title)
        app.settle()
        if problem == "filter":
            assert tab.headline.text() == "Choose a target."
            enter(app, view.side.target, "Rose")
        assert ("food-grade" in tab.notes.text) == title.startswith("Hide a food")
        study = view.query.result
        assert study.settings.problem == problem and 0 < study.solution.left < 1
        for page in ("Residuals", "Map", "Coefficients"):
            figure = view.pages.turn_to(page)
            app.settle()
            assert figure.study is study
        names = [study.dictionary.names[row] for row in study.solution.used]
        assert shown_column(view.pages.current.table, 0) == names and "Lemon" not in names
        if problem == "cancel":
            left = study.odors.profiles + study.solution.weights.T @ study.dictionary.profiles
            assert np.allclose(left, study.solution.residuals)
    text, workbook = app.report(tmp_path)
    assert "not been tested on people" in text and "Demo data" in text
    assert "Residuals" in workbook.sheetnames
    settings = storage.load_linear_settings(app.workspace.project)
    ProjectFile.create(tmp_path / "kept.olfgui", app.workspace.project).close()
    with ProjectFile.open(tmp_path / "kept.olfgui") as file:
        app.workspace.reset(file.project)
        app.tab(TAB)
        assert (
            storage.load_linear_settings(app.workspace.project) == settings
            and view.query.result.solution.objective == study.solution.objective
        )


def test_cost_leaves_out_what_has_no_price(app):
    tab, view = opened(app, demo=False)
    prices = {"Vanillin": 10.0, "Linalool": 1e5, "Geraniol": None, "Citral": 20.0}
    saved = storage.SavedPalette(
        Palette(tuple(Material(name, price=p) for name, p in prices.items()))
    )
    app.workspace.edit(storage.with_palette(app.workspace.project, saved), "a palette")
    choose(view.side.problem, PROBLEMS["compounds"])
    app.settle()
    choose(view.side.penalty, "Cost")
    app.settle()
    used = set(shown_column(view.pages.current.table, 0))
    assert used and used <= {"Vanillin", "Citral"} and "lack of a price: 1" in tab.notes.text
