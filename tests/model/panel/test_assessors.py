from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from olfgui.model.panel import caveats, check_panel, headline, scorecard, training_advice
from tests.model.panel.panels import (
    GOOD_PANELS,
    as_ticks,
    blanked,
    incomplete,
    long_table,
    real_panel,
    simulate,
    spoiled,
)

LABELS = {f"A{number}": f"<{number}>" for number in range(100)}


def planted(ratings, change, columns=slice(None)):
    """The first assessor's ratings, changed."""
    values, rows = ratings.values.copy(), ratings.assessors.codes == 0
    values[rows, columns] = change(values[rows, columns])
    return replace(ratings, values=values)


def faults(ratings):
    return {
        (found.assessor, found.fault): found.descriptors for found in check_panel(ratings).findings
    }


def test_performance_matches_one_assessor_at_a_time():
    ratings = blanked(simulate(0, 5, 6, 3, 2)[0], np.s_[::7, 1])
    performance = check_panel(ratings).performance
    for column in range(2):
        table = long_table(ratings, column)
        means = table.pivot_table("y", "product", "assessor")
        for assessor, own in table.groupby("assessor"):
            groups = own.groupby("product")["y"]
            oracle = stats.f_oneway(*(group for _, group in groups))
            error = ((own["y"] - groups.transform("mean")) ** 2).sum() / (len(own) - 5)
            r = means[assessor].corr(means.drop(columns=assessor).mean(axis=1))
            at = assessor, column
            assert performance.discrimination_f[at] == pytest.approx(oracle.statistic)
            assert performance.discrimination_p[at] == pytest.approx(oracle.pvalue)
            assert performance.repeatability[at] == pytest.approx(error**0.5)
            assert performance.agreement[at] == pytest.approx(r)


def test_high_and_low_scorers_do_not_lower_agreement_in_an_incomplete_design():
    ratings = incomplete(simulate(0)[0], 5, seed=0)
    shifted = replace(ratings, values=ratings.values + 10 * ratings.assessors.codes[:, None])
    np.testing.assert_allclose(
        check_panel(shifted).performance.agreement, check_panel(ratings).performance.agreement
    )


@pytest.mark.parametrize("good_panel", GOOD_PANELS.values(), ids=GOOD_PANELS)
def test_a_good_panel_is_rarely_accused(good_panel):
    assert np.mean([bool(faults(good_panel(seed))) for seed in range(80)]) <= 0.05


def test_a_floor_does_not_make_assessors_look_erratic():
    for seed in range(30):
        ratings, _ = simulate(seed)
        floored = replace(ratings, values=np.maximum(np.round(ratings.values - 5), 0))
        assert "erratic" not in {fault for _, fault in faults(floored)}


@pytest.mark.parametrize("seed", range(8))
def test_planted_assessors_are_found(seed):
    ratings, truth = simulate(seed, signal=2.5)
    column = np.argsort(truth.std(axis=0))[5]  # The products differ on it as much as is usual.
    only = (ratings.descriptors[column],)
    noise = np.random.default_rng(seed + 100).normal
    assert faults(planted(ratings, lambda own: 10 - own, column)) == {("A0", "reversed"): only}
    assert faults(planted(ratings, lambda own: 0 * own + 0.1, column)) == {("A0", "flat"): only}
    guessing = faults(planted(ratings, lambda own: noise(5, 1, own.shape)))
    assert len(guessing["A0", "undiscriminating"]) >= 5
    erratic = faults(planted(ratings, lambda own: noise(own, 2.5)))
    assert len(erratic["A0", "erratic"]) >= 5
    assert {name for name, _ in [*guessing, *erratic]} == {"A0"}
    assert not faults(planted(ratings, lambda own: 3 + 0.2 * own))


def test_a_consumer_who_checks_the_opposite_is_found():
    ratings = as_ticks(simulate(0, assessors=60, replicates=1, descriptors=15)[0])
    assert {name for name, _ in faults(planted(ratings, lambda own: 1 - own))} == {"A0"}


def test_nobody_is_blamed_where_the_products_are_alike():
    ratings, _ = simulate(3, signal=0, descriptors=2)
    check = check_panel(planted(ratings, lambda own: 20 * own))
    assert not check.findings
    assert "does not tell the products apart on any" in headline(check, LABELS)
    assert "No assessor is judged on d0 and d1" in caveats(check, LABELS)[0]


def test_sentences_use_the_labels():
    check = check_panel(planted(simulate(0, signal=3)[0], np.negative, slice(0, 2)))
    assert headline(check, LABELS) == (
        "The panel tells the products apart on 10 of 10 descriptors; <0> needs training."
    )
    assert training_advice(check, LABELS) == {
        "A0": "<0> needs training: ranks the products the opposite way to the panel on d0 and d1."
    }
    assert "No. 7 needs" in headline(check, {"A0": "7"})


def test_a_few_significant_descriptors_among_many_are_put_down_to_chance():
    check = check_panel(simulate(0, signal=0, halo=0, descriptors=100)[0])
    assert "chance alone" in headline(check, LABELS)


def test_says_what_cannot_be_judged():
    once = check_panel(simulate(0, replicates=1)[0])
    assert np.isnan([once.performance.repeatability, once.performance.discrimination_p]).all()
    assert "Without replicates" in caveats(once, LABELS)[0]
    pair = check_panel(simulate(0, products=2)[0])
    assert np.isnan(pair.performance.agreement).all()
    assert "cannot be judged" in headline(pair, LABELS)
    ratings, _ = simulate(0)
    absent = check_panel(blanked(ratings, ratings.assessors.codes == 4))
    assert all("<4>" in note for note in caveats(absent, LABELS)[:2])


def verdicts(ratings):
    return {each.assessor: (each.tier, each.reasons) for each in scorecard(check_panel(ratings))}


@pytest.mark.parametrize("how", ["constant", "rows shuffled", "values shuffled"])
def test_the_others_are_judged_as_if_a_spoiled_assessor_were_absent(how):
    for seed in range(4):
        ratings, _ = simulate(seed)
        with_it = verdicts(spoiled(ratings, 3, how, seed))
        without = verdicts(blanked(ratings, ratings.assessors.codes == 3))
        assert list(with_it)[-1] == "A3" and with_it.pop("A3")[0] == "train"
        assert without.pop("A3") == ("watch", ("cannot be judged from these ratings",))
        assert with_it == without


def test_a_constant_assessor_is_found_where_the_products_are_alike():
    check = check_panel(spoiled(simulate(3, signal=0, descriptors=2)[0], 0, "constant"))
    assert headline(check, LABELS).startswith("The panel does not") and (
        "<0> needs training" in headline(check, LABELS)
    )


def test_every_constant_wine_taster_is_found(real_data):
    ratings = real_panel(real_data, "torriDAFinal.csv")
    for at, name in enumerate(ratings.assessors.levels):
        assert verdicts(spoiled(ratings, at, "constant"))[name] == (
            "train",
            ("gives every product the same rating on every descriptor",),
        )
