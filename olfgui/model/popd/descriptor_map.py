"""A flat map of the descriptors, on which those that go together lie close."""

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.scores import unit_columns

STEPS, SPACING_STEPS = 400, 20
PERPLEXITY = 18
MOST_REFINED = 600


def descriptor_map(values: Floats) -> Floats:
    """Descriptors × 2: t-SNE of 1 − r, started from the principal components.

    The components alone, which larger tables get, pile most descriptors in the middle.
    """
    unit = unit_columns(values)
    points = principal_components(unit.T, 2).scores
    if not 6 < len(points) <= MOST_REFINED or not points.any():
        return points
    from sklearn.manifold import TSNE  # slow to import

    # Between unit columns, the squared distance is 2 (1 − r).
    tsne = TSNE(
        perplexity=min(PERPLEXITY, len(points) / 3),
        early_exaggeration=3,
        max_iter=STEPS,
        init=1e-4 * points / points[:, 0].std(),
    )
    with threadpool_limits(1, "openmp"):  # Or the map would depend on the number of threads.
        return _spaced(tsne.fit_transform(unit.T).astype(float))


def _spaced(points: Floats) -> Floats:
    """Push apart points that would cover each other."""
    room = np.ptp(points, axis=0).max() / max(2.4 * np.sqrt(len(points)), 25)
    points = points + np.random.default_rng(0).normal(0, room / 100, points.shape)
    for _ in range(SPACING_STEPS):
        x, y = points.T
        gaps = np.hypot(x[:, None] - x, y[:, None] - y) + room * np.eye(len(points))
        pushes = 0.3 * (room / gaps - 1).clip(0)
        points += pushes.sum(axis=1)[:, None] * points - pushes @ points
    return points
