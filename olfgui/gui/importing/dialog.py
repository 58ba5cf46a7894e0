"""The import preview: how a file will be read, before it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPushButton,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.importing.attempts import OTHER, Attempt, with_option
from olfgui.gui.importing.options import Options
from olfgui.gui.importing.preview_table import PreviewTable
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import headline_label, menu_text, plain_label, shortened, with_tooltip
from olfgui.model.phrases import capitalized, counted, listed
from olfgui.report.table import Column, Table

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices

Button = QDialogButtonBox.StandardButton
RECALLED = "It was read with the choices that you made for a file with the same header."
REMARKS_WRAPPED = 30
LONGEST_MESSAGE = 600


class ImportDialog(QDialog):
    """It shows attempts and asks for others. Once accepted, `attempt` has its result."""

    choices_changed = Signal(object)
    """The choices to read with next."""

    def __init__(
        self, owner: QWidget, attempt: Attempt, *, pasted: bool, other_files: Sequence[str] = ()
    ) -> None:
        super().__init__(owner)
        reader = attempt.reader
        self.setWindowTitle(f"{reader.verb} {reader.document.name}")
        self.resize(QSize(1180, 680).boundedTo(self.screen().availableSize()))
        self.attempt = attempt
        self._choices: Choices = attempt.choices
        self._reading = self._open_when_read = False

        self.headline, self.message, self.findings = headline_label(), MessageBar(), Findings()
        self.answers: list[QPushButton] = []
        self._answer_row = QHBoxLayout()
        self._answer_row.addStretch()
        self.options = Options(pasted=pasted, has_shapes=reader.has_shapes)
        self.table = PreviewTable(reader.roles)
        self.join_box = QCheckBox(
            f"&Join with {counted(len(other_files), 'more file')} into one study"
        )
        files = listed(other_files, 6) if other_files else "The others"
        with_tooltip(self.join_box, f"{files}: their samples and assessors are matched by name")
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self.open_button = with_tooltip(buttons.button(Button.Open), "Add it to the project")
        self.open_button.setText(reader.verb)
        # The focus can fall on it when another control goes, and Enter must still open.
        with_tooltip(buttons.button(Button.Cancel), "Do not open it").setAutoDefault(False)
        self.guess_button = button(
            "Back to the guesses",
            "Forget your choices for this layout",
            lambda: self._read(type(self._choices)()),
        )
        self.guess_button.setAutoDefault(False)
        buttons.addButton(self.guess_button, QDialogButtonBox.ButtonRole.ResetRole)

        right = QVBoxLayout()
        self._how = plain_label("Check the role above each column. Click a role to change it.")
        right.addWidget(self._how)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.findings)
        splitter.setSizes([300, 200])
        right.addWidget(splitter, 1)
        middle = QHBoxLayout()
        middle.addWidget(self.options)
        middle.addLayout(right, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.headline)
        column.addWidget(self.message)
        column.addLayout(self._answer_row)
        column.addLayout(middle, 1)
        column.addWidget(self.join_box)
        self.join_box.setVisible(bool(other_files))
        column.addWidget(buttons)

        self.open_button.setDefault(True)
        self.options.chosen.connect(self._choose_option)
        self.options.answered.connect(self._change_answer)
        self.table.role_chosen.connect(self._choose_role)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.table.setFocus(Qt.FocusReason.OtherFocusReason)
        self.show_attempt(attempt)

    def show_attempt(self, attempt: Attempt) -> None:
        self.attempt, self._choices, preview = attempt, attempt.choices, attempt.preview
        self._reading = attempt.result is None and not attempt.is_stuck
        self.options.show_options(attempt)
        self.table.show_rows(preview.rows, preview.header_row, attempt.columns)
        self.table.setEnabled(True)
        self._how.setVisible(bool(attempt.columns))
        self.guess_button.setEnabled(not attempt.is_guessed)
        self.open_button.setEnabled(not attempt.is_stuck)
        self._offer_answers()
        recalled = RECALLED if attempt.recalled else ""
        if preview.question:
            self.headline.setText("One question before it can be read")
            text = preview.question.text
            self.message.say(capitalized(text), "warning")
        elif preview.error:
            self.headline.setText("It cannot be read this way")
            self.message.say(f"{_for_the_window(preview.error)} {recalled}".strip(), "error")
        else:
            self.headline.setText(attempt.sentence or "Reading…")
            self.message.say(recalled)
        if not self._reading:
            self.findings.show_attempt(attempt)
            wanted, self._open_when_read = self._open_when_read, False
            if wanted:
                self.accept()

    def show_failure(self, text: str) -> None:
        """The reading broke off, so there is nothing to open until a choice is changed."""
        self._reading = self._open_when_read = False
        self.headline.setText("It could not be read")
        self.message.say(text, "error")
        self.open_button.setEnabled(False)
        self.guess_button.setEnabled(True)
        self.table.setEnabled(True)

    def accept(self) -> None:
        if self._reading:  # The result at hand, if any, is that of earlier choices.
            self._open_when_read = True
        elif self.attempt.result is not None:
            super().accept()

    def _read(self, choices: Choices) -> None:
        self._choices = choices
        self._reading, self._open_when_read = True, False
        self.headline.setText("Reading…")
        self.open_button.setEnabled(True)
        self.open_button.setDefault(True)  # It lost that while it was disabled.
        self.choices_changed.emit(self._choices)

    @Slot(str, object)
    def _choose_option(self, option: str, value: Any) -> None:
        self.table.setEnabled(False)  # Its columns may be about to go.
        self._read(with_option(self._latest(), option, value))

    @Slot(str, object)
    def _change_answer(self, key: str, answer: str) -> None:
        from olfgui.model.data.column_roles import RoleChoices  # The worker has imported it.

        self._read(RoleChoices.of(self._choices).with_answer(key, answer))

    @Slot(list, str)
    def _choose_role(self, places: list[int], role: str) -> None:
        self._read(self.attempt.reader.with_role(self._latest(), places, role))

    def _latest(self) -> Attempt:
        """What is shown, with any choices that are still being read."""
        return replace(self.attempt, choices=self._choices)

    def _offer_answers(self) -> None:
        for old in self.answers:
            old.hide()
            old.deleteLater()
        self.answers = []
        question = self.attempt.preview.question
        for place, answer in enumerate(question.answers if question else ()):
            label = menu_text(shortened(capitalized(answer.label), 40))
            made = button(label, f"Answer: {answer.label}", partial(self._read, answer.choices))
            made.setAutoDefault(False)  # Enter must not answer by accident.
            self._answer_row.insertWidget(place, made)
            self.answers.append(made)


def _for_the_window(error: str) -> str:
    """The reader's advice names options of the command line."""
    error = error.replace("(--encoding)", "on the left")
    error = re.sub(r"with --(descriptor|value)", r'by giving it the role "\1"', error)
    return shortened(error, LONGEST_MESSAGE)


