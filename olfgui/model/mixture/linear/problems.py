"""The paper's problems. Smells add: a mixture is the weighted sum of its profiles."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import row_lengths


@dataclass(frozen=True, eq=False)
class LinearSolution:
    weights: Floats
    """Materials × odors, or materials × moments for a problem over time."""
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
) -> LinearSolution:
    """Equation 2: one small set of the dictionary's rows that cancels each row of `odors`.

    With `whites` it is equation 3, where any flat profile will do. `costs` multiply μ for each
    material. `start` is the weights of a similar problem, to be quicker.
    """
    from olfgui.model.mixture.linear.solver import sparse_weights  # SciPy is slow to import

    if not (np.isfinite(mu) and mu >= 0):
        raise InputError("The sparsity must be 0 or more.")
    if not (np.isfinite(np.vdot(dictionary, dictionary)) and np.isfinite(np.vdot(odors, odors))):
        raise InputError("A profile has a blank, or a value that is too large.")
    if whites:
        dictionary, odors = _centered(dictionary), _centered(odors)
    penalties = mu * (np.ones(len(dictionary)) if costs is None else costs)
    weights = sparse_weights(dictionary, odors, penalties, start, progress)
    used = weights.any(axis=1)
    residuals = odors + weights[used].T @ dictionary[used]
    objective = np.vdot(residuals, residuals) / 2 + penalties @ row_lengths(weights)
    return LinearSolution(weights, odors, residuals, float(objective))


def steer(
    dictionary: Floats,
    odor: Floats,
    target: Floats | float,
    mu: float,
    *,
    costs: Floats | None = None,
    start: Floats | None = None,
    progress: Progress = silent,
) -> LinearSolution:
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
    odors = _centered(odors) if whites else odors
    pulls = row_lengths(np.maximum(dictionary @ -odors.T, 0))
    return float(np.max(pulls if costs is None else pulls[costs > 0] / costs[costs > 0], initial=0))


def _centered(profiles: Floats) -> Floats:
    """The nearest flat profile is the mean, so equation 3 is equation 2 without the means."""
    return profiles - profiles.mean(axis=1, keepdims=True)


def between_key_frames(moments: Floats, frames: Floats) -> Floats:
    """A profile for each whole moment from the first key frame to the last, by straight lines."""
    if (np.diff(moments) <= 0).any():
        raise InputError("Each key frame must come later than the one before.")
    every = np.arange(moments[0], moments[-1] + 1)
    return np.column_stack([np.interp(every, moments, column) for column in frames.T])


def update_weights(
    dictionary: Floats, weights: Floats, away: Floats, mu: float, step: float = np.inf
) -> Floats:
    """Equation 9, where `away` is the odor less the target and J is the sum of the weights.

    As printed, too large a step η makes a weight negative or diverges. So the step is cut to the
    one that gains most, and to one that leaves a tenth of every weight.
    """
    slope = dictionary @ (away + weights @ dictionary) + mu
    change = 2 * weights * slope
    bending = float(np.sum((change @ dictionary) ** 2))
    best = change @ slope / bending if bending else np.inf
    safe = 0.45 / slope.max() if slope.max() > 0 else np.inf
    return weights - min(step, best, safe) * change if change.any() else weights


def adapt(
    dictionary: Floats,
    odors: Floats,
    mu: float,
    *,
    target: Floats | float = 0.0,
    step: float = np.inf,
    updates: int = 20,
    progress: Progress = silent,
) -> LinearSolution:
    """Follow a changing odor, a row per moment, with `updates` of equation 9 at each."""
    away = odors - target
    # The update multiplies, so a weight of 0 would never come back: each keeps a trace.
    trace = 1e-3 * np.abs(away).max() / (np.abs(dictionary).max(initial=0) or 1.0)
    weights, now = np.zeros((len(dictionary), len(away))), np.zeros(len(dictionary))
    for moment, odor in enumerate(away if len(dictionary) else ()):
        progress(moment / len(away), "Following the odor")
        now = np.maximum(now, trace)
        for _ in range(updates):
            now = update_weights(dictionary, now, odor, mu, step)
        weights[:, moment] = now
    residuals = away + weights.T @ dictionary
    objective = np.vdot(residuals, residuals) / 2 + mu * weights.sum()
    return LinearSolution(weights, away, residuals, float(objective))


def smell_track(dictionary: Floats, wanted: Floats, retention: float, mu: float) -> LinearSolution:
    """What to release at each moment, so that the air follows `wanted`, a row per moment.

    The air keeps the part `retention` of what it held a moment before. The whole track is planned
    at once, so a note is held back where it would linger into the next.
    """
    from olfgui.model.mixture.linear.convex import lingering, solve_weights

    if not 0 <= retention < 1:
        raise InputError("The part that lingers must be 0 or more, and less than 100%.")
    released, size = np.zeros((len(wanted), len(dictionary))), np.abs(wanted).max()
    if dictionary.any() and size:
        released = solve_weights(
            lingering(dictionary / size, wanted / size, retention, mu / size**2)
        )
        released[released < 1e-6 * released.max()] = 0
    ages = np.subtract.outer(np.arange(len(wanted)), np.arange(len(wanted)))
    residuals = np.tril(retention ** np.abs(ages)) @ released @ dictionary - wanted
    objective = np.vdot(residuals, residuals) + mu * released.sum()
    return LinearSolution(released.T, -wanted, residuals, float(objective))
