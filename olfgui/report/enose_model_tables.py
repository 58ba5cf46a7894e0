"""The tables of the e-nose's features, labels, models and verdicts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from olfgui import __version__
from olfgui.model.enose.models import Evaluation, Study, Verdict, peaks_and_finals
from olfgui.model.enose.models.paper import PaperRow, paper_features
from olfgui.model.enose.models.sensors import SensorSearch
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.models.validation import Score
from olfgui.model.enose.models.views import confusion
from olfgui.model.enose.runs import Run, RunInfo
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats
from olfgui.report.document import Report
from olfgui.report.enose_models import details, headline, smallest_set_sentence, warnings
from olfgui.report.table import Column, Table

RUN, SAMPLE, MEASURED, DATA, FOLDER = "Run", "Sample name", "Measured", "Origin", "Folder"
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


def verdicts_table(runs: Sequence[RunInfo], verdicts: Sequence[Sequence[Verdict]]) -> Table:
    columns = [
        Column(column[0].target, [each.text for each in column], predicted=True)
        for column in zip(*verdicts, strict=True)
    ]
    remarks = [
        "; ".join(dict.fromkeys(filter(None, (each.reason or each.caution for each in row))))
        for row in verdicts
    ]
    name, _, *rest = _run_columns(runs)
    columns = [name, *rest, *columns, Column("Remarks", remarks)]
    return Table("Verdicts", columns, demo=any(run.simulated for run in runs))


def _table(evaluation: Evaluation, title: str, columns: Sequence[Column]) -> Table:
    study, settings = evaluation.study, evaluation.study.settings
    facts = {
        "Label": study.target.name,
        "Runs": f"{len(study.y)}, of {study.sample_count} samples",
        "Replicates share": settings.group or "the sample's name",
        "More curve features": "where they help" if settings.curve_features else "no",
        "Drift correction": f"by {study.drift.reference}, where it helps" if study.drift else "no",
        "Seed": str(settings.seed),
        "Warnings": " ".join(warnings(evaluation)),
        "Program": f"olfgui {__version__}",
    }
    return Table(title, columns, tuple(fact for fact in facts.items() if fact[1]), study.simulated)


def _score_columns(study: Study, scores: Sequence[Score]) -> list[Column]:
    title, style = ("Accuracy", ".1%") if study.target.classes else ("Mean error", ".3g")
    guess = "the commonest class" if study.target.classes else "the training runs' average"
    return [
        Column(title, [score.value for score in scores], style),
        Column("Baseline", [s.baseline for s in scores], style, about=f"Always answering {guess}"),
    ]


def tests_of(evaluation: Evaluation) -> dict[str, Score]:
    """By name, the one to go by first."""
    doubtful = evaluation.goes_with_day or evaluation.worse_across_days
    tests = {"New samples" + ", same days (flattering)" * doubtful: evaluation.across_samples.score}
    if evaluation.across_days:
        days = {"New samples on a new day": evaluation.across_days.score}
        tests = days | tests if doubtful else tests | days
    return tests


def scores_table(evaluation: Evaluation) -> Table:
    tests = tests_of(evaluation)
    if evaluation.before_exposure:
        tests["Clean air alone, before the sample"] = evaluation.before_exposure
    scores = list(tests.values())
    return _table(evaluation, "Scores", [
        Column("Test", list(tests)),
        *_score_columns(evaluation.study, scores),
        Column("Runs tested", [len(score.rows) for score in scores], "d"),
        Column("Clearly better", ["yes" if score.beats_baseline else "no" for score in scores]),
    ])  # fmt: skip


def confusion_table(evaluation: Evaluation, test: str) -> Table:
    study = evaluation.study
    counts = confusion(study, tests_of(evaluation)[test])
    columns = [
        Column(name, column, "d", about=f"Runs for which the model answered {name}")
        for name, column in zip(study.target.classes, counts.T, strict=True)
    ]
    return _table(
        evaluation,
        f"Confusion: {test}",
        [Column("Label ↓  Predicted →", study.target.classes), *columns],
    )


def held_out_table(evaluation: Evaluation, test: str) -> Table:
    study, score = evaluation.study, tests_of(evaluation)[test]
    order = np.argsort(score.rows)
    rows, classes = score.rows[order], np.array(study.target.classes, dtype=object)
    given, answered = (
        classes[values.astype(int)] if len(classes) else values
        for values in (study.y[rows], score.answers[order])
    )
    return _table(evaluation, f"Held-out answers: {test}", [
        Column(RUN, [study.runs[row].name for row in rows]),
        Column(study.target.name, given, ".3g"),
        Column(study.target.name, answered, ".3g", predicted=True),
    ])  # fmt: skip


def weights_table(evaluation: Evaluation, model: str, names: list[str], weights: Floats) -> Table:
    columns = [Column(f"Fold {fold}", row, ".3g") for fold, row in enumerate(weights, 1)]
    return _table(evaluation, f"Coefficients: {model}", [Column("Feature", names), *columns])


def sensors_table(evaluation: Evaluation, search: SensorSearch) -> Table:
    study, sets = evaluation.study, search.sets
    return _table(evaluation, "Fewer sensors", [
        Column("Count", [len(each.sensors) for each in sets], "d"),
        *_score_columns(study, [each.score for each in sets]),
        Column("Folds that agree", [each.agreement for each in sets], ".0%"),
        Column("Sensors", [", ".join(study.sensors[s] for s in each.sensors) for each in sets]),
    ])  # fmt: skip


def paper_table(evaluation: Evaluation, rows: Sequence[PaperRow]) -> Table:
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
    title += ", same days (flattering)" * evaluation.goes_with_day
    features = paper_features(evaluation.study).feature_names
    chosen = [_chosen(row, features) if "sensors" in row.name else "" for row in rows]
    names = Column("Model", [row.name for row in rows])
    about = "The features that were chosen, each with the number of folds that chose it"
    return _table(evaluation, title, [names, *figures, Column("Features", chosen, about=about)])


def _chosen(row: PaperRow, features: list[str]) -> str:
    counts = np.isfinite(row.weights).sum(axis=0)
    order = np.argsort(-counts, kind="stable")
    return ", ".join(f"{features[at]} ({counts[at]})" for at in order if counts[at])


def model_report(
    evaluation: Evaluation, search: SensorSearch | None, paper: Sequence[PaperRow] | None
) -> Report:
    study, test = evaluation.study, next(iter(tests_of(evaluation)))
    paragraphs, found = [*warnings(evaluation), details(evaluation)], [scores_table(evaluation)]
    if study.target.classes:
        found.append(confusion_table(evaluation, test))
    if search:
        paragraphs.append(smallest_set_sentence(evaluation, search))
        found.append(sensors_table(evaluation, search))
    if paper:
        found.append(paper_table(evaluation, paper))
    found.append(held_out_table(evaluation, test))
    return Report(f"E-nose model for {study.target.name}", headline(evaluation), paragraphs, found)
