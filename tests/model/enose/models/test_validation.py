from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from olfgui.model.enose.models import Settings, evaluate, features_of, fitting, study_of
from olfgui.model.enose.models.diagnostics import lda_map
from olfgui.model.enose.models.fitting import day_folds, sample_folds, tune_hyperparameters
from olfgui.model.enose.models.study import read_target
from olfgui.model.enose.models.validation import accuracy_or_r2
from olfgui.model.enose.simulation import POOR_SENSOR, SEASON_START, simulated_run
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.report.enose_models import (
    SIMULATED,
    labels_table,
    model_details,
    model_headline,
    model_warnings,
)
from tests.model.enose.models.oils import evaluation, labelled, season


def test_ridge_and_discriminant_analysis_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    classes = rng.choice(3, 90, p=[0.5, 0.3, 0.2]).astype(float)
    x = (rng.normal(size=(90, 5)) + classes[:, None] * [1, 0, -1, 0, 0.5]) * [1, 10, 0.1, 1, 3] + 7
    y = x @ rng.normal(size=5) + rng.normal(size=90)
    for scores, penalty in zip(
        fitting.fit_path(x, y, 0).scores(x), fitting.RIDGE_PENALTIES, strict=True
    ):
        oracle = make_pipeline(StandardScaler(), Ridge(90 * penalty)).fit(x, y)
        np.testing.assert_allclose(scores[:, 0], oracle.predict(x))
    oracle = LinearDiscriminantAnalysis(solver="lsqr").fit(x, classes)
    ours = fitting.probabilities(fitting.fit_path(x, classes, 3).at(-1).scores(x))
    np.testing.assert_allclose(ours, oracle.predict_proba(x), atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_no_fold_shares_a_sample_or_a_day_with_its_training_runs(seed):
    rng = np.random.default_rng(seed)
    samples, days = rng.integers(12 * seed + 8, size=150), rng.integers(4, size=150)
    by_sample, by_day = sample_folds(samples, rng.random(150), seed), day_folds(samples, days)
    for folds in (by_sample, by_day):
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(150))
        assert not any({*samples[fold.train]} & {*samples[fold.test]} for fold in folds)
    assert not any({*days[fold.train]} & {*days[fold.test]} for fold in by_day)


def test_the_simulated_oils_are_learned_without_the_poor_sensor():
    fruity, defect = evaluation("fruity"), evaluation("defect")
    assert fruity.expected.value < 0.45 < 0.8 < fruity.expected.baseline
    assert defect.expected.value > 0.85 and defect.study.target.classes == ("no", "yes")
    assert fruity.study.dropped_sensors == [POOR_SENSOR]
    assert not fruity.confounded_with_day and fruity.across_days.score.beats_baseline
    assert model_warnings(fruity) == [SIMULATED]


def test_the_poor_sensor_is_found_wherever_it_is():
    runs, _, labels = season()
    turned = [features_of(replace(run, ratios=np.roll(run.ratios, 3, axis=1))) for run in runs]
    assert study_of(turned, labels, Settings("fruity")).dropped_sensors == ["W1W"]


def test_a_label_that_only_replicates_share_cannot_be_told():
    _, measured, _ = season(oils=24, replicates=6, days=1)
    random = dict(
        zip(
            (f"Oil {n:02}" for n in range(1, 25)),
            np.random.default_rng(1).permutation(24) % 2,
            strict=True,
        )
    )
    result = evaluate(labelled(measured, lambda run: random.get(run.sample, "")))
    assert result.study.sample_count == 24 and not result.expected.beats_baseline
    assert "no better than guessing" in model_headline(result)


def test_a_test_runs_label_has_no_part_in_its_answer():
    result = evaluation("fruity")
    study, fold = result.study, result.across_samples.folds[0]
    y, levels = study.y.copy(), study.levels.copy()
    y[fold.test], levels[fold.test] = 1000, 5
    spoiled = replace(study, y=y, levels=levels)
    again = tune_hyperparameters(spoiled, fold.train).fitted(spoiled, fold.train)
    np.testing.assert_array_equal(again.weights, result.across_samples.models[0].weights)


