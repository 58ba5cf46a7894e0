"""Each assessor's discrimination, agreement and repeatability, and who needs training on what.

People act on these findings, and a panel gives hundreds of chances to be wrong. So an assessor is
named only if the shortfall from the rest of the panel is both large and beyond chance, with all
those chances counted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from olfgui.model.panel.cells import AdditiveFit, Cells, divide, mean_by, sum_by
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.lazy import special
from olfgui.model.stats.scores import correlation_matrix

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
        special().fdtrc(product_df, replicate_df, f),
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


Fault = Literal["reversed", "flat", "undiscriminating", "disagrees", "erratic"]

SIGNIFICANCE = 0.05
FEWEST_ASSESSORS = 3  # Of two who disagree, nobody can say which is right.
# Good assessors differ. The tests ask whether one is worse than these allow.
_TOLERATED_SIGNAL = 0.7
_TOLERATED_VARIANCE = 2.0
# What counts as large, beside the typical assessor.
_LOW_AGREEMENT = 0.5
_HIGH_VARIANCE = 3.0
# Over all descriptors, as parts of the typical assessor's evidence of not guessing.
_GUESSING = 0.35
_SPREAD_OF_GOOD = 0.25
_SCREENING_LEVEL = 0.125
_FEWEST_EQUAL_RATINGS = 10  # Fewer may be equal by chance.
_SCREENING_ROUNDS = 4
_FEWEST_TO_SPARE_ONE, _MOST_SWAYED_BY_ONE = 5, 30


@dataclass(frozen=True)
class Finding:
    assessor: str
    fault: Fault
    descriptors: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Screening:
    """Each assessor over all descriptors together. The arrays have one value for each assessor."""

    agreement: Floats
    """Correlation with the reliable others, in which the clearer descriptors weigh more."""
    constant: Bools
    """Gave all products the same ratings."""
    unrelated: Bools
    """The ratings follow the panel's far less than is typical, and beyond chance."""

    @property
    def unreliable(self) -> Bools:
        return self.constant | self.unrelated


def screen_assessors(cells: Cells, fit: AdditiveFit) -> Screening:
    """Find those whose ratings say next to nothing, so that nobody is measured against them."""
    own = cells.centered_by_assessor(cells.means, cells.rated)
    varies = (sum_by(cells.assessors, own**2) > cells.rounding).any(axis=1)
    products = sum_by(cells.assessors, cells.rated)
    comparable = (products * (products > 1)).sum(axis=1) >= _FEWEST_EQUAL_RATINGS
    constant = ~varies & comparable & varies.any()
    unrelated = np.zeros_like(constant)
    for _ in range(_SCREENING_ROUNDS):
        before = unrelated
        agreement, unrelated = _overall_agreement(cells, fit, ~constant & ~before)
        unrelated &= ~constant
        if (unrelated == before).all():
            break
    reliable = ~constant & ~unrelated
    for spared in one_at_a_time(reliable):
        if unrelated.any():
            unrelated &= _overall_agreement(cells, fit, reliable & ~spared)[1]
    return Screening(agreement, constant, unrelated)


def one_at_a_time(panel: Bools) -> Iterator[Bools]:
    """Marks each of the `panel` in turn, for checking that a verdict hangs on no one colleague.

    Nobody if the panel is too small to spare one, or too large to be swayed by one.
    """
    if _FEWEST_TO_SPARE_ONE <= panel.sum() <= _MOST_SWAYED_BY_ONE:
        for row in np.flatnonzero(panel):
            yield np.arange(len(panel)) == row


def without_assessors(cells: Cells, left_out: Bools) -> Cells:
    """The same cells, as if these assessors had left all their ratings blank."""
    kept = ~left_out[cells.assessors.codes, None]
    return replace(
        cells, counts=cells.counts * kept, means=cells.means * kept, scatter=cells.scatter * kept
    )


