from functools import cache

import numpy as np
import pytest

from olfgui.model.enose.models import Settings, study_of
from olfgui.model.enose.models.diagnostics import search_sensors
from olfgui.model.enose.models.paper import paper_features, paper_pipeline
from olfgui.model.enose.simulation import DEFECT_SENSOR, FRUITY_SENSOR
from olfgui.model.errors import InputError
from tests.model.enose.models.oils import evaluation, labelled, season
from tests.model.enose.models.peer import peer_scores


@cache
def rows(target):
    return {row.name: row for row in paper_pipeline(evaluation(target).study, season()[2])}


@pytest.mark.parametrize(
    ("target", "name", "tolerance"),
    [
        ("fruity", "Lasso", 0.02),
        ("defect", "SVM on PCA", 1e-9),
        ("defect", "L1 logistic regression", 1e-9),
    ],
)
def test_the_scores_are_those_of_a_grid_search(target, name, tolerance):
    (expected,) = peer_scores(evaluation(target).study, [name])
    assert rows(target)[name].testing == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("target", "name", "sensor"),
    [
        ("fruity", "Lasso, 2 sensors", FRUITY_SENSOR),
        ("defect", "L1 logistic regression, 2 sensors", DEFECT_SENSOR),
    ],
)
def test_the_sensor_that_carries_the_answer_is_found(target, name, sensor):
    study, weights = evaluation(target).study, rows(target)[name].weights
    assert (np.isfinite(weights).sum(axis=1) == 2).all()
    by_sensor = np.nan_to_num(weights).reshape(5, 10, 2).sum(axis=2)
    assert (by_sensor[:, study.sensors.index(sensor)] > 0).all()
    smallest = search_sensors(evaluation(target)).smallest
    assert len(smallest.sensors) <= 3 and sensor in [study.sensors[s] for s in smallest.sensors]


def test_every_model_beats_the_baseline_without_the_poor_sensor():
    *models, baseline = rows("fruity").values()
    poor = paper_features(evaluation("fruity").study).feature_names.index("S4M")
    assert all(row.testing < 0.6 * baseline.testing for row in models)
    assert all(np.isnan(row.weights[:, poor]).all() for row in models)


def test_lampante_oils_get_a_row_without_them():
    runs, measured, labels = season()
    worst = {run.id: "0" for run in runs if run.sample == "Oil 01"}
    labels = labels | {"fruity": labels["fruity"] | worst}
    *_, with_it, without, _ = paper_pipeline(study_of(measured, labels, Settings("fruity")), labels)
    assert "lampante" in without.name and without.largest_training < with_it.largest_training / 2


def test_three_classes_are_not_the_papers_question():
    study = labelled(season()[1], lambda run: "ABC"[ord(run.sample[-1]) % 3])
    with pytest.raises(InputError, match="a number or two classes"):
        paper_pipeline(study, {})
