"""Profiles from ratings: means adjusted for the assessor."""

import numpy as np

from olfgui.model.data.ratings import Profiles, Ratings


def adjusted_means(ratings: Ratings) -> Profiles:
    """Each sample's mean per descriptor."""
    rated = ~np.isnan(ratings.values)
    shape = (len(ratings.samples.levels), len(ratings.descriptors))
    sums, counts = np.zeros(shape), np.zeros(shape)
    np.add.at(sums, ratings.samples.codes, np.where(rated, ratings.values, 0))
    np.add.at(counts, ratings.samples.codes, rated)
    means = np.divide(sums, counts, out=np.full(shape, np.nan), where=counts > 0)
    return Profiles(ratings.samples.levels, ratings.descriptors, means, ratings.identities)
