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

    from olfgui.model.mixture.odor_model import OdorModel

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
    SOLVENT = "solvent"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Components:
    """Each substance once, whichever materials it is in, and each natural or accord as a whole."""

    names: tuple[str, ...]
    profiles: Floats
    potency: Floats
    """Grams of linalool that smell as strong as one gram."""
    content: "csr_array"
    """Materials × components: the mass fraction in the bottle."""
    smelled: "csr_array"
    """The same for what is smelled: a natural's parts, or else the natural as a whole."""
    unregulated: Bools
    """No use limit is known for it. False for an accord, which is no more than its parts."""
    opaque: Bools
    """It is no single substance, and how much it holds of what is not known."""


@dataclass(frozen=True, eq=False)
class Rules:
    """The use limits that touch the palette."""

    names: tuple[str, ...]
    most: Floats
    """Of the finished product."""
    content: "csr_array"
    """Materials × rules: the mass fraction in the bottle of what the rule limits."""
    unmeasured: "csr_array"
    """Materials × rules: above 0 where a material holds it in an amount that is not known."""


@dataclass(frozen=True, eq=False)
class Bench:
    """The arrays have a row for each of the palette's materials. Its methods are quick."""

    palette: Palette
    model: "OdorModel"
    limits: UseLimits
    profiles: Floats
    """NaN for a solvent, and for a material of unknown smell."""
    strengths: Floats
    """How strong the bottle smells, with neat linalool as 1. 0 where `profiles` is NaN."""
    profile_origins: tuple[Origin, ...]
    strength_origins: tuple[Origin, ...]
    components: Components
    rules: Rules

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.model.descriptors

    def amounts(self, formula: Formula) -> tuple[Ints, Floats]:
        """The palette's rows that are in the formula, and each one's share of the mass."""
        found = ((self.palette.row(name), share) for name, share in formula.fractions().items())
        known = {row: share for row, share in found if row is not None and share > 0}
        return np.array(list(known), dtype=np.intp), np.array(list(known.values()))

    def smell(self, rows: Ints, amounts: Floats) -> tuple[Floats, float]:
        """The profile and the strength of these materials in these shares of the mass."""
        doses = self.components.smelled[rows]
        present, places = np.unique(doses.indices, return_inverse=True)
        summed = np.bincount(places, doses.data * np.repeat(amounts, np.diff(doses.indptr)))
        strengths = (self.components.potency[present] * summed) ** EXPONENT
        total = float(strengths.sum())
        if not total:
            return np.full(len(self.descriptors), np.nan), 0.0
        return strengths @ self.components.profiles[present] / total, total

    def profile(self, formula: Formula) -> Floats:
        """All NaN if nothing in the formula has a known smell."""
        return self.smell(*self.amounts(formula))[0]

    def shares(self, rows: Ints, amounts: Floats) -> Floats:
        """Each material's part of the smell. A substance's part goes to those that bring it."""
        doses = self.components.smelled[rows]
        owners = np.repeat(np.arange(len(rows)), np.diff(doses.indptr))
        brought = doses.data * amounts[owners]
        summed = np.bincount(doses.indices, brought)[doses.indices]
        strengths = (self.components.potency[doses.indices] * summed) ** EXPONENT
        parts = np.bincount(owners, strengths * brought / np.where(summed, summed, 1), len(rows))
        return parts / (parts.sum() or 1)
