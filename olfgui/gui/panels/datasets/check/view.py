"""What the views of the panel check share: the choice in focus, and whose names may leave."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.panels.datasets.check.results import CheckResults
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Plot
from olfgui.gui.widgets.table import TableView
from olfgui.report.table import Table

Labels = Mapping[str, str]
"""What to call each assessor."""


@dataclass(eq=False)
class Scene:
    results: CheckResults
    on_screen: Labels
    in_exports: Labels
    descriptor: str
    assessor: str | None
    """Whom the profile plot and the Tucker-1 plot stress."""


class View(QWidget):
    """Subclasses fill their controls and tables in `refresh`, and their plot in `draw`."""

    profile_requested = Signal(str, object)
    """A descriptor, and the assessor to stress or None."""
    exclusion_requested = Signal(str)
    guide = ""
    """How to read the view."""
    scene: Scene

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot = plot
        plot.while_exporting = self._as_exported
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)

    def present(self, scene: Scene) -> None:
        self.scene = scene
        self._plot.demo = scene.results.dataset.source.demo
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def draw(self, labels: Labels) -> None:
        raise NotImplementedError

    def fill(self, view: TableView, build: Callable[[Labels], Table]) -> None:
        scene, dataset = self.scene, self.scene.results.dataset
        view.show_table(build(scene.on_screen).of(dataset), build(scene.in_exports).of(dataset))

    @contextmanager
    def _as_exported(self) -> Iterator[None]:
        try:
            self._relabel(self.scene.in_exports)
            yield
        finally:
            self._relabel(self.scene.on_screen)

    def _relabel(self, labels: Labels) -> None:
        box = self._plot.box
        zoom = None if any(box.autoRangeEnabled()) else box.targetRect()
        self.draw(labels)
        self._plot.item.layout.activate()  # Other names need an axis of another width.
        if zoom:
            box.setRange(zoom, padding=0)


class FocusedView(View):
    """A view of one descriptor, in which one assessor can be stressed."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self.descriptor = Choice("The descriptor to show")
        self.assessor = Choice("The assessor to stress. A click in the plot chooses one too.")
        for choice in (self.descriptor, self.assessor):
            choice.setMinimumContentsLength(18)
            choice.chosen.connect(self._on_chosen)
        self.choices: list[tuple[str, QWidget]] = [
            ("Descriptor", self.descriptor),
            ("Assessor", self.assessor),
        ]

    def present(self, scene: Scene) -> None:
        check = scene.results.check
        self.descriptor.set_options({name: name for name in check.descriptors})
        self.assessor.set_options({None: "(nobody)"} | {name: name for name in check.assessors})
        self.descriptor.set_value(scene.descriptor)
        self.assessor.set_value(scene.assessor)
        super().present(scene)

    def stress(self, row: int) -> None:
        self.assessor.set_value(self.scene.results.check.assessors[row])
        self._on_chosen()

    def _on_chosen(self) -> None:
        self.scene.descriptor, self.scene.assessor = self.descriptor.value, self.assessor.value
        self.refresh()
