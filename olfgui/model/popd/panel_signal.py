"""What in a panel's product means is a difference between products, and what is the panel's noise.

Assessors who rate the same products show the noise. What the means vary beyond it is signal, and
only signal is worth rating or predicting.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from olfgui.model.data.ratings import Ratings
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import column_correlations, unit_columns

SHRINKAGES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0])
POWERS = (1, 3, 7)
SHUFFLES = 400
MOST_FOLDS = 20


@dataclass(frozen=True, eq=False)
class PanelNoise:
    """How assessors disagree about products, beyond using the scale higher or lower."""

    covariance: Floats
    """Descriptors × descriptors, of one product's mean."""
    freedom: Floats
    """Per descriptor, the degrees of freedom of the product × assessor interaction."""


def panel_noise(ratings: Ratings, columns: Sequence[int], means: Floats) -> PanelNoise:
    """The noise in `means`, which are the adjusted means of `ratings` in those `columns`."""
    assert ratings.assessors is not None
    count = len(ratings.assessors.levels)
    pairs, cell_of_row = np.unique(
        ratings.samples.codes * count + ratings.assessors.codes, return_inverse=True
    )
    products, assessors = np.divmod(pairs, count)
    cells, _ = _means_by(cell_of_row, ratings.values[:, columns] - means[ratings.samples.codes])
    levels, by_assessor = _means_by(assessors, cells)
    residuals, by_product = np.nan_to_num(cells - levels[assessors]), _means_by(products, cells)[1]
    product_count = (by_product > 0).sum(axis=0)
    freedom = by_product.sum(axis=0) - product_count - (by_assessor > 0).sum(axis=0) + 1.0
    # Where an assessor rates only some products, a mean is less sure than its count suggests.
    effective = (freedom + product_count - 1) / np.maximum(product_count - 1, 1)
    scaled = residuals / np.sqrt(np.maximum(freedom * effective, 1))
    return PanelNoise(scaled.T @ scaled, freedom.clip(0))


