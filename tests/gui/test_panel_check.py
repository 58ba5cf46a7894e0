import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QPushButton,
)

from olfgui.gui.panels.datasets.panel_check.heat_map import GOOD, WEAK
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading import read_dataset
from olfgui.report.table import DEMO_MARK
from tests.gui.driver import choose, shown_column
from tests.model.panel.panels import as_ticks, incomplete, simulate

REVERSED = "<b>2&@lab.example"


def dataset_of(ratings):
    return Dataset("Trial", Source("trial.csv"), ratings)


def faulty_panel():
    """One assessor has d3 upside down, and another's replicates lie far apart on d1."""
    ratings, _ = simulate(0, signal=3)
    who = ratings.assessors.codes
    ratings.values[who == 2, 3] = 10 - ratings.values[who == 2, 3]
    ratings.values[who == 5, 1] += np.tile([5, -5], 8)
    names = tuple(f"<b>{number}&@lab.example" for number in range(12))
    return dataset_of(replace(ratings, assessors=Factor(names, who)))


def open_page(app, dataset, title="Panel check"):
    app.add(dataset)
    page = app.tab("Datasets").pages.turn_to(title)
    app.settle()
    return page.pages


def turn(app, views, title):
    view = views.turn_to(title)
    app.settle()
    return view


def headline(app):
    return app.window.tabs.current.headline.text()


def details(app):
    return app.window.tabs.current.details.text()


def hover(plot, x, y):
    plot.canvas.grab()
    return plot.describe(plot.index_at(QPointF(x, y)))


@pytest.fixture
def saved_text(app, tmp_path, monkeypatch):
    """Clicks a button that saves, and returns the suggested name and the text in the file."""

    def save(button, suffix):
        path, suggested = tmp_path / f"saved{suffix}", []
        path.unlink(missing_ok=True)

        def answer(_parent, _title, suggestion, _kinds):
            suggested.append(suggestion)
            return str(path), ""

        monkeypatch.setattr(QFileDialog, "getSaveFileName", answer)
        app.click(button)
        app.settle()
        text = path.read_text(encoding="utf-8")
        if suffix == ".svg":
            text = "".join(ElementTree.fromstring(text).itertext())
        return suggested[0] + text.replace("\xa0", " ")

    return save


def test_the_demo_s_bad_assessor_is_named_shown_and_excluded_until_undo(app, saved_text, tmp_path):
    views = open_page(app, demo_panel())
    card = views.current
    assert "P8 needs training" in headline(app)
    assert shown_column(card.table, 0)[-1] == "P8 (Anonymous Theta)"
    assert shown_column(card.table, "Verdict")[-1] == "train"
    assert "opposite way to the panel on green and grassy" in card.verdict.text()
    assert DEMO_MARK in saved_text(card.plot.save_button, ".svg")
    assert DEMO_MARK in saved_text(card.table.export_button, ".csv")
    ratings = app.workspace.dataset.ratings
    given = ratings.values[ratings.assessors.codes == 7, ratings.descriptors.index("green")]
    assert sorted(card.plot.point(0)[0].y) == sorted(given)
    text, _ = app.report(tmp_path, card.feedback_button)
    assert "Feedback for P8" in text and "Typical agreement" in text and "P7" not in text

    app.click(card.exclude_button)
    app.settle()
    assert "P8" not in app.workspace.dataset.ratings.assessors.levels
    assert "no assessor clearly falls behind" in headline(app)
    assert "train" not in shown_column(card.table, "Verdict")
    assert turn(app, views, "Profile plot").choices.assessor.value is None
    app.menu("Undo")
    app.settle()
    assert "P8 needs training" in headline(app)


def test_every_measure_has_good_in_blue_and_nothing_in_red_and_marks_its_findings(app):
    view = turn(app, open_page(app, faulty_panel()), "Heat map")

    def blueness(row, column):
        picture = view.map.canvas.grab().toImage()
        spot = view.map.box.mapViewToScene(QPointF(column + 0.35, row))
        color = picture.pixelColor(view.map.canvas.mapFromScene(spot))
        return color.blue() - color.red()

    for text, poor, marked in [
        ("Agreement (1 marked)", (2, 3), [(2, 3)]),
        ("Discrimination", (5, 1), []),
        ("Repeatability (1 marked)", (5, 1), [(5, 1)]),
    ]:
        choose(view.measure, text)
        assert 0 <= blueness(*poor) < 30 and blueness(0, 0) > 50
        x, y = view.map._marks.getData()
        assert list(zip(y, x, strict=True)) == marked
    assert GOOD in view.map.legend.text() and WEAK in view.map.legend.text()
    assert hover(view.map, 3, 2).startswith(f"{REVERSED}\nd3\nAgreement: r = -0.9")
    assert "varies much more" in hover(view.map, 1, 5)


