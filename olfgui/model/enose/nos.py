"""WinMuster's `.nos` files. They have no end marker, so a whole run is known by its length."""

import hashlib
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

import numpy as np

from olfgui.model.enose.runs import PEN3_SENSORS, MeasurementMethod, Run, content_hash
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import letters_key, number_or_nan

type DateOrder = Literal["day first", "month first"]
_DATE = re.compile(r"(\d{1,4})\s*([-/.年])\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_MONTH = re.compile(
    rf"(\d\d?)[-/ ]({'|'.join(_MONTHS)})[a-z]*[-/ ](?:20)?(\d\d)", re.IGNORECASE | re.ASCII
)
_CLOCK = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?")
_MORNING = re.compile(r"\ba\.?\s?m\b|(?<=\d)am|上午|午前|오전", re.IGNORECASE)
_AFTERNOON = re.compile(r"\bp\.?\s?m\b|(?<=\d)pm|下午|午後|오후", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedDate:
    """WinMuster writes dates the way its PC does, so 03/04/2016 can be either of two days."""

    meanings: dict[DateOrder | None, datetime]
    """The likelier first. A date that starts with its year has no order to choose."""

    @property
    def likeliest(self) -> datetime:
        return next(iter(self.meanings.values()))

    def resolved(self, order: DateOrder | None, saved: datetime) -> tuple[datetime, str]:
        """The time, and a sentence if neither `order` nor the file's own date settles it."""
        moments = list(dict.fromkeys(self.meanings.values()))
        if len(moments) == 1:
            return moments[0], ""
        for moment in moments:
            if abs(moment - saved) < timedelta(days=1):
                return moment, ""
        if order:
            return self.meanings[order], ""
        taken, other = (f"{moment.day} {moment:%B %Y}" for moment in moments)
        return moments[0], f"Its date was read as {taken}, but could be {other}."


def parse_date(text: str) -> ParsedDate | None:
    date = _DATE.search(text := _NAMED_MONTH.sub(_year_first, text))
    clock = date and _CLOCK.search(text, date.end())
    if not date or not clock:
        return None
    hour, minute, second = (int(part or 0) for part in clock.groups())
    afternoon = bool(_AFTERNOON.search(text))
    twelve_hours = afternoon or bool(_MORNING.search(text))
    if twelve_hours:
        hour = hour % 12 + 12 * afternoon
    first, middle, last = (int(date[group]) for group in (1, 3, 4))
    year = last if last > 99 else 2000 + last
    days: dict[DateOrder | None, tuple[int, int, int]]
    if first > 31:
        days = {None: (first, middle, last)}
    elif date[2] == ".":
        days = {None: (year, middle, first)}
    elif twelve_hours:
        days = {"month first": (year, first, middle), "day first": (year, middle, first)}
    else:
        days = {"day first": (year, middle, first), "month first": (year, first, middle)}
    meanings = {}
    for order, day in days.items():
        with suppress(ValueError):
            meanings[order] = datetime(*day, hour, minute, second)
    return ParsedDate(meanings) if meanings else None


def _year_first(date: re.Match[str]) -> str:
    return f"20{date[3]}-{_MONTHS.index(date[2].lower()) + 1}-{date[1]}"


def agreed_date_order(stamps: Iterable[ParsedDate]) -> DateOrder | None:
    """What the dates that can be read one way only, such as 26/04, agree on."""
    orders = {order for stamp in stamps if len(stamp.meanings) == 1 for order in stamp.meanings}
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


MAX_BYTES = 50_000_000
_SECTION = re.compile(r"^[ \t\ufeff]*\[([^\]\n]+)\][ \t;,]*$", re.MULTILINE)
_AUXILIARY = re.compile(r"dilution|flow|autosampler|temp|humid", re.IGNORECASE)
_REPEAT = re.compile(r"(.*?[^\s_-])[\s_-]*(0\d{3})")
_NAMED_REPEAT = re.compile(r"(.+?)[\s_-]+(?:r|rep|repeat|replicate)[\s_-]?(\d{1,3})", re.IGNORECASE)
_TIMESTAMP = re.compile(r"\d{4}-?\d\d-?\d\d[\s_T-]?\d{4}(\d\d)?$")
_CHINESE_DATE = re.compile(r"\d年\d|[上下]午 ?\d")
type NosSections = dict[str, list[str]]


@dataclass(frozen=True)
class NosBlock:
    """A run whose date may depend on the files that came with it."""

    run: Run
    stamp: ParsedDate | None
    saved: datetime

    def dated(self, order: DateOrder | None) -> Run:
        if self.stamp is None:
            return replace(self.run, warnings=(*self.run.warnings, "It has no readable date."))
        started, warning = self.stamp.resolved(order, self.saved)
        warnings = (*self.run.warnings, warning) if warning else self.run.warnings
        return replace(self.run, started=started, warnings=warnings)


def read_nos_blocks(path: Path) -> list[NosBlock]:
    """One for each [Data] section. A run that is cut short is marked as interrupted."""
    text, saved = _read_text(path)
    header: NosSections = {}
    blocks = []
    parts = _SECTION.split(text)
    for title, body in zip(parts[1::2], parts[2::2], strict=True):
        lines = [line.strip() for line in body.split("\n") if line.strip(" \t;")]
        if letters_key(title) != "data":
            header[letters_key(title)] = lines
        elif found := _parse_run(path, header, lines, has_holes="\0" in text):
            blocks.append(NosBlock(*found, saved))
    if not blocks:
        cause = "has no readings under [Data]" if header else "is not a WinMuster measurement"
        raise InputError(f"{path.name}: it {cause}.")
    if len(blocks) == 1:
        return blocks
    # A merged file does not say which of its runs are of one sample.
    named = [
        replace(block.run, name=f"{path.name} #{index}", sample=f"{path.stem} #{index}")
        for index, block in enumerate(blocks, 1)
    ]
    return [replace(block, run=run) for block, run in zip(blocks, named, strict=True)]


def sample_and_replicate(stem: str) -> tuple[str, int]:
    """WinMuster numbers repeats as `name0001`, `name0002`, and people as `name_R1`."""
    repeat = _NAMED_REPEAT.fullmatch(stem)
    if not repeat and not _TIMESTAMP.search(stem):
        repeat = _REPEAT.fullmatch(stem)
    return (repeat[1], int(repeat[2])) if repeat else (stem, 1)


def _read_text(path: Path) -> tuple[str, datetime]:
    """The file's text, and when it was saved."""
    try:
        status = path.stat()
        if status.st_size > MAX_BYTES:
            raise InputError(f"{path.name}: it is larger than the limit, {MAX_BYTES / 1e6:.0f} MB.")
        # A copy in progress can have its full size, with zeros for what is still to come.
        written = path.read_bytes().rstrip(b"\0")
    except OSError as error:
        raise InputError(f"{path.name}: it cannot be read: {error.strerror or error}.") from error
    saved = datetime.fromtimestamp(max(status.st_mtime, 86_400))
    if written.isascii() and b"\0" not in written[:2]:
        return "\n".join(written.decode().splitlines()), saved
    with suppress(UnicodeError):
        # A Chinese Windows shows itself by its dates. Read as Western, afternoons would be lost.
        if _CHINESE_DATE.search(text := written.decode("gb18030")):
            return "\n".join(text.splitlines()), saved
    from olfgui.model.data.reading import read_text  # Slow to load, and seldom needed.

    return read_text(path), saved


def _parse_run(
    path: Path, header: NosSections, lines: list[str], has_holes: bool
) -> tuple[Run, ParsedDate | None] | None:
    sensors, baselines = _parse_channels(header.get("channels", []))
    settings = _parse_settings(header.get("measurementmethod", []))
    stamp = parse_date(lines[0]) if lines and lines[0].startswith(";") else None
    rows = [line for line in lines if not line.startswith(";")]
    steps, ratios, garbled, cut = _parse_readings(rows, len(sensors))
    if not len(ratios) or len(rows) == 1:  # A lone row may be cut anywhere.
        return None
    interval = settings.get("sampleinterval") or 1.0
    duration = settings.get("measurementtime") or _time_until_saved(header, stamp)
    method = MeasurementMethod(
        flush=settings.get("flushtime", 0.0),
        zero=settings.get("zeropointcountauto", 0.0),
        presampling=settings.get("presamplingtime", 0.0),
        measurement=duration or len(ratios) * interval,
        interval=interval,
        flow=settings.get("chamberflow"),
    )
    expected = math.floor(method.measurement / interval + 1e-6)
    complete = bool(duration) and steps[-1] + 1 >= expected and not (has_holes or cut)
    warnings = []
    if not duration:
        warnings.append("The file does not say how long the measurement was to be.")
    elif cut and len(ratios) >= expected:
        warnings.append("The file is incomplete: it ends within a row.")
    elif not complete:
        warnings.append(f"The file is incomplete: it has {len(ratios)} of {expected} readings.")
    if settings.get("saveflushphase"):
        warnings.append("It was saved with its flush phase, which is read as measurement.")
    times = steps * interval
    breaks = np.flatnonzero(np.diff(steps) > 1)
    digest = content_hash(ratios)
    clock = f"{stamp.likeliest:%H%M%S}" if stamp else ""
    sample, replicate = sample_and_replicate(path.stem)
    return Run(
        id=hashlib.sha256(f"{clock}{digest}".encode()).hexdigest()[:32],
        name=path.name,
        sample=sample,
        replicate=replicate,
        sensors=sensors,
        method=method,
        notes="\n".join(header.get("comment", [])),
        baselines=baselines,
        gaps=tuple((float(times[at]), float(times[at + 1])) for at in breaks),
        garbled=garbled,
        state="finished" if complete else "interrupted",
        origin=str(path.absolute()),
        content_hash=digest,
        warnings=tuple(warnings),
        times=times,
        ratios=ratios,
    ), stamp


def _parse_readings(rows: list[str], sensors: int) -> tuple[Floats, Floats, int, bool]:
    """Valid rows' indices and ratios, the count of garbled rows, and whether the last is cut."""
    cells = [row.replace(",", ".").replace(";", " ").split() for row in rows]
    widths = [len(row) for row in cells[:9]]
    width = max(widths, key=lambda each: (widths.count(each), each), default=0)
    indices, values = [], []
    for index, row in enumerate(cells):
        if len(row) == width >= sensors:
            with suppress(ValueError):
                values.append([*map(float, row[:sensors]), float(row[-1])])
                indices.append(index)
    table = np.array(values).reshape(-1, sensors + 1)
    valid = np.isfinite(table).all(axis=1)
    table, steps = table[valid], np.array(indices, float)[valid]
    last_invalid = bool(len(table) and steps[-1] < len(rows) - 1)
    garbled = len(rows) - len(table) - int(last_invalid)
    cut = last_invalid and rows[-1][0].isdigit()
    counter = table[:, -1]
    if width > sensors and len(table) > 2 and np.median(np.diff(counter)) == 1:
        if counter[-1] <= counter[-2]:  # The file ends within the last row's number.
            table, steps, counter, cut = table[:-1], steps[:-1], counter[:-1], True
        if np.all(np.diff(counter) >= 1):
            steps = counter - counter[0] + steps[0]
    return steps, np.ascontiguousarray(table[:, :-1]), garbled, cut


def _parse_channels(lines: list[str]) -> tuple[tuple[str, ...], tuple[float, ...]]:
    rows = [
        re.split(r"\s*[\t;]\s*" if re.search(r"[\t;]", line) else r"\s+", line) for line in lines
    ]
    named = [row for row in rows if row[0] in PEN3_SENSORS]
    if len(named) < len(PEN3_SENSORS):
        named = [row for row in rows if not _AUXILIARY.search(row[0])]
    resistances = [_number(row[-1]) for row in named]
    known = tuple(value for value in resistances if value)
    return tuple(row[0] for row in named) or PEN3_SENSORS, known if all(resistances) else ()


def _parse_settings(lines: list[str]) -> dict[str, float]:
    pairs = (line.partition("=") for line in lines)
    numbers = {letters_key(key): _number(value) for key, _, value in pairs}
    return {key: number for key, number in numbers.items() if number is not None}


def _time_until_saved(header: NosSections, start: ParsedDate | None) -> float:
    """WinMuster notes when it made the file, which is within a second of the run's end."""
    for line in header.get("fileinfo", []):
        if letters_key(line).startswith("created") and start and (end := parse_date(line)):
            return max((end.likeliest - start.likeliest).seconds - 1.0, 0.0)
    return 0.0


def _number(text: str) -> float | None:
    found = re.match(r"\s*(\d{1,12}(?:[.,]\d+)?)", text)
    return number_or_nan(found[1], "," if "," in found[1] else ".") if found else None
