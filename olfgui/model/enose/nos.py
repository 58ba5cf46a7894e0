"""WinMuster's `.nos` files. They have no end marker, so a whole run is known by its length."""

import hashlib
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from olfgui.model.enose.dates import Order, Stamp, read_stamp
from olfgui.model.enose.runs import PEN3_SENSORS, Method, Run, content_hash
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

MAX_BYTES = 50_000_000
_SECTION = re.compile(r"^[ \t\ufeff]*\[([^\]\n]+)\][ \t;,]*$", re.MULTILINE)
_AUXILIARY = re.compile(r"dilution|flow|autosampler|temp|humid", re.IGNORECASE)
_REPEAT = re.compile(r"(.*?[^\s_-])[\s_-]*(0\d{3})")
_NAMED_REPEAT = re.compile(r"(.+?)[\s_-]+(?:r|rep|repeat|replicate)[\s_-]?(\d{1,3})", re.IGNORECASE)
_TIMESTAMP = re.compile(r"\d{4}-?\d\d-?\d\d[\s_T-]?\d{4}(\d\d)?$")
_CHINESE_DATE = re.compile(r"\d年\d|[上下]午 ?\d")
Sections = dict[str, list[str]]


@dataclass(frozen=True)
class Block:
    """A run whose date may depend on the files that came with it."""

    run: Run
    stamp: Stamp | None
    saved: datetime

    def dated(self, order: Order | None) -> Run:
        if self.stamp is None:
            return replace(self.run, warnings=(*self.run.warnings, "It has no readable date."))
        started, doubt = self.stamp.resolved(order, self.saved)
        warnings = (*self.run.warnings, doubt) if doubt else self.run.warnings
        return replace(self.run, started=started, warnings=warnings)


def read_blocks(path: Path) -> list[Block]:
    """One for each [Data] section. A run that is cut short is marked as interrupted."""
    text, saved = _text(path)
    header: Sections = {}
    blocks = []
    parts = _SECTION.split(text)
    for title, body in zip(parts[1::2], parts[2::2], strict=True):
        lines = [line.strip() for line in body.split("\n") if line.strip(" \t;")]
        if _plain(title) != "data":
            header[_plain(title)] = lines
        elif found := _run(path, header, lines, holed="\0" in text):
            blocks.append(Block(*found, saved))
    if not blocks:
        cause = "has no readings under [Data]" if header else "is not a WinMuster measurement"
        raise InputError(f"{path.name}: it {cause}.")
    if len(blocks) == 1:
        return blocks
    # A merged file does not say which of its runs are of one sample.
    named = [
        replace(block.run, name=f"{path.name} #{place}", sample=f"{path.stem} #{place}")
        for place, block in enumerate(blocks, 1)
    ]
    return [replace(block, run=run) for block, run in zip(blocks, named, strict=True)]


def sample_of(stem: str) -> tuple[str, int]:
    """WinMuster numbers repeats as `name0001`, `name0002`, and people as `name_R1`."""
    repeat = _NAMED_REPEAT.fullmatch(stem)
    if not repeat and not _TIMESTAMP.search(stem):
        repeat = _REPEAT.fullmatch(stem)
    return (repeat[1], int(repeat[2])) if repeat else (stem, 1)


def _text(path: Path) -> tuple[str, datetime]:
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


