import re

import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QMessageBox

from olfgui import __version__
from olfgui.gui.reporting import write_report
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.plot import Key
from olfgui.model.data.reading import read_dataset
from olfgui.report.document import Report
from olfgui.report.table import DEMO_MARK, Column, Table
from tests.gui.driver import pdf_text


@pytest.mark.parametrize("title", ["POPD explorer", "Odor network"])
def test_a_report_has_the_answer_on_screen_and_its_origin(app, tmp_path, title):
    app.window.open_demo()
    panel = app.tab(title)
    text, book = app.report(tmp_path)
    assert panel.headline.text() in text and DEMO_MARK in text
    assert book["Answer"]["A2"].value == panel.headline.text()
    about = {name.lower(): fact for name, fact in book["About"].values}
    assert about["seed"] == "0" and about["program"] == f"olfgui {__version__}"


def test_a_panel_check_is_drawn_as_vectors_and_names_nobody(app, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"Name{who},P{product},{rep},{product + rng.normal():.2f},{rng.random():.2f},{rng.random()}"
        for who in "ABCDE"
        for product in range(6)
        for rep in (1, 2)
    ]
    path = tmp_path / "raw.csv"
    path.write_text("\n".join(["Assessor,Product,Replicate,Sweet,Sour,conc <LOD", *rows]))
    app.add(dataset := read_dataset(path))
    text, book = app.report(tmp_path)
    assert "Agreement of each assessor" in text and "Product map" in text and "conc <LOD" in text
    assert dataset.source.sha256 in text.replace(" ", "")
    assert not re.search(rb"/Subtype\s*/Image", (tmp_path / "report.pdf").read_bytes())
    cells = " ".join(str(row) for sheet in book for row in sheet.values)
    assert "Anonymous Alpha" in cells and "NameA" not in cells + text


def test_a_workbook_of_the_same_name_is_not_replaced_unasked(
    app, tmp_path, answer_file_dialog, monkeypatch
):
    app.window.open_demo()
    app.settle()
    (ratings := tmp_path / "day 1.xlsx").write_text("the lab's ratings")
    answer_file_dialog(tmp_path / "day 1.pdf")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.No)
    app.click(app.window.report_button)
    app.settle()
    assert ratings.read_text() == "the lab's ratings"


def test_an_empty_tab_says_that_it_has_nothing_to_report(app):
    app.click(app.window.report_button)
    assert "no finished answer" in app.take_error()


def test_a_table_too_large_to_print_says_so_and_is_whole_in_the_workbook(qapp, tmp_path):
    names = ["=1+1", "x" * 300, *map(str, range(398))]
    columns = [Column("Name", names), *(Column(f"c{at}", np.arange(400.0)) for at in range(34))]
    report = Report("<b>T", "Yes.", tables=[Table("About", columns), Table("About", columns[:2])])
    write_report(tmp_path / "r.pdf", report, [])
    text = pdf_text(tmp_path / "r.pdf")
    assert "300 of 400 rows and 30 of 35 columns" in text and "<b>T" in text and "c28" in text
    sheet = openpyxl.load_workbook(tmp_path / "r.xlsx").worksheets[1]
    assert (sheet.max_row, sheet.max_column, sheet["A2"].data_type) == (401, 35, "s")


def test_printed_bars_have_all_their_names(qapp, tmp_path):
    names, bars = [f"word{at}x" for at in range(50)], Bars("Many")
    bars.show_bars(names, np.arange(50.0), Key("F", "blue"), "F", "Descriptor")
    write_report(tmp_path / "r.pdf", Report("T", "Yes."), [bars.drawing()])
    assert set(names) <= set(re.findall(r"word\d+x", pdf_text(tmp_path / "r.pdf")))
