"""What a model says of one run, or why it says nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.health import RunSummary, baseline_warnings
from olfgui.model.enose.models import reference
from olfgui.model.enose.models.features import (
    BASIC_KINDS,
    RunFeatures,
    correct_drift,
    incompleteness,
    method_difference,
)
from olfgui.model.enose.models.fitting import probabilities
from olfgui.model.enose.models.training import CalibratedPredictor, EnoseModel
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats

EXTRAPOLATION = 0.25
"""How far beyond the training labels a number may lie, as a part of their range."""
SAME_RUN = 1e-6
"""Runs whose peaks, or whose places in a domain, differ by less are one run."""
HELD_OUT = "a training run: this answer is from a test that left it out"
LEARNED = "the model learned from this run"
UNLIKE = "the sample is unlike those that the model learned from"


@dataclass(frozen=True)
class Verdict:
    """What one model says of one run."""

    target: str
    text: str
    """Such as "fruity 3.9 ± 0.5", "no defect (96%)" or "fruity unknown"."""
    reason: str = ""
    """Why it is unknown."""
    caution: str = ""
    """Why not to rely on it. It belongs wherever the text is shown."""
    value: float | str | None = None
    """The number or the class."""
    half_interval: float | None = None
    """The panel's value lies this near in nine cases of ten."""
    probability: float | None = None
    model: str = ""
    """The `name` of the model that gave it."""
    correction: str = ""
    """What the day's reference was used for, if the run was corrected by it."""

    @property
    def unknown(self) -> bool:
        return self.value is None

    @property
    def remark(self) -> str:
        return self.reason or "; ".join(filter(None, [self.caution, self.correction]))

    def __str__(self) -> str:
        if self.unknown:
            return f"{self.text}: {self.reason}"
        return f"{self.text} – caution: {self.caution}" if self.caution else self.text


def verdict(
    model: EnoseModel, features: RunFeatures, references: Sequence[RunFeatures] = ()
) -> Verdict:
    """The model's number with its 90% interval, or its class with a probability, for one run.

    It is unknown, with a reason, for a run that the model does not apply to. `references` may hold
    runs of the reference sample: those of the run's day are checked, and correct its drift. A run
    that the model learned from gets the answer that it got when it was held out.
    """
    run = features.run
    if reason := why_not_applicable(model, run):
        return _unknown(model, reason)
    levels = features.of_sensors(model.sensors)[0]
    if (held_out := _held_out_scores(model, levels)) is not None:
        if np.isnan(held_out).any():
            return _unknown(model, LEARNED)
        return _answer(model, model.predictors[0], held_out, [HELD_OUT])
    predictor, correction, cautions = model.predictors[-1], "", _run_cautions(model, run)
    today = reference.reference_levels(references, run, model.reference, model.sensors)
    if model.reference and today is not None:
        changes = reference.response_changes(today, model.usual_reference)
        if far := _moved(model, changes, reference.REFUSED_CHANGE, reference.REFUSED_DEVIATIONS):
            return _unknown(model, f"the day's reference is too far off, with {far}: recalibrate")
        moved = _moved(model, changes, reference.CORRECTED_CHANGE, reference.CORRECTED_DEVIATIONS)
        if moved or len(model.predictors) > 1:
            levels = correct_drift(levels, today, model.usual_reference)
            predictor = model.predictors[0]
            correction = moved and f"corrected by the day's reference, which has {moved}"
    else:
        cautions.append(_why_unchecked(model, run, references))
    basic = replace(predictor.params, kinds=BASIC_KINDS).features(levels[None])
    distance = predictor.domain.distances(basic)[0]
    if distance < SAME_RUN:  # Models from before held-out answers were stored.
        return _unknown(model, LEARNED)
    if not distance <= predictor.max_distance:
        return _unknown(model, UNLIKE)
    scores = predictor.scores(levels[None])[0]
    return replace(_answer(model, predictor, scores, cautions), correction=correction)


def why_not_applicable(model: EnoseModel, run: RunSummary) -> str:
    """Why the model can neither judge this run nor learn from it, or nothing."""
    if run.simulated != model.simulated:
        trained_on, given = ("real", "simulated") if run.simulated else ("simulated", "real")
        return f"the model learned from {trained_on} runs, and this one is {given}"
    if {*run.sensors} != {*model.sensors}:
        return f"the model is for other sensors: {listed(model.sensors, 4)}"
    if run.has_levels != model.has_levels:
        trained_on, given = ("ratios", "levels") if run.has_levels else ("levels", "ratios")
        return f"the model learned from {trained_on}, and this run holds {given}"
    if not run.method.has_curves and any(p.params.kinds > BASIC_KINDS for p in model.predictors):
        return "the model needs whole curves"
    if incomplete := incompleteness(run):
        return incomplete
    differences = [method_difference(run.method, method) for method in model.methods]
    if all(differences):
        return f"the method differs, with {differences[0]}"
    used = (model.sensors[sensor] for sensor in model.predictors[0].params.sensors)
    failed = [f"{sensor} is {run.faults[sensor]}" for sensor in used if sensor in run.faults]
    return f"sensor {listed(failed, 4)}" if failed else ""


