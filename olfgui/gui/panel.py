"""The shape that every tab has: controls on the left, and the answer above the picture."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.responsiveness import workers_paused
from olfgui.gui.reporting import Content, Reporter
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import headline_label, plain_label
from olfgui.gui.workspace import Workspace
from olfgui.report.table import DEMO_MARK

CONTROLS_WIDTH_IN_LETTERS = 38


class Panel(QWidget):
    """Subclasses fill `controls`, call `set_content`, and answer `refresh`."""

    manual_page = "for-panel-leaders.md"

    def __init__(self, workspace: Workspace, *, with_datasets: bool = True) -> None:
        super().__init__()
        self.workspace = workspace
        self.datasets = Choice("The dataset that every tab works on")
        self.datasets.chosen.connect(self._switch_dataset)
        title = QLabel("Data&set")
        title.setBuddy(self.datasets)
        self.demo_mark = MessageBar()
        side = QWidget()
        self.controls = QVBoxLayout(side)
        self.controls.setContentsMargins(2, 0, 6, 0)
        self._with_datasets = with_datasets
        for widget in (title, self.datasets) if with_datasets else ():
            self.controls.addWidget(widget)
        self.controls.addWidget(self.demo_mark)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(side)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * CONTROLS_WIDTH_IN_LETTERS)

        self.headline, self.details, self.notes = headline_label(), plain_label(), MessageBar()
        for label in (self.headline, self.details):
            # They can name an assessor, and names stay off the clipboard.
            label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.hint = plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self._body = QStackedWidget()
        self._body.addWidget(self.hint)
        main = QVBoxLayout()
        main.setSpacing(4)
        for part in (self.headline, self.details, self.notes):
            main.addWidget(part)
        main.addWidget(self._body, 1)
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 8, 6, 0)
        row.addWidget(scroll)
        row.addLayout(main, 1)

        self.reporter = Reporter(self)
        # Many changes in a row make one refresh, and a hidden tab makes none.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh_if_visible)
        workspace.changed.connect(self.refresh_soon)

    @property
    def settled(self) -> bool:
        return not self._soon.isActive()

    def refresh(self) -> None:
        """Bring the tab in line with the project."""
        raise NotImplementedError

    def report(self) -> Content | None:
        """The answer shown, with its plots, which may be made for the purpose. None if none."""
        return None

    def open_file(self, path: Path) -> bool:
        """Take a file that was opened or dropped while this tab shows. False leaves it."""
        return False

    @Slot()
    def save_report(self) -> None:
        """Ask where, then write `report` as a PDF and a workbook."""
        self.reporter.save(self.report())

    @Slot()
    def refresh_soon(self) -> None:
        self._soon.start()

    def set_content(self, content: QWidget) -> None:
        self._body.addWidget(content)

    def show_answer(self, headline: str, details: str = "", notes: str = "") -> None:
        self._say(headline, details, notes)
        self._body.setCurrentIndex(1)

    def show_hint(self, hint: str, headline: str = "") -> None:
        """In place of the content, when there is none."""
        self._say(headline, "", "")
        self.hint.setText(hint)
        self._body.setCurrentIndex(0)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_soon()
        super().showEvent(event)

    def _say(self, headline: str, details: str, notes: str) -> None:
        self.headline.setText(headline)
        self.details.setText(details)
        self.details.setVisible(bool(details))
        self.notes.say(notes, "warning")

    @Slot()
    def _refresh_if_visible(self) -> None:
        if not self.isVisible():
            return
        if self._with_datasets:
            project, dataset = self.workspace.project, self.workspace.dataset
            self.datasets.set_options({key: each.name for key, each in project.datasets.items()})
            self.datasets.set_value(project.current)
            self.demo_mark.say(DEMO_MARK if dataset and dataset.source.demo else "")
        with workers_paused():
            self.refresh()

    @Slot(object)
    def _switch_dataset(self, key: str) -> None:
        self.workspace.edit(self.workspace.project.with_current(key), "the change of dataset")
