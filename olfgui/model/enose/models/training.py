"""The model fitted on all runs, with the uncertainty and the limits that validation found."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Annotated

import numpy as np

from olfgui.model.enose.models.domain import TrainingDomain, training_domain
from olfgui.model.enose.models.features import BASIC_KINDS
from olfgui.model.enose.models.fitting import (
    UNSEEN_CLASS_SCORE,
    EnoseHyperparameters,
    LinearWeights,
    probabilities,
    tune_hyperparameters,
)
from olfgui.model.enose.models.study import EnoseStudy, LabelTarget
from olfgui.model.enose.models.validation import EnoseEvaluation, EnoseValidation, evaluate
from olfgui.model.enose.runs import MeasurementMethod, RunInfo, TableValues
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, silent
from olfgui.model.project.codec import INLINE, StoredAs
from olfgui.model.stats.arrays import Floats

COVERAGE = 0.9
INVERSE_TEMPERATURES = np.geomspace(1e-5, 4, 120)
# A run is unlike the training runs this much beyond the distance that holds most held-out ones.
DISTANCE_MARGIN, DISTANCE_QUANTILE = 1.25, 0.9
TOLERATED_DEVIATIONS = 1.5
"""For a domain `of_responses`: the root mean square of standard deviations that is still usual."""
FEW_RUNS = 10
"""More runs in each class show more of its range, so that less has to be allowed for."""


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
    level_units: tuple[float, ...] = ()
    """For each feature of a table's levels, if they are taken in other units than the table's."""

    def scores(self, levels: Floats) -> Floats:
        """Runs × outputs, from runs × kinds × sensors."""
        return self.linear.scores(in_units(self.params.features(levels), self.level_units))


def in_units(x: Floats, units: Sequence[float]) -> Floats:
    """Features that are levels, as if they had been given in these units. Unchanged without any."""
    return np.arcsinh(np.sinh(x) / np.array(units)) if units else x


@dataclass(frozen=True, eq=False)
class HeldOutAnswers:
    """The runs that a model learned from, and what was said of each when it was left out."""

    peaks: Floats
    """Runs × sensors, as logarithms. They tell a run under any name."""
    scores: Floats
    """Runs × outputs. NaN for a run that could not be tested."""


@dataclass(frozen=True, eq=False)
class TrainingRuns:
    """What an update starts from."""

    origin: str
    levels: Floats
    y: Floats
    uncertainty: float
    max_distance: float
    held_out: HeldOutAnswers


@dataclass(frozen=True, eq=False)
class ModelUpdate:
    """The known runs that brought a model up to date."""

    origin: str
    runs: tuple[str, ...]
    """Their names."""
    missed: tuple[str, ...]
    """Those that got a wrong answer when they were left out."""
    lacking: tuple[str, ...]
    """The classes without a known run."""
    held_out: HeldOutAnswers

    @property
    def right(self) -> int:
        return len(self.runs) - len(self.missed)


@dataclass(frozen=True, eq=False)
class EnoseModel:
    """All that `verdict` and `updated_model` need. The field names are part of the files."""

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
    reference_spread: tuple[float, ...] = ()
    training: TrainingRuns | None = None
    update: ModelUpdate | None = None
    table_values: TableValues | None = None
    """What the numbers in its training runs' tables were taken for."""

    @cached_property
    def name(self) -> str:
        """Such as "fruity model 3fa2c1". The code comes from its weights."""
        parts = (
            a for each in self.predictors for a in (each.linear.weights, each.linear.intercepts)
        )
        content = b"".join(np.ascontiguousarray(part, "<f4").tobytes() for part in parts)
        return f"{self.target.name} model {hashlib.sha256(content).hexdigest()[:6]}"


def runs_origin(runs: Sequence[RunInfo]) -> str:
    """Such as "84 runs of 2024-11-04 to 2024-12-16", or without dates "445 runs in batch1.csv"."""
    count = counted(len(runs), "run")
    if days := sorted({str(run.started.date()) for run in runs if run.started}):
        return f"{count} of {' to '.join(dict.fromkeys([days[0], days[-1]]))}"
    files = sorted({PurePath(run.origin).name for run in runs} - {""})
    return f"{count} in {listed(files, 2)}" if files else count


def train(evaluation: EnoseEvaluation, progress: Progress = silent) -> EnoseModel:
    """Fit on all runs of the study, with intervals or probabilities from its held-out errors."""
    study = evaluation.study
    predictors = [_calibrated_predictor(evaluation)]
    if predictors[0].params.corrected:
        predictors.append(_calibrated_predictor(evaluate(replace(study, drift=None), progress)))
    first, reference = predictors[0], study.reference
    levels = study.drift.levels if study.drift and first.params.corrected else study.levels
    training = TrainingRuns(
        runs_origin(study.runs),
        levels[:, : first.params.kinds],
        study.y,
        first.uncertainty,
        first.max_distance,
        _held_out_answers(evaluation),
    )
    return EnoseModel(
        study.target,
        study.sensors,
        study.methods,
        study.simulated,
        study.sample_count,
        (float(study.y.min()), float(study.y.max())),
        reference.sample if reference else "",
        reference.levels if reference else np.empty(0),
        tuple(predictors),
        study.runs[0].has_levels,
        reference.spread if reference else (),
        training,
        table_values=study.runs[0].table_values,
    )


def _held_out_answers(evaluation: EnoseEvaluation) -> HeldOutAnswers:
    study, test = evaluation.study, evaluation.across_samples
    scores = np.full((len(study.y), max(len(study.target.classes), 1)), np.nan)
    for fold, params, linear in zip(test.folds, test.fold_params, test.models, strict=True):
        scores[fold.test] = linear.scores(params.design(study)[fold.test])
    return HeldOutAnswers(study.levels[:, 0], scores)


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
    # Classes that were each measured in one sitting do not show how much they vary.
    classes, in_one_sitting = len(study.target.classes), evaluation.confounded_with_time
    of_responses = bool(classes) and in_one_sitting and not study.runs[0].has_levels
    usual = max(_usual_distance(study, x, test, of_responses) for test in comparable)
    tolerated = 0.0
    if of_responses:
        unseen = min(FEW_RUNS * classes / len(x), 1)
        tolerated = TOLERATED_DEVIATIONS * np.sqrt(x.shape[1] * unseen)
    return CalibratedPredictor(
        params,
        params.fitted(study, rows),
        uncertainty,
        training_domain(x, study.y, classes, of_responses=of_responses),
        float(max(DISTANCE_MARGIN * usual, tolerated)),
        _caution(evaluation),
    )


def _usual_distance(
    study: EnoseStudy, x: Floats, test: EnoseValidation, of_responses: bool
) -> float:
    """How near most held-out runs lie to their fold's training runs."""
    classes, distances = len(study.target.classes), []
    for fold in test.folds:
        domain = training_domain(
            x[fold.train], study.y[fold.train], classes, of_responses=of_responses
        )
        distances.append(domain.distances(x[fold.test]))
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


def _caution(evaluation: EnoseEvaluation) -> str:
    name, expected = evaluation.study.target.name, evaluation.expected
    if evaluation.confounded_with_day or evaluation.clean_air_score:
        when = "day" if evaluation.confounded_with_day else "session"
        return f"in training, {name} went with the {when} of measuring"
    if evaluation.confounded_with_order:
        return f"in training, {name} went with the order of measuring"
    if expected is None or not expected.beats_baseline:
        return f"the model for {name} is no better than guessing"
    return ""
