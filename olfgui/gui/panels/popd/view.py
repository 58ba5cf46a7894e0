"""What the explorer's pictures share."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.framework.tasks import Work
from olfgui.gui.panels.popd.state import Settings, State
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import plain_label
from olfgui.model.errors import InputError
from olfgui.report import popd as report

STATUS_KEYS = {
    key.name: key
    for key in (
        Key(report.REDUNDANT, colors.ORANGE, "o"),
        Key(report.UNPREDICTABLE, colors.GREEN, "t1"),
        Key(report.PRIMARY, colors.BLUE, "s"),
        Key(report.CENTER, colors.BLUE, "s"),
        Key(report.PINNED_KEEP, colors.PURPLE, "d"),
        Key(report.PINNED_DROP, colors.VERMILION, "t"),
    )
}


class View(QWidget):
    """Subclasses answer `draw`. One that needs more fitting asks for it with `computed`."""

    picked = Signal(int)
    """A click on a descriptor."""
    changed = Signal(Settings, str)

    def __init__(self, *widgets: QWidget, activity: str = "") -> None:
        super().__init__()
        self.caption = plain_label()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(2, 2, 2, 0)
        self.column.addWidget(self.caption)
        for widget in widgets:
            self.column.addWidget(widget, 1)
        self.state: State | None = None
        self._answer = Answer(self, activity, self._redraw_for)
        self._answer.ended.connect(self.redraw)

    @property
    def busy(self) -> bool:
        return self._answer.busy

    @property
    def obstacle(self) -> str:
        return self._answer.obstacle

    def show_state(self, state: State) -> None:
        self.state = state
        self.draw(state)

    def draw(self, state: State) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        if self.state is not None and self.isVisible():
            self.draw(self.state)

    def computed(self, question: Hashable, work: Callable[[], Work]) -> Any:
        """The latest result for `question`, or None while there is none. `draw` follows each."""
        if question != self._answer.question:
            try:
                self._answer.ask(question, work())
            except InputError as error:
                self._answer.forget()
                self._answer.obstacle = str(error)
        return self._answer.result

    def rest(self) -> None:
        """Stop unfinished work. It starts again when the view is next drawn."""
        if self.busy or self.obstacle:
            self.forget()
        self.state = None

    def forget(self) -> None:
        self._answer.forget()

    def _redraw_for(self, result: object) -> None:
        if result is not None or self.obstacle:  # A new question comes from `draw` itself.
            self.redraw()
