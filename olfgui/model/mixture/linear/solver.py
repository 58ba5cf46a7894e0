"""Equation 2 on a working set that is grown by the optimality conditions.

A material belongs in the answer only if its correlation with the residual exceeds its penalty. The
same correlations bound the best objective, so every answer comes with proof of its accuracy.

Each proximal step is the semismooth Newton augmented Lagrangian method of Li, Sun and Toh. Its dual
variable is the residual, so equal or dependent materials do it no harm.
"""

from itertools import count

import numpy as np
from scipy.linalg import qr
from scipy.linalg.blas import dsyrk, dtrsm
from scipy.linalg.lapack import dpotrf, dpotrs

from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.nonnegative import largest, nonnegative_fit, row_lengths

ACCURACY = 1e-9
"""The greatest distance from the best objective, as a part of it."""
ROUNDING = 1e-13
MOST_ROUNDS = 80
ENTERING = 60
MOST_NEWTON_STEPS = 30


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
    residual = odors + (weights[working].T / lengths[working]) @ dictionary[working]
    # With too short a step, a small penalty would not thin out the working set.
    step_size = max(10.0 if start is None else 1000.0, 0.01 / float(np.median(penalties)))
    for iteration in count():
        used = working[weights[working].any(axis=1)]
        actual = odors + (weights[used].T / lengths[used]) @ dictionary[used]
        objective = np.vdot(actual, actual) / 2 + penalties[used] @ row_lengths(weights[used])
        correlations = row_lengths(np.maximum(dictionary @ -residual.T, 0)) / lengths
        gap = objective - _dual_bound(
            odors, residual, float(np.max((correlations - 10 * ROUNDING) / penalties))
        )
        if gap <= ACCURACY * objective + ROUNDING**1.5:
            break
        progress(float(np.clip(np.log(gap / objective) / np.log(ACCURACY), 0, 1)), "Solving")
        excess = correlations - penalties
        excess[used] = -np.inf
        stalled = iteration >= MOST_ROUNDS
        if stalled:
            excess[working] = -np.inf
        entering = largest(excess, max(ENTERING, len(used) // 2), 0.0 if stalled else -np.inf)
        if iteration > MOST_ROUNDS and not len(entering):
            break
        working = np.union1d(working if stalled else used, entering)
        rows = dictionary[working] / lengths[working, None]
        if stalled:
            weights[working] = _solve_with_cvxpy(rows, odors, penalties[working], objective)
            residual = odors + weights[working].T @ rows
            continue
        step_size = min(step_size, 1e11)
        weights[working], residual, steps = proximal_step(
            rows, odors, penalties[working], weights[working], residual, step_size
        )
        crowded = np.count_nonzero(excess > 0) > len(entering)
        step_size *= 0.3 if steps == MOST_NEWTON_STEPS else 1 if steps > 10 else 2 if crowded else 5
    return weights * (size / lengths[:, None])


def _dual_bound(odors: Floats, residual: Floats, overshoot: float) -> float:
    """The dual objective at the best multiple of the residual that is dual feasible."""
    along, squared = float(np.vdot(odors, residual)), float(np.vdot(residual, residual))
    scale = min(max(along, 0) / (squared or 1.0), 1 / overshoot if overshoot > 0 else np.inf)
    return scale * along - scale**2 * squared / 2


def _solve_with_cvxpy(rows: Floats, odors: Floats, penalties: Floats, objective: float) -> Floats:
    """An interior-point method is slower, but is not stalled by a nearly singular problem."""
    from olfgui.model.mixture.linear.convex import cancellation, solve_weights

    scale = 1 / np.sqrt(objective)
    weights = solve_weights(cancellation(rows, scale * odors, scale * penalties)) / scale
    return np.where(weights > 1e-9 * weights.max(), weights, 0.0)


def proximal_step(
    dictionary: Floats,
    odors: Floats,
    penalties: Floats,
    weights: Floats,
    residual: Floats,
    step_size: float,
) -> tuple[Floats, Floats, int]:
    """Minimize the objective plus ‖new − weights‖² / (2 · step_size).

    `residual` is a guess at the smell that is left. Returns the new weights, that smell, and the
    number of Newton steps.
    """
    thresholds = step_size * penalties

    def shrunk(pushed: Floats) -> tuple[Floats, Floats]:
        positive = np.maximum(pushed, 0)
        shrinkage = np.maximum(1 - thresholds / np.maximum(row_lengths(positive), 1e-300), 0)
        return positive * shrinkage[:, None], shrinkage

    pushed = weights - step_size * (dictionary @ residual.T)
    new, shrinkage = shrunk(pushed)
    for steps in range(MOST_NEWTON_STEPS):
        gradient = residual - odors - new.T @ dictionary
        if np.linalg.norm(gradient) <= max(
            0.1 * np.linalg.norm(new - weights) / step_size**0.5, 1e-14
        ):
            return new, residual, steps
        direction = _newton_direction(dictionary, new, shrinkage, step_size, gradient)
        push = -step_size * (dictionary @ direction.T)
        start, along = np.vdot(gradient, direction), np.vdot(residual - odors, direction)
        squared = np.vdot(direction, direction)
        # The dual is convex along the line, so bisection on its derivative finds a good length.
        # Its value would be lost in rounding long before.
        length, short, long = 1.0, 0.0, 1.0
        for _ in range(40):
            new, shrinkage = shrunk(pushed + length * push)
            rise = along + length * squared + np.vdot(new, push) / step_size
            if abs(rise) <= -0.3 * start or (length == 1 and rise < 0):
                break
            short, long = (length, long) if rise < 0 else (short, length)
            length = (short + long) / 2 if short else long / 4
        residual, pushed = residual + length * direction, pushed + length * push
    return new, residual, MOST_NEWTON_STEPS


def _newton_direction(
    dictionary: Floats, new: Floats, shrinkage: Floats, step_size: float, gradient: Floats
) -> Floats:
    used = shrinkage > 0
    if not used.any():
        return -gradient
    rows, new, shrinkage = dictionary[used], new[used], shrinkage[used]
    if len(rows) > 0.6 * rows.shape[1]:
        return _solve_newton_system(rows, new, shrinkage, step_size, gradient)
    # Outside the span of the materials in use, the Hessian is the identity.
    span, reduced = qr(rows.T, mode="economic", check_finite=False)
    inside = gradient @ span
    return (
        _solve_newton_system(reduced.T, new, shrinkage, step_size, inside) + inside
    ) @ span.T - gradient


def _solve_newton_system(
    rows: Floats, new: Floats, shrinkage: Floats, step_size: float, gradient: Floats
) -> Floats:
    """The Hessian is a block for each odor plus a term for each material: Woodbury's identity."""
    units = new / row_lengths(new)[:, None] * np.sqrt(step_size * (1 - shrinkage))[:, None]
    coupling, across, halves = np.eye(len(rows)), np.zeros(len(rows)), []
    for unit, positive, own in zip(units.T, new.T > 0, gradient, strict=True):
        if not (places := np.flatnonzero(positive)).size:
            halves.append((np.eye(len(own)), np.zeros((len(own), 0)), own, places))
            continue
        block = dsyrk(step_size, rows[places].T * np.sqrt(shrinkage[places]))
        block.flat[:: len(block) + 1] += 1
        factor = dpotrf(block, overwrite_a=True, clean=False)[0]
        solved = dtrsm(
            1.0, factor, np.vstack([rows[places] * unit[places, None], own]).T, trans_a=1
        )
        terms, half = solved[:, :-1], solved[:, -1]
        coupling[np.ix_(places, places)] += terms.T @ terms
        across[places] += half @ terms
        halves.append((factor, terms, half, places))
    shared = dpotrs(dpotrf(coupling)[0], across)[0]
    return np.array(
        [
            dtrsm(1.0, factor, (terms @ shared[places] - half)[:, None])[:, 0]
            for factor, terms, half, places in halves
        ]
    )
