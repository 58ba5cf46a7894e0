"""The labelled runs that a model can learn from, as arrays."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import features as curves
from olfgui.model.enose.models.features import Features
from olfgui.model.enose.models.replicates import (
    FEWEST_FOR_A_NUMBER,
    check_enough,
    look_alikes,
    named_samples,
)
from olfgui.model.enose.models.targets import Kind, Target, is_label, read_target
from olfgui.model.enose.runs import Method
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_codes

Labels = Mapping[str, Mapping[str, str]]
"""By the name of a column, then by the id of a run, as they were typed."""

# Noise alone spans about five times its own size.
LEAST_CLARITY, MOST_FAULTY = 10, 0.2
DAY_COLUMNS = ("day", "date", "start", "started")


@dataclass(frozen=True)
class Settings:
    target: str = ""
    kind: Kind = "auto"
    group: str = ""
    """The label that replicates share. Without it, a label "sample" or the samples' names do."""
    runs: Literal["all", "real", "simulated"] = "all"
    curve_features: bool = True
    drift_correction: bool = True
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Drift:
    reference: str
    usual: Floats
    """The reference's levels, averaged over the days."""
    levels: Floats
    """The study's, corrected."""


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    target: Target
    runs: tuple[RunSummary, ...]
    y: Floats
    samples: Ints
    days: Ints
    """−1 where the day is not known."""
    sensors: tuple[str, ...]
    levels: Floats
    """Runs × kinds × sensors."""
    clarity: Floats
    faulty: Bools
    methods: tuple[Method, ...]
    drift: Drift | None
    notes: tuple[str, ...]

    @property
    def simulated(self) -> bool:
        return self.runs[0].simulated

    @property
    def sample_count(self) -> int:
        return len(np.unique(self.samples))

    def good_sensors(self, rows: Ints) -> Ints:
        """Those with a usable signal in these runs."""
        return _good_sensors(self.clarity[rows], self.faulty[rows])


def study_of(measured: Sequence[Features], labels: Labels, settings: Settings) -> Study:
    """Raises `NotEnoughData`, or another `InputError` for runs that cannot be learned together."""
    texts = labels.get(settings.target, {})
    chosen, notes = _usable(measured, texts, settings)
    runs = tuple(each.run for each in chosen)
    sensors = runs[0].sensors
    target, y = read_target(
        settings.target, [texts[run.id] for run in runs], [run.name for run in runs], settings.kind
    )
    levels, clarity, faulty = _arrays(chosen, sensors)
    samples, doubts = _samples(runs, levels.reshape(len(y), -1), y, target, labels, settings.group)
    notes += doubts
    methods: list[Method] = []
    for method in dict.fromkeys(run.method for run in runs):
        if all(curves.method_difference(method, other) for other in methods):
            methods.append(method)
    if len(methods) > 1:
        notes.append(
            f"The runs follow {len(methods)} methods, which a model can mistake for a difference "
            f"between samples: some have {curves.method_difference(methods[1], methods[0])}."
        )
    drift = _drift(measured, runs, levels, notes) if settings.drift_correction else None
    return Study(
        settings, target, runs, y, samples, _days(runs, labels), sensors, levels, clarity, faulty,
        tuple(methods), drift, tuple(notes),
    )  # fmt: skip


def _arrays(chosen: Sequence[Features], sensors: Sequence[str]) -> tuple[Floats, Floats, Bools]:
    levels, clarity = zip(*(each.of_sensors(sensors) for each in chosen), strict=True)
    faulty = [[sensor in each.run.faults for sensor in sensors] for each in chosen]
    return np.array(levels), np.array(clarity), np.array(faulty)


def _good_sensors(clarity: Floats, faulty: Bools) -> Ints:
    clear = np.quantile(clarity, 0.9, axis=0) >= LEAST_CLARITY
    good = np.flatnonzero(clear & (faulty.mean(axis=0) <= MOST_FAULTY))
    # Where no sensor stands out from the rest, validation will show what they are worth.
    return good if len(good) else np.arange(len(clear))


