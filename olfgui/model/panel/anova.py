"""Whether the products differ: two-way ANOVA with random assessors, and Cochran's Q for ticks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from olfgui.model.data.ratings import Factor
from olfgui.model.panel.cells import AdditiveFit, Cells, designs, divide, mean_by, sum_by
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.lazy import special


@dataclass(frozen=True, eq=False)
class Effect:
    """One line of the ANOVA table. Each array has one value per descriptor."""

    sum_of_squares: Floats
    df: Floats
    f: Floats
    p: Floats


@dataclass(frozen=True, eq=False)
class Anova:
    product: Effect
    """Tested against the interaction, as is `assessor`."""
    assessor: Effect
    interaction: Effect
    """Tested against the replicates, so F and p are NaN without them."""
    error_sum_of_squares: Floats
    error_df: Floats
    filled: Bools
    """True where no cell is empty: sums of squares are of type III there, and else of type II."""
    reasons: tuple[str, ...]
    """Per descriptor, why the product has no F, or ""."""
    interaction_reasons: tuple[str, ...]


def two_way_anova(cells: Cells, fit: AdditiveFit) -> Anova:
    products, assessors = (
        (sum_by(factor, cells.counts) > 0).sum(axis=0)
        for factor in (cells.products, cells.assessors)
    )
    cell_count = cells.rated.sum(axis=0)
    filled = cell_count == products * assessors

    def beyond_rounding(sum_of_squares: Floats) -> Floats:
        return np.where(sum_of_squares > cells.rounding, sum_of_squares, 0.0)

    def main_effect(tested: Factor, other: Factor) -> Floats:
        return beyond_rounding(np.where(filled, _type_3(cells, tested), _type_2(cells, fit, other)))

    product = main_effect(cells.products, cells.assessors)
    assessor = main_effect(cells.assessors, cells.products)
    interaction = beyond_rounding((cells.counts * fit.residuals**2).sum(axis=0))
    interaction_df = cell_count - products - assessors + 1
    error, error_df = cells.scatter.sum(axis=0), cells.counts.sum(axis=0) - cell_count

    no_design = first_reason(
        (cell_count == 0, "Nobody rated it."),
        (products < 2, "It was rated for one product only."),
        (assessors < 2, "Only one assessor rated it."),
        (~fit.connected, "Some products share no assessor with the rest."),
        (interaction_df < 1, "Too few assessors rated the same products."),
    )
    usable = np.array([not reason for reason in no_design])
    no_spread = first_reason(
        (product + assessor + interaction + error == 0, "Every rating is the same."),
        (product + interaction == 0, "No assessor's ratings differ between products."),
        (interaction == 0, "The assessors agree exactly, which leaves nothing to test against."),
    )
    no_error = first_reason(
        (error_df == 0, "The interaction cannot be tested without replicates."),
        (error == 0, "The interaction cannot be tested, as all replicates are identical."),
    )

    def effect(squares: Floats, df: ArrayLike, against: Floats, against_df: Floats) -> Effect:
        squares, df = np.where(usable, squares, np.nan), np.where(usable, df, np.nan)
        f = divide(squares / df, divide(against, against_df))
        return Effect(squares, df, f, special().fdtrc(df, against_df, f))

    return Anova(
        effect(product, products - 1, interaction, interaction_df),
        effect(assessor, assessors - 1, interaction, interaction_df),
        effect(interaction, interaction_df, error, error_df),
        error,
        error_df,
        filled,
        tuple(first or second for first, second in zip(no_design, no_spread, strict=True)),
        tuple(first or second for first, second in zip(no_design, no_error, strict=True)),
    )


def first_reason(*cases: tuple[Bools, str]) -> tuple[str, ...]:
    """Per descriptor, the text of the first case that holds, or ""."""
    holds, texts = zip(*cases, strict=True)
    return tuple(np.select(holds, texts, "").tolist())


def _type_3(cells: Cells, tested: Factor) -> Floats:
    """Yates's weighted squares of means: every cell counts alike, whatever its replicates."""
    means = np.nan_to_num(mean_by(tested, cells.means, cells.rated))
    variances = sum_by(tested, divide(1.0, cells.counts, 0))
    weights = divide(sum_by(tested, cells.rated) ** 2, variances, 0)
    center = divide((weights * means).sum(axis=0), weights.sum(axis=0))
    return (weights * (means - center) ** 2).sum(axis=0)


def _type_2(cells: Cells, fit: AdditiveFit, other: Factor) -> Floats:
    """What the additive fit explains beyond the `other` factor alone."""
    alone = np.nan_to_num(mean_by(other, cells.means, cells.counts))[other.codes]
    return (cells.counts * (cells.means - fit.residuals - alone) ** 2).sum(axis=0)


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
    return Cochran(q, df, special().chdtrc(df, q), reasons)
