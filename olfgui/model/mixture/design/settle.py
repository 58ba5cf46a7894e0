"""The best amounts of a given few materials, by a short sequence of convex problems.

Strength is concave in the amount, so each step is taken in amount^exponent, where the smell is
nearly linear and 0 is within reach. The step is then put back onto the constraints, which are
linear in grams. Every formula on the way is therefore allowed, and better than the last.
"""

from dataclasses import dataclass

import numpy as np

from olfgui.model.mixture.design.aim import Aim, Smell
from olfgui.model.mixture.design.quadratic import quadratic_step
from olfgui.model.mixture.design.region import MARGIN, Part, Region
from olfgui.model.stats.arrays import Bools, Floats, Ints

PERFECT = 1e-16
"""A loss, or a gain, that is not worth another step."""


@dataclass(frozen=True, eq=False)
class Fit:
    rows: Ints
    amounts: Floats
    smell: Smell
    prices: Floats
    """What the loss would gain from one more unit of each of the region's loads."""
    balance: float
    """Likewise for the total amount."""


def settle(
    aim: Aim, region: Region, rows: Ints, guess: Floats, tolerance: float = 1e-4
) -> Fit | None:
    """A local optimum, without the materials that fall to 0. None if these are too few."""
    part = region.part(rows)
    amounts = part.nearest(guess)
    if amounts is None:
        return None
    smell = aim.smell(rows, amounts)
    prices, balance, damping = np.zeros(len(part.limits)), 0.0, 1e-4
    for _ in range(60):
        free = (amounts > 0) & (part.lowest < part.highest)
        if not free.any() or smell.loss < PERFECT or damping > 1e5:
            break
        step = _step(aim, part, rows, amounts, smell, free, prices @ part.loads + balance, damping)
        if step is None:
            damping *= 30
            continue
        proposed, promised, prices, balance = step
        enough = tolerance * smell.loss + PERFECT
        moved = part.nearest(proposed)
        after = smell if moved is None else aim.smell(rows, moved)
        gained = smell.loss - after.loss
        if moved is not None and gained > 0:
            amounts, smell = moved, after
        if promised < enough and (damping < 1e-3 or gained <= 0 or promised < enough / 100):
            break
        damping *= 0.1 if gained > 0.6 * promised else 1 if gained > 0.2 * promised else 8
        damping = max(damping, 1e-9)
    every = np.zeros(region.loads.shape[0])
    every[part.limits] = prices
    rows, amounts = rows[amounts > 0], amounts[amounts > 0]
    return Fit(rows, amounts, aim.smell(rows, amounts), every, balance)


def _step(
    aim: Aim,
    part: Part,
    rows: Ints,
    amounts: Floats,
    smell: Smell,
    free: Bools,
    costs: Floats,
    damping: float,
) -> tuple[Floats, float, Floats, float] | None:
    """The proposed amounts, the gain that they promise, and the constraints' multipliers."""
    now = amounts[free]
    power = np.where(aim.materials.potency[rows[free]] > 0, aim.materials.exponent, 1.0)
    # A move of `size` doubles amount^power. So a move is about a change in share, or in amount.
    size = np.maximum(np.hypot(smell.shares[free], now / power), 1e-9)
    slopes = aim.slopes(rows, amounts, smell)[:, free] / (power * size)
    mass = now / (power * size)
    bending = np.maximum(costs[free], 0) * mass * (1 / power - 1) / size
    curvature = slopes.T @ slopes + np.diag(bending + damping)
    slope, unit = smell.misses @ slopes, np.eye(len(now))
    lowest = part.lowest[free]
    if aim.original is not None:
        # One bold step must not lose a material of the original for good.
        dwindled = now < 1e-3 * aim.original.amounts[rows[free]]
        lowest = np.maximum(lowest, now / 10 * (~dwindled & (aim.original.amounts[rows[free]] > 0)))
    room = [
        np.maximum(1 - MARGIN - part.loads @ amounts, 0),
        size * ((part.highest[free] / now) ** power - 1),
        size * (1 - (lowest / now) ** power),
    ]
    sides = np.vstack([part.loads[:, free] * mass, unit, -unit])
    step = quadratic_step(curvature, slope, sides, np.concatenate(room), mass, 0.0)
    if step is None:
        return None
    factor = 1 + step.move / size
    proposed = amounts.copy()
    proposed[free] = now * np.where(factor > 1e-6, factor, 0.0) ** (1 / power)
    promised = -float(slope @ step.move + step.move @ curvature @ step.move / 2)
    return proposed, promised, step.prices[: len(part.limits)], step.balance