def test_clicks_lead_to_the_ratings_behind_a_cell_or_a_bar(app):
    dataset = faulty_panel()
    views, ratings = open_page(app, dataset), dataset.ratings
    app.click_plot(turn(app, views, "Heat map").map, 6, 4)
    app.settle()
    profiles = views.current
    assert (profiles.choices.descriptor.value, profiles.choices.assessor.currentIndex()) == (
        "d6",
        5,
    )
    lowest = dataset.profiles.values[:, 6].argmin()
    given = ratings.values[(ratings.assessors.codes == 4) & (ratings.samples.codes == lowest), 6]
    assert profiles.lines.stressed.yData[0] == pytest.approx(given.mean())
    assert hover(profiles.lines, 0, given.mean()).startswith(f"P{lowest}\nPanel: ")

    differences = turn(app, views, "Descriptors")
    f = [float(text) for text in shown_column(differences.table, "F (product)")]
    app.click_plot(differences.bars, 1, 0)
    app.settle()
    assert (profiles.choices.descriptor.value, profiles.choices.assessor.value) == (
        f"d{np.argmax(f)}",
        None,
    )

    choose(profiles.choices.descriptor, "d3")
    tucker = turn(app, views, "Tucker-1")
    points = tucker.query.result.correlations[:, 3]
    app.click_plot(tucker.plane, *points[2])
    assert tucker.choices.assessor.value == REVERSED
    radii = [np.nanmax(np.hypot(*curve.getData())) for curve in tucker.plane.outlines]
    assert np.square(radii) == pytest.approx([1, 0.5])
    turn(app, views, "Profile plot")
    app.click(profiles.exclude_button)
    assert app.workspace.dataset.edits.excluded == {("assessor", REVERSED)}


@pytest.mark.parametrize(
    "title, plot_name", [("Heat map", "map"), ("Profile plot", "lines"), ("Tucker-1", "plane")]
)
def test_names_leave_the_window_only_when_asked_for(app, saved_text, title, plot_name):
    view = turn(app, open_page(app, faulty_panel()), title)
    plot = getattr(view, plot_name)

    def all_that_leaves():
        texts = [saved_text(plot.save_button, ".svg")]
        app.click(view.figure.as_table)
        texts.append(saved_text(view.table.export_button, ".csv"))
        view.table.view.selectAll()
        view.table.copy()
        app.settle()
        app.click(view.figure.as_table)
        return [*texts, QApplication.clipboard().text()]

    plot.box.setRange(xRange=(-1, 4), yRange=(-1, 4))
    plot.grab()
    zoom = plot.box.viewRange()[1]
    for text in all_that_leaves():
        assert "@" not in text and "Anonymous Gamma" in text
    plot.grab()
    assert plot.box.viewRange()[1] == pytest.approx(zoom)
    shown = view.table.model.table
    assert REVERSED in [*shown.columns[0].cells, *(column.title for column in shown.columns)]
    assert "@lab" in plot.legend.text() + str(plot.item.getAxis("left").tickStrings([2], 1, 1))

    app.click(app.window.tabs.current.side.export_names)
    app.settle()
    for text in all_that_leaves():
        assert REVERSED in text


def test_ticks_get_cochran_s_q_and_say_what_one_replicate_cannot_tell(app):
    ratings = as_ticks(simulate(0, replicates=1, assessors=40)[0])
    ratings.values[:, 0] = 0
    views = open_page(app, dataset_of(ratings))
    assert "Without replicates" in details(app)
    assert turn(app, views, "Heat map").measure.count() == 1
    differences = turn(app, views, "Descriptors")
    largest = max(shown_column(differences.table, "Cochran's Q")[1:], key=float)
    assert f"Cochran's Q: {largest}" in hover(differences.bars, 1, 0)
    assert hover(differences.bars, 1, 9) == "d0\nNobody checked it."


def test_lines_pass_over_unrated_products_and_never_join_two_assessors(app):
    ratings = incomplete(simulate(0)[0], 3, seed=0)
    crowd = turn(app, open_page(app, dataset_of(ratings)), "Profile plot").lines.crowd
    assert crowd.opts["connect"].tolist() == [True, True, False] * 12