def _run(
    path: Path, header: Sections, lines: list[str], holed: bool
) -> tuple[Run, Stamp | None] | None:
    sensors, baselines = _channels(header.get("channels", []))
    settings = _settings(header.get("measurementmethod", []))
    stamp = read_stamp(lines[0]) if lines and lines[0].startswith(";") else None
    rows = [line for line in lines if not line.startswith(";")]
    steps, ratios, garbled, cut = _readings(rows, len(sensors))
    if not len(ratios) or len(rows) == 1:  # A lone row may be cut anywhere.
        return None
    interval = settings.get("sampleinterval") or 1.0
    duration = settings.get("measurementtime") or _time_until_saved(header, stamp)
    method = Method(
        flush=settings.get("flushtime", 0.0),
        zero=settings.get("zeropointcountauto", 0.0),
        presampling=settings.get("presamplingtime", 0.0),
        measurement=duration or len(ratios) * interval,
        interval=interval,
        flow=settings.get("chamberflow"),
    )
    expected = math.floor(method.measurement / interval + 1e-6)
    whole = bool(duration) and steps[-1] + 1 >= expected and not (holed or cut)
    warnings = []
    if not duration:
        warnings.append("The file does not say how long the measurement was to be.")
    elif cut and len(ratios) >= expected:
        warnings.append("The file is incomplete: it ends within a row.")
    elif not whole:
        warnings.append(f"The file is incomplete: it has {len(ratios)} of {expected} readings.")
    if settings.get("saveflushphase"):
        warnings.append("It was saved with its flush phase, which is read as measurement.")
    times = steps * interval
    breaks = np.flatnonzero(np.diff(steps) > 1)
    digest = content_hash(ratios)
    clock = f"{next(iter(stamp.meanings.values())):%H%M%S}" if stamp else ""
    sample, replicate = sample_of(path.stem)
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
        state="finished" if whole else "interrupted",
        origin=str(path.absolute()),
        content_hash=digest,
        warnings=tuple(warnings),
        times=times,
        ratios=ratios,
    ), stamp


def _readings(rows: list[str], sensors: int) -> tuple[Floats, Floats, int, bool]:
    """Sound rows' places and ratios, a count of garbled rows, and whether the last is cut short."""
    cells = [row.replace(",", ".").replace(";", " ").split() for row in rows]
    widths = [len(row) for row in cells[:9]]
    width = max(widths, key=lambda each: (widths.count(each), each), default=0)
    places, values = [], []
    for place, row in enumerate(cells):
        if len(row) == width >= sensors:
            with suppress(ValueError):
                values.append([*map(float, row[:sensors]), float(row[-1])])
                places.append(place)
    table = np.array(values).reshape(-1, sensors + 1)
    sound = np.isfinite(table).all(axis=1)
    table, steps = table[sound], np.array(places, float)[sound]
    left_out = bool(len(table) and steps[-1] < len(rows) - 1)
    garbled, cut = len(rows) - len(table) - left_out, left_out and rows[-1][0].isdigit()
    counter = table[:, -1]
    if width > sensors and len(table) > 2 and np.median(np.diff(counter)) == 1:
        if counter[-1] <= counter[-2]:  # The file ends within the last row's number.
            table, steps, counter, cut = table[:-1], steps[:-1], counter[:-1], True
        if np.all(np.diff(counter) >= 1):
            steps = counter - counter[0] + steps[0]
    return steps, np.ascontiguousarray(table[:, :-1]), garbled, cut


def _channels(lines: list[str]) -> tuple[tuple[str, ...], tuple[float, ...]]:
    rows = [
        re.split(r"\s*[\t;]\s*" if re.search(r"[\t;]", line) else r"\s+", line) for line in lines
    ]
    named = [row for row in rows if row[0] in PEN3_SENSORS]
    if len(named) < len(PEN3_SENSORS):
        named = [row for row in rows if not _AUXILIARY.search(row[0])]
    resistances = [_number(row[-1]) for row in named]
    known = tuple(value for value in resistances if value)
    return tuple(row[0] for row in named) or PEN3_SENSORS, known if all(resistances) else ()


def _settings(lines: list[str]) -> dict[str, float]:
    pairs = (line.partition("=") for line in lines)
    numbers = {_plain(key): _number(value) for key, _, value in pairs}
    return {key: number for key, number in numbers.items() if number is not None}


def _time_until_saved(header: Sections, start: Stamp | None) -> float:
    """WinMuster notes when it made the file, which is within a second of the run's end."""
    for line in header.get("fileinfo", []):
        if _plain(line).startswith("created") and start and (end := read_stamp(line)):
            first, last = (next(iter(each.meanings.values())) for each in (start, end))
            return max((last - first).seconds - 1.0, 0.0)
    return 0.0


def _number(text: str) -> float | None:
    found = re.match(r"\s*(\d{1,12}(?:[.,]\d+)?)", text)
    return float(found[1].replace(",", ".")) if found else None


def _plain(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())
