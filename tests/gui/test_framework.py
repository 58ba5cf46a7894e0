"""The page, its query and its tab, as docs/development.md describes them."""

import threading

import pytest
from PySide6.QtWidgets import QLabel

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import OUTDATED, STOPPED, WORKING, NoAnswer, Query
from olfgui.gui.framework.tasks import workers
from olfgui.gui.workspace import Workspace
from olfgui.model.errors import InputError
from olfgui.report.headline import Headline


class SquarePage(Page):
    def __init__(self):
        super().__init__(QLabel())
        self.query = Query(self, "Squaring")
        self.may_finish = threading.Event()
        self.may_finish.set()
        self.computed = []

    def present(self, number):
        if number is None:
            raise NoAnswer("No number yet.", "Type one.")
        square = self.query.require(
            number, lambda progress: self._square(number, progress), subject=1
        )
        return Headline(f"The square is {square}.")

    def _square(self, number, progress):
        while not self.may_finish.wait(0.005):
            progress(0, "Squaring")
        if number < 0:
            raise InputError("The number is negative.")
        self.computed.append(number)
        return number**2


class SquarePanel(Panel):
    def __init__(self, workspace):
        super().__init__(workspace)
        self.number = 3
        self.body.addWidget(self.add_pages(Pages(("One", "", SquarePage), ("Two", "", SquarePage))))

    def present(self, project):
        return self.pages.show_state(self.number)


@pytest.fixture
def tab(qtbot, qapp):
    tab = SquarePanel(Workspace(qapp))
    qtbot.addWidget(tab)
    tab.says = lambda text: qtbot.waitUntil(lambda: tab.headline.text() == text)
    tab.show()
    tab.says("The square is 9.")
    return tab


def ask(tab, number):
    tab.number = number
    tab.refresh()


def test_a_question_is_computed_once(tab):
    tab.refresh()
    tab.workspace.changed.emit()
    ask(tab, 4)
    tab.says("The square is 16.")
    assert tab.pages.current.computed == [3, 4]


def test_the_old_picture_stays_and_is_called_outdated_until_the_newest_answer(tab):
    page = tab.pages.current
    page.may_finish.clear()
    ask(tab, 4)
    ask(tab, 5)
    assert (tab.headline.text(), tab.details.text(), page.has_answer) == (WORKING, OUTDATED, True)
    page.may_finish.set()
    tab.says("The square is 25.")
    assert tab.details.text() == ""


def test_bad_input_replaces_the_picture(tab):
    ask(tab, -1)
    tab.says("The number is negative.")
    assert not tab.pages.current.has_answer


def test_an_empty_page_says_what_to_do(tab):
    ask(tab, None)
    page = tab.pages.current
    assert (tab.headline.text(), page.hint.text()) == ("No number yet.", "Type one.")
    assert not page.has_answer


def test_leaving_a_page_cancels_its_work(tab, qtbot):
    first = tab.pages.current
    first.may_finish.clear()
    ask(tab, 4)
    tab.pages.turn_to("Two")
    tab.says("The square is 16.")
    qtbot.waitUntil(lambda: workers().idle)
    assert first.computed == [3]


def test_stopped_work_waits_for_go_on(tab):
    page = tab.pages.current
    page.may_finish.clear()
    ask(tab, 4)
    workers().cancel_shown()
    tab.says(STOPPED)
    page.may_finish.set()
    assert tab.resume_button.isVisible()
    tab.resume_button.click()
    tab.says("The square is 16.")
    assert not tab.resume_button.isVisible()


def test_a_message_lasts_until_the_next_edit(tab):
    tab.pages.current.refuse("That name is taken.")
    tab.workspace.changed.emit()
    assert tab.feedback.text == "That name is taken."
    tab.workspace.edited.emit()
    assert tab.feedback.text == ""
