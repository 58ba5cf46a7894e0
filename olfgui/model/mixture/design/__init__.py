"""The bench model's optimizer. `search` and `palette_problem` load SciPy."""

from olfgui.model.mixture.design.shares import match_shares

__all__ = ["match_shares"]
