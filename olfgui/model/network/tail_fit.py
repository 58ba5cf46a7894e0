"""Fitting and drawing from a discrete power law. Importing this loads numba."""

import math

import numpy as np

from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.compiled import compiled

FEWEST_IN_TAIL = 10
LOWEST_EXPONENT, HIGHEST_EXPONENT = 1.01, 30.0
_LARGEST_DRAW = 1e15


@compiled
def zeta(exponent: float, start: float) -> float:
    """The sum of k ** -exponent from k = start up, by the Euler–Maclaurin formula."""
    total, s = 0.0, exponent
    while start < 8 + 2 * s:
        total += start**-s
        start += 1
    step = 1 / (start * start)
    series = 1 - (s + 3) * (s + 4) * step / 42 * (1 - (s + 5) * (s + 6) * step / 40)
    series = s / (12 * start) * (1 - (s + 1) * (s + 2) * step / 60 * series)
    return total + start**-s * (start / (s - 1) + 0.5 + series)


@compiled
def _likeliest_exponent(cutoff: float, mean_log: float) -> float:
    """Newton's method on the convex negative log-likelihood, from the continuous estimate."""
    exponent, step = 1 + 1 / (mean_log - math.log(cutoff - 0.5)), 1e-3
    for _ in range(50):
        exponent = min(max(exponent, LOWEST_EXPONENT), HIGHEST_EXPONENT)
        middle = zeta(exponent, cutoff)
        below = math.log(zeta(exponent - step, cutoff) / middle)
        above = math.log(zeta(exponent + step, cutoff) / middle)
        move = ((above - below) / (2 * step) + mean_log) * step**2 / max(above + below, 1e-18)
        if abs(move) < 1e-6 or (exponent == HIGHEST_EXPONENT and move < 0):
            break
        exponent = max(exponent - move, (1 + exponent) / 2)
    return min(max(exponent, LOWEST_EXPONENT), HIGHEST_EXPONENT)


@compiled
def best_tail(values: Floats) -> tuple[float, float, float]:
    """For sorted values: the exponent, cutoff and KS distance of the tail that fits best.

    The cutoff is 0 if no tail has enough values, or if they are all the same.
    """
    size = len(values)
    logs = 0.0
    for value in values:
        logs += math.log(value)
    best = (0.0, 0.0, 2.0)
    for start in range(size - FEWEST_IN_TAIL + 1):
        cutoff, count = values[start], size - start
        if cutoff < values[-1] and (start == 0 or cutoff > values[start - 1]):
            exponent = _likeliest_exponent(cutoff, logs / count)
            whole, distance = zeta(exponent, cutoff), 0.0
            low = start
            while low < size and distance < best[2]:
                high = low
                while high < size and values[high] == values[low]:
                    high += 1
                # The largest gap lies just before or just after a step of the data.
                from_here = zeta(exponent, values[low]) / whole
                beyond = from_here - values[low] ** -exponent / whole
                distance = max(distance, abs(from_here - (size - low) / count))
                distance = max(distance, abs(beyond - (size - high) / count))
                low = high
            if distance < best[2]:
                best = (exponent, cutoff, distance)
        logs -= math.log(cutoff)
    return best


@compiled
def quantiles(shares: Floats, exponent: float, cutoff: float) -> Floats:
    """For each share in (0, 1], the largest value that so much of the law reaches."""
    found, whole = np.empty(len(shares)), zeta(exponent, cutoff)
    for index in range(len(shares)):
        mass = shares[index] * whole
        # The continuous law is at most a few steps off.
        log_guess = -math.log(mass * (exponent - 1)) / (exponent - 1)
        value = max(np.floor(math.exp(min(log_guess, math.log(_LARGEST_DRAW))) + 0.5), cutoff)
        while value < 1e6 and zeta(exponent, value + 1) >= mass:
            value += 1
        while cutoff < value < 1e6 and zeta(exponent, value) < mass:
            value -= 1
        found[index] = value
    return found


def simulated_distances(
    values: Floats, exponent: float, cutoff: float, runs: int, seed: list[int]
) -> Floats:
    """KS distances of data that follow the law above the cutoff and `values` below it."""
    rng, body = np.random.default_rng(seed), values[values < cutoff]
    distances = np.empty(runs)
    for run in range(runs):
        in_body = rng.binomial(len(values), len(body) / len(values))
        tail = quantiles(1 - rng.random(len(values) - in_body), exponent, cutoff)
        drawn = np.sort(np.concatenate([rng.choice(body, in_body), tail]))
        distances[run] = best_tail(drawn)[2]
    return distances
