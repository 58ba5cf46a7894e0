"""The least-squares fit of rating = product + assessor, for any pattern of blanks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olfgui.model.panel.cells import Cells, divide, sum_by
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Bools, Floats


class Design:
    """The normal equations for one products × assessors table of weights.

    The factor with more levels is eliminated, which leaves a system the size of the other: 10 × 10
    for 1,000 consumers and 10 products.
    """

    def __init__(self, weights: Floats) -> None:
        self._turned = weights.shape[0] < weights.shape[1]
        self._weights = weights.T if self._turned else weights
        self._reciprocals = divide(1.0, self._weights.sum(axis=1, keepdims=True), 0)
        totals = self._weights.sum(axis=0)
        reduced = np.diag(totals) - self._weights.T @ (self._reciprocals * self._weights)
        strengths, directions = np.linalg.eigh(reduced)
        estimable = strengths > 1e-10 * totals.max()
        self._inverse = directions * divide(1.0, strengths * estimable, 0) @ directions.T
        self.rank = int(estimable.sum() + np.count_nonzero(self._reciprocals))
        """How many effects can be estimated."""

    def solve(self, by_product: Floats, by_assessor: Floats) -> tuple[Floats, Floats]:
        """Product and assessor effects, from columns of weighted totals.

        Only their sums are determined: a constant may be moved from one to the other.
        """
        many, few = (by_assessor, by_product) if self._turned else (by_product, by_assessor)
        few = self._inverse @ (few - self._weights.T @ (self._reciprocals * many))
        many = self._reciprocals * (many - self._weights @ few)
        return (few, many) if self._turned else (many, few)


def designs(
    cells: Cells, weights: Floats, progress: Progress
) -> Iterator[tuple[list[int], Design]]:
    """Descriptors that have the same weights, with the design that they share."""
    alike: dict[bytes, list[int]] = {}
    for column, pattern in enumerate(weights.T):
        alike.setdefault(pattern.tobytes(), []).append(column)
    for done, columns in enumerate(alike.values()):
        progress(done / len(alike), "Comparing products and assessors")
        yield columns, Design(cells.grid(weights[:, columns[0]]))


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
