import threading
from dataclasses import replace

import pytest

from olfgui.gui.framework.tasks import workers
from olfgui.model.predict.papers import autoencoder, nuclear_norm, spaces
from olfgui.model.predict.storage import LIBRARY, ONLY, SpectrumLibrary
from tests.gui.driver import choose, shown_column
from tests.model.predict.families import rated, spectra


@pytest.fixture
def tab(app, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    monkeypatch.setattr(spaces, "TREES", 25)
    monkeypatch.setattr(spaces, "FOLDS", 3)
    monkeypatch.setattr(nuclear_norm, "PENALTY_SHARES", nuclear_norm.PENALTY_SHARES[:3])
    for steps in ("STEPS", "MAPPING_STEPS", "JOINT_STEPS"):
        monkeypatch.setattr(autoencoder, steps, 3)
    tab = app.window.tabs.turn_to("Odor prediction")
    tab.pages.turn_to("Papers")
    return tab


def run(app, page, study):
    choose(page.study, study)
    app.settle()
    app.click(page.run_button)
    app.settle()


@pytest.mark.parametrize(
    ("study", "answer", "table", "rows"),
    [
        ("Nuclear norm", "The error is least at λ", "Error by penalty", 3),
        ("Odor classes", "The 4 odor classes", "Molecules", 44),
        ("Autoencoders", "The nine-layer model predicts", "Errors per sample", 16),
    ],
)
def test_a_study_runs_when_asked(app, tab, study, answer, table, rows):
    page, library = tab.pages.current, SpectrumLibrary().with_file("lab.msp", spectra(16))
    project = LIBRARY.with_value(app.workspace.project.with_dataset(rated(44)), ONLY, library)
    app.workspace.edit(project, "the data")
    app.settle()
    assert workers().idle and tab.report() is None
    run(app, page, study)
    tab.settings.seed.setValue(3)
    app.settle()
    report, plots = tab.report()
    assert tab.headline.text().startswith(answer) and report.facts["Data"] == "panel"
    assert all(plot.isVisible() and plot.drawing() for plot in plots)
    for entry in range(page.part.count()):
        page.part.setCurrentIndex(entry)
        app.settle()
    choose(page.part, table)
    app.settle()
    assert len(shown_column(page.table, 0)) == rows

    app.workspace.add_dataset(rated(44))
    app.settle()
    assert tab.report() is None and page.hint.isVisible()
    assert tab.headline.text().endswith("?") and page.run_button.isEnabled()


def test_what_is_missing_is_said(app, tab):
    page = tab.pages.current
    app.workspace.add_dataset(rated(12))
    run(app, page, "Odor classes")
    assert "at least 40" in tab.notes.text
    choose(page.study, "Autoencoders")
    app.settle()
    assert "needs the mass spectra" in page.hint.text()
    assert not page.run_button.isEnabled()


def test_a_study_can_be_stopped_and_run_again(app, tab):
    page, released = tab.pages.current, threading.Event()
    study = page.current.study
    page.current.study = replace(study, run=lambda *given: released.wait() and study.run(*given))
    app.workspace.add_dataset(rated(20))
    app.settle()
    app.click(page.run_button)
    app.until(page.stop_button.isVisible)
    app.click(page.stop_button)
    released.set()
    app.settle()
    assert "Stopped" in tab.notes.text and not page.stop_button.isVisible()
    run(app, page, study.title)
    assert tab.report() and not tab.notes.text
