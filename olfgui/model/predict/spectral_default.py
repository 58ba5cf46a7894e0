"""The default model of spectra: kernel ridge on rated spectra and on those a teacher labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import Arrays, Examples, Fit, Lesson, Method, mean_filled
from olfgui.model.predict.spectral_inputs import SPECTRA, features
from olfgui.model.predict.spectral_teacher import likeness, squared_distances
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats, Ints

TEACHER_BELOW = 1_000
"""With more rated spectra than this, estimated profiles add nothing."""
MOST_TAUGHT = 2_500
RIDGES = (0.1, 0.3, 1.0)


@dataclass(frozen=True, eq=False)
class _Taught:
    """Profiles of unrated molecules, as a linear function of those of the rated ones."""

    keys: list[str]
    profiles: Floats
    influence: Floats
    """Unrated molecules × rated molecules with a spectrum."""
    surprise: Floats
    """Leaving out rated molecule `i` lowers `profiles` by `outer(influence[:, i], surprise[i])`."""


def _fit(lesson: Lesson, progress: Progress) -> Fit:
    examples, library = lesson.examples, lesson.also[0]
    rated, profiles = _by_molecule(examples)
    mean = profiles.mean(axis=0)
    taught = _teach(lesson, rated, profiles - mean, mean, part_of(progress, 0, 0.55))
    place = {key: row for row, key in enumerate(rated + taught.keys)}
    rows = [row for row, key in enumerate(library.keys) if key in place]
    owners = np.array([place[library.keys[row]] for row in rows])
    progress(0.55, "Comparing the spectra")
    stored = features([library.inputs[row] for row in rows]).astype(np.float16)
    known = stored.astype(float)
    # A molecule counts once, however many spectra it has.
    kernel = _pooled(_pooled(_kernel(known, known), owners).T, owners)
    queries = _pooled(_kernel(features(examples.inputs), known).T, owners)
    molecule = np.array([place[key] for key in examples.keys])
    targets = np.vstack([profiles - mean, taught.profiles])
    trials = []
    for number, ridge in enumerate(RIDGES):
        progress(0.7 + 0.1 * number, "Learning from the spectra")
        inverse = _inverse(kernel, ridge)
        held_out = mean + _held_out(inverse, queries, molecule, targets, taught)
        trials.append((np.nansum((held_out - examples.values) ** 2), inverse @ targets, held_out))
    _, weights, held_out = min(trials, key=lambda trial: trial[0])
    weights = (weights / np.bincount(owners)[:, None])[owners].astype(np.float32)
    return Fit({"features": stored, "weights": weights, "mean": mean}, held_out)


def _predict(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    return _kernel(features(spectra), arrays["features"]) @ arrays["weights"] + arrays["mean"]


def _kernel(queries: Floats, known: Floats) -> Floats:
    """The constant lets the mean of the library differ from that of the rated molecules."""
    return np.exp(-np.sqrt(squared_distances(queries, known.astype(float)))) + 0.3


def _inverse(kernel: Floats, ridge: float) -> Floats:
    return np.asarray(np.linalg.inv(kernel + ridge * np.eye(len(kernel))))


def _pooled(rows: Floats, owners: Ints) -> Floats:
    """The mean of each owner's rows."""
    counts = np.bincount(owners)
    ordered = rows[np.argsort(owners, kind="stable")]
    return np.add.reduceat(ordered, np.cumsum(counts) - counts) / counts[:, None]


def _by_molecule(examples: Examples) -> tuple[list[str], Floats]:
    return list(dict.fromkeys(examples.keys)), _pooled(
        mean_filled(examples.values), examples.groups
    )


def _held_out(
    inverse: Floats, queries: Floats, molecule: Ints, targets: Floats, taught: _Taught
) -> Floats:
    """Each row's prediction had neither model nor teacher seen its molecule, in closed form."""
    shares = inverse @ queries
    own = shares[molecule, np.arange(len(molecule))]
    shares -= inverse[:, molecule] * own / inverse[molecule, molecule]
    through_teacher = shares[len(targets) - len(taught.keys) :] * taught.influence[:, molecule]
    return shares.T @ targets - through_teacher.sum(axis=0)[:, None] * taught.surprise[molecule]


def _teach(
    lesson: Lesson, rated: list[str], profiles: Floats, mean: Floats, progress: Progress
) -> _Taught:
    library, without_spectrum, *tags = lesson.also
    smiles = {key: given.smiles for key, given in zip(library.keys, library.inputs, strict=True)}
    tagged = {key for source in tags for key in source.keys}
    unrated = sorted(smiles.keys() - set(rated), key=lambda key: (key not in tagged, key))
    unrated = [key for key in unrated if smiles[key] or key in tagged][:MOST_TAUGHT]
    if not unrated or len(rated) >= TEACHER_BELOW:
        return _Taught([], profiles[:0], np.empty((0, len(rated))), profiles)
    teachers = rated
    if without_spectrum.keys:
        more, their_profiles = _by_molecule(without_spectrum)
        teachers = rated + more[:TEACHER_BELOW]
        profiles = np.vstack([profiles, their_profiles[:TEACHER_BELOW] - mean])
        smiles |= zip(without_spectrum.keys, without_spectrum.inputs, strict=True)
    keys, count = teachers + unrated, len(teachers)
    kernel = likeness(keys, [smiles[key] for key in keys], tags, progress)
    trials = []
    for ridge in RIDGES:
        inverse = _inverse(kernel[:count, :count], ridge)
        trials.append((inverse @ profiles / np.diag(inverse)[:, None], inverse))
    surprise, inverse = min(trials, key=lambda trial: np.sum(trial[0] ** 2))
    influence = kernel[count:, :count] @ inverse
    return _Taught(
        unrated, influence @ profiles, influence[:, : len(rated)], surprise[: len(rated)]
    )


DEFAULT = Method("default", "Default model", SPECTRA, _fit, _predict)
