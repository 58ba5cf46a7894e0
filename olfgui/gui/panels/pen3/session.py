"""A recording as the window sees it. It goes on whichever tab is shown."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QApplication, QWidget

from olfgui.gui.keeper import Keeper
from olfgui.gui.panels.pen3.setup import chosen_method, stored_setup
from olfgui.gui.tasks import Task, workers
from olfgui.gui.widgets import dialogs
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.plan import Plan, stored_queue, waiting, with_new_sample
from olfgui.model.enose.recorder import Recorder
from olfgui.model.enose.sources import Source
from olfgui.model.enose.storage import (
    RUN,
    Records,
    load_run,
    stored_runs,
    verdict_records,
    with_records,
)
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.model.project.logbook import Logbook

FRAME_MS, SECONDS_TO_STOP = 50, 5


class Session(QObject):
    ticked = Signal()
    """Time to draw the recording."""
    changed = Signal()
    """It has started or stopped, or a run has ended."""

    def __init__(self, owner: QWidget, workspace: Workspace, keeper: Keeper) -> None:
        super().__init__(owner)
        self._owner, self._workspace, self._keeper = owner, workspace, keeper
        self.recorder: Recorder | None = None
        self.last_run = ""
        """The id of the run that ended last."""
        self.raw_lines: tuple[str, ...] = ()
        self._history = workspace.history
        self._troubles = 0
        self._unjudged: list[str] = []
        self._judge = Task(self, "", self._on_judged, self._on_not_judged)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._collect)
        workspace.changed.connect(self._follow_project)
        keeper.end_recording = self._end_if_agreed

    @property
    def judging(self) -> bool:
        return bool(self._unjudged)

    def start(self) -> None:
        """Raises InputError if the setup is incomplete or the project cannot take runs."""
        source = stored_setup(self._workspace.project).as_source()
        self._keeper.with_logbook(partial(self._record, source))

    def stop(self) -> None:
        if self.recorder:
            self.recorder.stop()

    def leave_demo(self) -> None:
        """The lab's own runs should not start out among the demo's."""
        if self._keeper.file is None and self._workspace.untouched:
            self._workspace.reset(Project())

    def keep(self, records: Records) -> None:
        """In every step of the history, since undo must never take a measurement away."""
        if records:
            self._workspace.untouched = False
            self._workspace.keep_result(lambda project: with_records(project, records))

    def judge(self, run_ids: Iterable[str], *, asked: bool = False) -> None:
        """If the user `asked`, having no verdict to give is worth a message."""
        self._unjudged += run_ids
        self._judge.start(partial(_verdicts, self._workspace.project, list(self._unjudged), asked))

    def _record(self, source: Source, logbook: Logbook) -> None:
        if self.recorder is None:
            project = self._workspace.project
            queued = waiting(stored_queue(project), stored_runs(project))
            if stored_setup(project).needs_queue and not queued:
                self._workspace.edit(project := with_new_sample(project), "adding a sample")
            plan = Plan(project, chosen_method(project), stored_setup(project).operator)
            self.recorder, self.last_run = Recorder(source, plan, logbook), ""
            self._timer.start()
            self.changed.emit()

    @Slot()
    def _collect(self, *, last: bool = False) -> None:
        if (recorder := self.recorder) is None:
            return
        running = recorder.running and not last
        ended = [recorder.ended.popleft() for _ in range(len(recorder.ended))]
        self.raw_lines = recorder.update.raw_lines
        if ended:
            self.keep({key: record for each in ended for key, record in each.records.items()})
            self.last_run = ended[-1].run_id
            if not last:
                self.judge(each.run_id for each in ended)
        self._alert(recorder.update.notices)
        if not running:
            self.recorder = None
            self._timer.stop()
            if recorder.failure:
                workers().failed.emit(recorder.failure)
        if ended or not running:
            self.changed.emit()
        self.ticked.emit()

    def _alert(self, notices: tuple[str, ...]) -> None:
        """Once for each new trouble, where the user is looking."""
        if len(notices) > self._troubles:
            QApplication.alert(self._owner.window())
            if not self._owner.isVisible():
                workers().failed.emit(InputError(f"PEN3: {' '.join(notices)}"))
        self._troubles = len(notices)

    def _end_if_agreed(self) -> bool:
        if self.recorder and self.recorder.running:
            question = "A recording is going on. Stop it? Every reading so far is kept."
            if not dialogs.confirm(self._owner.window(), "Stop recording", question):
                return False
        if self.recorder:
            self.recorder.stop()
            self.recorder.wait(SECONDS_TO_STOP)
            self._collect(last=True)
        return True

    @Slot()
    def _follow_project(self) -> None:
        if self.recorder:
            self.recorder.plan.project = self._workspace.project
        if self._workspace.history is not self._history:
            self._history, self.last_run, self._unjudged = self._workspace.history, "", []
            self._judge.cancel()

    def _on_judged(self, records: Records) -> None:
        self._unjudged = []
        self.keep(records)
        self.changed.emit()

    def _on_not_judged(self, error: Exception) -> None:
        self._on_judged({})
        workers().failed.emit(error)


def _verdicts(project: Project, run_ids: list[str], asked: bool, progress: Progress) -> Records:
    from olfgui.model.enose.models import verdicts

    records: Records = {}
    for done, run_id in enumerate(run_ids):
        progress(done / len(run_ids), "Judging")
        given = (
            verdicts(project, load_run(project, run_id)) if (RUN, run_id) in project.records else []
        )
        if given:
            said = [(each.text, each.reason or each.caution) for each in given]
            records |= verdict_records(run_id, said)
    if asked and not records:
        raise InputError("Only samples get a verdict, and only once a model is saved under Models.")
    return records
