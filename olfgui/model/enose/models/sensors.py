"""The fewest sensors that do as well as all of them."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.models.folds import clearly_lower, sample_folds
from olfgui.model.enose.models.linear import answers
from olfgui.model.enose.models.study import Study
from olfgui.model.enose.models.tuning import Recipe, best_strength, tuned
from olfgui.model.enose.models.validation import Evaluation, Score, scored
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Ints

INNER, MOST_STEPS = 4, 12


@dataclass(frozen=True, eq=False)
class SensorSet:
    sensors: tuple[int, ...]
    """As chosen from all runs, the most useful first."""
    score: Score
    """Of sets of this size, each chosen from a fold's training runs."""
    agreement: float
    """The share of folds that chose these very sensors."""


@dataclass(frozen=True, eq=False)
class SensorSearch:
    sets: list[SensorSet]
    """Growing by one sensor. The last has all with a usable signal."""
    smallest: SensorSet
    """The first that is within a standard error of the last."""


def search_sensors(evaluation: Evaluation, progress: Progress = silent) -> SensorSearch:
    study, folds = evaluation.study, evaluation.across_samples.folds
    rows = np.arange(len(study.y))
    whole, ladders = _ladder(study, rows, tuned(study, rows)), []
    for done, (fold, recipe) in enumerate(
        zip(folds, evaluation.across_samples.recipes, strict=True)
    ):
        progress(done / len(folds), "Trying fewer sensors")
        ladders.append(_ladder(study, fold.train, recipe))
    sets = []
    for step, recipe in enumerate(whole):
        own = [steps[-1 if recipe is whole[-1] else min(step, len(steps) - 1)] for steps in ladders]
        given = [
            answers(each.fitted(study, fold.train).scores(each.design(study)[fold.test]))
            for each, fold in zip(own, folds, strict=True)
        ]
        agreement = float(np.mean([{*each.sensors} == {*recipe.sensors} for each in own]))
        sets.append(
            SensorSet(recipe.sensors, scored(study, folds, np.concatenate(given)), agreement)
        )
    full = sets[-1].score
    samples = study.samples[full.rows]
    as_good = (each for each in sets if not clearly_lower(full.losses, each.score.losses, samples))
    return SensorSearch(sets, next(as_good))


def _ladder(study: Study, rows: Ints, full: Recipe) -> list[Recipe]:
    """Add the sensor that helps most, again and again."""
    folds = sample_folds(study.samples[rows], study.y[rows], study.settings.seed, INNER)
    steps: list[Recipe] = []
    chosen: tuple[int, ...] = ()
    while len(steps) < min(len(full.sensors) - 1, MOST_STEPS):
        rivals = [
            best_strength(study, rows, replace(full, sensors=(*chosen, sensor)), folds)
            for sensor in full.sensors
            if sensor not in chosen
        ]
        steps.append(min(rivals, key=lambda rival: rival[1].mean())[0])
        chosen = steps[-1].sensors
    rest = (sensor for sensor in full.sensors if sensor not in chosen)
    return [*steps, replace(full, sensors=(*chosen, *rest))]
