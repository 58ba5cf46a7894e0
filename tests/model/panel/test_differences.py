from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from olfgui.model.errors import InputError
from olfgui.model.panel import (
    compare_products,
    product_clusters,
    product_map,
    product_sentences,
    serving_effects,
)
from olfgui.model.panel.differences import control_sentences, differences_headline
from olfgui.model.panel.serving import serving_sentences
from olfgui.model.stats import comparisons
from tests.model.panel.panels import (
    as_ticks,
    blanked,
    factor,
    incomplete,
    long_table,
    ratings_from,
    simulate,
)


@pytest.mark.parametrize("count, df", [(2, 1), (3, 4), (8, 91), (60, 2000)])
def test_tukeys_distribution_is_scipys(count, df):
    t = np.array([0.5, 2.5, 4.5])
    expected = stats.studentized_range.sf(t * 2**0.5, count, df)
    assert comparisons.tukey_p(t, count, df) == pytest.approx(expected, rel=2e-3)


def test_adjustments_are_statsmodels_and_pass_over_blanks():
    p = np.random.default_rng(0).random(9) ** 3
    for own, name in ((comparisons.holm, "holm"), (comparisons.false_discovery_rates, "fdr_bh")):
        expected = np.insert(multipletests(p, method=name)[1], 2, np.nan)
        np.testing.assert_allclose(own(np.insert(p, 2, np.nan)), expected)


def test_two_means_share_a_letter_exactly_if_they_do_not_differ():
    random = np.random.default_rng(0)
    for count in random.integers(2, 10, 100):
        means, differ = random.random(count), np.triu(random.random((count, count)) < 0.5, 1)
        letters = comparisons.group_letters(means, differ | differ.T)
        assert "a" in letters[means.argmax()] and all(letters)
        for a, b in combinations(range(count), 2):
            assert set(letters[a]).isdisjoint(letters[b]) == differ[a, b]


@pytest.mark.parametrize("each", [5, 3])
def test_errors_and_pairs_are_least_squares_on_each_assessors_means(each):
    ratings = incomplete(simulate(1, products=5, descriptors=1)[0], each, 0)
    ratings = blanked(ratings, [0, 13, 26])
    cells = long_table(ratings, 0).groupby(["product", "assessor"], as_index=False).mean()
    fit = smf.ols("y ~ 0 + C(product) + C(assessor, Sum)", cells).fit()
    tukey, lsd = compare_products(ratings), compare_products(ratings, "lsd")
    assert tukey.means[:, 0] == pytest.approx(fit.params.to_numpy()[:5])
    assert tukey.errors[:, 0] == pytest.approx(fit.bse.to_numpy()[:5])
    rows = np.eye(len(fit.params))
    for a, b in ((0, 1), (1, 4), (2, 3)):
        test = fit.t_test(rows[a] - rows[b])
        assert lsd.pair_p[0, a, b] == pytest.approx(float(test.pvalue))
        expected = stats.studentized_range.sf(abs(test.tvalue.item()) * 2**0.5, 5, fit.df_resid)
        assert tukey.pair_p[0, b, a] == pytest.approx(expected, abs=1e-4)


def test_with_one_product_each_groups_of_assessors_are_compared():
    groups = np.random.default_rng(2).normal([[0], [0.5], [1.2], [0]], 1, (4, 12))
    ratings = ratings_from(np.repeat(list("ABCD"), 12), range(48), groups.ravel())
    found = compare_products(ratings, control="A")
    assert found.p[0] == pytest.approx(stats.f_oneway(*groups).pvalue)
    assert found.pair_p[0] == pytest.approx(stats.tukey_hsd(*groups).pvalue, abs=1e-4)
    dunnett = stats.dunnett(*groups[1:], control=groups[0], rng=0)
    assert found.control_p[1:, 0] == pytest.approx(dunnett.pvalue, abs=2e-3)


def test_ticks_are_compared_by_mcnemars_test():
    ratings = as_ticks(simulate(3, products=4, assessors=40, replicates=1, descriptors=1)[0])
    table, pairs = ratings.values.reshape(40, 4), np.triu_indices(4, 1)
    p = [
        mcnemar(
            pd.crosstab(table[:, a], table[:, b]).reindex(
                index=[0, 1], columns=[0, 1], fill_value=0
            )
        ).pvalue
        for a, b in np.transpose(pairs)
    ]
    assert compare_products(ratings, "lsd").pair_p[0][pairs] == pytest.approx(p)
    adjusted = multipletests(p, method="holm")[1]
    assert compare_products(ratings).pair_p[0][pairs] == pytest.approx(adjusted)


def test_equal_products_rarely_get_different_letters_in_an_incomplete_design():
    ratings = incomplete(simulate(4, 6, 18, descriptors=300, signal=0, halo=0)[0], 3, 0)
    found = compare_products(ratings)
    assert np.mean([len(set(letters)) > 1 for letters in found.letters]) < 0.08


