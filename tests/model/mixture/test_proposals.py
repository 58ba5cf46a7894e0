from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    Cheapen,
    DesignConstraints,
    Formula,
    Hide,
    Line,
    Mask,
    Match,
    Material,
    MaterialBound,
    Palette,
    Part,
    Replace,
    Shift,
    Shorten,
    Split,
    TargetProfile,
    UseLimit,
    UseLimits,
    check_limits,
    design_formula,
    weigh,
    work_out,
)


def designed(bench, goal, **constraints):
    """These materials are made up, so the usual doses of their structures do not apply."""
    given = DesignConstraints(usual_doses=False, **constraints)
    [proposal] = design_formula(bench, goal, given).proposals
    return proposal


def test_a_formula_is_found_again(bench, formula):
    secret = formula({"Lemony": 5, "Woody": 90, "Fishy": 5})
    found = designed(bench, Match(secret), batch=20)
    assert found.formula.fractions() == approx(secret.fractions(), rel=1e-4)
    assert found.formula.grams == approx(20) and "3 materials" in found.sentence
    assert " 0% of people" in found.sentence


def test_naturals_that_share_a_substance(palette, model, formula):
    first = Material("First", parts=(Part("Smoky", 0.01), Part("Woody", 0.9)))
    second = Material("Second", parts=(Part("Smoky", 0.02), Part("Sugary", 0.9)))
    bench = work_out(palette.with_materials([first, second]), model)
    secret = formula({"First": 5, "Second": 3, "Lemony": 0.3})
    found = designed(bench, Match(secret), only=("First", "Second", "Lemony"))
    assert found.after == approx(bench.profile(found.formula))
    assert found.after == approx(found.target, abs=0.02)


def test_descriptors_that_a_target_leaves_out_are_free(bench):
    found = designed(bench, Match(TargetProfile("Wish", (("rose", 5.5), ("fish", 1.0)))))
    assert found.after[[0, 3]] == approx([5.5, 1], abs=0.05)


def test_masks_share_one_set(bench, pure):
    smells = pure("Cod", "fish"), pure("Ash", "smoke")
    design = design_formula(bench, Mask(smells), DesignConstraints(max_materials=3))
    used = {line.material for p in design.proposals for line in p.formula.lines} - {"DPG"}
    assert 0 < len(used) <= 3 and not used & {"Fishy", "Smoky"}


def test_the_dose_of_a_mask_gives_its_share_of_the_smell(palette, model, formula):
    # Woody is so weak that its dose is only said to be over 1,000 g.
    bench = work_out(Palette(tuple(m for m in palette.materials if m.name != "Woody")), model)
    found = designed(bench, Mask((Material("Fishy"),)))
    grams = float(found.sentence.split("roughly ")[1].split()[0])
    both = Formula("", (Line("Fishy", 1), *found.formula.scaled(grams).lines))
    assert weigh(bench, both).smell_shares[0] == approx(0.25, abs=0.03)


def test_hiding_a_food(bench, pure, formula):
    found = designed(bench, Hide(pure("Cod", "fish"), formula({"Lemony": 1, "Sugary": 8})))
    assert found.after[3] - 1 == approx((found.before[3] - 1) / 2)
    assert {line.material for line in found.formula.lines} - {"DPG"} == {"Lemony", "Sugary"}
    with pytest.raises(InputError, match="nothing is to hide"):
        designed(bench, Hide(pure("Cod", "fish"), pure("Cod", "fish")))


def test_a_saving_names_its_currency(palette, model, formula):
    bench = work_out(replace(palette, currency="€"), model)
    assert "€ a kilogram" in designed(bench, Cheapen(formula({"Dear rose": 1}), 0.5)).sentence


