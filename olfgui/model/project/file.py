"""An open project file: who may write to it, and what the user is told when that fails."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Self

from olfgui.model.errors import InputError
from olfgui.model.files import is_write_protected, remove_abandoned_drafts, replacing
from olfgui.model.project import database
from olfgui.model.project.lock import ProjectInUse, ProjectLock, remove_abandoned_locks
from olfgui.model.project.logbook import Logbook
from olfgui.model.project.project import Project

SUFFIX = ".olfgui"


class ProjectFile:
    """Get one from `open` or `create`. Any thread may call it, one call at a time.

    Every failure is an InputError, and leaves the file as it was after the last save.
    """

    def __init__(self, path: Path, lock: ProjectLock | None, read_only_reason: str = "") -> None:
        self.path = path
        self.read_only_reason = read_only_reason
        """A sentence for the user, or "" if the file can be saved."""
        self.project = Project()
        """As last loaded or saved."""
        self.logbook = Logbook(path)
        self.revision = ""
        """Changes with every save."""
        self._lock = lock

    @property
    def read_only(self) -> bool:
        return bool(self.read_only_reason)

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Read the project at `path`. It is read-only if it cannot be locked for writing."""
        path = Path(path).resolve()
        with explaining_read_errors(path):
            database.check_header(path)
        opened = cls(path, *_try_lock(path))
        with ExitStack() as on_failure:
            on_failure.callback(opened.close)
            opened.load()
            if not opened.read_only:
                remove_leftovers(path.parent)
                with suppress(OSError):  # The first save tries again, and reports it.
                    database.remove_needless_journal(path)
            on_failure.pop_all()
        return opened

    @classmethod
    def create(cls, path: Path | str, project: Project) -> Self:
        """Write `project` to `path`, in the place of any file there that nobody has open."""
        created = cls.lock(path)
        with ExitStack() as on_failure:
            on_failure.callback(created.close)
            created._replace(project)
            with _explaining_write_errors(created.path):
                created.logbook.rename_earlier_logs()
            on_failure.pop_all()
        return created

    @classmethod
    def lock(cls, path: Path | str) -> Self:
        """Take `path` for writing without reading it, so as to `restore` a file that is damaged."""
        path = Path(path).resolve()
        lock, reason = _try_lock(path)
        if lock is None:
            raise InputError(f"{path}: cannot be written. {reason}")
        return cls(path, lock)

    def load(self) -> Project:
        """Read the file again."""
        with explaining_read_errors(self.path):
            database.check_header(self.path)
            self.project, self.revision = database.read(self.path)
        self.logbook.revision = self.revision
        return self.project

    def save(self, project: Project) -> None:
        """Write what differs from `self.project`: all of it or, on failure, none of it."""
        self._check_writable()
        with _explaining_write_errors(self.path):
            database.check_header(self.path)
            if project is not self.project:
                self.revision = database.write_changes(
                    self.path, self.revision, self.project, project
                )
        self._note_saved(project)

    def save_as(self, path: Path | str, project: Project) -> Self:
        """Like `create`, but `path` may be this file. If it is another, this one gets closed."""
        if self._lock is not None and Path(path).resolve() == self.path:
            self._replace(project)
            return self
        created = self.create(path, project)
        if self._lock is not None:  # Otherwise the logs are another instance's.
            self.logbook.move_to(created.path)
            created.logbook, self.logbook = self.logbook, Logbook(self.path)
            created._note_saved(project)
        self.close()
        return created

    def restore(self, project: Project) -> Path | None:
        """Put `project`, as read from a backup, in this file's place.

        The file is first copied as it is, damaged or not. Returns the copy, which lies beside it,
        or None if there was no file.
        """
        self._check_writable()
        copy = _name_before_restore(self.path) if self.path.exists() else None
        if copy:
            with _explaining_write_errors(copy):
                journal = database.journal_path(self.path)
                if journal.exists():
                    _copy_file(journal, database.journal_path(copy))
                _copy_file(self.path, copy)
        self._replace(project)
        return copy

    def close(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def discard(self) -> None:
        """Delete the file and close it, unless another instance has it open."""
        with self, ExitStack() as held, _explaining_write_errors(self.path):
            if self._lock is None:
                try:
                    held.callback(ProjectLock(self.path).release)
                except ProjectInUse:
                    return
            self.path.unlink(missing_ok=True)
            database.journal_path(self.path).unlink(missing_ok=True)
            self.logbook.drop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_writable(self) -> None:
        if self._lock is None:
            reason = self.read_only_reason or "The file has been closed."
            raise InputError(f"{self.path}: not saved. {reason} Use Save as to keep your work.")

    def _replace(self, project: Project) -> None:
        with _explaining_write_errors(self.path), replacing(self.path) as draft:
            revision = database.write_new(draft, project)
        # Last, because the earlier file needs its journal, and the new one ignores it.
        with suppress(OSError):
            database.journal_path(self.path).unlink(missing_ok=True)
        self.revision = revision
        self._note_saved(project)

    def _note_saved(self, project: Project) -> None:
        self.project = project
        self.logbook.note_saved(self.revision, {name for _, name in project.records})


def remove_leftovers(folder: Path) -> None:
    """Remove the drafts and lock files that a killed Save as left in `folder`."""
    remove_abandoned_drafts(folder)
    remove_abandoned_locks(folder, SUFFIX)


def _name_before_restore(path: Path) -> Path:
    today = f"{datetime.now():%Y-%m-%d}"
    copies = (path.with_stem(f"{path.stem} (before restore {n}, {today})") for n in count(1))
    return next(copy for copy in copies if not copy.exists())


def _copy_file(source: Path, target: Path) -> None:
    with replacing(target) as draft:
        shutil.copyfile(source, draft)
        shutil.copymode(source, draft)


def _try_lock(path: Path) -> tuple[ProjectLock | None, str]:
    """The right to write to `path`, or the reason why not."""
    if is_write_protected(path):
        return None, "The file is write-protected."
    if not os.access(path.parent, os.W_OK):
        return None, "Its folder is write-protected or missing."
    try:
        return ProjectLock(path), ""
    except ProjectInUse:
        return None, "It is open in another olfgui window, here or on another computer."
    except sqlite3.Error:
        return None, "Its folder is write-protected or full, or does not allow files to be locked."


@contextmanager
def explaining_read_errors(path: Path) -> Iterator[None]:
    """Turns whatever reading the project at `path` raises into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (OSError, sqlite3.Error, *database.MALFORMED) as error:
        if isinstance(error, OSError) or _primary_code(error) in _SYSTEM_CAUSES:
            raise InputError(f"{path}: cannot be read: {_cause(error)}.") from error
        raise InputError(f"{path}: is damaged and cannot be opened. Use a backup copy.") from error


@contextmanager
def _explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{path}: not saved: {_cause(error)}. Use Save as to keep your work in another place."
        ) from error


_SYSTEM_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is using the file",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be reached",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, disconnected or failing",
    sqlite3.SQLITE_READONLY: "the file or its folder is write-protected",
}


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _cause(error: Exception) -> str:
    return _SYSTEM_CAUSES.get(_primary_code(error)) or str(getattr(error, "strerror", "") or error)
