"""The default's two linear models, each fitted for all its strengths of shrinkage at once."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats

RIDGE_PENALTIES = np.geomspace(10, 1e-4, 11)
LDA_SHRINKAGES = np.array([0.5, 0.1, 1e-2, 1e-3, 1e-4])
NEVER = -1e9
"""The score of a class that the training runs did not have."""


@dataclass(frozen=True, eq=False)
class Linear:
    """One output for a number, and one per class. A path has a first axis of strengths."""

    weights: Floats
    """Features × outputs."""
    intercepts: Floats

    def scores(self, x: Floats) -> Floats:
        return x @ self.weights + self.intercepts[..., None, :]

    def at(self, strength: int) -> Linear:
        return Linear(self.weights[strength], self.intercepts[strength])


def spread(deviations: Floats) -> Floats:
    """Each column's root mean square, or 1 where it does not vary."""
    sizes = np.sqrt(np.mean(deviations**2, axis=0))
    return np.where(sizes > 1e-12, sizes, 1.0)


def class_means(x: Floats, y: Floats, classes: int) -> tuple[Floats, Floats]:
    """Classes × features, and the size of each class."""
    member = (y == np.arange(classes)[:, None]).astype(float)
    sizes = member.sum(axis=1)
    return member @ x / np.maximum(sizes, 1)[:, None], sizes


def fit_path(x: Floats, y: Floats, classes: int) -> Linear:
    """From the strongest shrinkage to the weakest. `classes` is 0 for a number."""
    return _discriminant_path(x, y, classes) if classes else _ridge_path(x, y)


def _ridge_path(x: Floats, y: Floats) -> Linear:
    center = x.mean(axis=0)
    scale = spread(x - center)
    z = (x - center) / scale
    strengths, axes = np.linalg.eigh(z.T @ z / len(z))
    along = axes.T @ (z.T @ (y - y.mean())) / len(z)
    weights = (along / (strengths + RIDGE_PENALTIES[:, None])) @ axes.T / scale
    return Linear(weights[..., None], (y.mean() - weights @ center)[:, None])


def _discriminant_path(x: Floats, y: Floats, classes: int) -> Linear:
    """Linear discriminant analysis, with the correlations within classes shrunk toward none."""
    means, sizes = class_means(x, y, classes)
    center = x.mean(axis=0)
    within = x - means[y.astype(int)]
    scale = spread(within)
    z, offsets = within / scale, (means - center) / scale
    strengths, axes = np.linalg.eigh(z.T @ z / len(z))
    shrunk = (1 - LDA_SHRINKAGES[:, None]) * strengths + LDA_SHRINKAGES[:, None]
    weights = axes @ (axes.T @ offsets.T / shrunk[..., None]) * (sizes > 0)
    priors = np.where(sizes > 0, np.log(np.maximum(sizes, 1) / len(y)), NEVER)
    intercepts = priors - (offsets.T * weights).sum(axis=1) / 2 - (center / scale) @ weights
    return Linear(weights / scale[:, None], intercepts)


def probabilities(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def squared_losses(scores: Floats, y: Floats) -> Floats:
    """Per run: the squared error of a number, or of the probabilities of the classes."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] - y) ** 2
    return ((probabilities(scores) - (y[:, None] == np.arange(scores.shape[-1]))) ** 2).sum(axis=-1)


def answers(scores: Floats) -> Floats:
    """The number, or the index of the likeliest class."""
    return scores[..., 0] if scores.shape[-1] == 1 else scores.argmax(axis=-1).astype(float)
