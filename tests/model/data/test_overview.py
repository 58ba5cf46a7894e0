import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.overview import clustered_order, pairwise_correlations, sparsity


def test_sparsity_by_hand():
    zeros = sparsity(np.array([[0, 1, 0], [0, 2, np.nan]]))
    np.testing.assert_allclose(zeros.per_sample, [2 / 3, 1 / 2])
    np.testing.assert_allclose(zeros.per_descriptor, [1, 0, 1])
    assert zeros.overall == 3 / 5


@pytest.mark.parametrize("seed", range(3))
def test_correlations_with_blanks_match_pandas_and_cluster(seed):
    rng = np.random.default_rng(seed)
    values = np.tile(rng.normal(size=(30, 3)), 3) + rng.normal(0, 0.3, (30, 9))
    values = np.column_stack(
        [np.where(rng.random((30, 9)) < 0.1, np.nan, values), np.full(30, 0.1)]
    )
    correlations = pairwise_correlations(values)
    np.testing.assert_allclose(correlations, pd.DataFrame(values).corr())
    families = clustered_order(correlations[:9, :9]) % 3
    assert np.count_nonzero(np.diff(families)) == 2
