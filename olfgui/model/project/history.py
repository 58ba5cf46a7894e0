"""Undo and redo. A step holds only what it changed, so its cost does not grow with the project."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

from olfgui.model.data.dataset import Dataset
from olfgui.model.project.project import Project, Record, RecordKey, dataset_key, differences

type RecordChanges = dict[RecordKey, Record | None]
"""None removes a record."""


class History:
    """The current project, and the edits that can be undone and redone."""

    def __init__(self, project: Project | None = None) -> None:
        self._project = Project() if project is None else project
        self._undo: list[_Step] = []  # In both, the last step starts from the current project.
        self._redo: list[_Step] = []
        self._merge_key: Hashable = None
        self._dataset_keys = set(self._project.datasets)  # Of every state so far.

    @property
    def project(self) -> Project:
        return self._project

    @property
    def undo_label(self) -> str | None:
        """The step that `undo` would take back, or None if there is none."""
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    def apply(self, project: Project, label: str, merge_key: Hashable = None) -> Project:
        """Make an edit. Consecutive edits with the same `merge_key` are undone as one."""
        if project is not self._project:
            before = self._project
            if merge_key is not None and merge_key == self._merge_key:
                before = self._undo.pop().taken_from(before)
            self._undo.append(_Step.between(project, before, label))
            self._redo.clear()
            self._project, self._merge_key = project, merge_key
            self._dataset_keys.update(project.datasets)
        return project

    def undo(self) -> Project:
        return self._move(self._undo, self._redo)

    def redo(self) -> Project:
        return self._move(self._redo, self._undo)

    def amend(self, change: Callable[[Project], Project]) -> Project:
        """Make a change that is no edit, such as a result arriving, in every state.

        States without the dataset that the change is about stay as they are. A result thus
        outlives the settings it came from, and has to say what it was computed from.

        A change that only calls `with_record(s)` and `without_record(s)` is made once. One that
        looks at the project has to be made on each state, so keep that for rare occasions.
        """
        try:
            changes = cast(_WriteOnlyProject, change(cast(Project, _WriteOnlyProject()))).changes
        except AttributeError, TypeError:
            self._amend_each_state(change)
        else:
            self._amend_records(changes)
        return self._project

    def _move(self, ahead: list[_Step], behind: list[_Step]) -> Project:
        self._merge_key = None
        if ahead:
            step, left = ahead.pop(), self._project
            self._project = step.taken_from(left)
            behind.append(_Step.between(self._project, left, step.label))
        return self._project

    def _amend_records(self, changes: RecordChanges) -> None:
        for steps in (self._undo, self._redo):
            datasets = self._project.datasets
            for step in reversed(steps):
                step.keep_changes(changes, datasets)
                datasets = step.datasets
        absent = self._dataset_keys - self._project.datasets.keys()
        present = {key: each for key, each in changes.items() if dataset_key(key) not in absent}
        self._project = _with_changes(self._project, present)

    def _amend_each_state(self, change: Callable[[Project], Project]) -> None:
        def amended(state: Project) -> Project:
            absent = self._dataset_keys - state.datasets.keys()
            try:
                return change(state).without_records_of(absent)
            except KeyError as error:
                if error.args and error.args[0] in absent:
                    return state
                raise

        def amended_steps(steps: list[_Step]) -> list[_Step]:
            state, start, new_steps = self._project, project, []
            for step in reversed(steps):
                state = step.taken_from(state)
                end = amended(state)
                new_steps.append(_Step.between(start, end, step.label))
                start = end
            return new_steps[::-1]

        project = amended(self._project)
        self._undo, self._redo = amended_steps(self._undo), amended_steps(self._redo)
        self._project = project
        self._dataset_keys.update(project.datasets)


@dataclass
class _Step:
    """The way from one state of the project to the next. The fields describe where it ends."""

    label: str
    datasets: Mapping[str, Dataset]
    current: str | None
    records: RecordChanges
    order: tuple[RecordKey, ...]
    """Of the records, if applying `records` would not give it."""
    end: weakref.ref[Project] | None
    """The state itself, while something else holds it and no result has changed it."""

    @staticmethod
    def between(start: Project, end: Project, label: str) -> _Step:
        changes, order = differences(start.records, end.records), tuple(end.records)
        if tuple(_with_changes(start, changes).records) == order:
            order = ()
        return _Step(label, end.datasets, end.current, changes, order, weakref.ref(end))

    def taken_from(self, start: Project) -> Project:
        if self.end and (end := self.end()):
            return end
        records = _with_changes(start, self.records).records
        if self.order:
            records = {**{key: records[key] for key in self.order if key in records}, **records}
        removed = start.datasets.keys() - self.datasets.keys()
        return Project(self.datasets, self.current, records).without_records_of(removed)

    def keep_changes(self, changes: RecordChanges, start_datasets: Mapping[str, Dataset]) -> None:
        """Make the step leave these changes in place, and bring them along with their dataset."""
        self.end = None
        for key in self.records.keys() & changes.keys():
            del self.records[key]
        if self.datasets is not start_datasets and (
            added := self.datasets.keys() - start_datasets.keys()
        ):
            self.records |= {k: record for k, record in changes.items() if dataset_key(k) in added}


@dataclass(frozen=True)
class _WriteOnlyProject:
    """Notes what a change stores and removes. A change that reads a project fails on it."""

    changes: RecordChanges = field(default_factory=dict)

    def with_record(self, kind: str, name: str, record: Record) -> _WriteOnlyProject:
        return self.with_records({(kind, name): record})

    def with_records(self, records: Mapping[RecordKey, Record | None]) -> _WriteOnlyProject:
        return _WriteOnlyProject({**self.changes, **records})

    def without_record(self, kind: str, name: str) -> _WriteOnlyProject:
        return self.without_records([(kind, name)])

    def without_records(self, keys: Iterable[RecordKey]) -> _WriteOnlyProject:
        return self.with_records(dict.fromkeys(keys))


def _with_changes(project: Project, changes: RecordChanges) -> Project:
    project = project.with_records({key: record for key, record in changes.items() if record})
    removed = [key for key, record in changes.items() if record is None]
    return project.without_records(removed) if removed else project
