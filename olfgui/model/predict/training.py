"""From datasets to models of structure and odor."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import skeleton_key
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.files import replacing
from olfgui.model.folders import user_folder
from olfgui.model.phrases import listed
from olfgui.model.predict.method import Arrays, Examples, Lesson, Method, method_named
from olfgui.model.predict.methods import METHODS
from olfgui.model.predict.model import FEWEST_MOLECULES, VERSION, PredictionModel, learn, restored
from olfgui.model.predict.validation import Validation, compare
from olfgui.model.progress import Progress, part_of, silent

MOST_MOLECULES = 25_000
MOST_DESCRIPTORS = 2_000


def train(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    method: str = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> PredictionModel:
    """Learn the descriptors of `dataset` from its structures, helped by the tags in `also`."""
    chosen = method_named(method, METHODS, "structures")
    lesson = lesson_of(dataset, also, seed, part_of(progress, 0, 0.05))
    return learn(lesson, chosen, part_of(progress, 0.05, 1))


def cached_train(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    method: str = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> PredictionModel:
    """As `train`, but kept in the user's cache folder and reused while the data are the same."""
    from olfgui.model.data.toolkit import __version__ as rdkit_version

    sources = [(source.name, digest(source)) for source in (dataset, *also)]
    recipe = json.dumps([VERSION, rdkit_version, method, seed, sources]).encode()
    path = user_folder("cache") / f"odor-model-{hashlib.sha256(recipe).hexdigest()[:32]}.npz"
    # A file that is missing or damaged is made again.
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), path.open("rb") as file:
        arrays = dict(np.load(file))
        return restore(json.loads(arrays.pop("fields").tobytes()), arrays)
    model = train(dataset, also, method, seed, progress)
    fields = np.frombuffer(json.dumps(model.fields).encode(), np.uint8)
    with suppress(InputError), replacing(path) as draft:  # A full disk must not cost the model.
        np.savez(draft, allow_pickle=False, fields=fields, **model.arrays)
    return model


def digest(dataset: Dataset) -> str:
    """Changes with every edit that changes what a model would learn, but not with a new name."""
    ratings, profiles = dataset.ratings, dataset.profiles
    texts = json.dumps([ratings.kind, ratings.smiles, profiles.samples, profiles.descriptors])
    # Rounded, since the last digits of adjusted means differ between computers.
    return hashlib.sha256(texts.encode() + profiles.values.astype("<f4").tobytes()).hexdigest()


def restore(
    fields: Mapping[str, Any], arrays: Arrays, methods: Mapping[str, Method] = METHODS
) -> PredictionModel:
    """The model whose `fields` and `arrays` these are. InputError if it must be trained again."""
    return restored(fields, arrays, methods)


def validate(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    methods: Sequence[str] = ("default",),
    folds: int = 5,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[Validation]:
    """Compare `methods` and the trivial predictor. Yields after each fold."""
    chosen = [method_named(name, METHODS, "structures") for name in methods]
    lesson = lesson_of(dataset, also, seed, part_of(progress, 0, 0.02))
    yield from compare(lesson, chosen, folds, part_of(progress, 0.02, 1))


def lesson_of(
    dataset: Dataset, also: Sequence[Dataset] = (), seed: int = 0, progress: Progress = silent
) -> Lesson:
    others = [source for source in also if source is not dataset]
    found = tuple(examples_of(source, progress) for source in (dataset, *others))
    if sum(len(source.names) for source in found[1:]) > MOST_MOLECULES:
        raise InputError(
            f"{listed([source.name for source in others])} have more than {MOST_MOLECULES:,} "
            "structures together, which is the most that a model learns from."
        )
    return Lesson(found[0], found[1:], seed)


def examples_of(dataset: Dataset, progress: Progress = silent) -> Examples:
    """The samples that have both a usable structure and ratings."""
    profiles, smiles = dataset.profiles, dataset.ratings.smiles
    rows = [row for row, text in enumerate(smiles) if text]
    if len(rows) > MOST_MOLECULES or len(profiles.descriptors) > MOST_DESCRIPTORS:
        raise InputError(
            f"{dataset.name} has {len(rows):,} structures and {len(profiles.descriptors):,} "
            f"descriptors. A model learns from up to {MOST_MOLECULES:,} and {MOST_DESCRIPTORS:,}."
        )
    keys = {}
    for done, row in enumerate(rows):
        if done % 200 == 0:
            progress(done / len(rows), f"Reading the structures of {dataset.name}")
        key = skeleton_key(smiles[row])
        if key and not np.isnan(profiles.values[row]).all():
            keys[row] = key
    if not keys:
        raise NotEnoughData(
            f"{dataset.name}: not enough data: no rated sample has a structure. A model needs a "
            f'column named "smiles" with at least {FEWEST_MOLECULES} molecules.'
        )
    values = profiles.values[list(keys)].astype(float)
    rated = np.flatnonzero(~np.isnan(values).all(axis=0))
    return Examples(
        dataset.name,
        tuple(profiles.samples[row] for row in keys),
        tuple(keys.values()),
        tuple(smiles[row].strip() for row in keys),
        tuple(profiles.descriptors[column] for column in rated),
        values[:, rated],
        dataset.ratings.kind == "tags",
    )
