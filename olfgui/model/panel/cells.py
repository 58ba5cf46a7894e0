"""Ratings summed up by cell, one product as rated by one assessor, and their additive fit.

Only cells that occur are kept, as a large study fills a small part of products × assessors.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress
from olfgui.model.stats.additive import AdditiveDesign, equal_patterns
from olfgui.model.stats.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Cells:
    products: Factor
    assessors: Factor
    descriptors: tuple[str, ...]
    counts: Floats
    """Cells × descriptors: how many ratings were given."""
    means: Floats
    """0 where the count is 0."""
    scatter: Floats
    """The sum of squares between replicates."""
    rounding: Floats
    """Per descriptor, the size up to which a sum of squares is only rounding noise."""

    @property
    def rated(self) -> Floats:
        return np.minimum(self.counts, 1)

    def grid(self, per_cell: Floats, blank: float = 0.0) -> Floats:
        """One row per cell, laid out as products × assessors."""
        shape = (len(self.products.levels), len(self.assessors.levels), *per_cell.shape[1:])
        grid = np.full(shape, blank)
        grid[self.products.codes, self.assessors.codes] = per_cell
        return grid

    def centered_by_assessor(self, per_cell: Floats, weights: Floats) -> Floats:
        """Differences from each assessor's weighted mean, and 0 where there is no weight."""
        means = mean_by(self.assessors, per_cell, weights)
        return np.where(weights > 0, per_cell - means[self.assessors.codes], 0.0)


def cells_of(ratings: Ratings) -> Cells:
    if ratings.assessors is None:
        raise NotEnoughData(
            "A panel check needs each assessor's own ratings, and this dataset has no assessors. "
            "Open a file with one row per assessor and product: at least 2 of each."
        )
    product_count, assessor_count = len(ratings.samples.levels), len(ratings.assessors.levels)
    if min(product_count, assessor_count) < 2 or not ratings.descriptors:
        raise NotEnoughData(
            "A panel check needs at least 2 products, 2 assessors and 1 descriptor. This dataset "
            f"has {product_count}, {assessor_count} and {len(ratings.descriptors)}."
        )
    pairs, cell_of_row = np.unique(
        ratings.samples.codes * assessor_count + ratings.assessors.codes, return_inverse=True
    )
    shape = (len(pairs), len(ratings.descriptors))
    counts, means, scatter = (np.zeros(shape, order="F") for _ in range(3))
    for column, values in enumerate(ratings.values.T):
        given = np.isfinite(values)
        cell, values = cell_of_row[given], values[given]
        counts[:, column] = np.bincount(cell, minlength=len(pairs))
        means[:, column] = divide(np.bincount(cell, values, len(pairs)), counts[:, column], 0)
        scatter[:, column] = np.bincount(cell, (values - means[cell, column]) ** 2, len(pairs))
    rounding = 1e-22 * (counts * means**2).sum(axis=0)
    return Cells(
        Factor(ratings.samples.levels, pairs // assessor_count),
        Factor(ratings.assessors.levels, pairs % assessor_count),
        ratings.descriptors,
        counts,
        means,
        np.where(scatter > rounding, scatter, 0.0),
        rounding,
    )


def sum_by(factor: Factor, per_cell: Floats) -> Floats:
    """Levels × columns."""
    sums = [np.bincount(factor.codes, column, len(factor.levels)) for column in per_cell.T]
    return np.column_stack(sums)


def mean_by(factor: Factor, per_cell: Floats, weights: Floats) -> Floats:
    """Levels × columns, NaN where a level has no weight."""
    return divide(sum_by(factor, weights * per_cell), sum_by(factor, weights))


def divide(above: ArrayLike, below: ArrayLike, otherwise: float = np.nan) -> Floats:
    """`above / below` where `below` is positive."""
    result = np.full(np.broadcast(above, below).shape, otherwise, dtype=float)
    return np.divide(above, below, out=result, where=np.greater(below, 0))


def designs(
    cells: Cells, weights: Floats, progress: Progress
) -> Iterator[tuple[list[int], AdditiveDesign]]:
    """Descriptors that have the same weights, with the design that they share."""
    products, assessors = cells.products, cells.assessors
    shape = (len(products.levels), len(assessors.levels))
    groups = equal_patterns(pattern.tobytes() for pattern in weights.T)
    for done, columns in enumerate(groups):
        progress(done / len(groups), "Comparing products and assessors")
        yield (
            columns,
            AdditiveDesign(products.codes, assessors.codes, weights[:, columns[0]], shape),
        )


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    levels: Floats
    """Assessors × descriptors: how much higher than the average assessor each one scores."""
    residuals: Floats
    """Cells × descriptors: the interaction. 0 where there is no rating."""
    connected: Bools
    """Per descriptor: whether shared assessors link every product to every other."""


def fit_additive(cells: Cells, weights: Floats, progress: Progress) -> AdditiveFit:
    totals = weights * cells.means
    products, assessors = sum_by(cells.products, totals), sum_by(cells.assessors, totals)
    ranks = np.zeros(len(cells.descriptors))
    for columns, design in designs(cells, weights, progress):
        products[:, columns], assessors[:, columns] = design.solve(
            products[:, columns], assessors[:, columns]
        )
        ranks[columns] = design.rank
    fitted = products[cells.products.codes] + assessors[cells.assessors.codes]
    took_part = sum_by(cells.assessors, cells.counts) > 0
    level_count = took_part.sum(axis=0) + (sum_by(cells.products, cells.counts) > 0).sum(axis=0)
    return AdditiveFit(
        assessors - divide((assessors * took_part).sum(axis=0), took_part.sum(axis=0), 0),
        (cells.means - fitted) * cells.rated,
        ranks == level_count - 1,
    )
