"""A table of many figures for few networks, turned so that it needs no sideways scrolling."""

from dataclasses import replace

from olfgui.gui.widgets.table import TableView
from olfgui.report.table import Column, Table


class UprightTable(TableView):
    def __init__(self) -> None:
        super().__init__(whole_rows=True)
        self._original = Table("", [])

    def show_upright(self, table: Table, blank: str = "") -> None:
        """The first column names the rows. `blank` stands for a missing figure."""
        self._original = table
        names, *figures = table.columns
        columns = [
            Column("Figure", [each.title for each in figures]),
            *(
                Column(names.text(row), [each.text(row) or blank for each in figures])
                for row in range(table.row_count)
            ),
            Column("Meaning", [each.about for each in figures]),
        ]
        self.show_table(replace(table, columns=columns))
        self.view.resizeColumnToContents(0)

    def export(self) -> None:
        """With numbers as numbers, which the turned table has only as text."""
        if self.model.table.columns:
            names, *figures = self._original.columns
            shown = [names, *(figures[row] for row in self.model.rows)]
            self._exporter.export(replace(self._original, columns=shown))