def test_shifting(bench, formula):
    start = formula({"Rosy": 60, "Woody": 10, "DPG": 30})
    fishier = designed(bench, Shift(start, (("fishier", 0.3),)))
    assert 2.5 < fishier.after[3] <= fishier.target[3] == approx(1 + 0.3 * 9)
    blander, marked = (designed(bench, Shift(start, saturation=s)).after for s in (0.5, 1.3))
    assert blander.std() < fishier.before.std() < marked.std()


def test_revisions_keep_locks_and_unknown_smells(bench):
    lines = Line("Dear rose", 20), Line("Woody", 10, locked=True), Line("Smoky", 5, 0.01)
    start = Formula("Trial", (*lines, Line("DPG", 10), Line("Mystery", 3), Line("Absent", 2)), 0.2)
    for goal in (Replace(start, "dear rose"), Cheapen(start, 0.8), Shorten(start, 4)):
        found = designed(bench, goal).formula
        grams = {line.material: line.grams for line in found.lines}
        assert [grams[name] for name in ("Woody", "Mystery", "Absent")] == approx([10, 3, 2])
        assert (found.grams, found.product_share) == (approx(50), 0.2)
        if isinstance(goal, Replace):
            assert "Dear rose" not in grams and "Rosy" in grams
        elif isinstance(goal, Cheapen):
            costs = (weigh(bench, each).least_cost_per_kg for each in (found, start))
            assert next(costs) <= 0.2 * next(costs) * (1 + 1e-9)
        else:
            assert len(grams) == 5


def test_splitting_leaves_out_the_smell_itself(palette, model, formula):
    blend = formula({"Lemony": 1, "Woody": 40}).as_accord("Blend")
    found = designed(work_out(palette.with_materials([blend]), model), Split(blend))
    shares = found.formula.fractions()
    assert shares.keys() - {"DPG"} == {"Lemony", "Woody"}
    assert shares["Woody"] / shares["Lemony"] == approx(40, rel=0.05)


def test_an_impossible_request_names_the_clash(palette, model, formula):
    limits = UseLimits((UseLimit("Citral", ("5392-40-5",), (0.006,)),), ("4",), "4")
    bench, goal = work_out(palette, model, limits), Match(formula({"Rosy": 1}))
    with pytest.raises(InputError, match=r"at least 10% of Lemony.*Citral \(0.6% of the finished"):
        designed(
            bench, goal, bounds=(MaterialBound("Lemony", 0.1),), product_share=0.2, max_cost=500
        )
    with pytest.raises(InputError, match="cost of at most 2 "):
        designed(bench, goal, max_cost=2)
    with pytest.raises(InputError, match="known smell"):
        designed(bench, goal, only=("Mystery", "DPG"))
    with pytest.raises(InputError, match="Mystery has no known smell"):
        designed(bench, Match(Material("Mystery")))


def test_designs_keep_every_constraint(palette, model):
    rng = np.random.default_rng(0)
    oil = Material("Oil", price=25, parts=(Part("x", 0.3, "5392-40-5"), Part("Woody", 0.6)))
    limits = UseLimits((UseLimit("Citral", ("5392-40-5",), (0.002,)),), ("4",), "4")
    for _ in range(12):
        stocked = [replace(m, stock=rng.uniform(30, 100)) for m in (*palette.materials, oil)]
        bench = work_out(Palette(tuple(stocked)), model, limits)
        target = TargetProfile(
            "t", tuple(zip(bench.descriptors, rng.uniform(1, 5, 6), strict=True))
        )
        bounds = (MaterialBound("Sugary", 0.1, 0.1), MaterialBound("Woody", most=0.3))
        given = {"max_materials": 5, "max_cost": 35, "bounds": bounds, "product_share": 0.2}
        found = designed(bench, Match(target), **given).formula
        weighing, shares = weigh(bench, found), found.fractions()
        assert len(shares.keys() - {"DPG"}) <= 5 and "Mystery" not in shares
        assert shares["Sugary"] == approx(0.1) and shares.get("Woody", 0) <= 0.3 + 1e-12
        assert weighing.cost_per_kg <= 35 + 1e-9 and not weighing.short_of_stock
        assert all(check.status != "over" for check in check_limits(bench, found))


