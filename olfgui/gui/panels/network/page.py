"""What the tab's pages share."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from olfgui.gui.panels.network.engine import Drawing, Study
from olfgui.gui.panels.network.settings import Places, Settings
from olfgui.model.network import Statistics
from olfgui.model.project import Record


@dataclass(frozen=True, eq=False)
class State:
    """An answer, with all that the pages need."""

    drawing: Drawing
    settings: Settings
    figures: Statistics | None
    places: Places
    vocabulary: Record | None

    @property
    def study(self) -> Study:
        return self.drawing.study


class Page(QWidget):
    changed = Signal(object, str)
    """An `Edit`, and what it does."""

    def show_state(self, state: State) -> None:
        raise NotImplementedError
