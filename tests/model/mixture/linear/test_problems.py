import numpy as np
import pytest
from scipy.optimize import nnls

from olfgui.model.errors import InputError
from olfgui.model.mixture.linear import solver
from olfgui.model.mixture.linear.problems import (
    adapt,
    between_key_frames,
    cancel,
    silencing_mu,
    smell_track,
    steer,
    update_weights,
)
from olfgui.model.progress import Cancelled
from tests.model.mixture.linear.plain import like_the_papers, plain_cancellation, plain_filter


def awkward(seed):
    """Of any shape, with equal rows, a row of zeros, and rows of very different length."""
    random = np.random.default_rng(seed)
    count, width, odors = random.integers([4, 1, 1], [120, 25, 6])
    dictionary = random.normal(size=(count, width)) * random.lognormal(0, 1.5, (count, 1))
    dictionary[1], dictionary[2] = dictionary[0], 0
    return np.abs(dictionary) if seed % 4 == 0 else dictionary, random.normal(size=(odors, width))


@pytest.mark.parametrize("seed", range(12))
def test_cancellation_agrees_with_the_plain_problem(seed):
    dictionary, odors = awkward(seed)
    mu, whites = [0, 0.01, 1, 5][seed // 3], seed % 3 == 1
    found = cancel(dictionary, odors, mu, whites=whites)
    expected = plain_cancellation(dictionary, odors, mu, whites)
    assert found.objective == pytest.approx(expected, rel=1e-6, abs=1e-7)
    left = odors + found.weights.T @ dictionary
    left -= whites * left.mean(axis=1, keepdims=True)
    assert found.weights.min() >= 0 and np.allclose(left, found.residuals)


@pytest.fixture(scope="module")
def large():
    dictionary, odors = like_the_papers(1500, 40, 4)
    return dictionary, odors, 0.01 * silencing_mu(dictionary, odors)


def test_a_large_answer_meets_the_optimality_conditions(large):
    dictionary, _, mu = large
    found = cancel(*large)
    pulls, used = np.maximum(dictionary @ -found.residuals.T, 0), found.used
    assert 5 < len(used) < 80 and np.linalg.norm(pulls, axis=1).max() < mu * 1.001
    directions = found.weights[used] / np.linalg.norm(found.weights[used], axis=1, keepdims=True)
    assert np.allclose(pulls[used], mu * directions, atol=1e-3 * mu)


def test_the_start_the_order_and_the_unit_do_not_matter(large):
    dictionary, odors, mu = large
    expected, earlier = cancel(*large).objective, cancel(dictionary, odors, 3 * mu).weights
    before = earlier.copy()
    assert cancel(*large, start=earlier).objective == pytest.approx(expected, rel=1e-7)
    assert (earlier == before).all()
    assert cancel(dictionary[::-1], odors, mu).objective == pytest.approx(expected, rel=1e-7)
    assert cancel(1e6 * dictionary, 1e-4 * odors, 100 * mu).objective == pytest.approx(
        1e-8 * expected, rel=1e-7
    )


def test_the_cvxpy_problem_takes_over_if_newton_stalls(large, monkeypatch):
    expected = cancel(*large)
    monkeypatch.setattr(solver, "MOST_ROUNDS", 1)
    assert cancel(*large).objective == pytest.approx(expected.objective, rel=1e-6)


def test_the_silencing_mu_is_the_least_that_uses_nothing(large):
    dictionary, odors, _ = large
    top = silencing_mu(dictionary, odors)
    assert [len(cancel(dictionary, odors, top * f).used) for f in (1.001, 0.999)] == [0, 1]
    assert not cancel(dictionary, 0 * odors, 1).weights.any()


@pytest.mark.parametrize("seed", range(4))
def test_filtering_agrees_with_the_plain_problem_even_if_some_materials_are_free(seed):
    dictionary, odors = awkward(seed + 20)
    random = np.random.default_rng(seed)
    costs = random.lognormal(0, 1, len(dictionary)) * (random.random(len(dictionary)) > 0.05)
    target = seed % 2 * random.normal(size=odors.shape[1])
    found = steer(dictionary, odors[0], target, 0.5, costs=costs)
    expected = plain_filter(dictionary, odors[0], target, 0.5, costs)
    assert found.objective == pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_hiding_with_ingredients_agrees_with_the_plain_problem():
    compounds, foods = like_the_papers(60, 20, 1)
    ingredients = np.random.default_rng(0).gamma(0.1, 1, (12, 60)) @ compounds
    expected = plain_filter(ingredients, foods[0], 0, 2.0, np.ones(12))
    assert steer(ingredients, foods[0], 0, 2.0).objective == pytest.approx(expected, rel=1e-6)


def test_bad_input_is_refused_and_work_can_be_stopped(large):
    dictionary, odors, _ = large
    for wrong, mu in ((odors, -1), (odors, np.nan), (odors * np.nan, 1)):
        with pytest.raises(InputError):
            cancel(dictionary, wrong, mu)

    def stop(fraction, activity):
        raise Cancelled

    with pytest.raises(Cancelled):
        cancel(*large, progress=stop)


def test_a_small_step_is_equation_9_as_printed_and_a_large_one_stays_positive():
    random = np.random.default_rng(0)
    dictionary, weights, away = random.normal(size=(6, 9)), random.random(6), random.normal(size=9)
    slope = dictionary @ (away + dictionary.T @ weights) + 0.3
    printed = weights - 2 * 1e-3 * np.diag(weights) @ slope
    assert np.allclose(update_weights(dictionary, weights, away, 0.3, 1e-3), printed)
    assert update_weights(dictionary, weights, away, 0.3, 100).min() > 0


def test_the_adaptive_filter_settles_on_each_odor_in_turn():
    random = np.random.default_rng(1)
    dictionary, odors = random.normal(size=(10, 8)), random.normal(size=(2, 8))
    found = adapt(dictionary, odors.repeat(6, axis=0), 0.2, updates=100)
    for moment, odor in zip((5, 11), odors, strict=True):
        settled = cancel(dictionary, odor[None], 0.2).residuals[0]
        assert np.allclose(found.residuals[moment], settled, atol=0.02)


def test_a_track_is_the_best_plan_for_air_that_lingers():
    random = np.random.default_rng(2)
    dictionary = random.normal(size=(4, 7))
    wanted = between_key_frames(np.array([0.0, 2, 6]), 30 * dictionary[:3])
    assert np.allclose(wanted[[1, 6]], [15 * (dictionary[0] + dictionary[1]), 30 * dictionary[2]])
    decay = np.array([[0.8 ** (t - s) * (s <= t) for s in range(7)] for t in range(7)])
    released, left = nnls(np.kron(decay, dictionary.T), wanted.ravel())
    found = smell_track(dictionary, wanted, 0.8, 0)
    assert found.objective == pytest.approx(left**2, rel=1e-5)
    assert np.allclose(found.weights.T.ravel(), released, atol=0.01)
    assert smell_track(dictionary, wanted, 0.8, 50).weights.sum() < 0.9 * released.sum()
