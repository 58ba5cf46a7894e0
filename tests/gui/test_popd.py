import csv
import json
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from olfgui.gui.framework.tasks import workers
from olfgui.model import popd
from olfgui.model.data.edits import Edits
from olfgui.model.popd import clustering
from olfgui.model.popd.storage import SETTINGS
from tests.gui.driver import choose, shown_column
from tests.tables import dataset_of, families, panel_of, plain_panel, write_csv

VALUES = families(50)


@pytest.fixture
def explorer(app):
    app.add(dataset_of(VALUES[:44]))
    return app.tab("POPD explorer")


def statuses(explorer):
    return dict(zip(*(shown_column(explorer.table, c) for c in (0, "Status")), strict=True))


def move(app, slider, value):
    slider.box.setValue(value)
    app.settle()


def test_an_empty_tab_says_what_to_do(app):
    explorer = app.tab("POPD explorer")
    assert "Open ratings" in explorer.hint.text() and not explorer.save_button.isEnabled()


def test_the_default_answer_is_the_models(explorer):
    assert explorer.headline.text() == "Rate 5 of 13 descriptors; the other 8 follow at r ≥ 0.8."
    assert "On new products, expect r = 0.9" in explorer.details.text()
    expected = popd.OptimizedStudy(explorer.state.studies.table).select()
    assert shown_column(explorer.table, "r") == [f"{r:.3f}" for r in expected.r]


def test_dragging_k_refines_a_provisional_answer_for_the_last_position(app, explorer, qtbot):
    headlines = []

    def record():
        explorer.refresh()
        if explorer.headline.text() not in headlines[-1:]:
            headlines.append(explorer.headline.text())

    explorer.selection_query.changed.connect(record)
    for key in (Qt.Key.Key_End, Qt.Key.Key_Home, *[Qt.Key.Key_Right] * 4):
        qtbot.keyClick(explorer.side.k.slider, key)
        qtbot.wait(1)
    app.settle()
    assert explorer.side.clustering.isChecked()
    assert list(statuses(explorer).values()).count("center") == 5
    assert headlines[-2].startswith("Provisional: Rate 5") and headlines[-1].startswith("Rate 5")
    app.menu("Undo")  # The whole drag is one step.
    app.settle()
    assert explorer.side.optimized.isChecked() and "center" not in statuses(explorer).values()


def test_the_threshold_and_a_position_already_seen_need_no_refit(app, explorer, monkeypatch):
    move(app, explorer.side.k, 3)
    first = statuses(explorer)
    move(app, explorer.side.k, 9)
    assert "CT = 0.65 allows only 5 of the 9 centers" in explorer.notes.text
    monkeypatch.setattr(clustering, "tuned_elastic_net", None)
    monkeypatch.setattr(clustering, "candidate_frequencies", None)
    move(app, explorer.side.k, 3)
    assert statuses(explorer) == first and "redundant" in first.values()
    move(app, explorer.side.threshold, 0.99)
    assert "r ≥ 0.99" in explorer.headline.text() and statuses(explorer) != first


def test_a_click_on_the_map_shows_the_equation_and_the_predictions(app, explorer):
    move(app, explorer.side.k, 5)
    column = int(np.flatnonzero(explorer.state.selection.dropped)[0])
    app.click_plot(explorer.pages.current.chart, *explorer.state.studies.map[column])
    app.settle()
    assert explorer.detail.text.toPlainText().startswith(f"d{column} ≈ ")
    assert explorer.table.view.currentIndex().row() == column
    assert explorer.detail.chart.describe(3).startswith(
        f"s3\nheld-out sample\nMeasured: {VALUES[3, column]:.3g}"
    )


