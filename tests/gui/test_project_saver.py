import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from olfgui.gui import project_saver
from olfgui.gui.backup_dialog import BackupDialog
from olfgui.gui.framework.tasks import workers
from olfgui.model.project import Project, ProjectFile, closed_unnamed_projects, list_backups
from tests.model.project.samples import first_release_project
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


@pytest.fixture
def study(tmp_path):
    path = tmp_path / "study.olfgui"
    ProjectFile.create(path, Project().with_dataset(dataset_of(families(5), name="teas"))).close()
    return path


def is_locked(path):
    with ProjectFile.open(path) as file:
        return file.read_only


@pytest.mark.parametrize("moment", ["while it is read", "once it is read"])
@pytest.mark.parametrize("action", ["cancel", "open again", "open another", "close"])
def test_an_opening_that_is_given_up_leaves_no_lock(app, study, monkeypatch, moment, action):
    other = shutil.copy(study, study.with_stem("other"))
    reading, go_on = threading.Event(), threading.Event()

    def recover_runs(file):
        reading.set()
        go_on.wait()
        return file.project

    monkeypatch.setattr("olfgui.model.enose.storage.recover_runs", recover_runs)
    app.settle()
    app.window.open_path(study)
    reading.wait()
    if moment == "once it is read":
        go_on.set()
        for thread in threading.enumerate():
            if thread.name == "olfgui-task":
                thread.join()
    {
        "cancel": workers().cancel_shown,
        "open again": lambda: app.window.open_path(study),
        "open another": lambda: app.window.open_path(other),
        "close": app.window.project_saver.close,
    }[action]()
    go_on.set()
    app.settle()
    assert app.window.messages.text == ""
    assert is_locked(study) == (action == "open again")
    assert is_locked(other) == (action == "open another")


def backup_dialog(app):
    return next(each for each in app.window.findChildren(BackupDialog) if each.isVisible())


def test_a_backup_is_restored_and_the_present_state_is_kept(app, study):
    app.window.open_path(study)
    app.settle()
    add(app, "beers")  # Not saved yet.
    app.menu("Restore a backup")
    assert backup_dialog(app).table.item(0, 1).text() == "1 dataset (teas)"
    app.click(backup_dialog(app).restore_button)
    app.settle()
    (before,) = study.parent.glob("study (before restore*")
    assert before.name in app.window.messages.text and names_in(before) == ["teas", "beers"]
    add(app, "wines")
    app.window.close()
    assert names_in(study) == ["teas", "wines"]
    assert list_backups(study)[0].outline.dataset_names == ("teas", "wines")


def test_steady_work_is_backed_up_at_intervals(app, study, monkeypatch):
    monkeypatch.setattr(project_saver, "BACKUP_SECONDS", 0)
    app.window.open_path(study)
    app.settle()
    add(app, "beers")
    app.until(lambda: len(list_backups(study)) == 2)
    assert list_backups(study)[0].outline.dataset_names == ("teas", "beers")


@pytest.mark.parametrize("loss", ["damaged", "deleted", "folder gone"])
def test_a_project_that_will_not_open_offers_its_backups(app, answer_file_dialog, tmp_path, loss):
    (tmp_path / "stick").mkdir()
    add(app, "wines")
    path = saved_as(app, answer_file_dialog, tmp_path / "stick" / "study")
    add(app, "beers")
    app.menu("New project")
    if loss == "damaged":
        path.write_bytes(path.read_bytes()[:9000])
    elif loss == "deleted":
        path.unlink()
    else:
        shutil.rmtree(path.parent)
    app.window.open_path(path)
    assert "study.olfgui" in app.take_error()
    app.click(backup_dialog(app).restore_button)
    if loss == "folder gone":
        assert "Open a copy" in app.take_error()
        app.window.open_path(path)
        app.take_error()
        app.click(backup_dialog(app).copy_button)
    app.settle()
    saver = app.window.project_saver
    assert saver.named == (loss != "folder gone") and saver.state == "All changes saved"
    assert names_in(saver.file.path) == ["wines", "beers"]


def test_discarded_work_leaves_no_backup(app, answers, private_home):
    app.menu("Restore a backup")
    assert "no backup" in backup_dialog(app).explanation.text()
    backup_dialog(app).reject()
    add(app, "wines")
    app.until(lambda: list(private_home.glob("data/backups/*/*.olfgui")))
    answers.append(Button.Discard)
    app.menu("New project")
    assert list(private_home.glob("data/backups/*")) == []


def test_a_backup_that_cannot_be_written_is_told_and_stops_nothing(app, study, private_home):
    (private_home / "data").mkdir(exist_ok=True)
    (private_home / "data" / "backups").write_text("in the way")
    app.window.open_path(study)
    app.settle()
    assert "No backup of study.olfgui" in app.window.messages.text
    add(app, "beers")
    assert app.window.close() and names_in(study) == ["teas", "beers"]


def test_every_tab_shows_a_project_of_the_first_release(app, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    app.window.open_path(first_release_project(tmp_path))
    app.settle()
    stored = set(app.workspace.project.records)
    keys = {dataset.name: key for key, dataset in app.workspace.project.datasets.items()}
    for title, names in {
        "Datasets": ["Problems"],
        "POPD explorer": ["Search"],
        "Odor network": ["Places", "Marks"],
        "Odor prediction": ["Validated", "Spectra"],
        "Mixture designer": ["Spectra"],
        "PEN3": ["Spectra"],
    }.items():
        for name in names:
            app.workspace.edit(app.workspace.project.with_current(keys[name]), "the dataset")
            app.tab(title)
    assert app.errors == [] and stored <= set(app.workspace.project.records)


def test_the_menu_offers_the_backups_of_the_project_that_did_not_open(open_window, study):
    first, second = open_window(), open_window()
    first.window.open_path(study)
    first.settle()
    first.window.close()
    study.write_bytes(b"")
    second.window.open_at_start([])
    second.take_error()
    backup_dialog(second).reject()
    second.menu("Restore a backup")
    assert backup_dialog(second).table.rowCount() == 1
