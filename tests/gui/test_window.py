import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QScrollBar

from olfgui.gui import system_libraries
from olfgui.gui.framework.tasks import Task
from olfgui.gui.notifier import log_path
from olfgui.model.project import Project, ProjectFile, closed_unnamed_projects
from olfgui.report.table import DEMO_MARK
from tests.tables import dataset_of, families


def test_the_first_start_shows_the_demo_and_stores_nothing(app):
    app.window.open_at_start([])
    app.settle()
    for title in ("Datasets", "POPD explorer"):
        panel = app.tab(title)
        assert panel.demo_mark.text == DEMO_MARK and "descriptors" in panel.headline.text()
    app.window.close()
    assert closed_unnamed_projects() == []


def test_a_catalogue_name_at_the_start(app, real_data):
    app.window.open_at_start(["dravnieks"])
    app.settle()
    assert app.window.tabs.current.headline.text().startswith("144 samples rated on 144")


def test_every_control_has_a_tooltip(app, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)  # Or a model of it would be trained.
    app.menu("Open the demo")
    for index in range(app.window.tabs.count()):
        panel = app.tab(app.window.tabs.tabText(index))
        controls = [
            control
            for kind in (QAbstractButton, QAbstractSlider, QComboBox)
            for control in panel.findChildren(kind)
            if control.isVisible() and not isinstance(control, QScrollBar)
            if not isinstance(control, QAbstractButton) or control.text()
        ]
        assert controls
        assert [c for c in controls if not (c.toolTip() or c.parentWidget().toolTip())] == []


def test_a_dropped_project_opens_and_is_listed_as_recent(app, tmp_path):
    path = tmp_path / "R&D.olfgui"
    ProjectFile.create(path, Project().with_dataset(dataset_of(families(5)))).close()
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, buttons, keys)
    )
    app.settle()
    assert app.window.windowTitle() == "R&D – olfgui"
    app.menu("New project")
    assert app.workspace.dataset is None
    app.window.menus.recent.aboutToShow.emit()
    app.window.menus.recent.actions()[0].trigger()
    app.settle()
    assert app.workspace.dataset.name == "table"


def test_shortcuts_undo_redo_and_change_tab(app, qtbot):
    app.add(dataset_of(families(5)))
    app.window.activateWindow()
    app.until(app.window.isActiveWindow)
    control = Qt.KeyboardModifier.ControlModifier
    qtbot.keyClick(app.window, Qt.Key.Key_Z, control)
    assert app.workspace.dataset is None and app.window.menus.redo.text() == "&Redo opening table"
    qtbot.keyClick(app.window, Qt.Key.Key_Z, control | Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(app.window, Qt.Key.Key_2, control)
    assert app.workspace.dataset is not None and app.window.tabs.title == "POPD explorer"


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("where", ["task", "slot", "thread"])
def test_an_exception_anywhere_becomes_a_message_and_a_log_line(app, monkeypatch, where):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    app.window.notifier.catch_everything()

    def fail(*_):
        raise RuntimeError(f"<b>broken {where}")

    if where == "task":
        Task(app.window, "Failing", print).start(fail)
    elif where == "slot":
        QTimer.singleShot(0, fail)
    else:
        threading.Thread(target=fail).start()
    assert f"broken {where}" in app.take_error()
    QApplication.processEvents()
    assert app.window.messages.isVisible() and f"<b>broken {where}" in app.window.messages.text
    assert f"RuntimeError: <b>broken {where}" in log_path().read_text(encoding="utf-8")


WORK_AND_THEN = """
import sys
from PySide6.QtCore import QTimer
from olfgui.gui import app, window

def begin(self, arguments):
    self.open_demo()
    explorer = self.tabs.turn_to("POPD explorer")
    def search():
        if explorer.state and not timer.property("searching"):
            timer.setProperty("searching", True)
            explorer.side.all_six.setChecked(True)
            explorer.side.find_button.click()
        elif explorer.pages.title == "CT × K" and explorer.pages.current.map.matrix.size:
            timer.stop()
            print("working", flush=True)
            if arguments == ["close"]:
                self.close()
    timer = QTimer(self, timeout=search)
    timer.start(5)

window.MainWindow.open_at_start = begin
sys.exit(app.start(sys.argv[1:]))
"""


@pytest.mark.parametrize("ending", ["close", "terminate"])
def test_ending_the_program_during_work_is_clean_and_saves(ending):
    if ending == "terminate" and sys.platform == "win32":
        pytest.skip("Windows has no signal that asks a program to end")
    command = [sys.executable, "-c", WORK_AND_THEN, ending]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        assert program.stdout.readline().strip() == b"working"
        if ending == "terminate":
            program.send_signal(signal.SIGTERM)
        complaints = program.communicate(timeout=60)[1].decode()
    assert program.returncode == 0 and "Traceback" not in complaints
    assert log_path().read_text(encoding="utf-8") == ""
    with ProjectFile.open(closed_unnamed_projects()[0]) as saved:
        assert "popd settings" in {kind for kind, _ in saved.project.records}


def test_the_window_opens_before_any_heavy_library_loads():
    script = (
        "import sys; from PySide6.QtWidgets import QApplication; "
        "from olfgui.gui.window import MainWindow; app = QApplication(); MainWindow(); "
        "heavy = 'pandas scipy numba pooch rdkit sklearn cvxpy serial networkx'.split(); "
        "print(*set(heavy) & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_a_missing_system_library_is_named_by_its_package(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(system_libraries, "_loads", lambda library: "cursor" not in library)
    assert system_libraries.missing_libraries_message() == ""  # No X11 is needed offscreen.
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert "sudo apt install libxcb-cursor0\n" in system_libraries.missing_libraries_message()
