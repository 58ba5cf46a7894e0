"""Refusing what is not an electron-ionization spectrum.

GC-MS libraries seldom state their ionization, so a record passes unless it says otherwise.
"""

import re
from collections.abc import Mapping

from olfgui.model.errors import InputError

_SOURCE_KEYS = (
    "ionization",
    "ionizationmode",
    "ionizationtype",
    "ionizationmethod",
    "ionsource",
    "sourceinstrument",
    "instrumenttype",
    "ionmode",
)
_SOURCES = {
    "electrospray ionization": r"(?:H|N|NANO|D)?ESI|ELECTROSPRAY",
    "chemical ionization": r"(?:AP|P|N|EC?N)?CI|APGC|CHEMICAL",
    "photoionization": r"APPI|PHOTOIONI[SZ]ATION",
    "a soft ionization": r"MALDI|FAB|FD|FI|DART|SIMS|PTR",
    "liquid chromatography": r"(?:U?H?P)?LC",
}
_PATTERNS = {name: re.compile(rf"(?<![A-Z])(?:{p})(?![A-Z])") for name, p in _SOURCES.items()}
_ELECTRONS = re.compile(r"(?<![A-Z])(?:EI|ELECTRON)(?![A-Z])")
_TANDEM = re.compile(r"(?:MS)?[2-9N]|MS/?MS")
_ADDUCT = re.compile(r"\+ ?\d?(?:H|NA|K|NH4)\b|\]\d?-")
_OTHER_AXES = re.compile(r"1/CM|CM-1|HZ|PPM|\w+METERS|NM|SECONDS|MINUTES")


def check_ionization(fields: Mapping[str, str]) -> None:
    reason = _other_kind(fields)
    if reason:
        raise InputError(f"{reason}. Only electron-ionization (EI) mass spectra can be used.")


def states_electron_ionization(fields: Mapping[str, str]) -> bool:
    return any(_ELECTRONS.search(fields.get(key, "").upper()) for key in _SOURCE_KEYS)


def _other_kind(fields: Mapping[str, str]) -> str:
    def stated(*keys: str) -> list[str]:
        return [fields[key] for key in keys if key in fields]

    for kind in stated("datatype"):
        if not re.search(r"MASS|\bMS\b", kind.upper()):
            return f'its data type is "{kind}"'
    for unit in stated("xunits"):
        if _OTHER_AXES.fullmatch(unit.upper()):
            return f'its axis is in "{unit}", not in m/z'
    sources = stated(*_SOURCE_KEYS)
    for source in sources:
        for name, pattern in _PATTERNS.items():
            if pattern.search(source.upper()) and not _ELECTRONS.search(source.upper()):
                return f'it was made by {name} ("{source}")'
    for level in stated("spectrumtype", "mstype", "mslevel"):
        if _TANDEM.fullmatch(level.upper()):
            return f'it is a tandem spectrum ("{level}")'
    for mode in stated("ionmode", "ionizationmode", "polarity"):
        if mode.upper() in ("N", "EI-") or mode.upper().startswith("NEG"):
            return f'it shows negative ions ("{mode}")'
    if not states_electron_ionization(fields):
        for ion in stated("precursortype", "adduct", "iontype"):
            if _ADDUCT.search(ion.upper()):
                return f'its precursor is "{ion}", as in electrospray or chemical ionization'
    return ""
