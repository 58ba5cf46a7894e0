"""From a file to a sheet: the one table reader, told where the known headers are."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from olfgui.model.data.reading import Choices, Document, Table
from olfgui.model.data.reading.document import naming
from olfgui.model.data.reading.grid import Grid
from olfgui.model.data.reading.table import table_of
from olfgui.model.errors import InputError
from olfgui.model.mixture.quantities import CURRENCY, GRAMS, SHARES, plain
from olfgui.model.mixture.reading.headers import CATEGORY, bare, find_columns
from olfgui.model.mixture.reading.percent_cells import percent_cells
from olfgui.model.mixture.reading.sheet import Sheet
from olfgui.model.progress import Progress, part_of

MAX_ROWS = 500_000
MAX_BYTES = 100_000_000
_UNIT = re.compile(
    rf"(({CURRENCY.pattern})|{'|'.join([*GRAMS, *SHARES])}|w/w|min|ml|units?|per|100|[ /-])*"
)


@contextmanager
def opened(
    path: Path, choices: Choices, meanings: Sequence[str], progress: Progress
) -> Iterator[Sheet]:
    """Any InputError within gets the file's name."""
    with naming(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES / 1e6:.0f} MB. Split it.")
    document = Document.open(path)
    with naming(document.name):
        grid = document.grid(choices, part_of(progress, 0, 0.1))
        if grid.separator == " " and not choices.separator:
            # Names such as "mix 1 of 3" can pass for columns. The header tells.
            signs = (sign for sign in ",;" if _header_row(grid, meanings, sign))
            choices = replace(choices, separator=next(signs, None))
            grid = document.grid(choices)
        if choices.header_row is None:
            choices = replace(choices, header_row=_header_row(grid, meanings))
        table = table_of(grid, choices, part_of(progress, 0.1, 0.3))
        table = _with_units(table)
        if len(table) > MAX_ROWS:
            raise InputError(f"it has {len(table):,} rows, and the limit is {MAX_ROWS:,}.")
        percents = frozenset[str]() if grid.encoding else percent_cells(path, grid.sheet or "")
        yield Sheet(table, meanings, percents, part_of(progress, 0.3, 1))


def _with_units(table: Table) -> Table:
    """A row of units under the header becomes part of it."""
    units = [column.text(0).strip("()[]") for column in table.columns]
    if (
        len(table) < 2
        or not any(units)
        or not all(len(u) < 16 and _UNIT.fullmatch(plain(u)) for u in units)
    ):
        return table
    names = (f"{name} ({u})" if u else name for name, u in zip(table.names, units, strict=True))
    return replace(table.without(np.arange(len(table)) == 0), names=tuple(names))


def _header_row(grid: Grid, meanings: Sequence[str], separator: str = "") -> int | None:
    """The row with the most known headers, from 1. With a separator, rows are split anew."""
    rows = [" ".join(row).split(separator) if separator else row for row in grid.head[:40]]
    known = [_known_headers(row, meanings) for row in rows]
    return known.index(max(known)) + 1 if max(known, default=0) > bool(separator) else None


def _known_headers(row: Sequence[str], meanings: Sequence[str]) -> int:
    cells = [cell for cell in row[:300] if cell]
    known = len(find_columns([c for c in cells if not re.search(r"^\W*\d|:$", c)], meanings))
    if known and "category" in meanings:
        known += sum(bool(CATEGORY.fullmatch(bare(cell))) for cell in cells)
    return known
