"""Formulas of chosen sets of materials. There is one formula for each aim."""

from dataclasses import dataclass, field

import numpy as np

from olfgui.model.mixture.design.aim import Aim
from olfgui.model.mixture.design.offers import Pool
from olfgui.model.mixture.design.region import Region
from olfgui.model.mixture.design.settle import Fit, settle
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import largest

WORKING_SET = 400

Fits = tuple[Fit, ...]


def members(fits: Fits) -> Ints:
    return np.unique(np.concatenate([fit.rows for fit in fits]))


def loss(fits: Fits) -> float:
    return sum(fit.smell.loss for fit in fits)


@dataclass(eq=False)
class Trials:
    aims: tuple[Aim, ...]
    region: Region
    progress: Progress
    toll: float = 1e-10
    """What a material must gain to earn its place, unless it is in the original."""
    tried: dict[bytes, Fits | None] = field(default_factory=dict)
    promising: set[int] = field(default_factory=set)

    def _pool(self, rows: Ints) -> Pool:
        return Pool(self.aims[0], self.region, rows)

    def _report(self) -> None:
        self.progress(len(self.tried) / (len(self.tried) + 50), "Choosing materials")

    def _widened(self, aim: Aim, fit: Fit, everything: Pool) -> Fit:
        """Grow the formula on a working set, which a look at every material renews."""
        if len(everything.rows) <= WORKING_SET:
            return self._grown(aim, fit, everything)
        for _ in range(12):
            if self._is_ample(fit):
                break
            best = largest(everything.offers(aim, fit)[0], WORKING_SET)
            wider = self._grown(aim, fit, self._pool(np.union1d(best, fit.rows)))
            self.promising.update(best[:60].tolist())
            fit, gained = wider, fit.smell.loss - wider.smell.loss
            if gained <= 1e-3 * fit.smell.loss:
                break
        return fit

    def _is_ample(self, fit: Fit) -> bool:
        """Whether it has so many materials that more would only be dropped again."""
        return len(fit.rows) > 4 * self.region.most + 8

    def started(self, formula: Floats) -> Fits | None:
        if not len(rows := np.flatnonzero(formula)):
            return None
        fits = [settle(aim, self.region, rows, formula[rows]) for aim in self.aims]
        return None if None in fits else tuple(fit for fit in fits if fit)

    def _grown(self, aim: Aim, fit: Fit, pool: Pool) -> Fit:
        """Add materials of the pool, several at a time, for as long as any gains."""
        for _ in range(30):
            if self._is_ample(fit):
                break
            self._report()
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
        rows = np.unique(rows)
        key = rows.tobytes()
        if key not in self.tried:
            self._report()
            pool, found = self._pool(rows), []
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
            slopes = aim.slopes(fit.rows, fit.amounts, fit.smell) / aim.materials.exponent
            ridge = 1e-4 * (fit.smell.shares**2 + fit.amounts**2) + 1e-20
            curvature = slopes.T @ slopes + np.outer(fit.amounts, fit.amounts) * 1e-3
            missed[fit.rows] += 1 / np.diag(np.linalg.inv(curvature + np.diag(ridge)))
        rows = np.setdiff1d(members(fits), self.region.required)
        return rows[np.argsort(missed[rows], kind="stable")]

    def _without(self, fits: Fits, dropped: Ints) -> Fits | None:
        rows = np.setdiff1d(members(fits), dropped)
        return self._within(fits, rows) if len(rows) else None
