"""The Measure page: from a queue of samples to a verdict on each."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSplitter, QTabWidget, QVBoxLayout

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.pen3.curves import Curves, load_for_drawing, report_of_day
from olfgui.gui.panels.pen3.held_files import HeldFileBar
from olfgui.gui.panels.pen3.measure_controls import SetupControls
from olfgui.gui.panels.pen3.queue import QueueTable
from olfgui.gui.panels.pen3.session import RecordingSession
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import plain_label, shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.quality import QualityCheck, QualityInputs
from olfgui.model.enose.runs import Run, RunInfo, downsampled
from olfgui.model.enose.sources import WAITING
from olfgui.model.enose.storage import (
    MEASURE_SETTINGS,
    QueueEntry,
    load_queue,
    load_verdict_models,
    load_verdicts,
    pending_entries,
    stored_runs,
)
from olfgui.model.enose.verdicts import provisional_targets
from olfgui.model.phrases import capitalized, counted
from olfgui.model.project import Project
from olfgui.report.enose import run_file, run_title
from olfgui.report.headline import Headline

OVERLAYS = {
    None: "No earlier run",
    "last": "With the run before",
    "sample": "With its replicates",
    "blank": "With the last blank",
    "five": "With the last five runs",
}
FRAMES_PER_RADAR = 10
READY = {
    "folder": "Press Start, then measure in WinMuster. Save each file under its sample's name.",
    "lines": "Queue your samples below, and press Start as the instrument begins its flush.",
    "replay": "Choose files and press Start. They are added to the project, as by an import.",
    "simulator": "Queue samples below and press Start. For a real PEN3, choose WinMuster's folder.",
}


class MeasurePage(Page[Project]):
    headline_changed = Signal(Headline)
    """The clock ticks too often for a refresh of the tab."""

    def __init__(self, workspace: Workspace, session: RecordingSession) -> None:
        super().__init__()
        self.workspace, self.session = workspace, session
        self._runs: list[RunSummary] = []
        self._waiting: list[QueueEntry] = []
        self._curves_shown: object = None
        self._frames = self._radar_due = 0
        self._setup = MEASURE_SETTINGS.load(workspace.project)
        self._raw_shown: tuple[str, ...] = ()
        self._stored = Query[list[Run]](self, "")
        self._quality = Query[QualityCheck](self, "")

        self.setup = SetupControls(workspace)
        tip = "Start or stop recording. A run that is stopped is kept, marked as interrupted."
        self.start_button = button("&Start", tip, self._start_or_stop)
        self.start_button.setMinimumHeight(2 * self.start_button.sizeHint().height())
        self.demo_mark, self.news = MessageBar(), MessageBar()
        for widget in (self.start_button, self.demo_mark, self.setup, self.news):
            self.controls.addWidget(widget)
        self.controls.addStretch()

        self.card, self.curves, self.queue = VerdictCard(), Curves(), QueueTable(workspace)
        self.overlay = Choice("Draw earlier runs behind this one", OVERLAYS)
        self.overlay.setMinimumContentsLength(18)
        self.overlay.chosen.connect(self._draw)
        self.curves.tools.insertWidget(2, self.overlay)
        self.monitor = with_tooltip(QPlainTextEdit(), "The latest lines, as they came")
        self.monitor.setReadOnly(True)
        self.monitor.setTabChangesFocus(True)
        self.monitor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.monitor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.monitor.setPlaceholderText("The source's lines show here once you press Start.")
        self.under = QTabWidget(documentMode=True)
        self.under.addTab(self.queue, "&Queue")
        self.under.addTab(self.monitor, "Ra&w lines")
        self.under.currentChanged.connect(self._show_raw_lines)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.curves)
        split.addWidget(self.under)
        split.setSizes([640, 360])
        self.held = HeldFileBar(workspace)
        self.held.assigned.connect(lambda run_id: session.judge([run_id]))
        self.body.addWidget(self.held)
        self.body.addWidget(self.card)
        self.body.addWidget(split, 1)
        self.setTabOrder(self.curves.sensor, self.overlay)
        for pair in pairwise([self.under.tabBar(), self.queue.view, *self.queue.buttons.values()]):
            self.setTabOrder(*pair)
        self.queue.refused.connect(self.refuse)
        session.ticked.connect(self._tick)

    def present(self, project: Project) -> Headline:
        recording = self.session.recorder is not None
        self._setup, self._runs = MEASURE_SETTINGS.load(project), stored_runs(project)
        self._waiting = pending_entries(project)
        self.setup.refresh(recording=recording)
        self.news.say(self.session.news)
        self.start_button.setText("&Stop" if recording else "&Start")
        simulated = self._setup.source == "simulator"
        self.demo_mark.say("Simulated readings: no instrument is used." if simulated else "")
        self.under.setTabVisible(1, self._setup.source == "lines")
        self.queue.refresh()
        self.held.refresh()
        last_run, judging = self.session.last_run, self.session.judging
        self.card.show_run(project, self._runs, last_run, judging, self._pass_or_fail(project))
        self._draw()
        self._show_raw_lines()
        return self._progress_headline()

    def report(self) -> Content | None:
        return report_of_day(self.workspace.project, self.session.last_run)

    def _pass_or_fail(self, project: Project) -> tuple[str, str] | None:
        """Of the last run, with the reason. None without a quality limit."""
        inputs = QualityInputs.from_project(project)
        ids = [run.id if run.kind == "sample" else None for run in inputs.runs]
        if not inputs.settings.good or self.session.last_run not in ids:
            return None
        if (check := self._quality.ask(inputs, partial(inputs.check, project))) is None:
            return None if self._quality.error else ("…", "")
        row = ids.index(self.session.last_run)
        outcome, reason = check.outcomes[row], check.reasons[row]
        return outcome, reason and f"{outcome}: {reason}"

    def _start_or_stop(self) -> None:
        if self.session.recorder:
            self.session.stop()
        else:
            self.setup.commit()
            self.session.start()

    @Slot()
    def _tick(self) -> None:
        if not self.isVisible() or not self.session.recorder:
            return
        self._frames += 1
        self.headline_changed.emit(self._progress_headline())
        self._draw()
        if self._frames % FRAMES_PER_RADAR == 0:
            self._show_raw_lines()

    def _progress_headline(self) -> Headline:
        recorder, left = self.session.recorder, counted(len(self._waiting), "run")
        following = self._setup.source == "folder"
        if recorder is None:
            if following and self._setup.folder:
                headline = "The folder is not being followed."
            elif self._waiting:
                headline = f"Ready to measure: {left} in the queue."
            else:
                queued = load_queue(self.workspace.project)
                headline = "The queue is done." if queued else "Ready to measure."
            return Headline(headline, READY.get(self._setup.source, ""))
        update, headline = recorder.update, recorder.update.phase
        if update.seconds_left is not None:
            clock = "{}:{:02}".format(*divmod(math.ceil(update.seconds_left), 60))
            headline += f", due in {clock}" if headline == WAITING else f": {clock} left"
        if update.run is not None:
            title = update.run.name if following else run_title(update.run)
            headline += f" – {shortened(title, 60)}"
        elif self._waiting and self._setup.source != "replay":
            headline += f" – next: {shortened(self._waiting[0].sample, 60)}"
        details = [f"{left} to go." if self._waiting else "Nothing is queued."]
        if update.garbled:
            details.append(f"{counted(update.garbled, 'garbled line')} left out.")
        # A file that is still being written is incomplete, which is no cause for alarm.
        usual = update.run.warnings if update.run and following else ()
        warnings = [each for each in recorder.warnings if each not in usual]
        return Headline(headline, " ".join(details), warnings)

    @Slot()
    def _draw(self) -> None:
        update = self.session.recorder.update if self.session.recorder else None
        live = update.run if update and not update.ended else None
        last = next((run for run in self._runs if run.id == self.session.last_run), None)
        front: RunInfo | None = live or last
        # The last run stays in view through the next flush.
        runs = ([] if live or not last else [last]) + (self._earlier(front) if front else [])
        project = self.workspace.project
        self._stored.ask(tuple(runs), lambda _: load_for_drawing(project, runs))
        stored: Sequence[Run] = self._stored.result or ()
        state = live and (live.started, len(live.times)), id(self._stored.result)
        if state == self._curves_shown or (runs and not live and not stored):
            return
        slow = not live or len(live.times) < 3 or self._frames >= self._radar_due
        self._curves_shown = state
        if slow:
            self._radar_due = self._frames + FRAMES_PER_RADAR
        self.curves.show_runs([downsampled(live), *stored] if live else stored, with_radar=slow)

    def _earlier(self, front: RunInfo) -> list[RunSummary]:
        wanted = self.overlay.value
        runs = [run for run in reversed(self._runs) if wanted and run.id != front.id]
        if wanted == "sample":
            return [run for run in runs if run.sample == front.sample][:5]
        if wanted == "blank":
            return [run for run in runs if run.kind == "blank"][:1]
        return runs[: 5 if wanted == "five" else 1]

    @Slot()
    def _show_raw_lines(self) -> None:
        if self.monitor.isVisible() and self.session.raw_lines != self._raw_shown:
            self._raw_shown = self.session.raw_lines
            self.monitor.setPlainText("\n".join(self._raw_shown))
            bar = self.monitor.verticalScrollBar()
            bar.setValue(bar.maximum())


def _advice(project: Project, run: RunSummary, judged: bool) -> str:
    if run.state == "interrupted":
        again = " Start measures it again." if run.queued_as else ""
        return f"It was cut short, and is kept with {counted(run.count, 'reading')}.{again}"
    if not judged:
        return (
            "For verdicts, give enough runs a label under Models." if run.kind == "sample" else ""
        )
    models = ", ".join(load_verdict_models(project, run.id))
    trace = f"By the {models}. " if models else ""
    if provisional_targets(project):
        return f"{trace}Learned from the runs that have labels. Models shows how far to trust it."
    return trace.strip()


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.verdict, self.remarks = plain_label(), MessageBar()
        font = self.verdict.font()
        font.setPointSizeF(font.pointSizeF() * 2.1)
        font.setBold(True)
        self.verdict.setFont(font)
        self.advice = plain_label()
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 3, 8, 3)
        column.setSpacing(2)
        for part in (self.verdict, self.advice, self.remarks):
            column.addWidget(part)

    def show_run(
        self,
        project: Project,
        runs: Sequence[RunSummary],
        run_id: str,
        judging: bool,
        quality: tuple[str, str] | None,
    ) -> None:
        run = next((run for run in runs if run.id == run_id), None)
        self.setVisible(run is not None)
        if run is None:
            return
        verdicts = load_verdicts(project, run_id)
        if quality:
            verdicts = [quality, *verdicts]
        outcome = ", ".join(text for text, _ in verdicts) or ("…" if judging else run.state)
        self.verdict.setText(f"{shortened(run_title(run), 50)}: {outcome}")
        source = f"From {shortened(run_file(run), 60)}." if run_file(run) else ""
        advice = "" if judging else _advice(project, run, bool(verdicts))
        self.advice.setText(f"{source} {advice}".strip())
        self.advice.setVisible(bool(self.advice.text()))
        remarks = [f"{capitalized(text).rstrip('.')}." for _, text in verdicts if text]
        self.remarks.say(
            " ".join([*dict.fromkeys(remarks), *run_warnings(runs)[run_id]]), "warning"
        )
