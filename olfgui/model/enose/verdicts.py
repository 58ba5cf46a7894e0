"""Verdicts on a project's runs: from its saved models or, until it has one, provisional models."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import RunFeatures, features_of
from olfgui.model.enose.models.prediction import Verdict, has_learned_from, verdict
from olfgui.model.enose.models.study import Labels, Settings, predictable_labels, study_of
from olfgui.model.enose.models.training import EnoseModel, train
from olfgui.model.enose.models.updating import updated_model
from olfgui.model.enose.models.validation import EnoseEvaluation, evaluate
from olfgui.model.enose.runs import Run
from olfgui.model.enose.storage import (
    LABELS,
    MODELS,
    RUNS,
    VERDICT_MODELS,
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
from olfgui.model.text import is_unknown, name_key

MAX_PROVISIONAL_MODELS = 3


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


def updated_on_project(
    project: Project,
    model: EnoseModel,
    selected: Sequence[RunSummary] = (),
    progress: Progress = silent,
) -> EnoseModel:
    """The model, brought up to date with those of the `selected` runs that have its label.

    With none selected, it takes the labelled runs that are new to it: those of the latest day, or
    without dates those of the file that was imported last.
    """
    labels, key = load_labels(project), name_key(model.target.name)
    texts = next((labels[name] for name in labels if name_key(name) == key), {})
    known = [
        load_features(project, run)
        for run in selected or stored_runs(project)
        if not is_unknown(texts.get(run.id, "")) and run.simulated == model.simulated
    ]
    known = [each for each in known if not has_learned_from(model, each)]
    if not selected:
        known = [each for each in known if _session(each.run) == _session(known[-1].run)]
    references = _references(project, [each.run for each in known])
    texts = {each.run.id: texts[each.run.id] for each in known}
    return updated_model(model, [*known, *references], texts, progress)


def _session(run: RunSummary) -> object:
    if run.started:
        return run.started.date()
    return PurePath(run.origin).parent if run.method.has_curves else run.origin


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
        """A reference run among them has the earlier verdicts of its day given again."""
        verdicts: dict[str, list[Verdict]] = {}
        run_ids = _with_runs_checked_by(project, run_ids)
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
                verdicts[run_id] = given
        texts = {key: [(v.text, v.remark) for v in given] for key, given in verdicts.items()}
        names = {key: [v.model for v in given] for key, given in verdicts.items()}
        return VERDICTS.encode_all(texts) | VERDICT_MODELS.encode_all(names)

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


def _with_runs_checked_by(project: Project, run_ids: Sequence[str]) -> list[str]:
    runs, asked = stored_runs(project), set(run_ids)
    days = {r.started.date() for r in runs if r.id in asked and r.kind == "reference" and r.started}
    judged = (r for r in runs if r.started and VERDICTS.record(project, r.id))
    return list(dict.fromkeys([*run_ids, *(r.id for r in judged if _session(r) in days)]))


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
