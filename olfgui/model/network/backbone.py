"""The few links that carry a network's shape."""

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats, Ints

LINKS_PER_WORD = 1.5
ALWAYS_READABLE = 30
"""So many links make no hairball, however few the words."""
BRIDGES = 3
"""Between two communities. More would only thicken a bundle that crosses the picture."""


def backbone(sources: Ints, targets: Ints, weights: Floats, labels: Ints) -> Bools:
    """Which links to draw. They hold each community together, and each piece of the network.

    `labels` has each word's community. A maximum spanning forest comes first, and the links
    that stand out most by the disparity filter fill up to `LINKS_PER_WORD`.
    """
    word_count = len(labels)
    ends = np.stack([sources, targets])
    degrees = np.bincount(ends.ravel(), minlength=word_count)
    strengths = np.bincount(ends.ravel(), np.tile(weights, 2), word_count)
    shares = weights / np.maximum(strengths[ends], np.finfo(float).tiny)

    # Of equal links, the one to the rarer word says more than yet another link to a hub.
    crossing = labels[sources] != labels[targets]
    best_first = np.lexsort([-shares.prod(axis=0), -weights, crossing])
    kept = _spanning_forest(sources, targets, best_first, word_count)

    # The chance of so large a share if a word's strength were split at random among its links.
    chance = ((1 - shares) ** (degrees[ends] - 1)).min(axis=0)
    others = np.flatnonzero(~kept)
    others = others[np.argsort(chance[others], kind="stable")]
    if len(sources) > ALWAYS_READABLE:
        low, high = np.sort(labels[ends[:, others]], axis=0)
        others = others[(low == high) | (_earlier_equals(low * word_count + high) < BRIDGES)]
    wanted = max(round(LINKS_PER_WORD * np.count_nonzero(degrees)), ALWAYS_READABLE)
    kept[others[: wanted - kept.sum()]] = True
    return kept


def _earlier_equals(keys: Ints) -> Ints:
    """For each key, how often it has occurred before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _spanning_forest(sources: Ints, targets: Ints, best_first: Ints, word_count: int) -> Bools:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    kept = np.zeros(len(sources), dtype=bool)
    if len(sources):
        # With its rank for a length, each link of the forest says which one it is.
        ranks = np.arange(1.0, len(sources) + 1)
        links = coo_array((ranks, (sources[best_first], targets[best_first])), (word_count,) * 2)
        kept[best_first[minimum_spanning_tree(links).data.astype(int) - 1]] = True
    return kept
