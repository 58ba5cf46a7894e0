"""The e-nose's features, labels, models and verdicts as sentences, tables and a report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from olfgui import __version__
from olfgui.model.enose.models.diagnostics import SensorSearch, confusion
from olfgui.model.enose.models.features import peaks_and_finals
from olfgui.model.enose.models.paper import PaperRow, paper_features
from olfgui.model.enose.models.prediction import UNLIKE, Verdict
from olfgui.model.enose.models.study import EnoseStudy, Labels
from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.enose.models.validation import EnoseEvaluation, EnoseScore
from olfgui.model.enose.runs import Run, RunInfo
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Floats
from olfgui.report.document import Report
from olfgui.report.enose import run_file
from olfgui.report.table import Column, Table

SIMULATED = "These runs are simulated. Their scores say nothing about real samples."
FEW_SAMPLES = 20


def score_text(study: EnoseStudy, value: float) -> str:
    if not study.target.classes:
        return f"{value:,.0f}" if value >= 100 else f"{value:#.2g}" if value < 1 else f"{value:.1f}"
    return f"{value:.1%}" if 0.99 < value < 1 else f"{value:.0%}"


def _quoted(study: EnoseStudy) -> str:
    return f'"{study.target.name}"'


def _performance(study: EnoseStudy, score: EnoseScore) -> str:
    value = score_text(study, score.value)
    return (
        f"right for {value} of the runs" if study.target.classes else f"off by {value} on average"
    )


def model_headline(evaluation: EnoseEvaluation) -> str:
    study, score = evaluation.study, evaluation.expected
    name = _quoted(study)
    when = "order" if evaluation.confounded_with_order else "day"
    if score is None:
        return f"{name} goes with the {when} of measuring, so no model for it can be tested."
    result = _performance(study, score)
    if evaluation.confounded_with_time:
        return f"{name} goes with the {when} of measuring: on a new day, the model is {result}."
    if evaluation.clean_air_score:
        return (
            f"{name} goes with the session of measuring: the model is {result} here, "
            "but may not be on another day."
        )
    if not score.beats_baseline:
        return f"The model tells {name} no better than guessing: it is {result}."
    where = "On a new day" if evaluation.worse_across_days else "For a new sample"
    return f"{where}, the model for {name} is {result}."


def model_details(evaluation: EnoseEvaluation) -> str:
    study, score = evaluation.study, evaluation.expected
    sentences = []
    if score:
        guess = "the commonest class" if study.target.classes else "the average"
        outcome = "right for" if study.target.classes else "off by"
        if not study.target.classes or score.baseline < 1:
            baseline = score_text(study, score.baseline)
            sentences.append(f"Always answering {guess} is {outcome} {baseline}.")
    if evaluation.across_days and score is not evaluation.across_days.score:
        sentences.append(f"On a new day it is {_performance(study, evaluation.across_days.score)}.")
    days = study.day_count
    sentences.append(
        f"{counted(len(study.y), 'run')} of {counted(study.sample_count, 'sample')}"
        + (f" on {counted(days, 'day')}." if days else ".")
    )
    if score and len(score.rows) < len(study.y):
        sentences.append(f"{len(score.rows):,} of the runs could be tested.")
        if 0 < len(tested := np.unique(study.y[score.rows])) < len(study.target.classes):
            names = listed([study.target.class_text(each) for each in tested], 4)
            sentences.append(f"They are all of {names}.")
    if poor := study.dropped_sensors:
        sentences.append(f"Dropped for a poor signal: {listed(poor)}.")
    return " ".join(sentences)


def model_warnings(evaluation: EnoseEvaluation) -> list[str]:
    """The weightiest first."""
    study, expected = evaluation.study, evaluation.expected
    name, same_days = _quoted(study), score_text(study, evaluation.across_samples.score.value)
    found = []
    if evaluation.confounded_with_day:
        found.append(
            f"{name} goes with the day of measuring, so the model can learn the sensors' drift "
            f"from day to day instead of the smell. Do not expect the {same_days} that it scores "
            "when tested on the days that it learned from. "
            "Measure samples of every kind on each day."
        )
    elif evaluation.confounded_with_order:
        found.append(
            f"{name} goes with the order of measuring, and runs that follow each other are alike "
            f"whatever their samples. Do not expect the {same_days} that it scores among them. "
            "Measure the samples in mixed order, or each kind again later."
        )
    elif clean_air := evaluation.clean_air_score:
        found.append(
            f"{name} goes with the day or session of measuring: the readings in clean air alone "
            f"are {_performance(study, clean_air)}. The {same_days} may not hold on another day. "
            "Measure samples of every kind in mixed order, on several days."
        )
    elif evaluation.worse_across_days:
        found.append(
            f"The model does worse on a new day than the {same_days} on the days "
            "that it learned from. "
            + ("" if study.drift else "Measure a reference sample each day, to correct drift.")
        )
    elif evaluation.across_days is None:
        cause = "are of one day" if (study.days >= 0).any() else "have no dates"
        if study.day_count > 1:
            cause = "have too few samples on each day"
        found.append(f"The runs {cause}, so the score on another day is unknown.")
    if expected and not expected.beats_baseline and not evaluation.confounded_with_time:
        found.append("The score is not clearly better than the baseline. Do not act on this model.")
    if study.stretches is not None:
        found.append(
            "Runs that follow each other with one label are not independent, so they were tested "
            f"together, in {study.stretches.max() + 1} stretches. Measure in mixed order."
        )
    if study.sample_count < FEW_SAMPLES:
        found.append(f"With {study.sample_count} samples the score is a rough one.")
    if study.simulated:
        found.append(SIMULATED)
    return [text.strip() for text in [*found, *study.notes]]


def smallest_set_sentence(evaluation: EnoseEvaluation, search: SensorSearch) -> str:
    study, smallest, full = evaluation.study, search.smallest, search.sets[-1]
    if evaluation.confounded_with_time:
        return "These scores flatter: the sensors may tell the times apart, and not the smells."
    if not full.score.beats_baseline:
        return "No set of sensors is clearly better than guessing."
    if smallest is full:
        return f"No smaller set does as well as all {counted(len(full.sensors), 'sensor')}."
    names = listed([study.sensors[sensor] for sensor in smallest.sensors], None)
    return (
        f"{names} {'does' if len(smallest.sensors) == 1 else 'do'} about as well as all "
        f"{len(full.sensors)} sensors: {_performance(study, smallest.score)}, against "
        f"{score_text(study, full.score.value)}."
    )


RUN, SAMPLE, MEASURED, DATA, FOLDER = "Run", "Sample name", "Measured", "Origin", "Folder"
FLATTERING = "same days (flattering)"
RUN_COLUMNS = (RUN, SAMPLE, MEASURED, DATA, FOLDER)


def features_table(runs: Sequence[Run]) -> Table:
    for run in runs:
        if run.sensors != runs[0].sensors:
            raise InputError(
                f"{run.name}: its sensors are {listed(run.sensors, 12)}, but those of "
                f"{runs[0].name} are {listed(runs[0].sensors, 12)}. Make a table of each kind."
            )
    rows = [peaks_and_finals(run) for run in runs]
    columns = [Column(name, [row[name] for row in rows]) for name in rows[0]]
    names = [run.name for run in runs]
    if len({*names}) < len(names):
        names = [f"{Path(run.origin).parent.name}/{run.name}" for run in runs]
    if any(run.state != "finished" for run in runs):
        columns.append(Column("state", [run.state for run in runs]))
    if any(run.has_levels for run in runs):
        columns.append(Column("values", ["level" if run.has_levels else "ratio" for run in runs]))
    return Table(
        "Features", [Column("file", names), *columns], demo=any(run.simulated for run in runs)
    )


def _run_columns(runs: Sequence[RunInfo]) -> list[Column]:
    columns = [
        Column(RUN, [run.name for run in runs]),
        Column(
            SAMPLE, [run.sample for run in runs], about="Runs of one sample are tested together"
        ),
        Column(
            MEASURED, [run.started.isoformat(" ", "minutes") if run.started else "" for run in runs]
        ),
    ]
    if any(run.simulated for run in runs):
        columns.append(Column(DATA, ["simulated" if run.simulated else "real" for run in runs]))
    return columns


def label_title(name: str) -> str:
    return f"{name} (label)" if name in RUN_COLUMNS else name


def labels_table(runs: Sequence[RunInfo], labels: Labels) -> Table:
    columns = [
        Column(label_title(name), [texts.get(run.id, "") for run in runs])
        for name, texts in labels.items()
    ]
    folders = [Path(run.origin).parent.name if "." in run.name else "" for run in runs]
    if len({*folders} - {""}) > 1:
        columns.append(Column(FOLDER, folders))
    return Table("Labels", [*_run_columns(runs), *columns], demo=any(r.simulated for r in runs))


def model_history(model: EnoseModel) -> str:
    origin = model.training.origin if model.training else counted(model.samples, "sample")
    update = f", and was updated with {model.update.origin}" if model.update else ""
    return f"The {model.name} learned from {origin}{update}."


def update_sentence(model: EnoseModel) -> str:
    if not (update := model.update):
        return ""
    outcome = "right" if model.target.classes else "within the ±"
    return (
        f"Updated with {counted(len(update.runs), 'known run')}. Left out in turn, "
        f"{update.right} of them came out {outcome}."
    )


def update_warnings(model: EnoseModel) -> list[str]:
    found = []
    if model.update and model.update.missed:
        names = listed(model.update.missed, 4)
        found.append(f"Known runs that disagree with the rest: {names}. Check their labels.")
    if model.update and model.update.lacking:
        names = listed(model.update.lacking, 4)
        found.append(f"No known run was of {model.target.name} {names}, which may be missed.")
    return found


def verdicts_sentence(verdicts: Sequence[Sequence[Verdict]]) -> str:
    unknown = sum(any(each.unknown for each in row) for row in verdicts)
    unlike = sum(any(each.reason == UNLIKE for each in row) for row in verdicts)
    text = f"Verdicts on {counted(len(verdicts), 'run')}: {unknown or 'none'} unknown."
    if unlike > len(verdicts) / 4:
        text += " If the sensors have drifted, update the model with known runs."
    return text


def verdicts_table(
    runs: Sequence[RunInfo], verdicts: Sequence[Sequence[Verdict]], models: Sequence[EnoseModel]
) -> Table:
    """`verdicts` has a row for each run, with one from each of the `models`."""
    columns = [
        Column(column[0].target, [each.text for each in column], predicted=True)
        for column in zip(*verdicts, strict=True)
    ]
    remarks = ["; ".join(dict.fromkeys(filter(None, (v.remark for v in row)))) for row in verdicts]
    name, _, measured, *rest = _run_columns(runs)
    columns = [
        name,
        *([measured] if any(measured.cells) else []),
        *rest,
        *columns,
        Column("Model", [", ".join(each.model for each in row) for row in verdicts]),
        Column("File", [run_file(run) for run in runs]),
        Column("Remarks", remarks),
    ]
    about = tuple((model.name, model_history(model)) for model in models)
    return Table("Verdicts", columns, about, any(run.simulated for run in runs))


def verdicts_report(
    runs: Sequence[RunInfo], verdicts: Sequence[Sequence[Verdict]], models: Sequence[EnoseModel]
) -> Report:
    paragraphs = [text for each in models for text in (model_history(each), *update_warnings(each))]
    table = verdicts_table(runs, verdicts, models)
    return Report("E-nose verdicts", verdicts_sentence(verdicts), paragraphs, [table])


def applied_table(runs: Sequence[RunInfo], verdicts: Sequence[Verdict], model: EnoseModel) -> Table:
    """The command line's: plain values under fixed headings, a row for each run."""

    def bound(given: Verdict, side: int) -> float:
        if not isinstance(given.value, float) or given.half_interval is None:
            return np.nan
        end = given.value + side * given.half_interval
        return max(end, 0.0) if model.span[0] >= 0 else end

    values = [f"{v.value:.6g}" if isinstance(v.value, float) else v.value for v in verdicts]
    return Table("Verdicts", [
        Column("name", [run.name for run in runs]),
        Column("verdict", [value or "unknown" for value in values]),
        Column("low", [bound(each, -1) for each in verdicts]),
        Column("high", [bound(each, 1) for each in verdicts]),
        Column("reason", [each.remark for each in verdicts]),
        Column("probability", [each.probability or np.nan for each in verdicts]),
        Column("model", [each.model for each in verdicts]),
        Column("source", [run.origin for run in runs]),
    ], demo=any(run.simulated for run in runs))  # fmt: skip


