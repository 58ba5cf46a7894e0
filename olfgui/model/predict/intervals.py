"""Intervals for ratings, from the errors made on held-out molecules.

Errors are put in units of their descriptor's usual error and pooled. They are then sorted into
bands by how high the prediction was, since a high prediction errs by more, and in both directions.
"""

import numpy as np

from olfgui.model.predict.protocol import Arrays, column_means
from olfgui.model.stats.arrays import Floats

GRID = np.linspace(0, 1, 401)
BANDS = (0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.82, 0.9, 0.95, 0.98, 0.995, 1)
FEWEST_IN_BAND = 80


def fit(held_out: Floats, measured: Floats) -> Arrays:
    # Scales end on whole numbers, so this is never wider than the scale.
    scale = np.array([np.floor(np.nanmin(measured)), np.ceil(np.nanmax(measured))])
    held_out, rated = held_out.clip(*scale), ~np.isnan(measured)
    errors, count = np.where(rated, measured - held_out, 0), rated.sum(axis=0)
    sizes, center = np.abs(errors), column_means(measured)
    # A descriptor that has not varied so far may yet, so each borrows a little from the others.
    total = sizes.sum(axis=0) + np.median(sizes.sum(axis=0) / np.maximum(count, 1)) / 4 + 1e-9
    # A new molecule has no part in the usual error, so neither has each of these in its own.
    without = (total - sizes) / np.maximum(count - 1, 1)
    heights, scaled = ((held_out - center) / without)[rated], (errors / without)[rated]
    order = np.argsort(heights, kind="stable")
    cuts = [0]
    for cut in (np.array(BANDS[1:-1]) * len(order)).astype(int):
        if min(cut - cuts[-1], len(order) - cut) >= FEWEST_IN_BAND:
            cuts.append(cut)
    bands = np.split(order, cuts[1:])
    return {
        "scale": scale,
        "center": center,
        "spread": total / np.maximum(count, 1),
        "heights": np.array([np.median(heights[band]) for band in bands]),
        "errors": np.array([np.quantile(scaled[band], GRID, method="weibull") for band in bands]),
    }


def bounded(trust: Arrays, predicted: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The predictions and the two ends of their intervals, all within the scale."""
    values = predicted.clip(*trust["scale"])
    heights = (values - trust["center"]) / trust["spread"]

    def end(share: float) -> Floats:
        by_band = [np.interp(share, GRID, errors) for errors in trust["errors"]]
        error = np.interp(heights, trust["heights"], by_band) * trust["spread"]
        return (values + error).clip(*trust["scale"])

    low, high = end((1 - level) / 2), end((1 + level) / 2)
    return values, np.minimum(low, values), np.maximum(high, values)
