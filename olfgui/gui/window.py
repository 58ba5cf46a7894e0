"""The main window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from olfgui.gui import recent
from olfgui.gui.framework.exports import ExportQueue
from olfgui.gui.framework.responsiveness import after_next_paint, note_paint, workers_paused
from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.importing import Importer
from olfgui.gui.menus import Menus
from olfgui.gui.notifier import Notifier
from olfgui.gui.project_saver import ProjectSaver
from olfgui.gui.status import StatusBar
from olfgui.gui.tabs import Tabs, warm_up
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.workspace import Workspace
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.demo import demo_materials, demo_panel
from olfgui.model.progress import Progress
from olfgui.model.project import SUFFIX, History, Project, closed_unnamed_projects, is_unnamed

SECONDS_FOR_WORK_TO_STOP = 1.5
SAVED_MESSAGE_MS = 15_000
USUAL_SIZE, WINDOW_FRAME = QSize(1366, 768), QSize(16, 48)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace(self)
        self.notifier = Notifier(self)
        self.project_saver = ProjectSaver(self, self.workspace)
        self.importer = Importer(self, self._add_dataset)
        self.messages = MessageBar(closable=True)
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self.exports = ExportQueue(self)
        self._closed = self._closes_after_exports = False

        self.tabs = Tabs(self.workspace, self.importer, self.project_saver)
        tip = "Save this tab's answer as a PDF and an Excel workbook (Ctrl+P)"
        self.report_button = button("Report…", tip, self.save_report)
        self.tabs.setCornerWidget(self.report_button)
        center = QWidget()
        column = QVBoxLayout(center)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.messages)
        column.addWidget(self.tabs, 1)
        self.setCentralWidget(center)
        self.menus = Menus(self)

        self.notifier.failed.connect(self._show_failure)
        self.exports.saved.connect(lambda text: self.status.showMessage(text, SAVED_MESSAGE_MS))
        self.exports.cancelled.connect(lambda text: self.messages.say(text, "warning"))
        self.exports.emptied.connect(self._close_after_exports)
        self.project_saver.warned.connect(lambda text: self.messages.say(text, "warning"))
        self.project_saver.restored.connect(self.messages.say)
        self.project_saver.state_changed.connect(self._show_project_state)
        self._show_project_state()
        self.setAcceptDrops(True)
        room = self.screen().availableSize() - WINDOW_FRAME
        self.resize(room.boundedTo(USUAL_SIZE))
        geometry = dialogs.preferences().value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)

    def open_at_start(self, arguments: Sequence[str]) -> None:
        """What the command line names, or else the project of last time, or else the demo."""
        for argument in arguments:
            if Path(argument).is_file() or argument not in {*catalogue(), "demo"}:
                self.open_path(Path(argument), with_preview=False)
            elif argument == "demo":
                self.open_demo()
            else:
                self.importer.open_public(argument)
        if not arguments:
            last, unnamed = recent.last_project(), closed_unnamed_projects()
            if last and (last in unnamed or (last.is_file() and not is_unnamed(last))):
                self.project_saver.open(last)
            else:
                self.open_demo()
        Task(self, "", lambda _: None).start(after_next_paint(warm_up))

    def open_demo(self) -> None:
        project = Project().with_dataset(demo_panel())
        before = self.workspace.history
        self.project_saver.new(project.with_dataset(demo_materials()).with_current(project.current))
        if (history := self.workspace.history) is not before:
            task = Task(self, "", partial(self._add_demo_records, history))
            task.start(after_next_paint(_demo_oils))

    def ask_file(self) -> None:
        kinds = dialogs.TABLE_FILES.replace("Tables (", f"Projects and tables (*{SUFFIX} ")
        if path := dialogs.ask_open_path(self, "Open project or data", kinds):
            self.open_path(path)

    def open_path(self, path: Path, *, with_preview: bool = True) -> None:
        self.messages.say("")
        if path.suffix.lower() == SUFFIX:
            self.project_saver.open(path)
        elif self.tabs.open_file(path):
            pass
        elif path.suffix.lower() == ".json":
            advice = "A vocabulary opens under Complete ratings, in the POPD explorer."
            self.messages.say(f"{path.name} is neither a project nor a table. {advice}", "warning")
        else:
            self.importer.open_path(path, with_preview=with_preview)

    def save_report(self) -> None:
        self.tabs.current.save_report()

    def event(self, event: QEvent) -> bool:
        # Passing through Python keeps the GIL for the whole repaint. Otherwise each of its
        # thousands of calls into a table model would have to win it back from a worker.
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        with workers_paused():
            handled = super().event(event)
        if self.tabs.current.settled:
            note_paint()
        return handled

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open_path(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if self.exports.busy:
            self._closes_after_exports = True
            self.messages.say(f"olfgui closes as soon as it has saved {self.exports.file_names}.")
            event.ignore()
            return
        if not self.project_saver.close():
            event.ignore()
            return
        self._closed = True
        dialogs.preferences().setValue("geometry", self.saveGeometry())
        self.hide()
        workers().stop(SECONDS_FOR_WORK_TO_STOP)
        self.notifier.close()

    @Slot(bool)
    def _close_after_exports(self, all_saved: bool) -> None:
        """The window stays open to say that an export was not saved, unless nobody is there."""
        wanted, self._closes_after_exports = self._closes_after_exports, False
        if wanted and (all_saved or not self.project_saver.attended):
            self.messages.say("")
            self.close()

    def _add_demo_records(self, history: History, oils: Project) -> None:
        if history is self.workspace.history:
            self.workspace.keep_result(
                lambda now: replace(now, records={**oils.records, **now.records})
            )

    def _add_dataset(self, dataset: Dataset) -> None:
        if self.project_saver.file is None and self.workspace.untouched:
            # The lab's own project should not start out with the demo in it.
            self.workspace.reset(Project())
        self.workspace.add_dataset(dataset)

    @Slot(str)
    def _show_failure(self, text: str) -> None:
        self.messages.say(text, "error")

    @Slot()
    def _show_project_state(self) -> None:
        self.setWindowTitle(f"{self.project_saver.name} – olfgui")
        self.status.saved.setText(self.project_saver.state)


def _demo_oils(_progress: Progress) -> Project:
    from olfgui.model.enose.storage import with_demo_oils

    return with_demo_oils(Project())
