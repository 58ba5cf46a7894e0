"""The window works whatever state the preferences and the log are in."""

import random
from pathlib import Path

import pytest

from olfgui.gui import recent
from olfgui.gui.notifier import Notifier, log_path
from olfgui.model.folders import user_folder
from tests.full_disk import full_disk

PREFERENCES = {
    "cut": b'[General]\ngeometry=@ByteArray(\\x1\\xd9\nrecent="[\\"/data/a.olfgui\\", \\"/da',
    "empty values": b"[General]\nrecent=\nproject=\ngeometry=\n",
    "other types": b"[General]\nrecent=[1]\nproject=a, b\ngeometry=3\n",
    "zeros in a name": b"[General]\nrecent=7\nproject=/data/\\0\\0\n",
    "noise": random.Random(0).randbytes(500),
}


@pytest.mark.parametrize("damage", PREFERENCES)
def test_damaged_preferences_are_started_afresh(open_window, tmp_path, damage):
    (user_folder("config") / "olfgui.ini").write_bytes(PREFERENCES[damage])
    open_window().settle()
    assert recent.paths() == []
    assert not (recent.last_project() or Path("none")).is_file()
    recent.add(tmp_path / "a.csv")
    assert recent.paths() == [tmp_path / "a.csv"]


def test_the_demo_opens_with_no_folder_of_its_own(open_window, private_home):
    private_home.touch()  # Not even root can make a folder inside a file.
    app = open_window()
    app.window.open_at_start([])
    app.settle()
    assert app.window.workspace.project.datasets


def test_a_full_disk_costs_only_the_log(qapp, capsys):
    notifier, messages = Notifier(qapp), []
    notifier.failed.connect(messages.append)
    notifier.report(ValueError("first"))
    with full_disk(0):
        notifier.report(ValueError("second"))
        notifier.close()
    assert messages == [
        f"Something went wrong: ValueError('first'). The details are in {log_path()}.",
        "Something went wrong: ValueError('second').",
    ]
    assert capsys.readouterr().err == ""
