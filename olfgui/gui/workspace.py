"""The open project. The tabs meet here and nowhere else."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import Edits
from olfgui.model.panel.storage import load_accepted_problems
from olfgui.model.phrases import counted
from olfgui.model.project import History, Project


class Workspace(QObject):
    changed = Signal()
    edited = Signal()
    """The change was the user's own, and not a result arriving."""
    word_requested = Signal(str)
    """A tab sends the user to the Odor network, to look at this word of the current dataset."""

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.edited.connect(self.changed)
        self.history = History()
        self.untouched = True
        """True until the first edit after `reset`."""

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def dataset(self) -> Dataset | None:
        project = self.project
        return None if project.current is None else project.datasets[project.current]

    def accepted_problems(self, key: str | None = None) -> frozenset[int]:
        """Of the dataset under `key`, or else of the current one."""
        return load_accepted_problems(self.project, key or self.project.current or "")

    def problem_warning(self, key: str | None = None) -> str:
        """For every tab to show beside its answer. Empty if no problem is open."""
        dataset = self.project.datasets[key] if key else self.dataset
        outcomes = corrections.outcomes(dataset, self.accepted_problems(key)) if dataset else []
        if count := outcomes.count(corrections.OPEN):
            return f"This file has {counted(count, 'open problem')}, which can change every result."
        return ""

    def reset(self, project: Project) -> None:
        self.history, self.untouched = History(project), True
        self.edited.emit()

    def edit(self, project: Project, label: str, merge_key: Hashable = None) -> None:
        """`label` completes "Undo …". Consecutive edits with one `merge_key` are undone as one."""
        if project is not self.project:
            self.history.apply(project, label, merge_key)
            self.untouched = False
            self.edited.emit()

    def add_dataset(self, dataset: Dataset) -> None:
        self.edit(self.project.with_dataset(dataset), f"opening {dataset.name}")

    def edit_dataset(self, edits: Edits, label: str) -> None:
        """Give the current dataset other corrections and exclusions."""
        assert self.dataset is not None
        edited = replace(self.dataset, edits=edits)
        self.edit(self.project.with_dataset(edited, self.project.current), label)

    def keep_result(self, change: Callable[[Project], Project]) -> None:
        """Store what was computed. It is saved, but is not a step to undo."""
        self.history.amend(change)
        self.changed.emit()

    def undo(self) -> None:
        self.history.undo()
        self.edited.emit()

    def redo(self) -> None:
        self.history.redo()
        self.edited.emit()
