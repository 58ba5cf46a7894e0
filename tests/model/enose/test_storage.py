import platform
import shutil
import tracemalloc
from dataclasses import fields, replace

import numpy as np
import pytest

from olfgui.model.enose.health import run_summary, run_warnings, sensor_faults
from olfgui.model.enose.runs import MAX_DRAWN_READINGS, MeasurementMethod, RunInfo, downsampled
from olfgui.model.enose.storage import (
    MEASURE_SETTINGS,
    MeasureSettings,
    RunLog,
    load_run,
    recover_runs,
    stored_runs,
    was_following,
    with_details,
    with_following,
    with_runs,
    without_runs,
)
from olfgui.model.project import Project, ProjectFile
from tests.noses import oil


def first(run, count):
    return replace(run, times=run.times[:count], ratios=run.ratios[:count], state="interrupted")


def logs_in(folder):
    return list(folder.glob("*-run-*"))


def test_a_run_reopens_as_it_was(tmp_path):
    run = replace(oil(1), gaps=((1.0, 4.0),), garbled=2, notes="é", warnings=("Hm.",))
    ProjectFile.create(tmp_path / "p.olfgui", with_runs(Project(), [run])).close()
    with ProjectFile.open(tmp_path / "p.olfgui") as file:
        back = load_run(file.project, run.id)
    assert all(getattr(back, each.name) == getattr(run, each.name) for each in fields(RunInfo))
    assert np.array_equal(back.ratios, run.ratios) and np.array_equal(back.times, run.times)


def test_readings_stay_out_of_memory_and_outlive_their_deletion_from_the_file(tmp_path):
    fast = MeasurementMethod(interval=0.01)
    project = with_runs(Project(), (oil(n, method=fast) for n in range(8)))
    ProjectFile.create(tmp_path / "p.olfgui", project).close()
    tracemalloc.start()
    with ProjectFile.open(tmp_path / "p.olfgui") as file:
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        before, ids = file.project, [run.id for run in stored_runs(file.project)]
        file.save(without_runs(before, ids))
        file.save(before)
        assert np.array_equal(load_run(file.load(), ids[3]).ratios, oil(3, method=fast).ratios)
    assert held < 12_000 * 11 * 8


def test_a_longer_copy_replaces_a_cut_one_and_keeps_its_name():
    whole, cut = oil(1), replace(first(oil(1), 50), id="cut", content_hash="")
    project = with_details(with_runs(Project(), [cut]), {"cut": {"sample": "Picual"}})
    (run,) = stored_runs(project := with_runs(project, [whole, cut, whole]))
    assert (run.id, run.sample, run.count, run.state) == ("cut", "Picual", 120, "finished")
    other = replace(oil(2), started=whole.started)
    assert len(stored_runs(with_runs(project, [other]))) == 2


def test_a_log_torn_anywhere_gives_only_true_readings(tmp_path):
    run = oil(1)
    with ProjectFile.create(tmp_path / "p.olfgui", Project()) as file:
        log = RunLog(file.logbook)
        for state in (first(run, 40), first(run, 80), run):
            log.write(state)
        (path,) = logs_in(tmp_path)
        content, seen = path.read_bytes(), set()
        for length in [*range(0, len(content), 173), len(content)]:
            path.write_bytes(content[:length] + bytes(30))
            for found in stored_runs(project := recover_runs(file)):
                assert np.array_equal(load_run(project, run.id).ratios, run.ratios[: found.count])
                seen.add((found.count, found.state))
        assert seen == {*((count, "interrupted") for count in (40, 80, 120)), (120, "finished")}
        file.save(project)
    assert logs_in(tmp_path) == []


def test_the_log_follows_save_as_but_not_that_of_a_reader(tmp_path):
    run = oil(1)
    old = ProjectFile.create(tmp_path / "old.olfgui", Project())
    log = RunLog(old.logbook)
    log.write(first(run, 10))
    reader = ProjectFile.open(old.path)
    reader.save_as(tmp_path / "copy.olfgui", recover_runs(reader)).close()
    new = old.save_as(tmp_path / "new.olfgui", Project())
    old.discard()
    log.write(first(run, 20))
    new.close()
    for name, count in {"copy": 10, "new": 20}.items():
        with ProjectFile.open(tmp_path / f"{name}.olfgui") as file:
            assert [run.count for run in stored_runs(recover_runs(file))] == [count]


