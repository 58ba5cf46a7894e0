"""A project as parts that are saved one by one, each as JSON and numeric arrays."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from olfgui.model.data.dataset import ColumnUse, Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError
from olfgui.model.project import codec
from olfgui.model.project.codec import Arrays
from olfgui.model.project.disk_arrays import disk_backed
from olfgui.model.project.project import DISK_BACKED_KINDS, Project, Record

type PartReader = Callable[[str], tuple[Any, Arrays]]
"""Gives the JSON value and the arrays at an address, or raises KeyError."""

_DATASET_PARTS: dict[str, Any] = {
    "name": str,
    "source": Source,
    "as_read": Ratings,
    "problems": tuple[Problem, ...],
    "edits": Edits,
    "columns": tuple[ColumnUse, ...],
}


@dataclass(frozen=True)
class _Contents:
    datasets: tuple[str, ...]
    current: str | None
    records: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class ProjectOutline:
    """What a project file holds."""

    dataset_names: tuple[str, ...]
    corrections: int
    """Corrected cells, merged and changed names, and exclusions, in all datasets."""
    record_counts: Counter[str]
    """By kind."""


def _address(*path: str) -> str:
    return json.dumps(path)


def split(project: Project) -> dict[str, object]:
    """Parts by address. One that an edit leaves alone stays the same object."""
    contents = _Contents(tuple(project.datasets), project.current, tuple(project.records))
    parts: dict[str, object] = {_address("contents"): contents}
    for key, dataset in project.datasets.items():
        parts |= {_address("dataset", key, part): getattr(dataset, part) for part in _DATASET_PARTS}
    return parts | {_address("record", *key): record for key, record in project.records.items()}


def encode(address: str, part: object) -> tuple[Any, Arrays]:
    if isinstance(part, Record):
        return dict(part.fields), dict(part.arrays)
    arrays: Arrays = {}
    part_type = _DATASET_PARTS.get(json.loads(address)[-1], _Contents)
    return codec.encode(part_type, part, arrays), arrays


def _decoded(read: PartReader, part_type: Any, *path: str) -> Any:
    try:
        value, arrays = read(_address(*path))
    except KeyError:
        if path[-1] == "columns":  # Format 1 has no account of the columns.
            return ()
        raise
    try:
        return codec.decode(part_type, value, path[-1], arrays)
    except InputError as error:
        raise ValueError(error) from error  # The caller knows which file it is.


def outline(read: PartReader) -> ProjectOutline:
    contents = _decoded(read, _Contents, "contents")
    edits = [_decoded(read, Edits, "dataset", key, "edits") for key in contents.datasets]
    return ProjectOutline(
        tuple(_decoded(read, str, "dataset", key, "name") for key in contents.datasets),
        sum(
            len(each)
            for e in edits
            for each in (e.cells, e.dropped_rows, e.merged, e.renamed, e.excluded)
        ),
        Counter(kind for kind, _ in contents.records),
    )


def assemble(read: PartReader) -> Project:
    """The project whose parts `read` gives. It raises if anything is amiss."""
    contents = _decoded(read, _Contents, "contents")
    datasets = {
        key: Dataset(
            **{
                part: _decoded(read, wanted, "dataset", key, part)
                for part, wanted in _DATASET_PARTS.items()
            }
        )
        for key in contents.datasets
    }
    for dataset in datasets.values():
        _check_shapes(dataset)
    records = {}
    for kind, name in contents.records:
        value, arrays = read(_address("record", kind, name))
        records[kind, name] = Record(
            value, disk_backed(arrays) if kind in DISK_BACKED_KINDS else arrays
        )
    return Project(datasets, contents.current, records)


def _check_shapes(dataset: Dataset) -> None:
    ratings = dataset.as_read
    row_count, column_count = ratings.values.shape
    fits = column_count == len(ratings.descriptors)
    serving = (ratings.replicates, ratings.sessions, ratings.positions)
    for factor in (ratings.samples, ratings.assessors, *serving):
        if factor is not None:
            fits &= factor.codes.shape == (row_count,)
            fits &= bool(np.all((factor.codes >= 0) & (factor.codes < len(factor.levels))))
    for per_sample in (ratings.smiles, ratings.identities):
        fits &= len(per_sample) in (0, len(ratings.samples.levels))
    places: list[tuple[int | None, int | None]] = [
        *((row, column) for row, column, _ in dataset.edits.cells),
        *((row, None) for row in dataset.edits.dropped_rows),
        *((None, column) for column, _ in dataset.edits.outcomes + dataset.edits.own_scales),
        *((problem.row, problem.column) for problem in dataset.problems),
    ]
    for row, column in places:
        fits &= row is None or 0 <= row < row_count
        fits &= column is None or 0 <= column < column_count
    if not fits:
        raise ValueError("the parts of a dataset do not fit together")
