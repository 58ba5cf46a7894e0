"""Profiles from ratings: means adjusted for the assessor."""

import numpy as np

from olfgui.model.data.ratings import Profiles, Ratings
from olfgui.model.stats.additive import AdditiveDesign, equal_patterns
from olfgui.model.stats.arrays import Floats, Ints


def adjusted_means(ratings: Ratings) -> Profiles:
    """Least-squares means of the model sample + assessor, per descriptor.

    Replicates are averaged first, so that each assessor counts once. A sample's mean is then what
    the whole panel would have given it, and is kept within the range of the descriptor's ratings.
    """
    count = len(ratings.samples.levels)
    if ratings.assessors is None and np.array_equal(ratings.samples.codes, np.arange(count)):
        means = ratings.values
    elif ratings.assessors is None:
        means = _group_means(ratings.values, ratings.samples.codes, count)
    else:
        pairs, pair_of_row = np.unique(
            ratings.assessors.codes * count + ratings.samples.codes, return_inverse=True
        )
        assessors, samples = np.divmod(pairs, max(count, 1))
        cells = _group_means(ratings.values, pair_of_row, len(pairs))
        means = _group_means(cells, samples, count)
        for columns in equal_patterns(
            np.packbits(np.isnan(column)).tobytes() for column in cells.T
        ):
            rated = ~np.isnan(cells[:, columns[0]])
            present, sample_codes = np.unique(samples[rated], return_inverse=True)
            panel, assessor_codes = np.unique(assessors[rated], return_inverse=True)
            if len(present) * len(panel) == rated.sum():
                continue  # Everyone rated everything, so the plain means are the answer.
            fitted = _fitted_means(sample_codes, assessor_codes, cells[:, columns][rated])
            for column, values in zip(columns, fitted.T, strict=True):
                given = ratings.values[:, column]
                means[present, column] = values.clip(np.nanmin(given), np.nanmax(given))
    return Profiles(ratings.samples.levels, ratings.descriptors, means, ratings.identities)


def _group_means(values: Floats, groups: Ints, count: int) -> Floats:
    means = np.full((count, values.shape[1]), np.nan)
    for target, column in zip(means.T, values.T, strict=True):
        rated = ~np.isnan(column)
        sizes = np.bincount(groups[rated], minlength=count)
        sums = np.bincount(groups[rated], column[rated], minlength=count)
        np.divide(sums, sizes, out=target, where=sizes > 0)
    return means


def _fitted_means(samples: Ints, assessors: Ints, cells: Floats) -> Floats:
    """What the average of the assessors who are linked to each sample would have given it."""
    shape = (int(samples.max()) + 1, int(assessors.max()) + 1)
    design = AdditiveDesign(samples, assessors, np.ones(len(cells)), shape)
    center = cells.mean(axis=0)
    centered = np.subtract(cells, center, order="F")
    by_sample, by_assessor = (
        np.stack([np.bincount(codes, column) for column in centered.T], axis=1, dtype=float)
        for codes in (samples, assessors)
    )
    effects, levels = design.solve(by_sample, by_assessor)
    groups = design.column_groups
    return center + effects + _group_means(levels, groups, groups.max() + 1)[design.row_groups]
