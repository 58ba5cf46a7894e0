"""Files for work that has no name yet, so that it is autosaved like any other."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from olfgui.model.folders import user_folder
from olfgui.model.project.file import SUFFIX, ProjectFile
from olfgui.model.project.lock import ProjectInUse, ProjectLock
from olfgui.model.project.project import Project

_PATTERN = f"unnamed-*{SUFFIX}"


def create_unnamed(project: Project) -> ProjectFile:
    """Call `discard` on it once the work has a name, or is not wanted."""
    return ProjectFile.create(user_folder("data") / _PATTERN.replace("*", uuid4().hex), project)


def is_unnamed(path: Path) -> bool:
    """Whether `path` is a file that `create_unnamed` made."""
    return path.match(_PATTERN) and path.resolve().parent == user_folder("data").resolve()


def closed_unnamed_projects() -> list[Path]:
    """The unnamed files that no running instance holds, the newest first."""
    saved_at = {}
    for path in user_folder("data").resolve().glob(_PATTERN):
        with suppress(ProjectInUse, OSError, sqlite3.Error):
            ProjectLock(path).release()
            saved_at[path] = path.stat().st_mtime_ns
    return sorted(saved_at, key=saved_at.__getitem__, reverse=True)
