"""From the project's labels to models and verdicts. The slow parts are for a worker."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import Evaluation, Settings, evaluate, study_of, train, verdicts
from olfgui.model.enose.models.features import stored_features
from olfgui.model.enose.models.keeping import (
    LABELS,
    MODEL,
    likely_target,
    stored_labels,
    telling_labels,
)
from olfgui.model.enose.models.training import as_record
from olfgui.model.enose.storage import RUN, Records, load_run, stored_runs, verdict_records
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project, Record
from olfgui.model.project.settings import stored_settings, with_settings

SETTINGS = "enose model settings"
FEW_LABELS = 3
LEARNED = "this run has a label, so the model may have learned from it"


def model_settings(project: Project) -> Settings:
    settings = stored_settings(Settings, project, SETTINGS, SETTINGS)
    labels = stored_labels(project)
    if settings.target not in labels:
        settings = replace(settings, target=likely_target(labels), kind="auto")
    if settings.group not in labels or settings.group == settings.target:
        settings = replace(settings, group="")
    return settings


def with_model_settings(project: Project, settings: Settings) -> Project:
    return with_settings(project, SETTINGS, settings, SETTINGS)


def records_of(project: Project, kind: str) -> dict[str, Record]:
    return {name: record for (its, name), record in project.records.items() if its == kind}


@dataclass(frozen=True)
class Lesson:
    """All that a model depends on, so that equal lessons need one training."""

    runs: tuple[RunSummary, ...]
    labels: Hashable
    settings: Settings

    @staticmethod
    def of(project: Project, settings: Settings) -> Lesson:
        labelled = stored_labels(project).get(settings.target, {})
        runs = (r for r in stored_runs(project) if r.id in labelled or r.kind == "reference")
        return Lesson(tuple(runs), tuple(records_of(project, LABELS).items()), settings)

    def learned(self, project: Project, progress: Progress) -> tuple[Evaluation, Record]:
        measured = []
        for done, run in enumerate(self.runs):
            progress(0.1 * done / len(self.runs), "Reading the runs")
            measured.append(stored_features(project, run))
        study = study_of(measured, stored_labels(project), self.settings)
        evaluation = evaluate(study, part_of(progress, 0.1, 0.7))
        return evaluation, as_record(train(evaluation, part_of(progress, 0.7, 1.0)))


def provisional_targets(project: Project) -> list[str]:
    """The labels that get verdicts for as long as no model has been kept."""
    labels, settings = stored_labels(project), model_settings(project)
    if not labels or records_of(project, MODEL):
        return []
    telling = [name for name in telling_labels(labels) if name != settings.group]
    return list(dict.fromkeys([settings.target, *telling * (len(telling) <= FEW_LABELS)]))


class Judge:
    def __init__(self) -> None:
        self._provisional: dict[Lesson, Record | None] = {}

    def verdicts(self, project: Project, run_ids: Sequence[str], progress: Progress) -> Records:
        records: Records = {}
        labels = stored_labels(project)
        advised: dict[bool, Project] = {}
        for done, run_id in enumerate(run_ids):
            progress(done / len(run_ids), "Giving verdicts")
            if (RUN, run_id) not in project.records:
                continue
            run = load_run(project, run_id)
            if run.simulated not in advised:
                advised[run.simulated] = self.with_models(project, run.simulated, progress)
            said = []
            for each in verdicts(advised[run.simulated], run):
                cautions = [each.caution, LEARNED * (run_id in labels.get(each.target, {}))]
                said.append((each.text, each.reason or "; ".join(filter(None, cautions))))
            if said:
                records |= verdict_records(run_id, said)
        return records

    def with_models(self, project: Project, simulated: bool, progress: Progress) -> Project:
        """Those that were kept, or else models of the labels as they stand."""
        chosen = replace(model_settings(project), runs="simulated" if simulated else "real")
        models = {}
        for target in provisional_targets(project):
            own = chosen if target == chosen.target else replace(chosen, target=target, kind="auto")
            lesson = Lesson.of(project, own)
            if lesson not in self._provisional:
                try:
                    self._provisional[lesson] = lesson.learned(project, progress)[1]
                except InputError:  # The Models page says what is lacking.
                    self._provisional[lesson] = None
            models[lesson] = self._provisional[lesson]
        self._provisional = models
        for lesson, model in models.items():
            if model:
                project = project.with_record(MODEL, lesson.settings.target, model)
        return project
