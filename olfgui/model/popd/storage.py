"""What the POPD explorer stores: settings, searches and vocabularies, and the vocabulary file."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.json_text import json_text
from olfgui.model.popd.clustering import Clusterer, ClusteringSettings, Regressor, default_k
from olfgui.model.popd.grid_search import SearchGrid
from olfgui.model.popd.panel_signal import POWERS
from olfgui.model.popd.selection import OptimizedSettings, UsableProfiles
from olfgui.model.popd.vocabulary import PanelPart, Vocabulary
from olfgui.model.project import Project, Record
from olfgui.model.project.codec import AS_LIST, Converted, RecordKind, SettingsKind, decode, encode
from olfgui.model.stats.arrays import Floats, Ints

FORMAT, FORMAT_VERSION = "olfgui vocabulary", 2
MOST_BYTES = 500_000_000


@dataclass(frozen=True)
class ExplorerSettings:
    """The POPD explorer's controls. Each dataset has its own."""

    method: Literal["panel", "optimized", "clustering"] = "panel"
    """Where the panel method does not suit the data, the optimized one stands in for it."""
    threshold: float = 0.8
    count: int | None = None
    must_keep: tuple[str, ...] = ()
    must_drop: tuple[str, ...] = ()
    k: int | None = None
    ct: float = 0.65
    clusterer: Clusterer = "kmeans"
    regressor: Regressor = "elasticnet"
    seed: int = 0
    pool: bool = True

    # Excluding descriptors can leave a pin or a slider out of range. It applies again on undo.

    def optimized(self, descriptors: tuple[str, ...]) -> OptimizedSettings:
        keep, drop = (
            frozenset(descriptors) & set(pins) for pins in (self.must_keep, self.must_drop)
        )
        most = len(descriptors) - max(len(keep), 1)
        count = None if self.count is None else max(min(self.count, most), len(drop))
        return OptimizedSettings(self.threshold, count, keep, drop, self.seed)

    def clustering(self, descriptors: tuple[str, ...]) -> ClusteringSettings:
        k = min(self.k or default_k(len(descriptors)), len(descriptors) - 1)
        return ClusteringSettings(k, self.ct, self.clusterer, self.regressor, self.seed)


SETTINGS = SettingsKind("popd settings", ExplorerSettings)


# The search over CT × K


@dataclass(frozen=True, eq=False)
class _StoredSearch:
    table: str
    """The fingerprint of the values that were searched."""
    grids: tuple[SearchGrid, ...]
    """With 0 in place of NaN, which JSON lacks."""


SEARCHES = RecordKind("popd search", _StoredSearch)


def with_grids(
    project: Project, key: str, grids: Sequence[SearchGrid], table: UsableProfiles
) -> Project:
    """The project with `grids` as the search on `table`, which is of the dataset under `key`."""
    stored = tuple(replace(grid, counts=np.nan_to_num(grid.counts)) for grid in grids)
    return SEARCHES.with_value(project, key, _StoredSearch(_fingerprint(table), stored))


def load_grids(project: Project, key: str, table: UsableProfiles) -> list[SearchGrid]:
    """Empty if they were worked out on other values, as before an exclusion."""
    search = SEARCHES.load(project, key)
    if search is None or search.table != _fingerprint(table):
        return []
    return [
        replace(grid, counts=np.where(grid.splits > 0, grid.counts, np.nan))
        for grid in search.grids
    ]


def _fingerprint(table: UsableProfiles) -> str:
    # Single precision, since the last digits of a mean may differ on another computer.
    return hashlib.sha256(table.values.astype("<f4").tobytes()).hexdigest()


# Vocabularies


@dataclass(frozen=True, eq=False)
class _StoredVocabulary:
    """The layout of the file, and of the project's record. The answer comes first, for readers."""

    format: str
    version: int
    about: Mapping[str, str]
    primary: tuple[str, ...]
    redundant: tuple[str, ...]
    r: Mapping[str, float]
    ballot: tuple[str, ...]
    scale: tuple[float, float]
    seed: int
    demo: bool
    descriptors: tuple[str, ...]
    groups: Annotated[Ints, AS_LIST]
    profiles: Annotated[Floats, AS_LIST]
    panel: PanelPart | None = None


def _to_stored(vocabulary: Vocabulary) -> _StoredVocabulary:
    scale = vocabulary.scale
    fields: dict[str, Any] = {**vars(vocabulary), "scale": (scale.low, scale.high)}
    fields |= {"primary": vocabulary.primary, "redundant": vocabulary.redundant}
    # Older releases can still use a vocabulary that needs nothing new.
    return _StoredVocabulary(FORMAT, FORMAT_VERSION if vocabulary.panel else 1, **fields)


