"""E-nose measurements in a table: a row for each reading of a curve, or for each sample."""

import hashlib
import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from olfgui.model.data.column_roles import ColumnRole, RoleTable, TableKind
from olfgui.model.data.reading import Choices, Column, Document, Table, table_of, tidied
from olfgui.model.enose.models.study import common_unit
from olfgui.model.enose.nos import parse_date, sample_and_replicate
from olfgui.model.enose.runs import (
    ONE_READING,
    PEAK_AND_FINAL,
    PEN3_SENSORS,
    RUN_KINDS,
    TABLE_SUFFIXES,
    TABLE_VALUES,
    MeasurementMethod,
    Measurements,
    Run,
    TableValues,
    content_hash,
    is_near_baseline,
    with_table_values,
)
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.text import (
    SECONDS,
    cell_text,
    heading_means,
    is_blank,
    is_number,
    mentioned_meaning,
    name_key,
    number_or_nan,
    words_of,
)

MIN_READINGS, MAX_SENSORS, MAX_RUNS = 10, 128, 20_000
MAX_REPLICATES = 30
"""More rows under one name may as well be the readings of a plateau."""
MAX_RATIO = 1000
SMOOTH = 0.15
"""A curve's steps have less than this share of the variance that its rows have in random order."""
ROWS = {"readings": "a reading of a curve", "samples": "a sample"}
_NAMING = ("run", "sample", "replicate")
_EXPORTED = {
    "kind": RUN_KINDS,
    "state": ("finished", "interrupted"),
    "simulated": ("yes", "no"),
    "values": tuple(TABLE_VALUES),
    "after_gap": ("0", "1"),
}
"""The columns that olfgui's own exports add, with what they hold."""
_CLOCK = re.compile(r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)")
_SENSOR = re.compile(
    r"(w\d[csw]|(s|r|ch|channel|mq|tgs|mics|mos|f|feature)[ _-]?\d|sensor).*", re.I
)
_PEN3_SENSOR = re.compile(rf"(?<![a-z\d])({'|'.join(PEN3_SENSORS)})(?![a-z\d])", re.I)


def read_table_runs(
    roles: RoleTable, progress: Progress = silent, *, one_of_many: bool = False
) -> Measurements:
    """The runs of a table of the kind `ENOSE_TABLE`, and the labels that stand beside them.

    Its `answers` can state "rows", one of `ROWS`, and "values", one of `TABLE_VALUES`. A table that
    is `one_of_many` in a folder, and names no samples, is one run.
    """
    sensors = _sensor_columns(roles)
    numbers = np.column_stack([_numbers(roles.table.columns[c]) for c in sensors.values()])
    times = _seconds(roles)
    are_curves = _rows_are(roles, numbers, times, one_of_many) == "readings"
    groups = _curve_rows(roles, times) if are_curves else list(np.arange(len(numbers))[:, None])
    if len(groups) > MAX_RUNS:
        raise InputError(f"it holds {len(groups):,} runs. The limit is {MAX_RUNS:,}.")
    runs, rows_by_id = [], {}
    for done, rows in enumerate(groups):
        progress(done / len(groups), "Reading the runs")
        run: Run | None
        if are_curves:
            run = _curve(roles, rows, sensors, numbers[rows], times, alone=len(groups) == 1)
        else:
            run = _sample(roles, int(rows[0]), sensors, numbers[rows[0]])
        if run:
            run = _described(roles, run, rows, done + 1 if len(groups) > 1 else None)
            runs.append(run)
            rows_by_id[run.id] = rows
    if not runs:
        raise InputError("no row has a number for each sensor.")
    guessed = _guessed_values(roles, runs)
    runs = [_with_values(roles, run, rows_by_id[run.id], guessed) for run in _numbered(runs)]
    return Measurements(
        runs,
        _texts_by_run(roles, roles.columns("label"), rows_by_id),
        _texts_by_run(roles, [*roles.columns("run"), *roles.columns("sample")], rows_by_id),
    )


