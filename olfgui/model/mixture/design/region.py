"""The amounts that the constraints allow. In grams, every constraint but the count is linear."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from olfgui.model.mixture.design.problem import Constraints
from olfgui.model.mixture.design.quadratic import quadratic_step
from olfgui.model.stats.arrays import Floats, Ints

ROUNDING = 1e-12
MARGIN = 1e-9
"""A step aims this far inside a limit, so that rounding does not carry it over."""


@dataclass(frozen=True, eq=False)
class Region:
    lowest: Floats
    highest: Floats
    """The most of each material, by its bound and stock and by any limit that it alone reaches."""
    loads: sparse.csc_array
    """Limits and cost × materials, scaled so that `loads @ amounts ≤ 1`."""
    most: int

    @cached_property
    def required(self) -> Ints:
        return np.flatnonzero(self.lowest > 0)

    def part(self, rows: Ints) -> Part:
        # Indexing a sparse array takes longer than solving a small problem.
        starts, ends = self.loads.indptr[rows], self.loads.indptr[rows + 1]
        entries = np.concatenate([np.arange(*span) for span in zip(starts, ends, strict=True)])
        limits, places = np.unique(self.loads.indices[entries], return_inverse=True)
        loads = np.zeros((len(limits), len(rows)))
        loads[places, np.repeat(np.arange(len(rows)), ends - starts)] = self.loads.data[entries]
        return Part(self.lowest[rows], self.highest[rows], loads, limits)


@dataclass(frozen=True, eq=False)
class Part:
    """The region for a few materials."""

    lowest: Floats
    highest: Floats
    loads: Floats
    limits: Ints
    """The rows of the region's `loads` that these materials bear on."""

    def holds(self, amounts: Floats) -> bool:
        return bool(
            abs(amounts.sum() - 1) <= ROUNDING
            and (amounts >= self.lowest).all()
            and (amounts <= self.highest).all()
            and (self.loads @ amounts <= 1 + ROUNDING).all()
        )

    def nearest(self, guess: Floats) -> Floats | None:
        """Allowed amounts, changed from the guess in proportion. What is 0 in it stays 0."""
        amounts = np.clip(guess, self.lowest, self.highest)
        free = (amounts > 0) & (self.lowest < self.highest)
        if self.holds(amounts):
            return amounts
        if not free.any():
            return None
        scaled = amounts.copy()
        scaled[free] *= (1 - amounts[~free].sum()) / amounts[free].sum()
        if self.holds(scaled):
            return scaled
        # Locks can leave no room for a margin. A second pass without one also mends rounding.
        for margin in (MARGIN, 0.0, 0.0):
            now = np.maximum(amounts[free], ROUNDING * guess[free])
            scale = np.sqrt(np.maximum(now, 1e-30))
            unit = np.eye(len(now))
            step = quadratic_step(
                unit,
                np.zeros(len(now)),
                np.vstack([self.loads[:, free] * scale, unit, -unit]),
                np.concatenate(
                    [
                        1 - margin - self.loads @ amounts,
                        (self.highest[free] - now) / scale,
                        (now - self.lowest[free]) / scale,
                    ]
                ),
                scale,
                1 - amounts.sum(),
            )
            if step is not None:
                moved = now + scale * step.move
                amounts[free] = np.where(moved > 1e-10 * now, moved, 0.0)
                amounts = np.clip(amounts, self.lowest, self.highest)
                if self.holds(amounts):
                    return amounts
        return None


def region_of(constraints: Constraints, count: int) -> Region:
    lowest = np.zeros(count) if constraints.lowest is None else np.fmax(constraints.lowest, 0)
    highest = np.ones(count)
    for bound in (constraints.highest, constraints.stock):
        if bound is not None:
            highest = np.fmin(highest, np.maximum(bound, 0))
    contents, allowed = [sparse.csr_array((0, count))], [np.zeros(0)]
    if constraints.limits is not None:
        known = np.flatnonzero(np.isfinite(constraints.limits.highest))
        contents.append(sparse.csr_array(constraints.limits.content)[known])
        allowed.append(constraints.limits.highest[known])
    if constraints.most_cost is not None:
        prices = np.full(count, np.nan) if constraints.prices is None else constraints.prices
        highest[np.isnan(prices)] = 0
        contents.append(sparse.csr_array(np.nan_to_num(prices)[None]))
        allowed.append(np.array([constraints.most_cost]))
    content, most = sparse.vstack(contents, format="coo"), np.maximum(np.concatenate(allowed), 0)
    content.eliminate_zeros()
    alone = np.ones(count)
    np.minimum.at(alone, content.col, most[content.row] / content.data)
    # A material that is locked exactly at its limit must not fail by rounding.
    alone = np.where(lowest <= alone * (1 + ROUNDING), np.maximum(alone, lowest), alone)
    loads = sparse.diags_array(1 / np.where(most > 0, most, np.inf)) @ content
    limit = count if constraints.most_materials is None else constraints.most_materials
    return Region(lowest, np.minimum(highest, alone), sparse.csc_array(loads), limit)
