"""Maps of the products, with confidence ellipses and clusters, and of the assessors (Tucker-1)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from olfgui.model.data.means import adjusted_means
from olfgui.model.data.overview import check_comparable
from olfgui.model.data.ratings import TICKED_KINDS, Profiles, Ratings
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
MOST_CLUSTERS = 6
MOST_CLUSTERED = 2000
MapMethod = Literal["covariance", "standardized", "correspondence"]


@dataclass(frozen=True, eq=False)
class ProductMap:
    products: tuple[str, ...]
    descriptors: tuple[str, ...]
    scores: Floats
    """Products × 2: in units of the scale, of standard deviations, or of chi-square distance."""
    loadings: Floats
    """Descriptors × 2: their weights, or their places in a correspondence analysis."""
    explained: Floats
    seed: int
    method: MapMethod
    axes: tuple[int, int]
    """The components that are shown, counted from 0."""
    axis_count: int
    """How many components there are to choose from."""
    coordinates: Floats
    """Products × descriptors, in the space of which the map is a view."""
    references: tuple[str, ...]
    reference_scores: Floats
    """References × 2. They had no part in finding the axes."""
    ellipses: Floats | None = None
    """Products × 2 × 2: a matrix E for the points x about the score with xᵀE⁻¹x ≤ 1, or NaN."""
    notes: tuple[str, ...] = ()

    @property
    def axis_titles(self) -> list[str]:
        name = "Dimension " if self.method == "correspondence" else "PC"
        shares = zip(self.axes, self.explained, strict=True)
        return [f"{name}{axis + 1} ({share:.0%})" for axis, share in shares]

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


def product_map(
    ratings: Ratings,
    seed: int = 0,
    progress: Progress = silent,
    *,
    method: MapMethod = "covariance",
    axes: tuple[int, int] = (0, 1),
    references: Profiles | None = None,
) -> ProductMap:
    """The products' means on two `axes`, with `references` on the same descriptors placed too.

    Raises NotEnoughData unless two products differ.
    """
    progress(0, "Mapping the products")
    profiles = adjusted_means(ratings)
    check_comparable(profiles.values)
    rated = np.isfinite(profiles.values).sum(axis=1) > 0
    if rated.sum() < 2:
        raise NotEnoughData("A product map needs at least 2 rated products and 1 descriptor.")
    if method == "correspondence" and ratings.kind not in TICKED_KINDS:
        raise InputError("Correspondence analysis is for ticked words, and these are ratings.")
    count = len(profiles.samples)
    every = np.vstack([profiles.values, references.values]) if references else profiles.values
    if method == "correspondence":
        coordinates, weights, loadings, explained = _correspondence(every, count, max(axes) + 1)
    else:
        spreads = _spreads(profiles.values) if method == "standardized" else 1.0
        components = principal_components(profiles.values / spreads, max(axes) + 1)
        coordinates = np.nan_to_num(every / spreads - components.center)
        weights = loadings = components.loadings
        explained = components.explained
    if not explained.any():
        raise NotEnoughData("A product map needs products that differ on at least 1 descriptor.")
    notes = []
    if blanks := int(np.isnan(profiles.values[rated]).sum()):
        notes.append(f"Means that nobody rated ({blanks}) count as the descriptor's average.")
    if not rated.all():
        notes.append(f"Products that nobody rated ({(~rated).sum()}) are not on the map.")
    coordinates[~np.isfinite(every).any(axis=1)] = np.nan
    scores = coordinates @ weights[:, axes]
    if unticked := int((rated & np.isnan(scores[:count, 0])).sum()):
        notes.append(f"Products with no tick at all ({unticked}) are not on the map.")
    result = ProductMap(
        profiles.samples,
        profiles.descriptors,
        scores[:count],
        loadings[:, axes],
        explained[list(axes)],
        seed,
        method,
        axes,
        max(2, min(int(rated.sum()) - 1, len(profiles.descriptors))),
        coordinates[:count],
        references.samples if references else (),
        scores[count:],
    )
    if method == "correspondence":
        return replace(result, notes=tuple(notes))
    if method == "standardized":
        ratings = replace(ratings, values=ratings.values / spreads)
        profiles = replace(profiles, values=profiles.values / spreads)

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


def _spreads(means: Floats) -> Floats:
    """Each descriptor's standard deviation over the products, or 1 where they do not differ."""
    spreads = np.ma.masked_invalid(means).std(axis=0).filled(0)
    return np.where(spreads > 1e-9 * np.nanmax(np.abs(means)), spreads, 1)


