"""From a table of any layout to a row for each evaluation and a column for each descriptor."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from olfgui.model.data.edits import OutcomeKind
from olfgui.model.data.factors import (
    combinations,
    combined,
    factor_of,
    factorized,
    first_rows,
    occurrences,
)
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import Layout, Role
from olfgui.model.data.reading.grid import Column
from olfgui.model.data.reading.headings import (
    answers_in_words,
    is_intensity,
    is_pleasantness,
    meaning,
    outcome_kind,
)
from olfgui.model.data.reading.table import Table
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.text import clean_text, is_blank
from olfgui.model.text.odor_words import is_prose, words_in_comments

_QUESTION_NUMBER = re.compile(r"^Q\d+([_. ]+\d+)*[_.: ]+(?=[^\W\d])")


@dataclass(eq=False)
class Evaluations:
    table: Table
    descriptors: tuple[str, ...]
    values: Floats
    rows: Ints
    """For each evaluation, its first row in the table."""
    origin: Callable[[int, int], tuple[int, int]]
    """From an evaluation and a descriptor to the table's row and column."""
    bad: Ints
    """The evaluation and the descriptor of each cell that is neither blank nor a number."""
    outcomes: dict[int, OutcomeKind] = field(default_factory=dict)
    in_headers: dict[Role, Factor] = field(default_factory=dict)
    """Each evaluation's sample, assessor or replicate, as far as the headers name them."""
    notes: list[Problem] = field(default_factory=list)

    def place(self, row: int, column: int | None = None) -> str:
        if column is None:
            return self.table.place(int(self.rows[row]))
        return f"{self.table.place(*self.origin(row, column))} ({self.descriptors[column]})"

    def text(self, row: int, column: int) -> str:
        table_row, table_column = self.origin(row, column)
        return self.table.columns[table_column].text(table_row)