def test_sentences_name_what_was_planted():
    ratings, _ = simulate(5, products=4, descriptors=2, signal=0)
    ratings.values[ratings.samples.codes == 1] += [3, -3]
    found = compare_products(ratings, control="P0")
    assert differences_headline(found).startswith("The products differ on 2 of 2 descriptors")
    assert product_sentences(found)["P1"] == "P1 is high in d0, and low in d1."
    assert control_sentences(found)["P1"] == "Beside P0, P1 has more d0, and less d1."
    with pytest.raises(InputError, match="none of the products"):
        compare_products(ratings, control="P9")


def test_a_descriptor_that_cannot_be_tested_has_a_reason_and_no_letters():
    ratings, _ = simulate(6, products=3, descriptors=3)
    ratings.values[:, 0], ratings.values[:, 1] = 5, np.nan
    found = compare_products(blanked(ratings, (ratings.samples.codes == 0, 2)), control="P0")
    assert all(found.reasons[:2]) and found.letters[:2] == (("",) * 3,) * 2
    assert [bool(letters) for letters in found.letters[2]] == [False, True, True]
    assert "could not be compared" in product_sentences(found)["P0"]


def served(seed, descriptors=2):
    ratings, _ = simulate(seed, products=5, assessors=8, descriptors=descriptors, halo=0)
    positions = np.random.default_rng(seed).random((8, 5, 2)).argsort(axis=1).ravel() + 1
    return replace(ratings, replicates=factor([1, 2] * 40), positions=factor(positions))


def test_session_and_order_tests_are_statsmodels():
    ratings = served(7)
    ratings.values[ratings.replicates.codes == 1, 0] += 2
    ratings.values[np.array(ratings.positions.names()) == "1", 1] += 3
    effects = serving_effects(ratings)
    table = long_table(ratings, 0).assign(session=ratings.replicates.codes)
    fit = smf.ols("y ~ (C(product) + C(assessor) + C(session)) ** 2", table).fit()
    anova = anova_lm(fit)
    f = anova.mean_sq["C(session)"] / anova.mean_sq["C(assessor):C(session)"]
    assert effects.session.f[0] == pytest.approx(f)
    assert effects.interaction.p[0] == pytest.approx(anova["PR(>F)"]["C(product):C(session)"])
    table = long_table(ratings, 1).assign(place=ratings.positions.codes)
    table = table.groupby(["product", "assessor", "place"], as_index=False).mean()
    anova = anova_lm(smf.ols("y ~ C(product) + C(assessor) + C(place)", table).fit())
    assert effects.order.f[1] == pytest.approx(anova.F["C(place)"])
    session, _, order = serving_sentences(effects)
    assert "ratings of d0:" in session and "ratings of d1: in position 1," in order


def test_sessions_and_order_raise_few_false_alarms():
    for effect in serving_effects(served(8, descriptors=200)).all:
        assert np.mean(effect.p < 0.05) < 0.09


def test_a_session_or_position_that_goes_with_the_product_is_not_tested():
    ratings = served(9)
    codes = ratings.samples.codes
    effects = serving_effects(replace(ratings, sessions=factor(codes < 2), positions=factor(codes)))
    assert np.isnan([effect.p for effect in effects.all]).all()
    assert "cannot be told apart" in serving_sentences(effects)[0]


def test_a_standardized_map_on_other_axes_is_the_pca_of_the_correlations():
    ratings, _ = simulate(10)
    means = ratings.to_frame().groupby("sample", sort=False).mean().to_numpy()
    left, strengths, _ = np.linalg.svd(stats.zscore(means), full_matrices=False)
    result = product_map(ratings, method="standardized", axes=(2, 0))
    assert np.abs(result.scores) == pytest.approx(np.abs(left * strengths)[:, [2, 0]])
    assert result.axis_titles[0].startswith("PC3") and np.isfinite(result.ellipses).all()


def test_correspondence_analysis_splits_the_chi_square():
    ratings = as_ticks(simulate(11, products=3, assessors=30, replicates=1)[0])
    counts = ratings.to_frame().groupby("sample", sort=False).sum().to_numpy()
    result = product_map(ratings, method="correspondence")
    counts, words = counts[:, counts.any(axis=0)], result.loadings[counts.any(axis=0)]
    inertias = counts.sum(axis=1) @ result.scores**2
    assert inertias.sum() == pytest.approx(stats.chi2_contingency(counts).statistic)
    assert counts.sum(axis=0) @ words**2 == pytest.approx(inertias)
    # Each product lies at the mean of its words, stretched by the axis's strength.
    centers = counts @ words / counts.sum(axis=1, keepdims=True)
    assert centers == pytest.approx(result.scores * np.sqrt(inertias / counts.sum()))


def test_clusters_are_the_planted_groups():
    ratings, _ = simulate(12, products=7, descriptors=3, signal=0.2)
    ratings.values[:] += 6 * np.eye(3)[[0, 1, 0, 2, 0, 1, 2]][ratings.samples.codes]
    result = product_map(ratings)
    assert sorted(product_clusters(result)) == [["P0", "P2", "P4"], ["P1", "P5"], ["P3", "P6"]]
    assert len(product_clusters(result, 2)) == 2
