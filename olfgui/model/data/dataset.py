"""A dataset: ratings, where they came from, and what the user has changed in them."""

import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from olfgui.model.data.edits import (
    Edits,
    OutcomeKind,
    apply_edits,
    columns_by_name,
    outcome_ratings,
)
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Profiles, Ratings
from olfgui.model.data.scale import Scale

CACHED_VERSIONS = 3
"""Of one table. Undo holds a dataset for every edit, and each would keep a copy of the values."""


@dataclass(frozen=True)
class Source:
    """Where a dataset came from, and on what terms."""

    name: str
    """A file's name without its folder, or a catalogue name."""
    sha256: str = ""
    credit: str = ""
    terms: str = ""
    demo: bool = False
    """Simulated. It is marked as such wherever it shows."""


@dataclass(frozen=True)
class ColumnUse:
    """What became of a column of the user's file."""

    name: str
    """Its header. It may hold an assessor's name, so exports leave it out."""
    used_as: str = ""
    """Such as "sample", "descriptor" or "outcome". Empty if it was left out."""
    reason: str = ""
    """Why it was left out, as in "it is fixed by the assessor"."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A study's ratings as read, with the problems found and the edits made in them."""

    name: str
    source: Source
    as_read: Ratings
    problems: tuple[Problem, ...] = ()
    edits: Edits = field(default_factory=Edits)
    columns: tuple[ColumnUse, ...] = ()
    """Each column of the file that holds anything. Empty if the dataset is not from a file."""

    @property
    def ratings(self) -> Ratings:
        """The ratings with the user's corrections and exclusions."""
        return _edited_tables(self).ratings

    @property
    def profiles(self) -> Profiles:
        """Each sample's means of `ratings`."""
        return _edited_tables(self).profiles

    @property
    def reference_profiles(self) -> Profiles | None:
        """The means of the reference points, which `ratings` leaves out. None if there are none."""
        return _edited_tables(self).reference_profiles

    @property
    def scale(self) -> Scale | None:
        """The scale of `ratings`. Where outcomes stand in for descriptors, the first one's."""
        outcomes = dict(self.edits.outcomes)
        if len(outcomes) < len(self.as_read.descriptors):
            return self.edits.scale
        rated = (column for column, kind in outcomes.items() if kind != "just about right")
        return self.edits.scale_of(next(rated, 0))

    @property
    def outcomes(self) -> Ratings | None:
        """Liking and just-about-right answers, row for row with `ratings`. None if none."""
        return _edited_tables(self).outcomes

    @property
    def outcome_kinds(self) -> dict[str, OutcomeKind]:
        """What each column of `outcomes` is, by its name."""
        kinds, columns = dict(self.edits.outcomes), columns_by_name(self.as_read, self.edits)
        return {name: kinds[first] for name, (first, *_) in columns.items() if first in kinds}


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

    @cached_property
    def reference_profiles(self) -> Profiles | None:
        if not self.edits.references:
            return None
        every = adjusted_means(
            apply_edits(self.as_read, replace(self.edits, references=frozenset()))
        )
        products = set(self.ratings.samples.levels)
        rows = [row for row, name in enumerate(every.samples) if name not in products]
        names = tuple(every.samples[row] for row in rows)
        return Profiles(names, every.descriptors, every.values[rows]) if rows else None

    @cached_property
    def outcomes(self) -> Ratings | None:
        return outcome_ratings(self.as_read, self.edits)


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
