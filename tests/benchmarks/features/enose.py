"""A folder of WinMuster's files: import, a model, a queue with verdicts, export and report."""

from pathlib import Path

from tests.benchmarks.meter import answer_dialogs

COMMANDS = [
    "enose features nose --out features.csv",
    "enose evaluate nose --labels labels.csv --target fruity",
    "enose train nose --labels labels.csv --target fruity --out fruity.olfmodel",
    "enose apply fruity.olfmodel nose --out verdicts.csv",
    "enose record --source nose --project nose.olfgui --seconds 0.1",
    "enose export nose.olfgui --out readings.csv",
]


def make(times, seed):
    from olfgui.model.enose.simulation import olive_oil_season
    from tests.noses import write_nos

    season = olive_oil_season(seed, oils=80 * times, days=7 * times)
    labels = ["file,fruity"]
    for run in season.runs:
        if run.kind == "sample":
            path = write_nos(Path("nose", f"{run.sample}_{run.replicate:04}.nos"), run)
            labels.append(f"{path.name},{season.labels['fruity'][run.id]}")
    Path("labels.csv").write_text("\n".join(labels))
    return f"{len(labels) - 1:,} .nos files"


def api():
    from olfgui.model.enose.importing import read_runs
    from olfgui.model.enose.models import features_of
    from olfgui.model.enose.storage import stored_runs, with_runs
    from olfgui.model.project import Project, ProjectFile
    from olfgui.report.enose import write_readings

    yield "Imports"
    runs = read_runs(["nose"])
    yield "Read"
    for run in runs:
        features_of(run)
    yield "Features"
    project = with_runs(Project(), runs)
    ProjectFile.create("api.olfgui", project).close()
    yield "Store and save"
    ProjectFile.open("api.olfgui").close()
    yield "Open"
    write_readings(Path("api.csv"), project, stored_runs(project))
    yield "Export readings"


def window(window):
    from olfgui.gui.framework.tasks import workers

    tab = window.tabs.turn_to("PEN3")
    yield "Show the tab"
    window.open_path(Path("nose"))
    yield "Import the folder"
    runs = tab.pages.current
    runs.table.view.selectRow(3)
    yield "Select a run"
    runs.table.view.selectAll()
    yield "Select all"
    answer_dialogs("window.csv")
    runs.buttons["Export readings…"].click()
    yield "Export readings"
    models = tab.pages.turn_to("Models")
    yield "Models"
    window.open_path(Path("labels.csv"))
    yield "Read labels and train", lambda: workers().idle and models.training.result
    for title in ("Scores", "Maps", "Coefficients", "Fewer sensors", "Paper's pipeline"):
        models.pages.turn_to(title)
        yield title
    models.side.save.click()
    yield "Use the model"
    models.pages.turn_to("Verdicts")
    yield "Verdicts on all runs"
    answer_dialogs("window.olfmodel")
    models.pages.current.save_button.click()
    yield "Save the model"
    window.open_path(Path("window.olfmodel"))
    yield "Open the model"
    explore = tab.pages.turn_to("Explore")
    yield "PCA"
    for title in ("LDA map", "PLS on scores"):
        explore.choices["method"].setCurrentText(title)
        yield title
    quality = tab.pages.turn_to("Quality")
    yield "Quality"
    quality.table.view.selectAll()
    quality.mark.click()
    yield "Learn a limit"
    tab.pages.turn_to("Drift")
    yield "Drift"
    measure = tab.pages.turn_to("Measure")
    yield "Measure"
    for _ in range(3):
        measure.queue.add_sample()
    measure.setup.choices["speed"].setCurrentText("100 times")
    measure.overlay.setCurrentText("With the last five runs")
    yield "Fill the queue"
    measure.start_button.click()
    yield "Three simulated runs", lambda: tab.session.last_run and not tab.session.recorder
    answer_dialogs("day.pdf")
    window.save_report()
    yield "Report"
