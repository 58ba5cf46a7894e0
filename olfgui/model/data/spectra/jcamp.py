"""JCAMP-DX: peak tables and XY data, in single blocks, linked blocks and NTUPLES pages."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np

from olfgui.model.data.spectra.record import SpectrumRecord, cut_short, listed_peaks, plain_key
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

MAX_POINTS = 1_000_000
_TABLES = ("peaktable", "xydata", "xypoints", "datatable")
_THREE_VARIABLES = re.compile(r"\(([A-Z]{3})\.+\1\)")
# An exponent needs its sign here: a bare E is the compressed digit 5.
_TOKEN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[Ee][+-]\d+)?|[@%A-Za-s]\d*\.?\d*|[^\s,;]")
_VALUES = {letter: str(digit) for digit, letter in enumerate("@ABCDEFGHI")}
_VALUES |= {letter: str(-digit) for digit, letter in enumerate("abcdefghi", 1)}
_STEPS = {letter: str(digit) for digit, letter in enumerate("%JKLMNOPQR")}
_STEPS |= {letter: str(-digit) for digit, letter in enumerate("jklmnopqr", 1)}
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}


def jcamp_records(lines: Sequence[str]) -> Iterator[SpectrumRecord]:
    record, header, in_table = None, None, False
    unclosed: list[SpectrumRecord] = []
    any_closed = False
    for number, line in enumerate(lines, 1):
        line = line.partition("$$")[0].strip()
        if not line.startswith("##"):
            if record and line and in_table:
                record.rows.append((number, line))
            continue
        key, _, value = line.partition("=")
        label = plain_key(key)
        # A block may give its data twice, as a curve and as peaks.
        in_table = label in _TABLES and record is not None and not record.rows
        if label == "end" and unclosed:
            unclosed.pop()
            any_closed = True
        if record and label == "page" and header is None:
            header = record.fields
        elif record and label in ("title", "page", "end"):
            if _is_spectrum(record):
                yield record
            record = None
        if label == "title":
            record, header = SpectrumRecord(number), None
            unclosed.append(record)
        elif label == "page" and header is not None:
            title = f"{header.get('title', '')} {value}"
            record = SpectrumRecord(number, header | {"title": title, "casname": title})
            record.fields.pop("npoints", None)
        if record:
            record.note("table" if label in _TABLES else label, value)
    # Some programs close none of a library's blocks. There, only the count shows a cut.
    if unclosed and (any_closed or len(unclosed) == 1 or not _is_complete(unclosed[-1])):
        raise cut_short(unclosed[-1], 'has no closing line "##END="')
    if record and _is_spectrum(record):
        yield record


def _is_complete(record: SpectrumRecord) -> bool:
    try:
        return len(jcamp_peaks(record)) == record.stated_peaks()
    except InputError:
        return False


def _is_spectrum(record: SpectrumRecord) -> bool:
    """Blocks that link others, or draw a structure, are not."""
    return record.first("datatype").upper() != "LINK" and "jcampcs" not in record.fields


def jcamp_peaks(record: SpectrumRecord) -> Floats:
    if "++" in record.first("table"):
        heights = _even_heights(record)
        ends = _number(record, "firstx"), _number(record, "lastx")
        return np.column_stack([np.linspace(*ends, len(heights)), heights])
    if _THREE_VARIABLES.search(record.first("table").upper().replace(" ", "")):
        peaks = _peaks_of_triples(record)
    else:
        # The standard's comma separates. Only a stated count can show that it is a decimal mark.
        peaks = listed_peaks(record, " " if record.stated_peaks() is None else " .")
    # NTUPLES lists a factor for each variable, and m/z is the first.
    factor = record.first("factor").partition(",")[0].strip() or "1"
    return peaks * [_number(record, "xfactor", factor), 1]


def _peaks_of_triples(record: SpectrumRecord) -> Floats:
    """(XYW..XYW) and (XYM..XYM). The width or the multiplicity is of no use here."""
    peaks = []
    for line, row in record.rows:
        words = re.sub(r"\s*,\s*", ",", row).replace(";", " ").split()
        groups = [w.split(",") for w in words] if "," in row else batched(words, 3, strict=False)
        try:
            peaks += [(float(mz), float(height)) for mz, height, _ in groups]
        except ValueError:
            raise InputError(
                f'line {line}, "{row[:40]}", does not have three values for each peak, as '
                f"{record.first('table')} announces."
            ) from None
    return np.array(peaks).reshape(-1, 2)


def _number(record: SpectrumRecord, key: str, default: str = "") -> float:
    try:
        return float((record.first(key) or default).replace(",", "."))
    except ValueError:
        raise InputError(f"its ##{key.upper()} is missing or not a number.") from None


def _even_heights(record: SpectrumRecord) -> list[float]:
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
