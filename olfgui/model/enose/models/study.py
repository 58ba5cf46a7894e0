"""The labelled runs that a model can learn from: their label, replicates, days and drift."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import (
    RunFeatures,
    correct_drift,
    incompleteness,
    method_difference,
)
from olfgui.model.enose.models.reference import UsualReference, reference_levels, usual_reference
from olfgui.model.enose.runs import MeasurementMethod, RunInfo
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_codes
from olfgui.model.text import TICKS, cell_number, clean_text, heading_means, is_unknown, name_key

type LabelKind = Literal["auto", "number", "classes", "presence"]
NO_YES = ("no", "yes")
MAX_CLASS_CODES = 3
"""So few different numbers are taken for codes of classes."""
MAX_CLASSES = 200
SIGNIFICANT = 1.645
"""Standard errors: a one-sided test at 5%."""
_WITH_UNIT = re.compile(r"-?\d+(?:[.,]\d+)?( ?[^\d\s.,][^\d]*)")


@dataclass(frozen=True)
class LabelTarget:
    """The label that a model predicts."""

    name: str
    classes: tuple[str, ...] = ()
    """Empty for a number."""

    def class_text(self, value: float) -> str:
        """A class as a verdict says it: "no defect", "grade A"."""
        if self.classes == NO_YES:
            return self.name if value else f"no {self.name}"
        named = self.classes[int(value)]
        return named if name_key(self.name) == "label" else f"{self.name} {named}"


def predictable_labels(labels: Labels) -> list[str]:
    """Those that are more than bookkeeping."""
    bookkeeping = "date", "time", "bottle", "replicate", "code"
    return [name for name in labels if not heading_means(name, *bookkeeping)]


def common_unit(texts: Sequence[str]) -> str:
    """What follows each of the numbers, as " kΩ" does in "151.2 kΩ". Nothing if they differ."""
    units = {found[1] if (found := _WITH_UNIT.fullmatch(text)) else "" for text in texts if text}
    return units.pop() if len(units) == 1 else ""


def read_target(
    name: str, texts: Sequence[str], runs: Sequence[str], kind: LabelKind
) -> tuple[LabelTarget, Floats]:
    """The target, and each run's number or the index of its class. `runs` are their names."""
    texts = [clean_text(text) for text in texts]
    ticks = TICKS | {"present": 1.0, "absent": 0.0, "none": 0.0, "0": 0.0, "1": 1.0}
    words = {name_key(text) for text in texts}
    if kind != "number" and words <= ticks.keys() and not words >= {"x", "y"}:
        return LabelTarget(name, NO_YES), np.array([ticks[name_key(text)] for text in texts])
    unit = common_unit(texts)
    numbers = np.array(
        [cell_number(text.removesuffix(unit), "." if "." in text else ",") for text in texts]
    )
    known = ~np.isnan(numbers)
    is_coded = heading_means(name, "class") and not (numbers[known] % 1).any()
    mostly_numbers = known.mean() > 0.5 and len(set(numbers[known])) > MAX_CLASS_CODES
    if kind == "auto" and mostly_numbers and not is_coded:
        kind = "presence" if _is_zero_or_constant(name, numbers[known]) else "number"
    if kind in ("number", "presence"):
        if not known.all():
            bad = int(known.argmin())
            raise InputError(f'{runs[bad]}: its {name} is "{texts[bad]}", which is not a number.')
        if kind == "number":
            return LabelTarget(name), numbers
        return LabelTarget(name, NO_YES), (numbers > 0).astype(float)
    if known.all():
        if kind == "auto" and (set(numbers) == {0, 1} or _is_defect(name, numbers)):
            return LabelTarget(name, NO_YES), (numbers > 0).astype(float)
        texts = [f"{number:.15g}{unit}" for number in numbers]
    keys = {text: name_key(text).rstrip(".") for text in texts}
    spellings = {keys[text]: text for text in reversed(texts)}
    if len(spellings) > MAX_CLASSES:
        raise InputError(f"{name} has {len(spellings):,} classes, and the limit is {MAX_CLASSES}.")
    indices = {key: float(index) for index, key in enumerate(sorted(spellings))}
    classes = tuple(spellings[key] for key in indices)
    return LabelTarget(name, classes), np.array([indices[keys[text]] for text in texts])


