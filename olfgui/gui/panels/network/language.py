"""The page that compares the odor network with ordinary language."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from olfgui.gui.answer import Answer
from olfgui.gui.panels.network.page import Page, State
from olfgui.gui.panels.network.tables import UprightTable
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label
from olfgui.model import network as model
from olfgui.model.progress import Progress, part_of
from olfgui.report import network as report
from olfgui.report.table import Table

ABOUT = (
    "Do these words go together for their smell, or just as they do in ordinary language? "
    "Choose a text to compare with."
)
CREDIT = f"{model.BROWN.title}. {model.BROWN.credit} {model.BROWN.terms}"


class LanguagePage(Page):
    def __init__(self) -> None:
        super().__init__()
        self._state: State | None = None
        self._read: Callable[[Progress], model.Corpus] | None = None
        if model.BROWN.at_hand():
            self._read = model.brown_corpus
        self._comparer = Answer(self, "Comparing with language", self._show)
        self.caption, self.credit, self.table = plain_label(), plain_label(CREDIT), UprightTable()
        self.brown = button("", CREDIT, lambda: self._choose(model.brown_corpus))
        self.own = button("Use my own text…", "Compare with a plain text file", self._ask_text)
        choices = QHBoxLayout()
        choices.addWidget(self.brown)
        choices.addWidget(self.own)
        choices.addWidget(self.credit, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 4, 2, 0)
        column.addWidget(self.caption)
        column.addLayout(choices)
        column.addWidget(self.table, 1)
        self._show(None)

    def show_state(self, state: State) -> None:
        self._state, table, window = state, state.study.table, state.settings.window
        if self._read is not None:
            self._comparer.ask(
                (table, self._read, window), partial(_compare, table, self._read, window)
            )

    def _choose(self, read: Callable[[Progress], model.Corpus]) -> None:
        self._read = read
        self._comparer.forget()
        if self._state is not None:
            self.show_state(self._state)

    def _ask_text(self) -> None:
        kinds = "Text (*.txt *.md);;All files (*)"
        if path := dialogs.ask_open_path(self, "Text to compare with", kinds):
            self._choose(lambda _: model.text_corpus(path))

    def _show(self, result: tuple[str, Table] | None) -> None:
        at_hand = model.BROWN.at_hand()
        self.brown.setText(
            "Use the Brown corpus" if at_hand else "Download the Brown corpus (3 MB)"
        )
        if result is None:
            waiting = ABOUT if self._read is None else "Comparing…"
            self.caption.setText(self._comparer.obstacle or waiting)
            self.table.show_table(Table("", []))
        else:
            self.caption.setText(result[0])
            self.table.show_upright(result[1])


def _compare(
    table: model.TagTable,
    read: Callable[[Progress], model.Corpus],
    window: int | None,
    progress: Progress,
) -> tuple[str, Table]:
    corpus = read(part_of(progress, 0, 0.4))
    comparison = model.compare_with_language(table, corpus, window, part_of(progress, 0.4, 1))
    return report.language_sentence(comparison), report.language_table(table, comparison)
