from dataclasses import replace

from olfgui.model.enose.models.prediction import HELD_OUT
from olfgui.model.enose.storage import MODELS, load_verdicts, with_labels, with_runs
from olfgui.model.enose.verdicts import RunAssessor, provisional_targets
from olfgui.model.project import Project, Record
from tests.model.enose.models.oils import season
from tests.noses import oil


def test_which_labels_give_verdicts_unasked():
    project = with_labels(Project(), {"day": {}, "fruity": {}, "defect": {}})
    assert provisional_targets(project) == ["fruity", "defect"]
    assert provisional_targets(with_labels(project, {"green": {}, "bitter": {}})) == ["fruity"]
    assert provisional_targets(project.with_record(MODELS.kind, "defect", Record())) == []


def test_a_verdict_on_a_labelled_run_says_so_and_simulated_labels_judge_no_real_run():
    runs, _, labels = season(oils=15, days=3)
    real, known = replace(oil(99), simulated=False), next(iter(labels["fruity"]))
    project = with_labels(with_runs(Project(), [*runs, real]), {"fruity": labels["fruity"]})
    project = project.with_records(RunAssessor().verdict_records(project, [known, real.id]))
    assert HELD_OUT in load_verdicts(project, known)[0][1]
    assert load_verdicts(project, real.id) == []
