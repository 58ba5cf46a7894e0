from unicodedata import normalize
from zipfile import ZipFile

import numpy as np
import pytest
from docx import Document
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.model.data.reading import read_dataset
from tests.gui.driver import choose, pdf_text, shown_column
from tests.model.panel.panels import consumer_study


@pytest.fixture
def turn(app, tmp_path):
    consumer_study(tmp_path / "apples.csv")
    app.add(read_dataset(tmp_path / "apples.csv"))

    def turn_to(title, view=None):
        page = app.tab("Datasets").pages.turn_to(title)
        app.settle()
        if view:
            page.pages.turn_to(view)
            app.settle()
        return page

    return turn_to


def headline(app):
    app.settle()
    return app.window.tabs.current.headline.text()


def test_letters_a_control_and_an_excluded_session(app, turn):
    page = turn("Differences")
    assert shown_column(page.pages.current.table, "Apple F")[0] == "100% a"
    assert shown_column(page.pages.current.table, "Ideal (reference)") == ["100%", "100%", "0%"]
    choose(page.control, "Apple A")
    table = turn("Differences", "Against the control").pages.current.table
    assert shown_column(table, "Apple F")[0] == "+100% *"
    turn("Differences", "One descriptor")
    assert headline(app) == "The products differ on Crisp (p < 0.001)."

    sessions = turn("Differences", "Session and order").pages.current.sessions
    for row in range(2):  # The last one stays.
        sessions.item(row).setCheckState(Qt.CheckState.Unchecked)
        app.settle()
    assert app.workspace.dataset.ratings.sittings.levels == ("2",)

    names = app.tab("Datasets").side.exclusions
    names.axes.setCurrentIndex(1)
    names.view.setCurrentIndex(names.model.index(names.model.names.index("Ideal"), 0))
    assert names.reference.isChecked()
    names.reference.click()
    assert "Ideal" in app.workspace.dataset.ratings.samples.levels


def test_map_options_and_liking(app, turn):
    page = turn("Product map")
    plane = page.pages.current.scores
    assert "Dimension 1" in plane.item.getAxis("bottom").labelText
    for choice, text in (
        (page.method, "Standardized"),
        (page.across, "Axis 2"),
        (page.clusters, "2 clusters"),
    ):
        choose(choice, text)
        app.settle()
    assert "PC1" in plane.item.getAxis("left").labelText and "Cluster&nbsp;2" in plane.legend.text()
    turn("Liking", "Drivers")
    assert headline(app) == "The better liked products have more Crisp."
    turn("Liking", "Penalties")
    assert headline(app).startswith("Liking falls with too much Sweet JAR")


def test_crowded_products_are_all_labelled(app, tmp_path):
    chart, names = Chart("Map"), [f"A product with a long name {n}." for n in range(12)]
    x = np.append(np.zeros(10), [-1, 1])
    chart.show_series(
        [Series(Key("", "red"), x, x, names, labelled=True, always_labelled=True)], "x", "y"
    )
    chart.setParent(app.window)
    chart.resize(700, 400)
    chart.export(tmp_path / "map.svg")
    app.settle()
    assert all(name in (tmp_path / "map.svg").read_text() for name in names)


def test_the_clients_report_in_both_formats(app, turn, tmp_path, answer_file_dialog, qtbot):
    page = turn("Client report")
    app.tab("Datasets").side.export_names.setChecked(True)
    qtbot.keyClicks(page.title, "Apples <b>& pears")
    page.sections["spider"].click()
    answer_file_dialog(tmp_path / "apples.csv")
    app.click(page.logo_button)
    assert not page.no_logo_button.isEnabled()
    logo = QImage(1200, 100, QImage.Format.Format_RGB32)
    logo.fill(0)
    logo.save(str(answer_file_dialog(tmp_path / "logo.png")))
    app.click(page.logo_button)
    for button, name in ((page.pdf_button, "r.pdf"), (page.word_button, "r.docx")):
        answer_file_dialog(tmp_path / name)
        app.click(button)
        app.settle()

    word = Document(tmp_path / "r.docx")
    assert len(word.inline_shapes) == 3 and word.tables[0].cell(1, 0).text == "Crisp"
    assert b"Taster" not in ZipFile(tmp_path / "r.docx").read("word/document.xml")
    pdf = normalize("NFKC", pdf_text(tmp_path / "r.pdf"))  # It has ligatures.
    for text in (pdf, " ".join(each.text for each in word.paragraphs)):
        order = ["Apples <b>& pears", "The products differ on", "Means and letters", "Product map"]
        assert list(map(text.index, order)) == sorted(map(text.index, order))
        assert "Spider plot" not in text and "Taster" not in text


def test_liking_of_another_test_counts_once_it_is_chosen(app, turn, tmp_path):
    table = consumer_study(tmp_path / "panel.csv").drop(columns=["Liking", "Sweet JAR"])
    table.to_csv(tmp_path / "panel.csv", index=False)
    app.add(read_dataset(tmp_path / "panel.csv"))
    page = turn("Liking", "Drivers")
    assert headline(app) == "This dataset has no liking."
    choose(page.column, "Liking (apples)")
    assert headline(app) == "The better liked products have more Crisp."
    assert "Liking comes from another test" in turn("Client report").preview.toPlainText()
