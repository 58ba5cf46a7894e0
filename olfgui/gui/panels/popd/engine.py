"""Keeping an answer that matches the dataset and the settings."""

from collections.abc import Hashable, Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal, Slot

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.panels.popd.state import Settings, Studies
from olfgui.model import popd
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of

DATASETS_REMEMBERED = 4


class Engine(QObject):
    updated = Signal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.studies: Studies | None = None
        self.selection: popd.Selection | None = None
        """For the latest request, or None while there is none."""
        self.obstacle = ""
        """Why there is no answer, or no final one."""
        self.stopped = False
        self._settings = Settings()
        self._dataset: Dataset | None = None
        self._question: Hashable = None
        self._remembered: list[Studies] = []
        self._task = Task(self, "Choosing the descriptors", self._receive, self._fail)
        self._task.stopped.connect(self._on_stopped)

    @property
    def expected(self) -> popd.Expectation | None:
        if self.studies and isinstance(self.selection, popd.OptimizedSelection):
            return self.studies.expectations.get(self.selection.settings)
        return None

    def is_for(self, dataset: Dataset | None, settings: Settings) -> bool:
        return dataset is self._dataset and settings == self._settings

    def request(self, dataset: Dataset | None, settings: Settings) -> None:
        self._settings = settings
        if dataset is not self._dataset:
            self._task.cancel()
            self._dataset, self._question, self.selection, self.obstacle = dataset, None, None, ""
            self.studies = next(
                (each for each in self._remembered if each.dataset is dataset), None
            )
            self.stopped = False
            if dataset is not None and self.studies is None:
                self._task.start(lambda _: Studies(dataset))
        if self.studies is not None:
            self._ask(self.studies)
        self.updated.emit()

    def resume(self) -> None:
        dataset, self._dataset = self._dataset, None
        self.request(dataset, self._settings)

    def _ask(self, studies: Studies) -> None:
        settings, names = self._settings, studies.table.descriptors
        by_clustering = settings.method == "clustering"
        question = settings.clustering(names) if by_clustering else settings.optimized(names)
        if question == self._question:
            # The paper's method needs no refit for another threshold.
            if isinstance(self.selection, popd.ClusteringSelection):
                self.selection = self.selection.at(settings.threshold)
            return
        self._task.cancel()
        self._question, self.selection, self.obstacle, self.stopped = question, None, "", False
        try:
            if isinstance(question, popd.ClusteringSettings):
                self.selection = studies.clustering.known(question, settings.threshold)
                if self.selection is None:
                    estimates = studies.clustering.estimates
                    self._task.start(partial(estimates, question, settings.threshold))
            else:
                self.selection = studies.optimized.known(question)
                if question not in studies.expectations:
                    self._task.start(partial(_optimize, studies, question))
        except InputError as error:
            self.obstacle = str(error)

    def _receive(self, result: Studies | popd.Selection) -> None:
        if isinstance(result, Studies):
            self.studies = result
            self._remembered = [result, *self._remembered[: DATASETS_REMEMBERED - 1]]
            self._ask(result)
        elif isinstance(result, popd.ClusteringSelection):
            self.selection = result.at(self._settings.threshold)
        else:
            self.selection = result
        self.updated.emit()

    def _fail(self, error: Exception) -> None:
        self.selection = None
        self.obstacle = explained(error, "There is no answer.")
        self.updated.emit()

    @Slot()
    def _on_stopped(self) -> None:
        self.stopped, self.obstacle = True, "Stopped before the end."
        self.updated.emit()


def _optimize(
    studies: Studies, settings: popd.OptimizedSettings, progress: Progress
) -> Iterator[popd.Selection]:
    for selection in studies.optimized.estimates(settings, part_of(progress, 0, 0.6)):
        yield selection
    studies.expectations[settings] = popd.expectation(selection, part_of(progress, 0.6, 1))
    yield selection
