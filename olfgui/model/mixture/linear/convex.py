"""The paper's problems in cvxpy. Arrays have a row for each material, odor or moment.

The tests hold the fast solver to these, and it falls back on them if it stalls.
"""

from contextlib import suppress

import cvxpy as cp
import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats


def cancellation(
    dictionary: Floats, odors: Floats, mu: float | Floats, whites: bool = False
) -> cp.Problem:
    """Equation 2, or 3 with `whites`. μ may differ by material. Weights are materials × odors."""
    weights = cp.Variable((len(dictionary), len(odors)), "weights", nonneg=True)
    left = odors + weights.T @ dictionary
    if whites:
        left -= cp.Variable((len(odors), 1)) @ np.ones((1, odors.shape[1]))
    penalty = cp.sum(cp.multiply(mu, cp.norm(weights, 2, axis=1)))
    return cp.Problem(cp.Minimize(cp.sum_squares(left) / 2 + penalty))


def filtering(
    dictionary: Floats, odor: Floats, target: Floats | float, mu: float, costs: Floats
) -> cp.Problem:
    """Equation 8. With equal costs, the penalty is one for sparsity.

    With a target of 0 it hides a food: equation 6, or 7 if the dictionary's rows are ingredients,
    each its concentrations @ the compounds' profiles.
    """
    weights = cp.Variable(len(dictionary), "weights", nonneg=True)
    left = odor + weights @ dictionary - target
    return cp.Problem(cp.Minimize(cp.sum_squares(left) + mu * costs @ weights))


def lingering(dictionary: Floats, wanted: Floats, retention: float, mu: float) -> cp.Problem:
    """Equation 8 at every moment, where the air keeps a part of what it held a moment before.

    The weights are what to release: moments × materials.
    """
    released = cp.Variable((len(wanted), len(dictionary)), "weights", nonneg=True)
    air = cp.Variable(released.shape)
    # The sum of squares is written out, so that its size does not grow with the descriptors.
    gram = cp.psd_wrap(dictionary @ dictionary.T)
    squares = cp.sum([cp.quad_form(air[moment], gram) for moment in range(len(wanted))])
    miss = squares - 2 * cp.sum(cp.multiply(wanted @ dictionary.T, air))
    lingers = air == released + retention * np.eye(len(wanted), k=-1) @ air
    return cp.Problem(cp.Minimize(miss + mu * cp.sum(released)), [lingers])


def solve_weights(problem: cp.Problem) -> Floats:
    with suppress(cp.SolverError):
        problem.solve(solver=cp.CLARABEL, max_threads=1)
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise InputError(
            "The solver found no answer. Check that the profiles and the odors are on one scale."
        )
    return np.maximum(problem.var_dict["weights"].value, 0)
