import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from olfgui.model.stats import kernel as module
from olfgui.model.stats.kernel import inverse_root, kernel_ridge


def problem(rows=30, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rows, 4))
    kernel = np.exp(-np.linalg.norm(points[:, None] - points, axis=2) / 2)
    return kernel, 5 + points @ rng.normal(size=(4, 3)) + rng.normal(size=(rows, 3))


def oracle(kernel, target, train, test, mean):
    fitted = KernelRidge(0.5, kernel="precomputed")
    fitted.fit(kernel[np.ix_(train, train)] + 1, target[train] - mean)
    return fitted.predict(kernel[np.ix_(test, train)] + 1) + mean


def test_the_root_inverts_across_blocks(monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 7)
    matrix = problem()[0] + np.eye(30)
    root = inverse_root(matrix.copy())
    np.testing.assert_allclose(root.T @ root, np.linalg.inv(matrix), atol=1e-10)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_fit_and_held_out_values_are_those_of_refitting(gaps):
    kernel, targets = problem()
    targets[np.random.default_rng(1).random(targets.shape) < gaps] = np.nan
    found, everyone = kernel_ridge(kernel, targets, 0.5), np.arange(30)
    for column, target in enumerate(targets.T):
        rated, mean = np.flatnonzero(~np.isnan(target)), np.nanmean(target)
        fitted = kernel @ found.weights[:, column] + found.offset[column]
        np.testing.assert_allclose(fitted, oracle(kernel, target, rated, everyone, mean), atol=1e-3)
        left_out = [oracle(kernel, target, rated[rated != row], [row], mean)[0] for row in everyone]
        np.testing.assert_allclose(found.held_out[:, column], left_out, atol=1e-3)


def test_a_true_hint_is_followed_and_a_contrary_one_is_not():
    kernel, targets = problem(200)
    hints = np.random.default_rng(2).normal(size=targets.shape)
    assert kernel_ridge(kernel, targets + 3 * hints, 0.5, hints).slopes == pytest.approx(3, abs=0.4)
    assert not kernel_ridge(kernel, targets - 3 * hints, 0.5, hints).slopes.any()
