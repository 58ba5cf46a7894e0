"""`olfgui enose record`, `export`, `features`, `evaluate`, `train` and `apply`."""

import math
import signal
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from olfgui.cli.inputs import Output
from olfgui.cli.table_options import table_choices
from olfgui.cli.text import aligned
from olfgui.model.enose.health import fault_warnings, run_warnings, sensor_faults
from olfgui.model.enose.importing import read_measurements
from olfgui.model.enose.models import (
    Settings,
    evaluate,
    features_of,
    load_model,
    save_model,
    study_of,
    train,
    updated_model,
    verdict,
)
from olfgui.model.enose.models.diagnostics import search_sensors
from olfgui.model.enose.models.features import RunFeatures
from olfgui.model.enose.models.paper import paper_pipeline
from olfgui.model.enose.models.study import EnoseStudy, Labels
from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.enose.models.validation import EnoseEvaluation, EnoseScore, accuracy_or_r2
from olfgui.model.enose.recording import ReadingSource, Recorder, RecordingPlan
from olfgui.model.enose.runs import (
    MAX_PHASE_SECONDS,
    MeasurementMethod,
    Measurements,
    Run,
    with_table_values,
)
from olfgui.model.enose.sources import FolderSource, SimulatorSource
from olfgui.model.enose.storage import QueueEntry, load_labels, load_run, recover_runs, stored_runs
from olfgui.model.enose.stream import StreamSource
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import SUFFIX, Project, ProjectFile
from olfgui.model.text import fold_text, name_key
from olfgui.report.enose import values_sentence, write_readings
from olfgui.report.enose_models import (
    applied_table,
    features_table,
    model_details,
    model_headline,
    model_history,
    model_warnings,
    paper_table,
    scores_table,
    sensors_table,
    smallest_set_sentence,
    update_sentence,
    update_warnings,
    verdicts_sentence,
)
from olfgui.report.spreadsheet import write_table

MAX_RECORDING_SECONDS = 366 * 86_400


def run(options: Namespace, progress: Progress) -> Output:
    verbs = {
        "record": _record,
        "export": _export,
        "features": _features,
        "evaluate": _evaluate,
        "train": _train,
        "apply": _apply,
    }
    return verbs[options.enose_verb](options, progress)


def _record(options: Namespace, progress: Progress) -> Output:
    if options.seconds > MAX_RECORDING_SECONDS:
        raise InputError(f"--seconds: the limit is a year, {MAX_RECORDING_SECONDS:,} seconds.")
    source, method, entries = _source_and_queue(options)
    path, new = options.project, not options.project.exists()
    with ProjectFile.create(path, Project()) if new else ProjectFile.open(path) as file:
        if file.read_only:
            raise InputError(f"{path}: cannot be recorded into. {file.read_only_reason}")
        file.save(recover_runs(file))
        before = set(stored_runs(file.project))
        plan = RecordingPlan(file.project, method, options.operator, entries)
        recorder = Recorder(source, plan, file.logbook)
        notices = _save_until_stopped(
            recorder, file, options.seconds, isinstance(source, FolderSource), progress
        )
        stored = stored_runs(file.project)
        if recorder.failure:
            if new and not stored:
                file.discard()
            raise recorder.failure
    runs, found = [each for each in stored if each not in before], run_warnings(stored)
    warnings = [*notices, *(f"{each.name}: {text}" for each in runs for text in found[each.id])]
    if not runs:
        warnings.append("No new reading came.")
    fields = {
        "runs": len(runs),
        "readings": sum(each.count for each in runs),
        "interrupted": sum(each.state == "interrupted" for each in runs),
        "garbled": recorder.update.garbled,
        "simulated": isinstance(source, SimulatorSource),
        "warnings": warnings,
    }
    readings = counted(sum(each.count for each in runs), "reading")
    kind = "simulated run" if fields["simulated"] else "run"
    cut = f" ({fields['interrupted']} interrupted)" if fields["interrupted"] else ""
    summary = f"Stored {readings} in {counted(len(runs), kind)}{cut} in {path}."
    return fields, "\n".join([summary, *warnings])


