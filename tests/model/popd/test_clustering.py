from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.popd import ClusteringSettings, ClusteringStudy, analyses, usable_part
from olfgui.model.popd.explain import explain_clustering
from olfgui.model.popd.grid_search import CTS, all_combinations, best_settings, find_best, k_range
from olfgui.model.popd.storage import load_grids, with_grids
from olfgui.model.progress import Cancelled
from olfgui.model.project import Project
from tests import oracles
from tests.tables import families, table_of

FAMILY = np.repeat(range(5), (4, 4, 3, 1, 1))


@pytest.fixture(scope="module")
def study():
    return ClusteringStudy(table_of(families(48)))


def test_each_family_gets_one_center_and_its_other_members_go(study):
    selection = study.select(ClusteringSettings(5))
    assert sorted(FAMILY[list(selection.centers.columns)]) == [0, 1, 2, 3, 4]
    assert set(selection.primary) == set(selection.center_names)
    assert len(selection.redundant) == 8


@pytest.mark.parametrize("regressor", ["ridge", "lasso", "elasticnet"])
def test_a_split_scores_as_with_scikit_learn(study, regressor):
    settings = ClusteringSettings(3, regressor=regressor)
    centers = study.centers(settings)
    expected = oracles.split_scores(
        regressor, study.table.values, centers.columns, study.splits(0)[7]
    )
    np.testing.assert_allclose(study.split_score(settings, centers, 7), expected, atol=2e-3)


def test_estimates_are_provisional_until_the_last_and_then_remembered():
    study, settings = ClusteringStudy(table_of(families(20))), ClusteringSettings(4)
    assert study.cached(settings, 0.8) is None
    *early, last = study.estimates(settings)
    assert [each.splits_done for each in early] == [1, 4, 12]
    assert all(each.provisional for each in early) and not last.provisional
    splits = [study.split_score(settings, last.centers, split) for split in range(30)]
    np.testing.assert_allclose(study.cached(settings, 0.5).r, np.mean(splits, axis=0))
    assert "only 5 test samples" in " ".join(last.notes)


def test_it_says_when_ct_allows_fewer_centers(study):
    selection = study.select(ClusteringSettings(9, ct=0.6))
    assert "CT = 0.6 allows only 5 of the 9 centers" in selection.notes[0]


def test_the_number_of_threads_changes_nothing(monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OLFGUI_THREADS", threads)
        study = ClusteringStudy(table_of(families(24, noise=1.5)))
        results.append(study.select(ClusteringSettings(6, clusterer="gmm")))
    np.testing.assert_array_equal(results[0].r, results[1].r)
    np.testing.assert_array_equal(results[0].centers.frequencies, results[1].centers.frequencies)


def test_impossible_requests_say_what_would_do(study):
    with pytest.raises(NotEnoughData, match="need 14 samples, and there are 8"):
        ClusteringStudy(table_of(families(8)))
    with pytest.raises(InputError, match="from 1 to 12"):
        study.select(ClusteringSettings(13))


def test_cancelled_work_leaves_no_wrong_answer_behind():
    table, settings = table_of(families(20)), ClusteringSettings(4)

    def cancel(fraction, activity):
        if fraction > 0.4:
            raise Cancelled

    study = ClusteringStudy(table)
    with pytest.raises(Cancelled):
        study.select(settings, progress=cancel)
    assert study.cached(settings, 0.8) is None
    np.testing.assert_array_equal(
        study.select(settings).r, ClusteringStudy(table).select(settings).r
    )


def test_the_equation_is_that_of_scikit_learn(study):
    selection = study.select(ClusteringSettings(5))
    column, centers = int(np.flatnonzero(selection.dropped)[0]), sorted(selection.centers.columns)
    explanation = explain_clustering(study, selection, column)
    rows = study.table.values[np.concatenate([study.splits(0)[0].train, study.splits(0)[0].test])]
    peer = oracles.fit("elasticnet", rows[:, centers], rows[:, column], tol=1e-9)
    weights = [dict(explanation.terms).get(f"d{center}", 0) for center in centers]
    np.testing.assert_allclose(weights, peer.coef_, atol=1e-3)
    assert explanation.intercept == pytest.approx(peer.intercept_, abs=0.01)
    assert oracles.pearson(explanation.predicted, explanation.measured) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_the_race_finds_the_cell_that_running_all_finds(seed):
    table = table_of(families(40, seed, sizes=(6, 5, 4, 3, 2, 1, 1), noise=0.8))
    settings = ClusteringSettings(1, regressor="ridge")
    updates = list(find_best(ClusteringStudy(table), [settings]))
    (grid,) = updates[-1]
    assert grid.finished and len(updates) > 3 and (grid.splits == 30).any()

    study = ClusteringStudy(table)
    cells = [replace(settings, k=k, ct=ct) for k in k_range(22) for ct in CTS]
    full = [cell for cell in cells if len(study.centers(cell).columns) == cell.k]
    assert grid.counts[grid.best()] == max(study.select(cell).dropped.sum() for cell in full)
    assert study.select(best_settings([grid])).dropped.sum() == grid.counts[grid.best()]
    most = [max(cell.k for cell in full if cell.ct == ct) for ct in CTS]
    assert grid.most_centers().tolist() == most


def test_stored_grids_return_only_for_the_same_values(study):
    assert len({each.combination for each in all_combinations(ClusteringSettings(1))}) == 6
    grids = deque(find_best(study, [ClusteringSettings(1, regressor="ridge")]), maxlen=1)[0]
    project = with_grids(Project(), "key", grids, study.table)
    np.testing.assert_array_equal(
        load_grids(project, "key", study.table)[0].counts, grids[0].counts
    )
    assert load_grids(project, "key", table_of(families(47))) == []


def test_further_analyses(study):
    settings = ClusteringSettings(5, regressor="ridge")
    *_, stability = analyses.restart_stability(study, settings)
    np.testing.assert_allclose(stability.sum(axis=0), 5)
    *_, coverage = analyses.coverage_against_k(study, settings)
    assert (coverage[:, 1] <= coverage[:, 2]).all() and coverage[-1, 2] == 1
    *_, (ks, r) = analyses.r_against_k(study, settings)
    assert ks == [1, 2, 3, 4, 5]
    np.testing.assert_array_equal(r[-1], study.select(settings).r)


def test_the_atlas_gives_the_reference_values(atlas):
    study = ClusteringStudy(usable_part(atlas.profiles))
    common = {"FRUITY,CITRUS", "FRUITY,OTHER THAN CITRUS", "FLORAL", "FRAGRANT", "ROPE", "LIGHT"}
    common |= {"DISINFECTANT, CARBOLIC", "SHARP, PUNGENT, ACID", "WARM"}
    found = study.select(ClusteringSettings(10, 1.0, regressor="ridge")).center_names
    assert len(common & set(found)) >= 7
    selection = study.select(ClusteringSettings(41, 0.65))
    counts = [selection.at(threshold).dropped.sum() for threshold in (0.7, 0.8, 0.9)]
    np.testing.assert_allclose(counts, [65, 41, 12], atol=4)  # The reference drew other splits.
