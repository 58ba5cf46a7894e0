"""Plain tables: other noses' curves, with a file per run, and the labels of runs."""

import hashlib
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.reading import (
    Choices,
    Column,
    Document,
    Table,
    limits,
    naming,
    read_table,
    table_of,
    tidied,
)
from olfgui.model.enose.models.study import common_unit
from olfgui.model.enose.nos import parse_date, sample_and_replicate
from olfgui.model.enose.runs import PEN3_SENSORS, MeasurementMethod, Run, RunInfo, content_hash
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import (
    SECONDS,
    cell_text,
    fold_text,
    heading_means,
    is_blank,
    number_or_nan,
    sample_key,
    words_of,
)

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods")
MIN_READINGS, MAX_SENSORS, MAX_FILES = 10, 128, 20_000
_CLOCK = re.compile(r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)")


class NotCurves(InputError):
    """A table of something else, such as the list of labels that lies beside the curves."""


def read_curves(path: Path, progress: Progress = silent) -> list[Run]:
    """The run of one table, or those of all tables in a zip archive."""
    if path.suffix.lower() != ".zip":
        return [_run_from_table(read_table(path), path)]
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
                    runs.append(_run_from_table(table, inside))
            if not runs:
                raise InputError("it holds no table of curves. If it holds .nos files, unpack it.")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name}: it is damaged or locked with a password.") from error
    return runs


def is_table(path: PurePath) -> bool:
    """Going by its name."""
    name = path.name.lower()
    return name.endswith(TABLE_SUFFIXES) and not name.startswith((".", "~$", "readme", "license"))


def _run_from_table(table: Table, path: Path) -> Run:
    first_cells = [column.text(0).lower() for column in table.columns]
    if any(cell.endswith((*TABLE_SUFFIXES, ".nos")) for cell in first_cells) or any(
        words_of(name)[:1] in (["file"], ["filename"]) for name in table.names
    ):
        raise NotCurves(f"{path.name}: it is a list of files, not the curves of one run.")
    with naming(path.name):
        return _parse_curves(table, path)


def _parse_curves(table: Table, path: Path) -> Run:
    if len(table) < MIN_READINGS:
        raise InputError(f"it has {len(table)} rows, and a curve needs {MIN_READINGS} readings.")
    table = replace(table, columns=tuple(map(_without_unit, table.columns)))
    clock, times = _time_column(table)
    columns, warnings = _sensor_columns(table, clock)
    values = np.column_stack([table.columns[column].numbers for column in columns])
    valid = np.isfinite(values).all(axis=1) & np.isfinite(times)
    if valid.mean() < 0.9:
        row = int(np.argmin(valid))
        place = table.place(row, columns[int(np.isnan(values[row]).argmax())])
        raise InputError(f"{place}: no number here, as in {np.sum(~valid):,} rows in all.")
    if (values < 0).any():
        row, column = np.argwhere(values < 0)[0]
        place = table.place(int(row), columns[column])
        raise InputError(f"{place}: a negative value is neither a resistance nor a ratio.")
    times, values = times[valid] - times[valid][0], values[valid]
    if (np.diff(times) < 0).any():
        place = table.place(int(np.flatnonzero(valid)[np.argmax(np.diff(times) < 0) + 1]), clock)
        raise InputError(f"{place}: the time starts again. Save each run as a file of its own.")
    ratios, baselines = _ratios_and_baselines(values)
    if not valid.all():
        warnings.append(f"Rows without all their numbers were left out: {np.sum(~valid):,}.")
    sample, replicate = sample_and_replicate(path.stem)
    interval = float(f"{times[-1] / (len(times) - 1):.3g}") or 1.0
    stamp = None if clock is None else parse_date(table.columns[clock].text(0))
    digest = content_hash(ratios)
    return Run(
        id=hashlib.sha256(digest.encode()).hexdigest()[:32],
        name=path.name,
        sample=sample,
        replicate=replicate,
        started=stamp.likeliest if stamp else None,
        sensors=_sensor_names(table, columns),
        method=MeasurementMethod("", 0.0, 0.0, 0.0, float(times[-1] + interval), interval),
        baselines=baselines,
        garbled=int(np.sum(~valid)),
        origin=str(path.absolute()),
        content_hash=digest,
        warnings=tuple(warnings),
        times=times,
        ratios=ratios,
    )


