from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale

from olfgui.model.enose.exploration import (
    ellipse,
    group_names,
    groupings,
    lda_of_runs,
    pca_of_runs,
    pls_of_runs,
)
from olfgui.model.enose.health import run_summary
from olfgui.model.enose.responses import ResponseChoice, responses_of
from olfgui.model.enose.runs import MeasurementMethod
from tests.noses import oil, responses_with

LOGS = np.random.default_rng(0).normal(size=(40, 10)) * np.arange(1, 11) / 20


def test_a_window_is_averaged_and_runs_that_miss_it_are_left_out():
    runs = {run.id: run for run in (oil(1), oil(2, method=MeasurementMethod(measurement=55)))}
    choice = ResponseChoice("window", (50, 60), left_out=("W1C",))
    found = responses_of(list(map(run_summary, runs.values())), lambda r: runs[r.id], choice)
    assert np.allclose(found.values, oil(1).ratios[50:61, 1:].mean(axis=0))
    assert found.sensors[0] == "W5S" and "Oil 2" in found.notes[0]


def test_pca_is_scikit_learns_and_a_faulty_run_is_only_placed():
    responses = responses_with(LOGS)
    runs = [*responses.runs[:-1], replace(responses.runs[-1], faults={"W1S": "flat"})]
    found, oracle = pca_of_runs(replace(responses, runs=runs)), PCA().fit(scale(LOGS[:-1]))
    assert np.allclose(found.explained, oracle.explained_variance_ratio_)
    assert np.allclose(np.abs(found.loadings), np.abs(oracle.components_.T))
    assert len(found.scores) == 40 and not found.fitted[-1]


def test_lda_of_two_groups_is_fishers_and_a_new_run_moves_no_axis():
    names = ["a"] * 20 + ["b"] * 19 + [""]
    found = lda_of_runs(responses_with(LOGS), names)
    a, b = LOGS[:20], LOGS[20:39]
    fisher = np.linalg.solve(19 * np.cov(a.T) + 18 * np.cov(b.T), a.mean(0) - b.mean(0))
    assert abs(np.corrcoef(found.scores[:, 0], LOGS @ fisher)[0, 1]) == pytest.approx(1)
    assert found.axis_titles == ["LD1 (100.0%)", "PC1 of the rest"]


def test_an_ellipse_holds_95_percent():
    points = np.random.default_rng(1).normal(size=(4000, 2)) @ [[3, 1], [0, 0.5]]
    inside = Delaunay(ellipse(points)).find_simplex(points) >= 0
    assert inside.mean() == pytest.approx(0.95, abs=0.01)


def test_pls_is_scikit_learns_and_a_runs_own_score_has_no_say_in_its_prediction():
    responses, y = responses_with(LOGS), 5 + 4 * LOGS[:, 9] - 3 * LOGS[:, 4]
    texts = {run.id: f"{score:.9f}" for run, score in zip(responses.runs, y, strict=True)}
    fit = pls_of_runs(responses, "fruity", texts)
    oracle = PLSRegression(fit.components).fit(LOGS, y)
    assert np.allclose(fit.coefficients, oracle.coef_[0] * LOGS.std(axis=0, ddof=1))
    assert fit.r2 == pytest.approx(r2_score(y, fit.predicted)) and fit.r2 > 0.95
    other = pls_of_runs(responses, "fruity", texts | {responses.runs[0].id: "99"})
    assert other.predicted[0] == pytest.approx(fit.predicted[0])


def test_scores_drawn_by_lot_for_blocks_of_like_runs_are_not_predicted():
    rng = np.random.default_rng(2)
    responses = responses_with(LOGS[:8].repeat(6, axis=0) + rng.normal(0, 0.005, (48, 10)))
    scores = rng.uniform(1, 6, 8).repeat(6)
    texts = {run.id: f"{score:.2f}" for run, score in zip(responses.runs, scores, strict=True)}
    fit = pls_of_runs(responses, "fruity", texts)
    assert fit.samples == 8 and fit.r2 < 0.5


def test_numbered_names_are_grouped_by_product_without_labels():
    names = ["apple 1", "Apple_2", "apple (3)", "pear-1", "pear2", "pear #10"]
    first = run_summary(oil(0))
    runs = [replace(first, id=name, sample=name) for name in names]
    likeliest = next(iter(groupings(runs, {})))
    assert group_names(runs, {}, likeliest) == ["apple"] * 3 + ["pear"] * 3
