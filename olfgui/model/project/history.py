"""Undo and redo. Snapshots share whatever a step left alone, so they are cheap to keep."""

from collections.abc import Callable, Hashable

from olfgui.model.project.project import Project


class History:
    def __init__(self, project: Project | None = None) -> None:
        self._snapshots = [Project() if project is None else project]
        self._labels: list[str] = []  # Step i leads from snapshot i to snapshot i + 1.
        self._position = 0
        self._merge_key: Hashable = None

    @property
    def project(self) -> Project:
        return self._snapshots[self._position]

    @property
    def undo_label(self) -> str | None:
        """The step that `undo` would take back, or None if there is none."""
        return self._labels[self._position - 1] if self._position else None

    @property
    def redo_label(self) -> str | None:
        return self._labels[self._position] if self._position < len(self._labels) else None

    def apply(self, project: Project, label: str, merge_key: Hashable = None) -> Project:
        """Make an edit. Consecutive edits with the same `merge_key` are undone as one."""
        if project is not self.project:
            if merge_key is None or merge_key != self._merge_key:
                self._position += 1
            self._snapshots[self._position :] = [project]
            self._labels[self._position - 1 :] = [label]
            self._merge_key = merge_key
        return project

    def undo(self) -> Project:
        return self._move_to(max(self._position - 1, 0))

    def redo(self) -> Project:
        return self._move_to(min(self._position + 1, len(self._labels)))

    def amend(self, change: Callable[[Project], Project]) -> Project:
        """Make a change that is no edit, such as a result arriving, in every snapshot.

        Snapshots without the dataset that the change is about stay as they are. A result thus
        outlives the settings it came from, and has to say what it was computed from.
        """
        known = {key for snapshot in self._snapshots for key in snapshot.datasets}

        def amended(snapshot: Project) -> Project:
            absent = known - snapshot.datasets.keys()
            try:
                return change(snapshot).without_records_of(absent)
            except KeyError as error:
                if error.args and error.args[0] in absent:
                    return snapshot
                raise

        self._snapshots = [amended(snapshot) for snapshot in self._snapshots]
        return self.project

    def _move_to(self, position: int) -> Project:
        self._position = position
        self._merge_key = None
        return self.project
