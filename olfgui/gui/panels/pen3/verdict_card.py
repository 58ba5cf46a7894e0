"""The verdict on the run that ended last, in type that can be read from the instrument."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QVBoxLayout

from olfgui.gui.panels.pen3.learning import provisional_targets
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import plain_label, shortened
from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.storage import stored_verdict
from olfgui.model.phrases import capitalized, counted
from olfgui.model.project import Project
from olfgui.report.enose import run_title


def _advice(project: Project, run: RunSummary, judged: bool) -> str:
    if run.state == "interrupted":
        again = " Start measures it again." if run.queued_as else ""
        return f"It was cut short, and is kept with {counted(run.count, 'reading')}.{again}"
    if not judged:
        return "For verdicts, give enough runs a label under Models." * (run.kind == "sample")
    if provisional_targets(project):
        return "Learned from the runs that have labels. Models shows how far to trust it."
    return ""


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
        self, project: Project, runs: Sequence[RunSummary], run_id: str, judging: bool
    ) -> None:
        run = next((run for run in runs if run.id == run_id), None)
        self.setVisible(run is not None)
        if run is None:
            return
        verdicts = stored_verdict(project, run_id)
        outcome = ", ".join(text for text, _ in verdicts) or ("…" if judging else run.state)
        self.verdict.setText(f"{shortened(run_title(run), 50)}: {outcome}")
        self.advice.setText("" if judging else _advice(project, run, bool(verdicts)))
        self.advice.setVisible(bool(self.advice.text()))
        remarks = [f"{capitalized(text).rstrip('.')}." for _, text in verdicts if text]
        self.remarks.say(
            " ".join([*dict.fromkeys(remarks), *run_warnings(runs)[run_id]]), "warning"
        )