def _model_table(evaluation: EnoseEvaluation, title: str, columns: Sequence[Column]) -> Table:
    study, settings = evaluation.study, evaluation.study.settings
    facts = {
        "Label": study.target.name,
        "Runs": f"{len(study.y)}, of {study.sample_count} samples",
        "Replicates share": settings.group or "the sample's name",
        "More curve features": "where they help" if settings.curve_features else "no",
        "Drift correction": f"by {study.drift.reference}, where it helps" if study.drift else "no",
        "Seed": str(settings.seed),
        "Warnings": " ".join(model_warnings(evaluation)),
        "Program": f"olfgui {__version__}",
    }
    return Table(title, columns, tuple(fact for fact in facts.items() if fact[1]), study.simulated)


def _score_columns(study: EnoseStudy, scores: Sequence[EnoseScore]) -> list[Column]:
    title, style = ("Accuracy", ".1%") if study.target.classes else ("Mean error", ".3g")
    guess = "the commonest class" if study.target.classes else "the training runs' average"
    return [
        Column(title, [score.value for score in scores], style),
        Column("Baseline", [s.baseline for s in scores], style, about=f"Always answering {guess}"),
    ]


def scores_by_test(evaluation: EnoseEvaluation) -> dict[str, EnoseScore]:
    """By name, the one to go by first."""
    doubtful = evaluation.confounded_with_time or evaluation.worse_across_days
    name = f"New samples, {FLATTERING}" if doubtful else "New samples"
    tests = {name: evaluation.across_samples.score}
    if evaluation.across_days:
        days = {"New samples on a new day": evaluation.across_days.score}
        tests = days | tests if doubtful else tests | days
    return tests


