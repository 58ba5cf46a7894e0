"""E-nose runs as tables, files and the report of a day."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.importing import ImportedRuns
from olfgui.model.enose.runs import (
    PEN3_SENSORS,
    TABLE_SUFFIXES,
    TABLE_VALUES,
    MeasurementMethod,
    Measurements,
    Run,
    RunInfo,
)
from olfgui.model.enose.storage import (
    finished_counts,
    load_queue,
    load_run,
    load_verdict_models,
    load_verdicts,
    stored_runs,
)
from olfgui.model.files import write_text
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Project
from olfgui.report.document import Report
from olfgui.report.spreadsheet import (
    ROWS_PER_STEP,
    check_sheet_size,
    inert,
    is_workbook,
    write_workbook,
)
from olfgui.report.table import Column, Table

type Warnings = Mapping[str, Sequence[str]]
_READING_COLUMNS = ("run", "sample", "replicate", "kind", "state", "simulated", "started")


def write_readings(
    path: Path,
    project: Project,
    runs: Sequence[RunSummary],
    progress: Progress = silent,
    encoding: str = "utf-8",
) -> None:
    """A row for each reading, as a workbook or as CSV, by the suffix."""
    others = [name for run in runs for name in run.sensors if name not in PEN3_SENSORS]
    sensors = list(dict.fromkeys([*PEN3_SENSORS, *others]))
    # Only where it matters, so that the PEN3's own export keeps its columns.
    with_values = any(run.has_levels for run in runs) or len(sensors) > len(PEN3_SENSORS)
    titles = [*_READING_COLUMNS, "values"] if with_values else _READING_COLUMNS
    loaded = (load_run(project, info.id) for info in runs)
    if is_workbook(path):
        check_sheet_size(path, sum(run.count for run in runs), len(sensors))
        write_workbook(path, [_readings_table(list(loaded), titles, sensors)], progress)
    else:
        write_text(path, _readings_csv(loaded, len(runs), titles, sensors, progress), encoding)


def _readings_csv(
    runs: Iterator[Run],
    count: int,
    titles: Sequence[str],
    sensors: Sequence[str],
    progress: Progress,
) -> Iterator[str]:
    """Only one run is in memory at a time."""
    yield _csv_line([*titles, "seconds", "after_gap", *sensors]) + "\n"
    for done, run in enumerate(runs):
        cells = ["%.15g" if name in run.sensors else "" for name in sensors]
        start = _csv_line(list(map(str, _run_cells(run)[: len(titles)]))).replace("%", "%%")
        line = ",".join([start, "%.4f", "%d", *cells]) + "\n"
        order = [run.sensors.index(name) for name in sensors if name in run.sensors]
        rows = np.column_stack([run.times, run.after_gap, run.ratios[:, order]])
        for at in range(0, len(rows), ROWS_PER_STEP):
            progress((done + at / len(rows)) / count, "Exporting readings")
            yield "".join(line % tuple(row) for row in rows[at : at + ROWS_PER_STEP].tolist())


def _readings_table(
    runs: Sequence[Run], run_titles: Sequence[str], sensors: Sequence[str]
) -> Table:
    titles = [*run_titles, "seconds", "after_gap", *sensors]
    columns: dict[str, list[object]] = {title: [] for title in titles}
    for run in runs:
        for title, cell in zip(run_titles, _run_cells(run), strict=False):
            columns[title] += [cell] * len(run.times)
        columns["seconds"] += run.times.round(4).tolist()
        columns["after_gap"] += run.after_gap.astype(int).tolist()
        ratios = dict(zip(run.sensors, run.ratios.T.tolist(), strict=True))
        for name in sensors:
            columns[name] += ratios.get(name, [np.nan] * len(run.times))
    return Table("Readings", [Column(title, cells) for title, cells in columns.items()])


def _run_cells(run: Run) -> tuple[str | int, ...]:
    simulated = "yes" if run.simulated else "no"
    values = "level" if run.has_levels else "ratio"
    return (
        run.name,
        run.sample,
        run.replicate,
        run.kind,
        run.state,
        simulated,
        _started(run),
        values,
    )


def run_title(run: RunInfo) -> str:
    marks = ["simulated"] if run.simulated else []
    if run.kind != "sample":
        marks.append(run.kind)
    if run.doubt:
        marks.append("not assigned")
    return f"{run.sample} #{run.replicate}" + (f" ({', '.join(marks)})" if marks else "")


def run_file(run: RunInfo) -> str:
    """The name of the file that it was read from. Nothing for a port or the simulator."""
    file = PureWindowsPath(run.origin)  # It takes both kinds of slash.
    return file.name if file.suffix.lower() in (".nos", *TABLE_SUFFIXES) else ""


def run_columns(runs: Sequence[RunInfo]) -> list[Column]:
    """What names each run, and traces it to its file."""
    columns = [
        Column("Run", [run_title(run) for run in runs]),
        Column("File", [run_file(run) for run in runs]),
        Column("Started", [_started(run) for run in runs]),
    ]
    return [column for column in columns if any(column.cells)]


def phases_text(method: MeasurementMethod) -> str:
    return (
        f"flush {method.flush:g} s, zero {method.zero:g} s, presampling {method.presampling:g} s, "
        f"measurement {method.measurement:g} s"
    )


def method_text(method: MeasurementMethod) -> str:
    if not method.has_curves:
        return method.name
    if not (method.name or method.lead):  # A table does not say what came before its readings.
        return f"measurement {method.measurement:g} s"
    return f"{method.name}: {phases_text(method)}" if method.name else phases_text(method)


def verdict_text(project: Project, run: RunInfo) -> str:
    """Every verdict comes before the remarks, so that a narrow cell hides none."""
    verdicts = load_verdicts(project, run.id)
    texts = ", ".join(text for text, _ in verdicts)
    remarks = "; ".join(dict.fromkeys(remark for _, remark in verdicts if remark))
    return f"{texts} ({remarks})" if remarks else texts


def values_sentence(runs: Sequence[RunInfo]) -> str:
    """What the numbers of tables were taken for. Nothing if no run is from a table."""
    kinds = dict.fromkeys(TABLE_VALUES[run.table_values] for run in runs if run.table_values)
    return f"The values were read as {', or as '.join(kinds)}." if kinds else ""


def measurements_sentence(measurements: Measurements) -> str:
    runs, labels = measurements.runs, list(measurements.labels)
    what = counted(len(runs), "run" if runs[0].method.has_curves else "measurement")
    samples = counted(len({run.sample for run in runs}), "sample")
    labelled = f", labelled with {listed(labels, 4)}" if labels else ""
    sensors = counted(len(runs[0].sensors), "sensor")
    return f"{what} of {samples} on {sensors}{labelled}. {values_sentence(runs)}"


def import_sentence(imported: ImportedRuns) -> str:
    parts = [f"Imported {counted(imported.new, 'run')}."]
    if imported.known:
        parts.append(f"Left out {counted(imported.known, 'run')} that the project has already.")
    if imported.errors:
        parts += [f"{counted(len(imported.errors), 'file')} could not be read."]
    if labels := list(imported.measurements.labels):
        parts.append(f"Labels for Models: {listed(labels, 4)}.")
    return " ".join([*parts, values_sentence(imported.measurements.runs)]).strip()


def queue_table(project: Project) -> Table:
    """With an empty last row, to type a new sample in."""
    entries, runs = load_queue(project), stored_runs(project)
    done, verdicts = finished_counts(project), defaultdict(list)
    for run in runs:
        if run.queued_as and run.state == "finished" and (text := verdict_text(project, run)):
            verdicts[run.queued_as].append(f"{run_file(run) or f'#{run.replicate}'}: {text}")
    simulated = {run.queued_as for run in runs if run.simulated} & {each.id for each in entries}
    counts = [f"{done[e.id]}, simulated" if e.id in simulated else str(done[e.id]) for e in entries]
    columns: dict[str, tuple[list[str], str]] = {
        "Sample": ([entry.sample for entry in entries], "Type a name in the last row"),
        "Kind": (
            [entry.kind for entry in entries],
            "A blank is clean air. A reference shows drift.",
        ),
        "Runs": ([str(entry.replicates) for entry in entries], "How many replicates to measure"),
        "Done": (counts, "Finished runs, deleted ones included"),
        "Notes": ([entry.notes for entry in entries], "Kept with each run"),
        "Verdict": (["; ".join(verdicts[entry.id]) for entry in entries], "From the saved models"),
    }
    return Table(
        "Queue",
        [
            Column(title, [*cells, ""], predicted=title == "Verdict", about=about)
            for title, (cells, about) in columns.items()
        ],
        demo=bool(simulated),
    )


def runs_table(project: Project, runs: Sequence[RunSummary], warnings: Warnings) -> Table:
    verdicts = [verdict_text(project, run) for run in runs]
    states = [
        run.state + (", simulated" if run.simulated else ", not assigned" if run.doubt else "")
        for run in runs
    ]
    columns = [
        Column("Sample", [run.sample for run in runs], about="Replicates share this name"),
        Column("No.", np.array([run.replicate for run in runs]), "d", about="The replicate"),
        Column("Kind", [run.kind for run in runs]),
        Column("File", [run_file(run) for run in runs], about="Source has its whole path"),
        Column("Started", [_started(run) for run in runs]),
        Column("State", states),
        Column("Verdict", verdicts, predicted=True, about="As given when the run was judged"),
        Column("Model", [", ".join(load_verdict_models(project, run.id)) for run in runs]),
        Column("Warnings", [" ".join(warnings[run.id]) for run in runs]),
        Column("Notes", [run.notes for run in runs]),
        Column("Operator", [run.operator for run in runs]),
        Column("Readings", np.array([run.count for run in runs]), "d"),
        Column("Values", [run.table_values or "ratio" for run in runs], about="As in its file"),
        Column("Method", [method_text(run.method) for run in runs]),
        Column("Source", [run.origin for run in runs]),
    ]
    return Table("Runs", columns, demo=bool(runs) and all(run.simulated for run in runs))


def runs_sentence(runs: Sequence[RunSummary], warnings: Warnings) -> str:
    counts = {
        "simulated": sum(run.simulated for run in runs),
        "interrupted": sum(run.state == "interrupted" for run in runs),
        "not assigned": sum(bool(run.doubt) for run in runs),
        "with warnings": sum(bool(warnings[run.id]) for run in runs),
    }
    remarks = [f"{count:,} {what}" for what, count in counts.items() if count]
    samples = counted(len({run.sample for run in runs}), "sample")
    return f"{counted(len(runs), 'run')} of {samples}: {listed(remarks or ['no warnings'])}."


def runs_of_day(project: Project, run_id: str) -> list[RunSummary]:
    """Those of that run's day, or else of the latest day."""
    if not (runs := stored_runs(project)):
        return []
    day = _day(next((run for run in runs if run.id == run_id), runs[-1]))
    return [run for run in runs if _day(run) == day]


