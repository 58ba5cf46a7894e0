"""The open project, its undo history and its file."""

from olfgui.model.project.file import SUFFIX, ProjectFile
from olfgui.model.project.history import History
from olfgui.model.project.project import Project, Record
from olfgui.model.project.unnamed import create_unnamed, is_unnamed, left_behind

__all__ = [
    "SUFFIX",
    "History",
    "Project",
    "ProjectFile",
    "Record",
    "create_unnamed",
    "is_unnamed",
    "left_behind",
]
