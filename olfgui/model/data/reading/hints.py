"""What each column seems to be when it is looked at by itself."""

from collections import Counter

import numpy as np

from olfgui.model.data.reading.structure import counts_rows, meaning_of_names
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import Meaning, is_sensory, meaning, words_of


def column_hints(table: Table) -> list[Meaning | None]:
    """Each column's meaning, where its cells bear out its header. None for plain ratings."""
    stems = [tuple(words_of(name)) for name in table.names]
    numbered = Counter(
        stem for stem, name in zip(stems, table.names, strict=True) if name[-1].isdigit()
    )
    hints: list[Meaning | None] = []
    for index, column in enumerate(table.columns):
        name = "" if table.is_unnamed(index) else table.names[index]
        if not column.is_numeric:
            hints.append(_text_hint(table, index, name))
        elif name and numbered[stems[index]] > 1 and meaning(name) != "liking":
            hints.append(None)  # One of a series, such as "Attribute 1", "Attribute 2".
        else:
            hints.append(_number_hint(table, index, name))
    plain = [c for c, column in enumerate(table.columns) if column.is_numeric and not hints[c]]
    for index in _codes(table, plain):
        hints[index] = "code"
    return hints


def _text_hint(table: Table, index: int, name: str) -> Meaning | None:
    column = table.columns[index]
    # A form's question, such as "Which sample did you taste?", has other words too.
    meant = meaning(name, loosely=len(words_of(name)) > 3 and not is_sensory(name))
    if meant in (None, "name", "code") and len(column.glance):
        return meaning_of_names(column.labels.levels) or meant
    return meant


def _number_hint(table: Table, index: int, name: str) -> Meaning | None:
    column = table.columns[index]
    if not name:
        return None if table.header is None else "code" if index == 0 else "other"
    if name == "N" and column.is_whole and not column.is_binary:
        return "other"  # The count behind a mean.
    if name.endswith((" low (predicted)", " high (predicted)")):
        return "other"  # The intervals of completed profiles.
    meant = meaning(name)
    if meant in ("liking", "other", "value", "variant"):
        return meant
    if meant in ("descriptor", "tags", "smiles", "inchikey") or column.has_ticks:
        return meant if meant == "replicate" else None
    if meant in ("sample", "name", "code") and (index == 0 or column.is_whole):
        return meant
    return meant if column.is_whole or (meant == "sample" and not column.is_unique) else None


def _codes(table: Table, plain: list[int]) -> list[int]:
    """Columns of whole numbers that count the rows, or lie far above the rating scale."""
    tops = [float(np.nanmax(table.columns[c].glance.numbers)) for c in plain[:50]]
    found = []
    for index in plain:
        column = table.columns[index]
        if not column.is_whole or is_sensory(table.names[index]):
            continue
        enough = 4 if index == 0 else 12
        others = [top for c, top in zip(plain, tops, strict=False) if c != index]
        lowest = np.nanmin(column.glance.numbers)
        above = lowest > 100 and len(others) >= (1 if index == 0 else 3)
        counts = len(table) >= enough and counts_rows(column)
        if (
            counts
            or (above and lowest > 2 * np.median(others))
            or (index == 0 and _names_means(table, plain, others))
        ):
            found.append(index)
    return found if len(found) < len(plain) or (len(plain) == 1 and found == [0]) else []


def _names_means(table: Table, plain: list[int], tops: list[float]) -> bool:
    """Whether the first column, alone in being whole, is in order or above all other numbers."""
    numbers = table.columns[0].numbers
    if len(table) < 4 or not tops or any(table.columns[c].is_whole for c in plain[1:4]):
        return False
    return bool(numbers.min() > max(tops) or (len(table) > 5 and (np.diff(numbers) > 0).all()))
