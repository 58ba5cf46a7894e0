"""The Datasets tab: its controls, and the computing of whichever page is in view."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from olfgui.gui.importing import Importer
from olfgui.gui.panel import Panel
from olfgui.gui.panels.datasets.overview import CorrelationsPage, ProfilesPage, SparsityPage
from olfgui.gui.panels.datasets.page import Answer, Page
from olfgui.gui.tasks import Task, workers
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.overview import sparsity
from olfgui.model.data.problems import Axis
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.report.datasets import summary

EMPTY = (
    "Open a table of ratings with the button on the left, or drop a file on this window.\n"
    "To try the program first, choose File → Open the demo project."
)


class DatasetsPanel(Panel):
    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self.open_button = button("Open data…", "Open a CSV, text or Excel file", importer.ask_file)
        public = button("Public datasets…", "The Dravnieks atlas and others", importer.ask_public)
        self.remove_button = button("Remove", "Take this dataset out of the project", self._remove)
        self.source = plain_label()
        self.export_names = with_tooltip(QCheckBox("Names in exports"), "Export assessors' names")
        self.export_names.toggled.connect(lambda: self._outcome and self._present(self._outcome))
        self._outcome: tuple[str, Any] | None = None
        for widget in (
            self.open_button,
            public,
            self.remove_button,
            self.export_names,
            self.source,
        ):
            self.controls.addWidget(widget)
        self.controls.addStretch()

        self.pages = Pages[Page]()
        self._add_page("Profiles", "The mean of each sample on each descriptor", ProfilesPage)
        self._add_page("Sparsity", "How many of the values are zero", SparsityPage)
        self._add_page("Correlations", "Which descriptors go together", CorrelationsPage)
        self.pages.turned.connect(self.refresh)
        self.set_content(self.pages)
        self._asked: tuple[Dataset, Page] | None = None
        self._task = Task(self, "Summing up the ratings", self._present, self._fail)
        self._task.stopped.connect(lambda: self._withhold("Stopped. Choose a view to go on."))

    def refresh(self) -> None:
        dataset = self.workspace.dataset
        self.remove_button.setEnabled(dataset is not None)
        if dataset is None:
            self._asked = self._outcome = None
            self._task.cancel()
            self.source.clear()
            self.show_hint(EMPTY)
            return
        page, source = self.pages.current, dataset.source
        if self._asked == (dataset, page):
            return
        self._asked = (dataset, page)
        self.source.setText("\n\n".join(filter(None, [source.credit, source.terms])))
        self._withhold("Working…")
        compute = page.compute

        def work(progress: Progress) -> tuple[str, Any]:
            return summary(dataset, sparsity(dataset.profiles.values)), compute(dataset, progress)

        self._task.start(work)

    def _add_page(self, title: str, tip: str, kind: Any) -> None:
        def build() -> Page:
            page = kind()
            page.exclusion_requested.connect(self._exclude)
            page.answer_changed.connect(partial(self._show_answer_of, page))
            return page

        self.pages.add(title, tip, build)

    def _exclude(self, axis: Axis, name: str) -> None:
        if dataset := self.workspace.dataset:
            edits = replace(dataset.edits, excluded=dataset.edits.excluded | {(axis, name)})
            self.workspace.edit_dataset(edits, f"excluding {name}")

    def _show_answer_of(self, page: Page, answer: Answer) -> None:
        if self._outcome and page is self.pages.current:
            self.show_answer(answer.headline or self._outcome[0], answer.details, answer.notes)

    def _present(self, outcome: tuple[str, Any]) -> None:
        assert self._asked is not None
        (dataset, page), (in_short, result) = self._asked, outcome
        self._outcome = outcome
        page.export_names = self.export_names.isChecked()
        answer = page.present(dataset, result)
        page.show()
        self.show_answer(answer.headline or in_short, answer.details, answer.notes)

    def _withhold(self, why: str) -> None:
        """The page still holds other data, so it stays hidden."""
        self._outcome = None
        self.pages.current.hide()
        self.show_answer(why)

    def _fail(self, error: Exception) -> None:
        self._withhold(str(error) if isinstance(error, InputError) else "This view failed.")
        if not isinstance(error, InputError):
            workers().failed.emit(error)

    def _remove(self) -> None:
        project, dataset = self.workspace.project, self.workspace.dataset
        if project.current and dataset:
            self.workspace.edit(
                project.without_dataset(project.current), f"removing {dataset.name}"
            )
