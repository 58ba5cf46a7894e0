"""The open project, its undo history, its file and its backups."""

from olfgui.model.project.backups import Backup, list_backups, write_backup
from olfgui.model.project.file import SUFFIX, ProjectFile
from olfgui.model.project.history import History
from olfgui.model.project.project import Project, Record
from olfgui.model.project.unnamed import closed_unnamed_projects, create_unnamed, is_unnamed

__all__ = [
    "SUFFIX",
    "Backup",
    "History",
    "Project",
    "ProjectFile",
    "Record",
    "closed_unnamed_projects",
    "create_unnamed",
    "is_unnamed",
    "list_backups",
    "write_backup",
]
