"""What the profile plot and the spider plot show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.means import adjusted_means
from olfgui.model.data.ratings import Profiles, Ratings
from olfgui.model.panel.cells import cells_of
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class ProfilePlot:
    descriptor: str
    products: tuple[str, ...]
    """From the lowest consensus to the highest, so that an assessor who agrees draws a rise."""
    assessors: tuple[str, ...]
    means: Floats
    """Assessors × products, NaN where not rated."""
    consensus: Floats


def profile_plot(ratings: Ratings, descriptor: str) -> ProfilePlot:
    """Each assessor's mean for each product on one descriptor, beside the panel's."""
    column = ratings.descriptors.index(descriptor)
    single = replace(ratings, descriptors=(descriptor,), values=ratings.values[:, [column]])
    cells = cells_of(single)
    consensus = adjusted_means(single).values[:, 0]
    order = np.argsort(consensus, kind="stable")
    means = cells.grid(np.where(cells.counts > 0, cells.means, np.nan)[:, 0], blank=np.nan)
    products = tuple(cells.products.levels[at] for at in order)
    return ProfilePlot(
        descriptor, products, cells.assessors.levels, means[order].T, consensus[order]
    )


MOST_SPOKES = 24


def spider_profiles(profiles: Profiles, products: Sequence[str]) -> Profiles:
    """Of too many descriptors, those with the highest mean in any of the products are kept."""
    values = profiles.values[[profiles.samples.index(name) for name in products]]
    highest = values.max(axis=0, where=np.isfinite(values), initial=-np.inf)
    kept = np.sort(np.argsort(-highest, kind="stable")[:MOST_SPOKES])
    return Profiles(
        tuple(products), tuple(profiles.descriptors[at] for at in kept), values[:, kept]
    )
