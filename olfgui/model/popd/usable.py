"""The part of a table that both methods can work on."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.ratings import Profiles
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_codes

MOST_DESCRIPTORS = 2_000
MOST_SAMPLES = 50_000


@dataclass(frozen=True, eq=False)
class Usable:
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


def usable_part(profiles: Profiles) -> Usable:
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
    return Usable(
        tuple(samples[row] for row in rows),
        tuple(names[column] for column in columns),
        values,
        group_codes(identities, len(rows)),
        names,
        tuple(f"{why}: {listed(which)}." for why, which in set_aside.items() if which),
    )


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
