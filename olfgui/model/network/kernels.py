"""The network's compiled loops. Importing this loads numba, so do it on first use.

With them, the statistics and communities of a few hundred words take a fraction of a second,
where networkx takes minutes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.compiled import compiled

type Bits = NDArray[np.uint64]

MIN_TAIL_SIZE = 10
MIN_EXPONENT, MAX_EXPONENT = 1.01, 30.0
MAX_DRAW = 1e15
MAX_REPELLING = 96
GRAVITY = 0.6


# Triangles and paths, with each node's neighbors as a row of bits


@compiled
def _popcount(bits: np.uint64) -> int:
    """The number of ones. LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


def empty_rows(size: int) -> Bits:
    return np.zeros((size, (size + 63) // 64), np.uint64)


@compiled
def _bit(node: int) -> np.uint64:
    return np.uint64(1) << np.uint64(node & 63)


@compiled
def mean_clustering(rows: Bits, sources: Ints, targets: Ints) -> float:
    """The mean over all nodes, those with fewer than two links counting 0. Overwrites `rows`."""
    size, width = rows.shape
    rows.fill(0)
    degrees, closed = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for link in range(len(sources)):
        first, second = sources[link], targets[link]
        rows[first, second >> 6] |= _bit(second)
        rows[second, first >> 6] |= _bit(first)
        degrees[first] += 1
        degrees[second] += 1
    for link in range(len(sources)):
        first, second = sources[link], targets[link]
        shared = 0
        for block in range(width):
            shared += _popcount(rows[first, block] & rows[second, block])
        closed[first] += shared
        closed[second] += shared
    total = 0.0
    for node in range(size):
        if degrees[node] > 1:
            total += closed[node] / (degrees[node] * (degrees[node] - 1))
    return total / size


@compiled
def draw_random_links(rows: Bits, sources: Ints, targets: Ints, rng: np.random.Generator) -> None:
    """Fill `sources` and `targets` with a G(n, m) graph. Overwrites `rows`."""
    size = len(rows)
    rows.fill(0)
    drawn = 0
    while drawn < len(sources):
        one, other = int(rng.random() * size), int(rng.random() * size)
        first, second = min(one, other), max(one, other)
        if first != second and not rows[first, second >> 6] & _bit(second):
            rows[first, second >> 6] |= _bit(second)
            sources[drawn], targets[drawn] = first, second
            drawn += 1


def random_clustering(size: int, links: int, graphs: int, seed: list[int]) -> Floats:
    rng, rows = np.random.default_rng(seed), empty_rows(size)
    sources, targets = np.empty((2, links), np.int64)
    values = np.empty(graphs)
    for graph in range(graphs):
        draw_random_links(rows, sources, targets, rng)
        values[graph] = mean_clustering(rows, sources, targets)
    return values


def pairs_by_distance(size: int, sources: Ints, targets: Ints) -> Ints:
    """How many ordered pairs of nodes are 0, 1, 2, … steps apart. All searches advance at once."""
    reached, nodes = empty_rows(size), np.arange(size)
    reached[nodes, nodes >> 6] = np.uint64(1) << (nodes & 63).astype(np.uint64)
    totals = [0, size]
    while totals[-1] > totals[-2]:
        _extend_reach(reached.copy(), reached, sources, targets)
        totals.append(int(np.bitwise_count(reached).sum()))
    return np.diff(totals[:-1])


@compiled
def _extend_reach(before: Bits, after: Bits, sources: Ints, targets: Ints) -> None:
    for link in range(len(sources)):
        first, second = sources[link], targets[link]
        for block in range(before.shape[1]):
            after[first, block] |= before[second, block]
            after[second, block] |= before[first, block]


# The Louvain method


@compiled
def move_nodes(
    starts: Ints, neighbors: Ints, weights: Floats, labels: Ints, order: Ints, resolution: float
) -> None:
    """Move nodes to the neighboring community that gains most, until none gains.

    The first three arguments are an adjacency matrix in CSR form. `labels` changes in place.
    """
    size = len(labels)
    strengths, totals, weight_to = np.zeros(size), np.zeros(size), np.zeros(size)
    touched = np.empty(size, np.int64)
    total_weight = 0.0
    for node in range(size):
        for link in range(starts[node], starts[node + 1]):
            strengths[node] += weights[link]
        totals[labels[node]] += strengths[node]
        total_weight += strengths[node]
    moving = total_weight > 0
    while moving:
        moving = False
        for node in order:
            count = 0
            for link in range(starts[node], starts[node + 1]):
                if neighbors[link] != node:
                    label = labels[neighbors[link]]
                    if weight_to[label] == 0:
                        touched[count] = label
                        count += 1
                    weight_to[label] += weights[link]
            own = best = labels[node]
            totals[own] -= strengths[node]
            cost = resolution * strengths[node] / total_weight
            # The margin keeps rounding errors from moving a node back and forth for ever.
            best_gain = weight_to[own] - cost * totals[own] + 1e-9 * strengths[node]
            for place in range(count):
                label = touched[place]
                gain = weight_to[label] - cost * totals[label]
                if gain > best_gain:
                    best, best_gain = label, gain
                weight_to[label] = 0
            totals[best] += strengths[node]
            labels[node] = best
            moving |= best != own


# Fitting and drawing from a discrete power law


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
def _fit_exponent(cutoff: float, mean_log: float) -> float:
    """Newton's method on the convex negative log-likelihood, from the continuous estimate."""
    exponent, step = 1 + 1 / (mean_log - math.log(cutoff - 0.5)), 1e-3
    for _ in range(50):
        exponent = min(max(exponent, MIN_EXPONENT), MAX_EXPONENT)
        middle = zeta(exponent, cutoff)
        below = math.log(zeta(exponent - step, cutoff) / middle)
        above = math.log(zeta(exponent + step, cutoff) / middle)
        move = ((above - below) / (2 * step) + mean_log) * step**2 / max(above + below, 1e-18)
        if abs(move) < 1e-6 or (exponent == MAX_EXPONENT and move < 0):
            break
        exponent = max(exponent - move, (1 + exponent) / 2)
    return min(max(exponent, MIN_EXPONENT), MAX_EXPONENT)


@compiled
def fit_tail(values: Floats) -> tuple[float, float, float]:
    """For sorted values: the exponent, cutoff and KS distance of the tail that fits best.

    The cutoff is 0 if no tail has enough values, or if they are all the same.
    """
    size = len(values)
    logs = 0.0
    for value in values:
        logs += math.log(value)
    best = (0.0, 0.0, 2.0)
    for start in range(size - MIN_TAIL_SIZE + 1):
        cutoff, count = values[start], size - start
        if cutoff < values[-1] and (start == 0 or cutoff > values[start - 1]):
            exponent = _fit_exponent(cutoff, logs / count)
            total, distance = zeta(exponent, cutoff), 0.0
            low = start
            while low < size and distance < best[2]:
                high = low
                while high < size and values[high] == values[low]:
                    high += 1
                # The largest gap lies just before or just after a step of the data.
                from_here = zeta(exponent, values[low]) / total
                beyond = from_here - values[low] ** -exponent / total
                distance = max(distance, abs(from_here - (size - low) / count))
                distance = max(distance, abs(beyond - (size - high) / count))
                low = high
            if distance < best[2]:
                best = (exponent, cutoff, distance)
        logs -= math.log(cutoff)
    return best


@compiled
def power_law_quantiles(shares: Floats, exponent: float, cutoff: float) -> Floats:
    """For each share in (0, 1], the largest value that so much of the law reaches."""
    values, total = np.empty(len(shares)), zeta(exponent, cutoff)
    for index in range(len(shares)):
        mass = shares[index] * total
        # The continuous law is at most a few steps off.
        log_guess = -math.log(mass * (exponent - 1)) / (exponent - 1)
        value = max(np.floor(math.exp(min(log_guess, math.log(MAX_DRAW))) + 0.5), cutoff)
        while value < 1e6 and zeta(exponent, value + 1) >= mass:
            value += 1
        while cutoff < value < 1e6 and zeta(exponent, value) < mass:
            value -= 1
        values[index] = value
    return values


def simulated_distances(
    values: Floats, exponent: float, cutoff: float, runs: int, seed: list[int]
) -> Floats:
    """KS distances of data that follow the law above the cutoff and `values` below it."""
    rng, body = np.random.default_rng(seed), values[values < cutoff]
    distances = np.empty(runs)
    for run in range(runs):
        in_body = rng.binomial(len(values), len(body) / len(values))
        tail = power_law_quantiles(1 - rng.random(len(values) - in_body), exponent, cutoff)
        drawn = np.sort(np.concatenate([rng.choice(body, in_body), tail]))
        distances[run] = fit_tail(drawn)[2]
    return distances


# The layout. Neither loop looks at all pairs of a large community.


@compiled
def apply_forces(
    points: Floats, sources: Ints, targets: Ints, stiffness: Floats, starts: Ints
) -> None:
    """Move `points` as links pull and words repel each other, one step for each of `starts`.

    In a large community a word is repelled by a run of the others, which begins at the step's
    start and stands for them all. The words must therefore be in random order.
    """
    count = len(points)
    repelling = min(count, MAX_REPELLING)
    forces = np.empty((count, 2))
    for step in range(len(starts)):
        for word in range(count):
            x, y = points[word, 0], points[word, 1]
            push_x = push_y = 0.0
            other = (word + starts[step]) % count
            for _ in range(repelling):
                dx, dy = x - points[other, 0], y - points[other, 1]
                push = 1 / (dx * dx + dy * dy + 0.01 * count / repelling)
                push_x += dx * push
                push_y += dy * push
                other = other + 1 if other + 1 < count else 0
            forces[word, 0] = push_x * count / repelling - GRAVITY * x
            forces[word, 1] = push_y * count / repelling - GRAVITY * y
        for link in range(len(sources)):
            for axis in range(2):
                pull = stiffness[link] * (points[targets[link], axis] - points[sources[link], axis])
                forces[sources[link], axis] += pull
                forces[targets[link], axis] -= pull
        longest_move = 0.4 * count**0.5 * (1 - step / len(starts)) ** 2
        for word in range(count):
            force = (forces[word, 0] ** 2 + forces[word, 1] ** 2) ** 0.5
            scale = min(0.2, longest_move / (force + 1e-12))
            points[word, 0] += forces[word, 0] * scale
            points[word, 1] += forces[word, 1] * scale


@compiled
def push_apart(points: Floats, radii: Floats, left_to_right: Ints) -> float:
    """One sweep that parts overlapping discs. Returns the least ratio of distance to contact."""
    widest, tightest = 0.0, 1.0
    for word in range(len(radii)):
        widest = max(widest, radii[word])
    before = points.copy()
    for place in range(len(left_to_right)):
        word = left_to_right[place]
        for later in range(place + 1, len(left_to_right)):
            other = left_to_right[later]
            dx, dy = before[other, 0] - before[word, 0], before[other, 1] - before[word, 1]
            if dx > radii[word] + widest:
                break
            contact = radii[word] + radii[other]
            if dx * dx + dy * dy < contact * contact:
                distance = (dx * dx + dy * dy) ** 0.5 + 1e-9
                tightest = min(tightest, distance / contact)
                # The smaller disc gives way.
                push = 0.7 * (contact - distance) / distance / contact
                points[word, 0] -= dx * push * radii[other]
                points[word, 1] -= dy * push * radii[other]
                points[other, 0] += dx * push * radii[word]
                points[other, 1] += dy * push * radii[word]
    return tightest