def is_label_table(roles: RoleTable) -> bool:
    """Whether it only describes runs that are elsewhere, as the list beside a folder's curves."""
    sensors = [roles.table.names[column] for column in roles.columns("sensor")]
    if roles.has("time") or any(map(_is_sensor_heading, sensors)):
        return False
    if any(map(roles.is_stated, roles.columns("sensor"))) or len(roles.table) == 0:
        return False
    files = [name for name in roles.texts("run") if name != _without_suffix(name)]
    lists_files = 2 * len({*files}) > len(roles.table)
    return lists_files or (not sensors and roles.has("run", "sample"))


# The roles of the columns


def _table(document: Document, choices: Choices, _kind: TableKind) -> Table:
    grid = document.grid(choices)
    if not (grid.head and re.match(r"\S+ 1:\S+ 2:", " ".join(grid.head[0]))):
        return tidied(table_of(grid, choices))
    # LIBSVM's format: a class, and then cells such as "3:2.37".
    choices = replace(choices, separator=" ", header_row=0, decimal=".")
    table = table_of(document.grid(choices), choices)
    columns = [table.columns[0]]
    for index, column in enumerate(table.columns[1:], 1):
        parts = [column.text(row).partition(":") for row in range(len(table))]
        if wrong := [row for row, part in enumerate(parts) if part[0] != str(index)]:
            raise InputError(f"{table.place(wrong[0], index)}: feature {index} is missing.")
        columns.append(Column.of([number_or_nan(part[2], ".") for part in parts]))
    names = ("class", *(f"feature {index}" for index in range(1, len(columns))))
    return replace(table, names=names, columns=tuple(columns), notes=())


def _guess_roles(roles: RoleTable) -> None:
    table = roles.table
    for column in roles.free_columns():
        if role := _role_by_heading(roles, column):
            roles.assign(column, role)
    if not roles.has("time"):
        _guess_time(roles)
    if table.header is None and _starts_with_climate(table, free := roles.free_columns()):
        for column in free[:2]:
            roles.leave_out(column, "it looks like humidity or temperature")
    candidates = []
    for column in roles.free_columns():
        name, cells = table.names[column], table.columns[column]
        numbers = _numbers(cells)
        is_numeric = 2 * np.isfinite(numbers).sum() >= (~cells.blank).sum() and not cells.has_ticks
        counts = len(table) > 2 and bool((np.diff(numbers) == 1).all())
        holds_names = not is_numeric or heading_means(name, "lot number")
        if cells.blank.all():
            roles.leave_out(column, "it is empty")
        elif not is_numeric and _CLOCK.search(cells.text(0)) and not roles.has("started"):
            roles.assign(column, "started")
        elif _is_sensor_heading(name) and is_numeric:
            candidates.append(column)
        elif column == 0 and holds_names and cells.is_unique and not roles.has("run"):
            roles.assign(column, "run")
        elif counts or _counts_readings(roles, numbers):
            roles.leave_out(column, "it counts the rows")
        elif not is_numeric or heading_means(name, "run label", "class", "date", "bottle"):
            roles.assign(column, "label")
        elif table.header is not None and table.is_unnamed(column):
            roles.leave_out(column, "it has no heading")
        elif name != "NO" and (heading_means(name, "not a sensor") or name_key(name) == "t"):
            roles.leave_out(column, "it is no gas sensor")
        else:
            candidates.append(column)
    _guess_sensors(roles, candidates)
    if is_label_table(roles):
        raise InputError("it lists samples or files, but has no sensors' readings.")


def _counts_readings(roles: RoleTable, numbers: Floats) -> bool:
    """Whether they count up within each named run."""
    runs = _named_rows(roles, ("run", "sample"))
    steps = np.concatenate([np.diff(numbers[rows]) for rows in runs])
    return len(steps) >= MIN_READINGS and bool(np.mean(steps == 1) > 0.9)


def _role_by_heading(roles: RoleTable, column: int) -> str | None:
    name = roles.table.names[column]
    if name in _EXPORTED and {*roles.examples(column)} <= {*_EXPORTED[name]}:
        return name
    if _is_sensor_heading(name) or roles.table.is_unnamed(column):
        return None
    meanings = {"file": "run", "run name": "run", "replicate": "replicate", "sample": "sample"}
    role = next((role for meaning, role in meanings.items() if heading_means(name, meaning)), None)
    if role is None or not roles.fits(column, role):
        return None
    if (rival := roles.column(role)) is None:
        return role
    # Of "record_id" and "filename", or of "sample no." and "product", the one in words is the name.
    in_words = roles.table.columns[rival].is_numeric and not roles.table.columns[column].is_numeric
    if in_words and not roles.is_stated(rival):
        roles.leave_out(rival, f'"{name}" names the {role}s')
        return role
    return "label"


