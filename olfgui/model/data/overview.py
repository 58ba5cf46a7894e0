"""A first look at profiles: how sparse they are, and which descriptors go together."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Sparsity:
    """The share of the values that are zero. A blank is not a zero, and counts on neither side."""

    per_sample: Floats
    per_descriptor: Floats
    overall: float


def sparsity(values: Floats) -> Sparsity:
    zero, rated = values == 0, ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return Sparsity(
            zero.sum(axis=1) / rated.sum(axis=1),
            zero.sum(axis=0) / rated.sum(axis=0),
            float(zero.sum() / rated.sum()),
        )


def pairwise_correlations(values: Floats) -> Floats:
    """Pearson's r of each two columns over the rows that have both. NaN if either is constant."""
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
