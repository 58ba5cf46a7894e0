"""A goal, a palette and the user's constraints as the optimizer's arrays, and back to formulas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, bench_with
from olfgui.model.mixture.character import NAMING_EXPONENT, smell_space, smell_vector
from olfgui.model.mixture.design.feasibility import feasible_region, find_feasible_amounts
from olfgui.model.mixture.design.practice import (
    bulk_solvent,
    is_flavor,
    is_withdrawn,
    one_bottle_each,
    usual_doses,
)
from olfgui.model.mixture.design.problem import (
    AmountConstraints,
    LimitArrays,
    MaterialArrays,
    OptimizedBlend,
)
from olfgui.model.mixture.design.search import RESERVED, match_each, revise
from olfgui.model.mixture.design.shares import best_pairs
from olfgui.model.mixture.design.targets import DesignTargets, design_targets, stand_in_doses
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.goals import (
    Cheapen,
    DesignConstraints,
    Goal,
    Hide,
    Mask,
    Match,
    Proposal,
    Replace,
    Shift,
    Shorten,
    Smell,
    Split,
)
from olfgui.model.mixture.materials import Material, Origin, check_range
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.text import name_key

CORRECTION_ROUNDS = 4
PAIRS_TRIED = 20
LINE_FACTORS = (0.5, 2.0), (0.1, 3.0)
"""A revised line, in multiples of what it was. The second holds where the first is impossible."""
MORE_SOLVENT_TO_SAVE = 0.01
"""The solvent that a cheaper formula may gain, as a share of it: room for traces in solution."""
COSTLY_LINE = 0.05
"""A line that takes less of the cost than this is the last to be dropped for its price."""
LEAST_BULK = 0.03
"""Less solvent than this is not worth a line."""


def optimize_formulas(
    bench: BenchModel,
    goal: Goal,
    given: DesignConstraints,
    proposals: Sequence[Proposal],
    progress: Progress,
) -> list[Formula]:
    """A formula for each of the goal's initial proposals. Replace has `replacements` instead."""
    eligible = eligible_materials(bench, goal, given)
    is_new = isinstance(goal, Match | Mask | Hide | Split)
    if is_new and not eligible.any():
        raise InputError("None of the materials that may be used has a known smell.")
    targets = design_targets(bench, goal, proposals, eligible)
    start = Formula(product_share=given.product_share) if is_new else proposals[0].formula
    if isinstance(goal, Split):
        return [_best_pair(bench, start, given, targets, progress)]
    most = given.max_materials and max(given.max_materials, bench.material_count(start))
    if isinstance(goal, Shorten):
        if goal.materials < 1:
            raise InputError("The number of materials must be 1 or more.")
        most = goal.materials

    def constrained(candidates: Bools) -> tuple[PaletteProblem, AmountConstraints]:
        for_food = isinstance(goal, Hide)
        problem = palette_problem(bench, start, given, candidates, targets.in_smell_space, for_food)
        if isinstance(goal, Cheapen):
            problem = _with_saving(problem, goal.saving)
        return problem, with_default_constraints(bench, goal, problem, given, targets, most)

    problem, constraints = constrained(one_bottle_each(bench, targets.candidates, start))
    # The user cannot see which materials suit the goal, so that must not be the cause of a clash.
    if not isinstance(goal, Shorten) and not _is_possible(problem, constraints):
        problem, constraints = constrained(eligible)
    return _solve(bench, problem, constraints, start.grams or given.batch, targets, progress)


def eligible_materials(bench: BenchModel, goal: Goal, given: DesignConstraints) -> Bools:
    """The materials that a design may propose."""
    free = bench.strengths > 0
    free &= [origin is not Origin.PARTS_UNKNOWN for origin in bench.profile_origins]
    # Nobody could say that a formula keeps a limit on what it holds in an unknown amount.
    free &= bench.rules.unmeasured @ (bench.rules.most < 1) == 0
    free &= [not (entry and is_withdrawn(entry.name)) for entry in bench.entries]
    if given.only is not None:
        free &= np.isin(np.arange(len(free)), [row_of(bench, name) for name in given.only])
    if isinstance(goal, Shift | Replace | Cheapen) and is_flavor(bench, goal.formula):
        free &= bench.contents.all_fema
    if isinstance(goal, Match | Split):
        free &= ~_bottles_of(bench, goal.target)
    if isinstance(goal, Replace) and (material := bench.palette.get(goal.material)):
        free &= ~_bottles_of(bench, material)
    return free


