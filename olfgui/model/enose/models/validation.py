"""How well the default model does on new samples and on new days, and which of the two counts."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.models.fitting import (
    EnoseHyperparameters,
    LinearWeights,
    clearly_lower,
    day_folds,
    held_out_path,
    predictions_of,
    sample_folds,
    squared_losses,
    tune_hyperparameters,
)
from olfgui.model.enose.models.study import SIGNIFICANT, EnoseStudy
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import Split

CONFOUNDED_LOSS = 0.5
"""A confounder is something that, known alone, leaves at most this part of the baseline's loss."""


@dataclass(frozen=True, eq=False)
class EnoseScore:
    """Of held-out runs: the share of right classes, or a number's mean absolute error."""

    value: float
    baseline: float
    """The same, for always answering the commonest class or the training runs' mean."""
    beats_baseline: bool
    """By more than chance would explain."""
    rows: Ints
    """The runs that could be tested: those whose class was among the training runs."""
    predictions: Floats
    losses: Floats
    baseline_losses: Floats


@dataclass(frozen=True, eq=False)
class EnoseValidation:
    score: EnoseScore
    folds: list[Split]
    fold_params: list[EnoseHyperparameters]
    models: list[LinearWeights]


@dataclass(frozen=True, eq=False)
class EnoseEvaluation:
    """A study's cross-validation. `expected` is the score to go by."""

    study: EnoseStudy
    across_samples: EnoseValidation
    across_days: EnoseValidation | None
    confounded_with_day: bool
    clean_air_score: EnoseScore | None
    """What the sensors' baselines alone achieve, where that is much and no day can be tested."""
    confounded_with_order: bool = False
    """Whether the classes were measured one after the other, so that no test is independent."""

    @property
    def confounded_with_time(self) -> bool:
        return self.confounded_with_day or self.confounded_with_order

    @property
    def expected(self) -> EnoseScore | None:
        """What to expect of tomorrow's samples. None if these runs cannot tell."""
        if self.confounded_with_time or self.worse_across_days:
            return self.across_days.score if self.across_days else None
        return self.across_samples.score

    @property
    def worse_across_days(self) -> bool:
        if self.across_days is None:
            return False
        samples, days = self.across_samples.score, self.across_days.score
        rows, first, second = np.intersect1d(samples.rows, days.rows, return_indices=True)
        return clearly_lower(
            samples.losses[first], days.losses[second], self.study.samples[rows], SIGNIFICANT
        )


def evaluate(study: EnoseStudy, progress: Progress = silent) -> EnoseEvaluation:
    """Cross-validate the default model on held-out samples, and on held-out days where possible.

    The result's `expected.value` is the share of right classes, or a number's mean absolute error
    in the label's unit. `expected.baseline` is that of always giving one answer.
    """
    folds = sample_folds(study.samples, study.y, study.settings.seed)
    with_day = _is_confounded_with_day(study)
    by_stretch = [] if with_day else _stretch_folds(study)
    # A table without times is often sorted by class, whatever the order of measuring was.
    timed = all(run.started for run in study.runs)
    with_order = study.stretches is not None and timed and not by_stretch and not with_day
    if not by_stretch:
        study = replace(study, stretches=None)
    samples = _validate(
        study, by_stretch or folds, part_of(progress, 0.0, 0.6), "Testing on unseen samples"
    )
    if samples is None:
        raise NotEnoughData("Not enough data: no group can be told from what the others teach.")
    by_day = day_folds(study.samples, study.days)
    days = _validate(study, by_day, part_of(progress, 0.6, 1), "Testing on unseen days")
    clean_air = None
    if not (with_day or with_order or days):
        clean_air = _clean_air_score(study, by_stretch or folds)
    return EnoseEvaluation(study, samples, days, with_day, clean_air, with_order)


def _stretch_folds(study: EnoseStudy) -> list[Split]:
    """Folds that leave out whole stretches. None if too few classes come back in a second one."""
    if study.stretches is None:
        return []
    folds = day_folds(study.samples, study.stretches)
    tested = [row for fold in testable_folds(study, folds) for row in fold.test]
    share = len(tested) / len(study.y)
    enough = share > 0.5 if all(run.started for run in study.runs) else share == 1
    return folds if enough and np.ptp(study.y[tested]) > 0 else []


def testable_folds(study: EnoseStudy, folds: list[Split]) -> list[Split]:
    """The folds that have something to learn, and of their tests those that can be passed."""
    usable = []
    for fold in folds:
        trained_on, test = study.y[fold.train], fold.test
        if study.target.classes:
            test = test[np.isin(study.y[test], trained_on)]
        samples = study.samples[fold.train]
        # Three samples, or fewer groups that hold several each.
        enough = len({*zip(samples, trained_on, strict=True)}) > min(len({*samples}), 2)
        if len(test) and np.ptp(trained_on) > 0 and enough:
            usable.append(Split(fold.train, test))
    return usable


