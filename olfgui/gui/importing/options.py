"""The controls for how a file is laid out. They show what was guessed until they are changed."""

import codecs
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QVBoxLayout, QWidget

from olfgui.gui.widgets.controls import Advanced, Choice
from olfgui.gui.widgets.text import with_tooltip

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices, Preview

SHAPES = {
    "wide": "A column per descriptor",
    "long": "One rating per row",
    "transposed": "A row per descriptor",
    "tags": "Lists of words",
}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point: 4.5", ",": "Comma: 4,5"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac-roman": "Western, old Mac",
    "cp850": "Western, DOS",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
LAST_HEADER_ROW = 200
UNKNOWN = "Not known yet"


class Options(QWidget):
    chosen = Signal(str, object)
    """A field of `Choices`, and its new value."""

    def __init__(self, *, pasted: bool) -> None:
        super().__init__()
        self._pasted = pasted
        self.sheet = Choice("The sheet that holds the ratings")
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
        self.advanced = Advanced()
        with_tooltip(self.advanced.toggle, "Header row, separator, decimal mark and encoding")
        self.advanced.form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self.advanced.form.addRow("Header &row", self.header_row)
        self.advanced.form.addRow("Se&parator", self.separator)
        self.advanced.form.addRow("&Decimal mark", self.decimal)
        self.advanced.form.addRow("&Encoding", self.encoding)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._form)
        column.addWidget(self.advanced)
        column.addStretch()
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(SHAPES["wide"]) + 50)

        for option in ("sheet", "shape", "separator", "decimal", "encoding"):
            choice: Choice = getattr(self, option)
            choice.setPlaceholderText(UNKNOWN)
            choice.chosen.connect(partial(self.chosen.emit, option))
        self.header_row.valueChanged.connect(partial(self.chosen.emit, "header_row"))

    def show_options(self, preview: Preview, choices: Choices) -> None:
        """Where the reading stopped early, the preview lacks a value and the stated one shows."""
        self.sheet.set_options({name: name for name in preview.sheets})
        self.sheet.set_value(preview.sheet or choices.sheet)
        self._form.setRowVisible(self.sheet, len(preview.sheets) > 1)
        undecided = preview.question or not preview.columns
        self.shape.set_value(choices.shape if undecided else preview.shape)
        self.decimal.set_value(preview.decimal or choices.decimal)
        with QSignalBlocker(self.header_row):
            is_known = preview.columns or choices.header_row == 0
            self.header_row.setSpecialValueText("No header" if is_known else UNKNOWN)
            self.header_row.setValue(preview.header_row or choices.header_row or 0)
        encoding = preview.encoding and codecs.lookup(preview.encoding).name.removesuffix("-sig")
        _show(self.separator, SEPARATORS, preview.separator or choices.separator)
        _show(self.encoding, ENCODINGS, encoding or choices.encoding)
        is_text = preview.encoding is not None or not preview.rows
        self.separator.setEnabled(is_text)
        self.encoding.setEnabled(is_text and not self._pasted)
        if not preview.columns and preview.error:  # The cause lies among these options.
            self.advanced.toggle.setChecked(True)


def _show(choice: Choice, usual: dict[str, str], value: str | None) -> None:
    choice.set_options(usual if value is None or value in usual else usual | {value: value})
    choice.set_value(value)