def _from_stored(stored: _StoredVocabulary) -> Vocabulary:
    vocabulary = Vocabulary(
        stored.ballot,
        stored.r,
        stored.descriptors,
        stored.profiles,
        np.unique(stored.groups, return_inverse=True)[1],
        Scale(*stored.scale),
        abs(stored.seed),
        stored.demo,
        stored.about,
        stored.panel,
    )
    constants = set(stored.panel.constants if stored.panel else ())
    if not (
        stored.version <= FORMAT_VERSION
        and stored.profiles.shape == (*stored.groups.shape, len(stored.descriptors))
        and stored.profiles.ndim == 2
        and np.isfinite(stored.profiles).all()
        and vocabulary.groups.max() >= 2
        and set(stored.r) - constants < set(stored.descriptors) <= set(stored.ballot)
        and constants <= set(stored.r) & set(stored.ballot)
        and (stored.panel is None or _fits(stored.panel, stored.profiles))
        and (stored.primary, stored.redundant) == (vocabulary.primary, vocabulary.redundant)
    ):
        raise ValueError("the parts of the vocabulary do not fit together")
    return vocabulary


def _fits(panel: PanelPart, profiles: Floats) -> bool:
    products, descriptors = profiles.shape
    return bool(
        (panel.studies.shape, panel.noise.shape) == ((products,), (descriptors, descriptors))
        and panel.studies.min() == 0
        and (np.diff(panel.studies) >= 0).all()
        and panel.studies.max() < products
        and np.bincount(panel.studies).min() > 1
        and panel.power in POWERS
        and 0 < panel.shrinkage <= 1
        and np.isfinite(panel.noise).all()
        and np.linalg.eigvalsh(panel.noise).min() > 0
    )


_CONVERTED = Converted(_StoredVocabulary, _to_stored, _from_stored)
_VOCABULARY_FILE = Annotated[Vocabulary, _CONVERTED]
VOCABULARIES = RecordKind("vocabulary", Vocabulary, converted=_CONVERTED)


def with_newest_vocabulary(project: Project, name: str, record: Record) -> Project:
    """`record` is from `VOCABULARIES.encode`. It comes last, even if it replaces an older one."""
    return VOCABULARIES.without(project, name).with_record(VOCABULARIES.kind, name, record)


def save_vocabulary(path: Path, vocabulary: Vocabulary) -> None:
    """Write `vocabulary` to `path` as JSON. It holds the mean ratings, but no sample's name."""
    fields = encode(_VOCABULARY_FILE, vocabulary)
    fields = {name: field for name, field in fields.items() if field is not None}
    write_file(path, json_text(fields, ensure_ascii=False).encode())


def load_vocabulary(path: Path) -> Vocabulary:
    """The vocabulary that was saved to `path`. Raises InputError, which says what is wrong."""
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
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(f"{path}: is not a vocabulary saved by olfgui.")
    if isinstance(version := fields.get("version"), int | float) and version > FORMAT_VERSION:
        raise InputError(f"{path}: was saved by a newer olfgui. Update the program to open it.")
    try:
        return decode(_VOCABULARY_FILE, fields, str(path))
    except InputError as error:
        advice = "the vocabulary is damaged or was edited. Save it again."
        raise InputError(f"{path}: {advice}") from error


# What other tabs read


@dataclass(frozen=True)
class VocabularyWords:
    """The descriptors that a vocabulary keeps, and those that it drops."""

    primary: tuple[str, ...] = ()
    redundant: tuple[str, ...] = ()


LATEST_WORDS = RecordKind("popd answer", VocabularyWords)
"""The explorer's latest answer, by the key of its dataset."""
SAVED_WORDS = RecordKind(VOCABULARIES.kind, VocabularyWords)
"""Reads only the two lists of a saved vocabulary, which is quick however large that is."""


def all_vocabulary_words(project: Project) -> dict[str, VocabularyWords]:
    """By a name to show, newest first: the explorer's latest answers, then the saved ones."""
    latest = {
        f"POPD explorer: {project.datasets[key].name}": words
        for key, words in reversed(LATEST_WORDS.load_all(project).items())
        if key in project.datasets
    }
    return latest | dict(reversed(SAVED_WORDS.load_all(project).items()))
