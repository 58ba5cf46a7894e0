"""A table: a grid's named columns without the rows that are not data, and each cell's place."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.problems import Problem
from olfgui.model.data.reading.choices import NO_CHOICES, Choices
from olfgui.model.data.reading.grid import Column, Grid, column_letters
from olfgui.model.data.reading.header import (
    column_names,
    find_decimal,
    find_header,
    index_row,
)
from olfgui.model.data.reading.headings import is_summary, meaning
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Ints
from olfgui.model.text import fold_text


@dataclass(frozen=True, eq=False)
class Table:
    """The named columns of a grid."""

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
    """The sheets or blocks that it was joined from."""
    title_column: int | None = None
    """An added column with the names of the sheets, or the titles of the blocks."""
    header_rows: tuple[tuple[str, dict[int, str]], ...] = ()
    """Of a header of several rows: what each is said to hold, and its name for each column."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_several_sheets(self) -> bool:
        return any(part.grid is not self.grid for part in self.parts)

    def find(self, name: str) -> int:
        """The column with this name. Case and accents count only where they tell two apart."""
        for same in (str, fold_text):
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
        if row is None and column is not None and column == self.title_column:
            return "the sheets' tab bar" if self.parts else "the blocks' titles"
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
    """All rows below the grid's header. Raises `Undecided` or an `InputError`."""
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
    names, rows = column_names(grid.head, header, len(columns))
    if index is not None:
        names = [
            label or name
            for label, name in zip(grid.head[index] + [""] * len(names), names, strict=False)
        ]
    elif header is not None and grid.separator and not grid.turned:
        names = _aligned(names, columns, len(grid.head[header]), first)
    kept = [c for c, column in enumerate(columns) if names[c] or not column.empty.all()]
    if all(columns[c].empty.all() for c in kept):
        raise InputError("it has no rows of data below the header.")
    distinct, notes = _distinct([names[c] or _default_name(c) for c in kept])
    if header is None and choices.header_row is None:
        notes.append(Problem("note", "No header was found, so the columns are named by letter."))

    def title(corner: list[str]) -> str:
        """Above a column of names, a cell is that column's header, and not its row's."""
        own = (cell for c, cell in enumerate(corner) if index or columns[c].empty.all())
        return next(filter(None, own), "")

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
        header_rows=tuple(
            (title(corner), dict(enumerate(row[c] for c in kept))) for corner, row in rows
        ),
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


_FOOTER_ROWS = 12
_TOP_ROWS = 30


def tidied(table: Table) -> Table:
    """Without empty rows, units, totals and footnotes, and with merged names filled in."""
    table = table.without(_empty_rows(table))
    table = table.without(repeated_headers(table), "repeats the header")
    table = table.without(_units(table), "has text where the others have numbers")
    table = table.without(_summaries(table), "is a total, a mean or a footnote")
    if not len(table):
        raise InputError("it has no rows of data below the header.")
    return _filled_down(table)


def _empty_rows(table: Table) -> Bools:
    empty = np.ones(len(table), dtype=bool)
    for column in table.columns:
        if empty.any():
            empty &= column.empty
    return empty


def _filled_down(table: Table) -> Table:
    """Merged cells, once saved as text, leave a name in the first row of its block only."""
    columns, notes = list(table.columns), table.notes
    for index, column in enumerate(table.columns):
        top = [column.text(row) for row in range(min(len(table), _TOP_ROWS))]
        if all(top) or not top[0] or np.count_nonzero(column.empty) < 0.4 * len(table):
            continue
        meant = meaning(table.names[index])
        named = meant in ("sample", "assessor", "site", "replicate", "session", "period", "study")
        starts = np.flatnonzero(~column.empty)
        sizes = np.diff(starts, append=len(table))
        regular = bool(sizes.min() > 1 and np.bincount(sizes).max() > max(len(sizes) / 2, 1))
        if named:
            merged = len(starts) > 1 or meant in ("sample", "assessor")
        else:
            merged = regular and index < 4 and not column.is_numeric
            merged &= meant not in ("comment", "tags")
        if merged and (regular or len(column.labels.levels) > 2 or len(starts) == 1):
            columns[index] = column.take(np.repeat(starts, sizes))
            cause = "Empty cells in this column were given the name above them."
            notes += (Problem("note", cause, table.place(column=index)),)
    return replace(table, columns=tuple(columns), notes=notes)


