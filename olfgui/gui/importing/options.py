"""The controls for how a file is laid out. They show what was guessed until they are changed."""

import codecs
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QVBoxLayout, QWidget

from olfgui.gui.importing.attempts import Attempt
from olfgui.gui.widgets.controls import Advanced, Choice
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.phrases import capitalized

SHAPES = {
    "wide": "A column per descriptor",
    "long": "One rating per row",
    "transposed": "A row per descriptor",
    "tags": "Lists of words",
}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point: 4.5", ",": "Comma: 4,5"}
LAST_HEADER_ROW = 200
UNKNOWN = "Not known yet"


class Options(QWidget):
    chosen = Signal(str, object)
    """A field of `Choices`, and its new value."""
    answered = Signal(str, object)
    """The key of a `TableOption`, and its new answer."""

    def __init__(self, *, pasted: bool, has_shapes: bool) -> None:
        super().__init__()
        self._pasted = pasted
        self.sheet = Choice("The sheet that holds the table")
        self.shape = Choice("How the ratings are laid out in the file", SHAPES)
        self.header_row = with_tooltip(QSpinBox(), "The row that holds the columns' names")
        self.header_row.setRange(0, LAST_HEADER_ROW)
        self.header_row.setKeyboardTracking(False)
        self.separator = Choice("The sign between two cells of a text file")
        self.decimal = Choice("The sign before the decimals of a number", DECIMALS)
        self.encoding = Choice("Try another one if letters with accents look wrong")

        self._form = QFormLayout()
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._form.addRow("S&heet", self.sheet)
        self._form.addRow("&Shape", self.shape)
        self._form.setRowVisible(self.shape, has_shapes)
        self.accented_words = plain_label()
        self._form.addRow("&Encoding", self.encoding)
        self._form.addRow(self.accented_words)
        self.answers: dict[str, Choice] = {}
        """By key, a list for each guess or answer about the whole table."""
        self.advanced = Advanced()
        with_tooltip(self.advanced.toggle, "Header row, separator and decimal mark")
        self.advanced.form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self.advanced.form.addRow("Header &row", self.header_row)
        self.advanced.form.addRow("Se&parator", self.separator)
        self.advanced.form.addRow("&Decimal mark", self.decimal)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._form)
        column.addWidget(self.advanced)
        column.addStretch()
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(SHAPES["wide"]) + 80)

        for option in ("sheet", "shape", "separator", "decimal", "encoding"):
            choice: Choice = getattr(self, option)
            choice.setPlaceholderText(UNKNOWN)
            choice.chosen.connect(partial(self.chosen.emit, option))
        self.header_row.valueChanged.connect(partial(self.chosen.emit, "header_row"))

    def show_options(self, attempt: Attempt) -> None:
        """Where the reading stopped early, the preview lacks a value and the stated one shows."""
        from olfgui.model.data.reading import ENCODINGS  # The worker has imported it by now.

        preview, choices = attempt.preview, attempt.choices
        self.sheet.set_options({name: name for name in preview.sheets})
        self.sheet.set_value(preview.sheet or choices.sheet)
        self._form.setRowVisible(self.sheet, len(preview.sheets) > 1)
        undecided = preview.question or not attempt.columns
        self.shape.set_value(choices.shape if undecided else preview.shape)
        self.decimal.set_value(preview.decimal or choices.decimal)
        with QSignalBlocker(self.header_row):
            is_known = attempt.columns or choices.header_row == 0
            self.header_row.setSpecialValueText("No header" if is_known else UNKNOWN)
            self.header_row.setValue(preview.header_row or choices.header_row or 0)
        encoding = preview.encoding and codecs.lookup(preview.encoding).name.removesuffix("-sig")
        _show(self.separator, SEPARATORS, preview.separator or choices.separator)
        encodings = {codecs.lookup(codec).name: label for codec, label in ENCODINGS.items()}
        _show(self.encoding, encodings, encoding or choices.encoding)
        is_text = preview.encoding is not None or not preview.rows
        self.separator.setEnabled(is_text)
        # Unicode cannot be mistaken, and plain letters are the same in every encoding.
        in_doubt = bool(preview.accented_words or choices.encoding or not preview.rows)
        self._form.setRowVisible(self.encoding, is_text and in_doubt and not self._pasted)
        self._form.setRowVisible(self.accented_words, bool(preview.accented_words))
        words = ", ".join(word[:24] for word in preview.accented_words[:6])
        self.accented_words.setText(f"Read as: {words}. If these look wrong, try another encoding.")
        self._show_answers(attempt)
        if not attempt.columns and preview.error:  # The cause lies among these options.
            self.advanced.toggle.setChecked(True)

    def _show_answers(self, attempt: Attempt) -> None:
        for option in attempt.options:
            if option.key not in self.answers:
                choice = self.answers[option.key] = Choice(
                    capitalized(option.question or option.title)
                )
                choice.chosen.connect(partial(self.answered.emit, option.key))
                self._form.addRow(option.title, choice)
            labels = {key: capitalized(label) for key, label in option.labels.items()}
            _show(self.answers[option.key], labels, option.chosen)
        # After an error the lists stay, since it may be one of them that caused it.
        current = {option.key for option in attempt.options}
        for key, choice in self.answers.items():
            self._form.setRowVisible(choice, key in current or bool(attempt.preview.error))


def _show(choice: Choice, usual: dict[str, str], value: str | None) -> None:
    choice.set_options(usual if value is None or value in usual else usual | {value: value})
    choice.set_value(value)
