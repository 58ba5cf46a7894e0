"""What the page's workers compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import Evaluation, Settings, evaluate, study_of, train, views
from olfgui.model.enose.models.features import Features, stored_features
from olfgui.model.enose.models.keeping import stored_labels, stored_verdicts
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.models.training import as_record
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project, Record
from olfgui.report.enose_model_tables import verdicts_table
from olfgui.report.table import Table


@dataclass(frozen=True, eq=False)
class Trained:
    evaluation: Evaluation
    labels: Labels
    model: Record
    pca: views.RunMap
    lda: views.RunMap | None


def trained(
    project: Project, runs: Sequence[RunSummary], settings: Settings, progress: Progress
) -> Trained:
    measured: list[Features] = []
    for run in runs:
        progress(0.1 * len(measured) / len(runs), "Reading the runs")
        measured.append(stored_features(project, run))
    labels = stored_labels(project)
    study = study_of(measured, labels, settings)
    evaluation = evaluate(study, part_of(progress, 0.1, 0.7))
    model = as_record(train(evaluation, part_of(progress, 0.7, 1.0)))
    lda = views.lda_map(study) if study.target.classes else None
    return Trained(evaluation, labels, model, views.pca_map(study), lda)


def judged(project: Project, runs: Sequence[RunSummary], progress: Progress) -> Table:
    return verdicts_table(runs, stored_verdicts(project, runs, progress))
