"""What goes into the choice of a vocabulary, and what comes out, for all methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Profiles
from olfgui.model.data.scale import Scale, infer_scales
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_codes
from olfgui.model.text import letters_key

MOST_DESCRIPTORS = 2_000
MOST_SAMPLES = 50_000


@dataclass(frozen=True, eq=False)
class UsableProfiles:
    """Profiles with no blank and no constant descriptor."""

    samples: tuple[str, ...]
    descriptors: tuple[str, ...]
    values: Floats
    groups: Ints
    """Samples of one substance share a number."""
    ballot: tuple[str, ...]
    """All descriptors in their order. Those that were set aside can only stay."""
    notes: tuple[str, ...]

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1


def usable_part(profiles: Profiles) -> UsableProfiles:
    """The `profiles` without blanks and constant descriptors, with notes on what was set aside.

    Raises InputError past the limits of size, and NotEnoughData if fewer than two descriptors are
    left.
    """
    if len(profiles.descriptors) > MOST_DESCRIPTORS or len(profiles.samples) > MOST_SAMPLES:
        raise InputError(
            f"{len(profiles.samples):,} samples × {len(profiles.descriptors):,} descriptors is "
            f"past the limit of {MOST_SAMPLES:,} × {MOST_DESCRIPTORS:,} for choosing a vocabulary."
        )
    rows, complete = _without_blanks(profiles.values)
    values = profiles.values[rows]
    columns = [column for column in complete if len(rows) and np.ptp(values[:, column]) > 0]
    if len(columns) < 2:
        raise NotEnoughData(
            "Not enough data: a vocabulary needs at least two descriptors that are rated on every "
            "sample and differ between samples."
        )

    def others(names: tuple[str, ...], among: object, used: object) -> list[str]:
        return [names[index] for index in np.setdiff1d(np.asarray(among), np.asarray(used))]

    names, samples = profiles.descriptors, profiles.samples
    set_aside = {
        "Samples left out for their blanks": others(samples, range(len(samples)), rows),
        "Kept untested, for their blanks": others(names, range(len(names)), complete),
        "Kept untested, being the same for every sample": others(names, complete, columns),
    }
    identities = profiles.identities and tuple(profiles.identities[row] for row in rows)
    values = np.ascontiguousarray(values[:, columns])
    return UsableProfiles(
        tuple(samples[row] for row in rows),
        tuple(names[column] for column in columns),
        values,
        group_codes(identities, len(rows)),
        names,
        tuple(f"{why}: {listed(which)}." for why, which in set_aside.items() if which),
    )


def study_scale(dataset: Dataset) -> Scale:
    """The study's scale, stretched over any descriptor that has another one, or has none."""
    ratings = dataset.ratings
    scale = dataset.scale or infer_scales(ratings, [])[0] or Scale(0, 1)
    low, high = np.fmin.reduce(ratings.values, None), np.fmax.reduce(ratings.values, None)
    return Scale(float(np.fmin(scale.low, low)), float(np.fmax(scale.high, high)))


def matching_columns(wanted: Sequence[str], given: Sequence[str]) -> dict[str, int]:
    """The column of each wanted name: as spelled, or else the only one alike in its letters."""
    found = {name: given.index(name) for name in wanted if name in given}
    left = [name for name in wanted if name not in found]
    spare = [column for column in range(len(given)) if column not in found.values()]
    wanted_letters = [letters_key(name) for name in left]
    given_letters = [letters_key(given[column]) for column in spare]
    for name, letters in zip(left, wanted_letters, strict=True):
        if letters and wanted_letters.count(letters) == given_letters.count(letters) == 1:
            found[name] = spare[given_letters.index(letters)]
    return found


def _without_blanks(values: Floats) -> tuple[Ints, Ints]:
    """Set aside the row or column with the greatest share of blanks, until none is left.

    Filling the blanks in would put guesses among the measurements that predictions are scored on.
    """
    blank = np.isnan(values)
    rows, columns = np.ones(len(values), dtype=bool), np.ones(values.shape[1], dtype=bool)
    per_row, per_column = blank.sum(axis=1), blank.sum(axis=0)
    while (per_row * rows).any():
        row, column = (per_row * rows).argmax(), (per_column * columns).argmax()
        if per_row[row] / columns.sum() >= per_column[column] / rows.sum():
            rows[row] = False
            per_column -= blank[row]
        else:
            columns[column] = False
            per_row -= blank[:, column]
    return np.flatnonzero(rows), np.flatnonzero(columns)


@dataclass(frozen=True)
class OptimizedSettings:
    """For the optimized and the panel method. `threshold` is the lowest r of a dropped word."""

    threshold: float = 0.8
    count: int | None = None
    """Drop the best this many, whatever the threshold."""
    must_keep: frozenset[str] = frozenset()
    must_drop: frozenset[str] = frozenset()
    seed: int = 0


@dataclass(frozen=True, eq=False)
class SearchGoal:
    """The settings as the search takes them, per descriptor of the table."""

    forced: Bools
    """Dropped whatever it costs."""
    free: Bools
    """For the search to decide. The rest are kept."""
    threshold: float | None
    count: int | None
    """None for as many as reach the threshold."""
    most: int = MOST_DESCRIPTORS
    """Without a count, no more than this many are dropped."""


def search_goal(table: UsableProfiles, settings: OptimizedSettings) -> SearchGoal:
    keep, drop, count = settings.must_keep, settings.must_drop, settings.count
    if not 0 < settings.threshold <= 1:
        raise InputError(f"The threshold is {settings.threshold:g}, and must be above 0, up to 1.")
    faults = {
        "No descriptor has the name": (keep | drop) - set(table.ballot),
        "Pinned both to keep and to drop": keep & drop,
        "With blanks or no variation, so not predictable": drop - set(table.descriptors),
    }
    for cause, names in faults.items():
        if names:
            raise InputError(f"{cause}: {listed(sorted(names))}.")
    forced = np.array([name in drop for name in table.descriptors])
    free = np.array([name not in keep for name in table.descriptors]) & ~forced
    most = min(int((forced | free).sum()), len(free) - 1)
    if len(drop) > most:
        raise InputError("Every descriptor is pinned to drop. The panel has to rate at least one.")
    if count is not None and not len(drop) <= count <= most:
        raise InputError(
            f"{count} descriptors cannot be dropped: with this table and these pins, "
            f"from {len(drop)} to {most} can."
        )
    return SearchGoal(forced, free, settings.threshold if count is None else None, count)


@dataclass(frozen=True, eq=False, kw_only=True)
class DescriptorSelection:
    """What all methods answer: which descriptors can go, and how well they follow."""

    table: UsableProfiles
    dropped: Bools
    """Per descriptor of the table."""
    r: Floats
    """How well each descriptor is predicted on held-out samples. NaN where it was not tried."""
    threshold: float
    seed: int
    provisional: bool = False
    """A first estimate that a later one replaces."""
    notes: tuple[str, ...] = ()

    @property
    def redundant(self) -> tuple[str, ...]:
        names = self.table.descriptors
        return tuple(name for name, dropped in zip(names, self.dropped, strict=True) if dropped)

    @property
    def primary(self) -> tuple[str, ...]:
        """What the panel still rates, in the order of the ballot."""
        redundant = set(self.redundant)
        return tuple(name for name in self.table.ballot if name not in redundant)
