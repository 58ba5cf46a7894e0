"""Finding the sign that parts a text's cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from olfgui.model.data.reading.cells import clean, is_number
from olfgui.model.data.reading.words import meaning

Quoting = Literal[0, 3]
ROWS_TRIED = 60
_SEPARATORS = "\t;|, "


def split(
    lines: Iterable[str], separator: str, quoting: Quoting = csv.QUOTE_MINIMAL
) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True)


def separator_of(lines: list[str]) -> str:
    """The sign that gives rows of one length, and that leaves numbers standing by themselves."""

    def merit(separator: str) -> float:
        rows = _first_rows(lines, separator)
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if lengths.total() < len(rows) / 4 or not lengths:
            return 0
        regular = (max(lengths.values()) + lengths.total()) / (2 * len(rows))
        numeric = _share_of_numbers(rows)
        # Lists of tags hold another separator, and only the header shows which is the table's.
        lists = regular == 1 and separator != " " and meaning(rows[0][-1]) in ("tags", "descriptor")
        # Spaces and commas also occur inside names.
        return regular + numeric + lists - {" ": 0.4, ",": 0.05}.get(separator, 0)

    text = "".join(lines[:ROWS_TRIED])
    present = [sign for sign in _SEPARATORS if sign in text or (sign == " " and "\t" in text)]
    merits = {sign: merit(sign) for sign in present}
    return max((sign for sign in merits if merits[sign] > 0), key=merits.__getitem__, default=",")


def better_separator(lines: list[str], stated: str) -> str | None:
    """Another sign, if that one gives a table of numbers and the stated one does not."""
    best = separator_of(lines)
    rows = _first_rows(lines, best)
    if best in (stated, " ") or sum(len(row) > 2 for row in rows) <= len(rows) / 2:
        return None
    as_stated = _first_rows(lines, stated)
    bar = max(2 * _share_of_numbers(as_stated), 0.1)
    return best if _share_of_numbers(rows) > bar else None


def sign_name(separator: str) -> str:
    return {"\t": '"tab"', " ": '"space"'}.get(separator, f'"{separator}"')


def _first_rows(lines: list[str], separator: str) -> list[list[str]]:
    try:  # Line by line, so that a stray quote spoils only its own.
        return [next(split([line], separator)) for line in lines[:ROWS_TRIED] if line.strip()]
    except csv.Error:
        return []


def _share_of_numbers(rows: list[list[str]]) -> float:
    cells = [clean(cell) for row in rows for cell in row[:50]]
    return sum(map(is_number, cells)) / max(sum(map(bool, cells)), 1)
