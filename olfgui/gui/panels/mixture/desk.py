"""What all pages work from: the project's palette and formulas, and the bench made of them."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture.changes import Changes
from olfgui.gui.workspace import Workspace
from olfgui.model import mixture
from olfgui.model.data.catalogue import catalogue
from olfgui.model.mixture import BenchModel, OdorModel, Palette, storage
from olfgui.model.mixture.profiles import DEFAULT_DATA
from olfgui.model.mixture.storage import MixtureSettings, SavedFormula
from olfgui.model.mixture.strength import fetch_strength_data, strength_data_at_hand
from olfgui.model.predict.storage import STRUCTURE_MODEL, load_structure_model
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project


class Desk(QObject):
    """The last shelf and bench stay while the next are worked out, so that nothing flickers."""

    updated = Signal()
    refused = Signal(str)
    """Why what the user asked for was not done."""
    page_wanted = Signal(str)

    def __init__(self, owner: QObject, workspace: Workspace) -> None:
        super().__init__(owner)
        self.workspace = workspace
        self.changes = Changes(self, workspace)
        self.changes.refused.connect(self.refused)
        self._shelves = Answer(self, "", self._receive)
        self._model = Answer(self, "Learning how materials smell", self._receive)
        self._bench = Answer(self, "Working out the palette", self._receive)
        self.start_over()

    def start_over(self) -> None:
        self._history = self.workspace.history
        self.shelf, self.compositions = storage.SavedPalette(), Palette()
        self.loaded = False
        """Whether `shelf` and `compositions` have been read from this project."""
        self.bench: BenchModel | None = None
        for answer in (self._shelves, self._model, self._bench):
            answer.forget()
        self.updated.emit()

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
    def kept(self) -> SavedFormula | None:
        """The formula that is open."""
        return self.formulas.get(self.open_key)

    @property
    def fresh(self) -> bool:
        """Whether the bench is that of the project as it stands."""
        return self._model.result is not None and self._bench.result is not None

    @property
    def obstacle(self) -> str:
        return self._shelves.obstacle or self._model.obstacle or self._bench.obstacle

    def follow(self) -> None:
        if self._history is not self.workspace.history:
            self.start_over()
        project = self.workspace.project
        palette = storage.palette_records(project)
        compositions = storage.palette_records(project, storage.COMPOSITIONS)
        self._shelves.ask((palette, compositions), partial(_shelves, project))
        key = self.settings.odor_data
        source = project.datasets.get(key), project.records.get((STRUCTURE_MODEL, key))
        self._model.ask(source, partial(_model, project, key))
        if model := self._model.result:
            question = palette, model, storage.LIMITS.record(project, "0")
            self._bench.ask(question, partial(_bench, project, model, self.bench))
        else:
            self._bench.forget()

    def set(self, label: str, *, merges: bool = True, **changed: Any) -> None:
        """Change settings. Unless told otherwise, changes in a row are undone as one."""
        settings = replace(self.settings, **changed)
        if settings != self.settings:
            project = storage.with_settings(self.workspace.project, settings)
            self.workspace.edit(project, label, ("mixture", label) if merges else None)

    def keep(self, kept: SavedFormula, label: str, *, merges: bool = False) -> None:
        """In the place of the open formula."""
        key = self.open_key
        if kept != self.kept:
            project = storage.with_formula(self.workspace.project, key, kept)
            self.workspace.edit(project, label, ("mixture", key, label) if merges else None)

    def add(self, new: list[SavedFormula], label: str) -> None:
        self.workspace.edit(storage.with_new_formulas(self.workspace.project, new), label)

    def _receive(self, _result: object) -> None:
        if self._shelves.result:
            (self.shelf, self.compositions), self.loaded = self._shelves.result, True
        self.bench = None if self.obstacle else self._bench.result or self.bench
        self.updated.emit()


def has_public_data() -> bool:
    entries = [catalogue()[name] for name in DEFAULT_DATA]
    return all(entry.at_hand() for entry in entries) and strength_data_at_hand()


def fetch_public_data(progress: Progress) -> None:
    stages = [catalogue()[name].fetch for name in DEFAULT_DATA]
    count = len(stages) + 1
    for done, fetch in enumerate([*stages, fetch_strength_data]):
        fetch(part_of(progress, done / count, (done + 1) / count))  # type: ignore[operator]


def _shelves(project: Project, _progress: Progress) -> tuple[storage.SavedPalette, Palette]:
    return storage.load_palette(project), storage.load_palette(
        project, storage.COMPOSITIONS
    ).palette


def _model(project: Project, key: str, progress: Progress) -> OdorModel:
    if key not in project.datasets:
        return mixture.default_model(progress)
    return mixture.odor_model(
        project.datasets[key], (), progress, load_structure_model(project, key)
    )


def _bench(
    project: Project, model: OdorModel, last: BenchModel | None, progress: Progress
) -> BenchModel:
    palette, limits = storage.load_palette(project).palette, storage.load_limits(project)
    if last and last.model is model and (last.limits, last.palette) == (limits, palette):
        return last  # Only a tick has changed.
    return mixture.work_out(palette, model, limits, progress)
