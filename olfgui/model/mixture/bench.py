"""A palette worked out against an odor model, and the smell of a formula made from it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.limits import UseLimits
from olfgui.model.mixture.materials import Palette
from olfgui.model.stats.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from olfgui.model.mixture.profiles import OdorModel

EXPONENT = 0.35
"""Of the power law from dose to perceived strength: twice the dose smells 27% stronger."""


class Origin(StrEnum):
    """Where a profile or a strength comes from."""

    OWN = "your own"
    WORDS = "from your words"
    MEASURED = "measured"
    LABELLED = "model-labelled"
    PREDICTED = "predicted"
    DOSE_RESPONSE = "dose-response"
    THRESHOLD = "threshold"
    ESTIMATED = "estimated"
    PARTS = "from its parts"
    PARTS_ESTIMATED = "from its parts, partly estimated"
    PARTS_PREDICTED = "from its parts, partly predicted"
    PARTS_UNKNOWN = "from its parts, partly unknown"
    SOLVENT = "solvent"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Notes:
    """What is smelled: substances, and materials that are known only as a whole."""

    profiles: Floats
    families: Ints
    """The notes of one substance, in any stereo form, add up before the dose-response."""
    loads: csr_array
    """Materials × notes: the grams of linalool that the note in a gram of the bottle is worth."""

    def strengths(self, rows: Ints, amounts: Floats) -> tuple[Ints, Ints, Floats]:
        """For each note of each of these materials: its material's place, it, its strength."""
        starts = self.loads.indptr[rows]
        counts = self.loads.indptr[rows + 1] - starts
        owners = np.repeat(np.arange(len(rows)), counts)
        entries = np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]
        notes, loads = self.loads.indices[entries], self.loads.data[entries] * amounts[owners]
        families = np.unique(self.families[notes], return_inverse=True)[1]
        summed = np.bincount(families, loads)[families]
        return owners, notes, loads * np.where(summed, summed, 1.0) ** (EXPONENT - 1)


@dataclass(frozen=True, eq=False)
class Contents:
    """Each substance once, whichever materials it is in, and each natural or accord as a whole."""

    names: tuple[str, ...]
    content: csr_array
    """Materials × substances: the mass fraction in the bottle."""
    unregulated: Bools
    """No use limit is known for it. False for an accord, which is no more than its parts."""
    solvent: Bools
    opaque: Bools
    """It is no single substance, and how much it holds of what is not known."""


@dataclass(frozen=True, eq=False)
class Rules:
    """The use limits that touch the palette."""

    names: tuple[str, ...]
    most: Floats
    """Of the finished product."""
    content: csr_array
    """Materials × rules: the mass fraction in the bottle of what the rule limits."""
    unmeasured: csr_array
    """Materials × rules: above 0 where a material holds it in an amount that is not known."""


@dataclass(frozen=True, eq=False)
class Bench:
    """The arrays have a row for each of the palette's materials. Its methods are quick."""

    palette: Palette
    model: OdorModel
    limits: UseLimits
    profiles: Floats
    """NaN for a solvent, and for a material of unknown smell."""
    strengths: Floats
    """How strong the bottle smells, with neat linalool as 1. 0 where `profiles` is NaN."""
    profile_origins: tuple[Origin, ...]
    strength_origins: tuple[Origin, ...]
    smiles: tuple[str, ...]
    """As given, or as found by CAS number or name. "" where there is none."""
    keys: tuple[str, ...]
    """The same for all bottles of one substance or natural."""
    problems: tuple[str, ...]
    """Why the smell is unknown, or ""."""
    notes: Notes
    contents: Contents
    rules: Rules

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.model.descriptors

    def is_solvent(self, name: str) -> bool:
        row = self.palette.row(name)
        return row is not None and self.profile_origins[row] is Origin.SOLVENT

    def length(self, formula: Formula) -> int:
        """The number of its materials, solvents apart."""
        return sum(not self.is_solvent(name) for name, part in formula.fractions().items() if part)

    def amounts(self, formula: Formula) -> tuple[Ints, Floats]:
        """The palette's rows that are in the formula, and each one's share of the mass."""
        found = ((self.palette.row(name), share) for name, share in formula.fractions().items())
        known = {row: share for row, share in found if row is not None and share > 0}
        return np.array(list(known), dtype=np.intp), np.array(list(known.values()))

    def smell(self, rows: Ints, amounts: Floats) -> tuple[Floats, float]:
        """The profile and the strength of these materials in these shares of the mass."""
        _, notes, strengths = self.notes.strengths(rows, amounts)
        total = float(strengths.sum())
        if not total:
            return np.full(len(self.descriptors), np.nan), 0.0
        return strengths @ self.notes.profiles[notes] / total, total

    def even_smell(self, rows: Ints) -> Floats:
        """The profile if each substance in these materials smelled equally strong."""
        notes = np.unique(self.notes.strengths(rows, np.ones(len(rows)))[1])
        if not len(notes):
            return np.full(len(self.descriptors), np.nan)
        return np.asarray(self.notes.profiles[notes].mean(axis=0))

    def profile(self, formula: Formula) -> Floats:
        """All NaN if nothing in the formula has a known smell."""
        return self.smell(*self.amounts(formula))[0]

    def shares(self, rows: Ints, amounts: Floats) -> Floats:
        """Each material's part of the smell. A substance's part goes to those that bring it."""
        owners, _, strengths = self.notes.strengths(rows, amounts)
        return np.bincount(owners, strengths, len(rows)) / (strengths.sum() or 1)
