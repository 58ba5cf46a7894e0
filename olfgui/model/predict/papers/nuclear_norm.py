"""Nuclear-norm regression: the least ‖Y − XA‖ + λ × the sum of the singular values of A."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.molecules import molecule_cache, parse_smiles
from olfgui.model.predict.method import (
    Arrays,
    MethodFit,
    PredictionMethod,
    TrainingData,
    column_means,
    mean_filled,
)
from olfgui.model.predict.model import require_molecules
from olfgui.model.predict.structure_features import PROBE, STRUCTURES
from olfgui.model.predict.validation import FEWEST_TO_VALIDATE, MethodComparison, compare
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_folds

PENALTY_SHARES = np.geomspace(1, 0.003, 22)
"""The λ that are tried, as shares of the least one that leaves no mapping at all."""
FOLDS = 5
TOLERANCE = 1e-4
MOST_STEPS = 2_000

MOST_TAUTOMERS = 20


@dataclass(frozen=True, eq=False)
class PenaltyCurve:
    penalties: Floats
    errors: Floats
    """The held-out root mean squared error, averaged over the descriptors."""
    mean_error: float
    """That of the mean profile."""
    ranks: Ints
    fit: MethodFit
    """At the best penalty."""

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors))


@dataclass(frozen=True, eq=False)
class PenaltyStudy:
    curve: PenaltyCurve
    validation: MethodComparison
    """With λ chosen anew inside each fold."""


def study_penalty(training: TrainingData, progress: Progress = silent) -> PenaltyStudy:
    require_molecules(training.examples, FEWEST_TO_VALIDATE, "A test of a model")
    curve = penalty_curve(training, part_of(progress, 0, 0.5))
    *_, validation = compare(training, [NUCLEAR_NORM], 5, part_of(progress, 0.5, 1))
    return PenaltyStudy(curve, validation)


def property_table(smiles: Sequence[str], progress: Progress = silent) -> Floats:
    return np.array(
        paper_properties.many(smiles, progress, "Working out the molecules' properties")
    )


@molecule_cache(32_768, fewest_for_processes=400)
def paper_properties(smiles: str) -> Floats:
    """The seven that the nuclear-norm paper names, and eleven more of their kind."""
    from olfgui.model.data.toolkit import Chem, GraphDescriptors, TautomerEnumerator
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    molecule, tautomers = parse_smiles(smiles), TautomerEnumerator()
    tautomers.SetMaxTautomers(MOST_TAUTOMERS)
    tautomers.SetMaxTransforms(5 * MOST_TAUTOMERS)
    elements = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    return np.array(
        [
            describe.CalcExactMolWt(molecule),
            *describe.CalcCrippenDescriptors(molecule),
            describe.CalcTPSA(molecule),
            GraphDescriptors.BertzCT(molecule),
            molecule.GetNumHeavyAtoms(),
            describe.CalcNumHBD(molecule),
            describe.CalcNumHBA(molecule),
            describe.CalcNumRotatableBonds(molecule),
            len(tautomers.Enumerate(molecule)),
            describe.CalcNumRings(molecule),
            describe.CalcNumAromaticRings(molecule),
            describe.CalcNumAliphaticRings(molecule),
            describe.CalcFractionCSP3(molecule),
            len(Chem.FindPotentialStereo(molecule)),
            *map(elements.count, "NOS"),
        ],
        dtype=float,
    )


def mappings(inputs: Floats, targets: Floats, penalties: Floats) -> Floats:
    """Penalties × inputs × targets, by ADMM. Falling penalties are the quickest.

    The answer lies in the span of `inputs.T @ targets`, so the steps work on small square matrices
    however many samples and descriptors there are.
    """
    left, strengths, right = np.linalg.svd(inputs, full_matrices=False)
    length = float(np.linalg.norm(targets)) or 1.0
    turn, sizes, back = np.linalg.svd(left.T @ targets / length, full_matrices=False)
    reachable, column = turn * sizes, strengths[:, None]
    # The part of the targets that no mapping reaches acts as one more input, of strength 0.
    squares, beyond = np.append(strengths**2, 0), max(1 - np.sum(sizes**2), 1e-12)
    mapping, slope, ridge, found = np.zeros_like(reachable), column * reachable, 1.0, []
    for penalty in penalties:
        stiffness = 5 * penalty * float(strengths.mean()) + 1e-12
        for _ in range(MOST_STEPS):
            start = mapping - slope / stiffness
            residual = reachable - column * start
            weights = np.append(np.einsum("ij,ij->i", residual, residual), beyond) * stiffness**2
            ridge = _ridge(weights, squares, ridge)
            free = start + column * residual / (column**2 + ridge)
            before, mapping = mapping, _shrunk(free + slope / stiffness, penalty / stiffness)
            slope = slope + stiffness * (free - mapping)
            change = np.linalg.norm(free - mapping) + np.linalg.norm(mapping - before)
            if change * strengths[0] <= TOLERANCE:
                break
        found.append(length * right.T @ mapping @ back)
    return np.array(found)


def _ridge(weights: Floats, squares: Floats, guess: float) -> float:
    """The step for an unsquared norm is a ridge regression, with the ridge `r` for which
    `sum(weights / (squares + r) ** 2)` is 1. Newton's method finds it."""
    for _ in range(50):
        terms = weights / (squares + guess) ** 2
        total = float(terms.sum())
        if abs(total - 1) < 1e-6:
            break
        guess = max(
            guess + total * (total**0.5 - 1) / (terms @ (1 / (squares + guess))), guess / 10
        )
    return guess


