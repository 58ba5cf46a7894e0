"""The statistics of a network, and the test of its degrees for a power law.

All but the weighted ones count a link once, whatever its weight.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from olfgui.model.network.graph import OdorNetwork, build_network, component_labels
from olfgui.model.network.tags import TagTable
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel

RANDOM_GRAPHS, GRAPHS_PER_STEP = 1000, 20
BOOTSTRAP_RUNS, RUNS_PER_STEP = 1000, 50
MIN_LINKED_WORDS = 50
SIGNIFICANCE = 0.1
MAX_LOG_NORMAL_SIGMA = 30.0


@dataclass(frozen=True)
class NetworkStatistics:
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
    power_law: PowerLawFit | None = None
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


def network_statistics(
    network: OdorNetwork, seed: int = 0, progress: Progress = silent
) -> NetworkStatistics:
    """All of the statistics. `seed` decides the random graphs and the power law's bootstrap."""
    *_, complete = iter_statistics(network, seed, progress)
    return complete


def iter_statistics(
    network: OdorNetwork, seed: int = 0, progress: Progress = silent
) -> Iterator[NetworkStatistics]:
    """Ever fuller statistics. The first needs no compiled code, and the last is `complete`."""
    yield _degree_statistics(network, seed)
    progress(0.0, "Measuring the network")
    statistics = exact_statistics(network, seed)
    yield statistics
    statistics = _compare_with_random(statistics, part_of(progress, 0.1, 0.7))
    yield statistics
    fit = fit_power_law(network.degrees, seed, part_of(progress, 0.7, 1))
    yield replace(statistics, power_law=fit, complete=True)


def statistics_by_dataset(
    table: TagTable, seed: int = 0, progress: Progress = silent
) -> tuple[NetworkStatistics, ...]:
    """The statistics of each of `table.parts`. There are none if it is a single dataset."""
    count = len(table.parts)
    return tuple(
        network_statistics(build_network(part), seed, part_of(progress, i / count, (i + 1) / count))
        for i, part in enumerate(table.parts)
    )


def exact_statistics(network: OdorNetwork, seed: int = 0) -> NetworkStatistics:
    """The figures that need no simulation."""
    from olfgui.model.network import kernels

    size, ends = len(network.words), (network.sources, network.targets)
    labels = component_labels(size, *ends)
    sizes = np.bincount(labels)
    largest = network.subnetwork(np.flatnonzero(labels == sizes.argmax()))
    pairs = kernels.pairs_by_distance(len(largest.words), largest.sources, largest.targets)
    has_links = len(pairs) > 1
    return replace(
        _degree_statistics(network, seed),
        clustering=kernels.mean_clustering(kernels.empty_rows(size), *ends),
        components=len(sizes),
        largest_component=len(largest.words),
        diameter=len(pairs) - 1 if has_links else math.nan,
        path_length=float(pairs @ np.arange(len(pairs)) / pairs[1:].sum())
        if has_links
        else math.nan,
    )


def _degree_statistics(network: OdorNetwork, seed: int) -> NetworkStatistics:
    degrees = network.degrees
    ends = degrees[np.stack([network.sources, network.targets])].astype(np.float64)
    assortativity = math.nan
    if ends.size and np.ptp(ends) > 0:
        ends -= ends.mean()
        assortativity = float((ends[0] * ends[1]).mean() / (ends**2).mean())
    total, unlinked = int(network.counts.sum()), int((degrees == 0).sum())
    return NetworkStatistics(
        len(degrees), len(network.counts), total, unlinked, assortativity, seed
    )


