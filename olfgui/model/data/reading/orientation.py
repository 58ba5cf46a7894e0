"""Telling whether a table's descriptors run down its first column."""

from dataclasses import replace

from olfgui.model.data.problems import Problem
from olfgui.model.data.reading.choices import Answer, Choices, Undecided
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.structure import meaning_of_names
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import is_sample_name, is_sensory, meaning, words_of


def is_transposed(table: Table, choices: Choices) -> bool:
    if choices.shape is not None:
        return choices.shape == "transposed"
    stated = [name for name, _ in choices.stated_roles()]
    if (stated and set(stated) <= set(table.names)) or len(table.columns) < 2:
        return False
    first, *others = table.columns
    if first.is_numeric or not first.is_unique:
        return False
    if _names_roles_downwards(table):
        return True
    headers = table.names[1:]
    if sum(column.is_numeric for column in others) < 0.9 * len(others):
        return False
    if meaning(table.names[0]) == "descriptor":
        return True
    if all(is_sample_name(header) for header in headers) and len(headers) > 1:
        return True

    names = first.labels.levels[:200]
    down = sum(map(is_sensory, names))
    if down < max(3, min(0.25 * len(names), 8 + 0.1 * len(names))) or sum(
        map(is_sensory, headers)
    ) > 0.1 * len(headers):
        return False
    if sum(is_sensory(name) and len(words_of(name)) == 1 for name in names) >= 0.6 * len(names):
        return True
    corner = meaning(table.names[0])
    backed = corner == "sample" or (corner == "name" and any(map(is_sensory, headers)))
    if backed and len(headers) >= len(names) and down < 8:
        return False
    raise Undecided(
        f"{table.place(column=0)}: these names look more like descriptors than the header does. "
        "What is a row?",
        Answer("a descriptor", replace(choices, shape="transposed"), "--shape transposed"),
        Answer("a sample", replace(choices, shape="wide"), "--shape wide"),
    )


def orientation_notes(table: Table, layout: Layout) -> list[Problem]:
    """Say which way a table was read, unless its headers leave no doubt."""
    if table.grid.turned:
        return [Problem("note", "The rows were read as descriptors.")]
    if layout.shape != "wide" or layout.in_headers or layout.key_columns() != [0] or layout.smiles:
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
