"""The paper's disjunctive model: from clusters of descriptors to the center descriptors."""

from dataclasses import dataclass
from math import log
from typing import Literal

import numpy as np

from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel

Clusterer = Literal["kmeans", "gmm"]

RESTARTS_PER_BATCH = 50


@dataclass(frozen=True, eq=False)
class Centers:
    columns: tuple[int, ...]
    """The chosen descriptors, the most frequent candidate first."""
    frequencies: Ints
    """How often each descriptor was the one nearest a cluster's center."""
    cc: float
    """Coverage coefficient: the centers' part of all candidacies."""
    acc: float
    """Augmented coverage: the same, with the candidates that correlate with a center above CT."""


def candidate_frequencies(
    values: Floats,
    k: int,
    clusterer: Clusterer,
    restarts: int,
    seed: int,
    progress: Progress = silent,
) -> Ints:
    """Cluster the columns of `values` again and again, and count the candidates."""
    from olfgui.model.popd.clusterers import count_candidates  # numba is slow to import

    gram, gaps = inner_products(values)
    # A cluster of one has no spread of its own. The floor follows the scale of the ratings.
    variance_floor = 1e-6 * float(values.var()) or 1e-6
    trials = 2 + int(log(k))

    def run_batch(start: int) -> Ints:
        # Each batch has its own stream, so the number of threads cannot change the counts.
        rng = np.random.default_rng([seed, k, start])
        draws = rng.random((min(RESTARTS_PER_BATCH, restarts - start), k, trials))
        counts = np.zeros(len(gram), dtype=np.int64)
        count_candidates(gram, gaps, draws, len(values), variance_floor, clusterer == "gmm", counts)
        return counts

    frequencies = np.zeros(len(gram), dtype=np.int64)
    starts = range(0, restarts, RESTARTS_PER_BATCH)
    for start, counts in zip(starts, in_parallel(run_batch, starts), strict=True):
        progress(start / restarts, "Clustering the descriptors")
        frequencies += counts
    return frequencies


def inner_products(values: Floats) -> tuple[Floats, Floats]:
    """The columns' Gram matrix and their squared distances."""
    gram = values.T @ values
    lengths = np.diag(gram)
    return gram, np.maximum(lengths[:, None] + lengths - 2 * gram, 0)


def select_centers(frequencies: Ints, correlations: Floats, k: int, ct: float) -> Centers:
    """Take up to `k` candidates by frequency, each correlated below `ct` with those before it."""
    covered = np.zeros(len(frequencies), dtype=bool)
    columns: list[int] = []
    for column in np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]:
        if len(columns) < k and not covered[column]:
            columns.append(int(column))
            covered |= correlations[column] >= ct - 1e-12
            covered[column] = True
    total = frequencies.sum()
    return Centers(
        tuple(columns),
        frequencies,
        cc=float(frequencies[columns].sum() / total),
        acc=float(frequencies[covered].sum() / total),
    )
