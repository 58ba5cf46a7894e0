"""Letting the window go first.

A repaint hands the interpreter over hundreds of times. If each time a worker keeps it for the
length of a library call, as in RDKit, a 10 ms repaint takes 100.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

LONGEST_TURN = 0.15
"""In seconds. A window that is busy for longer may be waiting for the worker itself."""

_idle = threading.Event()
_idle.set()
_turn_ends = 0.0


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
    if not _idle.is_set() and threading.current_thread() is not threading.main_thread():
        _idle.wait(max(_turn_ends - monotonic(), 0))
