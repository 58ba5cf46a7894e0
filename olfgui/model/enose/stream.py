"""Runs from a serial port or a TCP address that sends a line of text for each reading."""

import codecs
import os
import re
import socket
import threading
import time
from collections import Counter, deque
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from io import FileIO
from itertools import count
from math import isfinite
from pathlib import Path
from statistics import median
from threading import Event
from typing import Any, Self

import numpy as np
import serial

from olfgui.model.enose.recording import TICK, RecordingPlan, SourceUpdate, SourceUpdates, phase_at
from olfgui.model.enose.runs import PEN3_SENSORS, MeasurementMethod, Run, RunInfo, ValueKind
from olfgui.model.errors import InputError

MAX_MISSING_FRACTION = 0.2
"""The share of a measurement that gaps may take before it counts as interrupted."""


@dataclass(frozen=True)
class StreamSource:
    """Lines of text from a port. They say nothing of phases, so runs are cut by the clock."""

    address: str
    baud: int = 9600
    columns: str = ""
    values: ValueKind = "ratio"
    start: str = ""
    stop: str = ""
    cycles: int | None = None
    """So many, whatever happens. Otherwise the queue is followed until a run is interrupted."""
    silence: float = 3.0
    """The fewest seconds without a reading that make a gap."""

    def __call__(self, plan: RecordingPlan, stop: Event) -> SourceUpdates:
        columns = parse_columns(self.columns)
        with PortReader(self.address, self.baud, self.start, self.stop) as port:
            builder = _RunBuilder(self, port, columns, plan.method)
            for index in count() if self.cycles is None else range(self.cycles):
                if stop.is_set() or plan.next() is None:
                    return
                for update in builder.cycle(port.opened + index * plan.method.cycle, plan, stop):
                    yield update
                finished = update.run and update.run.state == "finished"
                if not (finished or self.cycles or stop.is_set()):
                    raise InputError(
                        f"{self.address}: too few readings came, so the queue has stopped. "
                        + " ".join(update.notices)
                    )


class _RunBuilder:
    """Assigns each reading to the phase, and the run, in which it arrived."""

    def __init__(
        self,
        stream: StreamSource,
        port: PortReader,
        columns: tuple[int, ...],
        method: MeasurementMethod,
    ):
        self._stream, self._port, self._method = stream, port, method
        self._reader = LineReader(columns, port.opened, method.interval)
        numbered = tuple(f"S{number + 1}" for number in range(len(columns)))
        self._sensors = PEN3_SENSORS if len(columns) in (0, len(PEN3_SENSORS)) else numbered
        self._events: deque[Reading | float] = deque()
        """Readings, and the times of breaks."""
        self._spacings: deque[float] = deque(maxlen=9)
        self._last_reading, self._last_garbled = port.opened, 0.0
        self._disconnected = False
        self._garbled = self._renewals = 0
        self._renewed_at = 0.0
        self._baseline: np.ndarray | None = None

    def cycle(self, begun: float, plan: RecordingPlan, stop: Event) -> SourceUpdates:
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
            self._parse_chunks(None if stopping or over else now)
            self._apply_events(until=end)
            if info is None and now >= self._start:
                info = self._next_run_info(plan, now)
            if over and self._is_silent(end):
                self._add_gap(end)
            self._renew_if_quiet(now)
            run = self._run_so_far(info, finished=over and not self._is_silent(end))
            yield SourceUpdate(
                *phase_at(method, now - begun),
                run,
                ended=over and run is not None,
                notices=self._notices(now),
                raw_lines=tuple(self._reader.recent),
                garbled=self._garbled,
            )
            if over or stopping:
                return

    def _next_run_info(self, plan: RecordingPlan, now: float) -> RunInfo:
        """Asked for as late as can be, so that the queue can be corrected during the flush."""
        if (info := plan.next()) is None:
            raise InputError("The queue was emptied, so the recording has stopped.")
        started = datetime.now() - timedelta(seconds=now - self._start)
        return replace(info, started=started, sensors=self._sensors, origin=self._stream.address)

    def _parse_chunks(self, now: float | None) -> None:
        for _ in range(len(self._port.chunks)):  # A flood must not keep the readings from the disk.
            at, chunk = self._port.chunks.popleft()
            self._events += self._reader.feed(at, chunk)
            if chunk is None:
                self._events.append(at)
        self._events += self._reader.release(now)

    def _apply_events(self, until: float) -> None:
        while self._events:
            event = self._events[0]
            if (event if isinstance(event, float) else event[0]) > until:
                return
            self._events.popleft()
            if isinstance(event, float):
                self._disconnected = True
            elif event[1] is None:
                self._garbled += 1
                self._garbled_in_run += event[0] >= self._start
                self._last_garbled = event[0]
            else:
                self._add_reading(event[0], event[1])

    def _add_reading(self, at: float, values: list[float]) -> None:
        if at > self._start and self._is_silent(at):
            self._add_gap(at)
        self._spacings.append(at - self._last_reading)
        self._last_reading, self._disconnected, self._renewals = at, False, 0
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

    def _is_silent(self, now: float) -> bool:
        return self._disconnected or now - self._last_reading > self._longest_pause

    @property
    def _longest_pause(self) -> float:
        usual = median(self._spacings) if len(self._spacings) > 2 else 0.0
        return max(self._stream.silence, 3 * usual, 3 * self._method.interval)

    def _renew_if_quiet(self, now: float) -> None:
        """Each try waits longer, so that a slow device gets its turn."""
        # A device may rest during its flush, and a second start text could restart its cycle.
        expected_from = self._start if self._stream.start else 0.0
        heard = max(self._last_reading, self._last_garbled, self._renewed_at, expected_from)
        if now - heard > self._longest_pause * min(1.5**self._renewals, 5):
            self._renewed_at, self._renewals = now, min(self._renewals + 1, 9)
            self._port.renew()

    def _add_gap(self, until: float) -> None:
        self._gaps.append((max(self._last_reading - self._start, 0), until - self._start))

    def _run_so_far(self, info: RunInfo | None, finished: bool) -> Run | None:
        if info is None or not self._count:
            return None
        missing = sum(end - start for start, end in self._gaps) / self._method.measurement
        resistances = self._baseline if self._stream.values == "resistance" else None
        info = replace(
            info,
            gaps=tuple(self._gaps),
            garbled=self._garbled_in_run,
            baselines=() if resistances is None else tuple(resistances.tolist()),
            state="finished" if finished and missing <= MAX_MISSING_FRACTION else "interrupted",
        )
        return Run.from_info(info, self._rows[: self._count, 0], self._rows[: self._count, 1:])

    def _notices(self, now: float) -> tuple[str, ...]:
        if self._port.error_text:
            return (f"The connection is lost ({self._port.error_text}). Trying again.",)
        if not self._is_silent(now):
            return ()
        if self._last_garbled > max(self._last_reading, now - self._stream.silence):
            return ("Lines arrive, but none is a reading. Check the baud rate and the columns.",)
        return (f"The source is silent: no reading for {now - self._last_reading:.0f} s.",)


