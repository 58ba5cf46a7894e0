"""Everything that the user has made, as one value that never changes."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from types import MappingProxyType
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.dataset import Dataset
from olfgui.model.json_text import json_text
from olfgui.model.project.disk_arrays import DiskBackedArrays

type RecordKey = tuple[str, str]
"""A record's kind and name."""

NUMERIC_KINDS = "biufc"
READINGS = "enose readings"
DISK_BACKED_KINDS = (READINGS,)
"""Kinds of record whose arrays are `disk_backed` when a project is opened."""


@dataclass(frozen=True, eq=False)
class Record:
    """A tab's settings or one of its results.

    It holds copies, in the form that they have after a save: a tuple in `fields` becomes a list.
    """

    fields: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # What cannot be saved fails here, and not in every later autosave.
        fields = json.loads(json_text(dict(self.fields)))
        object.__setattr__(self, "fields", MappingProxyType(fields))
        if isinstance(self.arrays, DiskBackedArrays):
            return
        arrays = {name: np.array(array) for name, array in self.arrays.items()}
        for name, array in arrays.items():
            if not isinstance(name, str) or array.dtype.kind not in NUMERIC_KINDS:
                raise TypeError(f"array {name!r} needs a text for a name and numbers for values")
            array.flags.writeable = False
        object.__setattr__(self, "arrays", MappingProxyType(arrays))


@dataclass(frozen=True, eq=False)
class Project:
    """Datasets and records. Each `with_…` and `without_…` returns a changed copy."""

    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    """By a key that survives renaming and is never given to another dataset."""
    current: str | None = None
    records: Mapping[RecordKey, Record] = field(default_factory=dict)
    """By kind and name. A record named `key` or `key/anything` belongs to that dataset."""

    def __post_init__(self) -> None:
        if self.current is not None and self.current not in self.datasets:
            raise KeyError(self.current)
        for name in ("datasets", "records"):
            if not isinstance(mapping := getattr(self, name), MappingProxyType):
                object.__setattr__(self, name, MappingProxyType(dict(mapping)))

    def with_dataset(self, dataset: Dataset, key: str | None = None) -> Project:
        """Add `dataset` and make it current, or put it in the place of the one under `key`."""
        if key is not None and key not in self.datasets:
            raise KeyError(key)
        taken = {other.name for other_key, other in self.datasets.items() if other_key != key}
        if dataset.name in taken:
            numbered = (f"{dataset.name} ({number})" for number in count(2))
            dataset = replace(dataset, name=next(name for name in numbered if name not in taken))
        if key is not None:
            return replace(self, datasets={**self.datasets, key: dataset})
        key = uuid4().hex
        return replace(self, datasets={**self.datasets, key: dataset}, current=key)

    def without_dataset(self, key: str) -> Project:
        datasets = {other: dataset for other, dataset in self.datasets.items() if other != key}
        current = next(reversed(datasets), None) if self.current == key else self.current
        return replace(self, datasets=datasets, current=current).without_records_of({key})

    def with_current(self, key: str | None) -> Project:
        return self if key == self.current else replace(self, current=key)

    def with_record(self, kind: str, name: str, record: Record) -> Project:
        return self.with_records({(kind, name): record})

    def with_records(self, records: Mapping[RecordKey, Record]) -> Project:
        if not records:
            return self
        # `|` copies a dict in one piece, where `**` would look up each key of its proxy.
        return replace(self, records=MappingProxyType(self.records | dict(records)))  # type: ignore[operator]

    def without_record(self, kind: str, name: str) -> Project:
        return self.without_records([(kind, name)])

    def without_records(self, keys: Iterable[RecordKey]) -> Project:
        gone = set(keys)
        records = {key: record for key, record in self.records.items() if key not in gone}
        return self if len(records) == len(self.records) else replace(self, records=records)

    def without_records_of(self, dataset_keys: Collection[str]) -> Project:
        if not dataset_keys:
            return self
        return self.without_records(key for key in self.records if dataset_key(key) in dataset_keys)


def dataset_key(record_key: RecordKey) -> str:
    """The key of the dataset that a record belongs to, if there is such a dataset."""
    return record_key[1].partition("/")[0]


def differences[Key, Value](
    old: Mapping[Key, Value], new: Mapping[Key, Value]
) -> dict[Key, Value | None]:
    """What `new` holds wherever that is not the very object that `old` holds. None is nothing."""
    if old is new:
        return {}
    changed = {key: value for key, value in new.items() if old.get(key) is not value}
    return dict.fromkeys(old.keys() - new.keys()) | changed