def day_report(project: Project, runs: Sequence[RunSummary], warnings: Warnings) -> Report:
    """`runs` are those of one day."""
    all_columns, day = runs_table(project, runs, warnings), _day(runs[0])
    shown = ("Sample", "No.", "Kind", "File", "Started", "State", "Verdict", "Model", "Notes")
    table = Table(
        "Runs", [each for each in all_columns.columns if each.title in shown], demo=all_columns.demo
    )
    sensors = dict.fromkeys(name for run in runs for name in run.sensors)
    peaks = [dict(zip(run.sensors, run.peaks, strict=True)) for run in runs]
    peak_columns = [Column(name, [row.get(name, np.nan) for row in peaks]) for name in sensors]
    titles = Column("Run", [run_title(run) for run in runs])
    peaks_title = "Peaks" if any(run.has_levels for run in runs) else "Peak G/G0"
    hashes = "".join(sorted(run.content_hash for run in runs))
    facts = {
        "Data": f"{counted(len(runs), 'run')} of {day or 'no date'}",
        "SHA-256 of the runs' hashes": hashlib.sha256(hashes.encode()).hexdigest(),
        "Operator": ", ".join(dict.fromkeys(run.operator for run in runs if run.operator)),
        "Method": "; ".join(dict.fromkeys(method_text(run.method) for run in runs)),
    }
    return Report(
        f"E-nose measurements of {day}" if day else "E-nose measurements without a date",
        runs_sentence(runs, warnings),
        [f"{run_title(run)}: {' '.join(warnings[run.id])}" for run in runs if warnings[run.id]],
        [table, Table(peaks_title, [titles, *peak_columns], demo=all_columns.demo)],
        tuple((name, fact) for name, fact in facts.items() if fact),
        tables_first=True,
    )


def _started(run: RunInfo) -> str:
    return run.started.isoformat(" ", "seconds") if run.started else ""


def _day(run: RunInfo) -> str:
    return str(run.started.date()) if run.started else ""


def _csv_line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(inert, cells))
    return line.getvalue().removesuffix("\r\n")