def test_another_tab_can_send_the_user_to_a_word(app):
    app.add(dataset_of(VALUES[:44]))
    explorer = app.window.tabs.turn_to("POPD explorer")
    explorer.show_word("D12")  # Before there is an answer, and in another spelling.
    app.settle()
    assert explorer.detail.caption.text().startswith("d12 stays")
    assert explorer.table.view.currentIndex().row() == 12
    explorer.show_word("rose")
    app.settle()
    assert "“rose” is not among" in explorer.feedback.text and explorer.state.picked is None


def test_a_pin_shows_its_cost_and_can_be_cleared(app, explorer):
    app.click_row(explorer.table, "d12")
    app.settle()
    assert explorer.detail.caption.text().startswith("d12 stays")
    choose(explorer.detail.pin, "Must drop")
    app.settle()
    assert statuses(explorer)["d12"] == "must drop"
    assert "The pins make the ballot 1 shorter" in explorer.details.text()
    assert "r ≥ 0.8" not in explorer.headline.text()
    app.click(explorer.side.clear_pins)
    app.settle()
    assert statuses(explorer)["d12"] == "primary"


def test_a_click_on_the_curve_takes_that_size(app, explorer):
    curve = explorer.pages.turn_to("Curve")
    app.settle()
    app.click_plot(curve.chart, 9, 0.99)
    app.settle()
    assert explorer.headline.text().startswith("Rate 9 of 13") and explorer.side.count.value == 4


def test_iso_and_every_analysis_draw(app, explorer):
    iso = explorer.pages.turn_to("ISO 11035")
    app.settle()
    assert (
        shown_column(iso.table, "ISO").count("drops") == 8 and "against 0.9" in iso.caption.text()
    )
    app.click(explorer.side.advanced.toggle)
    choose(explorer.side.regressor, "Ridge")
    view = explorer.pages.turn_to("Analyses")
    for index in range(view.analysis.count()):
        view.analysis.setCurrentIndex(index)
        app.settle()
        assert view.map.matrix.size if view.map.isVisible() else view.chart.describe(0)
        assert "Still" not in view.caption.text()


def test_find_best_fills_both_tables_moves_the_sliders_and_is_kept(app, explorer, open_window):
    app.click(explorer.side.advanced.toggle)
    choose(explorer.side.regressor, "Ridge")
    app.click(explorer.side.find_button)
    app.settle()
    best = explorer.pages.current
    assert shown_column(best.table, "Predictable") == ["8"]
    assert shown_column(best.table, "Centers") == [f"{explorer.side.k.value:.0f}"]
    assert "the other 8 follow" in explorer.headline.text()
    choose(best.table_choice, "Most centers")
    app.settle()
    assert shown_column(best.table, "CT 0.65") == ["5"]
    app.window.close()

    again = open_window()
    again.window.project_saver.open(app.window.project_saver.file.path)
    again.settle()
    reopened = again.tab("POPD explorer").pages.turn_to("CT × K")
    again.settle()
    np.testing.assert_array_equal(reopened.map.matrix, best.map.matrix)


def test_find_best_for_all_six_can_be_cancelled(app, explorer):
    app.click(explorer.side.advanced.toggle)
    app.click(explorer.side.all_six)
    app.click(explorer.side.find_button)
    best = explorer.pages.current
    app.until(lambda: best.map.matrix.size and app.window.status.cancel.isVisible())
    app.click(app.window.status.cancel)
    app.settle()
    assert best.caption.text().startswith("Stopped before the end")


def test_stopped_work_goes_on_when_asked(app, explorer):
    explorer.side.k.box.setValue(6)
    explorer.refresh()
    workers().cancel_shown()
    app.settle()
    assert "Stopped" in explorer.hint.text() and not explorer.save_button.isEnabled()
    app.click(explorer.resume_button)
    app.settle()
    assert explorer.headline.text().startswith("Rate 5 of 13")


