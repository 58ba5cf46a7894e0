"""What the page's workers compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from olfgui.gui.panels.pen3.learning import Lesson
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import Evaluation, views
from olfgui.model.enose.models.keeping import stored_labels, stored_verdicts
from olfgui.model.enose.models.study import Labels
from olfgui.model.progress import Progress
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


def trained(project: Project, lesson: Lesson, progress: Progress) -> Trained:
    evaluation, model = lesson.learned(project, progress)
    study, labels = evaluation.study, stored_labels(project)
    lda = views.lda_map(study) if study.target.classes else None
    return Trained(evaluation, labels, model, views.pca_map(study), lda)


def judged(project: Project, runs: Sequence[RunSummary], progress: Progress) -> Table:
    return verdicts_table(runs, stored_verdicts(project, runs, progress))
