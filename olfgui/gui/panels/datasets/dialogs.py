"""The questions that the tab asks: a new name, a scale, and which datasets to join."""

import re
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.joining import PARTS_ARE, AmbiguousJoin, join_datasets
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.text import is_number, parse_number
from olfgui.report.datasets import study_scale


class FormDialog(QDialog):
    """OK calls `apply`. If that raises InputError, the dialog stays open and says why."""

    def __init__(self, parent: QWidget, title: str, explanation: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.form, self.message = QFormLayout(), MessageBar()
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.ok_button = with_tooltip(buttons.button(kinds.Ok), title)
        with_tooltip(buttons.button(kinds.Cancel), "Change nothing")
        buttons.accepted.connect(self._confirm)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setSizeConstraints(
            QVBoxLayout.SizeConstraint.SetNoConstraint, QVBoxLayout.SizeConstraint.SetMinimumSize
        )
        column.addWidget(plain_label(explanation))
        column.addLayout(self.form)
        column.addWidget(self.message)
        column.addWidget(buttons)

    def apply(self) -> None:
        """Do what was asked, and `accept` when it is done."""
        raise NotImplementedError

    @Slot()
    def _confirm(self) -> None:
        try:
            self.apply()
        except InputError as error:
            self.message.say(str(error), "error")


class DatasetDialog(FormDialog):
    """Changes the dataset that was current when it opened, though another may arrive meanwhile."""

    def __init__(self, parent: QWidget, workspace: Workspace, title: str, explanation: str) -> None:
        super().__init__(parent, title, explanation)
        self._workspace, self._key = workspace, workspace.project.current or ""

    @property
    def dataset(self) -> Dataset:
        if self._key not in self._workspace.project.datasets:
            raise InputError("The dataset is no longer in the project.")
        return self._workspace.project.datasets[self._key]

    def finish(self, changed: Dataset, label: str) -> None:
        if changed.edits != self.dataset.edits:
            self._workspace.edit(self._workspace.project.with_dataset(changed, self._key), label)
        self.accept()


class RenameDialog(DatasetDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, axis: Literal["sample", "descriptor"], old: str
    ) -> None:
        explanation = "Every tab and export uses the new name. Your file is not changed."
        super().__init__(parent, workspace, f"Rename the {axis}", explanation)
        self._axis, self._old = axis, old
        self.name = with_tooltip(QLineEdit(old), f"What to call this {axis}")
        self.name.selectAll()
        self.form.addRow("New name", self.name)
        self.name.setFocus()

    def apply(self) -> None:
        edits = corrections.with_name(self.dataset, self._axis, self._old, self.name.text())
        self.finish(replace(self.dataset, edits=edits), f"renaming {self._old}")


class ScaleDialog(DatasetDialog):
    """For all descriptors, or for one `column` as read."""

    def __init__(self, parent: QWidget, workspace: Workspace, column: int | None = None) -> None:
        explanation = (
            "A value outside the scale is in no mean, and is listed under Problems. "
            "Leave the fields empty to let every value count."
        )
        super().__init__(parent, workspace, "Set the scale", explanation)
        self._column = column
        self.low = with_tooltip(QLineEdit(), "The lowest rating that an assessor could give")
        self.high = with_tooltip(QLineEdit(), "The highest rating that an assessor could give")
        self.codes = with_tooltip(QLineEdit(), 'Numbers that stand for "not rated"')
        self.codes.setPlaceholderText("Such as 99; -1")
        self.form.addRow("Lowest rating", self.low)
        self.form.addRow("Highest rating", self.high)
        self.form.addRow('Codes for "not rated"', self.codes)
        edits = self.dataset.edits
        if scale := study_scale(self.dataset) if column is None else edits.scale_of(column):
            self.low.setText(f"{scale.low:.15g}")
            self.high.setText(f"{scale.high:.15g}")
            self.codes.setText("; ".join(f"{code:.15g}" for code in scale.missing_codes))
        self.low.setFocus()

    def apply(self) -> None:
        ends = [self.low.text().strip(), self.high.text().strip()]
        # Codes are whole numbers, so a comma parts them.
        codes = re.findall(r"[^;,\s]+", self.codes.text())
        scale = None
        if any(ends) or codes:
            if not all(map(is_number, ends)):
                raise InputError("Type a number for each end of the scale.")
            if not all(map(is_number, codes)):
                raise InputError("Type the codes as numbers, such as 99; -1.")
            low, high = map(parse_number, ends)
            scale = Scale(low, high, tuple(map(parse_number, codes)))
        self.finish(corrections.with_scale(self.dataset, scale, self._column), "changing the scale")


class JoinDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        explanation = (
            "Tick the files or sessions of one study. Samples, assessors and descriptors are "
            "matched by name. The study is added as a new dataset, and its parts stay."
        )
        super().__init__(parent, "Join datasets", explanation)
        self._workspace, self._datasets = workspace, list(workspace.project.datasets.values())
        # The task ends after the dialog has closed, so the dialog cannot own it.
        self._task = Task(parent, "Joining", self._add, self._explain)
        self.parts = with_tooltip(QListWidget(), "The datasets of this project")
        for dataset in self._datasets:
            is_ticked = dataset is workspace.dataset or len(self._datasets) == 2
            item = QListWidgetItem(dataset.name, self.parts)
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.question = plain_label()
        answers = {None: "Choose…"} | {key: text.capitalize() for key, text in PARTS_ARE.items()}
        self.answer = Choice("What sets the datasets apart", answers)
        for widget in (self.parts, self.question, self.answer):
            self.form.addRow(widget)
        self.parts.itemChanged.connect(lambda: self._ask(""))
        self.finished.connect(self._task.cancel)
        self._ask("")

    def apply(self) -> None:
        ticked = [
            dataset
            for row, dataset in enumerate(self._datasets)
            if self.parts.item(row).checkState() == Qt.CheckState.Checked
        ]
        parts_are = self.answer.value
        self._task.start(lambda _: join_datasets(ticked, parts_are))

    def _ask(self, question: str) -> None:
        self.message.say("")
        self.question.setText(question)
        self.answer.set_value(None)
        for widget in (self.question, self.answer):
            widget.setVisible(bool(question))

    def _add(self, joined: Dataset) -> None:
        self._workspace.edit(self._workspace.project.with_dataset(joined), "joining datasets")
        self.accept()

    def _explain(self, error: Exception) -> None:
        if isinstance(error, AmbiguousJoin):
            self._ask(error.question)
        else:
            self.message.say(explained(error, "Joining failed."), "error")