@pytest.mark.parametrize("fault", ["flat", "noisy", "saturated"])
def test_sensor_faults_are_told_apart(fault):
    for seed in range(10):
        assert sensor_faults(oil(seed, seed=seed, fault=fault)) == {"W1S": fault}
        assert not sensor_faults(oil(seed, seed=seed)) | sensor_faults(oil(seed, kind="blank"))


def test_a_sensor_that_dies_during_a_run_is_flat():
    run = oil(1)
    run.ratios[60:, 1] = 1.0
    assert sensor_faults(run) == {"W5S": "flat"}


def test_baselines_and_drift_are_judged_against_other_runs():
    dirty = oil(3, kind="blank")
    dirty.ratios[30:, 1] *= 1.3
    unflushed = replace(oil(4), baselines=tuple(value / 3 for value in oil(4).baselines))
    runs = [oil(0, kind="blank"), oil(1, fault="not recovered"), oil(2, kind="blank")]
    said = run_warnings([run_summary(run) for run in (*runs, dirty, unflushed)])
    clean, unrecovered, second, drifted, jumped = map(" ".join, said.values())
    assert clean == second == ""
    assert "had not recovered" in unrecovered and "far from the last run's" in jumped
    assert drifted.startswith("Drift: W5S moved")


def test_thinning_keeps_spikes_and_breaks_the_line_at_gaps():
    run = replace(oil(1, method=MeasurementMethod(interval=0.01)), gaps=((50.0, 50.01),))
    run.ratios[7777, 3] = 9
    drawn = downsampled(run)
    assert len(drawn.times) <= MAX_DRAWN_READINGS + 1 and np.all(np.diff(drawn.times) >= 0)
    assert np.array_equal(drawn.peaks, run.peaks) and np.isnan(drawn.ratios).sum() == 10


@pytest.fixture
def crashed(tmp_path):
    """A project that was saved while its run was recorded, and not after."""
    with ProjectFile.create(tmp_path / "p.olfgui", Project()) as file:
        shutil.copy(file.path, tmp_path / "backup.olfgui")
        file.save(with_runs(file.project, [oil(0)]))
        RunLog(file.logbook).write(first(oil(1), 30))
        file.save(with_details(file.project, {oil(0).id: {"notes": "cloudy"}}))
    return file.path


def counts_on_opening(path):
    with ProjectFile.open(path) as file:
        file.save(recover_runs(file))
        return [run.count for run in stored_runs(file.project)]


@pytest.mark.parametrize("carry", [shutil.copy, shutil.move])
@pytest.mark.parametrize("name", ["renamed.olfgui", "stick/p.olfgui"])
def test_a_project_that_is_carried_off_after_a_crash_finds_its_run(
    crashed, tmp_path, private_home, carry, name
):
    (tmp_path / "stick").mkdir()
    carry(crashed, tmp_path / name)
    assert counts_on_opening(tmp_path / "backup.olfgui") == []
    assert counts_on_opening(tmp_path / name) == [120, 30]
    assert carry is shutil.move or counts_on_opening(crashed) == [120, 30]
    assert logs_in(tmp_path) == list((private_home / "data").iterdir()) == []


def test_a_new_project_leaves_the_run_of_an_earlier_namesake_alone(crashed):
    renamed = crashed.rename(crashed.with_name("crashed.olfgui"))
    ProjectFile.create(crashed, Project()).close()
    assert (counts_on_opening(crashed), counts_on_opening(renamed)) == ([], [120, 30])


def test_scatter_is_no_fault_in_a_sensor_that_responds_a_hundred_times_as_much():
    run, scatter = oil(1), np.exp(np.random.default_rng(0).normal(0, 0.03, 120))
    run.ratios[:, 1] = run.ratios[:, 1] ** 2.5 * scatter
    run.ratios[:, 9] *= scatter
    assert sensor_faults(run) == {"W3S": "noisy"}


def test_another_computer_does_not_resume(monkeypatch):
    project = with_following(
        MEASURE_SETTINGS.with_value(Project(), MeasureSettings("folder", folder="nose")), "nose"
    )
    assert was_following(project)
    monkeypatch.setattr(platform, "node", lambda: "a colleague's")
    assert not was_following(project)
