"""Writing files for the user. Exports take turns, and only the user's Cancel stops one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from olfgui.gui.framework.responsiveness import workers_paused
from olfgui.gui.framework.tasks import Task, Work, workers
from olfgui.model.errors import InputError
from olfgui.model.files import check_output
from olfgui.model.phrases import listed
from olfgui.model.progress import Cancelled, Progress

type ExportSteps = Generator[Work, Any]
"""Runs on the window's thread. What it yields runs on a worker, and the result is sent back.

The last work that it yields writes the files, and no earlier one does.
"""


class Exporter:
    """Hands a widget's exports to its window. They go on if the widget is closed."""

    def __init__(self, owner: QObject, activity: str) -> None:
        self._owner, self._activity = owner, activity

    def save(
        self, write: Work, *paths: Path, then: Callable[[Any], object] = lambda _: None
    ) -> None:
        """`write` makes the `paths`, in one folder, on a worker. `then` gets what it returns."""

        def steps() -> ExportSteps:
            then((yield write))

        self.save_in_steps(steps(), *paths)

    def save_in_steps(self, steps: ExportSteps, *paths: Path) -> None:
        """For an export that needs the window's thread in between, as for drawing plots."""
        window = self._owner
        while parent := window.parent():
            window = parent
        queue = window.findChild(ExportQueue) or ExportQueue(window)
        queue.add(_Export(self._activity, paths, steps))


@dataclass(eq=False)
class _Export:
    activity: str
    paths: Sequence[Path]
    steps: ExportSteps
    cancelled: bool = False


class ExportQueue(QObject):
    """A window's exports, one at a time, so that of two with one name the later stays."""

    saved = Signal(str)
    cancelled = Signal(str)
    """Both carry a sentence for the user. Errors go to `workers().failed`."""
    emptied = Signal(bool)
    """With whether every export since the queue was last empty was saved."""

    def __init__(self, window: QObject) -> None:
        super().__init__(window)
        self._exports: deque[_Export] = deque()
        self._lost: list[_Export] = []
        self._outcome: object = None
        """What the last work returned or raised. A task would drop that of cancelled work."""
        self._task = Task(self, "", lambda _: None)
        self._task.stopped.connect(self._cancel_all)
        self._task.ended.connect(self._advance)

    @property
    def busy(self) -> bool:
        return bool(self._exports)

    @property
    def file_names(self) -> str:
        return _file_names(self._exports)

    def add(self, export: _Export) -> None:
        self._exports.append(export)
        if len(self._exports) == 1:
            self._begin()

    def _begin(self) -> None:
        export = self._exports[0]

        def check(progress: Progress) -> None:
            for path in export.paths:
                check_output(path)

        self._task.activity = export.activity
        self._start(check)

    def _start(self, work: Work) -> None:
        def run(progress: Progress) -> None:
            try:
                self._outcome = work(progress)
            except Exception as error:
                self._outcome = error

        self._task.start(run)

    @Slot()
    def _cancel_all(self) -> None:
        for export in self._exports:
            export.cancelled = True

    @Slot()
    def _advance(self) -> None:
        export = self._exports[0]
        try:
            self._start(self._next_work(export))
        except StopIteration:
            self.saved.emit(f"Saved {_file_names([export])} in {export.paths[0].parent}")
            self._end(saved=True)
        except Cancelled:
            self._end(saved=False)
        except Exception as error:
            export.cancelled = False
            workers().failed.emit(error)
            self._end(saved=False)

    def _next_work(self, export: _Export) -> Work:
        outcome, self._outcome = self._outcome, None
        if isinstance(outcome, Exception):
            raise outcome
        with workers_paused():
            work = export.steps.send(outcome)
        if export.cancelled:
            raise Cancelled
        return work

    def _end(self, *, saved: bool) -> None:
        ended = self._exports.popleft()
        cancelled = [ended] if ended.cancelled and not saved else []
        while self._exports and self._exports[0].cancelled:
            cancelled.append(self._exports.popleft())
        if cancelled:
            self.cancelled.emit(f"Cancelled, and not saved: {_file_names(cancelled)}.")
        self._lost += cancelled if saved or ended.cancelled else [ended, *cancelled]
        if self._exports:
            self._begin()
            return
        lost, self._lost = self._lost, []
        if lost and saved and not cancelled:  # Other messages may have taken the place of theirs.
            workers().failed.emit(InputError(f"Not saved: {_file_names(lost)}."))
        self.emptied.emit(not lost)


def _file_names(exports: Iterable[_Export]) -> str:
    return listed([path.name for export in exports for path in export.paths])