def _overall_agreement(cells: Cells, fit: AdditiveFit, reliable: Bools) -> tuple[Floats, Bools]:
    """Each assessor's agreement with the `reliable` others, and who is too close to guessing."""
    panel = without_assessors(cells, ~reliable)
    rest = _rest_of_panel(panel, fit)
    shared = cells.rated * np.isfinite(rest)
    shared *= (sum_by(cells.assessors, shared) >= FEWEST_PRODUCTS)[cells.assessors.codes]
    own = cells.centered_by_assessor(cells.means, shared)
    rest = cells.centered_by_assessor(np.nan_to_num(rest), shared)

    def of_panel(per_cell: Floats) -> Floats:
        return (per_cell * shared * panel.rated).sum(axis=0)

    def of_each(per_cell: Floats) -> Floats:
        return sum_by(cells.assessors, per_cell.sum(axis=1, keepdims=True))[:, 0]

    # A descriptor counts in units of its noise, and by how much of the panel's mean is no noise.
    noise = np.sqrt(np.maximum(of_panel((own - rest) ** 2), 0.01 * of_panel(own**2)))
    own, rest = divide(own, noise, 0), divide(rest, noise, 0)
    raters = divide(panel.rated.sum(axis=0), (sum_by(cells.products, panel.rated) > 0).sum(axis=0))
    weights = np.clip(1 - divide(1.0, raters * of_panel(rest**2), 1), 0, 1)
    target = rest * weights
    products, fullest = of_each(own * target), of_each(rest * target)
    r = np.clip(divide(products, np.sqrt(of_each(own**2 * weights) * fullest), 0), -1, 1)
    r[fullest == 0] = np.nan
    judges = reliable & np.isfinite(r)
    if judges.sum() < FEWEST_ASSESSORS:
        return np.full_like(r, np.nan), np.zeros_like(reliable)

    # The t of each assessor's slope on the panel. Errors go together, as words for one impression.
    residuals = own - divide(products, fullest, 0)[cells.assessors.codes, None] * rest
    pooled = residuals[reliable[cells.assessors.codes]]
    covariance = pooled.T @ pooled
    covariance = divide(covariance, covariance.trace(), 0)
    df = np.maximum(sum_by(cells.assessors, shared).max(axis=1) - 1, 1)
    unit = np.sqrt(np.maximum(of_each(target @ covariance * target), 0))
    error = np.maximum(of_each(residuals**2), 0.01 * of_each(own**2)) / df
    t = divide(products, unit * np.sqrt(error), 0)
    signal = divide(fullest, unit, 0)  # Whoever was served like products has less to agree on.
    expected = _mean_of_others(divide(t, signal, 0), judges) * signal

    # Whoever repeats their own differences is not guessing, even if the panel sees others.
    repeated = _overall_discrimination(cells, weights + 0.2, correlation_matrix(pooled) ** 2)
    if (repeats := np.isfinite(repeated))[judges].any():
        typical = _mean_of_others(repeated, judges & repeats)
        t = np.where(repeats, (t + repeated) / np.sqrt(2), t)
        expected = np.where(repeats, (expected + typical) / np.sqrt(2), expected)

    shortfall = (expected - t) / np.maximum(1, _SPREAD_OF_GOOD * expected)
    # Half the degrees of freedom, as the typical assessor's t is itself an estimate.
    chance = special().stdtr(divide(df / 2, (covariance**2).sum(), 1), -shortfall)
    beyond_chance = chance * np.isfinite(r).sum() < _SCREENING_LEVEL
    return r, beyond_chance & (t < _GUESSING * expected) & (expected > 0) & np.isfinite(r)


def _mean_of_others(values: Floats, counted: Bools) -> Floats:
    """A median would jump when one assessor is left out, and verdicts would jump with it."""
    values = np.where(counted, values, 0)
    return divide(values.sum() - values, counted.sum() - counted, 0)


def _overall_discrimination(cells: Cells, weights: Floats, dependence: Floats) -> Floats:
    """Per assessor, a z for the share of variance that lies between products. 0 for guessing."""
    deviations = cells.centered_by_assessor(cells.means, cells.counts)
    between = sum_by(cells.assessors, cells.counts * deviations**2)
    total = between + sum_by(cells.assessors, cells.scatter)
    product_df = sum_by(cells.assessors, cells.rated) - 1
    total_df = sum_by(cells.assessors, cells.counts) - 1
    usable = (product_df > 0) & (total_df > product_df) & (total > cells.rounding)
    # By chance the share has a beta distribution.
    mean = np.where(usable, divide(product_df, total_df), 0.5)
    z = (divide(between, total, 0) - mean) / np.sqrt(mean * (1 - mean) / (total_df / 2 + 1))
    weights = weights * usable
    variance = np.maximum((weights @ dependence * weights).sum(axis=1), (weights**2).sum(axis=1))
    return divide((z * weights).sum(axis=1), np.sqrt(variance))


