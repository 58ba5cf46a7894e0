"""Made-up molecules whose family sets their structure, their spectrum and their odor."""

from dataclasses import replace

import numpy as np

from olfgui.model.data.molecules import inchikey
from olfgui.model.data.spectra import Spectrum
from tests.tables import dataset_of

ENDS = ("O", "S", "C(=O)O", "c1ccccc1")
IONS = ((31, 45, 59), (47, 61, 89), (60, 73, 87), (77, 91, 105))
WORDS = ("winey", "onion", "sweaty", "solvent")


def molecules(count, start=0):
    """Each one's family and SMILES."""
    for number in range(start, start + count):
        before, after = divmod(number // 4, 6)
        yield number % 4, f"{'C' * (before + 1)}OC(C){'C' * (after + 1)}{ENDS[number % 4]}"


def spectra(count, start=0, seed=0):
    rng, found = np.random.default_rng([seed, start]), []
    for number, (family, smiles) in enumerate(molecules(count, start), start):
        masses = np.unique([*IONS[family], 41, 43, 55, *rng.integers(27, 150, 4)])
        heights = rng.uniform(0.1, 0.4, len(masses)) + 0.6 * np.isin(masses, IONS[family])
        peaks = masses.astype(float), heights / heights.max()
        found.append(Spectrum(f"s{number}", *peaks, inchikey(smiles), smiles))
    return found


def rated(count, tags=False, noise=0.5):
    family, smiles = zip(*molecules(count), strict=True)
    values = np.eye(4)[list(family)]
    if not tags:
        values = 3 + 5 * values + np.random.default_rng(1).normal(0, noise, values.shape)
    dataset = dataset_of(values, WORDS, name="words" if tags else "panel")
    return changed(dataset, smiles=smiles, kind="tags" if tags else "profiles")


def changed(dataset, **fields):
    return replace(dataset, as_read=replace(dataset.as_read, **fields))
