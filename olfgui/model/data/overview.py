"""A first look at profiles: how sparse they are, and which descriptors go together."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats, Ints

ROWS_PER_STEP = 1000
MOST_COMPARED, MOST_CELLS_COMPARED = 3_000, 50_000_000


@dataclass(frozen=True, eq=False)
class Sparsity:
    """The share of the values that are zero. A blank is not a zero, and counts on neither side."""

    per_sample: Floats
    per_descriptor: Floats
    overall: float


def sparsity(values: Floats) -> Sparsity:
    per_sample, per_descriptor = np.zeros((2, len(values))), np.zeros((2, values.shape[1]))
    for start in range(0, len(values), ROWS_PER_STEP):
        rows = slice(start, start + ROWS_PER_STEP)
        zero_and_rated = np.stack([values[rows] == 0, ~np.isnan(values[rows])])
        per_sample[:, rows] = np.count_nonzero(zero_and_rated, axis=2)
        per_descriptor += np.count_nonzero(zero_and_rated, axis=1)
    with np.errstate(invalid="ignore"):
        overall = np.divide(*per_descriptor.sum(axis=1))
        return Sparsity(np.divide(*per_sample), np.divide(*per_descriptor), float(overall))


def check_comparable(values: Floats) -> None:
    """Refuse a table too large to compare all its descriptors with one another."""
    if values.shape[1] > MOST_COMPARED or values.size > MOST_CELLS_COMPARED:
        raise InputError(
            f"This view takes up to {MOST_COMPARED:,} descriptors and {MOST_CELLS_COMPARED:,} "
            f"values, and there are {values.shape[1]:,} and {values.size:,}."
        )


def pairwise_correlations(values: Floats) -> Floats:
    """Pearson's r of each two columns over the rows that have both. NaN if either is constant."""
    check_comparable(values)
    rated = 1.0 * ~np.isnan(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        centered = np.nan_to_num(values - np.nansum(values, axis=0) / rated.sum(axis=0))
        counts, sums, squares = rated.T @ rated, centered.T @ rated, (centered**2).T @ rated
        scatter = squares - sums**2 / counts
        scatter[scatter <= 1e-12 * squares] = np.nan
        r = (centered.T @ centered - sums * sums.T / counts) / np.sqrt(scatter * scatter.T)
    return r.clip(-1, 1)


def clustered_order(correlations: Floats) -> Ints:
    """An order that puts correlated columns side by side: average linkage on 1 − r."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(correlations) < 3:
        return np.arange(len(correlations))
    distances = 1 - np.nan_to_num(correlations[np.triu_indices(len(correlations), 1)])
    return leaves_list(linkage(distances, "average")).astype(np.int64)