def _guess_time(roles: RoleTable) -> None:
    table, clocks = roles.table, []
    for column in roles.free_columns():
        name, cells = table.names[column], table.columns[column]
        if _CLOCK.search(cells.text(0)):
            clocks.append(column)
            continue
        numbers = _numbers(cells)
        steps = np.diff(numbers[~np.isnan(numbers)])
        if len(steps) < MIN_READINGS / 2 or _is_sensor_heading(name):
            continue
        even = np.mean(np.abs(steps - np.median(steps)) < 0.1 * np.median(steps)) >= 0.9
        if table.is_unnamed(column):
            is_time = column == 0 and even and table.header is None
        elif words_of(name) == ["t"]:  # It may be the temperature.
            is_time = even
        else:
            mentions_time = {"second", "seconds"} & {*words_of(name)} or mentioned_meaning(
                name, ["time"]
            )
            is_time = heading_means(name, "elapsed time") or bool(mentions_time)
        if is_time and steps.any() and max(map(len, _named_rows(roles))) > 1:
            rising = np.concatenate([np.diff(numbers[rows]) for rows in _named_rows(roles)])
            if np.mean(~(rising < 0)) >= 0.9 and np.mean(rising > 0) > 0.05:
                roles.assign(column, "time")
                return
    for column in clocks:
        # Samples are minutes apart, and the readings of a curve seconds.
        steps = np.diff(_clock_seconds(table.columns[column]))
        if len(steps) and np.nanmedian(steps) < 30 and np.mean(steps > 0) > 0.01:
            roles.assign(column, "time")
            return


def _guess_sensors(roles: RoleTable, candidates: list[int]) -> None:
    """A number beside the sensors, such as a panel's score, must not pass for one of them."""
    names = roles.table.names
    titled = [column for column in candidates if _is_sensor_heading(names[column])]
    pen3 = [column for column in titled if _PEN3_SENSOR.search(names[column])]
    groups = _named_rows(roles)
    for column in candidates:
        numbers = _numbers(roles.table.columns[column])
        if roles.has("after_gap"):  # An export of readings, maybe of several instruments.
            is_sensor = True
        elif len(pen3) >= len(PEN3_SENSORS):
            is_sensor = column in pen3
        elif column in titled:
            is_sensor = True
        elif roles.has("time"):
            is_sensor = len(groups) == 1 or any(np.ptp(numbers[rows]) != 0 for rows in groups)
        elif len(groups) > 1 and _is_smooth(numbers[groups[0], None]):
            is_sensor = any(np.ptp(numbers[rows]) != 0 for rows in groups)
        else:
            describes_samples = roles.has("run", "sample", "label")
            is_sensor = not describes_samples or 2 * len(titled) <= len(candidates)
        roles.assign(column, "sensor" if is_sensor else "label")


def _is_sensor_heading(heading: str) -> bool:
    return bool(_SENSOR.fullmatch(heading) or _PEN3_SENSOR.search(heading))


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


ENOSE_TABLE = TableKind(
    "e-nose table",
    roles=(
        ColumnRole("sensor", "Sensor", "A sensor's values", several=True),
        ColumnRole("time", "Time", "The time of each reading of a curve"),
        ColumnRole("run", "Run", "The name of the measurement, or of its file"),
        ColumnRole("sample", "Sample", "Replicates share it, and are tested together"),
        ColumnRole("replicate", "Replicate", "Tells the runs of one sample apart", fits=is_number),
        ColumnRole("label", "Label", "What a model can learn to tell", several=True),
        ColumnRole("started", "Started", "The date and time of the run"),
        ColumnRole("kind", "Kind", "sample, blank or reference"),
        ColumnRole("state", "State", "finished or interrupted"),
        ColumnRole("simulated", "Simulated", "yes or no"),
        ColumnRole("values", "Values", "ratio or level"),
        ColumnRole("after_gap", "After a gap", "1 where readings are missing before this one"),
    ),
    required=(("sensor",),),
    guess=_guess_roles,
    table=_table,
)

