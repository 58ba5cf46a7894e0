"""The Odor prediction tab."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from olfgui.gui.framework.page import Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import NoAnswer, Outdated
from olfgui.gui.framework.tasks import Task
from olfgui.gui.importing import Importer, TableImport
from olfgui.gui.panels.prediction.controls import (
    SPECTRUM_PATTERNS,
    LibraryControls,
    ModelControls,
    SearchBox,
    titled,
)
from olfgui.gui.panels.prediction.molecule import EXAMPLE, MoleculePage
from olfgui.gui.panels.prediction.molecule_list import ListPage
from olfgui.gui.panels.prediction.papers import PapersPage
from olfgui.gui.panels.prediction.smell_search import SearchPage
from olfgui.gui.panels.prediction.state import PredictionState, SharedQueries, Subject, subject_of
from olfgui.gui.panels.prediction.validation import ValidationPage
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import Molecule, MoleculeLookup, MoleculeRow, NameIndex, name_index
from olfgui.model.data.molecules.lists import STRUCTURE_SUFFIXES
from olfgui.model.data.spectra import holds_spectra
from olfgui.model.mixture.library import find_material
from olfgui.model.predict.lists import PredictionList, read_list
from olfgui.model.predict.training_plan import TrainingPlan
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.report.headline import Headline

MOLECULE, LIST, SEARCH, VALIDATION = "Molecule", "List", "Search by smell", "Validation"
PAPERS = "Papers"
FILE_KINDS = (
    "Molecules and spectra (*.csv *.tsv *.xlsx *.xls *.ods *.sdf *.mol *.smi "
    f"{SPECTRUM_PATTERNS});;All files (*)"
)
PUBLIC = {"dravnieks": "Use Dravnieks' ratings", "gs-lf": "Use gs-lf odor words"}
DEMO_NOTE = "Demo data: the odor words are model-labelled. For real use, choose public data."


class PredictionPanel(Panel):
    manual_page = "for-perfumers.md"
    pages: Pages[PredictionState]

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self._importer = importer
        self._queries = SharedQueries(self, workspace)
        self._subject: Subject | MoleculeLookup = EXAMPLE
        self._plan: TrainingPlan | None = None
        """Of the model that the page in view rests on."""
        self._finder = Task(self, "Looking up the name", self._show_lookup)
        self._reader = Task(self, "Reading the file", lambda read: self._take_file(*read))
        self._build_controls()
        pages = Pages[PredictionState](
            (MOLECULE, "How one molecule or spectrum is likely to smell", self._molecule_page),
            (LIST, "A whole file of molecules or spectra", self._list_page),
            (SEARCH, "Find molecules by how they smell", self._search_page),
            (
                VALIDATION,
                "How well the methods do on new molecules",
                partial(ValidationPage, workspace),
            ),
            (PAPERS, "Three published studies, run on your data", PapersPage),
        )
        self.body.addWidget(self.add_pages(pages))

    @property
    def molecule(self) -> MoleculePage:
        return cast(MoleculePage, self.pages.page(MOLECULE))

    @property
    def listing(self) -> ListPage:
        return cast(ListPage, self.pages.page(LIST))

    def present(self, project: Project) -> Headline:
        state = PredictionState(project, self._subject, self._queries)
        headline, plan = self.pages.show_state(state), None
        with suppress(NoAnswer, Outdated):
            self.search_box.index = state.plans().index
            self.library.show_library(state.plans().library)
            plan = state.plan(state.shows_spectra)
        self._plan = plan
        self.settings.show_settings(project)
        current = self.workspace.dataset
        for name, offer in self.public_buttons.items():
            offer.setVisible(current is None or current.source.name != name)
        self.demo_mark.say(DEMO_NOTE if plan and plan.dataset.source.demo else "")
        self.training_note.setText(plan.note if plan else "")
        self.training_note.setVisible(bool(plan and plan.note))
        doubts = self.workspace.problem_warning(plan.key) if plan and plan.key else ""
        return Headline(warnings=[doubts]).updated(headline)

    def open_file(self, path: Path) -> bool:
        if path.is_dir() or path.suffix.lower() == ".json":
            return False
        self._reader.start(partial(_read_unless_table, path))
        return True

    def _build_controls(self) -> None:
        self.training_note = plain_label()
        self.search_box = SearchBox()
        self.search_box.asked.connect(self._find)
        tip = "A table, SDF or SMILES file of molecules, or an MSP, MGF, MassBank or JCAMP-DX file"
        self.open_button = button("Open list or spectra…", tip, self._ask_file)
        self.library = LibraryControls(self.workspace)
        self.settings = ModelControls(self.workspace)
        self.public_buttons = {
            name: button(text, _about(name), partial(self._use_public, name))
            for name, text in PUBLIC.items()
        }
        for widget in (
            self.training_note,
            *self.public_buttons.values(),
            titled("&Molecule", self.search_box),
            self.open_button,
            self.library,
            self.settings,
        ):
            self.controls.addWidget(widget)
        self.controls.addStretch()

    def _molecule_page(self) -> MoleculePage:
        page = MoleculePage()
        page.opened.connect(self._show_subject)
        page.searched.connect(self._find)
        page.alike_requested.connect(self._find_alike)
        page.word_chosen.connect(self._explore)
        return page

    def _list_page(self) -> ListPage:
        page = ListPage(self.workspace)
        page.opened.connect(self._show_subject)
        page.training_file_chosen.connect(self._learn_from)
        return page

    def _search_page(self) -> SearchPage:
        page = SearchPage()
        page.opened.connect(self._show_subject)
        return page

    def _learn_from(self, path: Path, spectra: bool) -> None:
        if spectra:
            self.library.add(path)
        else:
            self._importer.open_path(path)

    def _find(self, text: str) -> None:
        self.search_box.setText(text)
        datasets = list(self.workspace.project.datasets.values())
        self._finder.start(lambda _: _look_up(text, name_index(datasets)))

    def _show_lookup(self, lookup: MoleculeLookup) -> None:
        self._turn_to_molecule(Subject(lookup.molecule) if lookup.molecule else lookup)

    def _show_subject(self, subject: Subject) -> None:
        self.search_box.setText("" if subject.spectral else subject.molecule.name)
        self._turn_to_molecule(subject)

    def _turn_to_molecule(self, subject: Subject | MoleculeLookup) -> None:
        self._subject = subject
        self.pages.turn_to(MOLECULE)
        self.refresh_soon()

    def _take_file(self, path: Path, molecules: PredictionList | None) -> None:
        if molecules is not None:
            self._show_list(path, molecules)
            return
        self._importer.open_table(
            path,
            partial(_table_import, list(self.workspace.project.datasets.values())),
            lambda read, _: self._show_list(path, PredictionList(path.name, tuple(read.value))),
        )

    def _show_list(self, path: Path, molecules: PredictionList) -> None:
        if len(molecules.rows) == 1 and (subject := subject_of(molecules, 0)):
            self._show_subject(subject)
        else:
            self.listing.open_list(molecules, path)
            self.pages.turn_to(LIST)

    def _find_alike(self) -> None:
        cast(SearchPage, self.pages.turn_to(SEARCH)).like.setChecked(True)

    def _explore(self, word: str) -> None:
        plan, project = self._plan, self.workspace.project
        if plan and plan.key is None:  # The word is one of data that the project lacks.
            self.workspace.add_dataset(plan.dataset)
        elif plan and plan.key != project.current:
            self.workspace.edit(project.with_current(plan.key), "the change of dataset")
        self.workspace.word_requested.emit(word)

    def _ask_file(self) -> None:
        if path := dialogs.ask_open_path(self, "Open molecules or spectra", FILE_KINDS):
            self.open_file(path)

    def _use_public(self, name: str) -> None:
        project = self.workspace.project
        opened = [key for key, each in project.datasets.items() if each.source.name == name]
        if opened:
            self.workspace.edit(project.with_current(opened[0]), "the change of dataset")
        else:
            self._importer.open_public(name)


def _read_unless_table(path: Path, progress: Progress) -> tuple[Path, PredictionList | None]:
    """A table goes through the import dialog. Structures and spectra leave nothing to choose."""
    is_table = path.suffix.lower() not in STRUCTURE_SUFFIXES and not holds_spectra(path)
    return path, None if is_table else read_list(path, progress=progress)


def _table_import(datasets: Sequence[Dataset]) -> TableImport[list[MoleculeRow]]:
    from olfgui.model.data.molecules import tables  # pandas is slow to import

    read = partial(tables.molecule_rows, name_index(datasets))
    return TableImport(tables.MOLECULE_LIST, read, tables.list_summary)


def _look_up(text: str, index: NameIndex) -> MoleculeLookup:
    """The material library knows trade names, and names such as "(S)-carvone"."""
    lookup = index.resolve(text)
    if lookup.candidates or not (entry := find_material(text)) or not entry.smiles:
        return lookup
    return MoleculeLookup((Molecule(entry.name, entry.smiles, entry.cas),))


def _about(name: str) -> str:
    entry = catalogue()[name]
    return f"{entry.title}. Downloaded once, if it is not here.\n{entry.credit}\n{entry.terms}"
