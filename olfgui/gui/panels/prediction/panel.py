"""The Odor prediction tab: it ties the controls, the engine and the pages together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Signal

from olfgui.gui.framework.tasks import Task
from olfgui.gui.importing import Importer
from olfgui.gui.panel import Panel
from olfgui.gui.panels.prediction.controls import ModelControls, SearchBox, titled
from olfgui.gui.panels.prediction.engine import SETTINGS, Engine, Subject
from olfgui.gui.panels.prediction.library import SPECTRUM_PATTERNS, Library
from olfgui.gui.panels.prediction.listing import ListPage, subject_of
from olfgui.gui.panels.prediction.molecule import MoleculePage
from olfgui.gui.panels.prediction.page import Page
from olfgui.gui.panels.prediction.papers import PapersPage
from olfgui.gui.panels.prediction.searching import SearchPage
from olfgui.gui.panels.prediction.validating import ValidationPage
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.molecules import Lookup, name_index
from olfgui.model.predict.batch import Batch, read_batch
from olfgui.model.predict.teachers import Settings
from olfgui.model.project.settings import with_settings

MOLECULE, LIST, SEARCH, VALIDATION = "Molecule", "List", "Search by smell", "Validation"
PAPERS = "Papers"
FILE_KINDS = (
    "Molecules and spectra (*.csv *.tsv *.xlsx *.xls *.ods *.sdf *.mol *.smi "
    f"{SPECTRUM_PATTERNS});;All files (*)"
)
PUBLIC = {"dravnieks": "Use Dravnieks' ratings", "gs-lf": "Use gs-lf odor words"}
DEMO_TEACHER = "Demo data: the odor words are model-labelled. For real use, choose public data."


class PredictionPanel(Panel):
    manual_page = "for-perfumers.md"
    word_wanted = Signal(str)
    """The user wants to see this word of the current dataset in the Odor network."""

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self._importer = importer
        self.engine = Engine(self, workspace)
        self.engine.updated.connect(self.refresh_soon)
        self._finder = Task(self, "Looking up the name", self._show_lookup)
        self._reader = Task(self, "Reading the file", lambda read: self._show_batch(*read))
        self._build_controls()
        self._build_pages()

    def refresh(self) -> None:
        engine, project = self.engine, self.workspace.project
        engine.follow_project()
        self.search_box.index = engine.teachers.index if engine.teachers else None
        self.settings.show_settings(engine.settings, project)
        self.library.refresh()
        current = self.workspace.dataset
        for name, offer in self.public_buttons.items():
            offer.setVisible(current is None or current.source.name != name)
        page = self.pages.current
        said, teacher = page.present(), engine.teacher(page.spectral)
        self.resume_button.setVisible(engine.interrupted)
        self.demo_mark.say(DEMO_TEACHER if teacher and teacher.dataset.source.demo else "")
        doubts = self.workspace.problem_warning(teacher.key) if teacher and teacher.key else ""
        self.show_answer(said.headline, said.details, f"{said.warning} {doubts}".strip())
        self.teacher_note.setText(teacher.note if teacher else "")
        self.teacher_note.setVisible(bool(teacher and teacher.note))

    def report(self) -> Content | None:
        return self.pages.current.report()

    def open_file(self, path: Path) -> bool:
        if path.is_dir() or path.suffix.lower() == ".json":
            return False
        datasets = list(self.workspace.project.datasets.values())
        self._reader.start(
            lambda progress: (path, read_batch(path, name_index(datasets), progress))
        )
        return True

    def _build_controls(self) -> None:
        self.teacher_note = plain_label()
        self.search_box = SearchBox()
        self.search_box.asked.connect(self._find)
        tip = "A table, SDF or SMILES file of molecules, or an MSP, MassBank or JCAMP-DX file"
        self.open_button = button("Open list or spectra…", tip, self._ask_file)
        self.resume_button = button("Go on", "Finish what was stopped", self.engine.resume)
        self.library = Library(self.workspace)
        self.settings = ModelControls()
        self.settings.changed.connect(self._store)
        self.public_buttons = {
            name: button(text, _about(name), partial(self._use_public, name))
            for name, text in PUBLIC.items()
        }
        add = self.controls.addWidget
        for widget in (self.teacher_note, *self.public_buttons.values()):
            add(widget)
        add(titled("&Molecule", self.search_box))
        for widget in (self.open_button, self.library, self.settings, self.resume_button):
            add(widget)
        self.controls.addStretch()

    def _build_pages(self) -> None:
        self.pages = Pages[Page]()
        builders: dict[str, tuple[str, Callable[[], Page]]] = {
            MOLECULE: ("How one molecule or spectrum is likely to smell", self._molecule_page),
            LIST: ("A whole file of molecules or spectra", self._list_page),
            SEARCH: ("Find molecules by how they smell", self._search_page),
            VALIDATION: (
                "How well the methods do on new molecules",
                partial(ValidationPage, self.engine),
            ),
            PAPERS: ("Three published studies, run on your data", partial(PapersPage, self.engine)),
        }
        for title, (tip, build) in builders.items():
            self.pages.add(title, tip, partial(self._connected, build))
        self.pages.turned.connect(self.refresh_soon)
        self.set_content(self.pages)

    @property
    def molecule(self) -> MoleculePage:
        return cast(MoleculePage, self.pages.page(MOLECULE))

    @property
    def listing(self) -> ListPage:
        return cast(ListPage, self.pages.page(LIST))

    def _connected(self, build: Callable[[], Page]) -> Page:
        page = build()
        page.opened.connect(self._show_subject)
        return page

    def _molecule_page(self) -> Page:
        page = MoleculePage(self.engine)
        page.searched.connect(self._find)
        page.wants_alike.connect(self._find_alike)
        page.word_chosen.connect(self._explore)
        return page

    def _list_page(self) -> Page:
        page = ListPage(self.engine)
        page.wants_to_learn.connect(self._learn_from_list)
        return page

    def _learn_from_list(self, path: Path) -> None:
        (self.library.add if self.listing.spectral else self._importer.open_path)(path)

    def _search_page(self) -> Page:
        return SearchPage(self.engine, self.molecule, self.listing)

    def _find(self, text: str) -> None:
        self.search_box.setText(text)
        datasets = list(self.workspace.project.datasets.values())
        self._finder.start(lambda _: name_index(datasets).resolve(text))

    def _show_lookup(self, lookup: Lookup) -> None:
        self._turn_to_molecule(Subject(lookup.molecule) if lookup.molecule else lookup)

    def _show_subject(self, subject: Subject) -> None:
        self.search_box.setText("" if subject.spectral else subject.molecule.name)
        self._turn_to_molecule(subject)

    def _turn_to_molecule(self, subject: Subject | Lookup) -> None:
        self.molecule.subject = subject
        self.pages.turn_to(MOLECULE)
        self.refresh_soon()

    def _show_batch(self, path: Path, batch: Batch) -> None:
        if len(batch.rows) == 1 and (subject := subject_of(batch, 0)):
            self._show_subject(subject)
        else:
            self.listing.take(batch, path)
            self.pages.turn_to(LIST)
            self.refresh_soon()

    def _find_alike(self) -> None:
        cast(SearchPage, self.pages.turn_to(SEARCH)).like.setChecked(True)

    def _explore(self, word: str) -> None:
        teacher, project = self.engine.teacher(self.molecule.spectral), self.workspace.project
        if teacher and teacher.key and teacher.key != project.current:
            self.workspace.edit(project.with_current(teacher.key), "the change of dataset")
        self.word_wanted.emit(word)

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

    def _store(self, settings: Settings, what: str) -> None:
        kind, name = SETTINGS
        self.workspace.edit(with_settings(self.workspace.project, kind, settings, name), what, what)


def _about(name: str) -> str:
    entry = catalogue()[name]
    return f"{entry.title}. Downloaded once, if it is not here.\n{entry.credit}\n{entry.terms}"
