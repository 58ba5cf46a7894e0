"""The bench model's optimizer, on plain arrays. Importing it loads SciPy: do so on a worker."""

from olfgui.model.mixture.design.goals import match, match_each, revise
from olfgui.model.mixture.design.pairs import split
from olfgui.model.mixture.design.problem import Constraints, Design, Limits, Materials, Pair
from olfgui.model.mixture.design.shares import match_shares

__all__ = [
    "Constraints",
    "Design",
    "Limits",
    "Materials",
    "Pair",
    "match",
    "match_each",
    "match_shares",
    "revise",
    "split",
]
