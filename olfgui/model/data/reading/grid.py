"""A grid: the cells of one sheet or text, before anything is known about their meaning."""

from collections.abc import Sequence
from typing import Protocol

from olfgui.model.data.reading import limits
from olfgui.model.data.reading.cells import as_text
from olfgui.model.data.reading.column import Column
from olfgui.model.progress import Progress, silent

HEAD_ROWS = 200


class Grid(Protocol):
    head: list[list[str]]
    """The first rows as text. Their lengths may differ."""
    sheet: str | None
    encoding: str | None
    separator: str | None
    turned: bool
    """Whether the rows here are the columns of the file."""

    def columns(self, first_row: int, decimal: str, progress: Progress = silent) -> list[Column]:
        """All cells from `first_row` down, counted from 0."""


class CellGrid:
    """A grid whose cells are in memory, in rows of one length."""

    encoding: str | None = None
    separator: str | None = None

    def __init__(
        self, rows: Sequence[Sequence[object]], sheet: str | None, turned: bool = False
    ) -> None:
        self._rows = rows
        self.head = [[as_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
        self.sheet = sheet
        self.turned = turned

    def columns(self, first_row: int, decimal: str, progress: Progress = silent) -> list[Column]:
        rows, width = self._rows[first_row:], len(self._rows[0])
        columns = []
        for index in range(width):
            progress(index / width, "Reading the cells")
            columns.append(Column.of([row[index] for row in rows], decimal))
        return columns


def turn(grid: Grid, decimal: str) -> Grid:
    """The grid with rows and columns exchanged, and without the titles above the table."""
    columns = grid.columns(0, decimal)
    height = len(columns[0])
    limits.check_cells(len(columns), height)
    filled = [sum(map(bool, row)) for row in grid.head]
    top = next(row for row, count in enumerate(filled) if count > max(filled) / 2)
    rows = [[column.cell(row) if row >= top else "" for row in range(height)] for column in columns]
    turned = CellGrid(rows, grid.sheet, turned=True)
    turned.encoding, turned.separator = grid.encoding, grid.separator
    return turned


def column_letters(index: int) -> str:
    """A spreadsheet's name for the column counted from 0."""
    higher, last = divmod(index, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)
