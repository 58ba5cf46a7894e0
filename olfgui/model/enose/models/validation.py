"""How well the model does on new samples and days, with fewer sensors, and what it rests on."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.models.features import BASIC_KINDS
from olfgui.model.enose.models.fitting import (
    UNSEEN_CLASS_SCORE,
    EnoseHyperparameters,
    LinearWeights,
    class_means,
    clearly_lower,
    column_scales,
    day_folds,
    held_out_path,
    predictions_of,
    sample_folds,
    squared_losses,
    tune_hyperparameters,
    tune_strength,
    whitening_matrix,
)
from olfgui.model.enose.models.study import NO_YES, EnoseStudy
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.splits import Split

SIGNIFICANT = 1.645
"""Standard errors: a one-sided test at 5%."""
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
    """The baseline's."""


@dataclass(frozen=True, eq=False)
class EnoseValidation:
    score: EnoseScore
    folds: list[Split]
    fold_params: list[EnoseHyperparameters]
    models: list[LinearWeights]
    outputs: Floats
    """The models' scores for `score.rows`."""


@dataclass(frozen=True, eq=False)
class EnoseEvaluation:
    """A study's cross-validation. `expected` is the score to go by."""

    study: EnoseStudy
    across_samples: EnoseValidation
    across_days: EnoseValidation | None
    confounded_with_day: bool
    """Whether the label is confounded with the day of measuring."""
    clean_air_score: EnoseScore | None
    """What the sensors' baselines alone achieve, where that is much and no day can be tested."""

    @property
    def expected(self) -> EnoseScore | None:
        """What to expect of tomorrow's samples. None if these runs cannot tell."""
        days = self.across_days.score if self.across_days else None
        return (
            days
            if self.confounded_with_day or self.worse_across_days
            else self.across_samples.score
        )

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
    samples = _validate(study, folds, part_of(progress, 0.0, 0.6), "Testing on unseen samples")
    if samples is None:
        raise NotEnoughData("Not enough data: no group can be told from what the others teach.")
    by_day = day_folds(study.samples, study.days)
    days = _validate(study, by_day, part_of(progress, 0.6, 1), "Testing on unseen days")
    with_day = _is_confounded_with_day(study)
    clean_air = None if with_day or days else _clean_air_score(study, folds)
    return EnoseEvaluation(study, samples, days, with_day, clean_air)


def testable_folds(study: EnoseStudy, folds: list[Split]) -> list[Split]:
    """The folds that have something to learn, and of their tests those that can be passed."""
    usable = []
    for fold in folds:
        trained_on = study.y[fold.train]
        test = (
            fold.test[np.isin(study.y[fold.test], trained_on)]
            if study.target.classes
            else fold.test
        )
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
        losses, baseline_losses = (
            (predicted != y).astype(float),
            (y != _typical(study, y)).astype(float),
        )
        value, baseline = 1 - losses.mean(), 1 - baseline_losses.mean()
    else:
        means = np.concatenate([np.full(len(f.test), study.y[f.train].mean()) for f in folds])
        losses, baseline_losses = np.abs(predicted - y), np.abs(means - y)
        value, baseline = losses.mean(), baseline_losses.mean()
    beats = losses.mean() < baseline_losses.mean() and clearly_lower(
        losses, baseline_losses, study.samples[rows], SIGNIFICANT
    )
    return EnoseScore(
        float(value), float(baseline), bool(beats), rows, predicted, losses, baseline_losses
    )


