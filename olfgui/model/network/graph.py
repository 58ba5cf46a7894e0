"""The co-occurrence network: words are linked if a material has both."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from olfgui.model.network.tags import TagTable
from olfgui.model.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    import networkx as nx

type WeightKind = Literal["count", "association"]


@dataclass(frozen=True, eq=False)
class OdorNetwork:
    """Link `i` joins words `sources[i] < targets[i]`. A word with no link is still a node."""

    words: tuple[str, ...]
    frequencies: Ints
    """How many materials have each word."""
    sources: Ints
    targets: Ints
    counts: Ints
    """How many materials have both words of each link."""

    @cached_property
    def association(self) -> Floats:
        """The count over the geometric mean of the two frequencies: 1 if always together."""
        frequencies = self.frequencies.astype(np.float64)
        return self.counts / np.sqrt(frequencies[self.sources] * frequencies[self.targets])

    @cached_property
    def degrees(self) -> Ints:
        """How many links each word has."""
        return np.bincount(np.append(self.sources, self.targets), minlength=len(self.words))

    def weights(self, kind: WeightKind) -> Floats:
        """The weight of each link."""
        return {"count": self.counts.astype(np.float64), "association": self.association}[kind]

    def strengths(self, kind: WeightKind = "count") -> Floats:
        """The total weight of each word's links."""
        ends = np.append(self.sources, self.targets)
        return np.bincount(ends, np.tile(self.weights(kind), 2), len(self.words)).astype(np.float64)

    def hubs(self, count: int = 10) -> Ints:
        """The words with the most links. Of words with as many, the one with more weight leads."""
        order = np.lexsort((-self.strengths(), -self.degrees))[:count]
        return order[self.degrees[order] > 0]

    def subnetwork(self, word_indices: Ints) -> OdorNetwork:
        """These words, given in rising order, and the links among them."""
        position = np.full(len(self.words), -1)
        position[word_indices] = np.arange(len(word_indices))
        sources, targets = position[self.sources], position[self.targets]
        inside = (sources >= 0) & (targets >= 0)
        return OdorNetwork(
            tuple(self.words[index] for index in word_indices),
            self.frequencies[word_indices],
            sources[inside],
            targets[inside],
            self.counts[inside],
        )

    def to_networkx(self) -> nx.Graph:
        """A new graph whose nodes are the words, in order.

        A node has `materials`, its frequency. An edge has `weight`, its count, and `association`.
        """
        import networkx as nx

        graph = nx.Graph()
        for word, frequency in zip(self.words, self.frequencies.tolist(), strict=True):
            graph.add_node(word, materials=frequency)
        links = zip(self.sources, self.targets, self.counts, self.association, strict=True)
        for source, target, count, association in links:
            ends = self.words[source], self.words[target]
            graph.add_edge(*ends, weight=float(count), association=float(association))
        return graph


def build_network(table: TagTable) -> OdorNetwork:
    """The network of a table's words. A word has the same index in both."""
    from scipy import sparse

    incidence = sparse.csr_array((np.ones(len(table.rows), np.int64), (table.rows, table.columns)))
    links = sparse.triu(incidence.T @ incidence, k=1, format="csr").sorted_indices().tocoo()
    ends = (links.row.astype(np.int64), links.col.astype(np.int64))
    return OdorNetwork(table.words, table.frequencies, *ends, links.data)


def component_labels(size: int, sources: Ints, targets: Ints) -> Ints:
    """The same number for nodes that a path joins."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    links = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def shared_hubs(tables: Iterable[TagTable]) -> dict[str, list[str]]:
    """For each word that is a hub anywhere, the tables where it is. The most widespread first."""
    names = defaultdict(list)
    for table in tables:
        for word in build_network(table).hubs():
            names[table.words[word]].append(table.name)
    return dict(sorted(names.items(), key=lambda item: (-len(item[1]), item[0])))
