from dataclasses import replace

import numpy as np
import pytest

from olfgui.model import popd
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.popd import OptimizedSettings, OptimizedStudy
from olfgui.model.popd.chance import CHANCE_LIMIT, links_against_chance, products_needed
from olfgui.model.popd.descriptor_map import descriptor_map
from olfgui.model.popd.explain import explain_optimized
from olfgui.model.popd.iso import compare_with_iso
from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.stats.splits import quarter_splits
from tests import oracles
from tests.tables import dataset_of, families, table_of

FAMILY = np.repeat(range(5), (4, 4, 3, 1, 1))
NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "sparse": lambda rng, shape: (rng.exponential(3, shape) * (rng.random(shape) < 0.3)).round(1),
}


def select(values, **settings):
    return OptimizedStudy(table_of(values)).select(OptimizedSettings(**settings))


@pytest.fixture(scope="module")
def study():
    return OptimizedStudy(table_of(families(36)))


def test_one_of_each_family_stays(study):
    first, last = study.estimates(OptimizedSettings(threshold=0.85))
    assert first.provisional and not last.provisional
    assert sorted(FAMILY[~last.dropped]) == [0, 1, 2, 3, 4]
    assert (last.r[last.dropped] >= 0.85).all()
    assert ((last.low < last.r) & (last.r < last.high)).all()


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize(("shape", "seeds"), [((8, 20), 60), ((14, 40), 20), ((60, 60), 2)])
def test_noise_gives_nothing_to_drop(kind, shape, seeds):
    tables = (NOISE[kind](np.random.default_rng(seed), shape) for seed in range(seeds))
    assert np.mean([select(values).dropped.any() for values in tables]) <= 0.05


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("products", [8, 12])
def test_planted_near_duplicates_are_found_in_a_small_study(products, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(5, 1.5, (products, 20))
    values[:, 17:] = values[:, :3] + rng.normal(0, 0.08, (products, 3))
    dropped = select(values).dropped
    assert (dropped[:3] != dropped[17:]).all() and dropped.sum() == 3


def test_a_sum_of_many_is_found_though_no_pair_is_close():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(90, 16))
    values[:, 0] = values[:, 1:11].sum(axis=1) + rng.normal(0, 0.2, 90)
    dropped = select(values).dropped
    assert dropped.sum() == 1 and dropped[:11].any()


def test_repeated_rows_of_a_product_are_no_evidence():
    values = np.random.default_rng(1).normal(size=(8, 20)).repeat(5, axis=0)
    table = table_of(values, identities=[f"molecule {row // 5}" for row in range(40)])
    selection = OptimizedStudy(table).select()
    assert not selection.dropped.any()
    assert "with 8 products" in selection.notes[-1]


def test_chances_are_no_smaller_than_they_should_be():
    tables = np.random.default_rng(0).lognormal(size=(200, 9, 8))
    least = [links_against_chance(values, np.arange(9), 0).chance.min() for values in tables]
    assert 0.05 < np.mean(np.array(least) <= 0.2) < 0.26


def test_twins_do_not_prove_each_other_once_both_are_gone():
    values = families(10, sizes=(2, 1, 1, 1, 1, 1), noise=0.05)
    links = links_against_chance(values, np.arange(10), 0)
    assert links.proven(np.arange(7) != 0)[0]
    assert not links.proven(np.arange(7) > 1)[:2].any()


def test_the_products_said_to_be_needed_are_about_enough():
    needed, found = products_needed(0.9, 20), []
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=(needed, 20))
        values[:, 1] = 0.9 * values[:, 0] + 0.19**0.5 * values[:, 1]
        found.append(links_against_chance(values, np.arange(needed), 0).chance[0] <= CHANCE_LIMIT)
    assert 0.6 <= np.mean(found) <= 0.95


@pytest.mark.parametrize("count", [0, 1, 8, 12])
def test_a_count_is_met_whatever_the_threshold(study, count):
    selection = study.select(OptimizedSettings(threshold=1.0, count=count))
    assert selection.dropped.sum() == count
    assert count > 8 or len(set(FAMILY[~selection.dropped])) == 5


def test_dropping_noise_by_count_warns_and_expects_nothing():
    selection = select(np.random.default_rng(3).normal(size=(16, 30)), count=5)
    assert "may be chance" in selection.notes[0]
    assert popd.expectation(selection).r < 0.3


def test_pins_hold_and_show_their_cost(study):
    plain = study.select()
    keep, drop = frozenset(["d0", "d1", "d2"]), frozenset(["d12"])
    pinned = study.select(OptimizedSettings(must_keep=keep, must_drop=drop))
    assert pinned.unpinned is plain
    assert keep <= set(pinned.primary) and {"d3", "d12"} <= set(pinned.redundant)
    assert len(pinned.redundant) == len(plain.redundant) - 2 + 1
    idle = study.select(OptimizedSettings(must_keep=frozenset(["d11"])))
    assert idle.redundant == plain.redundant


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"count": 13}, "from 0 to 12"),
        ({"threshold": 0}, "above 0"),
        ({"must_keep": frozenset(["rose"])}, "No descriptor has the name: rose"),
        ({"must_keep": frozenset(["d1"]), "must_drop": frozenset(["d1"])}, "both"),
        ({"must_drop": frozenset(f"d{column}" for column in range(13))}, "at least one"),
    ],
)
def test_impossible_requests_name_their_cause(study, settings, cause):
    with pytest.raises(InputError, match=cause):
        study.select(OptimizedSettings(**settings))


