"""Intervals for ratings, from the errors made on held-out molecules."""

import numpy as np

from olfgui.model.predict.protocol import Arrays, column_means
from olfgui.model.stats.arrays import Floats

GRID = np.linspace(0, 1, 201)


def fit(held_out: Floats, measured: Floats) -> Arrays:
    errors = measured - held_out
    spread = column_means(np.abs(errors)) + 1e-9
    scale = np.array([np.nanmin(measured), np.nanmax(measured)])
    return {"spread": spread, "errors": np.nanquantile(errors / spread, GRID), "scale": scale}


def bounded(trust: Arrays, predicted: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The predictions and the two ends of their intervals, all within the scale."""
    below, above = np.interp([(1 - level) / 2, (1 + level) / 2], GRID, trust["errors"])
    values, low, high = (
        (predicted + shift * trust["spread"]).clip(*trust["scale"]) for shift in (0, below, above)
    )
    return values, low, high