def label_values(target: LabelTarget, texts: Sequence[str], runs: Sequence[str]) -> Floats:
    """Each further label as a number, or as the index of its class. `runs` are the runs' names."""
    if not target.classes:
        return read_target(target.name, texts, runs, "number")[1]
    pairs = list(zip(texts, runs, strict=True))
    if target.classes == NO_YES:
        return np.array([read_target(target.name, [t], [r], "presence")[1][0] for t, r in pairs])

    def key(text: str) -> float | str:
        number = cell_number(text := clean_text(text), "." if "." in text else ",")
        return name_key(text).rstrip(".") if np.isnan(number) else number

    indices = {key(name): float(index) for index, name in enumerate(target.classes)}
    for text, run in pairs:
        if key(text) not in indices:
            raise InputError(
                f'{run}: its {target.name} is "{text}", but the model knows only '
                f"{listed(target.classes, 8)}. A new class takes a new model."
            )
    return np.array([indices[key(text)] for text in texts])


def _is_defect(name: str, numbers: Floats) -> bool:
    return "defe" in name_key(name) and bool(numbers.min() == 0 and np.mean(numbers == 0) >= 0.2)


def _is_zero_or_constant(name: str, numbers: Floats) -> bool:
    """A defect's intensities are 0 for many samples and alike for the rest: no line fits."""
    present = numbers[numbers != 0]
    constant = len(present) <= len(numbers) * 2 / 3 and present.min() >= 0.4 * present.max() > 0
    return _is_defect(name, numbers) or bool(constant)


MIN_SAMPLES_FOR_CLASSES, MIN_SAMPLES_FOR_A_NUMBER = 6, 10
# Unnamed replicates are so many times closer to each other than samples are, and the split into
# short and long distances explains so much of their variance. A bell curve, cut in two, gives 0.64.
MIN_DISTANCE_RATIO, MIN_EXPLAINED = 2.0, 0.75
MAX_CLUSTERED_RUNS = 10_000


def named_samples(
    runs: Sequence[RunInfo], y: Floats, target: LabelTarget, groups: Mapping[str, str]
) -> Ints:
    """A number for each run's sample: its group, by the run's id, or else its sample's name."""
    names = np.array([name_key(run.sample) or run.id for run in runs], dtype=object)
    if len({*names}) < MIN_SAMPLES_FOR_A_NUMBER:
        # With several labels, a name is that of a whole series, as in oil0001 to oil0042.
        for name in {*names}:
            if np.ptp(y[rows := np.flatnonzero(names == name)]):
                names[rows] = [f"{name}\n{row if target.classes else y[row]}" for row in rows]
    stated = (name_key(groups.get(run.id, "")) for run in runs)
    keys = [f"\n{group}" if group else name for group, name in zip(stated, names, strict=True)]
    return group_codes(keys, len(runs))


def replicates_by_distance(x: Floats, y: Floats, target: LabelTarget) -> Ints | None:
    """The samples, if the runs plainly fall into small sets with like curves and one label each."""
    if not MIN_SAMPLES_FOR_A_NUMBER < len(x) <= MAX_CLUSTERED_RUNS:
        return None
    from scipy.cluster.hierarchy import fcluster, linkage

    tree = linkage(x, "single")
    logs = np.log(tree[:, 2] + 1e-9)
    # Otsu's rule splits the short links from the long ones.
    sizes = np.arange(1, len(logs))
    between = np.cumsum(logs - logs.mean())[:-1] ** 2 / (sizes * sizes[::-1])
    short, long = np.split(logs, [between.argmax() + 1])
    far_apart = np.median(long) - np.median(short) >= np.log(MIN_DISTANCE_RATIO)
    if not far_apart or between.max() < MIN_EXPLAINED * logs.var():
        return None
    samples = fcluster(tree, tree[len(short) - 1, 2], "distance")
    count, labelled = len({*samples}), len({*zip(samples, y, strict=True)})
    # Sets that are whole classes or whole days are no replicates.
    whole_class = any(len({*samples[y == at]}) < 3 for at in range(len(target.classes)))
    if count < MIN_SAMPLES_FOR_A_NUMBER or whole_class or labelled > 1.2 * count:
        return None
    return np.unique(samples, return_inverse=True)[1]


