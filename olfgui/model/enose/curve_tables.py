"""Other noses' curves as plain tables: a file per run, a row per reading, a column per sensor."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np

from olfgui.model.data.reading import Choices, Column, Document, Table, limits, read_table
from olfgui.model.data.reading.document import naming
from olfgui.model.data.reading.table import table_of
from olfgui.model.data.reading.tidy import tidied
from olfgui.model.data.reading.words import words_of
from olfgui.model.enose.dates import read_stamp
from olfgui.model.enose.nos import sample_of
from olfgui.model.enose.runs import PEN3_SENSORS, Method, Run, content_hash
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods")
MIN_READINGS, MAX_SENSORS, MAX_FILES = 10, 128, 20_000
_SECONDS_IN = {"ms": 1e-3, "millis": 1e-3, "min": 60.0, "minutes": 60.0, "h": 3600.0}
_TIME = {"t", "time", "timestamp", "elapsed", "seconds", "sec", "secs", "zeit", "temps", "tiempo"}
_TIME |= {"tempo", *_SECONDS_IN} - {"h"}
_NO_SENSOR = re.compile(
    r"(temp|humi|hume|umid|feucht|flow|press|dilut|index|count|replic).*|rh|hum|no|nr|row|step|id"
    r"|label|class|sample|date|run|point|reading"
)
_WITH_UNIT = re.compile(r"-?\d+(?:[.,]\d+)?( ?[^\d\s.,][^\d]*)")
_CLOCK = re.compile(r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)")


class NotCurves(InputError):
    """A table of something else, such as the list of labels that lies beside the curves."""


def read_curves(path: Path, progress: Progress = silent) -> list[Run]:
    """The run of one table, or those of all tables in a zip archive."""
    if path.suffix.lower() != ".zip":
        return [_run(read_table(path), path)]
    runs = []
    try:
        with naming(path.name), zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if is_table(PurePath(each.filename))]
            members.sort(key=lambda member: member.filename)
            unpacked = sum(member.file_size for member in members)
            limits.check_bytes(unpacked, limits.MAX_UNPACKED_BYTES, "unpacked, it takes")
            if len(members) > MAX_FILES:
                raise InputError(f"it holds {len(members):,} tables. The limit is {MAX_FILES:,}.")
            for done, member in enumerate(members):
                inside = path / member.filename.lstrip("/")
                progress(done / len(members), f"Reading {inside.name}")
                with naming(inside.name):
                    document = Document(inside.name, archive.read(member))
                    table = tidied(table_of(document.grid(Choices())))
                with suppress(NotCurves):
                    runs.append(_run(table, inside))
            if not runs:
                raise InputError("it holds no table of curves. If it holds .nos files, unpack it.")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name}: it is damaged or locked with a password.") from error
    return runs


def is_table(path: PurePath) -> bool:
    """Going by its name."""
    name = path.name.lower()
    return name.endswith(SUFFIXES) and not name.startswith((".", "~$", "readme", "license"))


def _run(table: Table, path: Path) -> Run:
    first_cells = [column.text(0).lower() for column in table.columns]
    if any(cell.endswith((*SUFFIXES, ".nos")) for cell in first_cells) or any(
        words_of(name)[:1] in (["file"], ["filename"]) for name in table.names
    ):
        raise NotCurves(f"{path.name}: it is a list of files, not the curves of one run.")
    with naming(path.name):
        return _read(table, path)


def _read(table: Table, path: Path) -> Run:
    if len(table) < MIN_READINGS:
        raise InputError(f"it has {len(table)} rows, and a curve needs {MIN_READINGS} readings.")
    table = replace(table, columns=tuple(map(_without_unit, table.columns)))
    clock, times = _times(table)
    columns, warnings = _sensor_columns(table, clock)
    values = np.column_stack([table.columns[column].numbers for column in columns])
    sound = np.isfinite(values).all(axis=1) & np.isfinite(times)
    if sound.mean() < 0.9:
        row = int(np.argmin(sound))
        place = table.place(row, columns[int(np.isnan(values[row]).argmax())])
        raise InputError(f"{place}: no number here, as in {np.sum(~sound):,} rows in all.")
    if (values < 0).any():
        row, column = np.argwhere(values < 0)[0]
        place = table.place(int(row), columns[column])
        raise InputError(f"{place}: a negative value is neither a resistance nor a ratio.")
    times, values = times[sound] - times[sound][0], values[sound]
    if (np.diff(times) < 0).any():
        place = table.place(int(np.flatnonzero(sound)[np.argmax(np.diff(times) < 0) + 1]), clock)
        raise InputError(f"{place}: the time starts again. Save each run as a file of its own.")
    ratios, baselines = _ratios(values)
    if not sound.all():
        warnings.append(f"Rows without all their numbers were left out: {np.sum(~sound):,}.")
    sample, replicate = sample_of(path.stem)
    interval = float(f"{times[-1] / (len(times) - 1):.3g}") or 1.0
    stamp = None if clock is None else read_stamp(table.columns[clock].text(0))
    digest = content_hash(ratios)
    return Run(
        id=hashlib.sha256(digest.encode()).hexdigest()[:32],
        name=path.name,
        sample=sample,
        replicate=replicate,
        started=next(iter(stamp.meanings.values())) if stamp else None,
        sensors=_sensor_names(table, columns),
        method=Method("", 0.0, 0.0, 0.0, float(times[-1] + interval), interval),
        baselines=baselines,
        garbled=int(np.sum(~sound)),
        origin=str(path.absolute()),
        content_hash=digest,
        warnings=tuple(warnings),
        times=times,
        ratios=ratios,
    )


def common_unit(texts: Sequence[str]) -> str:
    """What follows each of the numbers, as " kΩ" does in "151.2 kΩ". Nothing if they differ."""
    units = {found[1] if (found := _WITH_UNIT.fullmatch(text)) else "" for text in texts if text}
    return units.pop() if len(units) == 1 else ""


def _without_unit(column: Column) -> Column:
    if column.written and (unit := common_unit(column.written.levels)):
        cells = [column.text(row).removesuffix(unit) for row in range(len(column))]
        return Column.of(cells, column.decimal)
    return column


def _times(table: Table) -> tuple[int | None, Floats]:
    """The column of the time, if there is one, and its seconds. Without one, a row is a second."""
    for index, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        words = [] if table.is_unnamed(index) else words_of(name)
        if _CLOCK.search(column.text(0)):
            return index, _clock_seconds(column)
        steps = np.diff(column.numbers[~np.isnan(column.numbers)])
        if len(steps) < MIN_READINGS / 2 or (steps >= 0).mean() < 0.9:
            continue
        even = np.mean(np.abs(steps - np.median(steps)) < 0.1 * np.median(steps)) > 0.9
        is_titled = bool(words) and words[0] in _TIME and steps.any() and (words != ["t"] or even)
        if is_titled or (index == 0 and even and table.is_unnamed(0)):
            return index, column.numbers * _SECONDS_IN.get(words[-1] if words else "", 1.0)
    return None, (table.rows - table.rows[0]).astype(float) / np.median(np.diff(table.rows))


def _clock_seconds(column: Column) -> Floats:
    seconds = np.full(len(column), np.nan)
    for row in range(len(column)):
        if clock := _CLOCK.search(column.text(row)):
            seconds[row] = np.dot(
                [float(part.replace(",", ".")) for part in clock.groups()], [3600, 60, 1]
            )
    # Half a day, so that a twelve-hour clock may pass noon and any clock midnight.
    return (seconds - seconds[0]) % 43_200


def _sensor_columns(table: Table, clock: int | None) -> tuple[list[int], list[str]]:
    columns = [index for index in range(len(table.names)) if index != clock]
    warnings = []
    if table.header is None and _starts_with_climate(table, columns):
        climate, columns = listed([table.names[c] for c in columns[:2]]), columns[2:]
        warnings.append(f"{climate} were taken for humidity and temperature, not for sensors.")
    columns = [
        index
        for index in columns
        if table.columns[index].is_numeric
        and not table.columns[index].has_ticks
        and not _NO_SENSOR.fullmatch("".join(words_of(table.names[index])[:1]))
        and (table.header is None or not table.is_unnamed(index))
        and table.names[index].lower() != "t"
    ]
    titled = {table.names[index].upper(): index for index in columns}
    for usual in (PEN3_SENSORS, [f"S{place + 1}" for place in range(len(columns))]):
        if titled.keys() >= {*usual}:
            columns = [titled[name] for name in usual]
    if not 1 <= len(columns) <= MAX_SENSORS:
        raise InputError(
            f"it has {len(columns)} columns of sensor readings. A run has a row per reading, and "
            f"a column for each of 1 to {MAX_SENSORS} sensors."
        )
    return columns, warnings


def _starts_with_climate(table: Table, columns: list[int]) -> bool:
    """A climate probe is far coarser than the gas sensors, or was not connected at all."""
    numbers = [table.columns[index].numbers for index in columns]
    if len(numbers) < 4:
        return False

    def is_coarse(values: Floats) -> bool:
        known = values[~np.isnan(values)]
        return bool(np.allclose(known, known.round(2), rtol=0, atol=1e-9))

    in_range = all(np.isnan(each).all() or 3 < np.nanmax(each) <= 100 for each in numbers[:2])
    return in_range and all(map(is_coarse, numbers[:2])) and not any(map(is_coarse, numbers[2:]))


def _sensor_names(table: Table, columns: list[int]) -> tuple[str, ...]:
    numbered = tuple(f"S{place + 1}" for place in range(len(columns)))
    names = numbered if table.header is None else tuple(table.names[index] for index in columns)
    upper = tuple(name.upper() for name in names)
    return upper if {*upper} == {*PEN3_SENSORS} else names


def _ratios(values: Floats) -> tuple[Floats, tuple[float, ...]]:
    """Curves that start near 1 are G/G0 already. Others are resistances: G/G0 is R0/R."""
    if np.median(np.abs(values[0] - 1)) < 0.15:
        return values, ()
    baselines = np.median(values[: max(len(values) // 50, 1)], axis=0)
    ratios = np.divide(baselines, values, out=np.zeros_like(values), where=values > 0)
    return ratios, tuple(baselines.tolist())
