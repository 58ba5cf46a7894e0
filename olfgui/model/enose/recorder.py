"""Recording: a source's readings go to disk as they come, and its runs to the project."""

import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass, replace

from olfgui.model.enose import health
from olfgui.model.enose.plan import Plan
from olfgui.model.enose.run_log import RunLog
from olfgui.model.enose.runs import Run
from olfgui.model.enose.sources import Source, Update
from olfgui.model.enose.storage import Records
from olfgui.model.errors import InputError
from olfgui.model.project.logbook import Logbook

SECONDS_BETWEEN_WRITES, SECONDS_BETWEEN_CHECKS, SECONDS_UNTIL_STALLED = 0.2, 1.0, 15.0
READINGS_CHECKED = 600


@dataclass(frozen=True, eq=False)
class Ended:
    run_id: str
    records: Records
    """For `with_records`. Empty if the project had the run already."""


class Recorder:
    """It has a thread of its own, which waits for nothing but the source and the disk."""

    def __init__(self, source: Source, plan: Plan, logbook: Logbook) -> None:
        self.plan = plan
        self.update = Update("Starting")
        self.ended: deque[Ended] = deque()
        """For the owner to take, and to put in the project."""
        self.failure: Exception | None = None
        self._source, self._log = source, RunLog(logbook)
        self._stop = threading.Event()
        self._heard = self._checked = time.monotonic()
        self._written = 0.0
        self._live_warnings: list[str] = []
        self._thread = threading.Thread(target=self._record, name="olfgui-recorder", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def warnings(self) -> list[str]:
        """Of the source and of the run in progress."""
        waited = time.monotonic() - self._heard
        stalled = [f"The source or the disk has not answered for {waited:.0f} s."]
        return [
            *stalled * (waited > SECONDS_UNTIL_STALLED),
            *self.update.notices,
            *self._live_warnings,
        ]

    def stop(self) -> None:
        """A run in progress is kept, as interrupted."""
        self._stop.set()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _record(self) -> None:
        unfinished: Run | None = None
        try:
            with closing(self._source(self.plan, self._stop)) as updates:
                for update in updates:
                    self.update, self._heard = update, time.monotonic()
                    run = update.run
                    if run is not None and not update.from_file:
                        unfinished = run
                        self._write(run, at_once=update.ended)
                    if run is not None and update.ended:
                        self._end(run)
                        unfinished = None
                    self._check(None if update.ended else run)
        except Exception as error:
            self.failure = self.failure or error
        if unfinished is not None:
            self._write(unfinished, at_once=True)
            self._end(unfinished)

    def _write(self, run: Run, *, at_once: bool) -> None:
        if self.failure or not (at_once or self._heard - self._written > SECONDS_BETWEEN_WRITES):
            return
        self._written = self._heard
        try:
            self._log.write(run)
        except OSError as error:
            self.failure = InputError(
                f"The recording has stopped, as readings cannot be written beside the project: "
                f"{error.strerror or error}."
            )
            self.stop()

    def _end(self, run: Run) -> None:
        records = self.plan.add(run)
        self.ended.append(Ended(next((name for _, name in records), run.id), records))

    def _check(self, run: Run | None) -> None:
        if run is None:
            self._live_warnings = []
        elif self._heard - self._checked > SECONDS_BETWEEN_CHECKS:
            self._checked, step = self._heard, len(run.times) // READINGS_CHECKED + 1
            thinned = replace(run, times=run.times[::step], ratios=run.ratios[::step])
            self._live_warnings = list(health.summary(thinned).own_warnings)
