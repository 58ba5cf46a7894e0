"""What a trained model says of one run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from olfgui.model.enose.health import baseline_warnings
from olfgui.model.enose.models import features as curves
from olfgui.model.enose.models.features import PLAIN, Features
from olfgui.model.enose.models.linear import probabilities
from olfgui.model.enose.models.study import reference_levels
from olfgui.model.enose.models.training import Model
from olfgui.model.phrases import listed

EXTRAPOLATION = 0.25
"""How far beyond the training labels a number may lie, as a part of their range."""


@dataclass(frozen=True)
class Verdict:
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

    @property
    def unknown(self) -> bool:
        return self.value is None

    def __str__(self) -> str:
        if self.unknown:
            return f"{self.text}: {self.reason}"
        return f"{self.text} – caution: {self.caution}" if self.caution else self.text


def verdict(model: Model, features: Features, references: Sequence[Features] = ()) -> Verdict:
    """`references` may hold the runs of the reference sample on the run's day."""
    target, run = model.target, features.run

    def unknown(reason: str) -> Verdict:
        return Verdict(target.name, f"{target.name} unknown", reason)

    if obstacle := _obstacle(model, features):
        return unknown(obstacle)
    levels, predictor = features.of_sensors(model.sensors)[0], model.predictors[-1]
    if len(model.predictors) > 1:
        today = reference_levels(references, run, model.reference, model.sensors)
        if today is not None:
            levels = curves.corrected(levels, today, model.usual_reference)
            predictor = model.predictors[0]
    plain = replace(predictor.recipe, kinds=PLAIN).features(levels[None])
    if not predictor.territory.distances(plain)[0] <= predictor.reach:
        return unknown("the sample is unlike those that the model learned from")
    scores = predictor.linear.scores(predictor.recipe.features(levels[None]))[0]
    cautions = [predictor.caution] if predictor.caution else []
    used = [run.sensors.index(model.sensors[sensor]) for sensor in predictor.recipe.sensors]
    if baseline_warnings([run.sensors[at] for at in used], [run.firsts[at] for at in used]):
        cautions.append("the baseline had not recovered")
    caution = "; ".join(cautions)
    if target.classes:
        best = int(scores.argmax())
        # So few samples cannot show more certainty than Laplace's rule of succession gives.
        surest = (model.samples + 1) / (model.samples + 2)
        chance = min(float(probabilities(predictor.uncertainty * scores)[best]), surest, 0.99)
        text = f"{target.worded(best)} ({chance:.0%})"
        return Verdict(target.name, text, "", caution, target.classes[best], probability=chance)
    (low, high), value, half = model.span, float(scores[0]), predictor.uncertainty
    if (
        not low - EXTRAPOLATION * (high - low) - half
        <= value
        <= high + EXTRAPOLATION * (high - low) + half
    ):
        return unknown(f"it lies far outside the {low:g} to {high:g} that the model learned from")
    value = max(value, 0.0) if low >= 0 else value
    decimals = max(0, -math.floor(math.log10(max(half / 1.5, (high - low) / 1e4))))
    shown = math.ceil(half * 10**decimals) / 10**decimals
    text = f"{target.name} {value:.{decimals}f} ± {shown:.{decimals}f}"
    return Verdict(target.name, text, "", caution, value, half_interval=half)


def _obstacle(model: Model, features: Features) -> str:
    run = features.run
    if run.simulated != model.simulated:
        learned, given = ("real", "simulated") if run.simulated else ("simulated", "real")
        return f"the model learned from {learned} runs, and this one is {given}"
    if {*run.sensors} != {*model.sensors}:
        return f"the model is for other sensors: {listed(model.sensors, 4)}"
    if incomplete := curves.incompleteness(run):
        return incomplete
    differences = [curves.method_difference(run.method, method) for method in model.methods]
    if all(differences):
        return f"the method differs, with {differences[0]}"
    used = (model.sensors[sensor] for sensor in model.predictors[0].recipe.sensors)
    failed = [f"{sensor} is {run.faults[sensor]}" for sensor in used if sensor in run.faults]
    return f"sensor {listed(failed, 4)}" if failed else ""
