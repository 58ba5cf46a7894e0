"""What the tab's pages share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from olfgui.gui.panels.network.engine import Drawing, Study
from olfgui.gui.panels.network.settings import Places, Settings
from olfgui.gui.tasks import Task, Work, explained
from olfgui.model.errors import InputError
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


class Answer(Task):
    """Work that runs once for each new question. `show` gets None until there is a result."""

    def __init__(self, owner: QObject, activity: str, show: Callable[[Any], object]) -> None:
        super().__init__(owner, activity, show, self._fail)
        self.obstacle = ""
        self._question: Hashable = None
        self.stopped.connect(lambda: self._fail(InputError("Stopped before the end.")))

    def ask(self, question: Hashable, work: Work) -> None:
        if question != self._question:
            self._question, self.obstacle = question, ""
            self.start(work)
            self.on_result(None)

    def forget(self) -> None:
        self.cancel()
        self._question, self.obstacle = None, ""

    def _fail(self, error: Exception) -> None:
        self.obstacle = explained(error, "This part failed.")
        self.on_result(None)
