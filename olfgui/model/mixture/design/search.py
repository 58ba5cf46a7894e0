"""Choosing the materials: add those that gain, drop those missed least, then swap.

The count of materials is that of all the aims' formulas together.
"""

from itertools import combinations
from math import comb

import numpy as np

from olfgui.model.mixture.design.offers import Pool
from olfgui.model.mixture.design.settle import settle
from olfgui.model.mixture.design.trials import WORKING_SET, Fits, Trials, loss, members
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import largest

FEW_SETS = 40
"""With no more possible sets than this, all are tried."""
SWAPS = 150
"""Sets that are tried in swaps before the best so far is taken. A count, so that results repeat."""


class Search(Trials):
    def best(self, starts: list[Fits]) -> Fits:
        """The best formulas found from these starts, one of which has few enough materials."""
        most = self.region.most
        everything = self._pool(np.arange(len(self.region.lowest)))
        first = min(starts, key=self._score)
        grown = tuple(
            self._widened(*pair, everything) for pair in zip(self.aims, first, strict=True)
        )
        found = [fits for fits in (*starts, grown) if len(members(fits)) <= most]
        if len(members(grown)) > most:
            pool = self._working_set(everything, grown)
            found += self._every_set(grown)
            shortened = (self._shortened(fits, most) for fits in (grown, *starts))
            found = [self._filled(fits, pool) for fits in (*found, *shortened) if fits]
            found = [self._swapped(fits, pool) for fits in sorted(found, key=self._score)[:2]]
        best = self._pruned(min(found, key=self._score))
        return tuple(
            settle(aim, self.region, fit.rows, fit.amounts, 1e-9) or fit
            for aim, fit in zip(self.aims, best, strict=True)
        )

    def _score(self, fits: Fits) -> float:
        rows, original = members(fits), self.aims[0].original
        new = len(rows) if original is None else np.count_nonzero(original.amounts[rows] == 0)
        return loss(fits) + self.toll * int(new)

    def _working_set(self, everything: Pool, fits: Fits) -> Pool:
        """What has been promising so far, and what smells like the materials in use."""
        if len(everything.rows) <= WORKING_SET:
            return everything
        rows = members(fits)[: WORKING_SET // 8]
        near = 2 * everything.profiles[rows] @ everything.profiles.T - everything.squares
        near[:, self.region.highest == 0] = -np.inf
        alike = [largest(row, 1 + WORKING_SET // len(rows), -np.inf) for row in near]
        promising = np.fromiter(self.promising, np.int64)
        return self._pool(np.unique(np.concatenate([members(fits), promising, *alike])))

    def _shortened(self, fits: Fits, most: int) -> Fits | None:
        while (excess := len(members(fits)) - most) > 0:
            order, shorter = self._droppable(fits), []
            if excess > 4 and (found := self._without(fits, order[: excess // 3])):
                fits = found
                continue
            for at in range(len(order)):
                if found := self._without(fits, order[at : at + 1]):
                    shorter.append(found)
                if len(shorter) == 3:
                    break
            if not shorter:
                return None
            fits = min(shorter, key=self._score)
        return fits

    def _pruned(self, fits: Fits) -> Fits:
        """Drop what does not earn its place."""
        while len(order := self._droppable(fits)):
            if (original := self.aims[0].original) is not None:
                order = order[original.amounts[order] == 0]
            shorter = [self._without(fits, order[at : at + 1]) for at in range(min(2, len(order)))]
            best = min(filter(None, shorter), key=self._score, default=fits)
            if self._score(best) >= self._score(fits):
                break
            fits = best
        return fits

    def _candidates(self, fits: Fits, pool: Pool, count: int) -> tuple[Ints, Floats]:
        gains = sum(pool.offers(*pair)[0] for pair in zip(self.aims, fits, strict=True))
        gains = np.where(np.isin(pool.rows, members(fits)), 0.0, gains)
        best = largest(gains, count)
        return pool.rows[best], gains[best]

    def _filled(self, fits: Fits, pool: Pool) -> Fits:
        while len(rows := members(fits)) < self.region.most:
            wider = [
                self._within(fits, np.r_[rows, new]) for new in self._candidates(fits, pool, 2)[0]
            ]
            best = min(filter(None, wider), key=self._score, default=fits)
            if self._score(best) >= self._score(fits):
                break
            fits = best
        return fits

    def _swapped(self, fits: Fits, pool: Pool) -> Fits:
        budget = len(self.tried) + SWAPS // len(self.aims)
        while len(self.tried) < budget and (better := self._swap(fits, pool, budget)):
            fits = self._filled(better, pool)
        return fits

    def _swap(self, fits: Fits, pool: Pool, budget: int) -> Fits | None:
        """The first swap that gains: one in and the least missed out, or the other way round."""
        goal, rows = self._score(fits) * (1 - 1e-4), members(fits)
        each = max(3, 24 // len(rows))
        for new in self._candidates(fits, pool, each)[0]:
            wider = self._within(fits, np.r_[rows, new])
            found = wider and self._shortened(wider, self.region.most)
            if found and self._score(found) < goal:
                return found
        for old in self._droppable(fits):
            if len(self.tried) >= budget:
                break
            rest = self._without(fits, np.array([old]))
            for new, gain in zip(*self._candidates(rest or fits, pool, each + 1), strict=True):
                if new == old or (rest and len(rows) > 4 and loss(rest) - 2 * gain > goal):
                    continue
                found = self._within(rest or fits, np.r_[rows[rows != old], new])
                if found and self._score(found) < goal:
                    return found
        return None

    def _every_set(self, fits: Fits) -> list[Fits]:
        required = self.region.required
        others = np.setdiff1d(np.flatnonzero(self.region.highest), required)
        room = self.region.most - len(required)
        if comb(len(others), room) > FEW_SETS:
            return []
        sets = (np.array([*required, *rows]) for rows in combinations(others, room))
        return sorted(filter(None, (self._within(fits, rows) for rows in sets)), key=self._score)[
            :1
        ]
