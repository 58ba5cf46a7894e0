"""Spectral clustering with X-means, and how far two clusterings agree."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.predict.spectral_teacher import squared_distances
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.scores import unit_rows

NEIGHBOR = 7
"""The distance to this neighbor is a point's own scale, as Zelnik-Manor and Perona advise."""


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Ints
    """From 0, the largest cluster first."""
    bic: Floats
    """For 1, 2, … clusters. The highest from 2 on is chosen."""

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class Agreement:
    hubert: float
    """The share of pairs that two clusterings treat alike, less the share that they do not."""
    chance: float
    """Its mean when one clustering's labels are shuffled."""

    @property
    def adjusted(self) -> float:
        """0 at chance and 1 for equal clusterings. This is the adjusted Rand index."""
        return (self.hubert - self.chance) / (1 - self.chance) if self.chance < 1 else 0.0


def locally_scaled(points: Floats) -> Floats:
    squares = squared_distances(points, points)
    nearest = min(NEIGHBOR, len(points) - 1)
    scales = np.sqrt(np.partition(squares, nearest, axis=1)[:, nearest]) + 1e-6
    return np.exp(-np.minimum(squares / np.outer(scales, scales), 60))


def embedding(
    similar: Floats, dimensions: int, rng: np.random.Generator, progress: Progress
) -> Floats:
    """The leading eigenvectors of the normalized similarities, each point at length 1."""
    # Without the mean added, each molecule with a word of its own would take an eigenvector.
    degrees = similar.sum(axis=1)
    reach = (degrees + degrees.mean()) ** -0.5
    normalized = (similar * np.outer(reach, reach)).astype(np.float32)
    # Subspace iteration, since a whole decomposition is slow and cannot be cancelled.
    basis = rng.normal(size=(len(similar), min(4 * dimensions, len(similar)))).astype(np.float32)
    for step in range(20):
        progress(step / 20, "Mapping the molecules")
        basis = np.linalg.qr(normalized @ (normalized @ basis))[0]
    strengths, turn = np.linalg.eigh(basis.T @ normalized @ basis)
    leading = np.flatnonzero(strengths > 1e-5)[::-1][:dimensions]
    points = (basis @ turn[:, leading]).astype(float)
    return unit_rows(points)


def x_means(points: Floats, most: int, rng: np.random.Generator, progress: Progress) -> Clustering:
    """Split the cluster whose BIC gains most, again and again, and keep the best of all stages."""
    stages = [np.zeros(len(points), np.int64)]
    for count in range(1, most):
        progress(count / most, "Splitting clusters")
        members = (np.flatnonzero(stages[-1] == label) for label in np.unique(stages[-1]))
        splits = [(rows, *_split(points[rows], rng)) for rows in members if len(rows) > 3]
        splits = [split for split in splits if split[1].any()]
        if not splits:
            break
        rows, halves, _ = max(splits, key=lambda split: split[2])
        labels = stages[-1].copy()
        labels[rows[halves == 1]] = labels.max() + 1
        settled = _k_means(points, _centers(points, labels))
        stages.append(settled if settled.max() == labels.max() else labels)
    scores = np.array([bic(points, labels) for labels in stages])
    labels = stages[1 + int(np.argmax(scores[1:])) if len(stages) > 1 else 0]
    return Clustering(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels], scores)


def bic(points: Floats, labels: Ints) -> float:
    """The log likelihood of round Gaussians of one variance, less half the parameters × log n."""
    (count, dimensions), sizes = points.shape, np.bincount(labels)
    squares = np.sum((points - _centers(points, labels)[labels]) ** 2)
    variance = max(squares / (dimensions * max(count - len(sizes), 1)), 1e-9)
    likelihood = sizes @ np.log(sizes / count) - squares / (2 * variance)
    likelihood -= count * dimensions / 2 * np.log(2 * np.pi * variance)
    return float(likelihood - len(sizes) * (dimensions + 1) / 2 * np.log(count))


def agreement(first: Ints, second: Ints) -> Agreement:
    def together(labels: Ints) -> float:
        sizes = np.bincount(labels)
        return float(sizes @ (sizes - 1)) / (len(labels) * (len(labels) - 1))

    one, other, both = together(first), together(second), together(first * len(first) + second)
    return Agreement(1 - 2 * (one + other - 2 * both), 1 - 2 * (one + other - 2 * one * other))


def _split(points: Floats, rng: np.random.Generator) -> tuple[Ints, float]:
    tries = []
    for _ in range(5):
        first = points[rng.integers(len(points))]
        distances = np.sum((points - first) ** 2, axis=1) + 1e-30
        second = points[rng.choice(len(points), p=distances / distances.sum())]
        halves = _k_means(points, np.array([first, second]))
        tries.append((halves, bic(points, halves) - bic(points, 0 * halves)))
    return max(tries, key=lambda tried: tried[1])


def _k_means(points: Floats, centers: Floats) -> Ints:
    labels = np.full(len(points), -1)
    for _ in range(100):
        nearest = squared_distances(points, centers).round(9).argmin(axis=1)
        before, labels = labels, np.unique(nearest, return_inverse=True)[1]
        if (before == labels).all():
            break
        centers = _centers(points, labels)
    return labels


def _centers(points: Floats, labels: Ints) -> Floats:
    members = labels == np.arange(labels.max() + 1)[:, None]
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True))
