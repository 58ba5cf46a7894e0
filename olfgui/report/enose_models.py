"""What the validation of an e-nose model means, in sentences."""

import numpy as np

from olfgui.model.enose.models.sensors import SensorSearch
from olfgui.model.enose.models.study import Study
from olfgui.model.enose.models.validation import Evaluation, Score
from olfgui.model.phrases import counted, listed

SIMULATED = "These runs are simulated. Their scores say nothing about real samples."
FEW_SAMPLES = 20


def figure(study: Study, value: float) -> str:
    if not study.target.classes:
        return f"{value:,.0f}" if value >= 100 else f"{value:#.2g}" if value < 1 else f"{value:.1f}"
    return f"{value:.1%}" if 0.99 < value < 1 else f"{value:.0%}"


def _quoted(study: Study) -> str:
    return f'"{study.target.name}"'


def _performance(study: Study, score: Score) -> str:
    value = figure(study, score.value)
    return (
        f"right for {value} of the runs" if study.target.classes else f"off by {value} on average"
    )


def headline(evaluation: Evaluation) -> str:
    study, score = evaluation.study, evaluation.expected
    name = _quoted(study)
    if score is None:
        return f"{name} goes with the day of measuring, so no model for it can be tested."
    result = _performance(study, score)
    if evaluation.goes_with_day:
        return f"{name} goes with the day of measuring: on a new day, the model is {result}."
    if evaluation.before_exposure:
        return (
            f"{name} goes with the session of measuring: the model is {result} here, "
            "but may not be on another day."
        )
    if not score.beats_baseline:
        return f"The model tells {name} no better than guessing: it is {result}."
    where = "On a new day" if evaluation.worse_across_days else "For a new sample"
    return f"{where}, the model for {name} is {result}."


def details(evaluation: Evaluation) -> str:
    study, score = evaluation.study, evaluation.expected
    sentences = []
    if score:
        guess = "the commonest class" if study.target.classes else "the average"
        outcome = "right for" if study.target.classes else "off by"
        if not study.target.classes or score.baseline < 1:
            baseline = figure(study, score.baseline)
            sentences.append(f"Always answering {guess} is {outcome} {baseline}.")
    if evaluation.across_days and score is not evaluation.across_days.score:
        sentences.append(f"On a new day it is {_performance(study, evaluation.across_days.score)}.")
    days = len({*study.days.tolist()} - {-1})
    sentences.append(
        f"{counted(len(study.y), 'run')} of {counted(study.sample_count, 'sample')}"
        + (f" on {counted(days, 'day')}." if days else ".")
    )
    if score and len(score.rows) < len(study.y):
        sentences.append(f"{len(score.rows):,} of the runs could be tested.")
        if 0 < len(tested := np.unique(study.y[score.rows])) < len(study.target.classes):
            names = listed([study.target.worded(each) for each in tested], 4)
            sentences.append(f"They are all of {names}.")
    if poor := poor_sensors(study):
        sentences.append(f"Dropped for a poor signal: {listed(poor)}.")
    return " ".join(sentences)


def poor_sensors(study: Study) -> list[str]:
    good = study.good_sensors(np.arange(len(study.y)))
    return [sensor for place, sensor in enumerate(study.sensors) if place not in good]


def warnings(evaluation: Evaluation) -> list[str]:
    """The weightiest first."""
    study, expected = evaluation.study, evaluation.expected
    name, mixed = _quoted(study), figure(study, evaluation.across_samples.score.value)
    found = []
    if evaluation.goes_with_day:
        found.append(
            f"{name} goes with the day of measuring, so the model can learn the sensors' drift "
            f"from day to day instead of the smell. Do not expect the {mixed} that it scores when "
            "tested on the days that it learned from. Measure samples of every kind on each day."
        )
    elif before := evaluation.before_exposure:
        found.append(
            f"{name} goes with the day or session of measuring: the readings in clean air alone "
            f"are {_performance(study, before)}. The {mixed} may not hold on another day. "
            "Measure samples of every kind in mixed order, on several days."
        )
    elif evaluation.worse_across_days:
        found.append(
            f"The model does worse on a new day than the {mixed} on the days that it learned from. "
            + ("" if study.drift else "Measure a reference sample each day, to correct drift.")
        )
    elif evaluation.across_days is None:
        cause = "are of one day" if (study.days >= 0).any() else "have no dates"
        if len({*study.days.tolist()} - {-1}) > 1:
            cause = "have too few samples on each day"
        found.append(f"The runs {cause}, so the score on another day is unknown.")
    if expected and not expected.beats_baseline and not evaluation.goes_with_day:
        found.append("The score is not clearly better than the baseline. Do not act on this model.")
    if study.sample_count < FEW_SAMPLES:
        found.append(f"With {study.sample_count} samples the score is a rough one.")
    return [text.strip() for text in [*found, *[SIMULATED] * study.simulated, *study.notes]]


def smallest_set_sentence(evaluation: Evaluation, search: SensorSearch) -> str:
    study, smallest, full = evaluation.study, search.smallest, search.sets[-1]
    if evaluation.goes_with_day:
        return "These scores flatter: the sensors may tell the days apart, and not the smells."
    if not full.score.beats_baseline:
        return "No set of sensors is clearly better than guessing."
    if smallest is full:
        return f"No smaller set does as well as all {counted(len(full.sensors), 'sensor')}."
    names = listed([study.sensors[sensor] for sensor in smallest.sensors], None)
    return (
        f"{names} {'does' if len(smallest.sensors) == 1 else 'do'} about as well as all "
        f"{len(full.sensors)} sensors: {_performance(study, smallest.score)}, against "
        f"{figure(study, full.score.value)}."
    )
