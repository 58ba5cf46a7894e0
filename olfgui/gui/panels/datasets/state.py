"""What the tab hands to its pages, and how they compute from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject

from olfgui.gui.framework.query import Query
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress
from olfgui.report.datasets import summary

NOTHING_LEFT = "Everything is excluded. Tick some names on the left, or choose Edit → Undo."
# After an edit the old picture stays for this long, so that a quick result does not flicker.
GRACE_MS = 100


@dataclass(frozen=True)
class DatasetState:
    dataset: Dataset
    export_names: bool
    """Whether assessors' names may leave the program."""


class DatasetQuery[Result](Query[tuple[str, Result]]):
    """A dataset's summary, and what `compute` makes of the dataset on a worker."""

    def __init__(
        self,
        page: QObject,
        compute: Callable[[Dataset, Progress], Result],
        grace_ms: int = GRACE_MS,
    ) -> None:
        super().__init__(page, "Summing up the ratings", grace_ms=grace_ms)
        self.compute = compute

    def of(self, dataset: Dataset) -> tuple[str, Result]:
        return self.require(dataset, partial(self._work, dataset), subject=dataset.as_read)

    def _work(self, dataset: Dataset, progress: Progress) -> tuple[str, Result]:
        if not dataset.ratings.values.size:
            raise NotEnoughData(NOTHING_LEFT)
        return summary(dataset), self.compute(dataset, progress)
