"""JCAMP-DX: peak tables and XY data, in single blocks, linked blocks and NTUPLES pages."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from olfgui.model.data.spectra.peaks import listed_peaks
from olfgui.model.data.spectra.record import Record, plain_key
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

MAX_POINTS = 1_000_000
_TABLES = ("peaktable", "xydata", "xypoints", "datatable")
# An exponent needs its sign here: a bare E is the compressed digit 5.
_TOKEN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[Ee][+-]\d+)?|[@%A-Za-s]\d*\.?\d*|[^\s,;]")
_VALUES = {letter: str(digit) for digit, letter in enumerate("@ABCDEFGHI")}
_VALUES |= {letter: str(-digit) for digit, letter in enumerate("abcdefghi", 1)}
_STEPS = {letter: str(digit) for digit, letter in enumerate("%JKLMNOPQR")}
_STEPS |= {letter: str(-digit) for digit, letter in enumerate("jklmnopqr", 1)}
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}


def jcamp_records(lines: Sequence[str]) -> Iterator[Record]:
    record, label, header = None, "", None
    for number, line in enumerate(lines, 1):
        line = line.partition("$$")[0].strip()
        if not line.startswith("##"):
            if record and line and label in _TABLES:
                record.rows.append((number, line))
            continue
        key, _, value = line.partition("=")
        label = plain_key(key)
        if record and label == "page" and header is None:
            header = record.fields
        elif record and label in ("title", "page", "end"):
            if _is_spectrum(record):
                yield record
            record = None
        if label == "title":
            record, header = Record(number), None
        elif label == "page" and header is not None:
            title = f"{header.get('title', '')} {value}"
            record = Record(number, header | {"title": title, "casname": title})
            record.fields.pop("npoints", None)
        if record:
            record.note("table" if label in _TABLES else label, value)
    if record and _is_spectrum(record):
        yield record


def _is_spectrum(record: Record) -> bool:
    """Blocks that link others, or draw a structure, are not."""
    return record.first("datatype").upper() != "LINK" and "jcampcs" not in record.fields


def jcamp_peaks(record: Record) -> Floats:
    if "++" in record.first("table"):
        heights = _even_heights(record)
        ends = _number(record, "firstx"), _number(record, "lastx")
        return np.column_stack([np.linspace(*ends, len(heights)), heights])
    # The standard's comma separates. Only a stated count can show that it is a decimal mark.
    commas = " " if record.stated_peaks() is None else " ."
    return listed_peaks(record, commas) * [_number(record, "xfactor", "1"), 1]


def _number(record: Record, key: str, default: str = "") -> float:
    try:
        return float((record.first(key) or default).replace(",", "."))
    except ValueError:
        raise InputError(f"its ##{key.upper()} is missing or not a number.") from None


def _even_heights(record: Record) -> list[float]:
    """Each line is an m/z and then heights, written out or compressed."""
    heights: list[float] = []
    repeats_last = False
    for line, row in record.rows:
        try:
            values, ends_in_step = _expand(_TOKEN.findall(row)[1:], MAX_POINTS - len(heights))
        except ValueError, IndexError:
            raise InputError(f'line {line}, "{row[:40]}", is not a row of intensities.') from None
        if repeats_last and values and not np.isclose(values[0], heights[-1]):
            raise InputError(f"line {line} does not go on from the line before: it is damaged.")
        heights += values[repeats_last:]
        repeats_last = ends_in_step
        if len(heights) > MAX_POINTS:
            raise InputError(f"it has more than {MAX_POINTS:,} points, which is the limit.")
    return heights


def _expand(tokens: list[str], room: int) -> tuple[list[float], bool]:
    values: list[float] = []
    step = None
    for token in tokens:
        head, rest = token[0], token[1:]
        if head in _REPEATS:
            count = min(int(_REPEATS[head] + rest) - 1, room + 2 - len(values))
            values += [values[-1] + (step or 0) * (k + 1) for k in range(count)]
        elif head in _STEPS:
            step = float(_STEPS[head] + rest)
            values.append(values[-1] + step)
        else:
            step = None
            values.append(float(_VALUES.get(head, head) + rest))
    return values, step is not None
