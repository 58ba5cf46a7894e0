"""The bench model's optimizer, on plain arrays. Importing it loads SciPy: do so on a worker."""

from olfgui.model.mixture.design.goals import mask, match, revise
from olfgui.model.mixture.design.pairs import split
from olfgui.model.mixture.design.problem import (
    Background,
    Constraints,
    Design,
    Limits,
    Materials,
    Pair,
)
from olfgui.model.mixture.design.shares import match_shares

__all__ = [
    "Background",
    "Constraints",
    "Design",
    "Limits",
    "Materials",
    "Pair",
    "mask",
    "match",
    "match_shares",
    "revise",
    "split",
]