def score_predictions(study: EnoseStudy, folds: list[Split], predicted: Floats) -> EnoseScore:
    """`predicted` are the predictions for the folds' test runs, one fold after the other."""
    rows = np.concatenate([fold.test for fold in folds])
    y = study.y[rows]
    if study.target.classes:
        # Not each fold's own commonest class: in balanced data that is always the wrong one.
        losses = (predicted != y).astype(float)
        baseline_losses = (y != _typical(study, y)).astype(float)
        value, baseline = 1 - losses.mean(), 1 - baseline_losses.mean()
    else:
        means = np.concatenate([np.full(len(f.test), study.y[f.train].mean()) for f in folds])
        losses, baseline_losses = np.abs(predicted - y), np.abs(means - y)
        value, baseline = losses.mean(), baseline_losses.mean()
    beats = losses.mean() < baseline_losses.mean() and clearly_lower(
        losses, baseline_losses, study.independent_units[rows], SIGNIFICANT
    )
    return EnoseScore(
        float(value), float(baseline), bool(beats), rows, predicted, losses, baseline_losses
    )


def accuracy_or_r2(study: EnoseStudy, score: EnoseScore) -> tuple[float, float]:
    """The model's and the baseline's, such that higher is better: accuracy, or a number's R²."""
    if study.target.classes:
        return score.value, score.baseline
    variance = study.y[score.rows].var() or study.y.var()
    r2, baseline_r2 = (
        1 - np.mean(each**2) / variance for each in (score.losses, score.baseline_losses)
    )
    return float(r2), float(baseline_r2)


def _validate(
    study: EnoseStudy, folds: list[Split], progress: Progress, activity: str
) -> EnoseValidation | None:
    folds = testable_folds(study, folds)
    if not folds:
        return None
    fold_params, models, outputs = [], [], []
    for done, fold in enumerate(folds):
        progress(done / len(folds), activity)
        fold_params.append(tune_hyperparameters(study, fold.train))
        models.append(fold_params[-1].fitted(study, fold.train))
        outputs.append(models[-1].scores(fold_params[-1].design(study)[fold.test]))
    score = score_predictions(study, folds, predictions_of(np.concatenate(outputs)))
    return EnoseValidation(score, folds, fold_params, models)


def _is_confounded_with_day(study: EnoseStudy) -> bool:
    """Whether a class has one day to itself, or the other samples of a run's day tell its label."""
    dated = study.days >= 0
    y, days, samples = study.y[dated], study.days[dated], study.samples[dated]
    if len(np.unique(days)) < 2:
        return False
    if study.target.classes:
        of_one_day = [value for value in np.unique(y) if np.ptp(days[y == value]) == 0]
        if np.isin(y, of_one_day).mean() > 0.5:
            return True
    guesses = np.full(len(y), np.nan)
    for day, sample in {*zip(days.tolist(), samples.tolist(), strict=True)}:
        if len(same_day := y[(days == day) & (samples != sample)]):
            guesses[(days == day) & (samples == sample)] = _typical(study, same_day)
    known = ~np.isnan(guesses)
    if known.mean() < 0.5:
        return False
    return _is_confounded(study, y[known], guesses[known], samples[known])


def _typical(study: EnoseStudy, y: Floats) -> float:
    return float(np.bincount(y.astype(int)).argmax() if study.target.classes else y.mean())


def _is_confounded(study: EnoseStudy, y: Floats, guesses: Floats, samples: Ints) -> bool:
    losses, baseline_losses = (
        (predicted != y).astype(float) if study.target.classes else (predicted - y) ** 2
        for predicted in (guesses, np.full(len(y), _typical(study, y)))
    )
    halved = bool(losses.mean() < CONFOUNDED_LOSS * baseline_losses.mean())
    return halved and clearly_lower(losses, baseline_losses, samples, SIGNIFICANT)


def _clean_air_score(study: EnoseStudy, folds: list[Split]) -> EnoseScore | None:
    """Clean air knows nothing of the sample, only of when it was measured."""
    if not all(run.baselines and run.sensors == study.sensors for run in study.runs):
        return None
    x = np.array([run.baselines for run in study.runs])
    x = np.arcsinh(x) if study.runs[0].has_levels else np.log(np.maximum(x, 1e-9))
    if sum(len(fold.test) for fold in folds) < len(x):
        return None
    path = held_out_path(x, study.y, len(study.target.classes), folds)
    predicted = predictions_of(path[squared_losses(path, study.y).mean(axis=1).argmin()])
    tested = testable_folds(study, folds)
    rows = np.concatenate([fold.test for fold in tested])
    if _is_confounded(study, study.y[rows], predicted[rows], study.samples[rows]):
        return score_predictions(study, tested, predicted[rows])
    return None
