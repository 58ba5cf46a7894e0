"""The optimizer's input, its objective and its result. Everything is indexed by material.

An amount is a mass fraction of the formula, of the material as it is stocked.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import sparray

KEEP_SHARES, KEEP_AMOUNTS, KEEP_GRAMS, KEEP_STRENGTH = 0.15, 0.1, 0.1, 0.3
"""How much a revision minds changing these, against a distance of one `spread` from its target.

Without the last, the cheapest revision of any formula would be to dilute it.
"""


@dataclass(frozen=True, eq=False)
class MaterialArrays:
    """The amount x of a material has the strength potency · x^exponent. A solvent has none."""

    names: tuple[str, ...]
    profiles: Floats
    """Materials × descriptors."""
    potency: Floats
    exponent: float

    def strengths(self, amounts: Floats, rows: Ints | slice = slice(None)) -> Floats:
        return self.potency[rows] * amounts**self.exponent


@dataclass(frozen=True, eq=False)
class LimitArrays:
    """Use limits on substances, which several materials may contain."""

    names: tuple[str, ...]
    content: sparray
    """Substances × materials: the mass fraction of each substance in each material."""
    highest: Floats
    """The most of each substance, as a fraction of the formula."""


@dataclass(frozen=True, eq=False)
class AmountConstraints:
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
    limits: LimitArrays | None = None
    least_if_used: Floats | None = None
    """Less than this is not worth a line, and neither is a new material that is hardly smelled."""
    unnamed: Bools | None = None
    """The materials whose bounds are not the user's. A clash does not name them."""
    solvent_count: int = 0
    """The part of `most_materials` that is for solvents, which the user does not count."""
    cost_name: str = ""
    """What the user asked for, if not `most_cost` itself."""


@dataclass(frozen=True, eq=False)
class OptimizedBlend:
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
class SmellPair:
    """Two smells that together come close to a third."""

    first: int
    second: int
    share: float
    """The first one's part of the smell: at least a half."""
    distance: float


def relative_change(amounts: Floats, earlier: Floats) -> Floats:
    """From −1 to 1. Relative, so that a trace or a solvent is kept too."""
    return (np.sqrt(amounts) - np.sqrt(earlier)) / (np.sqrt(amounts) + np.sqrt(earlier))


@dataclass(frozen=True, eq=False)
class OriginalFormula:
    """The formula that a revision stays close to. The arrays cover every material.

    For a new formula it has no rows, and only a strength to aim at.
    """

    amounts: Floats
    shares: Floats
    strength: float
    rows: Ints
    strength_weight: float = KEEP_STRENGTH

    @cached_property
    def line_weights(self) -> Floats:
        """How much a relative change of each line counts. A large line's moves more grams."""
        return KEEP_AMOUNTS + KEEP_GRAMS * self.amounts[self.rows]


@dataclass(frozen=True, eq=False)
class BlendSmell:
    """A few materials at given amounts."""

    shares: Floats
    strength: float
    profile: Floats
    residuals: Floats
    """The loss is half the sum of their squares. The first are those of the descriptors."""

    @property
    def loss(self) -> float:
        return float(self.residuals @ self.residuals) / 2


@dataclass(frozen=True, eq=False)
class Objective:
    """What a formula is judged by: its distance from the target, and from any original."""

    materials: MaterialArrays
    target: Floats
    spread: float
    """A typical distance between a material and the target: the unit of the residuals."""
    original: OriginalFormula | None = None

    def smell(self, rows: Ints, amounts: Floats) -> BlendSmell:
        strengths = self.materials.strengths(amounts, rows)
        strength, weighted = float(strengths.sum()), strengths @ self.materials.profiles[rows]
        odorless, strength = strength == 0, strength or 1e-100
        shares, profile = strengths / strength, weighted / strength
        # Solvent alone matches nothing, whatever the target.
        residuals = (profile - self.target) / self.spread + (1e3 if odorless else 0.0)
        if (original := self.original) is not None:
            own = original.rows[:, None] == rows
            residuals = np.concatenate(
                [
                    residuals,
                    KEEP_SHARES * (own @ shares - original.shares[original.rows]),
                    original.line_weights
                    * relative_change(own @ amounts, original.amounts[original.rows]),
                    [original.strength_weight * np.log(strength / original.strength)],
                ]
            )
        return BlendSmell(shares, strength, profile, residuals)

    def jacobian(self, rows: Ints, amounts: Floats, smell: BlendSmell) -> Floats:
        """Residuals × materials: how the residuals change with the logarithm of each amount."""
        growth = self.materials.exponent * smell.shares
        jacobian = (self.materials.profiles[rows] - smell.profile).T * (growth / self.spread)
        if self.original is None:
            return jacobian
        own = self.original.rows[:, None] == rows
        change = relative_change(own @ amounts, self.original.amounts[self.original.rows])
        return np.vstack(
            [
                jacobian,
                KEEP_SHARES * (own - (own @ smell.shares)[:, None]) * growth,
                own * (self.original.line_weights * (1 - change**2) / 4)[:, None],
                self.original.strength_weight * growth,
            ]
        )
