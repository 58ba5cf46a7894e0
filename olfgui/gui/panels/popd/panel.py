"""The POPD explorer: it ties the controls, the engine and the views together."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QSplitter

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.tasks import Work
from olfgui.gui.panel import Panel
from olfgui.gui.panels.popd.analyses import AnalysesView
from olfgui.gui.panels.popd.best import BestView
from olfgui.gui.panels.popd.completion import CompletionDialog, keep_vocabulary
from olfgui.gui.panels.popd.controls import Controls
from olfgui.gui.panels.popd.curve import CurveView
from olfgui.gui.panels.popd.detail import Detail
from olfgui.gui.panels.popd.engine import Engine
from olfgui.gui.panels.popd.maps import IsoView, MapView, printed_plots
from olfgui.gui.panels.popd.state import Settings, State
from olfgui.gui.panels.popd.view import STATUS_KEYS, View
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.table import EXCEL_CSV_ENCODING, TABLE_KINDS, TableView
from olfgui.gui.workspace import EXPLORER_ANSWER, Workspace
from olfgui.model import popd
from olfgui.model.progress import Progress
from olfgui.model.project import Record
from olfgui.report import popd as report
from olfgui.report.popd_ballot import ballot_table
from olfgui.report.spreadsheet import write_table

EMPTY = "Open ratings in the Datasets tab first. This tab then shows which descriptors can go."
BEST, ANALYSES = "CT × K", "Analyses"


class PopdPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.state: State | None = None
        self._picked_name = ""
        self._shown_for: object = None
        self.engine = Engine(self)
        self.engine.updated.connect(self._present)
        self._exporter = Exporter(self, "Exporting")
        self.completion: CompletionDialog | None = None
        self._build_controls()
        self._build_content()

    def refresh(self) -> None:
        self.engine.request(self.workspace.dataset, Settings.of(self.workspace.project))

    def report(self) -> Content | None:
        state = self.state
        if state is None or state.selection.provisional:
            return None
        dataset, warning = state.studies.dataset, self.workspace.problem_warning()
        made = report.vocabulary_report(dataset, state.selection, state.expected, warning)
        return made, printed_plots(replace(state, picked=None))

    def _build_controls(self) -> None:
        self.settings = Controls()
        self.settings.changed.connect(self._store)
        self.settings.find_best.connect(self._find_best)
        self.resume_button = button("Go on", "Finish what was stopped", self.engine.resume)
        self.save_button = button(
            "Save vocabulary…", "A file for completing ratings elsewhere", self._save_vocabulary
        )
        self.ballot_button = button(
            "Export ballot…", "A sheet with only the descriptors to rate", self._export_ballot
        )
        self.complete_button = button(
            "Complete ratings…", "Full profiles from ratings on a short ballot", self._complete
        )
        self.controls.addWidget(self.settings)
        self.controls.addWidget(self.resume_button)
        self.controls.addStretch()
        for widget in (self.save_button, self.ballot_button, self.complete_button):
            self.controls.addWidget(widget)

    def _build_content(self) -> None:
        self.views = Pages[View]()
        views: dict[str, tuple[str, Callable[[], View]]] = {
            "Map": ("Each descriptor and what becomes of it", MapView),
            "Curve": ("Descriptors kept against accuracy", CurveView),
            "ISO 11035": ("The standard's ranking by frequency and intensity", IsoView),
            BEST: ("The results of Find best", partial(BestView, self.workspace)),
            ANALYSES: ("The paper's further analyses", AnalysesView),
        }
        for title, (tip, build) in views.items():
            self.views.add(title, tip, partial(self._connected, build))
        self.views.offer(ANALYSES, False)
        self.settings.advanced.toggle.toggled.connect(partial(self.views.offer, ANALYSES))
        self.views.turned.connect(self._present)
        self.table = TableView(whole_rows=True, narrow=True)
        self.table.model.swatches = {name: key.color for name, key in STATUS_KEYS.items()}
        self.table.picked.connect(self._pick)
        self._detail: Detail | None = None
        self._side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._side.addWidget(self.table)
        content = QSplitter(childrenCollapsible=False)
        content.addWidget(self.views)
        content.addWidget(self._side)
        content.setSizes([5300, 4700])
        self.set_content(content)

    @property
    def detail(self) -> Detail:
        """It appears with the first click, and leaves the table the whole height until then."""
        if self._detail is None:
            self._detail = Detail()
            self._detail.changed.connect(self._store)
            self._side.addWidget(self._detail)
            self._side.setSizes([4000, 6000])
            self.setTabOrder(self.table.view, self._detail.pin)
        return self._detail

    def _connected(self, build: Callable[[], View]) -> View:
        view = build()
        view.picked.connect(self._pick)
        view.changed.connect(self._store)
        return view

    @Slot()
    def _present(self) -> None:
        engine, settings = self.engine, Settings.of(self.workspace.project)
        if not engine.is_for(self.workspace.dataset, settings):
            return  # The project has moved on, and the next refresh will follow it.
        studies, selection = engine.studies, engine.selection
        self.settings.show_settings(settings, studies.table.descriptors if studies else None)
        self.settings.setEnabled(studies is not None)
        self.resume_button.setVisible(engine.stopped)
        for widget in (self.save_button, self.ballot_button):
            widget.setEnabled(selection is not None and not selection.provisional)
        if isinstance(best := self.views.built.get(BEST), BestView):
            best.leave(studies)
        if studies is None or selection is None:
            self.state = None
            self._wait()
            return
        names = studies.table.descriptors
        picked = names.index(self._picked_name) if self._picked_name in names else None
        self.state = State(studies, settings, selection, engine.expected, picked)
        self._shown_for = studies
        notes = " ".join(
            filter(None, [engine.obstacle, self.workspace.problem_warning(), *selection.notes])
        )
        self.show_answer(
            report.headline(selection), report.details(selection, engine.expected), notes
        )
        if settings.count is None:
            self.settings.count.set_value(int(selection.dropped.sum()))
        self.table.show_table(
            report.selection_table(selection, engine.expected).of(studies.dataset)
        )
        self.table.pick(picked)
        for view in self.views.built.values():
            if view is not self.views.current:
                view.rest()
        self.views.current.show_state(self.state)
        if picked is not None or self._detail is not None:
            self.detail.show_state(self.state)
        if not selection.provisional:
            self._publish(selection)

    def _publish(self, selection: popd.Selection) -> None:
        """Keep the answer in the project, where other tabs look for it."""
        key, project = self.workspace.project.current or "", self.workspace.project
        record = Record({"primary": selection.primary, "redundant": selection.redundant})
        if project.records.get((EXPLORER_ANSWER, key), Record()).fields != record.fields:
            self.workspace.keep_result(lambda each: each.with_record(EXPLORER_ANSWER, key, record))

    def _wait(self) -> None:
        if self.workspace.dataset is None:
            self.show_hint(EMPTY)
        elif self.engine.obstacle:
            self.show_hint(self.engine.obstacle)
        elif self.engine.studies is None or self._shown_for is not self.engine.studies:
            self.show_hint("The first start takes a few seconds longer.", "Working…")
        else:
            # Blanking the picture for the moment that a dragged slider takes would only flicker.
            self.headline.setText("Working…")
            self.details.setText("Below is the answer for the previous settings.")
            return
        self._shown_for = None
        for view in self.views.built.values():
            view.rest()

    @Slot(Settings, str)
    def _store(self, settings: Settings, what: str) -> None:
        project = self.workspace.project
        if project.current and settings != Settings.of(project):
            self.workspace.edit(settings.stored_in(project), what, (project.current, what))

    @Slot(int)
    def _pick(self, column: int) -> None:
        if self.engine.studies is not None:
            self._picked_name = self.engine.studies.table.descriptors[column]
            self._present()

    @Slot()
    def _find_best(self) -> None:
        settings = replace(Settings.of(self.workspace.project), method="clustering")
        self._store(settings, "the method")
        self.refresh()
        best = self.views.turn_to(BEST)
        if self.engine.studies and not self.engine.obstacle and isinstance(best, BestView):
            best.start(self.engine.studies, settings, self.settings.all_six.isChecked())

    def _vocabulary(self) -> popd.Vocabulary:
        assert self.state is not None
        selection, dataset = self.state.selection, self.state.studies.dataset
        return popd.vocabulary_of(dataset, selection, report.method_facts(selection))

    def _save_vocabulary(self) -> None:
        vocabulary = self._vocabulary()
        stem, kinds = f"{vocabulary.about['Data']} vocabulary", {".json": "Vocabulary"}
        if path := dialogs.ask_save_path(self, "Save vocabulary", stem, kinds):
            self._export(
                path, lambda _: popd.save_vocabulary(path, vocabulary), path.stem, vocabulary
            )

    def _export_ballot(self) -> None:
        """Only its own vocabulary can complete a ballot, so the project keeps that."""
        vocabulary = self._vocabulary()
        stem = f"{vocabulary.about['Data']} ballot"
        if path := dialogs.ask_save_path(self, "Export ballot", stem, TABLE_KINDS):
            write = partial(
                write_table, path, ballot_table(vocabulary), encoding=EXCEL_CSV_ENCODING
            )
            name = f"{path.stem}, {date.today()}"  # Last month's may have had the same file name.
            self._export(path, write, name, vocabulary)

    def _export(self, path: Path, write: Work, name: str, vocabulary: popd.Vocabulary) -> None:
        """Once the file is written, the project stores the vocabulary under `name`."""

        def write_and_encode(progress: Progress) -> Record:
            write(progress)
            return Record(vocabulary.to_fields())

        store = partial(keep_vocabulary, self.workspace, name)
        self._exporter.save(write_and_encode, path, then=store)

    def _complete(self) -> None:
        self.completion = self.completion or CompletionDialog(self, self.workspace)
        self.completion.begin()
