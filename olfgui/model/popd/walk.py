"""A tabu search over which descriptors to drop, compiled.

Every descriptor keeps its regression as an inverse matrix. Dropping or restoring a predictor is
one sweep of that matrix, and what it would cost can be read off without doing it.
"""

from typing import NamedTuple

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.compiled import compiled

# Falling short of the floor by 0.01 is as bad as losing 0.4 of r elsewhere.
SHORTFALL_WEIGHT = 40.0


class Regressions(NamedTuple):
    """Per descriptor. The walk changes all of it but `pool` and `stretch`."""

    pool: Ints
    inverse: Floats
    weights: Floats
    left: Floats
    """The share of the variance that is not explained."""
    stretch: Floats
    """Turns the odds of `left` into the odds of 1 − r² on held-out samples."""
    dropped: Bools


@compiled
def walk(
    state: Regressions,
    start: Bools,
    free: Bools,
    floors: Floats,
    count: int,
    tenures: Ints,
) -> Bools:
    """Return the best set found, and leave `state` at it. Only `free` descriptors change sides.

    With a `count`, that many are dropped and their summed r is maximized. With a negative one, as
    many as possible are dropped with no r below its floor. `tenures` has an entry per step: how
    long that step may not be taken back.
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

    best, best_size, best_worth = state.dropped.copy(), -1, -1e300
    gains = np.empty(len(free))
    barred_until = np.zeros(len(free), np.int64)
    for step in range(len(tenures) + 1):
        size, worth, short = assess(state, free, floors, gains)
        acceptable = not short if growing else size == count
        if acceptable and (size > best_size or (size == best_size and worth > best_worth + 1e-9)):
            best, best_size, best_worth = state.dropped.copy(), size, worth
        if step == len(tenures):
            break
        # Swinging to either side of the wanted size makes exchanges out of single moves.
        wanted = best_size + 1 if growing else count
        restoring = size > wanted - step // 2 % 2 or size >= len(free) - 1
        choice = -1
        for j in range(len(free)):
            allowed = free[j] and state.dropped[j] == restoring and barred_until[j] <= step
            if allowed and (choice < 0 or gains[j] > gains[choice] + 1e-9):
                choice = j
        if choice >= 0:
            toggle(state, choice, tracked)
            barred_until[choice] = step + tenures[step]
    move_to(state, best, tracked)
    return best


@compiled
def assess(
    state: Regressions, free: Bools, floors: Floats, gains: Floats
) -> tuple[int, float, bool]:
    """The size and worth of the dropped set, whether any falls short, and each move's gain."""
    size, total, short = 0, 0.0, False
    for t in range(len(gains)):
        gains[t] = 0.0
    for t in range(len(gains)):
        r = r_of(state, t, 0.0)
        now = worth_of(r, floors[t])
        gains[t] += -now if state.dropped[t] else now
        if state.dropped[t]:
            size, total, short = size + 1, total + now, short or (free[t] and r < floors[t])
            for slot in range(state.pool.shape[1]):
                change = state.weights[t, slot] ** 2 / state.inverse[t, slot, slot]
                gains[state.pool[t, slot]] += worth_of(r_of(state, t, change), floors[t]) - now
    return size, total, short


@compiled
def r_of(state: Regressions, target: int, change: float) -> float:
    left = min(max(state.left[target] + change, 0.0), 1 - 1e-9)
    return np.sqrt((1 - left) / (1 - left + state.stretch[target] * left))


@compiled
def worth_of(r: float, floor: float) -> float:
    return r + SHORTFALL_WEIGHT * min(r - floor, 0.0)


@compiled
def move_to(state: Regressions, dropped: Bools, tracked: Bools) -> None:
    for j in range(len(dropped)):
        if dropped[j] != state.dropped[j]:
            toggle(state, j, tracked)


@compiled
def toggle(state: Regressions, predictor: int, tracked: Bools) -> None:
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
        state.left[t] += weight * weight / pivot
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
