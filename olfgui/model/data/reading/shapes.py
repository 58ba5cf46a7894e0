"""From a wide table, a long one or a list of tags to rows of evaluations."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from olfgui.model.data.factors import (
    combinations,
    combined,
    factor_of,
    first_rows,
    occurrences,
)
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.structure import meaning_of_names
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import meaning
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.text import clean_text, is_blank


@dataclass(eq=False)
class Evaluations:
    descriptors: tuple[str, ...]
    values: Floats
    rows: Ints
    """For each evaluation, its first row in the table."""
    origin: Callable[[int, int], tuple[int, int]]
    """From an evaluation and a descriptor to the table's row and column."""
    bad: Ints
    """The evaluation and the descriptor of each cell that is neither blank nor a number."""
    across: Factor | None = None
    """The names in the header, where each sample or assessor has columns of its own."""
    replicates: Factor | None = None
    """The names in the header, where each replicate has a column of its own."""
    notes: list[Problem] = field(default_factory=list)


def evaluations(table: Table, layout: Layout) -> Evaluations:
    found = {"long": _long, "tags": _tags}.get(layout.shape, _wide)(table, layout)
    return _by_sample(found, *layout.in_headers) if layout.in_headers else found


def _by_sample(wide: Evaluations, samples: Factor, names: Factor) -> Evaluations:
    """Cut each row of a form into one evaluation per sample."""
    count, blocks = len(wide.rows), len(samples.levels)
    values = np.full((count, blocks, len(names.levels)), np.nan)
    values[:, samples.codes, names.codes] = wide.values
    rows, columns = wide.bad.T

    def origin(row: int, column: int) -> tuple[int, int]:
        own = (samples.codes == row % blocks) & (names.codes == column)
        return wide.origin(row // blocks, int(own.argmax()))

    return Evaluations(
        names.levels,
        values.reshape(count * blocks, -1),
        np.repeat(wide.rows, blocks),
        origin,
        np.column_stack([rows * blocks + samples.codes[columns], names.codes[columns]]),
        Factor(samples.levels, np.tile(np.arange(blocks), count)),
    )


def _wide(table: Table, layout: Layout) -> Evaluations:
    values = np.array([table.columns[index].numbers for index in layout.descriptor]).T
    bad = [np.empty((0, 2), dtype=np.int64)]
    for target, index in enumerate(layout.descriptor):
        column = table.columns[index]
        if column.written:
            rows = np.flatnonzero(np.isnan(column.numbers) & ~column.blank)
            bad.append(np.column_stack([rows, np.full(len(rows), target)]))
    return Evaluations(
        tuple(table.names[index] for index in layout.descriptor),
        values,
        np.arange(len(table)),
        lambda row, column: (row, layout.descriptor[column]),
        np.concatenate(bad),
    )


def _long(table: Table, layout: Layout) -> Evaluations:
    names = combined([table.columns[c].labels for c in layout.descriptor])
    keys = [table.columns[c].labels for c in layout.sample + layout.assessor + layout.replicate]
    key = combinations(keys) if keys else np.zeros(len(table), dtype=np.int64)
    # A second value for the same cell starts a further evaluation, so that none is overwritten.
    turn = occurrences(combinations([*keys, names]))
    evaluation, distinct = pd.factorize(key + turn * (key.max() + 1))
    count, blocks = len(distinct), len(layout.value)
    limits.check_cells(count * blocks, len(names.levels))

    values = np.full((count * blocks, len(names.levels)), np.nan, order="F")
    bad = []
    for block, index in enumerate(layout.value):
        column = table.columns[index]
        values[block * count + evaluation, names.codes] = column.numbers
        rows = np.flatnonzero(np.isnan(column.numbers) & ~column.blank)
        bad.append(np.column_stack([block * count + evaluation[rows], names.codes[rows]]))

    rated = ~np.isnan(values).all(axis=0)
    wanted = rated & [bool(name) and meaning(name) != "liking" for name in names.levels]
    kept = np.flatnonzero(wanted if wanted.any() else rated)
    new_column = np.full(len(names.levels), -1)
    new_column[kept] = np.arange(len(kept))
    bad_cells = np.concatenate(bad)
    bad_cells[:, 1] = new_column[bad_cells[:, 1]]

    def origin(row: int, column: int) -> tuple[int, int]:
        block, own = divmod(row, count)
        found = (evaluation == own) & (names.codes == kept[column])
        return int(found.argmax()), layout.value[block]

    result = Evaluations(
        tuple(names.levels[code] for code in kept),
        values if len(kept) == len(names.levels) else values[:, kept],
        np.tile(first_rows(evaluation), blocks),
        origin,
        bad_cells[bad_cells[:, 1] >= 0],
    )
    if blocks > 1:
        headers = tuple(table.names[c] for c in layout.value)
        across = Factor(headers, np.repeat(np.arange(blocks), count))
        if not layout.replicate and meaning_of_names(headers) in ("replicate", "session"):
            result.replicates = across
        elif layout.sample and layout.assessor:
            listed = ", ".join(table.names[c] for c in layout.value[:10])
            raise InputError(f"several columns hold numbers: {listed}. Name one with --value.")
        else:
            result.across = across
    if left_out := [f'"{names.levels[code]}"' for code in np.flatnonzero(new_column < 0)]:
        cause = f"Left out, as liking, unnamed or without numbers: {', '.join(left_out[:10])}."
        result.notes.append(Problem("note", cause, table.place(column=layout.descriptor[0])))
    return result


def _tags(table: Table, layout: Layout) -> Evaluations:
    """The rows of one sample, assessor and replicate are pooled, as each adds words."""
    keys = [table.columns[c].labels for c in layout.key_columns()]
    evaluation = pd.factorize(combinations(keys))[0] if keys else np.arange(len(table))
    lists = [_word_lists(table.columns[c].labels) for c in layout.descriptor]
    pairs = [
        (own, word)
        for own, cells in zip(evaluation.tolist(), zip(*lists, strict=True), strict=True)
        for cell in cells
        for word in cell
    ]
    if not pairs:
        raise InputError("the columns of tags are empty.")
    words = factor_of([word for _, word in pairs])
    shape = int(evaluation.max()) + 1, len(words.levels)
    (limits.check_cells if layout.assessor else limits.check_tags)(*shape)
    compact = shape[0] * shape[1] > limits.MAX_CELLS
    values = np.zeros(shape, np.uint8 if compact else np.float64)
    values[[own for own, _ in pairs], words.codes] = 1
    # An assessor may tick nothing, but such a sample was not described. A byte cannot say so.
    if not layout.assessor and not compact:
        values[~values.any(axis=1)] = np.nan
    rows = first_rows(evaluation)
    return Evaluations(
        words.levels,
        values,
        rows,
        lambda row, _: (int(rows[row]), layout.descriptor[0]),
        np.empty((0, 2), dtype=np.int64),
    )


def _word_lists(cells: Factor) -> list[list[str]]:
    """Each row's words. Commas part them only where nothing stronger does."""
    strong = sum(bool(re.search("[;|]", cell)) for cell in cells.levels)
    marks = (
        "[;|]" if strong > sum("," in cell for cell in cells.levels) / 4 else r"[;|]|,(?![^(]*\))"
    )
    words = [
        [
            word
            for part in re.split(marks, cell.strip("[]"))
            if not is_blank(word := clean_text(part))
        ]
        for cell in cells.levels
    ]
    return [words[code] for code in cells.codes]
