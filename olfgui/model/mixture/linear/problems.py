"""The paper's problems at one moment. Smells add: a mixture is the weighted sum of its profiles."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.linear.solver import sparse_weights
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import row_lengths


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    """Materials × odors."""
    before: Floats
    """Odors × descriptors: how far each odor is from its goal with nothing added."""
    residuals: Floats
    """The same with the additive."""
    objective: float

    @property
    def used(self) -> Ints:
        """The materials with a weight, the most used first."""
        rows = np.flatnonzero(self.weights.any(axis=1))
        return rows[np.argsort(-row_lengths(self.weights[rows]), kind="stable")]

    @property
    def left(self) -> float:
        """The residual's norm, as a part of what it was."""
        return float(np.linalg.norm(self.residuals) / (np.linalg.norm(self.before) or 1.0))


def cancel(
    dictionary: Floats,
    odors: Floats,
    mu: float,
    *,
    whites: bool = False,
    costs: Floats | None = None,
    start: Floats | None = None,
    progress: Progress = silent,
) -> Solution:
    """Equation 2: one small set of the dictionary's rows that cancels each row of `odors`.

    With `whites` it is equation 3, where any flat profile will do. `costs` multiply μ for each
    material. `start` is the weights of a similar problem, to be quicker.
    """
    if not (np.isfinite(mu) and mu >= 0):
        raise InputError("The sparsity must be 0 or more.")
    if not (np.isfinite(np.vdot(dictionary, dictionary)) and np.isfinite(np.vdot(odors, odors))):
        raise InputError("A profile has a blank, or a value that is too large.")
    if whites:
        dictionary, odors = _apart_from_white(dictionary), _apart_from_white(odors)
    penalties = mu * (np.ones(len(dictionary)) if costs is None else costs)
    weights = sparse_weights(dictionary, odors, penalties, start, progress)
    used = weights.any(axis=1)
    residuals = odors + weights[used].T @ dictionary[used]
    objective = np.vdot(residuals, residuals) / 2 + penalties @ row_lengths(weights)
    return Solution(weights, odors, residuals, float(objective))


def steer(
    dictionary: Floats,
    odor: Floats,
    target: Floats | float,
    mu: float,
    *,
    costs: Floats | None = None,
    start: Floats | None = None,
    progress: Progress = silent,
) -> Solution:
    """Equation 8: the additive that turns an odor into the target.

    The penalty is the sum of the weights, or of weights × `costs`. With a target of 0 this hides a
    food: equation 6 if the dictionary's rows are compounds, and 7 if they are ingredients.
    """
    # These equations have no ½ before the squares.
    away = (odor - target)[None]
    half = cancel(dictionary, away, mu / 2, costs=costs, start=start, progress=progress)
    return replace(half, objective=2 * half.objective)


def silencing_mu(
    dictionary: Floats, odors: Floats, whites: bool = False, costs: Floats | None = None
) -> float:
    """The least μ at which `cancel` uses no material that has a cost."""
    odors = _apart_from_white(odors) if whites else odors
    pulls = row_lengths(np.maximum(dictionary @ -odors.T, 0))
    return float(np.max(pulls if costs is None else pulls[costs > 0] / costs[costs > 0], initial=0))


def _apart_from_white(profiles: Floats) -> Floats:
    """The nearest flat profile is the mean, so equation 3 is equation 2 without the means."""
    return profiles - profiles.mean(axis=1, keepdims=True)
