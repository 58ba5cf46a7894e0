"""Following the folder that WinMuster saves to. It is polled: shares send no reliable events."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from threading import Event

from olfgui.model.enose.dates import Stamp, shown_order
from olfgui.model.enose.nos import Block, read_blocks
from olfgui.model.enose.plan import Plan
from olfgui.model.enose.runs import Run, RunInfo
from olfgui.model.enose.sources import Update, Updates
from olfgui.model.enose.storage import removed_hashes, stored_runs
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed

WAITING = "Waiting for a file"


@dataclass(frozen=True)
class Folder:
    path: Path
    pause: float = 0.4
    settle: float = 1.2
    """Seconds for which a whole file must stay the same, as it may get one more reading."""
    patience: float = 30.0
    """Seconds after which a file is called late, or stuck."""
    resumed: bool = False
    """The following was never stopped, so files that the project lacks count as new."""

    def __call__(self, plan: Plan, stop: Event) -> Updates:
        if not self.path.is_dir():
            raise InputError(f"{self.path}: there is no such folder, or it cannot be reached.")
        follower = _Follower(self, plan)
        while not stop.is_set():
            begun = time.monotonic()
            yield from follower.look(last=False)
            # A slow share, or a very large folder, is asked less often.
            stop.wait(max(self.pause, min(time.monotonic() - begun, 5)))
        yield from follower.look(last=True)


@dataclass
class _Pending:
    """A file that has not been taken yet."""

    old: bool
    """It was there, as it is, when the following began."""
    signature: object = None
    content: object = None
    changed: float = 0.0
    read: float = 0.0
    blocks: list[Block] = field(default_factory=list)
    refusal: str = ""

    @property
    def whole(self) -> bool:
        return bool(self.blocks) and self.blocks[-1].run.state == "finished"


class _Follower:
    def __init__(self, folder: Folder, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        self._taken: dict[Path, object] = {}
        self._pending: dict[Path, _Pending] = {}
        self._stamps: list[Stamp] = []
        self._first_look = not folder.resumed
        self._cycle = plan.method.cycle
        self._last_arrival = time.monotonic()

    def look(self, *, last: bool) -> Updates:
        try:
            found = dict(_nos_files(self._folder.path))
        except OSError as error:
            cause = f"{self._folder.path} cannot be reached: {error.strerror}. Still trying."
            yield Update(WAITING, notices=(cause,))
            return
        self._pending = {
            path: self._examined(path, signature)
            for path, signature in found.items()
            if self._taken.get(path) != signature
        }
        self._first_look = False
        now, ready = time.monotonic(), list[tuple[Block, bool]]()
        for path, file in list(self._pending.items()):
            if file.whole and (last or file.old or now - file.changed >= self._folder.settle):
                self._taken[path] = self._pending.pop(path).signature
                ready += [(block, file.old) for block in file.blocks]
        if ready:
            yield from self._take(ready)
        yield self._state(time.monotonic(), last)

    def _examined(self, path: Path, signature: object) -> _Pending:
        file, now = self._pending.get(path) or _Pending(self._first_look), time.monotonic()
        # Size and date are not enough: a copy can fill a file without changing either.
        resting = min(now - file.changed, self._folder.patience * 10) / 10
        if signature == file.signature and now - file.read < resting and not file.whole:
            return file
        try:
            file.blocks, file.refusal = read_blocks(path), ""
        except InputError as error:
            file.blocks, file.refusal = [], str(error)
        content = signature, [block.run.content_hash for block in file.blocks]
        if content != file.content:
            file.old &= file.content is None
            file.signature, file.content, file.changed = signature, content, now
        file.read = now
        return file

    def _take(self, ready: list[tuple[Block, bool]]) -> Updates:
        self._stamps += [block.stamp for block, _ in ready if block.stamp]
        order, project = shown_order(self._stamps), self._plan.latest
        stored = stored_runs(project)
        hashes = {run.content_hash for run in stored} | removed_hashes(project)
        openings = {_opening(run, run.firsts) for run in stored}
        runs = [(block.dated(order), old) for block, old in ready]
        for run, old in sorted(runs, key=lambda each: each[0].started or datetime.max):
            if run.content_hash in hashes or run.state != "finished":
                continue
            opening = _opening(run, tuple(run.ratios[0].tolist()))
            fresh = not old and opening not in openings
            hashes.add(run.content_hash)
            openings.add(opening)
            self._cycle = run.method.cycle
            if fresh:
                self._last_arrival = time.monotonic()
            named = self._named(run) if fresh else run
            yield Update(WAITING, run=named, ended=True, from_file=True)

    def _named(self, run: Run) -> Run:
        """A file holds no sample name, so a new one takes the next in the queue."""
        run = replace(run, operator=self._plan.operator)
        if (info := self._plan.next()) is None:
            return run
        return replace(
            run,
            sample=info.sample,
            replicate=info.replicate,
            kind=info.kind,
            notes=f"{info.notes}\n{run.notes}".strip(),
            queued_as=info.queued_as,
        )

    def _state(self, now: float, last: bool) -> Update:
        patience = self._folder.patience
        stuck = {
            path: file
            for path, file in self._pending.items()
            if last or now - file.changed > patience
        }
        notices = [file.refusal for file in stuck.values() if file.refusal][:2]
        if cut := [path.name for path, file in stuck.items() if not file.refusal]:
            why = "Incomplete" if last else "Incomplete and no longer growing"
            notices.append(f"{why}, so not taken: {listed(cut, 4)}.")
        growing = [
            f for path, f in self._pending.items() if f.blocks and not f.old and path not in stuck
        ]
        if growing:
            run = max(growing, key=lambda file: file.changed).blocks[-1].run
            left = max(run.method.measurement - float(run.times[-1]), 0)
            return Update("Measurement", left, run, from_file=True, notices=tuple(notices))
        waited = now - self._last_arrival
        late = waited > self._cycle + patience
        if late and (not self._plan.entries or self._plan.next()):
            notices.append(
                f"The next file is late: none for {waited / 60:.1f} min, and a cycle takes "
                f"{self._cycle / 60:.1f} min. Has WinMuster stopped?"
            )
        left_to_wait = self._cycle - waited if waited < self._cycle else None
        return Update(WAITING, left_to_wait, notices=tuple(notices))


def _opening(run: RunInfo, firsts: tuple[float, ...]) -> object:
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
