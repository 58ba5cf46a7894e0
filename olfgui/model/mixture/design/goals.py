"""From a goal to the amounts of a formula."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from olfgui.model.errors import InputError
from olfgui.model.mixture.design.aim import Aim, Original
from olfgui.model.mixture.design.clash import any_formula, clash
from olfgui.model.mixture.design.problem import Background, Constraints, Design, Materials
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
    *,
    dose: float = 1.0,
    progress: Progress = silent,
) -> Design:
    """The formula that smells most like the target.

    `dose` is the fraction of the finished product that the formula makes up: strengths are taken at
    `dose × amount`. An impossible request raises an `InputError` that names what clashes.
    """

    def solve(constraints: Constraints) -> tuple[Design, ...]:
        aim, region = _posed(materials, target, constraints, dose, progress)
        ideal = _ideal(aim, region, progress)
        rows = np.flatnonzero(ideal)
        if (ideal >= region.lowest).all() and len(rows) and region.part(rows).holds(ideal[rows]):
            return (_design(aim, rows, ideal[rows]),)
        return _searched(Search((aim,), region, progress), constraints, [ideal])

    return strong_enough(solve, materials, constraints, dose)[0]


def mask(
    materials: Materials,
    backgrounds: Sequence[Background],
    target: Floats,
    constraints: Constraints = FREE,
    *,
    dose: float = 1.0,
    progress: Progress = silent,
) -> tuple[Design, ...]:
    """For each background, the additive that brings it nearest to the target.

    The additives share one set of `most_materials`. Each makes up `dose` of what is smelled. To
    hide a food, the background is that food mixed with its cover, and the target is the cover.
    The target may also have a row for each background.
    """
    if not backgrounds:
        raise InputError("Choose at least one smell to mask.")
    if not all(np.isfinite(smell.profile).all() and smell.strength >= 0 for smell in backgrounds):
        raise InputError("A smell to mask has no complete profile, or no strength.")
    targets = np.broadcast_to(target, (len(backgrounds), target.shape[-1]))

    def solve(constraints: Constraints) -> tuple[Design, ...]:
        aim, region = _posed(materials, targets.mean(axis=0), constraints, dose, progress)
        aims = tuple(
            replace(aim, background=background, target=own)
            for background, own in zip(backgrounds, targets, strict=True)
        )
        search = Search(aims, region, progress)
        distinct = aims[:3] if target.ndim > 1 else aims[:1]
        return _searched(search, constraints, [_ideal(aim, region, progress) for aim in distinct])

    return strong_enough(solve, materials, constraints, dose)


def revise(
    materials: Materials,
    amounts: Floats,
    constraints: Constraints = FREE,
    target: Floats | None = None,
    *,
    dose: float = 1.0,
    progress: Progress = silent,
) -> Design:
    """The least change to a formula that meets the constraints and comes nearest to the target.

    Without a target the formula keeps its smell. So: to shift it, give a target; to replace a
    material, make its `highest` 0; to make it cheaper or shorter, give `most_cost` or
    `most_materials`.
    """
    amounts = amounts / (amounts.sum() or 1.0)
    strengths = materials.strengths(dose * amounts)
    if not strengths.sum() > 0:
        raise InputError("The formula has no material with a smell.")
    shares = strengths / strengths.sum()
    target = shares @ materials.profiles if target is None else target
    aim, region = _posed(materials, target, constraints, dose, progress)
    aim = replace(aim, original=Original(amounts, shares, strengths.sum(), np.flatnonzero(amounts)))
    search = Search((aim,), region, progress)
    if unaided := search.started(_allowed(amounts, region)):
        search.toll += NEWCOMER * loss(unaided)
    return _searched(search, constraints, [amounts])[0]


def _posed(
    materials: Materials, target: Floats, constraints: Constraints, dose: float, progress: Progress
) -> tuple[Aim, Region]:
    if not (materials.potency > 0).any():
        raise InputError("The palette has no material with a smell.")
    known = np.isfinite(materials.profiles.sum(axis=1) + materials.potency + materials.exponent)
    if not known.all():
        raise InputError(f"{materials.names[np.argmin(known)]} has no profile or no strength.")
    if not np.isfinite(target).all():
        raise InputError("The target has no value for some descriptors.")
    if not dose > 0:
        raise InputError("The dose must be above 0.")
    region = region_of(constraints, len(materials.names))
    if region.most < 1:
        raise InputError("A formula needs at least one material.")
    if (region.lowest > region.highest).any():
        raise InputError(clash(materials.names, constraints, progress))
    sample = materials.profiles[:: 1 + len(materials.names) // 2000]
    return Aim(materials, target, dose, float(row_lengths(sample - target).mean()) or 1.0), region


def _ideal(aim: Aim, region: Region, progress: Progress) -> Floats:
    """The amounts of the best blend, with no constraint but the choice and count of materials."""
    materials, amounts = aim.materials, np.zeros(len(region.lowest))
    rows = np.flatnonzero((materials.potency > 0) & (region.highest > 0))
    if not len(rows):
        return amounts
    profiles = materials.profiles if len(rows) == len(amounts) else materials.profiles[rows]
    shares = match_shares(profiles, aim.target, region.most, progress)
    rows, shares = rows[shares > 0], shares[shares > 0]
    ceiling = np.inf if materials.ceiling is None else materials.ceiling[rows]

    def at(level: float) -> Floats:
        strengths = np.exp(level) * shares
        rising = strengths / np.maximum(1 - strengths / ceiling, 1e-300)
        logs = np.log(rising / materials.potency[rows]) / materials.exponent[rows]
        return np.exp(np.minimum(logs - np.log(aim.dose), 1.0))

    # At the overall strength where the first material would fill the formula, the sum is past 1.
    top = float(np.log(np.min(materials.strengths(np.full(len(rows), aim.dose), rows) / shares)))
    with np.errstate(over="ignore"):
        found = at(brentq(lambda level: at(level).sum() - 1, top - 100, top + 1e-6, xtol=1e-14))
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
    if not smell.shares.any() and aim.background is None:
        raise InputError("The constraints leave no material with a smell.")
    every = np.zeros((2, len(aim.materials.names)))
    every[:, rows] = amounts, smell.shares
    distance = float(np.linalg.norm(smell.profile - aim.target))
    return Design(every[0], every[1], smell.profile, distance)
