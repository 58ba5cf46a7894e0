"""A page: a picture with its controls and its answer in words. A tab is a page that holds pages."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from olfgui.gui.framework.query import OUTDATED, WORKING, NoAnswer, Outdated
from olfgui.gui.framework.tasks import explained
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.lazy_tabs import LazyTabs
from olfgui.gui.widgets.text import plain_label
from olfgui.report.headline import Headline


class Page[State](QWidget):
    """Subclasses fill `body` and `controls`, and answer `present`.

    `State` is what the page above hands down. A page changes the project, or its own fields, and
    then leaves the drawing to the next refresh.
    """

    refresh_requested = Signal()
    message_posted = Signal(str, str, list)
    """A text, its level and further remarks."""

    def __init__(self, *widgets: QWidget) -> None:
        """The `widgets` go into `body`, from top to bottom."""
        super().__init__()
        self.picture = QWidget()
        self.body = QVBoxLayout(self.picture)
        self.body.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.body.addWidget(widget)
        self.control_box: QWidget | None = None
        self.pages: Pages[Any] | None = None
        self.hint = plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        empty = QWidget()
        self.under_hint = QVBoxLayout(empty)
        """For buttons that fill an empty page."""
        self.under_hint.setContentsMargins(60, 20, 60, 60)
        self.under_hint.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.under_hint.addWidget(self.hint)
        self._stack = QStackedLayout()
        self._stack.addWidget(empty)
        self._stack.addWidget(self.picture)
        self._headline = Headline()
        self._drawn: Sequence[object] | None = None
        self._arrange(self._stack)

    def present(self, state: State) -> Headline:
        """Bring the picture and the controls in line with `state`, and give the answer in words.

        It runs on every refresh, so slow work goes through a `Query`. It raises `NoAnswer` if
        there is nothing to show.
        """
        raise NotImplementedError

    def report(self) -> Content | None:
        """The answer shown, with its plots, which may be made for the purpose. None if none."""
        return self.pages.current.report() if self.pages else None

    def open_file(self, path: Path) -> bool:
        """Take a file that was opened or dropped while this page shows. False leaves it."""
        return self.pages.current.open_file(path) if self.pages else False

    @cached_property
    def controls(self) -> QVBoxLayout:
        """They stand in the tab's left column while the page is in view."""
        self.control_box = QWidget()
        layout = QVBoxLayout(self.control_box)
        layout.setContentsMargins(0, 0, 0, 0)
        return layout

    @cached_property
    def tools(self) -> QHBoxLayout:
        """A row above a page's picture. It stays while there is no answer. Not for a tab."""
        row = QHBoxLayout()
        row.setContentsMargins(2, 2, 2, 3)
        row.setSpacing(6)
        self._column.insertLayout(0, row)
        return row

    @property
    def has_answer(self) -> bool:
        return self._stack.currentWidget() is self.picture

    def add_pages[Inner](self, pages: Pages[Inner]) -> Pages[Inner]:
        """Make `pages` this page's own. Where they stand, and their `control_box`, is up to you."""
        self.pages = pages
        pages.refresh_requested.connect(self.refresh_requested)
        pages.message_posted.connect(self.message_posted)
        return pages

    def show_state(self, state: State) -> Headline:
        """Call `present`, and show the picture or else why there is none."""
        try:
            self._headline = self.present(state)
        except Outdated as outdated:
            if outdated.say_so:
                return Headline(WORKING, OUTDATED, self._headline.warnings)
        except NoAnswer as why:
            self._show_instead(why)
        except Exception as error:  # A half-drawn page must not stand as the result.
            self._drawn = None
            self._show_instead(NoAnswer(explained(error, "This view failed.")))
        else:
            self._stack.setCurrentWidget(self.picture)
        return self._headline

    def needs_drawing(self, *inputs: object) -> bool:
        """False if `inputs` are those of the last call, so that the picture can stay as it is."""
        before, self._drawn = self._drawn, inputs
        if before is None or len(before) != len(inputs):
            return True
        return not all(map(_same, before, inputs, strict=True))

    @Slot()
    def refresh_soon(self) -> None:
        self.refresh_requested.emit()

    def tell(self, text: str, remarks: Sequence[str] = ()) -> None:
        """Say what became of the user's last request, until the next change."""
        self.message_posted.emit(text, "warning" if remarks else "note", list(remarks))

    def refuse(self, reason: str) -> None:
        """Say why the user's last request was not carried out."""
        self.message_posted.emit(reason, "error", [])

    def _show_instead(self, why: NoAnswer) -> None:
        self._headline = why.headline
        self.hint.setText(why.hint)
        self._stack.setCurrentIndex(0)

    def _arrange(self, stack: QStackedLayout) -> None:
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addLayout(stack, 1)


class Pages[State](LazyTabs[Page[State]]):
    """Pages under a row of titles. Each is built when it first shows."""

    refresh_requested = Signal()
    message_posted = Signal(str, str, list)

    def __init__(self, *pages: tuple[str, str, Callable[[], Page[State]]]) -> None:
        """Each page is given by its title, its tooltip and what builds it."""
        super().__init__()
        self.control_box = QWidget()
        """Holds the controls of the page in view."""
        self._controls = QVBoxLayout(self.control_box)
        self._controls.setContentsMargins(0, 0, 0, 0)
        for title, tip, build in pages:
            self.add(title, tip, partial(self._connected, build))
        self.turned.connect(self.refresh_requested)
        self.turned.connect(lambda: self.message_posted.emit("", "note", []))

    def show_state(self, state: State) -> Headline:
        """Of the page in view."""
        current = self.current
        for page in sorted(self.built.values(), key=lambda page: page is current):
            if page.control_box:
                page.control_box.setVisible(page is current)
        return current.show_state(state)

    def offer(self, title: str, offered: bool) -> None:
        """A page that is no longer offered gives way to the first."""
        if not offered and self.title == title:
            with QSignalBlocker(self):
                self.setCurrentIndex(0)
        super().offer(title, offered)

    def _connected(self, build: Callable[[], Page[State]]) -> Page[State]:
        page = build()
        page.refresh_requested.connect(self.refresh_requested)
        page.message_posted.connect(self.message_posted)
        if page.control_box:
            page.control_box.hide()
            self._controls.addWidget(page.control_box)
            _follow_in_tab_order(self.control_box, page.control_box)
        return page


def _same(a: object, b: object) -> bool:
    try:
        return a is b or (isinstance(a, Hashable) and hash(a) == hash(b) and a == b)
    except TypeError:  # It holds an array or a list.
        return False


def _follow_in_tab_order(holder: QWidget, added: QWidget) -> None:
    """Qt puts widgets that are made late at the end of the Tab key's order."""

    def takes_tab(widget: QWidget) -> bool:
        return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()

    before = holder.previousInFocusChain()
    while before and before is not holder and not takes_tab(before):
        before = before.previousInFocusChain()
    chain, widget = [before or holder], added.nextInFocusChain()
    while widget and widget is not added and added.isAncestorOf(widget):
        if takes_tab(widget):
            chain.append(widget)
        widget = widget.nextInFocusChain()
    for pair in pairwise(chain):
        QWidget.setTabOrder(*pair)
