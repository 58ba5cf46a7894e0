"""Simulated studies that several tests share."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np

from olfgui.model.enose.models import Settings, evaluate, features_of, study_of, train
from olfgui.model.enose.simulation import SEASON_START, olive_oil_season, simulated_run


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


@cache
def drifted_classes():
    """Thirty runs of three kinds in turn, thirty more with aged sensors, and the kinds."""
    rng, kinds, runs, truth = np.random.default_rng(0), "ABC", [], {}
    patterns, ageing = np.exp(rng.normal(0, 0.15, (3, 10))), np.exp(rng.normal(0, 0.3, 10))
    for n in range(60):
        started = SEASON_START + timedelta(weeks=30 * (n // 30), minutes=5 * n)
        run = simulated_run("Oil", started=started, drift=0)
        ratios = run.ratios ** (patterns[n % 3] * (ageing if n >= 30 else 1))
        runs.append(replace(run, name=f"run{n}.nos", sample=f"run {n}", ratios=ratios))
        truth[run.id] = kinds[n % 3]
    return runs[:30], runs[30:], truth


@cache
def class_model():
    taught, _, truth = drifted_classes()
    return train(evaluate(study_of([*map(features_of, taught)], {"kind": truth}, Settings("kind"))))


def labelled(measured, label, **settings):
    """The study in which `label` gives each run's text."""
    labels = {"y": {each.run.id: str(label(each.run)) for each in measured}}
    return study_of(measured, labels, Settings("y", **settings))
