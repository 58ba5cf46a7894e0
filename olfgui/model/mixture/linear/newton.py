"""One proximal step of equation 2 on a working set, by Newton's method on its dual.

This is the semismooth Newton augmented Lagrangian method of Li, Sun and Toh. Its dual variable is
the smell that is left, so equal or dependent materials do it no harm.
"""

import numpy as np
from scipy.linalg import qr
from scipy.linalg.blas import dsyrk, dtrsm
from scipy.linalg.lapack import dpotrf, dpotrs

from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.nonnegative import row_lengths

MOST_STEPS = 30


def proximal_step(
    dictionary: Floats,
    odors: Floats,
    penalties: Floats,
    weights: Floats,
    left: Floats,
    reach: float,
) -> tuple[Floats, Floats, int]:
    """Minimize the objective plus ‖new − weights‖² / (2 · reach).

    `left` is a guess at the smell that is left. Returns the new weights, that smell, and the
    number of Newton steps.
    """
    thresholds = reach * penalties

    def shrunk(pushed: Floats) -> tuple[Floats, Floats]:
        positive = np.maximum(pushed, 0)
        kept = np.maximum(1 - thresholds / np.maximum(row_lengths(positive), 1e-300), 0)
        return positive * kept[:, None], kept

    pushed = weights - reach * (dictionary @ left.T)
    new, kept = shrunk(pushed)
    for steps in range(MOST_STEPS):
        slope = left - odors - new.T @ dictionary
        if np.linalg.norm(slope) <= max(0.1 * np.linalg.norm(new - weights) / reach**0.5, 1e-14):
            return new, left, steps
        direction = _direction(dictionary, new, kept, reach, slope)
        push = -reach * (dictionary @ direction.T)
        start, along = np.vdot(slope, direction), np.vdot(left - odors, direction)
        squared = np.vdot(direction, direction)
        # The dual is convex along the line, so bisection on its derivative finds a good length.
        # Its value would be lost in rounding long before.
        length, short, long = 1.0, 0.0, 1.0
        for _ in range(40):
            new, kept = shrunk(pushed + length * push)
            rise = along + length * squared + np.vdot(new, push) / reach
            if abs(rise) <= -0.3 * start or (length == 1 and rise < 0):
                break
            short, long = (length, long) if rise < 0 else (short, length)
            length = (short + long) / 2 if short else long / 4
        left, pushed = left + length * direction, pushed + length * push
    return new, left, MOST_STEPS


def _direction(
    dictionary: Floats, new: Floats, kept: Floats, reach: float, slope: Floats
) -> Floats:
    used = kept > 0
    if not used.any():
        return -slope
    rows, new, kept = dictionary[used], new[used], kept[used]
    if len(rows) > 0.6 * rows.shape[1]:
        return _solved(rows, new, kept, reach, slope)
    # Outside the span of the materials in use, the Hessian is the identity.
    span, reduced = qr(rows.T, mode="economic", check_finite=False)
    inside = slope @ span
    return (_solved(reduced.T, new, kept, reach, inside) + inside) @ span.T - slope


def _solved(rows: Floats, new: Floats, kept: Floats, reach: float, slope: Floats) -> Floats:
    """The Hessian is a block for each odor plus a term for each material: Woodbury's identity."""
    units = new / row_lengths(new)[:, None] * np.sqrt(reach * (1 - kept))[:, None]
    coupling, across, halves = np.eye(len(rows)), np.zeros(len(rows)), []
    for unit, positive, own in zip(units.T, new.T > 0, slope, strict=True):
        if not (places := np.flatnonzero(positive)).size:
            halves.append((np.eye(len(own)), np.zeros((len(own), 0)), own, places))
            continue
        block = dsyrk(reach, rows[places].T * np.sqrt(kept[places]))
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
