"""Signs that a run cannot be trusted. The limits lie well outside 164 healthy PEN3 runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Literal

import numpy as np

from olfgui.model.enose.runs import Run, RunInfo, is_near_baseline
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Floats

type SensorFault = Literal["flat", "noisy", "saturated"]
MIN_CHECKED_READINGS = 25
# All on the scale of natural logarithms, where 0.1 is about 10%.
FLAT_RANGE, CLEAR_RESPONSE = 0.003, 0.1
NOISE, NOISE_IN_RANGE = 0.025, 0.02
"""The median second difference of the second half of a curve: itself, and over the range."""
OFF_BASELINE, BASELINE_JUMP, DRIFT = 0.15, 0.7, 0.1
_ADVICE = {
    "flat": "flat: dead or unplugged?",
    "noisy": "noisy: check the contacts and the air flow.",
    "saturated": "saturated: dilute the sample.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class RunSummary(RunInfo):
    """What lists and warnings need of a run's readings."""

    count: int
    """Of readings."""
    firsts: tuple[float, ...]
    """The first reading."""
    peaks: tuple[float, ...]
    faults: Mapping[str, SensorFault]

    @property
    def starts_at_baseline(self) -> bool:
        return starts_at_baseline(self, self.firsts)

    @cached_property
    def own_warnings(self) -> tuple[str, ...]:
        """Those that need no other run."""
        healthy = {
            s: first
            for s, first in zip(self.sensors, self.firsts, strict=True)
            if s not in self.faults and self.starts_at_baseline
        }
        baseline = baseline_warnings(list(healthy), list(healthy.values()))
        held = [f"Not assigned to a sample. {self.doubt}"] if self.doubt else []
        return *held, *self.warnings, *fault_warnings(self.faults), *_loss_warnings(self), *baseline


def starts_at_baseline(run: RunInfo, firsts: Sequence[float] | Floats) -> bool:
    """Whether its first reading should be 1. A table may hold only a plateau, or levels."""
    from_clean_air = run.method.has_curves and not run.has_levels and is_near_baseline(firsts)
    return run.table_values is None or from_clean_air


def run_summary(run: Run) -> RunSummary:
    known = {name: value for name, value in vars(run).items() if name not in ("times", "ratios")}
    return RunSummary(
        **known,
        count=len(run.times),
        firsts=tuple(run.ratios[0].tolist()),
        peaks=tuple(run.peaks.tolist()),
        faults=sensor_faults(run),
    )


def sensor_faults(run: Run) -> dict[str, SensorFault]:
    """By the name of each sensor that has one."""
    if len(run.ratios) < MIN_CHECKED_READINGS:
        return {}
    logs = run.log_scaled(run.ratios)
    ranges = np.ptp(logs, axis=0)
    after_rise = logs[len(logs) // 2 :]
    noise = np.median(np.abs(np.diff(after_rise, 2, axis=0)), axis=0)
    others_respond = np.median(ranges) > CLEAR_RESPONSE
    faults: dict[str, SensorFault] = {}
    for index, (sensor, peak) in enumerate(zip(run.sensors, run.peaks, strict=True)):
        curve = run.ratios[:, index]
        if ranges[index] == 0 or (others_respond and ranges[index] < FLAT_RANGE):
            faults[sensor] = "flat"
        elif (level := _stuck_at(curve)) is not None:
            faults[sensor] = "saturated" if level == peak > 0 else "flat"
        elif noise[index] > max(NOISE, NOISE_IN_RANGE * ranges[index]):
            faults[sensor] = "noisy"
    return faults


def _stuck_at(curve: Floats) -> float | None:
    """A value that the curve ran into and kept. A healthy one settles by its last digit."""
    steps = np.abs(np.diff(curve))
    starts = np.r_[0, np.flatnonzero(steps) + 1]
    lengths = np.diff(np.r_[starts, len(curve)])
    start, length = starts[lengths.argmax()], lengths.max()
    if length < max(14, len(curve) / 10) or not start:
        return None
    before = steps[max(start - 5, 0) : start]
    last_digit = min(steps[steps > 0].min(), 0.003 * abs(curve[start]))
    return float(curve[start]) if np.median(before) > 4.5 * last_digit else None


def fault_warnings(faults: Mapping[str, SensorFault]) -> list[str]:
    found = {kind: [sensor for sensor in faults if faults[sensor] == kind] for kind in _ADVICE}
    return [
        f"{listed(sensors)} {'is' if len(sensors) == 1 else 'are'} {_ADVICE[kind]}"
        for kind, sensors in found.items()
        if sensors
    ]


def baseline_warnings(sensors: Sequence[str], firsts: Sequence[float]) -> list[str]:
    off = _deviating(sensors, firsts, [1.0] * len(firsts), OFF_BASELINE)
    return [f"The baseline had not recovered on {listed(off)}: flush for longer."] if off else []


def run_warnings(runs: Sequence[RunSummary]) -> dict[str, list[str]]:
    """Sentences about faults, gaps, baselines and drift, by the id of each run.

    `runs` are in the order of measuring, as `stored_runs` gives them. Each is compared with the
    others of its instrument.
    """
    previous: dict[object, RunSummary] = {}
    first_blanks: dict[object, RunSummary] = {}
    warnings = {}
    for run in runs:
        instrument = run.sensors, run.simulated, run.has_levels
        found = [*run.own_warnings, *_baseline_jump_warnings(previous.get(instrument), run)]
        previous[instrument] = run
        if run.kind == "blank" and run.state == "finished" and not run.faults:
            first = first_blanks.setdefault((instrument, run.method.measurement), run)
            found += _drift_warnings(first, run)
        warnings[run.id] = found
    return warnings


def _loss_warnings(run: RunInfo) -> list[str]:
    found = []
    if run.gaps:
        lost = sum(end - start for start, end in run.gaps)
        found.append(f"It has {counted(len(run.gaps), 'gap')}, of {lost:.3g} s in all.")
    if run.garbled:
        found.append(f"Left out: {counted(run.garbled, 'garbled line')}.")
    return found


def _baseline_jump_warnings(before: RunSummary | None, run: RunSummary) -> list[str]:
    """Zeroing hides an unrecovered baseline from the ratios, but not from the resistances."""
    if not (before and before.started and run.started and before.baselines and run.baselines):
        return []
    soon_after = 0 < (run.started - before.started).total_seconds() < 3 * run.method.cycle
    moved = _deviating(run.sensors, run.baselines, before.baselines, BASELINE_JUMP)
    if soon_after and len(moved) > len(run.sensors) / 3:
        return [f"The baseline of {listed(moved)} is far from the last run's: flush for longer."]
    return []


def _drift_warnings(first: RunSummary, blank: RunSummary) -> list[str]:
    moved = _deviating(blank.sensors, blank.peaks, first.peaks, DRIFT)
    if first.baselines and blank.baselines:
        moved += _deviating(blank.sensors, blank.baselines, first.baselines, BASELINE_JUMP)
    if not moved:
        return []
    day = f" of {first.started:%Y-%m-%d}" if first.started else ""
    return [f"Drift: {listed(list(dict.fromkeys(moved)))} moved from the first blank{day}."]


def _deviating(
    sensors: Sequence[str], values: Sequence[float], usual: Sequence[float], limit: float
) -> list[str]:
    factor = exp(limit)
    return [
        sensor
        for sensor, value, base in zip(sensors, values, usual, strict=True)
        if value > base * factor or value * factor < base
    ]