def _source_and_queue(
    options: Namespace,
) -> tuple[ReadingSource, MeasurementMethod, list[QueueEntry]]:
    if options.source != "simulator" and Path(options.source).is_dir() and options.source:
        return FolderSource(Path(options.source)), MeasurementMethod(), []
    # A long recording is a row of runs with no pause between them, so that memory stays flat.
    parts = math.ceil(options.seconds / MAX_PHASE_SECONDS)
    seconds = options.seconds / parts
    method = MeasurementMethod(
        flush=0, zero=0, presampling=0, measurement=seconds, interval=min(1, seconds)
    )
    entries = [QueueEntry(options.sample, replicates=parts)]
    if options.source == "simulator":
        return SimulatorSource(options.seed), method, entries
    settings = options.baud, options.columns, options.values, options.start, options.stop
    return StreamSource(options.source, *settings, cycles=parts), method, entries


def _save_until_stopped(
    recorder: Recorder, file: ProjectFile, seconds: float, timed: bool, progress: Progress
) -> list[str]:
    """Save each run as it ends. Returns what was wrong with the source at the end."""
    begun = time.monotonic()
    with _stopping_on_signals(recorder.stop):
        try:
            while True:
                recorder.wait(0.05)
                running, project = recorder.running, file.project
                while recorder.ended:
                    project = project.with_records(recorder.ended.popleft().records)
                if project is not file.project:
                    _save(file, project)
                if not running:
                    return list(recorder.update.notices)
                done = (time.monotonic() - begun) / seconds
                if timed and done >= 1:
                    recorder.stop()
                progress(min(done, 1), next(iter(recorder.warnings), recorder.update.phase))
        finally:
            recorder.stop()
            recorder.wait(5)


def _save(file: ProjectFile, project: Project) -> None:
    try:
        file.save(project)
    except InputError as error:
        cause = str(error).partition(" Use Save as")[0]
        kept = "What reached the disk is kept beside the project, and opens with it."
        raise InputError(f"{cause} The recording has stopped. {kept}") from error


@contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl+C and SIGTERM end the recording. A second one ends the program."""

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        restore()
        stop()

    earlier = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in earlier:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()


def _export(options: Namespace, progress: Progress) -> Output:
    with ProjectFile.open(options.project) as file:
        project = recover_runs(file)
    runs = stored_runs(project)
    write_readings(options.out, project, runs, progress)
    readings = sum(each.count for each in runs)
    fields = {
        "runs": len(runs),
        "readings": readings,
        "interrupted": sum(each.state == "interrupted" for each in runs),
        "simulated": sum(each.simulated for each in runs),
    }
    summary = (
        f"Wrote {counted(readings, 'reading')} of {counted(len(runs), 'run')} to {options.out}."
    )
    return fields, summary


def _read(options: Namespace, progress: Progress, label: str = "") -> Measurements:
    """`label` is a column that the tables must have, and that is no sensor."""
    if any(path.suffix.lower() == SUFFIX for path in options.paths):
        return _project_measurements(options.paths)
    stated = options.column, options.answer, options.sheet, options.separator, options.decimal
    choices = None
    if label or any(stated) or options.encoding or options.header_row is not None:
        choices = table_choices(options)
        choices = choices.with_column(label, "label") if label else choices
    return read_measurements(options.paths, progress, choices=choices)


def _project_measurements(paths: list[Path]) -> Measurements:
    if len(paths) > 1:
        raise InputError(f"{paths[0]}: a project cannot be joined with other files. Name it alone.")
    with ProjectFile.open(paths[0]) as file:
        project = recover_runs(file)
        runs = [load_run(project, each.id) for each in stored_runs(project)]
    if not runs:
        raise InputError(f"{paths[0]}: the project holds no e-nose runs.")
    return Measurements(runs, load_labels(project))


def _reading_notes(measurements: Measurements) -> list[str]:
    if values := values_sentence(measurements.runs):
        hint = "--answer values=ratio, level, resistance or conductance changes that."
        return [f"{values} {hint}", *measurements.notes]
    return list(measurements.notes)


def _features(options: Namespace, progress: Progress) -> Output:
    measurements = _read(options, progress)
    runs, notes = measurements.runs, _reading_notes(measurements)
    write_table(options.out, features_table(runs))
    named: dict[str, list[str]] = {}
    for each in runs:
        for warning in (*each.warnings, *fault_warnings(sensor_faults(each))):
            named.setdefault(warning, []).append(each.name)
    warnings = [f"{listed(names, 3)}: {warning}" for warning, names in named.items()]
    done = f"Wrote the features of {counted(len(runs), 'run')} to {options.out}."
    fields = {"runs": len(runs), "sensors": runs[0].sensors, "warnings": warnings, "notes": notes}
    return fields, "\n".join([done, *warnings, *notes])


def _evaluated(
    options: Namespace, progress: Progress
) -> tuple[EnoseEvaluation, Labels, list[str], list[str]]:
    """The evaluation, all labels, warnings, and notes on the reading."""
    from olfgui.model.data.reading import naming  # These load pandas, which would delay `record`.
    from olfgui.model.enose.label_tables import MatchedLabels, labels_from_table

    own_label = "" if options.labels else options.target
    measurements = _read(options, part_of(progress, 0.0, 0.5), own_label)
    runs, notes = (
        _with_reference(measurements.runs, options.reference),
        _reading_notes(measurements),
    )
    if options.labels:
        matched = labels_from_table(options.labels, runs)
    elif measurements.labels:
        matched = MatchedLabels(measurements.labels, len(runs), [], "file")
    else:
        raise InputError("--labels: these runs have no labels of their own. Name a table of them.")
    # The column of files is no label, but as a group it makes each run a sample of its own.
    labels = {matched.key: {each.id: each.id for each in runs}} | matched.labels
    if options.group:
        labels = measurements.names | measurements.labels | labels
    with naming((options.labels or options.paths[0]).name):
        target = _label_column(options.target, list(matched.labels))
        group = options.group and _label_column(options.group, list(labels))
        settings = Settings(target, options.kind, group, seed=options.seed)
        study = _study([features_of(each) for each in runs], labels, settings, matched.key)
        evaluation = evaluate(study, part_of(progress, 0.5, 0.8))
    return evaluation, labels, model_warnings(evaluation) + matched.notes, notes


def _evaluate(options: Namespace, progress: Progress) -> Output:
    from olfgui.model.data.reading import naming

    evaluation, labels, warnings, notes = _evaluated(options, progress)
    study = evaluation.study
    with naming((options.labels or options.paths[0]).name):
        paper = paper_pipeline(study, labels, part_of(progress, 0.8, 0.9)) if options.paper else []
    fields = _evaluation_fields(evaluation) | {"warnings": warnings, "notes": notes}
    parts = [
        "\n".join([model_headline(evaluation), model_details(evaluation), *warnings, *notes]),
        aligned(scores_table(evaluation)),
    ]
    if paper:
        table = paper_table(evaluation, paper)
        fields["paper"] = {r.name: {"training": r.training, "test": r.testing} for r in paper}
        parts.append(f"{table.title}\n{aligned(table)}")
    if options.sensors:
        search = search_sensors(evaluation, part_of(progress, 0.9, 1.0))
        fields["smallest_set"] = [study.sensors[sensor] for sensor in search.smallest.sensors]
        table = sensors_table(evaluation, search)
        parts.append(f"{smallest_set_sentence(evaluation, search)}\n{aligned(table)}")
    return fields, "\n\n".join(parts)


def _train(options: Namespace, progress: Progress) -> Output:
    evaluation, _, warnings, notes = _evaluated(options, progress)
    model = train(evaluation, part_of(progress, 0.8, 1.0))
    save_model(options.out, model)
    fields = {"model": model.name, "warnings": warnings, "notes": notes}
    lines = [model_headline(evaluation), model_details(evaluation), *warnings, *notes]
    lines.append(f"Saved the {model.name} to {options.out}.")
    return _evaluation_fields(evaluation) | fields, "\n".join(lines)


def _apply(options: Namespace, progress: Progress) -> Output:
    if options.save and not options.known:
        raise InputError("--save: it writes the model as --known updates it. Give both.")
    model = load_model(options.model)
    measurements = _read(options, part_of(progress, 0.0, 0.5))
    if model.target.name in {*measurements.runs[0].sensors} - {*model.sensors}:
        measurements = _read(options, part_of(progress, 0.0, 0.5), model.target.name)
    runs = _with_reference(_as_learned(measurements.runs, model, options), options.reference)
    key = name_key(model.reference)
    runs = [replace(r, kind="reference") if key and name_key(r.sample) == key else r for r in runs]
    measured = [features_of(each) for each in runs]
    warnings: list[str] = []
    if options.known:
        model, warnings = _updated(model, measured, options.known, part_of(progress, 0.5, 0.7))
    references, verdicts = [each for each in measured if each.run.kind == "reference"], []
    for done, each in enumerate(measured):
        progress(0.7 + 0.3 * done / len(measured), "Giving verdicts")
        verdicts.append(verdict(model, each, references))
    write_table(options.out, applied_table(runs, verdicts, model))
    if options.save:
        save_model(options.save, model)
    notes = _reading_notes(replace(measurements, runs=runs))
    fields = {
        "model": model.name,
        "runs": len(runs),
        "unknown": sum(each.unknown for each in verdicts),
        "known": len(model.update.runs) if model.update else 0,
        "warnings": warnings,
        "notes": notes,
    }
    lines = [verdicts_sentence([[each] for each in verdicts]), model_history(model)]
    lines += [update_sentence(model), *warnings, *notes, f"Wrote {options.out}."]
    return fields, "\n".join(filter(None, lines))


def _as_learned(runs: list[Run], model: EnoseModel, options: Namespace) -> list[Run]:
    """Tables' values are taken for what they were in training, unless the user says otherwise."""
    values = model.table_values
    if not values or "values" in dict(options.answer):
        return runs
    return [
        with_table_values(r, values) if r.table_values not in (None, values) else r for r in runs
    ]


