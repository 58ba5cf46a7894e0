"""Pass or fail, learned from good samples alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.enose.drift_chart import (
    DRIFT_SETTINGS,
    DriftSettings,
    drift_chart,
    reference_names,
)
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import method_difference
from olfgui.model.enose.responses import (
    ResponseChoice,
    Responses,
    comparable_runs,
    project_responses,
)
from olfgui.model.enose.storage import stored_runs
from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project import Project
from olfgui.model.project.codec import SettingsKind
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.text import name_key

type QualityOutcome = Literal["pass", "fail", "not judged"]
type HeldOutUnit = Literal["days", "samples", "stretches of runs"]
MIN_GOOD_RUNS, MIN_DAYS, MIN_SAMPLES, MAX_FOLDS, STRETCHES = 10, 4, 5, 10, 5
LEAST_SPREAD = 0.005
"""On the log scale. A sensor that hardly moves must not fail a run by its last digit."""
LEAST_SHRINKAGE = 0.1
STRAY_FACTOR = 5
"""A good run this many times as far out as the median one would let nearly anything pass."""
MAX_STRAY_SHARE = 0.1
PASSES_BY_STRAY = "it would pass only because of an odd run among the good ones"
MAX_CAUSES = 3
DEFAULT_DRIFT = DriftSettings()


@dataclass(frozen=True)
class QualitySettings:
    good: tuple[str, ...] = ()
    """The ids of the runs of good samples."""
    false_alarms: float = 0.05
    """The share of good runs that may fail."""
    left_out: tuple[str, ...] = ()
    """Sensors, by name."""


QUALITY_SETTINGS = SettingsKind("enose quality settings", QualitySettings, "quality")


@dataclass(frozen=True, eq=False)
class GoodRange:
    """Where good runs lie: their mean, spread and shrunken correlations, on the log scale."""

    center: Floats
    spread: Floats
    precision: Floats

    @staticmethod
    def of(logs: Floats) -> GoodRange:
        from sklearn.covariance import ledoit_wolf_shrinkage, shrunk_covariance

        center = logs.mean(axis=0)
        spread = np.hypot(logs.std(axis=0, ddof=1), LEAST_SPREAD)
        z = (logs - center) / spread
        correlations = z.T @ z / (len(z) - 1)
        np.fill_diagonal(correlations, 1)
        shrinkage = np.clip(ledoit_wolf_shrinkage(z, assume_centered=True), LEAST_SHRINKAGE, 1)
        return GoodRange(center, spread, np.linalg.inv(shrunk_covariance(correlations, shrinkage)))

    def deviations(self, logs: Floats) -> Floats:
        return (logs - self.center) / self.spread

    def distances(self, logs: Floats) -> Floats:
        """Mahalanobis's."""
        z = self.deviations(logs)
        return np.sqrt(np.maximum(((z @ self.precision) * z).sum(axis=1), 1e-12))

    def causes(self, logs: Floats, limit: float) -> list[int]:
        """The sensors of one run whose omission, one after another, brings it within `limit`."""
        z, precision, found = self.deviations(logs), self.precision, list[int]()
        rest = list(range(len(z)))
        while rest and z @ precision @ z > limit**2:
            at = int(np.argmax((precision @ z) ** 2 / np.diag(precision)))
            found.append(rest.pop(at))
            precision = precision - np.outer(precision[at], precision[at]) / precision[at, at]
            precision, z = np.delete(np.delete(precision, at, 0), at, 1), np.delete(z, at)
        return found


@dataclass(frozen=True, eq=False)
class QualityCheck:
    """Each run against the limit. A good run is judged by a limit learned without it."""

    responses: Responses
    good: Bools
    false_alarms: float
    unit: HeldOutUnit
    """What was held out together."""
    scores: Floats
    """Each run's distance from the good runs over the limit. Above 1 it fails."""
    deviations: Floats
    """Runs × sensors, in standard deviations of the good runs."""
    outcomes: Sequence[QualityOutcome]
    reasons: Sequence[str]
    """The sensors that caused a fail, or why a run was not judged."""
    strays: Sequence[RunSummary]
    """Good runs far from all the others. No run passes that would fail without them."""

    @property
    def good_failed(self) -> int:
        return int((self.scores[self.good] > 1).sum())


