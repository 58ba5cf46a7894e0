"""The statistics of a network. All but the weighted ones count a link once, whatever its weight."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.network.graph import Network, components, network_of
from olfgui.model.network.power_law import PowerLaw, fit_power_law
from olfgui.model.network.tags import TagTable
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.parallel import in_parallel

RANDOM_GRAPHS, GRAPHS_PER_STEP = 1000, 20


@dataclass(frozen=True)
class Statistics:
    """None stands for a figure that is still to come, and NaN for one that is not defined."""

    nodes: int
    edges: int
    weighted_edges: int
    """The total of the links' counts."""
    unlinked: int
    """Words with no link."""
    assortativity: float
    seed: int
    clustering: float | None = None
    components: int | None = None
    largest_component: int | None = None
    diameter: float | None = None
    """Within the largest component, as is the path length."""
    path_length: float | None = None
    random_clustering: float | None = None
    random_clustering_sd: float | None = None
    random_p: float | None = None
    """The share of graphs, the real one among them, that cluster at least as much as it does."""
    power_law: PowerLaw | None = None
    """Still None when `complete` if there is not enough data."""
    complete: bool = False

    @property
    def mean_degree(self) -> float:
        return 2 * self.edges / self.nodes

    @property
    def mean_weighted_degree(self) -> float:
        return 2 * self.weighted_edges / self.nodes

    @property
    def density(self) -> float:
        return self.mean_degree / (self.nodes - 1) if self.nodes > 1 else 0.0

    @property
    def clustering_z(self) -> float | None:
        if self.clustering is None or self.random_clustering is None:
            return None
        return (self.clustering - self.random_clustering) / (self.random_clustering_sd or math.nan)


def statistics(
    network: Network, seed: int = 0, progress: Progress = silent
) -> Iterator[Statistics]:
    """Ever fuller statistics. The first needs no compiled code, and the last is `complete`."""
    yield _counted(network, seed)
    progress(0.0, "Measuring the network")
    yield (found := structure(network, seed))
    yield (found := _against_random(found, part_of(progress, 0.1, 0.7)))
    law = fit_power_law(network.degrees, seed, part_of(progress, 0.7, 1))
    yield replace(found, power_law=law, complete=True)


def all_statistics(network: Network, seed: int = 0, progress: Progress = silent) -> Statistics:
    return deque(statistics(network, seed, progress), maxlen=1)[0]


def part_statistics(
    table: TagTable, seed: int = 0, progress: Progress = silent
) -> tuple[Statistics, ...]:
    """The statistics of each of `table.parts`. There are none if it is a single dataset."""
    share = 1 / max(len(table.parts), 1)
    return tuple(
        all_statistics(network_of(part), seed, part_of(progress, at * share, (at + 1) * share))
        for at, part in enumerate(table.parts)
    )


def structure(network: Network, seed: int = 0) -> Statistics:
    """The figures that need no simulation."""
    from olfgui.model.network import bitsets

    size, ends = len(network.words), (network.sources, network.targets)
    labels = components(size, *ends)
    sizes = np.bincount(labels)
    largest = network.part(np.flatnonzero(labels == sizes.argmax()))
    pairs = bitsets.pairs_by_distance(len(largest.words), largest.sources, largest.targets)
    linked = len(pairs) > 1
    return replace(
        _counted(network, seed),
        clustering=bitsets.mean_clustering(bitsets.empty_rows(size), *ends),
        components=len(sizes),
        largest_component=len(largest.words),
        diameter=len(pairs) - 1 if linked else math.nan,
        path_length=float(pairs @ np.arange(len(pairs)) / pairs[1:].sum()) if linked else math.nan,
    )


def _counted(network: Network, seed: int) -> Statistics:
    degrees = network.degrees
    ends = degrees[np.stack([network.sources, network.targets])].astype(np.float64)
    assortativity = math.nan
    if ends.size and np.ptp(ends) > 0:
        ends -= ends.mean()
        assortativity = float((ends[0] * ends[1]).mean() / (ends**2).mean())
    total, unlinked = int(network.counts.sum()), int((degrees == 0).sum())
    return Statistics(len(degrees), len(network.counts), total, unlinked, assortativity, seed)


def _against_random(found: Statistics, progress: Progress) -> Statistics:
    from olfgui.model.network.bitsets import random_clustering

    def step(number: int) -> np.ndarray:
        # A seed for each step, so that it does not matter which thread takes it.
        return random_clustering(found.nodes, found.edges, GRAPHS_PER_STEP, [found.seed, 0, number])

    values: list[float] = []
    for batch in in_parallel(step, range(RANDOM_GRAPHS // GRAPHS_PER_STEP)):
        values += batch.tolist()
        progress(len(values) / RANDOM_GRAPHS, "Comparing with random networks")
    as_high = sum(value >= (found.clustering or 0) - 1e-12 for value in values)
    return replace(
        found,
        random_clustering=float(np.mean(values)),
        random_clustering_sd=float(np.std(values, ddof=1)),
        random_p=(as_high + 1) / (len(values) + 1),
    )
