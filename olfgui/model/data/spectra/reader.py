"""From a file to its spectra. The content tells the format, whatever the file is called."""

import re
from pathlib import Path

from olfgui.model.data.spectra.jcamp import jcamp_peaks, jcamp_records
from olfgui.model.data.spectra.massbank import massbank_records
from olfgui.model.data.spectra.msp import msp_records
from olfgui.model.data.spectra.peaks import listed_peaks
from olfgui.model.data.spectra.record import finish
from olfgui.model.data.spectra.spectrum import BadRecord, SpectraFile, Spectrum
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent

SUFFIXES = (".msp", ".msl", ".jdx", ".dx", ".jcamp", ".jcm", ".mb")
"""Files that hold nothing but spectra. MassBank records are usually .txt."""
MAX_SPECTRA = 100_000

_FORMATS = (
    (re.compile(r"^[ \t]*## ?TITLE ?=", re.I | re.M), jcamp_records, jcamp_peaks),
    (
        re.compile(r"^[ \t]*(?:ACCESSION:.*\s+RECORD_TITLE|PK\$PEAK):", re.M),
        massbank_records,
        listed_peaks,
    ),
    (re.compile(r"^[ \t]*(?:Num[ _]?Peaks|Name) ?:", re.I | re.M), msp_records, listed_peaks),
)
_PEAK_LIST = re.compile(r"^[ \t]*(?:## ?TITLE ?=|PK\$PEAK:|Num[ _]?Peaks ?:)", re.I | re.M)


def holds_spectra(path: Path) -> bool:
    """Whether `read_spectra` is the reader for this file. A .txt file is read to tell."""
    from olfgui.model.data.reading import read_text

    suffix = path.suffix.lower()
    return suffix in SUFFIXES or (suffix == ".txt" and bool(_PEAK_LIST.search(read_text(path))))


def read_spectra(path: Path, progress: Progress = silent) -> SpectraFile:
    """Every record of an MSP, MassBank or JCAMP-DX file.

    A record that cannot be used stays in its place as a `BadRecord`. If none can be used, that is
    an InputError.
    """
    from olfgui.model.data.reading import read_text

    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path.name}: it is empty.")
    format_ = next((format_ for format_ in _FORMATS if format_[0].search(text)), None)
    if format_ is None:
        raise InputError(f"{path.name}: it is not an MSP, MassBank or JCAMP-DX file of spectra.")
    _, records_of, peaks_of = format_
    lines = text.split("\n")
    records: list[Spectrum | BadRecord] = []
    for number, record in enumerate(records_of(lines), 1):
        if number > MAX_SPECTRA:
            raise InputError(
                f"{path.name}: it has more than {MAX_SPECTRA:,} spectra, which is the limit. "
                "Split it into smaller files."
            )
        if number % 10 == 0:
            progress(record.line / len(lines), "Reading spectra")
        records.append(finish(record, peaks_of, f"{path.stem} {number}"))
    found = SpectraFile(path.name, tuple(records))
    if not found.spectra:
        others = f" None of its {len(records):,} records can be used." if records[1:] else ""
        raise InputError(f"{path.name}: {records[0] if records else 'it has no spectra.'}{others}")
    return found
