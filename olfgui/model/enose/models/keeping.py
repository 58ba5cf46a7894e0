"""Labels and trained models in a project."""

from collections.abc import Sequence

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import Features, features_of, stored_features
from olfgui.model.enose.models.study import DAY_COLUMNS, Labels
from olfgui.model.enose.models.training import Model, as_record, from_record
from olfgui.model.enose.models.verdict import Verdict, verdict
from olfgui.model.enose.runs import Run
from olfgui.model.enose.simulation import olive_oil_season
from olfgui.model.enose.storage import stored_runs, with_runs
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Project, Record

LABELS, MODEL = "enose labels", "enose model"
"""Kinds of record. Each is named after its column of labels."""
_BOOKKEEPING = {*DAY_COLUMNS, "sample", "bottle", "batch", "group", "replicate", "id", "time"}


def stored_labels(project: Project) -> dict[str, dict[str, str]]:
    """Labels of deleted runs stay, for when the runs come back."""
    records = project.records.items()
    return {name: record.fields["runs"] for (kind, name), record in records if kind == LABELS}


def telling_labels(labels: Labels) -> list[str]:
    """Those that are more than bookkeeping."""
    return [name for name in labels if name.strip().casefold() not in _BOOKKEEPING]


def likely_target(labels: Labels) -> str:
    return next(iter(telling_labels(labels) or labels), "")


def with_labels(project: Project, labels: Labels) -> Project:
    """Add to the project's labels. An empty text takes a run's label away."""
    stored = stored_labels(project)
    spellings = {name.casefold(): name for name in stored}
    for name, texts in labels.items():
        name = spellings.get(name.casefold(), name)
        merged = {run: text for run, text in {**stored.get(name, {}), **texts}.items() if text}
        project = project.with_record(LABELS, name, Record({"runs": merged}))
    return project


def stored_models(project: Project) -> list[Model]:
    """Numbers before classes, as in "fruity 3.9 ± 0.5, no defect"."""
    models = [from_record(record) for (kind, _), record in project.records.items() if kind == MODEL]
    return sorted(models, key=lambda model: (bool(model.target.classes), model.target.name))


def with_model(project: Project, model: Model) -> Project:
    return project.with_record(MODEL, model.target.name, as_record(model))


def verdicts(project: Project, run: Run) -> list[Verdict]:
    """One from each saved model. A blank or a reference gets none. It may read from disk."""
    if run.kind != "sample" or not len(run.times):
        return []
    features = features_of(run)
    references = _references(project, [features.run])
    return [verdict(model, features, references) for model in stored_models(project)]


def stored_verdicts(
    project: Project, runs: Sequence[RunSummary], progress: Progress = silent
) -> list[list[Verdict]]:
    """As `verdicts`, for many samples' runs that the project holds."""
    models, references = stored_models(project), _references(project, runs)
    rows = []
    for done, run in enumerate(runs):
        progress(done / len(runs), "Giving verdicts")
        rows.append([verdict(model, stored_features(project, run), references) for model in models])
    return rows


def _references(project: Project, runs: Sequence[RunSummary]) -> list[Features]:
    days = {run.started.date() for run in runs if run.started}
    return [
        stored_features(project, run)
        for run in stored_runs(project)
        if run.kind == "reference" and run.started and run.started.date() in days
    ]


def with_demo_oils(project: Project) -> Project:
    """A simulated season of olive oils, with its panel's labels."""
    season = olive_oil_season()
    return with_labels(with_runs(project, season.runs), season.labels)
