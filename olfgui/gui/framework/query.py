"""A page's cached background question."""

from collections.abc import Callable, Hashable, Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from olfgui.gui.framework.tasks import Task, explained
from olfgui.model.progress import Progress
from olfgui.report.headline import Headline

type Computation[Result] = Callable[[Progress], Result | Iterator[Result]]

WORKING, STOPPED = "Working…", "Stopped before the end."
OUTDATED = "Below is the answer for the previous settings."


class NoAnswer(Exception):
    """Raised by a page that has nothing to show. The hint stands in place of its picture."""

    def __init__(self, headline: Headline | str = "", hint: str = "") -> None:
        self.headline = Headline(headline) if isinstance(headline, str) else headline
        self.hint = hint


class Outdated(Exception):
    """Raised by a page whose picture stays until the next result. Blanking it would flicker."""

    def __init__(self, *, say_so: bool) -> None:
        self.say_so = say_so


class Query[Result](Task):
    """Runs work once for each new question, and keeps the result until the question changes.

    In a tab, each result refreshes the tab, and unfinished work is cancelled when a refresh no
    longer asks for it, unless it is `persistent`. `on_result` is for what must follow a result
    even while the tab is hidden, such as storing it.
    """

    changed = Signal()
    """A result or an error has come, or the work has ended."""

    def __init__(
        self,
        owner: QObject,
        activity: str,
        on_result: Callable[[Result], object] = lambda _: None,
        *,
        persistent: bool = False,
        grace_ms: int | None = None,
    ) -> None:
        """With `grace_ms`, `previous` lasts only that long, and is not called outdated."""
        super().__init__(owner, activity, self._receive, self._fail)
        self.persistent = persistent
        self.question: Hashable = None
        self.result: Result | None = None
        """The latest one for `question`. Work that is a generator gives several."""
        self.previous: Result | None = None
        """The last result that `ask` gave for the same subject."""
        self.error = ""
        """Why the work ended early, as a sentence for the user."""
        self._subject: Hashable = None
        self._after_result = on_result
        self._grace = None if grace_ms is None else QTimer(self, singleShot=True, interval=grace_ms)
        if self._grace:
            self._grace.timeout.connect(self._drop_previous)
        self.stopped.connect(lambda: self._end_with(STOPPED))
        self.ended.connect(self.changed)

    @property
    def was_stopped(self) -> bool:
        return self.error == STOPPED

    def ask(
        self, question: Hashable, work: Computation[Result], *, subject: Hashable = None
    ) -> Result | None:
        """The latest result for `question`, or None while there is none.

        `question` is all that the result depends on. `subject` is the part of it that stays the
        same while the user tries settings, such as the dataset.
        """
        if tracker := QueryTracker.above(self):
            tracker.note(self)
        if subject is None or subject != self._subject:
            self._subject, self.previous = subject, None
        if question != self.question:
            self.forget()
            self.question = question
            self.start(work)
            if self._grace and not self._grace.isActive():  # A run of edits must not prolong it.
                self._grace.start()
        if self.result is not None:
            self.previous = self.result
            if self._grace:
                self._grace.stop()
        return self.result

    def require(
        self,
        question: Hashable,
        work: Computation[Result],
        *,
        subject: Hashable = None,
        working: NoAnswer | None = None,
        failure: str = "",
    ) -> Result:
        """Like `ask`, but while there is no result it ends the page's `present`, and says why.

        An error becomes the headline, or the hint under `failure` if that is given.
        """
        result = self.ask(question, work, subject=subject)
        if result is not None and (self.was_stopped or not self.error):
            return result
        if self.error:
            self.previous = None
            raise NoAnswer(failure, self.error) if failure else NoAnswer(self.error)
        if self.previous is not None:
            raise Outdated(say_so=self._grace is None)
        raise working or NoAnswer(WORKING)

    def forget(self) -> None:
        """The next `ask` starts the work again."""
        self.cancel()
        self.question, self.result, self.error = None, None, ""

    def _receive(self, result: Result) -> None:
        self.result = result
        self._after_result(result)
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._end_with(explained(error, "This part failed."))

    def _end_with(self, error: str) -> None:
        self.error = error
        self.changed.emit()

    def _drop_previous(self) -> None:
        self.previous = None
        self.changed.emit()


class QueryTracker(QObject):
    """Knows which queries a tab asked in its latest refresh."""

    changed = Signal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._known: list[Query] = []
        self._asked: list[Query] = []

    @staticmethod
    def above(child: QObject) -> QueryTracker | None:
        owner = child.parent()
        while owner is not None and not hasattr(owner, "query_tracker"):
            owner = owner.parent()
        return getattr(owner, "query_tracker", None)

    @property
    def any_stopped(self) -> bool:
        return any(query.was_stopped for query in self._asked)

    def note(self, query: Query) -> None:
        if query not in self._known:
            self._known.append(query)
            query.changed.connect(self.changed)
        if query not in self._asked:
            self._asked.append(query)

    def begin_refresh(self) -> None:
        self._asked = []

    def end_refresh(self) -> None:
        for query in self._known:
            if query not in self._asked and not query.persistent and (query.busy or query.error):
                query.forget()

    def resume(self) -> None:
        for query in self._known:
            if query.was_stopped:
                query.forget()
        self.changed.emit()