def test_two_products_and_an_unrated_descriptor_get_reasons_in_place_of_plots(app):
    ratings, _ = simulate(0, products=2)
    ratings.values[:, 0] = np.nan
    views = open_page(app, dataset_of(ratings))
    assert "d0 cannot be tested. Nobody rated it." in details(app)
    for title in ("Descriptors", "Profile plot", "Tucker-1"):
        turn(app, views, title).grab()
    assert views.current.hint.isVisible() and "3 products" in views.current.hint.text()


def test_the_map_has_equal_axes_and_its_chosen_products_reach_the_spider_plot(app, saved_text):
    dataset = dataset_of(simulate(0, products=9)[0])
    pages = open_page(app, dataset, "Product map")
    page, products = pages.current, app.window.tabs.current.pages.current.products
    assert headline(app).startswith("The map shows")
    for plane in (page.scores, page.loadings):
        plane.grab()
        assert np.divide(*plane.box.viewPixelSize()) == pytest.approx(1, rel=0.01)

    def ellipses():
        return sum(np.isnan(curve.xData).sum() for curve in page.scores.outlines)

    assert ellipses() == 9
    app.click(page.all_ellipses)
    app.settle()
    assert ellipses() == len(products.keys) == 2
    row = next(row for row in range(9) if f"P{row}" not in products.keys)
    x, y = (float(shown_column(page.score_table, axis)[row]) for axis in (1, 2))
    app.click_plot(page.scores, x, y)
    app.settle()
    assert ellipses() == 3 and f"P{row}" in products.keys

    spider = turn(app, pages, "Spider plot").spider
    assert f"P{row}" in saved_text(spider.save_button, ".svg")
    rim = float(spider.item.getAxis("bottom").labelText.split()[-4])
    mean = dataset.profiles.values[row, 0]
    assert hover(spider, 0, mean / rim) == f"P{row}\nd0: {mean:.3g}"

    for name in list(products.keys):
        products.toggle(name)
    app.settle()
    assert spider.legend.text() == ""
    for at in range(7):
        products.list.item(at).setCheckState(Qt.CheckState.Checked)
    assert list(products.keys) == [f"P{at}" for at in range(1, 7)]
    assert len({key.color for key in products.keys.values()}) == 6
    assert products.list.item(0).checkState() == Qt.CheckState.Unchecked


def test_a_table_of_means_has_a_map_without_ellipses(app):
    dataset = dataset_of(replace(simulate(0)[0], kind="profiles", assessors=None))
    page = open_page(app, dataset, "Product map").current
    assert "Ellipses need" in app.window.tabs.current.notes.text
    assert len(shown_column(page.score_table, 0)) == 8
    assert not page.scores.outlines and not page.all_ellipses.isEnabled()


def test_other_data_opens_on_its_finding_with_room_for_its_names(app):
    ratings, _ = simulate(0, signal=3)
    views = open_page(app, dataset_of(ratings))
    table = turn(app, views, "Descriptors").table.view
    narrow, values = table.columnWidth(0), ratings.values.copy()
    values[ratings.assessors.codes == 5, 1] += np.tile([5, -5], 8)
    names = tuple(f"A longer name for {name}" for name in ratings.descriptors)
    app.add(replace(dataset_of(replace(ratings, values=values, descriptors=names)), name="Other"))
    assert table.columnWidth(0) > narrow
    assert turn(app, views, "Heat map").measure.currentText() == "Repeatability (1 marked)"


def test_every_control_has_a_tooltip(app):
    views = open_page(app, faulty_panel())
    for title in ("Descriptors", "Profile plot", "Tucker-1"):
        turn(app, views, title)
    for page in (views, open_page(app, faulty_panel(), "Product map")):
        controls = [*map(page.findChildren, (QPushButton, QCheckBox, QComboBox))]
        assert all(control.toolTip() for kind in controls for control in kind) and controls[0]


@pytest.mark.parametrize("name, assessors", [("cata.csv", 119), ("TrainSet.txt", 49)])
def test_large_real_panels_fit_the_window_with_few_items(app, real_data, name, assessors):
    views = open_page(app, read_dataset(real_data / "panels" / name))
    assert len(turn(app, views, "Heat map").map.matrix) == assessors
    lines = turn(app, views, "Profile plot").lines
    assert (~lines.crowd.opts["connect"]).sum() == assessors
    plane = turn(app, views, "Tucker-1").plane
    assert max(len(plot.box.allChildren()) for plot in (lines, plane)) < 12
    assert app.window.size().toTuple() == (1366, 768)


def test_the_pages_load_no_scipy_before_they_are_used():
    check = "import sys, olfgui.gui.panels.datasets.panel_check; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"