def check_quality(
    responses: Responses,
    good_ids: Collection[str],
    false_alarms: float = 0.05,
    drift: DriftSettings = DEFAULT_DRIFT,
    progress: Progress = silent,
) -> QualityCheck:
    """Pass or fail for each run, by a limit that `false_alarms` of new good runs would exceed.

    `responses` may hold references too. A run is not judged if it is flawed, was measured in
    another way, would pass only because of a stray good run, or if its day's reference is far
    from that on the good runs' days.
    """
    runs, logs, good_ids = responses.runs, responses.logs, set(good_ids)
    ticked = [run for run in runs if run.id in good_ids]
    methods = [run.method for run in ticked or runs]
    usual = max(dict.fromkeys(methods), key=methods.count)
    flaws = [
        flaw or ((other := method_difference(run.method, usual)) and f"it has {other}")
        for run, flaw in zip(runs, responses.flaws, strict=True)
    ]
    good = np.array([run.id in good_ids and not f for run, f in zip(runs, flaws, strict=True)])
    if good.sum() < MIN_GOOD_RUNS:
        raise NotEnoughData(
            f"A limit needs at least {MIN_GOOD_RUNS} sound runs of good samples, made with one "
            f"method, and has {good.sum()}. Thirty, from {MIN_DAYS} days or more, are better."
        )
    rows = np.flatnonzero(good)
    unit, folds = _folds([runs[row] for row in rows.tolist()])
    parts = [(np.flatnonzero(~good), np.ones(len(rows), dtype=bool))]
    parts += [(rows[folds == fold], folds != fold) for fold in np.unique(folds)]
    scores, deviations, reasons = np.empty(len(runs)), np.empty_like(logs), [""] * len(runs)
    for done, (judged, taught) in enumerate(parts):
        progress(done / len(parts), "Learning the limit")
        usual_range = GoodRange.of(logs[rows[taught]])
        limit = _limit(logs[rows[taught]], folds[taught], false_alarms)
        scores[judged] = usual_range.distances(logs[judged]) / limit
        deviations[judged] = usual_range.deviations(logs[judged])
        for row in judged[scores[judged] > 1].tolist():
            causes = [
                f"{responses.sensors[at]} {'high' if deviations[row, at] > 0 else 'low'}"
                for at in usual_range.causes(logs[row], limit)
            ]
            reasons[row] = listed(causes, MAX_CAUSES + 1)
    outcomes: list[QualityOutcome] = ["fail" if score > 1 else "pass" for score in scores]
    # Only the user knows whether a stray is a mishap or shows how much good samples vary.
    typical = ~_strays(logs[rows], folds)
    if not typical.all():
        limit = _limit(logs[rows[typical]], folds[typical], false_alarms)
        beyond = GoodRange.of(logs[rows[typical]]).distances(logs) > limit
        for row in np.flatnonzero(beyond & (scores <= 1) & ~good).tolist():
            outcomes[row], reasons[row] = "not judged", PASSES_BY_STRAY
    for row, drifted in enumerate(_drift_reasons(responses, good, drift)):
        if reason := flaws[row] or drifted:
            outcomes[row], reasons[row] = "not judged", reason
    strays = [runs[row] for row in rows[~typical].tolist()]
    return QualityCheck(
        responses, good, false_alarms, unit, scores, deviations, outcomes, reasons, strays
    )