def test_the_order_of_the_runs_changes_nothing():
    _, measured, labels = season()
    backwards = evaluate(study_of(measured[::-1], labels, Settings("fruity")))
    assert backwards.expected.value == evaluation("fruity").expected.value


@pytest.mark.parametrize(
    "label", [lambda day: "ABC"[day % 3], lambda day: [3, 9, 1, 7, 2, 8, 5][day]]
)
def test_a_label_that_goes_with_the_day_is_said_first(label):
    _, measured, _ = season(drift=0.3)
    study = labelled(
        measured, lambda run: label((run.started - SEASON_START).days // 7), drift_correction=False
    )
    result = evaluate(study)
    assert result.confounded_with_day and result.expected is result.across_days.score
    assert result.across_samples.score.beats_baseline and not result.expected.beats_baseline
    for text in (model_headline(result), model_warnings(result)[0]):
        assert text.startswith('"y" goes with the day')


def test_with_one_day_per_class_there_is_no_score():
    _, measured, _ = season(oils=12, days=2)
    result = evaluate(labelled(measured, lambda run: run.started.strftime("%d %b")))
    assert result.confounded_with_day and result.expected is None
    assert "%" not in model_headline(result) + model_details(result)


def test_references_correct_a_strong_drift():
    _, measured, labels = season(drift=0.3)
    plain = evaluate(study_of(measured, labels, Settings("fruity", drift_correction=False)))
    corrected = evaluation("fruity", drift=0.3)
    assert corrected.across_days.score.value < min(0.45, 0.7 * plain.across_days.score.value)


def test_more_curve_features_are_used_only_where_they_help():
    assert np.mean([r.kinds > 2 for r in evaluation("fruity").across_samples.fold_params]) < 0.5
    runs = [simulated_run(f"S{n}") for n in range(30)]
    slow = {run.id for run in runs[::2]}
    for run in runs[::2]:
        run.ratios[:12] **= 0.5
    result = evaluate(labelled(list(map(features_of, runs)), lambda run: run.id in slow))
    assert all(params.kinds > 2 for params in result.across_samples.fold_params)
    assert result.expected.value > 0.9
    parted = lda_map(evaluation("defect").study).points[:, 0]
    assert abs(np.corrcoef(parted, evaluation("defect").study.y)[0, 1]) > 0.8


def test_too_little_data_says_what_would_be_enough():
    _, measured, labels = season(oils=5, replicates=4, days=1)
    with pytest.raises(NotEnoughData, match=r"5 samples \(20 runs.*It takes 10"):
        study_of(measured, labels, Settings("fruity", "number"))
    with pytest.raises(NotEnoughData, match="two or more in each class"):
        labelled(measured, lambda run: run.sample)
    with pytest.raises(NotEnoughData, match="the same for all"):
        labelled(measured, lambda run: "A")
    with pytest.raises(NotEnoughData, match="no usable run"):
        labelled(measured, lambda run: "")


def test_simulated_and_real_runs_are_not_learned_together():
    runs, _, labels = season()
    mixed = [features_of(replace(run, simulated=run.sample > "Oil 20")) for run in runs]
    with pytest.raises(InputError, match="44 are simulated and 40 are real"):
        study_of(mixed, labels, Settings("fruity"))
    real = study_of(mixed, labels, Settings("fruity", runs="real"))
    assert len(real.y) == 40 and not real.simulated and real.drift is None


def test_unsound_runs_are_left_out_and_named():
    runs, measured, _ = season()
    later = SEASON_START + timedelta(hours=5)
    extra = [
        simulated_run("Dead", started=later, fault="flat"),
        replace(simulated_run("Cut", started=later), state="interrupted"),
        replace(runs[5], id="copy", name="Oil copy"),
    ]
    study = labelled([*measured, *map(features_of, extra)], lambda run: run.peaks[1])
    assert len(study.y) == 84
    assert [word for word in ("Cut #1", "copies", "Dead #1") if word not in str(study.notes)] == []


@pytest.mark.parametrize(
    ("name", "texts", "classes", "values"),
    [
        ("x", "0 1 1.0 0", ("no", "yes"), [0, 1, 1, 0]),
        ("x", "Yes no NO oui", ("no", "yes"), [1, 0, 0, 1]),
        ("x", "1 2 3 2,0", ("1", "2", "3"), [0, 1, 2, 1]),
        ("x", "3,5 4.25 1 2%", (), [3.5, 4.25, 1, 2]),
        ("x", "0 10 20 30 0 10 20 30", (), [0, 10, 20, 30] * 2),
        ("x", "0 0 0 2.1 2.6 3.4", ("no", "yes"), [0, 0, 0, 1, 1, 1]),
        ("x", "1mg 2,5mg 3mg 7mg", (), [1, 2.5, 3, 7]),
        ("Class", "1 2 3 4", ("1", "2", "3", "4"), [0, 1, 2, 3]),
        ("Defect", "0 0 0.5 6", ("no", "yes"), [0, 0, 1, 1]),
        ("x", "Lemon apple lemon", ("apple", "Lemon"), [1, 0, 1]),
    ],
)
def test_the_kind_of_a_label(name, texts, classes, values):
    target, y = read_target(name, texts.split(), texts.split(), "auto")
    assert (target.classes, y.tolist()) == (classes, values)


def test_a_typing_error_among_numbers_is_named():
    with pytest.raises(InputError, match=r'e.nos: its x is "4.o"'):
        read_target("x", ["1", "2", "3", "5", "4.o"], [f"{c}.nos" for c in "abcde"], "auto")


def test_replicates_without_a_common_name_are_found_by_their_curves():
    rng, runs, labels = np.random.default_rng(0), [], {}
    for number in range(20):
        made = simulated_run(f"Oil {number}")
        for _ in range(4):
            name, ratios = rng.bytes(4).hex(), made.ratios ** rng.normal(1, 0.003, 10)
            runs.append(replace(made, id=name, sample=name, content_hash=name, ratios=ratios))
            labels[name] = number % 2
    result = evaluate(labelled(list(map(features_of, runs)), lambda run: labels[run.id]))
    assert result.study.sample_count == 20 and not result.expected.beats_baseline
    assert "taken for replicates" in result.study.notes[0]


@pytest.mark.parametrize("drift", [0.06, 0.6])
def test_different_samples_are_not_taken_for_replicates(drift):
    _, measured, labels = season(oils=48, replicates=1, days=12, drift=drift)
    assert study_of(measured, labels, Settings("defect")).sample_count == 48


def test_a_number_is_scored_as_scikit_learn_does():
    result = evaluation("fruity")
    truth, score = result.study.y[result.expected.rows], result.expected
    assert accuracy_or_r2(result.study, score)[0] == pytest.approx(
        r2_score(truth, score.predictions)
    )


def test_a_day_test_of_one_class_names_it_and_gives_no_baseline():
    _, measured, _ = season(oils=24, days=4)
    result = evaluate(
        labelled(measured, lambda run: "AABC"[(run.started - SEASON_START).days // 7])
    )
    said = model_details(result)
    assert "They are all of y A." in said and "100%" not in said


def test_the_table_of_labels_shows_folders_where_they_differ():
    runs = [replace(simulated_run(n), name="1.nos", origin=f"/{n}/1.nos") for n in ("fig", "pear")]
    assert list(labels_table(runs, {}).columns[-1].cells) == ["fig", "pear"]
    assert labels_table(runs[:1], {}).columns[-1].title != "Folder"
