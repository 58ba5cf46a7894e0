"""What the pages of the panel check share: the choice in focus, and whose names may leave."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.plot import Plot
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import PanelCheck
from olfgui.report.table import Table

type Labels = Mapping[str, str]
"""What to call each assessor."""

EXCLUDE_TIP = "Leave this assessor's ratings out of every tab. Undo brings them back."


@dataclass(frozen=True, eq=False)
class CheckState:
    dataset: Dataset
    check: PanelCheck
    on_screen: Labels
    in_exports: Labels

    def show_table(self, view: TableView, build: Callable[[Labels], Table]) -> None:
        view.show_table(
            *(build(labels).of(self.dataset) for labels in (self.on_screen, self.in_exports))
        )

    def show_plot(self, plot: Plot, draw: Callable[[Labels], None]) -> None:
        plot.demo = self.dataset.source.demo
        show_named_plot(plot, draw, self.on_screen, self.in_exports)


def show_named_plot(
    plot: Plot, draw: Callable[[Labels], None], on_screen: Labels, in_exports: Labels
) -> None:
    """Draw it now, and again under the labels for exports whenever it is saved."""

    def relabel(labels: Labels) -> None:
        zoom = None if any(plot.box.autoRangeEnabled()) else plot.box.targetRect()
        draw(labels)
        plot.item.layout.activate()  # Other names need an axis of another width.
        if zoom:
            plot.box.setRange(zoom, padding=0)

    @contextmanager
    def relabelled() -> Iterator[None]:
        try:
            relabel(in_exports)
            yield
        finally:
            relabel(on_screen)

    plot.while_exporting = relabelled
    draw(on_screen)


class Focus(QObject):
    """The descriptor that the profile plot and the Tucker-1 plot show, and whom they stress."""

    changed = Signal()
    profile_requested = Signal()
    exclusion_requested = Signal(str)

    descriptor = ""
    assessor: str | None = None

    def follow(self, check: PanelCheck) -> None:
        """Other data opens on its first finding."""
        if self.descriptor in check.descriptors:
            self.assessor = self.assessor if self.assessor in check.assessors else None
        elif check.findings:
            first = check.findings[0]
            self.descriptor, self.assessor = first.descriptors[0], first.assessor
        else:
            self.descriptor, self.assessor = check.descriptors[0], None

    def choose(self, descriptor: str, assessor: str | None) -> None:
        self.descriptor, self.assessor = descriptor, assessor
        self.changed.emit()

    def show_profile(self, descriptor: str, assessor: str | None) -> None:
        self.choose(descriptor, assessor)
        self.profile_requested.emit()


class FocusChoices:
    """The two lists in which the user moves the focus."""

    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        self.descriptor = Choice("The descriptor to show")
        self.assessor = Choice("The assessor to stress. A click in the plot chooses one too.")
        self.widgets: list[QWidget] = []
        for title, choice in (("Descriptor", self.descriptor), ("Assessor", self.assessor)):
            choice.setMinimumContentsLength(18)
            choice.chosen.connect(lambda: focus.choose(self.descriptor.value, self.assessor.value))
            self.widgets += [label_for(title, choice), choice]

    def show_check(self, check: PanelCheck) -> None:
        self.descriptor.set_options({name: name for name in check.descriptors})
        self.assessor.set_options({None: "(nobody)"} | {name: name for name in check.assessors})
        self.descriptor.set_value(self._focus.descriptor)
        self.assessor.set_value(self._focus.assessor)

    def stress(self, row: int) -> None:
        """The assessor in this row of the check."""
        self.assessor.setCurrentIndex(row + 1)