MAX_LINE_BYTES, MAX_LINE_FIELDS, LINES_SHOWN = 4096, 256, 200
SOON_AFTER_CONNECTING, FIRST_LINE_WAIT = 0.25, 0.6
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
type Reading = tuple[float, list[float] | None]
"""When it came, and its values, or None for a garbled line."""


def parse_columns(text: str) -> tuple[int, ...]:
    """A list like "2-6, 9" as places counted from 0. Empty for a line of just the ten sensors."""
    indices: list[int] = []
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split():
        span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= MAX_LINE_FIELDS:
            raise InputError(
                f'Columns: "{part}" is not a column from 1 to {MAX_LINE_FIELDS}, '
                "or a span like 2-11."
            )
        indices += range(first - 1, last)
    if len(set(indices)) < len(indices):
        raise InputError(f'Columns: "{text}" names a column twice.')
    return tuple(indices)


def _split_fields(line: str) -> list[str]:
    line = line.strip(" \t;,\x02\x03")
    if "\t" in line or ";" in line:
        return [cell.strip().replace(",", ".") for cell in re.split("[\t;]", line)]
    if "," in line and ("." in line or ", " in line or " " not in line):
        return [cell.strip() for cell in line.split(",")]
    return line.replace(",", ".").split()


class LineReader:
    """Turns bytes into readings. A line that is not plainly a reading is only counted."""

    def __init__(self, columns: tuple[int, ...], opened: float, interval: float) -> None:
        self._columns, self._interval = columns, interval
        self.recent: deque[str] = deque(maxlen=LINES_SHOWN)
        self._widths: deque[int] = deque(maxlen=15)
        self._first_line: tuple[float, list[str]] | None = None
        self._partial_line = b""
        self._connected_at: float | None = opened
        self._last_line_at = opened

    def feed(self, at: float, chunk: bytes | None) -> list[Reading]:
        """Takes what a `PortReader` gives."""
        if not chunk:
            readings = self.release() + ([(at, None)] if self._partial_line.strip() else [])
            self._partial_line, self._connected_at, self._last_line_at = b"", at, at
            return readings
        if (
            self._connected_at
            and not self._partial_line
            and at - self._connected_at > SOON_AFTER_CONNECTING
        ):
            self._connected_at = None  # The line began after a silence, so it is whole.
        *whole, rest = re.split(rb"[\r\n]", self._partial_line + chunk)
        self._partial_line = rest[: MAX_LINE_BYTES + 1]
        lines = [line for line in whole if line.strip()]
        readings = []
        for index, line in enumerate(lines, 1):
            # Lines that come in one piece were sent one after another.
            step = min((at - self._last_line_at) / len(lines), self._interval)
            readings += self._parse_line(at - step * (len(lines) - index), line)
        if lines:
            self._last_line_at = at
        return readings

    def release(self, now: float | None = None) -> list[Reading]:
        """Stop waiting for a second line to compare the first with, or do so if it is time."""
        if self._first_line is None:
            return []
        (at, cells), whole = self._first_line, True
        if now is not None and (self._columns or now - at < FIRST_LINE_WAIT):
            return []
        self._first_line = None
        if all("." in cell for cell in cells[1:]) and not self._columns:
            whole = cells[0] == "1" or "." in cells[0][1:]  # A baseline may be written as 1.
        return [(at, self._values(cells) if whole else None)]

    def _parse_line(self, at: float, line: bytes) -> list[Reading]:
        text = line.decode("latin-1").removeprefix("\xef\xbb\xbf")
        self.recent.append(text[:300].encode("unicode_escape").decode().replace("\\t", "\t"))
        cells = _split_fields(text) if len(line) <= MAX_LINE_BYTES else []
        if self._connected_at is not None:
            # The connection may have been made in the middle of this line.
            self._connected_at = None
            if self._numbers(cells):
                self._first_line = at, cells
                return []
        earlier: list[Reading] = []
        if self._first_line and self._numbers(cells):
            (then, first), self._first_line = self._first_line, None
            earlier = [(then, None if _lacks_start(first, cells) else self._values(first))]
        return [*(earlier or self.release()), (at, self._values(cells))]

    def _numbers(self, cells: list[str]) -> list[float] | None:
        if not self._columns:
            chosen = cells if len(cells) == len(PEN3_SENSORS) else []
        else:
            chosen = [cells[at] for at in self._columns] if len(cells) > max(self._columns) else []
        if not chosen or not all(map(_NUMBER.fullmatch, chosen)):
            return None
        values = [float(cell) for cell in chosen]
        return values if all(map(isfinite, values)) else None

    def _values(self, cells: list[str]) -> list[float] | None:
        """A line with a field more or less than the others would give shifted columns."""
        values = self._numbers(cells)
        if values is None or not self._columns:
            return values
        self._widths.append(len(cells))
        return values if len(cells) == Counter(self._widths).most_common(1)[0][0] else None


