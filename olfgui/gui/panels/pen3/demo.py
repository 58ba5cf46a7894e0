"""Leaving the demo, whose oils must not stand among a lab's own runs."""

from olfgui.gui.panels.pen3.learning import records_of
from olfgui.model.enose.models.keeping import LABELS, MODEL, stored_labels
from olfgui.model.enose.plan import stored_queue, with_queue
from olfgui.model.enose.storage import stored_runs, without_runs
from olfgui.model.project import Project

ORIGIN = "simulator"
"""Of the demo's oils. The user's own simulated runs name a seed too."""


def without_demo(project: Project) -> Project:
    """If it has the demo's oils: without simulated runs, and their labels, models and queue."""
    runs = [run for run in stored_runs(project) if run.simulated]
    if not any(run.origin == ORIGIN for run in runs):
        return project
    gone, tried = {run.id for run in runs}, {run.queued_as for run in runs}
    for name, texts in stored_labels(project).items():
        if texts and texts.keys() <= gone:
            project = project.without_record(LABELS, name)
    for name, model in records_of(project, MODEL).items():
        if model.fields["simulated"]:
            project = project.without_record(MODEL, name)
    queue = [entry for entry in stored_queue(project) if entry.id not in tried]
    return without_runs(with_queue(project, queue), gone)
