"""Nuclear-norm regression: the least ‖Y − XA‖ + λ × the sum of the singular values of A."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.predict.method import Arrays, Fit, Lesson, Method, column_means, mean_filled
from olfgui.model.predict.papers.properties import eighteen, table_of
from olfgui.model.predict.structures import PROBE, STRUCTURES
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_folds

SHARES = np.geomspace(1, 0.003, 22)
"""The λ that are tried, as shares of the least one that leaves no mapping at all."""
FOLDS = 5
TOLERANCE = 1e-4
MOST_STEPS = 2_000


@dataclass(frozen=True, eq=False)
class Curve:
    penalties: Floats
    errors: Floats
    """The held-out root mean squared error, averaged over the descriptors."""
    trivial: float
    """That of the mean profile."""
    ranks: Ints
    fit: Fit
    """At the best penalty."""

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors))


def mappings(inputs: Floats, targets: Floats, penalties: Floats) -> Floats:
    """Penalties × inputs × targets, by ADMM. Falling penalties are the quickest.

    The answer lies in the span of `inputs.T @ targets`, so the steps work on small square matrices
    however many samples and descriptors there are.
    """
    left, strengths, right = np.linalg.svd(inputs, full_matrices=False)
    length = float(np.linalg.norm(targets)) or 1.0
    turn, sizes, back = np.linalg.svd(left.T @ targets / length, full_matrices=False)
    reachable, column = turn * sizes, strengths[:, None]
    # The part of the targets that no mapping reaches acts as one more input, of strength 0.
    squares, beyond = np.append(strengths**2, 0), max(1 - np.sum(sizes**2), 1e-12)
    mapping, slope, ridge, found = np.zeros_like(reachable), column * reachable, 1.0, []
    for penalty in penalties:
        stiffness = 5 * penalty * float(strengths.mean()) + 1e-12
        for _ in range(MOST_STEPS):
            start = mapping - slope / stiffness
            missed = reachable - column * start
            weights = np.append(np.einsum("ij,ij->i", missed, missed), beyond) * stiffness**2
            ridge = _ridge(weights, squares, ridge)
            free = start + column * missed / (column**2 + ridge)
            before, mapping = mapping, _shrunk(free + slope / stiffness, penalty / stiffness)
            slope = slope + stiffness * (free - mapping)
            change = np.linalg.norm(free - mapping) + np.linalg.norm(mapping - before)
            if change * strengths[0] <= TOLERANCE:
                break
        found.append(length * right.T @ mapping @ back)
    return np.array(found)


def _ridge(weights: Floats, squares: Floats, guess: float) -> float:
    """The step for an unsquared norm is a ridge regression, with the ridge `r` for which
    `sum(weights / (squares + r) ** 2)` is 1. Newton's method finds it."""
    for _ in range(50):
        terms = weights / (squares + guess) ** 2
        total = float(terms.sum())
        if abs(total - 1) < 1e-6:
            break
        guess = max(
            guess + total * (total**0.5 - 1) / (terms @ (1 / (squares + guess))), guess / 10
        )
    return guess


def _shrunk(matrix: Floats, by: float) -> Floats:
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left * np.maximum(sizes - by, 0) @ right)


def penalty_curve(lesson: Lesson, progress: Progress) -> Curve:
    """Cross-validation over λ, in folds by molecule."""
    examples = lesson.examples
    inputs, values = table_of(eighteen, examples.inputs, part_of(progress, 0, 0.6)), examples.values
    scaled, centered = (inputs - inputs.mean(axis=0)) / _spread(inputs), mean_filled(values)
    centered = centered - centered.mean(axis=0)
    largest = np.linalg.norm(scaled.T @ centered, 2) / (np.linalg.norm(centered) or 1)
    penalties = SHARES * (largest or 1)
    folds = group_folds(examples.groups, FOLDS, np.random.default_rng(lesson.seed))
    paths: list[list[Arrays]] = []
    squares = np.zeros((len(penalties) + 1, values.shape[1]))
    for fold in folds:
        progress(0.6 + 0.4 * len(paths) / len(folds), "Trying penalties")
        paths.append(_path(inputs[fold.train], values[fold.train], penalties))
        guesses = (_mapped(arrays, inputs[fold.test]) for arrays in paths[-1])
        for row, guess in enumerate([*guesses, column_means(values[fold.train])]):
            squares[row] += np.nansum((guess - values[fold.test]) ** 2, axis=0)
    errors = np.sqrt(squares / np.maximum((~np.isnan(values)).sum(axis=0), 1)).mean(axis=1)
    best, held_out = int(np.argmin(errors[:-1])), np.empty(values.shape)
    for fold, path in zip(folds, paths, strict=True):
        held_out[fold.test] = _mapped(path[best], inputs[fold.test])
    whole = _path(inputs, values, penalties)
    tiny = 1e-3 * np.linalg.norm(whole[-1]["mapping"], 2)
    ranks = np.array([np.linalg.matrix_rank(arrays["mapping"], tiny) for arrays in whole])
    return Curve(penalties, errors[:-1], float(errors[-1]), ranks, Fit(whole[best], held_out))


def _spread(inputs: Floats) -> Floats:
    """Infinite for a constant property, which then counts for nothing."""
    return np.where(np.ptp(inputs, axis=0) > 1e-9, inputs.std(axis=0), np.inf)


def _path(inputs: Floats, values: Floats, penalties: Floats) -> list[Arrays]:
    center, spread, mean = inputs.mean(axis=0), _spread(inputs), column_means(values)
    found = mappings((inputs - center) / spread, mean_filled(values) - mean, penalties)
    return [{"center": center, "spread": spread, "mapping": each, "mean": mean} for each in found]


def _mapped(arrays: Arrays, inputs: Floats) -> Floats:
    return (inputs - arrays["center"]) / arrays["spread"] @ arrays["mapping"] + arrays["mean"]


def _fit(lesson: Lesson, progress: Progress) -> Fit:
    return penalty_curve(lesson, progress).fit


def _predict(arrays: Arrays, smiles: Sequence[str]) -> Floats:
    return _mapped(arrays, table_of(eighteen, smiles))


NUCLEAR_NORM = Method(
    "nuclear-norm", "Nuclear-norm regression", STRUCTURES, _fit, _predict, lambda: eighteen(PROBE)
)
