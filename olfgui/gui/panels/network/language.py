"""The page that compares the odor network with ordinary language."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.tables import UprightTable
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label
from olfgui.model import network as model
from olfgui.model.network.language import BROWN
from olfgui.model.progress import Progress, part_of
from olfgui.report import network as report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

ABOUT = (
    "Do these words go together for their smell, or just as they do in ordinary language? "
    "Choose a text to compare with."
)
CREDIT = f"{BROWN.title}. {BROWN.credit} {BROWN.terms}"


type CorpusReader = Callable[[Progress], model.Corpus]


class LanguagePage(Page[NetworkState]):
    def __init__(self) -> None:
        self.caption, self.credit, self.table = plain_label(), plain_label(CREDIT), UprightTable()
        super().__init__(self.caption)
        self._read: CorpusReader | None = model.load_brown_corpus if BROWN.at_hand() else None
        # It may be downloading, which a look at another page should not start over.
        self._query = Query[tuple[str, Table]](self, "Comparing with language", persistent=True)
        self.brown = button("", CREDIT, lambda: self._choose(model.load_brown_corpus))
        self.own = button("Use my own text…", "Compare with a plain text file", self._ask_text)
        choices = QHBoxLayout()
        choices.addWidget(self.brown)
        choices.addWidget(self.own)
        choices.addWidget(self.credit, 1)
        self.body.addLayout(choices)
        self.body.addWidget(self.table, 1)

    def present(self, state: NetworkState) -> Headline:
        result, caption = None, ABOUT
        if self._read is not None:
            question = state.table, self._read, state.settings.window
            result = self._query.ask(question, partial(_compare, *question))
            caption = result[0] if result else self._query.error or "Comparing…"
        if self.needs_drawing(result, caption):
            self.caption.setText(caption)
            self.brown.setText(
                "Use the Brown corpus" if BROWN.at_hand() else "Download the Brown corpus (3 MB)"
            )
            if result:
                self.table.show_upright(result[1])
            else:
                self.table.show_table(Table("", []))
        return Headline()

    def _choose(self, read: CorpusReader) -> None:
        self._read = read
        self._query.forget()
        self.refresh_soon()

    def _ask_text(self) -> None:
        kinds = "Text (*.txt *.md);;All files (*)"
        if path := dialogs.ask_open_path(self, "Text to compare with", kinds):
            self._choose(lambda _: model.read_corpus(path))


def _compare(
    table: model.TagTable, read: CorpusReader, window: int | None, progress: Progress
) -> tuple[str, Table]:
    corpus = read(part_of(progress, 0, 0.4))
    comparison = model.compare_with_language(table, corpus, window, part_of(progress, 0.4, 1))
    return report.language_sentence(comparison), report.language_table(table, comparison)
