"""The Louvain method (Blondel and others, 2008). Importing this loads numba."""

import numpy as np
from scipy import sparse

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.compiled import compiled


def louvain(
    size: int, ends: tuple[Ints, Ints], weights: Floats, resolution: float, seed: list[int]
) -> Ints:
    """Each node's community."""
    rng = np.random.default_rng(seed)
    half = sparse.csr_array((weights, ends), shape=(size, size))
    whole = level = (half + half.T).tocsr()

    def moved(links: sparse.csr_array, start: Ints) -> Ints:
        indices = links.indptr.astype(np.int64), links.indices.astype(np.int64)
        _move(*indices, links.data, start, rng.permutation(len(start)), resolution)
        return np.unique(start, return_inverse=True)[1]

    labels = np.arange(size)
    while (merged := moved(level, np.arange(level.shape[0]))).max() + 1 < len(merged):
        members = sparse.csr_array((np.ones(len(merged)), (np.arange(len(merged)), merged)))
        level, labels = (members.T @ level @ members).tocsr(), merged[labels]
    # A word that joined a group early may fit better elsewhere now that the groups have merged.
    return moved(whole, labels)


@compiled
def _move(
    starts: Ints, neighbors: Ints, weights: Floats, labels: Ints, order: Ints, resolution: float
) -> None:
    """Move nodes to the neighboring community that gains most, until none gains."""
    size = len(labels)
    strengths, totals, ties = np.zeros(size), np.zeros(size), np.zeros(size)
    touched = np.empty(size, np.int64)
    whole = 0.0
    for node in range(size):
        for link in range(starts[node], starts[node + 1]):
            strengths[node] += weights[link]
        totals[labels[node]] += strengths[node]
        whole += strengths[node]
    moving = whole > 0
    while moving:
        moving = False
        for node in order:
            count = 0
            for link in range(starts[node], starts[node + 1]):
                if neighbors[link] != node:
                    label = labels[neighbors[link]]
                    if ties[label] == 0:
                        touched[count] = label
                        count += 1
                    ties[label] += weights[link]
            own = best = labels[node]
            totals[own] -= strengths[node]
            cost = resolution * strengths[node] / whole
            # The margin keeps rounding errors from moving a node back and forth for ever.
            best_gain = ties[own] - cost * totals[own] + 1e-9 * strengths[node]
            for place in range(count):
                label = touched[place]
                gain = ties[label] - cost * totals[label]
                if gain > best_gain:
                    best, best_gain = label, gain
                ties[label] = 0
            totals[best] += strengths[node]
            labels[node] = best
            moving |= best != own
