import errno
import os
import shutil
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from olfgui.model.enose.recording import Recorder, RecordingPlan
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.sources import FolderSource, ReplaySource, SimulatorSource
from olfgui.model.enose.storage import (
    QueueEntry,
    load_run,
    recover_runs,
    stored_runs,
    with_runs,
    without_runs,
)
from olfgui.model.enose.stream import LineReader, StreamSource, parse_columns
from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile
from tests.noses import Device, fresh_oil, line_numbers, lines, nos_text, oil, until, write_nos

ENDLESS = MeasurementMethod(flush=0, zero=0, presampling=0, measurement=3600, interval=0.01)


@pytest.fixture
def file(tmp_path):
    with ProjectFile.create(tmp_path / "p.olfgui", Project()) as made:
        yield made


@pytest.fixture
def record(file):
    recorders = []

    def start(source, method=ENDLESS, entries=None):
        plan = RecordingPlan(file.project, method, "Kim", entries or [QueueEntry("Oil")])
        recorders.append(Recorder(source, plan, file.logbook))
        return recorders[-1]

    yield start
    for recorder in recorders:
        recorder.stop()
        recorder.wait()


def count_of(recorder):
    return len(run.times) if (run := recorder.update.run) else 0


def outcome(recorder, stop=True):
    if stop:
        recorder.stop()
    recorder.wait()
    project = Project()
    for ended in recorder.ended:
        project = project.with_records(ended.records)
    return [load_run(project, run.id) for run in stored_runs(project)]


def read(chunks, columns=""):
    reader = LineReader(parse_columns(columns), 100.0, 1.0)
    readings = [each for chunk in chunks for each in reader.feed(100.01, chunk)]
    return [values for _, values in readings + reader.release()]


@pytest.mark.parametrize(
    ("separator", "mark"), [("\t", "."), (";", ","), (",", "."), (", ", "."), (" ", ",")]
)
def test_lines_in_any_dialect_and_any_pieces(separator, mark):
    values = np.random.default_rng(0).uniform(1, 9, (6, 10)).round(3).tolist()
    rows = [separator.join(f"{value:.3f}".replace(".", mark) for value in row) for row in values]
    sent = "\r\n".join([*rows, ""]).encode()
    assert read(sent[at : at + 7] for at in range(0, len(sent), 7)) == values


def test_garbled_lines_give_no_numbers():
    good = lines(1, 1)
    bad = [b"\xff\xfe\n", good[7:], good[:-2] + good, b"nan" + good[6:], b"1" * 9000 + good]
    found = read([good, *bad, b"1e999" + good[6:], good, good[:-4], None])
    assert [values is not None for values in found] == [True, *[False] * 6, True, False]


@pytest.mark.parametrize("columns", ["", "1-3"])
def test_a_first_line_that_lacks_its_start_is_dropped(columns):
    line = b"12.5301" + lines(1, 1)[6:]
    whole = read([line * 2], columns)
    assert None not in whole
    for cut in range(1, len(line) - 2):
        assert read([line[cut:], line], columns) == [None, whole[0]]


def test_columns_pick_and_order_the_sensors():
    assert read([b"12:00:01;5;6;7;ok\n" * 2, b"5;6;7;8\n"], "4, 2-3") == [[7, 5, 6]] * 2 + [None]
    with pytest.raises(InputError, match='"0-3" is not a column'):
        parse_columns("0-3")


def test_a_pseudo_terminal_is_read_and_never_written_to(record):
    tty = pytest.importorskip("tty")
    device, port = os.openpty()
    tty.setraw(port)
    os.write(device, lines(0, 5))  # Before anyone listens.
    recorder = record(StreamSource(os.ttyname(port)))
    until(lambda: count_of(recorder) == 5)
    os.write(device, b"oops\r\n" + lines(5, 20))
    until(lambda: count_of(recorder) == 25)
    assert "oops" in recorder.update.raw_lines
    (run,) = outcome(recorder)
    assert line_numbers(run.ratios[:, 0]) == list(range(25))
    assert (run.garbled, run.state, run.operator) == (1, "interrupted", "Kim")
    os.set_blocking(device, False)
    with pytest.raises(BlockingIOError):
        os.read(device, 1)
    os.close(device)
    os.close(port)


def test_a_pseudo_terminal_that_is_in_use_is_refused(record):
    tty = pytest.importorskip("tty")
    device, port = os.openpty()
    tty.setraw(port)
    os.write(device, lines(0, 5))
    first = record(StreamSource(os.ttyname(port)))
    until(lambda: count_of(first) == 5)
    second = record(StreamSource(os.ttyname(port)))
    assert outcome(second, stop=False) == []
    assert "another program is using it" in str(second.failure)
    os.close(device)
    until(lambda: "The connection is lost" in " ".join(first.warnings))
    assert len(outcome(first)[0].times) == 5
    os.close(port)


