"""Runs cut by the clock from a stream of text lines. The lines say nothing of phases."""

import time
from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from statistics import median
from threading import Event
from typing import Literal

import numpy as np

from olfgui.model.enose.plan import Plan
from olfgui.model.enose.runs import PEN3_SENSORS, Method, Run, RunInfo
from olfgui.model.enose.sources import TICK, Update, Updates, phase_at
from olfgui.model.enose.sources.lines import LineReader, Reading, parse_columns
from olfgui.model.enose.sources.port import Port
from olfgui.model.errors import InputError

Values = Literal["ratio", "resistance", "conductance"]
MOST_MISSING = 0.2
"""The share of a measurement that gaps may take before it counts as interrupted."""


@dataclass(frozen=True)
class Stream:
    address: str
    baud: int = 9600
    columns: str = ""
    values: Values = "ratio"
    start: str = ""
    stop: str = ""
    cycles: int | None = None
    """So many, come what may. Otherwise the queue is followed until a run is interrupted."""
    silence: float = 3.0
    """The fewest seconds without a reading that make a gap."""

    def __call__(self, plan: Plan, stop: Event) -> Updates:
        columns = parse_columns(self.columns)
        with Port(self.address, self.baud, self.start, self.stop) as port:
            cutter = _Cutter(self, port, columns, plan.method)
            for place in count() if self.cycles is None else range(self.cycles):
                if stop.is_set() or plan.next() is None:
                    return
                for update in cutter.cycle(port.opened + place * plan.method.cycle, plan, stop):
                    yield update
                finished = update.run and update.run.state == "finished"
                if not (finished or self.cycles or stop.is_set()):
                    raise InputError(
                        f"{self.address}: too few readings came, so the queue has stopped. "
                        + " ".join(update.notices)
                    )


class _Cutter:
    def __init__(self, stream: Stream, port: Port, columns: tuple[int, ...], method: Method):
        self._stream, self._port, self._method = stream, port, method
        self._reader = LineReader(columns, port.opened, method.interval)
        numbered = tuple(f"S{number + 1}" for number in range(len(columns)))
        self._sensors = PEN3_SENSORS if len(columns) in (0, len(PEN3_SENSORS)) else numbered
        self._waiting: deque[Reading | float] = deque()
        """Readings, and the times of breaks."""
        self._spacings: deque[float] = deque(maxlen=9)
        self._last_reading, self._last_garbled = port.opened, 0.0
        self._broken = False
        self._garbled = 0
        self._baseline: np.ndarray | None = None

    def cycle(self, begun: float, plan: Plan, stop: Event) -> Updates:
        method = self._method
        self._start, end = begun + method.lead, begun + method.cycle
        self._rows, self._count = np.empty((256, 1 + len(self._sensors))), 0
        self._gaps: list[tuple[float, float]] = []
        self._zeros: list[list[float]] = []
        self._garbled_in_run = 0
        info: RunInfo | None = None
        while True:
            if stopping := stop.wait(min(TICK, max(end - time.monotonic(), 0))):
                self._port.close()
            now = time.monotonic()
            over = now >= end
            self._gather(None if stopping or over else now)
            self._use(until=end)
            if info is None and now >= self._start:
                info = self._described(plan, now)
            if over and self._is_away(end):
                self._note_gap(end)
            run = self._run(info, finished=over and not self._is_away(end))
            yield Update(
                *phase_at(method, now - begun),
                run,
                ended=over and run is not None,
                notices=self._notices(now),
                raw_lines=tuple(self._reader.recent),
                garbled=self._garbled,
            )
            if over or stopping:
                return

    def _described(self, plan: Plan, now: float) -> RunInfo:
        """Asked for as late as can be, so that the queue can be mended during the flush."""
        if (info := plan.next()) is None:
            raise InputError("The queue was emptied, so the recording has stopped.")
        started = datetime.now() - timedelta(seconds=now - self._start)
        return replace(info, started=started, sensors=self._sensors, origin=self._stream.address)

    def _gather(self, now: float | None) -> None:
        for _ in range(len(self._port.chunks)):  # A flood must not keep the readings from the disk.
            at, chunk = self._port.chunks.popleft()
            self._waiting += self._reader.feed(at, chunk)
            if chunk is None:
                self._waiting.append(at)
        self._waiting += self._reader.release(now)

    def _use(self, until: float) -> None:
        while self._waiting:
            event = self._waiting[0]
            if (event if isinstance(event, float) else event[0]) > until:
                return
            self._waiting.popleft()
            if isinstance(event, float):
                self._broken = True
            elif event[1] is None:
                self._garbled += 1
                self._garbled_in_run += event[0] >= self._start
                self._last_garbled = event[0]
            else:
                self._add(event[0], event[1])

    def _add(self, at: float, values: list[float]) -> None:
        if at > self._start and self._is_away(at):
            self._note_gap(at)
        self._spacings.append(at - self._last_reading)
        self._last_reading, self._broken = at, False
        if at < self._start and self._method.lead:  # With none, no reading falls between runs.
            if 0 < self._start - self._method.presampling - at <= self._method.zero:
                self._zeros.append(values)
            return
        if not self._count and (self._zeros or self._baseline is None or self._method.lead):
            self._baseline = np.median(self._zeros or [values], axis=0)
        if self._count == len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty_like(self._rows)])
        self._rows[self._count] = max(at - self._start, 0), *self._as_ratios(values)
        self._count += 1

    def _as_ratios(self, values: list[float]) -> list[float]:
        if self._stream.values == "ratio" or self._baseline is None:
            return values
        pairs = zip(values, self._baseline.tolist(), strict=True)
        if self._stream.values == "resistance":
            return [base / value if value else 0.0 for value, base in pairs]
        return [value / base if base else 0.0 for value, base in pairs]

    def _is_away(self, now: float) -> bool:
        silence = now - self._last_reading
        if self._broken or silence <= self._stream.silence:
            return self._broken
        usual = median(self._spacings) if len(self._spacings) > 2 else 0.0
        return silence > 3 * max(usual, self._method.interval)

    def _note_gap(self, until: float) -> None:
        self._gaps.append((max(self._last_reading - self._start, 0), until - self._start))

    def _run(self, info: RunInfo | None, finished: bool) -> Run | None:
        if info is None or not self._count:
            return None
        missing = sum(end - start for start, end in self._gaps) / self._method.measurement
        resistances = self._baseline if self._stream.values == "resistance" else None
        info = replace(
            info,
            gaps=tuple(self._gaps),
            garbled=self._garbled_in_run,
            baselines=() if resistances is None else tuple(resistances.tolist()),
            state="finished" if finished and missing <= MOST_MISSING else "interrupted",
        )
        return Run.of(info, self._rows[: self._count, 0], self._rows[: self._count, 1:])

    def _notices(self, now: float) -> tuple[str, ...]:
        if self._port.trouble:
            return (f"The connection is lost ({self._port.trouble}). Trying again.",)
        if not self._is_away(now):
            return ()
        if self._last_garbled > max(self._last_reading, now - self._stream.silence):
            return ("Lines arrive, but none is a reading. Check the baud rate and the columns.",)
        return (f"The source is silent: no reading for {now - self._last_reading:.0f} s.",)
