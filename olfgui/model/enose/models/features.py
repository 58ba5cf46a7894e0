"""The few numbers that stand for a run's curves, and their correction for drift."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.enose.health import RunSummary, run_summary, starts_at_baseline
from olfgui.model.enose.runs import ONE_READING, MeasurementMethod, Run
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key

FEATURE_KINDS = {"M": "peak", "F": "final value", "E": "early value", "A": "average"}
BASIC_KINDS = 2
"""Every model uses so many of the kinds: the peak and the final value."""
EARLY_FRACTION = 0.05
"""The early value is the mean over this part of the run, from when the sensors begin to respond."""
MAX_GAP_FRACTION = 0.1
UNMEASURED_SIGNAL_TO_NOISE = 1e6
# Keeps the noise of a sensor that hardly responds to the reference from becoming a large gain.
RESPONSE_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class RunFeatures:
    """What a model is given of one run."""

    run: RunSummary
    levels: Floats
    """Kinds × sensors, as logarithms of G/G0 or of a table's levels."""
    signal_to_noise: Floats
    """Each sensor's range over its noise."""

    def of_sensors(self, sensors: Sequence[str]) -> tuple[Floats, Floats]:
        """`levels` and `signal_to_noise` with the sensors in this order."""
        order = [self.run.sensors.index(sensor) for sensor in sensors]
        return self.levels[:, order], self.signal_to_noise[order]


def peaks_and_finals(run: Run) -> dict[str, float]:
    """S1M, S1F, S2M and so on, as they stand in the run."""
    pairs = np.column_stack([run.peaks, run.finals])
    return {
        feature_name(sensor, kind): float(value) for (sensor, kind), value in np.ndenumerate(pairs)
    }


def feature_name(sensor: int, kind: int) -> str:
    return f"S{sensor + 1}{list(FEATURE_KINDS)[kind]}"


def features_of(run: Run) -> RunFeatures:
    """A run's peak, final, early and average G/G0 for each sensor, as natural logarithms."""
    return RunFeatures(run_summary(run), *levels_and_signal_to_noise(run))


def levels_and_signal_to_noise(run: Run) -> tuple[Floats, Floats]:
    """`levels` and `signal_to_noise`."""
    exposed = run.exposed_count
    logs, times = run.log_scaled(run.ratios[:exposed]), run.times[:exposed]
    overall = np.median(np.abs(logs - logs[0]), axis=1)
    onset = times[np.argmax(overall >= 0.1 * overall.max())]
    early = (times >= onset) & (times <= onset + EARLY_FRACTION * (run.times[-1] - times[0]))
    levels = np.stack(
        [run.log_scaled(run.peaks), logs[-1], logs[early].mean(axis=0), logs.mean(axis=0)]
    )
    if not starts_at_baseline(run, run.ratios[0]):  # The range is then not the response.
        return levels, np.full(len(run.sensors), UNMEASURED_SIGNAL_TO_NOISE)
    if len(logs) < 3:
        return levels, np.zeros(len(run.sensors))
    # White noise of size 1 has second differences of 1.95 on average. The steep rise is left out.
    second_differences = np.sort(np.abs(np.diff(logs, 2, axis=0)), axis=0)
    noise = second_differences[: max(round(0.9 * len(second_differences)), 1)].mean(axis=0) / 1.61
    return levels, np.ptp(logs, axis=0) / np.maximum(noise, 1e-6)


def incompleteness(run: RunSummary) -> str:
    """Why the run's curves are not those of a whole measurement, or nothing."""
    if run.state != "finished":
        return "the run was interrupted"
    lost = sum(end - start for start, end in run.gaps)
    return "the run has long gaps" if lost > MAX_GAP_FRACTION * run.method.measurement else ""


def method_difference(method: MeasurementMethod, other: MeasurementMethod) -> str:
    """The first setting in which `method` differs enough to change the curves, or nothing."""
    if (method == ONE_READING) != (other == ONE_READING):
        forms = ONE_READING.name, "curves"
        return " instead of ".join(forms if method == ONE_READING else reversed(forms))
    # A table says nothing of the phases before its first reading.
    compared = ["measurement"] if method.has_curves and other.has_curves else []
    if method.lead and other.lead:
        compared += ["flush", "zero", "presampling"]
    for name in (*compared, "flow"):
        own, others = getattr(method, name), getattr(other, name)
        if own is not None and others is not None and abs(own - others) > max(1, 0.03 * others):
            unit, what = ("ml/min", name) if name == "flow" else ("s", f"{name} time")
            return f"a {what} of {own:g} {unit} instead of {others:g} {unit}"
    return ""


def is_reference_for(reference: RunSummary, run: RunSummary, name: str) -> bool:
    """Whether it is a sound run of the reference sample, made on the run's day and in its way."""
    return (
        reference.kind == "reference"
        and name_key(reference.sample) == name_key(name)
        and bool(
            reference.started and run.started and reference.started.date() == run.started.date()
        )
        and (reference.sensors, reference.simulated) == (run.sensors, run.simulated)
        and not (reference.has_levels or run.has_levels)
        and reference.faults.keys() <= run.faults.keys()
        and not incompleteness(reference)
        and not method_difference(reference.method, run.method)
    )


def correct_drift(levels: Floats, today: Floats, usual: Floats) -> Floats:
    """Scale each response by what brings today's reference back to its usual one.

    Drift changes a sensor's sensitivity, and so multiplies the change from the baseline: G/G0 − 1,
    or G0/G − 1 for a sensor that falls.
    """
    gains = (np.expm1(np.abs(usual)) + RESPONSE_FLOOR) / (np.expm1(np.abs(today)) + RESPONSE_FLOOR)
    return np.sign(levels) * np.log1p(np.expm1(np.abs(levels)) * gains)
