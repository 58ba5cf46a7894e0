"""Taking out of a table the rows that are not data, and filling in names that were written once."""

import re
from dataclasses import replace

import numpy as np

from olfgui.model.data.problems import Problem
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import is_summary, meaning
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Bools

_FOOTER_ROWS = 12
_TOP_ROWS = 30


def tidied(table: Table) -> Table:
    table = table.without(_empty_rows(table))
    table = table.without(_repeated_headers(table), "repeats the header")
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
        named = meant in ("sample", "assessor", "site", "replicate", "session")
        starts = np.flatnonzero(~column.empty)
        sizes = np.diff(starts, append=len(table))
        regular = sizes.min() > 1 and np.bincount(sizes).max() > max(len(sizes) / 2, 1)
        if named:
            merged = len(starts) > 1 or meant in ("sample", "assessor")
        else:
            merged = regular and index < 4 and not column.is_numeric
            merged &= meant not in ("other", "tags")
        if merged and (regular or len(column.labels.levels) > 2 or len(starts) == 1):
            columns[index] = column.take(np.repeat(starts, sizes))
            cause = "Empty cells in this column were given the name above them."
            notes += (Problem("note", cause, table.place(column=index)),)
    return replace(table, columns=tuple(columns), notes=notes)


def _repeated_headers(table: Table) -> Bools:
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
