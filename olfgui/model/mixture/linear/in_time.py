"""The paper's problems over time. The weights of a `Solution` are materials × moments here."""

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.linear.problems import Solution
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats


def between_key_frames(moments: Floats, frames: Floats) -> Floats:
    """A profile for each whole moment from the first key frame to the last, by straight lines."""
    if (np.diff(moments) <= 0).any():
        raise InputError("Each key frame must come later than the one before.")
    every = np.arange(moments[0], moments[-1] + 1)
    return np.column_stack([np.interp(every, moments, column) for column in frames.T])


def update(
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
) -> Solution:
    """Follow a changing odor, a row per moment, with `updates` of equation 9 at each."""
    away = odors - target
    # The update multiplies, so a weight of 0 would never come back: each keeps a trace.
    trace = 1e-3 * np.abs(away).max() / (np.abs(dictionary).max(initial=0) or 1.0)
    weights, now = np.zeros((len(dictionary), len(away))), np.zeros(len(dictionary))
    for moment, odor in enumerate(away if len(dictionary) else ()):
        progress(moment / len(away), "Following the odor")
        now = np.maximum(now, trace)
        for _ in range(updates):
            now = update(dictionary, now, odor, mu, step)
        weights[:, moment] = now
    residuals = away + weights.T @ dictionary
    objective = np.vdot(residuals, residuals) / 2 + mu * weights.sum()
    return Solution(weights, away, residuals, float(objective))


def smell_track(dictionary: Floats, wanted: Floats, kept: float, mu: float) -> Solution:
    """What to release at each moment, so that the air follows `wanted`, a row per moment.

    The air keeps the part `kept` of what it held a moment before. The whole track is planned at
    once, so a note is held back where it would linger into the next.
    """
    from olfgui.model.mixture.linear.statement import best_weights, lingering

    if not 0 <= kept < 1:
        raise InputError("The part that lingers must be 0 or more, and less than 100%.")
    released, size = np.zeros((len(wanted), len(dictionary))), np.abs(wanted).max()
    if dictionary.any() and size:
        released = best_weights(lingering(dictionary / size, wanted / size, kept, mu / size**2))
        released[released < 1e-6 * released.max()] = 0
    ages = np.subtract.outer(np.arange(len(wanted)), np.arange(len(wanted)))
    residuals = np.tril(kept ** np.abs(ages)) @ released @ dictionary - wanted
    objective = np.vdot(residuals, residuals) + mu * released.sum()
    return Solution(released.T, -wanted, residuals, float(objective))
