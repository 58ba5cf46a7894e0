"""Saving a tab's report as a PDF and a workbook."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from olfgui.gui.framework.exports import Exporter, ExportSteps
from olfgui.gui.framework.tasks import workers
from olfgui.gui.reporting.pdf import pdf_bytes
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.picture_file import Drawing, Printable
from olfgui.model.errors import InputError
from olfgui.model.files import write_files
from olfgui.model.progress import Progress, part_of, silent
from olfgui.report.document import Report
from olfgui.report.spreadsheet import report_sheets, workbook_bytes

NOTHING_YET = "This tab has no finished answer to report yet."
TITLE = "Save the report as PDF and for Excel"


@dataclass(frozen=True)
class DeferredReport:
    """A report that takes time, and is made on a worker. `title` suggests the file's name."""

    title: str
    make: Callable[[], Report]


Content = tuple[Report | DeferredReport, Iterable[Printable]]
"""A list holds plots that are on screen. An iterator makes plots for the report, one by one."""


class Reporter:
    def __init__(self, owner: QWidget) -> None:
        self._owner = owner
        self._exporter = Exporter(owner, "Writing the report")

    def save(self, content: Content | None) -> None:
        if content is None:
            workers().failed.emit(InputError(NOTHING_YET))
            return
        report, plots = content
        if isinstance(
            plots, Sequence
        ):  # They may show another answer when the report's turn comes.
            plots = [plot.drawing() for plot in plots]
        self.compute_and_save(report.title, lambda _: (report, plots))

    def compute_and_save(self, title: str, compute: Callable[[Progress], Content]) -> None:
        """Ask for the name first, so that the rest needs nobody. `compute` runs on a worker."""
        pdf = dialogs.ask_save_path(self._owner, TITLE, title, {".pdf": "PDF"})
        if pdf is None:
            return
        workbook = pdf.with_suffix(".xlsx")
        question = f"{workbook.name} exists. Replace it with the report's workbook?"
        if not workbook.exists() or dialogs.confirm(self._owner, TITLE, question):
            self._exporter.save_in_steps(_report_steps(pdf, compute), pdf, workbook)


def write_report(
    pdf: Path,
    report: Report | DeferredReport,
    drawings: Sequence[Drawing],
    progress: Progress = silent,
) -> None:
    """Write the PDF and the workbook of the same name, or neither."""
    report = report if isinstance(report, Report) else report.make()
    workbook = pdf.with_suffix(".xlsx")
    contents = {
        pdf: pdf_bytes(report, drawings, part_of(progress, 0, 0.5)),
        workbook: workbook_bytes(workbook, report_sheets(report), part_of(progress, 0.5, 1)),
    }
    progress(1, "Writing the report")
    write_files(contents)


def _report_steps(pdf: Path, compute: Callable[[Progress], Content]) -> ExportSteps:
    report, plots = yield compute
    drawings = []
    for plot in plots:
        yield _no_work
        drawings.append(plot.drawing())
        yield _no_work
    yield partial(write_report, pdf, report, drawings)


def _no_work(_progress: Progress) -> None:
    """Plots are made and drawn on the window's thread, which handles its events in between."""
