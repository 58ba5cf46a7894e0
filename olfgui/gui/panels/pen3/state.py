"""What the Models page hands to its pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.verdicts import TrainingResult
from olfgui.model.project import Project


@dataclass(frozen=True)
class ModelState:
    project: Project
    samples: Sequence[RunSummary]
    """The runs that are neither blanks nor references."""
    target: str
    trained: TrainingResult | None