def accuracy_or_r2(study: EnoseStudy, score: EnoseScore) -> tuple[float, float]:
    """The model's and the baseline's, such that higher is better: accuracy, or a number's R²."""
    if study.target.classes:
        return score.value, score.baseline
    variance = study.y[score.rows].var() or study.y.var()
    own, baseline_losses = (
        1 - np.mean(each**2) / variance for each in (score.losses, score.baseline_losses)
    )
    return float(own), float(baseline_losses)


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
    joined = np.concatenate(outputs)
    return EnoseValidation(
        score_predictions(study, folds, predictions_of(joined)), folds, fold_params, models, joined
    )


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
    x = np.log(np.maximum([run.baselines for run in study.runs], 1e-9))
    path = held_out_path(x, study.y, len(study.target.classes), folds)
    predicted = predictions_of(path[squared_losses(path, study.y).mean(axis=1).argmin()])
    tested = testable_folds(study, folds)
    score = score_predictions(
        study, tested, np.concatenate([predicted[fold.test] for fold in tested])
    )
    rows = score.rows
    return (
        score
        if _is_confounded(study, study.y[rows], score.predictions, study.samples[rows])
        else None
    )


SELECTION_FOLDS, MAX_SELECTED_SENSORS = 4, 12


@dataclass(frozen=True, eq=False)
class SensorSet:
    sensors: tuple[int, ...]
    """As chosen from all runs, the most useful first."""
    score: EnoseScore
    """Of sets of this size, each chosen from a fold's training runs."""
    agreement: float
    """The share of folds that chose these very sensors."""


@dataclass(frozen=True, eq=False)
class SensorSearch:
    sets: list[SensorSet]
    """Growing by one sensor. The last has all with a usable signal."""
    smallest: SensorSet
    """The first that is within a standard error of the last."""


def search_sensors(evaluation: EnoseEvaluation, progress: Progress = silent) -> SensorSearch:
    """The fewest sensors that do as well as all, by forward selection inside each fold."""
    study, folds = evaluation.study, evaluation.across_samples.folds
    rows = study.all_rows
    overall_steps, fold_steps = (
        _forward_selection(study, rows, tune_hyperparameters(study, rows)),
        [],
    )
    for done, (fold, params) in enumerate(
        zip(folds, evaluation.across_samples.fold_params, strict=True)
    ):
        progress(done / len(folds), "Trying fewer sensors")
        fold_steps.append(_forward_selection(study, fold.train, params))
    sets = []
    for step, params in enumerate(overall_steps):
        in_folds = [
            steps[-1 if params is overall_steps[-1] else min(step, len(steps) - 1)]
            for steps in fold_steps
        ]
        predicted = [
            predictions_of(each.fitted(study, fold.train).scores(each.design(study)[fold.test]))
            for each, fold in zip(in_folds, folds, strict=True)
        ]
        agreement = float(np.mean([{*each.sensors} == {*params.sensors} for each in in_folds]))
        sets.append(
            SensorSet(
                params.sensors,
                score_predictions(study, folds, np.concatenate(predicted)),
                agreement,
            )
        )
    full = sets[-1].score
    samples = study.samples[full.rows]
    as_good = (each for each in sets if not clearly_lower(full.losses, each.score.losses, samples))
    return SensorSearch(sets, next(as_good))


def _forward_selection(
    study: EnoseStudy, rows: Ints, full: EnoseHyperparameters
) -> list[EnoseHyperparameters]:
    """A model for each number of sensors, each with the sensor that helps most added."""
    folds = sample_folds(study.samples[rows], study.y[rows], study.settings.seed, SELECTION_FOLDS)
    steps: list[EnoseHyperparameters] = []
    chosen: tuple[int, ...] = ()
    while len(steps) < min(len(full.sensors) - 1, MAX_SELECTED_SENSORS):
        candidates = [
            tune_strength(study, rows, replace(full, sensors=(*chosen, sensor)), folds)
            for sensor in full.sensors
            if sensor not in chosen
        ]
        steps.append(min(candidates, key=lambda candidate: candidate[1].mean())[0])
        chosen = steps[-1].sensors
    rest = (sensor for sensor in full.sensors if sensor not in chosen)
    return [*steps, replace(full, sensors=(*chosen, *rest))]