def _bottles_of(bench: BenchModel, smell: Smell) -> Bools:
    """The materials that are this very smell, at any dilution."""
    same = np.zeros(len(bench.strengths), dtype=bool)
    if isinstance(smell, Material):
        own, row = bench_with(bench, smell)
        same[:] = [key == own.keys[row] for key in bench.keys]
    return same


def _with_saving(problem: PaletteProblem, saving: float) -> PaletteProblem:
    """What has no price stays as it is, and the saving is made on the rest."""
    check_range("The saving", saving, 1)
    given, amounts = problem.constraints, problem.amounts
    assert given.prices is not None and given.lowest is not None and given.highest is not None
    unpriced = np.isnan(given.prices) & (amounts > 0)
    cost = float(np.nansum(given.prices * amounts))
    if not cost:
        raise InputError(f"No material of {problem.start.name} has a price. Give them one.")
    assert given.unnamed is not None
    by_saving = given.most_cost is None or cost * (1 - saving) < given.most_cost
    cheaper = replace(
        given,
        unnamed=given.unnamed | unpriced,
        cost_name=f"a saving of {percent(saving)}" if by_saving else "",
        lowest=np.where(unpriced, amounts, given.lowest),
        highest=np.where(unpriced, amounts, given.highest),
        prices=np.where(unpriced & (given.most_cost is None), 0, given.prices),
        most_cost=min(cost * (1 - saving), np.inf if given.most_cost is None else given.most_cost),
    )
    return replace(problem, constraints=cheaper)


def _best_pair(
    bench: BenchModel,
    start: Formula,
    given: DesignConstraints,
    targets: DesignTargets,
    progress: Progress,
) -> Formula:
    rows, [target] = np.flatnonzero(targets.candidates), targets.vectors
    rows = rows[np.sort(np.unique([bench.keys[row] for row in rows], return_index=True)[1])]
    stated = ~np.isnan(target)
    vectors = (smell_space(bench).materials if targets.in_smell_space else bench.profiles)[rows]
    pairs = best_pairs(vectors[:, stated], target[stated], PAIRS_TRIED, progress=progress)
    found, conflicts = [], []
    for pair in pairs:
        two = np.isin(np.arange(len(bench.keys)), rows[[pair.first, pair.second]])
        bounds = tuple(bound for bound in given.bounds if two[row_of(bench, bound.material)])
        own = replace(given, bounds=bounds)
        problem = palette_problem(bench, start, own, two, targets.in_smell_space)
        constraints = with_default_constraints(bench, None, problem, own, targets, 2)
        try:
            [formula] = _solve(bench, problem, constraints, given.batch, targets, progress)
        except InputError as error:
            conflicts.append(error)
            continue
        distance = np.linalg.norm((_exact_vector(bench, formula, targets) - target)[stated])
        found.append((bench.material_count(formula) < 2, float(distance), formula))
        if distance <= pair.distance * 1.05 + 1e-9:
            break  # The constraints cost it little, so no later pair is much better.
    if not found:
        raise conflicts[0]
    return min(found, key=lambda entry: entry[:2])[2]


def _exact_vector(bench: BenchModel, formula: Formula, targets: DesignTargets) -> Floats:
    if targets.in_smell_space:
        return smell_vector(bench, *bench.amounts(formula))
    return bench.profile(formula)


def _solve(
    bench: BenchModel,
    problem: PaletteProblem,
    constraints: AmountConstraints,
    batch: float,
    targets: DesignTargets,
    progress: Progress,
) -> list[Formula]:
    """The optimizer takes materials to share no substance. Where they do, its error at one answer
    is taken off the target for the next."""
    stated = ~np.isnan(targets.vectors[0])
    materials, wanted = problem.materials, targets.vectors[:, stated]
    if not stated.all():
        materials = replace(materials, profiles=materials.profiles[:, stated])

    def errors(amounts: Floats) -> Floats:
        strengths = materials.strengths(amounts)
        exact = _exact_vector(bench, problem.formula(amounts, batch), targets)[stated]
        return np.nan_to_num(exact - strengths @ materials.profiles / strengths.sum())

    def solve(vectors: Floats, progress: Progress) -> Sequence[OptimizedBlend]:
        weight = targets.strength_weight
        if problem.lines:
            return [revise(materials, problem.amounts, constraints, vectors[0], progress, weight)]
        return match_each(materials, vectors, constraints, progress, targets.strength, weight)

    error = errors(problem.amounts)[None] if problem.lines else np.zeros_like(wanted)
    best, least = [], np.inf
    for iteration in range(CORRECTION_ROUNDS):
        found = solve(
            wanted - error, part_of(progress, 1 - 0.3**iteration, 1 - 0.3 ** (iteration + 1))
        )
        earlier, error = error, np.array([errors(each.amounts) for each in found])
        distance_left = np.linalg.norm([each.profile for each in found] + error - wanted)
        if distance_left < least:
            best, least = list(found), float(distance_left)
        if np.linalg.norm(error - earlier) <= 0.2 * distance_left + 1e-9:
            break
    return [problem.formula(each.amounts, batch) for each in best]


