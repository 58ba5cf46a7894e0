"""Each goal, put to the optimizer. Importing this loads SciPy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture import design
from olfgui.model.mixture.aims import bench_with
from olfgui.model.mixture.bench import Bench, Origin
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import (
    Cheapen,
    Constraints,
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
from olfgui.model.mixture.habits import with_habits
from olfgui.model.mixture.materials import Material, check_range, name_key
from olfgui.model.mixture.shelf import Shelf, row_of, shelf_of
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Bools, Floats

ROUNDS = 4
PAIRS = 20


def search(
    bench: Bench, goal: Goal, given: Constraints, aimed: Sequence[Proposal], progress: Progress
) -> list[Formula]:
    """A formula for each aim."""
    free = _offered(bench, goal, given)
    if isinstance(goal, Match | Mask | Hide | Split):
        start = Formula(product_share=given.product_share)
        if not free.any():
            raise InputError("None of the materials that may be used has a known smell.")
        if isinstance(goal, Split):
            return [_split(bench, start, given, free, aimed[0], progress)]
        shelf = shelf_of(bench, start, given, free)
        return _solved(bench, shelf, given.max_materials, given.batch, aimed, progress)
    removed = [goal.material] if isinstance(goal, Replace) else []
    shelf = shelf_of(bench, goal.formula, given, free, removed)
    length = len(shelf.lines) - int(shelf.solvents[: len(shelf.lines)].sum())
    most = given.max_materials and max(given.max_materials, length)
    if removed and name_key(removed[0]) not in (name_key(line.material) for line in shelf.lines):
        raise InputError(f'"{removed[0]}" is not in {goal.formula.name}.')
    if isinstance(goal, Shorten):
        if goal.materials < 1:
            raise InputError("The number of materials must be 1 or more.")
        most = goal.materials
    if isinstance(goal, Cheapen):
        shelf = _cheaper(shelf, goal.saving)
    keeps_lines = not isinstance(goal, Shorten)
    return _solved(bench, shelf, most, goal.formula.grams, aimed, progress, keeps_lines)


def _offered(bench: Bench, goal: Goal, given: Constraints) -> Bools:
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


def _bottles_of(bench: Bench, smell: Smell) -> Bools:
    """The materials that are this very smell, at any dilution."""
    same = np.zeros(len(bench.strengths), dtype=bool)
    if isinstance(smell, Material):
        own, row = bench_with(bench, smell)
        same[:] = [key == own.keys[row] for key in bench.keys]
    return same


def _cheaper(shelf: Shelf, saving: float) -> Shelf:
    """What has no price stays as it is, and the saving is made on the rest."""
    check_range("The saving", saving, 1)
    given, amounts = shelf.constraints, shelf.amounts
    assert given.prices is not None and given.lowest is not None and given.highest is not None
    unpriced = np.isnan(given.prices) & (amounts > 0)
    cost = float(np.nansum(given.prices * amounts))
    if not cost:
        raise InputError(f"No material of {shelf.start.name} has a price. Give them one.")
    cheaper = replace(
        given,
        lowest=np.where(unpriced, amounts, given.lowest),
        highest=np.where(unpriced, amounts, given.highest),
        prices=np.where(unpriced & (given.most_cost is None), 0, given.prices),
        most_cost=min(cost * (1 - saving), np.inf if given.most_cost is None else given.most_cost),
    )
    return replace(shelf, constraints=cheaper)


def _split(
    bench: Bench, start: Formula, given: Constraints, free: Bools, aim: Proposal, progress: Progress
) -> Formula:
    rows = np.flatnonzero(free)
    rows = rows[np.sort(np.unique([bench.keys[row] for row in rows], return_index=True)[1])]
    stated = ~np.isnan(aim.target)
    profiles = bench.profiles[rows]
    pairs = design.split(profiles[:, stated], aim.target[stated], PAIRS, progress=progress)
    found, refusals = [], []
    for pair in pairs:
        two = np.isin(np.arange(len(free)), rows[[pair.first, pair.second]])
        bounds = tuple(bound for bound in given.bounds if two[row_of(bench, bound.material)])
        shelf = shelf_of(bench, start, replace(given, bounds=bounds), two)
        blend = pair.share * profiles[pair.first] + (1 - pair.share) * profiles[pair.second]
        try:
            [formula] = _solved(
                bench, shelf, 2, given.batch, [replace(aim, target=blend)], progress
            )
        except InputError as error:
            refusals.append(error)
            continue
        distance = np.linalg.norm((bench.profile(formula) - aim.target)[stated])
        found.append((len(formula.lines) < 2, float(distance), formula))
        if distance <= pair.distance * 1.001 + 1e-9:
            break  # The constraints cost it nothing, so no later pair is better.
    if not found:
        raise refusals[0]
    return min(found, key=lambda entry: entry[:2])[2]


def _solved(
    bench: Bench,
    shelf: Shelf,
    most: int | None,
    batch: float,
    aimed: Sequence[Proposal],
    progress: Progress,
    keeps_lines: bool = False,
) -> list[Formula]:
    """The optimizer takes materials to share no substance. Where they do, its error at one answer
    is taken off the target for the next."""
    stated = ~np.isnan(aimed[0].target)
    materials = shelf.materials
    if not stated.all():
        materials = replace(materials, profiles=materials.profiles[:, stated])
    allowed = most and most + int(shelf.solvents.sum())
    constraints = with_habits(
        shelf, replace(shelf.constraints, most_materials=allowed), keeps_lines
    )
    # What the formula alone must smell of, for the whole to be on target.
    wanted = np.array([(a.target - a.after_with(0 * stated)) / a.cover for a in aimed])[:, stated]

    def errors(amounts: Floats) -> Floats:
        strengths = materials.strengths(amounts)
        exact = bench.profile(shelf.formula(amounts, batch))[stated]
        return np.asarray(exact - strengths @ materials.profiles / strengths.sum())

    def solve(targets: Floats, progress: Progress) -> Sequence[design.Design]:
        if shelf.lines:
            return [design.revise(materials, shelf.amounts, constraints, targets[0], progress)]
        return design.match_each(materials, targets, constraints, progress)

    error = errors(shelf.amounts)[None] if shelf.lines else np.zeros_like(wanted)
    best, least = [], np.inf
    for turn in range(ROUNDS):
        try:
            found = solve(wanted - error, part_of(progress, 1 - 0.3**turn, 1 - 0.3 ** (turn + 1)))
        except InputError as refusal:
            given, meant = (
                f"at most {counted(count or 0, 'material')}" for count in (allowed, most)
            )
            raise InputError(str(refusal).replace(given, meant)) from None
        earlier, error = error, np.array([errors(each.amounts) for each in found])
        miss = np.linalg.norm([each.profile for each in found] + error - wanted)
        if miss < least:
            best, least = list(found), float(miss)
        if np.linalg.norm(error - earlier) <= 0.05 * miss + 1e-9:
            break
    return [shelf.formula(each.amounts, batch) for each in best]
