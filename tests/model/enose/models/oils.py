"""Simulated studies that several tests share."""

from functools import cache

from olfgui.model.enose.models import Settings, evaluate, features_of, study_of, train
from olfgui.model.enose.simulation import olive_oil_season


@cache
def season(seed=0, **options):
    """The runs, their features and their labels."""
    made = olive_oil_season(seed, **options)
    return made.runs, [features_of(run) for run in made.runs], made.labels


@cache
def evaluation(target, seed=0, **options):
    _, measured, labels = season(seed, **options)
    return evaluate(study_of(measured, labels, Settings(target)))


@cache
def model(target, **options):
    return train(evaluation(target, **options))


def labelled(measured, label, **settings):
    """The study in which `label` gives each run's text."""
    labels = {"y": {each.run.id: str(label(each.run)) for each in measured}}
    return study_of(measured, labels, Settings("y", **settings))
