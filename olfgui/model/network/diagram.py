"""Every step from a table of words to its picture, as the window takes them."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from olfgui.model.network.communities import Communities, find_communities, split_community
from olfgui.model.network.graph import OdorNetwork, build_network
from olfgui.model.network.layout import NetworkLayout, lay_out
from olfgui.model.network.statistics import exact_statistics
from olfgui.model.network.storage import MovedWords, NetworkSettings
from olfgui.model.network.tags import TagTable
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class NetworkDiagram:
    """A table's network, with its communities and its layout."""

    table: TagTable
    network: OdorNetwork
    communities: Communities
    layout: NetworkLayout

    @cached_property
    def weights(self) -> Floats:
        """Of each link, of the kind that the communities were found by."""
        return self.network.weights(self.communities.weight_kind)

    @cached_property
    def layout_key(self) -> str:
        """Moved words are stored under this, so it must stay the same between releases."""
        communities = self.communities
        inputs = self.network.words, communities.labels.tolist(), communities.weight_kind
        return sha256(repr((*inputs, communities.seed)).encode()).hexdigest()[:16]

    def positions(self, moved: MovedWords) -> Floats:
        """The layout's positions, apart from the words that the user moved."""
        positions = self.layout.positions.copy()
        for word, position in moved.items():
            positions[self.table.word_index[word]] = position
        return positions

    def capped_weight(self, min_weight: float) -> float:
        """A filter that was set for other words must not hide every link of these."""
        return min(min_weight, float(self.weights.max(initial=0)))


def build_diagram(
    table: TagTable, settings: NetworkSettings, progress: Progress = silent
) -> NetworkDiagram:
    """It depends on the settings' weight kind, resolution, splits and seed, and no others."""
    network, kind, seed = build_network(table), settings.weight_kind, settings.seed
    progress(0.0, "Finding the communities")
    communities = find_communities(network, kind, settings.resolution, seed)
    for word in settings.splits:
        progress(0.4, "Splitting communities")
        if word in table.word_index:
            label = int(communities.labels[table.word_index[word]])
            communities = split_community(network, communities, label)
    layout = lay_out(network, communities.labels, kind, seed, part_of(progress, 0.6, 1))
    return NetworkDiagram(table, network, communities, layout)


def warm_up(progress: Progress = silent) -> None:
    """Compile every kernel on a tiny network. It takes some seconds once per installation."""
    from olfgui.model.network import kernels

    ones = np.ones(3, np.int64)
    network = OdorNetwork(("a", "b", "c"), ones, np.array([0, 1]), np.array([1, 2]), ones[:2])
    steps = (
        lambda: lay_out(network, find_communities(network).labels),
        lambda: exact_statistics(network),
        lambda: kernels.random_clustering(3, 2, 1, [0]),
        lambda: kernels.simulated_distances(np.arange(1.0, 20), 2.0, 3.0, 1, [0]),
    )
    for index, step in enumerate(steps):
        progress(index / len(steps), "Preparing the odor network")
        step()