def solvent_in(bench, formula):
    return 1 - weigh(bench, formula).neat_grams.sum() / formula.grams


def test_a_shift_keeps_the_lines_near_their_shares(bench, formula):
    start = formula({"Woody": 70, "Sugary": 25, "Lemony": 5})
    goal = Shift(start, (("rose", 0.9),))
    found = designed(bench, goal)
    for name, was in start.fractions().items():
        assert 0.5 - 1e-9 <= found.formula.fractions()[name] / was <= 2
    assert found.before[0] + 2 < found.after[0] < found.target[0]
    assert "rose goes from 0% to" in found.sentence and "allow more" not in found.sentence
    full = designed(bench, goal, max_materials=3)
    assert len(full.formula.lines) == 3 and "allow more materials" in full.sentence
    bounded = designed(bench, goal, bounds=(MaterialBound("Woody", most=0.1),)).formula.fractions()
    assert bounded["Woody"] <= 0.1 + 1e-12 and bounded["Sugary"] >= 0.125 - 1e-12


@pytest.fixture
def watery(palette, model, pure):
    thin = pure("Thin wood", "wood", 10, dilution=0.01, price=5)
    return work_out(palette.with_materials([thin, pure("Plank", "wood", 0.1, price=12)]), model)


def test_a_large_line_is_not_swapped_for_a_dilution(watery, formula):
    start = formula({"Woody": 60, "Rosy": 30, "Lemony": 10})
    cheaper = designed(watery, Cheapen(start, 0.25)).formula
    assert cheaper.fractions()["Woody"] >= 0.3 - 1e-12 and solvent_in(watery, cheaper) < 0.0101
    assert weigh(watery, cheaper).cost_per_kg <= 0.75 * 47 + 1e-9


def test_a_clash_names_only_what_the_user_set(bench):
    lines = Line("Dear rose", 50, locked=True), Line("Mystery", 30), Line("DPG", 20)
    with pytest.raises(InputError) as clash:
        designed(bench, Cheapen(Formula("Trial", lines), 0.5))
    assert str(clash.value) == (
        "These constraints clash: Dear rose locked at 50% and a saving of 50%. Loosen one of them."
    )


def test_two_bottles_of_a_substance_do_not_double_its_dose(model, pure):
    neat = pure("Citral", "lemon", cas="5392-40-5")
    bottles = neat, replace(neat, name="Citral 50%", dilution=0.5), Material("DPG")
    bench = work_out(Palette(bottles), model)
    [found] = design_formula(bench, Match(pure("Peel", "lemon"))).proposals
    most = bench.entries[0].dose[1]
    assert found.formula.fractions() == approx({"Citral": most, "DPG": 1 - most})


def test_a_palette_with_no_solvent_is_filled_up_with_dpg(model, pure):
    bench = work_out(Palette((pure("Potent", "rose", 500),)), model)
    [found] = design_formula(bench, Match(pure("Rose", "rose"))).proposals
    assert found.formula.fractions() == approx({"Potent": 0.3 / 500, "DPG": 1 - 0.3 / 500})
    assert not weigh(bench, found.formula).unknown_smell


def test_a_revision_does_not_cut_a_line_to_its_stock(palette, model, formula):
    low = replace(palette.get("Woody"), stock=30)
    bench = work_out(palette.with_materials([low]), model)
    start = formula({"Woody": 500, "Sugary": 400, "Lemony": 100})
    for goal in (Shift(start, (("rose", 0.1),)), Shift(start, (("woody", 0.5),))):
        found = designed(bench, goal).formula
        assert 0.4 < found.fractions()["Woody"] <= 0.5 + 1e-9
        assert weigh(bench, found).short_of_stock == ("Woody",)
