"""What a validated model rests on: its sensors and weights, and maps of its runs."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.models.features import BASIC_KINDS
from olfgui.model.enose.models.fitting import (
    UNSEEN_CLASS_SCORE,
    EnoseHyperparameters,
    class_means,
    clearly_lower,
    column_scales,
    predictions_of,
    sample_folds,
    tune_hyperparameters,
    tune_strength,
    whitening_matrix,
)
from olfgui.model.enose.models.study import NO_YES, EnoseStudy
from olfgui.model.enose.models.validation import EnoseEvaluation, EnoseScore, score_predictions
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.pca import principal_components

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
    study, validation = evaluation.study, evaluation.across_samples
    folds, rows = validation.folds, study.all_rows
    overall_steps = _forward_selection(study, rows, tune_hyperparameters(study, rows))
    fold_steps = []
    for done, (fold, params) in enumerate(zip(folds, validation.fold_params, strict=True)):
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
        score = score_predictions(study, folds, np.concatenate(predicted))
        sets.append(SensorSet(params.sensors, score, agreement))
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
