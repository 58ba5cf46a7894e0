"""MSP, as NIST, MS-DIAL, MoNA, AMDIS and matchms write it."""

import re
from collections.abc import Iterator, Sequence

from olfgui.model.data.spectra.record import Record, plain_key

_QUOTED_FIELD = re.compile(r'"([^"=]+)=([^"]*)"')
_NAMES = ("name", "compoundname")
# NIST keeps further fields among the synonyms, under these codes.
_CODED = {"$:00": "spectrum type", "$:03": "precursor type", "$:06": "instrument type"}
_CODED |= {"$:10": "ionization", "$:11": "ion mode", "$:28": "inchikey"}


def msp_records(lines: Sequence[str]) -> Iterator[Record]:
    """A record ends at the first field after its peaks, or at a second name."""
    record, counted = None, False
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if not line or line.startswith(("#", "//")):
            continue
        if not line[0].isalpha() or ":" not in line:
            if record and (counted or record.rows or _starts_with_number(line)):
                record.rows.append((number, line))
            continue
        key, _, value = line.partition(":")
        key = plain_key(key)
        if record is None or (key in _NAMES and key in record.fields) or (counted and record.rows):
            if record:
                yield record
            record, counted = Record(number), False
        elif record.rows and key in _NAMES:
            yield record
            record = Record(number)
        elif record.rows:
            record.rows.clear()  # They were the rest of a long field.
        counted |= key == "numpeaks"
        _note(record, key, value.strip())
    if record:
        yield record


def _starts_with_number(line: str) -> bool:
    return line.lstrip("([{ ")[:1].isdecimal()


def _note(record: Record, key: str, value: str) -> None:
    if key in ("comment", "comments"):
        for inner_key, inner_value in _QUOTED_FIELD.findall(value):
            if plain_key(inner_key) not in _NAMES:
                record.note(inner_key, inner_value)
    elif key == "synon" and value.startswith("$:"):
        record.note(_CODED.get(value[:4], "coded"), value[4:])
    elif key == "numpeaks":
        count, *peaks = re.split(r"[;\s]+", value, maxsplit=1)
        record.note(key, count)
        record.rows += [(record.line, row) for row in peaks if row]
    else:
        record.note(key, value)
