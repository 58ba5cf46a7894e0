"""Where readings come from: WinMuster's folder, a replay, the simulator, or a `stream`."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from threading import Event

from olfgui.model.enose.assignment import matched_to_queue
from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.nos import NosBlock, ParsedDate, agreed_date_order, read_nos_blocks
from olfgui.model.enose.recording import (
    TICK,
    ReadingSource,
    RecordingPlan,
    SourceUpdate,
    SourceUpdates,
    phase_at,
)
from olfgui.model.enose.runs import MeasurementMethod, Run, RunInfo
from olfgui.model.enose.simulation import SEASON_START, SimulatedFault, simulated_run
from olfgui.model.enose.storage import (
    MeasureSettings,
    followed_since,
    load_removed_hashes,
    stored_runs,
)
from olfgui.model.enose.stream import StreamSource
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed


def source_for(settings: MeasureSettings, *, resumed: bool = False) -> ReadingSource:
    """Raises InputError if the settings lack the folder, the address or the files."""
    match settings.source:
        case "simulator":
            return SimulatorSource(settings.seed, settings.speed, settings.fault)
        case "folder" if settings.folder:
            return FolderSource(Path(settings.folder), resumed=resumed)
        case "lines" if settings.address:
            texts = settings.start, settings.stop
            return StreamSource(
                settings.address, settings.baud, settings.columns, settings.values, *texts
            )
        case "replay" if settings.replayed:
            return ReplaySource([Path(name) for name in settings.replayed], settings.speed)
    missing = {"folder": "the folder that WinMuster saves to", "lines": "a port or an address"}
    raise InputError(f"First choose {missing.get(settings.source, 'the files to replay')}.")


@dataclass(frozen=True)
class ReplaySource:
    """The runs keep their names and dates, so a replay adds to a project what an import would."""

    paths: Sequence[Path]
    speed: float = 1.0

    def __call__(self, plan: RecordingPlan, stop: Event) -> SourceUpdates:
        for run in read_runs(self.paths):
            measuring = MeasurementMethod(
                flush=0, zero=0, presampling=0, measurement=float(run.times[-1])
            )
            for update in _play(run, measuring, self.speed, stop):
                yield replace(update, from_file=True)
            if stop.is_set():
                return


@dataclass(frozen=True)
class SimulatorSource:
    """Makes up a run for each entry of the queue."""

    seed: int = 0
    speed: float = 1.0
    fault: SimulatedFault | None = None

    def __call__(self, plan: RecordingPlan, stop: Event) -> SourceUpdates:
        method = plan.method
        for index in count():
            if stop.is_set() or (info := plan.next(simulated=True)) is None:
                return
            simulated = simulated_run(
                info.sample,
                info.kind,
                method,
                self.seed,
                started=SEASON_START + timedelta(seconds=index),
                replicate=info.replicate,
                fault=self.fault,
            )
            info = replace(
                info,
                started=datetime.now() + timedelta(seconds=method.lead / self.speed),
                baselines=simulated.baselines,
                state="finished",
                origin=f"simulator, seed {self.seed}",
            )
            yield from _play(
                Run.from_info(info, simulated.times, simulated.ratios), method, self.speed, stop
            )


def _play(run: Run, method: MeasurementMethod, speed: float, stop: Event) -> SourceUpdates:
    """Gives out a run that is known beforehand, by the clock."""
    begun = time.monotonic()
    while (elapsed := (time.monotonic() - begun) * speed) < method.cycle:
        phase, left = phase_at(method, elapsed)
        shown = int(run.times.searchsorted(elapsed - method.lead, "right"))
        part = replace(run, times=run.times[:shown], ratios=run.ratios[:shown], state="interrupted")
        yield SourceUpdate(phase, left, part if shown else None)
        if stop.wait(min(TICK, (method.cycle - elapsed) / speed)):
            return
    yield SourceUpdate("Measurement", 0, run, ended=True)


WAITING = "Waiting for a file"


@dataclass(frozen=True)
class FolderSource:
    """Follows the folder that WinMuster saves to. It polls: shares send no reliable events."""

    path: Path
    pause: float = 0.4
    """Seconds between polls."""
    settle: float = 1.2
    """Seconds for which a whole file must stay the same, as it may get one more reading."""
    patience: float = 30.0
    """Seconds after which a file is called late, or stuck."""
    resumed: bool = False
    """The following was never stopped, so files that the project lacks count as new."""

    def __call__(self, plan: RecordingPlan, stop: Event) -> SourceUpdates:
        if not self.path.is_dir():
            raise InputError(f"{self.path}: there is no such folder, or it cannot be reached.")
        poller = _FolderPoller(self, plan)
        while not stop.is_set():
            begun = time.monotonic()
            yield from poller.poll(last=False)
            # A slow share, or a very large folder, is asked less often.
            stop.wait(max(self.pause, min(time.monotonic() - begun, 5)))
        yield from poller.poll(last=True)


@dataclass
class _PendingFile:
    """A file that has not been imported yet."""

    preexisting: bool
    """It was there, as it is, when the following began."""
    absent_at: datetime
    """When the folder was last seen without it."""
    signature: object = None
    content: object = None
    changed_at: float = 0.0
    read_at: float = 0.0
    blocks: list[NosBlock] = field(default_factory=list)
    error_text: str = ""

    @property
    def complete(self) -> bool:
        return bool(self.blocks) and self.blocks[-1].run.state == "finished"


class _FolderPoller:
    def __init__(self, folder: FolderSource, plan: RecordingPlan) -> None:
        self._folder, self._plan = folder, plan
        self._imported: dict[Path, object] = {}
        self._pending: dict[Path, _PendingFile] = {}
        self._dates: list[ParsedDate] = []
        self._first_poll = not folder.resumed
        self._looked_at = datetime.now()
        if folder.resumed and (since := followed_since(plan.project)):
            starts = [run.started for run in stored_runs(plan.project) if run.queued_as]
            self._looked_at = min(self._looked_at, max([since, *filter(None, starts)]))
        self._cycle = plan.method.cycle
        self._last_arrival = time.monotonic()

    def poll(self, *, last: bool) -> SourceUpdates:
        try:
            found = dict(_nos_files(self._folder.path))
        except OSError as error:
            cause = f"{self._folder.path} cannot be reached: {error.strerror}. Still trying."
            yield SourceUpdate(WAITING, notices=(cause,))
            return
        self._pending = {
            path: self._reread(path, signature)
            for path, signature in found.items()
            if self._imported.get(path) != signature
        }
        self._first_poll, self._looked_at = False, datetime.now()
        now, ready = time.monotonic(), list[tuple[NosBlock, _PendingFile]]()
        for path, file in list(self._pending.items()):
            settled = now - file.changed_at >= self._folder.settle
            if file.complete and (last or file.preexisting or settled):
                self._imported[path] = self._pending.pop(path).signature
                ready += [(block, file) for block in file.blocks]
        if ready:
            yield from self._import(ready)
        yield self._status(time.monotonic(), last)

    def _reread(self, path: Path, signature: object) -> _PendingFile:
        file = self._pending.get(path) or _PendingFile(self._first_poll, self._looked_at)
        now = time.monotonic()
        # Size and date are not enough: a copy can fill a file without changing either.
        reread_after = min(now - file.changed_at, self._folder.patience * 10) / 10
        if signature == file.signature and now - file.read_at < reread_after and not file.complete:
            return file
        try:
            file.blocks, file.error_text = read_nos_blocks(path), ""
        except InputError as error:
            file.blocks, file.error_text = [], str(error)
        content = signature, [block.run.content_hash for block in file.blocks]
        if content != file.content:
            file.preexisting &= file.content is None
            file.signature, file.content, file.changed_at = signature, content, now
        file.read_at = now
        return file

    def _import(self, ready: list[tuple[NosBlock, _PendingFile]]) -> SourceUpdates:
        self._dates += [block.stamp for block, _ in ready if block.stamp]
        order, project = agreed_date_order(self._dates), self._plan.latest
        stored = stored_runs(project)
        hashes = {run.content_hash for run in stored} | load_removed_hashes(project)
        start_keys = {_start_key(run, run.firsts) for run in stored}
        runs = [(block.dated(order), file) for block, file in ready]
        for run, file in sorted(runs, key=lambda each: each[0].started or datetime.max):
            if run.content_hash in hashes or run.state != "finished":
                continue
            start_key = _start_key(run, tuple(run.ratios[0].tolist()))
            is_new = start_key not in start_keys
            hashes.add(run.content_hash)
            start_keys.add(start_key)
            self._cycle = run.method.cycle
            if is_new and not file.preexisting:
                self._last_arrival = time.monotonic()
            named = (
                self._named(run, file.absent_at, preexisting=file.preexisting) if is_new else run
            )
            yield SourceUpdate(WAITING, run=named, ended=True, from_file=True)

    def _named(self, run: Run, absent_at: datetime, *, preexisting: bool) -> Run:
        plan = self._plan
        signed = replace(run, operator=plan.operator)
        matched = matched_to_queue(signed, plan.latest, plan.entries, absent_at)
        # A folder's earlier files raise no questions.
        return run if preexisting and not matched.queued_as else matched

    def _status(self, now: float, last: bool) -> SourceUpdate:
        patience = self._folder.patience
        stuck = {
            path: file
            for path, file in self._pending.items()
            if last or now - file.changed_at > patience
        }
        notices = [file.error_text for file in stuck.values() if file.error_text][:2]
        if cut := [path.name for path, file in stuck.items() if not file.error_text]:
            why = "Incomplete" if last else "Incomplete and no longer growing"
            notices.append(f"{why}, so not taken: {listed(cut, 4)}.")
        growing = [
            f
            for path, f in self._pending.items()
            if f.blocks and not f.preexisting and path not in stuck
        ]
        if growing:
            run = max(growing, key=lambda file: file.changed_at).blocks[-1].run
            left = max(run.method.measurement - float(run.times[-1]), 0)
            return SourceUpdate("Measurement", left, run, from_file=True, notices=tuple(notices))
        waited = now - self._last_arrival
        late = waited > self._cycle + patience
        if late and (not self._plan.entries or self._plan.next()):
            notices.append(
                f"The next file is late: none for {waited / 60:.1f} min, and a cycle takes "
                f"{self._cycle / 60:.1f} min. Has WinMuster stopped?"
            )
        left_to_wait = self._cycle - waited if waited < self._cycle else None
        return SourceUpdate(WAITING, left_to_wait, notices=tuple(notices))


def _start_key(run: RunInfo, firsts: tuple[float, ...]) -> object:
    """The same for a longer or shorter copy of a run."""
    return run.started and run.started.time(), firsts


def _nos_files(folder: Path) -> Iterator[tuple[Path, object]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~$")):
                continue
            with suppress(OSError):  # Renamed meanwhile, or not ours to see.
                if entry.is_dir(follow_symlinks=False):
                    yield from _nos_files(Path(entry.path))
                elif entry.name.lower().endswith(".nos") and entry.is_file():
                    status = entry.stat()
                    yield Path(entry.path), (status.st_size, status.st_mtime_ns)
