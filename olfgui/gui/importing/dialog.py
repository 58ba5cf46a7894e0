"""The import preview: how a file will be read, before it is."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.importing.attempts import RECALLED, Attempt
from olfgui.gui.importing.options import Options
from olfgui.gui.importing.parts import with_option, with_part
from olfgui.gui.importing.preview_table import PreviewTable
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import headline_label, menu_text, plain_label, shortened, with_tooltip
from olfgui.model.phrases import capitalized

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices

Button = QDialogButtonBox.StandardButton
FINDINGS_SHOWN = 4
LONGEST_MESSAGE = 600


class ImportDialog(QDialog):
    """It shows attempts and asks for others. Once accepted, `attempt` has its dataset."""

    choices_changed = Signal(object)
    """The choices to read with next."""

    def __init__(self, owner: QWidget, attempt: Attempt, *, pasted: bool) -> None:
        super().__init__(owner)
        self.setWindowTitle(f"Open {attempt.document.name}")
        self.resize(QSize(1180, 620).boundedTo(self.screen().availableSize()))
        self.attempt = attempt
        self._choices: Choices = attempt.choices
        self._reading = self._open_when_read = False

        self.headline, self.message, self.findings = headline_label(), MessageBar(), plain_label()
        self.answers: list[QPushButton] = []
        self._answer_row = QHBoxLayout()
        self._answer_row.addStretch()
        self.options, self.table = Options(pasted=pasted), PreviewTable()
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self.open_button = with_tooltip(buttons.button(Button.Open), "Add it to the project")
        self.open_button.setDefault(True)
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
        right.addWidget(self.table, 1)
        right.addWidget(self.findings)
        middle = QHBoxLayout()
        middle.addWidget(self.options)
        middle.addLayout(right, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.headline)
        column.addWidget(self.message)
        column.addLayout(self._answer_row)
        column.addLayout(middle, 1)
        column.addWidget(buttons)

        self.options.chosen.connect(self._choose_option)
        self.table.part_chosen.connect(self._choose_part)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.table.setFocus(Qt.FocusReason.OtherFocusReason)
        self.show_attempt(attempt)

    def show_attempt(self, attempt: Attempt) -> None:
        self.attempt, self._choices, preview = attempt, attempt.choices, attempt.preview
        self._reading = attempt.dataset is None and not attempt.is_stuck
        self.options.show_options(preview, attempt.choices)
        self.table.show_rows(preview.rows, preview.header_row, attempt.parts)
        self.table.setEnabled(True)
        self._how.setVisible(bool(attempt.parts))
        self.guess_button.setEnabled(not attempt.guessed)
        self.open_button.setEnabled(not attempt.is_stuck)
        self._offer_answers()
        recalled = RECALLED if attempt.recalled else ""
        if preview.question:
            self.headline.setText("One question before it can be opened")
            text = preview.question.text
            self.message.say(capitalized(text), "warning")
        elif preview.error:
            self.headline.setText("It cannot be read this way")
            self.message.say(f"{_for_the_window(preview.error)} {recalled}".strip(), "error")
        else:
            self.headline.setText(attempt.sentence or "Reading…")
            self.message.say(recalled)
        if not self._reading:
            self.findings.setText(_findings(attempt))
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
        if self._reading:  # The dataset at hand, if any, is that of earlier choices.
            self._open_when_read = True
        elif self.attempt.dataset is not None:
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
        self._read(with_option(self._choices, self.attempt.preview, option, value))

    @Slot(list, str)
    def _choose_part(self, places: list[int], part: str) -> None:
        attempt = self.attempt
        self._read(with_part(self._choices, attempt.preview, attempt.parts, places, part))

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
    error = error.replace("(--encoding)", "under Advanced")
    error = re.sub(r"with --(descriptor|value)", r'by giving it the role "\1"', error)
    return shortened(error, LONGEST_MESSAGE)


def _findings(attempt: Attempt) -> str:
    """What the reader decided comes first, as it is here that it can be overruled."""
    problems = attempt.dataset.problems if attempt.dataset else ()
    notes_first = sorted(problems, key=lambda problem: problem.kind != "note")
    lines = [f"• {shortened(str(problem), 240)}" for problem in notes_first[:FINDINGS_SHOWN]]
    if len(problems) > FINDINGS_SHOWN or any(problem.kind != "note" for problem in problems):
        lines.append("Once it is open, Problems in the Datasets tab lists them all for mending.")
    return "\n".join(lines)
