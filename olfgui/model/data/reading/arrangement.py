"""Studies that are spread over sheets or blocks, or turned on their side, as one plain table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.data.factors import combinations, factor_of, is_mean_of
from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import ALL_SHEETS, Answer, Choices, Layout, Undecided
from olfgui.model.data.reading.document import Document
from olfgui.model.data.reading.grid import Column
from olfgui.model.data.reading.headings import (
    is_sample_name,
    is_sensory,
    may_be_panel,
    may_be_person,
    meaning,
    meaning_of_names,
)
from olfgui.model.data.reading.table import Table, repeated_headers
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.text import holds_number, words_of

_MOST_ROWS_IN_BLOCKS = 50_000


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


def sheets_with_ratings(tables: dict[str, Table]) -> dict[str, Table]:
    """Without blank templates, and a sheet with the others' means, whatever they are called."""

    def numbers(table: Table) -> Floats:
        return np.concatenate([column.numbers for column in table.columns[1:] or table.columns])

    cells = {name: numbers(table) for name, table in tables.items()}
    cells = {name: own for name, own in cells.items() if not np.isnan(own).all()}
    if len(cells) < 2:
        return tables
    tables = {name: tables[name] for name in cells}
    if len({len(own) for own in cells.values()}) > 1:
        return tables
    # A summary stands first or last. In the middle, an even step of a series would pass for one.
    for name in (next(iter(cells)), next(reversed(cells))):
        if is_mean_of(cells[name], [own for other, own in cells.items() if other != name]):
            return {other: table for other, table in tables.items() if other != name}
    return tables


def joined_sheets(tables: dict[str, Table]) -> Table:
    """The tables one below the other, with the sheets' names as a last column."""
    parts = list(tables.values())
    of_rows = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    return _with_titles(_stacked(parts), "Sheet", list(tables), of_rows, "sheets with one header")


def with_block_titles(table: Table) -> Table:
    """Where blocks of rows each have a title, such as "Judge 2", the titles as a last column."""
    if len(table.columns) < 3 or len(table) > _MOST_ROWS_IN_BLOCKS or table.header is None:
        return table
    table = table.without(np.logical_and.reduce([column.empty for column in table.columns]))
    filled = np.array([~column.empty for column in table.columns])
    is_header = np.append(repeated_headers(table), False)
    rows = np.flatnonzero(filled[:, :-1].sum(axis=0) == 1)
    titles = {row: table.columns[filled[:, row].argmax()].text(row) for row in rows.tolist()}
    if not len(rows) or rows[0]:  # Then the first title stands above the header, as all must.
        above = [set(row) - {""} for row in table.grid.head[: table.header] if any(row)][-1:]
        titles = {row: text for row, text in titles.items() if is_header[row + 1]}
        titles = {-1: above[0].pop(), **titles} if above and len(above[0]) == 1 else {}
    elif table.columns[0].is_unique or np.diff(rows).min(initial=3) < 3:
        return table
    if len(set(titles.values())) < 2 or any(map(holds_number, titles.values())):
        return table
    of_rows = np.searchsorted(list(titles), np.arange(len(table)), "right") - 1
    name, names = "Heading", list(titles.values())
    labels, _, rests = zip(*(title.partition(":") for title in names), strict=True)
    if len(set(labels)) == 1 and all(rests) and meaning(labels[0]):  # "Sample: Alba"
        name, names = labels[0].strip(), [rest.strip() for rest in rests]
    table = _with_titles(table, name, names, of_rows, "blocks of rows")
    return table.without(np.isin(np.arange(len(table)), list(titles)) | is_header[:-1])


def with_choices_as_ticks(table: Table) -> Table:
    """Surveys save a ticked box as its own word: "Sweet" under "Check all that apply - Sweet"."""

    def is_box(name: str, column: Column) -> bool:
        if column.written is None or len(column.written.levels) > 2 or column.is_numeric:
            return False
        words = [text for text in column.written.levels if text]
        return len(words) == 1 and name.rstrip(")]").endswith(words[0])

    boxes = list(map(is_box, table.names, table.columns, strict=True))
    if sum(boxes) < 3:
        return table
    columns = (
        Column((~column.empty).astype(float), None) if box else column
        for box, column in zip(boxes, table.columns, strict=True)
    )
    return replace(table, columns=tuple(columns))


