from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from olfgui.model.data.ratings import Profiles
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel import (
    caveats,
    check_panel,
    headline,
    map_headline,
    product_map,
    profile_plot,
    tucker1,
)
from olfgui.model.panel.profiles import spider_profiles
from tests.model.panel.panels import (
    as_ticks,
    blanked,
    incomplete,
    long_table,
    ratings_from,
    simulate,
)


def cell_means(ratings, assessors=12, products=8):
    return ratings.values.reshape(assessors, products, 2, -1).mean(axis=2)


def within(ellipses, offsets):
    return np.einsum("p...i,pij,p...j->p...", offsets, np.linalg.inv(ellipses), offsets)


def test_the_map_is_the_pca_of_the_means():
    ratings, _ = simulate(0)
    result, oracle = product_map(ratings), PCA(2)
    scores = oracle.fit_transform(cell_means(ratings).mean(axis=0))
    np.testing.assert_allclose(result.scores, scores)
    np.testing.assert_allclose(result.loadings, oracle.components_.T)
    np.testing.assert_allclose(within(result.ellipses, result.outlines() - scores[:, None]), 1)


def test_ellipses_of_clear_differences_are_hotellings():
    ratings, truth = simulate(0, signal=50)
    calm = simulate(0, signal=0)[0].values + truth[ratings.samples.codes]
    ratings = replace(ratings, values=calm)
    result, means = product_map(ratings), cell_means(ratings)
    points = (means - means.mean(axis=1, keepdims=True)) @ result.loadings
    for product, ellipse in enumerate(result.ellipses):
        expected = np.cov(points[:, product].T) / 12 * 2 * 11 / 10 * stats.f.ppf(0.95, 2, 10)
        np.testing.assert_allclose(ellipse, expected, atol=0.15 * expected.max())


@pytest.mark.parametrize(
    ("design", "each"),
    [
        ({}, 8),
        ({"assessors": 5}, 8),
        ({"signal": 0, "halo": 0, "descriptors": 30}, 8),
        ({"assessors": 60, "replicates": 1}, 3),
    ],
)
def test_ellipses_cover_the_truth(design, each):
    covered = []
    for seed in range(60):
        ratings, truth = simulate(seed, **design)
        result = product_map(incomplete(ratings, each, seed))
        offsets = (truth - truth.mean(axis=0)) @ result.loadings - result.scores
        covered.append(within(result.ellipses, offsets) <= 1)
    assert 0.925 < np.mean(covered) < 0.985


def test_the_seed_decides_the_ellipses():
    ratings, _ = simulate(0)
    first, again, other = (product_map(ratings, seed).ellipses for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_without_assessors_there_is_the_map_alone():
    result = product_map(replace(simulate(0)[0], kind="profiles", assessors=None))
    assert result.ellipses is None and np.isnan(result.outlines()).all()
    assert np.isfinite(result.scores).all() and result.notes


def test_a_product_with_few_raters_has_no_ellipse_and_one_with_none_no_place():
    ratings, _ = simulate(0)
    product, assessor = ratings.samples.codes, ratings.assessors.codes
    result = product_map(blanked(ratings, (product == 0) | ((product == 1) & (assessor > 1))))
    assert np.isnan(result.scores[:, 0]).tolist() == [True] + [False] * 7
    assert np.isnan(result.outlines()[:, 0, 0]).tolist() == [True] * 2 + [False] * 6
    assert len(result.notes) == 2


def test_tucker_correlations_match_scikit_learn():
    ratings, _ = simulate(0)
    means, result = cell_means(ratings), tucker1(ratings)
    scores = PCA(2, svd_solver="full").fit_transform(np.hstack(list(means)))
    np.testing.assert_allclose(result.scores, scores)
    for assessor, own in enumerate(means):
        expected = np.corrcoef(own.T, scores.T)[:10, 10:]
        np.testing.assert_allclose(result.correlations[assessor], expected)


def test_tucker_with_blanks_stays_in_the_circle():
    ratings = incomplete(simulate(0)[0], 4, seed=0)
    ratings.values[:, 0] = ratings.values[:, 0] * 0 + 0.1
    correlations = tucker1(ratings).correlations
    assert np.isnan(correlations[:, 0]).all()
    assert (np.linalg.norm(correlations[:, 1:], axis=-1) <= 1 + 1e-9).all()


def test_profile_plot_rises_with_the_consensus():
    ratings = blanked(simulate(0)[0], np.s_[:2, 3])
    plot = profile_plot(ratings, "d3")
    expected = long_table(ratings, 3).pivot_table("y", "assessor", "product")
    np.testing.assert_allclose(plot.means, expected[[int(name[1:]) for name in plot.products]])
    assert (np.diff(plot.consensus) >= 0).all()
    assert np.corrcoef(plot.consensus, np.nanmean(plot.means, axis=0))[0, 1] > 0.99


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_small_ragged_panels_give_an_answer_or_say_why_not(seed):
    random = np.random.default_rng(seed)
    ratings, _ = simulate(seed, *random.integers(2, 7, 2), *random.integers(1, 4, 2))
    ratings = as_ticks(ratings) if seed % 2 else replace(ratings, values=ratings.values.round())
    ratings = blanked(ratings, random.random(ratings.values.shape) < random.choice([0, 0.5, 0.9]))
    check = check_panel(ratings)
    labels = {name: name for name in check.assessors}
    assert headline(check, labels) and isinstance(caveats(check, labels), list)
    assert np.isnan(check.p).tolist() == [bool(reason) for reason in check.reasons]
    assert not np.isinf(check.f_product).any()
    profile_plot(ratings, "d0")
    with suppress(NotEnoughData):
        product_map(ratings).outlines()
    with suppress(NotEnoughData):
        assert not (np.linalg.norm(tucker1(ratings).correlations, axis=-1) > 1 + 1e-9).any()


def test_the_headline_names_what_grows_and_what_fades_from_left_to_right():
    steps = np.arange(4.0)
    table = {"sweet": 3 * steps, "sour": 9 - 2 * steps, "faint": 0.1 * steps}
    result = product_map(replace(ratings_from(list("abcd"), [0] * 4, table), assessors=None))
    assert result.scores[3, 0] > result.scores[0, 0]
    assert map_headline(result) == (
        "The map shows 100% of the differences; products on the right have more sweet, and less "
        "sour."
    )


def test_a_spider_plot_keeps_the_chosen_products_strongest_descriptors_in_their_order():
    values = np.array([np.arange(30.0), np.zeros(30), np.arange(30.0)[::-1] * 9])
    values[1, :2] = 50, np.nan
    names = tuple(f"d{at}" for at in range(30))
    spokes = spider_profiles(Profiles(("a", "b", "c"), names, values), ["b", "a"])
    assert spokes.descriptors == ("d0", *names[7:])
    assert spokes.values[:, :2].tolist() == [[50, 0], [0, 7]]
