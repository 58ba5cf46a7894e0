"""Telling a real link from the best of many chance ones.

Among 20 descriptors of 8 products, some pair of pure noise usually correlates above 0.85. So a
descriptor's link to the others is compared with the strongest link in tables whose products were
shuffled.
"""

from dataclasses import dataclass
from math import atanh, ceil
from statistics import NormalDist

import numpy as np

from olfgui.model.popd.predictor import NEGATIVE_PRIOR
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import unit_columns

CHANCE_LIMIT = 0.025
MOST_PRODUCTS = 1000
SIGNAL_TO_NOISE = np.array([1.0, 10.0, 100.0])
CELLS_PER_BATCH = 200_000


@dataclass(frozen=True, eq=False)
class DescriptorLinks:
    chance: Floats
    """Per descriptor, the chance that noise gives some descriptor a link as strong."""
    _unit: Floats
    _least_evidence: float

    def proven(self, kept: Bools) -> Bools:
        """Whose link is beyond chance, and still is when only `kept` descriptors count."""
        as_given = np.arange(len(self._unit))[None]
        evidence = _BayesFactors(self._unit, kept).of(as_given)[0]
        return (self.chance <= CHANCE_LIMIT) & (evidence >= self._least_evidence)


def links_against_chance(
    values: Floats, groups: Ints, seed: int, progress: Progress = silent
) -> DescriptorLinks:
    """The chances are Westfall and Young's step-down p-values."""
    rng = np.random.default_rng([seed, 2])
    # Rows of one product are one piece of evidence.
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    means = sums / np.bincount(groups)[:, None]
    unit = unit_columns(rng.permutation(means)[:MOST_PRODUCTS])
    products, descriptors = unit.shape
    evidence = _BayesFactors(unit, np.ones(descriptors, dtype=bool))
    observed = evidence.of(np.arange(products)[None])[0]

    shuffles = 1000 if products <= 40 and descriptors <= 200 else 200
    orders = rng.permuted(np.tile(np.arange(products), (shuffles, 1)), axis=1)
    size = max(1, CELLS_PER_BATCH // (descriptors * max(unit.shape)))
    shuffled = []
    batches = (orders[start : start + size] for start in range(0, shuffles, size))
    for batch in in_parallel(evidence.of, batches):
        shuffled.append(batch)
        progress(len(shuffled) * size / (shuffles + size), "Comparing with chance")

    weakest_first = np.argsort(observed, kind="stable")
    running_maxima = np.maximum.accumulate(np.concatenate(shuffled)[:, weakest_first], axis=1)
    as_strong = (running_maxima >= observed[weakest_first] - 1e-6).sum(axis=0)
    chances = np.empty(descriptors)
    chances[weakest_first] = np.maximum.accumulate((1 + as_strong[::-1]) / (1 + shuffles))[::-1]
    weakest_proven = min(int((chances > CHANCE_LIMIT).sum()), descriptors - 1)
    least = np.quantile(running_maxima[:, weakest_proven], 1 - CHANCE_LIMIT, method="lower")
    return DescriptorLinks(chances, unit, float(least))


def products_needed(r: float, descriptors: int) -> int:
    """The products it takes to tell a correlation of `r` from chance, four times in five."""
    z = NormalDist().inv_cdf(1 - CHANCE_LIMIT / (descriptors * (descriptors - 1)))
    return ceil(((z + NormalDist().inv_cdf(0.8)) / atanh(min(max(r, 0.1), 0.999))) ** 2 + 3)


class _BayesFactors:
    """A log Bayes factor that a column follows from the others: from one, or from all together."""

    def __init__(self, unit: Floats, kept: Bools) -> None:
        self._unit, self._predictors = unit, unit * kept
        products, descriptors = unit.shape
        self._axes, lengths, _ = np.linalg.svd(self._predictors, full_matrices=False)
        self._gains = SIGNAL_TO_NOISE[:, None] * products / descriptors
        boosted = self._gains * lengths**2
        self._explained = boosted / (1 + boosted)
        own = self._axes.T @ self._predictors
        # One decomposition serves all columns: each is taken out of it by Sherman and Morrison.
        self._own_left = (1 - self._explained)[:, :, None] * own
        self._without_own = (1 - self._gains * (self._own_left * own).sum(axis=1)).clip(1e-12)
        self._complexity = np.log1p(boosted).sum(axis=1)[:, None] + np.log(self._without_own)

    def of(self, orders: Ints) -> Floats:
        """Orders × descriptors: each column, in that order of rows, against the others as given."""
        products, descriptors = self._unit.shape
        targets = self._unit[orders]
        pairs = self._predictors.T @ targets
        pairs[:, np.arange(descriptors), np.arange(descriptors)] = 0
        with_one = np.maximum(
            -0.5 * (products - 2) * np.log(1 + 1e-9 - pairs.max(axis=1) ** 2),
            -0.5 * (products - 2) * np.log(1 + 1e-9 - pairs.min(axis=1) ** 2)
            + np.log(NEGATIVE_PRIOR),
        ) - np.log(descriptors * np.sqrt(products))

        along = self._axes.T @ targets
        overlap = np.einsum("oad,gad->ogd", along, self._own_left)
        left = 1 - self._explained @ along**2 + self._gains * overlap**2 / self._without_own
        with_all = -0.5 * (self._complexity + (products - 1) * np.log(left.clip(1e-9)))
        return np.maximum(with_one, with_all.max(axis=1))
