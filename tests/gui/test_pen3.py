import csv
import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from olfgui.gui.framework.tasks import workers
from olfgui.gui.panels.pen3.measure_controls import MethodDialog
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.storage import (
    MEASURE_SETTINGS,
    MeasureSettings,
    chosen_method,
    load_queue,
    recover_runs,
    stored_runs,
    with_method,
)
from olfgui.model.project import Project, ProjectFile, database
from tests.gui.driver import choose, shown_column
from tests.noses import Device, lines, oil, write_nos
from tests.tables import dataset_of, families

Button = QMessageBox.StandardButton


@pytest.fixture
def tab(app):
    return app.tab("PEN3")


@pytest.fixture
def agree(monkeypatch):
    def answer(agreed):
        monkeypatch.setattr(QMessageBox, "question", lambda *_: Button.Yes if agreed else Button.No)

    answer(True)
    yield answer
    answer(True)


@pytest.fixture
def connection(app, tab, agree):
    """Of a device, in the middle of a run that has ten readings."""
    with Device() as device:
        method = MeasurementMethod("Long", 0, 0, 0, 3600)
        setup = MeasureSettings("lines", method.name, address=device.address)
        app.workspace.edit(
            MEASURE_SETTINGS.with_value(with_method(Project(), method), setup), "setting up"
        )
        app.settle()
        app.click(tab.pages.current.start_button)
        app.until(lambda: tab.session.recorder)
        with device.accept() as made:
            send(app, tab, made, 0, 10)
            yield made
            app.window.close()


def send(app, tab, connection, first, count):
    connection.sendall(lines(first, count))
    app.until(lambda: (run := tab.session.recorder.update.run) and len(run.times) == first + count)


def on_disk(path):
    with ProjectFile.open(path) as file:
        return [(run.count, run.state) for run in stored_runs(recover_runs(file))]


def paste(table, text, row=0):
    table.view.setCurrentIndex(table.model.index(row, 0))
    QApplication.clipboard().setText(text)
    table.paste()


def test_a_queue_runs_to_its_end_and_undo_keeps_the_runs(app, tab):
    page = tab.pages.current
    choose(page.setup.choices["speed"], "1,000 times")
    choose(page.setup.choices["fault"], "Flat")
    choose(page.overlay, "With its replicates")
    app.qtbot.keyClicks(page.setup.texts["operator"], "Kim")
    paste(page.queue, "Blank\n<b>Picual\tsample\t2\t\tcloudy")
    app.click(page.start_button)
    app.until(lambda: tab.headline.text() == "The queue is done.")
    app.settle()
    assert shown_column(page.queue, "Done") == ["1, simulated", "2, simulated", ""]
    assert page.card.verdict.text() == "<b>Picual #2 (simulated): finished"
    assert page.card.remarks.text.startswith("W1S is flat")
    assert "Others" in page.curves.traces.legend.text() and page.curves.traces.demo
    while app.workspace.history.undo_label:
        app.workspace.undo()
    assert not load_queue(app.workspace.project)
    assert [(run.kind, run.notes, run.operator) for run in stored_runs(app.workspace.project)] == [
        ("blank", "", "Kim"),
        *[("sample", "cloudy", "Kim")] * 2,
    ]


def test_a_bad_cell_or_a_missing_folder_is_explained(app, tab):
    page = tab.pages.current
    paste(page.queue, "Oil\tsample\tmany")
    assert '"many" is no number' in tab.feedback.text
    choose(page.setup.choices["source"], "WinMuster's folder")
    app.click(page.start_button)
    assert "First choose the folder" in app.take_error()
    assert not load_queue(app.workspace.project)


def test_the_tab_key_follows_the_layout(tab):
    page = tab.pages.current
    assert page.curves.sensor.nextInFocusChain() is page.overlay
    assert page.under.tabBar().nextInFocusChain() is page.queue.view


def test_a_method_is_saved_under_its_name(app, tab, monkeypatch):
    def fill(dialog):
        dialog.name.setText("Quick")
        dialog.boxes["flush"].setValue(40)
        return True

    monkeypatch.setattr(MethodDialog, "exec", fill)
    app.click(tab.pages.current.setup.edit_method)
    assert chosen_method(app.workspace.project) == MeasurementMethod("Quick", flush=40)


