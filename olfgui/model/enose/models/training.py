"""The model fitted on all runs, with the uncertainty that validation found, and its verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from olfgui.model.enose.health import RunSummary, baseline_warnings
from olfgui.model.enose.models.features import (
    BASIC_KINDS,
    RunFeatures,
    correct_drift,
    incompleteness,
    method_difference,
)
from olfgui.model.enose.models.fitting import (
    UNSEEN_CLASS_SCORE,
    EnoseHyperparameters,
    LinearWeights,
    class_means,
    probabilities,
    tune_hyperparameters,
    whitening_matrix,
)
from olfgui.model.enose.models.study import EnoseStudy, LabelTarget, reference_levels
from olfgui.model.enose.models.validation import EnoseEvaluation, EnoseValidation, evaluate
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.project.codec import INLINE, StoredAs
from olfgui.model.stats.arrays import Floats, Ints

COVERAGE = 0.9
INVERSE_TEMPERATURES = np.geomspace(1e-5, 4, 120)
# A run is unlike the training runs this much beyond the distance that holds most held-out ones.
DISTANCE_MARGIN, DISTANCE_QUANTILE = 1.5, 0.9


@dataclass(frozen=True, eq=False)
class TrainingDomain:
    """Where the training runs lie, by their peaks and final values."""

    whitening: Floats
    points: Floats
    """One per run, whitened."""

    def distances(self, x: Floats) -> Floats:
        """Mahalanobis's, to the nearest run."""
        squares = [((self.points - point) ** 2).sum(axis=1).min() for point in x @ self.whitening]
        return np.sqrt(squares)


@dataclass(frozen=True, eq=False)
class CalibratedPredictor:
    """A fitted model, with what validation says of its uncertainty and its limits."""

    params: Annotated[EnoseHyperparameters, StoredAs("recipe")]
    linear: Annotated[LinearWeights, INLINE]
    uncertainty: float
    """Half the interval of a number, or the factor that makes class scores true log odds."""
    domain: Annotated[TrainingDomain, INLINE]
    max_distance: Annotated[float, StoredAs("reach")]
    """The greatest distance of a run that is like the training runs."""
    caution: str


@dataclass(frozen=True, eq=False)
class EnoseModel:
    """All that `verdict` needs."""

    target: LabelTarget
    sensors: tuple[str, ...]
    methods: tuple[MeasurementMethod, ...]
    simulated: bool
    samples: int
    span: tuple[float, float]
    """The lowest and highest label."""
    reference: str
    usual_reference: Floats
    predictors: tuple[CalibratedPredictor, ...]
    """One that corrects drift is followed by one for days without a reference run."""
    has_levels: bool = False
    """Whether it learned from a table's levels, and not from G/G0."""


def train(evaluation: EnoseEvaluation, progress: Progress = silent) -> EnoseModel:
    """Fit on all runs of the study, with intervals or probabilities from its held-out errors."""
    study = evaluation.study
    predictors = [_calibrated_predictor(evaluation)]
    if predictors[0].params.corrected:
        predictors.append(_calibrated_predictor(evaluate(replace(study, drift=None), progress)))
    return EnoseModel(
        study.target,
        study.sensors,
        study.methods,
        study.simulated,
        study.sample_count,
        (float(study.y.min()), float(study.y.max())),
        study.drift.reference if study.drift else "",
        study.drift.usual if study.drift else np.empty(0),
        tuple(predictors),
        study.runs[0].has_levels,
    )


def _calibrated_predictor(evaluation: EnoseEvaluation) -> CalibratedPredictor:
    study, rows = evaluation.study, evaluation.study.all_rows
    params = tune_hyperparameters(study, rows)
    # A verdict is for a new sample and mostly on a new day, so the worse of both tests counts.
    tests = list(filter(None, [evaluation.across_samples, evaluation.across_days]))
    if evaluation.expected is None:  # Nothing shows that the model beats a guess.
        guess = float(np.quantile(np.abs(study.y - study.y.mean()), COVERAGE))
        uncertainty = float(INVERSE_TEMPERATURES[0]) if study.target.classes else guess
    elif study.target.classes:
        uncertainty = min(_inverse_temperature(study, params, test) for test in tests)
    else:
        uncertainty = max(_half_interval(study, test) for test in tests)
    x = replace(params, kinds=BASIC_KINDS).design(study)
    # Where the label goes with the day, a new day is as strange as a new class.
    comparable = tests[:1] if evaluation.confounded_with_day else tests
    max_distance = max(_usual_distance(study, x, test) for test in comparable)
    return CalibratedPredictor(
        params,
        params.fitted(study, rows),
        uncertainty,
        _training_domain(study, x, rows),
        DISTANCE_MARGIN * max_distance,
        _caution(evaluation),
    )


def _usual_distance(study: EnoseStudy, x: Floats, test: EnoseValidation) -> float:
    """How near most held-out runs lie to their fold's training runs."""
    distances = [
        _training_domain(study, x, fold.train).distances(x[fold.test]) for fold in test.folds
    ]
    return float(np.quantile(np.concatenate(distances), DISTANCE_QUANTILE))