def _lacks_start(first: list[str], second: list[str]) -> bool:
    """Whether the first line lacks its start, as in "2.53 …" before "12.61 …"."""
    missing = len(second[0]) - len(first[0])
    if len(first) != len(second) or missing <= 0:
        return len(first) < len(second)
    completed = second[0][:missing] + first[0]
    if not all(map(_NUMBER.fullmatch, (first[0], second[0], completed))):
        return False
    following = float(second[0])
    as_sent, if_cut = (abs(float(text) - following) for text in (first[0], completed))
    return if_cut < as_sent and as_sent > 0.3 * abs(following)


_POLL_SECONDS, _RETRY_SECONDS, _CONNECT_SECONDS = 0.005, 0.5, 5
_PSEUDO_TERMINAL = re.compile(r"/dev/(pts/\d+|ttys\d{3})")
_ADDRESS = re.compile(r"(?:socket://)?([\w.-]+|\[[\da-f:]+\]):(\d{1,9})/?", re.IGNORECASE)


def serial_ports() -> dict[str, str]:
    """This computer's ports, with their descriptions. None is opened."""
    from serial.tools.list_ports import comports

    return {port.device: port.description for port in sorted(comports())}


class PortReader:
    """Reads a serial port or a TCP address, on a thread that does nothing else.

    It reconnects by itself, and writes nothing but `start` and `stop`.
    """

    def __init__(self, address: str, baud: int, start: str, stop: str) -> None:
        self._address, self._baud = address.strip(), baud
        self._start, self._stop = _as_bytes(start), _as_bytes(stop)
        self.chunks: deque[tuple[float, bytes | None]] = deque()
        """By the monotonic clock. None is a break, and b"" the new connection after it."""
        self.error_text = ""
        self._closing, self._renewing = threading.Event(), threading.Event()

    def __enter__(self) -> Self:
        try:
            connection = self._connect()
        except InputError:
            raise
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(f"{self._address}: cannot be opened: {_cause(error)}.") from error
        self.opened = time.monotonic()
        self._thread = threading.Thread(target=self._read, args=[connection], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)  # An attempt to reconnect can take longer, and has nothing to give.

    def renew(self) -> None:
        """Try a new connection to an address. TCP does not tell when the other side is gone."""
        if _ADDRESS.fullmatch(self._address):
            self._renewing.set()

    def _connect(self) -> Any:
        connection = _open(self._address, self._baud)
        if self._start:
            try:
                connection.write(self._start)
            except OSError:
                connection.close()
                raise
        return connection

    def _read(self, connection: Any) -> None:
        while connection is not None:
            connections = [connection]
            try:
                self._read_until_closed(connections)
            except OSError as error:
                self.error_text = _cause(error)
                self.chunks.append((time.monotonic(), None))
            for each in connections:
                with suppress(OSError):
                    each.close()
            connection = self._reconnect()

    def _read_until_closed(self, connections: list[Any]) -> None:
        """A silent connection stays open beside its successor, and the first to speak is kept."""
        closing = False
        self._renewing.clear()
        while not closing:
            closing = self._closing.wait(_POLL_SECONDS)
            renewing = self._renewing.is_set() and not closing
            data = _received(connections[0])
            if len(connections) > 1:
                if data:
                    connections.pop().close()
                elif (data := _received(connections[1])) or renewing:
                    connections.pop(0).close()
                    self.chunks += [(time.monotonic(), None), (time.monotonic(), b"")]
            elif renewing and not data:
                connections.append(self._connect())
            if renewing:
                self._renewing.clear()
            if data:
                self.chunks.append((time.monotonic(), data))
        if self._stop:
            connections[0].write(self._stop)

    def _reconnect(self) -> Any:
        while not self._closing.wait(_RETRY_SECONDS):
            with suppress(OSError, ValueError):
                connection = self._connect()
                self.error_text = ""
                self.chunks.append((time.monotonic(), b""))
                return connection
        return None


