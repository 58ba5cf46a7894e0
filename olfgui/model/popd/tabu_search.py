"""A tabu search over which descriptors to drop, on one set of samples. Importing this loads numba.

Every descriptor keeps its regression as an inverse matrix. Dropping or restoring a predictor is
one sweep of that matrix, and what it would cost can be read off without doing it.
"""

from typing import NamedTuple

import numpy as np

from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.popd.selection import SearchGoal
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.compiled import compiled
from olfgui.model.stats.scores import column_correlations

POOL = 48
# Below this, r counts a tenth: in full it would bar a descriptor even with its predictors back.
LOW_R = 0.4
STEPS_PER_DESCRIPTOR = 3
FORECAST_TESTS, FORECAST_TEST_SIZE = 100, 24

# Falling short of the floor by 0.01 is as bad as losing 0.4 of r elsewhere.
SHORTFALL_WEIGHT = 40.0


class TabuSearch:
    """It steers by each regression's unexplained variance, scaled to match an estimate of r."""

    def __init__(self, values: Floats, seed: int) -> None:
        self.predictor = DescriptorPredictor(values)
        self._seed = seed
        self._all = np.arange(values.shape[1])
        # With about as many predictors as samples anything fits, and no predictor is missed.
        most = min(POOL, max(3, len(values) // 3))
        ridge = self.predictor.ridge(np.ones(len(self._all), dtype=bool), self._all, most)
        self._pool = np.ascontiguousarray(ridge.pool)
        self._inverse, weights = ridge.solve()
        totals = np.maximum(np.diag(self.predictor.gram), 1e-300)
        self._unexplained = 1 - (weights * ridge.moments()[1]).sum(axis=1) / totals
        self._weights = weights / np.sqrt(totals)[:, None]
        self._calibration = np.ones(len(self._all))
        self.calibrate(np.zeros(len(self._all), dtype=bool))
        self.best_r = self.estimate(np.zeros(len(self._all), dtype=bool))
        """About how well each descriptor follows from all the others."""

    def choose(self, goal: SearchGoal, start: Bools | None = None) -> Bools:
        """The whole search, with no validation of its own."""
        dropped = self.improve(goal, goal.forced if start is None else start)
        self.calibrate(dropped)
        return self.improve(goal, dropped)

    def improve(self, goal: SearchGoal, start: Bools, effort: int = 1) -> Bools:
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
        return run_tabu_search(self._state(), start, goal.free, floors, count, goal.most, tenures)

    def estimate(self, dropped: Bools) -> Floats:
        """The r that the search expects of each descriptor, given those that are kept."""
        unexplained = self._unexplained_without(dropped)
        return np.sqrt((1 - unexplained) / (1 - unexplained + self._calibration * unexplained))

    def calibrate(self, dropped: Bools, r: Floats | None = None, weight: float = 1) -> None:
        """Make `estimate(dropped)` agree with `r` where that is known, or else with a forecast.

        With a `weight` below 1, it goes only that part of the way.
        """
        r = self._forecast(~dropped) if r is None else r
        softened = np.maximum(r, LOW_R + (r - LOW_R) / 10).clip(max=1 - 1e-9)
        unexplained, explained = self._unexplained_without(dropped), softened**2
        calibration = (1 - explained) / explained * (1 - unexplained) / unexplained
        calibration = calibration**weight * self._calibration ** (1 - weight)
        self._calibration = np.where(np.isnan(r), self._calibration, calibration)

    def _forecast(self, kept: Bools) -> Floats:
        """The mean r to expect on a test set of new samples.

        Mostly, each prediction is given another sample's error. A descriptor then gets no credit
        for its few high ratings happening to be predicted well.
        """
        predictor, rng = self.predictor, np.random.default_rng([self._seed, 4])
        fitted = predictor.leave_one_out(kept, self._all, POOL)
        rows, others = rng.integers(len(fitted), size=(2, FORECAST_TESTS, FORECAST_TEST_SIZE))
        predicted = predictor.to_ratings(fitted)[rows]
        simulated = predictor.to_ratings(fitted[rows] + (predictor.training - fitted)[others])
        measured = predictor.to_ratings(predictor.training)[rows]
        mixed = 0.7 * column_correlations(predicted, simulated)
        return (mixed + 0.3 * column_correlations(predicted, measured)).mean(axis=0)

    def _unexplained_without(self, dropped: Bools) -> Floats:
        state = self._state()
        move_to(state, dropped, np.ones(len(dropped), dtype=bool))
        return state.unexplained.clip(1e-12, 1 - 1e-9)

    def _state(self) -> SweptRegressions:
        inverse, weights, unexplained = (
            self._inverse.copy(),
            self._weights.copy(),
            self._unexplained.copy(),
        )
        nothing = np.zeros(len(unexplained), dtype=bool)
        return SweptRegressions(
            self._pool, inverse, weights, unexplained, self._calibration, nothing
        )


class SweptRegressions(NamedTuple):
    """Per descriptor. The search changes all of it but `pool` and `calibration`."""

    pool: Ints
    inverse: Floats
    weights: Floats
    unexplained: Floats
    """The share of the variance that is not explained."""
    calibration: Floats
    """Turns the odds of `unexplained` into the odds of 1 − r² on held-out samples."""
    dropped: Bools


@compiled
def run_tabu_search(
    state: SweptRegressions,
    start: Bools,
    free: Bools,
    floors: Floats,
    count: int,
    most: int,
    tenures: Ints,
) -> Bools:
    """Return the best set found, and leave `state` at it. Only `free` descriptors change sides.

    With a `count`, that many are dropped and their summed r is maximized. With a negative one, as
    many as possible, up to `most`, are dropped with no r below its floor. `tenures` has an entry
    per step: how long that step may not be taken back.
    """
    tracked = free | start
    move_to(state, start, tracked)
    growing = count < 0
    while growing:
        worst, shortfall = -1, 0.0
        for j in range(len(free)):
            if state.dropped[j] and free[j] and floors[j] - r_of(state, j, 0.0) > shortfall:
                worst, shortfall = j, floors[j] - r_of(state, j, 0.0)
        if worst < 0:
            break
        toggle(state, worst, tracked)

    best, best_size, best_objective = state.dropped.copy(), -1, -1e300
    gains = np.empty(len(free))
    tabu_until = np.zeros(len(free), np.int64)
    for step in range(len(tenures) + 1):
        size, objective, short = evaluate_moves(state, free, floors, gains)
        acceptable = (not short and size <= most) if growing else size == count
        if acceptable and (
            size > best_size or (size == best_size and objective > best_objective + 1e-9)
        ):
            best, best_size, best_objective = state.dropped.copy(), size, objective
        if step == len(tenures):
            break
        # Swinging to either side of the wanted size makes exchanges out of single moves.
        wanted = min(best_size + 1, most) if growing else count
        restoring = size > wanted - step // 2 % 2 or size >= len(free) - 1
        choice = -1
        for j in range(len(free)):
            allowed = free[j] and state.dropped[j] == restoring and tabu_until[j] <= step
            if allowed and (choice < 0 or gains[j] > gains[choice] + 1e-9):
                choice = j
        if choice >= 0:
            toggle(state, choice, tracked)
            tabu_until[choice] = step + tenures[step]
    move_to(state, best, tracked)
    return best


@compiled
def evaluate_moves(
    state: SweptRegressions, free: Bools, floors: Floats, gains: Floats
) -> tuple[int, float, bool]:
    """The size and objective of the dropped set, whether any falls short, and each move's gain."""
    size, total, short = 0, 0.0, False
    for t in range(len(gains)):
        gains[t] = 0.0
    for t in range(len(gains)):
        r = r_of(state, t, 0.0)
        now = objective_term(r, floors[t])
        gains[t] += -now if state.dropped[t] else now
        if state.dropped[t]:
            size, total, short = size + 1, total + now, short or (free[t] and r < floors[t])
            for slot in range(state.pool.shape[1]):
                change = state.weights[t, slot] ** 2 / state.inverse[t, slot, slot]
                gains[state.pool[t, slot]] += (
                    objective_term(r_of(state, t, change), floors[t]) - now
                )
    return size, total, short


@compiled
def r_of(state: SweptRegressions, target: int, change: float) -> float:
    unexplained = min(max(state.unexplained[target] + change, 0.0), 1 - 1e-9)
    return np.sqrt((1 - unexplained) / (1 - unexplained + state.calibration[target] * unexplained))


@compiled
def objective_term(r: float, floor: float) -> float:
    return r + SHORTFALL_WEIGHT * min(r - floor, 0.0)


@compiled
def move_to(state: SweptRegressions, dropped: Bools, tracked: Bools) -> None:
    for j in range(len(dropped)):
        if dropped[j] != state.dropped[j]:
            toggle(state, j, tracked)


@compiled
def toggle(state: SweptRegressions, predictor: int, tracked: Bools) -> None:
    """Sweep a predictor out of the tracked regressions that draw on it, or back in."""
    inverse, weights = state.inverse, state.weights
    slots = state.pool.shape[1]
    sign = -1.0 if state.dropped[predictor] else 1.0
    row = np.empty(slots)
    for t in range(len(tracked)):
        at = -1
        for slot in range(slots):
            at = max(at, slot if state.pool[t, slot] == predictor else -1)
        if at < 0 or not tracked[t]:
            continue
        pivot, weight = inverse[t, at, at], weights[t, at]
        state.unexplained[t] += weight * weight / pivot
        for a in range(slots):
            row[a] = inverse[t, at, a]
        for a in range(slots):
            share = row[a] / pivot
            weights[t, a] -= share * weight
            for b in range(slots):
                inverse[t, a, b] -= share * row[b]
        for a in range(slots):
            inverse[t, a, at] = inverse[t, at, a] = sign * row[a] / pivot
        inverse[t, at, at], weights[t, at] = -1 / pivot, sign * weight / pivot
    state.dropped[predictor] = not state.dropped[predictor]