def without_panel_means(table: Table, layout: Layout) -> Table:
    """Without the rows of an "assessor" such as "Panel" that hold each sample's means."""
    if not (layout.assessor and layout.sample):
        return table
    people = table.columns[layout.assessor[-1]].labels
    named = [code for code, name in enumerate(people.levels[:1000]) if may_be_panel(name)]
    if not named:
        return table
    keys = layout.sample + (layout.descriptor if layout.shape == "long" else [])
    groups = combinations([table.columns[c].labels for c in keys])
    is_named, fits = np.isin(people.codes, named), []
    for column in layout.rated_columns()[:30]:
        numbers = table.columns[column].numbers
        counted = ~is_named & ~np.isnan(numbers)
        sums = np.bincount(groups, np.where(counted, numbers, 0))
        means = (sums / np.bincount(groups, counted).clip(1))[groups]
        fits.append(np.mean(np.abs(numbers - means)[is_named] < 0.051))
    is_mean = bool(fits) and np.mean(fits) > 0.8
    return table.without(is_named, "holds the panel's means") if is_mean else table


def with_blocks_stacked(table: Table) -> Table:
    """Where the columns "Sample, Sweet, Sour" recur side by side, the blocks below each other."""
    stems = [re.sub(r"( \(\d+\)|[ ._]?\d+)$", "", name) for name in table.names]
    for stem in dict.fromkeys(stems[:100]):
        places = [c for c, other in enumerate(stems) if other == stem]
        if len(places) < 2 or (width := places[1] - places[0]) < 2:
            continue
        cells, is_repeated = table.columns[places[0]], table.names[places[1]].endswith(")")
        has_names = not cells.is_numeric or np.nanmin(cells.numbers) > 100
        if meaning(stem) not in ("sample", "assessor") and not (has_names and is_repeated):
            continue
        for start in range(max(places[0] - width + 1, 0), places[0] + 1):
            end = start + width * len(places)
            if (
                stems[start:end] == stems[start : start + width] * len(places)
                and len(set(stems[start:end])) == width
            ):
                return _stacked(
                    [_block(table, stems, start, end, at, width) for at in range(start, end, width)]
                )
    return table


def _block(table: Table, stems: list[str], start: int, end: int, at: int, width: int) -> Table:
    """The block that begins with column `at`, between the columns that all blocks share."""
    own = range(at, at + width)
    kept = [*range(start), *own, *range(end, len(stems))]
    block = replace(
        table,
        names=tuple(stems[c] if c in own else table.names[c] for c in kept),
        columns=tuple(table.columns[c] for c in kept),
        positions=tuple(table.positions[c] for c in kept),
        header_rows=(),
    )
    return block.without(np.logical_and.reduce([table.columns[c].empty for c in own]))


def _stacked(parts: Sequence[Table]) -> Table:
    first, width = parts[0], max(map(len, parts[0].grid.head))
    names = tuple(dict.fromkeys(name for part in parts for name in part.names))
    limits.check_cells(sum(map(len, parts)), len(names))
    notes = {note.cause: note for part in parts[::-1] for note in part.notes}
    return replace(
        first,
        names=names,
        columns=tuple(_joined(parts, name) for name in names),
        positions=(*first.positions, *range(width, width + len(names) - len(first.names))),
        rows=np.concatenate([part.rows for part in parts]),
        notes=tuple(notes.values()),
        parts=tuple(parts),
    )


def _with_titles(table: Table, name: str, titles: list[str], of_rows: Ints, what: str) -> Table:
    if sum(map(is_sensory, titles)) >= len(titles) / 2 and not any(map(is_sensory, table.names)):
        name = "Attribute"
    while name in table.names:
        name += " name"
    cause = f'{len(titles)} {what} were joined, with their names as "{name}".'
    return replace(
        table,
        names=(*table.names, name),
        columns=(*table.columns, Column(None, factor_of(titles, of_rows), may_tick=False)),
        positions=(*table.positions, max(table.positions[-1] + 1, *map(len, table.grid.head))),
        notes=(Problem("note", cause), *table.notes),
        title_column=len(table.names),
    )


