"""The shape that every tab has: controls on the left, and the answer above the picture."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QStackedLayout, QVBoxLayout

from olfgui.gui.framework.messages import Feedback
from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import QueryTracker
from olfgui.gui.framework.responsiveness import workers_paused
from olfgui.gui.reporting import Reporter
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import headline_label, plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.project import Project
from olfgui.report.headline import Headline
from olfgui.report.table import DEMO_MARK

CONTROLS_WIDTH_IN_LETTERS = 38


class Panel(Page[Project]):
    """A tab: the page whose state is the open project. Any change of that refreshes it."""

    manual_page = "for-panel-leaders.md"
    chooses_dataset = True
    """Whether the list of datasets heads the controls."""
    warns_below = False
    """For a tab whose tables are typed in, and must not move when a warning comes."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.reporter = Reporter(self)
        self.query_tracker = QueryTracker(self)
        self.resume_button.clicked.connect(self.query_tracker.resume)
        # Many changes in a row make one refresh, and a hidden tab makes none.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh_if_visible)
        for signal in (workspace.changed, self.refresh_requested, self.query_tracker.changed):
            signal.connect(self._schedule)
        self.message_posted.connect(self.feedback.say)
        workspace.edited.connect(self.feedback.clear)

    @property
    def settled(self) -> bool:
        return not self._soon.isActive()

    def refresh(self) -> None:
        project, dataset = self.workspace.project, self.workspace.dataset
        if self.chooses_dataset:
            self.datasets.set_options({key: each.name for key, each in project.datasets.items()})
            self.datasets.set_value(project.current)
            self.demo_mark.say(DEMO_MARK if dataset and dataset.source.demo else "")
        self.query_tracker.begin_refresh()
        self.show_headline(self.show_state(project))
        self.query_tracker.end_refresh()
        self.resume_button.setVisible(self.query_tracker.any_stopped)

    def show_headline(self, headline: Headline) -> None:
        """`refresh` does this. Call it yourself only for words that change many times a second."""
        self.headline.setText(headline.text)
        self.details.setText(headline.details)
        self.details.setVisible(bool(headline.details) or self.warns_below)
        self.alert.say(headline.alert_text, "alert")
        self.notes.say(headline.warning_text, "warning")

    def show_word(self, word: str) -> None:
        """Another tab has sent the user here to look at a descriptor."""

    @Slot()
    def save_report(self) -> None:
        """Ask where, then write `report` as a PDF and a workbook."""
        if not self.settled:
            self.refresh()
        self.reporter.save(self.report())

    def showEvent(self, event: QShowEvent) -> None:
        self._schedule()
        super().showEvent(event)

    def _arrange(self, stack: QStackedLayout) -> None:
        self.datasets = Choice("The dataset that every tab works on")
        self.datasets.chosen.connect(self._switch_dataset)
        self.demo_mark = MessageBar()
        self.controls.setContentsMargins(2, 0, 6, 0)
        if self.chooses_dataset:
            self.controls.addWidget(label_for("Data&set", self.datasets))
            self.controls.addWidget(self.datasets)
        self.controls.addWidget(self.demo_mark)
        assert self.control_box
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.control_box)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * CONTROLS_WIDTH_IN_LETTERS)

        self.headline, self.details = headline_label(), plain_label()
        for label in (self.headline, self.details):
            # They can name an assessor, and names stay off the clipboard.
            label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.alert, self.notes, self.feedback = MessageBar(), MessageBar(), Feedback()
        self.resume_button = button("Go on", "Finish what was stopped", lambda: None)
        self.resume_button.hide()
        top, main = QHBoxLayout(), QVBoxLayout()
        whole = QHBoxLayout(self)
        whole.setContentsMargins(6, 8, 6, 0)
        whole.addWidget(scroll)
        whole.addLayout(main, 1)
        main.setSpacing(4)
        main.addLayout(top)
        top.addWidget(self.headline, 1)
        top.addWidget(self.resume_button, 0, Qt.AlignmentFlag.AlignTop)
        main.addWidget(self.details)
        main.addLayout(stack, 1)
        main.insertWidget(3 if self.warns_below else 2, self.notes)
        main.insertWidget(main.indexOf(self.notes), self.alert)
        main.addWidget(self.feedback)

    @Slot()
    def _schedule(self) -> None:
        self._soon.start()

    @Slot()
    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            with workers_paused():
                self.refresh()

    @Slot(object)
    def _switch_dataset(self, key: str) -> None:
        self.workspace.edit(self.workspace.project.with_current(key), "the change of dataset")
