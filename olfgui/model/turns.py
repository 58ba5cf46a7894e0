"""Letting the window go first.

A repaint hands the interpreter over hundreds of times. If each time a worker keeps it for the
length of a library call, as in RDKit, a 10 ms repaint takes 100.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

LONGEST_TURN = 0.15
"""In seconds. A window that is busy for longer may be waiting for the worker itself."""
NAP, NAP_INTERVAL = 0.0002, 0.01

_idle = threading.Event()
_idle.set()
_turn_ends = _nap_due = 0.0


@contextmanager
def windows_turn() -> Iterator[None]:
    global _turn_ends
    _turn_ends = monotonic() + LONGEST_TURN
    _idle.clear()
    try:
        yield
    finally:
        _idle.set()


def give_way() -> None:
    """For loops that hold the interpreter. It costs nothing where there is no window."""
    global _nap_due
    if not _turn_ends or threading.current_thread() is threading.main_thread():
        return
    if not _idle.is_set():
        _idle.wait(max(_turn_ends - monotonic(), 0))
    elif monotonic() > _nap_due:
        # Small numpy calls let go of the interpreter and take it back before the window wakes,
        # and Python then never gets round to forcing a switch.
        sleep(NAP)
        _nap_due = monotonic() + NAP_INTERVAL
