import runpy
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge

from olfgui.model.stats import descent
from olfgui.model.stats.penalized import ridge_path, tuned_elastic_net, tuned_ridge
from olfgui.model.stats.splits import consecutive_folds
from tests import oracles

RATIOS = [0.1, 0.2, 0.5, 0.7, 0.9]


def problem(seed, samples=45, predictors=7, targets=5):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(samples, predictors)) + rng.normal(size=(samples, 1))
    x *= rng.uniform(0.3, 8, predictors)
    weights = rng.normal(size=(predictors, targets)) * (rng.random((predictors, targets)) < 0.4)
    return x, 3 + x @ weights + rng.normal(size=(samples, targets)) * rng.uniform(0.5, 6, targets)


def fit(regressor, x, y):
    folds = consecutive_folds(len(x), 10)
    if regressor == "ridge":
        return tuned_ridge(x, y, oracles.ALPHAS, folds)
    if regressor == "lasso":
        return tuned_elastic_net(x, y, [*oracles.ALPHAS, 200, 400], [1.0], folds)
    return tuned_elastic_net(x, y, oracles.ALPHAS, RATIOS, folds)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("regressor", ["ridge", "lasso", "elasticnet"])
def test_tuned_fit_predicts_as_scikit_learn_does(regressor, seed):
    x, y = problem(seed)
    options = {} if regressor == "ridge" else {"tol": 1e-9, "max_iter": 20_000}
    predicted = fit(regressor, x, y).predict(x)
    for target, column in enumerate(y.T):
        expected = oracles.fit(regressor, x, column, **options).predict(x)
        np.testing.assert_allclose(predicted[:, target], expected, atol=2e-3 * column.std())


@pytest.mark.parametrize(("alpha", "ratio"), [(0.03, 0.9), (0.3, 0.5), (1.0, 1.0)])
def test_objective_is_the_minimum_with_more_predictors_than_samples(alpha, ratio):
    x, y = problem(4, samples=20, predictors=30, targets=3)

    def objective(weights, intercept, column):
        loss = np.mean((column - x @ weights - intercept) ** 2) / 2
        return loss + alpha * (ratio * np.abs(weights).sum() + (1 - ratio) * weights @ weights / 2)

    ours = tuned_elastic_net(x, y, [alpha], [ratio], consecutive_folds(20, 5))
    for target, column in enumerate(y.T):
        peer = ElasticNet(alpha, l1_ratio=ratio, tol=1e-10, max_iter=500_000).fit(x, column)
        reached = objective(ours.weights[:, target], ours.intercepts[target], column)
        assert reached == pytest.approx(objective(peer.coef_, peer.intercept_, column), rel=2e-3)


@pytest.mark.parametrize("regressor", ["ridge", "lasso", "elasticnet"])
def test_constant_columns_get_no_weight(regressor):
    x, y = problem(0)
    x[:, 2], y[:, 1] = 0.1, 7.0
    model = fit(regressor, x, y)
    np.testing.assert_allclose(model.weights[2], 0, atol=1e-9)
    np.testing.assert_allclose(model.predict(x)[:, 1], 7)


def test_a_target_is_fitted_alike_among_hundreds():
    x, y = problem(1, targets=230)
    together, alone = fit("elasticnet", x, y), fit("elasticnet", x, y[:, -1:])
    np.testing.assert_allclose(together.predict(x)[:, -1:], alone.predict(x), atol=1e-2)


@pytest.mark.parametrize("predictors", [7, 60])
def test_the_ridge_path_has_scikit_learns_weights(predictors):
    (x, y), penalties = problem(2, predictors=predictors), np.array([0.01, 1, 100])
    expected = np.array([Ridge(each, fit_intercept=False).fit(x, y).coef_.T for each in penalties])
    np.testing.assert_allclose(ridge_path(x.T @ x, x.T @ y, penalties), expected, atol=1e-6)
    predicted = ridge_path(x.T @ x, x.T @ y, penalties, x[:3])
    np.testing.assert_allclose(predicted, x[:3] @ expected, atol=1e-6)


@pytest.mark.parametrize(
    ("sound", "broken"),
    [("import cgutils", "import moved as cgutils"), ("builder.fadd", "builder.fsub")],
    ids=["does not compile", "computes wrongly"],
)
def test_the_elastic_net_does_without_its_llvm_code(sound, broken, tmp_path, monkeypatch):
    x, y = problem(0)
    expected = fit("elasticnet", x, y).predict(x)
    source = Path(descent.__file__).read_text(encoding="utf-8")
    (tmp_path / "twin.py").write_text(source.replace(sound, broken), encoding="utf-8")
    monkeypatch.setitem(sys.modules, "twin", ModuleType("twin"))
    twin = runpy.run_path(str(tmp_path / "twin.py"), run_name="twin")
    monkeypatch.setattr(descent, "descend", twin["descend"])
    np.testing.assert_allclose(fit("elasticnet", x, y).predict(x), expected, atol=1e-3)
    assert not twin["llvm_product_works"]()