def _received(connection: Any) -> bytes | None:
    data: bytes | None = connection.read(1 << 16)
    # Files and sockets give b"" at their end. pyserial gives it for no data yet.
    if data == b"" and not isinstance(connection, serial.Serial):
        raise ConnectionError("the other side hung up")
    return data


def _open(address: str, baud: int) -> Any:
    """A connection whose `read` does not block.

    pyserial discards what has arrived by the time it has opened. A real port has nothing yet, but
    a socket or a pseudo-terminal may hold readings, so those are opened without it.
    """
    if network := _ADDRESS.fullmatch(address):
        host, port = network[1].strip("[]"), int(network[2])
        if port > 65_535:
            raise ValueError("the port's number is over 65535")
        with socket.create_connection((host, port), _CONNECT_SECONDS) as connected:
            connected.setblocking(False)
            return connected.makefile("rwb", buffering=0)  # The file keeps the socket open.
    if "://" in address or not address:
        raise InputError(f'"{address}" is neither a serial port nor socket://HOST:PORT.')
    if Path(address).is_file():
        raise InputError(f"{address}: is a file. To follow WinMuster's files, name their folder.")
    if _PSEUDO_TERMINAL.fullmatch(os.path.realpath(address)):
        return _open_pseudo_terminal(address)
    # With a timeout, pyserial drops what it has gathered when the device goes away.
    return serial.Serial(address, baud, timeout=0, write_timeout=2, exclusive=True)


def _open_pseudo_terminal(path: str) -> FileIO:
    import fcntl  # Windows has none of these.
    import termios
    import tty

    with ExitStack() as on_error:
        descriptor = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        terminal = on_error.enter_context(FileIO(descriptor, "r+"))
        fcntl.flock(terminal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        tty.setraw(descriptor, termios.TCSANOW)
        on_error.pop_all()
    return terminal


def _as_bytes(text: str) -> bytes:
    try:
        return codecs.decode(text.encode(), "unicode_escape").encode("latin-1")
    except UnicodeError:
        raise InputError(
            rf'"{text}" cannot be sent. After a backslash comes r, n, t, x0D or another backslash.'
        ) from None


def _cause(error: BaseException) -> str:
    """pyserial wraps the system's words in its own, and repeats the address."""
    inner = error.__context__ if isinstance(error, serial.SerialException) else error
    if isinstance(inner, BlockingIOError):
        return "another program is using it"
    return str(getattr(inner, "strerror", None) or error)
