"""The default method for spectra: kernel ridge regression on rated and unrated spectra.

A molecule's structure and tags say more of its odor than its spectrum does. So a first regression
estimates from those a profile for each unrated molecule of a library, and the second learns from
the spectra of all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.molecules import molecule_cache, parse_smiles
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import (
    Arrays,
    MethodFit,
    PredictionMethod,
    TrainingData,
    TrainingExamples,
    mean_filled,
)
from olfgui.model.predict.spectrum_features import SPECTRA, spectrum_features, squared_distances
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.kernel import inverse_root
from olfgui.model.stats.scores import correlation_matrix, unit_rows

ESTIMATES_BELOW = 1_000
"""With more rated spectra than this, estimated profiles add nothing."""
MOST_ESTIMATED = 2_500
RIDGES = (0.1, 0.3, 1.0)

FEWEST_TAGGED = 30
_BITS = 2048


@dataclass(frozen=True, eq=False)
class _EstimatedProfiles:
    """Profiles of unrated molecules, as a linear function of those of the rated ones."""

    keys: list[str]
    profiles: Floats
    influence: Floats
    """Unrated molecules × rated molecules with a spectrum."""
    residuals: Floats
    """Leaving out molecule `i` lowers `profiles` by `outer(influence[:, i], residuals[i])`."""


def _fit(training: TrainingData, progress: Progress) -> MethodFit:
    examples, library = training.examples, training.auxiliary[0]
    rated, profiles = _by_molecule(examples)
    mean = profiles.mean(axis=0)
    estimated = _estimate_profiles(
        training, rated, profiles - mean, mean, part_of(progress, 0, 0.55)
    )
    place = {key: row for row, key in enumerate(rated + estimated.keys)}
    rows = [row for row, key in enumerate(library.keys) if key in place]
    owners = np.array([place[library.keys[row]] for row in rows])
    progress(0.55, "Comparing the spectra")
    stored = spectrum_features([library.inputs[row] for row in rows]).astype(np.float16)
    known = stored.astype(float)
    # A molecule counts once, however many spectra it has.
    kernel = _pooled(_pooled(_spectrum_kernel(known, known), owners).T, owners)
    queries = _pooled(_spectrum_kernel(spectrum_features(examples.inputs), known).T, owners)
    molecule = np.array([place[key] for key in examples.keys])
    targets = np.vstack([profiles - mean, estimated.profiles])
    trials = []
    for number, ridge in enumerate(RIDGES):
        progress(0.7 + 0.1 * number, "Learning from the spectra")
        inverse = _ridge_inverse(kernel, ridge)
        held_out = mean + _held_out(inverse, queries, molecule, targets, estimated)
        trials.append((np.nansum((held_out - examples.values) ** 2), inverse @ targets, held_out))
    _, weights, held_out = min(trials, key=lambda trial: trial[0])
    weights = (weights / np.bincount(owners)[:, None])[owners].astype(np.float32)
    return MethodFit({"features": stored, "weights": weights, "mean": mean}, held_out)


def _predict(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    return (
        _spectrum_kernel(spectrum_features(spectra), arrays["features"]) @ arrays["weights"]
        + arrays["mean"]
    )


def _spectrum_kernel(queries: Floats, known: Floats) -> Floats:
    """The constant lets the mean of the library differ from that of the rated molecules."""
    return np.exp(-np.sqrt(squared_distances(queries, known.astype(float)))) + 0.3


def _ridge_inverse(kernel: Floats, ridge: float) -> Floats:
    root = inverse_root(kernel + ridge * np.eye(len(kernel)))
    return root.T @ root


def _pooled(rows: Floats, owners: Ints) -> Floats:
    """The mean of each owner's rows."""
    counts = np.bincount(owners)
    ordered = rows[np.argsort(owners, kind="stable")]
    return np.add.reduceat(ordered, np.cumsum(counts) - counts) / counts[:, None]


def _by_molecule(examples: TrainingExamples) -> tuple[list[str], Floats]:
    return list(dict.fromkeys(examples.keys)), _pooled(
        mean_filled(examples.values), examples.groups
    )


def _held_out(
    inverse: Floats, queries: Floats, molecule: Ints, targets: Floats, estimated: _EstimatedProfiles
) -> Floats:
    """Each row's prediction had neither regression seen its molecule, in closed form."""
    shares = inverse @ queries
    own = shares[molecule, np.arange(len(molecule))]
    shares -= inverse[:, molecule] * own / inverse[molecule, molecule]
    through_estimates = (
        shares[len(targets) - len(estimated.keys) :] * estimated.influence[:, molecule]
    )
    return (
        shares.T @ targets - through_estimates.sum(axis=0)[:, None] * estimated.residuals[molecule]
    )


