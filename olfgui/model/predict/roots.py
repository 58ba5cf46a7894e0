"""The second stage for ratings: blending a fit to the ratings with one to their square roots.

Most ratings are near zero and a few are high. The first fit follows the few, the second the many.
"""

import numpy as np

from olfgui.model.predict.method import Arrays, column_means
from olfgui.model.stats.arrays import Floats

SHARES = (0.0, 0.25, 0.5)


def with_roots(values: Floats) -> Floats:
    return np.hstack([values, np.sqrt(values - np.nanmin(values))])


def fit(held_out: Floats, values: Floats) -> tuple[Arrays, Floats]:
    """`held_out` predicts `with_roots(values)`. Returns the arrays and the blended predictions."""
    foot = np.nanmin(values)
    squares = held_out[:, values.shape[1] :].clip(0) ** 2
    # The square of a mean root falls short of the mean.
    gain = np.nansum(values - foot) / (squares[~np.isnan(values)].sum() + 1e-30)
    offset = column_means(values - gain * squares)
    blends = [{"blend": np.array([gain, share]), "offset": offset} for share in SHARES]
    best = min(blends, key=lambda blend: np.nansum((predict(blend, held_out) - values) ** 2))
    return best, predict(best, held_out)


def predict(arrays: Arrays, both: Floats) -> Floats:
    (gain, share), (plain, roots) = arrays["blend"], np.hsplit(both, 2)
    return (1 - share) * plain + share * (arrays["offset"] + gain * roots.clip(0) ** 2)
