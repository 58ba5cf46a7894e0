"""Profiles from ratings: means adjusted for the assessor."""

from collections.abc import Callable

import numpy as np

from olfgui.model.data.ratings import Profiles, Ratings
from olfgui.model.stats.arrays import Floats, Ints


def adjusted_means(ratings: Ratings) -> Profiles:
    """Least-squares means of the model sample + assessor, per descriptor.

    Replicates are averaged first, so that each assessor counts once. A sample's mean is then what
    the whole panel would have given it, and is kept within the range of the descriptor's ratings.
    """
    count = len(ratings.samples.levels)
    if ratings.assessors is None:
        means = _group_means(ratings.values, ratings.samples.codes, count)
    else:
        pairs, pair_of_row = np.unique(
            ratings.assessors.codes * count + ratings.samples.codes, return_inverse=True
        )
        assessors, samples = np.divmod(pairs, max(count, 1))
        cells = _group_means(ratings.values, pair_of_row, len(pairs))
        means = _group_means(cells, samples, count)
        for columns in _rated_alike(cells):
            rated = ~np.isnan(cells[:, columns[0]])
            present, sample_codes = np.unique(samples[rated], return_inverse=True)
            panel, assessor_codes = np.unique(assessors[rated], return_inverse=True)
            if len(present) * len(panel) == rated.sum():
                continue  # Everyone rated everything, so the plain means are the answer.
            fit = _additive_fit(sample_codes, assessor_codes)
            for column in columns:
                given = ratings.values[:, column]
                fitted = fit(cells[rated, column])
                means[present, column] = fitted.clip(np.nanmin(given), np.nanmax(given))
    return Profiles(ratings.samples.levels, ratings.descriptors, means, ratings.identities)


def _group_means(values: Floats, groups: Ints, count: int) -> Floats:
    means = np.full((count, values.shape[1]), np.nan)
    for target, column in zip(means.T, values.T, strict=True):
        rated = ~np.isnan(column)
        sizes = np.bincount(groups[rated], minlength=count)
        sums = np.bincount(groups[rated], column[rated], minlength=count)
        np.divide(sums, sizes, out=target, where=sizes > 0)
    return means


def _rated_alike(cells: Floats) -> list[list[int]]:
    """Columns with the same blanks, which share one design."""
    groups: dict[bytes, list[int]] = {}
    for index, column in enumerate(cells.T):
        groups.setdefault(np.packbits(np.isnan(column)).tobytes(), []).append(index)
    return list(groups.values())


def _additive_fit(samples: Ints, assessors: Ints) -> Callable[[Floats], Floats]:
    """A function from cell means to the samples' least-squares means."""
    from scipy import sparse  # Here, because the window imports this module at start-up.
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import cg

    count = samples.max() + 1
    size = count + assessors.max() + 1
    effects_of_cell = np.column_stack([samples, count + assessors]).ravel()
    starts = np.arange(0, len(effects_of_cell) + 1, 2)
    design = sparse.csr_array((np.ones(len(effects_of_cell)), effects_of_cell, starts))
    normal = (design.T @ design).tocsr()

    # Groups that share no sample cannot be compared, so each is fitted by itself. In each, one
    # effect is held at zero, which makes the equations solvable and changes no fitted value.
    _, group = connected_components(normal, directed=False)
    held = np.zeros(size)
    held[np.unique(group, return_index=True)[1]] = 1
    normal = normal + sparse.diags_array(held)
    scaling = sparse.diags_array(1 / normal.diagonal())

    def fit(cells: Floats) -> Floats:
        center = cells.mean()
        effects, _ = cg(normal, design.T @ (cells - center), rtol=1e-13, M=scaling)
        average_assessor = np.bincount(group[count:], effects[count:]) / np.bincount(group[count:])
        return center + effects[:count] + average_assessor[group[:count]]

    return fit
