"""Communities: groups of words that are linked more among themselves than to the rest."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.network.graph import Network, WeightKind, components
from olfgui.model.stats.arrays import Ints
from olfgui.model.stats.parallel import in_parallel

RESTARTS = 8
LEADING_WORDS = 3


@dataclass(frozen=True, eq=False)
class Communities:
    labels: Ints
    """Each word's community, from 0 for the largest. A word with no link is one by itself."""
    names: tuple[str, ...]
    """For each community, its leading words."""
    members: tuple[Ints, ...]
    """For each community, its words, the one in most materials first."""
    modularity: float
    """With these weights, always at resolution 1 so that values compare. NaN without links."""
    weight_kind: WeightKind
    resolution: float
    seed: int
    splits: tuple[str, ...] = ()
    """The names of the communities that were split afterwards, in order."""


def communities(
    network: Network, weight_kind: WeightKind = "count", resolution: float = 1.0, seed: int = 0
) -> Communities:
    """The best of several Louvain runs. A higher resolution gives smaller communities."""
    labels = _best_labels(network, weight_kind, resolution, seed)
    return _described(network, labels, weight_kind, resolution, seed)


def split_community(
    network: Network, found: Communities, label: int, resolution: float = 1.0
) -> Communities:
    """Look for communities within one, as if it were the whole network.

    The others keep their words, but all are numbered by size again. If the community does not
    come apart, the result has as many communities as before.
    """
    inside = np.flatnonzero(found.labels == label)
    labels = found.labels.copy()
    within = _best_labels(network.part(inside), found.weight_kind, resolution, found.seed)
    labels[inside] = len(found.names) + within
    split = _described(network, labels, found.weight_kind, found.resolution, found.seed)
    return replace(split, splits=(*found.splits, found.names[label]))


def modularity(network: Network, labels: Ints, kind: WeightKind, resolution: float = 1.0) -> float:
    weights = network.weights(kind)
    if not len(weights):
        return float("nan")
    inside = weights[labels[network.sources] == labels[network.targets]].sum() / weights.sum()
    shares = np.bincount(labels, network.strengths(kind)) / (2 * weights.sum())
    return float(inside - resolution * (shares**2).sum())


def _best_labels(network: Network, kind: WeightKind, resolution: float, seed: int) -> Ints:
    from olfgui.model.network.louvain import louvain

    size, ends = len(network.words), (network.sources, network.targets)
    weights = network.weights(kind)
    runs = in_parallel(
        lambda run: louvain(size, ends, weights, float(resolution), [seed, run]), range(RESTARTS)
    )
    labels = max(runs, key=lambda labels: modularity(network, labels, kind, resolution))
    # Louvain can leave a community in pieces that no link joins. Parting them always gains.
    inside = labels[network.sources] == labels[network.targets]
    return components(size, network.sources[inside], network.targets[inside])


def _described(
    network: Network, labels: Ints, kind: WeightKind, resolution: float, seed: int
) -> Communities:
    _, first, labels, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((first, -sizes))
    labels = np.argsort(order)[labels]
    members = np.split(np.lexsort((-network.frequencies, labels)), np.cumsum(sizes[order])[:-1])
    names = tuple(
        " · ".join(network.words[word] for word in words[:LEADING_WORDS]) for words in members
    )
    quality = modularity(network, labels, kind)
    return Communities(labels, names, tuple(members), quality, kind, resolution, seed)
