"""Small tables whose structure is known."""

import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.popd import usable_part


def dataset_of(values, descriptors=None, samples=None, identities=(), name="table"):
    samples = tuple(samples or (f"s{row}" for row in range(len(values))))
    descriptors = tuple(descriptors or (f"d{column}" for column in range(values.shape[1])))
    factor = Factor(samples, np.arange(len(samples)))
    ratings = Ratings("profiles", factor, descriptors, values, identities=tuple(identities))
    return Dataset(name, Source(f"{name}.csv"), ratings)


def table_of(values, **options):
    return usable_part(dataset_of(values, **options).profiles)


def families(samples, seed=0, sizes=(4, 4, 3, 1, 1), noise=0.2):
    """Each family's descriptors are one hidden quantity plus noise. All ratings are positive."""
    rng = np.random.default_rng(seed)
    hidden = rng.uniform(2, 8, (samples, len(sizes))).repeat(sizes, axis=1)
    return hidden + rng.normal(0, noise, hidden.shape)


def write_csv(path, values, descriptors=None):
    names = descriptors or [f"d{column}" for column in range(values.shape[1])]
    rows = (",".join([f"s{at}", *(f"{v:.6f}" for v in row)]) for at, row in enumerate(values))
    path.write_text("\n".join([",".join(["sample", *names]), *rows]) + "\n", encoding="utf-8")
    return path