def _half_interval(study: EnoseStudy, test: EnoseValidation) -> float:
    """A conformal interval from held-out errors, in which each sample counts once."""
    samples = study.samples[test.score.rows]
    level = min(COVERAGE * (1 + 1 / len(np.unique(samples))), 1)
    weights = 1 / np.bincount(samples)[samples]
    return float(np.quantile(test.score.losses, level, method="inverted_cdf", weights=weights))


def _inverse_temperature(
    study: EnoseStudy, params: EnoseHyperparameters, test: EnoseValidation
) -> float:
    """Temperature scaling. As in Platt's method, no label counts as certain."""
    x, rows = params.design(study), test.score.rows
    scores = np.concatenate([params.fitted(study, f.train).scores(x[f.test]) for f in test.folds])
    trained_on = scores > UNSEEN_CLASS_SCORE / 2
    smoothing = 1 / (len(np.unique(study.samples[rows])) + 2)
    one_hot = study.y[rows, None] == np.arange(scores.shape[1])
    smoothed = (1 - smoothing) * one_hot + smoothing * trained_on / trained_on.sum(
        axis=1, keepdims=True
    )
    # The floor keeps classes that lie far apart from softening the odds between close ones.
    losses = [
        -(smoothed * np.log(probabilities(factor * scores) + smoothing / scores.shape[1])).sum()
        for factor in INVERSE_TEMPERATURES
    ]
    return float(INVERSE_TEMPERATURES[np.argmin(losses)])


def _training_domain(study: EnoseStudy, x: Floats, rows: Ints) -> TrainingDomain:
    classes = study.y[rows] if study.target.classes else np.zeros(len(rows))
    means, _ = class_means(x[rows], classes, max(len(study.target.classes), 1))
    whitening = whitening_matrix(x[rows] - means[classes.astype(int)])
    return TrainingDomain(whitening, x[rows] @ whitening)


def _caution(evaluation: EnoseEvaluation) -> str:
    name, expected = evaluation.study.target.name, evaluation.expected
    if evaluation.confounded_with_day or evaluation.clean_air_score:
        when = "day" if evaluation.confounded_with_day else "session"
        return f"in training, {name} went with the {when} of measuring"
    if expected is None or not expected.beats_baseline:
        return f"the model for {name} is no better than guessing"
    return ""


EXTRAPOLATION = 0.25
"""How far beyond the training labels a number may lie, as a part of their range."""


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

    @property
    def unknown(self) -> bool:
        return self.value is None

    def __str__(self) -> str:
        if self.unknown:
            return f"{self.text}: {self.reason}"
        return f"{self.text} – caution: {self.caution}" if self.caution else self.text


def verdict(
    model: EnoseModel, features: RunFeatures, references: Sequence[RunFeatures] = ()
) -> Verdict:
    """The model's number with its 90% interval, or its class with a probability, for one run.

    It is unknown, with a reason, for a run that the model does not apply to. `references` may hold
    the runs of the reference sample on the run's day, to correct drift.
    """
    target, run = model.target, features.run

    def unknown(reason: str) -> Verdict:
        return Verdict(target.name, f"{target.name} unknown", reason)

    if reason := _why_not_applicable(model, run):
        return unknown(reason)
    levels, predictor = features.of_sensors(model.sensors)[0], model.predictors[-1]
    if len(model.predictors) > 1:
        today = reference_levels(references, run, model.reference, model.sensors)
        if today is not None:
            levels = correct_drift(levels, today, model.usual_reference)
            predictor = model.predictors[0]
    basic = replace(predictor.params, kinds=BASIC_KINDS).features(levels[None])
    if not predictor.domain.distances(basic)[0] <= predictor.max_distance:
        return unknown("the sample is unlike those that the model learned from")
    scores = predictor.linear.scores(predictor.params.features(levels[None]))[0]
    cautions = [predictor.caution] if predictor.caution else []
    used = [run.sensors.index(model.sensors[sensor]) for sensor in predictor.params.sensors]
    firsts = [run.firsts[at] for at in used]
    if run.starts_at_baseline and baseline_warnings([run.sensors[at] for at in used], firsts):
        cautions.append("the baseline had not recovered")
    if all(bool(method.lead) != bool(run.method.lead) for method in model.methods):
        cautions.append("it is not known whether the method was the same")
    caution = "; ".join(cautions)
    if target.classes:
        best = int(scores.argmax())
        # So few samples cannot show more certainty than Laplace's rule of succession gives.
        ceiling = (model.samples + 1) / (model.samples + 2)
        probability = min(float(probabilities(predictor.uncertainty * scores)[best]), ceiling, 0.99)
        text = f"{target.class_text(best)} ({probability:.0%})"
        return Verdict(
            target.name, text, "", caution, target.classes[best], probability=probability
        )
    (low, high), value, half = model.span, float(scores[0]), predictor.uncertainty
    margin = EXTRAPOLATION * (high - low) + half
    if not low - margin <= value <= high + margin:
        return unknown(f"it lies far outside the {low:g} to {high:g} that the model learned from")
    value = max(value, 0.0) if low >= 0 else value
    decimals = max(0, -math.floor(math.log10(max(half / 1.5, (high - low) / 1e4))))
    shown = math.ceil(half * 10**decimals) / 10**decimals
    text = f"{target.name} {value:.{decimals}f} ± {shown:.{decimals}f}"
    return Verdict(target.name, text, "", caution, value, half_interval=half)


def _why_not_applicable(model: EnoseModel, run: RunSummary) -> str:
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