class Findings(QTabWidget):
    """What an import would change, what was wrong in the file, and the use of each column."""

    def __init__(self) -> None:
        super().__init__()
        self.changes, self.problems, self.columns = (TableView(whole_rows=True) for _ in range(3))
        for view in (self.changes, self.problems, self.columns):
            view.view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
            view.filter.hide()
            view.export_button.hide()
            view.export_button.setAutoDefault(False)
            self.addTab(view, "")
        self.problems.view.setWordWrap(True)
        self.hide()

    def show_attempt(self, attempt: Attempt) -> None:
        # What the reader decided comes first, as it is here that it can be overruled.
        problems = sorted(attempt.problems, key=lambda problem: problem.kind != "note")
        roles = attempt.reader.roles
        columns = sorted(attempt.columns, key=lambda column: column.role != OTHER)
        uses = [
            f"Left out{column.reason and ': '}{column.reason}"
            if column.role == OTHER
            else roles[column.role].title
            for column in columns
        ]
        changes = attempt.changes
        tables = {
            self.changes: Table("Changes", [
                Column("Name", [change.name for change in changes]),
                Column("What", [change.field for change in changes]),
                Column("Before", [change.before for change in changes]),
                Column("After", [change.after for change in changes]),
            ]),
            self.problems: Table("Remarks", [
                Column("Where", [problem.place for problem in problems]),
                Column("Remark", [problem.cause for problem in problems]),
            ]),
            self.columns: Table("Columns", [
                Column("Column", [column.heading for column in columns]),
                Column("Read as", uses),
            ]),
        }  # fmt: skip
        for at, (view, table) in enumerate(tables.items()):
            view.show_table(table)
            self.setTabText(at, f"{table.title} ({table.row_count:,})")
            self.setTabVisible(at, table.row_count > 0)
        if left_out := sum(column.role == OTHER for column in columns):
            self.setTabText(self.indexOf(self.columns), f"Columns ({left_out:,} left out)")
        filled = [view for view, table in tables.items() if table.row_count]
        self.setVisible(bool(filled))
        if filled:
            self.setCurrentWidget(filled[0])
        QTimer.singleShot(0, self, self._fit_remarks)  # Once the columns have their widths.

    def _fit_remarks(self) -> None:
        view = self.problems.view
        for row in range(min(view.model().rowCount(), REMARKS_WRAPPED)):
            view.resizeRowToContents(row)
