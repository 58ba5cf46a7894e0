"""Predicting a descriptor from all those that the panel still rates.

Each target has its own Gaussian process: a ridge regression that trusts a predictor more the better
it correlates with the target, plus a pull toward the known samples that are most alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import correlation_matrix

# Odor words that go together are better evidence than words that exclude each other.
NEGATIVE_TRUST = 0.2
BACKGROUND_TRUST = 0.1
LIKENESS_WEIGHT = 2.0
NOISE_WEIGHT = 3.0
LEADING_PREDICTORS = 16
MOST_PREDICTORS = 160
# The pull costs the cube of the sample count. Larger tables get the regression alone.
MOST_SAMPLES_FOR_LIKENESS = 300
CELLS_PER_BATCH = 150_000


class Predictor:
    def __init__(self, values: Floats) -> None:
        # Ratings that are mostly near zero scatter more the higher they are. Roots even that out.
        self.roots = bool(values.min() >= 0 and _skew(np.sqrt(values)) < _skew(values))
        self.known = self.to_working(values)
        self.means = self.known.mean(axis=0)
        varies = np.ptp(values, axis=0) > 0
        self.deviations = deviations = np.where(varies, self.known.std(axis=0), 1.0)
        # A descriptor keeps its natural weight unless it is on quite another scale than the rest.
        usual = np.median(deviations[varies]) if varies.any() else 1.0
        self.units = deviations / np.clip(deviations / usual, 1 / 3, 3)
        self.standard = np.where(varies, (self.known - self.means) / self.units, 0.0)
        self.gram = self.standard.T @ self.standard
        self.trust = _trust(correlation_matrix(self.standard))
        """Targets × predictors: the prior variance of each weight, up to a factor."""

    def to_working(self, values: Floats) -> Floats:
        return np.sqrt(values.clip(0)) if self.roots else values

    def to_ratings(self, working: Floats) -> Floats:
        return working.clip(0) ** 2 if self.roots else working

    def baseline(self, targets: Ints) -> Floats:
        """What is predicted of a sample about which nothing is known."""
        return self.to_ratings(self.means[targets])

    def predict(self, values: Floats, kept: Bools, targets: Ints) -> Floats:
        """Samples × targets of ratings. Only `kept` columns count; no target predicts itself."""
        return self.to_ratings(self._posterior(values, kept, targets, with_spread=False)[0])

    def distribution(self, values: Floats, kept: Bools, targets: Ints) -> tuple[Floats, Floats]:
        """The predictions on the working scale, and their spread up to a factor per target."""
        return self._posterior(values, kept, targets, with_spread=True)

    def _posterior(
        self, values: Floats, kept: Bools, targets: Ints, with_spread: bool
    ) -> tuple[Floats, Floats]:
        new = np.where(kept, (self.to_working(values) - self.means) / self.units, 0.0)
        center, variance = np.empty((2, len(targets), len(values)))
        solve = (
            self._by_likeness if len(self.known) <= MOST_SAMPLES_FOR_LIKENESS else self._linearly
        )
        ridge = self.ridge(kept, targets, MOST_PREDICTORS)
        for batch in _batches(len(targets), (len(self.known) + len(values)) * MOST_PREDICTORS):
            center[batch], variance[batch] = solve(ridge.part(batch), new, with_spread)
        spread = np.sqrt(variance.T.clip(1e-12)) * self.deviations[targets]
        return center.T * self.units[targets] + self.means[targets], spread

    def ridge(self, kept: Bools, targets: Ints, most: int) -> Ridge:
        """The targets' regressions on their `most` trusted predictors among those kept."""
        trust = self.trust[targets] * kept
        pool = np.argsort(-trust, axis=1, kind="stable")[:, : max(1, min(most, int(kept.sum())))]
        trust = np.take_along_axis(trust, pool, axis=1)
        signal = (trust * np.diag(self.gram)[pool]).sum(axis=1, keepdims=True) / len(self.known)
        scales = np.sqrt(trust / np.where(signal > 0, signal, np.inf))
        return Ridge(self, targets, pool, scales, self._noise(targets, pool, trust > 0))

    def _noise(self, targets: Ints, pool: Ints, usable: Bools) -> Floats:
        """Noise over signal, from what a plain fit on the leading predictors leaves unexplained."""
        samples = len(self.known)
        leading = max(1, min(LEADING_PREDICTORS, samples // 6, pool.shape[1]))
        plain = Ridge(
            self, targets, pool[:, :leading], usable[:, :leading].astype(float), np.empty(0)
        )
        gram, covariances = plain.moments()
        gram += 1e-6 * samples * np.eye(leading)
        explained = (np.linalg.solve(gram, covariances[..., None])[..., 0] * covariances).sum(
            axis=1
        )
        left = 1 - explained / np.maximum(np.diag(self.gram)[targets], 1e-300)
        left = np.clip(left * (samples - 1) / max(samples - 1 - leading, 1), 1e-4, 0.95)
        return NOISE_WEIGHT * left / (1 - left)

    def _by_likeness(self, ridge: Ridge, new: Floats, with_spread: bool) -> tuple[Floats, Floats]:
        samples, diagonal = len(self.known), np.arange(len(self.known))
        # Single precision halves the time, and its error is far below the least noise allowed.
        both = ridge.scaled(np.concatenate([self.standard, new], dtype=np.float32))
        lengths = np.einsum("tsp,tsp->ts", both, both)
        covariance = both @ both[:, :samples].mT
        likeness = covariance * -2
        likeness += lengths[:, :, None]
        likeness += lengths[:, None, :samples]
        likeness[:, diagonal, diagonal] = 0
        np.sqrt(np.abs(likeness, out=likeness), out=likeness)
        likeness *= -0.5
        covariance += LIKENESS_WEIGHT * np.exp(likeness, out=likeness)
        among, across = covariance[:, :samples].astype(float), covariance[:, samples:]
        among[:, diagonal, diagonal] += ridge.noise[:, None]
        sides = [self.standard.T[ridge.targets, :, None], *[across.mT] * with_spread]
        solved = np.linalg.solve(among, np.concatenate(sides, axis=2))
        variance = lengths[:, samples:] + LIKENESS_WEIGHT + ridge.noise[:, None]
        if with_spread:
            variance -= np.einsum("tsn,tns->tn", solved[:, :, 1:], across)
        return np.einsum("tns,ts->tn", across, solved[:, :, 0]), variance

    def _linearly(self, ridge: Ridge, new: Floats, with_spread: bool) -> tuple[Floats, Floats]:
        (inverse, weights), scaled = ridge.solve(), ridge.scaled(new)
        leverage = np.einsum("tsp,tsp->ts", scaled @ inverse, scaled) if with_spread else 0
        return np.einsum("tsp,tp->ts", scaled, weights), ridge.noise[:, None] * (1 + leverage)

    def leave_one_out(self, kept: Bools, targets: Ints, most: int) -> Floats:
        """Each sample as the regression on the others predicts it, in closed form.

        Trust and noise have seen the sample, so this guides the search and is never reported.
        """
        misses = np.empty((len(self.known), len(targets)))
        whole = self.ridge(kept, targets, most)
        for batch in _batches(len(targets), len(self.known) * most):
            ridge = whole.part(batch)
            inverse, weights = ridge.solve()
            known = ridge.scaled(self.standard)
            leverage = np.einsum("tsp,tsp->st", known @ inverse, known) + 1 / len(self.known)
            residuals = self.standard[:, targets[batch]] - np.einsum("tsp,tp->st", known, weights)
            misses[:, batch] = residuals / (1 - leverage).clip(1e-9)
        return self.known[:, targets] - misses * self.units[targets]


@dataclass(frozen=True, eq=False)
class Ridge:
    """One ridge regression per target, on predictors scaled by the root of their trust."""

    predictor: Predictor
    targets: Ints
    pool: Ints
    """Targets × predictors: the columns that each target draws on."""
    scales: Floats
    noise: Floats

    def part(self, batch: slice) -> Ridge:
        scales, noise = self.scales[batch], self.noise[batch]
        return Ridge(self.predictor, self.targets[batch], self.pool[batch], scales, noise)

    def scaled(self, standard: np.ndarray) -> np.ndarray:
        """Targets × samples × predictors."""
        gathered = np.ascontiguousarray(standard.T)[self.pool]
        gathered *= self.scales[:, :, None].astype(standard.dtype)
        return gathered.mT

    def moments(self) -> tuple[Floats, Floats]:
        whole, pool, scales = self.predictor.gram, self.pool, self.scales
        gram = whole[pool[:, :, None], pool[:, None, :]] * scales[:, :, None] * scales[:, None, :]
        return gram, whole[self.targets[:, None], pool] * scales

    def solve(self) -> tuple[Floats, Floats]:
        """The inverse of the penalized Gram matrix, and the weights."""
        gram, covariances = self.moments()
        inverse = np.linalg.inv(gram + self.noise[:, None, None] * np.eye(self.pool.shape[1]))
        return np.asarray(inverse, float), np.einsum("tpq,tq->tp", inverse, covariances)


def _trust(correlations: Floats) -> Floats:
    # The divisor lets a near-duplicate outweigh any number of chance correlations.
    trust = np.abs(correlations) / (1.001 - correlations**2)
    trust[correlations < 0] *= NEGATIVE_TRUST
    np.fill_diagonal(trust, 0)
    trust += BACKGROUND_TRUST * trust.mean(axis=1, keepdims=True)
    np.fill_diagonal(trust, 0)
    return trust


def _skew(values: Floats) -> float:
    """How lopsided the typical column is, in either direction."""
    centered = values - values.mean(axis=0)
    squares = centered * centered
    spread = np.maximum(squares.mean(axis=0), 1e-100) ** 1.5
    return abs(float(np.mean((squares * centered).mean(axis=0) / spread)))


def _batches(count: int, cells_each: int) -> Iterator[slice]:
    """Batches of targets that fit in the processor's cache."""
    size = max(1, CELLS_PER_BATCH // cells_each)
    return (slice(start, start + size) for start in range(0, count, size))
