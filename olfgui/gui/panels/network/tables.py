"""Two ways to show a table on a whole page."""

from dataclasses import replace

from olfgui.gui.widgets.table import TableView
from olfgui.report.table import Column, Table


class WideTable(TableView):
    """Only a last column of text takes the spare width: numbers would end up far from the rest."""

    def __init__(self) -> None:
        super().__init__(whole_rows=True)

    def show_table(self, table: Table, exported: Table | None = None) -> None:
        ends_in_text = bool(table.columns) and table.columns[-1].is_text
        self.view.horizontalHeader().setStretchLastSection(ends_in_text)
        super().show_table(table, exported)


class UprightTable(TableView):
    """Many figures of few networks, turned so that they need no sideways scrolling."""

    def __init__(self) -> None:
        super().__init__(whole_rows=True)
        self._original = Table("", [])

    def show_upright(self, table: Table, blank: str = "") -> None:
        """The first column names the rows. `blank` stands for a missing figure."""
        self._original = table
        meanings = Column("Meaning", [each.about for each in table.columns[1:]])
        self.show_table(replace(table, columns=[*table.turned("Figure", blank).columns, meanings]))

    def export(self) -> None:
        """With numbers as numbers, which the turned table has only as text."""
        if self.model.table.columns:
            names, *figures = self._original.columns
            shown = [names, *(figures[row] for row in self.model.rows)]
            self.exporter.export(replace(self._original, columns=shown))
