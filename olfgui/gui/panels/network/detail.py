"""What stands behind the word, link or community that was clicked."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panels.network import phrases
from olfgui.gui.panels.network.engine import Drawing
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label, shortened
from olfgui.model.phrases import counted
from olfgui.report import network as report
from olfgui.report.table import Table

HINT = (
    "Click a word or a link to list its materials, or a community above to list its words.\n\n"
    "Drag to move the picture or a word, and scroll to zoom. Double-click a word to see its "
    "neighbors."
)


class Detail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.facts = plain_label(), plain_label(HINT)
        font = self.title.font()
        font.setBold(True)
        self.title.setFont(font)
        self.table = TableView(whole_rows=True)
        self._lister = Answer(self, "", self._show_table)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 4, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.title)
        column.addWidget(self.facts)
        column.addWidget(self.table, 1)
        column.addStretch()
        self.setMinimumWidth(200)

    def show_picked(self, drawing: Drawing, picked: list[int], community: int | None) -> None:
        """`picked` is a word, the ends of a link, or empty."""
        table, network, found = drawing.study.table, drawing.study.network, drawing.communities
        title, facts = "", HINT
        if picked:
            title = " + ".join(network.words[word] for word in picked)
            facts = phrases.picked_facts(drawing, picked)
            self._lister.ask((table, *picked), lambda _: report.materials_table(table, picked))
        elif community is not None:
            members = found.members[community]
            title, facts = (
                found.names[community],
                f"A community of {counted(len(members), 'word')}.",
            )

            def words(_progress: object) -> Table:
                whole = report.words_table(table, network, found).part(np.asarray(members))
                columns = [each for each in whole.columns if each.title != "Community"]
                return replace(whole, title=f"Words of {title}", columns=columns)

            self._lister.ask((found, community), words)
        else:
            self._lister.forget()
        self.title.setText(shortened(title, 120))
        self.facts.setText(facts)
        self.title.setVisible(bool(title))
        self.table.setVisible(bool(title))

    def _show_table(self, table: Table | None) -> None:
        if table is None:
            self.table.filter.clear()
        table = table or Table("", [])
        self.table.show_table(table)
        # A material's name and its words are both long, and the list is narrow.
        wrapped = all(column.is_text for column in table.columns)
        view, lines = self.table.view, 2 if wrapped else 1
        view.setWordWrap(wrapped)
        view.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 7)
        view.setColumnWidth(0, min(view.columnWidth(0), self.width() * 2 // 5))
