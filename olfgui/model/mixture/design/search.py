"""Choosing the materials: add those that gain, drop those missed least, then swap.

There is one formula per aim, and the count of materials is that of all of them together.
"""

from dataclasses import dataclass, field
from itertools import combinations
from math import comb

import numpy as np

from olfgui.model.mixture.design.aim import Aim
from olfgui.model.mixture.design.offers import Pool
from olfgui.model.mixture.design.region import Region
from olfgui.model.mixture.design.settle import Fit, settle
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import largest

WORKING_SET = 400
FEW_SETS = 40
"""With no more possible sets than this, all are tried."""
SWAPS = 150
"""Sets that are tried in swaps before the best so far is taken. A count, so that results repeat."""

Fits = tuple[Fit, ...]


def members(fits: Fits) -> Ints:
    return np.unique(np.concatenate([fit.rows for fit in fits]))


def loss(fits: Fits) -> float:
    return sum(fit.smell.loss for fit in fits)


@dataclass(eq=False)
class Search:
    aims: tuple[Aim, ...]
    region: Region
    progress: Progress
    toll: float = 1e-10
    """What a material must gain to earn its place, unless it is in the original."""
    tried: dict[bytes, Fits | None] = field(default_factory=dict)
    promising: set[int] = field(default_factory=set)

    def started(self, formula: Floats) -> Fits | None:
        if not len(rows := np.flatnonzero(formula)):
            return None
        fits = [settle(aim, self.region, rows, formula[rows]) for aim in self.aims]
        return None if None in fits else tuple(fit for fit in fits if fit)

    def best(self, starts: list[Fits]) -> Fits:
        """The best formulas found from these starts, one of which has few enough materials."""
        most = self.region.most
        everything = self._pool(np.arange(len(self.region.lowest)))
        first = min(starts, key=self._score)
        grown = tuple(self._grown(*pair, everything) for pair in zip(self.aims, first, strict=True))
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

    def _pool(self, rows: Ints) -> Pool:
        return Pool(self.aims[0], self.region, rows)

    def _working_set(self, everything: Pool, fits: Fits) -> Pool:
        """What has been promising so far, and what smells like the materials in use."""
        if len(everything.rows) <= WORKING_SET:
            return everything
        rows = members(fits)
        near = 2 * everything.profiles[rows] @ everything.profiles.T - everything.squares
        near[:, self.region.highest == 0] = -np.inf
        alike = [largest(row, 1 + WORKING_SET // len(rows), -np.inf) for row in near]
        promising = np.fromiter(self.promising, np.int64)
        return self._pool(np.unique(np.concatenate([rows, promising, *alike])))

    def _grown(self, aim: Aim, fit: Fit, pool: Pool) -> Fit:
        """Add materials of the pool, several at a time, for as long as any gains."""
        for _ in range(30):
            self.progress(min(0.9, len(self.tried) / SWAPS), "Choosing materials")
            gains, amounts = pool.offers(aim, fit)
            best = largest(gains, 40, self.toll / 2 + 1e-5 * fit.smell.loss)
            self.promising.update(pool.rows[best].tolist())
            # Many at once overshoot, so each comes in at a part of what it would alone.
            tries = [(best[:8], 0.2)] if len(best) > 1 else []
            for places, part in tries + [(best[at : at + 1], 1.0) for at in range(len(best))][:3]:
                rows = np.r_[fit.rows, pool.rows[places]]
                added = part * amounts[places] / max(1.0, 1.1 * part * amounts[places].sum())
                guess = np.r_[fit.amounts * (1 - added.sum()), added]
                wider = settle(aim, self.region, rows, guess)
                if wider and wider.smell.loss < fit.smell.loss * (1 - 1e-5) - self.toll:
                    fit = wider
                    break
            else:
                break
        return fit

    def _within(self, fits: Fits, rows: Ints) -> Fits | None:
        """The best formulas of these materials alone, starting from `fits`."""
        key = np.sort(rows).tobytes()
        if key not in self.tried:
            self.progress(min(0.9, len(self.tried) / SWAPS), "Choosing materials")
            pool, found = self._pool(np.sort(rows)), []
            for aim, fit in zip(self.aims, fits, strict=True):
                if (refitted := self._refitted(aim, fit, pool)) is None:
                    break
                found.append(refitted)
            self.tried[key] = tuple(found) if len(found) == len(fits) else None
        return self.tried[key]

    def _refitted(self, aim: Aim, fit: Fit, pool: Pool) -> Fit | None:
        kept, new = np.isin(fit.rows, pool.rows), ~np.isin(pool.rows, fit.rows)
        guess = np.zeros(len(pool.rows))
        guess[np.searchsorted(pool.rows, fit.rows[kept])] = fit.amounts[kept]
        if new.any():
            gains, amounts = pool.offers(aim, fit)
            if kept.all() and gains.max() <= 1e-5 * fit.smell.loss:
                return fit
            # A newcomer also takes over the part of the smell that those who leave had.
            shares = pool.strengths / (pool.strengths + fit.smell.strength)
            like = np.argmin(np.abs(shares - fit.smell.shares[~kept].sum() / new.sum()), axis=0)
            taken = pool.amounts[like, np.arange(len(like))] * (~kept).any()
            guess[new] = np.maximum(taken, np.where(gains > 0, amounts, 1e-6 * pool.amounts[0]))[
                new
            ]
        return settle(aim, self.region, pool.rows, guess)

    def _droppable(self, fits: Fits) -> Ints:
        """The materials that are not required, those that would be missed least first."""
        missed = np.zeros(len(self.region.lowest))
        for aim, fit in zip(self.aims, fits, strict=True):
            power = np.minimum(aim.materials.exponent[fit.rows], 1)
            slopes = aim.slopes(fit.rows, fit.amounts, fit.smell) / np.maximum(power, 0.05)
            ridge = 1e-4 * (fit.smell.shares**2 + fit.amounts**2) + 1e-20
            curvature = slopes.T @ slopes + np.outer(fit.amounts, fit.amounts) * 1e-3
            missed[fit.rows] += 1 / np.diag(np.linalg.inv(curvature + np.diag(ridge)))
        rows = np.setdiff1d(members(fits), self.region.required)
        return rows[np.argsort(missed[rows], kind="stable")]

    def _without(self, fits: Fits, dropped: Ints) -> Fits | None:
        rows = np.setdiff1d(members(fits), dropped)
        return self._within(fits, rows) if len(rows) else None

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
        """The first swap that gains: one in and the least missed out, or one out and the best in."""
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
