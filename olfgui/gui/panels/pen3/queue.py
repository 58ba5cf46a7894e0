"""The samples that are waiting, as a table to type in. Its last row is always empty."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal, Slot

from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.runs import RUN_KINDS
from olfgui.model.enose.storage import (
    QueueEntry,
    finished_counts,
    load_queue,
    pending_entries,
    unused_sample_name,
    with_new_sample,
    with_queue,
)
from olfgui.model.errors import InputError
from olfgui.model.text import name_key, number_or_nan
from olfgui.report.enose import queue_table

QUEUE_FIELDS = {"Sample": "sample", "Kind": "kind", "Runs": "replicates", "Notes": "notes"}
MAX_REPLICATES, MAX_ENTRIES = 999, 2000


def typed_value(edit: CellEdit) -> Any:
    """For the columns that the queue and the table of runs share. Raises InputError."""
    if edit.column == "Kind":
        if (kind := name_key(edit.text) or "sample") not in RUN_KINDS:
            raise InputError(f'Kind: "{edit.text}" is not sample, blank or reference.')
        return kind
    if edit.column in ("Runs", "No."):
        text = edit.text or "1"
        number = number_or_nan(text)
        if not (number.is_integer() and 1 <= number <= MAX_REPLICATES):
            raise InputError(f'{edit.column}: "{text}" is no number from 1 to {MAX_REPLICATES}.')
        return int(number)
    return edit.text


class QueueTable(EditableTable):
    refused = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(QUEUE_FIELDS, choices={"Kind": RUN_KINDS})
        self._workspace, self._next = workspace, ""
        self.view.horizontalHeader().setStretchLastSection(True)
        self.edited.connect(self._on_edited)
        actions = {
            "Add sample": ("Or type in the last row, or paste a list", self.add_sample),
            "Add blank": ("Clean air, after the selected row or at the end", self.add_blank),
            "Remove": ("Take the selected rows off the queue. Their runs stay.", self._remove),
            "Clear done": ("Take the finished rows off the queue. Their runs stay.", self._clear),
        }
        self.buttons = {text: button(text, *action) for text, action in actions.items()}
        for place, each in enumerate(self.buttons.values()):
            self.tools.insertWidget(place, each)

    @property
    def _entries(self) -> list[QueueEntry]:
        return load_queue(self._workspace.project)

    def refresh(self) -> None:
        first, entries = not self.model.table.columns, self._entries
        self.show_table(queue_table(self._workspace.project))
        if first:
            for place, width in {0: 170, 1: 90, 4: 170}.items():
                self.view.setColumnWidth(place, width)
        left = pending_entries(self._workspace.project)
        if left and left[0].id != self._next:
            self._next = left[0].id
            if self.view.state() != self.view.State.EditingState:
                self.view.scrollTo(self.model.index(entries.index(left[0]), 0))

    def add_sample(self) -> None:
        self._workspace.edit(with_new_sample(self._workspace.project), "adding a sample")

    def add_blank(self) -> None:
        entries, selected = self._entries, self.selected_rows().tolist()
        entries.insert(max(selected, default=len(entries)) + 1, QueueEntry("Blank", "blank"))
        self._store(entries, "adding a blank")

    def _remove(self) -> None:
        rows = set(self.selected_rows().tolist())
        kept = [entry for row, entry in enumerate(self._entries) if row not in rows]
        self._store(kept, "removing from the queue")

    def _clear(self) -> None:
        done = finished_counts(self._workspace.project)
        kept = [entry for entry in self._entries if done[entry.id] < entry.replicates]
        self._store(kept, "clearing the queue")

    @Slot(list)
    def _on_edited(self, edits: list[CellEdit]) -> None:
        project, rows = self._workspace.project, dict(enumerate(self._entries))
        try:
            if max(edit.row for edit in edits) >= MAX_ENTRIES:
                raise InputError(f"The queue holds at most {MAX_ENTRIES:,} rows.")
            for edit in edits:
                if edit.row not in rows and edit.text:
                    name = (
                        ""
                        if edit.column == "Sample"
                        else unused_sample_name(project, rows.values())
                    )
                    rows[edit.row] = QueueEntry(
                        name, "blank" if name_key(edit.text) == "blank" else "sample"
                    )
                if edit.row in rows:
                    change = {QUEUE_FIELDS[edit.column]: typed_value(edit)}
                    rows[edit.row] = replace(rows[edit.row], **change)
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._store([rows[row] for row in sorted(rows) if rows[row].sample], "editing the queue")

    def _store(self, entries: list[QueueEntry], label: str) -> None:
        if entries != self._entries:
            self._workspace.edit(with_queue(self._workspace.project, entries), label)
