import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern, WhiteKernel
from sklearn.linear_model import Ridge

from olfgui.model.popd import validation as validation_module
from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.popd.tabu_search import TabuSearch, move_to
from olfgui.model.popd.validation import CrossValidation
from tests.tables import families

KEPT = np.array([0, 1, 1, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1], dtype=bool)
TARGETS = np.flatnonzero(~KEPT)


def scaled_problem(predictor, new, row):
    ridge = predictor.ridge(KEPT, TARGETS, 99)
    standard = (predictor.to_model_scale(new) - predictor.means) / predictor.units
    x, x_new = (
        part[:, ridge.pool[row]] * ridge.scales[row] for part in (predictor.standard, standard)
    )
    target = TARGETS[row]

    def to_ratings(y):
        return predictor.to_ratings(y * predictor.units[target] + predictor.means[target])

    return x, predictor.standard[:, target], x_new, ridge.noise[row], to_ratings


@pytest.mark.parametrize("power", [1, 3])
def test_predictions_are_those_of_a_gaussian_process(power):
    values = families(50, noise=0.5).clip(0) ** power
    predictor, new = DescriptorPredictor(values[:40]), values[40:]
    assert predictor.in_square_roots == (power == 3)
    predicted, (_, spread) = (
        predictor.predict(new, KEPT, TARGETS),
        predictor.distribution(new, KEPT, TARGETS),
    )
    for row, target in enumerate(TARGETS):
        x, y, x_new, noise, to_ratings = scaled_problem(predictor, new, row)
        kernel = DotProduct(1e-9) + 2 * Matern(2, nu=0.5) + WhiteKernel(noise)
        process = GaussianProcessRegressor(kernel, optimizer=None).fit(x, y)
        center, deviation = process.predict(x_new, return_std=True)
        np.testing.assert_allclose(predicted[:, row], to_ratings(center), rtol=1e-3)
        np.testing.assert_allclose(
            spread[:, row], deviation * predictor.deviations[target], rtol=1e-3
        )


def test_a_large_table_gets_the_ridge_regression():
    values = families(420)
    predictor = DescriptorPredictor(values[:400])
    x, y, x_new, noise, to_ratings = scaled_problem(predictor, values[400:], 1)
    expected = to_ratings(Ridge(noise).fit(x, y).predict(x_new))
    np.testing.assert_allclose(predictor.predict(values[400:], KEPT, TARGETS)[:, 1], expected)


def test_closed_form_leave_one_out_equals_refitting():
    values = families(25)
    predictor = DescriptorPredictor(values)
    x, y, _, noise, to_ratings = scaled_problem(predictor, values, 0)
    refitted = [
        Ridge(noise).fit(np.delete(x, i, 0), np.delete(y, i)).predict(x[[i]]) for i in range(25)
    ]
    found = predictor.to_ratings(predictor.leave_one_out(KEPT, TARGETS, 99)[:, 0])
    np.testing.assert_allclose(found, to_ratings(np.ravel(refitted)))


def test_dropped_columns_of_new_ratings_are_never_looked_at():
    values = families(30)
    predictor, blanked = DescriptorPredictor(values[:20]), np.where(KEPT, values[20:], np.nan)
    seen, unseen = (predictor.predict(new, KEPT, TARGETS) for new in (values[20:], blanked))
    np.testing.assert_array_equal(seen, unseen)


@pytest.mark.parametrize("seed", range(4))
def test_sweeps_reach_what_solving_afresh_gives(seed):
    rng, search = np.random.default_rng(seed), TabuSearch(families(60, seed), 0)
    state, everything = search._state(), np.ones(13, dtype=bool)
    for _ in range(20):
        dropped = rng.random(13) < 0.4
        move_to(state, dropped, everything)
    ridge = search.predictor.ridge(everything, np.arange(13), 13)
    for target, x in enumerate(ridge.scaled(search.predictor.standard)):
        x, y = x[:, ~dropped[ridge.pool[target]]], search.predictor.standard[:, target]
        fitted = Ridge(ridge.noise[target]).fit(x, y).predict(x)
        assert state.unexplained[target] == pytest.approx(1 - fitted @ y / (y @ y), abs=1e-8)


def test_a_small_study_leaves_one_product_out():
    values = families(12, noise=0.8)
    held_out = CrossValidation(values, np.arange(12), 0).run(KEPT, TARGETS)
    predicted = np.vstack(
        [
            DescriptorPredictor(np.delete(values, i, 0)).predict(values[[i]], KEPT, TARGETS)
            for i in range(12)
        ]
    )
    predicted -= [DescriptorPredictor(np.delete(values, i, 0)).baseline(TARGETS) for i in range(12)]
    peer = pearsonr(predicted, values[:, TARGETS], axis=0)
    np.testing.assert_allclose(held_out.r, peer.statistic, atol=1e-6)
    np.testing.assert_allclose(held_out.intervals(0.95), peer.confidence_interval(0.95), atol=1e-6)


def test_a_prediction_that_knows_nothing_scores_zero():
    nothing = np.zeros(13, dtype=bool)
    assert (
        CrossValidation(families(10), np.arange(10), 0).run(nothing, TARGETS).r.tolist() == [0] * 4
    )


def test_a_large_study_averages_r_over_quarters():
    values = families(120, noise=1.2)
    validation = CrossValidation(values, np.arange(120), 0)
    held_out, predicted = validation.run(KEPT, TARGETS), validation.predictions(KEPT, TARGETS)
    quarters = [np.random.default_rng(seed).permutation(120)[:30] for seed in range(400)]
    each = [pearsonr(predicted[q], values[q][:, TARGETS], axis=0).statistic for q in quarters]
    np.testing.assert_allclose(held_out.r, np.mean(each, axis=0), atol=0.025)


@pytest.mark.parametrize("products", [10, 40, 120])
def test_rows_of_one_product_never_predict_each_other(products, monkeypatch):
    values, groups = families(2 * products), np.arange(2 * products) // 2
    values[:, 0] = groups
    met = []

    class Watching(DescriptorPredictor):
        def predict(self, new, kept, targets):
            met.append(set(self.training[:, 0]) & set(self.to_model_scale(new)[:, 0]))
            return super().predict(new, kept, targets)

    monkeypatch.setattr(validation_module, "DescriptorPredictor", Watching)
    CrossValidation(values, groups, 0).run(KEPT, TARGETS)
    assert len(met) >= 10 and not any(met)
