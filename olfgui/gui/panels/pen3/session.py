"""A recording as the window sees it. It goes on whichever tab is shown."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QApplication, QWidget

from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.project_saver import ProjectSaver
from olfgui.gui.widgets import dialogs
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.recording import ReadingSource, Recorder, RecordingPlan
from olfgui.model.enose.sources import WAITING, source_for
from olfgui.model.enose.storage import (
    MEASURE_SETTINGS,
    Records,
    chosen_method,
    pending_entries,
    stored_runs,
    was_following,
    with_following,
    with_new_sample,
    without_demo_oils,
)
from olfgui.model.enose.verdicts import RunAssessor
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed
from olfgui.model.project import Project
from olfgui.model.project.logbook import Logbook

FRAME_MS, SECONDS_TO_STOP = 50, 5
LEFT_DEMO = "The demo's simulated runs have been taken out, to make way for yours."
NO_VERDICT = "Only samples get a verdict, and only once enough runs have labels: see Models."


class RecordingSession(QObject):
    ticked = Signal()
    """Time to draw the recording."""
    changed = Signal()
    """It has started or stopped, or a run has ended."""

    def __init__(self, owner: QWidget, workspace: Workspace, project_saver: ProjectSaver) -> None:
        super().__init__(owner)
        self._owner, self._workspace, self._project_saver = owner, workspace, project_saver
        self.recorder: Recorder | None = None
        self.last_run = ""
        """The id of the run that ended last."""
        self.raw_lines: tuple[str, ...] = ()
        self.news = ""
        """What this recording did unasked."""
        self._history: object = None
        self._notice_count = self._unqueued = 0
        self._asked = False
        self._folder: str | None = None
        """To be remembered as followed."""
        self._unjudged: list[str] = []
        self._assessor = RunAssessor()
        self._judging = Task(self, "", self._on_judged, self._on_not_judged)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._collect)
        workspace.changed.connect(self._follow_project)
        project_saver.end_recording = self._end_if_agreed
        self._follow_project()

    @property
    def judging(self) -> bool:
        return bool(self._unjudged)

    def start(self) -> None:
        project = self._workspace.project
        try:
            source = source_for(MEASURE_SETTINGS.load(project), resumed=was_following(project))
            self._project_saver.with_logbook(partial(self._record, source))
        except InputError as error:
            workers().failed.emit(error)

    def stop(self) -> None:
        if self.recorder:
            self.recorder.stop()
            self._remember(None)

    def leave_demo(self) -> bool:
        """Whether there was a demo to leave."""
        before = self._workspace.project
        project = without_demo_oils(before)
        if self._project_saver.file is None and self._workspace.untouched:
            self._workspace.reset(Project())
        else:
            self._workspace.edit(project, "taking out the demo's runs")
        return project is not before

    def store(self, records: Records) -> None:
        """In every step of the history, since undo must never take a measurement away."""
        if records:
            self._workspace.untouched = False
            self._workspace.keep_result(lambda project: project.with_records(records))

    def judge(self, run_ids: Iterable[str], *, asked: bool = False) -> None:
        """If the user `asked`, having no verdict to give is worth a message."""
        self._unjudged += run_ids
        self._asked = asked
        self._judging.start(
            partial(self._assessor.verdict_records, self._workspace.project, list(self._unjudged))
        )

    def _record(self, source: ReadingSource, logbook: Logbook) -> None:
        if self.recorder:
            return
        setup = MEASURE_SETTINGS.load(self._workspace.project)
        self.news = LEFT_DEMO if setup.source != "simulator" and self.leave_demo() else ""
        project = self._workspace.project
        if setup.needs_queue and not pending_entries(project):
            self._workspace.edit(project := with_new_sample(project), "adding a sample")
        self._folder, self._unqueued = setup.folder if setup.source == "folder" else None, 0
        if was_following(project):
            self.news = "The folder is followed again, with the files that came meanwhile."
        self.recorder = Recorder(
            source, RecordingPlan(project, chosen_method(project), setup.operator), logbook
        )
        self.last_run = ""
        self._timer.start()
        self.changed.emit()

    def _remember(self, folder: str | None) -> None:
        """Not a step to undo, which would end the following at the next opening."""
        self._folder = None
        if was_following(self._workspace.project) != (folder is not None):
            self._workspace.keep_result(lambda project: with_following(project, folder))

    @Slot()
    def _collect(self, *, last: bool = False) -> None:
        if (recorder := self.recorder) is None:
            return
        running, update = recorder.running and not last, recorder.update
        ended = [recorder.ended.popleft() for _ in range(len(recorder.ended))]
        self.raw_lines = update.raw_lines
        if ended:
            self.store({key: record for each in ended for key, record in each.records.items()})
            self.last_run = ended[-1].run_id
            self._report_unqueued({each.run_id for each in ended})
            if not last:
                self.judge(each.run_id for each in ended)
        # Only once the files that were there are in, or a resumption would take them for new.
        if self._folder and update.phase == WAITING and not update.ended:
            self._remember(self._folder)
        self._alert(update.notices)
        if not running:
            self.recorder = None
            self._timer.stop()
            if recorder.failure:
                workers().failed.emit(recorder.failure)
        if ended or not running:
            self.changed.emit()
        self.ticked.emit()

    def _report_unqueued(self, run_ids: set[str]) -> None:
        project = self._workspace.project
        runs = [run for run in stored_runs(project) if run.id in run_ids and not run.queued_as]
        if held := [run.name for run in runs if run.doubt]:
            QApplication.alert(self._owner.window())
            if not self._owner.isVisible():
                question = f"PEN3: say on Measure which sample is in {listed(held, 3)}."
                workers().failed.emit(InputError(question))
        if MEASURE_SETTINGS.load(project).source == "folder" and pending_entries(project):
            self._unqueued += len(runs) - len(held)
            if self._unqueued:
                self.news = (
                    f"Imported from before Start: {counted(self._unqueued, 'file')}, named as in "
                    "the folder."
                )

    def _alert(self, notices: tuple[str, ...]) -> None:
        """Once for each new trouble, where the user is looking."""
        if len(notices) > self._notice_count:
            QApplication.alert(self._owner.window())
            if not self._owner.isVisible():
                workers().failed.emit(InputError(f"PEN3: {' '.join(notices)}"))
        self._notice_count = len(notices)

    def _end_if_agreed(self) -> bool:
        if self.recorder and self.recorder.running and self._project_saver.attended:
            question = (
                "WinMuster's folder is being followed. Stop for now? Files that come meanwhile "
                "are picked up when you open this project again."
                if was_following(self._workspace.project)
                else "A recording is going on. Stop it? Every reading so far is kept."
            )
            if not dialogs.confirm(self._owner.window(), "Stop recording", question):
                return False
        if self.recorder:
            self.recorder.stop()
            self.recorder.wait(SECONDS_TO_STOP)
            self._collect(last=True)
        return True

    @Slot()
    def _follow_project(self) -> None:
        project = self._workspace.project
        if self.recorder:
            self.recorder.plan.project = project
            self.recorder.plan.operator = MEASURE_SETTINGS.load(project).operator
        if self._workspace.history is not self._history:
            self._history, self.news, self._unjudged = self._workspace.history, "", []
            self._judging.cancel()
            cut = [run.id for run in stored_runs(project)[-1:] if run.state == "interrupted"]
            self.last_run = cut[0] if cut else ""
            if was_following(project):
                self.start()

    def _on_judged(self, records: Records) -> None:
        self._unjudged = []
        self.store(records)
        self.changed.emit()
        if self._asked and not records:
            workers().failed.emit(InputError(NO_VERDICT))

    def _on_not_judged(self, error: Exception) -> None:
        self._asked = False
        self._on_judged({})
        workers().failed.emit(error)
