from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.models import (
    evaluate,
    features_of,
    load_model,
    save_model,
    train,
    updated_model,
    verdict,
)
from olfgui.model.enose.models.prediction import HELD_OUT, LEARNED
from olfgui.model.enose.simulation import SEASON_START, oil_named, simulated_run
from olfgui.model.enose.storage import (
    load_verdict_models,
    load_verdicts,
    with_model,
    with_runs,
)
from olfgui.model.enose.verdicts import RunAssessor
from olfgui.model.errors import InputError
from olfgui.model.project import Project
from olfgui.report.enose_models import model_headline, update_warnings
from tests.model.enose.models.oils import (
    class_model,
    drifted_classes,
    evaluation,
    labelled,
    model,
    season,
)

LATER = SEASON_START + timedelta(weeks=30)


def aged(sample, gain, kind="sample"):
    """A later run, in which W5S responds so many times as much."""
    run = simulated_run(sample, kind, started=LATER)
    run.ratios[:, 1] = 1 + gain * (run.ratios[:, 1] - 1)
    return run


def within_interval(trained, gain, references=()):
    names = [f"Oil {n}" for n in range(100, 140)]
    given = [verdict(trained, features_of(aged(name, gain)), references) for name in names]
    return np.mean(
        [
            not v.unknown and abs(v.value - oil_named(name).fruity) <= v.half_interval
            for v, name in zip(given, names, strict=True)
        ]
    )


@pytest.mark.parametrize("missing", [0, 2])
def test_the_reference_is_checked_though_it_had_no_part_in_training(missing):
    _, measured, labels = season()
    fruity = labels["fruity"]
    study = labelled(measured[missing:], lambda run: fruity.get(run.id, ""), drift_correction=False)
    trained = train(evaluate(study))
    weak, dying = ([features_of(aged("Reference oil", g, "reference"))] for g in (0.7, 0.3))
    assert within_interval(trained, 0.7) < 0.8 and within_interval(trained, 0.7, weak) >= 0.9
    sample = features_of(aged("Oil 100", 0.7))
    assert "W5S" in verdict(trained, sample, weak).correction
    assert "not checked" in verdict(trained, sample).caution
    assert "recalibrate" in verdict(trained, sample, dying).reason


def test_a_late_reference_mends_the_days_verdicts():
    sample, reference = aged("Oil 100", 0.7), aged("Reference oil", 0.7, "reference")
    project = with_model(with_runs(Project(), [sample]), model("fruity"))
    project = project.with_records(RunAssessor().verdict_records(project, [sample.id]))
    assert "not checked" in load_verdicts(project, sample.id)[0][1]
    project = with_runs(project, [reference])
    project = project.with_records(RunAssessor().verdict_records(project, [reference.id]))
    assert "corrected" in load_verdicts(project, sample.id)[0][1]
    assert load_verdict_models(project, sample.id) == [model("fruity").name]


def test_a_run_that_was_learned_gets_its_held_out_answer_under_any_name():
    result = evaluation("fruity")
    score = result.across_samples.score
    run = next(run for run in season()[0] if run.id == result.study.runs[score.rows[0]].id)
    copy = features_of(replace(run, id="copy", name="copy", content_hash=""))
    given = verdict(model("fruity"), copy)
    assert given.value == pytest.approx(score.predictions[0]) and HELD_OUT in given.caution
    early = replace(model("fruity"), training=None, reference="")
    assert verdict(early, copy).reason == LEARNED


def test_known_runs_bring_classes_up_to_date():
    _, later, truth = drifted_classes()
    measured = [*map(features_of, later)]
    assert all(verdict(class_model(), each).unknown for each in measured)
    updated = updated_model(class_model(), measured[:6], truth)
    assert [verdict(updated, each).value for each in measured] == [truth[r.id] for r in later]
    assert HELD_OUT in verdict(updated, measured[0]).caution and not update_warnings(updated)
    assert updated_model(updated, measured[5::-1], truth).name == updated.name
    blank = replace(simulated_run("Empty vial", "blank"), kind="sample")
    assert verdict(updated, features_of(blank)).unknown

    slip = updated_model(class_model(), measured[:6], truth | {later[0].id: "b"})
    assert later[0].name in update_warnings(slip)[0]
    with pytest.raises(InputError, match=r'run30.nos: its kind is "D"'):
        updated_model(class_model(), measured[:6], truth | {later[0].id: "D"})


def test_known_runs_bring_a_number_up_to_date():
    known = [features_of(aged(f"Oil {n}", 0.6)) for n in range(90, 94)]
    texts = {each.run.id: f"{oil_named(each.run.sample).fruity:.1f}" for each in known}
    updated = updated_model(model("fruity"), known, texts)
    assert within_interval(model("fruity"), 0.6) < 0.3 and within_interval(updated, 0.6) >= 0.9
    assert updated.reference == ""


def test_the_model_file(tmp_path):
    path, (_, later, truth) = tmp_path / "model", drifted_classes()
    updated = updated_model(class_model(), [*map(features_of, later[:6])], truth)
    for trained, run in ((updated, later[9]), (model("fruity"), aged("Oil 100", 1))):
        save_model(path, trained)
        assert verdict(load_model(path), features_of(run)) == verdict(trained, features_of(run))
    text = path.read_text()
    for spoiled, message in (
        (text[:500], "cut short"),
        ("[]", "no e-nose model"),
        (text.replace('"version": 1', '"version": 2'), "newer olfgui"),
        (text.replace("W5S", "W9S"), "damaged"),
    ):
        path.write_text(spoiled)
        with pytest.raises(InputError, match=message):
            load_model(path)


@pytest.fixture
def fruits(real_data):
    def read(name):
        return [*map(features_of, read_runs([real_data / "enose/pen3-fruit" / name]))]

    return read


@pytest.mark.parametrize("timed", [True, False])
def test_labels_drawn_for_blocks_of_runs_score_as_chance(fruits, timed):
    lemons = [
        replace(each, run=replace(each.run, name=name, sample=name, started=started))
        for n, each in enumerate(fruits("lemon")[:48])
        for name, started in [(f"S{n // 6 + 1}-{n % 6 + 1}", each.run.started if timed else None)]
    ]
    for blocks in ("ABBABAAB", "AABBAABB", "ABABBBAA"):
        result = evaluate(labelled(lemons, lambda run, b=blocks: b[int(run.name[1]) - 1]))
        assert not result.expected.beats_baseline
    if timed:
        result = evaluate(labelled(lemons, lambda run: run.name < "S5"))
        assert result.expected is None and "order of measuring" in model_headline(result)


def test_later_lemons_are_known_and_melons_are_not(fruits):
    taught = [e for name in ("apple", "banana", "lemon", "orange") for e in fruits(name)[:10]]
    trained = train(evaluate(labelled(taught, lambda run: Path(run.origin).parent.name)))
    assert np.mean([verdict(trained, each).unknown for each in fruits("lemon")[10:]]) < 0.1
    assert np.mean([verdict(trained, each).unknown for each in fruits("hami_melon")]) > 0.5
