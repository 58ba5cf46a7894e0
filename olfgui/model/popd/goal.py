"""What the leader asks of the optimized method."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.popd.usable import Usable
from olfgui.model.stats.arrays import Bools


@dataclass(frozen=True)
class OptimizedSettings:
    threshold: float = 0.8
    count: int | None = None
    """Drop the best this many, whatever the threshold."""
    must_keep: frozenset[str] = frozenset()
    must_drop: frozenset[str] = frozenset()
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Goal:
    """The settings as the search takes them, per descriptor of the table."""

    forced: Bools
    """Dropped whatever it costs."""
    free: Bools
    """For the search to decide. The rest are kept."""
    threshold: float | None
    count: int | None
    """None for as many as reach the threshold."""


def goal_for(table: Usable, settings: OptimizedSettings) -> Goal:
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
    return Goal(forced, free, settings.threshold if count is None else None, count)
