"""Numbers as people type them.

A number has a point or a comma as its decimal mark. The other one, a space or an apostrophe may
group its thousands. Only forms such as 1,250 and 1.250 then have two readings, and `decimal`, the
mark that the file is known to use, settles them. Where it is None, a point is a decimal point, as
everywhere in this program, and 1,250 is refused.
"""

import math
import re
from collections.abc import Iterable

from olfgui.model.errors import InputError
from olfgui.model.text.names import fold_text

NUMBER_PATTERN = r"[+-]?(?:\d[\d.,'’ ]*\d|\d|[.,]\d+)(?:[eE][+-]?\d+)?"
"""Finds what may be a number within a longer text. It has no groups."""

_UNGROUPED = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?")
_WITH_UNIT = re.compile(rf"({NUMBER_PATTERN})\.? ?(.*)")
_SIGNS_AND_SPACES = str.maketrans("−–\u00a0\u202f\u2009", "--   ")


def number_or_nan(text: str, decimal: str | None = None) -> float:
    """The finite number that `text` is, or NaN."""
    text = (text if text.isascii() else text.translate(_SIGNS_AND_SPACES)).strip()
    if found := _TWO_READINGS.fullmatch(text):
        if found[1] == (decimal or "."):
            return float(text.replace(",", "."))
        return float(text.replace(found[1], "")) if decimal else math.nan
    if _UNGROUPED.fullmatch(text):
        number = float(text.replace(",", "."))
    elif found := _GROUPED.fullmatch(text):
        number = float(f"{found[1].replace(found[2], '')}.{found[4] or 0}")
    else:
        return math.nan
    return number if math.isfinite(number) else math.nan


def parse_number(text: str, decimal: str | None = None) -> float:
    """The finite number that `text` is. Raises an InputError that names the cause."""
    number = number_or_nan(text, decimal)
    if not math.isnan(number):
        return number
    if is_number(text):
        whole, fraction = number_or_nan(text, "."), number_or_nan(text, ",")
        raise InputError(
            f'"{text.strip()}" may be {whole:.0f} or {fraction:g}, since a comma can mark '
            "thousands or decimals. Write it without the comma, or with a point."
        )
    raise InputError(f'"{text[:40]}" is not a number.')


def is_number(text: str) -> bool:
    """Whether `text` is a number under either decimal mark."""
    return not math.isnan(number_or_nan(text, "."))


def split_unit(text: str, decimal: str | None = None) -> tuple[float, str]:
    """The number and the folded unit of a text such as "1,5 KG". The unit may be empty."""
    found = _WITH_UNIT.fullmatch(fold_text(text))
    if not found:
        raise InputError(f'"{text[:40]}" is not a number.')
    return parse_number(found[1], decimal), found[2].removesuffix(".")


def decimal_mark_of(texts: Iterable[str]) -> str | None:
    """The mark that most numbers in these texts show to be the decimal one. None if none does."""
    votes = {".": 0, ",": 0}
    for text in texts:
        for number in re.findall(NUMBER_PATTERN, text):
            marks = re.findall("[.,]", number)
            if marks and is_number(number) and not _TWO_READINGS.fullmatch(number):
                is_repeated = marks.count(marks[-1]) > 1  # As in 1,000,000.
                votes[".,".replace(marks[-1], "") if is_repeated else marks[-1]] += 1
    return max(votes, key=votes.__getitem__) if votes["."] != votes[","] else None
