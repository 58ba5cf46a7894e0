"""A technician's day, from WinMuster's folder to a verdict, through a crash to the report."""

import subprocess
import sys

from PySide6.QtWidgets import QMessageBox

from olfgui.model.enose.simulation import oil_named
from olfgui.model.enose.storage import recover_runs, stored_runs
from olfgui.model.project import ProjectFile
from tests.gui.driver import choose, shown_column
from tests.noses import Device, lines, oil, until, write_nos

RECORD_UNTIL_KILLED = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from olfgui.gui.framework.tasks import workers
from olfgui.gui.window import MainWindow
from olfgui.model.enose.runs import MeasurementMethod
from olfgui.model.enose.storage import MEASURE_SETTINGS, MeasureSettings, with_method
app, window = QApplication(), MainWindow()
window.open_path(Path(sys.argv[1]))
while not workers().idle:
    app.processEvents()
project = with_method(window.workspace.project, MeasurementMethod("Long", 0, 0, 0, 3600))
settings = MeasureSettings("lines", "Long", address=sys.argv[2])
window.workspace.edit(MEASURE_SETTINGS.with_value(project, settings), "")
window.tabs.turn_to("PEN3").pages.current.start_button.click()
app.exec()
"""


def stored_count(path):
    with ProjectFile.open(path) as file:
        return sum(run.count for run in stored_runs(recover_runs(file)))


def test_a_day_with_the_nose(monkeypatch, open_window, answer_file_dialog, tmp_path):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    share, labels = tmp_path / "share", ["file;fruity"]
    for number in range(30):
        write_nos(share / f"oil {number}.nos", oil(number))
        labels.append(f"oil {number}.nos;{oil_named(f'Oil {number}').fruity:.1f}")
    (tmp_path / "labels.csv").write_text("\n".join(labels))
    app = open_window()
    project = answer_file_dialog(tmp_path / "oils.olfgui")
    app.menu("Save as")
    tab = app.tab("PEN3")
    measure = tab.pages.current

    choose(measure.setup.choices["source"], "WinMuster's folder")
    app.settle()
    app.qtbot.keyClicks(measure.setup.texts["folder"], str(share))
    app.click(measure.start_button)
    app.until(lambda: len(stored_runs(app.workspace.project)) == 30)

    models = tab.pages.turn_to("Models")
    app.window.open_path(tmp_path / "labels.csv")
    app.until(lambda: models.training.result)
    app.settle()
    app.click(models.side.save)

    tab.pages.turn_to("Measure")
    app.click(measure.queue.buttons["Add sample"])
    write_nos(share / "new.nos", oil(30))
    app.until(measure.held.isVisible)
    choose(measure.held.sample, "Sample 1")
    app.click(measure.held.assign)
    app.until(lambda: measure.card.verdict.text().startswith("Sample 1 #1: fruity"))
    verdict = measure.card.verdict.text().partition(": ")[2]
    assert abs(float(verdict.split()[1]) - oil_named("Oil 30").fruity) < 0.7
    app.click(measure.start_button)
    app.until(lambda: tab.session.recorder is None)
    app.window.close()

    with Device() as device:
        arguments = [sys.executable, "-c", RECORD_UNTIL_KILLED, project, device.address]
        with subprocess.Popen(arguments) as program:
            try:
                with device.accept() as connection:
                    connection.sendall(lines(0, 20))
                    until(lambda: stored_count(project) == 31 * 120 + 20)
            finally:
                program.kill()

    app = open_window()
    app.window.open_path(project)
    runs = app.tab("PEN3").pages.turn_to("Runs")
    app.settle()
    assert shown_column(runs.table, "State") == ["finished"] * 31 + ["interrupted"]
    assert shown_column(runs.table, "Readings")[-1] == "20"
    app.until(lambda: not list(tmp_path.glob("*-run-*")))
    app.click_row(runs.table, "Sample 1")
    text, workbook = app.report(tmp_path)
    assert len(dict(workbook["About"].values)["SHA-256 of the runs' hashes"]) == 64
    assert "E-nose measurements of 2025-03-20" in text and "new.nos" in text
    assert verdict in " ".join(text.split())
    assert workbook["Runs"].max_row == 32
