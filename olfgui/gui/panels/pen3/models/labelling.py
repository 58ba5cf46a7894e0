"""Giving runs their labels: typed, from a table, or from a panel."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.keeping import with_labels
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.storage import stored_runs, with_details
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.report.enose_model_tables import SAMPLE, label_title, labels_table

if TYPE_CHECKING:
    from olfgui.model.enose.models.label_sources import Matched


def _matched(source: Path | Dataset, runs: Sequence[RunSummary], progress: Progress) -> Matched:
    from olfgui.model.enose.models import label_sources  # The table reader loads pandas.

    if isinstance(source, Path):
        return label_sources.labels_from_table(source, runs)
    return label_sources.labels_from_panel(source, runs)


class LabelsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._target = workspace, ""
        self._runs: Sequence[RunSummary] = ()
        self._labels: Labels = {}
        self._editable = {SAMPLE}
        self._reader = Task(self, "Reading the labels", self._take, self._refuse)
        self.message = MessageBar(closable=True)
        self.table = EditableTable(self._editable)
        self.table.edited.connect(self._on_edited)
        tip = "Select runs below, type their label here, and press Enter"
        self.for_selected = with_tooltip(QLineEdit(), tip)
        self.for_selected.returnPressed.connect(self._label_selected)
        self.table.tools.insertWidget(0, self.for_selected, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 0)
        column.addWidget(self.message)
        column.addWidget(self.table)

    def show_labels(self, runs: Sequence[RunSummary], labels: Labels, target: str) -> None:
        self._target = target
        self.for_selected.setEnabled(bool(target))
        self.for_selected.setPlaceholderText(f"{target or 'Label'} of the selected runs")
        if (runs, labels) != (self._runs, self._labels):
            self._runs, self._labels = runs, labels
            self._editable.clear()
            self._editable.update([SAMPLE, *map(label_title, labels)])
            self.table.show_table(labels_table(runs, labels))

    def read(self, source: Path | Dataset) -> None:
        self._reader.start(partial(_matched, source, stored_runs(self._workspace.project)))

    def _take(self, matched: Matched) -> None:
        self._workspace.edit(with_labels(self._workspace.project, matched.labels), "the new labels")
        said = " ".join([f"Labelled {counted(matched.runs, 'run')}.", *matched.notes])
        self.message.say(said, "warning" if matched.notes else "note")

    def _refuse(self, error: Exception) -> None:
        self.message.say(explained(error, "The labels could not be read."), "error")

    @Slot()
    def _label_selected(self) -> None:
        title, text = label_title(self._target), self.for_selected.text().strip()
        rows = self.table.selected_rows().tolist()
        self.message.say("" if rows else "First select the runs that get this label.")
        self._on_edited([CellEdit(row, title, text) for row in rows])

    @Slot(list)
    def _on_edited(self, edits: list[CellEdit]) -> None:
        project, names = self._workspace.project, {label_title(n): n for n in self._labels}
        typed: dict[str, dict[str, str]] = {}
        renamed = {}
        for edit in edits:
            if edit.row >= len(self._runs):
                continue
            run = self._runs[edit.row]
            if edit.column != SAMPLE:
                typed.setdefault(names[edit.column], {})[run.id] = edit.text
            elif edit.text:
                renamed[run.id] = {"sample": edit.text}
        project = with_details(project, renamed) if renamed else project
        self._workspace.edit(with_labels(project, typed), "the labelling")
