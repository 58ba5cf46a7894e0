"""A record as all three formats have it, fields and lines of peaks, and its checks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from olfgui.model.data.spectra.ionization import check_ionization
from olfgui.model.data.spectra.spectrum import BadRecord, Spectrum
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

MAX_MZ = 10_000
_NAMES = ("name", "compoundname", "chname", "casname", "title", "recordtitle", "synon")
_ENERGIES = ("ionizationenergy", "electronenergy", "collisionenergy")
_INCHIKEY = re.compile(r"\b[A-Z]{14}(?:-[A-Z]{10}-[A-Z])?$")
_CAS = re.compile(r"\b0*([1-9]\d{1,6})-?(\d\d)-?(\d)\b")
_NO_VALUE = {"", "n/a", "na", "nan", "null", "none"}


@dataclass
class Record:
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    """By `plain_key`. The first of each key counts."""
    rows: list[tuple[int, str]] = field(default_factory=list)
    """The lines that hold peaks, with their numbers."""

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


def finish(
    record: Record, peaks_of: Callable[[Record], Floats], unnamed: str
) -> Spectrum | BadRecord:
    """`peaks_of` gives a row of m/z and intensity for each peak."""
    name = " ".join(record.first(*_NAMES).split()) or unnamed
    try:
        check_ionization(record.fields)
        mz, intensity = _checked(peaks_of(record), record.stated_peaks())
    except InputError as error:
        return BadRecord(name, f"line {record.line} ({name})", str(error))
    inchikey = _INCHIKEY.search(record.first("inchikey").upper())
    cas = _CAS.search(record.first("cas", "casno", "casnumber", "casregistryno", "casrn"))
    energy = re.match(r"\d+(?:\.\d+)?", record.first(*_ENERGIES))
    return Spectrum(
        name,
        mz,
        intensity,
        inchikey[0] if inchikey else "",
        record.first("smiles", "chsmiles", "computedsmiles"),
        "-".join(cas.groups()) if cas else "",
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
