"""Saving a tab's report as a PDF and a workbook."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.reporting.pdf import write_pdf
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.picture_file import Drawing, Printable
from olfgui.gui.widgets.saver import Saver
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.report.document import Report
from olfgui.report.spreadsheet import write_report

Content = tuple[Report | Callable[[], Report], Iterable[Printable]]
"""A function makes its report on a worker."""
NOTHING_YET = "This tab has no finished answer to report yet."
TITLE = "Save the report as PDF and for Excel"


class Reporter(QObject):
    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._writer = Saver(owner, "Writing the report")
        self._owner = owner
        self._drawer = Task(owner, "Drawing the report", self._take_step)

    def save(self, content: Content | None) -> None:
        if content is None:
            workers().failed.emit(InputError(NOTHING_YET))
        else:
            report, plots = content
            self._drawer.start(lambda _: [self._steps(made(report), plots)])

    def _steps(self, report: Report, plots: Iterable[Printable]) -> Iterator[None]:
        """Plots are made and drawn on the window's thread, so with a breath between each."""
        drawings = []
        for plot in plots:
            yield
            drawings.append(plot.drawing())
            yield
        self._ask_and_write(report, drawings)

    def _take_step(self, boxed: list[Iterator[None]]) -> None:
        """In a list, or the worker would run the steps itself."""
        if next(boxed[0], True) is None:
            self._drawer.start(lambda _: boxed)

    def _ask_and_write(self, report: Report, drawings: Sequence[Drawing]) -> None:
        path = dialogs.ask_save_path(self._owner, TITLE, report.title, {".pdf": "PDF"})
        if path is None:
            return
        workbook = path.with_suffix(".xlsx")
        question = f"{workbook.name} exists. Replace it with the report's workbook?"
        if not workbook.exists() or dialogs.confirm(self._owner, TITLE, question):
            self._writer.save(partial(write_both, path, report, drawings), path, workbook)


def made(report: Report | Callable[[], Report]) -> Report:
    return report if isinstance(report, Report) else report()


def write_both(pdf: Path, report: Report, drawings: Sequence[Drawing], progress: Progress) -> None:
    write_pdf(pdf, report, drawings, part_of(progress, 0, 0.5))
    write_report(pdf.with_suffix(".xlsx"), report, part_of(progress, 0.5, 1))
