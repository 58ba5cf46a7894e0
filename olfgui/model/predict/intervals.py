"""Intervals for ratings, from the errors made on held-out molecules.

An error is put in units of what is usual for its descriptor at that predicted level. The errors of
all descriptors are then pooled, in bands by the room below the prediction: near the foot of the
scale a rating can only surprise upwards.
"""

import numpy as np

from olfgui.model.predict.method import Arrays, column_means
from olfgui.model.stats.arrays import Floats

GRID = np.linspace(0, 1, 401)
BANDS = (0.1, 0.25, 0.4, 0.55, 0.7, 0.82, 0.9, 0.95, 0.98, 0.995)
FEWEST_IN_BAND = 80
FEWEST_RATED = 5
"""With fewer ratings of a descriptor, its interval is the whole scale."""
GROWTH = 0.7
"""Errors grow with this power of the predicted level."""


def fit(held_out: Floats, measured: Floats) -> Arrays:
    # Scales end on whole numbers, so this is never wider than the scale.
    foot, top = np.floor(np.nanmin(measured)), np.ceil(np.nanmax(measured))
    held_out, rated = held_out.clip(foot, top), ~np.isnan(measured)
    room, usual = held_out - foot, column_means(measured - foot) + 1e-3 * (top - foot) + 1e-9
    errors = np.where(rated, measured - held_out, 0) / _growth(room, usual)
    sizes, count = np.abs(errors), np.maximum(rated.sum(axis=0), 1)
    # A descriptor that has not varied so far may yet, so each borrows a little from the others.
    total = sizes.sum(axis=0) + np.median(sizes.sum(axis=0) / count) / 4 + 1e-9
    # A new molecule has no part in the usual error, so neither has each of these in its own.
    spread = (total - sizes) / np.maximum(count - 1, 1)
    rooms, scaled = (room / spread)[rated], (errors / spread)[rated]
    order, cuts = np.argsort(rooms, kind="stable"), [0]
    for cut in (np.array(BANDS) * len(order)).astype(int):
        # Equal values stay in one band, or their order would decide.
        cut = np.searchsorted(rooms[order], rooms[order[cut]], side="right")
        if min(cut - cuts[-1], len(order) - cut) >= FEWEST_IN_BAND:
            cuts.append(cut)
    bands = np.split(order, cuts[1:])
    return {
        "scale": np.array([foot, top]),
        "usual": usual,
        "spread": np.where(count < FEWEST_RATED, 1e3 * (top - foot + 1), total / count),
        "rooms": np.array([np.median(rooms[band]) for band in bands]),
        "errors": np.array([np.quantile(scaled[band], GRID, method="weibull") for band in bands]),
    }


def bounded(trust: Arrays, predicted: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The predictions and the two ends of their intervals, all within the scale."""
    foot, top = trust["scale"]
    values = predicted.clip(foot, top)
    unit = trust["spread"] * _growth(values - foot, trust["usual"])

    def end(share: float) -> Floats:
        by_band = [np.interp(share, GRID, errors) for errors in trust["errors"]]
        error = np.interp((values - foot) / trust["spread"], trust["rooms"], by_band)
        return (values + error * unit).clip(foot, top)

    low, high = end((1 - level) / 2), end((1 + level) / 2)
    return values, np.minimum(low, values), np.maximum(high, values)


def _growth(room: Floats, usual: Floats) -> Floats:
    return (room / usual + 0.5) ** GROWTH
