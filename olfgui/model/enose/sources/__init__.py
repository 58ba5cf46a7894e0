"""Where readings come from. A source is a generator of `Update`s that ends when told to stop."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Event

from olfgui.model.enose.plan import Plan
from olfgui.model.enose.runs import Method, Run

TICK = 0.05
"""Seconds between the updates of a source that is measuring."""


@dataclass(frozen=True, eq=False)
class Update:
    phase: str
    seconds_left: float | None = None
    run: Run | None = None
    """With its readings so far."""
    ended: bool = False
    from_file: bool = False
    """The readings are on disk already, and the run is kept only once it has ended."""
    notices: tuple[str, ...] = ()
    """What is wrong with the source just now."""
    raw_lines: tuple[str, ...] = ()
    """The latest ones."""
    garbled: int = 0


Updates = Generator[Update]
Source = Callable[[Plan, Event], Updates]
"""It raises InputError if it cannot start or go on."""


def phase_at(method: Method, elapsed: float) -> tuple[str, float]:
    """The phase so many seconds into a cycle, and the seconds that are left of it."""
    ends = {"Flush": method.flush, "Zero": method.flush + method.zero, "Presampling": method.lead}
    for phase, end in ends.items():
        if elapsed < end:
            return phase, end - elapsed
    return "Measurement", max(method.cycle - elapsed, 0.0)
