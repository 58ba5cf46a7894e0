"""What to expect on new products: the search is run again without the products that score it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.popd.optimized import OptimizedSelection
from olfgui.model.popd.predictor import MOST_PREDICTORS, DescriptorPredictor
from olfgui.model.popd.selection import OptimizedSettings, SearchGoal, UsableProfiles, search_goal
from olfgui.model.popd.validation import FEWEST_PER_TEST, validation_rounds
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import Split

CURVE_POINTS = 12


@dataclass(frozen=True, eq=False)
class ExpectedAccuracy:
    """How a selection should do on new products, by nested cross-validation."""

    r: float
    """Of the dropped descriptors on new products. Predicting their means scores 0."""
    stability: Floats
    """Per descriptor, the share of the reruns that dropped it."""
    reruns: int


@dataclass(frozen=True, eq=False)
class AccuracyCurve:
    counts: Ints
    """Numbers of descriptors dropped."""
    r: Floats
    """What to expect of the best that many on new products."""


@dataclass(frozen=True, eq=False)
class FoldTrial:
    """One choice, tried on products that it never saw. Ratings are less their training means."""

    dropped: Bools
    predicted: Floats
    measured: Floats


def expectation(
    selection: OptimizedSelection, progress: Progress = silent
) -> ExpectedAccuracy | None:
    """The r to expect of `selection` on new products, and its stability. None if it drops none."""
    table, count = selection.table, int(selection.dropped.sum())
    if not count:
        return None
    goal = replace(search_goal(table, selection.settings), count=count)
    trials = [only for (only,) in _rerun(table, [goal], selection.seed, progress)]
    stability = np.mean([trial.dropped for trial in trials], axis=0)
    return ExpectedAccuracy(mean_r(trials), stability, len(trials))


def accuracy_curve(
    table: UsableProfiles, settings: OptimizedSettings, progress: Progress = silent
) -> Iterator[AccuracyCurve]:
    """Yields the r to expect against the number dropped, refined as the reruns come in.

    Of `settings`, the pins and the seed count.
    """
    goal = replace(search_goal(table, replace(settings, count=None)), threshold=None)
    most = min(int((goal.free | goal.forced).sum()), len(goal.free) - 1)
    spaced = np.linspace(max(1, int(goal.forced.sum())), most, CURVE_POINTS if most else 0)
    counts = np.unique(spaced.round().astype(np.int64))
    goals = [replace(goal, count=int(count)) for count in counts]
    reruns = []
    for trials in _rerun(table, goals, settings.seed, progress):
        reruns.append(trials)
        yield AccuracyCurve(
            counts, np.array([mean_r(column) for column in zip(*reruns, strict=True)])
        )


def outer_folds(table: UsableProfiles, seed: int) -> list[Split]:
    rounds = validation_rounds(table.groups, np.random.default_rng([seed, 5]))
    return [fold for folds in rounds for fold in folds]


def mean_r(trials: Sequence[FoldTrial]) -> float:
    """The mean r of the dropped descriptors.

    Small test sets give no r of their own, and each rerun drops other descriptors. So each rerun's
    surest descriptor is pooled into one r, its next surest into another, and so on.
    """
    if min(len(trial.measured) for trial in trials) >= FEWEST_PER_TEST:
        return float(np.mean([column_correlations(t.predicted, t.measured) for t in trials]))
    predicted = np.concatenate([trial.predicted for trial in trials])
    measured = np.concatenate([trial.measured for trial in trials])
    return float(column_correlations(predicted, measured).mean())


def run_trial(
    table: UsableProfiles, fold: Split, predictor: DescriptorPredictor, dropped: Bools
) -> FoldTrial:
    """`predictor` and `dropped` come from the fold's training samples alone."""
    targets = np.flatnonzero(dropped)
    targets = targets[np.argsort(predictor.ridge(~dropped, targets, MOST_PREDICTORS).noise)]
    predicted = predictor.predict(table.values[fold.test], ~dropped, targets)
    # The common unit only lets different descriptors be pooled.
    values, unit = table.values[:, targets], table.values[:, targets].std(axis=0)
    departures = (predicted - predictor.baseline(targets)) / unit
    measured = (values[fold.test] - values[fold.train].mean(axis=0)) / unit
    return FoldTrial(dropped, departures.round(9), measured)


def _rerun(
    table: UsableProfiles, goals: Sequence[SearchGoal], seed: int, progress: Progress
) -> Iterator[list[FoldTrial]]:
    from olfgui.model.popd.tabu_search import TabuSearch  # numba is slow to import

    folds, done = outer_folds(table, seed), 0

    def try_fold(fold: Split) -> list[FoldTrial]:
        search, trials = TabuSearch(table.values[fold.train], seed), list[FoldTrial]()
        for goal in goals:
            progress(done / len(folds), "Estimating the accuracy on new products")
            dropped = search.improve(goal, trials[-1].dropped) if trials else search.choose(goal)
            trials.append(run_trial(table, fold, search.predictor, dropped))
        return trials

    for trials in in_parallel(try_fold, folds):
        done += 1
        yield trials
