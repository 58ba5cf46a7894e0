"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and what is being done. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def silent(fraction: float, activity: str) -> None:
    """The progress callback of a caller who does not want reports."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Report one stage's 0 to 1 as `start` to `end` of the whole."""
    return lambda fraction, activity: progress(start + fraction * (end - start), activity)
