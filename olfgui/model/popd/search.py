"""Choosing what to drop, on one set of samples. Importing this loads numba."""

import numpy as np

from olfgui.model.popd.goal import Goal
from olfgui.model.popd.predictor import Predictor
from olfgui.model.popd.walk import Regressions, move_to, walk
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.scores import column_correlations

POOL = 48
# Below this, r counts a tenth: in full it would bar a descriptor even with its predictors back.
LOW_R = 0.4
STEPS_PER_DESCRIPTOR = 3
FORECAST_TESTS, FORECAST_TEST_SIZE = 100, 24


class Search:
    """It steers by each regression's unexplained variance, scaled to match an estimate of r."""

    def __init__(self, values: Floats, seed: int) -> None:
        self.predictor = Predictor(values)
        self._seed = seed
        self._all = np.arange(values.shape[1])
        # With about as many predictors as samples anything fits, and no predictor is missed.
        most = min(POOL, max(3, len(values) // 3))
        ridge = self.predictor.ridge(np.ones(len(self._all), dtype=bool), self._all, most)
        self._pool = np.ascontiguousarray(ridge.pool)
        self._inverse, weights = ridge.solve()
        totals = np.maximum(np.diag(self.predictor.gram), 1e-300)
        self._left = 1 - (weights * ridge.moments()[1]).sum(axis=1) / totals
        self._weights = weights / np.sqrt(totals)[:, None]
        self._stretch = np.ones(len(self._all))
        self.calibrate(np.zeros(len(self._all), dtype=bool))
        self.best_r = self.estimate(np.zeros(len(self._all), dtype=bool))
        """About how well each descriptor follows from all the others."""

    def choose(self, goal: Goal, start: Bools | None = None) -> Bools:
        """The whole search, with no validation of its own."""
        dropped = self.improve(goal, goal.forced if start is None else start)
        self.calibrate(dropped)
        return self.improve(goal, dropped)

    def improve(self, goal: Goal, start: Bools, effort: int = 1) -> Bools:
        """With no effort, only restore what falls short of the threshold."""
        start = (start & goal.free) | goal.forced
        floor = -1.0 if goal.threshold is None else goal.threshold
        # What must go anyway should not claim every predictor for a floor it cannot reach.
        floors = np.where(goal.forced, np.minimum(floor, self.best_r - 0.03), floor)
        free = int(goal.free.sum())
        steps = effort * (STEPS_PER_DESCRIPTOR * free + 20)
        rng = np.random.default_rng([self._seed, 3])
        tenures = rng.integers(2, 3 + min(7, free // 4), size=steps)
        count = -1 if goal.count is None else goal.count
        return walk(self._state(), start, goal.free, floors, count, tenures)

    def estimate(self, dropped: Bools) -> Floats:
        """The r that the search expects of each descriptor, given those that are kept."""
        left = self._left_without(dropped)
        return np.sqrt((1 - left) / (1 - left + self._stretch * left))

    def calibrate(self, dropped: Bools, r: Floats | None = None) -> None:
        """Make `estimate(dropped)` agree with `r` where that is known, or else with a forecast."""
        r = self._forecast(~dropped) if r is None else r
        softened = np.maximum(r, LOW_R + (r - LOW_R) / 10).clip(max=1 - 1e-9)
        left, explained = self._left_without(dropped), softened**2
        stretch = (1 - explained) / explained * (1 - left) / left
        self._stretch = np.where(np.isnan(r), self._stretch, stretch)

    def _forecast(self, kept: Bools) -> Floats:
        """The mean r to expect on a test set of new samples.

        Mostly, each prediction is given another sample's miss. A descriptor then gets no credit
        for its few high ratings happening to be predicted well.
        """
        predictor, rng = self.predictor, np.random.default_rng([self._seed, 4])
        fitted = predictor.leave_one_out(kept, self._all, POOL)
        rows, others = rng.integers(len(fitted), size=(2, FORECAST_TESTS, FORECAST_TEST_SIZE))
        predicted = predictor.to_ratings(fitted)[rows]
        imagined = predictor.to_ratings(fitted[rows] + (predictor.known - fitted)[others])
        measured = predictor.to_ratings(predictor.known)[rows]
        mixed = 0.7 * column_correlations(predicted, imagined)
        return (mixed + 0.3 * column_correlations(predicted, measured)).mean(axis=0)

    def _left_without(self, dropped: Bools) -> Floats:
        state = self._state()
        move_to(state, dropped, np.ones(len(dropped), dtype=bool))
        return state.left.clip(1e-12, 1 - 1e-9)

    def _state(self) -> Regressions:
        inverse, weights, left = self._inverse.copy(), self._weights.copy(), self._left.copy()
        nothing = np.zeros(len(left), dtype=bool)
        return Regressions(self._pool, inverse, weights, left, self._stretch, nothing)
