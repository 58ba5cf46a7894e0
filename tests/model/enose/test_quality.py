from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from olfgui.model.enose.drift_chart import DriftSettings, drift_chart
from olfgui.model.enose.quality import check_quality
from olfgui.report.enose_quality import drift_headline
from tests.noses import MORNING, responses_with


def good_logs(rng, count):
    return 1 + 0.1 * rng.normal(size=(count, 1)) + 0.03 * rng.normal(size=(count, 10))


def checked(responses, good, rate=0.05):
    return check_quality(responses, [run.id for run in responses.runs[:good]], rate)


def test_new_good_runs_fail_at_about_the_stated_rate():
    rng = np.random.default_rng(0)
    checks = [checked(responses_with(good_logs(rng, 230)), 30, 0.1) for _ in range(12)]
    assert np.mean([check.scores[30:] > 1 for check in checks]) == pytest.approx(0.1, abs=0.04)


def test_a_fail_names_its_sensors_and_a_good_run_is_not_judged_by_itself():
    logs = good_logs(np.random.default_rng(1), 31)
    logs[30, [1, 6]] += 0.5, -0.4
    check = checked(responses_with(logs), 30)
    assert check.outcomes[30] == "fail"
    assert set(check.reasons[30].split(" and ")) == {"W5S high", "W1W low"}
    assert checked(responses_with(logs), 31).outcomes[30] == "fail"


@pytest.mark.parametrize("good", [10, 30])
def test_one_stray_among_the_good_runs_does_not_let_bad_ones_pass(good):
    logs = good_logs(np.random.default_rng(3), good + 5)
    logs[0, [0, 3]] += 3, -3
    logs[good:, 1] += 0.8
    check = checked(responses_with(logs), good)
    assert [run.sample for run in check.strays] == ["Oil 0"]
    assert check.outcomes[0] == "fail" and "pass" not in check.outcomes[good:]
    assert not checked(responses_with(good_logs(np.random.default_rng(3), good)), good).strays


def weekly_references(w5s_gains):
    ratios = np.full((len(w5s_gains), 10), 3.0)
    ratios[:, 1] = 1 + 10 * np.array(w5s_gains)
    responses = responses_with(np.log(ratios))
    runs = [
        replace(run, id=f"r{n}", sample="Ref", kind="reference", started=MORNING + timedelta(7 * n))
        for n, run in enumerate(responses.runs)
    ]
    return replace(responses, runs=runs)


def test_a_run_is_not_judged_on_a_day_whose_reference_has_drifted():
    samples = responses_with(good_logs(np.random.default_rng(2), 21))
    references = weekly_references([1, 0.7])
    later = replace(samples.runs[-1], started=references.runs[1].started)
    runs = [*samples.runs[:-1], later, *references.runs]
    both = replace(samples, runs=runs, values=np.vstack([samples.values, references.values]))
    check = checked(both, 20)
    assert check.outcomes[20] == "not judged" and "W5S" in check.reasons[20]


def test_drift_is_foreseen_then_reported_and_a_recalibration_starts_afresh():
    def headline(weeks, settings=DriftSettings()):  # noqa: B008
        responses = weekly_references(0.98 ** np.arange(weeks))
        return drift_headline(drift_chart(responses, "ref", settings), "Ref", responses.runs).text

    due = MORNING + timedelta(weeks=1 + np.log(0.8) / np.log(0.98))
    assert f"W5S reaches the limit around {due:%Y-%m}" in headline(8)
    assert headline(16).startswith("Recalibrate: W5S -25%")
    since = DriftSettings(calibrated=MORNING + timedelta(weeks=14))
    assert headline(16, since).startswith("No need")
