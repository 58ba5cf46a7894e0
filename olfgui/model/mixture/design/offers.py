"""What each material outside a formula would gain, once the others have made way for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from olfgui.model.mixture.design.aim import KEEP_SHARES, KEEP_STRENGTH, Aim, relative_change
from olfgui.model.mixture.design.region import Region
from olfgui.model.mixture.design.settle import Fit
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import row_lengths

TRIALS = np.r_[0.9, 0.6, np.geomspace(0.35, 1e-4, 10), np.geomspace(2e-5, 1e-16, 10)]
"""The amounts that are tried, as parts of a material's highest."""


@dataclass(frozen=True, eq=False)
class Pool:
    """Materials that may be added, with what does not depend on the formula worked out once."""

    aim: Aim
    region: Region
    rows: Ints

    @cached_property
    def profiles(self) -> Floats:
        every = self.aim.materials.profiles
        return every if len(self.rows) == len(every) else every[self.rows]

    @cached_property
    def squares(self) -> Floats:
        return row_lengths(self.profiles) ** 2

    @cached_property
    def amounts(self) -> Floats:
        return TRIALS[:, None] * self.region.highest[self.rows]

    @cached_property
    def strengths(self) -> Floats:
        return self.aim.materials.strengths(self.amounts, self.rows)

    @cached_property
    def loads(self) -> sparse.csr_array:
        return self.region.loads[:, self.rows].T

    def offers(self, aim: Aim, fit: Fit) -> tuple[Floats, Floats]:
        """For each material, the estimated fall in the loss, and the amount that gives it.

        The estimate is a quadratic in the material's share, plus the price of the room that its
        amount takes up under the constraints. A negative price makes it useful as a filler.
        """
        smell, count = fit.smell, len(aim.target)
        vectors = np.vstack([smell.misses[:count], self._leeway(aim, fit)[:count].T, smell.profile])
        products = vectors @ self.profiles.T
        along = (products[:-1] - (vectors[:-1] @ smell.profile)[:, None]) / aim.spread
        apart = (self.squares - 2 * products[-1] + smell.profile @ smell.profile) / aim.spread**2
        slope = along[0]
        bending = np.maximum(apart - np.einsum("ij,ij->j", along[1:], along[1:]), 1e-4 * apart)
        change = self.amounts * (self.loads @ fit.prices + fit.balance)
        if aim.original is not None:
            own = aim.original.rows
            of_shares = smell.misses[count : count + len(own)]
            held = (own[:, None] == fit.rows) @ smell.shares
            slope += KEEP_STRENGTH * smell.misses[-1] - KEEP_SHARES * of_shares @ held
            _, places, missing = np.intersect1d(self.rows, own, True, return_indices=True)
            slope[places] += KEEP_SHARES * of_shares[missing]
            bending[places] += KEEP_SHARES**2
            back = relative_change(self.amounts[:, places], aim.original.amounts[own[missing]])
            change[:, places] += aim.original.firmness[missing] ** 2 * (back**2 - 1) / 2
        shares = self.strengths / (self.strengths + smell.strength)
        change += shares * (slope + shares * (bending / 2))
        best, columns = np.argmin(change, axis=0), np.arange(len(self.rows))
        gains = np.maximum(-change[best, columns], 0)
        gains[np.isin(self.rows, fit.rows)] = 0
        return gains, self.amounts[best, columns]

    def _leeway(self, aim: Aim, fit: Fit) -> Floats:
        """The directions in which the formula's own materials can still move the misses."""
        inside = fit.amounts < self.region.highest[fit.rows] * (1 - 1e-6)
        inside &= fit.amounts > self.region.lowest[fit.rows] * (1 + 1e-6)
        slopes = aim.slopes(fit.rows, fit.amounts, fit.smell)[:, inside]
        part = self.region.part(fit.rows)
        binding = np.vstack([np.ones(len(fit.rows)), part.loads[fit.prices[part.limits] > 0]])
        ways = np.linalg.svd((binding * fit.amounts)[:, inside])[2][len(binding) :]
        return np.linalg.qr(slopes @ ways.T)[0]