# The numbers


def _numbers(column: Column) -> Floats:
    """Without a unit that all cells have, as in "151.2 kΩ"."""
    if column.written and (unit := common_unit(column.written.levels)):
        cells = [column.text(row).removesuffix(unit) for row in range(len(column))]
        return Column.of(cells, column.decimal).numbers
    return column.numbers


def _sensor_columns(roles: RoleTable) -> dict[str, int]:
    """By the sensors' names, in their usual order."""
    columns = roles.columns("sensor")
    numbered = [f"S{place + 1}" for place in range(len(columns))]
    names = [roles.table.names[column] for column in columns]
    if all(map(roles.table.is_unnamed, columns)):
        names = numbered
    short = [(m[1] if (m := _PEN3_SENSOR.search(name)) else name).upper() for name in names]
    if len(columns) > MAX_SENSORS * (2 if _are_peaks_and_finals(names) else 1):
        raise InputError(f"it has {len(columns):,} sensors. The limit is {MAX_SENSORS}.")
    for usual in (PEN3_SENSORS, numbered):
        if sorted(short) == sorted(usual):
            return {name: columns[short.index(name)] for name in usual}
    if len({*short}) == len(short) and {*short} <= {*PEN3_SENSORS}:
        names = short
    return dict(zip(names, columns, strict=True))


def _are_peaks_and_finals(names: list[str]) -> bool:
    return names == [f"S{place // 2 + 1}{'MF'[place % 2]}" for place in range(len(names) // 2 * 2)]


def _seconds(roles: RoleTable) -> Floats | None:
    if (index := roles.column("time")) is None:
        return None
    column = roles.table.columns[index]
    if _CLOCK.search(column.text(0)):
        return _clock_seconds(column)
    words = words_of(roles.heading("time"))
    is_titled = words and not roles.table.is_unnamed(index)
    return _numbers(column) * (SECONDS.get(words[-1], 1.0) if is_titled else 1.0)


def _clock_seconds(column: Column) -> Floats:
    seconds = np.full(len(column), np.nan)
    for row in range(len(column)):
        if clock := _CLOCK.search(column.text(row)):
            hour, minute, second = clock.groups()
            decimal = "," if "," in second else "."
            seconds[row] = 3600 * int(hour) + 60 * int(minute) + number_or_nan(second, decimal)
    # Half a day, so that a twelve-hour clock may pass noon and any clock midnight.
    return (seconds - seconds[0]) % 43_200


def _guessed_values(roles: RoleTable, runs: list[Run]) -> TableValues:
    """Never resistances: dividing by a baseline that is none would take the signal away."""
    if any((run.ratios < 0).any() for run in runs):
        return "level"
    headings = " ".join(roles.table.names[column] for column in roles.columns("sensor"))
    if "g/g0" in name_key(headings) or runs[0].method == PEAK_AND_FINAL:
        return "ratio"
    of_pen3 = all({*run.sensors} <= {*PEN3_SENSORS} for run in runs)
    if of_pen3 and np.median([np.median(run.ratios) for run in runs]) < MAX_RATIO:
        return "ratio"
    from_baseline = [run.method.has_curves and is_near_baseline(run.ratios[0]) for run in runs]
    return "ratio" if np.mean(from_baseline) > 0.5 else "level"


def _with_values(roles: RoleTable, run: Run, rows: Ints, guessed: TableValues) -> Run:
    exported = next((each for each in TABLE_VALUES if each == roles.texts("values")[rows[0]]), None)
    values = roles.option("values", "The values are", TABLE_VALUES, exported or guessed)
    return with_table_values(run, values)


# The rows


def _named_rows(roles: RoleTable, naming: tuple[str, ...] = _NAMING) -> list[Ints]:
    """The rows that agree in all columns of these roles, in the order of the file."""
    codes = [roles.table.columns[c].labels.codes for role in naming for c in roles.columns(role)]
    if not codes:
        return [np.arange(len(roles.table))]
    groups = np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(groups, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(groups[order])) + 1), key=lambda r: r[0])


