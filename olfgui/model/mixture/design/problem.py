"""What the optimizer is given and what it returns. Everything is indexed by material.

An amount is a mass fraction of the formula, of the material as it stands on the shelf.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import sparray


@dataclass(frozen=True, eq=False)
class Materials:
    """The amount x of a material has the strength potency · x^exponent. A solvent has none."""

    names: tuple[str, ...]
    profiles: Floats
    """Materials × descriptors."""
    potency: Floats
    exponent: float

    def strengths(self, amounts: Floats, rows: Ints | slice = slice(None)) -> Floats:
        return self.potency[rows] * amounts**self.exponent


@dataclass(frozen=True, eq=False)
class Limits:
    """Use limits on substances, which several materials may contain."""

    names: tuple[str, ...]
    content: sparray
    """Substances × materials: the mass fraction of each substance in each material."""
    highest: Floats
    """The most of each substance, as a fraction of the formula."""


@dataclass(frozen=True, eq=False)
class Constraints:
    """What a formula must keep to. None, and NaN in `highest` or `stock`, mean no constraint."""

    most_materials: int | None = None
    lowest: Floats | None = None
    """A material with a lowest amount above 0 is always in the formula."""
    highest: Floats | None = None
    """0 leaves a material out. The same value as in `lowest` locks it."""
    stock: Floats | None = None
    """What is in stock, as a fraction of the batch."""
    prices: Floats | None = None
    """Per kilogram. Under `most_cost`, a material whose price is NaN cannot be used."""
    most_cost: float | None = None
    limits: Limits | None = None


@dataclass(frozen=True, eq=False)
class Design:
    amounts: Floats
    """Of every material. They sum to 1."""
    shares: Floats
    """Each material's part of the smell."""
    profile: Floats
    distance: float
    """Euclidean, from `profile` to the target."""

    @property
    def used(self) -> Ints:
        """The materials in the formula, the largest amount first."""
        rows = np.flatnonzero(self.amounts)
        return rows[np.argsort(-self.amounts[rows], kind="stable")]


@dataclass(frozen=True)
class Pair:
    """Two smells that together come close to a third."""

    first: int
    second: int
    share: float
    """The first one's part of the smell: at least a half."""
    distance: float
