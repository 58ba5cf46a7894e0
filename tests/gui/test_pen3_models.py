from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from olfgui.model.data.demo import demo_panel
from olfgui.model.data.reading import read_dataset
from olfgui.model.enose.storage import (
    load_labels,
    load_models,
    load_run,
    stored_runs,
    with_labels,
    with_model,
    with_runs,
)
from olfgui.model.project import Project
from tests.gui.driver import choose, shown_column
from tests.model.enose.models.oils import class_model, drifted_classes, season

RUNS, _, LABELS = season(oils=15, days=3)


@pytest.fixture
def tab(app):
    return app.tab("PEN3")


@pytest.fixture
def page(app):
    app.workspace.reset(with_runs(Project(), RUNS))
    page = app.tab("PEN3").pages.turn_to("Models")
    app.settle()
    return page


def settle(app, page):
    app.until(lambda: app.window.tabs.current.settled)
    app.settle()


def view(app, page, title):
    shown = page.pages.turn_to(title)
    settle(app, page)
    return shown


def test_from_a_table_to_verdicts_and_a_report(app, tab, page, tmp_path, answer_file_dialog):
    assert tab.headline.text() == "Label the runs." and not page.side.save.isEnabled()
    rows = {f"{r.sample},{LABELS['fruity'][r.id]}" for r in RUNS if r.kind == "sample"}
    answer_file_dialog(tmp_path / "panel.csv").write_text(
        "\n".join(["oil,fruity", *rows, "Oil 99,1"])
    )
    app.click(page.side.from_table)
    settle(app, page)
    assert tab.feedback.text == "Labelled 30 runs.\nNo run was found for 1 row: Oil 99."
    assert 'the model for "fruity" is off by 0.' in tab.headline.text()
    assert "simulated" in tab.notes.text

    assert len(shown_column(view(app, page, "Scores").runs, "fruity (predicted)")) == 30
    assert not view(app, page, "Maps").lda.isVisible()
    assert view(app, page, "Coefficients").plot.matrix.shape[0] == 15
    assert "W5S" in view(app, page, "Fewer sensors").caption.text()
    assert "Lasso" in shown_column(view(app, page, "Paper's pipeline").table, "Model")
    report, plots = page.report()
    assert report.make().of_demo_data and len(report.make().tables) == 4
    assert [plot.demo for plot in plots] == [True] * 4

    app.click(page.side.save)
    settle(app, page)
    assert not page.side.save.isEnabled() and "fruity" in page.side.in_use.text()
    texts = shown_column(view(app, page, "Verdicts").table, "fruity (predicted)")
    assert len(texts) == 30 and all("±" in text for text in texts)
    app.menu("Undo")
    settle(app, page)
    assert load_models(app.workspace.project) == []


def test_a_model_moves_to_another_project_and_is_updated(app, tab, tmp_path, answer_file_dialog):
    taught, later, truth = drifted_classes()
    app.workspace.reset(with_model(with_runs(Project(), taught), class_model()))
    page = tab.pages.turn_to("Models")
    app.settle()
    verdicts, path = view(app, page, "Verdicts"), answer_file_dialog(tmp_path / "kind.olfmodel")
    app.click(verdicts.save_button)
    app.until(path.exists)

    app.workspace.reset(Project())
    tab.pages.turn_to("Runs")
    app.window.open_path(path)
    settle(app, page)
    assert tab.headline.text() == "No run to judge yet." and "30 runs" in tab.details.text()
    app.workspace.edit(with_runs(app.workspace.project, later), "the runs")
    settle(app, page)
    assert "update the model" in tab.headline.text()
    app.click(verdicts.update_button)
    settle(app, page)
    assert "Measure two runs of each known sample" in tab.feedback.text

    known = {"kind": {run.id: truth[run.id] for run in later[:6]}}
    app.workspace.edit(with_labels(app.workspace.project, known), "the labels")
    settle(app, page)
    app.click(verdicts.update_button)
    settle(app, page)
    assert "6 of them came out right" in tab.feedback.text
    given = shown_column(verdicts.table, "kind (predicted)")
    assert [text.split()[1] for text in given] == [truth[run.id] for run in later]
    (model,) = load_models(app.workspace.project)
    assert {*shown_column(verdicts.table, "Model")} == {model.name} != {class_model().name}
    assert model.name in page.report()[0].paragraphs[0]
    app.click(verdicts.stop_button)
    assert load_models(app.workspace.project) == []