def test_a_port_number_does_not_wrap_around(record):
    with Device() as device:
        host, _, number = device.address.rpartition(":")
        recorder = record(StreamSource(f"{host}:{int(number) + 65_536}"))
        assert outcome(recorder, stop=False) == []
    assert "over 65535" in str(recorder.failure)


def test_a_break_is_bridged_and_marked_and_texts_are_sent(record):
    with Device() as device:
        recorder = record(StreamSource(device.address, start=r"GO\r\n", stop="END"))
        with device.accept() as connection:
            assert connection.recv(9) == b"GO\r\n"
            connection.sendall(lines(0, 10) + b"1.00")
        with device.accept() as connection:
            assert connection.recv(9) == b"GO\r\n"
            connection.sendall(lines(10, 10))
            until(lambda: count_of(recorder) == 20)
            (run,) = outcome(recorder)
            assert connection.recv(9) == b"END"
    assert line_numbers(run.ratios[:, 0]) == list(range(20))
    assert run.garbled == 1 and np.allclose(run.gaps, [run.times[9:11]])


def test_silence_is_reported_and_interrupts_the_queue(record):
    with Device() as device:
        source = StreamSource(device.address, silence=0.1)
        recorder = record(
            source, replace(ENDLESS, measurement=1.5), [QueueEntry("Oil", replicates=3)]
        )
        with device.accept() as connection:
            connection.sendall(lines(0, 10))
            (run,) = outcome(recorder, stop=False)
    assert (run.state, len(run.times), len(run.gaps) > 0) == ("interrupted", 10, True)
    assert "The source is silent" in str(recorder.failure)


@pytest.mark.parametrize("speaker", ["old", "new", "new, once the old is closed"])
def test_a_silent_address_is_tried_anew_and_a_mere_pause_loses_nothing(record, speaker):
    with Device() as device:
        recorder = record(StreamSource(device.address, silence=0.3))
        with device.accept() as old:
            old.sendall(lines(0, 10))
            with device.accept() as new:
                if speaker.endswith("closed"):
                    assert old.recv(1) == b""
                (old if speaker == "old" else new).sendall(lines(10, 10))
                until(lambda: count_of(recorder) == 20)
                (run,) = outcome(recorder)
    assert line_numbers(run.ratios[:, 0]) == list(range(20))
    assert run.gaps or speaker == "old"


def test_raw_resistances_become_ratios_to_the_zero_phase(record):
    with Device() as device:
        source = StreamSource(device.address, columns="1-2", values="resistance")
        recorder = record(source, replace(ENDLESS, zero=1.0))
        with device.accept() as connection:
            connection.sendall(b"1000 50\n" * 3)
            until(lambda: recorder.update.phase == "Measurement")
            connection.sendall(b"250 100\n")
            until(lambda: count_of(recorder))
            (run,) = outcome(recorder)
    assert (run.sensors, run.baselines) == (("S1", "S2"), (1000, 50))
    assert run.ratios.tolist() == [[4, 0.5]]


