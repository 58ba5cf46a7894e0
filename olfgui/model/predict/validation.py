"""Comparing methods on molecules that had no part in their training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olfgui.model.predict.method import (
    PredictionMethod,
    TrainingData,
    TrainingExamples,
    column_means,
    mean_method,
)
from olfgui.model.predict.model import FEWEST_MOLECULES, INTERVAL_LEVEL, learn, require_molecules
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import group_folds

FEWEST_TO_VALIDATE = FEWEST_MOLECULES * 3 // 2
BIN_EDGES = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """Tag probabilities in bins, beside how often the tag was then given."""

    predicted: Floats
    observed: Floats
    counts: Ints

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


@dataclass(frozen=True, eq=False)
class MethodScore:
    """One method's predictions for the held-out rows, and how good they are."""

    method: PredictionMethod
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
        residual, total = self._squares
        return 1 - residual / np.where(total > 0, total, np.nan)

    @property
    def overall(self) -> float:
        """The macro AUROC, or R² of all cells about their descriptors' means."""
        if self.tags:
            scored = self.by_descriptor[~np.isnan(self.by_descriptor)]
            return float(scored.mean()) if len(scored) else np.nan
        residual, total = self._squares
        return float(1 - residual.sum() / total.sum()) if total.any() else np.nan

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
    def reliability(self) -> CalibrationCurve | None:
        """None for ratings."""
        if not self.tags:
            return None
        rated = ~np.isnan(self.measured)
        _, bins, counts = np.unique(
            np.digitize(self.predicted[rated], BIN_EDGES), return_inverse=True, return_counts=True
        )
        predicted, observed = (
            np.bincount(bins, cells[rated]) for cells in (self.predicted, self.measured)
        )
        return CalibrationCurve(predicted / counts, observed / counts, counts)

    @property
    def _squares(self) -> tuple[Floats, Floats]:
        residual = np.nansum((self.measured - self.predicted) ** 2, axis=0)
        total = np.nansum((self.measured - column_means(self.measured)) ** 2, axis=0)
        varies = np.fmax.reduce(self.measured) > np.fmin.reduce(self.measured)
        return residual * varies, total * varies


@dataclass(frozen=True, eq=False)
class MethodComparison:
    """How each method did on the molecules that were held out."""

    examples: TrainingExamples
    """The rows tested so far, in the order of each score's rows."""
    scores: tuple[MethodScore, ...]
    """In the order asked for, with the trivial predictor last."""
    level: float
    folds: int
    folds_done: int
    seed: int

    @property
    def complete(self) -> bool:
        return self.folds_done == self.folds


def compare(
    training: TrainingData,
    methods: Sequence[PredictionMethod],
    folds: int = 5,
    progress: Progress = silent,
) -> Iterator[MethodComparison]:
    """Yield the comparison after each fold. A tested molecule is gone from every source."""
    require_molecules(training.examples, FEWEST_TO_VALIDATE, "A test of a model")
    examples, baseline = training.examples, mean_method(methods[0].input_kind)
    methods = [*(method for method in methods if method.name != baseline.name), baseline]
    splits = group_folds(examples.groups, folds, np.random.default_rng(training.seed))
    # Each method's values, and the low and high ends of their intervals.
    cells = np.full((len(methods), 3, *examples.values.shape), np.nan)
    unlike = np.zeros((len(methods), len(examples.names)), bool)
    fold_of = np.full(len(examples.names), -1)
    for fold, split in enumerate(splits):
        rest = training.split(split.train, split.test)
        for number, method in enumerate(methods):
            start, end = (
                (fold + done / len(methods)) / len(splits) for done in (number, number + 1)
            )
            model = learn(rest, method, part_of(progress, start, end))
            found = model.predict(examples.take(split.test).inputs)
            cells[number, 0, split.test] = found.values
            if not examples.tags:
                cells[number, 1, split.test], cells[number, 2, split.test] = found.low, found.high
            unlike[number, split.test] = [bool(reason) for reason in found.unlike]
        fold_of[split.test] = fold
        rows = np.flatnonzero(fold_of >= 0)
        tested = examples.take(rows)
        scores = []
        for method, (values, low, high), flagged in zip(
            methods, cells[:, :, rows], unlike[:, rows], strict=True
        ):
            if tested.tags:
                low = high = None
            scores.append(
                MethodScore(
                    method, tested.tags, tested.values, values, low, high, fold_of[rows], flagged
                )
            )
        yield MethodComparison(
            tested, tuple(scores), INTERVAL_LEVEL, len(splits), fold + 1, training.seed
        )


def auroc(scores: Floats, truth: Floats) -> Floats:
    """For each column, how often a 1 scores above a 0. NaN if it lacks either."""
    from scipy.stats import rankdata

    ranks = rankdata(np.where(np.isnan(truth), np.inf, scores), axis=0)
    ones, zeros = (truth == 1).sum(axis=0), (truth == 0).sum(axis=0)
    wins = (ranks * (truth == 1)).sum(axis=0) - ones * (ones + 1) / 2
    return wins / np.where(ones * zeros > 0, ones * zeros, np.nan)


@dataclass(frozen=True, eq=False)
class ValidationSummary:
    """A comparison without its predictions: small enough to store in a project.

    Arrays have a row for each method. The first is the one in use, and the last is trivial.
    """

    methods: tuple[str, ...]
    descriptors: tuple[str, ...]
    tags: bool
    molecules: int
    level: float
    folds: int
    folds_done: int
    overall: Floats
    pooled_r: Floats
    trust: Floats
    """The share of ratings within their intervals, or the calibration error of tags."""
    by_descriptor: Floats
    reliability: Floats
    """For the first method and tags: probabilities in bins, and how often the tag was given."""

    @property
    def complete(self) -> bool:
        return self.folds_done == self.folds


def summary_of(validation: MethodComparison) -> ValidationSummary:
    scores, examples = validation.scores, validation.examples
    bins = scores[0].reliability
    return ValidationSummary(
        tuple(score.method.title for score in scores),
        examples.descriptors,
        examples.tags,
        len(set(examples.keys)),
        validation.level,
        validation.folds,
        validation.folds_done,
        np.array([score.overall for score in scores]),
        np.array([score.pooled_r for score in scores]),
        np.array([s.reliability.error if s.reliability else s.coverage for s in scores], float),
        np.array([score.by_descriptor for score in scores]),
        np.array([bins.predicted, bins.observed]) if bins else np.empty((2, 0)),
    )