def _rows_are(roles: RoleTable, numbers: Floats, times: Floats | None, one_of_many: bool) -> str:
    """One of `ROWS`."""
    is_stated = "rows" in dict(roles.choices.answers)
    guess = "" if is_stated else _guess_rows(roles, numbers, times, one_of_many)
    return roles.option("rows", "Each row is", ROWS, guess)


def _guess_rows(roles: RoleTable, numbers: Floats, times: Floats | None, one_of_many: bool) -> str:
    if times is not None:
        return "readings"
    is_named = roles.has("run", "sample")
    groups = _named_rows(roles, _NAMING if is_named else ("label",))
    length = np.median([len(rows) for rows in groups])
    is_libsvm = roles.table.header is None and not roles.table.is_unnamed(0)
    if is_libsvm or (len(groups) > 1 and length < MIN_READINGS) or (is_named and length == 1):
        return "samples"
    smooth = np.mean([_is_smooth(numbers[rows]) for rows in groups]) > 0.5
    if len(groups) == 1 and (smooth or one_of_many or length < MIN_READINGS):
        return "readings"
    if is_named and smooth:
        return "readings"
    if len(groups) > 1 and not smooth and (not is_named or length <= MAX_REPLICATES):
        return "samples"
    return roles.answer("rows", "is each row a sample, or a reading of a curve?", ROWS)


def _is_smooth(numbers: Floats) -> bool:
    """By von Neumann's ratio, for most sensors."""
    numbers = numbers[:, np.isfinite(numbers).any(axis=0)]
    numbers = numbers[np.isfinite(numbers).all(axis=1)]
    if len(numbers) < MIN_READINGS or not numbers.size:
        return False
    steps = np.mean(np.diff(numbers, axis=0) ** 2, axis=0)
    return bool(np.mean(steps <= 2 * SMOOTH * numbers.var(axis=0)) >= 0.5)


def _curve_rows(roles: RoleTable, times: Floats | None) -> list[Ints]:
    is_named = roles.has("run", "sample")
    if times is None:
        return _named_rows(roles, _NAMING if is_named else (*_NAMING, "label"))
    curves = []
    for rows in _named_rows(roles):
        restarts = np.flatnonzero(np.diff(np.nan_to_num(times[rows], nan=np.inf)) < 0) + 1
        restarts = restarts[np.isfinite(times[rows[restarts - 1]])]
        if len(restarts) and not (is_named or roles.has("label")):
            place = roles.table.place(int(rows[restarts[0]]), roles.column("time"))
            raise InputError(f"{place}: the time starts again. Add a column that names each run.")
        curves += np.split(rows, restarts)
    return curves


def _curve(
    roles: RoleTable,
    rows: Ints,
    sensors: dict[str, int],
    numbers: Floats,
    all_times: Floats | None,
    *,
    alone: bool,
) -> Run:
    table = roles.table
    if len(rows) < MIN_READINGS and not roles.has("state"):
        what = "it" if alone else f"the run from {table.place(int(rows[0]))}"
        raise InputError(f"{what} has {len(rows)} rows, and a curve needs {MIN_READINGS} readings.")
    # An export of several instruments leaves the others' sensors empty.
    present = np.isfinite(numbers).any(axis=0) | np.isnan(numbers).all()
    sensors = {name: c for (name, c), has in zip(sensors.items(), present, strict=True) if has}
    numbers = numbers[:, present]
    # Without a time, a row is a second.
    times = np.arange(len(rows), dtype=float) if all_times is None else all_times[rows]
    valid = np.isfinite(numbers).all(axis=1) & np.isfinite(times)
    if valid.mean() < 0.9:
        row = int(np.argmin(valid))
        missing = np.isnan(numbers[row])
        column = [*sensors.values()][missing.argmax()] if missing.any() else roles.column("time")
        place = table.place(int(rows[row]), column)
        raise InputError(f"{place}: no number here, as in {np.sum(~valid):,} rows in all.")
    times = times[valid] - times[valid][0]
    interval = float(f"{times[-1] / max(len(times) - 1, 1):.3g}") or 1.0
    gaps: list[int] = []
    if (marks := roles.column("after_gap")) is not None:
        gaps = np.flatnonzero(table.columns[marks].numbers[rows[valid]][1:] == 1).tolist()
    return Run(
        name="",
        sample="",
        sensors=tuple(sensors),
        method=MeasurementMethod("", 0.0, 0.0, 0.0, float(times[-1] + interval), interval),
        gaps=tuple((float(times[at]), float(times[at + 1])) for at in gaps),
        garbled=int(np.sum(~valid)),
        times=times,
        ratios=numbers[valid],
    )