def test_a_full_disk_ends_the_run_with_everything_that_came(record, file, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with Device() as device:
        recorder = record(StreamSource(device.address))
        with device.accept() as connection:
            connection.sendall(lines(0, 10))
            until(lambda: stored_runs(recover_runs(ProjectFile.open(file.path))))
            monkeypatch.setattr(os, "fsync", full)
            connection.sendall(lines(10, 5))
            (run,) = outcome(recorder, stop=False)
    assert (run.state, len(run.times)) == ("interrupted", 15)
    assert "No space left" in str(recorder.failure)
    assert [run.state for run in stored_runs(recover_runs(file))] == ["interrupted"]


def test_the_simulator_works_through_a_queue_and_repeats_itself(record):
    entries = [QueueEntry("Air", "blank"), QueueEntry("Oil", replicates=2, notes="cloudy")]
    runs, again = (
        outcome(record(SimulatorSource(3, 1e5), MeasurementMethod(), entries), False)
        for _ in range(2)
    )
    assert [run.name for run in runs] == ["Air #1", "Oil #1", "Oil #2"]
    assert all(run.simulated and run.state == "finished" for run in runs)
    assert [run.content_hash for run in runs] == [run.content_hash for run in again]
    assert (runs[0].kind, runs[2].notes) == ("blank", "cloudy")


def test_a_replay_adds_each_run_once(record, tmp_path):
    path = write_nos(tmp_path / "a.nos", oil(1))
    (run,) = outcome(record(ReplaySource([path, path], 1e4)), stop=False)
    assert np.array_equal(run.ratios, oil(1).ratios) and run.started == oil(1).started


class Following:
    """Works the source by hand, a look at a time."""

    def __init__(self, folder, project=None, entries=(), method=ENDLESS, patience=1e-9, **more):
        self.plan = RecordingPlan(project or Project(), method, entries=entries)
        source = FolderSource(folder, pause=0, settle=0, patience=patience, **more)
        self._updates = source(self.plan, Event())

    def look(self):
        while (update := next(self._updates)).ended:
            self.plan.add(update.run)
        self.update = update
        return [(run.sample, run.count) for run in stored_runs(self.plan.latest)]


def test_a_growing_file_is_shown_but_taken_only_when_whole(tmp_path):
    write_nos(tmp_path / "old.nos", oil(0))
    following = Following(tmp_path, patience=600)
    assert following.look() == [("old", 120)]
    whole = (
        nos_text(oil(1, method=MeasurementMethod(measurement=121)))
        .replace("= 121", "= 120")
        .encode()
    )
    (tmp_path / "x.nos").write_bytes(whole[:5000])
    assert len(following.look()) == 1
    assert 30 < len(following.update.run.times) < 60
    (tmp_path / "x.nos").write_bytes(whole[: whole.rindex(b"\n", 0, -1) + 1])
    assert following.look()[1:] == [("x", 120)]
    (tmp_path / "x.nos").write_bytes(whole)
    write_nos(tmp_path / "y.nos", oil(2))
    following.look()
    assert [run.sample for run in stored_runs(following.plan.latest)] == ["old", "x", "y"]


def test_a_preallocated_copy_is_noticed_to_fill_without_changing_size_or_date(tmp_path):
    following, whole, path = Following(tmp_path), nos_text(oil(1)).encode(), tmp_path / "a.nos"
    for written in (0, 300, 9000, len(whole) - 4, len(whole)):
        assert following.look() == []
        path.write_bytes(whole[:written].ljust(len(whole), b"\0"))
        os.utime(path, (1e9, 1e9))
    assert following.look() == [("a", 120)]


def test_nothing_comes_twice_after_renaming_copying_restarting_or_deleting(tmp_path):
    following = Following(tmp_path, entries=[QueueEntry("A", replicates=5)])
    following.look()
    path = write_nos(tmp_path / "a.nos", fresh_oil(1))
    assert following.look() == [("A", 120)]
    shutil.copy(path.rename(tmp_path / "b.nos"), tmp_path / "c.nos")
    assert following.look() == [("A", 120)]
    project = following.plan.latest
    assert Following(tmp_path, project).look() == [("A", 120)]
    assert Following(tmp_path, without_runs(project, [stored_runs(project)[0].id])).look() == []


def test_a_share_that_vanishes_a_late_file_and_a_stuck_one_are_reported(tmp_path):
    share = write_nos(tmp_path / "share" / "a.nos", oil(1)).parent
    following = Following(share)
    following.look()
    away = share.rename(tmp_path / "away")
    following.look()
    assert "cannot be reached" in following.update.notices[0]
    write_nos(away / "b.nos", oil(2))
    (away / "c.nos").write_text(nos_text(oil(3))[:5000])
    away.rename(share)
    assert following.look() == [("a", 120), ("b", 120)]
    assert following.update.notices == ("Incomplete and no longer growing, so not taken: c.nos.",)
    (tmp_path / "empty").mkdir()
    waiting = Following(tmp_path / "empty", method=replace(ENDLESS, measurement=0))
    waiting.look()
    assert "Has WinMuster stopped?" in waiting.update.notices[0]


def test_a_file_that_ends_within_its_extra_row_is_not_taken(tmp_path):
    whole = (
        nos_text(oil(1, method=MeasurementMethod(measurement=121)))
        .replace("= 121", "= 120")
        .encode()
    )
    following = Following(tmp_path)
    for missing in (100, 60, 4, 3, 0):
        assert following.look() == []
        (tmp_path / "a.nos").write_bytes(whole[: len(whole) - missing])
    assert following.look() == [("a", 121)]


def test_a_half_written_file_is_named_when_the_following_ends(record, tmp_path):
    (tmp_path / "half.nos").write_text(nos_text(oil(1))[:5000])
    assert outcome(recorder := record(FolderSource(tmp_path))) == []
    assert recorder.update.notices == ("Incomplete, so not taken: half.nos.",)


def test_files_that_came_during_a_crash_take_their_names_from_the_queue(tmp_path):
    write_nos(tmp_path / "a.nos", fresh_oil(1))
    assert Following(tmp_path, entries=[QueueEntry("A")], resumed=True).look() == [("A", 120)]


def test_simulated_runs_are_not_counted_among_real_replicates():
    plan = RecordingPlan(with_runs(Project(), [oil(1)]), ENDLESS, entries=[QueueEntry("Oil 1")])
    assert (plan.next().replicate, plan.next(simulated=True).replicate) == (1, 2)


def test_a_lone_first_line_may_start_with_a_plain_1():
    assert read([b"1" + b",1.5" * 9 + b"\n"]) == [[1] + [1.5] * 9]
