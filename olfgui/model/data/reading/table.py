"""A table: a grid's named columns, and where each cell is in the file."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.problems import Problem
from olfgui.model.data.reading.choices import NO_CHOICES, Choices
from olfgui.model.data.reading.column import Column
from olfgui.model.data.reading.grid import Grid, column_letters
from olfgui.model.data.reading.header import (
    column_names,
    find_decimal,
    find_header,
    index_row,
    indexed_names,
)
from olfgui.model.data.reading.words import Meaning, folded, meaning
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    header: int | None
    """The header's row in the grid, from 0."""
    decimal: str
    names: tuple[str, ...]
    """All different. A column with no header is named like "Column C"."""
    columns: tuple[Column, ...]
    positions: tuple[int, ...]
    """Each column's place in the grid, from 0."""
    rows: Ints
    """Each row's place in the grid, from 0."""
    notes: tuple[Problem, ...] = ()
    parts: tuple[Table, ...] = ()
    """The sheets that it was joined from. Its last column then holds their names."""
    in_headers: Meaning | None = None
    """What Ann is in names like "Ann [Sweet]", if the file says so."""

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str) -> int:
        """The column with this name. Case and accents count only where they tell two apart."""
        for same in (str, lambda text: folded(text).strip()):
            for index, own in enumerate(self.names):
                if same(own) == same(name):
                    return index
        raise InputError(f'there is no column "{name}". The columns are {", ".join(self.names)}.')

    def is_unnamed(self, column: int) -> bool:
        return self.names[column] == _default_name(self.positions[column])

    @property
    def sheet_place(self) -> str:
        """A workbook's sheet, an archive's file, or nothing."""
        sheet = self.grid.sheet or ""
        return sheet if self.grid.encoding or not sheet else f"sheet {sheet}"

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """Where a row, column or cell is in the user's file."""
        if self.parts:
            return self._place_in_part(row, column)
        down = None if row is None else int(self.rows[row])
        across = None if column is None else self.positions[column]
        if self.grid.turned:
            down, across = across, down
        parts = [
            self.sheet_place,
            "" if down is None else f"row {down + 1}",
            "" if across is None else f"column {column_letters(across)}",
        ]
        return ", ".join(filter(None, parts))

    def _place_in_part(self, row: int | None, column: int | None) -> str:
        if row is None and column == len(self.names) - 1:
            return "the sheets' tab bar"
        for part in self.parts:
            if row is None or row < len(part):
                break
            row -= len(part)
        name = None if column is None else self.names[column]
        return part.place(row, part.names.index(name) if name in part.names else None)

    def without(self, unwanted: Bools, why: str = "") -> Table:
        if not unwanted.any():
            return self
        notes = self.notes
        if why:
            more = f", like {unwanted.sum() - 1} more" if unwanted.sum() > 1 else ""
            place = self.place(int(unwanted.argmax()))
            notes += (Problem("note", f"This row {why} and was left out{more}.", place),)
        kept = np.flatnonzero(~unwanted)
        columns = tuple(column.take(kept) for column in self.columns)
        return replace(self, columns=columns, rows=self.rows[kept], notes=notes)


def table_of(grid: Grid, choices: Choices = NO_CHOICES, progress: Progress = silent) -> Table:
    decimal = find_decimal(grid, choices)
    if choices.header_row is None:
        header, first = find_header(grid.head)
    elif 0 <= choices.header_row <= len(grid.head):
        header, first = choices.header_row - 1 if choices.header_row else None, choices.header_row
    else:
        raise InputError(f"the header must be in one of the rows 1 to {len(grid.head)}.")
    index = None if header is None or grid.turned else index_row(grid.head, header)
    if index is not None:
        header, first = index - 1, index + 1
    columns = grid.columns(first, decimal, progress)
    names, in_headers = column_names(grid.head, header, len(columns)), None
    if index is not None:
        names, in_headers = indexed_names(grid.head, index, len(columns))
    elif header is not None and grid.separator and not grid.turned:
        names = _aligned(names, columns, len(grid.head[header]), first)
    kept = [c for c, column in enumerate(columns) if names[c] or not column.empty.all()]
    if all(columns[c].empty.all() for c in kept):
        raise InputError("it has no rows of data below the header.")
    distinct, notes = _distinct([names[c] or _default_name(c) for c in kept])
    if header is None and choices.header_row is None:
        notes.append(Problem("note", "No header was found, so the columns are named by letter."))
    return Table(
        grid,
        header,
        decimal,
        distinct,
        tuple(
            replace(columns[c], may_tick=False)
            if meaning(names[c]) in ("sample", "assessor", "name")
            else columns[c]
            for c in kept
        ),
        tuple(kept),
        first + np.arange(len(columns[0])),
        tuple(notes),
        in_headers=in_headers,
    )


def _default_name(position: int) -> str:
    return f"Column {column_letters(position)}"


def _aligned(names: list[str], columns: list[Column], length: int, first: int) -> list[str]:
    """The names of a text file's columns, whose header may be shorter than its rows."""
    surplus = [column for column in columns[length:] if not column.empty.all()]
    if not surplus:
        return names
    # R's write.table gives the row names no header cell.
    fills = surplus == [columns[length]] and surplus[0].blank.mean() < 0.5
    if fills and columns[0].is_unique and (columns[0].is_whole or not columns[0].is_numeric):
        shifted_cells = surplus[0].empty & ~columns[0].empty
        if surplus[0].written is None or not shifted_cells.any():
            return ["", *names[:-1]]
    shifted = np.logical_or.reduce([~np.isnan(column.numbers) for column in surplus])
    if shifted.any():
        raise InputError(
            f"row {first + shifted.argmax() + 1} has more cells than the header's {length}. A "
            "decimal comma or a name may hold the separator: put quotes around such cells."
        )
    return names


def _distinct(names: list[str]) -> tuple[tuple[str, ...], list[Problem]]:
    taken: dict[str, None] = {}
    for name in names:
        own, count = name, 1
        while own in taken:
            count += 1
            own = f"{name} ({count})"
        taken[own] = None
    repeated = [f'"{name}"' for name, count in Counter(names).items() if count > 1]
    cause = (
        f"Several columns are named {', '.join(repeated[:5])}. They were numbered and kept apart."
    )
    return tuple(taken), [Problem("note", cause)] if repeated else []
