"""A goal, a palette and the user's constraints as the optimizer's arrays, and back to formulas."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, bench_with
from olfgui.model.mixture.design.feasibility import feasible_region, find_feasible_amounts
from olfgui.model.mixture.design.problem import (
    AmountConstraints,
    LimitArrays,
    MaterialArrays,
    OptimizedBlend,
)
from olfgui.model.mixture.design.search import match_each, revise
from olfgui.model.mixture.design.shares import best_pairs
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
    Shorten,
    Smell,
    Split,
)
from olfgui.model.mixture.materials import Material, Origin, check_range
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.text import name_key

CORRECTION_ROUNDS = 4
PAIRS_TRIED = 20
LEAST_LINE_FACTOR, MOST_LINE_FACTOR = 0.5, 3.0
"""A revised line, in multiples of what it was."""
MORE_SOLVENT, MORE_SOLVENT_TO_SAVE = 0.05, 0.01
"""What a revision's dilutions may add, as a share of the formula. The second is room for traces."""


def optimize_formulas(
    bench: BenchModel,
    goal: Goal,
    given: DesignConstraints,
    proposals: Sequence[Proposal],
    progress: Progress,
) -> list[Formula]:
    """A formula for the target of each proposal."""
    free = _eligible_materials(bench, goal, given)
    if isinstance(goal, Match | Mask | Hide | Split):
        start = Formula(product_share=given.product_share)
        if not free.any():
            raise InputError("None of the materials that may be used has a known smell.")
        if isinstance(goal, Split):
            return [_best_pair(bench, start, given, free, proposals[0], progress)]
        problem = palette_problem(bench, start, given, free)
        return _solve(bench, problem, given.max_materials, given.batch, proposals, progress)
    removed = [goal.material] if isinstance(goal, Replace) else []
    problem = palette_problem(bench, goal.formula, given, free, removed)
    length = len(problem.lines) - int(problem.solvents[: len(problem.lines)].sum())
    most = given.max_materials and max(given.max_materials, length)
    if removed and name_key(removed[0]) not in (name_key(line.material) for line in problem.lines):
        raise InputError(f'"{removed[0]}" is not in {goal.formula.name}.')
    if isinstance(goal, Shorten):
        if goal.materials < 1:
            raise InputError("The number of materials must be 1 or more.")
        most = goal.materials
    if isinstance(goal, Cheapen):
        problem = _with_saving(problem, goal.saving)
    keeps_lines = not isinstance(goal, Shorten)
    return _solve(bench, problem, most, goal.formula.grams, proposals, progress, keeps_lines)


def _eligible_materials(bench: BenchModel, goal: Goal, given: DesignConstraints) -> Bools:
    """The materials that a design may propose."""
    free = bench.strengths > 0
    free &= [origin is not Origin.PARTS_UNKNOWN for origin in bench.profile_origins]
    # Nobody could say that a formula keeps a limit on what it holds in an unknown amount.
    free &= bench.rules.unmeasured @ (bench.rules.most < 1) == 0
    if given.only is not None:
        free &= np.isin(np.arange(len(free)), [row_of(bench, name) for name in given.only])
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
    cheaper = replace(
        given,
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
    free: Bools,
    proposal: Proposal,
    progress: Progress,
) -> Formula:
    rows = np.flatnonzero(free)
    rows = rows[np.sort(np.unique([bench.keys[row] for row in rows], return_index=True)[1])]
    stated = ~np.isnan(proposal.target)
    profiles = bench.profiles[rows]
    pairs = best_pairs(profiles[:, stated], proposal.target[stated], PAIRS_TRIED, progress=progress)
    found, conflicts = [], []
    for pair in pairs:
        two = np.isin(np.arange(len(free)), rows[[pair.first, pair.second]])
        bounds = tuple(bound for bound in given.bounds if two[row_of(bench, bound.material)])
        problem = palette_problem(bench, start, replace(given, bounds=bounds), two)
        blend = pair.share * profiles[pair.first] + (1 - pair.share) * profiles[pair.second]
        try:
            [formula] = _solve(
                bench, problem, 2, given.batch, [replace(proposal, target=blend)], progress
            )
        except InputError as error:
            conflicts.append(error)
            continue
        distance = np.linalg.norm((bench.profile(formula) - proposal.target)[stated])
        found.append((len(formula.lines) < 2, float(distance), formula))
        if distance <= pair.distance * 1.001 + 1e-9:
            break  # The constraints cost it nothing, so no later pair is better.
    if not found:
        raise conflicts[0]
    return min(found, key=lambda entry: entry[:2])[2]


