"""Predicting a descriptor from all those that the panel still rates.

Each target has its own Gaussian process: a ridge regression whose prior allows a predictor more
weight the better it correlates with the target, plus a pull toward the most similar samples.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import correlation_matrix

# Odor words that go together are better evidence than words that exclude each other.
NEGATIVE_PRIOR = 0.2
BACKGROUND_PRIOR = 0.1
SIMILARITY_WEIGHT = 2.0
NOISE_WEIGHT = 3.0
LEADING_PREDICTORS = 16
MOST_PREDICTORS = 160
# The pull costs the cube of the sample count. Larger tables get the regression alone.
MOST_SAMPLES_FOR_SIMILARITY = 300
CELLS_PER_BATCH = 150_000


class DescriptorPredictor:
    """Fitted to samples × descriptors of ratings, for any choice of predictors and targets."""

    def __init__(self, values: Floats) -> None:
        # Ratings that are mostly near zero scatter more the higher they are. Roots even that out.
        self.in_square_roots = bool(values.min() >= 0 and _skew(np.sqrt(values)) < _skew(values))
        self.training = self.to_model_scale(values)
        self.means = self.training.mean(axis=0)
        varies = np.ptp(values, axis=0) > 0
        self.deviations = deviations = np.where(varies, self.training.std(axis=0), 1.0)
        # A descriptor keeps its natural weight unless it is on quite another scale than the rest.
        usual = np.median(deviations[varies]) if varies.any() else 1.0
        self.units = deviations / np.clip(deviations / usual, 1 / 3, 3)
        self.standard = np.where(varies, (self.training - self.means) / self.units, 0.0)
        self.gram = self.standard.T @ self.standard
        self.prior = _prior_variances(correlation_matrix(self.standard))
        """Targets × predictors: the prior variance of each weight, up to a factor."""

    def to_model_scale(self, values: Floats) -> Floats:
        return np.sqrt(values.clip(0)) if self.in_square_roots else values

    def to_ratings(self, transformed: Floats) -> Floats:
        return transformed.clip(0) ** 2 if self.in_square_roots else transformed

    def baseline(self, targets: Ints) -> Floats:
        """What is predicted of a sample about which nothing is known."""
        return self.to_ratings(self.means[targets])

    def predict(self, values: Floats, kept: Bools, targets: Ints) -> Floats:
        """Samples × targets of ratings. Only `kept` columns count; no target predicts itself."""
        return self.to_ratings(self._posterior(values, kept, targets, with_spread=False)[0])

    def distribution(self, values: Floats, kept: Bools, targets: Ints) -> tuple[Floats, Floats]:
        """The predictions on the model's scale, and their spread up to a factor per target."""
        return self._posterior(values, kept, targets, with_spread=True)

    def _posterior(
        self, values: Floats, kept: Bools, targets: Ints, with_spread: bool
    ) -> tuple[Floats, Floats]:
        new = np.where(kept, (self.to_model_scale(values) - self.means) / self.units, 0.0)
        center, variance = np.empty((2, len(targets), len(values)))
        solve = (
            self._with_similarity
            if len(self.training) <= MOST_SAMPLES_FOR_SIMILARITY
            else self._regression_only
        )
        ridge = self.ridge(kept, targets, MOST_PREDICTORS)
        for batch in _batches(len(targets), (len(self.training) + len(values)) * MOST_PREDICTORS):
            center[batch], variance[batch] = solve(ridge.part(batch), new, with_spread)
        spread = np.sqrt(variance.T.clip(1e-12)) * self.deviations[targets]
        return center.T * self.units[targets] + self.means[targets], spread

    def ridge(self, kept: Bools, targets: Ints, most: int) -> TargetRidges:
        """The targets' regressions on their kept predictors, at `most` so many, by prior."""
        prior = self.prior[targets] * kept
        pool = np.argsort(-prior, axis=1, kind="stable")[:, : max(1, min(most, int(kept.sum())))]
        prior = np.take_along_axis(prior, pool, axis=1)
        signal = (prior * np.diag(self.gram)[pool]).sum(axis=1, keepdims=True) / len(self.training)
        scales = np.sqrt(prior / np.where(signal > 0, signal, np.inf))
        return TargetRidges(self, targets, pool, scales, self._noise(targets, pool, prior > 0))

    def _noise(self, targets: Ints, pool: Ints, usable: Bools) -> Floats:
        """Noise over signal, from what a plain fit on the leading predictors leaves unexplained."""
        samples = len(self.training)
        leading = max(1, min(LEADING_PREDICTORS, samples // 6, pool.shape[1]))
        plain = TargetRidges(
            self, targets, pool[:, :leading], usable[:, :leading].astype(float), np.empty(0)
        )
        gram, covariances = plain.moments()
        gram += 1e-6 * samples * np.eye(leading)
        explained = (np.linalg.solve(gram, covariances[..., None])[..., 0] * covariances).sum(
            axis=1
        )
        unexplained = 1 - explained / np.maximum(np.diag(self.gram)[targets], 1e-300)
        unexplained = np.clip(
            unexplained * (samples - 1) / max(samples - 1 - leading, 1), 1e-4, 0.95
        )
        return NOISE_WEIGHT * unexplained / (1 - unexplained)

    def _with_similarity(
        self, ridge: TargetRidges, new: Floats, with_spread: bool
    ) -> tuple[Floats, Floats]:
        samples, diagonal = len(self.training), np.arange(len(self.training))
        # Single precision halves the time, and its error is far below the least noise allowed.
        both = ridge.scaled(np.concatenate([self.standard, new], dtype=np.float32))
        lengths = np.einsum("tsp,tsp->ts", both, both)
        covariance = both @ both[:, :samples].mT
        similarity = covariance * -2
        similarity += lengths[:, :, None]
        similarity += lengths[:, None, :samples]
        similarity[:, diagonal, diagonal] = 0
        np.sqrt(np.abs(similarity, out=similarity), out=similarity)
        similarity *= -0.5
        covariance += SIMILARITY_WEIGHT * np.exp(similarity, out=similarity)
        among, across = covariance[:, :samples].astype(float), covariance[:, samples:]
        among[:, diagonal, diagonal] += ridge.noise[:, None]
        sides = [self.standard.T[ridge.targets, :, None]]
        if with_spread:
            sides.append(across.mT)
        solved = np.linalg.solve(among, np.concatenate(sides, axis=2))
        variance = lengths[:, samples:] + SIMILARITY_WEIGHT + ridge.noise[:, None]
        if with_spread:
            variance -= np.einsum("tsn,tns->tn", solved[:, :, 1:], across)
        return np.einsum("tns,ts->tn", across, solved[:, :, 0]), variance

    def _regression_only(
        self, ridge: TargetRidges, new: Floats, with_spread: bool
    ) -> tuple[Floats, Floats]:
        (inverse, weights), scaled = ridge.solve(), ridge.scaled(new)
        leverage = np.einsum("tsp,tsp->ts", scaled @ inverse, scaled) if with_spread else 0
        return np.einsum("tsp,tp->ts", scaled, weights), ridge.noise[:, None] * (1 + leverage)

    def leave_one_out(self, kept: Bools, targets: Ints, most: int) -> Floats:
        """Each sample as the regression on the others predicts it, in closed form.

        Prior and noise have seen the sample, so this guides the search and is never reported.
        """
        errors = np.empty((len(self.training), len(targets)))
        whole = self.ridge(kept, targets, most)
        for batch in _batches(len(targets), len(self.training) * most):
            ridge = whole.part(batch)
            inverse, weights = ridge.solve()
            training = ridge.scaled(self.standard)
            leverage = np.einsum("tsp,tsp->st", training @ inverse, training) + 1 / len(
                self.training
            )
            residuals = self.standard[:, targets[batch]] - np.einsum(
                "tsp,tp->st", training, weights
            )
            errors[:, batch] = residuals / (1 - leverage).clip(1e-9)
        return self.training[:, targets] - errors * self.units[targets]


@dataclass(frozen=True, eq=False)
class TargetRidges:
    """One ridge regression per target, on predictors scaled by the root of their prior variance."""

    predictor: DescriptorPredictor
    targets: Ints
    pool: Ints
    """Targets × predictors: the columns that each target draws on."""
    scales: Floats
    noise: Floats

    def part(self, batch: slice) -> TargetRidges:
        scales, noise = self.scales[batch], self.noise[batch]
        return TargetRidges(self.predictor, self.targets[batch], self.pool[batch], scales, noise)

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


def _prior_variances(correlations: Floats) -> Floats:
    # The divisor lets a near-duplicate outweigh any number of chance correlations.
    prior = np.abs(correlations) / (1.001 - correlations**2)
    prior[correlations < 0] *= NEGATIVE_PRIOR
    np.fill_diagonal(prior, 0)
    prior += BACKGROUND_PRIOR * prior.mean(axis=1, keepdims=True)
    np.fill_diagonal(prior, 0)
    return prior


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
