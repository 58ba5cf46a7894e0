"""A project as parts that are saved one by one, each as JSON and numeric arrays.

The JSON follows the dataclasses field by field, and is checked against their types on the way back.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Ratings
from olfgui.model.project.disk_arrays import disk_backed
from olfgui.model.project.project import BULKY_KINDS, Project, Record

Arrays = dict[str, NDArray[Any]]
_DATASET_PARTS: dict[str, Any] = {
    "name": str,
    "source": Source,
    "as_read": Ratings,
    "problems": tuple[Problem, ...],
    "edits": Edits,
}
_field_types = cache(get_type_hints)


@dataclass(frozen=True)
class _Contents:
    datasets: tuple[str, ...]
    current: str | None
    records: tuple[tuple[str, str], ...]


def _address(*path: str) -> str:
    return json.dumps(path)


def split(project: Project) -> dict[str, object]:
    """Parts by address. One that an edit leaves alone stays the same object."""
    contents = _Contents(tuple(project.datasets), project.current, tuple(project.records))
    parts: dict[str, object] = {_address("contents"): contents}
    for key, dataset in project.datasets.items():
        parts |= {_address("dataset", key, part): getattr(dataset, part) for part in _DATASET_PARTS}
    return parts | {_address("record", *key): record for key, record in project.records.items()}


def encode(part: object) -> tuple[Any, Arrays]:
    if isinstance(part, Record):
        return dict(part.fields), dict(part.arrays)
    arrays: Arrays = {}

    def plain(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[path] = value
            return path
        if isinstance(value, np.generic):
            return value.item()
        if is_dataclass(value):
            names = (member.name for member in fields(value))
            return {name: plain(getattr(value, name), f"{path}/{name}") for name in names}
        if isinstance(value, tuple | list | frozenset):
            items = sorted(value) if isinstance(value, frozenset) else value
            return [plain(item, f"{path}/{index}") for index, item in enumerate(items)]
        return value

    return plain(part, ""), arrays


def assemble(read: Callable[[str], tuple[Any, Arrays]]) -> Project:
    """The project whose parts `read` gives. It raises if anything is amiss."""
    contents = _typed(_Contents, *read(_address("contents")))
    datasets = {
        key: Dataset(
            **{
                part: _typed(wanted, *read(_address("dataset", key, part)))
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
        records[kind, name] = Record(value, disk_backed(arrays) if kind in BULKY_KINDS else arrays)
    return Project(datasets, contents.current, records)


def _typed(wanted: Any, value: Any, arrays: Arrays) -> Any:
    """`value` as the type `wanted`. The type comes from this program, never from the file."""
    if type(value) is wanted:
        return value
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        (present,) = set(arguments) - {type(None)}
        return None if value is None else _typed(present, value, arrays)
    if origin is Literal and value in arguments:
        return value
    if wanted is float and type(value) is int:
        return float(value)
    if origin in (np.ndarray, NDArray):  # NDArray[T] may or may not expand to ndarray[_, dtype[T]].
        (scalar,) = get_args(arguments[-1]) or arguments
        if scalar is np.float64 and arrays[value].dtype == np.uint8:
            return arrays[value]  # A very large set of tags, which would grow eightfold.
        return arrays[value].astype(scalar, casting="safe", copy=False)
    if origin in (tuple, frozenset) and isinstance(value, list):
        any_length = origin is frozenset or arguments[-1] is Ellipsis
        kinds = arguments[:1] * len(value) if any_length else arguments
        return origin(_typed(kind, item, arrays) for kind, item in zip(kinds, value, strict=True))
    if isinstance(wanted, type) and is_dataclass(wanted) and isinstance(value, dict):
        types = _field_types(wanted)
        return wanted(**{name: _typed(types[name], item, arrays) for name, item in value.items()})
    raise TypeError(f"a {type(value).__name__} stands where {wanted} belongs")


def _check_shapes(dataset: Dataset) -> None:
    ratings = dataset.as_read
    row_count, column_count = ratings.values.shape
    sound = column_count == len(ratings.descriptors)
    for factor in (ratings.samples, ratings.assessors, ratings.replicates):
        if factor is not None:
            sound &= factor.codes.shape == (row_count,)
            sound &= bool(np.all((factor.codes >= 0) & (factor.codes < len(factor.levels))))
    for per_sample in (ratings.smiles, ratings.identities):
        sound &= len(per_sample) in (0, len(ratings.samples.levels))
    places: list[tuple[int | None, int | None]] = [
        *((row, column) for row, column, _ in dataset.edits.cells),
        *((row, None) for row in dataset.edits.dropped_rows),
        *((problem.row, problem.column) for problem in dataset.problems),
    ]
    for row, column in places:
        sound &= row is None or 0 <= row < row_count
        sound &= column is None or 0 <= column < column_count
    if not sound:
        raise ValueError("the parts of a dataset do not fit together")
