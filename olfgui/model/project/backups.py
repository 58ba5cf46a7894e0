"""Automatic backups: earlier states of a project, as ordinary project files in the user's folder.

There they outlast the project's own disk, and clutter no shared folder. They are written from
memory and not copied, so damage to the project file never reaches them.
"""

import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from time import time_ns

from olfgui.model.errors import InputError
from olfgui.model.files import replacing
from olfgui.model.folders import user_folder
from olfgui.model.project import database
from olfgui.model.project.file import SUFFIX, explaining_read_errors, remove_leftovers
from olfgui.model.project.parts import ProjectOutline
from olfgui.model.project.project import Project

NEWEST_BACKUPS, EARLIER_DAYS, BACKED_UP_PROJECTS = 4, 4, 20
_TIME_FORMAT = "%Y-%m-%d %H.%M.%S.%f%z"


@dataclass(frozen=True)
class Backup:
    """One backup's file, the local time at which it was made, and what it holds."""

    path: Path
    time: datetime
    outline: ProjectOutline

    def load(self) -> Project:
        """Raises InputError if the backup is damaged."""
        with explaining_read_errors(self.path):
            return database.read(self.path)[0]


def backup_folder(project_path: Path) -> Path:
    path = project_path.resolve()
    return user_folder("data") / "backups" / f"{path.stem[:40]} {_short_hash(str(path))}"


def list_backups(project_path: Path) -> list[Backup]:
    """The readable backups of the project at this path, which need not exist. The newest first."""
    backups = []
    for path, time in _backup_times(backup_folder(project_path)).items():
        with suppress(InputError), explaining_read_errors(path):
            database.check_header(path)
            backups.append(Backup(path, time, database.read_outline(path)))
    return backups


def write_backup(project_path: Path, project: Project, revision: str) -> None:
    """Back up what a `ProjectFile` holds, unless the newest backup is of that revision.

    Older backups are then thinned out. Raises InputError if the backup cannot be written.
    """
    folder, ending = backup_folder(project_path), f" {_short_hash(revision)}{SUFFIX}"
    try:
        earlier = _backup_times(folder)
        if earlier and next(iter(earlier)).name.endswith(ending):
            _mark_used(folder)
            return
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(exist_ok=True)
        with replacing(folder / f"{datetime.now(UTC):{_TIME_FORMAT}}{ending}") as draft:
            database.write_new(draft, project)
    except (OSError, sqlite3.Error, InputError) as error:
        raise InputError(
            f"No backup of {project_path.name} could be made, because {folder.parent} is full or "
            "cannot be written to."
        ) from error
    with suppress(OSError):  # Another window may be doing the same.
        _thin_out(earlier)
        _mark_used(folder)
        others = [each for each in folder.parent.iterdir() if each.is_dir() and each != folder]
        others.sort(key=lambda each: each.stat().st_mtime_ns, reverse=True)
        for unused in others[BACKED_UP_PROJECTS - 1 :]:
            _remove_folder(unused)


def remove_backups(project_path: Path) -> None:
    _remove_folder(backup_folder(project_path))


def _mark_used(folder: Path) -> None:
    now = time_ns()  # The file system's own clock is too coarse to keep two calls in order.
    os.utime(folder, ns=(now, now))


def _remove_folder(folder: Path) -> None:
    """Files that the user has put there stay."""
    with suppress(OSError):
        for path in _backup_times(folder):
            path.unlink()
        remove_leftovers(folder)
        folder.rmdir()


def _thin_out(earlier: dict[Path, datetime]) -> None:
    """`earlier` has the backups before the one just made, the newest first."""
    days = {datetime.now().date()}
    for place, (path, time) in enumerate(earlier.items(), start=2):
        last_of_its_day = time.date() not in days
        days.add(time.date())
        if place > NEWEST_BACKUPS and not (last_of_its_day and len(days) <= 1 + EARLIER_DAYS):
            path.unlink()


def _backup_times(folder: Path) -> dict[Path, datetime]:
    """The newest first."""
    times = {}
    for path in sorted(folder.glob(f"*{SUFFIX}"), reverse=True):
        with suppress(ValueError):
            times[path] = datetime.strptime(path.stem.rpartition(" ")[0], _TIME_FORMAT).astimezone()
    return times


def _short_hash(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
