"""What the tab's pages share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QListWidget,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.panels.prediction.card import Card
from olfgui.gui.panels.prediction.engine import Engine
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.table_model import DISPLAY, FONT, Index, TableModel
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.data.molecules import Molecule
from olfgui.report import prediction as words
from olfgui.report.prediction import Said

KNOWN_WORDS = (words.known_word(False), words.known_word(True))


class Page(QStackedWidget):
    """A hint, or the content that a subclass adds."""

    opened = Signal(object)
    """The user wants this `Subject` on the Molecule page."""
    spectral = False
    """Whether what is shown rests on the model of spectra."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine = engine
        self.hint = plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self.addWidget(self.hint)

    def present(self) -> Said:
        """Ask for what is missing, show what has come, and give the answer in words."""
        raise NotImplementedError

    def report(self) -> Content | None:
        raise NotImplementedError

    def blank(self, said: Said, hint: str = "") -> Said:
        self.hint.setText(hint)
        self.setCurrentIndex(0)
        return said


def column_of(*widgets: QWidget, stretches: Sequence[int]) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(2, 2, 2, 2)
    column.setSpacing(3)
    for place, widget in enumerate(widgets):
        column.addWidget(widget, stretches[place])
        if stretches[place]:  # Or a plot's own idea of its height would outweigh its share.
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
    return holder


class Candidates(QListWidget):
    """Answers to choose from."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "Click the one that you mean")
        self._options: list[Molecule | str] = []
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self._options[index.row()]))

    def offer(self, options: Sequence[Molecule | str]) -> None:
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([each if isinstance(each, str) else _label(each) for each in options])
        self.setVisible(bool(options))


def _label(molecule: Molecule) -> str:
    return "   ".join(filter(None, dict.fromkeys([molecule.name, molecule.cas, molecule.smiles])))


class _StatusModel(TableModel):
    """The second column says whether a row is predicted. If so, its numbers are in italics."""

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == FONT and not self.table.columns[index.column()].is_text:
            font = QFont()
            font.setItalic(self.text(index.row(), 1) not in KNOWN_WORDS)
            return font
        return super().data(index, role)


class Browser(QWidget):
    """A table of molecules, and the card of the one picked."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.table = TableView(whole_rows=True, model=_StatusModel())
        with_tooltip(self.table.view, "Double-click a row to see it in full")
        self.table.model.swatches = dict.fromkeys(KNOWN_WORDS, colors.GREEN) | {
            words.PREDICTED: colors.BLUE,
            words.UNLIKE: colors.ORANGE,
            words.BAD: colors.VERMILION,
        }
        self.card, self.remark, self.candidates = (
            Card(engine, one_picture=True),
            MessageBar(),
            Candidates(),
        )
        card = self.card
        self.candidates.hide()
        self.pictures = column_of(
            card.structure, card.spectrum, card.caption, card.profile, stretches=(2, 4, 0, 7)
        )
        side = column_of(
            self.remark, self.candidates, self.pictures, QWidget(), stretches=(0, 99, 99, 1)
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(splitter(self.table, side, 0.6))