def find_faults(
    cells: Cells,
    fit: AdditiveFit,
    performance: Performance,
    screening: Screening,
    telling: Bools,
    ticks: bool,
) -> tuple[tuple[Finding, ...], Bools]:
    """The findings on the `telling` descriptors, and which assessors' agreement could be judged.

    With `ticks`, one word says too little about an assessor, so only all words together count.
    """
    residual = correlation_matrix(fit.residuals)
    profiles = np.nan_to_num(mean_by(cells.products, cells.means, cells.rated))

    r = np.where(performance.flat, 0.0, performance.agreement)
    r[:, ~telling | (np.isfinite(r).sum(axis=0) < FEWEST_ASSESSORS)] = np.nan
    df = np.where(np.isfinite(r), performance.shared_products - 2, np.nan)
    t = r * np.sqrt(df / np.maximum(1 - r**2, 0.01))
    shortfall = _LOW_AGREEMENT * np.maximum(median_assessor(r), 0) - r
    disagrees = _beyond_chance(
        _chance_of_agreeing_less(t, df, performance.consensus_spread),
        shortfall,
        residual * correlation_matrix(profiles),
        singly=not ticks,
    )
    disagrees |= screening.unrelated[:, None] & (shortfall > 0)

    ratio, chance = _replicate_variance_beside_the_rest(cells, telling)
    erratic = _beyond_chance(chance, ratio - _HIGH_VARIANCE, residual**2, singly=not ticks)

    backwards = disagrees & (special().stdtr(df, t) < SIGNIFICANCE / 2)
    constant = screening.constant[:, None] & (sum_by(cells.assessors, cells.rated) > 1)
    flat = disagrees & performance.flat | constant
    vague = disagrees & ~backwards & ~flat & (performance.discrimination_p >= SIGNIFICANCE)
    marks: dict[Fault, Bools] = {
        "reversed": backwards,
        "flat": flat,
        "undiscriminating": vague,
        "disagrees": disagrees & ~backwards & ~flat & ~vague,
        "erratic": erratic,
    }
    findings = tuple(
        Finding(name, fault, tuple(cells.descriptors[at] for at in np.flatnonzero(marked[row])))
        for row, name in enumerate(cells.assessors.levels)
        for fault, marked in marks.items()
        if marked[row].any()
    )
    return findings, np.asarray(np.isfinite(r).any(axis=1))


def median_assessor(values: Floats) -> Floats:
    """The median assessor, whom a few poor ones do not move."""
    return np.ma.median(np.ma.masked_invalid(values), axis=0).filled(np.nan)


def _chance_of_agreeing_less(t: Floats, df: Floats, consensus_spread: Floats) -> Floats:
    """The t of a slope on the consensus is noncentral, by the assessor's signal-to-noise ratio.

    Unlike the slope itself, it does not depend on how much of the scale an assessor uses.
    """
    # With few products, t overstates the ratio, and a few assessors' median is itself uncertain.
    ratios = divide(t, consensus_spread) * np.sqrt(special().chdtri(df, 0.5) / df)
    doubt = 1 + divide(1.0, np.sqrt(np.nansum(df, axis=0)))
    typical = np.maximum(median_assessor(ratios), 0) / doubt
    expected = _TOLERATED_SIGNAL * typical * consensus_spread
    chance = special().nctdtr(df, expected, t)
    far_tail = np.isnan(chance) & np.isfinite(t)  # Where SciPy gives up.
    return np.where(far_tail, t > expected, chance)


def _replicate_variance_beside_the_rest(cells: Cells, telling: Bools) -> tuple[Floats, Floats]:
    # "Absent" twice is easy to repeat, and would make whoever does smell something look erratic.
    lowest = cells.means.min(axis=0, where=cells.counts > 0, initial=np.inf)
    present = (cells.means > lowest) | (cells.scatter > 0)
    df = sum_by(cells.assessors, (cells.counts - cells.rated) * present)
    squares = sum_by(cells.assessors, cells.scatter)
    variance = divide(squares, df)
    rest_df = df.sum(axis=0) - df
    ratio = divide(variance, divide(squares.sum(axis=0) - squares, rest_df))
    ratio[:, ~telling | ((df > 0).sum(axis=0) < FEWEST_ASSESSORS)] = np.nan
    return ratio, special().fdtrc(df, rest_df, ratio / _TOLERATED_VARIANCE)


def _beyond_chance(chance: Floats, shortfall: Floats, dependence: Floats, singly: bool) -> Bools:
    """Positive shortfalls that stand out on one descriptor, or over all of an assessor's.

    `dependence` is the correlation between the descriptors' tests. Five words for one impression
    must not count as five pieces of evidence.
    """
    tested = np.isfinite(chance)
    level = SIGNIFICANCE / 2
    alone = singly & (chance * tested.sum() < level)

    # Stouffer's sum. The limit keeps one descriptor from speaking for all the others.
    z = np.where(tested, np.clip(special().ndtri(chance), -4, 4), 0.0)
    variance = np.maximum((tested @ dependence * tested).sum(axis=1), tested.sum(axis=1))
    overall = (
        special().ndtr(divide(z.sum(axis=1), np.sqrt(variance))) * tested.any(axis=1).sum() < level
    )
    overall &= np.where(tested, shortfall, 0).sum(axis=1) > 0
    return (shortfall > 0) & (alone | overall[:, None])
