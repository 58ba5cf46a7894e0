from pathlib import Path

from olfgui.gui.widgets.picture_size import PictureSizeDialog
from olfgui.model.enose.importing import read_measurements
from olfgui.model.enose.storage import with_demo_oils, with_labels, with_runs
from olfgui.model.project import Project
from tests.gui.driver import choose, shown_column

TABLE = Path(__file__).parents[1] / "model" / "enose" / "cases" / "one_row_per_sample.csv"


def test_a_table_is_mapped_without_labels_and_by_its_groups(
    app, tmp_path, monkeypatch, answer_file_dialog
):
    table = read_measurements([TABLE])
    app.workspace.reset(with_runs(Project(), table.runs))
    tab = app.tab("PEN3")
    page = tab.pages.turn_to("Explore")
    app.settle()
    assert "variation among 24 runs" in tab.headline.text()
    app.workspace.edit(with_labels(app.workspace.project, table.labels), "labels")
    app.click(page.sensors.boxes["W6S"])
    app.settle()
    assert "North" in page.map.legend.text() and page.map.outlines
    _, workbook = app.report(tmp_path)
    assert workbook["Scores"].max_row == 25 and workbook["Loadings"].max_row == 10
    monkeypatch.setattr(PictureSizeDialog, "exec", lambda _: True)
    figure = answer_file_dialog(tmp_path / "map.svg")
    page.map.save_button.at_size.trigger()
    app.settle()
    assert 'width="170' in figure.read_text()
    for method, words in {"LDA map": "between the groups", "Radar of groups": "differ"}.items():
        choose(page.choices["method"], method)
        app.settle()
        assert words in tab.headline.text()


def test_good_runs_give_a_limit_that_new_runs_meet_on_measure(app, tmp_path):
    app.workspace.reset(with_demo_oils(Project()))
    tab = app.tab("PEN3")
    page = tab.pages.turn_to("Quality")
    app.settle()
    choose(page.group, "defect: 0.0")
    app.settle()
    assert "whole days left out" in tab.details.text()
    results = shown_column(page.table, "Result")
    row = results.index("fail")
    assert "W3S high" in " ".join(shown_column(page.table, "Because of"))
    assert app.report(tmp_path)[1]["Quality"].max_row == 85

    tab.session.last_run = page._samples[row].id
    measure = tab.pages.turn_to("Measure")
    app.settle()
    assert measure.card.verdict.text().endswith(": fail")
    drift = tab.pages.turn_to("Drift")
    app.settle()
    assert tab.headline.text() == "No need to recalibrate as of 2024-12-16."
    drift.tolerance.box.setValue(5)
    app.settle()
    assert tab.headline.text().startswith("Recalibrate")
    app.click(drift.recalibrated)
    app.settle()
    assert "on another day" in tab.headline.text()
    choose(drift.reference, "Clean air")
    app.settle()
    assert tab.headline.text().startswith("In clean air")
