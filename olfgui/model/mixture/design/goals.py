"""From a goal to the amounts of a formula."""

from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.design.aim import Aim, Original
from olfgui.model.mixture.design.clash import any_formula, clash
from olfgui.model.mixture.design.problem import Constraints, Design, Materials
from olfgui.model.mixture.design.region import Region, region_of
from olfgui.model.mixture.design.search import Search
from olfgui.model.mixture.design.shares import match_shares
from olfgui.model.mixture.design.trials import Fits, loss
from olfgui.model.mixture.design.weakness import strong_enough
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import row_lengths

FREE = Constraints()
NEWCOMER = 0.02
"""A revision takes in a material only if it mends this part of what is wrong without any."""


def match(
    materials: Materials,
    target: Floats,
    constraints: Constraints = FREE,
    progress: Progress = silent,
) -> Design:
    """The formula that smells most like the target.

    An impossible request raises an `InputError` that names what clashes.
    """
    return match_each(materials, target[None], constraints, progress)[0]


def match_each(
    materials: Materials,
    targets: Floats,
    constraints: Constraints = FREE,
    progress: Progress = silent,
) -> tuple[Design, ...]:
    """A formula for each row of `targets`, all from one set of `most_materials`."""

    def solve(constraints: Constraints) -> tuple[Design, ...]:
        middle, region = _posed(materials, targets.mean(axis=0), constraints, progress)
        aims = tuple(replace(middle, target=target) for target in targets)
        ideals = [_ideal(aim, region, progress) for aim in aims[:3]]
        if len(aims) == 1 and (ideals[0] >= region.lowest).all():
            rows = np.flatnonzero(ideals[0])
            if len(rows) and region.part(rows).holds(ideals[0][rows]):
                return (_design(aims[0], rows, ideals[0][rows]),)
        return _searched(Search(aims, region, progress), constraints, ideals)

    return strong_enough(solve, materials, constraints)


def revise(
    materials: Materials,
    amounts: Floats,
    constraints: Constraints = FREE,
    target: Floats | None = None,
    progress: Progress = silent,
) -> Design:
    """The least change to a formula that meets the constraints and comes nearest to the target.

    Without a target the formula keeps its smell. So: to shift it, give a target; to replace a
    material, make its `highest` 0; to make it cheaper or shorter, give `most_cost` or
    `most_materials`.
    """
    amounts = amounts / (amounts.sum() or 1.0)
    strengths = materials.strengths(amounts)
    if not strengths.sum() > 0:
        raise InputError("The formula has no material with a smell.")
    shares = strengths / strengths.sum()
    target = shares @ materials.profiles if target is None else target
    aim, region = _posed(materials, target, constraints, progress)
    aim = replace(aim, original=Original(amounts, shares, strengths.sum(), np.flatnonzero(amounts)))
    search = Search((aim,), region, progress)
    if unaided := search.started(_allowed(amounts, region)):
        search.toll += NEWCOMER * loss(unaided)
    return _searched(search, constraints, [amounts])[0]


def _posed(
    materials: Materials, target: Floats, constraints: Constraints, progress: Progress
) -> tuple[Aim, Region]:
    if not (materials.potency > 0).any():
        raise InputError("The palette has no material with a smell.")
    known = np.isfinite(materials.profiles.sum(axis=1) + materials.potency)
    if not known.all():
        raise InputError(f"{materials.names[np.argmin(known)]} has no profile or no strength.")
    if not np.isfinite(target).all():
        raise InputError("The target has no value for some descriptors.")
    region = region_of(constraints, len(materials.names))
    if region.most < 1:
        raise InputError("A formula needs at least one material.")
    if (region.lowest > region.highest).any():
        raise InputError(clash(materials.names, constraints, progress))
    sample = materials.profiles[:: 1 + len(materials.names) // 2000]
    return Aim(materials, target, float(row_lengths(sample - target).mean()) or 1.0), region


def _ideal(aim: Aim, region: Region, progress: Progress) -> Floats:
    """The amounts of the best blend, with no constraint but the choice and count of materials."""
    materials, amounts = aim.materials, np.zeros(len(region.lowest))
    rows = np.flatnonzero((materials.potency > 0) & (region.highest > 0))
    if not len(rows):
        return amounts
    profiles = materials.profiles if len(rows) == len(amounts) else materials.profiles[rows]
    shares = match_shares(profiles, aim.target, region.most, progress)
    found = (shares / materials.potency[rows]) ** (1 / materials.exponent)
    amounts[rows] = found / found.sum()
    return amounts


def _allowed(guess: Floats, region: Region) -> Floats:
    return np.clip(guess, region.lowest, region.highest)


def _searched(
    search: Search, constraints: Constraints, guesses: list[Floats]
) -> tuple[Design, ...]:
    region = search.region
    formula = any_formula(region)
    plain = None if formula is None else search.started(formula)
    if formula is None or plain is None:
        raise InputError(clash(search.aims[0].materials.names, constraints, search.progress))
    starts: list[Fits] = [plain]
    for guess in guesses:
        # Where the guess's own materials cannot meet the constraints, the plain formula's help.
        allowed = _allowed(guess, region)
        if fits := search.started(allowed) or search.started((allowed + formula) / 2):
            starts.append(fits)
    best = search.best(starts)
    return tuple(
        _design(aim, fit.rows, fit.amounts) for aim, fit in zip(search.aims, best, strict=True)
    )


def _design(aim: Aim, rows: Ints, amounts: Floats) -> Design:
    smell = aim.smell(rows, amounts)
    if not smell.shares.any():
        raise InputError("The constraints leave no material with a smell.")
    every = np.zeros((2, len(aim.materials.names)))
    every[:, rows] = amounts, smell.shares
    distance = float(np.linalg.norm(smell.profile - aim.target))
    return Design(every[0], every[1], smell.profile, distance)
