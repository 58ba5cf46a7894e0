"""Models and training spectra in a project, where the prediction tab keeps them for all tabs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import lru_cache

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.errors import InputError
from olfgui.model.predict.method import Method
from olfgui.model.predict.methods import METHODS
from olfgui.model.predict.model import PredictionModel
from olfgui.model.predict.training import digest, restore
from olfgui.model.project import Project, Record

STRUCTURE_MODEL, SPECTRUM_MODEL = "odor model", "spectrum model"
"""Kinds of record. Each is named by the key of the dataset that the model learned from."""
SPECTRA = ("training spectra", "all")
"""The kind and name of the one record that holds the spectra to learn from."""

_TEXTS = ("name", "inchikey", "smiles", "cas", "energy")


@dataclass(frozen=True)
class Recipe:
    """What a model is made from. Datasets and spectra stand as their digests."""

    data: str
    also: str = ""
    method: str = "default"
    seed: int = 0
    spectra: str = ""
    named: int = 0
    """How many samples owe their structure to their name. It grows with the names at hand."""


def model_record(model: PredictionModel, recipe: Recipe) -> Record:
    return Record(model.fields | asdict(recipe), model.arrays)


def recipe_of(record: Record) -> Recipe:
    return Recipe(*(record.fields[field.name] for field in fields(Recipe)))


def load_structure_model(project: Project, key: str) -> PredictionModel | None:
    """The model of structures for this dataset, unless there is none or the data have changed."""
    record = project.records.get((STRUCTURE_MODEL, key))
    if record is None or recipe_of(record).data != digest(project.datasets[key]):
        return None
    return model_of(record)


def model_of(record: Record, methods: Mapping[str, Method] = METHODS) -> PredictionModel | None:
    """None if another version of olfgui or RDKit made it, so that it must be trained again."""
    try:
        return restore(record.fields, record.arrays, methods)
    except InputError:
        return None


@lru_cache(maxsize=1)
def spectra_of(record: Record | None) -> tuple[Spectrum, ...]:
    if record is None:
        return ()
    peaks = (np.split(record.arrays[name], record.arrays["ends"][:-1]) for name in ("mz", "height"))
    texts = (record.fields[name] for name in _TEXTS)
    return tuple(
        Spectrum(name, mz, height, *others)
        for mz, height, name, *others in zip(*peaks, *texts, strict=True)
    )


def spectra_record(before: Record | None, file: str, added: Sequence[Spectrum]) -> Record:
    """The spectra of `before` and those of one more file, each once."""
    distinct = {
        (each.name, each.inchikey, each.mz.tobytes(), each.intensity.tobytes()): each
        for each in (*spectra_of(before), *added)
    }
    spectra = distinct.values()
    files = dict.fromkeys([*(before.fields["files"] if before else ()), file])
    return Record(
        {name: [getattr(each, name) for each in spectra] for name in _TEXTS}
        | {
            "files": list(files),
            "digest": hashlib.sha256(repr(list(distinct)).encode()).hexdigest(),
        },
        {
            "mz": np.concatenate([each.mz for each in spectra]),
            "height": np.concatenate([each.intensity for each in spectra]),
            "ends": np.cumsum([len(each.mz) for each in spectra]),
        },
    )