def _without_unit(column: Column) -> Column:
    if column.written and (unit := common_unit(column.written.levels)):
        cells = [column.text(row).removesuffix(unit) for row in range(len(column))]
        return Column.of(cells, column.decimal)
    return column


def _time_column(table: Table) -> tuple[int | None, Floats]:
    """The column of the time, if there is one, and its seconds. Without one, a row is a second."""
    for index, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        words = [] if table.is_unnamed(index) else words_of(name)
        if _CLOCK.search(column.text(0)):
            return index, _clock_seconds(column)
        steps = np.diff(column.numbers[~np.isnan(column.numbers)])
        if len(steps) < MIN_READINGS / 2 or (steps >= 0).mean() < 0.9:
            continue
        even = np.mean(np.abs(steps - np.median(steps)) < 0.1 * np.median(steps)) > 0.9
        is_titled = bool(words) and heading_means(name, "elapsed time") and (words != ["t"] or even)
        if (is_titled and steps.any()) or (index == 0 and even and table.is_unnamed(0)):
            return index, column.numbers * SECONDS.get(words[-1] if words else "", 1.0)
    return None, (table.rows - table.rows[0]).astype(float) / np.median(np.diff(table.rows))


def _clock_seconds(column: Column) -> Floats:
    seconds = np.full(len(column), np.nan)
    for row in range(len(column)):
        if clock := _CLOCK.search(column.text(row)):
            hour, minute, second = clock.groups()
            decimal = "," if "," in second else "."
            seconds[row] = 3600 * int(hour) + 60 * int(minute) + number_or_nan(second, decimal)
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
        and not heading_means(table.names[index], "not a sensor")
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


