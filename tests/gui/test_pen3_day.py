"""From the demo to a lab's own folder."""

import re
from dataclasses import replace
from functools import partial

import pytest
from PySide6.QtWidgets import QMessageBox

from olfgui.model.enose import sources
from olfgui.model.enose.simulation import oil_named
from olfgui.model.enose.sources import FolderSource
from olfgui.model.enose.storage import (
    MEASURE_SETTINGS,
    MeasureSettings,
    QueueEntry,
    load_labels,
    load_queue,
    stored_runs,
    was_following,
    with_demo_oils,
    with_queue,
    with_runs,
)
from olfgui.model.project import Project, ProjectFile
from olfgui.report.enose import verdict_text
from tests.gui.driver import choose
from tests.noses import fresh_oil, nos_text, oil, write_nos


@pytest.fixture(autouse=True)
def brisk_and_agreeable(monkeypatch, open_window):
    monkeypatch.setattr(sources, "FolderSource", partial(FolderSource, pause=0.02, settle=0.05))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)


def samples(app):
    return [run.sample for run in stored_runs(app.workspace.project)]


def follow(app, folder, names):
    project = MEASURE_SETTINGS.with_value(
        app.workspace.project, MeasureSettings("folder", folder=str(folder))
    )
    app.workspace.edit(with_queue(project, map(QueueEntry, names)), "setting up")
    page = app.tab("PEN3").pages.current
    assert app.window.tabs.current.headline.text() == "The folder is not being followed."
    app.click(page.start_button)
    app.until(lambda: was_following(app.workspace.project))
    app.settle()
    return page


def test_the_demo_gives_a_verdict_at_once_and_makes_way_for_real_runs(app, tmp_path):
    app.window.open_demo()
    page = app.tab("PEN3").pages.current
    choose(page.setup.choices["speed"], "1,000 times")
    app.click(page.start_button)
    app.until(lambda: "±" in page.card.verdict.text())
    said = re.search(r"fruity (\S+) ± (\S+), (no )?defect", page.card.verdict.text())
    known = oil_named("Sample 1")
    assert abs(float(said[1]) - known.fruity) < 2 * float(said[2])
    assert bool(said[3]) == (known.defect == 0)
    cell = verdict_text(app.workspace.project, stored_runs(app.workspace.project)[-1])
    assert cell.startswith(said[0]) and cell.count("drift is not checked") == 1

    app.window.open_path(write_nos(tmp_path / "ours.nos", oil(1)))
    app.settle()
    assert samples(app) == ["ours"]
    assert not load_labels(app.workspace.project) and not load_queue(app.workspace.project)
    app.menu("Undo")
    assert {"Oil 01", "Sample 1", "ours"} <= set(samples(app))


def test_a_followed_folder_is_resumed_and_the_queue_stays_in_step(open_window, tmp_path):
    app, folder = open_window(), tmp_path / "winmuster"
    app.workspace.reset(with_demo_oils(Project()))
    write_nos(folder / "earlier.nos", oil(0))
    page = follow(app, folder, "ABC")
    assert samples(app) == ["earlier"] and "1 file" in page.news.text
    app.qtbot.keyClicks(page.setup.texts["operator"], "Kim\r")
    first = fresh_oil(1)
    (folder / "a.nos").write_bytes(nos_text(first).encode()[:7000])
    app.until(lambda: app.window.tabs.current.headline.text().endswith("left – a.nos"))
    app.until(lambda: page.session.recorder.warnings)
    assert "incomplete" not in app.window.tabs.current.notes.text
    write_nos(folder / "a.nos", first)
    app.until(lambda: "A" in samples(app))
    assert stored_runs(app.workspace.project)[-1].operator == "Kim"
    assert app.window.close()

    write_nos(folder / "B0001.nos", fresh_oil(2))
    again = open_window()
    again.window.open_at_start([str(app.window.project_saver.file.path)])
    again.until(lambda: len(samples(again)) == 3)
    again.settle()
    page = again.window.tabs.current.pages.current
    write_nos(folder / "3.nos", fresh_oil(3))
    again.until(lambda: len(samples(again)) == 4)
    again.until(page.held.isVisible)
    assert "3.nos is held back" in page.held.question.text and not page.held.assign.isEnabled()
    choose(page.held.sample, "C")
    again.click(page.held.assign)
    again.until(page.held.isHidden)
    assert samples(again) == ["earlier", "A", "B", "C"]
    again.click(page.start_button)
    again.until(
        lambda: again.window.tabs.current.headline.text() == "The folder is not being followed."
    )
    assert not was_following(again.workspace.project)


def test_a_run_that_was_cut_short_shows_on_reopening(app, tmp_path):
    project = with_runs(Project(), [replace(oil(1), state="interrupted")])
    ProjectFile.create(tmp_path / "day.olfgui", project).close()
    app.window.open_path(tmp_path / "day.olfgui")
    app.settle()
    card = app.tab("PEN3").pages.current.card
    assert card.isVisible() and "kept with 120 readings" in card.advice.text()
