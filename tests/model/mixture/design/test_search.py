from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize_scalar, nnls

from olfgui.model.errors import InputError
from olfgui.model.mixture.design import match_shares, search, shares
from olfgui.model.mixture.design.feasibility import quadratic_step
from olfgui.model.mixture.design.problem import AmountConstraints, LimitArrays, MaterialArrays
from olfgui.model.mixture.design.search import match, match_each, revise
from olfgui.model.mixture.design.shares import best_pairs
from tests.model.mixture.design import cvxpy_problems
from tests.model.mixture.design.cases import (
    assert_constraints_hold,
    brute_force,
    palette,
    rules,
    smell_of,
    target_for,
)


def nearest_blend(profiles, target):
    system = np.vstack([profiles.T, np.full(len(profiles), 1e5)])
    return nnls(system, np.r_[target, 1e5])[1]


def only(count, **values):
    """A bound on the materials m0, m1 and so on."""
    bound = np.full(count, np.nan)
    bound[[int(name[1:]) for name in values]] = list(values.values())
    return bound


@pytest.mark.parametrize("seed", range(6))
def test_shares_are_those_of_the_best_set(seed):
    materials, most = palette(16, seed=seed), [1, 2, 3, 4, 4, None][seed]
    profiles, target = materials.profiles, target_for(materials, seed)
    shares = match_shares(profiles, target, most)
    sets = combinations(range(16), most or 16)
    best = min(nearest_blend(profiles[list(rows)], target) for rows in sets)
    assert np.linalg.norm(shares @ profiles - target) == pytest.approx(best, rel=1e-5)
    assert shares.min() >= 0 and shares.sum() == pytest.approx(1)
    assert np.count_nonzero(shares) <= (most or 16)


@pytest.mark.parametrize("count", [1, 8, 500])
def test_shares_and_grams_agree_with_the_cvxpy_problem(count):
    materials, target = palette(count, 20), target_for(palette(9, 20, seed=1))
    best = cvxpy_problems.nearest_blend(materials.profiles, target).solve(solver="CLARABEL")
    for smell in (
        match_shares(materials.profiles, target) @ materials.profiles,
        smell_of(materials, match(materials, target).amounts),
    ):
        assert np.linalg.norm(smell - target) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_step_and_its_prices_agree_with_the_cvxpy_problem(seed):
    random = np.random.default_rng(seed)
    slopes, sides = random.normal(size=(2, 9, 6))
    given = slopes.T @ slopes, 9 * random.normal(size=6), sides, random.random(9), random.random(6)
    found, problem = quadratic_step(*given, 0.01), cvxpy_problems.step(*given, 0.01)
    problem.solve(solver="CLARABEL")
    expected = problem.var_dict["move"].value, *(each.dual_value for each in problem.constraints)
    assert np.r_[found.move, found.multipliers, found.mass_multiplier] == pytest.approx(
        np.hstack(expected), abs=1e-4
    )


def test_a_blend_is_found_again_among_thousands_with_repeats():
    profiles = palette(3000, 60).profiles
    profiles[1::2] = profiles[::2]
    target = np.array([0.5, 0.3, 0.2]) @ profiles[[10, 700, 2500]]
    shares = match_shares(profiles, target + 0.01, 3)
    assert (np.flatnonzero(shares) // 2).tolist() == [5, 350, 1250]


def test_equal_parts_of_the_smell_are_not_equal_grams():
    materials = MaterialArrays(("weak", "strong"), np.eye(2), np.array([1.0, 1000]), 1 / 3)
    design = match(materials, np.array([0.5, 0.5]))
    assert design.amounts[1] / design.amounts[0] == pytest.approx(1e-9)
    assert design.shares == pytest.approx([0.5, 0.5]) and design.distance < 1e-9


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 6, 7])
def test_constrained_formulas_are_as_good_as_trying_every_set(seed):
    materials = palette(12, seed=seed)
    target, constraints = target_for(materials, seed), rules(12, 3, seed)
    design = match(materials, target, constraints)
    assert_constraints_hold(design.amounts, constraints)
    assert np.allclose(design.profile, smell_of(materials, design.amounts))
    assert design.distance <= 1.001 * brute_force(materials, target, constraints)