@dataclass(frozen=True, eq=False)
class PaletteProblem:
    """The starting formula's materials come first, each at the dilution that it is weighed in."""

    start: Formula
    rows: Ints
    """In the palette, or −1."""
    lines: tuple[Line, ...]
    """The starting formula's, one for each material."""
    dilutions: Floats
    diluents: Floats
    """The share of each, as it is weighed, that is solvent."""
    solvents: Bools
    bulk: int
    """The solvent that fills the formula up."""
    materials: MaterialArrays
    constraints: AmountConstraints

    @property
    def amounts(self) -> Floats:
        amounts = np.zeros(len(self.rows))
        amounts[: len(self.lines)] = [line.grams for line in self.lines]
        return amounts / (amounts.sum() or 1)

    def formula(self, amounts: Floats, batch: float) -> Formula:
        order = np.flatnonzero(amounts > np.where(self.solvents, 2 * RESERVED, 0))
        order = order[
            np.lexsort((-amounts[order], order == self.bulk, np.minimum(order, len(self.lines))))
        ]
        lines = (
            replace(
                self.lines[at] if at < len(self.lines) else Line(self.materials.names[at], 0),
                grams=float(amounts[at] * batch),
            )
            for at in order
        )
        return replace(self.start, lines=tuple(lines))


def row_of(bench: BenchModel, name: str) -> int:
    row = bench.palette.row(name)
    if row is None:
        raise InputError(f'"{name}" is not in the palette.')
    return row


def palette_problem(
    bench: BenchModel,
    start: Formula,
    given: DesignConstraints,
    free: Bools,
    in_smell_space: bool,
    for_food: bool = False,
) -> PaletteProblem:
    """`free` are the palette's materials that may come in.

    Nothing can be said for more or less of a second solvent or of an unknown smell, so these stay
    as they are unless they have a bound.
    """
    lines = _merged_lines(start)
    bounds = [(row_of(bench, bound.material), bound) for bound in given.bounds]
    own = [-1 if (row := bench.palette.row(line.material)) is None else row for line in lines]
    free = free.copy()
    for row, bound in bounds:
        free[row] |= bound.least > 0 or bench.profile_origins[row] is Origin.SOLVENT
    free[[row for row in own if row >= 0]] = False
    rows = np.array([*own, *np.flatnonzero(free)], dtype=np.intp)
    listed = bench.palette.materials
    materials = [listed[r] if r >= 0 else Material(lines[at].material) for at, r in enumerate(rows)]
    solvent, keys = (
        bulk_solvent(bench, start, given, for_food),
        [name_key(m.name) for m in materials],
    )
    bulk = keys.index(name_key(solvent)) if name_key(solvent) in keys else len(keys)
    if bulk == len(keys):
        rows = np.append(rows, -1 if (row := bench.palette.row(solvent)) is None else row)
        materials.append(bench.palette.get(solvent) or Material(solvent))
    known, dilutions = rows >= 0, np.ones(len(rows))
    dilutions[: len(lines)] = [line.dilution for line in lines]
    if in_smell_space:
        space = smell_space(bench)
        profiles, weights, exponent = space.materials[rows], space.weights, NAMING_EXPONENT
    else:
        profiles, weights, exponent = bench.profiles[rows], bench.weights, EXPONENT
    strengths = np.where(known, weights[rows], 0) * dilutions**exponent
    profiles[strengths == 0] = 0
    solvents = np.array([r >= 0 and bench.profile_origins[r] is Origin.SOLVENT for r in rows], bool)
    solvents[bulk] = True

    lowest, highest = np.zeros(len(rows)), np.ones(len(rows))
    for row, bound in bounds:
        at = rows == row
        lowest[at] = np.maximum(lowest[at], bound.least / dilutions[at])
        highest[at] = np.minimum(highest[at], bound.most / dilutions[at])
    unnamed = ~np.isin(rows, [row for row, _ in bounds])
    for at, line in enumerate(lines):
        share = line.grams / start.grams
        if line.locked or (not strengths[at] and unnamed[at] and at != bulk):
            lowest[at], highest[at] = max(lowest[at], share), min(highest[at], share)
        unnamed[at] &= not line.locked
    prices = np.array([material.price for material in materials], dtype=float) * dilutions
    prices[bulk] = np.nan_to_num(prices[bulk])

    names = tuple(material.name for material in materials)
    stock = np.array([material.stock for material in materials], dtype=float)
    stock = stock / dilutions / (start.grams or given.batch)
    # A formula in parts per thousand is no order for a kilogram: a low bottle must not rewrite it.
    stock[: len(lines)] = stock[: len(lines)].clip([line.grams / start.grams for line in lines])
    constraints = AmountConstraints(
        None,
        lowest,
        highest,
        stock if given.within_stock else None,
        prices,
        given.max_cost,
        _limit_arrays(bench, rows, np.where(known, dilutions, 0), start.product_share),
        unnamed=unnamed,
    )
    arrays = MaterialArrays(names, profiles, strengths, exponent)
    diluents = 1 - dilutions * [material.dilution for material in materials]
    diluents[solvents] = 1
    return PaletteProblem(
        start, rows, lines, dilutions, diluents, solvents, bulk, arrays, constraints
    )


