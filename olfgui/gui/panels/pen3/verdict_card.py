"""The verdict on the run that ended last, in type that can be read from the instrument."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QVBoxLayout

from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import plain_label, shortened
from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.storage import stored_verdict
from olfgui.model.project import Project
from olfgui.report.enose import run_title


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
        unjudged = not (verdicts or judging) and run.kind == "sample"
        self.advice.setText("For a verdict on each sample, save a model under Models.")
        self.advice.setVisible(unjudged)
        remarks = [f"{text[:1].upper()}{text[1:].rstrip('.')}." for _, text in verdicts if text]
        self.remarks.say(
            " ".join([*dict.fromkeys(remarks), *run_warnings(runs)[run_id]]), "warning"
        )
