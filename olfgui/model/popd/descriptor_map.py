"""A flat map of the descriptors, on which those that go together lie close."""

import numpy as np

from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.scores import unit_columns

STEPS, EXAGGERATED_STEPS, SPACING_STEPS = 200, 60, 20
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
    affinity = _affinities(1 - unit.T @ unit).astype(np.float32)
    points = (points / points[:, 0].std()).astype(np.float32)
    velocity = np.zeros_like(points)
    for step in range(STEPS):
        x, y = points.T.copy()
        nearness = 1 / (1 + (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
        exaggeration = 3 if step < EXAGGERATED_STEPS else 1
        pulls = (exaggeration * affinity - nearness / (nearness.sum() - len(points))) * nearness
        gradient = pulls.sum(axis=1)[:, None] * points - pulls @ points
        velocity = 0.85 * velocity - 0.4 * len(points) / exaggeration * gradient
        points += velocity
    return _spaced(points.astype(float))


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


def _affinities(distances: Floats) -> Floats:
    """Each descriptor's neighborhood is narrowed or widened until it holds about as many others."""
    others = ~np.eye(len(distances), dtype=bool)
    excess = (distances - np.where(others, distances, 2).min(axis=1, keepdims=True)) * others
    wanted = np.log(min(PERPLEXITY, len(distances) / 3))
    log_sharpness = np.zeros((len(distances), 1))
    for halving in range(14):
        scaled = excess * np.exp(log_sharpness)
        weights = np.exp(-scaled.clip(max=50)) * others
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * scaled).sum(axis=1, keepdims=True) / total
        log_sharpness += np.sign(entropy - wanted) * 4 / 2**halving
    shares = weights / total
    return (shares + shares.T) / (2 * len(distances))
