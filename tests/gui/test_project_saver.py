import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from olfgui.model.project import ProjectFile, closed_unnamed_projects
from tests.tables import dataset_of, families

Button = QMessageBox.StandardButton


@pytest.fixture
def answers(monkeypatch):
    """The buttons that the user presses on the next questions. All must get used."""
    pressed = []
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: pressed.pop(0))
    yield pressed
    assert pressed == []


def add(app, name):
    app.add(dataset_of(families(5), name=name))


def names_in(path):
    with ProjectFile.open(path) as file:
        return [dataset.name for dataset in file.project.datasets.values()]


def saved_as(app, answer_file_dialog, path):
    answer_file_dialog(path)
    app.menu("Save as")
    app.settle()
    return path.with_suffix(".olfgui")


def test_unnamed_work_returns_at_the_next_start(open_window):
    first = open_window()
    add(first, "wines")
    first.window.close()
    second = open_window()
    second.window.open_at_start([])
    second.settle()
    assert second.workspace.dataset.name == "wines"


def test_what_was_autosaved_survives_a_kill(app):
    script = """
from PySide6.QtWidgets import QApplication
from olfgui.gui.window import MainWindow
from olfgui.model.data.demo import demo_panel
app = QApplication()
window = MainWindow()
window.project_saver.state_changed.connect(lambda: print(window.project_saver.state, flush=True))
window.workspace.add_dataset(demo_panel())
app.exec()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as program:
        assert any(line.strip() == b"All changes saved" for line in program.stdout)
        program.kill()
    app.window.open_at_start([])
    app.settle()
    assert app.window.project_saver.file is not None and app.workspace.dataset.name == "Demo panel"


def test_after_save_as_every_edit_and_undo_is_autosaved(app, answer_file_dialog, tmp_path):
    add(app, "wines")
    app.until(lambda: app.window.project_saver.state == "All changes saved")
    path = saved_as(app, answer_file_dialog, tmp_path / "study")
    assert app.window.windowTitle() == "study – olfgui"
    add(app, "beers")
    app.until(lambda: app.window.status.saved.text() == "All changes saved")
    assert names_in(path) == ["wines", "beers"]
    app.menu("Undo")
    app.window.close()
    assert names_in(path) == ["wines"] and closed_unnamed_projects() == []


def test_leaving_unnamed_work_asks_first(app, answers, answer_file_dialog, tmp_path):
    add(app, "wines")
    answers.append(Button.Cancel)
    app.menu("New project")
    assert app.workspace.dataset.name == "wines"
    answers.append(Button.Save)
    path = answer_file_dialog(tmp_path / "kept.olfgui")
    app.menu("New project")
    assert app.workspace.dataset is None and names_in(path) == ["wines"]


def test_a_second_window_cannot_overwrite_the_first(
    open_window, answers, answer_file_dialog, tmp_path
):
    first, second = open_window(), open_window()
    add(first, "wines")
    path = saved_as(first, answer_file_dialog, tmp_path / "study")
    second.window.open_path(path)
    second.settle()
    assert "read-only" in second.window.messages.text
    add(second, "beers")
    answers.append(Button.Cancel)
    assert not second.window.close()
    copy = saved_as(second, answer_file_dialog, tmp_path / "copy")
    assert (names_in(path), names_in(copy)) == (["wines"], ["wines", "beers"])


def test_a_failed_save_is_shown_and_save_as_rescues_the_work(app, answer_file_dialog, tmp_path):
    (tmp_path / "stick").mkdir()
    add(app, "wines")
    saved_as(app, answer_file_dialog, tmp_path / "stick" / "study")
    shutil.rmtree(tmp_path / "stick")
    add(app, "beers")
    assert "not saved" in app.take_error() and app.window.status.saved.text() == "Not saved"
    assert names_in(saved_as(app, answer_file_dialog, tmp_path / "rescued")) == ["wines", "beers"]


def test_a_file_that_is_no_project_leaves_the_open_one_alone(app, tmp_path):
    add(app, "wines")
    (tmp_path / "other.olfgui").write_text("not a project")
    app.window.open_path(tmp_path / "other.olfgui")
    assert "other.olfgui" in app.take_error() and app.workspace.dataset.name == "wines"