def test_other_tabs_cancel_and_a_long_save_hold_no_reading_up(app, tab, connection, monkeypatch):
    saving, release, write = threading.Event(), threading.Event(), database.write_changes
    monkeypatch.setattr(
        database, "write_changes", lambda *a: (saving.set(), release.wait(), write(*a))[-1]
    )
    app.window.tabs.turn_to("Datasets")
    app.workspace.add_dataset(dataset_of(families(5)))
    try:
        app.until(saving.is_set)
        workers().cancel_shown()
        send(app, tab, connection, 10, 30)
        app.until(lambda: on_disk(app.window.project_saver.file.path) == [(40, "interrupted")])
    finally:
        release.set()
    app.window.tabs.turn_to("PEN3")


def test_closing_asks_first_and_keeps_the_run(app, tab, connection, agree):
    page = tab.pages.current
    page.under.setCurrentWidget(page.monitor)
    app.until(lambda: "1.0009" in page.monitor.toPlainText())
    assert tab.headline.text().startswith("Measurement: ")
    agree(False)
    assert not app.window.close()
    app.window.project_saver.new(Project())
    send(app, tab, connection, 10, 5)
    agree(True)
    assert app.window.close()
    path = app.window.project_saver.file.path
    assert on_disk(path) == [(15, "interrupted")]
    assert [each for each in path.parent.iterdir() if each.is_file()] == [path]


def test_save_as_during_a_run_takes_the_run_along(
    app, tab, connection, answer_file_dialog, tmp_path
):
    path = answer_file_dialog(tmp_path / "oils.olfgui")
    app.menu("Save as")
    app.until(lambda: app.window.project_saver.named)
    send(app, tab, connection, 10, 5)
    app.until(lambda: on_disk(path) == [(15, "interrupted")])
    app.window.project_saver.new(Project())
    assert on_disk(path) == [(15, "interrupted")] and not stored_runs(app.workspace.project)


def test_a_read_only_project_is_not_recorded_into(app, tab, tmp_path):
    with ProjectFile.create(tmp_path / "busy.olfgui", Project()) as file:
        app.window.open_path(file.path)
        app.settle()
        app.click(tab.pages.current.start_button)
        assert "read-only" in app.take_error()
        assert tab.session.recorder is None and app.workspace.untouched


def test_runs_are_imported_named_compared_exported_and_deleted(
    app, tab, agree, answer_file_dialog, tmp_path
):
    for number in (1, 2, 3):
        app.window.open_path(write_nos(tmp_path / f"oil000{number}.nos", oil(number)))
    app.window.open_path(write_nos(tmp_path / "copy.nos", oil(1)))
    app.settle()
    page = tab.pages.current
    assert tab.feedback.text.startswith("Imported 3 runs. Left out 1 run")
    paste(page.table, "Picual", row=2)
    app.settle()
    assert shown_column(page.table, "Sample") == ["oil", "oil", "Picual"]
    page.table.view.selectAll()
    app.settle()
    choose(page.curves.sensor, "W5S")
    assert page.curves.traces.legend.text().count("W5S") == 3
    out = answer_file_dialog(tmp_path / "readings.csv")
    app.click(page.buttons["Export readings…"])
    app.settle()
    assert len(list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))) == 360
    app.click(page.buttons["Delete"])
    app.settle()
    assert tab.headline.text() == "This project has no runs yet."
    app.menu("Undo")
    app.settle()
    assert shown_column(page.table, "Readings") == ["120"] * 3


PRESS_START = """
import sys
from PySide6.QtCore import QTimer
from olfgui.gui import app

class Window(app.MainWindow):
    def __init__(self):
        super().__init__()
        self.project_saver.opened.connect(lambda: QTimer.singleShot(0, self.press_start))

    def press_start(self):
        self.tabs.turn_to("PEN3").pages.current.start_button.click()

app.MainWindow = Window
sys.exit(app.start(sys.argv[1:]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_program_and_saves_the_run(qtbot, tmp_path, ending):
    path, method = tmp_path / "day" / "oils.olfgui", MeasurementMethod("Long", 0, 0, 0, 3600)
    path.parent.mkdir()
    with Device() as device:
        setup = MeasureSettings("lines", method.name, address=device.address)
        project = MEASURE_SETTINGS.with_value(with_method(Project(), method), setup)
        ProjectFile.create(path, project).close()
        with subprocess.Popen([sys.executable, "-c", PRESS_START, path]) as program:
            try:
                with device.accept() as connection:
                    connection.sendall(lines(0, 10))
                    qtbot.waitUntil(lambda: on_disk(path) == [(10, "interrupted")], timeout=60_000)
                    program.send_signal(ending)
                    assert program.wait(60) == 0
            finally:
                program.kill()
    assert list(path.parent.iterdir()) == [path] and on_disk(path) == [(10, "interrupted")]
