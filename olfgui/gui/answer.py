"""Background work that runs once for each new question."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QObject

from olfgui.gui.framework.tasks import Task, Work, explained
from olfgui.model.errors import InputError


class Answer(Task):
    """`show` gets each result. It gets None for a new question, and when there is an `obstacle`."""

    def __init__(self, owner: QObject, activity: str, show: Callable[[Any], object]) -> None:
        super().__init__(owner, activity, self._receive, self._fail)
        self._show = show
        self.question: Hashable = None
        self.result: Any = None
        """The latest one for `question`."""
        self.obstacle = ""
        """Why the work ended early, as a sentence for the user."""
        self.stopped.connect(lambda: self._fail(InputError("Stopped before the end.")))

    def ask(self, question: Hashable, work: Work) -> None:
        if question != self.question:
            self.forget()
            self.question = question
            self.start(work)
            self._show(None)

    def forget(self) -> None:
        self.cancel()
        self.question, self.result, self.obstacle = None, None, ""

    def _receive(self, result: object) -> None:
        self.result = result
        self._show(result)

    def _fail(self, error: Exception) -> None:
        self.obstacle = explained(error, "This part failed.")
        self._show(None)