def _merged_lines(formula: Formula) -> tuple[Line, ...]:
    merged: dict[str, Line] = {}
    for line in formula.lines:
        if (first := merged.get(name_key(line.material))) and line.grams:
            grams = first.grams + line.grams
            dilution = (first.grams * first.dilution + line.grams * line.dilution) / grams
            both = Line(first.material, grams, min(dilution, 1), first.locked or line.locked)
            merged[name_key(line.material)] = both
        elif line.grams:
            merged[name_key(line.material)] = line
    return tuple(merged.values())


def _limit_arrays(
    bench: BenchModel, rows: Ints, factors: Floats, product_share: float
) -> LimitArrays | None:
    rules = np.flatnonzero(bench.rules.most < product_share)
    if not len(rules):
        return None
    content = sparse.diags_array(factors) @ bench.rules.content[rows][:, rules]
    names = [bench.rules.names[rule] for rule in rules]
    if product_share < 1:
        names = [
            f"{name} ({percent(most)} of the finished product)"
            for name, most in zip(names, bench.rules.most[rules], strict=True)
        ]
    return LimitArrays(tuple(names), content.T, bench.rules.most[rules] / product_share)


def dose_bounds(
    bench: BenchModel, problem: PaletteProblem, given: DesignConstraints
) -> tuple[Floats, Floats]:
    """The least of each material that is worth a line, and the most that is usual.

    The user's bounds go first, and a line of the starting formula may stay as large as it is.
    """
    lowest, highest = problem.constraints.lowest, problem.constraints.highest
    assert lowest is not None and highest is not None
    doses = usual_doses(bench)[problem.rows] / problem.dilutions[:, None]
    doses[(problem.rows < 0) | (not given.usual_doses)] = 0, 1
    least, most = doses.clip(max=1).T
    had = problem.amounts
    least = np.where(had > 0, had * LINE_FACTORS[-1][0], least)
    least[problem.bulk] = min(LEAST_BULK, had[problem.bulk] / 2 or 1)
    return least, np.where(highest < 1, highest, np.maximum.reduce([most, had, lowest]))


