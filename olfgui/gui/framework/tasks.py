"""Background work. This is the only part of the window that knows about threads."""

import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from olfgui.gui.framework import responsiveness
from olfgui.model.errors import InputError
from olfgui.model.progress import Cancelled, Progress
from olfgui.model.stats.parallel import limit_library_threads

Work = Callable[[Progress], Any]
"""Returns a result, or is a generator of results that each replace the one before."""


@dataclass(eq=False)
class _Job:
    task: Task
    work: Work
    cancelled: bool = False
    fraction: float = 0.0
    activity: str = ""
    thread: threading.Thread = field(init=False)

    def report(self, fraction: float, activity: str) -> None:
        responsiveness.yield_to_window()
        if self.cancelled:
            raise Cancelled
        self.fraction, self.activity = fraction, activity


class Task(QObject):
    """One kind of work for one owner. The newest request wins, and a stale result never shows.

    The callbacks run on the window's thread. Errors go to the window's message bar unless there
    is an `on_error`. Work with no `activity` is not shown in the status bar, and Cancel spares it.
    """

    stopped = Signal()
    """The user cancelled it."""
    ended = Signal()
    """It is no longer busy, for whatever reason."""

    def __init__(
        self,
        owner: QObject,
        activity: str,
        on_result: Callable[[Any], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        super().__init__(owner)
        self.activity = activity
        self.on_result = on_result
        self.on_error = on_error
        self._running: _Job | None = None
        self._waiting: _Job | None = None

    @property
    def busy(self) -> bool:
        return self._waiting is not None or not (self._running is None or self._running.cancelled)

    def start(self, work: Work) -> None:
        self.cancel()
        # Waiting for the cancelled job keeps a dragged slider from piling up threads.
        self._waiting = _Job(self, work, activity=self.activity)
        if self._running is None:
            self._start_waiting()

    def cancel(self) -> None:
        self._waiting = None
        if self._running is not None:
            self._running.cancelled = True

    def wait(self) -> None:
        """Cancel, and block until the worker has let go. For the moments before a file closes."""
        self.cancel()
        if self._running is not None:
            self._running.thread.join()

    def _start_waiting(self) -> None:
        self._running, self._waiting = self._waiting, None
        if self._running is not None:
            workers().launch(self._running)


class Workers(QObject):
    """All running jobs of the program."""

    failed = Signal(Exception)
    busy_changed = Signal()
    _posted = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[_Job] = []
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._jobs

    def status(self) -> tuple[float, str] | None:
        """The progress and activity of the newest work that the user may cancel."""
        shown = [job for job in self._jobs if job.task.activity and job.task.busy]
        return (shown[-1].fraction, shown[-1].activity) if shown else None

    def launch(self, job: _Job) -> None:
        job.thread = threading.Thread(target=self._run, args=[job], name="olfgui-task", daemon=True)
        self._jobs.append(job)
        job.thread.start()
        self.busy_changed.emit()

    def cancel_shown(self) -> None:
        for task in [job.task for job in self._jobs if job.task.activity and job.task.busy]:
            task.cancel()
            task.stopped.emit()
        self.busy_changed.emit()

    def stop(self, patience: float) -> bool:
        """Cancel everything and wait. False if some work, such as a stalled download, goes on."""
        deadline = time.monotonic() + patience
        for job in self._jobs:
            job.task.cancel()
        for job in self._jobs:
            job.thread.join(max(0, deadline - time.monotonic()))
        self._jobs = [job for job in self._jobs if job.thread.is_alive()]
        return self.idle

    def _run(self, job: _Job) -> None:
        responsiveness.lower_thread_priority()
        try:
            outcome = job.work(job.report)
            if isinstance(outcome, Generator):
                with closing(outcome):
                    for partial in outcome:
                        job.report(job.fraction, job.activity)
                        self._posted.emit(job, "result", [partial])
            else:
                self._posted.emit(job, "result", [outcome])
        except Cancelled:
            pass
        except Exception as error:
            self._posted.emit(job, "error", [error])
        finally:
            self._posted.emit(job, "end", [None])

    @Slot(object, object, object)
    def _deliver(self, job: _Job, event: str, boxed: list[Any]) -> None:
        task = job.task
        if job not in self._jobs:  # Stopped with its window.
            return
        if event == "end":
            job.thread.join()
            self._jobs.remove(job)
            task._start_waiting()
            self.busy_changed.emit()
            if not task.busy:
                task.ended.emit()
        elif not job.cancelled:
            handler = task.on_result if event == "result" else task.on_error or self.failed.emit
            with responsiveness.workers_paused():
                handler(boxed[0])


@cache
def workers() -> Workers:
    return Workers()


def explained(error: Exception, otherwise: str) -> str:
    """What to show in place of a result. A fault of the program also goes to the message bar."""
    if isinstance(error, InputError):
        return str(error)
    workers().failed.emit(error)
    return otherwise


def report_uncaught(report: Callable[[BaseException], None]) -> None:
    """Send what nobody caught, on whichever thread, to `report`."""
    sys.excepthook = lambda _kind, error, _trace: report(error)
    threading.excepthook = lambda info: report(info.exc_value or info.exc_type())


def prepare_threads(owner: QObject) -> None:
    sys.setswitchinterval(responsiveness.SWITCH_INTERVAL)
    limit_library_threads()
    responsiveness.GarbageCollector(owner, lambda: workers().idle)