def _updated(
    model: EnoseModel, measured: list[RunFeatures], path: Path, progress: Progress
) -> tuple[EnoseModel, list[str]]:
    """By the known runs that the table at `path` names, with warnings."""
    from olfgui.model.data.reading import naming
    from olfgui.model.enose.label_tables import labels_from_table

    matched = labels_from_table(path, [each.run for each in measured])
    columns = list(matched.labels)
    with naming(path.name):
        if len(columns) > 1:
            named = any(fold_text(each) == fold_text(model.target.name) for each in columns)
            plain = not named and "label" in map(fold_text, columns)
            columns = [_label_column("label" if plain else model.target.name, columns)]
        model = updated_model(model, measured, matched.labels[columns[0]], progress)
    # Most runs are meant to have no row.
    notes = [note for note in matched.notes if not note.startswith("No row")]
    return model, [*update_warnings(model), *notes]


def _study(measured: list[RunFeatures], labels: Labels, settings: Settings, key: str) -> EnoseStudy:
    """Files are often named after their class, as apple0001 to apple0030 are."""
    try:
        return study_of(measured, labels, settings)
    except NotEnoughData as error:
        if settings.group or "replicates" not in str(error):
            raise
        hinted = NotEnoughData(f"{error} If each file is a sample of its own, add --group {key}.")
    unnamed = [
        replace(each, run=replace(each.run, sample="")) if each.run.kind == "sample" else each
        for each in measured
    ]
    study = study_of(unnamed, labels, settings)
    ids = {run.id for run in study.runs}
    if len({e.run.sample for e in measured if e.run.id in ids}) > len(study.target.classes):
        raise hinted
    note = (
        "The files are named after their classes, and were taken for different samples. If they "
        "are replicates, the score says nothing about new samples: name the samples with --group."
    )
    return replace(study, notes=(note, *study.notes))


def _with_reference(runs: list[Run], name: str | None) -> list[Run]:
    if name is None:
        return runs
    if not any(fold_text(each.sample) == fold_text(name) for each in runs):
        raise InputError(f'--reference: no run is of a sample named "{name}".')
    return [
        replace(r, kind="reference") if fold_text(r.sample) == fold_text(name) else r for r in runs
    ]


def _label_column(name: str, columns: list[str]) -> str:
    alike = [column for column in columns if fold_text(column) == fold_text(name)]
    if not alike:
        raise InputError(f'there is no column "{name}". Its labels are {", ".join(columns)}.')
    return name if name in alike else alike[0]


def _evaluation_fields(evaluation: EnoseEvaluation) -> dict[str, Any]:
    study, expected, days = evaluation.study, evaluation.expected, evaluation.across_days

    def score_fields(score: EnoseScore) -> dict[str, Any]:
        value, baseline = accuracy_or_r2(study, score)
        errors = {"mean_absolute_error": score.value, "baseline_error": score.baseline}
        errors = {} if study.target.classes else errors
        return {"score": value, "baseline": baseline, **errors, "runs": len(score.rows)}

    same_days = evaluation.across_samples.score
    # Where nothing can be tested, no more than the baseline can be expected.
    untested = replace(same_days, value=same_days.baseline, losses=same_days.baseline_losses)
    return {
        "answer": model_headline(evaluation),
        **score_fields(expected or untested),
        "metric": "accuracy" if study.target.classes else "r2",
        "tested": expected is not None,
        "label_goes_with_day": evaluation.confounded_with_day,
        "label_goes_with_order": evaluation.confounded_with_order,
        "across_days": days and score_fields(days.score),
        "same_days": score_fields(same_days),
        "runs": len(study.y),
        "samples": study.sample_count,
        "classes": study.target.classes,
        "dropped_sensors": study.dropped_sensors,
        "seed": study.settings.seed,
    }