def _compare_with_random(statistics: NetworkStatistics, progress: Progress) -> NetworkStatistics:
    from olfgui.model.network.kernels import random_clustering

    def step(number: int) -> Floats:
        # A seed for each step, so that it does not matter which thread takes it.
        return random_clustering(
            statistics.nodes, statistics.edges, GRAPHS_PER_STEP, [statistics.seed, 0, number]
        )

    values: list[float] = []
    for batch in in_parallel(step, range(RANDOM_GRAPHS // GRAPHS_PER_STEP)):
        values += batch.tolist()
        progress(len(values) / RANDOM_GRAPHS, "Comparing with random networks")
    as_high = sum(value >= (statistics.clustering or 0) - 1e-12 for value in values)
    return replace(
        statistics,
        random_clustering=float(np.mean(values)),
        random_clustering_sd=float(np.std(values, ddof=1)),
        random_p=(as_high + 1) / (len(values) + 1),
    )


# The power law, by the method of Clauset, Shalizi and Newman (2009)


@dataclass(frozen=True)
class PowerLawFit:
    """A discrete power law fitted to the tail of the degrees, beside a log-normal."""

    exponent: float
    cutoff: int
    """The lowest degree that the law is fitted to."""
    tail: int
    """How many words have at least that degree."""
    ks_distance: float
    ks_p: float
    """The share of simulated power laws that fit worse. Below 0.1 the law is rejected."""
    log_normal: tuple[float, float]
    """The mu and sigma of the log-normal fitted to the same tail."""
    ratio: float
    """Vuong's statistic: above 0 the power law is likelier, below 0 the log-normal."""
    ratio_p: float

    @property
    def rejected(self) -> bool:
        return self.ks_p < SIGNIFICANCE

    @property
    def better(self) -> Literal["power law", "log-normal", "neither"]:
        if self.ratio_p >= SIGNIFICANCE:
            return "neither"
        return "power law" if self.ratio > 0 else "log-normal"

    def survival(self, degrees: Ints) -> tuple[Floats, Floats]:
        """The share of the tail with at least these degrees: by the law, and by the log-normal."""
        from scipy.special import zeta

        return (
            zeta(self.exponent, degrees) / zeta(self.exponent, self.cutoff),
            np.exp(_log_survival(degrees.astype(np.float64), self.cutoff, *self.log_normal)),
        )


def fit_power_law(degrees: Ints, seed: int = 0, progress: Progress = silent) -> PowerLawFit | None:
    """None if too few words have links, or if their degrees hardly differ."""
    values = np.sort(degrees[degrees > 0]).astype(np.float64)
    if len(values) < MIN_LINKED_WORDS or len(np.unique(values)) < 4:
        return None
    from olfgui.model.network.kernels import fit_tail, simulated_distances, zeta

    exponent, cutoff, distance = fit_tail(values)
    steps, worse = BOOTSTRAP_RUNS // RUNS_PER_STEP, 0
    simulated = in_parallel(
        lambda step: simulated_distances(values, exponent, cutoff, RUNS_PER_STEP, [seed, 1, step]),
        range(steps),
    )
    for step, distances in enumerate(simulated):
        progress(step / steps, "Testing the power law")
        worse += int((distances >= distance).sum())

    tail = values[values >= cutoff]
    log_normal = _fit_log_normal(tail, cutoff)
    log_ratios = -exponent * np.log(tail) - math.log(zeta(exponent, cutoff))
    log_ratios -= _log_normal_likelihoods(tail, cutoff, *log_normal)
    ratio = float(log_ratios.sum() / max(log_ratios.std() * math.sqrt(len(tail)), 1e-12))
    return PowerLawFit(
        exponent,
        int(cutoff),
        len(tail),
        distance,
        worse / BOOTSTRAP_RUNS,
        log_normal,
        ratio,
        math.erfc(abs(ratio) / math.sqrt(2)),
    )


def _log_survival(degrees: Floats, cutoff: float, mu: float, sigma: float) -> Floats:
    """For a log-normal that is rounded to whole numbers and starts at the cutoff."""
    from scipy.special import log_ndtr

    total = log_ndtr((mu - math.log(cutoff - 0.5)) / sigma)
    return log_ndtr((mu - np.log(degrees - 0.5)) / sigma) - total


def _log_normal_likelihoods(tail: Floats, cutoff: float, mu: float, sigma: float) -> Floats:
    here, beyond = (_log_survival(at, cutoff, mu, sigma) for at in (tail, tail + 1))
    return here + np.log(np.maximum(-np.expm1(beyond - here), 1e-300))


def _fit_log_normal(tail: Floats, cutoff: float) -> tuple[float, float]:
    from scipy.optimize import minimize

    # As sigma grows, the log-normal turns into a power law along a ridge of the likelihood.
    # The slope at the cutoff stays put along it, so that is searched in place of mu.
    def parameters(point: Floats) -> tuple[float, float]:
        sigma = math.exp(point[1])
        return float(math.log(cutoff) - point[0] * sigma**2), sigma

    logs = np.log(tail)
    best = minimize(
        lambda point: -_log_normal_likelihoods(tail, cutoff, *parameters(point)).sum(),
        [(math.log(cutoff) - logs.mean()) / logs.var(), math.log(max(logs.std(), 0.01))],
        method="Nelder-Mead",
        bounds=[(None, None), (math.log(0.001), math.log(MAX_LOG_NORMAL_SIGMA))],
        options={"maxiter": 2000},
    )
    return parameters(best.x)
