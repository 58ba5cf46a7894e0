"""Finding the header and the decimal mark in the first rows of a grid."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, takewhile, zip_longest
from typing import Literal

from olfgui.model.data.reading.choices import Answer, Choices, Undecided
from olfgui.model.data.reading.grid import Grid, column_letters
from olfgui.model.data.reading.headings import meaning
from olfgui.model.errors import InputError
from olfgui.model.text import TICKS, cell_number, holds_number, is_blank, is_number

_Kind = Literal["blank", "number", "tick", "text"]
_WHO = ("assessor", "sample")
_MARKED = re.compile(r"[+-]?\d*([.,])\d+ ?%?")
_LIST = re.compile(r"^[^(]*\w ?[;|] ?\w")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def find_header(head: list[list[str]]) -> tuple[int | None, int]:
    """The header's row, or None if there is none, and the first row below it. Both count from 0."""
    kinds = [[_kind(cell) for cell in row] for row in head]
    filled = [sum(map(bool, row)) for row in head]
    rows = [r for r, row in enumerate(head) if filled[r] > 1 and not row[0].startswith("# ")]
    if not rows or (len(rows) < 3 and filled.count(1) > 3 * len(rows) and max(filled) == 2):
        rows = [r for r in range(len(head)) if filled[r]]
    if not rows:
        raise InputError("it is empty.")
    if ids := [r for r in rows[1:4] if "ImportId" in head[r][0]]:
        return ids[0] - 1, ids[0] + 1  # Qualtrics has the questions' texts above its own codes.
    measured = _measured_columns([kinds[r] for r in rows[len(rows) // 2 :]])
    if not measured:
        wide = [r for r in rows if len(set(head[r]) - {""}) > 1] or rows
        header = max(wide[:10], key=lambda r: min(_known_words(head[r]), 2))
        # A list such as "rose;green" is a sample's tags, and no title of a column.
        if not _known_words(head[header]) and any(map(_LIST.search, head[header][1:])):
            return None, wide[0]
        return header, header + 1

    def titles(r: int) -> list[str]:
        """The cells of a row that are text above a column of numbers or ticks."""
        found = [(c, kinds[r][c]) for c in measured if c < len(kinds[r])]
        return [head[r][c] for c, kind in found if kind not in ("blank", "number", measured[c])]

    def covers(r: int) -> bool:
        return sum(c < len(head[r]) and bool(head[r][c]) for c in measured) > len(measured) / 2

    def is_titles(r: int) -> bool:
        return len(titles(r)) > len(measured) / 2

    # Export details come as label and value, and an empty row parts them from the table.
    start = next((r for r in rows if covers(r)), rows[0])
    for r in rows[1:20]:
        if max(filled[:r]) <= 2 and not filled[r - 1] and is_titles(r) and head[r] != head[start]:
            start = r
    block = [start]
    for r in rows[rows.index(start) + 1 :]:
        if not is_titles(r) or not is_titles(start):
            break
        block.append(r)
    if is_titles(start):  # Rows of group names and of units repeat themselves.
        header = max(
            block, key=lambda r: (len(set(titles(r))), _known_words(head[r]), filled[r] > 1)
        )
        if len(set(titles(header))) < len(titles(header)):  # It goes on below.
            header = max([header, *(r for r in block if len(set(titles(r))) > 1)])
        return header, header + 1
    below = [head[r] for r in rows if r > start]
    if _known_words(head[start], digits=False) or _is_codes(head[start], below, list(measured)):
        return start, start + 1
    return None, rows[0] if filled[rows[0]] > 2 else start


def index_row(head: list[list[str]], header: int) -> int | None:
    """The row in which pandas names the first columns, below a header of two rows."""
    for r in range(max(header + 1, 2), min(header + 3, len(head))):
        names = list(takewhile(bool, head[r]))
        named = any(meaning(name) in _WHO and name[-1].isalpha() for name in names)
        alone = not any(head[r][len(names) :])
        if named and alone and all(_is_level(row, len(names)) for row in head[r - 2 : r]):
            return r
    return None


def column_names(
    head: list[list[str]], header: int | None, width: int
) -> tuple[list[str], list[tuple[list[str], list[str]]]]:
    """The columns' names and, if it takes several rows to tell them apart, these rows.

    Each comes as its cells left of the repeated names, and all its cells. The lowest is first.
    """
    if header is None:
        return [""] * width, []
    names, *above = (
        (row + [""] * width)[:width] for row in head[max(header - 3, 0) : header + 1][::-1]
    )
    above = list(takewhile(lambda row: len(set(row) - {""}) > 1, above))
    counts = Counter(filter(None, names))
    start = next((c for c, name in enumerate(names) if counts[name] > 1), width)
    rows = [names]
    for row in above:
        if len(set(zip(*(each[start:] for each in rows), strict=True))) < width - start and (
            len(rows) == 1 or row[start]
        ):
            rows.append(_spread(row))
    full = [
        " ".join(row[c] for row in rows[::-1]).strip() if counts[name] > 1 else name or top
        for c, (name, top) in enumerate(zip(names, above[0] if above else names, strict=True))
    ]
    return full, [(row[:start], row) for row in rows] if rows[1:] else []


def find_decimal(grid: Grid, choices: Choices) -> str:
    """The decimal mark. It matters only for numbers such as 1,234, which may be thousands."""
    if choices.decimal is not None:
        mark = {"comma": ",", "point": ".", "dot": "."}.get(choices.decimal, choices.decimal)
        if mark not in (".", ","):
            raise InputError(f'the decimal mark must be "." or ",", not "{choices.decimal}".')
        return mark
    sure: Counter[str] = Counter()
    doubtful = []
    for r, row in enumerate(grid.head):
        for c, cell in enumerate(row):
            if _MAYBE_THOUSANDS.fullmatch(cell):
                doubtful.append((r, c, cell))
            elif marked := _MARKED.fullmatch(cell):
                sure[marked[1]] += 1
    if grid.encoding is None:  # A workbook's numbers have no mark. Only its texts do.
        doubtful = [place for place in doubtful if "," in place[2]]
        sure.pop(".", None)
    if sure or not doubtful:
        return max(".,", key=lambda mark: sure[mark])
    r, c, cell = doubtful[0]
    mark = cell[-4]
    columns = {column for _, column, _ in doubtful}
    among_hundreds = any(
        re.fullmatch(r"\d{3}", row[column])
        for row in grid.head[min(r, 1) :]
        for column in columns
        if column < len(row)
    )
    usual = mark == "." or grid.separator == ";"
    if usual and not among_hundreds and len({text[-4] for _, _, text in doubtful}) == 1:
        return mark
    raise Undecided(
        f'row {r + 1}, column {column_letters(c)}: "{cell}" may have decimals or thousands. '
        "Which is it?",
        *(
            Answer(f"{cell_number(cell, m):g}", replace(choices, decimal=m), f'--decimal "{m}"')
            for m in ".,"
        ),
    )


def _is_level(row: list[str], start: int) -> bool:
    """Whether a row may be part of a header. Numbers are codes if its corner says of what."""
    corner, titles = " ".join(row[:start]), row[start:]
    coded = meaning(corner) in _WHO and not any(map(str.isdigit, corner))
    return any(titles[:1]) and (coded or not any(map(holds_number, titles)))


def _spread(groups: list[str]) -> list[str]:
    """A name in merged cells counts for the empty ones to its right."""
    spread: Iterator[str] = accumulate(groups, lambda group, cell: cell or group)
    return list(spread)


def _kind(cell: str) -> _Kind:
    if is_blank(cell):
        return "blank"
    return "number" if holds_number(cell) else "tick" if cell.lower() in TICKS else "text"


def _measured_columns(rows: list[list[_Kind]]) -> dict[int, _Kind]:
    measured: dict[int, _Kind] = {}
    for index, column in enumerate(zip_longest(*rows, fillvalue="blank")):
        numbers, ticks = column.count("number"), column.count("tick")
        if numbers + ticks >= max(column.count("text"), 1):
            measured[index] = "number" if numbers >= ticks else "tick"
    return measured


def _known_words(row: list[str], digits: bool = True) -> int:
    """How many cells are header words. "Sample 1" is more likely a sample than a header."""
    return sum(
        bool(meaning(cell)) for cell in set(row) if digits or not any(map(str.isdigit, cell))
    )


def _is_codes(row: list[str], below: list[list[str]], measured: list[int]) -> bool:
    """Whether a row of numbers names the columns: it has an empty corner, or stands apart."""
    cells = [row[c] for c in measured if c < len(row) and row[c]]
    if len(set(cells)) < len(cells) or not below or any(_MARKED.fullmatch(c) for c in cells):
        return False
    codes = [cell_number(cell, ".") for cell in cells if holds_number(cell)]
    others = [r[c] for r in below for c in measured if c < len(r)]
    rest = [cell_number(cell, ".") for cell in others if holds_number(cell)]
    counting = (
        len(codes) > 3 and codes[0] <= 1 and codes == [codes[0] + i for i in range(len(codes))]
    )
    apart = bool(codes) and min(codes) >= 100 and min(codes) > max(rest, default=0)
    is_named = not any(map(is_number, cells)) and all(map(is_number, others))  # "1 - Sweet"
    return counting or apart or is_named or (not row[0] and all(r[0] for r in below))
