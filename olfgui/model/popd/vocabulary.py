"""A chosen vocabulary, with all that is needed to fill in the dropped descriptors later."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from olfgui import __version__
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.json_text import json_text
from olfgui.model.phrases import counted, listed
from olfgui.model.popd.scale import Scale, scale_of
from olfgui.model.popd.selection import Selection
from olfgui.model.stats.arrays import Floats, Ints

FORMAT, FORMAT_VERSION = "olfgui vocabulary", 1
MOST_BYTES = 500_000_000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The model is stored as its data and seed. No sample or assessor is named in it."""

    ballot: tuple[str, ...]
    """All descriptors, in their order."""
    r: Mapping[str, float]
    """The dropped descriptors, and how well each was predicted."""
    descriptors: tuple[str, ...]
    """The columns of `profiles`."""
    profiles: Floats
    groups: Ints
    scale: Scale
    seed: int
    demo: bool
    about: Mapping[str, str]

    @property
    def redundant(self) -> tuple[str, ...]:
        return tuple(name for name in self.ballot if name in self.r)

    @property
    def primary(self) -> tuple[str, ...]:
        return tuple(name for name in self.ballot if name not in self.r)

    def to_fields(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "about": dict(self.about),
            "primary": self.primary,
            "redundant": self.redundant,
            "r": dict(self.r),
            "ballot": self.ballot,
            "scale": [self.scale.low, self.scale.high],
            "seed": self.seed,
            "demo": self.demo,
            "descriptors": self.descriptors,
            "groups": self.groups.tolist(),
            "profiles": self.profiles.tolist(),
        }


def vocabulary_of(
    dataset: Dataset, selection: Selection, about: Mapping[str, str] | None = None
) -> Vocabulary:
    table, source = selection.table, dataset.source
    r = dict(zip(table.descriptors, selection.r.tolist(), strict=True))
    origin = {"Data": dataset.name, "SHA-256": source.sha256, "Program": f"olfgui {__version__}"}
    if excluded := Counter(axis for axis, _ in dataset.edits.excluded):
        origin["Excluded"] = listed([counted(excluded[axis], axis) for axis in sorted(excluded)])
    return Vocabulary(
        table.ballot,
        {name: r[name] for name in selection.redundant},
        table.descriptors,
        table.values,
        table.groups,
        scale_of(dataset.ratings.values),
        selection.seed,
        source.demo,
        {**origin, **(about or {})},
    )


def vocabulary_from(fields: Mapping[str, Any], name: str) -> Vocabulary:
    """The inverse of `to_fields`. `name` says where the fields are from, for a message."""
    if not isinstance(fields, Mapping) or fields.get("format") != FORMAT:
        raise InputError(f"{name}: is not a vocabulary saved by olfgui.")
    try:
        if fields["version"] > FORMAT_VERSION:
            raise InputError(f"{name}: was saved by a newer olfgui. Update the program to open it.")
        vocabulary = Vocabulary(
            tuple(map(str, fields["ballot"])),
            {word: float(r) for word, r in fields["r"].items()},
            tuple(map(str, fields["descriptors"])),
            np.array(fields["profiles"], dtype=float),
            np.unique(np.array(fields["groups"], dtype=np.int64), return_inverse=True)[1],
            Scale(*map(float, fields["scale"])),
            abs(int(fields["seed"])),
            bool(fields["demo"]),
            {key: str(fact) for key, fact in fields["about"].items()},
        )
        whole = (
            vocabulary.profiles.shape == (len(vocabulary.groups), len(vocabulary.descriptors))
            and np.isfinite(vocabulary.profiles).all()
            and vocabulary.groups.max() >= 2
            and set(vocabulary.r) < set(vocabulary.descriptors) <= set(vocabulary.ballot)
            and vocabulary.primary == tuple(fields["primary"])
            and vocabulary.redundant == tuple(fields["redundant"])
        )
    except InputError:
        raise
    except LookupError, TypeError, ValueError, AttributeError, OverflowError:
        whole = False
    if not whole:
        raise InputError(f"{name}: the vocabulary is damaged or was edited. Save it again.")
    return vocabulary


def save_vocabulary(path: Path, vocabulary: Vocabulary) -> None:
    write_file(path, json_text(vocabulary.to_fields(), ensure_ascii=False).encode())


def load_vocabulary(path: Path) -> Vocabulary:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path}: is past the limit of {MOST_BYTES // 10**6} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not a vocabulary saved by olfgui: {error}.") from error
    return vocabulary_from(fields, str(path))
