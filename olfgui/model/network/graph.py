"""The co-occurrence network: words are linked if a material has both."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from olfgui.model.network.tags import TagTable
from olfgui.model.stats.arrays import Floats, Ints

WeightKind = Literal["count", "association"]


@dataclass(frozen=True, eq=False)
class Network:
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
        ends = np.concatenate([self.sources, self.targets])
        return np.bincount(ends, minlength=len(self.words))

    def weights(self, kind: WeightKind) -> Floats:
        return {"count": self.counts.astype(np.float64), "association": self.association}[kind]

    def strengths(self, kind: WeightKind = "count") -> Floats:
        """The total weight of each word's links."""
        ends = np.concatenate([self.sources, self.targets])
        return np.bincount(ends, np.tile(self.weights(kind), 2), len(self.words)).astype(np.float64)

    def part(self, word_indices: Ints) -> Network:
        """These words, given in rising order, and the links among them."""
        position = np.full(len(self.words), -1)
        position[word_indices] = np.arange(len(word_indices))
        sources, targets = position[self.sources], position[self.targets]
        inside = (sources >= 0) & (targets >= 0)
        return Network(
            tuple(self.words[index] for index in word_indices),
            self.frequencies[word_indices],
            sources[inside],
            targets[inside],
            self.counts[inside],
        )


def network_of(table: TagTable) -> Network:
    """Its words are those of the table, in the same order."""
    from scipy import sparse

    incidence = sparse.csr_array((np.ones(len(table.rows), np.int64), (table.rows, table.columns)))
    links = sparse.triu(incidence.T @ incidence, k=1, format="csr").sorted_indices().tocoo()
    ends = (links.row.astype(np.int64), links.col.astype(np.int64))
    return Network(table.words, table.frequencies, *ends, links.data)


def components(size: int, sources: Ints, targets: Ints) -> Ints:
    """The same number for nodes that a path joins."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    links = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)
