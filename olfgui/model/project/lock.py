"""One writer per project file.

The lock is an open SQLite transaction on an empty file beside the project. SQLite takes it from the
operating system, so it works alike on every system and ends with its process. Held on the project
itself, it would have to be given up for each save.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path


class ProjectInUse(Exception):
    """A running instance holds the lock."""


class ProjectLock:
    def __init__(self, project_path: Path) -> None:
        """Raises ProjectInUse, or sqlite3.Error where the lock cannot be made."""
        self._path = project_path.with_name(f".{project_path.name}.lock")
        self._holder = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
        try:
            with suppress(OSError):
                self._path.chmod(0o666)  # After a crash, a colleague has to be able to take it.
            self._holder.executescript("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            self._holder.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise ProjectInUse from error
            raise

    def release(self) -> None:
        # Removed while still held, so that it is never the next holder's file that goes. Windows
        # refuses that, but then also refuses to remove a file that the next holder has open.
        try:
            self._path.unlink(missing_ok=True)
        except OSError:
            self._holder.close()
            with suppress(OSError):
                self._path.unlink()
        else:
            self._holder.close()


def remove_abandoned_locks(folder: Path, suffix: str) -> None:
    """Remove the lock files, held by nobody, of projects that a killed Save as never made."""
    for lock_path in folder.glob(f".*{suffix}.lock"):
        project_path = lock_path.with_name(lock_path.stem.removeprefix("."))
        with suppress(ProjectInUse, OSError, sqlite3.Error):
            if not project_path.exists():
                ProjectLock(project_path).release()
