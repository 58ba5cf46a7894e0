"""The words with the most links."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from olfgui.model.network.graph import Network
from olfgui.model.stats.arrays import Ints

HUBS = 10


def hubs(network: Network, count: int = HUBS) -> Ints:
    """The most linked first. Of words with as many links, the one with more weight leads."""
    order = np.lexsort((-network.strengths(), -network.degrees))[:count]
    return order[network.degrees[order] > 0]


def shared_hubs(networks: Iterable[tuple[str, Network]]) -> dict[str, list[str]]:
    """For each word that is a hub anywhere, the networks where it is. The most widespread first."""
    places = defaultdict(list)
    for name, network in networks:
        for word in hubs(network):
            places[network.words[word]].append(name)
    return dict(sorted(places.items(), key=lambda item: (-len(item[1]), item[0])))
