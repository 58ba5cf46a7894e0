import subprocess
import sys
import threading

import numpy as np
import pytest

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.tasks import workers
from olfgui.gui.reporting import Reporter, write_report
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.plot import Key
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.report.document import Report
from olfgui.report.table import Column, Table
from tests.full_disk import full_disk
from tests.gui.driver import pdf_text


@pytest.fixture
def gate():
    """Holds exports back until it is set."""
    event = threading.Event()
    yield event
    event.set()


def bars(parent=None):
    plot = Bars("Bars")
    plot.setParent(parent)
    plot.show_bars(["first", "second"], np.ones(2), Key("F", colors.BLUE), "F", "Descriptor")
    return plot


def export(app, path, gate, content=b"new", *, stoppable=True):
    """Returns an event that is set once the writing has begun."""
    begun = threading.Event()

    def write(progress):
        begun.set()
        while not gate.wait(0.005):
            if stoppable:
                progress(0.5, "Exporting")
        write_file(path, content)

    Exporter(app.window.tabs, "Exporting").save(write, path)
    return begun


@pytest.mark.parametrize("name", ["plot.svg", "plot.png"])
def test_a_full_disk_keeps_the_earlier_picture_and_says_so(app, tmp_path, name):
    (path := tmp_path / name).write_text("earlier")
    app.settle()
    with full_disk():
        bars(app.window).export(path)
        app.settle()
    assert "cannot be written" in app.take_error() and not app.window.status.currentMessage()
    assert path.read_text() == "earlier"


def test_a_report_replaces_both_of_its_files_or_neither(qapp, tmp_path):
    pdf, workbook = tmp_path / "r.pdf", tmp_path / "r.xlsx"
    write_report(pdf, Report("T", "Earlier."), [])
    earlier = pdf.read_bytes(), workbook.read_bytes()
    long = Report("T", "Later.", appendix=[Table("Long", [Column("x", np.arange(20_000.0))])])
    # First only the workbook fits, and then only the PDF.
    for report, room in [(Report("T", "Later."), 7000), (long, 2 * len(earlier[0]))]:
        with full_disk(room), pytest.raises(InputError, match="cannot be written"):
            write_report(pdf, report, [bars().drawing()] if report is not long else [])
        assert (pdf.read_bytes(), workbook.read_bytes()) == earlier


def test_a_second_export_waits_its_turn(app, tmp_path, gate):
    for name, content in [("a", b"1"), ("b", b"2"), ("a", b"3")]:
        export(app, tmp_path / name, gate, content)
    gate.set()
    app.settle()
    assert [(tmp_path / name).read_bytes() for name in "ab"] == [b"3", b"2"]
    assert app.window.status.currentMessage() == f"Saved a in {tmp_path}"


def test_closing_waits_for_a_report_that_is_still_computed(app, tmp_path, gate, answer_file_dialog):
    def plots():
        yield bars()

    path = answer_file_dialog(tmp_path / "r.pdf")
    Reporter(app.window).compute_and_save(
        "T", lambda _: gate.wait() and (Report("T", "A."), plots())
    )
    app.window.close()
    assert app.window.isVisible() and "r.pdf" in app.window.messages.text
    gate.set()
    app.until(lambda: not app.window.isVisible())
    assert "second" in pdf_text(path) and path.with_suffix(".xlsx").exists()


def test_a_report_has_the_plot_as_it_was_when_asked_for(app, tmp_path, gate, answer_file_dialog):
    export(app, tmp_path / "a", gate)
    path, plot = answer_file_dialog(tmp_path / "r.pdf"), bars()
    Reporter(app.window).save((Report("T", "Yes."), [plot]))
    plot.show_bars(["other"], np.ones(1), Key("F", colors.BLUE), "F", "Descriptor")
    gate.set()
    app.settle()
    assert "second" in pdf_text(path)


def test_cancel_names_what_was_not_saved_and_the_window_stays(app, tmp_path, gate):
    begun = export(app, tmp_path / "a.csv", gate)
    export(app, tmp_path / "b.csv", gate)
    app.window.close()
    app.until(lambda: begun.is_set() and app.window.status.cancel.isVisible())
    app.click(app.window.status.cancel)
    app.settle()
    assert app.window.messages.text == "Cancelled, and not saved: a.csv and b.csv."
    assert app.window.isVisible() and not list(tmp_path.glob("*.csv"))


def test_an_export_that_cancel_came_too_late_for_is_called_saved(app, tmp_path, gate):
    app.until(export(app, tmp_path / "a", gate, stoppable=False).is_set)
    workers().cancel_shown()
    gate.set()
    app.settle()
    assert (tmp_path / "a").exists() and app.window.status.currentMessage().startswith("Saved a")
    assert not app.window.messages.text


def test_a_failed_export_stops_no_other_and_keeps_the_window_open(app, tmp_path, gate):
    (tmp_path / "a").touch(0o444)
    export(app, tmp_path / "a", gate)
    export(app, tmp_path / "b", gate)
    assert "write-protected" in app.take_error()
    app.window.close()
    gate.set()
    assert app.take_error() == "Not saved: a."
    assert app.window.isVisible() and (tmp_path / "b").exists()


TERMINATED = """
import signal, sys, time, pathlib
from olfgui.gui import app
from olfgui.gui.framework.exports import Exporter

def export_and_terminate(window, _arguments):
    def write(progress):
        signal.raise_signal(signal.SIGTERM)
        while not window.messages.text:
            time.sleep(0.01)
        progress(1, "")
        path.write_text("whole")

    path = pathlib.Path(sys.argv[1])
    Exporter(window, "Exporting").save(write, path)

app.MainWindow.open_at_start = export_and_terminate
sys.exit(app.start([]))
"""


def test_the_program_ends_on_sigterm_once_its_export_is_saved(tmp_path):
    subprocess.run([sys.executable, "-c", TERMINATED, tmp_path / "a"], check=True, timeout=120)
    assert (tmp_path / "a").read_text() == "whole"