def unread_sheets(document: Document, table: Table) -> list[Problem]:
    """The sheets are only counted, as they may be named after assessors."""
    own = document.sheets[-1:] == ("About",)  # The last sheet of a ballot or another export.
    unread = len(document.sheets) - own - (len(table.parts) if table.has_several_sheets else 1)
    if unread < 1:
        return []
    cause = (
        "1 other sheet was not read." if unread == 1 else f"{unread} other sheets were not read."
    )
    if not table.has_several_sheets:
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


def is_transposed(table: Table, choices: Choices) -> bool:
    if choices.shape is not None:
        return choices.shape == "transposed"
    stated = [name for name, _ in choices.stated_roles()]
    if choices.headers or (stated and set(stated) <= set(table.names)) or len(table.columns) < 2:
        return False
    first, *others = table.columns
    if first.is_numeric or not first.is_unique:
        return False
    if _names_roles_downwards(table):
        return True
    headers = table.names[1:]
    if sum(column.is_numeric for column in others) < 0.9 * len(others):
        return False
    names, corner = first.labels.levels[:200], meaning(table.names[0])
    down = sum(map(is_sensory, names))
    if corner == "descriptor":
        return True
    if "assessor" in (corner, meaning_of_names(names), meaning_of_names(headers)):
        return corner != "assessor" and down > len(names) / 2 and not meaning_of_names(names)
    question = Undecided(
        f"{table.place(column=0)}: these names may be descriptors. What is a row?",
        Answer("a descriptor", replace(choices, shape="transposed"), "--shape transposed"),
        Answer("a sample", replace(choices, shape="wide"), "--shape wide"),
        Answer(
            "an assessor",
            replace(choices, shape="wide", assessor=table.names[:1], headers="sample"),
            f'--assessor "{table.names[0]}" --headers sample',
        ),
    )
    if all(map(is_sample_name, headers)) and len(headers) > 1 and corner != "sample":
        if not down and all(column.is_whole for column in others):  # Means are seldom whole.
            raise question
        return True
    if down < max(3, min(0.25 * len(names), 8 + 0.1 * len(names))) or sum(
        map(is_sensory, headers)
    ) > 0.1 * len(headers):
        return False
    if sum(is_sensory(name) and len(words_of(name)) == 1 for name in names) >= 0.6 * len(names):
        return True
    backed = corner == "sample" or (corner == "name" and any(map(is_sensory, headers)))
    if backed and len(headers) >= len(names) and down < 8:
        return False
    raise question


def orientation_notes(table: Table, layout: Layout) -> list[Problem]:
    """Say which way a table was read, unless its headers leave no doubt."""
    if table.grid.turned:
        return [Problem("note", "The rows were read as descriptors.")]
    if (
        layout.shape != "wide"
        or list(layout.in_headers) != ["descriptor"]
        or layout.key_columns() != [0]
        or layout.smiles
    ):
        return []
    first, corner = table.columns[0], meaning(table.names[0])
    if first.is_numeric or corner == "sample" or len(table) < 3 or not first.is_unique:
        return []
    names, headers = first.labels.levels[:200], table.names[1:]
    across, down = (sum(map(is_sensory, texts)) / len(texts) for texts in (headers, names))
    if across > down or meaning_of_names(names) == "sample" or (corner and not down):
        return []
    cause = (
        "Nothing shows which way this table runs, so its rows were read as samples. "
        'If they are descriptors, choose the shape "transposed".'
    )
    return [Problem("note", cause)]


def _names_roles_downwards(table: Table) -> bool:
    """Whether whole rows, not columns, are headed "Assessor" and "Product"."""
    left = table.positions[0]
    width = len(table.columns)
    meanings = {
        meaning(row[left])
        for row in table.grid.head
        if len(row) > left and sum(map(bool, row)) > max(width / 2, 2) and row[left].isalpha()
    }
    return "sample" in meanings and not meanings.isdisjoint({"assessor", "replicate"})
