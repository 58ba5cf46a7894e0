from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.contingency_tables import cochrans_q

from olfgui.model.data.ratings import Factor
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel import check_panel
from olfgui.model.progress import Cancelled
from tests.model.panel.panels import (
    as_ticks,
    blanked,
    incomplete,
    long_table,
    ratings_from,
    real_panel,
    simulate,
)


def assert_matches_statsmodels(ratings, column):
    """Type III from the full model if every cell is filled, and else from nested models."""
    table, anova = long_table(ratings, column), check_panel(ratings).anova
    table["cell"] = table.groupby(["product", "assessor"]).ngroup()
    filled = table["cell"].nunique() == table["product"].nunique() * table["assessor"].nunique()
    assert anova.filled[column] == filled
    error = ((table["y"] - table.groupby("cell")["y"].transform("mean")) ** 2).sum()
    error_df = len(table) - table["cell"].nunique()
    additive = ols("y ~ C(product) + C(assessor)", table).fit()
    if filled and error_df:
        lines = anova_lm(ols("y ~ C(product, Sum) * C(assessor, Sum)", table).fit(), typ=3)[1:]
    else:
        lines = anova_lm(additive, typ=2)
    interaction, df = additive.ssr - error, additive.df_resid - error_df
    for effect, line in [(anova.product, lines.iloc[0]), (anova.assessor, lines.iloc[1])]:
        expected = line["sum_sq"] / line["df"] / (interaction / df)
        assert effect.f[column] == pytest.approx(expected)
        assert effect.p[column] == pytest.approx(stats.f.sf(expected, line["df"], df))
    if error_df:
        assert anova.interaction.f[column] == pytest.approx(interaction / df / (error / error_df))
    else:
        assert np.isnan(anova.interaction.f[column]) and anova.interaction_reasons[column]


@pytest.mark.parametrize(("products", "assessors"), [(4, 7), (7, 4)])
@pytest.mark.parametrize("replicates", [1, 3])
def test_matches_statsmodels(products, assessors, replicates):
    ratings, _ = simulate(1, products, assessors, replicates, descriptors=4)
    blank = np.zeros(ratings.values.shape, dtype=bool)
    blank[::6, 1] = True
    blank[: 2 * replicates, 2] = blank[::9, 2] = True
    blank[:, 3] = (ratings.assessors.codes == 1) | (ratings.samples.codes == 2)
    for column in range(4):
        assert_matches_statsmodels(blanked(ratings, blank), column)


def test_order_units_and_offsets_do_not_matter():
    random = np.random.default_rng(0)
    ratings = blanked(simulate(0)[0], random.random((192, 10)) < 0.1)
    rows = random.permutation(192)
    values = 1e-6 * (ratings.values[rows] + 1e5)
    shuffled = ratings_from(ratings.samples.codes[rows], ratings.assessors.codes[rows], values)
    np.testing.assert_allclose(
        check_panel(shuffled).f_product, check_panel(ratings).f_product, 1e-6
    )


@pytest.mark.parametrize("blanks", [0, 0.3])
@pytest.mark.parametrize("ticks", [False, True])
def test_identical_products_differ_one_time_in_twenty(blanks, ticks):
    ratings, _ = simulate(2, 5, 25, descriptors=1000, signal=0, halo=0)
    ratings = blanked(ratings, np.random.default_rng(0).random(ratings.values.shape) < blanks)
    assert 0.03 < check_panel(as_ticks(ratings) if ticks else ratings).discriminating.mean() < 0.07


@pytest.mark.parametrize(
    ("products", "assessors", "values", "reason"),
    [
        ("abcabc", "xxxyyy", [0.1] * 6, "Every rating is the same"),
        ("abcabc", "xxxyyy", [0.1] * 3 + [0.7] * 3, "No assessor's ratings differ"),
        ("abcabc", "xxxyyy", [0.1, 0.2, 0.3, 0.2, 0.3, 0.4], "agree exactly"),
        ("abab", "xxyy", [np.nan] * 4, "Nobody"),
        ("abab", "xxyy", [1, 2, np.nan, np.nan], "one assessor"),
        ("abab", "xxyy", [1, np.nan, 2, np.nan], "one product"),
        ("abab", "xxyy", [1, 2, 4, np.nan], "Too few"),
        ("ababcdcd", "wwxxyyzz", [1, 2, 4, 3, 5, 9, 7, 8], "share no assessor"),
    ],
)
def test_what_cannot_be_tested_has_a_reason_and_no_number(products, assessors, values, reason):
    check = check_panel(ratings_from(list(products), list(assessors), values))
    assert np.isnan([check.f_product, check.p_product]).all()
    assert reason in check.reasons[0]


