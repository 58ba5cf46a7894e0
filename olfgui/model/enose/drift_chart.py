"""How the sensors' response to one sample moves from day to day, and when to recalibrate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import RESPONSE_FLOOR, method_difference
from olfgui.model.enose.responses import Responses
from olfgui.model.errors import NotEnoughData
from olfgui.model.project.codec import SettingsKind
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key

CALIBRATION_DAYS, TREND_DAYS, FORECAST_DAYS = 3, 6, 365


@dataclass(frozen=True)
class DriftSettings:
    reference: str = ""
    """The sample's name. Empty for the likeliest."""
    tolerance: float = 0.2
    """The loss of response that calls for recalibration. A gain by the same factor does too."""
    calibrated: datetime | None = None
    """The first day of the present calibration. None for the reference's first day."""


DRIFT_SETTINGS = SettingsKind("enose drift settings", DriftSettings, "drift")


@dataclass(frozen=True, eq=False)
class DriftChart:
    sensors: tuple[str, ...]
    days: tuple[date, ...]
    gains: Floats
    """Days × sensors: the day's median response over that of the calibration."""
    calibration: tuple[date, ...]
    """The days that the others are compared with."""
    tolerance: float

    @property
    def limits(self) -> tuple[float, float]:
        return 1 - self.tolerance, 1 / (1 - self.tolerance)

    def beyond(self, day: date) -> dict[str, float]:
        """The gains outside the limits on that day, by sensor, the largest change first."""
        gains, (low, high) = self.gains[self.days.index(day)], self.limits
        order = np.argsort(-np.abs(np.log(gains))).tolist()
        return {self.sensors[at]: float(gains[at]) for at in order if not low <= gains[at] <= high}

    def forecast(self) -> tuple[str, date] | None:
        """The sensor whose steady trend first reaches a limit, and when, if within a year."""
        from scipy.stats import linregress

        first = self.days.index(self.calibration[0])
        elapsed = [(day - self.days[-1]).days for day in self.days[first:]]
        if len(elapsed) < TREND_DAYS:
            return None
        due = {}
        for sensor, logs in zip(self.sensors, np.log(self.gains[first:]).T, strict=True):
            trend = linregress(elapsed, logs)
            if trend.pvalue < 0.05 / len(self.sensors):
                limit = np.log(self.limits[int(trend.slope > 0)])
                due[sensor] = max((limit - trend.intercept) / trend.slope, 1)
        soonest = min(due, key=due.__getitem__, default=None)
        if soonest is None or due[soonest] > FORECAST_DAYS:
            return None
        return soonest, self.days[-1] + timedelta(days=round(due[soonest]))


def reference_names(runs: Sequence[RunSummary]) -> list[str]:
    """References, and then samples that were measured on several days. The most days first."""
    dated = [run for run in runs if run.started and run.kind != "blank" and not run.doubt]
    spellings = {name_key(run.sample): run.sample for run in dated}
    references = {name_key(run.sample) for run in dated if run.kind == "reference"}
    visits = {(name_key(run.sample), run.started.date()) for run in dated if run.started}
    days = Counter(key for key, _ in visits)
    keys = [key for key in spellings if key in references or days[key] > 1]
    return [spellings[key] for key in sorted(keys, key=lambda k: (k not in references, -days[k]))]


def drift_chart(
    responses: Responses,
    reference: str,
    settings: DriftSettings,
    calibration: Sequence[date] | None = None,
) -> DriftChart:
    """The daily response to the sample named `reference`, against that on `calibration` days.

    By default those are its first three days since `settings.calibrated`, short of the latest.
    A run with a faulty sensor counts, since that is what the chart is to show.
    """
    rows = [
        row
        for row, run in enumerate(responses.runs)
        if name_key(run.sample) == name_key(reference)
        and run.started
        and run.state == "finished"
        and not run.doubt
    ]
    runs = responses.runs
    rows = [row for row in rows if not method_difference(runs[row].method, runs[rows[-1]].method)]
    if runs[0].has_levels:
        sizes = np.maximum(np.abs(responses.values[rows]), 1e-12)
    else:
        sizes = np.expm1(np.abs(responses.logs[rows])) + RESPONSE_FLOOR
    days, medians = _daily_medians([runs[row] for row in rows], sizes)
    if calibration is None:
        start = settings.calibrated.date() if settings.calibrated else date.min
        since = [day for day in days if day >= start] or list(days[-1:])
        calibration = since[:-1][:CALIBRATION_DAYS] or since
    usual = [at for at, day in enumerate(days) if day in calibration]
    if not usual:
        raise NotEnoughData(f"{reference} has no finished run to compare with.")
    gains = medians / np.exp(np.log(medians[usual]).mean(axis=0))
    used = tuple(days[at] for at in usual)
    return DriftChart(responses.sensors, days, gains, used, settings.tolerance)


def baseline_chart(runs: Sequence[RunSummary]) -> DriftChart:
    """Each sensor's resistance in clean air, as a daily median over that of the first day."""
    runs = [run for run in runs if run.started and run.baselines and min(run.baselines) > 0]
    if not runs:
        raise NotEnoughData("No run has both a date and its sensors' resistances in clean air.")
    days, medians = _daily_medians(runs, np.array([run.baselines for run in runs]))
    return DriftChart(runs[0].sensors, days, medians / medians[0], days[:1], 0.0)


def _daily_medians(runs: Sequence[RunSummary], values: Floats) -> tuple[tuple[date, ...], Floats]:
    dates = np.array([run.started.date() for run in runs if run.started])
    days = tuple(sorted(set(dates)))
    return days, np.array([np.median(values[dates == day], axis=0) for day in days])
