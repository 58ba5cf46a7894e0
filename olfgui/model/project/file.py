"""An open project file: who may write to it, and what the user is told when that fails."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from olfgui.model.errors import InputError
from olfgui.model.files import replacing
from olfgui.model.project import database
from olfgui.model.project.lock import InUse, Lock
from olfgui.model.project.logbook import Logbook
from olfgui.model.project.project import Project

SUFFIX = ".olfgui"
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class ProjectFile:
    """Get one from `open` or `create`. Any thread may call it, one call at a time.

    Every failure is an InputError, and leaves the file as it was after the last save.
    """

    def __init__(self, path: Path, lock: Lock | None, read_only_reason: str = "") -> None:
        self.path = path
        self.read_only_reason = read_only_reason
        """A sentence for the user, or "" if the file can be saved."""
        self.project = Project()
        """As last loaded or saved."""
        self.logbook = Logbook(path)
        self._lock = lock
        self._revision = ""

    @property
    def read_only(self) -> bool:
        return bool(self.read_only_reason)

    @classmethod
    def open(cls, path: Path | str) -> Self:
        path = Path(path).resolve()
        with _reading(path):
            database.check_header(path)
        opened = cls(path, *_claim(path))
        with ExitStack() as on_failure:
            on_failure.callback(opened.close)
            opened.load()
            on_failure.pop_all()
        return opened

    @classmethod
    def create(cls, path: Path | str, project: Project) -> Self:
        """Write `project` to `path`, in the place of any file there that nobody has open."""
        path = Path(path).resolve()
        lock, obstacle = _claim(path)
        if lock is None:
            raise InputError(f"{path}: cannot be written. {obstacle}")
        created = cls(path, lock)
        with ExitStack() as on_failure:
            on_failure.callback(created.close)
            created._replace(project)
            with _writing(path):
                created.logbook.set_aside()
            on_failure.pop_all()
        return created

    def load(self) -> Project:
        """Read the file again."""
        with _reading(self.path):
            database.check_header(self.path)
            self.project, self._revision = database.read(self.path)
        self.logbook.revision = self._revision
        return self.project

    def save(self, project: Project) -> None:
        """Write what differs from `self.project`: all of it or, on failure, none of it."""
        if self._lock is None:
            obstacle = self.read_only_reason or "The file has been closed."
            raise InputError(f"{self.path}: not saved. {obstacle} Use Save as to keep your work.")
        with _writing(self.path):
            database.check_header(self.path)
            if project is not self.project:
                self._revision = database.write_changes(
                    self.path, self._revision, self.project, project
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

    def close(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def discard(self) -> None:
        """Delete the file and close it, unless another instance has it open."""
        with self, ExitStack() as held, _writing(self.path):
            if self._lock is None:
                try:
                    held.callback(Lock(self.path).release)
                except InUse:
                    return
            self.path.unlink(missing_ok=True)
            database.settle_journal(self.path)
            self.logbook.drop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _replace(self, project: Project) -> None:
        with _writing(self.path), replacing(self.path) as draft:
            try:
                revision = database.write_new(draft, project)
            finally:
                database.settle_journal(draft)
            database.settle_journal(self.path)
        self._revision = revision
        self._note_saved(project)

    def _note_saved(self, project: Project) -> None:
        self.project = project
        self.logbook.note_saved(self._revision, {name for _, name in project.records})


def _claim(path: Path) -> tuple[Lock | None, str]:
    """The right to write to `path`, or the reason why not."""
    if os.access(path, os.F_OK) and not os.access(path, os.W_OK):
        return None, "The file is write-protected."
    if not os.access(path.parent, os.W_OK):
        return None, "Its folder is write-protected or missing."
    try:
        return Lock(path), ""
    except InUse:
        return None, "It is open in another olfgui window, here or on another computer."
    except sqlite3.Error:
        return None, "Its folder is write-protected or full, or does not allow files to be locked."


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, sqlite3.Error, *_MALFORMED) as error:
        if isinstance(error, OSError) or _is_passing(error):
            raise InputError(f"{path}: cannot be read: {_cause(error)}.") from error
        raise InputError(f"{path}: is damaged and cannot be opened. Use a backup copy.") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{path}: not saved: {_cause(error)}. Use Save as to keep your work in another place."
        ) from error


_PASSING_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is using the file",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be reached",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, disconnected or failing",
    sqlite3.SQLITE_READONLY: "the file or its folder is write-protected",
}


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_passing(error: Exception) -> bool:
    return _primary_code(error) in _PASSING_CAUSES


def _cause(error: Exception) -> str:
    return _PASSING_CAUSES.get(_primary_code(error)) or str(getattr(error, "strerror", "") or error)
