"""The daily reference: what it usually gives, and what a day's departure from that means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import (
    BASIC_KINDS,
    RESPONSE_FLOOR,
    RunFeatures,
    is_reference_for,
)
from olfgui.model.stats.arrays import Floats

# A day's change in a sensor, as a logarithm, counts beyond both a size and so many of the
# standard deviations that the reference had in training.
CORRECTED_CHANGE, CORRECTED_DEVIATIONS = 0.03, 2
REFUSED_CHANGE, REFUSED_DEVIATIONS = np.log(2), 4


@dataclass(frozen=True, eq=False)
class UsualReference:
    sample: str
    levels: Floats
    """Kinds × sensors."""
    spread: tuple[float, ...]
    """Each sensor's standard deviation of `response_changes`."""


def reference_levels(
    others: Sequence[RunFeatures], run: RunSummary, name: str, sensors: Sequence[str]
) -> Floats | None:
    """The mean levels of the reference sample on the run's day, if it was measured."""
    found = [e.of_sensors(sensors)[0] for e in others if is_reference_for(e.run, run, name)]
    return np.mean(found, axis=0) if found else None


def usual_reference(
    measured: Sequence[RunFeatures], runs: Sequence[RunSummary], sensors: Sequence[str]
) -> UsualReference | None:
    """Of the sample among `measured` that was the reference most often on the days of `runs`."""
    sound = [
        each
        for each in measured
        if each.run.kind == "reference"
        and any(is_reference_for(each.run, run, each.run.sample) for run in runs)
    ]
    if not sound:
        return None
    name = Counter(each.run.sample for each in sound).most_common(1)[0][0]
    days = [reference_levels(sound, run, name, sensors) for run in runs]
    usual = np.mean([day for day in days if day is not None], axis=0)
    own = (each.of_sensors(sensors)[0] for each in sound if each.run.sample == name)
    spread = np.std([response_changes(levels, usual) for levels in own], axis=0)
    return UsualReference(name, usual, tuple(spread.tolist()))


def response_changes(today: Floats, usual: Floats) -> Floats:
    """For each sensor, the logarithm of its response to the reference over its usual one."""
    now, before = (np.expm1(np.abs(each[:BASIC_KINDS])) + RESPONSE_FLOOR for each in (today, usual))
    return np.log(now / before).mean(axis=0)
