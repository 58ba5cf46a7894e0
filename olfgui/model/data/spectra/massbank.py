"""MassBank records, one to a file or several in a row."""

import re
from collections.abc import Iterator, Sequence

from olfgui.model.data.spectra.record import Record

_TAG = re.compile(r"([A-Z][A-Z_$]+):(.*)")
_WITH_SUBTAGS = ("CH$LINK", "AC$MASS_SPECTROMETRY", "MS$FOCUSED_ION")


def massbank_records(lines: Sequence[str]) -> Iterator[Record]:
    record, tag = None, ""
    for number, line in enumerate(lines, 1):
        line = line.strip()
        tagged = _TAG.match(line)
        if record and (line == "//" or line.startswith("ACCESSION:")):
            yield record
            record = None
        if tagged:
            record = record or Record(number)
            tag, value = tagged.groups()
            if tag in _WITH_SUBTAGS:
                subtag, _, value = " ".join(value.split()).partition(" ")
                record.note(subtag, value)
            else:
                record.note(tag.removeprefix("AC$"), value)
        elif record and line and tag == "PK$PEAK":
            record.rows.append((number, " ".join(line.split()[:2])))
    if record:
        yield record
