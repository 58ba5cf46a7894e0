"""The records of MSP, MassBank and MGF files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from olfgui.model.data.spectra.ionization import states_electron_ionization
from olfgui.model.data.spectra.record import SpectrumRecord, cut_short, listed_peaks, plain_key
from olfgui.model.errors import InputError

_QUOTED_FIELD = re.compile(r'"([^"=]+)=([^"]*)"')
_NAMES = ("name", "compoundname")
# NIST keeps further fields among the synonyms, under these codes.
_CODED = {"$:00": "spectrum type", "$:03": "precursor type", "$:06": "instrument type"}
_CODED |= {"$:10": "ionization", "$:11": "ion mode", "$:28": "inchikey"}
_NEXT_FIELD = re.compile(r"[;\s]+(?=\w+# ?:)")
"""NIST puts two fields on one line: "CAS#: 100-52-7; NIST#: 291541"."""

_TAG = re.compile(r"([A-Z][A-Z_$]+):(.*)")
_WITH_SUBTAGS = ("CH$LINK", "AC$MASS_SPECTROMETRY", "MS$FOCUSED_ION")

MGF_RECORDS_CHECKED = 200
_MGF_KEYS = {"instrument": "instrument type", "inchiaux": "inchikey"}
_MAY_BE_TANDEM = (
    "it has a precursor (PEPMASS), as a tandem spectrum has, and does not say how it was ionized. "
    "If these are electron-ionization spectra, put the line IONIZATION=EI at the top of the file."
)


def msp_records(lines: Sequence[str]) -> Iterator[SpectrumRecord]:
    """MSP, as NIST, MS-DIAL, MoNA, AMDIS and matchms write it.

    A record ends at the first field after its peaks, or at a second name.
    """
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
            record, counted = SpectrumRecord(number), False
        elif record.rows and key in _NAMES:
            yield record
            record = SpectrumRecord(number)
        elif record.rows:
            record.rows.clear()  # They were the rest of a long field.
        counted |= key == "numpeaks"
        _note_msp_field(record, key, value.strip())
    if record:
        if _lacks_peaks(record):
            raise cut_short(record, "ends before its last peak")
        yield record


def _lacks_peaks(record: SpectrumRecord) -> bool:
    """MSP has no mark for its end, so only the count of peaks shows that some are missing."""
    stated = record.stated_peaks()
    if not record.rows or stated is None:
        return not record.rows and stated != 0
    for rows in (record.rows, record.rows[:-1]):  # The last line may end in half a peak.
        with suppress(InputError):
            return len(listed_peaks(replace(record, rows=rows))) < stated
    return False


def _starts_with_number(line: str) -> bool:
    return line.lstrip("([{ ")[:1].isdecimal()


def _note_msp_field(record: SpectrumRecord, key: str, value: str) -> None:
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
        own, *others = _NEXT_FIELD.split(value)
        record.note(key, own)
        for other in others:
            record.note(*other.split(":", 1))


def massbank_records(lines: Sequence[str]) -> Iterator[SpectrumRecord]:
    """MassBank records, one to a file or several in a row."""
    record, tag = None, ""
    for number, line in enumerate(lines, 1):
        line = line.strip()
        tagged = _TAG.match(line)
        if record and (line == "//" or line.startswith("ACCESSION:")):
            yield record
            record = None
        if tagged:
            record = record or SpectrumRecord(number)
            tag, value = tagged.groups()
            if tag in _WITH_SUBTAGS:
                subtag, _, value = " ".join(value.split()).partition(" ")
                record.note(subtag, value)
            else:
                record.note(tag.removeprefix("AC$"), value)
        elif record and line and tag == "PK$PEAK":
            record.rows.append((number, " ".join(line.split()[:2])))
    if record:
        raise cut_short(record, 'has no closing line "//"')


def mgf_records(lines: Sequence[str]) -> Iterator[SpectrumRecord]:
    """Mascot's generic format.

    It was made for tandem spectra, so programs give even a GC-MS spectrum a precursor and the
    level 2. But no fragment is heavier than a true precursor.
    """
    blocks = _mgf_blocks(lines)
    first = list(islice(blocks, MGF_RECORDS_CHECKED))
    true_precursors = 2 * sum(map(_has_ions_above_precursor, first)) <= len(first)
    for record in chain(first, blocks):
        level = record.first("mslevel")
        if level == "2":
            del record.fields["mslevel"]
        may_be_tandem = true_precursors and level != "1" and _precursor(record) > 0
        if may_be_tandem and not states_electron_ionization(record.fields):
            record.fault = record.fault or _MAY_BE_TANDEM
        yield record


def _mgf_blocks(lines: Sequence[str]) -> Iterator[SpectrumRecord]:
    """Fields that stand outside the blocks hold for all that follow."""
    shared, record = SpectrumRecord(0), None
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if not line or line[0] in "#;!/":
            continue
        if line.upper() == "BEGIN IONS":
            if record:
                yield replace(record, fault='it has no closing line "END IONS".')
            record = SpectrumRecord(number)
        elif record and line.upper() == "END IONS":
            record.fields = shared.fields | record.fields
            if "-" in record.first("charge"):
                record.note("polarity", "negative")
            if feature := record.first("featureid", "scans"):
                record.note("title", f"Feature {feature}")
            yield record
            record = None
        elif "=" in line and not _starts_with_number(line):
            key, _, value = line.partition("=")
            (record or shared).note(_MGF_KEYS.get(plain_key(key), key), value)
        elif record:  # A third column is the fragment's charge.
            record.rows.append((number, " ".join(line.split()[:2])))
        elif number == len(lines) and "BEGIN IONS".startswith(line.upper()):
            record = SpectrumRecord(number)
    if record:
        raise cut_short(record, 'has no closing line "END IONS"')


def _precursor(record: SpectrumRecord) -> float:
    found = re.match(r"\d+", record.first("pepmass", "precursormz"))
    return float(found[0]) if found else 0.0


def _has_ions_above_precursor(record: SpectrumRecord) -> bool:
    """Beyond its isotopes and above the noise. An ion of several charges may have them anyway."""
    if not _precursor(record) or re.search("[2-9]", record.first("charge")):
        return False
    try:
        mz, heights = listed_peaks(record).T
    except InputError:
        return False
    return bool((heights[mz > _precursor(record) + 6] > 0.03 * heights.max(initial=0)).any())