def evaluations(table: Table, layout: Layout) -> Evaluations:
    """Each cell's descriptor comes from its row or its header, and so does its evaluation."""
    if layout.shape == "tags":
        return _tags(table, layout)
    rated = layout.rated_columns()
    headers = {role: names for role, names in layout.in_headers.items() if role != "descriptor"}
    across = {role: factor_of([names[c] for c in rated]) for role, names in headers.items()}
    # The columns of one sample or assessor form a block, and each row has an evaluation in each.
    block_codes = factorized(combinations([factor_of([""] * len(rated)), *across.values()]))[0]
    block_of, blocks = dict(zip(rated, block_codes, strict=True)), int(block_codes.max()) + 1
    if layout.shape == "long":
        evaluation, by_row = _long_rows(table, layout)
        headed = {c: table.names[c] for c in layout.outcome}
    else:
        evaluation, by_row, headed = np.arange(len(table)), None, _header_descriptors(table, layout)
    names = list(dict.fromkeys([*(by_row.levels if by_row else ()), *headed.values()]))
    place_of = {name: place for place, name in enumerate(names)}
    count = (int(evaluation.max()) + 1) * blocks
    limits.check_cells(count, len(names))

    values, bad = np.full((count, len(names)), np.nan, order="F"), []
    outcomes: dict[int, OutcomeKind] = {}
    in_words = []
    for index in sorted({*rated, *headed}):
        column, block = table.columns[index], block_of.get(index, 0)
        numbers, kind = _numbers(column)
        own = np.broadcast_to(place_of.get(headed.get(index, ""), 0), len(table))
        targets = by_row.codes if by_row and index not in headed else own
        if by_row:
            given = ~np.isnan(numbers)
            values[evaluation[given] * blocks + block, targets[given]] = numbers[given]
        else:
            values[block::blocks, targets[0]] = numbers
        rows = np.flatnonzero(np.isnan(numbers) & ~column.blank if column.written else [])
        bad.append(np.column_stack([evaluation[rows] * blocks + block, targets[rows]]))
        if index in layout.outcome:
            fallback: OutcomeKind = "intensity" if is_intensity(headed[index]) else "liking"
            outcomes[place_of[headed[index]]] = kind or outcome_kind(table.names[index]) or fallback
            in_words += [headed[index]] if kind == "just about right" else []

    def origin(row: int, place: int) -> tuple[int, int]:
        own, block = divmod(row, blocks)
        name, rows = found.descriptors[place], evaluation == own
        for column, header in headed.items():
            if header == name and block_of.get(column, block) == block:
                return int(rows.argmax()), column
        assert by_row is not None
        return int((rows & (by_row.codes == by_row.levels.index(name))).argmax()), rated[block]

    of_blocks = np.tile(first_rows(block_codes), count // blocks)
    firsts, bad_cells = np.repeat(first_rows(evaluation), blocks), np.concatenate(bad)
    found = Evaluations(table, tuple(names), values, firsts, origin, bad_cells, outcomes)
    found.in_headers = {role: Factor(f.levels, f.codes[of_blocks]) for role, f in across.items()}
    if in_words:
        words = listed([f'"{name}"' for name in dict.fromkeys(in_words)], None)
        cause = f"Just-about-right answers in words are outcomes, not descriptors: {words}."
        found.notes.append(Problem("note", cause))
    if by_row:
        _drop_unrated(found, table.place(column=layout.descriptor[0]))
    if by_row or across:  # Their names say which are outcomes, as no column has that role.
        is_paired = any(map(is_pleasantness, found.descriptors))
        for place, name in enumerate(found.descriptors):
            if kind := "intensity" if is_paired and is_intensity(name) else outcome_kind(name):
                found.outcomes[place] = kind
    return found


def _long_rows(table: Table, layout: Layout) -> tuple[Ints, Factor]:
    """Each row's evaluation and descriptor."""
    names = combined([table.columns[c].labels for c in layout.descriptor])
    keys = [table.columns[c].labels for c in layout.sample + layout.assessor + layout.replicate]
    key = combinations(keys) if keys else np.zeros(len(table), dtype=np.int64)
    # A second value for the same cell starts a further evaluation, so that none is overwritten.
    turn = occurrences(combinations([*keys, names]))
    return factorized(key + turn * (key.max() + 1))[0], names


def _header_descriptors(table: Table, layout: Layout) -> dict[int, str]:
    rated = layout.rated_columns()
    if "descriptor" not in layout.in_headers:
        return dict.fromkeys(rated, "Liking" if not layout.descriptor else "Rating")
    names = {c: layout.in_headers["descriptor"][c] for c in rated}
    short = {c: _QUESTION_NUMBER.sub("", name) for c, name in names.items()}
    # A form puts one question before all descriptors: "How strong is it? [Sweet]".
    cuts = {
        c: re.split(r" ?\[| - ", name.removesuffix("]"), maxsplit=1) for c, name in short.items()
    }
    asked = {c: cut for c, cut in cuts.items() if cut[1:] and not outcome_kind(short[c])}
    if len(asked) > 1 and len({question for question, _ in asked.values()}) == 1:
        short |= {c: name for c, (_, name) in asked.items()}
    return short if len(set(short.values())) == len(set(names.values())) else names


def _numbers(column: Column) -> tuple[Floats, OutcomeKind | None]:
    """With the kind of outcome, if its answers are in words."""
    texts = () if column.is_numeric else column.labels.levels
    if answers := answers_in_words([text for text in texts if not is_blank(text)]):
        numbers = np.array([answers[1].get(text, np.nan) for text in texts])
        return numbers[column.labels.codes], answers[0]
    return column.numbers, None


def _drop_unrated(found: Evaluations, place: str) -> None:
    """The rows of a long table may also name questions that have no numbers."""
    names = found.descriptors
    is_kept = ~np.isnan(found.values).all(axis=0) & list(map(bool, names))
    if is_kept.any() and not is_kept.all():
        left_out = listed([f'"{names[c]}"' for c in np.flatnonzero(~is_kept)])
        cause = f"Left out, as unnamed or without numbers: {left_out}."
        found.notes.append(Problem("note", cause, place))
        new = np.cumsum(is_kept) - 1
        found.descriptors = tuple(np.array(names, dtype=object)[is_kept])
        found.values, bad = found.values[:, is_kept], found.bad[is_kept[found.bad[:, 1]]]
        found.bad = np.column_stack([bad[:, 0], new[bad[:, 1]]])
        found.outcomes = {int(new[c]): kind for c, kind in found.outcomes.items() if is_kept[c]}


def _tags(table: Table, layout: Layout) -> Evaluations:
    """The rows of one sample, assessor and replicate are pooled, as each adds words."""
    keys = [table.columns[c].labels for c in layout.key_columns()]
    evaluation = factorized(combinations(keys))[0] if keys else np.arange(len(table))
    lists = [_words_by_row(table, layout, column) for column in layout.descriptor]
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
    found = Evaluations(
        table,
        words.levels,
        values,
        rows,
        lambda row, _: (int(rows[row]), layout.descriptor[0]),
        np.empty((0, 2), dtype=np.int64),
    )
    for index in layout.outcome:
        numbers, kind = _numbers(table.columns[index])
        kind = kind or outcome_kind(table.names[index]) or "liking"
        found.outcomes[len(found.descriptors)] = kind
        found.descriptors += (table.names[index],)
        found.values = np.column_stack([found.values, numbers[rows]])
    return found


def _words_by_row(table: Table, layout: Layout, column: int) -> list[list[str]]:
    """People's comments are cleaned here, so that every tab sees the same words."""
    cells = table.columns[column].labels
    is_by_people = layout.assessor or meaning(table.names[column]) == "comment"
    if is_by_people and is_prose(cells.levels):
        return words_in_comments(["" if is_blank(text) else text for text in cells.names()])
    return _word_lists(cells)


def _word_lists(cells: Factor) -> list[list[str]]:
    """Each row's words. Commas part them only where nothing stronger does."""
    strong = sum(bool(re.search("[;|]", cell)) for cell in cells.levels)
    marks = (
        "[;|]" if strong > sum("," in cell for cell in cells.levels) / 4 else r"[;|]|,(?![^(]*\))"
    )
    parted = (map(clean_text, re.split(marks, cell.strip("[]"))) for cell in cells.levels)
    words = [[word for word in parts if not is_blank(word)] for parts in parted]
    return [words[code] for code in cells.codes]
