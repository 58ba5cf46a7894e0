import re

import numpy as np
from pytest import approx

from olfgui.model.errors import InputError
from olfgui.model.mixture import Line, round_formula
from olfgui.model.mixture.batches import current_batch, load_batches, new_batch, with_batch
from olfgui.model.project import Project
from olfgui.report.weighing_sheet import weighing_sheet


def rows(table):
    return {
        table.columns[0].text(row): {column.title: column.text(row) for column in table.columns}
        for row in range(table.row_count)
    }


def test_three_whole_steps_are_weighed_from_a_solution(bench, formula):
    rounded = round_formula(bench, formula({"Rosy": 5, "Smoky": 0.03, "DPG": 4.97}), 0.01)
    assert rounded.formula.lines == (Line("Rosy", 5), Line("Smoky", 0.3, 0.1), Line("DPG", 4.7))


def test_no_sheet_asks_for_less_than_five_steps(bench, formula):
    rng, names, refused = np.random.default_rng(0), ["Rosy", "DPG", "Lemony", "Woody", "Smoky"], 0
    for _ in range(150):
        step = rng.choice([1, 0.1, 0.01, 0.002])
        steps = 10 ** rng.uniform(-1, 3, rng.integers(2, 6))
        steps = np.ceil(steps) if rng.random() < 0.5 else steps
        exact = formula(dict(zip(names, step * steps, strict=False)), product_share=0.99)
        try:
            rounded = round_formula(bench, exact, step).formula
        except InputError:
            refused += 1
            assert steps.max() < 5
            continue
        sheet = weighing_sheet(bench, rounded, step)
        recipes = re.findall(r"(?:make up|then) ([\d.]+) g", " ".join(sheet.paragraphs))
        assert min([*sheet.tables[0].columns[3].cells, *map(float, recipes)]) > 4.99 * step
        assert rounded.lines[0].grams and round_formula(bench, rounded, step).formula == rounded
    assert refused < 20


def test_the_sheet_has_a_number_totals_the_alcohol_and_costs_that_show(bench, formula):
    trial = formula({"Rosy": 9.95, "Sugary": 0.05}, product_share=0.15)
    sheet = weighing_sheet(bench, trial, 0.01, new_batch(Project(), trial, 0.01))
    to_weigh, amounts = rows(sheet.tables[0]), rows(sheet.tables[1])
    assert sheet.title.endswith("trial 1") and to_weigh["Total"]["Grams"] == "10.00"
    alcohol = to_weigh["Alcohol, for the finished product"]
    assert (alcohol["Grams"], alcohol["Running total"]) == ("56.67", "66.67")
    assert float(amounts["Sugary"]["Cost"]) == approx(0.05 * 15 / 1000, abs=1e-4)
    assert float(amounts["Total"]["Cost"]) == approx(0.29925, abs=1e-4)
    unpriced = weighing_sheet(bench, formula({"Rosy": 1, "Absent": 1}), 0.01)
    assert rows(unpriced.tables[1])["Total"]["Cost"] == ""


def test_trial_numbers_run_through_the_project(formula):
    first, second, project = formula({"Rosy": 1}), formula({"Rosy": 2}), Project()
    for each in (first, second, first):
        project = with_batch(project, current_batch(project, each, 0.01))
    assert [(batch.number, batch.formula) for batch in load_batches(project)] == [
        (1, first),
        (2, second),
    ]
    assert new_batch(project, first, 0.01).number == 3


def test_an_overpour_grows_the_batch(formula):
    batch = new_batch(Project(), formula({"Rosy": 6, "Smoky": 0.1, "Lemony": 1, "DPG": 3}), 0.01)
    batch = batch.with_weighed(0, 6.02).with_weighed(1, 0.11)
    assert batch.overpoured == []
    batch = batch.with_weighed(2, 1.25)
    assert batch.overpoured == [2] and batch.as_weighed().grams == approx(10.38)
    grown = batch.recalculated()
    assert grown.targets == approx([7.5, 0.125, 1.25, 3.75], abs=0.0051) and not grown.overpoured
    assert grown.to_add == approx([1.48, 0, 0, 3.75])
    assert grown.with_weighed(2, 1.0).targets == approx([6, 0.1, 1, 3])
