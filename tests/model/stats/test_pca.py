import numpy as np
import pytest
from sklearn.decomposition import PCA

from olfgui.model.stats.pca import principal_components


@pytest.mark.parametrize("shape", [(30, 6), (5, 40)])
def test_matches_scikit_learn(shape):
    matrix = np.random.default_rng(0).normal(5, 2, shape)
    oracle = PCA(3, svd_solver="full").fit(matrix)
    found = principal_components(matrix, 3)
    np.testing.assert_allclose(found.loadings, oracle.components_.T, atol=1e-10)
    np.testing.assert_allclose(found.scores, oracle.transform(matrix), atol=1e-10)
    np.testing.assert_allclose(found.explained, oracle.explained_variance_ratio_)


@pytest.mark.parametrize("seed", range(10))
def test_row_order_does_not_flip_tied_loadings(seed):
    random = np.random.default_rng(seed)
    column = random.normal(size=9)
    matrix = np.column_stack([column, 3 - column])
    found = principal_components(random.permutation(matrix), 1)
    np.testing.assert_allclose(found.loadings[:, 0], [0.5**0.5, -(0.5**0.5)])


def test_components_beyond_the_rank_are_zero():
    found = principal_components(np.array([[0.1, 0.2, 0.7], [0.3, 0.9, 0.1]]), 4)
    np.testing.assert_allclose(found.explained, [1, 0, 0, 0])
    assert not found.scores[:, 1:].any()
    assert not principal_components(np.full((3, 2), 0.1), 2).explained.any()


def test_a_blank_counts_as_the_mean_of_its_column():
    blank = np.array([[1, 2, np.nan], [np.nan, 5, np.nan], [3, 1, np.nan]])
    filled = np.array([[1, 2, 0], [2, 5, 0], [3, 1, 0.0]])
    np.testing.assert_allclose(
        principal_components(blank, 2).scores, principal_components(filled, 2).scores
    )