def repeated_headers(table: Table) -> Bools:
    """Files that were joined end to end keep their headers."""
    same = np.zeros(len(table), dtype=np.int16)
    for name, column in zip(table.names, table.columns, strict=True):
        if column.written and name in column.written.levels and not name.isdigit():
            same += column.written.codes == column.written.levels.index(name)
    return same > max(len(table.names) / 2, 1)


def _units(table: Table) -> Bools:
    """Rows right below the header that have only text where the others have numbers."""
    units = np.zeros(len(table), dtype=bool)
    numeric = [column for column in table.columns if column.is_numeric]
    for row in range(min(3, len(table) - 1)):
        texts = sum(not column.blank[row] for column in numeric)
        if not numeric or any(not np.isnan(c.numbers[row]) for c in numeric):
            break
        named = any(not c.is_numeric and c.text(row)[:1].isalnum() for c in table.columns)
        if named and texts < max(len(numeric) / 2, 2):
            break  # A sample that was not rated, or a bad cell in a narrow table.
        units[row] = True
    return units


def _summaries(table: Table) -> Bools:
    found = np.zeros(len(table), dtype=bool)
    for row in range(len(table) - 1, max(len(table) - _FOOTER_ROWS, 0), -1):
        if not _is_footer(table, row):
            break
        found[row] = True
    # Higher up, "Total" may be a product. It is not if it is an assessor, or if names are missing.
    labels = [
        (meaning(name), column)
        for name, column in zip(table.names, table.columns, strict=True)
        if meaning(name) in ("sample", "assessor")
    ]
    for meant, column in labels:
        if column.written and len(column.written.levels) < 10_000:
            totals = column.where_written(lambda text: is_summary(text, surely=True))
            if totals.any() and meant != "assessor":
                totals &= np.logical_or.reduce([other.empty for _, other in labels])
            found |= totals
    return found


def _is_footer(table: Table, row: int) -> bool:
    texts = [column.text(row) for column in table.columns]
    filled = [c for c, text in enumerate(texts) if text]
    words = [c for c in filled if np.isnan(table.columns[c].take(np.array([row])).numbers[0])]
    after_gap = table.rows[row] - table.rows[row - 1] > 1
    if len(filled) == 1 and words and len(texts) > 1:
        remark = re.search(r"^[*#`]|: |(\S+ ){4}", texts[filled[0]])
        if remark or after_gap:
            return True
    labels = [c for c, column in enumerate(table.columns) if not column.is_numeric or c in words]
    for c in words:
        if is_summary(texts[c], surely=False) and c in (filled[0], filled[-1], words[0]):
            column = table.columns[c]
            once = column.where_written(texts[c].__eq__).sum() == 1
            alone = all(not texts[o] or is_summary(texts[o], False) for o in labels)
            if once and alone and column.empty.mean() < 0.5:
                if is_summary(texts[c], surely=True) or after_gap or len(labels) > 1:
                    return True
                return _is_statistic(table, row) or any(
                    is_summary(column.text(above), surely=True)
                    for above in range(max(row - _FOOTER_ROWS, 0), row)
                )
    return bool(labels) and not words and _is_statistic(table, row)


def _is_statistic(table: Table, row: int) -> bool:
    """Whether the row's numbers are the sums or the means of those above."""
    columns = [c.numbers for c in table.columns if c.is_numeric and not np.isnan(c.numbers[row])]
    if row < 3 or len(columns) < 2:
        return False
    given = np.array([numbers[row] for numbers in columns])
    sums = np.array([np.nansum(numbers[:row]) for numbers in columns])
    counts = np.array([max((~np.isnan(numbers[:row])).sum(), 1) for numbers in columns])
    return bool(given.any()) and any(
        np.allclose(given, expected, rtol=0.02, atol=0.005) for expected in (sums, sums / counts)
    )