def has_learned_from(model: EnoseModel, features: RunFeatures) -> bool:
    """Whether the run, or a copy of it, is among those that the model was first trained on."""
    if not model.training or {*features.run.sensors} != {*model.sensors}:
        return False
    return _row_of(model.training.held_out.peaks, features.of_sensors(model.sensors)[0]) is not None


def _row_of(peaks: Floats, levels: Floats) -> int | None:
    same = np.flatnonzero((np.abs(peaks - levels[0]) < SAME_RUN).all(axis=1))
    return int(same[0]) if len(same) else None


def _held_out_scores(model: EnoseModel, levels: Floats) -> Floats | None:
    for part in filter(None, [model.update, model.training]):
        if (row := _row_of(part.held_out.peaks, levels)) is not None:
            return part.held_out.scores[row]
    return None


def _moved(model: EnoseModel, changes: Floats, size: float, deviations: float) -> str:
    """The sensors in use that have changed beyond both limits, as in "W5S 30% weaker"."""
    spread = np.array(model.reference_spread or [0.0] * len(changes))
    beyond = np.abs(changes) > np.maximum(size, deviations * spread)
    moved = [
        f"{model.sensors[at]} {abs(np.expm1(changes[at])):.0%} "
        + ("stronger" if changes[at] > 0 else "weaker")
        for at in sorted(model.predictors[0].params.sensors, key=lambda at: -abs(changes[at]))
        if beyond[at]
    ]
    return listed(moved, 3) if moved else ""


def _why_unchecked(model: EnoseModel, run: RunSummary, references: Sequence[RunFeatures]) -> str:
    if model.reference:
        return f"drift is not checked: the day has no sound run of {model.reference}"
    days = {e.run.started.date() for e in references if e.run.started and e.run.kind == "reference"}
    if run.started and run.started.date() in days:
        return "drift is not checked: the model knows no usual level for the day's reference"
    return ""


def _run_cautions(model: EnoseModel, run: RunSummary) -> list[str]:
    cautions = []
    used = [run.sensors.index(model.sensors[at]) for at in model.predictors[-1].params.sensors]
    firsts = [run.firsts[at] for at in used]
    if run.starts_at_baseline and baseline_warnings([run.sensors[at] for at in used], firsts):
        cautions.append("the baseline had not recovered")
    if all(bool(method.lead) != bool(run.method.lead) for method in model.methods):
        cautions.append("it is not known whether the method was the same")
    return cautions


def _unknown(model: EnoseModel, reason: str) -> Verdict:
    return Verdict(model.target.name, f"{model.target.name} unknown", reason, model=model.name)


def _answer(
    model: EnoseModel, predictor: CalibratedPredictor, scores: Floats, cautions: Sequence[str]
) -> Verdict:
    target = model.target
    caution = "; ".join(filter(None, [predictor.caution, *cautions]))
    given = Verdict(target.name, "", caution=caution, model=model.name)
    if target.classes:
        best, update = int(scores.argmax()), model.update
        # So few samples cannot show more certainty than Laplace's rule of succession gives.
        right, tested = (update.right, len(update.runs)) if update else (model.samples,) * 2
        ceiling = min((right + 1) / (tested + 2), 0.99)
        probability = min(float(probabilities(predictor.uncertainty * scores)[best]), ceiling)
        text = f"{target.class_text(best)} ({probability:.0%})"
        return replace(given, text=text, value=target.classes[best], probability=probability)
    (low, high), value, half = model.span, float(scores[0]), predictor.uncertainty
    margin = EXTRAPOLATION * (high - low) + half
    if not low - margin <= value <= high + margin:
        reason = f"it lies far outside the {low:g} to {high:g} that the model learned from"
        return _unknown(model, reason)
    value = max(value, 0.0) if low >= 0 else value
    decimals = max(0, -math.floor(math.log10(max(half / 1.5, (high - low) / 1e4))))
    shown = math.ceil(half * 10**decimals) / 10**decimals
    text = f"{target.name} {value:.{decimals}f} ± {shown:.{decimals}f}"
    return replace(given, text=text, value=value, half_interval=half)
