"""Probabilities for tags: Platt's scaling of the scores of held-out molecules.

Each tag has its own line on the logit scale. A rare tag cannot afford one, so all lines are drawn
towards the one that fits all tags together. A bend that all tags share corrects the rest.
"""

import numpy as np

from olfgui.model.predict.method import Arrays
from olfgui.model.predict.network import sigmoid
from olfgui.model.stats.arrays import Floats

PULL = np.array([20.0, 1.0])
"""How firmly slope and intercept are drawn: one over the variance of their prior."""
LEAST_SLOPE = 0.05
KNOTS = np.arange(-6.0, 5)
MOST_BEND = 0.45
"""Less than half the distance of two knots, so that the bend changes no order."""


def fit(held_out: Floats, measured: Floats) -> Arrays:
    # A linear method's scores stray outside 0 to 1, where they must keep their order.
    softness = np.array([0.05 if held_out.min() < 0 or held_out.max() > 1 else 1e-6])
    logits = _logits(held_out, softness)
    center = logits.mean(axis=0)
    cells = logits - center, np.broadcast_to(center, logits.shape), measured
    shared = _lines(np.array([[1.0, 0.0]]), *(part.reshape(-1, 1) for part in cells))
    slope, shift = _lines(shared.repeat(len(center), axis=0), *cells).T
    intercept = shift + center * (1 - slope)
    bend = _bend(logits * slope + intercept, measured)
    return {"softness": softness, "slope": slope, "intercept": intercept, "bend": bend}


def probabilities(trust: Arrays, scores: Floats) -> Floats:
    logits = _logits(scores, trust["softness"]) * trust["slope"] + trust["intercept"]
    return sigmoid(logits + np.interp(logits, KNOTS, trust["bend"]))


def _bend(logits: Floats, measured: Floats) -> Floats:
    """What to add to the logits near each knot: one step of Newton's method, held back a little."""
    rated = ~np.isnan(measured)
    nearest, said = np.digitize(logits[rated], KNOTS[1:] - 0.5), sigmoid(logits[rated])
    missed, weight = (
        np.bincount(nearest, cells, len(KNOTS))
        for cells in (measured[rated] - said, said * (1 - said))
    )
    return (missed / (weight + 20)).clip(-MOST_BEND, MOST_BEND)


def _logits(scores: Floats, softness: Floats) -> Floats:
    yes, no = (side + np.hypot(side, softness) for side in (scores, 1 - scores))
    return np.log(yes / no)


def _lines(prior: Floats, inputs: Floats, offsets: Floats, measured: Floats) -> Floats:
    """Slope and intercept of each column's logistic regression, by Newton's method."""
    lines, rated, truth = prior.copy(), ~np.isnan(measured), np.nan_to_num(measured)
    for _ in range(30):
        said = sigmoid(inputs * lines[:, 0] + lines[:, 1] + offsets)
        error, weight = (said - truth) * rated, said * (1 - said) * rated
        gradient = np.column_stack([(error * inputs).sum(axis=0), error.sum(axis=0)])
        gradient += PULL * (lines - prior)
        square, cross = (weight * inputs**2).sum(axis=0), (weight * inputs).sum(axis=0)
        # A slope at its bound stays there, and the intercept moves alone.
        cross[(lines[:, 0] <= LEAST_SLOPE) & (gradient[:, 0] > 0)] = 0
        curvature = np.array([[square, cross], [cross, weight.sum(axis=0)]]).T + np.diag(PULL)
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        before, lines = lines, np.maximum(lines - step, [LEAST_SLOPE, -np.inf])
        if np.abs(lines - before).max() < 1e-4:
            break
    return lines