def test_another_dataset_or_an_exclusion_never_shows_the_old_answer(app, explorer):
    explorer.side.k.box.setValue(12)
    explorer.refresh()
    app.add(dataset_of(families(8, sizes=(1, 1, 1)), ["<b>x", "y", "z"], name="small"))
    assert list(statuses(explorer)) == ["<b>x", "y", "z"]
    assert "Not enough data" in explorer.notes.text
    app.click(explorer.side.clustering)
    app.settle()
    assert "need 14 samples" in explorer.hint.text() and not explorer.table.isVisible()
    choose(explorer.datasets, "table")
    app.workspace.edit_dataset(Edits(excluded=frozenset({("descriptor", "d0")})), "excluding d0")
    app.settle()
    assert "d0" not in statuses(explorer)
    assert (explorer.side.k.value, SETTINGS.load(app.workspace.project).k) == (11, 12)


def test_from_vocabulary_to_ballot_to_full_profiles(app, explorer, answer_file_dialog, tmp_path):
    answer_file_dialog(tmp_path / "short")
    app.click(explorer.save_button)
    app.settle()
    primary = json.loads((tmp_path / "short.json").read_text(encoding="utf-8"))["primary"]
    ballot = answer_file_dialog(tmp_path / "ballot.csv")
    app.click(explorer.ballot_button)
    app.settle()
    with ballot.open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file))[3:] == primary

    app.click(explorer.complete_button)
    dialog, new = explorer.completion, VALUES[44:, [int(name[1:]) for name in primary]]
    dialog.importer.open_path(
        write_csv(tmp_path / "a.csv", new[:, 1:], primary[1:]), with_preview=False
    )
    app.settle()
    assert f"needs {primary[0]}," in dialog.notes.text
    dialog.importer.open_path(write_csv(tmp_path / "b.csv", new, primary), with_preview=False)
    app.settle()
    assert dialog.headline.text().startswith("8 descriptors predicted for 6 of 6 samples.")
    dropped = next(column for column in range(13) if f"d{column}" not in primary)
    shown = np.array(shown_column(dialog.table, f"d{dropped} (predicted)"), dtype=float)
    np.testing.assert_allclose(shown, VALUES[44:, dropped], atol=1)
    assert app.workspace.dataset.name == "table"


def test_the_atlas_in_the_window(app, atlas):
    app.add(atlas)
    explorer = app.tab("POPD explorer")
    app.click(explorer.side.clustering)
    app.settle()
    assert (explorer.side.k.value, explorer.side.ct.value) == (41, 0.65)
    assert set(statuses(explorer).values()) == {"center", "unpredictable", "redundant"}


def test_an_ordinary_study_gets_reasons_and_is_pooled(app):
    app.add(panel_of(plain_panel(1), name="spring"))
    app.add(panel_of(plain_panel(2), name="autumn"))
    explorer = app.tab("POPD explorer")
    assert explorer.side.panel.isChecked() and "pooled with spring" in explorer.details.text()
    assert statuses(explorer)["d7"] == "tells nothing apart"
    for name in ("d0", "d9"):  # d9 was never used, and has no equation.
        app.click_row(explorer.table, name)
        app.settle()
        assert explorer.detail.text.toPlainText().startswith("d0 ≈ ") == (name == "d0")
    app.click(explorer.side.pool)
    app.settle()
    assert "ratings of 16 products." in explorer.details.text()
    app.click(explorer.side.optimized)
    app.settle()
    assert statuses(explorer)["d7"] == "primary"


def test_a_report_works_out_the_map_off_the_windows_thread(
    app, explorer, answer_file_dialog, tmp_path, monkeypatch
):
    threads = []

    def noted_map(values):
        threads.append(threading.current_thread())
        return values[:2].T

    explorer.pages.turn_to("ISO 11035")
    app.settle()
    del explorer.state.studies.map
    monkeypatch.setattr("olfgui.gui.panels.popd.state.descriptor_map", noted_map)
    pdf = answer_file_dialog(tmp_path / "report.pdf")
    explorer.save_report()
    app.settle()
    assert pdf.exists() and len(threads) == 1 and threads != [threading.main_thread()]
