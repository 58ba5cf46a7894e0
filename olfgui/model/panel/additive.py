"""Each descriptor's ratings split into product, assessor and their interaction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olfgui.model.panel.cells import Cells, divide, sum_by
from olfgui.model.progress import Progress
from olfgui.model.stats.additive import Design, alike
from olfgui.model.stats.arrays import Bools, Floats


def designs(
    cells: Cells, weights: Floats, progress: Progress
) -> Iterator[tuple[list[int], Design]]:
    """Descriptors that have the same weights, with the design that they share."""
    products, assessors = cells.products, cells.assessors
    shape = (len(products.levels), len(assessors.levels))
    groups = alike(pattern.tobytes() for pattern in weights.T)
    for done, columns in enumerate(groups):
        progress(done / len(groups), "Comparing products and assessors")
        yield columns, Design(products.codes, assessors.codes, weights[:, columns[0]], shape)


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
