"""All that keeps the window quick and safe while workers share its interpreter.

docs/speed.md says what each of these measures gains.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, sleep

from PySide6.QtCore import QObject, QTimer, Slot

from olfgui.model.progress import Progress

# A worker in pure Python gives the interpreter back this often, in seconds. At the default of
# 5 ms a repaint, which calls into Python hundreds of times, takes most of a second.
SWITCH_INTERVAL = 0.0002
LONGEST_PAUSE = 0.15
"""In seconds. A window that is busy for longer may be waiting for the worker itself."""
LONGEST_WAIT_FOR_PAINT = 0.5
"""In seconds. A minimized window is never painted."""
NAP, NAP_INTERVAL = 0.0002, 0.01
WORKER_NICENESS = 8
COLLECTION_INTERVAL_MS = 40
YOUNG_COLLECTIONS_PER_FULL = 500
MOST_OBJECTS_SCANNED = 100_000

_window_idle = threading.Event()
_window_idle.set()
_painted = threading.Event()
_pause_ends = _nap_due = 0.0


@contextmanager
def workers_paused() -> Iterator[None]:
    """While the window paints or takes a result, workers wait at their next progress report.

    A repaint hands the interpreter over hundreds of times. If each time a worker keeps it for the
    length of a library call, a 10 ms repaint takes 100.
    """
    global _pause_ends
    _pause_ends = monotonic() + LONGEST_PAUSE
    _window_idle.clear()
    try:
        yield
    finally:
        _window_idle.set()


def yield_to_window() -> None:
    global _nap_due
    if threading.current_thread() is threading.main_thread():
        return
    if not _window_idle.is_set():
        _window_idle.wait(max(_pause_ends - monotonic(), 0))
    elif monotonic() > _nap_due:
        # Small numpy calls let go of the interpreter and take it back before the window wakes,
        # and Python then never gets round to forcing a switch.
        sleep(NAP)
        _nap_due = monotonic() + NAP_INTERVAL


def after_next_paint[Result](work: Callable[[Progress], Result]) -> Callable[[Progress], Result]:
    """For work that imports libraries, and so holds the interpreter without a progress report."""
    _painted.clear()

    def wait_and_work(progress: Progress) -> Result:
        _painted.wait(LONGEST_WAIT_FOR_PAINT)
        return work(progress)

    return wait_and_work


def note_paint() -> None:
    _painted.set()


def lower_thread_priority() -> None:
    """On Linux, priority belongs to a thread and passes to the threads that it starts."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(WORKER_NICENESS)


class GarbageCollector(QTimer):
    """Collects on the window's thread only: Qt objects crash if a worker destroys them."""

    def __init__(self, owner: QObject, workers_idle: Callable[[], bool]) -> None:
        super().__init__(owner)
        self._young_collections = self._modules = 0
        self._workers_idle = workers_idle
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(COLLECTION_INTERVAL_MS)

    @Slot()
    def _collect(self) -> None:
        if self._young_collections >= YOUNG_COLLECTIONS_PER_FULL and self._workers_idle():
            self._young_collections = 0
            # Scanning a palette of 50,000 materials would stall the window. What is frozen is
            # still freed once nothing refers to it, unless it refers to itself.
            if len(gc.get_objects()) > MOST_OBJECTS_SCANNED:
                gc.freeze()
            gc.collect()
        elif gc.get_count()[0] > gc.get_threshold()[0]:
            self._young_collections += 1
            if self._modules == len(sys.modules):
                gc.collect(1)
            else:
                # A library's objects stay for good, and scanning them would stall the window.
                self._modules = len(sys.modules)
                gc.freeze()
