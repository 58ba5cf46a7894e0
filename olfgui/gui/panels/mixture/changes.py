"""Edits that are worked out in the background, in order, so that none is lost."""

from collections import deque
from dataclasses import replace

from PySide6.QtCore import QObject, Signal, Slot

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture.editing import EditResult, ProjectEdit
from olfgui.model.project import History, Project


class Changes(QObject):
    made = Signal(EditResult)
    refused = Signal(str)

    def __init__(self, owner: QObject, workspace: Workspace) -> None:
        super().__init__(owner)
        self._workspace = workspace
        self._waiting: deque[tuple[str, ProjectEdit, History]] = deque()
        self._task = Task(self, "Working on the palette", self._apply, self._fail)
        self._task.ended.connect(self._start_next)
        self._task.stopped.connect(self._waiting.clear)

    def make(self, label: str, change: ProjectEdit) -> None:
        """`label` completes "Undo …"."""
        self._waiting.append((label, change, self._workspace.history))
        self._start_next()

    @Slot()
    def _start_next(self) -> None:
        while self._waiting and self._waiting[0][2] is not self._workspace.history:
            self._waiting.popleft()  # Another project has been opened.
        if self._waiting and not self._task.busy:
            project, change = self._workspace.project, self._waiting[0][1]
            self._task.start(lambda progress: (project, change(project, progress)))

    def _apply(self, result: tuple[Project, EditResult]) -> None:
        (start, outcome), (label, _, history) = result, self._waiting[0]
        before, after, now = start.records, outcome.project.records, self._workspace.project.records
        touched = {key for key in {*before, *after} if before.get(key) is not after.get(key)}
        kinds = {kind for kind, _ in touched}
        if history is not self._workspace.history or any(
            before.get(key) is not now.get(key) for key in {*before, *now} if key[0] in kinds
        ):
            return  # What it started from has changed meanwhile, so it is worked out again.
        self._waiting.popleft()
        if touched:
            records = {key: record for key, record in now.items() if key not in touched}
            records |= {key: record for key, record in after.items() if key in touched}
            self._workspace.edit(replace(self._workspace.project, records=records), label)
        self.made.emit(outcome)

    def _fail(self, error: Exception) -> None:
        self._waiting.popleft()
        self.refused.emit(explained(error, "That failed, and nothing was changed."))
