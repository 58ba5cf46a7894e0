"""The few numbers that stand for a run's curves, and their correction for drift."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from olfgui.model.enose.health import RunSummary, summary
from olfgui.model.enose.runs import Method, Run, log_ratios
from olfgui.model.enose.storage import load_run
from olfgui.model.project import Project, Record
from olfgui.model.project.project import READINGS
from olfgui.model.stats.arrays import Floats

KINDS = {"M": "peak", "F": "final value", "E": "early value", "A": "average"}
PLAIN = 2
"""The first kinds, which every model uses."""
EARLY = 0.05
"""The early value is the mean over this part of the run, from when the sensors begin to respond."""
LONGEST_GAPS = 0.1
# Keeps the noise of a sensor that hardly responds to the reference from becoming a large gain.
RESPONSE_FLOOR = 0.02
_measured: WeakKeyDictionary[Record, tuple[Floats, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Features:
    run: RunSummary
    levels: Floats
    """Kinds × sensors, as logarithms of G/G0."""
    clarity: Floats
    """Each sensor's range over its noise."""

    def of_sensors(self, sensors: Sequence[str]) -> tuple[Floats, Floats]:
        """`levels` and `clarity` with the sensors in this order."""
        order = [self.run.sensors.index(sensor) for sensor in sensors]
        return self.levels[:, order], self.clarity[order]


def peaks_and_finals(run: Run) -> dict[str, float]:
    """S1M, S1F, S2M and so on, as they stand in the run."""
    pairs = np.column_stack([run.peaks, run.ratios[-1]])
    return {
        feature_name(sensor, kind): float(value) for (sensor, kind), value in np.ndenumerate(pairs)
    }


def feature_name(sensor: int, kind: int) -> str:
    return f"S{sensor + 1}{list(KINDS)[kind]}"


def features_of(run: Run) -> Features:
    return Features(summary(run), *_measure(run))


def stored_features(project: Project, run: RunSummary) -> Features:
    """The readings are read from disk once."""
    readings = project.records[READINGS, run.id]
    if readings not in _measured:
        _measured[readings] = _measure(load_run(project, run.id))
    return Features(run, *_measured[readings])


def _measure(run: Run) -> tuple[Floats, Floats]:
    logs, times = log_ratios(run.ratios), run.times
    overall = np.median(np.abs(logs - logs[0]), axis=1)
    onset = times[np.argmax(overall >= 0.1 * overall.max())]
    early = (times >= onset) & (times <= onset + EARLY * (times[-1] - times[0]))
    levels = np.stack(
        [log_ratios(run.peaks), logs[-1], logs[early].mean(axis=0), logs.mean(axis=0)]
    )
    if len(logs) < 3:
        return levels, np.zeros(len(run.sensors))
    # White noise of size 1 has second differences of 1.95 on average. The steep rise is left out.
    bends = np.sort(np.abs(np.diff(logs, 2, axis=0)), axis=0)
    noise = bends[: max(round(0.9 * len(bends)), 1)].mean(axis=0) / 1.61
    return levels, np.ptp(logs, axis=0) / np.maximum(noise, 1e-6)


def incompleteness(run: RunSummary) -> str:
    """Why the run's curves are not those of a whole measurement, or nothing."""
    if run.state != "finished":
        return "the run was interrupted"
    lost = sum(end - start for start, end in run.gaps)
    return "the run has long gaps" if lost > LONGEST_GAPS * run.method.measurement else ""


def method_difference(method: Method, other: Method) -> str:
    """The first setting in which `method` differs enough to change the curves, or nothing."""
    for name in ("measurement", "flush", "zero", "presampling", "flow"):
        own, others = getattr(method, name), getattr(other, name)
        if own is not None and others is not None and abs(own - others) > max(1, 0.03 * others):
            unit, what = ("ml/min", name) if name == "flow" else ("s", f"{name} time")
            return f"a {what} of {own:g} {unit} instead of {others:g} {unit}"
    return ""


def is_reference_for(reference: RunSummary, run: RunSummary, name: str) -> bool:
    """Whether it is a sound run of the reference sample, made on the run's day and in its way."""
    return (
        reference.kind == "reference"
        and reference.sample.casefold() == name.casefold()
        and bool(
            reference.started and run.started and reference.started.date() == run.started.date()
        )
        and (reference.sensors, reference.simulated) == (run.sensors, run.simulated)
        and reference.faults.keys() <= run.faults.keys()
        and not incompleteness(reference)
        and not method_difference(reference.method, run.method)
    )


def corrected(levels: Floats, today: Floats, usual: Floats) -> Floats:
    """Scale each response by what brings today's reference back to its usual one.

    Drift changes a sensor's sensitivity, and so multiplies the change from the baseline: G/G0 − 1,
    or G0/G − 1 for a sensor that falls.
    """
    gains = (np.expm1(np.abs(usual)) + RESPONSE_FLOOR) / (np.expm1(np.abs(today)) + RESPONSE_FLOOR)
    return np.sign(levels) * np.log1p(np.expm1(np.abs(levels)) * gains)
