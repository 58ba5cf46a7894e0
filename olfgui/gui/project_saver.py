"""Keeping the open project on disk: New, Open, Save as and autosave."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QMessageBox, QWidget

from olfgui.gui import recent
from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.text import tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.storage import recover_runs
from olfgui.model.errors import InputError
from olfgui.model.project import SUFFIX, Project, ProjectFile, create_unnamed, is_unnamed
from olfgui.model.project.logbook import Logbook

AUTOSAVE_MS, RETRY_MS = 700, 10_000
Button = QMessageBox.StandardButton


class ProjectSaver(QObject):
    """Work with no name yet is autosaved too, to a file of its own that the next start reopens."""

    state_changed = Signal()
    opened = Signal()
    opened_read_only = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        # The saver's jobs run one at a time, and only they or a caller that waited for them set it.
        self.file: ProjectFile | None = None
        self.end_recording: Callable[[], bool] = lambda: True
        """Called before the project is left. False if the user would rather go on recording."""
        self.attended = True
        """False once the system ends the program, when nobody is there to be asked."""
        self._failing = False
        self._needs_logbook: Callable[[Logbook], object] | None = None
        self._saver = Task(self, "", self._on_saved, self._on_failed)
        self._opener = Task(self, "Opening the project", self._on_opened)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.autosave)
        workspace.changed.connect(self._schedule)

    @property
    def name(self) -> str:
        return self.file.path.stem if self.file and self.named else "Unnamed project"

    @property
    def named(self) -> bool:
        return self.file is not None and not is_unnamed(self.file.path)

    @property
    def unsaved(self) -> bool:
        if self.file is None or self.file.read_only:
            # Results that come of merely looking are not worth a file or a question.
            return not self._workspace.untouched
        return self.file.project is not self._workspace.project

    @property
    def state(self) -> str:
        if self.file and self.file.read_only:
            return "Read-only: use Save as to keep changes"
        if self.unsaved:
            return "Not saved" if self._failing else "Saving…"
        return "All changes saved" if self.file else ""

    def new(self, project: Project) -> None:
        if self._may_leave():
            self._switch(None, project)

    def open(self, path: Path) -> None:
        if self.file and self.file.path == path.resolve() and not self.file.read_only:
            return
        self._opener.start(lambda _: _open(path))

    def save(self) -> None:
        if self.file and self.named and not self.file.read_only:
            self.autosave()
        else:
            self.save_as()

    def save_as(self) -> None:
        if path := self._ask_path():
            self._saver.wait()
            self._saver.start(self._saving_as(path))

    @Slot()
    def autosave(self) -> None:
        if self._saver.busy:
            self._timer.start(AUTOSAVE_MS)
        elif self.unsaved and not (self.file and self.file.read_only):
            project = self._workspace.project
            self._saver.start(lambda _: self._write(project))

    def with_logbook(self, record: Callable[[Logbook], object]) -> None:
        """Call `record` once the project has a file, which is where a recording is safe."""
        if self.file and self.file.read_only:
            raise InputError("This project is read-only. Use File → Save as, then record.")
        if self.file:
            record(self.file.logbook)
        else:
            self._needs_logbook, self._workspace.untouched = record, False
            self.autosave()

    def close(self) -> bool:
        """False if the user would rather go on working."""
        if not (self.end_recording() and self._flush()):
            return False
        self._timer.stop()
        recent.set_last_project(self.file.path if self.file else None)
        if self.file:
            self.file.close()
        return True

    def _ask_path(self) -> Path | None:
        kinds = {SUFFIX: "olfgui project"}
        return dialogs.ask_save_path(self._window, "Save project as", self.name, kinds)

    def _write(self, project: Project) -> None:
        if self.file is None:
            self.file = create_unnamed(project)
        else:
            self.file.save(project)

    def _saving_as(self, path: Path) -> Callable[[object], None]:
        project = self._workspace.project

        def write(_progress: object) -> None:
            old = self.file
            self.file = old.save_as(path, project) if old else ProjectFile.create(path, project)
            if old and old is not self.file and is_unnamed(old.path):
                old.discard()

        return write

    def _flush(self) -> bool:
        """Save now. If that fails, the user chooses another place, or to lose the changes."""
        self._saver.wait()
        try:
            if self.unsaved:
                self._write(self._workspace.project)
        except InputError as error:
            return self._offer_save_as(f"The latest changes are not saved. {error}")
        return True

    def _may_leave(self) -> bool:
        """Before another project takes this one's place."""
        if not self.end_recording():
            return False
        self._needs_logbook = None
        self._saver.wait()
        if self.named:
            return self._flush()
        project = self._workspace.project
        if (project.datasets or project.records) and (self.file or self.unsaved):
            return self._offer_save_as("This project has no name yet. Save it under one?")
        return True

    def _offer_save_as(self, question: str) -> bool:
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = QMessageBox.warning(
            self._window, "olfgui", tooltip(question), buttons, Button.Save
        )
        if answer != Button.Save or not (path := self._ask_path()):
            return answer == Button.Discard
        self._saver.wait()
        try:
            self._saving_as(path)(None)
        except InputError as error:
            return self._offer_save_as(str(error))
        self._on_saved(None)
        return True

    def _switch(self, file: ProjectFile | None, project: Project) -> None:
        self._saver.wait()
        if self.file and self.named:
            self.file.close()
        elif self.file:
            self.file.discard()
        self.file = file
        self._workspace.reset(project)
        self._on_saved(None)

    def _on_opened(self, opened: tuple[ProjectFile, Project]) -> None:
        file, project = opened
        if not self._may_leave():
            file.close()
            return
        self._switch(file, project)
        self.opened.emit()
        if file.read_only:
            self.opened_read_only.emit(f"{file.path.name} is read-only. {file.read_only_reason}")

    def _on_saved(self, _result: None) -> None:
        self._failing = False
        recent.set_last_project(self.file.path if self.file else None)
        if self.file and self.named:
            recent.add(self.file.path)
        record, self._needs_logbook = self._needs_logbook, None
        if record and self.file:
            record(self.file.logbook)
        self.state_changed.emit()

    def _on_failed(self, error: Exception) -> None:
        self._failing, self._needs_logbook = True, None
        workers().failed.emit(error)
        self._timer.start(RETRY_MS)
        self.state_changed.emit()

    @Slot()
    def _schedule(self) -> None:
        # Not restarted by each edit, or steady work would put the save off for good.
        if self.unsaved and not self._timer.isActive():
            self._timer.start(AUTOSAVE_MS)
        self.state_changed.emit()


def _open(path: Path) -> tuple[ProjectFile, Project]:
    file = ProjectFile.open(path)
    return file, recover_runs(file)