def _ratios_and_baselines(values: Floats) -> tuple[Floats, tuple[float, ...]]:
    """Curves that start near 1 are G/G0 already. Others are resistances: G/G0 is R0/R."""
    if np.median(np.abs(values[0] - 1)) < 0.15:
        return values, ()
    baselines = np.median(values[: max(len(values) // 50, 1)], axis=0)
    ratios = np.divide(baselines, values, out=np.zeros_like(values), where=values > 0)
    return ratios, tuple(baselines.tolist())


MAX_LABEL_COLUMNS = 500
_ENDING = re.compile("|".join(re.escape(suffix) + "$" for suffix in (*TABLE_SUFFIXES, ".nos")))
type RunMatch = tuple[list[RunInfo], int]
"""The runs that a name stands for, and how closely: by sample, by file, by file and folders."""


@dataclass(frozen=True)
class MatchedLabels:
    labels: dict[str, dict[str, str]]
    """By column, then by the id of the run."""
    runs: int
    """How many got labels."""
    notes: list[str]
    key: str = ""
    """The table's column that named the runs."""


class _RunFinder:
    """Finds runs by a file's name, with or without its folders and ending, or by a sample's."""

    def __init__(self, runs: Sequence[RunInfo]) -> None:
        self._files: dict[str, list[RunInfo]] = defaultdict(list)
        self._samples: dict[str, list[RunInfo]] = defaultdict(list)
        for run in runs:
            self._files[_path_parts(run.name)[-1]].append(run)
            self._samples[sample_key(run.sample)].append(run)

    def of_sample(self, name: str) -> RunMatch:
        return self._samples.get(sample_key(name), []), 0

    def knows(self, name: str) -> bool:
        return _path_parts(name)[-1] in self._files or sample_key(name) in self._samples

    def find(self, name: str) -> RunMatch:
        *folders, file = _path_parts(name)
        if not (found := self._files.get(file)):
            return self.of_sample(name)
        shared = [_shared_folders(folders, run) for run in found]
        best = [run for run, count in zip(found, shared, strict=True) if count == max(shared)]
        if len({run.id for run in best}) > 1 and _ENDING.search(best[0].name.lower()):
            raise InputError(
                f"{name} is the name of {len(best)} different runs. Put its folder before it."
            )
        return best, 1 + max(shared)


def _path_parts(name: str) -> list[str]:
    return [part.strip() for part in re.split(r"[\\/]", _ENDING.sub("", fold_text(name)))]


def _shared_folders(folders: list[str], run: RunInfo) -> int:
    pairs = zip(reversed(folders), reversed(_path_parts(run.origin)[:-1]), strict=False)
    return sum(own == other for own, other in pairs)


def labels_from_table(path: Path, runs: Sequence[RunInfo]) -> MatchedLabels:
    """Every column but the one that names the files or the samples."""
    table, finder = read_table(path), _RunFinder(runs)
    if table.header is None:  # A header of two words over codes can pass for a row.
        table = read_table(path, Choices(header_row=int(table.rows[0]) + 1))
    with naming(path.name):
        if not 2 <= len(table.names) <= MAX_LABEL_COLUMNS:
            raise InputError(f"it needs a column of files, and 1 to {MAX_LABEL_COLUMNS} of labels.")
        key = _key_column(table, finder)
        names = [table.columns[key].text(row) for row in range(len(table))]
        cells = {
            name: [_label_text(table, row, index) for row in range(len(table))]
            for index, name in enumerate(table.names)
            if index != key
        }
        matched = _match_rows(names, cells, finder.find, runs, table.place)
    notes = [*matched.notes, *map(str, table.notes)]
    return replace(matched, notes=notes, key=table.names[key])


def labels_from_panel(dataset: Dataset, runs: Sequence[RunInfo]) -> MatchedLabels:
    """The panel's mean of each descriptor, for the runs of the samples of the same name."""
    profiles = dataset.profiles
    cells = {
        name: ["" if np.isnan(mean) else f"{mean:.4g}" for mean in means]
        for name, means in zip(profiles.descriptors, profiles.values.T, strict=True)
    }
    eligible = [run for run in runs if run.simulated or not dataset.source.demo]
    with naming(dataset.name):
        if not eligible:
            raise InputError("its ratings are simulated, and cannot label real runs.")
        find = _RunFinder(eligible).of_sample
        return _match_rows(profiles.samples, cells, find, runs, profiles.samples.__getitem__)


def _key_column(table: Table, finder: _RunFinder) -> int:
    for index, name in enumerate(table.names):
        if heading_means(name, "file"):
            return index
    hits = [sum(finder.knows(name) for name in c.labels.levels) for c in table.columns]
    return int(np.argmax(hits))


def _label_text(table: Table, row: int, index: int) -> str:
    """A number with decimals is written one way, whatever the file's decimal mark."""
    column = table.columns[index]
    text = column.text(row)
    if re.search(r"\d[.,]\d", text) and not np.isnan(column.numbers[row]):
        return cell_text(float(column.numbers[row]))
    return "" if is_blank(text) else text


def _match_rows(
    names: Sequence[str],
    cells: dict[str, list[str]],
    find: Callable[[str], RunMatch],
    runs: Sequence[RunInfo],
    place: Callable[[int], str],
) -> MatchedLabels:
    labels: dict[str, dict[str, str]] = {column: {} for column in cells}
    first_rows: dict[str, int] = {}
    unmatched = []
    matches = [find(name) if name else ([], 0) for name in names]
    closest = {
        run.id: closeness
        for found, closeness in sorted(matches, key=lambda m: m[1])
        for run in found
    }
    for row, (name, (candidates, closeness)) in enumerate(zip(names, matches, strict=True)):
        found = [run for run in candidates if closest[run.id] == closeness]
        if not found:
            unmatched.append(name or place(row))
        for run in found:
            first = first_rows.setdefault(run.id, row)
            for column, texts in cells.items():
                if texts[row] and labels[column].setdefault(run.id, texts[row]) != texts[row]:
                    raise InputError(
                        f"{place(first)} and {place(row)} both stand for {run.name} or a copy of "
                        f'it, but give it a different {column}: "{labels[column][run.id]}" and '
                        f'"{texts[row]}".'
                    )
    if not first_rows:
        example = f" The runs have names such as {runs[0].name}." if runs else ""
        raise InputError(
            f"none of {listed(unmatched, 4)} is the name of a run or a sample.{example}"
        )
    notes = []
    if unmatched:
        notes.append(
            f"No run was found for {counted(len(unmatched), 'row')}: {listed(unmatched, 4)}."
        )
    if unlabelled := [
        run.name for run in runs if run.kind == "sample" and run.id not in first_rows
    ]:
        notes.append(
            f"No row was found for {counted(len(unlabelled), 'run')}: {listed(unlabelled, 4)}."
        )
    return MatchedLabels(labels, len(first_rows), notes)
