"""PCA maps: of the products, with confidence ellipses, and of the assessors (Tucker-1)."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.means import adjusted_means
from olfgui.model.data.overview import check_comparable
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.panel.assessors import FEWEST_PRODUCTS
from olfgui.model.panel.cells import (
    AdditiveFit,
    Cells,
    cells_of,
    designs,
    divide,
    fit_additive,
    sum_by,
)
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.lazy import special
from olfgui.model.stats.pca import principal_components

COVERAGE = 0.95
RESAMPLES = 1000
FEWEST_RATERS = 4
_FOLDS = 10
_BATCH = 100


@dataclass(frozen=True, eq=False)
class ProductMap:
    products: tuple[str, ...]
    descriptors: tuple[str, ...]
    scores: Floats
    """Products × 2, in units of the scale."""
    loadings: Floats
    """Descriptors × 2."""
    explained: Floats
    seed: int
    ellipses: Floats | None = None
    """Products × 2 × 2: a matrix E for the points x about the score with xᵀE⁻¹x ≤ 1, or NaN."""
    notes: tuple[str, ...] = ()

    def outlines(self, points: int = 65) -> Floats:
        """Products × points × 2: each ellipse as a closed curve, all NaN where there is none."""
        outlines = np.full((len(self.products), points, 2), np.nan)
        if self.ellipses is not None:
            drawn = np.isfinite(self.ellipses).all(axis=(1, 2))
            squares, axes = np.linalg.eigh(self.ellipses[drawn])
            angles = np.linspace(0, 2 * np.pi, points)
            circle = np.column_stack([np.cos(angles), np.sin(angles)])
            stretched = circle * np.sqrt(np.maximum(squares, 0))[:, None]
            outlines[drawn] = self.scores[drawn, None] + stretched @ axes.mT
        return outlines


def product_map(ratings: Ratings, seed: int = 0, progress: Progress = silent) -> ProductMap:
    progress(0, "Mapping the products")
    profiles = adjusted_means(ratings)
    check_comparable(profiles.values)
    rated = np.isfinite(profiles.values).sum(axis=1) > 0
    if rated.sum() < 2:
        raise NotEnoughData("A product map needs at least 2 rated products and 1 descriptor.")
    components = principal_components(profiles.values, 2)
    if not components.explained.any():
        raise NotEnoughData("A product map needs products that differ on at least 1 descriptor.")
    notes = []
    if blanks := int(np.isnan(profiles.values[rated]).sum()):
        notes.append(f"Means that nobody rated ({blanks}) count as the descriptor's average.")
    if not rated.all():
        notes.append(f"Products that nobody rated ({(~rated).sum()}) are not on the map.")
    scores = np.where(rated[:, None], components.scores, np.nan)
    result = ProductMap(
        profiles.samples,
        profiles.descriptors,
        scores,
        components.loadings,
        components.explained,
        seed,
    )

    if ratings.assessors is None or len(ratings.assessors.levels) < FEWEST_RATERS:
        note = f"Ellipses need the separate ratings of at least {FEWEST_RATERS} assessors."
        return replace(result, notes=(*notes, note))
    cells = cells_of(ratings)
    # Each assessor counts once, whatever their replicates, as in the profiles.
    fit = fit_additive(cells, cells.rated, part_of(progress, 0.1, 0.3))
    if not fit.connected[cells.counts.any(axis=0)].all():
        note = (
            "Some products share no assessor with the rest, so their distances may come from the "
            "assessors, and there are no ellipses."
        )
        return replace(result, notes=(*notes, note))
    ellipses = _ellipses(cells, fit, profiles.values, result, part_of(progress, 0.3, 1))
    if np.isnan(ellipses[rated]).any():
        notes.append(
            f"A product has an ellipse only if at least {FEWEST_RATERS} assessors rated it beside "
            "another product."
        )
    return replace(result, ellipses=ellipses, notes=tuple(notes))


def _ellipses(
    cells: Cells, fit: AdditiveFit, profiles: Floats, result: ProductMap, progress: Progress
) -> Floats:
    random = np.random.default_rng(result.seed)
    count = len(cells.assessors.levels)
    folds = np.eye(min(_FOLDS, count))[random.permutation(count) % _FOLDS]
    on_map = np.zeros((len(profiles), count, 2))
    by_fold = np.zeros((folds.shape[1], *profiles.shape))
    for columns, design in designs(cells, cells.rated, part_of(progress, 0, 0.5)):
        for column in columns:
            # How far each assessor pulls each product's mean. A resampled panel is a weighted sum
            # of these pulls: exactly so for a balanced design, and to first order otherwise.
            residuals = cells.grid(fit.residuals[:, column])
            pulls, _ = design.solve(residuals, np.zeros((count, 1)))
            known = np.isfinite(profiles[:, column])
            if known.any():
                pulls[known] -= pulls[known].mean(axis=0)
            on_map += pulls[:, :, None] * result.loadings[column]
            by_fold[:, :, column] = (pulls @ folds).T

    covariance = np.zeros((len(profiles), 2, 2))
    for done in range(0, RESAMPLES, _BATCH):
        progress(0.5 + 0.4 * done / RESAMPLES, "Resampling the assessors")
        shifts = random.multinomial(count, np.full(count, 1 / count), _BATCH) @ on_map
        covariance += shifts.mT @ shifts / RESAMPLES

    # Hotelling's radius, as the covariance is itself estimated from few assessors.
    took_part = cells.rated.max(axis=1, keepdims=True)
    compared = sum_by(cells.assessors, took_part)[cells.assessors.codes] > 1
    raters = sum_by(cells.products, took_part * compared)[:, :, None]
    raters[raters < FEWEST_RATERS] = np.nan
    radius_squared = 2 * divide(raters, raters - 2) * special().fdtri(2, raters - 2, COVERAGE)

    progress(0.9, "Resampling the assessors")
    drift = _drift(profiles, by_fold, result.loadings)[:, :, None]
    return _enclosing_sum(radius_squared * covariance, drift @ drift.mT)


def _enclosing_sum(*ellipses: Floats) -> Floats:
    """The ellipses of least trace that hold every sum of one point from each of those given."""
    stacked = np.stack(ellipses)
    sizes = np.sqrt(np.trace(stacked, axis1=-2, axis2=-1))[..., None, None]
    return sizes.sum(axis=0) * divide(stacked, sizes, 0).sum(axis=0)


def _drift(profiles: Floats, pulls_by_fold: Floats, loadings: Floats) -> Floats:
    """How far products move outward because the axes were chosen to fit this panel's noise.

    Without it, identical products get ellipses that do not overlap. Each group of assessors is
    projected on axes found without it.
    """
    drift = np.zeros((len(profiles), 2))
    for pulls in pulls_by_fold:
        without = profiles - pulls * len(pulls_by_fold) / (len(pulls_by_fold) - 1)
        axes = principal_components(without, 2).loadings
        left, _, right = np.linalg.svd(axes.T @ loadings)
        drift -= pulls @ axes @ left @ right  # Turned to match the map.
    return drift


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
