"""Trained models in a project, where the prediction tab keeps them and other tabs find them."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.predict.model import Model
from olfgui.model.predict.training import restore
from olfgui.model.project import Project, Record

STRUCTURE_MODEL = "odor model"
"""The kind of record. Its name is the key of the dataset that the model learned from."""


@dataclass(frozen=True)
class Recipe:
    """What a model is made from. Datasets stand as their `digest`."""

    data: str
    also: str = ""
    method: str = "default"
    seed: int = 0


def digest(dataset: Dataset) -> str:
    """Changes with every edit that changes what a model would learn, but not with a new name."""
    ratings, profiles = dataset.ratings, dataset.profiles
    texts = json.dumps([ratings.kind, ratings.smiles, profiles.samples, profiles.descriptors])
    return hashlib.sha256(texts.encode() + profiles.values.tobytes()).hexdigest()


def model_record(model: Model, recipe: Recipe, **more: Any) -> Record:
    return Record({**model.fields, "data": recipe.data, "also": recipe.also, **more}, model.arrays)


def recipe_of(record: Record) -> Recipe:
    return Recipe(*(record.fields[key] for key in ("data", "also", "method", "seed")))


def kept_model(project: Project, key: str) -> Model | None:
    """The model of structures for this dataset, unless there is none or the data have changed."""
    record = project.records.get((STRUCTURE_MODEL, key))
    if record is None or recipe_of(record).data != digest(project.datasets[key]):
        return None
    try:
        return restore(record.fields, record.arrays)
    except InputError:
        return None
