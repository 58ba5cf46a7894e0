"""What the pages are drawn from, and how they change the project."""

from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from olfgui.gui.framework.query import WORKING, NoAnswer
from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.importing import Importer, TableImport
from olfgui.gui.widgets import dialogs
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture import BenchModel, Palette, editing, storage
from olfgui.model.mixture.batches import BATCHES, Batch, with_batch
from olfgui.model.mixture.editing import EditResult, ProjectEdit
from olfgui.model.mixture.storage import MixtureSettings, SavedFormula, SavedPalette
from olfgui.model.progress import Progress
from olfgui.model.project import History, Project

if TYPE_CHECKING:
    from olfgui.model.data.column_roles import Imported
    from olfgui.model.mixture.reading import ProjectImport

PALETTE_PAGE, DESIGN_PAGE, FORMULA_PAGE = "Palette", "Design", "Formula"
ALLERGENS = "Allergens"
"""A file that has no page of its own."""
WEIGHING_PAGE = "Weighing"
TIME_PAGE = "Time"
TRIALS_PAGE = "Trials"
VERSIONS_PAGE, LIMITS_PAGE, FOODS_PAGE = "Versions", "Use limits", "Foods and GC-MS"


@dataclass(frozen=True, eq=False)
class MixtureState:
    """What is slow to get from the project. The last values stay until the next have come."""

    saved_palette: SavedPalette = field(default_factory=SavedPalette)
    compositions: Palette = field(default_factory=Palette)
    loaded: bool = False
    """Whether those two have been read from this project."""
    bench: BenchModel | None = None
    fresh: bool = False
    """Whether `bench` is that of the project as it stands."""
    error: str = ""

    @property
    def palette(self) -> Palette:
        return self.saved_palette.palette

    def no_answer(self) -> NoAnswer:
        """For a page to raise while what it needs is not there."""
        if self.error:
            return NoAnswer("The materials' smells are not worked out.", self.error)
        return NoAnswer(WORKING, "The first time, learning how materials smell takes a while.")


def _table_import(page: str, workspace: Workspace) -> TableImport[ProjectImport]:
    """For the file of a page. It runs on the worker, since pandas is slow to import."""
    from olfgui.model.mixture import reading

    kind, read = {
        PALETTE_PAGE: (reading.PALETTE_TABLE, reading.import_palette),
        FORMULA_PAGE: (reading.FORMULA_TABLE, reading.import_formulas),
        LIMITS_PAGE: (reading.LIMIT_TABLE, reading.import_limits),
        ALLERGENS: (reading.ALLERGEN_TABLE, reading.import_allergens),
        FOODS_PAGE: (reading.COMPOSITION_TABLE, reading.import_compositions),
    }[page]
    read_into_project = partial(read, workspace.project)
    return TableImport(kind, read_into_project, attrgetter("sentence"), attrgetter("changes"))


class MixtureEditor(QObject):
    """Each change is one step to undo. Its `label` completes "Undo …"."""

    told = Signal(str, list)
    """What became of a slow edit, and remarks on it."""
    refused = Signal(str)
    page_requested = Signal(str)

    def __init__(self, owner: QObject, workspace: Workspace, importer: Importer) -> None:
        super().__init__(owner)
        self.workspace, self._importer = workspace, importer
        self._waiting: deque[tuple[str, ProjectEdit, History]] = deque()
        self._task = Task(self, "Working on the palette", self._apply, self._fail)
        self._task.ended.connect(self._start_next)
        self._task.stopped.connect(self._waiting.clear)

    @property
    def settings(self) -> MixtureSettings:
        return storage.load_settings(self.workspace.project)

    @property
    def formulas(self) -> dict[str, SavedFormula]:
        return storage.load_formulas(self.workspace.project)

    @property
    def open_key(self) -> str:
        key, known = self.settings.formula, self.formulas
        return key if key in known else next(reversed(known), "")

    @property
    def open_formula(self) -> SavedFormula | None:
        return self.formulas.get(self.open_key)

    def set(self, label: str, *, merges: bool = True, **changed: Any) -> None:
        """Change settings. Unless told otherwise, changes in a row are undone as one."""
        settings = replace(self.settings, **changed)
        if settings != self.settings:
            project = storage.with_settings(self.workspace.project, settings)
            self.workspace.edit(project, label, ("mixture", label) if merges else None)

    def set_product_share(self, percent: float) -> None:
        project = storage.with_product_share(self.workspace.project, self.open_key, percent / 100)
        self.workspace.edit(project, "the product's share", ("mixture share", self.open_key))

    def store_formula(self, saved: SavedFormula, label: str, *, merges: bool = False) -> None:
        """In the place of the open one."""
        key = self.open_key
        if saved != self.open_formula:
            project = storage.with_formula(self.workspace.project, key, saved)
            self.workspace.edit(project, label, ("mixture", key, label) if merges else None)

    def add_formulas(self, new: list[SavedFormula], label: str) -> None:
        self.workspace.edit(storage.with_new_formulas(self.workspace.project, new), label)

    def reserve_number(self, batch: Batch) -> None:
        """A trial number that is on paper is taken, so this is no step to undo."""
        if BATCHES.record(self.workspace.project, str(batch.number)) is None:
            self.workspace.keep_result(partial(with_batch, batch=batch))

    def ask_import(self, parent: QWidget, page: str, *, turns: bool = True) -> None:
        if path := dialogs.ask_open_path(parent, f"Import: {page}", dialogs.TABLE_FILES):
            self.import_file(path, page, turns=turns)

    def import_file(self, path: Path, page: str, *, turns: bool = True) -> None:
        """The file holds what the page of this title shows. The tab `turns` to that page."""
        if turns:
            self.page_requested.emit(LIMITS_PAGE if page == ALLERGENS else page)
        table_import = partial(_table_import, page, self.workspace)
        self._importer.open_table(path, table_import, partial(self._submit_import, path.name))

    def _submit_import(self, file: str, read: Imported[ProjectImport], _choices: object) -> None:
        def edit(project: Project, progress: Progress) -> EditResult:
            remarks = [str(problem) for problem in read.problems]
            return replace(read.value.edit(project, progress), remarks=remarks)

        self.submit(f"importing {file}", edit)

    def submit(self, label: str, edit: ProjectEdit) -> None:
        """Slow edits run in the background, in order, so that none is lost."""
        self._waiting.append((label, edit, self.workspace.history))
        self._start_next()

    @Slot()
    def _start_next(self) -> None:
        while self._waiting and self._waiting[0][2] is not self.workspace.history:
            self._waiting.popleft()  # Another project has been opened.
        if self._waiting and not self._task.busy:
            project, edit = self.workspace.project, self._waiting[0][1]
            self._task.start(lambda progress: (project, edit(project, progress)))

    def _apply(self, finished: tuple[Project, EditResult]) -> None:
        (start, result), (label, _, history) = finished, self._waiting[0]
        project = editing.replay_edit(start, result.project, self.workspace.project)
        if history is not self.workspace.history or project is None:
            return  # What it started from has changed meanwhile, so it runs again.
        self._waiting.popleft()
        self.workspace.edit(project, label)
        self.told.emit(result.message, list(result.remarks))

    def _fail(self, error: Exception) -> None:
        self._waiting.popleft()
        self.refused.emit(explained(error, "That failed, and nothing was changed."))
