import numpy as np
import pytest

from olfgui.model.stats.additive import AdditiveDesign


@pytest.mark.parametrize("problems", [1, 5], ids=["iterated", "inverted"])
@pytest.mark.parametrize("filled", [0.03, 0.15, 0.9], ids=["in pieces", "sparse", "dense"])
@pytest.mark.parametrize("shape", [(30, 45), (45, 30)])
def test_fitted_values_and_rank_are_those_of_weighted_least_squares(shape, filled, problems):
    random = np.random.default_rng(0)
    rows, columns = np.nonzero(random.random(shape) < filled)
    weights = random.integers(0, 4, len(rows)).astype(float)
    values = random.normal(size=(len(rows), problems))
    in_row, in_column = np.eye(shape[0])[rows], np.eye(shape[1])[columns]
    design = AdditiveDesign(rows, columns, weights, shape)
    totals = weights[:, None] * values
    by_row, by_column = design.solve(in_row.T @ totals, in_column.T @ totals)

    roots = np.sqrt(weights)[:, None]
    matrix = roots * np.hstack([in_row, in_column])
    effects, _, rank, _ = np.linalg.lstsq(matrix, roots * values)
    fitted = roots * (by_row[rows] + by_column[columns])
    np.testing.assert_allclose(fitted, matrix @ effects, atol=1e-9)
    assert design.rank == rank


def test_a_table_with_no_weight_has_no_effects():
    design = AdditiveDesign(np.arange(2), np.arange(2), np.zeros(2), (2, 2))
    assert design.rank == 0
    assert not np.any(design.solve(np.zeros((2, 1)), np.zeros((2, 1))))
