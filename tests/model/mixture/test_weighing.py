import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from olfgui.model.errors import InputError
from olfgui.model.json_text import json_text
from olfgui.model.mixture import (
    DesignConstraints,
    Formula,
    Goal,
    Line,
    Mask,
    Material,
    MaterialBound,
    Palette,
    Part,
    Shift,
    TargetProfile,
    UseLimit,
    UseLimits,
    check_limits,
    compare,
    round_formula,
    weigh,
    work_out,
)
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.limit_checks import line_statuses, unknown_compositions
from olfgui.model.project.codec import decode, encode
from olfgui.report.mixture import warnings
from olfgui.report.weighing_sheet import weighing_sheet

GERANIAL = r"CC(C)=CCC/C(C)=C/C=O"
OIL = Material("Oil", parts=(Part("geranial", 0.4, smiles=GERANIAL),))
LIMITS = UseLimits(
    (
        UseLimit("Citral", ("141-27-5", "5392-40-5"), (0.001, 0.006)),
        UseLimit("Citronellol", ("106-22-9",), (1.0, None)),
        UseLimit("Smoky", (), (0.0, 0.0)),
    ),
    ("1", "4"),
    "4",
)


def statuses(bench, formula):
    return {check.name: check.status for check in check_limits(bench, formula)}


def test_amounts_and_cost(palette, model):
    more = Material("Unpriced"), replace(palette.get("Rosy"), stock=5)
    bench = work_out(palette.with_materials(more), model)
    lines = Line("Rosy", 4), Line("Fishy", 10, 0.1), Line("Rosy", 2), Line("DPG", 4)
    weighing = weigh(bench, Formula("", lines))
    assert weighing.percent == approx([20, 50, 10, 20]) and weighing.per_thousand.sum() == 1000
    assert weighing.neat_grams == approx([4, 0.01, 2, 4])
    assert weighing.cost_per_kg == approx((6 * 30 + 1 * 5 + 4 * 4) / 20)
    assert weighing.short_of_stock == ("Rosy",)
    weighing = weigh(bench, Formula("", (*lines, Line("Unpriced", 1), Line("Absent", 1))))
    assert weighing.cost_per_kg is None and weighing.unpriced == ("Unpriced", "Absent")


def test_an_empty_formula_and_an_empty_palette(bench, model, formula):
    for each in (bench, work_out(Palette(), model, LIMITS)):
        for empty in (Formula(), formula({"Rosy": 0}), formula({"Absent": 1})):
            assert np.isnan(weigh(each, empty).profile).all()
            assert len(line_statuses(each, empty)) == len(empty.lines)
            assert weighing_sheet(each, round_formula(each, empty).formula, 0.01).answer


def test_limits_are_summed_over_naturals_in_the_finished_product(palette, model, formula):
    bench = work_out(palette.with_materials([OIL]), model, LIMITS)
    trial = formula({"Lemony": 2, "Oil": 5, "Rosy": 93}, product_share=0.2)
    [over, *others] = check_limits(bench, trial)
    assert (over.name, over.share, over.status) == ("Citral", approx(0.04 * 0.2), "over")
    assert {(c.name, c.status) for c in others} == {("Rosy", "unknown"), ("Oil", "unknown")}
    assert line_statuses(bench, trial) == ("over", "over", "unknown")
    assert statuses(bench, replace(trial, product_share=0.15))["Citral"] == "within"
    assert statuses(bench, formula({"Smoky": 1e-9, "Rosy": 1}))["Smoky"] == "over"
    assert unknown_compositions(bench, trial) == ("Oil",)
    assert warnings(bench, trial)[0].startswith("OVER THE USE LIMIT: Citral (0.8% of the product")
    assert set(over.materials) == {"Lemony", "Oil"}


def test_until_a_category_is_chosen_the_strictest_holds():
    unchosen = replace(LIMITS, category="")
    assert [unchosen.most(limit) for limit in LIMITS.limits] == [0.001, None, 0]


def test_a_palette_limit_covers_other_bottles_and_a_solvent_counts(palette, model, formula):
    own = replace(palette.get("Lemony"), limit=0.1)
    solution = Material("Musk", dilution=0.5, solvent="BB")
    limits = UseLimits((UseLimit("Benzyl benzoate", ("120-51-4",), (0.048,)),), ("4",), "4")
    bench = work_out(palette.with_materials([own, OIL, solution]), model, limits)
    found = statuses(bench, formula({"Oil": 30, "Musk": 10, "DPG": 60}))
    assert found["Lemony (palette)"] == found["Benzyl benzoate"] == "over"


def test_a_limit_on_an_unmeasured_part_is_unknown(palette, model, formula):
    bench = work_out(palette.with_materials([replace(OIL, presence_only=True)]), model, LIMITS)
    for grams in (0.001, 50):
        assert statuses(bench, formula({"Oil": grams, "DPG": 100}))["Citral"] == "unknown"


