"""What to expect on new products: the search is run again without the products that score it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.popd.goal import Goal, OptimizedSettings, goal_for
from olfgui.model.popd.optimized import OptimizedSelection
from olfgui.model.popd.predictor import MOST_PREDICTORS, Predictor
from olfgui.model.popd.usable import Usable
from olfgui.model.popd.validation import FEWEST_PER_TEST, validation_rounds
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import Split

CURVE_POINTS = 12


@dataclass(frozen=True, eq=False)
class Expectation:
    r: float
    """Of the dropped descriptors on new products. Predicting their means scores 0."""
    stability: Floats
    """Per descriptor, the share of the reruns that dropped it."""
    reruns: int


@dataclass(frozen=True, eq=False)
class Curve:
    counts: Ints
    """Numbers of descriptors dropped."""
    r: Floats
    """What to expect of the best that many on new products."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One choice, tried on products that it never saw. Ratings are less their training means."""

    dropped: Bools
    predicted: Floats
    measured: Floats


def expectation(selection: OptimizedSelection, progress: Progress = silent) -> Expectation | None:
    """None if nothing is dropped."""
    table, count = selection.table, int(selection.dropped.sum())
    if not count:
        return None
    goal = replace(goal_for(table, selection.settings), count=count)
    trials = [only for (only,) in _rerun(table, [goal], selection.seed, progress)]
    stability = np.mean([trial.dropped for trial in trials], axis=0)
    return Expectation(score(trials), stability, len(trials))


def accuracy_curve(
    table: Usable, settings: OptimizedSettings, progress: Progress = silent
) -> Iterator[Curve]:
    """The curve under the pins and seed of `settings`, refined as the reruns come in."""
    goal = replace(goal_for(table, replace(settings, count=None)), threshold=None)
    most = min(int((goal.free | goal.forced).sum()), len(goal.free) - 1)
    spaced = np.linspace(max(1, goal.forced.sum()), most, CURVE_POINTS if most else 0)
    counts = np.unique(spaced.round().astype(np.int64))
    goals = [replace(goal, count=int(count)) for count in counts]
    reruns = []
    for trials in _rerun(table, goals, settings.seed, progress):
        reruns.append(trials)
        yield Curve(counts, np.array([score(column) for column in zip(*reruns, strict=True)]))


def outer_folds(table: Usable, seed: int) -> list[Split]:
    rounds = validation_rounds(table.groups, np.random.default_rng([seed, 5]))
    return [fold for folds in rounds for fold in folds]


def score(trials: Sequence[Trial]) -> float:
    """The mean r of the dropped descriptors.

    Small test sets give no r of their own, and each rerun drops other descriptors. So each rerun's
    surest descriptor is pooled into one r, its next surest into another, and so on.
    """
    if min(len(trial.measured) for trial in trials) >= FEWEST_PER_TEST:
        return float(np.mean([column_correlations(t.predicted, t.measured) for t in trials]))
    predicted = np.concatenate([trial.predicted for trial in trials])
    measured = np.concatenate([trial.measured for trial in trials])
    return float(column_correlations(predicted, measured).mean())


def try_out(table: Usable, fold: Split, predictor: Predictor, dropped: Bools) -> Trial:
    """`predictor` and `dropped` come from the fold's training samples alone."""
    targets = np.flatnonzero(dropped)
    targets = targets[np.argsort(predictor.ridge(~dropped, targets, MOST_PREDICTORS).noise)]
    predicted = predictor.predict(table.values[fold.test], ~dropped, targets)
    # The common unit only lets different descriptors be pooled.
    values, unit = table.values[:, targets], table.values[:, targets].std(axis=0)
    departures = (predicted - predictor.baseline(targets)) / unit
    measured = (values[fold.test] - values[fold.train].mean(axis=0)) / unit
    return Trial(dropped, departures.round(9), measured)


def _rerun(
    table: Usable, goals: Sequence[Goal], seed: int, progress: Progress
) -> Iterator[list[Trial]]:
    from olfgui.model.popd.search import Search  # numba is slow to import

    folds, done = outer_folds(table, seed), 0

    def try_fold(fold: Split) -> list[Trial]:
        search, trials = Search(table.values[fold.train], seed), list[Trial]()
        for goal in goals:
            progress(done / len(folds), "Estimating the accuracy on new products")
            dropped = search.improve(goal, trials[-1].dropped) if trials else search.choose(goal)
            trials.append(try_out(table, fold, search.predictor, dropped))
        return trials

    for trials in in_parallel(try_fold, folds):
        done += 1
        yield trials
