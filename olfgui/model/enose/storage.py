"""Runs and methods in a project. A run is two records: its summary, and its readings on disk."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

from olfgui.model.enose.health import RunSummary, summary
from olfgui.model.enose.runs import Method, Run, RunInfo, content_hash
from olfgui.model.project import Project, Record
from olfgui.model.project.disk_arrays import disk_backed
from olfgui.model.project.project import READINGS

RUN, REMOVED, METHOD = "enose run", "enose removed run", "enose method"
VERDICT = "enose run verdict"
Records = dict[tuple[str, str], Record]
_summaries: WeakKeyDictionary[Record, RunSummary] = WeakKeyDictionary()


def stored_runs(project: Project) -> list[RunSummary]:
    """In the order of measuring. It reads no disk, and an unchanged run stays the same object."""
    runs = [_summary(record) for (kind, _), record in project.records.items() if kind == RUN]
    return sorted(runs, key=lambda run: run.started or datetime.max)


def load_run(project: Project, run_id: str) -> Run:
    """With its readings, which come from disk."""
    arrays = project.records[READINGS, run_id].arrays
    return Run.of(_summary(project.records[RUN, run_id]), arrays["times"], arrays["ratios"])


def with_runs(project: Project, runs: Iterable[Run]) -> Project:
    return with_records(project, new_records(project, runs))


def new_records(project: Project, runs: Iterable[Run]) -> Records:
    """The slow half of `with_runs`. A run that the project has is left out.

    So is a shorter copy of it. A longer copy takes its place, and keeps what the user typed.
    """
    records: Records = {}
    by_start: dict[object, list[RunSummary]] = {}
    for stored in stored_runs(project):
        by_start.setdefault(_start(stored), []).append(stored)
    for run in runs:
        if not len(run.times):
            continue
        run = replace(run, content_hash=run.content_hash or content_hash(run.ratios))
        alike = by_start.setdefault(_start(run), [])
        for other in alike:
            readings = records.get((READINGS, other.id)) or project.records[READINGS, other.id]
            if other.id == run.id or (run.started and _begin_alike(readings, run)):
                if len(run.times) > other.count:
                    typed = ("id", "sample", "replicate", "kind", "operator", "notes", "queued_as")
                    records |= run_records(replace(run, **{n: getattr(other, n) for n in typed}))
                    alike[alike.index(other)] = _summary(records[RUN, other.id])
                break
        else:
            records |= run_records(run)
            alike.append(_summary(records[RUN, run.id]))
    return records


def run_records(run: Run) -> Records:
    readings = Record({}, disk_backed({"times": run.times, "ratios": run.ratios}))
    return {(RUN, run.id): Record(as_fields(summary(run))), (READINGS, run.id): readings}


def with_records(project: Project, records: Records) -> Project:
    return replace(project, records={**project.records, **records}) if records else project


def with_details(project: Project, changes: Mapping[str, Mapping[str, Any]]) -> Project:
    """By run id, what the user can type: `sample`, `kind`, `replicate`, `operator` or `notes`."""
    edited = {
        (RUN, run_id): Record({**project.records[RUN, run_id].fields, **details})
        for run_id, details in changes.items()
    }
    return with_records(project, edited)


def without_runs(project: Project, run_ids: Collection[str]) -> Project:
    """Their hashes stay, so that a followed folder does not bring them back."""
    records = dict(project.records)
    for run_id in run_ids:
        digest = records.pop((RUN, run_id)).fields["content_hash"]
        del records[READINGS, run_id]
        records.pop((VERDICT, run_id), None)
        records[REMOVED, run_id] = Record({"content_hash": digest})
    return replace(project, records=records)


def removed_hashes(project: Project) -> set[str]:
    return {
        record.fields["content_hash"]
        for (kind, _), record in project.records.items()
        if kind == REMOVED
    }


def stored_verdict(project: Project, run_id: str) -> list[tuple[str, str]]:
    """What each model said of a run when it was judged, and its reservation, if any."""
    record = project.records.get((VERDICT, run_id))
    return [(text, remark) for text, remark in record.fields["verdicts"]] if record else []


def verdict_records(run_id: str, verdicts: Iterable[tuple[str, str]]) -> Records:
    return {(VERDICT, run_id): Record({"verdicts": list(verdicts)})}


def stored_methods(project: Project) -> dict[str, Method]:
    return {
        name: Method(**record.fields)
        for (kind, name), record in project.records.items()
        if kind == METHOD
    }


def with_method(project: Project, method: Method) -> Project:
    return project.with_record(METHOD, method.name, Record(asdict(method)))


def as_fields(info: RunInfo) -> dict[str, Any]:
    return asdict(info) | {"started": info.started.isoformat() if info.started else None}


def from_fields(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments for a `RunInfo` or a `RunSummary`."""
    known = {member.name for member in fields(RunSummary)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in stored.items()
        if name in known
    } | {
        "started": stored["started"] and datetime.fromisoformat(stored["started"]),
        "method": Method(**stored["method"]),
        "gaps": tuple(map(tuple, stored["gaps"])),
    }


def _summary(record: Record) -> RunSummary:
    if record not in _summaries:
        _summaries[record] = RunSummary(**from_fields(record.fields))
    return _summaries[record]


def _start(run: RunInfo) -> object:
    """The time of day only: the same file's date can be read in two ways."""
    return (run.started.time(), run.sensors) if run.started else run.id


def _begin_alike(readings: Record, run: Run) -> bool:
    ratios = readings.arrays["ratios"]
    shared = min(len(ratios), len(run.ratios))
    return bool((ratios[:shared] == run.ratios[:shared]).all())
