"""What the e-nose stores in a project: runs, the queue, labels, models and the tab's settings.

A run is two records: its summary, and its readings, which stay on disk. Until the project is saved
with it, a run is also in a log beside the project, from which a crash is recovered.
"""

import json
import platform
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np

from olfgui.model.enose.health import RunSummary, run_summary
from olfgui.model.enose.models.features import RunFeatures, levels_and_signal_to_noise
from olfgui.model.enose.models.study import Labels, Settings, predictable_labels
from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.enose.runs import (
    MeasurementMethod,
    Run,
    RunInfo,
    RunKind,
    TableValues,
    ValueKind,
    content_hash,
    with_table_values,
)
from olfgui.model.enose.simulation import DEMO_ORIGIN, SimulatedFault, olive_oil_season
from olfgui.model.errors import InputError
from olfgui.model.json_text import json_text
from olfgui.model.project import Project, ProjectFile, Record
from olfgui.model.project.codec import RecordKind, SettingsKind, decode, encode
from olfgui.model.project.logbook import Logbook
from olfgui.model.project.project import READINGS as READINGS_KIND
from olfgui.model.project.project import RecordKey
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key

STANDARD_METHOD = MeasurementMethod("Standard")
type Records = dict[RecordKey, Record]
"""For `Project.with_records`. A worker makes them, since that is the slow half of storing."""


@dataclass(frozen=True)
class MeasureSettings:
    """The controls of the Measure page."""

    source: str = "simulator"
    """Or "folder", "lines" or "replay"."""
    method: str = STANDARD_METHOD.name
    operator: str = ""
    folder: str = ""
    address: str = ""
    baud: int = 9600
    columns: str = ""
    values: ValueKind = "ratio"
    start: str = ""
    stop: str = ""
    replayed: tuple[str, ...] = ()
    speed: int = 20
    seed: int = 0
    fault: SimulatedFault | None = None

    @property
    def needs_queue(self) -> bool:
        return self.source in ("lines", "simulator")


@dataclass(frozen=True)
class QueueEntry:
    """A sample to measure. How far it has got is read off the runs, so that survives a crash."""

    sample: str
    kind: RunKind = "sample"
    replicates: int = 1
    notes: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True, eq=False)
class _Readings:
    times: Floats
    ratios: Floats


@dataclass(frozen=True)
class _FollowedFolder:
    folder: str
    computer: str = field(default_factory=lambda: platform.node())
    """A colleague who opens the project elsewhere must not start following too."""
    since: datetime | None = field(default=None, compare=False)


# Named by the id of a run.
RUNS = RecordKind("enose run", RunSummary)
READINGS = RecordKind(READINGS_KIND, _Readings)
REMOVED_RUNS = RecordKind("enose removed run", str, in_field="content_hash")
_REMOVED_FROM_QUEUE = RecordKind("enose removed run entry", str, in_field="entry")
VERDICTS = RecordKind("enose run verdict", list[tuple[str, str]], in_field="verdicts")
"""What each model said when the run was judged, and its reservation, if any."""
VERDICT_MODELS = RecordKind("enose run verdict models", list[str], in_field="models")
"""The name of the model behind each of those."""
# Named by a label.
LABELS = RecordKind("enose labels", dict[str, str], in_field="runs")
"""Texts by the id of a run. Those of deleted runs stay, for when the runs come back."""
MODELS = RecordKind("enose model", EnoseModel)

METHODS = RecordKind("enose method", MeasurementMethod)
MEASURE_SETTINGS = SettingsKind("enose setup", MeasureSettings, "measure")
MODEL_SETTINGS = SettingsKind("enose model settings", Settings, "enose model settings")
_QUEUE = RecordKind("enose queue", tuple[QueueEntry, ...], in_field="entries")
_FOLLOWED = RecordKind("enose setup", _FollowedFolder)

_TYPED_DETAILS = ("id", "sample", "replicate", "kind", "operator", "notes", "queued_as", "doubt")
_LOG_INFO, _LOG_ROWS = b"I", b"R"
_features: WeakKeyDictionary[Record, tuple[Floats, Floats]] = WeakKeyDictionary()