def test_typed_labels_are_undone(app, tab, page, qtbot):
    qtbot.keyClicks(page.side.new_label, "Run")
    app.click(page.side.add_label)
    settle(app, page)
    table = page.labels.table
    table.filter.setText("Oil 03")
    table.view.selectAll()
    qtbot.keyClicks(page.labels.for_selected, "<b>musty")
    qtbot.keyClick(page.labels.for_selected, Qt.Key.Key_Return)
    settle(app, page)
    assert shown_column(table, "Run (label)") == ["<b>musty"] * 2
    assert tab.details.text().startswith("Not enough data")
    table.model.setData(table.model.index(0, 4), "fine")
    settle(app, page)
    assert shown_column(table, "Run (label)") == ["fine", "<b>musty"]
    table.model.setData(table.model.index(0, 1), "Tank 3")
    settle(app, page)
    assert shown_column(table, "Sample name") == ["Tank 3", "Oil 03"]
    for _ in range(3):
        app.menu("Undo")
    assert load_labels(app.workspace.project) == {"Run": {}}


def test_labels_from_a_panel(app, page, tmp_path):
    rows = [
        f"oil{n},{who},{n % 5 + bias},2" for n in range(1, 16) for who, bias in (("A", 0), ("B", 1))
    ]
    (tmp_path / "panel.csv").write_text("\n".join(["sample,assessor,green,bitter", *rows]))
    app.add(read_dataset(tmp_path / "panel.csv"))
    page.side.panels.aboutToShow.emit()
    page.side.panels.actions()[0].trigger()
    settle(app, page)
    assert shown_column(page.labels.table, "green")[:4] == ["1.5", "1.5", "2.5", "2.5"]


def test_the_demo_panel_is_not_offered_for_real_runs(app, page):
    real = [replace(run, simulated=False) for run in RUNS]
    app.workspace.reset(with_runs(Project().with_dataset(demo_panel()), real))
    page.side.panels.aboutToShow.emit()
    (advice,) = page.side.panels.actions()
    assert "Datasets tab" in advice.text() and not advice.isEnabled()


def test_real_and_simulated_runs_must_be_told_apart(app, tab, page):
    runs = [replace(run, simulated=run.sample < "Oil 04") for run in RUNS]
    app.workspace.reset(with_labels(with_runs(Project(), runs), LABELS))
    settle(app, page)
    choose(page.side.target, "defect")
    settle(app, page)
    assert "6 are simulated and 24 are real" in tab.details.text()
    choose(page.side.runs, "Real runs")
    scores = view(app, page, "Scores")
    assert "24 runs of 12 samples" in tab.details.text() and "simulated" not in tab.notes.text
    assert shown_column(scores.confusion, 0) == ["no", "yes"]
    assert view(app, page, "Maps").lda.isVisible()


CASES = Path(__file__).parents[1] / "model" / "enose" / "cases"


def import_table(app, tab, name):
    app.window.open_path(CASES / name)
    app.settle()
    app.window.importer.dialog.accept()
    app.settle()
    return tab.pages.current


def test_a_table_with_a_row_per_sample_gives_maps_and_verdicts(app, tab):
    runs = import_table(app, tab, "one_row_per_sample.csv")
    assert tab.headline.text() == "24 runs of 24 samples: no warnings."
    assert runs.curves.radar.isVisible() and not runs.curves.traces.isVisible()
    assert shown_column(runs.table, "Verdict (predicted)")[0].startswith("origin North")
    choose(runs.values, "Resistances, turned into G/G0")
    app.settle()
    assert "no reading in clean air" in tab.feedback.text and runs.values.value == "ratio"
    page = tab.pages.turn_to("Models")
    assert "North" in view(app, page, "Maps").pca.legend.text()
    assert "right for 100%" in tab.headline.text()


def test_levels_are_divided_out_only_when_asked(app, tab):
    runs = import_table(app, tab, "sensor_named_no2.csv")

    def first_reading():
        app.settle()
        app.until(lambda: not app.window.project_saver.unsaved)
        (run,) = stored_runs(app.workspace.project)
        return load_run(app.workspace.project, run.id).ratios[0, 0]

    assert first_reading() == 40 and runs.values.value == "level"
    choose(runs.values, "Conductances, turned into G/G0")
    assert first_reading() == pytest.approx(1, abs=0.1)
    assert shown_column(runs.table, "Values") == ["conductance"]
    app.menu("Undo")
    assert first_reading() == 40 and runs.values.value == "level"