def test_too_few_products():
    with pytest.raises(NotEnoughData, match="3 products"):
        select(families(3))


def test_blank_and_constant_descriptors_stay_and_are_named():
    values = families(20)
    values[:, 1], values[3:9, 2], values[5] = 4.0, np.nan, np.nan
    selection = select(values)
    assert {"d1", "d2"} <= set(selection.primary)
    assert len(selection.primary) + len(selection.redundant) == 13
    assert [note.rpartition(": ")[2] for note in selection.notes[:3]] == ["s5.", "d2.", "d1."]


def test_an_answer_depends_on_neither_threads_nor_earlier_questions(monkeypatch):
    table = table_of(families(40, noise=0.9))
    monkeypatch.setenv("OLFGUI_THREADS", "1")
    fresh = OptimizedStudy(table).select()
    monkeypatch.setenv("OLFGUI_THREADS", "3")
    used = OptimizedStudy(table)
    used.select(OptimizedSettings(threshold=0.6))
    np.testing.assert_array_equal(used.select().r, fresh.r)


@pytest.mark.parametrize(("products", "count"), [(16, 6), (16, 11), (110, 6)])
def test_the_nested_estimate_is_what_new_products_give(products, count):
    gaps = []
    for seed in range(8 if products == 16 else 3):
        values = families(products + 600, seed, noise=0.8)
        known, new = values[:products], values[products:]
        selection = select(known, count=count)
        targets = np.flatnonzero(selection.dropped)
        predicted = DescriptorPredictor(known).predict(new, ~selection.dropped, targets)
        actual = np.mean(list(map(oracles.pearson, predicted.T, new[:, targets].T, strict=False)))
        gaps.append(popd.expectation(selection).r - actual)
    assert abs(np.mean(gaps)) < (0.08 if products == 16 else 0.03)


def test_stability_and_the_curve(study):
    selection = study.select()
    stability = popd.expectation(selection).stability
    assert stability.sum() == pytest.approx(8) and not stability[11:].any()
    *_, curve = popd.accuracy_curve(study.table, selection.settings)
    r = dict(zip(curve.counts.tolist(), curve.r, strict=True))
    assert r[1] > 0.95 and r[8] > 0.95 and r[12] < 0.6


def test_an_explanation_names_the_family(study):
    selection = study.select()
    column = int(np.flatnonzero(selection.dropped)[0])
    (partner,) = np.flatnonzero((FAMILY[column] == FAMILY) & ~selection.dropped)
    explanation = explain_optimized(study, selection, column)
    assert explanation.terms[0] == (f"d{partner}", pytest.approx(1, abs=0.1))
    assert explanation.exchanges[0] == (f"d{partner}", pytest.approx(0.99, abs=0.015))
    scale = np.sqrt if explanation.in_square_roots else np.array
    columns = dict(zip(study.table.descriptors, scale(study.table.values).T, strict=True))
    by_equation = explanation.intercept + sum(w * columns[name] for name, w in explanation.terms)
    np.testing.assert_allclose(by_equation, columns[explanation.name], rtol=0.3)


def test_iso_ranking_by_hand():
    values = np.array([[0, 10, 2], [0, 10, 4], [0, 5, 0], [8, 5, 2], [0, 10, 2.0]])
    dataset = dataset_of(values)
    iso = compare_with_iso(dataset, select(values, count=1))
    np.testing.assert_allclose(iso.frequency, [0.2, 1, 0.8])
    np.testing.assert_allclose(iso.intensity, [0.16, 0.8, 0.2])
    np.testing.assert_allclose(iso.geometric_mean, np.sqrt([0.032, 0.8, 0.16]))
    assert iso.dropped.tolist() == [True, False, False]


def test_the_map_puts_a_family_together():
    points = descriptor_map(families(40, sizes=(5, 5, 5, 5), noise=0.6))
    gaps = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(20)
    assert (gaps.argmin(axis=1) // 5 == np.arange(20) // 5).all()


def test_on_the_atlas_it_drops_more_than_the_paper_and_that_holds_on_unseen_splits(atlas):
    table = popd.usable_part(replace(atlas.profiles, identities=()))
    dropped = OptimizedStudy(table).select().dropped
    scores = []
    for split in quarter_splits(144, 30, seed=2024):
        test, predictor = table.values[split.test], DescriptorPredictor(table.values[split.train])
        predicted = predictor.predict(test, ~dropped, np.flatnonzero(dropped))
        scores.append(list(map(oracles.pearson, predicted.T, test[:, dropped].T, strict=False)))
    assert (np.mean(scores, axis=0) >= 0.8).sum() >= 57


def test_a_word_pinned_to_keep_never_shortens_the_ballot():
    study = OptimizedStudy(table_of(families(40, sizes=(5, 4, 4, 3, 2), noise=1.0)))
    plain = study.select()
    assert plain.redundant
    for name in plain.redundant[:3]:
        pinned = study.select(OptimizedSettings(must_keep=frozenset({name})))
        assert name in pinned.primary and len(pinned.primary) >= len(plain.primary)
