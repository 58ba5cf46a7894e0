"""From a stream of bytes to readings. A line that is not plainly a reading is only counted."""

import re
from collections import Counter, deque
from math import isfinite

from olfgui.model.enose.runs import PEN3_SENSORS
from olfgui.model.errors import InputError

LONGEST_LINE, MOST_COLUMNS, LINES_SHOWN = 4096, 256, 200
SOON_AFTER_CONNECTING, HOLD = 0.25, 0.6
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
Reading = tuple[float, list[float] | None]
"""When it came, and its values, or None for a garbled line."""


def parse_columns(text: str) -> tuple[int, ...]:
    """A list like "2-6, 9" as places counted from 0. Empty for a line of just the ten sensors."""
    places: list[int] = []
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split():
        span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= MOST_COLUMNS:
            raise InputError(
                f'Columns: "{part}" is not a column from 1 to {MOST_COLUMNS}, or a span like 2-11.'
            )
        places += range(first - 1, last)
    if len(set(places)) < len(places):
        raise InputError(f'Columns: "{text}" names a column twice.')
    return tuple(places)


def fields_of(line: str) -> list[str]:
    line = line.strip(" \t;,\x02\x03")
    if "\t" in line or ";" in line:
        return [cell.strip().replace(",", ".") for cell in re.split("[\t;]", line)]
    if "," in line and ("." in line or ", " in line or " " not in line):
        return [cell.strip() for cell in line.split(",")]
    return line.replace(",", ".").split()


class LineReader:
    def __init__(self, columns: tuple[int, ...], opened: float, interval: float) -> None:
        self._columns, self._interval = columns, interval
        self.recent: deque[str] = deque(maxlen=LINES_SHOWN)
        self._widths: deque[int] = deque(maxlen=15)
        self._held: tuple[float, list[str]] | None = None
        self._rest = b""
        self._connected: float | None = opened
        self._last = opened

    def feed(self, at: float, chunk: bytes | None) -> list[Reading]:
        """Takes what a `Port` gives."""
        if not chunk:
            readings = self.release() + ([(at, None)] if self._rest.strip() else [])
            self._rest, self._connected, self._last = b"", at, at
            return readings
        if self._connected and not self._rest and at - self._connected > SOON_AFTER_CONNECTING:
            self._connected = None  # The line began after a silence, so it is whole.
        *whole, rest = re.split(rb"[\r\n]", self._rest + chunk)
        self._rest = rest[: LONGEST_LINE + 1]
        lines = [line for line in whole if line.strip()]
        readings = []
        for place, line in enumerate(lines, 1):
            # Lines that come in one piece were sent one after another.
            step = min((at - self._last) / len(lines), self._interval)
            readings += self._line(at - step * (len(lines) - place), line)
        if lines:
            self._last = at
        return readings

    def release(self, now: float | None = None) -> list[Reading]:
        """Stop waiting for a second line to compare the first with, or do so if it is time."""
        if self._held is None:
            return []
        (at, cells), whole = self._held, True
        if now is not None and (self._columns or now - at < HOLD):
            return []
        self._held = None
        if all("." in cell for cell in cells[1:]) and not self._columns:
            whole = cells[0] == "1" or "." in cells[0][1:]  # A baseline may be written as 1.
        return [(at, self._values(cells) if whole else None)]

    def _line(self, at: float, line: bytes) -> list[Reading]:
        text = line.decode("latin-1").removeprefix("\xef\xbb\xbf")
        self.recent.append(text[:300].encode("unicode_escape").decode().replace("\\t", "\t"))
        cells = fields_of(text) if len(line) <= LONGEST_LINE else []
        if self._connected is not None:
            # The connection may have been made in the middle of this line.
            self._connected = None
            if self._numbers(cells):
                self._held = at, cells
                return []
        earlier: list[Reading] = []
        if self._held and self._numbers(cells):
            (then, first), self._held = self._held, None
            earlier = [(then, None if _is_tail(first, cells) else self._values(first))]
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


def _is_tail(first: list[str], second: list[str]) -> bool:
    """Whether the first line lacks its start, as in "2.53 …" before "12.61 …"."""
    missing = len(second[0]) - len(first[0])
    if len(first) != len(second) or missing <= 0:
        return len(first) < len(second)
    mended = second[0][:missing] + first[0]
    if not all(map(_NUMBER.fullmatch, (first[0], second[0], mended))):
        return False
    following = float(second[0])
    as_sent, if_cut = (abs(float(text) - following) for text in (first[0], mended))
    return if_cut < as_sent and as_sent > 0.3 * abs(following)
