"""A dataset: ratings, where they came from, and what the user has changed in them."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from olfgui.model.data.edits import Edits, apply_edits
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Profiles, Ratings

CACHED_VERSIONS = 3
"""Of one table. Undo holds a dataset for every edit, and each would keep a copy of the values."""


@dataclass(frozen=True)
class Source:
    name: str
    """A file's name without its folder, or a catalogue name."""
    sha256: str = ""
    credit: str = ""
    terms: str = ""
    demo: bool = False
    """Simulated. It is marked as such wherever it shows."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    source: Source
    as_read: Ratings
    problems: tuple[Problem, ...] = ()
    edits: Edits = field(default_factory=Edits)

    @property
    def ratings(self) -> Ratings:
        """The ratings with the user's corrections and exclusions."""
        return _edited_tables(self).ratings

    @property
    def profiles(self) -> Profiles:
        """Each sample's means of `ratings`."""
        return _edited_tables(self).profiles


@dataclass(frozen=True, eq=False)
class _EditedTables:
    as_read: Ratings
    edits: Edits

    @cached_property
    def ratings(self) -> Ratings:
        return apply_edits(self.as_read, self.edits)

    @cached_property
    def profiles(self) -> Profiles:
        return adjusted_means(self.ratings)


_versions: WeakKeyDictionary[Ratings, WeakKeyDictionary[Dataset, _EditedTables]] = (
    WeakKeyDictionary()
)
"""For each table as read, the datasets that were used last, the oldest first."""
_versions_lock = threading.Lock()


def _edited_tables(dataset: Dataset) -> _EditedTables:
    with _versions_lock:
        if (versions := _versions.get(dataset.as_read)) is None:
            versions = _versions[dataset.as_read] = WeakKeyDictionary()
        tables = versions.pop(dataset, None) or _EditedTables(dataset.as_read, dataset.edits)
        versions[dataset] = tables
        if len(versions) > CACHED_VERSIONS:
            del versions[next(iter(versions))]
    return tables