def _solve(
    bench: BenchModel,
    problem: PaletteProblem,
    most: int | None,
    batch: float,
    proposals: Sequence[Proposal],
    progress: Progress,
    keeps_lines: bool = False,
) -> list[Formula]:
    """The optimizer takes materials to share no substance. Where they do, its error at one answer
    is taken off the target for the next."""
    stated = ~np.isnan(proposals[0].target)
    materials = problem.materials
    if not stated.all():
        materials = replace(materials, profiles=materials.profiles[:, stated])
    allowed = most and most + int(problem.solvents.sum())
    constraints = with_default_constraints(
        problem, replace(problem.constraints, most_materials=allowed), keeps_lines
    )
    # What the formula alone must smell of, for the whole to be on target.
    wanted = np.array(
        [(a.target - a.after_with(np.zeros(len(stated)))) / a.cover for a in proposals]
    )[:, stated]

    def errors(amounts: Floats) -> Floats:
        strengths = materials.strengths(amounts)
        exact = bench.profile(problem.formula(amounts, batch))[stated]
        return np.asarray(exact - strengths @ materials.profiles / strengths.sum())

    def solve(targets: Floats, progress: Progress) -> Sequence[OptimizedBlend]:
        if problem.lines:
            return [revise(materials, problem.amounts, constraints, targets[0], progress)]
        return match_each(materials, targets, constraints, progress)

    error = errors(problem.amounts)[None] if problem.lines else np.zeros_like(wanted)
    best, least = [], np.inf
    for iteration in range(CORRECTION_ROUNDS):
        try:
            found = solve(
                wanted - error, part_of(progress, 1 - 0.3**iteration, 1 - 0.3 ** (iteration + 1))
            )
        except InputError as conflict:
            given, meant = (
                f"at most {counted(count or 0, 'material')}" for count in (allowed, most)
            )
            raise InputError(str(conflict).replace(given, meant)) from None
        earlier, error = error, np.array([errors(each.amounts) for each in found])
        distance_left = np.linalg.norm([each.profile for each in found] + error - wanted)
        if distance_left < least:
            best, least = list(found), float(distance_left)
        if np.linalg.norm(error - earlier) <= 0.05 * distance_left + 1e-9:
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
    """The share of each, as it is weighed, that is the solvent of a dilution."""
    solvents: Bools
    materials: MaterialArrays
    constraints: AmountConstraints

    @property
    def amounts(self) -> Floats:
        amounts = np.zeros(len(self.rows))
        amounts[: len(self.lines)] = [line.grams for line in self.lines]
        return amounts / (amounts.sum() or 1)

    def formula(self, amounts: Floats, batch: float) -> Formula:
        order = np.flatnonzero(amounts > 0)
        order = order[np.lexsort((-amounts[order], np.minimum(order, len(self.lines))))]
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
    removed: Collection[str] = (),
) -> PaletteProblem:
    """`free` are the palette's materials that may come in. Those `removed` must leave.

    Nothing can be said for more or less of a solvent or of an unknown smell, so these stay as they
    are unless they have a bound.
    """
    lines = _merged_lines(start)
    bounds = [(row_of(bench, bound.material), bound) for bound in given.bounds]
    own = [-1 if (row := bench.palette.row(line.material)) is None else row for line in lines]
    free = free.copy()
    for row, bound in bounds:
        free[row] |= bound.least > 0 or bench.profile_origins[row] is Origin.SOLVENT
    free[[row for row in own if row >= 0]] = False
    rows = np.array([*own, *np.flatnonzero(free)], dtype=np.intp)
    known, listed = rows >= 0, bench.palette.materials
    materials = [listed[r] if r >= 0 else Material(lines[at].material) for at, r in enumerate(rows)]
    dilutions = np.ones(len(rows))
    dilutions[: len(lines)] = [line.dilution for line in lines]
    strengths = np.where(known, bench.weights[rows], 0) * dilutions**EXPONENT
    profiles = bench.profiles[rows]
    profiles[strengths == 0] = 0
    solvents = np.array([r >= 0 and bench.profile_origins[r] is Origin.SOLVENT for r in rows], bool)

    lowest, highest = np.zeros(len(rows)), np.ones(len(rows))
    for row, bound in bounds:
        at = rows == row
        lowest[at] = np.maximum(lowest[at], bound.least / dilutions[at])
        highest[at] = np.minimum(highest[at], bound.most / dilutions[at])
    bounded, gone = {row for row, _ in bounds}, set(map(name_key, removed))
    for at, line in enumerate(lines):
        share = line.grams / start.grams
        if name_key(line.material) in gone:
            highest[at] = 0
            lowest[at] = max(lowest[at], share if line.locked else 0)
        elif line.locked or (not strengths[at] and rows[at] not in bounded):
            lowest[at], highest[at] = max(lowest[at], share), min(highest[at], share)

    names = tuple(material.name for material in materials)
    stock = np.array([material.stock for material in materials], dtype=float)
    constraints = AmountConstraints(
        None,
        lowest,
        highest,
        stock / dilutions / (start.grams or given.batch) if given.within_stock else None,
        np.array([material.price for material in materials], dtype=float) * dilutions,
        given.max_cost,
        _limit_arrays(bench, rows, np.where(known, dilutions, 0), start.product_share),
    )
    arrays = MaterialArrays(names, profiles, strengths, EXPONENT)
    diluents = 1 - dilutions * [material.dilution for material in materials]
    return PaletteProblem(start, rows, lines, dilutions, diluents, solvents, arrays, constraints)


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


