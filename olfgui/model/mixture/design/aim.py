"""What a formula is judged by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olfgui.model.mixture.design.problem import Materials
from olfgui.model.stats.arrays import Floats, Ints

KEEP_SHARES, KEEP_AMOUNTS, KEEP_GRAMS, KEEP_STRENGTH = 0.15, 0.1, 0.1, 0.3
"""How much a revision minds changing these, against a distance of one `spread` from its target.

Without the last, the cheapest revision of any formula would be to dilute it.
"""


def relative_change(amounts: Floats, earlier: Floats) -> Floats:
    """From −1 to 1. Relative, so that a trace or a solvent is kept too."""
    return (np.sqrt(amounts) - np.sqrt(earlier)) / (np.sqrt(amounts) + np.sqrt(earlier))


@dataclass(frozen=True, eq=False)
class Original:
    """The formula that a revision stays close to. The arrays cover every material."""

    amounts: Floats
    shares: Floats
    strength: float
    rows: Ints

    @cached_property
    def firmness(self) -> Floats:
        """How much a relative change of each line counts. A large line's moves more grams."""
        return KEEP_AMOUNTS + KEEP_GRAMS * self.amounts[self.rows]


@dataclass(frozen=True, eq=False)
class Smell:
    """A few materials at given amounts."""

    shares: Floats
    strength: float
    profile: Floats
    misses: Floats
    """The loss is half the sum of their squares. The first are those of the descriptors."""

    @property
    def loss(self) -> float:
        return float(self.misses @ self.misses) / 2


@dataclass(frozen=True, eq=False)
class Aim:
    materials: Materials
    target: Floats
    spread: float
    """A typical distance between a material and the target: the unit of the misses."""
    original: Original | None = None

    def smell(self, rows: Ints, amounts: Floats) -> Smell:
        strengths = self.materials.strengths(amounts, rows)
        strength, weighted = float(strengths.sum()), strengths @ self.materials.profiles[rows]
        odorless, strength = strength == 0, strength or 1e-100
        shares, profile = strengths / strength, weighted / strength
        # Solvent alone matches nothing, whatever the target.
        misses = (profile - self.target) / self.spread + 1e3 * odorless
        if (original := self.original) is not None:
            own = original.rows[:, None] == rows
            misses = np.concatenate(
                [
                    misses,
                    KEEP_SHARES * (own @ shares - original.shares[original.rows]),
                    original.firmness
                    * relative_change(own @ amounts, original.amounts[original.rows]),
                    [KEEP_STRENGTH * np.log(strength / original.strength)],
                ]
            )
        return Smell(shares, strength, profile, misses)

    def slopes(self, rows: Ints, amounts: Floats, smell: Smell) -> Floats:
        """Misses × materials: how the misses change with the logarithm of each amount."""
        growth = self.materials.exponent * smell.shares
        slopes = (self.materials.profiles[rows] - smell.profile).T * (growth / self.spread)
        if self.original is None:
            return slopes
        own = self.original.rows[:, None] == rows
        change = relative_change(own @ amounts, self.original.amounts[self.original.rows])
        return np.vstack(
            [
                slopes,
                KEEP_SHARES * (own - (own @ smell.shares)[:, None]) * growth,
                own * (self.original.firmness * (1 - change**2) / 4)[:, None],
                KEEP_STRENGTH * growth,
            ]
        )
