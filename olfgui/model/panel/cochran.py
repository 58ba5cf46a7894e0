"""Cochran's Q: whether a word is checked more often for some products than for others."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from olfgui.model.panel.additive import AdditiveFit, designs
from olfgui.model.panel.anova import first_reason
from olfgui.model.panel.cells import Cells, divide, sum_by
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Cochran:
    q: Floats
    df: Floats
    p: Floats
    reasons: tuple[str, ...]
    """Per descriptor, why there is no Q, or ""."""


def cochran_q(cells: Cells, fit: AdditiveFit, progress: Progress) -> Cochran:
    """Q in its Mantel-Haenszel form, which allows blanks and is Cochran's where there are none.

    Replicates are averaged first: an assessor who answers twice is still one assessor.
    """
    deviations = cells.centered_by_assessor(cells.means, cells.rated)
    squares = sum_by(cells.assessors, deviations**2)
    squares[squares <= cells.rounding] = 0
    variances = divide(squares, sum_by(cells.assessors, cells.rated) - 1, 0)
    excess = sum_by(cells.products, deviations)

    # With each assessor's answers shuffled, the covariance of the products' totals is the matrix
    # of the normal equations under these weights.
    weights = cells.rated * variances[cells.assessors.codes]
    informative = np.count_nonzero(variances, axis=0)
    q, df = np.zeros((2, len(cells.descriptors)))
    for columns, design in designs(cells, weights, progress):
        effects, _ = design.solve(excess[:, columns], np.zeros_like(variances[:, columns]))
        q[columns] = np.maximum((excess[:, columns] * effects).sum(axis=0), 0)
        df[columns] = design.rank - informative[columns]

    reasons = first_reason(
        (cells.means.sum(axis=0) == 0, "Nobody checked it."),
        (~fit.connected, "Some products share no assessor with the rest."),
        (informative == 0, "No assessor checked it for some products and not for others."),
    )
    untestable = [bool(reason) for reason in reasons]
    q[untestable] = df[untestable] = np.nan
    return Cochran(q, df, chdtrc(df, q), reasons)
