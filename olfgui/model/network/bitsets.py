"""Triangles and paths, with each node's neighbors as a row of bits. Importing this loads numba."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.compiled import compiled

Bits = NDArray[np.uint64]


@intrinsic
def _popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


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
        for word in range(width):
            shared += _popcount(rows[first, word] & rows[second, word])
        closed[first] += shared
        closed[second] += shared
    total = 0.0
    for node in range(size):
        if degrees[node] > 1:
            total += closed[node] / (degrees[node] * (degrees[node] - 1))
    return total / size


@compiled
def draw_links(rows: Bits, sources: Ints, targets: Ints, rng: np.random.Generator) -> None:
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
    found = np.empty(graphs)
    for graph in range(graphs):
        draw_links(rows, sources, targets, rng)
        found[graph] = mean_clustering(rows, sources, targets)
    return found


def pairs_by_distance(size: int, sources: Ints, targets: Ints) -> Ints:
    """How many ordered pairs of nodes are 0, 1, 2, … steps apart. All searches advance at once."""
    reached, nodes = empty_rows(size), np.arange(size)
    reached[nodes, nodes >> 6] = np.uint64(1) << (nodes & 63).astype(np.uint64)
    totals = [0, size]
    while totals[-1] > totals[-2]:
        _advance(reached.copy(), reached, sources, targets)
        totals.append(int(np.bitwise_count(reached).sum()))
    return np.diff(totals[:-1])


@compiled
def _advance(before: Bits, after: Bits, sources: Ints, targets: Ints) -> None:
    for link in range(len(sources)):
        first, second = sources[link], targets[link]
        for word in range(before.shape[1]):
            after[first, word] |= before[second, word]
            after[second, word] |= before[first, word]
