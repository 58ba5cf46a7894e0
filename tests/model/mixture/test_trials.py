from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize

from olfgui.model.errors import InputError
from olfgui.model.mixture import Material, Palette, default_model, storage, work_out
from olfgui.model.mixture.batches import new_batch
from olfgui.model.mixture.design.practice import usual_doses
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.goals import Shorten
from olfgui.model.mixture.limit_checks import check_limits
from olfgui.model.mixture.trials.comments import read_comment
from olfgui.model.mixture.trials.log import PanelRatings, Trial, load_trials, with_evaluation
from olfgui.model.mixture.trials.next_trial import next_trial
from olfgui.model.mixture.trials.nose import LearnedNose, forecast
from olfgui.model.project import Project

COLOGNE = {"Citral": 2, "Linalool": 15, "Hedione": 25, "Eugenol": 1, "Galaxolide": 8, "DPG": 49}
PALETTE = Palette(
    (
        *(Material(name) for name in COLOGNE if name != "Eugenol"),
        Material("Eugenol", limit=0.012),
        *map(Material, ("Vanillin", "Geraniol", "Iso E Super", "Mystery")),
    )
)


@pytest.fixture(scope="module")
def shelf():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OLFGUI_DATA", raising=False)
        return work_out(PALETTE, replace(default_model(), predictor=None))


def proposed(shelf, formula, comment, **more):
    trial = Trial(1, "", formula, comment)
    return next_trial(LearnedNose(shelf, [trial]), trial, **more)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("too lemony, needs more body", {"lemon": 2, "body": -2}),
        ("Way too sweet and green; a touch more rose", {"sweet": 3, "green": 3, "rose": -1}),
        ("not woody enough", {"woody": -2}),
        ("not too sweet but lacks freshness", {"sweet": 0, "fresh": -2}),
        ("too much Iso E Super, too little musk", {"Iso E Super": 2, "musk": -2}),
        ("a little too thin", {"body": -1}),
        ("rose and musk too weak", {"rose": -2, "musk": -2}),
        ("the rose is not strong enough", {"rose": -2}),
        ("a bit flat - doesn't last", {"lift": -1, "body": -2}),
        ("less iso", {"Iso E Super": 2}),
        ("too weak", {"strength": -2}),
        ("should be greener", {"green": -2}),
        ("needs less orange blossom, lemon is right", {"orange blossom": 2, "lemon": 0}),
        ("no longer too smoky", {"smoky": 0}),
    ],
)
def test_comments_are_read(comment, expected):
    reading = read_comment(comment, PALETTE)
    assert {each.subject: each.excess for each in reading.remarks} == expected
    assert not (reading.unknown or reading.unclear or reading.on_target)


def test_what_is_not_understood_is_named():
    reading = read_comment("Nice. Too zorbly; lemony; sweeter than before; no rose", PALETTE)
    assert reading.unknown == ("zorbly", "before")
    assert reading.unclear == ("lemony", "sweeter than before", "no rose")
    assert not reading.remarks and not reading.on_target
    for mixed in ("the base is too sweet", "too sweet needs rose", "rose too thin"):
        reading = read_comment(mixed, PALETTE)
        assert (reading.remarks, reading.unclear) == ((), (mixed,))
    assert read_comment("Just right!", PALETTE).on_target
    assert not read_comment("not right", PALETTE).on_target
    with pytest.raises(InputError, match="1,000 characters"):
        read_comment("too sweet " * 200, PALETTE)


def test_the_fit_has_the_gradient_of_its_loss(shelf, formula, monkeypatch):
    minimize, errors = optimize.minimize, []

    def checking(loss, start, **options):
        at = np.random.default_rng(0).normal(0, 0.5, len(start))
        numeric = optimize.approx_fprime(at, lambda x: loss(x)[0], 1e-7)
        errors.append(np.abs(numeric - loss(at)[1]).max() / np.abs(numeric).max())
        return minimize(loss, start, **options)

    monkeypatch.setattr(optimize, "minimize", checking)
    rated = PanelRatings("panel", (("Lemon", 5.0), ("Note X", 2.0)))
    trial = Trial(1, "", formula(COLOGNE), "too lemony, too weak", rated, reference=rated)
    LearnedNose(shelf, [trial])
    assert errors[0] < 1e-4


