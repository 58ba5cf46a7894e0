"""The two files were written once, by the first release with e-nose records. Users keep such."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from olfgui.model.enose import storage
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.storage import QueueEntry, load_labels, load_queue, recover_runs
from olfgui.model.enose.verdicts import run_verdicts
from olfgui.model.project import ProjectFile

METHOD = MeasurementMethod("Short", 40, 10, 0, 6, 1, 400)


@pytest.fixture
def project(tmp_path):
    here, path = Path(__file__).parent, tmp_path / "old.olfgui"
    with closing(sqlite3.connect(path)) as database:
        database.executescript((here / "format_1.sql").read_text())
    log = bytes.fromhex((here / "format_1_log.hex").read_text())
    (tmp_path / "old.olfgui-run-live").write_bytes(log)
    with ProjectFile.open(path) as file:
        return recover_runs(file)


def test_runs_the_queue_and_a_crashed_run_still_open(project):
    oil, blank, live = storage.stored_runs(project)
    assert (oil.sample, oil.started, oil.method) == ("Oil 0", datetime(2024, 11, 4, 9), METHOD)
    assert (blank.sample, blank.replicate, blank.kind, blank.state, blank.queued_as) == (
        ("Thé", 2, "blank", "interrupted", "q1")
    )
    assert (blank.gaps, blank.garbled, blank.operator, blank.notes, blank.warnings) == (
        (((1, 3),), 2, "K", "cloudy", ("Hm.",))
    )
    finals = [storage.load_run(project, run.id).ratios[5, 1] for run in (oil, live)]
    assert finals == [7.1825, 5.5637] and live.state == "interrupted" and live.simulated
    assert load_queue(project) == [QueueEntry("Thé", "blank", 2, "cloudy", "q1")]
    assert storage.METHODS.load_all(project) == {"Short": METHOD}
    assert len(storage.load_removed_hashes(project)) == 1


def test_stored_models_give_the_verdicts_that_they_gave(project):
    run = storage.load_run(project, storage.stored_runs(project)[0].id)
    assert load_labels(project) == {"fruity": {run.id: "4.0"}, "defect": {run.id: "no"}}
    two = replace(run, sensors=("W5S", "W3S"), ratios=run.ratios[:, [1, 9]])
    assert all("learned from this run" in each.reason for each in run_verdicts(project, two))
    two = replace(two, ratios=two.ratios * 1.0001)
    said = [(each.text, each.caution) for each in run_verdicts(project, two)]
    assert said == storage.load_verdicts(project, run.id)
    assert [text for text, _ in said] == ["fruity 4.0 ± 0.4", "no defect (92%)"]
