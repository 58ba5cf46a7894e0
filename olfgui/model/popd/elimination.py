"""Shortening a ballot word by word, for as long as the profiles stay nearly as accurate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.popd.panel_signal import SignalModel
from olfgui.model.popd.selection import SearchGoal
from olfgui.model.stats.arrays import Bools, Floats

PRICE = 1.0
"""The most squared error that dropping a word may add, in units of the average word's noise."""
WORST_ERROR = 4.0
"""A prediction may miss by twice the standard error of the panel's own mean, and no more."""
LEAST_STABILITY = 0.8
LEAST_R = 0.5
"""A word that tells products apart goes only if it follows this well on held-out products."""
LINK_LEVEL = 0.01
"""With few products, r must also be beyond chance. The level allows for trying many words."""


@dataclass(frozen=True, eq=False)
class StableChoice:
    """Per descriptor."""

    dropped: Bools
    votes: Floats
    """The share of the reruns that drop it."""
    unstable: Bools
    """It stays because too few reruns dropped it."""


def stable_choice(model: SignalModel, goal: SearchGoal, telling: Bools) -> StableChoice:
    """What can go whichever product is left out. `telling` words tell the products apart.

    The weakest drops are taken back and all is run again, so that of two twins which share the
    votes, one stays and the other then goes for sure.
    """
    from scipy.special import stdtrit

    t = stdtrit(freedom := max(model.freedom - 1, 1), 1 - LINK_LEVEL)
    least_r = max(LEAST_R, t / np.sqrt(freedom + t**2))
    models, free = [model, *(others for _, others in model.folds)], goal.free.copy()
    unstable = np.zeros(len(free), dtype=bool)
    if goal.count is None and model.shrinkage == 1:
        free &= ~telling
    while True:
        choices = eliminate(models, goal.forced, free, goal.count)
        dropped, votes = choices[0], choices[1:].mean(axis=0)
        r = model.held_out_r(~dropped)
        unpredicted = telling & (r < least_r)
        weak = np.flatnonzero(dropped & free & (unpredicted | (votes < LEAST_STABILITY)))
        if goal.count is not None or not len(weak):
            return StableChoice(dropped, votes, unstable)
        # A word that is taken back helps to predict the others, so only a few return at a time.
        weakest = weak[np.argsort(np.where(unpredicted, r - 1, votes)[weak])[: 1 + len(weak) // 6]]
        free[weakest], unstable[weakest] = False, ~unpredicted[weakest]


def eliminate(
    models: Sequence[SignalModel], forced: Bools, free: Bools, count: int | None
) -> Bools:
    """Models × descriptors: what goes when the cheapest word is dropped, again and again.

    It ends at `count` words, or without one when the next would cost too much.
    """
    noise = np.diag(models[0].noise)
    total = np.array([model.total for model in models])
    signal, inverse = total - models[0].noise, np.linalg.inv(total)
    weights = signal @ inverse
    unexplained = np.diagonal(signal, axis1=1, axis2=2) - (weights * signal).sum(axis=2)
    dropped, each = np.zeros(unexplained.shape, dtype=bool), np.arange(len(models))
    going_on, own = np.ones(len(models), dtype=bool), np.eye(len(noise), dtype=bool)
    for step in range(len(noise) - 1 if count is None else count):
        pivots = np.where(dropped, 1, np.diagonal(inverse, axis1=1, axis2=2))
        # Models × candidates × targets: what is unexplained once the candidate has gone too.
        after = unexplained[:, None] + weights.mT**2 / pivots[:, :, None]
        errors, predicted = models[0].expected_error(after), dropped[:, None] | own
        now = np.where(dropped, models[0].expected_error(unexplained), noise)
        added = ((errors - now[:, None]) * predicted).sum(axis=2)
        allowed = (forced if step < forced.sum() else free) & ~dropped
        if count is None and step >= forced.sum():
            too_poor = (errors > WORST_ERROR * noise) & predicted & ~forced
            allowed &= (added <= PRICE * noise.mean()) & ~too_poor.any(axis=2)
        going_on &= allowed.any(axis=1)
        if not going_on.any():
            break
        word = np.where(allowed, added, np.inf).argmin(axis=1)
        dropped[each[going_on], word[going_on]] = True
        unexplained = after[each, word]
        row = inverse[each, word] / pivots[each, word, None] * going_on[:, None]
        weights = weights - weights[each, :, word][:, :, None] * row[:, None]
        inverse = inverse - inverse[each, :, word][:, :, None] * row[:, None]
    return dropped
