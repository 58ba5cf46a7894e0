"""Saving a tab's report as a PDF and a workbook."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from olfgui.gui.reporting.pdf import write_pdf
from olfgui.gui.tasks import Task, workers
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.picture_file import Drawing, Printable
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.report.document import Report
from olfgui.report.spreadsheet import write_report


class Reporter(Task):
    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, "Writing the report", lambda _: None)
        self._owner = owner

    def save(self, content: tuple[Report, Sequence[Printable]] | None) -> None:
        if content is None:
            workers().failed.emit(InputError("This tab has no answer to report yet."))
            return
        report, plots = content
        # Before the dialog, behind which the plots may change.
        drawings = [plot.drawing() for plot in plots]
        title = "Save the report as PDF and for Excel"
        path = dialogs.ask_save_path(self._owner, title, report.title, {".pdf": "PDF"})
        if path is None:
            return
        workbook = path.with_suffix(".xlsx")
        question = f"{workbook.name} exists. Replace it with the report's workbook?"
        if not workbook.exists() or dialogs.confirm(self._owner, title, question):
            self.start(partial(_write, path, workbook, report, drawings))


def _write(
    pdf: Path, workbook: Path, report: Report, drawings: Sequence[Drawing], progress: Progress
) -> None:
    write_pdf(pdf, report, drawings, part_of(progress, 0, 0.5))
    write_report(workbook, report, part_of(progress, 0.5, 1))