def check_enough_samples(target: LabelTarget, y: Floats, samples: Ints) -> list[str]:
    """Raises `NotEnoughData`, or returns notes."""
    # A group with several labels, such as a day, is no one sample.
    groups = (y[samples == group] for group in np.unique(samples))
    count = sum(len(labels) if np.ptp(labels) else 1 for labels in groups)
    if count > 1 and np.ptp(samples) == 0:
        raise NotEnoughData("Not enough data: the runs are all of one group. It takes two.")
    message = f"Not enough data: {target.name} is known for {counted(count, 'sample')}"
    if count < len(y):
        message += f" ({len(y)} runs; the replicates of a sample count once)"
    if np.ptp(y) == 0:
        raise NotEnoughData(f"{message}, and is the same for all. Add samples that differ in it.")
    if not target.classes:
        if count < MIN_SAMPLES_FOR_A_NUMBER:
            raise NotEnoughData(
                f"{message}. It takes {MIN_SAMPLES_FOR_A_NUMBER}, and 30 or more are better."
            )
        return []
    singletons = [name for at, name in enumerate(target.classes) if len({*samples[y == at]}) < 2]
    if count < MIN_SAMPLES_FOR_CLASSES or len(target.classes) - len(singletons) < 2:
        raise NotEnoughData(
            f"{message}. It takes {MIN_SAMPLES_FOR_CLASSES}, with two or more in each class; "
            "ten in each are better."
        )
    return [f"Not tested, with one sample each: {listed(singletons)}."] if singletons else []


type Labels = Mapping[str, Mapping[str, str]]
"""By the name of a column, then by the id of a run, as they were typed."""

# Noise alone spans about five times its own size.
MIN_SIGNAL_TO_NOISE, MAX_FAULTY_FRACTION = 10, 0.2


@dataclass(frozen=True)
class Settings:
    """What to learn, and how. The field names are part of the project file."""

    target: str = ""
    """The name of the label to predict."""
    kind: LabelKind = "auto"
    group: str = ""
    """The label that replicates share. Without it, a label "sample" or the samples' names do."""
    runs: Literal["all", "real", "simulated"] = "all"
    curve_features: bool = True
    """Whether to try each sensor's early value and average too."""
    drift_correction: bool = True
    """Whether to try scaling each day's runs by that day's reference runs."""
    seed: int = 0
    """Assigns the samples to folds."""


@dataclass(frozen=True, eq=False)
class DriftCorrection:
    reference: str
    levels: Floats
    """The study's, corrected."""


@dataclass(frozen=True, eq=False)
class EnoseStudy:
    """The usable labelled runs. Each array has a row per run."""

    settings: Settings
    target: LabelTarget
    runs: tuple[RunSummary, ...]
    y: Floats
    """The number, or the index of the class."""
    samples: Ints
    """Replicates share a number."""
    days: Ints
    """−1 where the day is not known."""
    sensors: tuple[str, ...]
    levels: Floats
    """Runs × kinds × sensors."""
    signal_to_noise: Floats
    faulty: Bools
    methods: tuple[MeasurementMethod, ...]
    drift: DriftCorrection | None
    notes: tuple[str, ...]
    reference: UsualReference | None
    stretches: Ints | None
    """Runs that follow each other with one label share a number. None for labels in mixed order."""

    @property
    def independent_units(self) -> Ints:
        """A number for each run, shared by the runs that count once in a test of significance."""
        if self.stretches is None or self.stretches.max() >= self.sample_count:
            return self.samples
        return self.stretches

    @property
    def simulated(self) -> bool:
        return self.runs[0].simulated

    @property
    def sample_count(self) -> int:
        return len(np.unique(self.samples))

    @property
    def day_count(self) -> int:
        return len(np.unique(self.days[self.days >= 0]))

    @property
    def all_rows(self) -> Ints:
        return np.arange(len(self.y))

    @property
    def dropped_sensors(self) -> list[str]:
        good = self.good_sensors(self.all_rows)
        return [sensor for index, sensor in enumerate(self.sensors) if index not in good]

    def good_sensors(self, rows: Ints) -> Ints:
        """Those with a usable signal in these runs."""
        return _good_sensors(self.signal_to_noise[rows], self.faulty[rows])


