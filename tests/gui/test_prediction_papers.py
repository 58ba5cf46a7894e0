import threading
from dataclasses import replace

import pytest

from olfgui.gui.framework.tasks import workers
from olfgui.gui.panels.prediction.research import ResearchPages
from olfgui.model.predict.papers import autoencoder, forest, nuclear_norm
from tests.gui.driver import PATIENCE_MS, choose, shown_column
from tests.model.predict.families import rated, spectra


@pytest.fixture
def pages(qtbot, monkeypatch):
    monkeypatch.setattr(forest, "TREES", 25)
    monkeypatch.setattr(forest, "FOLDS", 3)
    monkeypatch.setattr(nuclear_norm, "SHARES", nuclear_norm.SHARES[:3])
    for steps in ("STEPS", "MAPPING_STEPS", "JOINT_STEPS"):
        monkeypatch.setattr(autoencoder, steps, 3)
    pages = ResearchPages()
    qtbot.addWidget(pages)
    pages.resize(1000, 560)
    pages.show()
    return pages


def run(qtbot, pages, study):
    choose(pages.study, study)
    pages.run_button.click()
    qtbot.waitUntil(lambda: workers().idle, timeout=PATIENCE_MS)


@pytest.mark.parametrize(
    ("study", "answer", "table", "rows"),
    [
        ("Nuclear norm", "The error is least at λ", "Error by penalty", 3),
        ("Odor classes", "The 4 odor classes", "Molecules", 44),
        ("Autoencoders", "The nine-layer model predicts", "Errors per sample", 16),
    ],
)
def test_a_study_runs_when_asked(qtbot, pages, study, answer, table, rows):
    dataset, library = rated(44), spectra(16)
    pages.show_data(dataset, library)
    assert workers().idle and pages.report() is None
    run(qtbot, pages, study)
    pages.show_data(dataset, library)
    report, plots = pages.report()
    assert pages.said.headline.startswith(answer) and report.facts["Data"] == "panel"
    assert all(plot.isVisible() and plot.drawing() for plot in plots)
    for entry in range(pages.part.count()):
        pages.part.setCurrentIndex(entry)
    choose(pages.part, table)
    assert len(shown_column(pages.current.table, 0)) == rows

    pages.show_data(rated(44), library)
    assert pages.report() is None and pages.current.hint.isVisible()
    assert pages.said.headline.endswith("?") and pages.run_button.isEnabled()


def test_what_is_missing_is_said(qtbot, pages):
    assert "Choose a dataset" in pages.current.hint.text() and not pages.run_button.isEnabled()
    pages.show_data(rated(12), ())
    run(qtbot, pages, "Odor classes")
    assert "at least 40" in pages.said.warning
    choose(pages.study, "Autoencoders")
    assert "needs the mass spectra" in pages.current.hint.text()
    assert not pages.run_button.isEnabled()


def test_a_study_can_be_stopped_and_run_again(qtbot, pages):
    view, released = pages.current, threading.Event()
    study = view.study
    view.study = replace(study, run=lambda *given: released.wait() and study.run(*given))
    pages.show_data(rated(20), ())
    pages.run_button.click()
    pages.stop_button.click()
    released.set()
    assert "Stopped" in pages.said.warning and not pages.stop_button.isVisible()
    run(qtbot, pages, study.title)
    assert pages.report() and not pages.said.warning