def _correspondence(
    shares: Floats, products: int, count: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """The rows' coordinates, the axes in their space, the words' places, and the axes' shares.

    Only the first `products` rows shape the axes.
    """
    average = np.ma.masked_invalid(shares[:products]).mean(axis=0).filled(0)
    table = np.where(np.isnan(shares), average, shares) * (average > 0)
    table[np.isnan(shares).all(axis=1)] = 0
    totals = table.sum(axis=1, keepdims=True)
    masses = divide(table[:products].sum(axis=0), totals[:products].sum(), 0)
    coordinates = divide(divide(table, totals) - masses, np.sqrt(masses), 0)
    coordinates[totals[:, 0] == 0] = np.nan
    row_masses = divide(totals[:products], totals[:products].sum(), 0)
    weighted = np.nan_to_num(coordinates[:products]) * np.sqrt(row_masses)
    # With its mirror image the table has a mean of zero, so that centering changes nothing.
    components = principal_components(np.vstack([weighted, -weighted]).round(14), count)
    strengths = np.linalg.norm(weighted @ components.loadings, axis=0)
    places = divide(components.loadings * strengths, np.sqrt(masses)[:, None])
    return coordinates, components.loadings, places, components.explained


def product_clusters(result: ProductMap, count: int | None = None) -> list[list[str]]:
    """Ward's clusters on all axes, the largest first. With no `count`, those of best silhouette."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import silhouette_score

    rows = np.flatnonzero(np.isfinite(result.scores[:, 0]))
    if not 3 <= len(rows) <= MOST_CLUSTERED:
        raise NotEnoughData(f"Clusters need from 3 to {MOST_CLUSTERED:,} products.")
    points = result.coordinates[rows]
    tree = linkage(points, "ward")
    counts = [count] if count else range(2, min(MOST_CLUSTERS, len(rows) - 1) + 1)
    labels = max(
        (fcluster(tree, each, "maxclust") for each in counts),
        key=lambda own: silhouette_score(points, own) if 1 < own.max() < len(rows) else -1,
    )
    clusters = [[result.products[at] for at in rows[labels == each]] for each in np.unique(labels)]
    return sorted(clusters, key=len, reverse=True)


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
    drift = _drift(profiles, by_fold, result)[:, :, None]
    return _enclosing_sum(radius_squared * covariance, drift @ drift.mT)


def _enclosing_sum(*ellipses: Floats) -> Floats:
    """The ellipses of least trace that hold every sum of one point from each of those given."""
    stacked = np.stack(ellipses)
    sizes = np.sqrt(np.trace(stacked, axis1=-2, axis2=-1))[..., None, None]
    return sizes.sum(axis=0) * divide(stacked, sizes, 0).sum(axis=0)


def _drift(profiles: Floats, pulls_by_fold: Floats, result: ProductMap) -> Floats:
    """How far products move outward because the axes were chosen to fit this panel's noise.

    Without it, identical products get ellipses that do not overlap. Each group of assessors is
    projected on axes found without it.
    """
    drift = np.zeros((len(profiles), 2))
    for pulls in pulls_by_fold:
        without = profiles - pulls * len(pulls_by_fold) / (len(pulls_by_fold) - 1)
        axes = principal_components(without, max(result.axes) + 1).loadings[:, result.axes]
        left, _, right = np.linalg.svd(axes.T @ result.loadings)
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
    """Tucker-1 correlation loadings: a point for each assessor and descriptor."""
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
