"""The paper's problems in cvxpy. Arrays have a row for each material, odor or moment."""

import cvxpy as cp
import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats


def cancellation(dictionary: Floats, odors: Floats, penalties: Floats) -> Floats:
    """Equation 2, with a μ for each material. The weights are materials × odors."""
    weights = cp.Variable((len(dictionary), len(odors)), nonneg=True)
    left = odors + weights.T @ dictionary
    _solve(cp.sum_squares(left) / 2 + penalties @ cp.norm(weights, 2, axis=1))
    return np.maximum(weights.value, 0)


def lingering(dictionary: Floats, wanted: Floats, kept: float, mu: float) -> Floats:
    """Equation 8 at every moment, where the air keeps a part of what it held a moment before.

    The result is what to release: moments × materials.
    """
    air = cp.Variable((len(wanted), len(dictionary)))
    released = air - kept * np.eye(len(wanted), k=-1) @ air
    # The sum of squares is written out, so that its size does not grow with the descriptors.
    gram = cp.psd_wrap(dictionary @ dictionary.T)
    squares = cp.sum([cp.quad_form(air[moment], gram) for moment in range(len(wanted))])
    miss = squares - 2 * cp.sum(cp.multiply(wanted @ dictionary.T, air))
    _solve(miss + mu * cp.sum(released), released >= 0)
    return np.maximum(released.value, 0)


def _solve(objective: cp.Expression, *constraints: cp.Constraint) -> None:
    problem = cp.Problem(cp.Minimize(objective), list(constraints))
    try:
        problem.solve(solver=cp.CLARABEL, max_threads=1)
    except cp.SolverError as error:
        raise InputError(_FAILED) from error
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise InputError(_FAILED)


_FAILED = "The solver found no answer. Check that the profiles and the odors are on one scale."
