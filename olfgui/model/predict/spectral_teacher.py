"""Estimating the profiles of molecules that have a spectrum but no ratings.

A molecule's structure and tags say more of its odor than its spectrum does. So they label a whole
library of spectra, from which the model of spectra then learns.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.predict.method import Examples, mean_filled
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.scores import correlation_matrix, unit_rows

FEWEST_TAGGED = 30
_BITS = 2048


def likeness(
    keys: Sequence[str], smiles: Sequence[str], tags: Sequence[Examples], progress: Progress
) -> Floats:
    """A kernel between molecules. Each may lack its structure (""), its tags, or both."""
    structures = _structure_kernel(smiles, progress)
    progress(0.7, "Comparing the molecules' tags")
    described = [found for source in tags if (found := _described(keys, source, structures)).size]
    if not described:
        return structures
    return 0.7 * _bell(np.hstack(described), 0.7) + 0.3 * structures


def squared_distances(first: Floats, second: Floats) -> Floats:
    lengths = (np.einsum("ij,ij->i", rows, rows) for rows in (first, second))
    return np.maximum(np.add.outer(*lengths) - 2 * first @ second.T, 0)


def _bell(points: Floats, steepness: float) -> Floats:
    squares = squared_distances(points, points)
    return np.exp(-steepness * squares / max(squares.mean(), 1e-12))


def _described(keys: Sequence[str], source: Examples, structures: Floats) -> Floats:
    """Each molecule's tags, spread over related tags and blended with those of like structures."""
    place = {key: row for row, key in enumerate(keys)}
    rows = [row for row, key in enumerate(source.keys) if key in place]
    tagged, owner = np.unique([place[source.keys[row]] for row in rows], return_inverse=True)
    if len(tagged) < FEWEST_TAGGED:
        return np.empty((len(keys), 0))
    values = mean_filled(source.values)
    values = values - min(values.min(), 0)
    given = np.zeros((len(tagged), values.shape[1]))
    np.maximum.at(given, owner, values[rows])
    rarity = np.maximum(values.mean(axis=0), 1e-9) ** -0.25
    given = unit_rows(given * rarity @ correlation_matrix(values))
    given -= given.mean(axis=0)
    inverse = np.linalg.inv(structures[np.ix_(tagged, tagged)] + 0.5 * np.eye(len(tagged)))
    weights = inverse @ given
    described = structures[:, tagged] @ weights
    # Half its own tags, and half what the other molecules predict for it.
    described[tagged] = given - 0.5 * weights / np.diag(inverse)[:, None]
    return described


def _structure_kernel(smiles: Sequence[str], progress: Progress) -> Floats:
    rows = [row for row, text in enumerate(smiles) if text]
    kernel = np.eye(len(smiles))
    counts, properties = np.zeros((2, len(rows), _BITS), np.float32), []
    for done, row in enumerate(rows):
        if done % 50 == 0:
            progress(0.6 * done / len(rows), "Reading the structures of the spectra")
        counts[:, done], found = _structure(smiles[row])
        properties.append(found)
    if rows:
        scaled = (properties - np.mean(properties, axis=0)) / (np.std(properties, axis=0) + 1e-9)
        parts = _bell(scaled.clip(-3, 3), 1) + sum(map(_tanimoto, np.sqrt(counts)))
        kernel[np.ix_(rows, rows)] = parts / 3
    return kernel


def _tanimoto(counts: Floats) -> Floats:
    shared = counts @ counts.T
    own = np.diag(shared)
    return np.asarray(shared / np.maximum(own[:, None] + own - shared, 1e-9))


@lru_cache(maxsize=8192)
def _structure(smiles: str) -> tuple[Floats, tuple[float, ...]]:
    from olfgui.model.data.toolkit import rdFingerprintGenerator as fingerprints
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    molecule = parse_smiles(smiles)
    generators = (
        fingerprints.GetMorganGenerator(radius=2, fpSize=_BITS),
        fingerprints.GetAtomPairGenerator(fpSize=_BITS),
    )
    counts = np.array([generator.GetCountFingerprintAsNumPy(molecule) for generator in generators])
    elements = {atom.GetSymbol() for atom in molecule.GetAtoms()}
    return counts.clip(0, 255).astype(np.uint8), (
        describe.CalcExactMolWt(molecule),
        describe.CalcCrippenDescriptors(molecule)[0],
        describe.CalcTPSA(molecule),
        describe.CalcNumRotatableBonds(molecule),
        describe.CalcNumRings(molecule),
        describe.CalcFractionCSP3(molecule),
        describe.CalcNumHBD(molecule),
        "S" in elements,
        "N" in elements,
    )
