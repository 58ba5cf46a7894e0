"""The POPD explorer tab."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QSplitter

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import WORKING, NoAnswer, Outdated, Query
from olfgui.gui.framework.tasks import Work
from olfgui.gui.panels.popd.analyses import AnalysesPage
from olfgui.gui.panels.popd.completion import CompletionDialog, store_vocabulary
from olfgui.gui.panels.popd.controls import ExplorerControls
from olfgui.gui.panels.popd.curve import CurvePage
from olfgui.gui.panels.popd.descriptor_map import STATUS_KEYS, MapPage, printed_plots
from olfgui.gui.panels.popd.detail import DescriptorPage
from olfgui.gui.panels.popd.grid_search import GridSearchPage
from olfgui.gui.panels.popd.iso import IsoPage
from olfgui.gui.panels.popd.state import DatasetStudies, ExplorerState, change_settings
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.table import EXCEL_CSV_ENCODING, TABLE_KINDS, TableView
from olfgui.gui.workspace import Workspace
from olfgui.model import popd
from olfgui.model.data.atlas import as_published
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.popd.selection import matching_columns
from olfgui.model.popd.storage import (
    LATEST_WORDS,
    SETTINGS,
    VOCABULARIES,
    ExplorerSettings,
    VocabularyWords,
)
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project, Record
from olfgui.report import popd as report
from olfgui.report.headline import Headline
from olfgui.report.popd_ballot import ballot_table
from olfgui.report.spreadsheet import write_table

EMPTY = "Open ratings in the Datasets tab first. This tab then shows which descriptors can go."
FIRST_START = "The first start takes a few seconds longer."
CURVE, GRID_SEARCH, ANALYSES = "Curve", "CT × K", "Analyses"
DATASETS_REMEMBERED = 4


class PopdPanel(Panel):
    pages: Pages[ExplorerState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.state: ExplorerState | None = None
        """The answer for the current settings. None while there is none."""
        self.completion: CompletionDialog | None = None
        self.selection_query = Query[popd.DescriptorSelection](self, "Choosing the descriptors")
        self._studies_query = Query[DatasetStudies](self, "Choosing the descriptors")
        self._recent = deque[DatasetStudies](maxlen=DATASETS_REMEMBERED)
        self._drawn_state: ExplorerState | None = None
        self._picked_name = self._requested_word = ""
        self._exporter = Exporter(self, "Exporting")
        self._build_controls()
        self._build_body()

    def present(self, project: Project) -> Headline:
        self.state, settings = None, SETTINGS.load(project)
        if isinstance(search := self.pages.built.get(GRID_SEARCH), GridSearchPage):
            search.stop_unless_on(self._dataset())
        studies = None
        try:
            studies = self._require_studies(self._dataset())
            selection, warning = self._require_selection(studies, settings)
            self.state = state = self._draw_table(studies, settings, selection)
        except InputError as error:
            raise NoAnswer(hint=str(error)) from error
        finally:  # The controls follow the project, whether there is an answer or not.
            self.side.show_settings(settings, studies)
            final = self.state is not None and not self.state.selection.provisional
            self.save_button.setEnabled(final)
            self.ballot_button.setEnabled(final)
        if settings.count is None:
            self.side.count.set_value(len(selection.redundant))
        self.pages.offer(CURVE, not isinstance(selection, popd.PanelSelection))
        # A page has words for the headline only if it fails.
        failures = [self.pages.show_state(state).text]
        if state.picked is not None or self._right.count() > 1:
            failures.append(self.detail.show_state(state).text)
        if final:
            self._publish(selection)
        if studies.dataset is not self.workspace.dataset:
            failures.append("The paper's method uses the data as published, with their slips.")
        return Headline(
            report.headline(selection),
            report.details(selection, state.expected),
            (*failures, warning, self.workspace.problem_warning(), *selection.notes),
        )

    def report(self) -> Content | None:
        state = self.state
        if state is None or state.selection.provisional:
            return None
        dataset, warning = state.studies.dataset, self.workspace.problem_warning()
        made = report.vocabulary_report(dataset, state.selection, state.expected, warning)
        return made, printed_plots(replace(state, picked=None))

    def save_report(self) -> None:
        """The report's map may not be drawn yet, and is then worked out on a worker."""
        if not self.settled:
            self.refresh()
        state, content = self.state, self.report()
        if state is None or content is None:
            self.reporter.save(None)
            return

        def with_map(_progress: Progress) -> Content:
            _ = state.studies.map
            return content

        self.reporter.compute_and_save(content[0].title, with_map)

    def show_word(self, word: str) -> None:
        self._requested_word = word
        self.refresh_soon()

    @cached_property
    def detail(self) -> DescriptorPage:
        """It appears with the first click, and leaves the table the whole height until then."""
        detail = DescriptorPage(self.workspace)
        self._right.addWidget(detail)
        self._right.setSizes([4000, 6000])
        self.setTabOrder(self.table.view, detail.pin)
        return detail

    def _build_controls(self) -> None:
        self.side = ExplorerControls(self.workspace)
        self.side.find_best.connect(self._find_best)
        self.save_button = button(
            "Save vocabulary…", "A file for completing ratings elsewhere", self._save_vocabulary
        )
        self.ballot_button = button(
            "Export ballot…", "A sheet with only the descriptors to rate", self._export_ballot
        )
        self.complete_button = button(
            "Complete ratings…", "Full profiles from ratings on a short ballot", self._complete
        )
        self.controls.addWidget(self.side)
        self.controls.addStretch()
        for widget in (self.save_button, self.ballot_button, self.complete_button):
            self.controls.addWidget(widget)

    def _build_body(self) -> None:
        pick, workspace = self._pick, self.workspace
        pages = Pages[ExplorerState](
            ("Map", "Each descriptor and what becomes of it", partial(MapPage, pick)),
            (CURVE, "Descriptors kept against accuracy", partial(CurvePage, workspace)),
            (
                "ISO 11035",
                "The standard's ranking by frequency and intensity",
                partial(IsoPage, pick),
            ),
            (GRID_SEARCH, "The results of Find best", partial(GridSearchPage, workspace)),
            (ANALYSES, "The paper's further analyses", partial(AnalysesPage, pick)),
        )
        pages.offer(ANALYSES, False)
        self.side.advanced.toggle.toggled.connect(self._offer_analyses)
        self.table = TableView(whole_rows=True, narrow=True)
        self.table.model.swatches = {name: key.color for name, key in STATUS_KEYS.items()}
        self.table.picked.connect(pick)
        self._right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._right.addWidget(self.table)
        self.body.addWidget(splitter(self.add_pages(pages), self._right, 0.53))

    @Slot(bool)
    def _offer_analyses(self, offered: bool) -> None:
        self.pages.offer(ANALYSES, offered)
        self.refresh_soon()

    def _dataset(self) -> Dataset | None:
        """The paper's method gets the paper's data, so that their figures can be compared."""
        dataset = self.workspace.dataset
        is_papers = SETTINGS.load(self.workspace.project).method == "clustering"
        return as_published(dataset) if dataset and is_papers else dataset

    def _recent_studies(self, dataset: Dataset | None) -> DatasetStudies | None:
        return next((each for each in self._recent if each.dataset is dataset), None)

    def _require_studies(self, dataset: Dataset | None) -> DatasetStudies:
        if dataset is None:
            raise NoAnswer(hint=EMPTY)
        if studies := self._recent_studies(dataset):
            return studies
        query = self._studies_query
        if (studies := query.ask(dataset, lambda _: DatasetStudies(dataset))) is None:
            raise NoAnswer(hint=query.error) if query.error else NoAnswer(WORKING, FIRST_START)
        self._recent.appendleft(studies)
        return studies

    def _require_selection(
        self, studies: DatasetStudies, settings: ExplorerSettings
    ) -> tuple[popd.DescriptorSelection, str]:
        """The best answer so far, and a warning if the work on it was stopped."""
        query, names = self.selection_query, studies.table.descriptors
        cached: popd.DescriptorSelection | None
        work: Work
        if settings.method == "clustering":
            # The threshold is no part of the question: the paper's method needs no refit for it.
            paper = settings.clustering(names)
            cached = studies.clustering.cached(paper, settings.threshold)
            question: object = (studies, paper)
            work = partial(studies.clustering.estimates, paper, settings.threshold)
            finished = cached is not None
        elif studies.method(settings) == "panel":
            datasets = self.workspace.project.datasets.values()
            pooling = tuple(d for d in datasets if d is not studies.dataset), settings.pool
            asked, known = settings.optimized(names), studies.panel.get(pooling)
            cached = known.cached(asked) if known else None
            question = (studies, pooling, asked)
            work = partial(_by_panel_method, studies, *pooling, asked)
            finished = cached is not None
        else:
            optimized = settings.optimized(names)
            cached = studies.optimized.cached(optimized)
            question = (studies, optimized)
            work = partial(_optimize, studies, optimized)
            finished = optimized in studies.expectations
        if cached and finished and not (query.busy and question == query.question):
            return cached, ""
        selection = query.ask(question, work) or cached
        if query.error and not (selection and query.was_stopped):
            raise NoAnswer(hint=query.error)
        if selection is None:
            if self.has_answer and self._drawn_state and self._drawn_state.studies is studies:
                raise Outdated(say_so=True)
            raise NoAnswer(WORKING, FIRST_START)
        if isinstance(selection, popd.ClusteringSelection):
            selection = selection.at(settings.threshold)
        return selection, query.error

    def _draw_table(
        self,
        studies: DatasetStudies,
        settings: ExplorerSettings,
        selection: popd.DescriptorSelection,
    ) -> ExplorerState:
        """The state stays the same object while nothing in it changes, so pages need not redraw."""
        picked = self._picked_column(studies.table.descriptors)
        expected, stage = None, int(selection.provisional)
        if isinstance(selection, popd.OptimizedSelection):
            expected = studies.expectations.get(selection.settings)
        elif isinstance(selection, popd.ClusteringSelection):
            stage = selection.splits_done
        model = selection.model if isinstance(selection, popd.PanelSelection) else None
        inputs = (studies, settings, stage, model, expected, picked)
        if self.needs_drawing(*inputs) or not self._drawn_state:
            self._drawn_state = ExplorerState(studies, settings, selection, expected, picked)
            self.table.show_table(report.selection_table(selection, expected).of(studies.dataset))
            self.table.pick(picked)
        return self._drawn_state

    def _picked_column(self, names: tuple[str, ...]) -> int | None:
        if word := self._requested_word:
            column = matching_columns([word], names).get(word)
            self._requested_word = ""
            self._picked_name = "" if column is None else names[column]
            if column is None:
                self.tell(f"“{word}” is not among the descriptors that can be tested here.")
        return names.index(self._picked_name) if self._picked_name in names else None

    def _publish(self, selection: popd.DescriptorSelection) -> None:
        """Store the answer in the project, where other tabs look for it."""
        key = self.workspace.project.current or ""
        words = VocabularyWords(selection.primary, selection.redundant)
        if LATEST_WORDS.load(self.workspace.project, key) != words:
            self.workspace.keep_result(lambda project: LATEST_WORDS.with_value(project, key, words))

    @Slot(int)
    def _pick(self, column: int) -> None:
        if self._drawn_state is not None:
            # The table's last rows may be words that could not be tested.
            names = self._drawn_state.studies.table.descriptors
            self._picked_name = names[column] if column < len(names) else ""
            self.refresh_soon()

    @Slot()
    def _find_best(self) -> None:
        change_settings(self.workspace, "the method", method="clustering")
        page, studies = (
            self.pages.turn_to(GRID_SEARCH),
            self._recent_studies(self._dataset()),
        )
        if studies and isinstance(page, GridSearchPage):
            page.start(studies, self.side.all_six.isChecked())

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
            return VOCABULARIES.encode(vocabulary)

        store = partial(store_vocabulary, self.workspace, name)
        self._exporter.save(write_and_encode, path, then=store)

    def _complete(self) -> None:
        self.completion = self.completion or CompletionDialog(self, self.workspace)
        self.completion.begin()


def _by_panel_method(
    studies: DatasetStudies,
    others: tuple[Dataset, ...],
    pool: bool,
    settings: popd.OptimizedSettings,
    progress: Progress,
) -> Iterator[popd.DescriptorSelection]:
    yield from studies.panel_study(others, pool).estimates(settings, progress)


def _optimize(
    studies: DatasetStudies, settings: popd.OptimizedSettings, progress: Progress
) -> Iterator[popd.DescriptorSelection]:
    for selection in studies.optimized.estimates(settings, part_of(progress, 0, 0.6)):
        yield selection
    studies.expectations[settings] = popd.expectation(selection, part_of(progress, 0.6, 1))
    yield selection
