import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from olfgui.model.enose.models import evaluate, features_of, train, verdict
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.simulation import SEASON_START, oil_named, simulated_run
from olfgui.model.enose.storage import load_labels, with_demo_oils, with_model
from olfgui.model.enose.verdicts import run_verdicts
from olfgui.model.project import Project, ProjectFile
from tests.model.enose.models.oils import labelled, model, season

LATER = SEASON_START + timedelta(weeks=30)


def test_intervals_and_probabilities_hold_for_new_oils_on_new_days():
    _, measured, labels = season(oils=342, replicates=1, days=57)
    new = [each for each in measured if each.run.kind == "sample"][42:]
    references = [each for each in measured if each.run.kind == "reference"]
    truth = {name: np.array([float(labels[name][e.run.id]) for e in new]) for name in labels}
    given = {name: [verdict(model(name), each, references) for each in new] for name in labels}
    known = {name: np.array([not v.unknown for v in given[name]]) for name in labels}
    assert min(each.mean() for each in known.values()) > 0.94
    inside = [
        abs(v.value - y) <= v.half_interval
        for v, y in zip(given["fruity"], truth["fruity"], strict=True)
        if not v.unknown
    ]
    assert 0.85 < np.mean(inside) < 0.98
    defects = [v for v in given["defect"] if not v.unknown]
    right = np.array([v.value == "yes" for v in defects]) == (truth["defect"] > 0)[known["defect"]]
    assert right.mean() == pytest.approx(np.mean([v.probability for v in defects]), abs=0.05)


def test_saved_models_give_the_same_verdicts_after_reopening(tmp_path):
    project = with_model(with_model(with_demo_oils(Project()), model("defect")), model("fruity"))
    run = simulated_run("Oil 77", started=LATER)
    before = run_verdicts(project, run)
    assert re.fullmatch(
        r"fruity \d\.\d ± 0\.\d, (no )?defect \(\d\d%\)", ", ".join(v.text for v in before)
    )
    assert before[0].value == pytest.approx(oil_named("Oil 77").fruity, abs=0.8)
    with ProjectFile.create(tmp_path / "oils.olfgui", project):
        pass
    with ProjectFile.open(tmp_path / "oils.olfgui") as file:
        assert run_verdicts(file.project, run) == before
        assert load_labels(file.project) == season()[2]
    assert run_verdicts(project, simulated_run("Air", "blank")) == []


def other_smell():
    run = simulated_run("Oil 77")
    return replace(run, ratios=run.ratios ** np.array([1, 1, 1, 1, 1, 1, 3, 1, 0.3, 1]))


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (simulated_run("Oil 77", fault="flat"), "W1S is flat"),
        (simulated_run("Oil 77", fault="noisy"), "W1S is noisy"),
        (simulated_run("Oil 77", fault="saturated"), "W1S is saturated"),
        (
            simulated_run("Oil 77", method=MeasurementMethod(measurement=60)),
            "measurement time of 60 s",
        ),
        (
            simulated_run("Oil 77", method=MeasurementMethod(flush=40)),
            "flush time of 40 s instead of 120 s",
        ),
        (replace(simulated_run("Oil 77"), state="interrupted"), "interrupted"),
        (replace(simulated_run("Oil 77"), gaps=((5.0, 60.0),)), "gaps"),
        (replace(simulated_run("Oil 77"), simulated=False), "simulated runs, and this one is real"),
        (replace(simulated_run("Oil 77"), sensors=tuple("abcdefghij")), "other sensors"),
        (replace(simulated_run("Empty vial", "blank"), kind="sample"), "unlike"),
        (other_smell(), "unlike"),
    ],
)
def test_unknown(run, reason):
    for target in ("fruity", "defect"):
        answer = verdict(model(target), features_of(run))
        assert answer.unknown and reason in answer.reason and answer.text == f"{target} unknown"


def test_a_sensor_that_the_model_does_not_use_may_fail_and_the_order_is_free():
    run = simulated_run("Oil 77")
    ratios = np.where(np.arange(10) == 3, 1.0, run.ratios)[:, ::-1]
    changed = features_of(replace(run, ratios=ratios, sensors=run.sensors[::-1]))
    assert changed.run.faults == {"W6S": "flat"}
    assert verdict(model("fruity"), changed).text == verdict(model("fruity"), features_of(run)).text


def test_without_the_days_reference_the_interval_is_wider():
    drifting = model("fruity", drift=0.3)
    sample = features_of(simulated_run("Oil 77", started=LATER, drift=0.3))
    reference = features_of(simulated_run("Reference oil", "reference", started=LATER, drift=0.3))
    stale = replace(reference, run=replace(reference.run, started=SEASON_START))
    corrected, plain = verdict(drifting, sample, [reference]), verdict(drifting, sample, [stale])
    assert corrected.half_interval < 0.7 * plain.half_interval
    assert corrected.value == pytest.approx(oil_named("Oil 77").fruity, abs=0.6)


@pytest.mark.parametrize(
    ("label", "caution"),
    [
        (lambda run: run.started.strftime("%d %b"), "went with the day"),
        (lambda run: ord(run.sample[-1]) % 2, "no better than guessing"),
    ],
)
def test_a_model_that_is_not_to_be_trusted_says_so_each_time(label, caution):
    measured = season()[1]
    trained = train(evaluate(labelled(measured, label)))
    given = [verdict(trained, each) for each in measured[2:12]]
    assert all(caution in str(each) and each.probability < 0.75 for each in given)
