"""What stands behind the word, link or community that was clicked."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.framework.query import Query
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label, shortened
from olfgui.model.phrases import counted, listed
from olfgui.report import network as report
from olfgui.report.table import Table

COMPANIONS = 4
HINT = (
    "Click a word or a link to list its materials, or a community above to list its words.\n\n"
    "Drag to move the picture or a word, and scroll to zoom. Double-click a word to see its "
    "neighbors."
)


class SelectionDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.facts = plain_label(), plain_label(HINT)
        font = self.title.font()
        font.setBold(True)
        self.title.setFont(font)
        self.table = TableView(whole_rows=True)
        self._query = Query[Table](self, "")
        self._shown: Table | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.title)
        layout.addWidget(self.facts)
        layout.addWidget(self.table, 1)
        layout.addStretch()
        self.setMinimumWidth(200)

    def show_picked(self, state: NetworkState, picked: list[int], community: int | None) -> None:
        """`picked` is a word, the ends of a link, or empty."""
        title, facts, table = "", HINT, None
        if picked:
            title = " + ".join(state.network.words[word] for word in picked)
            facts = _word_facts(state, *picked) if len(picked) == 1 else _link_facts(state, picked)
            table = self._query.ask(
                (state.table, *picked), lambda _: report.materials_table(state.table, picked)
            )
        elif community is not None:
            title = state.communities.names[community]
            facts = f"A community of {counted(len(state.communities.members[community]), 'word')}."
            table = self._query.ask(
                (state.communities, community), lambda _: _members_table(state, community)
            )
        self.title.setText(shortened(title, 120))
        self.facts.setText(facts)
        self.title.setVisible(bool(title))
        self.table.setVisible(bool(title))
        if table is not self._shown:
            self._shown = table
            self._show_table(table)

    def _show_table(self, table: Table | None) -> None:
        if table is None:
            self.table.filter.clear()
        table = table or Table("", [])
        self.table.show_table(table)
        # A material's name and its words are both long, and the list is narrow.
        wrapped = all(each.is_text for each in table.columns)
        view, lines = self.table.view, 2 if wrapped else 1
        view.setWordWrap(wrapped)
        view.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 7)
        view.setColumnWidth(0, min(view.columnWidth(0), self.width() * 2 // 5))


def _word_facts(state: NetworkState, word: int) -> str:
    network = state.network
    links = np.flatnonzero((network.sources == word) | (network.targets == word))
    links = links[np.argsort(-state.diagram.weights[links], kind="stable")[:COMPANIONS]]
    names = [network.words[at] for at in network.sources[links] + network.targets[links] - word]
    companions = f" Goes most with {listed(names)}." if names else ""
    return report.word_sentence(network, word) + companions


def _link_facts(state: NetworkState, ends: list[int]) -> str:
    network = state.network
    links = np.flatnonzero((network.sources == min(ends)) & (network.targets == max(ends)))
    return report.link_sentence(network, int(links[0])) if len(links) else "No material has both."


def _members_table(state: NetworkState, community: int) -> Table:
    words = report.words_table(state.table, state.network, state.communities)
    members = words.part(state.communities.members[community])
    columns = [each for each in members.columns if each.title != "Community"]
    return replace(members, title=f"Words of {state.communities.names[community]}", columns=columns)