def _means_by(groups: Ints, values: Floats) -> tuple[Floats, Floats]:
    """Each group's means, NaN where it has no value, and how many values they rest on."""
    sums, counts = np.zeros((2, groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, np.nan_to_num(values))
    np.add.at(counts, groups, ~np.isnan(values))
    return sums / np.where(counts, counts, np.nan), counts


@dataclass(frozen=True, eq=False)
class SignalModel:
    """Product means as signal plus noise, both multivariate normal."""

    values: Floats
    """Products × descriptors."""
    studies: Ints
    """The study of each product. Products are compared only within their study."""
    noise: Floats
    shrinkage: float
    """How far the signal's correlations are drawn toward none, from 0 to 1."""
    power: int = 1
    """They are first raised to this odd power, which wipes out loose links and spares twins."""

    @cached_property
    def centered(self) -> Floats:
        return self.values - _means_by(self.studies, self.values)[0][self.studies]

    @cached_property
    def freedom(self) -> int:
        return len(self.values) - len(np.unique(self.studies))

    @cached_property
    def observed(self) -> Floats:
        return self.centered.T @ self.centered / max(self.freedom, 1)

    @cached_property
    def signal(self) -> Floats:
        """The covariance of the products themselves, before shrinkage."""
        units = np.sqrt(np.diag(self.noise))
        excess = (self.observed - self.noise) / np.outer(units, units)
        possible = _possible(excess)
        # A variance that few products put near zero is more likely a little above it.
        found = np.diag(excess)
        variances = (found + np.sqrt(found**2 + 2 / max(self.freedom, 1))) / 2
        factors = units * np.sqrt(variances / np.maximum(np.diag(possible), variances))
        signal = possible * np.outer(factors, factors)
        np.fill_diagonal(signal, variances * units**2)
        return signal

    @cached_property
    def total(self) -> Floats:
        """The covariance to expect of new products' means, noise included."""
        return self.total_at(np.array(self.shrinkage), self.power)

    def total_at(self, shrinkages: Floats, power: int) -> Floats:
        shares, variances = shrinkages[..., None, None], np.diag(self.signal)
        units = np.sqrt(np.outer(variances, variances))
        related = (self.signal / units) ** power * units
        return (1 - shares) * related + shares * np.diag(variances) + self.noise

    def equations(self, rated: Bools) -> tuple[Floats, Floats]:
        """Descriptors × rated: weights that predict the signal, and each one's squared error."""
        signal = self.total - self.noise
        weights = np.linalg.solve(self.total[np.ix_(rated, rated)], signal[rated]).T
        unexplained = np.diag(signal) - (weights * signal[:, rated]).sum(axis=1)
        return weights, self.expected_error(unexplained)

    def expected_error(self, unexplained: Floats) -> Floats:
        """The squared error on new products. Variances and means of few products are unsure."""
        unexplained = unexplained.clip(0) * (1 + 2 / max(self.freedom - 2, 1))
        return unexplained + (unexplained + np.diag(self.noise)) / len(self.values)

    def predict(self, values: Floats, rated: Bools) -> Floats:
        """Every descriptor of new products, from the `rated` columns of their `values`."""
        center = self.values.mean(axis=0)
        return center + (values - center)[:, rated] @ self.equations(rated)[0].T

    @cached_property
    def folds(self) -> list[tuple[Ints, SignalModel]]:
        """Products to hold out, one at a time if they are few, and the model of the others."""
        order, count = np.arange(len(self.values)), min(len(self.values), MOST_FOLDS)
        others = [order % count != fold for fold in range(count)]
        return [
            (order[~rest], replace(self, values=self.values[rest], studies=self.studies[rest]))
            for rest in others
        ]

    def departures(self, rows: Ints) -> Floats:
        """How far products lie from the mean of the others in their study."""
        means = _means_by(np.delete(self.studies, rows), np.delete(self.values, rows, axis=0))[0]
        return self.values[rows] - means[self.studies[rows]]

    def held_out(self, rated: Bools) -> tuple[Floats, Floats]:
        """Products × descriptors: predicted and measured departures, each while held out."""
        predicted, measured = np.empty((2, *self.values.shape))
        for rows, others in self.folds:
            measured[rows] = self.departures(rows)
            predicted[rows] = measured[rows][:, rated] @ others.equations(rated)[0].T
        return predicted, measured

    def held_out_r(self, rated: Bools) -> Floats:
        predicted, measured = self.held_out(rated)
        return column_correlations(predicted.round(9), measured)

    def product_p(self, noise_freedom: Floats) -> Floats:
        """Per descriptor, the p-value of the product effect, tested against the interaction."""
        from scipy.special import fdtrc

        f = np.diag(self.observed) / np.maximum(np.diag(self.noise), 1e-300)
        return np.nan_to_num(fdtrc(self.freedom, noise_freedom, f), nan=1.0)


def _possible(matrix: Floats) -> Floats:
    """The nearest matrix that can be a covariance."""
    sizes, axes = np.linalg.eigh(matrix)
    return (axes * sizes.clip(0)) @ axes.T


def fit_signal(
    values: Floats, studies: Ints, noise: Floats, seed: int, level: float
) -> SignalModel:
    """The model whose shrinkage best predicts held-out products.

    Unless the descriptors go together beyond chance at `level`, it links none of them.
    """
    model = SignalModel(values, studies, noise, 1.0)
    if model.freedom < 3 or _chance_of_links(model, seed) > level:
        return model
    misses = np.zeros((len(POWERS), len(SHRINKAGES), len(noise)))
    for rows, others in model.folds:
        new = model.departures(rows)
        inverses = np.linalg.inv([others.total_at(SHRINKAGES, power) for power in POWERS])
        # Each descriptor's miss when it is predicted from all the others.
        errors = new @ inverses / np.diagonal(inverses, axis1=2, axis2=3)[:, :, None]
        misses += (errors**2).sum(axis=2)
    power, shrinkage = divmod(int(np.log(misses + 1e-300).sum(axis=2).argmin()), len(SHRINKAGES))
    return replace(model, shrinkage=float(SHRINKAGES[shrinkage]), power=POWERS[power])


def _chance_of_links(model: SignalModel, seed: int) -> float:
    """How often descriptors correlate as strongly when each has its products shuffled."""
    unit = unit_columns(model.centered)
    variances = np.maximum(np.diag(model.observed), 1e-300)
    reliability = (1 - np.diag(model.noise) / variances).clip(0)
    weights = np.triu(np.outer(reliability, reliability), 1)
    rng = np.random.default_rng([seed, 6])
    tables = np.repeat(unit[None], SHUFFLES + 1, axis=0)
    for study in np.unique(model.studies):
        rows = model.studies == study
        tables[1:, rows] = rng.permuted(tables[1:, rows], axis=1)
    # The fourth power lets one pair of twins count as much as many loose links.
    strengths = np.array([(weights * np.square((t.T @ t) ** 2)).sum() for t in tables])
    return float((strengths >= strengths[0] - 1e-12).mean())
