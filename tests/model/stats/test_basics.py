import threading

import numpy as np
import pytest

from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import column_correlations, correlation_matrix
from olfgui.model.stats.splits import group_codes, group_folds, quarter_splits


def test_correlations_match_numpy():
    first, second = np.random.default_rng(0).normal(size=(2, 30, 4))
    expected = np.corrcoef(first.T, second.T)
    np.testing.assert_allclose(correlation_matrix(first), expected[:4, :4])
    np.testing.assert_allclose(column_correlations(first, second), np.diag(expected[:4, 4:]))


def test_a_constant_prediction_scores_zero():
    measured = np.arange(7.0)[:, None]
    assert column_correlations(np.full((7, 1), 0.1), measured) == [0]


def test_quarter_splits_part_the_rows_three_to_one():
    splits = quarter_splits(144, 30, seed=0)
    assert len({frozenset(split.test) for split in splits}) == 30
    for split in splits:
        assert len(split.test) == 36
        assert sorted([*split.train, *split.test]) == list(range(144))


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_an_identity_on_one_side(seed):
    rng = np.random.default_rng(seed)
    identities = rng.choice(["a", "b", "c", "d", "", ""], 25)
    folds = group_folds(group_codes(identities.tolist(), 25), 4, rng)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(25))
    for fold in folds:
        assert set(identities[fold.train]) & set(identities[fold.test]) <= {""}


def test_unknown_identities_are_each_their_own():
    assert group_codes(["", "x", "", "x"], 4).tolist() == [0, 1, 2, 1]


def test_parallel_work_keeps_its_order_and_may_nest():
    rows = in_parallel(lambda row: list(in_parallel(lambda at: row * at, range(3))), range(20))
    assert list(rows) == [[0, row, 2 * row] for row in range(20)]


def test_parallel_work_stops_with_its_reader(monkeypatch):
    monkeypatch.setenv("OLFGUI_THREADS", "2")
    started, lock = [], threading.Lock()

    def work(item):
        with lock:
            started.append(item)

    results = in_parallel(work, range(1000))
    next(results)
    results.close()
    assert 1 <= len(started) <= 4