# Runs


def stored_runs(project: Project) -> list[RunSummary]:
    """The project's runs without their readings, in the order of measuring.

    It reads no disk, and an unchanged run stays the same object.
    """
    return sorted(RUNS.load_all(project).values(), key=lambda run: run.started or datetime.max)


def load_run(project: Project, run_id: str) -> Run:
    """The run of this id with its readings, which come from disk. Raises KeyError if it is gone."""
    readings = READINGS.decode(project.records[READINGS.kind, run_id])
    return Run.from_info(_load_summary(project, run_id), readings.times, readings.ratios)


def load_features(project: Project, run: RunSummary) -> RunFeatures:
    """The readings are read from disk once."""
    readings = project.records[READINGS.kind, run.id]
    if readings not in _features:
        _features[readings] = levels_and_signal_to_noise(load_run(project, run.id))
    return RunFeatures(run, *_features[readings])


def with_runs(project: Project, runs: Iterable[Run]) -> Project:
    """The project with these runs added. One that it has already is left out.

    So is a shorter copy of it. A longer copy takes its place, and keeps what the user typed.
    """
    return project.with_records(new_run_records(project, runs))


def new_run_records(project: Project, runs: Iterable[Run]) -> Records:
    """What `with_runs` adds."""
    records: Records = {}
    by_start: dict[object, dict[str, RunSummary]] = {}
    for stored in stored_runs(project):
        by_start.setdefault(_start_key(stored), {})[stored.id] = stored

    def is_copy(run: Run, other: RunSummary) -> bool:
        if other.id == run.id or not run.started:
            return other.id == run.id
        key = READINGS.kind, other.id
        ratios = READINGS.decode(records.get(key) or project.records[key]).ratios
        shared = min(len(ratios), len(run.ratios))
        return np.array_equal(ratios[:shared], run.ratios[:shared])

    for run in runs:
        same_start = by_start.setdefault(_start_key(run), {})
        original = next((other for other in same_start.values() if is_copy(run, other)), None)
        if len(run.times) <= (original.count if original else 0):
            continue
        typed = {name: getattr(original, name) for name in _TYPED_DETAILS} if original else {}
        run = replace(run, content_hash=run.content_hash or content_hash(run.ratios), **typed)
        same_start[run.id] = run_summary(run)
        records |= RUNS.encode_all({run.id: same_start[run.id]})
        records |= READINGS.encode_all({run.id: _Readings(run.times, run.ratios)})
    return records


def run_ids_in(records: Records) -> list[str]:
    return [name for kind, name in records if kind == RUNS.kind]


def with_details(project: Project, changes: Mapping[str, Mapping[str, Any]]) -> Project:
    """By run id, what the user can type: `sample`, `kind`, `replicate`, `operator` or `notes`."""
    edited = {}
    for run_id, details in changes.items():
        settled: dict[str, Any] = {"doubt": ""} if "sample" in details else {}
        edited[run_id] = replace(_load_summary(project, run_id), **{**settled, **details})
    return project.with_records(RUNS.encode_all(edited))


def with_values(project: Project, run_ids: Iterable[str], values: TableValues) -> Project:
    """With the numbers of these runs' tables taken for `values`. Their verdicts go."""
    runs = [with_table_values(load_run(project, run_id), values) for run_id in run_ids]
    records = RUNS.encode_all({run.id: run_summary(run) for run in runs})
    records |= READINGS.encode_all({run.id: _Readings(run.times, run.ratios) for run in runs})
    for kind in (VERDICTS, VERDICT_MODELS):
        project = kind.without(project, *(run.id for run in runs))
    return project.with_records(records)


def without_runs(project: Project, run_ids: Collection[str]) -> Project:
    """A followed folder does not bring them back, and the queue still counts them as done."""
    runs = [_load_summary(project, run_id) for run_id in run_ids]
    hashes = {run.id: run.content_hash for run in runs}
    entries = {
        run.id: run.queued_as
        for run in runs
        if run.queued_as and run.state == "finished" and not run.simulated
    }
    project = project.with_records(_REMOVED_FROM_QUEUE.encode_all(entries))
    for kind in (RUNS, READINGS, VERDICTS, VERDICT_MODELS):
        project = kind.without(project, *run_ids)
    return project.with_records(REMOVED_RUNS.encode_all(hashes))


