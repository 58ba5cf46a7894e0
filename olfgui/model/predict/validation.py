"""Comparing methods on molecules that had no part in their training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olfgui.model.predict.method import Examples, Lesson, Method, column_means, trivial
from olfgui.model.predict.model import FEWEST_MOLECULES, LEVEL, learn, require_molecules
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import group_folds

FEWEST_TO_VALIDATE = FEWEST_MOLECULES * 3 // 2
BIN_EDGES = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


@dataclass(frozen=True, eq=False)
class Reliability:
    """Tag probabilities in bins, beside how often the tag was then given."""

    predicted: Floats
    observed: Floats
    counts: Ints

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


@dataclass(frozen=True, eq=False)
class Score:
    """One method's predictions for the held-out rows, and how good they are."""

    method: Method
    tags: bool
    measured: Floats
    predicted: Floats
    low: Floats | None
    high: Floats | None
    folds: Ints
    """The fold of each row."""
    unlike: Bools

    @property
    def measure(self) -> str:
        """What `overall` and `by_descriptor` are."""
        return "AUROC" if self.tags else "R²"

    @cached_property
    def by_descriptor(self) -> Floats:
        """NaN where a descriptor does not vary. An AUROC is the mean of those of the folds."""
        if self.tags:
            parts = (self.folds == fold for fold in np.unique(self.folds))
            areas = np.array([auroc(self.predicted[rows], self.measured[rows]) for rows in parts])
            return np.where(np.isnan(areas).all(axis=0), np.nan, column_means(areas))
        missed, total = self._squares
        return 1 - missed / np.where(total > 0, total, np.nan)

    @property
    def overall(self) -> float:
        """The macro AUROC, or R² of all cells about their descriptors' means."""
        if self.tags:
            scored = self.by_descriptor[~np.isnan(self.by_descriptor)]
            return float(scored.mean()) if len(scored) else np.nan
        missed, total = self._squares
        return float(1 - missed.sum() / total.sum()) if total.any() else np.nan

    @property
    def pooled_r(self) -> float:
        """Pearson's r over all cells. The mean profile alone earns much of it."""
        rated = ~np.isnan(self.measured)
        pairs = self.predicted[rated, None], self.measured[rated, None]
        return float(column_correlations(*pairs)[0])

    @property
    def coverage(self) -> float | None:
        """The share of ratings within their intervals. None for tags."""
        if self.low is None or self.high is None:
            return None
        inside = (self.low <= self.measured) & (self.measured <= self.high)
        return float(inside[~np.isnan(self.measured)].mean())

    @cached_property
    def reliability(self) -> Reliability | None:
        """None for ratings."""
        if not self.tags:
            return None
        rated = ~np.isnan(self.measured)
        _, bins, counts = np.unique(
            np.digitize(self.predicted[rated], BIN_EDGES), return_inverse=True, return_counts=True
        )
        said, seen = (np.bincount(bins, cells[rated]) for cells in (self.predicted, self.measured))
        return Reliability(said / counts, seen / counts, counts)

    @property
    def _squares(self) -> tuple[Floats, Floats]:
        missed = np.nansum((self.measured - self.predicted) ** 2, axis=0)
        total = np.nansum((self.measured - column_means(self.measured)) ** 2, axis=0)
        varies = np.fmax.reduce(self.measured) > np.fmin.reduce(self.measured)
        return missed * varies, total * varies


@dataclass(frozen=True, eq=False)
class Validation:
    examples: Examples
    """The rows tested so far, in the order of each score's rows."""
    scores: tuple[Score, ...]
    """In the order asked for, with the trivial predictor last."""
    level: float
    folds: int
    folds_done: int
    seed: int

    @property
    def complete(self) -> bool:
        return self.folds_done == self.folds


def compare(
    lesson: Lesson, methods: Sequence[Method], folds: int = 5, progress: Progress = silent
) -> Iterator[Validation]:
    """Yield the comparison after each fold. A tested molecule is gone from every source."""
    require_molecules(lesson, FEWEST_TO_VALIDATE, "A test of a model")
    examples, baseline = lesson.examples, trivial(methods[0].domain)
    methods = [*(method for method in methods if method.name != baseline.name), baseline]
    splits = group_folds(examples.groups, folds, np.random.default_rng(lesson.seed))
    # Each method's values, and the low and high ends of their intervals.
    cells = np.full((len(methods), 3, *examples.values.shape), np.nan)
    unlike = np.zeros((len(methods), len(examples.names)), bool)
    fold_of = np.full(len(examples.names), -1)
    for fold, split in enumerate(splits):
        training = lesson.split(split.train, split.test)
        for number, method in enumerate(methods):
            start, end = (
                (fold + done / len(methods)) / len(splits) for done in (number, number + 1)
            )
            model = learn(training, method, part_of(progress, start, end))
            found = model.predict(examples.take(split.test).inputs)
            for target, values in zip(
                cells[number], (found.values, found.low, found.high), strict=True
            ):
                target[split.test] = values
            unlike[number, split.test] = [bool(reason) for reason in found.unlike]
        fold_of[split.test] = fold
        rows = np.flatnonzero(fold_of >= 0)
        tested = examples.take(rows)
        scores = []
        for method, (values, low, high), odd in zip(
            methods, cells[:, :, rows], unlike[:, rows], strict=True
        ):
            if tested.tags:
                low = high = None
            scores.append(
                Score(method, tested.tags, tested.values, values, low, high, fold_of[rows], odd)
            )
        yield Validation(tested, tuple(scores), LEVEL, len(splits), fold + 1, lesson.seed)


def auroc(scores: Floats, truth: Floats) -> Floats:
    """For each column, how often a 1 scores above a 0. NaN if it lacks either."""
    from scipy.stats import rankdata

    ranks = rankdata(np.where(np.isnan(truth), np.inf, scores), axis=0)
    ones, zeros = (truth == 1).sum(axis=0), (truth == 0).sum(axis=0)
    wins = (ranks * (truth == 1)).sum(axis=0) - ones * (ones + 1) / 2
    return wins / np.where(ones * zeros > 0, ones * zeros, np.nan)
