"""What the Datasets tab keeps in the project."""

from olfgui.model.panel.plan import StudyPlan
from olfgui.model.project import Project
from olfgui.model.project.codec import RecordKind

PLANS = RecordKind("study plan", StudyPlan)
_ACCEPTED_PROBLEMS = RecordKind("accepted problems", frozenset[int], in_field="numbers")


def load_accepted_problems(project: Project, key: str) -> frozenset[int]:
    """The places in the dataset's `problems` of those that the user found right as they are."""
    return _ACCEPTED_PROBLEMS.load(project, key) or frozenset()


def with_accepted_problems(project: Project, key: str, numbers: frozenset[int]) -> Project:
    return _ACCEPTED_PROBLEMS.with_value(project, key, numbers)
