"""A record as every format has it, fields and lines of peaks, and the many ways to list peaks."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

_NO_VALUE = {"", "n/a", "na", "nan", "null", "none"}
_QUOTED = re.compile(r'"[^"\n]*"')
_THOUSANDS = re.compile(r"\b[1-9]\d{0,2},\d{3}\b")
_SEPARATORS = str.maketrans(dict.fromkeys(";:()[]{}", " "))


@dataclass
class SpectrumRecord:
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    """By `plain_key`. The first of each key counts."""
    rows: list[tuple[int, str]] = field(default_factory=list)
    """The lines that hold peaks, with their numbers."""
    fault: str = ""
    """Why the format's reader already knows that it cannot be used."""

    def note(self, key: str, value: str) -> None:
        value = value.strip()
        if value.lower() not in _NO_VALUE:
            self.fields.setdefault(plain_key(key), value)

    def first(self, *keys: str) -> str:
        return next((self.fields[key] for key in keys if key in self.fields), "")

    def stated_peaks(self) -> int | None:
        stated = self.first("numpeaks", "pknumpeak", "npoints", "numberofpeaks")
        return int(stated) if stated.isdecimal() and len(stated) < 10 else None


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """One spelling for "Instrument_type", "INSTRUMENTTYPE" and "instrument type"."""
    return re.sub("[^a-z0-9]", "", key.lower()).replace("ionisation", "ionization")


def cut_short(record: SpectrumRecord, lack: str) -> InputError:
    return InputError(
        f"it is cut short: the record from line {record.line} {lack}. Copy or export it again."
    )


def listed_peaks(record: SpectrumRecord, commas: str = ". ") -> Floats:
    """Pairs of m/z and intensity, several to a line or one to a line with a third column.

    A comma may stand for any of `commas`. "41,5 43,2" is two peaks, or one with decimal commas:
    the stated count of peaks decides.
    """
    text, stated = _plain("\n".join(row for _, row in record.rows)), record.stated_peaks()
    readings = {}
    for comma in commas if "," in text else " ":
        peaks = _pairs(text.replace(",", comma), three=comma == "." or "," not in text)
        if peaks is not None:
            readings[comma] = peaks
    if not readings:
        raise InputError(_first_fault(record))
    if stated is None and len(readings) > 1:
        raise InputError(
            'its peaks can be read in two ways. State their number, as in "Num Peaks: 12".'
        )
    comma = min(readings, key=lambda comma: len(readings[comma]) != stated)
    if comma == "." and len(readings[comma]) > len(_THOUSANDS.findall(text)) == text.count(","):
        raise InputError(
            f'the comma in "{_THOUSANDS.findall(text)[0]}" may mark thousands or decimals. '
            "Write the numbers without commas."
        )
    return readings[comma]


def _pairs(text: str, three: bool) -> Floats | None:
    rows = [_numbers(row) for row in text.split("\n") if row.strip()]
    lengths = {len(row) for row in rows}
    if all(length and length % 2 == 0 for length in lengths):
        return np.array([number for row in rows for number in row]).reshape(-1, 2)
    return np.array(rows)[:, :2] if three and lengths == {3} else None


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


def _first_fault(record: SpectrumRecord) -> str:
    for line, row in record.rows:
        counts = [len(_numbers(_plain(row).replace(",", comma))) for comma in ". "]
        if all(count == 0 or count % 2 for count in counts):
            return f'line {line}, "{row[:40]}", is not an m/z with an intensity.'
    return "its peaks are not written in one way throughout."
