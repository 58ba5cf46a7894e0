import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.overview import clustered_order, pairwise_correlations, sparsity
from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile
from tests.tables import dataset_of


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


def test_a_very_large_tag_set_stays_in_bytes(tmp_path):
    tags = (np.random.default_rng(0).random((2100, 3001)) < 0.01).astype(np.uint8)
    ProjectFile.create(tmp_path / "p.olfgui", Project().with_dataset(dataset_of(tags))).close()
    with ProjectFile.open(tmp_path / "p.olfgui") as file:
        (values,) = (dataset.profiles.values for dataset in file.project.datasets.values())
    assert values.dtype == np.uint8
    np.testing.assert_allclose(sparsity(values).per_descriptor, 1 - tags.mean(axis=0))
    with pytest.raises(InputError, match="up to 3,000 descriptors"):
        pairwise_correlations(values)
