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


def panel_of(cells, descriptors=None, name="panel"):
    """A dataset from products × assessors × descriptors."""
    products, assessors, count = cells.shape
    rows = np.arange(products * assessors)
    ratings = Ratings(
        "ratings",
        Factor(tuple(f"{name} {at}" for at in range(products)), rows // assessors),
        tuple(descriptors or (f"d{column}" for column in range(count))),
        cells.reshape(-1, count),
        Factor(tuple(f"a{at}" for at in range(assessors)), rows % assessors),
    )
    return Dataset(name, Source(f"{name}.csv"), ratings)


def plain_panel(seed, products=16, assessors=10):
    """d0 to d3 are one quality, d4 to d6 stand alone, d7 is noise, d8 is rare and d9 unused."""
    rng = np.random.default_rng(seed)
    truth = 5 + rng.normal(0, 1, (products, 1, 4)).repeat((4, 1, 1, 1), axis=2)
    cells = np.concatenate([truth, np.full((products, 1, 3), 5)], axis=2)
    cells = (
        cells + rng.normal(0, 1, (products, assessors, 10)) + rng.normal(0, 0.5, (assessors, 10))
    )
    cells[..., 8] *= rng.random((products, assessors)) < 0.06
    cells[..., 9] = 0
    return cells.clip(0, 10)


def simulated_panel(seed):
    """Products × assessors × descriptors, of a size and a clarity drawn from the usual range."""
    rng = np.random.default_rng(seed)
    products = rng.choice([6, 6, 7, 8, 8, 10, 12, 12, 16, 20])
    assessors, words = rng.integers((10, 10), (25, 31))
    factors = rng.integers(2, 6)
    loadings = rng.normal(size=(factors, words)) * 0.7 ** np.arange(factors)[:, None]
    loadings /= np.linalg.norm(loadings, axis=0)
    shape = rng.permutation([rng.uniform(2, 6), 1.5]) if seed % 5 == 0 else (4, 1.5)
    shared = rng.beta(*shape, words)
    signal = rng.standard_t(6, (products, factors)) @ loadings * np.sqrt(shared)
    signal += rng.standard_t(6, (products, words)) * np.sqrt(1 - shared)
    twins = rng.integers(0, words // 4 + 1)
    signal[:, :twins] = signal[:, twins : 2 * twins] + rng.normal(0, 0.25, (products, twins))
    signal *= rng.lognormal(rng.uniform(-1.1, 0.2), 0.5, words) * (rng.random(words) > 0.15)
    halo = rng.normal(size=(products, assessors, factors)) @ loadings
    noise = 0.4 * halo + rng.normal(size=(products, assessors, words))
    use, level = rng.lognormal(0, 0.25, (assessors, 1)), rng.normal(0, 0.7, (assessors, words))
    spread = rng.lognormal(0.2, 0.25, words)
    return (rng.uniform(1.5, 6, words) + spread * (signal[:, None] * use + noise + level)).clip(
        0, 10
    )