def _usable(
    measured: Sequence[Features], texts: Mapping[str, str], settings: Settings
) -> tuple[list[Features], list[str]]:
    wanted = {"all": (False, True), "real": (False,), "simulated": (True,)}[settings.runs]
    labelled = [
        each
        for each in measured
        if each.run.kind == "sample"
        and each.run.simulated in wanted
        and is_label(texts.get(each.run.id, ""))
    ]
    # The folds must not depend on the order in which the runs were read.
    labelled.sort(key=lambda each: (each.run.started or datetime.max, each.run.name, each.run.id))
    if 0 < (simulated := sum(each.run.simulated for each in labelled)) < len(labelled):
        raise InputError(
            f"Of the runs with a label for {settings.target}, {simulated} are simulated and "
            f"{len(labelled) - simulated} are real. One model cannot learn from both: choose which."
        )
    for each in labelled:
        if {*each.run.sensors} != {*(first := labelled[0].run).sensors}:
            raise InputError(
                f"{each.run.name} has the sensors {listed(each.run.sensors, 12)}, but {first.name} "
                f"has {listed(first.sensors, 12)}. One model cannot learn from both."
            )
    whole = [each for each in labelled if not curves.incompleteness(each.run)]
    distinct = list({each.run.content_hash or each.run.id: each for each in whole}.values())
    sound = distinct
    if distinct:
        _, clarity, faulty = _arrays(distinct, distinct[0].run.sensors)
        failed = faulty[:, _good_sensors(clarity, faulty)].any(axis=1)
        sound = [distinct[row] for row in np.flatnonzero(~failed)]
    notes = []
    for before, after, cause in (
        (labelled, whole, "interrupted or with long gaps"),
        (whole, distinct, "copies of other runs"),
        (distinct, sound, "with a failed sensor"),
    ):
        if left := {*before} - {*after}:
            notes.append(f"Left out, {cause}: {listed(sorted(e.run.name for e in left), 4)}.")
    if not sound:
        lack = f"Not enough data: no usable run has a label for {settings.target}."
        raise NotEnoughData(
            " ".join([lack, f"Label {FEWEST_FOR_A_NUMBER} samples or more.", *notes])
        )
    return sound, notes


def _column(labels: Labels, names: Sequence[str]) -> Mapping[str, str]:
    return next((labels[name] for name in labels if name.strip().casefold() in names), {})


def _samples(
    runs: Sequence[RunSummary], x: Floats, y: Floats, target: Target, labels: Labels, group: str
) -> tuple[Ints, list[str]]:
    """Each run's sample, and notes."""
    stated = labels.get(group, {}) if group else _column(labels, ["sample"])
    if not group and stated is labels[target.name]:
        stated = {}
    samples, notes = named_samples(runs, y, target, stated), []
    unnamed = not stated and len({*samples}) == len(runs)
    if unnamed and (alike := look_alikes(x, y, target)) is not None:
        samples = alike
        notes.append(
            f"Runs with nearly the same curves were taken for replicates: {len(runs)} runs of "
            f"{len({*alike})} samples. A label named sample can say otherwise."
        )
    return samples, notes + check_enough(target, y, samples)


def _days(runs: Sequence[RunSummary], labels: Labels) -> Ints:
    stated = _column(labels, DAY_COLUMNS)
    days = [
        str(run.started.date())
        if run.started
        else re.sub(r"[ T]\d{1,2}:\d\d.*", "", stated.get(run.id, "").strip())
        for run in runs
    ]
    return np.where([bool(day) for day in days], group_codes(days, len(days)), -1)


def _drift(
    measured: Sequence[Features], runs: Sequence[RunSummary], levels: Floats, notes: list[str]
) -> Drift | None:
    references = [
        each
        for each in measured
        if each.run.kind == "reference" and each.run.simulated == runs[0].simulated
    ]
    if not references:
        return None
    name = Counter(each.run.sample for each in references).most_common(1)[0][0]
    days = [reference_levels(references, run, name, runs[0].sensors) for run in runs]
    found = [day for day in days if day is not None]
    if len(found) < len(runs):
        lacking = counted(len(runs) - len(found), "run")
        notes.append(f"Drift is not corrected: {name} was not measured on the day of {lacking}.")
        return None
    usual = np.mean(found, axis=0)
    return Drift(name, usual, curves.corrected(levels, np.array(found), usual))


def reference_levels(
    others: Sequence[Features], run: RunSummary, name: str, sensors: Sequence[str]
) -> Floats | None:
    """The mean levels of the reference sample on the run's day, if it was measured."""
    found = [e.of_sensors(sensors)[0] for e in others if curves.is_reference_for(e.run, run, name)]
    return np.mean(found, axis=0) if found else None
