"""How far to trust a prediction: intervals for ratings, calibrated probabilities for tags."""

import numpy as np

from olfgui.model.predict.method import Arrays, column_means
from olfgui.model.predict.neural_network import sigmoid
from olfgui.model.stats.arrays import Floats

QUANTILES = np.linspace(0, 1, 401)
BANDS = (0.1, 0.25, 0.4, 0.55, 0.7, 0.82, 0.9, 0.95, 0.98, 0.995)
FEWEST_IN_BAND = 80
FEWEST_RATED = 5
"""With fewer ratings of a descriptor, its interval is the whole scale."""
GROWTH = 0.7
"""Errors grow with this power of the predicted level."""

PRIOR_PRECISION = np.array([20.0, 1.0])
"""Of a calibration line's slope and intercept."""
LEAST_SLOPE = 0.05
KNOTS = np.arange(-6.0, 5)
MOST_BEND = 0.45
"""Less than half the distance of two knots, so that the bend changes no order."""


def fit_intervals(held_out: Floats, measured: Floats) -> Arrays:
    """Intervals for ratings, from the errors made on held-out molecules.

    An error is put in units of what is usual for its descriptor at that predicted level. The errors
    of all descriptors are then pooled, in bands by the room below the prediction: near the bottom
    of the scale a rating can only surprise upwards.
    """
    # Scales end on whole numbers, so this is never wider than the scale.
    bottom, top = np.floor(np.nanmin(measured)), np.ceil(np.nanmax(measured))
    held_out, rated = held_out.clip(bottom, top), ~np.isnan(measured)
    room, usual = held_out - bottom, column_means(measured - bottom) + 1e-3 * (top - bottom) + 1e-9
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
        "scale": np.array([bottom, top]),
        "usual": usual,
        "spread": np.where(count < FEWEST_RATED, 1e3 * (top - bottom + 1), total / count),
        "rooms": np.array([np.median(rooms[band]) for band in bands]),
        "errors": np.array(
            [np.quantile(scaled[band], QUANTILES, method="weibull") for band in bands]
        ),
    }


def with_intervals(
    intervals: Arrays, predicted: Floats, level: float
) -> tuple[Floats, Floats, Floats]:
    """The predictions and the two ends of their intervals, all within the scale."""
    bottom, top = intervals["scale"]
    values = predicted.clip(bottom, top)
    unit = intervals["spread"] * _growth(values - bottom, intervals["usual"])

    def end(share: float) -> Floats:
        by_band = [np.interp(share, QUANTILES, errors) for errors in intervals["errors"]]
        error = np.interp((values - bottom) / intervals["spread"], intervals["rooms"], by_band)
        return (values + error * unit).clip(bottom, top)

    low, high = end((1 - level) / 2), end((1 + level) / 2)
    return values, np.minimum(low, values), np.maximum(high, values)


def _growth(room: Floats, usual: Floats) -> Floats:
    return (room / usual + 0.5) ** GROWTH


def fit_calibration(held_out: Floats, measured: Floats) -> Arrays:
    """Probabilities for tags: Platt's scaling of the scores of held-out molecules.

    Each tag has its own line on the logit scale. A rare tag has too few cases for that, so all
    lines are drawn towards the one that fits all tags. A bend that all share corrects the rest.
    """
    # A linear method's scores stray outside 0 to 1, where they must keep their order.
    softness = np.array([0.05 if held_out.min() < 0 or held_out.max() > 1 else 1e-6])
    logits = _logits(held_out, softness)
    center = logits.mean(axis=0)
    cells = logits - center, np.broadcast_to(center, logits.shape), measured
    shared = _logistic_lines(np.array([[1.0, 0.0]]), *(part.reshape(-1, 1) for part in cells))
    slope, shift = _logistic_lines(shared.repeat(len(center), axis=0), *cells).T
    intercept = shift + center * (1 - slope)
    bend = _bend(logits * slope + intercept, measured)
    return {"softness": softness, "slope": slope, "intercept": intercept, "bend": bend}


def calibrated(calibration: Arrays, scores: Floats) -> Floats:
    logits = (
        _logits(scores, calibration["softness"]) * calibration["slope"] + calibration["intercept"]
    )
    return sigmoid(logits + np.interp(logits, KNOTS, calibration["bend"]))


def _bend(logits: Floats, measured: Floats) -> Floats:
    """What to add to the logits near each knot: one step of Newton's method, held back a little."""
    rated = ~np.isnan(measured)
    nearest, predicted = np.digitize(logits[rated], KNOTS[1:] - 0.5), sigmoid(logits[rated])
    residual, weight = (
        np.bincount(nearest, cells, len(KNOTS))
        for cells in (measured[rated] - predicted, predicted * (1 - predicted))
    )
    return (residual / (weight + 20)).clip(-MOST_BEND, MOST_BEND)


def _logits(scores: Floats, softness: Floats) -> Floats:
    yes, no = (side + np.hypot(side, softness) for side in (scores, 1 - scores))
    return np.log(yes / no)


def _logistic_lines(prior: Floats, inputs: Floats, offsets: Floats, measured: Floats) -> Floats:
    """Slope and intercept of each column's logistic regression, by Newton's method."""
    lines, rated, truth = prior.copy(), ~np.isnan(measured), np.nan_to_num(measured)
    for _ in range(30):
        predicted = sigmoid(inputs * lines[:, 0] + lines[:, 1] + offsets)
        error, weight = (predicted - truth) * rated, predicted * (1 - predicted) * rated
        gradient = np.column_stack([(error * inputs).sum(axis=0), error.sum(axis=0)])
        gradient += PRIOR_PRECISION * (lines - prior)
        square, cross = (weight * inputs**2).sum(axis=0), (weight * inputs).sum(axis=0)
        # A slope at its bound stays there, and the intercept moves alone.
        cross[(lines[:, 0] <= LEAST_SLOPE) & (gradient[:, 0] > 0)] = 0
        curvature = np.array([[square, cross], [cross, weight.sum(axis=0)]]).T + np.diag(
            PRIOR_PRECISION
        )
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        before, lines = lines, np.maximum(lines - step, [LEAST_SLOPE, -np.inf])
        if np.abs(lines - before).max() < 1e-4:
            break
    return lines
