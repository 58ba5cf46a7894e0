"""A grid: the cells of one sheet or text, by column, before their meaning is known."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from olfgui.model.data.factors import factor_of
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading import limits
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.text import TICKS, cell_number, cell_text, is_blank

_GLANCE = 2000
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)[.,]0")


@dataclass(frozen=True, eq=False)
class Column:
    """A cell is either parsed already or still written. Each distinct text is looked at once."""

    parsed: Floats | None
    """NaN where the cell is written. None if all are."""
    written: Factor | None
    """"" where the cell is parsed. None if all are parsed or empty."""
    decimal: str = "."
    may_tick: bool = True
    """False for a column of names, where "x" or "N" is somebody or something."""

    @staticmethod
    def of(cells: Sequence[object], decimal: str = ".") -> Column:
        """The column of a spreadsheet's cells."""
        parsed = np.array([cell if type(cell) is float else np.nan for cell in cells])
        if not np.isnan(parsed).any():
            return Column(parsed, None)
        raw = factor_of(["" if type(cell) is float else str(cell) for cell in cells])
        return Column(parsed, factor_of([cell_text(t) for t in raw.levels], raw.codes), decimal)

    def __len__(self) -> int:
        return len(self.written.codes if self.written else self.numbers)

    def take(self, rows: Ints) -> Column:
        return Column(
            None if self.parsed is None else self.parsed[rows],
            self.written and factor_of(self.written.levels, self.written.codes[rows]),
            self.decimal,
            self.may_tick,
        )

    def cell(self, row: int) -> str | float:
        if self.parsed is not None and not np.isnan(self.parsed[row]):
            return float(self.parsed[row])
        return self.written.levels[self.written.codes[row]] if self.written else ""

    def text(self, row: int) -> str:
        cell = self.cell(row)
        return cell if isinstance(cell, str) else cell_text(cell)

    def where_written(self, test: Callable[[str], bool]) -> Bools:
        """The cells that are not parsed numbers, and whose text passes the test."""
        if self.written is None:
            return np.isnan(self.numbers) if test("") else np.zeros(len(self), dtype=bool)
        passed = np.array([test(text) for text in self.written.levels], dtype=bool)
        found = passed[self.written.codes]
        return found if self.parsed is None else found & np.isnan(self.parsed)

    @cached_property
    def empty(self) -> Bools:
        return self.where_written(lambda text: not text)

    @cached_property
    def blank(self) -> Bools:
        """Empty, or marked as missing."""
        return self.where_written(is_blank) if self.written else self.empty

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a blank or a bad cell. In a column of ticks, yes is 1 and no is 0."""
        if self.written is None:
            assert self.parsed is not None
            return self.parsed
        ticks = TICKS if self.has_ticks else {}
        known = [ticks.get(t.lower(), cell_number(t, self.decimal)) for t in self.written.levels]
        numbers = np.array(known)[self.written.codes]
        return numbers if self.parsed is None else np.fmax(self.parsed, numbers)

    @cached_property
    def labels(self) -> Factor:
        """The cells as names. "NA" stays, since it may be somebody's initials."""
        if self.written and self.parsed is None:
            names, codes = list(self.written.levels), self.written.codes
            if not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", name) for name in names[:_GLANCE]):
                names = [m[1] if (m := _WHOLE_WITH_POINT.fullmatch(n)) else n for n in names]
            return self.written if tuple(names) == self.written.levels else factor_of(names, codes)
        assert self.parsed is not None
        codes, distinct = pd.factorize(self.parsed, use_na_sentinel=False)
        names = ["" if number != number else cell_text(number) for number in distinct.tolist()]
        if self.written is None:
            return Factor(tuple(names), codes)
        codes = np.where(np.isnan(self.parsed), len(names) + self.written.codes, codes)
        return factor_of([*names, *self.written.levels], codes)

    @cached_property
    def glance(self) -> Column:
        """The cells that are not blank, or a fixed random choice of them in a long column."""
        rows = np.arange(0)
        if len(self) > 10 * _GLANCE:
            rows = np.sort(np.random.default_rng(0).integers(len(self), size=_GLANCE))
            rows = rows[~(self.blank[rows] if self.written else np.isnan(self.numbers[rows]))]
        if len(rows) < _GLANCE / 10:
            rows = np.flatnonzero(~self.blank)
        return self.take(rows)

    @cached_property
    def has_ticks(self) -> bool:
        if self.written is None or not self.may_tick:
            return False
        marks = {text.lower() for text in self.written.levels[:50]} & TICKS.keys()
        if not marks or marks >= {"x", "y"}:
            return False
        ticks = self.where_written(lambda text: text.lower() in TICKS or text in ("0", "1"))
        if self.parsed is not None:
            ticks |= np.isin(self.parsed, (0, 1))
        return bool(ticks.sum() > 0.75 * (~self.blank).sum())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether at least half of the cells that are not blank hold numbers or ticks."""
        return len(self.glance) > 0 and bool(np.isnan(self.glance.numbers).mean() <= 0.5)

    @cached_property
    def is_whole(self) -> bool:
        numbers = self.glance.numbers
        return self.is_numeric and not (numbers[~np.isnan(numbers)] % 1).any()

    @cached_property
    def is_binary(self) -> bool:
        numbers = self.glance.numbers
        return self.is_numeric and bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())

    @cached_property
    def is_unique(self) -> bool:
        """Whether nearly every row has a name of its own."""
        if self.written is None:  # Spares writing out a million row numbers as names.
            return len(pd.unique(self.numbers)) > 0.8 * len(self)
        return len(self.labels.levels) > 0.8 * len(self)


HEAD_ROWS = 200


class Grid(Protocol):
    """The cells of a sheet or a text file. A percent cell is text, such as "0.6%"."""

    head: list[list[str]]
    """The first rows as text. Their lengths may differ."""
    sheet: str | None
    encoding: str | None
    separator: str | None
    turned: bool
    """Whether the rows here are the columns of the file."""
    accented_words: tuple[str, ...]
    """Of a file that is not Unicode, a few as they were read. They show a wrong encoding."""

    def columns(self, first_row: int, decimal: str, progress: Progress = silent) -> list[Column]:
        """All cells from `first_row` down, counted from 0."""


class CellGrid:
    """A grid whose cells are in memory, in rows of one length."""

    encoding: str | None = None
    separator: str | None = None
    accented_words: tuple[str, ...] = ()

    def __init__(
        self, rows: Sequence[Sequence[object]], sheet: str | None, turned: bool = False
    ) -> None:
        self._rows = rows
        self.head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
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
    turned.accented_words = grid.accented_words
    return turned


def column_letters(index: int) -> str:
    """A spreadsheet's name for the column counted from 0."""
    higher, last = divmod(index, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)