def _shrunk(matrix: Floats, by: float) -> Floats:
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left * np.maximum(sizes - by, 0) @ right)


def penalty_curve(training: TrainingData, progress: Progress) -> PenaltyCurve:
    """Cross-validation over λ, in folds by molecule."""
    examples = training.examples
    inputs, values = property_table(examples.inputs, part_of(progress, 0, 0.6)), examples.values
    scaled, centered = (inputs - inputs.mean(axis=0)) / _spread(inputs), mean_filled(values)
    centered = centered - centered.mean(axis=0)
    largest = np.linalg.norm(scaled.T @ centered, 2) / (np.linalg.norm(centered) or 1)
    penalties = PENALTY_SHARES * (largest or 1)
    folds = group_folds(examples.groups, FOLDS, np.random.default_rng(training.seed))
    paths: list[list[Arrays]] = []
    squares = np.zeros((len(penalties) + 1, values.shape[1]))
    for fold in folds:
        progress(0.6 + 0.4 * len(paths) / len(folds), "Trying penalties")
        paths.append(_path(inputs[fold.train], values[fold.train], penalties))
        guesses = (_mapped(arrays, inputs[fold.test]) for arrays in paths[-1])
        for row, guess in enumerate([*guesses, column_means(values[fold.train])]):
            squares[row] += np.nansum((guess - values[fold.test]) ** 2, axis=0)
    errors = np.sqrt(squares / np.maximum((~np.isnan(values)).sum(axis=0), 1)).mean(axis=1)
    best, held_out = int(np.argmin(errors[:-1])), np.empty(values.shape)
    for fold, path in zip(folds, paths, strict=True):
        held_out[fold.test] = _mapped(path[best], inputs[fold.test])
    whole = _path(inputs, values, penalties)
    tiny = 1e-3 * np.linalg.norm(whole[-1]["mapping"], 2)
    ranks = np.array([np.linalg.matrix_rank(arrays["mapping"], tiny) for arrays in whole])
    return PenaltyCurve(
        penalties, errors[:-1], float(errors[-1]), ranks, MethodFit(whole[best], held_out)
    )


def _spread(inputs: Floats) -> Floats:
    """Infinite for a constant property, which then counts for nothing."""
    return np.where(np.ptp(inputs, axis=0) > 1e-9, inputs.std(axis=0), np.inf)


def _path(inputs: Floats, values: Floats, penalties: Floats) -> list[Arrays]:
    center, spread, mean = inputs.mean(axis=0), _spread(inputs), column_means(values)
    found = mappings((inputs - center) / spread, mean_filled(values) - mean, penalties)
    return [{"center": center, "spread": spread, "mapping": each, "mean": mean} for each in found]


def _mapped(arrays: Arrays, inputs: Floats) -> Floats:
    return (inputs - arrays["center"]) / arrays["spread"] @ arrays["mapping"] + arrays["mean"]


def _fit(training: TrainingData, progress: Progress) -> MethodFit:
    return penalty_curve(training, progress).fit


def _predict(arrays: Arrays, smiles: Sequence[str]) -> Floats:
    return _mapped(arrays, property_table(smiles))


def _prefetch(smiles: Sequence[str]) -> Iterable[object]:
    return zip(STRUCTURES.prefetch(smiles), paper_properties.each(smiles), strict=True)


NUCLEAR_NORM = PredictionMethod(
    "nuclear-norm",
    "Nuclear-norm regression",
    replace(STRUCTURES, prefetch=_prefetch),
    _fit,
    _predict,
    lambda: paper_properties(PROBE),
)
