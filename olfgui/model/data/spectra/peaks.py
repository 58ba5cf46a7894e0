"""Lists of peaks, in the many ways that they are punctuated."""

import re
from collections.abc import Iterator

import numpy as np

from olfgui.model.data.spectra.record import Record
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

_QUOTED = re.compile(r'"[^"\n]*"')
_SEPARATORS = str.maketrans(dict.fromkeys(";:()[]{}", " "))


def listed_peaks(record: Record) -> Floats:
    """Pairs of m/z and intensity, several to a line or one to a line with more columns.

    "41,5 43,2" is two peaks, or one with decimal commas: the stated count of peaks decides.
    """
    readings = _readings(record)
    stated = record.stated_peaks()
    fitting = []
    for peaks in readings:
        if len(peaks) == stated:
            return peaks
        fitting.append(peaks)
    if not fitting:
        raise InputError(_first_fault(record))
    if stated is None and any(len(peaks) != len(fitting[0]) for peaks in fitting):
        raise InputError(
            'its peaks can be read in two ways. State their number, as in "Num Peaks: 12".'
        )
    return fitting[0]


def _readings(record: Record) -> Iterator[Floats]:
    text = _plain("\n".join(row for _, row in record.rows))
    for comma in ". " if "," in text else ".":
        rows = [_numbers(row) for row in text.replace(",", comma).split("\n") if row.strip()]
        lengths = {len(row) for row in rows}
        if 0 in lengths or 1 in lengths:
            continue
        if not any(length % 2 for length in lengths):
            yield np.array([number for row in rows for number in row]).reshape(-1, 2)
        elif lengths == {3} and (comma == "." or "," not in text):
            yield np.array(rows)[:, :2]


def _plain(text: str) -> str:
    return _QUOTED.sub(" ", text).translate(_SEPARATORS)


def _numbers(row: str) -> list[float]:
    """Those before the first word, which starts an annotation."""
    numbers = []
    for token in row.split():
        try:
            numbers.append(float(token))
        except ValueError:
            break
    return numbers


def _first_fault(record: Record) -> str:
    for line, row in record.rows:
        counts = [len(_numbers(_plain(row).replace(",", comma))) for comma in ". "]
        if all(count == 0 or count % 2 for count in counts):
            return f'line {line}, "{row[:40]}", is not an m/z with an intensity.'
    return "its peaks are not written in one way throughout."