def test_a_remark_moves_its_material_and_leaves_most_lines(shelf, formula):
    changes = {c.material: c for c in proposed(shelf, formula(COLOGNE), "too lemony").changes}
    assert changes["Citral"].after < 0.8 * changes["Citral"].before
    assert changes["Citral"].reason.subject == "lemon"
    assert len(changes) <= 3
    assert not proposed(shelf, formula(COLOGNE), "perfect").changes


def test_a_lacking_note_is_brought_in_at_a_usual_dose_if_it_may_be(shelf, formula):
    found = proposed(shelf, formula(COLOGNE), "needs more vanilla")
    low, high = usual_doses(shelf)[PALETTE.row("Vanillin")]
    assert 0.999 * low <= found.formula.fractions()["Vanillin"] <= high
    assert [change.material for change in found.changes] == ["Vanillin"]
    without = proposed(shelf, formula(COLOGNE), "needs more vanilla", only=())
    assert "Vanillin" not in without.formula.fractions()
    assert [each.subject for each in without.unmet] == ["vanilla"]


@pytest.mark.parametrize("seed", range(8))
def test_limits_doses_and_locks_hold(shelf, formula, seed):
    random = np.random.default_rng(seed)
    start = formula({name: g * np.exp(random.normal(0, 0.7)) for name, g in COLOGNE.items()})
    start = replace(start, lines=(replace(start.lines[0], locked=True), *start.lines[1:]))
    word = random.choice(["musk", "jasmine", "rose", "woody", "strength"])
    found = proposed(shelf, start, f"much more clove, much more {word}, too lemony").formula
    assert all(check.status != "over" for check in check_limits(shelf, found))
    assert found.fractions()["Citral"] == pytest.approx(start.fractions()["Citral"], rel=1e-3)
    before = {line.material: line.grams for line in start.lines}
    for line in found.lines[1:]:
        dose = usual_doses(shelf)[PALETTE.row(line.material)]
        if line.grams > before.get(line.material, 0):
            assert line.grams / found.grams <= 1.001 * dose[1]


def test_opposite_remarks_bracket_the_dose(shelf, formula):
    log = [
        Trial(1, "", formula(COLOGNE | {"Citral": 2}), "too lemony"),
        Trial(2, "", formula(COLOGNE | {"Citral": 0.7}), "needs more lemon"),
    ]
    found = next_trial(LearnedNose(shelf, log), log[-1]).formula.fractions()
    assert 0.8 < 15 * found["Citral"] / found["Linalool"] < 1.8


def test_a_forecast_does_not_see_its_own_evaluation(shelf, formula):
    first = Trial(1, "", formula(COLOGNE), "too lemony")
    stronger = formula(COLOGNE | {"Citral": 4})
    assert forecast(shelf, (first,), Trial(2, "", stronger, "too lemony")).remarks_right == 1
    assert forecast(shelf, (first,), Trial(2, "", stronger, "more lemon")).remarks_right == 0
    assert forecast(shelf, (), first).remarks == 0


def test_ratings_teach_a_descriptor_that_the_bench_does_not_know(shelf, formula):
    random, log = np.random.default_rng(0), []
    for number in range(12):
        grams = {name: g * np.exp(random.normal(0, 0.6)) for name, g in COLOGNE.items()}
        rating = 10 * grams["Citral"] / (grams["Citral"] + grams["Linalool"] / 7)
        log.append(Trial(number, "", formula(grams), "", PanelRatings("p", (("Note X", rating),))))
    forecasts = [forecast(shelf, tuple(log[:at]), log[at]) for at in range(7, 12)]
    assert sum(f.rating_error for f in forecasts) < 0.5 * sum(f.repeat_error for f in forecasts)


def test_a_trial_of_unknown_smell_is_declined(shelf, formula):
    with pytest.raises(InputError, match="known smell"):
        proposed(shelf, formula({"Mystery": 1, "Not stocked": 2}), "too sweet")


def test_the_log_holds_what_was_weighed_and_outlives_a_design(formula):
    saved = storage.SavedFormula(FormulaVersions(formula(COLOGNE)))
    project = storage.with_new_formulas(Project(), [saved])
    batch = new_batch(project, saved.formula, 0.01).with_weighed(0, 2.5)
    project = with_evaluation(project, "1", batch, "too lemony")
    designed = storage.load_formulas(project)["1"].as_proposed(Shorten(saved.formula, 3))
    (trial,) = load_trials(storage.with_formula(project, "1", designed))
    assert (trial.date, trial.comment, trial.formula.lines[0].grams) == (
        batch.date,
        "too lemony",
        2.5,
    )
    assert not load_trials(with_evaluation(project, "1", batch, " "))
