"""A mass spectrum, and what a file of them held."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints

# A mass is rounded up from here: hydrogen's excess takes C30H62 past x.5, and no odorant's
# ion falls as far as 0.3 short of its whole mass.
_ROUNDED_UP_FROM = 0.7


@dataclass(frozen=True, eq=False)
class Spectrum:
    """An electron-ionization spectrum. Texts are "" where the file gives none."""

    name: str
    mz: Floats
    """In rising order, as precise as the file gives it."""
    intensity: Floats
    """Above 0. The base peak is 1."""
    inchikey: str = ""
    smiles: str = ""
    cas: str = ""
    energy: float | None = None
    """The electrons' energy in eV, if stated."""

    @property
    def molecule(self) -> str:
        """The first block of the InChIKey, which all stereo forms share."""
        return self.inchikey[:14]

    def whole_masses(self) -> tuple[Ints, Floats]:
        """The peaks as an instrument of unit resolution sees them, the base peak again 1."""
        rounded = (self.mz + (1 - _ROUNDED_UP_FROM)).astype(np.int64)
        masses, peak = np.unique(rounded, return_inverse=True)
        heights = np.bincount(peak, self.intensity).astype(float)
        return masses, heights / heights.max()


@dataclass(frozen=True)
class BadRecord:
    name: str
    place: str
    """Such as "line 12 (limonene)"."""
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True, eq=False)
class SpectraFile:
    name: str
    records: tuple[Spectrum | BadRecord, ...]
    """In the file's order."""

    @property
    def spectra(self) -> tuple[Spectrum, ...]:
        return tuple(record for record in self.records if isinstance(record, Spectrum))

    @property
    def problems(self) -> tuple[BadRecord, ...]:
        return tuple(record for record in self.records if isinstance(record, BadRecord))