def _sample(roles: RoleTable, row: int, sensors: dict[str, int], numbers: Floats) -> Run | None:
    if np.isnan(numbers).any():
        column = [*sensors.values()][np.isnan(numbers).argmax()]
        roles.report("There is no number here, so the row was left out.", row, column)
        return None
    names, method, ratios = tuple(sensors), ONE_READING, numbers[None]
    if _are_peaks_and_finals(list(names)):
        method, ratios = PEAK_AND_FINAL, numbers.reshape(-1, 2).T
        names = tuple(name.removesuffix("M") for name in names[::2])
        names = PEN3_SENSORS if len(names) == len(PEN3_SENSORS) else names
    times = np.arange(len(ratios), dtype=float)
    return Run(name="", sample="", sensors=names, method=method, times=times, ratios=ratios)


def _described(roles: RoleTable, run: Run, rows: Ints, number: int | None) -> Run:
    """With what its first row says of it. `number` is its place in a table of several runs."""

    def text(role: str) -> str:
        column = roles.column(role)
        return "" if column is None else roles.table.columns[column].text(int(rows[0]))

    stem = _without_suffix(roles.name)
    name = text("run") or text("sample") or (f"{stem} {number}" if number else roles.name)
    sample, replicate = sample_and_replicate(_without_suffix(name))
    if recorded := re.fullmatch(r"(.+) #(\d{1,3})", name):  # As olfgui names the runs it records.
        sample, replicate = recorded[1], int(recorded[2])
    if (stated := number_or_nan(text("replicate"))).is_integer():
        replicate = int(stated)
    stamp = parse_date(text("started") or text("time"))
    digest = content_hash(run.ratios)
    # A file's run keeps its id under another name, but two rows with equal numbers are two runs.
    identity = digest if run.method.has_curves else f"{name}\n{replicate}\n{digest}"
    return replace(
        run,
        id=hashlib.sha256(identity.encode()).hexdigest()[:32],
        name=name,
        sample=text("sample") if text("sample") and text("run") else sample,
        replicate=replicate,
        kind=next((kind for kind in RUN_KINDS if kind == text("kind")), "sample"),
        state="interrupted" if text("state") == "interrupted" else "finished",
        simulated=text("simulated") == "yes",
        started=stamp.likeliest if stamp else None,
        content_hash=digest,
    )


def _numbered(runs: list[Run]) -> list[Run]:
    """Runs of one name are its replicates."""
    counts, seen = Counter(run.name for run in runs), Counter[str]()
    are_told_apart = len({(run.name, run.replicate) for run in runs}) == len(runs)
    numbered = []
    for run in runs:
        if counts[run.name] > 1:
            seen[run.name] += 1
            replicate = run.replicate if are_told_apart else seen[run.name]
            run = replace(run, name=f"{run.name} #{replicate}", replicate=replicate)
        numbered.append(run)
    return numbered


def _without_suffix(name: str) -> str:
    path = PurePath(name.replace("\\", "/"))
    return path.stem if path.suffix.lower() in (*TABLE_SUFFIXES, ".nos") else name


def _texts_by_run(
    roles: RoleTable, columns: list[int], rows_by_id: dict[str, Ints]
) -> dict[str, dict[str, str]]:
    found = {}
    for index in columns:
        column = roles.table.columns[index]
        if any(np.ptp(column.labels.codes[rows]) for rows in rows_by_id.values()):
            roles.leave_out(index, "it changes within a run")
            continue
        texts = {run_id: label_text(column, int(rows[0])) for run_id, rows in rows_by_id.items()}
        found[roles.table.names[index]] = {run_id: text for run_id, text in texts.items() if text}
    return found


def label_text(column: Column, row: int) -> str:
    """A number with decimals is written one way, whatever the file's decimal mark."""
    text = column.text(row)
    if re.search(r"\d[.,]\d", text) and not np.isnan(column.numbers[row]):
        return cell_text(float(column.numbers[row]))
    return "" if is_blank(text) else text
