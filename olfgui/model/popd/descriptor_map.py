"""A flat map of the descriptors, on which those that go together lie close."""

import numpy as np

from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.scores import unit_columns

STEPS = 60
MOST_REFINED = 500


def descriptor_map(values: Floats) -> Floats:
    """Descriptors × 2: stress majorization of 1 − r that favors short distances.

    It starts from the principal components, which alone would pile most descriptors in the middle.
    """
    unit = unit_columns(values)
    points = principal_components(unit.T, 2).scores
    if not 2 < len(points) <= MOST_REFINED:
        return points
    wanted = (1 - unit.T @ unit).clip(0.05)
    weights = 1 / wanted**2
    np.fill_diagonal(weights, 0)
    relax = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(STEPS):
        x, y = points.T
        pulls = weights * wanted / np.hypot(x[:, None] - x, y[:, None] - y).clip(1e-9)
        points = relax @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    return points