def study_of(measured: Sequence[RunFeatures], labels: Labels, settings: Settings) -> EnoseStudy:
    """The runs that can be learned from, with their samples and days, for `evaluate`.

    `measured` has each run's `features_of`, those of reference runs included. `labels` gives texts
    by the label's name and then by the run's id. Raises `NotEnoughData`, or another `InputError`
    for runs that cannot be learned together.
    """
    texts = labels.get(settings.target, {})
    chosen, notes = _usable_runs(measured, texts, settings)
    runs = tuple(each.run for each in chosen)
    sensors = runs[0].sensors
    target, y = read_target(
        settings.target, [texts[run.id] for run in runs], [run.name for run in runs], settings.kind
    )
    levels, signal_to_noise, faulty = _stacked(chosen, sensors)
    samples, sample_notes = _sample_codes(
        runs, levels.reshape(len(y), -1), y, target, labels, settings.group
    )
    notes += sample_notes
    methods: list[MeasurementMethod] = []
    for method in dict.fromkeys(run.method for run in runs):
        if all(method_difference(method, other) for other in methods):
            methods.append(method)
    if len(methods) > 1:
        notes.append(
            f"The runs follow {len(methods)} methods, which a model can mistake for a difference "
            f"between samples: some have {method_difference(methods[1], methods[0])}."
        )
    drift, reference = None, usual_reference(measured, runs, sensors)
    days = _day_codes(runs, labels)
    if settings.drift_correction and reference:
        drift, drift_notes = _drift_correction(measured, runs, levels, reference)
        notes += drift_notes
    return EnoseStudy(
        settings, target, runs, y, samples, days, sensors, levels, signal_to_noise, faulty,
        tuple(methods), drift, tuple(notes), reference, _stretches(runs, y, samples, days),
    )  # fmt: skip


def _stacked(chosen: Sequence[RunFeatures], sensors: Sequence[str]) -> tuple[Floats, Floats, Bools]:
    levels, signal_to_noise = zip(*(each.of_sensors(sensors) for each in chosen), strict=True)
    faulty = [[sensor in each.run.faults for sensor in sensors] for each in chosen]
    return np.array(levels), np.array(signal_to_noise), np.array(faulty)


def _good_sensors(signal_to_noise: Floats, faulty: Bools) -> Ints:
    clear = np.quantile(signal_to_noise, 0.9, axis=0) >= MIN_SIGNAL_TO_NOISE
    good = np.flatnonzero(clear & (faulty.mean(axis=0) <= MAX_FAULTY_FRACTION))
    # Where no sensor stands out from the rest, validation will show what they are worth.
    return good if len(good) else np.arange(len(clear))


