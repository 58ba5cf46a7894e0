"""What the tab hands to its pages, and how they change its settings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from olfgui.gui.workspace import Workspace
from olfgui.model import popd
from olfgui.model.data.dataset import Dataset
from olfgui.model.popd.descriptor_map import descriptor_map
from olfgui.model.popd.storage import SETTINGS, ExplorerSettings
from olfgui.model.stats.arrays import Floats


class DatasetStudies:
    """The methods on one dataset, with all that they have computed. Make it on a worker."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.suits_panel_method = popd.suits_panel_method(dataset.ratings)
        self.table = popd.usable_part(dataset.profiles)
        self.expectations: dict[popd.OptimizedSettings, popd.ExpectedAccuracy | None] = {}
        self.panel: dict[tuple[tuple[Dataset, ...], bool], popd.PanelStudy] = {}
        """By the project's other datasets, and whether they are pooled."""

    def method(self, settings: ExplorerSettings) -> str:
        """The method that answers."""
        stands_in = settings.method == "panel" and not self.suits_panel_method
        return "optimized" if stands_in else settings.method

    def panel_study(self, others: tuple[Dataset, ...], pool: bool) -> popd.PanelStudy:
        if (study := self.panel.get((others, pool))) is None:
            study = popd.PanelStudy(self.dataset, others, pool)
            self.panel = {(others, pool): study}
        return study

    @cached_property
    def map(self) -> Floats:
        return descriptor_map(self.table.values)

    @cached_property
    def optimized(self) -> popd.OptimizedStudy:
        return popd.OptimizedStudy(self.table)

    @cached_property
    def clustering(self) -> popd.ClusteringStudy:
        return popd.ClusteringStudy(self.table)


@dataclass(frozen=True, eq=False)
class ExplorerState:
    """An answer, with all that the pages need."""

    studies: DatasetStudies
    settings: ExplorerSettings
    selection: popd.DescriptorSelection
    expected: popd.ExpectedAccuracy | None
    picked: int | None
    """The column of the descriptor that the user clicked."""

    @property
    def demo(self) -> bool:
        return self.studies.dataset.source.demo


def change_settings(workspace: Workspace, what: str, **changes: Any) -> None:
    """`what` completes "Undo …". A run of changes with the same `what` is one step."""
    project = workspace.project
    before = SETTINGS.load(project)
    if project.current and (after := replace(before, **changes)) != before:
        workspace.edit(SETTINGS.with_value(project, after), what, (project.current, what))