@pytest.mark.parametrize("seed", range(8))
def test_every_constraint_holds_in_grams_when_amounts_span_ten_decades(seed):
    count = [30, 600][seed % 2]
    materials = palette(count, seed=seed)
    potency = materials.potency**2.8 * (np.arange(count) != 2)
    materials = replace(materials, potency=potency, exponent=0.35)
    constraints = replace(
        rules(count, [None, 4, 7, 10][seed // 2], seed), lowest=only(count, m1=0.01)
    )
    design = match(materials, target_for(materials, seed), constraints)
    assert_constraints_hold(
        design.amounts, replace(constraints, lowest=np.nan_to_num(constraints.lowest))
    )
    assert np.allclose(design.profile, smell_of(materials, design.amounts))


def test_a_strength_settles_the_solvent_and_a_trace_gets_no_line():
    materials = MaterialArrays(("a", "b", "c", "solvent"), np.eye(4), np.array([4, 4, 4, 0]), 0.5)
    constraints = AmountConstraints(
        lowest=np.array([0, 0, 0, search.RESERVED]), least_if_used=np.zeros(4)
    )
    [design] = match_each(materials, np.array([[0.495, 0.495, 0.01, 0]]), constraints, strength=2)
    assert design.amounts == pytest.approx([1 / 16, 1 / 16, 0, 7 / 8], abs=1e-3)


def test_a_limit_counts_every_material_that_holds_the_substance():
    materials = MaterialArrays(("citral", "lemon oil", "musk"), np.eye(3), np.ones(3), 0.5)
    limits = LimitArrays(("citral",), sparse.csr_array([[1, 0.1, 0]]), np.array([0.06]))
    design = match(materials, np.array([0.5, 0.5, 0]), AmountConstraints(limits=limits))
    assert design.amounts.min() > 0.005
    assert 0.05999 < design.amounts @ [1, 0.1, 0] <= 0.06


def test_locks_that_fill_the_formula_or_touch_a_limit_are_allowed():
    materials, locks = palette(8), only(8, m0=0.1, m1=0.2, m2=0.7)
    limits = LimitArrays(("s",), sparse.csr_array([[1.0, 1, 0, 0, 0, 0, 0, 0]]), np.array([0.3]))
    for lowest in (locks, only(8, m0=0.1, m1=0.2)):
        design = match(
            materials, target_for(materials), AmountConstraints(4, lowest, lowest, limits=limits)
        )
        assert design.amounts[:2].tolist() == [0.1, 0.2]
        assert design.amounts.sum() == pytest.approx(1)


def test_several_targets_share_the_best_set():
    materials = palette(10, seed=3)
    targets = np.array([target_for(materials, seed) for seed in range(3)])

    def loss(designs):
        return sum(design.distance**2 for design in designs)

    def best_of(first, second, target):
        def miss(angle):
            amounts = np.bincount([first, second], [np.sin(angle) ** 2, np.cos(angle) ** 2], 10)
            return np.sum((smell_of(materials, amounts) - target) ** 2)

        return minimize_scalar(miss, bounds=(0, np.pi / 2)).fun

    designs = match_each(materials, targets, AmountConstraints(2))
    assert np.count_nonzero(sum(design.amounts for design in designs)) == 2
    sets = combinations(range(10), 2)
    assert loss(designs) <= 1.001 * min(sum(best_of(*s, t) for t in targets) for s in sets)
    own = materials.profiles[[4, 7]]
    designs = match_each(materials, own, AmountConstraints(2))
    assert [design.used[0] for design in designs] == [4, 7] and loss(designs) < 1e-4


@pytest.fixture
def bench():
    """m20 smells nearly like m0, and m21 is a solvent."""
    materials = palette(22, 30)
    materials.profiles[20] = 1.02 * materials.profiles[0]
    materials.potency[20:] = materials.potency[0], 0
    return materials, np.r_[0.4, 0.3, 0.2, 0.05, 0.0001, np.zeros(16), 0.0499]


def test_a_revision_changes_only_what_it_must(bench):
    materials, amounts = bench
    assert revise(materials, amounts).amounts == pytest.approx(amounts)
    replaced = revise(materials, amounts, AmountConstraints(highest=only(22, m0=0)))
    assert set(replaced.used) >= {20, 1, 2, 3, 4, 21} and replaced.amounts[0] == 0
    assert replaced.amounts[[20, 1, 2]] == pytest.approx(amounts[:3], abs=0.05)
    assert len(revise(materials, amounts, AmountConstraints(3)).used) == 3


def test_a_replacement_leaves_the_other_lines_near_their_amounts():
    materials, amounts = palette(60, 30), np.r_[np.full(9, 1 / 9), np.zeros(51)]
    materials.potency[:] **= 0.3
    changes = []
    for gone in range(4):
        found = revise(materials, amounts, AmountConstraints(highest=only(60, **{f"m{gone}": 0})))
        changes.append(np.delete(found.amounts[:9], gone) * 9)
    assert np.min(changes) > 0.5 and np.max(changes) < 1.7


def test_cheaper_is_not_done_by_diluting(bench):
    materials, amounts = bench
    prices = np.r_[500, np.full(20, 40.0), 1]
    constraints = AmountConstraints(prices=prices, most_cost=60)
    design = revise(materials, amounts, constraints)
    assert_constraints_hold(design.amounts, constraints)
    assert design.shares[20] > 0.5 * design.shares[0] and design.distance < 0.5
    assert materials.strengths(design.amounts).sum() > 0.95 * materials.strengths(amounts).sum()


def test_a_shift_moves_toward_its_target(bench):
    materials, amounts = bench
    before = smell_of(materials, amounts)
    design = revise(materials, amounts, target=0.8 * before + 0.2 * materials.profiles[11])
    assert design.shares[11] == pytest.approx(0.2, abs=0.02) and len(design.used) <= 8


def limit_on(*rows, most):
    content = np.zeros((2, 40))
    content[0, list(rows)], content[1, 30] = 1, 1
    return LimitArrays(("citral", "eugenol"), sparse.csr_array(content), np.array([most, 0.01]))


@pytest.mark.parametrize(
    ("constraints", "sentence"),
    [
        (
            AmountConstraints(
                5, only(40, m1=0.1, m2=0.1, m3=0.1), limits=limit_on(1, 2, most=0.15)
            ),
            "clash: at least 10% of m1, at least 10% of m2 and the limit of 15% on citral. ",
        ),
        (
            AmountConstraints(9, only(40, m1=0.3), only(40, m1=0.3, m5=0.5), only(40, m1=0.2)),
            "clash: m1 locked at 30% and the stock of m1 (20% of the batch). ",
        ),
        (
            AmountConstraints(2, only(40, m1=0.1, m2=0.1, m3=0.1), prices=np.ones(40), most_cost=2),
            "of m3 and at most 2 materials. ",
        ),
        (
            AmountConstraints(3, stock=np.full(40, 0.3), limits=limit_on(1, most=0.5)),
            "clash: at most 3 materials and the stock of the materials. ",
        ),
        (
            AmountConstraints(3, prices=np.full(40, 9.0), most_cost=5),
            "can keep to a cost of at most 5 per kilogram.",
        ),
        (
            AmountConstraints(
                2,
                stock=only(40, m0=0.3, m1=0.3, m2=0.3),
                prices=np.r_[1, 1, 1, [10] * 37],
                most_cost=6,
            ),
            "at most 2 materials, a cost of at most 6 per kilogram, the stock of m0",
        ),
    ],
)
def test_an_impossible_request_names_only_what_clashes(constraints, sentence):
    materials = palette(40)
    with pytest.raises(InputError) as refusal:
        match(materials, target_for(materials), constraints)
    assert sentence in str(refusal.value) and "eugenol" not in str(refusal.value)


def test_what_cannot_be_smelled_is_refused():
    materials = palette(8)
    target = target_for(materials)
    with pytest.raises(InputError, match="target has no value"):
        match(materials, target * np.nan)
    materials.potency[1:] = 0
    with pytest.raises(InputError, match="no material with a smell"):
        match(materials, target, AmountConstraints(highest=only(8, m0=0)))


def test_the_best_pairs_are_found(monkeypatch):
    materials = palette(300)
    offsets = materials.profiles - (target := target_for(materials))
    blends = (s * offsets[:, None] + (1 - s) * offsets for s in np.linspace(0.5, 0.8, 31))
    distances = np.min([np.linalg.norm(blend, axis=2) for blend in blends], axis=0)
    best = np.sort(np.minimum(distances, distances.T)[np.triu_indices(300, 1)])[:5]
    found = best_pairs(materials.profiles, target)
    assert [pair.distance for pair in found] == pytest.approx(best, rel=2e-3)
    assert all(0.5 <= pair.share <= 0.8 for pair in found)
    monkeypatch.setattr(shares, "EVERY_PAIR", 10)
    assert best_pairs(materials.profiles, target) == found
