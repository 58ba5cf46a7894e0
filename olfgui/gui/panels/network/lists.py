"""The pages that list words, communities, links and hubs."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QVBoxLayout

from olfgui.gui.answer import Answer
from olfgui.gui.panels.network.page import Page, State
from olfgui.gui.panels.network.tables import WideTable
from olfgui.gui.widgets.controls import Choice
from olfgui.model.network import matched
from olfgui.report import network as report
from olfgui.report.table import Table

Lists = Mapping[str, Callable[[State], Table]]


def _words(state: State) -> Table:
    network, vocabulary = state.study.network, state.vocabulary
    kept = matched(network.words, vocabulary.fields["primary"]) if vocabulary else None
    return report.words_table(state.study.table, network, state.drawing.communities, kept)


LISTS: Lists = {
    "Words": _words,
    "Communities": lambda state: report.communities_table(
        state.study.table, state.study.network, state.drawing.communities
    ),
    "Links": lambda state: report.links_table(state.study.table, state.study.network),
}
HUBS: Lists = {
    "The ten most linked words of each dataset": lambda state: report.hubs_table(state.study.table),
    "Hubs across the merged datasets": lambda state: report.shared_hubs_table(state.study.table),
}


class ListsPage(Page):
    def __init__(self, lists: Lists) -> None:
        super().__init__()
        self._lists = lists
        self._state: State | None = None
        self.choice = Choice("What to list", {name: name for name in lists})
        self.choice.setMinimumContentsLength(max(map(len, lists)))
        self.table = WideTable()
        self.table.tools.insertWidget(0, self.choice)
        self._lister = Answer(self, "", lambda made: self.table.show_table(made or Table("", [])))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 0)
        column.addWidget(self.table)
        self.choice.chosen.connect(self._list)

    def show_state(self, state: State) -> None:
        self._state = state
        self._list()

    @Slot()
    def _list(self) -> None:
        if state := self._state:
            make = self._lists[self.choice.value]
            self._lister.ask((make, state.drawing, state.vocabulary), lambda _: make(state))