def with_default_constraints(
    bench: BenchModel,
    goal: Goal | None,
    problem: PaletteProblem,
    given: DesignConstraints,
    targets: DesignTargets,
    most_materials: int | None,
) -> AmountConstraints:
    """With what a perfumer takes for granted, as far as that leaves a formula possible."""
    count, own = len(problem.rows), problem.constraints
    least, most = dose_bounds(bench, problem, given)
    assert own.lowest is not None
    # Each solvent that may be used holds its place in the count, so that no material takes it.
    solvents = problem.solvents & (feasible_region(own, count).highest > RESERVED)
    solvent_count = int(solvents.sum())
    asked = replace(
        own,
        most_materials=most_materials and most_materials + solvent_count,
        lowest=np.where(solvents, np.maximum(own.lowest, RESERVED), own.lowest),
        least_if_used=least,
        solvent_count=solvent_count,
    )
    possible = partial(_is_possible, problem)
    usual = replace(asked, highest=most)
    tighter = [usual]
    if isinstance(goal, Cheapen):
        assert asked.prices is not None and asked.most_cost is not None
        # A cheap material may stand in for what it smells like, and must not pad the formula.
        stand_in = np.maximum(stand_in_doses(bench, goal.formula)[problem.rows], own.lowest)
        held = (problem.amounts > 0) | problem.solvents
        usual = replace(usual, highest=np.where(held, most, np.minimum(most, stand_in)))
        usual = _without_more_solvent(problem, usual)
        dear = asked.prices > asked.most_cost
        costly = dear & (asked.prices * problem.amounts > COSTLY_LINE * asked.most_cost)
        tighter = [*_near_the_start(problem, usual, costly), *_near_the_start(problem, usual, dear)]
    elif isinstance(goal, Shorten):
        tighter[:0] = _near_the_start(problem, usual, np.ones(count, bool))
    elif targets.unwanted is not None:
        unwanted, had = targets.unwanted[problem.rows], np.maximum(problem.amounts, own.lowest)
        undiluted = replace(usual, highest=np.where(solvents, np.maximum(had, RESERVED), most))
        tighter[:0] = _near_the_start(problem, usual, unwanted)
        if targets.candidates.any():  # What is added makes its own room.
            tighter[:0] = _near_the_start(problem, undiluted, unwanted)
    if found := next(filter(possible, tighter), None):
        return found
    if isinstance(goal, Cheapen) and possible(asked):
        raise InputError(_greatest_saving_text(problem, tighter[-1]))
    return asked


def _is_possible(problem: PaletteProblem, constraints: AmountConstraints) -> bool:
    return find_feasible_amounts(feasible_region(constraints, len(problem.rows))) is not None


def _without_more_solvent(problem: PaletteProblem, given: AmountConstraints) -> AmountConstraints:
    own = given.limits or LimitArrays((), sparse.csr_array((0, len(problem.rows))), np.zeros(0))
    limits = LimitArrays(
        (*own.names, "solvent"),
        sparse.vstack([own.content, sparse.csr_array(problem.diluents[None])]),
        np.r_[own.highest, problem.diluents @ problem.amounts + MORE_SOLVENT_TO_SAVE],
    )
    return replace(given, limits=limits)


def _near_the_start(
    problem: PaletteProblem, given: AmountConstraints, may_go: Bools
) -> Iterator[AmountConstraints]:
    region = feasible_region(given, len(problem.rows))
    # A line that a bound, its stock or a limit moves far is held near where that puts it.
    near = np.maximum(problem.amounts, region.lowest)
    near = np.where(region.highest < near / 2, region.highest, near)
    held = (problem.amounts > 0) & (problem.materials.potency > 0)
    for least, most in LINE_FACTORS:
        lowest = np.maximum(region.lowest, np.where(held & ~may_go, least * near, 0))
        highest = np.minimum(region.highest, np.where(held, most * near, 1))
        yield replace(given, lowest=lowest, highest=highest)


def _greatest_saving_text(problem: PaletteProblem, given: AmountConstraints) -> str:
    assert given.prices is not None and given.highest is not None
    priced = np.where(np.isnan(given.prices), 0, given.highest)
    region = feasible_region(replace(given, most_cost=None, highest=priced), len(problem.rows))
    prices, bounds = np.nan_to_num(given.prices), np.column_stack([region.lowest, region.highest])
    limits = np.ones(region.loads.shape[0])
    cheapest = linprog(prices, region.loads, limits, np.ones((1, len(prices))), [1.0], bounds)
    text = "That much can only be saved by padding the formula."
    if cheapest.success and (saving := 1 - cheapest.fun / (prices @ problem.amounts)) >= 0.01:
        return (
            f"{text} Ask for a saving below {np.floor(100 * saving):.0f}%, or loosen a constraint."
        )
    return f"{text} Tick more materials, or unlock some lines."