def with_default_constraints(
    problem: PaletteProblem, given: AmountConstraints, keeps_lines: bool
) -> AmountConstraints:
    """With what a perfumer takes for granted, as far as that leaves a formula possible."""
    tighter = (
        _defaults_for_revision(problem, given, keeps_lines)
        if problem.lines
        else _defaults_for_new_formula(problem, given)
    )
    count = len(problem.rows)
    return next(
        (c for c in tighter if find_feasible_amounts(feasible_region(c, count)) is not None), given
    )


def _defaults_for_new_formula(
    problem: PaletteProblem, given: AmountConstraints
) -> Iterator[AmountConstraints]:
    if given.most_cost is not None and given.prices is not None and problem.diluents.any():
        # Solvent that is charged at the limit itself cannot help to meet it.
        yield replace(given, prices=given.prices + given.most_cost * problem.diluents)


def _defaults_for_revision(
    problem: PaletteProblem, given: AmountConstraints, keeps_lines: bool
) -> Iterator[AmountConstraints]:
    more = MORE_SOLVENT if given.most_cost is None else MORE_SOLVENT_TO_SAVE
    own = given.limits or LimitArrays((), sparse.csr_array((0, len(problem.rows))), np.zeros(0))
    had = problem.diluents @ problem.amounts
    # Or a new bottle would fill up with solvent whatever the old dilutions give up.
    thinner = np.where(problem.amounts == 0, (problem.diluents - had).clip(0), 0)
    undiluted = LimitArrays(
        (*own.names, "the solvent of dilutions", "the solvent of new dilutions"),
        sparse.vstack([own.content, sparse.csr_array(np.array([problem.diluents, thinner]))]),
        np.r_[own.highest, had + more, more],
    )
    region = feasible_region(given, len(problem.rows))
    # A line that a bound, its stock or a limit moves far is held near where that puts it.
    near = np.maximum(problem.amounts, region.lowest)
    near = np.where(region.highest < LEAST_LINE_FACTOR * near, region.highest, near)
    held = (problem.amounts > 0) & (problem.materials.potency > 0) & keeps_lines
    for limits in (undiluted, given.limits):
        for least in (LEAST_LINE_FACTOR, LEAST_LINE_FACTOR / 5) if keeps_lines else ():
            lowest = np.maximum(region.lowest, np.where(held, least * near, 0))
            highest = np.minimum(region.highest, np.where(held, MOST_LINE_FACTOR * near, 1))
            yield replace(given, lowest=lowest, highest=highest, limits=limits)
        yield replace(given, limits=limits)
