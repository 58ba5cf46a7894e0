"""What the explorer is set to, and what it has worked out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from olfgui.model import popd
from olfgui.model.data.dataset import Dataset
from olfgui.model.popd.centers import Clusterer
from olfgui.model.popd.clustering import Regressor, default_k
from olfgui.model.popd.descriptor_map import descriptor_map
from olfgui.model.project import Project
from olfgui.model.project.settings import stored_settings, with_settings

RECORD_KIND = "popd settings"


@dataclass(frozen=True)
class Settings:
    """They are kept in the project, for each dataset."""

    method: Literal["optimized", "clustering"] = "optimized"
    threshold: float = 0.8
    count: int | None = None
    must_keep: tuple[str, ...] = ()
    must_drop: tuple[str, ...] = ()
    k: int | None = None
    ct: float = 0.65
    clusterer: Clusterer = "kmeans"
    regressor: Regressor = "elasticnet"
    seed: int = 0

    @staticmethod
    def of(project: Project) -> Settings:
        return stored_settings(Settings, project, RECORD_KIND)

    def stored_in(self, project: Project) -> Project:
        return with_settings(project, RECORD_KIND, self)

    # Excluding descriptors can leave a pin or a slider out of range. It applies again on undo.

    def optimized(self, descriptors: tuple[str, ...]) -> popd.OptimizedSettings:
        keep, drop = (
            frozenset(descriptors) & set(pins) for pins in (self.must_keep, self.must_drop)
        )
        most = len(descriptors) - max(len(keep), 1)
        count = None if self.count is None else max(min(self.count, most), len(drop))
        return popd.OptimizedSettings(self.threshold, count, keep, drop, self.seed)

    def clustering(self, descriptors: tuple[str, ...]) -> popd.ClusteringSettings:
        k = min(self.k or default_k(len(descriptors)), len(descriptors) - 1)
        return popd.ClusteringSettings(k, self.ct, self.clusterer, self.regressor, self.seed)


class Studies:
    """Both methods on one dataset. Make it on a worker thread."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.table = popd.usable_part(dataset.profiles)
        self.map = descriptor_map(self.table.values)
        self.expectations: dict[popd.OptimizedSettings, popd.Expectation | None] = {}

    @cached_property
    def optimized(self) -> popd.OptimizedStudy:
        return popd.OptimizedStudy(self.table)

    @cached_property
    def clustering(self) -> popd.ClusteringStudy:
        return popd.ClusteringStudy(self.table)


@dataclass(frozen=True, eq=False)
class State:
    """An answer, with all that its views need."""

    studies: Studies
    settings: Settings
    selection: popd.Selection
    expected: popd.Expectation | None
    picked: int | None
    """The column of the descriptor that the user clicked."""

    @property
    def demo(self) -> bool:
        return self.studies.dataset.source.demo
