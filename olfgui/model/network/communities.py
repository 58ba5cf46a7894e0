"""Communities: groups of words that are linked more among themselves than to the rest."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.network.graph import OdorNetwork, WeightKind, component_labels
from olfgui.model.stats.arrays import Ints
from olfgui.model.stats.parallel import in_parallel

LOUVAIN_RUNS = 8
WORDS_IN_NAME = 3


@dataclass(frozen=True, eq=False)
class Communities:
    """A partition of a network's words, and the settings that gave it."""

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


def find_communities(
    network: OdorNetwork, weight_kind: WeightKind = "count", resolution: float = 1.0, seed: int = 0
) -> Communities:
    """The best of several Louvain runs. A higher resolution gives smaller communities."""
    labels = _best_labels(network, weight_kind, resolution, seed)
    return _from_labels(network, labels, weight_kind, resolution, seed)


def split_community(
    network: OdorNetwork, communities: Communities, label: int, resolution: float = 1.0
) -> Communities:
    """Look for communities within number `label`, as if it were the whole network.

    The others keep their words, but all are numbered by size again. If the community does not
    come apart, the result has as many communities as before.
    """
    kind, seed, labels = communities.weight_kind, communities.seed, communities.labels.copy()
    inside = np.flatnonzero(labels == label)
    parts = _best_labels(network.subnetwork(inside), kind, resolution, seed)
    labels[inside] = len(communities.names) + parts
    split = _from_labels(network, labels, kind, communities.resolution, seed)
    return replace(split, splits=(*communities.splits, communities.names[label]))


def _modularity(network: OdorNetwork, labels: Ints, kind: WeightKind, resolution: float) -> float:
    weights = network.weights(kind)
    if not len(weights):
        return float("nan")
    inside = weights[labels[network.sources] == labels[network.targets]].sum() / weights.sum()
    shares = np.bincount(labels, network.strengths(kind)) / (2 * weights.sum())
    return float(inside - resolution * (shares**2).sum())


def _best_labels(network: OdorNetwork, kind: WeightKind, resolution: float, seed: int) -> Ints:
    runs = in_parallel(
        lambda run: _louvain(network, kind, float(resolution), [seed, run]), range(LOUVAIN_RUNS)
    )
    labels = max(runs, key=lambda labels: _modularity(network, labels, kind, resolution))
    # Louvain can leave a community in pieces that no link joins. Parting them always gains.
    inside = labels[network.sources] == labels[network.targets]
    return component_labels(len(labels), network.sources[inside], network.targets[inside])


def _louvain(network: OdorNetwork, kind: WeightKind, resolution: float, seed: list[int]) -> Ints:
    """Each word's community, after Blondel and others (2008)."""
    from scipy import sparse

    from olfgui.model.network.kernels import move_nodes

    rng, size = np.random.default_rng(seed), len(network.words)
    ends = network.sources, network.targets
    upper = sparse.csr_array((network.weights(kind), ends), shape=(size, size))
    adjacency = level = (upper + upper.T).tocsr()

    def improve(links: sparse.csr_array, labels: Ints) -> Ints:
        indices = links.indptr.astype(np.int64), links.indices.astype(np.int64)
        move_nodes(*indices, links.data, labels, rng.permutation(len(labels)), resolution)
        return np.unique(labels, return_inverse=True)[1]

    labels = np.arange(size)
    while (merged := improve(level, np.arange(level.shape[0]))).max() + 1 < len(merged):
        members = sparse.csr_array((np.ones(len(merged)), (np.arange(len(merged)), merged)))
        level, labels = (members.T @ level @ members).tocsr(), merged[labels]
    # A word that joined a group early may fit better elsewhere now that the groups have merged.
    return improve(adjacency, labels)


def _from_labels(
    network: OdorNetwork, labels: Ints, kind: WeightKind, resolution: float, seed: int
) -> Communities:
    _, first, labels, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((first, -sizes))
    labels = np.argsort(order)[labels]
    members = np.split(np.lexsort((-network.frequencies, labels)), np.cumsum(sizes[order])[:-1])
    names = tuple(
        " · ".join(network.words[word] for word in words[:WORDS_IN_NAME]) for words in members
    )
    modularity = _modularity(network, labels, kind, 1.0)
    return Communities(labels, names, tuple(members), modularity, kind, resolution, seed)
