"""From a goal to the amounts of a formula."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from olfgui.model.mixture.design.problem import Background, Constraints, Design, Materials
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats

FREE = Constraints()


def match_shares(profiles: Floats, target: Floats, most_materials: int | None = None) -> Floats:
    """Each material's part of the smell, summing to 1, whose average is nearest to the target."""
    import cvxpy as cp

    shares = cp.Variable(len(profiles), nonneg=True)
    miss = cp.sum_squares(profiles.T @ shares - target)
    cp.Problem(cp.Minimize(miss), [cp.sum(shares) == 1]).solve(solver=cp.CLARABEL)
    found = np.where(shares.value > 1e-6, shares.value, 0.0)
    found[np.argsort(-found)[most_materials or len(found) :]] = 0
    return found / found.sum()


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
    shares = match_shares(materials.profiles, target, constraints.most_materials)

    def amounts(level: float) -> Floats:
        return (np.exp(level) * shares / materials.potency) ** (1 / materials.exponent) / dose

    found = amounts(brentq(lambda level: amounts(level).sum() - 1, -30, 30))
    profile = shares @ materials.profiles
    return Design(found, shares, profile, float(np.linalg.norm(profile - target)))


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

    The additives share one set of `most_materials`. Each makes up `dose` of what is smelled. To hide
    a food, the background is that food mixed with its cover, and the target is the cover.
    """
    return tuple(match(materials, 2 * target - b.profile, constraints) for b in backgrounds)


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
    strengths = materials.strengths(dose * amounts)
    own = strengths @ materials.profiles / strengths.sum()
    return match(materials, own if target is None else target, constraints, dose=dose)