def _usable_runs(
    measured: Sequence[RunFeatures], texts: Mapping[str, str], settings: Settings
) -> tuple[list[RunFeatures], list[str]]:
    """The labelled runs that are fit to learn from, and notes on the others."""
    wanted = {"all": (False, True), "real": (False,), "simulated": (True,)}[settings.runs]
    labelled = [
        each
        for each in measured
        if each.run.kind == "sample"
        and each.run.simulated in wanted
        and not is_unknown(texts.get(each.run.id, ""))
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
        if each.run.has_levels != first.has_levels:
            of_levels, of_ratios = (each.run, first) if each.run.has_levels else (first, each.run)
            raise InputError(
                f"{of_levels.name} holds levels, but {of_ratios.name} ratios. One model cannot "
                "learn from both: say under Runs what the values are."
            )
    complete = [each for each in labelled if not incompleteness(each.run)]
    distinct = list({each.run.content_hash or each.run.id: each for each in complete}.values())
    healthy = distinct
    if distinct:
        _, signal_to_noise, faulty = _stacked(distinct, distinct[0].run.sensors)
        failed = faulty[:, _good_sensors(signal_to_noise, faulty)].any(axis=1)
        healthy = [distinct[row] for row in np.flatnonzero(~failed)]
    notes = []
    for before, after, cause in (
        (labelled, complete, "interrupted or with long gaps"),
        (complete, distinct, "copies of other runs"),
        (distinct, healthy, "with a failed sensor"),
    ):
        if left_out := {*before} - {*after}:
            notes.append(f"Left out, {cause}: {listed(sorted(e.run.name for e in left_out), 4)}.")
    if not healthy:
        message = f"Not enough data: no usable run has a label for {settings.target}."
        raise NotEnoughData(
            " ".join([message, f"Label {MIN_SAMPLES_FOR_A_NUMBER} samples or more.", *notes])
        )
    return healthy, notes


def _sample_codes(
    runs: Sequence[RunSummary],
    x: Floats,
    y: Floats,
    target: LabelTarget,
    labels: Labels,
    group: str,
) -> tuple[Ints, list[str]]:
    """Each run's sample, and notes."""
    others = (name for name in labels if name != target.name)
    stated = labels.get(group or next((n for n in others if name_key(n) == "sample"), ""), {})
    samples, notes = named_samples(runs, y, target, stated), []
    unnamed = not stated and len({*samples}) == len(runs)
    if unnamed and (clusters := replicates_by_distance(x, y, target)) is not None:
        samples = clusters
        notes.append(
            f"Runs with nearly the same curves were taken for replicates: {len(runs)} runs of "
            f"{len({*clusters})} samples. A label named sample can say otherwise."
        )
    return samples, notes + check_enough_samples(target, y, samples)


def _day_codes(runs: Sequence[RunSummary], labels: Labels) -> Ints:
    stated = next((labels[name] for name in labels if heading_means(name, "date")), {})
    days = [
        str(run.started.date())
        if run.started
        else re.sub(r"[ T]\d{1,2}:\d\d.*", "", stated.get(run.id, "").strip())
        for run in runs
    ]
    return np.where([bool(day) for day in days], group_codes(days, len(days)), -1)


def _drift_correction(
    measured: Sequence[RunFeatures],
    runs: Sequence[RunSummary],
    levels: Floats,
    reference: UsualReference,
) -> tuple[DriftCorrection | None, list[str]]:
    """The correction if every day has its reference run, and notes."""
    name = reference.sample
    references = [each for each in measured if each.run.kind == "reference"]
    days = [reference_levels(references, run, name, runs[0].sensors) for run in runs]
    found = [day for day in days if day is not None]
    if len(found) < len(runs):
        lacking = counted(len(runs) - len(found), "run")
        return None, [
            f"Drift is not corrected in training: {name} was not measured on the day of {lacking}."
        ]
    return DriftCorrection(name, correct_drift(levels, np.array(found), reference.levels)), []


def _stretches(runs: Sequence[RunSummary], y: Floats, samples: Ints, days: Ints) -> Ints | None:
    """A number for each unbroken series of runs with one label, unless labels come in mixed order.

    Without times, the runs are taken in the order of their names.
    """

    def place(row: int) -> tuple[datetime, str]:
        name = re.sub(r"\d+", lambda digits: digits[0].zfill(12), runs[row].name)
        return runs[row].started or datetime.max, name

    order = np.array(sorted(range(len(runs)), key=place))
    same_day, same_label = np.diff(days[order]) == 0, np.diff(y[order]) == 0
    # The runs test: do neighboring samples share a label more often than any two samples do?
    neighbors = same_label[same_day & (np.diff(samples[order]) != 0)]
    counts = np.unique(y[np.unique(samples, return_index=True)[1]], return_counts=True)[1]
    chance = (counts * (counts - 1)).sum() / (counts.sum() * (counts.sum() - 1))
    excess = neighbors.sum() - chance * len(neighbors)
    if excess <= SIGNIFICANT * np.sqrt(len(neighbors) * chance * (1 - chance)):
        return None
    return np.cumsum(np.r_[0, ~(same_day & same_label)])[np.argsort(order)]