def scores_table(evaluation: EnoseEvaluation) -> Table:
    tests = scores_by_test(evaluation)
    if evaluation.clean_air_score:
        tests["Clean air alone, before the sample"] = evaluation.clean_air_score
    scores = list(tests.values())
    return _model_table(evaluation, "Scores", [
        Column("Test", list(tests)),
        *_score_columns(evaluation.study, scores),
        Column("Runs tested", [len(score.rows) for score in scores], "d"),
        Column("Clearly better", ["yes" if score.beats_baseline else "no" for score in scores]),
    ])  # fmt: skip


def confusion_table(evaluation: EnoseEvaluation, test: str) -> Table:
    study = evaluation.study
    counts = confusion(study, scores_by_test(evaluation)[test])
    columns = [
        Column(name, column, "d", about=f"Runs for which the model answered {name}")
        for name, column in zip(study.target.classes, counts.T, strict=True)
    ]
    return _model_table(
        evaluation,
        f"Confusion: {test}",
        [Column("Label ↓  Predicted →", study.target.classes), *columns],
    )


def held_out_table(evaluation: EnoseEvaluation, test: str) -> Table:
    study, score = evaluation.study, scores_by_test(evaluation)[test]
    order = np.argsort(score.rows)
    rows, classes = score.rows[order], np.array(study.target.classes, dtype=object)
    labelled, predicted = (
        classes[values.astype(int)] if len(classes) else values
        for values in (study.y[rows], score.predictions[order])
    )
    return _model_table(evaluation, f"Held-out answers: {test}", [
        Column(RUN, [study.runs[row].name for row in rows]),
        Column(study.target.name, labelled, ".3g"),
        Column(study.target.name, predicted, ".3g", predicted=True),
    ])  # fmt: skip


