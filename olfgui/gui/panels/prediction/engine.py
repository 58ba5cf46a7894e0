"""The tab's background work. Pages ask for what they need, and are told when it has come."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from olfgui.gui.answer import Answer
from olfgui.gui.workspace import Workspace
from olfgui.model.data.molecules import Molecule
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict import PredictionModel, storage
from olfgui.model.predict.teachers import Settings, Teacher, Teachers, teachers_of
from olfgui.model.project import Record
from olfgui.model.project.settings import stored_settings
from olfgui.report.prediction import Said

SETTINGS = ("prediction settings", "all")
NO_LIBRARY = Said(
    "To predict from a spectrum, the model needs spectra to learn from.",
    "Choose Add training spectra, and give a file with spectra of the rated molecules.",
)


@dataclass(frozen=True)
class Subject:
    """What is being asked about. With a spectrum, it is that which is predicted from."""

    molecule: Molecule
    spectrum: Spectrum | None = None

    @property
    def spectral(self) -> bool:
        return self.spectrum is not None


class Engine(QObject):
    updated = Signal()

    def __init__(self, owner: QObject, workspace: Workspace) -> None:
        super().__init__(owner)
        self.workspace = workspace
        self._stopped: set[Answer] = set()
        self._teachers = self.answer("Looking up the molecules")
        self._models = {
            kind: self.answer("Learning how molecules smell", partial(self._keep_model, kind))
            for kind in (storage.STRUCTURE_MODEL, storage.SPECTRUM_MODEL)
        }

    def answer(self, activity: str, first: Callable[[], object] = lambda: None) -> Answer:
        """`first` runs on each of its changes, even while the user is on another tab."""

        def changed(_result: object) -> None:
            first()
            self.updated.emit()

        answer = Answer(self, activity, changed)
        answer.stopped.connect(lambda: self._stopped.add(answer))
        return answer

    @property
    def settings(self) -> Settings:
        return stored_settings(Settings, self.workspace.project, *SETTINGS)

    @property
    def teachers(self) -> Teachers | None:
        return self._teachers.result

    @property
    def interrupted(self) -> bool:
        return any(answer.obstacle for answer in self._stopped)

    def resume(self) -> None:
        while self._stopped:
            self._stopped.pop().forget()
        self.updated.emit()

    def follow_project(self) -> None:
        project, settings = self.workspace.project, self.settings
        data = tuple(project.datasets.items()), project.records.get(storage.SPECTRA)
        self._teachers.ask(
            (data, project.current, settings), partial(teachers_of, project, settings)
        )

    def teacher(self, spectral: bool) -> Teacher | None:
        """None while it is being worked out, and for spectra while there are none to learn from."""
        if self.teachers is None or (spectral and not self.teachers.of_spectra.spectra):
            return None
        return self.teachers.of_spectra if spectral else self.teachers.of_structures

    def model(self, spectral: bool) -> PredictionModel | None:
        """The model if it is ready. Asking for it starts its training."""
        if (teacher := self.teacher(spectral)) is None:
            return None
        answer = self._models[teacher.kind]
        record = self.workspace.project.records.get((teacher.kind, teacher.key or ""))
        answer.ask((teacher.key, teacher.recipe), partial(teacher.model, record))
        if answer.result is None:
            return None
        model: PredictionModel = answer.result[0]
        if model.sources[0] != teacher.dataset.name:  # The dataset has been renamed.
            model = replace(model, sources=(teacher.dataset.name, *model.sources[1:]))
            answer.result = model, answer.result[1]
        return model

    def waiting(self, spectral: bool) -> Said:
        """What to say while there is no model."""
        teacher = self.teacher(spectral)
        if teacher is None and self.teachers is not None:
            return NO_LIBRARY
        if obstacle := self._teachers.obstacle or (teacher and self._models[teacher.kind].obstacle):
            return Said("There is no model to predict with.", warning=obstacle)
        if teacher is None:
            return Said("Working…")
        details = "This takes up to a minute, once: the model is then kept in the project."
        return Said(f"Learning from {teacher.dataset.name}…", details)

    def keep(self, kind: str, name: str | None, record: Record) -> None:
        """Store a result that belongs to a dataset, unless that is gone."""
        project = self.workspace.project
        if name and name in project.datasets and project.records.get((kind, name)) is not record:
            self.workspace.keep_result(lambda each: each.with_record(kind, name, record))

    def _keep_model(self, kind: str) -> None:
        answer = self._models[kind]
        if answer.result is not None and isinstance(answer.question, tuple):
            self.keep(kind, answer.question[0], answer.result[1])
