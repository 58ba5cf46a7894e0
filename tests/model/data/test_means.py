import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from olfgui.model.data.means import adjusted_means
from olfgui.model.data.ratings import Factor, Ratings


def factor(codes):
    return Factor(tuple(map(str, range(max(codes) + 1))), np.array(codes))


def ratings_of(samples, assessors, values):
    values = np.array(values, dtype=float).reshape(len(samples), -1)
    names = tuple(f"d{column}" for column in range(values.shape[1]))
    return Ratings("ratings", factor(samples), names, values, assessors and factor(assessors))


def means_of(samples, assessors, values):
    return adjusted_means(ratings_of(list(samples), assessors and list(assessors), values)).values


@pytest.mark.parametrize("seed", range(5))
def test_unbalanced_means_are_the_least_squares_means_of_statsmodels(seed):
    rng = np.random.default_rng(seed)
    samples, assessors, _ = np.indices((6, 9, 2)).reshape(3, -1)
    values = rng.normal(size=(108, 3)) + samples[:, None] + 2 * rng.normal(size=(9, 3))[assessors]
    values[rng.random(values.shape) < 0.4] = np.nan
    means = means_of(samples, assessors.tolist(), values)
    for column in range(3):
        rows = pd.DataFrame({"s": samples, "a": assessors, "y": values[:, column]}).dropna()
        cells = rows.groupby(["s", "a"], as_index=False).mean()
        everyone = pd.merge(cells[["s"]].drop_duplicates(), cells[["a"]].drop_duplicates(), "cross")
        fitted = smf.ols("y ~ C(s) + C(a)", cells).fit().predict(everyone)
        np.testing.assert_allclose(means[:, column], fitted.groupby(everyone.s).mean(), atol=1e-9)


def test_balanced_means_are_plain_means():
    samples, assessors, _ = np.indices((4, 5, 3)).reshape(3, -1)
    values = np.random.default_rng(0).random((60, 2))
    expected = values.reshape(4, 15, 2).mean(axis=1)
    np.testing.assert_allclose(means_of(samples, assessors.tolist(), values), expected)
    np.testing.assert_allclose(means_of(samples, None, values), expected)


def test_a_missing_generous_assessor_does_not_lower_a_sample():
    np.testing.assert_allclose(means_of([0, 0, 1], [0, 1, 0], [2, 8, 2]), [[5], [5]])


def test_consumers_who_see_one_product_each_give_plain_means():
    means = means_of([0, 0, 1, 1, 1], [0, 1, 2, 3, 4], [1, 3, 5, 6, 10])
    np.testing.assert_allclose(means, [[2], [7]])


def test_means_stay_on_the_scale_and_unrated_samples_stay_blank():
    means = means_of([0, 0, 1, 2], [0, 1, 1, 0], [0, 10, 0, np.nan])
    np.testing.assert_allclose(means, [[5], [0], [np.nan]])
    assert np.isnan(means_of([0, 1], [0, 1], [np.nan, np.nan])).all()


def test_a_chain_of_thousands_of_samples_recovers_their_effects():
    rng = np.random.default_rng(1)
    assessors = np.repeat(np.arange(2999), 2)
    samples = assessors + np.tile([0, 1], 2999)
    effects, leniency = rng.random(3000), 5 * rng.normal(size=2999)
    means = means_of(samples, assessors.tolist(), effects[samples] + leniency[assessors])
    np.testing.assert_allclose(means[:, 0], effects + leniency.mean(), atol=1e-6)


def test_importing_loads_no_heavy_library():
    check = "import sys, olfgui.model.data.means; print({'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
