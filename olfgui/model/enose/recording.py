"""Recording: a source's readings go to disk as they come, and its runs to the project."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event

from olfgui.model.enose.health import run_summary
from olfgui.model.enose.runs import MeasurementMethod, Run, RunInfo
from olfgui.model.enose.storage import (
    QueueEntry,
    Records,
    RunLog,
    load_queue,
    new_run_records,
    pending_entries,
    run_ids_in,
    stored_runs,
)
from olfgui.model.errors import InputError
from olfgui.model.project import Project
from olfgui.model.project.logbook import Logbook


class RecordingPlan:
    """What a recording's thread knows of the project. Its owner keeps `project` up to date."""

    def __init__(
        self,
        project: Project,
        method: MeasurementMethod,
        operator: str = "",
        entries: Sequence[QueueEntry] | None = None,
    ) -> None:
        """Without `entries` it follows the project's queue, which may change meanwhile."""
        self.project, self.method, self.operator = project, method, operator
        self._entries = entries
        self._unsaved: Records = {}

    @property
    def latest(self) -> Project:
        """With the runs that are still on their way to the project."""
        project = self.project
        self._unsaved = {k: new for k, new in self._unsaved.items() if k not in project.records}
        return project.with_records(self._unsaved)

    @property
    def entries(self) -> Sequence[QueueEntry]:
        return load_queue(self.project) if self._entries is None else self._entries

    def next(self, *, simulated: bool = False) -> RunInfo | None:
        """The run to make now. It counts as interrupted until its source says otherwise."""
        project = self.latest
        runs = stored_runs(project)
        if not (pending := pending_entries(project, self.entries)):
            return None
        entry = pending[0]
        earlier = (run for run in runs if (run.sample, run.simulated) == (entry.sample, simulated))
        replicate = 1 + max((run.replicate for run in earlier), default=0)
        return RunInfo(
            name=f"{entry.sample} #{replicate}",
            sample=entry.sample,
            replicate=replicate,
            kind=entry.kind,
            method=self.method,
            operator=self.operator,
            notes=entry.notes,
            queued_as=entry.id,
            state="interrupted",
            simulated=simulated,
        )

    def add(self, run: Run) -> Records:
        records = new_run_records(self.latest, [run])
        self._unsaved |= records
        return records


TICK = 0.05
"""Seconds between the updates of a source that is measuring."""


@dataclass(frozen=True, eq=False)
class SourceUpdate:
    """A source's state at one moment."""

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


type SourceUpdates = Generator[SourceUpdate]
type ReadingSource = Callable[[RecordingPlan, Event], SourceUpdates]
"""Gives updates until the event is set. It raises InputError if it cannot start or go on."""


def phase_at(method: MeasurementMethod, elapsed: float) -> tuple[str, float]:
    """The phase so many seconds into a cycle, and the seconds that are left of it."""
    ends = {"Flush": method.flush, "Zero": method.flush + method.zero, "Presampling": method.lead}
    for phase, end in ends.items():
        if elapsed < end:
            return phase, end - elapsed
    return "Measurement", max(method.cycle - elapsed, 0.0)


SECONDS_BETWEEN_WRITES, SECONDS_BETWEEN_CHECKS, SECONDS_UNTIL_STALLED = 0.2, 1.0, 15.0
READINGS_CHECKED = 600


@dataclass(frozen=True, eq=False)
class EndedRun:
    run_id: str
    records: Records
    """Empty if the project had the run already."""


class Recorder:
    """It has a thread of its own, which waits for nothing but the source and the disk."""

    def __init__(self, source: ReadingSource, plan: RecordingPlan, logbook: Logbook) -> None:
        self.plan = plan
        self.update = SourceUpdate("Starting")
        self.ended: deque[EndedRun] = deque()
        """For the owner to take, and to put in the project."""
        self.failure: Exception | None = None
        self._source, self._log = source, RunLog(logbook)
        self._stop = threading.Event()
        self._updated_at = self._checked_at = time.monotonic()
        self._written_at = 0.0
        self._live_warnings: list[str] = []
        self._thread = threading.Thread(target=self._record, name="olfgui-recorder", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def warnings(self) -> list[str]:
        """Of the source and of the run in progress."""
        waited = time.monotonic() - self._updated_at
        warnings = [*self.update.notices, *self._live_warnings]
        if waited > SECONDS_UNTIL_STALLED:
            warnings.insert(0, f"The source or the disk has not answered for {waited:.0f} s.")
        return warnings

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
                    self.update, self._updated_at = update, time.monotonic()
                    run = update.run
                    if run is not None and not update.from_file:
                        unfinished = run
                        self._write_log(run, at_once=update.ended)
                    if run is not None and update.ended:
                        self._end_run(run)
                        unfinished = None
                    self._check_health(None if update.ended else run)
        except Exception as error:
            self.failure = self.failure or error
        if unfinished is not None:
            self._write_log(unfinished, at_once=True)
            self._end_run(unfinished)

    def _write_log(self, run: Run, *, at_once: bool) -> None:
        due = at_once or self._updated_at - self._written_at > SECONDS_BETWEEN_WRITES
        if self.failure or not due:
            return
        self._written_at = self._updated_at
        try:
            self._log.write(run)
        except OSError as error:
            self.failure = InputError(
                f"The recording has stopped, as readings cannot be written beside the project: "
                f"{error.strerror or error}."
            )
            self.stop()

    def _end_run(self, run: Run) -> None:
        records = self.plan.add(run)
        self.ended.append(EndedRun(next(iter(run_ids_in(records)), run.id), records))

    def _check_health(self, run: Run | None) -> None:
        if run is None:
            self._live_warnings = []
        elif self._updated_at - self._checked_at > SECONDS_BETWEEN_CHECKS:
            self._checked_at, step = self._updated_at, len(run.times) // READINGS_CHECKED + 1
            sampled = replace(run, times=run.times[::step], ratios=run.ratios[::step])
            self._live_warnings = list(run_summary(sampled).own_warnings)
