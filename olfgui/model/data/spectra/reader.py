"""From a file to its spectra. The content tells the format, whatever the file is called."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from olfgui.model.data.cas import cas_number, is_valid_cas
from olfgui.model.data.spectra.formats import massbank_records, mgf_records, msp_records
from olfgui.model.data.spectra.ionization import check_ionization
from olfgui.model.data.spectra.jcamp import jcamp_peaks, jcamp_records
from olfgui.model.data.spectra.record import SpectrumRecord, listed_peaks
from olfgui.model.data.spectra.spectrum import BadRecord, SpectraFile, Spectrum
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats

SUFFIXES = (".msp", ".msl", ".mgf", ".jdx", ".dx", ".jcamp", ".jcm", ".mb")
"""Files that hold nothing but spectra. MassBank records are usually .txt."""
MAX_SPECTRA = 100_000
MAX_MZ = 10_000

_NAMES = ("name", "compoundname", "chname", "casname", "title", "recordtitle", "synon")
_ENERGIES = ("ionizationenergy", "electronenergy", "collisionenergy")
_INCHIKEY = re.compile(r"\b[A-Z]{14}(?:-[A-Z]{10}-[A-Z])?$")

_FORMATS = (
    (re.compile(r"^[ \t]*BEGIN IONS\b", re.I | re.M), mgf_records, listed_peaks),
    (re.compile(r"^[ \t]*## ?TITLE ?=", re.I | re.M), jcamp_records, jcamp_peaks),
    (
        re.compile(r"^[ \t]*(?:ACCESSION:.*\s+RECORD_TITLE|PK\$PEAK):", re.M),
        massbank_records,
        listed_peaks,
    ),
    (re.compile(r"^[ \t]*(?:Num[ _]?Peaks|Name) ?:", re.I | re.M), msp_records, listed_peaks),
)
_PEAK_LIST = re.compile(
    r"^[ \t]*(?:BEGIN IONS\b|## ?TITLE ?=|PK\$PEAK:|Num[ _]?Peaks ?:)", re.I | re.M
)


def holds_spectra(path: Path) -> bool:
    """Whether `read_spectra` is the reader for this file. A .txt file is read to tell."""
    from olfgui.model.data.reading import read_text

    suffix = path.suffix.lower()
    return suffix in SUFFIXES or (suffix == ".txt" and bool(_PEAK_LIST.search(read_text(path))))


def read_spectra(path: Path, progress: Progress = silent) -> SpectraFile:
    """Every record of an MSP, MGF, MassBank or JCAMP-DX file.

    A record that cannot be used stays in its place as a `BadRecord`. If none can be used, or
    the file is cut short, that is an InputError.
    """
    from olfgui.model.data.reading import naming, read_text

    text = read_text(path)
    with naming(path.name):
        found = SpectraFile(path.name, tuple(_records(text, path.stem, progress)))
        if not found.records:
            raise InputError("it has no spectra.")
        if not found.spectra:
            count = len(found.records)
            others = f" None of its {count:,} records can be used." if count > 1 else ""
            raise InputError(f"{found.records[0]}{others}")
    return found


def _records(text: str, stem: str, progress: Progress) -> Iterator[Spectrum | BadRecord]:
    if not text.strip():
        raise InputError("it is empty.")
    format_ = next((format_ for format_ in _FORMATS if format_[0].search(text)), None)
    if format_ is None:
        raise InputError("it is not an MSP, MGF, MassBank or JCAMP-DX file of spectra.")
    _, records_of, peaks_of = format_
    lines = text.split("\n")
    for number, record in enumerate(records_of(lines), 1):
        if number > MAX_SPECTRA:
            raise InputError(
                f"it has more than {MAX_SPECTRA:,} spectra, which is the limit. "
                "Split it into smaller files."
            )
        if number % 10 == 0:
            progress(record.line / len(lines), "Reading spectra")
        yield _spectrum(record, peaks_of, f"{stem} {number}")


def _spectrum(
    record: SpectrumRecord, peaks_of: Callable[[SpectrumRecord], Floats], unnamed: str
) -> Spectrum | BadRecord:
    """`peaks_of` gives a row of m/z and intensity for each peak."""
    name = " ".join(record.first(*_NAMES).split()) or unnamed
    try:
        check_ionization(record.fields)
        if record.fault:
            raise InputError(record.fault)
        mz, intensity = _checked(peaks_of(record), record.stated_peaks())
    except InputError as error:
        return BadRecord(name, f"line {record.line} ({name})", str(error))
    inchikey = _INCHIKEY.search(record.first("inchikey").upper())
    energy = re.match(r"\d+(?:\.\d+)?", record.first(*_ENERGIES))
    return Spectrum(
        name,
        mz,
        intensity,
        inchikey[0] if inchikey else "",
        record.first("smiles", "chsmiles", "computedsmiles"),
        _stated_cas(record),
        (float(energy[0]) or None) if energy else None,
    )


def _checked(peaks: Floats, stated: int | None) -> tuple[Floats, Floats]:
    if stated is not None and stated != len(peaks):
        raise InputError(
            f"it announces {stated:,} peaks but lists {len(peaks):,}. Export it again, "
            "or correct the count."
        )
    if not np.isfinite(peaks).all() or (peaks < 0).any():
        raise InputError("an m/z or an intensity is negative or not a number.")
    peaks = peaks[(peaks[:, 0] >= 1) & (peaks[:, 1] > 0)]
    if not len(peaks):
        raise InputError("it has no peaks.")
    mz, intensity = peaks[np.argsort(peaks[:, 0], kind="stable")].T
    if mz[-1] > MAX_MZ:
        raise InputError(f"it has a peak at m/z {mz[-1]:g}, and the limit is {MAX_MZ:,}.")
    return mz, intensity / intensity.max()


def _stated_cas(record: SpectrumRecord) -> str:
    """The first number of the CAS field, with or without hyphens, if its check digit is right."""
    field = record.first("cas", "casno", "casnumber", "casregistryno", "casrn")
    first = re.split(r"[\s,;]", field)[0]
    number = cas_number(re.sub(r"^(\d+)(\d\d)(\d)$", r"\1-\2-\3", first)) or cas_number(field)
    return number if is_valid_cas(number) else ""
