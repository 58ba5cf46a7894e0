"""Keeping the open project on disk: New, Open, Save as, autosave and backups."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QMessageBox, QWidget

from olfgui.gui import recent
from olfgui.gui.backup_dialog import BackupDialog, backup_date
from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.text import tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.model.project import (
    SUFFIX,
    Backup,
    Project,
    ProjectFile,
    create_unnamed,
    is_unnamed,
    list_backups,
    write_backup,
)
from olfgui.model.project.backups import remove_backups
from olfgui.model.project.file import remove_leftovers
from olfgui.model.project.logbook import Logbook

AUTOSAVE_MS, RETRY_MS = 700, 10_000
BACKUP_SECONDS = 600
Button = QMessageBox.StandardButton


class ProjectSaver(QObject):
    """Work with no name yet is autosaved too, to a file of its own that the next start reopens."""

    state_changed = Signal()
    opened = Signal()
    warned = Signal(str)
    restored = Signal(str)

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
        self._opener = Task(self, "Opening the project", self._on_opened, self._on_open_failed)
        self._opener.ended.connect(self._close_unclaimed)
        self._opening: Path | None = None  # It stays set if the project does not open.
        # Locked by the opener, and not yet the window's. A cancelled job's result never arrives.
        self._unclaimed: list[ProjectFile] = []
        self._backup_writer = Task(self, "", lambda _: None, self._on_backup_failed)
        self._backup_due: dict[Path, float] = {}
        self._warned_of_backups = False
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
        self._opener.cancel()
        if not self._is_writing_to(path):
            self._opening = path
            self._opener.start(partial(self._open, path, dialogs.last_folder()))

    def ask_backup(self, path: Path | None = None, failure: str = "") -> None:
        """Let the user choose a backup of the project at `path`, or else of the open one."""
        path = path or (self.file.path if self.file else self._opening)
        name = path.name if path and not is_unnamed(path) else "this project"
        dialog = BackupDialog(self._window, name, list_backups(path) if path else [], failure)
        if path:
            dialog.restore_requested.connect(partial(self._with_loaded, self._restore, path))
            dialog.copy_requested.connect(partial(self._with_loaded, self._open_copy, path))
        dialog.open()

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
        self._opener.cancel()
        self._close_unclaimed()
        recent.set_last_project(self.file.path if self.file else None)
        if self.file:
            self._back_up_now()
            self.file.close()
        return True

    def _is_writing_to(self, path: Path) -> bool:
        return bool(self.file and self.file.path == path.resolve() and not self.file.read_only)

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
                self._discard(old)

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
            self._back_up_now()
            self.file.close()
        elif self.file:
            self._discard(self.file)
        self.file, self._opening = file, None
        self._backup_due.clear()
        self._workspace.reset(project)
        self._on_saved(None)

    def _discard(self, unnamed: ProjectFile) -> None:
        self._backup_writer.wait()
        unnamed.discard()
        if not unnamed.path.exists():
            remove_backups(unnamed.path)

    def _open(self, path: Path, last_folder: Path, progress: Progress) -> Project:
        self._close_unclaimed()
        remove_leftovers(last_folder)  # Where a Save as would have been going.
        with ExitStack() as on_failure:
            file = on_failure.enter_context(ProjectFile.open(path))
            project = _with_recovered_runs(file)
            progress(1, self._opener.activity)
            on_failure.pop_all()
        self._unclaimed.append(file)
        return project

    @Slot()
    def _close_unclaimed(self) -> None:
        while self._unclaimed:
            self._unclaimed.pop().close()

    def _on_opened(self, project: Project) -> None:
        file = self._unclaimed.pop()
        if not self._may_leave():
            file.close()
            return
        self._switch(file, project)
        self.opened.emit()
        if file.read_only:
            self.warned.emit(f"{file.path.name} is read-only. {file.read_only_reason}")

    def _on_open_failed(self, error: Exception) -> None:
        workers().failed.emit(error)
        if isinstance(error, InputError) and self._opening and list_backups(self._opening):
            self.ask_backup(self._opening, str(error))

    def _with_loaded(
        self, use: Callable[[Path, Backup, Project], None], path: Path, backup: Backup
    ) -> None:
        reader = Task(self, "Reading the backup", partial(use, path, backup))
        reader.start(lambda _: backup.load())

    def _open_copy(self, _path: Path, backup: Backup, project: Project) -> None:
        if self._may_leave():
            self._switch(None, project)
            self._workspace.untouched = False
            self.autosave()
            self.restored.emit(
                f"This is a copy of the backup of {backup_date(backup)}. Use File → Save as to "
                "give it a name."
            )

    def _restore(self, path: Path, backup: Backup, project: Project) -> None:
        try:
            if self.file and self._is_writing_to(path):
                if not (self.end_recording() and self._flush()):
                    return
                if not self._is_writing_to(path):  # Saving failed, and the user chose a new file.
                    return self._restore(path, backup, project)
                self._back_up_now()  # The file may have been damaged since it was saved.
                copy = self.file.restore(project)
                self._workspace.reset(project)
                self._on_saved(None)
            else:
                with ExitStack() as on_failure:
                    file = on_failure.enter_context(ProjectFile.lock(path))
                    if not self._may_leave():
                        return
                    copy = file.restore(project)
                    self._switch(file, _with_recovered_runs(file))
                    on_failure.pop_all()
        except InputError as error:
            advice = "“Open a copy”, in the list of backups, does not need that file."
            workers().failed.emit(InputError(f"The backup was not restored. {error} {advice}"))
            return
        self.opened.emit()
        text = f"The backup of {backup_date(backup)} is restored."
        if copy and is_unnamed(copy):
            text += " The project as it was before is under File → Open recent."
        elif copy:
            text += f" The project as it was before is kept beside it, as {copy.name}."
        self.restored.emit(text)

    def _backup_work(self) -> Callable[[], None]:
        """Takes the saved state at once, so that later saves need not wait for the backup."""
        if self.file is None or self.file.read_only:
            return lambda: None
        self._backup_due[self.file.path] = time.monotonic() + BACKUP_SECONDS
        return partial(write_backup, self.file.path, self.file.project, self.file.revision)

    def _back_up_now(self) -> None:
        self._backup_writer.wait()
        try:
            self._backup_work()()
        except InputError as error:
            self._on_backup_failed(error)

    def _on_backup_failed(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            workers().failed.emit(error)
        elif not self._warned_of_backups:
            self._warned_of_backups = True
            self.warned.emit(f"{error} The project itself is saved.")

    def _on_saved(self, _result: None) -> None:
        self._failing = False
        recent.set_last_project(self.file.path if self.file else None)
        if self.file and self.named:
            recent.add(self.file.path)
        if self.file and time.monotonic() >= self._backup_due.get(self.file.path, 0):
            back_up = self._backup_work()
            self._backup_writer.start(lambda _: back_up())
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


def _with_recovered_runs(file: ProjectFile) -> Project:
    from olfgui.model.enose.storage import recover_runs  # The window appears sooner without it.

    return recover_runs(file)