@dataclass(frozen=True, eq=False)
class RunMap:
    points: Floats
    """Runs × 2."""
    axes: tuple[str, str]


def pca_map(study: EnoseStudy) -> RunMap:
    x = _centered_features(study)
    found = principal_components(x / column_scales(x), 2)
    first, second = (f"Component {n} ({share:.0%})" for n, share in enumerate(found.explained, 1))
    return RunMap(found.scores, (first, second))


def lda_map(study: EnoseStudy) -> RunMap:
    """It is drawn to part the classes of these very runs, so it shows them too far apart."""
    x, codes, classes = _centered_features(study), study.y.astype(int), len(study.target.classes)
    means = class_means(x, study.y, classes)[0][codes]
    whitening = whitening_matrix(x - means)
    axes = principal_components(means @ whitening, 2).loadings
    points = x @ whitening @ axes
    if classes > 2:
        return RunMap(points, ("Discriminant 1", "Discriminant 2"))
    rest = principal_components(x @ whitening - points[:, :1] * axes[:, 0], 1).scores
    return RunMap(
        np.column_stack([points[:, 0], rest]), ("Discriminant", "Largest other difference")
    )


def _centered_features(study: EnoseStudy) -> Floats:
    x = EnoseHyperparameters(tuple(study.good_sensors(study.all_rows).tolist())).design(study)
    return x - x.mean(axis=0)


def fold_weights(evaluation: EnoseEvaluation) -> tuple[list[str], Floats]:
    """The features' names, and folds × features: weights per standard deviation, NaN if unused.

    Two classes have the weight toward the second. More have the spread of their weights.
    """
    study, validation = evaluation.study, evaluation.across_samples
    kinds = max(BASIC_KINDS, *(params.kinds for params in validation.fold_params))
    names = EnoseHyperparameters(tuple(range(len(study.sensors))), kinds).feature_names
    table = np.full((len(validation.folds), len(names)), np.nan)
    parts = zip(table, validation.folds, validation.fold_params, validation.models, strict=True)
    for row, fold, params, model in parts:
        weights = model.weights * params.design(study)[fold.train].std(axis=0)[:, None]
        if len(study.target.classes) > 2:
            summed = weights[:, model.intercepts > UNSEEN_CLASS_SCORE / 2].std(axis=1)
        else:
            summed = weights[:, -1] - (weights[:, 0] if study.target.classes else 0)
        row[[names.index(name) for name in params.feature_names]] = summed
    return names, table


def confusion(study: EnoseStudy, score: EnoseScore) -> Ints:
    """Counts of runs, by their label and then by the model's answer."""
    counts = np.zeros((len(study.target.classes),) * 2, dtype=np.int64)
    np.add.at(counts, (study.y[score.rows].astype(int), score.predictions.astype(int)), 1)
    return counts


def legend_groups(study: EnoseStudy, by_day: bool) -> dict[str, Ints]:
    """The rows of each class, of each third of a number, or of each day, by a name for a legend."""
    if by_day:
        days = (np.flatnonzero(study.days == day) for day in np.unique(study.days))
        return {_day_name(study, rows[0]): rows for rows in days}
    if study.target.classes:
        names = (
            study.target.class_text(at) if study.target.classes == NO_YES else name
            for at, name in enumerate(study.target.classes)
        )
        return {name: np.flatnonzero(study.y == at) for at, name in enumerate(names)}
    thirds = np.searchsorted(np.quantile(study.y, [1 / 3, 2 / 3]), study.y)
    parts = (np.flatnonzero(thirds == third) for third in np.unique(thirds))
    return {
        f"{study.target.name} {study.y[rows].min():g} to {study.y[rows].max():g}": rows
        for rows in parts
    }


def _day_name(study: EnoseStudy, row: int) -> str:
    started, day = study.runs[row].started, study.days[row]
    return str(started.date()) if started else "No date" if day < 0 else f"Day {day + 1}"
