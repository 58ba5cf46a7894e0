"""`olfgui enose evaluate`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from olfgui.cli.inputs import Output
from olfgui.cli.text import aligned
from olfgui.model.data.reading.document import naming
from olfgui.model.data.reading.words import folded
from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.models import (
    Evaluation,
    Features,
    Settings,
    Study,
    evaluate,
    features_of,
    study_of,
)
from olfgui.model.enose.models.label_sources import labels_from_table
from olfgui.model.enose.models.paper import paper_pipeline
from olfgui.model.enose.models.sensors import search_sensors
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.models.validation import Score, rising_scores
from olfgui.model.enose.runs import Run
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.progress import Progress, part_of
from olfgui.report import enose_model_tables as tables
from olfgui.report import enose_models as sentences


def run(options: Namespace, progress: Progress) -> Output:
    runs = _with_reference(read_runs(options.paths, part_of(progress, 0.0, 0.5)), options.reference)
    matched = labels_from_table(options.labels, runs)
    # The column of files is no label, but as a group it makes each run a sample of its own.
    labels = matched.labels | {matched.key: {each.id: each.id for each in runs}}
    with naming(options.labels.name):
        target = _column(options.target, list(matched.labels))
        group = options.group and _column(options.group, list(labels))
        settings = Settings(target, options.kind, group, seed=options.seed)
        study = _study([features_of(each) for each in runs], labels, settings, matched.key)
        evaluation = evaluate(study, part_of(progress, 0.5, 0.8))
        paper = paper_pipeline(study, labels, part_of(progress, 0.8, 0.9)) if options.paper else []
    warnings = sentences.warnings(evaluation) + matched.notes
    fields = _fields(evaluation) | {"warnings": warnings}
    parts = [
        "\n".join([sentences.headline(evaluation), sentences.details(evaluation), *warnings]),
        aligned(tables.scores_table(evaluation)),
    ]
    if paper:
        table = tables.paper_table(evaluation, paper)
        fields["paper"] = {r.name: {"training": r.training, "test": r.testing} for r in paper}
        parts.append(f"{table.title}\n{aligned(table)}")
    if options.sensors:
        search = search_sensors(evaluation, part_of(progress, 0.9, 1.0))
        fields["smallest_set"] = [study.sensors[sensor] for sensor in search.smallest.sensors]
        table = tables.sensors_table(evaluation, search)
        parts.append(f"{sentences.smallest_set_sentence(evaluation, search)}\n{aligned(table)}")
    return fields, "\n\n".join(parts)


def _study(measured: list[Features], labels: Labels, settings: Settings, key: str) -> Study:
    """Files are often named after their class, as apple0001 to apple0030 are."""
    try:
        return study_of(measured, labels, settings)
    except NotEnoughData as lack:
        if settings.group or "replicates" not in str(lack):
            raise
        hinted = NotEnoughData(f"{lack} If each file is a sample of its own, add --group {key}.")
    apart = [
        replace(each, run=replace(each.run, sample="")) if each.run.kind == "sample" else each
        for each in measured
    ]
    study = study_of(apart, labels, settings)
    ids = {run.id for run in study.runs}
    if len({e.run.sample for e in measured if e.run.id in ids}) > len(study.target.classes):
        raise hinted
    doubt = (
        "The files are named after their classes, and were taken for different samples. If they "
        "are replicates, the score says nothing about new samples: name the samples with --group."
    )
    return replace(study, notes=(doubt, *study.notes))


def _with_reference(runs: list[Run], name: str | None) -> list[Run]:
    if name is None:
        return runs
    if not any(folded(each.sample) == folded(name) for each in runs):
        raise InputError(f'--reference: no run is of a sample named "{name}".')
    return [replace(r, kind="reference") if folded(r.sample) == folded(name) else r for r in runs]


def _column(name: str, columns: list[str]) -> str:
    alike = [column for column in columns if folded(column) == folded(name).strip()]
    if not alike:
        raise InputError(f'there is no column "{name}". Its labels are {", ".join(columns)}.')
    return name if name in alike else alike[0]


def _fields(evaluation: Evaluation) -> dict[str, Any]:
    study, expected, days = evaluation.study, evaluation.expected, evaluation.across_days

    def figures(score: Score) -> dict[str, Any]:
        value, baseline = rising_scores(study, score)
        errors = {"mean_absolute_error": score.value, "baseline_error": score.baseline}
        errors = {} if study.target.classes else errors
        return {"score": value, "baseline": baseline, **errors, "runs": len(score.rows)}

    mixed = evaluation.across_samples.score
    # Where nothing can be tested, no more than the baseline can be expected.
    untested = replace(mixed, value=mixed.baseline, losses=mixed.trivial_losses)
    return {
        "answer": sentences.headline(evaluation),
        **figures(expected or untested),
        "metric": "accuracy" if study.target.classes else "r2",
        "tested": expected is not None,
        "label_goes_with_day": evaluation.goes_with_day,
        "across_days": days and figures(days.score),
        "same_days": figures(mixed),
        "runs": len(study.y),
        "samples": study.sample_count,
        "classes": study.target.classes,
        "dropped_sensors": sentences.poor_sensors(study),
        "seed": study.settings.seed,
    }
