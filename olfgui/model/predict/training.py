"""From datasets to models of structure and odor."""

from collections.abc import Iterator, Sequence

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import inchikey
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.predict.method import TrainingData, TrainingExamples, mean_method, method_named
from olfgui.model.predict.model import FEWEST_MOLECULES, PredictionModel, learn
from olfgui.model.predict.papers.nuclear_norm import NUCLEAR_NORM
from olfgui.model.predict.structure_features import STRUCTURES
from olfgui.model.predict.structure_model import STRUCTURE_METHOD
from olfgui.model.predict.validation import MethodComparison, compare
from olfgui.model.progress import Progress, part_of, silent

MOST_MOLECULES = 25_000
MOST_DESCRIPTORS = 2_000


METHODS = {
    method.name: method for method in (STRUCTURE_METHOD, NUCLEAR_NORM, mean_method(STRUCTURES))
}
"""The methods that predict from a structure, by the name that `--method` takes."""


def train(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    method: str = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> PredictionModel:
    """Learn the descriptors of `dataset` from its structures, helped by the tags in `also`.

    `method` is a key of `METHODS`. The model's `predict` takes SMILES, and gives ratings on the
    dataset's own scale, or probabilities if it has tags.
    """
    chosen = method_named(method, METHODS, "structures")
    training = lesson_of(dataset, also, seed, part_of(progress, 0, 0.05))
    return learn(training, chosen, part_of(progress, 0.05, 1))


def validate(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    methods: Sequence[str] = ("default",),
    folds: int = 5,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[MethodComparison]:
    """Compare `methods` and the trivial predictor. Yields after each of the `folds`.

    The last result is `complete`. A tested molecule, in any stereo form, is in no training data.
    """
    chosen = [method_named(name, METHODS, "structures") for name in methods]
    training = lesson_of(dataset, also, seed, part_of(progress, 0, 0.02))
    yield from compare(training, chosen, folds, part_of(progress, 0.02, 1))


def lesson_of(
    dataset: Dataset, also: Sequence[Dataset] = (), seed: int = 0, progress: Progress = silent
) -> TrainingData:
    """The training data in these datasets, for `learn`, `compare` and the papers' studies."""
    others = [source for source in also if source is not dataset]
    found = tuple(_examples_of(source, progress) for source in (dataset, *others))
    if sum(len(source.names) for source in found[1:]) > MOST_MOLECULES:
        raise InputError(
            f"{listed([source.name for source in others])} have more than {MOST_MOLECULES:,} "
            "structures together, which is the most that a model learns from."
        )
    return TrainingData(found[0], found[1:], seed)


def _examples_of(dataset: Dataset, progress: Progress = silent) -> TrainingExamples:
    """The samples that have both a usable structure and ratings."""
    profiles, smiles = dataset.profiles, dataset.ratings.smiles
    rows = [row for row, text in enumerate(smiles) if text]
    if len(rows) > MOST_MOLECULES or len(profiles.descriptors) > MOST_DESCRIPTORS:
        raise InputError(
            f"{dataset.name} has {len(rows):,} structures and {len(profiles.descriptors):,} "
            f"descriptors. A model learns from up to {MOST_MOLECULES:,} and {MOST_DESCRIPTORS:,}."
        )
    found = inchikey.many(
        [smiles[row] for row in rows], progress, f"Reading the structures of {dataset.name}"
    )
    keys = {
        row: key[:14]
        for row, key in zip(rows, found, strict=True)
        if key and not np.isnan(profiles.values[row]).all()
    }
    if not keys:
        raise NotEnoughData(
            f"{dataset.name}: not enough data: no rated sample has a structure. A model needs a "
            f'column named "smiles" with at least {FEWEST_MOLECULES} molecules.'
        )
    values = profiles.values[list(keys)].astype(float)
    rated = np.flatnonzero(~np.isnan(values).all(axis=0))
    return TrainingExamples(
        dataset.name,
        tuple(profiles.samples[row] for row in keys),
        tuple(keys.values()),
        tuple(smiles[row].strip() for row in keys),
        tuple(profiles.descriptors[column] for column in rated),
        values[:, rated],
        dataset.ratings.kind == "tags",
    )
