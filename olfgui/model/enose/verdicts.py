"""Verdicts on a project's runs: from its saved models or, until it has one, provisional models."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import RunFeatures, features_of
from olfgui.model.enose.models.study import Labels, Settings, predictable_labels, study_of
from olfgui.model.enose.models.training import EnoseModel, train
from olfgui.model.enose.models.prediction import Verdict, verdict
from olfgui.model.enose.models.validation import EnoseEvaluation, evaluate
from olfgui.model.enose.runs import Run
from olfgui.model.enose.storage import (
    LABELS,
    MODELS,
    RUNS,
    VERDICTS,
    Records,
    load_features,
    load_labels,
    load_model_settings,
    load_models,
    load_run,
    stored_runs,
)
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project import Project

MAX_PROVISIONAL_MODELS = 3
LABELLED_CAUTION = "this run has a label, so the model may have learned from it"


@dataclass(frozen=True)
class TrainingInputs:
    """All that a model depends on, so that equal inputs need one training."""

    runs: tuple[RunSummary, ...]
    label_records: Hashable
    settings: Settings

    @staticmethod
    def from_project(project: Project, settings: Settings) -> TrainingInputs:
        labelled = load_labels(project).get(settings.target, {})
        runs = (r for r in stored_runs(project) if r.id in labelled or r.kind == "reference")
        return TrainingInputs(tuple(runs), tuple(LABELS.records(project).items()), settings)


@dataclass(frozen=True, eq=False)
class TrainingResult:
    evaluation: EnoseEvaluation
    model: EnoseModel
    labels: Labels


def train_on_project(
    project: Project, inputs: TrainingInputs, progress: Progress = silent
) -> TrainingResult:
    features, labels = [], load_labels(project)
    for done, run in enumerate(inputs.runs):
        progress(0.1 * done / len(inputs.runs), "Reading the runs")
        features.append(load_features(project, run))
    evaluation = evaluate(study_of(features, labels, inputs.settings), part_of(progress, 0.1, 0.7))
    return TrainingResult(evaluation, train(evaluation, part_of(progress, 0.7, 1.0)), labels)


def run_verdicts(
    project: Project, run: Run, models: Sequence[EnoseModel] | None = None
) -> list[Verdict]:
    """One from each of `models`, or of the saved ones. A blank or a reference gets none."""
    if run.kind != "sample" or not len(run.times):
        return []
    features = features_of(run)
    references = _references(project, [features.run])
    models = load_models(project) if models is None else models
    return [verdict(model, features, references) for model in _numbers_first(models)]


def saved_model_verdicts(
    project: Project, runs: Sequence[RunSummary], progress: Progress = silent
) -> list[list[Verdict]]:
    """A row for each of these runs of the project, with a verdict from each saved model."""
    models, references = _numbers_first(load_models(project)), _references(project, runs)
    rows = []
    for done, run in enumerate(runs):
        progress(done / len(runs), "Giving verdicts")
        rows.append([verdict(model, load_features(project, run), references) for model in models])
    return rows


def provisional_targets(project: Project) -> list[str]:
    """The labels that get verdicts for as long as no model has been saved."""
    labels, settings = load_labels(project), load_model_settings(project)
    if not labels or MODELS.records(project):
        return []
    others = [name for name in predictable_labels(labels) if name != settings.group]
    if len(others) > MAX_PROVISIONAL_MODELS:
        return [settings.target]
    return list(dict.fromkeys([settings.target, *others]))


class RunAssessor:
    """Gives runs the verdicts that are stored with them, and caches the provisional models."""

    def __init__(self) -> None:
        self._provisional: dict[TrainingInputs, EnoseModel | None] = {}

    def verdict_records(
        self, project: Project, run_ids: Sequence[str], progress: Progress = silent
    ) -> Records:
        labels, verdicts = load_labels(project), {}
        models: dict[bool, list[EnoseModel]] = {}
        for done, run_id in enumerate(run_ids):
            progress(done / len(run_ids), "Giving verdicts")
            if RUNS.record(project, run_id) is None:
                continue
            run = load_run(project, run_id)
            if run.simulated not in models:
                provisional = self._provisional_models(project, run.simulated, progress)
                models[run.simulated] = provisional or load_models(project)
            if given := run_verdicts(project, run, models[run.simulated]):
                verdicts[run_id] = [
                    (each.text, _reservation(each, labelled=run_id in labels.get(each.target, {})))
                    for each in given
                ]
        return VERDICTS.encode_all(verdicts)

    def _provisional_models(
        self, project: Project, simulated: bool, progress: Progress
    ) -> list[EnoseModel]:
        chosen = replace(load_model_settings(project), runs="simulated" if simulated else "real")
        models = {}
        for target in provisional_targets(project):
            kind = chosen.kind if target == chosen.target else "auto"
            inputs = TrainingInputs.from_project(project, replace(chosen, target=target, kind=kind))
            if inputs not in self._provisional:
                try:
                    self._provisional[inputs] = train_on_project(project, inputs, progress).model
                except InputError:  # `train_on_project` tells whoever asks for the model itself.
                    self._provisional[inputs] = None
            models[inputs] = self._provisional[inputs]
        self._provisional = models
        return [model for model in models.values() if model]


def _reservation(given: Verdict, *, labelled: bool) -> str:
    cautions = [given.caution, LABELLED_CAUTION if labelled else ""]
    return given.reason or "; ".join(filter(None, cautions))


def _numbers_first(models: Sequence[EnoseModel]) -> list[EnoseModel]:
    """As in "fruity 3.9 ± 0.5, no defect"."""
    return sorted(models, key=lambda model: (bool(model.target.classes), model.target.name))


def _references(project: Project, runs: Sequence[RunSummary]) -> list[RunFeatures]:
    days = {run.started.date() for run in runs if run.started}
    return [
        load_features(project, run)
        for run in stored_runs(project)
        if run.kind == "reference" and run.started and run.started.date() in days
    ]
