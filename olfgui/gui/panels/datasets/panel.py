"""The Datasets tab: the computing of whichever page is in view."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.importing import Importer
from olfgui.gui.panel import Panel
from olfgui.gui.panels.datasets import check, overview
from olfgui.gui.panels.datasets.page import Answer, Page
from olfgui.gui.panels.datasets.problems import ProblemsPage
from olfgui.gui.panels.datasets.side import Side
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress
from olfgui.report.datasets import summary

EMPTY = (
    "Open a table of ratings with the button on the left, or drop a file on this window.\n"
    "To try the program first, choose File → Open the demo project."
)
NOTHING_LEFT = "Everything is excluded. Tick some names on the left, or choose Edit → Undo."
WORKING = "Working…"
# After an edit the old picture stays for this long, so that a quick result does not flicker.
GRACE_MS = 100


class DatasetsPanel(Panel):
    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self.side = Side(workspace, importer)
        self.side.export_names.toggled.connect(self.refresh)
        self.controls.addWidget(self.side, 1)

        self.pages = Pages[Page]()
        pages: list[tuple[str, str, Callable[[], Page]]] = [
            ("Profiles", "The mean of each sample on each descriptor", overview.ProfilesPage),
            ("Ratings", "The rows as they were rated", overview.RatingsPage),
            *check.PAGES,
            ("Sparsity", "How many of the values are zero", overview.SparsityPage),
            ("Correlations", "Which descriptors go together", overview.CorrelationsPage),
            ("Problems", "What is doubtful in the file", partial(ProblemsPage, workspace)),
        ]
        for title, tip, build in pages:
            self.pages.add(title, tip, partial(self._connected, build))
        self.pages.turned.connect(self.refresh)

        self.open_problems = MessageBar()
        self.problems_button = button(
            "Show", "List the problems, to mend them", partial(self.pages.turn_to, "Problems")
        )
        if bar := self.open_problems.layout():
            bar.addWidget(self.problems_button)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.open_problems)
        column.addWidget(self.pages, 1)
        self.set_content(content)

        self._asked: tuple[Dataset, Page] | None = None
        self._outcome: tuple[str, Any] | None = None
        """The summary and the page's result for what was asked, once they are there."""
        self._presented_with: object = None
        self._task = Task(self, "Summing up the ratings", self._present, self._fail)
        self._task.stopped.connect(lambda: self._withhold("Stopped. Choose a view to go on."))
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(lambda: self._withhold(WORKING))

    def refresh(self) -> None:
        dataset = self.workspace.dataset
        self.side.show_dataset(dataset)
        if dataset is None:
            self._asked = self._outcome = None
            self._task.cancel()
            self._grace.stop()
            self.show_hint(EMPTY)
            return
        with QSignalBlocker(self.pages):
            has_panel = dataset.as_read.assessors is not None
            if self.pages.title == "Panel check" and not has_panel:
                self.pages.turn_to("Profiles")
            self.pages.offer("Panel check", has_panel)
        self._warn_of_problems()
        page = self.pages.current
        if self._asked != (dataset, page):
            self._ask(dataset, page)
        elif self._outcome and self._presented_with != self._options():
            self._present(self._outcome)

    def save_report(self) -> None:
        """It has the whole check, whichever page is in view."""
        dataset, names = self.workspace.dataset, self.side.export_names.isChecked()
        if dataset is None or not dataset.ratings.values.size:
            super().save_report()
        else:
            warning = self.workspace.problem_warning()
            compute = partial(_report_content, dataset, names, warning)
            self.reporter.compute_and_save(f"{dataset.name} report", compute)

    def _ask(self, dataset: Dataset, page: Page) -> None:
        before, self._asked, self._outcome = self._asked, (dataset, page), None
        only_edited = before and before[0].as_read is dataset.as_read and before[1] is page
        if not only_edited or page.isHidden():
            self._withhold(WORKING)
        elif not self._grace.isActive():  # A run of edits must not keep the old picture up.
            self._grace.start()
        self._task.start(partial(_compute, dataset, page.compute, page.needs_ratings))

    def _options(self) -> object:
        """What a page shows beside its result. A change of these needs no computing."""
        return self.side.export_names.isChecked(), self.workspace.accepted_problems()

    def _connected(self, build: Callable[[], Page]) -> Page:
        page = build()
        page.exclusion_requested.connect(lambda axis, name: self.side.exclude(axis, [name]))
        page.answer_changed.connect(partial(self._show_answer_of, page))
        return page

    def _warn_of_problems(self) -> None:
        self.open_problems.say(self.workspace.problem_warning(), "warning")
        self.problems_button.setEnabled(self.pages.title != "Problems")

    def _present(self, outcome: tuple[str, Any]) -> None:
        assert self._asked is not None
        dataset, page = self._asked
        if dataset is not self.workspace.dataset:  # Edited since; a refresh is on its way.
            self._asked = None
            self._withhold(WORKING)
            return
        self._outcome, self._presented_with = outcome, self._options()
        page.export_names = self.side.export_names.isChecked()
        try:
            answer = page.present(dataset, outcome[1])
        except Exception as error:  # A half-drawn page must not stand as the result.
            self._fail(error)
            return
        self._grace.stop()
        page.show()
        self._show_answer_of(page, answer)

    def _show_answer_of(self, page: Page, answer: Answer) -> None:
        if self._asked and self._outcome and page is self._asked[1]:
            self.show_answer(answer.headline or self._outcome[0], answer.details, answer.notes)

    def _withhold(self, why: str) -> None:
        """The page still holds other data, so it stays hidden."""
        self._grace.stop()
        self._outcome = None
        self.pages.current.hide()
        self.show_answer(why)

    def _fail(self, error: Exception) -> None:
        self._withhold(explained(error, "This view failed."))


def _report_content(dataset: Dataset, names: bool, warning: str, progress: Progress) -> Content:
    from olfgui.gui.panels.datasets.reporting import findings  # It needs SciPy.

    found = findings(dataset, names, warning, progress)
    return found.report, found.plots()


def _compute(
    dataset: Dataset,
    compute: Callable[[Dataset, Progress], Any],
    needs_ratings: bool,
    progress: Progress,
) -> tuple[str, Any]:
    if not needs_ratings:
        return "", compute(dataset, progress)
    if not dataset.ratings.values.size:
        raise NotEnoughData(NOTHING_LEFT)
    return summary(dataset), compute(dataset, progress)
