import csv
import json
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from olfgui.cli import enose
from olfgui.model.enose.runs import PEN3_SENSORS
from olfgui.model.enose.storage import with_runs
from olfgui.model.project import Project, ProjectFile
from tests.noses import Device, line_numbers, lines, oil, until, write_nos


@pytest.fixture
def project(tmp_path):
    return tmp_path / "p.olfgui"


@pytest.fixture
def exported(command, project, tmp_path):
    def export():
        command("enose", "export", project, "--out", tmp_path / "out.csv")
        return list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))

    return export


def test_every_line_sent_on_connecting_is_stored(command, project, exported):
    def send():
        with device.accept() as connection:
            connection.sendall(lines(0, 300) + b"noise\n" + lines(300, 200))

    with Device() as device:
        threading.Thread(target=send).start()
        said = command("enose", "record", "--source", device.address, "--project", project,
                       "--seconds", 1)  # fmt: skip
    assert (said["readings"], said["garbled"], said["interrupted"]) == (500, 1, 1)
    rows = exported()
    assert tuple(rows[0])[-10:] == PEN3_SENSORS
    assert line_numbers(row["W1C"] for row in rows) == list(range(500))


def test_a_long_recording_is_split_without_losing_a_line(command, project, exported, monkeypatch):
    def send():
        with device.accept() as connection:
            for number in range(60):
                connection.sendall(lines(number, 1))
                threading.Event().wait(0.008)

    monkeypatch.setattr(enose, "MAX_PHASE_SECONDS", 0.2)
    with Device() as device:
        threading.Thread(target=send).start()
        said = command("enose", "record", "--source", device.address, "--project", project,
                       "--seconds", 2)  # fmt: skip
    assert said["runs"] > 1
    assert line_numbers(row["W1C"] for row in exported()) == list(range(60))


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_readings_survive_the_end_of_the_process(project, exported, ending):
    with Device() as device:
        arguments = ["--source", device.address, "--project", project, "--seconds", "600", "--json"]
        program = subprocess.Popen(
            [sys.executable, "-m", "olfgui", "enose", "record", *arguments], stdout=subprocess.PIPE
        )
        try:
            with device.accept() as connection:
                connection.sendall(lines(0, 40))
                until(lambda: len(exported()) == 40)
                program.send_signal(getattr(signal, ending))
                printed = program.communicate()[0]
        finally:
            program.kill()
    if ending != "SIGKILL":
        assert program.returncode == 0 and json.loads(printed)["readings"] == 40
        assert not list(project.parent.glob("*-run-*"))
    assert [row["state"] for row in exported()] == ["interrupted"] * 40


def test_recording_adds_to_a_project(command, project, exported, tmp_path):
    write_nos(tmp_path / "nose" / "oil0002.nos", oil(1))
    for source, runs in [(tmp_path / "nose", 1), (tmp_path / "nose", 0), ("simulator", 1)]:
        said = command(
            "enose", "record", "--source", source, "--project", project, "--seconds", 0.1
        )
        assert said["runs"] == runs
    rows = exported()
    assert [row["simulated"] for row in rows] == ["no"] * 120 + ["yes"]
    assert [float(row["W5S"]) for row in rows[:120]] == oil(1).ratios[:, 1].tolist()
    assert (rows[0]["sample"], rows[0]["replicate"]) == ("oil", "2")


def test_names_stay_text_and_gaps_are_marked_in_the_export(project, exported):
    run = replace(oil(1), sample='=1+1, "50%"', gaps=((4.0, 5.0),))
    ProjectFile.create(project, with_runs(Project(), [run])).close()
    rows = exported()
    assert rows[0]["sample"] == "'" + run.sample
    assert [row["seconds"] for row in rows if row["after_gap"] == "1"] == ["5.0000"]


def test_bad_input_is_refused_and_leaves_nothing(refusal, project, tmp_path):
    start = "enose", "record", "--project", project, "--seconds", 1, "--source"
    assert "cannot be opened: No such file" in refusal(*start, tmp_path / "tty")
    assert "neither a serial port" in refusal(*start, "socket://")
    assert "name their folder" in refusal(*start, write_nos(tmp_path / "a.nos", oil(1)))
    assert not project.exists()
    with ProjectFile.create(project, Project()):
        assert "open in another" in refusal(*start, "simulator")
    assert "must end in" in refusal("enose", "export", project, "--out", project)
