"""Scores, intervals and probabilities, and that no test molecule is learned from."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from olfgui.model.errors import NotEnoughData
from olfgui.model.predict import METHODS, compare, lesson_of, uncertainty, validate
from olfgui.model.predict.validation import auroc
from tests.model.predict.families import changed, rated


def test_scores_are_scikit_learn_s_and_grow_fold_by_fold():
    steps = list(validate(rated(40)))
    assert [(len(step.examples.names), step.complete) for step in steps[-2:]] == [
        (32, False),
        (40, True),
    ]
    default, mean = steps[-1].scores
    pair = default.measured, default.predicted
    assert default.overall == pytest.approx(r2_score(*pair, multioutput="variance_weighted"))
    assert default.by_descriptor == pytest.approx(r2_score(*pair, multioutput="raw_values"))
    assert default.overall > 0.8 and mean.overall < 0


def test_the_trivial_predictor_of_tags_scores_a_half():
    *_, found = validate(rated(40, tags=True), methods=["mean"])
    (mean,) = found.scores
    assert mean.overall == 0.5 and mean.reliability.counts.sum() == 160


def test_auroc_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    scores, truth = rng.integers(0, 5, (50, 2)), rng.integers(0, 2, (50, 2)).astype(float)
    truth[:10, 0], truth[:, 1] = np.nan, 0
    first, second = auroc(scores, truth)
    assert first == pytest.approx(roc_auc_score(truth[10:, 0], scores[10:, 0])) and np.isnan(second)


def test_no_stereoisomer_of_a_test_molecule_is_in_any_source():
    def marked(dataset, *marks):
        smiles = dataset.ratings.smiles[: len(dataset.ratings.smiles) // len(marks)]
        return changed(dataset, smiles=tuple(s.replace("OC(C)", m) for m in marks for s in smiles))

    def flat(smiles):
        return {text.replace("[C@H]", "C").replace("[C@@H]", "C") for text in smiles}

    def fit(training, progress):
        learned.append(flat(sum((s.inputs for s in (training.examples, *training.auxiliary)), ())))
        return METHODS["mean"].fit(training, progress)

    def predict(arrays, smiles):
        assert not flat(smiles) & learned[-1]
        return METHODS["mean"].predict(arrays, smiles)

    learned = []
    dataset, tags = marked(rated(40), "O[C@H](C)", "OC(C)"), marked(rated(60, True), "O[C@@H](C)")
    spy = replace(METHODS["mean"], name="spy", fit=fit, predict=predict)
    list(compare(lesson_of(dataset, [tags]), [spy]))
    assert [len(seen) for seen in learned] == [56] * 5


def test_noise_earns_nothing_though_the_tags_repeat_it():
    noise = np.random.default_rng(0).random((80, 4))
    tags = changed(rated(80, tags=True), values=(noise > 0.5).astype(float))
    *_, found = validate(changed(rated(80), values=10 * noise), [tags])
    assert -0.25 < found.scores[0].overall < 0.05
    assert found.scores[0].coverage == pytest.approx(0.9, abs=0.06)


def test_too_few_molecules_to_test():
    with pytest.raises(NotEnoughData, match="at least 15"):
        next(validate(rated(14)))


@pytest.mark.parametrize("level", [0.5, 0.9])
@pytest.mark.parametrize("rows", [15, 300])
def test_intervals_cover_at_each_level_and_widen_with_it(rows, level):
    rng = np.random.default_rng(rows)
    predicted = rng.gamma(2, rng.uniform(0.5, 4, 60), (rows + 500, 60))
    measured = predicted * rng.gamma(3, 1 / 3, predicted.shape)
    trust = uncertainty.fit_intervals(predicted[:rows], measured[:rows])
    values, low, high = uncertainty.with_intervals(trust, predicted[rows:], level)
    covered, strong = (low <= measured[rows:]) & (measured[rows:] <= high), values > 5
    assert [covered[strong].mean(), covered[~strong].mean()] == pytest.approx([level] * 2, abs=0.05)
    assert low.min() >= 0 and (high - low)[strong].mean() > 2 * (high - low)[~strong].mean()


def test_overconfident_scores_are_calibrated():
    rng = np.random.default_rng(0)
    logits = rng.normal(rng.uniform(-4, 0, 20), 1.5, (2000, 20))
    truth, scores = 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(-2 * logits - 1))
    tags = (rng.random(truth.shape) < truth).astype(float)
    tags[:200, :5] = np.nan
    found = uncertainty.calibrated(uncertainty.fit_calibration(scores, tags), scores)
    assert np.abs(found - truth).mean() < 0.012 < 0.05 < np.abs(scores - truth).mean()
