"""Each assessor's discrimination, agreement and repeatability."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from olfgui.model.panel.additive import AdditiveFit
from olfgui.model.panel.cells import Cells, divide, sum_by
from olfgui.model.stats.arrays import Bools, Floats

FEWEST_PRODUCTS = 3  # Any two points correlate perfectly.


@dataclass(frozen=True, eq=False)
class Performance:
    """Each array is assessors × descriptors, with NaN for what cannot be judged."""

    discrimination_f: Floats
    """F of the assessor's own one-way ANOVA. NaN, with a p of 0, if every replicate is the same."""
    discrimination_p: Floats
    """Low is good. 1 for an assessor who gave every product the same rating."""
    agreement: Floats
    """Correlation with the rest of the panel, over products. High is good."""
    repeatability: Floats
    """Standard deviation between replicates, in units of the scale. Low is good."""
    flat: Bools
    """Gave every product the same rating, where the rest of the panel did not."""
    replicate_df: Floats
    shared_products: Floats
    """How many products `agreement` is taken over."""
    consensus_spread: Floats
    """The root of the sum of squares of the rest of the panel's means, over those products."""

    @property
    def pooled_repeatability(self) -> float:
        """Over all assessors and descriptors. 0 without replicates."""
        squares = np.nansum(self.repeatability**2 * self.replicate_df)
        return float(np.sqrt(divide(squares, self.replicate_df.sum(), 0)))


def assess(cells: Cells, fit: AdditiveFit) -> Performance:
    def per_assessor(squares: Floats) -> Floats:
        sums = sum_by(cells.assessors, squares)
        return np.where(sums > cells.rounding, sums, 0.0)

    product_df = sum_by(cells.assessors, cells.rated) - 1
    replicate_df = sum_by(cells.assessors, cells.counts - cells.rated)
    error = divide(per_assessor(cells.scatter), replicate_df)
    deviations = cells.centered_by_assessor(cells.means, cells.counts)
    between = divide(per_assessor(cells.counts * deviations**2), product_df)
    f = divide(between, error)
    p = np.select(
        [(error == 0) & (between > 0), (error == 0) & (between == 0)],
        [0.0, 1.0],
        fdtrc(product_df, replicate_df, f),
    )

    rest = _rest_of_panel(cells, fit)
    shared = cells.rated * np.isfinite(rest)
    own = cells.centered_by_assessor(cells.means, shared)
    rest = cells.centered_by_assessor(np.nan_to_num(rest), shared)
    shared_products = sum_by(cells.assessors, shared)
    own_spread, spread = np.sqrt(per_assessor(own**2)), np.sqrt(per_assessor(rest**2))
    spread[shared_products < FEWEST_PRODUCTS] = np.nan
    agreement = np.clip(divide(sum_by(cells.assessors, own * rest), own_spread * spread), -1, 1)
    flat = (own_spread == 0) & (spread > 0)
    return Performance(f, p, agreement, np.sqrt(error), flat, replicate_df, shared_products, spread)


def _rest_of_panel(cells: Cells, fit: AdditiveFit) -> Floats:
    """Per cell, the mean that the other assessors gave its product, freed of their levels."""
    leveled = (cells.means - fit.levels[cells.assessors.codes]) * cells.rated
    totals = sum_by(cells.products, leveled)[cells.products.codes]
    raters = sum_by(cells.products, cells.rated)[cells.products.codes]
    return divide(totals - leveled, raters - cells.rated)