@dataclass(frozen=True)
class QualityInputs:
    """All of a project that its quality check depends on."""

    runs: tuple[RunSummary, ...]
    settings: QualitySettings
    drift: DriftSettings

    @staticmethod
    def from_project(project: Project) -> QualityInputs:
        runs = comparable_runs([run for run in stored_runs(project) if run.kind != "blank"])
        settings = QUALITY_SETTINGS.load(project)
        return QualityInputs(tuple(runs), settings, DRIFT_SETTINGS.load(project))

    def check(self, project: Project, progress: Progress = silent) -> QualityCheck:
        settings = self.settings
        choice = ResponseChoice(left_out=settings.left_out)
        responses = project_responses(project, self.runs, choice, part_of(progress, 0, 0.5))
        rest = part_of(progress, 0.5, 1)
        return check_quality(responses, settings.good, settings.false_alarms, self.drift, rest)


def _folds(runs: Sequence[RunSummary]) -> tuple[HeldOutUnit, Ints]:
    """The largest units of which there are enough. Neighbors in time stay together."""
    days = [run.started and run.started.date() for run in runs]
    names = [name_key(run.sample) for run in runs]
    unit: HeldOutUnit
    if len(set(days)) >= MIN_DAYS:
        unit, codes = "days", _in_order(days)
    elif len(set(names)) >= MIN_SAMPLES and (len(set(names)) < len(names) or not any(days)):
        unit, codes = "samples", _in_order(names)
    else:
        return "stretches of runs", np.arange(len(runs)) * STRETCHES // len(runs)
    count = int(codes.max()) + 1
    return unit, codes * min(MAX_FOLDS, count) // count


def _in_order(keys: Sequence[object]) -> Ints:
    codes = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    return np.array([codes[key] for key in keys])


def _held_out_distances(logs: Floats, folds: Ints) -> Floats:
    distances = np.empty(len(logs))
    for fold in np.unique(folds):
        test = folds == fold
        distances[test] = GoodRange.of(logs[~test]).distances(logs[test])
    return distances


def _strays(logs: Floats, folds: Ints) -> Bools:
    """Single runs far from all others. A whole day that differs is no stray: days do vary."""
    strays = np.zeros(len(logs), dtype=bool)
    for _ in range(int(MAX_STRAY_SHARE * len(logs))):
        rows = np.flatnonzero(~strays)
        distances = _held_out_distances(logs[rows], folds[rows])
        farthest = rows[distances.argmax()]
        others = GoodRange.of(logs[rows[rows != farthest]])
        if others.distances(logs[[farthest]])[0] <= STRAY_FACTOR * np.median(distances):
            break
        strays[farthest] = True
    return strays


def _limit(logs: Floats, folds: Ints, false_alarms: float) -> float:
    """An upper prediction bound for held-out distances."""
    from scipy.stats import t

    distances = _held_out_distances(logs, folds)
    fold_means, names = np.empty(len(logs)), np.unique(folds)
    for fold in names:
        fold_means[folds == fold] = distances[folds == fold].mean()
    # The more alike the runs of a fold are, the fewer independent ones they count as (Kish).
    variance = max(distances.var(ddof=1), 1e-12)
    within = ((distances - fold_means) ** 2).sum() / max(len(logs) - len(names), 1)
    likeness = np.clip(1 - within / variance, 0, 1)
    count = len(logs) / (1 + (len(logs) / len(names) - 1) * likeness)
    reach = t.ppf(1 - false_alarms, count - 1) * np.sqrt(variance * (1 + 1 / count))
    return float(distances.mean() + reach)


def _drift_reasons(responses: Responses, good: Bools, settings: DriftSettings) -> list[str]:
    days = [run.started.date() if run.started else None for run in responses.runs]
    good_days = [day for day, is_good in zip(days, good, strict=True) if day and is_good]
    # An ordinary sample that has gone off must fail, and not pass for drift.
    names = reference_names([run for run in responses.runs if run.kind == "reference"])
    reasons = {}
    for name in [settings.reference] if settings.reference in names else names[:1]:
        try:
            chart = drift_chart(responses, name, settings, good_days)
        except NotEnoughData:
            break
        for day in set(chart.days) - set(good_days):
            if moved := list(chart.beyond(day)):
                reasons[day] = f"the day's reference has drifted on {listed(moved, 3)}"
    return [reasons.get(day, "") if day else "" for day in days]
