from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from olfgui.model.enose.assignment import held_runs, matched_to_queue, with_assignment
from olfgui.model.enose.models.features import features_of, peaks_and_finals
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.storage import QueueEntry, pending_entries, stored_runs, without_runs
from olfgui.model.project import Project
from tests.model.enose.test_sources import Following
from tests.noses import fresh_oil, oil, write_nos


@pytest.fixture
def lots(tmp_path):
    following = Following(tmp_path, entries=[QueueEntry(f"Lot {name}") for name in "CDE"])
    following.look()

    def arrive(name, run):
        write_nos(tmp_path / name, run)
        following.look()
        return next(r for r in stored_runs(following.plan.latest) if r.started == run.started)

    following.arrive = arrive
    return following


def waiting(following):
    return [each.sample for each in pending_entries(following.plan.latest, following.plan.entries)]


def test_files_find_their_rows_in_any_order_and_strays_shift_nothing(lots):
    assert lots.arrive("lot_e0001.nos", fresh_oil(1)).sample == "Lot E"
    assert lots.arrive("LotC.nos", fresh_oil(2)).sample == "Lot C"
    assert "saved over" in lots.arrive("LotC.nos", fresh_oil(3)).doubt
    assert "all its runs" in lots.arrive("LotC0002.nos", fresh_oil(4)).doubt
    assert "old file" in lots.arrive("archive/LotD.nos", oil(5)).doubt
    assert "not in the queue" in lots.arrive("test.nos", fresh_oil(6)).doubt
    assert waiting(lots) == ["Lot D"]
    assert lots.arrive("LotD.nos", fresh_oil(7)).sample == "Lot D"

    project = lots.plan.latest
    repeat = held_runs(project)[1]
    project = with_assignment(project, repeat, lots.plan.entries[0])
    (run,) = (each for each in stored_runs(project) if each.id == repeat.id)
    assert (run.sample, run.replicate, run.doubt) == ("Lot C", 2, "")


def test_deleting_a_run_does_not_rewind_the_queue_but_its_repeat_is_welcome(lots):
    spoilt = lots.arrive("LotC.nos", fresh_oil(1))
    lots.plan.project = lots.plan.latest
    lots.look()
    lots.plan.project = without_runs(lots.plan.latest, [spoilt.id])
    assert waiting(lots) == ["Lot D", "Lot E"]
    assert lots.arrive("LotC.nos", fresh_oil(2)).sample == "Lot C"


def test_a_wrong_clock_costs_one_question(lots):
    first = lots.arrive("LotC.nos", oil(1))
    lots.plan.project = with_assignment(lots.plan.latest, first, lots.plan.entries[0])
    assert first.doubt and lots.arrive("LotD.nos", oil(2)).sample == "Lot D"


@pytest.mark.parametrize(("file", "queued"), [("12", "1-2"), ("15%", "1.5%"), ("A", "A-")])
def test_names_that_differ_in_meaning_do_not_match(file, queued):
    run = replace(fresh_oil(1), name=f"{file}.nos", sample=file)
    assert matched_to_queue(run, Project(), [QueueEntry(queued)], datetime.now()).doubt


@pytest.mark.parametrize("pulled_at", [50, 100, 118])
def test_the_final_value_is_the_plateaus_when_the_sample_was_pulled(pulled_at):
    run = oil(1, method=MeasurementMethod(measurement=pulled_at), recovery=120 - pulled_at)
    assert run.exposed_count == pulled_at + 1
    assert peaks_and_finals(run)["S2F"] == run.ratios[pulled_at, 1]
    assert np.allclose(features_of(run).levels[1], np.log(run.ratios[pulled_at]))


def test_a_fading_curve_and_a_passing_dip_are_no_pulled_sample():
    run = oil(1, started=datetime(2025, 1, 1) + timedelta(hours=9))
    run.ratios[80] = 1
    assert np.array_equal(run.finals, run.ratios[-1])