def test_a_trace_is_weighed_from_a_solution(bench, formula):
    exact = formula({"Rosy": 9.996, "Smoky": 0.004, "DPG": 10})
    rounded = round_formula(bench, exact, 0.01)
    assert rounded.formula.lines == (Line("Rosy", 10), Line("Smoky", 0.4, 0.01), Line("DPG", 9.6))
    assert rounded.diluted == rounded.formula.lines[1:2]
    sheet = weighing_sheet(bench, rounded.formula, 0.01)
    assert any("bottle of Smoky to 1%, make up 0.1 g" in text for text in sheet.paragraphs)
    assert sheet.tables[0].columns[4].text(2) == "20.00"
    with pytest.raises(InputError, match="too small"):
        round_formula(bench, exact.scaled(0.05), 0.1)


def test_rounding_keeps_the_batch_the_limits_and_the_stock(palette, model, formula):
    rng, names = np.random.default_rng(0), ["Lemony", "Oil", "Rosy", "Woody", "Fishy", "DPG"]
    for _ in range(40):
        grams = dict(zip(names[: rng.integers(4, 7)], 10 ** rng.uniform(-3, 1, 6), strict=False))
        exact = formula(grams | {"Sugary": 5}).scaled(20)
        shares = exact.fractions()
        tight = UseLimit("Citral", ("5392-40-5",), (shares["Lemony"] + 0.4 * shares["Oil"],))
        stocked = replace(palette.get("Rosy"), stock=20 * shares["Rosy"])
        limits = UseLimits((tight,), ("4",), "4")
        bench = work_out(palette.with_materials([OIL, stocked]), model, limits)
        rounded = round_formula(bench, exact, 0.01).formula
        weighing = weigh(bench, rounded)
        assert (
            weighing.grams * 100 == approx((weighing.grams * 100).round())
            and weighing.grams[:4].all()
        )
        assert rounded.grams == approx(20) and not weighing.short_of_stock
        assert statuses(bench, rounded)["Citral"] == "within"
        assert weighing.profile == approx(bench.profile(exact), rel=0.05)
        assert round_formula(bench, rounded, 0.01).formula == rounded


def test_rounding_keeps_the_cost_that_a_formula_was_designed_for(palette, model, formula):
    rng, names = np.random.default_rng(0), ["Lemony", "Rosy", "Woody", "Sugary"]
    priced = [replace(palette.get(name), price=10.0**at) for at, name in enumerate(names)]
    bench = work_out(palette.with_materials(priced), model)
    for _ in range(20):
        exact = formula(dict(zip(names, rng.uniform(0.2, 3, 4), strict=True))).scaled(5)
        limit = weigh(bench, exact).cost_per_kg
        rounded = round_formula(bench, replace(exact, max_cost=limit), 0.01).formula
        assert 0.9 * limit < weigh(bench, rounded).cost_per_kg <= limit * (1 + 1e-6)
        assert rounded.grams == approx(5)


def test_comparing_versions(bench, formula):
    found = compare(bench, formula({"Rosy": 3, "Woody": 1}), formula({"rosy": 5, "Lemony": 5}))
    assert found.materials[0] == "Lemony" and sorted(found.first_percent) == [0, 25, 75]
    assert found.distance > 20


def stored_and_loaded(value_type, value):
    return decode(value_type, json.loads(json_text(encode(value_type, value))), "It")


def test_everything_survives_a_record(palette, formula):
    trial = Formula("A", (Line("Rosy", 2, 0.1, True),), 0.2, "note")
    for value in (
        palette.with_materials([OIL, trial.as_accord(), Material("W", words=("rose",))]),
        FormulaVersions(trial).with_version("first"),
        LIMITS,
        DesignConstraints(("Rosy",), None, (MaterialBound("Rosy", 0.1),)),
    ):
        assert stored_and_loaded(type(value), value) == value
    for goal in (
        Mask((OIL, trial), TargetProfile("p", (("rose", 1),))),
        Shift(trial, (("fish", 0.5),)),
    ):
        assert stored_and_loaded(Goal, goal) == goal


def test_a_limit_counts_a_substance_under_the_names_that_analyses_use(model, formula):
    parts = Part("Geranial", 0.4), Part("Neral", 0.2), Part("(E)-Citral", 0.1), Part("Nerol", 0.1)
    limits = UseLimits((UseLimit("Citral", ("5392-40-5",), (0.5,)),), ("4",), "4")
    bench = work_out(Palette((Material("Lemongrass oil", parts=parts),)), model, limits)
    check = check_limits(bench, formula({"Lemongrass oil": 1}))[0]
    assert (check.name, check.share, check.status) == ("Citral", approx(0.7), "over")


def test_the_solvent_of_a_dilution_does_not_hide_a_known_limit(model, formula):
    weak = Material("Coumarin", dilution=0.1, solvent="DPG", limit=0.5)
    bench = work_out(Palette((weak, Material("DPG"), Material("Vanillin"))), model)
    trial = formula({"Coumarin": 5, "DPG": 5, "Vanillin": 1})
    assert line_statuses(bench, trial) == ("within", "unknown", "unknown")
    assert [check.name for check in check_limits(bench, trial)] == ["Vanillin", "DPG", "Coumarin"]