def load_removed_hashes(project: Project) -> set[str]:
    return set(REMOVED_RUNS.load_all(project).values())


def load_verdicts(project: Project, run_id: str) -> list[tuple[str, str]]:
    return VERDICTS.load(project, run_id) or []


def load_verdict_models(project: Project, run_id: str) -> list[str]:
    """The names of the models that gave `load_verdicts`. Early projects did not store them."""
    return VERDICT_MODELS.load(project, run_id) or []


def _load_summary(project: Project, run_id: str) -> RunSummary:
    return RUNS.decode(project.records[RUNS.kind, run_id], run_id)


def _start_key(run: RunInfo) -> object:
    """The time of day only: the same file's date can be read in two ways."""
    return (run.started.time(), run.sensors) if run.started else run.id


# The log of the run in progress


class RunLog:
    def __init__(self, logbook: Logbook) -> None:
        self._logbook = logbook
        self._info: dict[str, Any] = {}
        self._count = 0

    def write(self, run: Run) -> None:
        """Whatever is new in `run`. Its state comes last, so "finished" implies every reading."""
        info = encode(RunInfo, run)
        if run.id != self._info.get("id"):
            self._count = 0
            self._write_info(info | {"state": "interrupted"})
        if len(run.times) > self._count:
            rows = np.column_stack([run.times[self._count :], run.ratios[self._count :]])
            self._logbook.append(run.id, _LOG_ROWS + rows.astype("<f8").tobytes())
            self._count = len(run.times)
        if info != self._info:
            self._write_info(info)

    def _write_info(self, info: dict[str, Any]) -> None:
        self._logbook.append(info["id"], _LOG_INFO + json_text(info).encode())
        self._info = info


def recover_runs(file: ProjectFile) -> Project:
    """The file's project, with the runs that a crash kept from being saved in it."""
    project = file.project
    saved = {name for _, name in project.records}
    try:
        for name, entries in file.logbook.unsaved_logs():
            rows = b"".join(entry[1:] for entry in entries if entry.startswith(_LOG_ROWS))
            if rows and name not in saved:
                last = [entry for entry in entries if entry.startswith(_LOG_INFO)][-1]
                info = decode(RunInfo, json.loads(last[1:]), "the log")
                table = np.frombuffer(rows, "<f8").reshape(-1, 1 + len(info.sensors))
                project = with_runs(project, [Run.from_info(info, table[:, 0], table[:, 1:])])
            elif not file.read_only and (entries or name in saved):
                file.logbook.drop([name])
    except (OSError, ValueError, TypeError, LookupError) as error:
        file.close()
        raise InputError(
            f"{file.path}: the unsaved runs beside it, {file.path.name}-run-…, cannot be read: "
            f"{str(error).rstrip('.')}. Move them away to open the project without them."
        ) from error
    return project


# The queue


def load_queue(project: Project) -> list[QueueEntry]:
    return list(_QUEUE.load(project, "samples") or ())


def with_queue(project: Project, entries: Iterable[QueueEntry]) -> Project:
    return _QUEUE.with_value(project, "samples", tuple(entries))


def with_new_sample(project: Project) -> Project:
    entries = load_queue(project)
    return with_queue(project, [*entries, QueueEntry(unused_sample_name(project, entries))])


def unused_sample_name(project: Project, entries: Iterable[QueueEntry]) -> str:
    """One that no run has, or two samples would pass for replicates."""
    taken = {entry.sample for entry in entries} | {run.sample for run in stored_runs(project)}
    names = (f"Sample {number + 1}" for number in range(len(taken) + 1))
    return next(name for name in names if name not in taken)


def finished_counts(project: Project) -> Counter[str]:
    """Finished runs, by the id of their entry. Deleted ones count, or the queue would rewind."""
    runs = RUNS.load_all(project).values()
    finished = {run.id: run.queued_as for run in runs if run.state == "finished" and run.queued_as}
    return Counter((_REMOVED_FROM_QUEUE.load_all(project) | finished).values())


