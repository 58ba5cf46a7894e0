"""Probabilities for tags, from the scores of held-out molecules."""

from olfgui.model.predict.protocol import Arrays
from olfgui.model.stats.arrays import Floats


def fit(held_out: Floats, measured: Floats) -> Arrays:
    return {}


def probabilities(trust: Arrays, scores: Floats) -> Floats:
    return scores.clip(0, 1)
