"""Keeping a formula from being needlessly weak.

For a weak bottle to have even a small part of the smell, everything else must be a trace in it. The
best fit can thus be a formula that is nearly all that bottle, and hardly smells.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.design.problem import Constraints, Design, Materials

WEAK = 0.5
"""A formula with less than this part of the strength of the median material."""
PRICE = 0.15
"""A formula with a tenth of that material's strength must be a quarter nearer to its target."""

Designs = tuple[Design, ...]


def strong_enough(
    solve: Callable[[Constraints], Designs], materials: Materials, given: Constraints
) -> Designs:
    """Solve again without the weakest bottles, and keep them only if they earn it."""
    best = found = solve(given)
    alone = materials.potency
    offered = (alone > 0) & (True if given.highest is None else given.highest != 0)
    optional = offered & (True if given.lowest is None else ~(given.lowest > 0))
    if not optional.any():
        return best
    usual = float(np.median(alone[offered]))

    def strength(design: Design) -> float:
        return float(materials.strengths(design.amounts).sum()) or 1e-100

    def score(designs: Designs) -> float:
        return sum((d.distance * (1 + usual / strength(d)) ** PRICE) ** 2 for d in designs)

    for _ in range(4):
        weakest = min(found, key=strength)
        culprits = weakest.amounts * (optional & (alone < WEAK * usual))
        if strength(weakest) >= WEAK * usual or not culprits.any():
            break
        left_out = optional & (alone <= min(2 * alone[np.argmax(culprits)], WEAK * usual))
        kept = np.nan if given.highest is None else given.highest
        try:
            found = solve(replace(given, highest=np.where(left_out, 0.0, kept)))
        except InputError:
            break  # The constraints need them.
        best = min(best, found, key=score)
    return best