def pending_entries(
    project: Project, entries: Iterable[QueueEntry] | None = None
) -> list[QueueEntry]:
    """An entry for each run that is still to be made, of `entries` or of the project's queue."""
    done = finished_counts(project)
    queue = load_queue(project) if entries is None else entries
    return [entry for entry in queue for _ in range(entry.replicates - done[entry.id])]


# The Measure page's settings


def load_methods(project: Project) -> dict[str, MeasurementMethod]:
    return {STANDARD_METHOD.name: STANDARD_METHOD} | METHODS.load_all(project)


def with_method(project: Project, method: MeasurementMethod) -> Project:
    return METHODS.with_value(project, method.name, method)


def chosen_method(project: Project) -> MeasurementMethod:
    return load_methods(project).get(MEASURE_SETTINGS.load(project).method, STANDARD_METHOD)


def was_following(project: Project) -> bool:
    """Whether this computer followed the project's folder, and nobody pressed Stop."""
    settings, followed = MEASURE_SETTINGS.load(project), _FOLLOWED.load(project, "following")
    return settings.source == "folder" and followed == _FollowedFolder(settings.folder)


def with_following(project: Project, folder: str | None) -> Project:
    if folder is None:
        return _FOLLOWED.without(project, "following")
    return _FOLLOWED.with_value(project, "following", _FollowedFolder(folder, since=datetime.now()))


def followed_since(project: Project) -> datetime | None:
    followed = _FOLLOWED.load(project, "following")
    return followed.since if followed else None


# Labels and models


def load_labels(project: Project) -> dict[str, dict[str, str]]:
    return LABELS.load_all(project)


def with_labels(project: Project, labels: Labels) -> Project:
    """Add to the project's labels. An empty text takes a run's label away."""
    stored = load_labels(project)
    spellings = {name_key(name): name for name in stored}
    for name, texts in labels.items():
        name = name if name in stored else spellings.get(name_key(name), name)
        merged = {run: text for run, text in {**stored.get(name, {}), **texts}.items() if text}
        project = LABELS.with_value(project, name, merged)
    return project


def without_label(project: Project, name: str) -> Project:
    """Its model goes with it."""
    return MODELS.without(LABELS.without(project, name), name)


def load_models(project: Project) -> list[EnoseModel]:
    return list(MODELS.load_all(project).values())


def with_model(project: Project, model: EnoseModel) -> Project:
    return MODELS.with_value(project, model.target.name, model)


def has_model(project: Project, model: EnoseModel) -> bool:
    """Whether the project's model for that label is this one."""
    saved = MODELS.load(project, model.target.name)
    return saved is not None and saved.name == model.name and saved.training is not None


def load_model_settings(project: Project) -> Settings:
    """With a target and a group that exist among the labels."""
    settings, labels = MODEL_SETTINGS.load(project), load_labels(project)
    if settings.target not in labels:
        likeliest = next(iter(predictable_labels(labels) or labels), "")
        settings = replace(settings, target=likeliest, kind="auto")
    if settings.group not in labels or settings.group == settings.target:
        settings = replace(settings, group="")
    return settings


# The demo


def with_demo_oils(project: Project) -> Project:
    """A simulated season of olive oils, with its panel's labels."""
    season = olive_oil_season()
    return with_labels(with_runs(project, season.runs), season.labels)


def without_demo_oils(project: Project) -> Project:
    """If it has the demo's oils: without simulated runs, and their labels, models and queue."""
    runs = [run for run in stored_runs(project) if run.simulated]
    if not any(run.origin == DEMO_ORIGIN for run in runs):
        return project
    run_ids, entry_ids = {run.id for run in runs}, {run.queued_as for run in runs}
    labels = [name for name, texts in load_labels(project).items() if texts and {*texts} <= run_ids]
    models = [model.target.name for model in load_models(project) if model.simulated]
    project = MODELS.without(LABELS.without(project, *labels), *models)
    queue = [entry for entry in load_queue(project) if entry.id not in entry_ids]
    return without_runs(with_queue(project, queue), run_ids)