def _estimate_profiles(
    training: TrainingData, rated: list[str], profiles: Floats, mean: Floats, progress: Progress
) -> _EstimatedProfiles:
    library, without_spectrum, *tags = training.auxiliary
    smiles = {key: given.smiles for key, given in zip(library.keys, library.inputs, strict=True)}
    tagged = {key for source in tags for key in source.keys}
    unrated = sorted(smiles.keys() - set(rated), key=lambda key: (key not in tagged, key))
    unrated = [key for key in unrated if smiles[key] or key in tagged][:MOST_ESTIMATED]
    if not unrated or len(rated) >= ESTIMATES_BELOW:
        return _EstimatedProfiles([], profiles[:0], np.empty((0, len(rated))), profiles)
    labelled = rated
    if without_spectrum.keys:
        more, their_profiles = _by_molecule(without_spectrum)
        labelled = rated + more[:ESTIMATES_BELOW]
        profiles = np.vstack([profiles, their_profiles[:ESTIMATES_BELOW] - mean])
        smiles |= zip(without_spectrum.keys, without_spectrum.inputs, strict=True)
    keys, count = labelled + unrated, len(labelled)
    kernel = _molecule_kernel(keys, [smiles[key] for key in keys], tags, progress)
    trials = []
    for ridge in RIDGES:
        inverse = _ridge_inverse(kernel[:count, :count], ridge)
        trials.append((inverse @ profiles / np.diag(inverse)[:, None], inverse))
    residuals, inverse = min(trials, key=lambda trial: np.sum(trial[0] ** 2))
    influence = kernel[count:, :count] @ inverse
    return _EstimatedProfiles(
        unrated, influence @ profiles, influence[:, : len(rated)], residuals[: len(rated)]
    )


SPECTRUM_METHOD = PredictionMethod("default", "Default model", SPECTRA, _fit, _predict)


def _molecule_kernel(
    keys: Sequence[str], smiles: Sequence[str], tags: Sequence[TrainingExamples], progress: Progress
) -> Floats:
    """A kernel between molecules. Each may lack its structure (""), its tags, or both."""
    structures = _structure_kernel(smiles, progress)
    progress(0.7, "Comparing the molecules' tags")
    described = [
        found for source in tags if (found := _smoothed_tags(keys, source, structures)).size
    ]
    if not described:
        return structures
    return 0.7 * _gaussian_kernel(np.hstack(described), 0.7) + 0.3 * structures


def _gaussian_kernel(points: Floats, steepness: float) -> Floats:
    squares = squared_distances(points, points)
    return np.exp(-steepness * squares / max(squares.mean(), 1e-12))


def _smoothed_tags(keys: Sequence[str], source: TrainingExamples, structures: Floats) -> Floats:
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
    inverse = _ridge_inverse(structures[np.ix_(tagged, tagged)], 0.5)
    weights = inverse @ given
    described = structures[:, tagged] @ weights
    # Half its own tags, and half what the other molecules predict for it.
    described[tagged] = given - 0.5 * weights / np.diag(inverse)[:, None]
    return described


def _structure_kernel(smiles: Sequence[str], progress: Progress) -> Floats:
    rows = [row for row, text in enumerate(smiles) if text]
    kernel = np.eye(len(smiles))
    described = _counts_and_properties.many(
        [smiles[row] for row in rows],
        part_of(progress, 0, 0.6),
        "Reading the structures of the spectra",
    )
    if rows:
        counts = np.stack([counts for counts, _ in described], axis=1, dtype=np.float32)
        properties = np.array([properties for _, properties in described], dtype=float)
        scaled = (properties - np.mean(properties, axis=0)) / (np.std(properties, axis=0) + 1e-9)
        parts = _gaussian_kernel(scaled.clip(-3, 3), 1) + sum(map(_tanimoto, np.sqrt(counts)))
        kernel[np.ix_(rows, rows)] = parts / 3
    return kernel


def _tanimoto(counts: Floats) -> Floats:
    shared = counts @ counts.T
    own = np.diag(shared)
    return np.asarray(shared / np.maximum(own[:, None] + own - shared, 1e-9))


@molecule_cache(8192, fewest_for_processes=1_200)
def _counts_and_properties(smiles: str) -> tuple[Floats, tuple[float, ...]]:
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
