"""A few products' profiles on as many descriptors as a spider plot can hold."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.data.ratings import Profiles

MOST_SPOKES = 24


def spider_profiles(profiles: Profiles, products: Sequence[str]) -> Profiles:
    """Of too many descriptors, those with the highest mean in any of the products are kept."""
    values = profiles.values[[profiles.samples.index(name) for name in products]]
    highest = values.max(axis=0, where=np.isfinite(values), initial=-np.inf)
    kept = np.sort(np.argsort(-highest, kind="stable")[:MOST_SPOKES])
    return Profiles(
        tuple(products), tuple(profiles.descriptors[at] for at in kept), values[:, kept]
    )
