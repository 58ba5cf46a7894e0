"""The pages that list words, communities, links and hubs."""

from collections.abc import Callable, Mapping

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.styles import VocabularyMark
from olfgui.gui.panels.network.tables import WideTable
from olfgui.gui.widgets.controls import Choice
from olfgui.report import network as report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

type TableMakers = Mapping[str, Callable[[NetworkState], Table]]


def _words_table(state: NetworkState) -> Table:
    in_vocabulary = None if state.marks is None else state.marks == VocabularyMark.KEPT
    return report.words_table(state.table, state.network, state.communities, in_vocabulary)


LISTS: TableMakers = {
    "Words": _words_table,
    "Communities": lambda state: report.communities_table(state.table, state.communities),
    "Links": lambda state: report.links_table(state.table, state.network),
}
HUBS: TableMakers = {
    "The ten most linked words of each dataset": lambda state: report.hubs_table(state.table),
    "Hubs across the merged datasets": lambda state: report.shared_hubs_table(state.table),
}


class ListsPage(Page[NetworkState]):
    def __init__(self, makers: TableMakers) -> None:
        self.table = WideTable()
        super().__init__(self.table)
        self.choice = Choice("What to list", {make: name for name, make in makers.items()})
        self.choice.setMinimumContentsLength(max(map(len, makers)))
        self.choice.chosen.connect(self.refresh_soon)
        self.table.tools.insertWidget(0, self.choice)
        self._query = Query[Table](self, "")

    def present(self, state: NetworkState) -> Headline:
        make = self.choice.value
        marks = None if state.marks is None else state.marks.tobytes()
        table = self._query.ask((make, state.diagram, marks), lambda _: make(state))
        if self.needs_drawing(table):
            self.table.show_table(table or Table("", []))
        return Headline(warnings=[self._query.error])