def weights_table(
    evaluation: EnoseEvaluation, model: str, names: list[str], weights: Floats
) -> Table:
    columns = [Column(f"Fold {fold}", row, ".3g") for fold, row in enumerate(weights, 1)]
    return _model_table(evaluation, f"Coefficients: {model}", [Column("Feature", names), *columns])


def sensors_table(evaluation: EnoseEvaluation, search: SensorSearch) -> Table:
    study, sets = evaluation.study, search.sets
    return _model_table(evaluation, "Fewer sensors", [
        Column("Count", [len(each.sensors) for each in sets], "d"),
        *_score_columns(study, [each.score for each in sets]),
        Column("Folds that agree", [each.agreement for each in sets], ".0%"),
        Column("Sensors", [", ".join(study.sensors[s] for s in each.sensors) for each in sets]),
    ])  # fmt: skip


def paper_table(evaluation: EnoseEvaluation, rows: Sequence[PaperRow]) -> Table:
    def column(title: str, field: str, style: str) -> Column:
        return Column(title, [getattr(row, field) for row in rows], style)

    if evaluation.study.target.classes:
        title = "The paper's Table 3"
        figures = [
            column("Training accuracy", "training", ".1%"),
            column("Test accuracy", "testing", ".1%"),
        ]
    else:
        title = "The paper's Table 2"
        figures = [
            column("Mean error, training", "training", ".3g"),
            column("Mean error, test", "testing", ".3g"),
            column("Max error, training", "largest_training", ".3g"),
            column("Max error, test", "largest_testing", ".3g"),
        ]
    if evaluation.confounded_with_time or evaluation.study.stretches is not None:
        title += f", {FLATTERING}"
    features = paper_features(evaluation.study).feature_names
    chosen = [_chosen_features(row, features) if "sensors" in row.name else "" for row in rows]
    names = Column("Model", [row.name for row in rows])
    about = "The features that were chosen, each with the number of folds that chose it"
    return _model_table(
        evaluation, title, [names, *figures, Column("Features", chosen, about=about)]
    )


def _chosen_features(row: PaperRow, features: list[str]) -> str:
    counts = np.isfinite(row.weights).sum(axis=0)
    order = np.argsort(-counts, kind="stable")
    return ", ".join(f"{features[at]} ({counts[at]})" for at in order if counts[at])


def model_report(
    evaluation: EnoseEvaluation,
    model: EnoseModel,
    search: SensorSearch | None,
    paper: Sequence[PaperRow] | None,
) -> Report:
    study, test = evaluation.study, next(iter(scores_by_test(evaluation)))
    paragraphs, found = (
        [*model_warnings(evaluation), model_details(evaluation), model_history(model)],
        [scores_table(evaluation)],
    )
    if study.target.classes:
        found.append(confusion_table(evaluation, test))
    if search:
        paragraphs.append(smallest_set_sentence(evaluation, search))
        found.append(sensors_table(evaluation, search))
    if paper:
        found.append(paper_table(evaluation, paper))
    found.append(held_out_table(evaluation, test))
    return Report(
        f"E-nose model for {study.target.name}", model_headline(evaluation), paragraphs, found
    )
