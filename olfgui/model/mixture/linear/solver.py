"""Equation 2 on a working set that is grown by the optimality conditions.

A material belongs in the answer only if its pull on the smell that is left exceeds its penalty. The
same pulls give a bound on the best objective, so every answer comes with proof of its accuracy.
"""

from itertools import count

import numpy as np

from olfgui.model.mixture.linear.newton import MOST_STEPS, proximal_step
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.nonnegative import largest, nonnegative_fit, row_lengths

ACCURACY = 1e-9
"""The greatest distance from the best objective, as a part of it."""
ROUNDING = 1e-13
MOST_ROUNDS = 80
ENTERING = 60


def sparse_weights(
    dictionary: Floats,
    odors: Floats,
    penalties: Floats,
    start: Floats | None = None,
    progress: Progress = silent,
) -> Floats:
    """Weights ≥ 0 that minimize ½‖odors + weightsᵀ·dictionary‖² + Σ penalty·‖row of weights‖."""
    size = float(np.linalg.norm(odors))
    if not penalties.any() or not size:
        return np.column_stack([nonnegative_fit(dictionary, -odor) for odor in odors])
    # The materials and the odors are scaled to length 1, which makes the tolerances absolute.
    lengths = row_lengths(dictionary)
    lengths[lengths == 0] = 1.0
    odors, penalties = odors / size, np.maximum(penalties / (lengths * size), ROUNDING)
    weights = np.zeros((len(dictionary), len(odors))) if start is None else start / size
    weights *= lengths[:, None]
    working = np.flatnonzero(weights.any(axis=1))
    left = odors + (weights[working].T / lengths[working]) @ dictionary[working]
    # With too short a reach, a small penalty would not thin out the working set.
    reach = max(10.0 if start is None else 1000.0, 0.01 / float(np.median(penalties)))
    for turn in count():
        used = working[weights[working].any(axis=1)]
        actual = odors + (weights[used].T / lengths[used]) @ dictionary[used]
        objective = np.vdot(actual, actual) / 2 + penalties[used] @ row_lengths(weights[used])
        pulls = row_lengths(np.maximum(dictionary @ -left.T, 0)) / lengths
        gap = objective - _bound(odors, left, float(np.max((pulls - 10 * ROUNDING) / penalties)))
        if gap <= ACCURACY * objective + ROUNDING**1.5:
            break
        progress(float(np.clip(np.log(gap / objective) / np.log(ACCURACY), 0, 1)), "Solving")
        excess = pulls - penalties
        excess[used] = -np.inf
        stalled = turn >= MOST_ROUNDS
        if stalled:
            excess[working] = -np.inf
        entering = largest(excess, max(ENTERING, len(used) // 2), 0.0 if stalled else -np.inf)
        if turn > MOST_ROUNDS and not len(entering):
            break
        working = np.union1d(working if stalled else used, entering)
        rows = dictionary[working] / lengths[working, None]
        if stalled:
            weights[working] = _as_stated(rows, odors, penalties[working], objective)
            left = odors + weights[working].T @ rows
            continue
        reach = min(reach, 1e11)
        weights[working], left, steps = proximal_step(
            rows, odors, penalties[working], weights[working], left, reach
        )
        crowded = np.count_nonzero(excess > 0) > len(entering)
        reach *= 0.3 if steps == MOST_STEPS else 1 if steps > 10 else 2 if crowded else 5
    return weights * (size / lengths[:, None])


def _bound(odors: Floats, left: Floats, overshoot: float) -> float:
    """The dual objective at the best multiple of `left` that pulls no material past its penalty."""
    along, squared = float(np.vdot(odors, left)), float(np.vdot(left, left))
    scale = min(max(along, 0) / (squared or 1.0), 1 / overshoot if overshoot > 0 else np.inf)
    return scale * along - scale**2 * squared / 2


def _as_stated(rows: Floats, odors: Floats, penalties: Floats, objective: float) -> Floats:
    """An interior-point method is slower, but is not stalled by a nearly singular problem."""
    from olfgui.model.mixture.linear.statement import best_weights, cancellation

    scale = 1 / np.sqrt(objective)
    weights = best_weights(cancellation(rows, scale * odors, scale * penalties)) / scale
    return np.where(weights > 1e-9 * weights.max(), weights, 0.0)
