"""Keeping a network, its picture and its statistics that match the datasets and the settings."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from PySide6.QtCore import QObject, Signal, Slot

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.panels.network.settings import Settings
from olfgui.gui.panels.network.styles import Style, community_styles
from olfgui.model import network as model
from olfgui.model.data.dataset import Dataset
from olfgui.model.network import layout
from olfgui.model.phrases import capitalized
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats


class Study:
    """The words of some datasets, and their network. Make it on a worker thread."""

    def __init__(self, table: model.TagTable) -> None:
        self.table = table
        self.network = model.network_of(table)
        self.index_of = {word: index for index, word in enumerate(table.words)}
        self.spellings = [{word.casefold()} for word in table.words]
        """For each word, what a search finds it by: fruity is found as fruit too."""
        for change in table.changes:
            if change.action == "merged":
                self.spellings[self.index_of[change.words[0]]].add(change.raw.casefold())


@dataclass(frozen=True, eq=False)
class Drawing:
    study: Study
    communities: model.Communities
    weights: Floats
    layout: layout.Layout
    layout_name: str
    styles: Sequence[Style]


class Engine(QObject):
    updated = Signal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.study: Study | None = None
        self.drawing: Drawing | None = None
        self.figures: model.Statistics | None = None
        """All three are for the latest request, or None while there is none."""
        self.obstacle = ""
        self.stopped = False
        self._asked: tuple[Hashable, ...] = (None, None, None)
        self._seed = 0
        self._drawer = Task(self, "Building the network", self._receive, self._fail)
        self._measurer = Task(self, "Measuring the network", self._receive)
        for task in (self._drawer, self._measurer):
            task.stopped.connect(self._on_stopped)

    def request(self, datasets: Sequence[Dataset], settings: Settings) -> None:
        """Work out again whatever the change bears on, and no more."""
        words = tuple(datasets), settings.for_words
        grouping = settings.weight_kind, settings.resolution, settings.splits, settings.seed
        asked = words, (words, grouping), (words, settings.seed)
        new_words, new_drawing, new_figures = (
            a != b for a, b in zip(asked, self._asked, strict=True)
        )
        self._asked, self._seed = asked, settings.seed
        if new_words:
            self.study = None
        if new_figures:
            self._measurer.cancel()
            self.figures = None
        if new_drawing:
            self._drawer.cancel()
            self.drawing, self.obstacle, self.stopped = None, "", False
            if datasets:
                self._drawer.start(partial(_draw, self.study, datasets, settings))

    def resume(self) -> None:
        """Have the next request take up what was stopped."""
        self._asked = self._asked[0], None, None

    def _receive(self, result: Study | Drawing | model.Statistics) -> None:
        if isinstance(result, Study):
            self.study = result
            return
        if isinstance(result, Drawing):
            self.drawing = result
            # Only now, so that the picture has the cores to itself.
            if not self._measurer.busy and not (self.figures and self.figures.complete):
                self._measurer.start(partial(model.statistics, result.study.network, self._seed))
        else:
            self.figures = result
        self.updated.emit()

    def _fail(self, error: Exception) -> None:
        text = explained(error, "There is no network.")
        self.obstacle = capitalized(text) if text.startswith("no ") else text
        self.updated.emit()

    @Slot()
    def _on_stopped(self) -> None:
        self.stopped, self.obstacle = True, "Stopped before the end."
        self.updated.emit()


def _draw(
    study: Study | None, datasets: Sequence[Dataset], settings: Settings, progress: Progress
) -> Iterator[Study | Drawing]:
    if study is None:
        study = Study(model.tag_table(datasets, settings.for_words, part_of(progress, 0, 0.5)))
        yield study
    network, seed = study.network, settings.seed
    progress(0.5, "Finding the communities")
    found = model.communities(network, settings.weight_kind, settings.resolution, seed)
    for word in settings.splits:
        progress(0.7, "Splitting communities")
        if word in study.index_of:
            found = model.split_community(network, found, int(found.labels[study.index_of[word]]))
    weights = network.weights(settings.weight_kind)
    links = network.sources, network.targets, weights
    placed = layout.layout(
        network.frequencies, *links, found.labels, seed, part_of(progress, 0.8, 1)
    )
    name = sha256(repr((network.words, found.labels.tolist(), found.weight_kind, seed)).encode())
    styles = community_styles(found.members, network.frequencies)
    yield Drawing(study, found, weights, placed, name.hexdigest()[:16], styles)


def warm_up(progress: Progress) -> None:
    layout.warm_up(progress)
    model.warm_up(progress)
