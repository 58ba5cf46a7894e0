"""Tucker-1: one PCA of the products over every assessor's every descriptor."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.panel.cells import cells_of, divide, sum_by
from olfgui.model.panel.performance import FEWEST_PRODUCTS
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import principal_components

MOST_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class Tucker1:
    products: tuple[str, ...]
    assessors: tuple[str, ...]
    descriptors: tuple[str, ...]
    scores: Floats
    """Products × 2."""
    correlations: Floats
    """Assessors × descriptors × 2, within the unit circle. NaN for ratings that do not vary.

    Assessors who agree on a descriptor lie together, and those with little noise near the circle.
    """
    explained: Floats


def tucker1(ratings: Ratings) -> Tucker1:
    cells = cells_of(ratings)
    products, assessors = cells.products.levels, cells.assessors.levels
    if len(products) < FEWEST_PRODUCTS:
        raise NotEnoughData(f"A Tucker-1 plot needs at least {FEWEST_PRODUCTS} products.")
    if len(products) * len(assessors) * len(cells.descriptors) > MOST_VALUES:
        raise InputError(
            f"A Tucker-1 plot is limited to {MOST_VALUES:,} products × assessors × descriptors. "
            "Exclude some to see it."
        )
    centered = cells.centered_by_assessor(cells.means, cells.rated)
    components = principal_components(cells.grid(centered).reshape(len(products), -1), 2)

    def dot(first: Floats, second: Floats) -> Floats:
        return sum_by(cells.assessors, first * second)

    squares = dot(centered, centered)
    varies = (squares > cells.rounding) & (dot(cells.rated, cells.rated) >= FEWEST_PRODUCTS)
    correlations, previous = [], np.zeros_like(centered)
    for scores in components.scores.T:
        axis = cells.centered_by_assessor(scores[cells.products.codes, None], cells.rated)
        # The axes are at right angles over all products, but not over one assessor's.
        axis -= previous * dot(axis, previous)[cells.assessors.codes]
        length = np.sqrt(dot(axis, axis))
        length[length < 1e-9 * np.linalg.norm(scores)] = 0
        previous = divide(axis, length[cells.assessors.codes], 0)
        correlations.append(divide(dot(centered, previous), np.sqrt(squares) * varies))
    return Tucker1(
        products,
        assessors,
        cells.descriptors,
        components.scores,
        np.stack(correlations, axis=-1),
        components.explained,
    )