def test_too_little_data_says_what_would_be_enough():
    ratings, _ = simulate(0)
    for assessors in (None, Factor(("A",), ratings.assessors.codes * 0)):
        with pytest.raises(NotEnoughData, match="at least 2"):
            check_panel(replace(ratings, assessors=assessors))


def test_can_be_cancelled():
    def cancel(fraction, activity):
        raise Cancelled

    with pytest.raises(Cancelled):
        check_panel(simulate(0)[0], cancel)


def assert_matches_cochran(ratings):
    check = check_panel(ratings)
    for column in range(len(ratings.descriptors)):
        table = long_table(ratings, column).pivot(index="assessor", columns="product", values="y")
        oracle = cochrans_q(table.to_numpy())
        assert check.cochran.q[column] == pytest.approx(oracle.statistic)
        assert check.p[column] == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize(("products", "assessors"), [(2, 30), (5, 30), (20, 6)])
def test_cochran_matches_statsmodels(products, assessors):
    assert_matches_cochran(as_ticks(simulate(0, products, assessors, 1, signal=0.5)[0]))


def test_cochran_with_blanks_matches_the_covariance_over_all_shuffles():
    ratings = incomplete(as_ticks(simulate(0, 5, 20, 1, 1, signal=0.5)[0]), 3, seed=0)
    excess, covariance = np.zeros(5), np.zeros((5, 5))
    for _, own in long_table(ratings, 0).groupby("assessor"):
        excess[own["product"]] += (own["y"] - own["y"].mean()).to_numpy()
        shuffles = np.array(list(permutations(own["y"])))
        covariance[np.ix_(own["product"], own["product"])] += np.cov(shuffles.T, bias=True)
    expected = excess @ np.linalg.pinv(covariance, rcond=1e-10) @ excess
    assert check_panel(ratings).cochran.q[0] == pytest.approx(expected)


def test_cochran_gives_reasons():
    ticks = {"never": [0] * 4, "always": [1] * 4, "all agree": [1, 0, 1, 0]}
    check = check_panel(ratings_from(list("abab"), list("xxyy"), ticks, "cata"))
    np.testing.assert_allclose(check.cochran.q, [np.nan, np.nan, 2])
    assert [bool(reason) for reason in check.reasons] == [True, True, False]


def test_published_values(real_data):
    bread = check_panel(real_panel(real_data, "Data_Bread.xlsx"))
    f = dict(zip(bread.descriptors, bread.f_product, strict=True))
    assert [f["Salt-t"], f["Tough"], f["Bread-od"]] == pytest.approx([57.11, 44.40, 0.97], abs=5e-3)
    wine = check_panel(real_panel(real_data, "torriDAFinal.csv"))
    jam = wine.descriptors.index("Jam")
    assert wine.anova.product.sum_of_squares[jam] == pytest.approx(280.5556, abs=5e-5)
    assert wine.anova.interaction.sum_of_squares[jam] == pytest.approx(479.9919, abs=5e-5)
    assert wine.f_product[jam] == pytest.approx(7.60, abs=5e-3)


def test_real_blanks_and_ticks(real_data):
    cocktails = real_panel(real_data, "desc_cocktail.csv")
    for column in np.argsort(np.isnan(cocktails.values).sum(axis=0))[[0, 6, -1]]:
        assert_matches_statsmodels(cocktails, column)
    assert_matches_cochran(real_panel(real_data, "cata.csv"))


def test_a_large_sparse_panel(real_data):
    ratings = real_panel(real_data, "TrainSet.txt")
    check = check_panel(ratings)
    assert (len(check.products), len(check.assessors)) == (676, 49)
    assert check.discriminating.all()
    assert_matches_statsmodels(blanked(ratings, ratings.samples.codes >= 70), 1)
