"""The question of which sample a held-back file is."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import shortened
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.assignment import held_runs, with_assignment
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.storage import load_queue, pending_entries


class HeldFileBar(QWidget):
    """Asks about one file at a time, the oldest first. No answer is preselected."""

    assigned = Signal(str)
    """With the run's id."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._run: RunSummary | None = None
        self.question = MessageBar()
        self.sample = Choice("The sample that was measured for this file")
        self.sample.setPlaceholderText("Which sample?")
        self.sample.setMinimumContentsLength(20)
        self.assign = button("&Assign", "Give the file's run this sample's name", self._assign)
        self.sample.chosen.connect(lambda: self.assign.setEnabled(True))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.question, 1)
        row.addWidget(self.sample)
        row.addWidget(self.assign)

    def refresh(self) -> None:
        project = self._workspace.project
        held = held_runs(project)
        self.setVisible(bool(held))
        before, self._run = self._run, next(iter(held), None)
        if self._run is None:
            return
        waiting = dict.fromkeys(pending_entries(project))
        options = {entry.id: shortened(entry.sample, 40) for entry in waiting}
        for entry in load_queue(project):
            options.setdefault(entry.id, f"{shortened(entry.sample, 40)}, a repeat")
        chosen = self.sample.value if before is self._run else None
        self.sample.set_options(options | {"": "None: keep the file's name"})
        self.sample.set_value(chosen)
        self.assign.setEnabled(self.sample.value is not None)
        more = f" {len(held) - 1} more will follow." if len(held) > 1 else ""
        name = shortened(self._run.name, 60)
        self.question.say(f"{name} is held back. {self._run.doubt}{more}", "warning")

    def _assign(self) -> None:
        project, run = self._workspace.project, self._run
        if run and self.sample.value is not None:
            entry = next((e for e in load_queue(project) if e.id == self.sample.value), None)
            self._workspace.edit(with_assignment(project, run, entry), f"assigning {run.name}")
            self.assigned.emit(run.id)
