"""A workbook with a sheet for each assessor, session or product, read as one table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.data.factors import factor_of
from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import ALL_SHEETS
from olfgui.model.data.reading.document import Document
from olfgui.model.data.reading.grid import Column
from olfgui.model.data.reading.structure import meaning_of_names
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import is_sensory, may_be_person, meaning


def are_parts(tables: dict[str, Table]) -> bool:
    """Whether sheets with one header are parts of a study, and not two measures of its samples."""
    if len(tables) != 2:
        return len(tables) > 2
    first, second = tables.values()
    return (
        meaning_of_names(list(tables)) is not None
        or any(meaning(name) == "assessor" for name in first.names)
        or not first.columns[0].is_unique
        or set(first.columns[0].labels.levels) != set(second.columns[0].labels.levels)
        or (all(map(may_be_person, tables)) and _rate_on_one_scale(first, second))
    )


def _rate_on_one_scale(first: Table, second: Table) -> bool:
    """Whether the numbers are of one size, and neither sheet is a copy of the other."""
    one, other = (
        np.nan_to_num([column.numbers for column in table.columns[1:]]) for table in (first, second)
    )
    low, high = sorted(np.abs(each).max(initial=0) for each in (one, other))
    return bool(high <= 2.5 * low) and not np.array_equal(one, other)


def stacked(tables: dict[str, Table]) -> Table:
    """The tables one below the other, with the sheets' names as a last column."""
    parts = tuple(tables.values())
    first = parts[0]
    names = tuple(dict.fromkeys(name for part in parts for name in part.names))
    limits.check_cells(sum(map(len, parts)), len(names))
    sheets = factor_of(list(tables), np.repeat(np.arange(len(parts)), list(map(len, parts))))
    rated = sum(map(is_sensory, tables)) >= len(tables) / 2 and not any(map(is_sensory, names))
    title = "Sheet attribute" if rated else "Sheet"
    while title in names:
        title += " name"
    width = len(first.grid.head[0])
    cause = f'{len(parts)} sheets with one header were joined, with their names as "{title}".'
    notes = {note.cause: note for part in parts[::-1] for note in part.notes}
    return replace(
        first,
        names=(*names, title),
        columns=(*(_joined(parts, name) for name in names), Column(None, sheets, may_tick=False)),
        positions=(*first.positions, *range(width, width + len(names) - len(first.names) + 1)),
        rows=np.concatenate([part.rows for part in parts]),
        notes=(Problem("note", cause), *notes.values()),
        parts=parts,
    )


def with_added_columns(
    rows: Sequence[tuple[str, ...]], table: Table
) -> tuple[tuple[str, ...], ...]:
    """A preview of the first sheet, with the columns that joining the others added."""
    first = table.parts[0]
    added = slice(len(first.names), None)
    cells = dict.fromkeys(first.rows.tolist(), tuple(c.text(0) for c in table.columns[added]))
    cells[table.header] = table.names[added]
    empty = ("",) * len(table.names[added])
    return tuple(row + cells.get(number, empty) for number, row in enumerate(rows))


def unread_sheets(document: Document, table: Table) -> list[Problem]:
    """The sheets are only counted, as they may be named after assessors."""
    own = document.sheets[-1:] == ("About",)  # The last sheet of a ballot or another export.
    unread = len(document.sheets) - own - max(len(table.parts), 1)
    if unread < 1:
        return []
    cause = (
        "1 other sheet was not read." if unread == 1 else f"{unread} other sheets were not read."
    )
    if not table.parts:
        cause = f"Sheet {table.grid.sheet} was read. {cause}"
        if document.like_sheets:
            cause += f' To join those with the same header, choose the sheet "{ALL_SHEETS}".'
    return [Problem("note", cause)]


def _joined(parts: Sequence[Table], name: str) -> Column:
    cells: list[object] = []
    for part in parts:
        if name in part.names:
            own = part.columns[part.names.index(name)]
            cells += map(own.cell, range(len(part)))
        else:
            cells += [""] * len(part)
    return replace(Column.of(cells, own.decimal), may_tick=own.may_tick)
