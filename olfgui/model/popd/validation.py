"""Held-out predictions for the optimized method, by a scheme that fits the size of the study."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.splits import Split, group_folds

# The most products, the folds, and how often they are drawn. 30 folds leave one product out.
SCHEMES = ((30, 30, 1), (95, 8, 2), (300, 4, 4), (np.inf, 4, 1))
FEWEST_PER_TEST = 24
TESTS = 400


def validation_rounds(groups: Ints, rng: np.random.Generator) -> list[list[Split]]:
    """In each round, every sample is held out once."""
    _, folds, rounds = next(scheme for scheme in SCHEMES if groups.max() < scheme[0])
    return [group_folds(groups, folds, rng) for _ in range(rounds)]


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    r: Floats
    z_error: Floats
    """The standard error of Fisher's z of r."""

    def intervals(self, confidence: float) -> tuple[Floats, Floats]:
        half_width = NormalDist().inv_cdf((1 + confidence) / 2) * self.z_error
        z = _fisher_z(self.r)
        return np.tanh(z - half_width), np.tanh(z + half_width)


class CrossValidation:
    """r is the mean over test sets of a quarter of the samples, as in the paper.

    A test set has at least 24 samples, so in a small study it is all of them.
    """

    def __init__(self, values: Floats, groups: Ints, seed: int) -> None:
        rng = np.random.default_rng([seed, 1])
        self._values, self._groups = values, int(groups.max()) + 1
        self._rounds = validation_rounds(groups, rng)
        self._test_size = min(len(values), max(FEWEST_PER_TEST, len(values) // 4))
        members = 1.0 * (np.arange(len(values)) < self._test_size)
        self._tests = rng.permuted(np.tile(members, (TESTS, 1)), axis=1)

    @property
    def description(self) -> str:
        folds, rounds = len(self._rounds[0]), len(self._rounds)
        if folds == self._groups:
            return "leaving one product out"
        return f"{folds}-fold cross-validation" + (f", {rounds} times" if rounds > 1 else "")

    def run(self, kept: Bools, targets: Ints, progress: Progress = silent) -> HeldOutScores:
        values = self._values

        def predict(predictor: DescriptorPredictor, held_out: Floats) -> Floats:
            # Holding out a high sample lowers the mean of the rest. Scored as they stand,
            # predictions that know nothing would reach r = −1, not 0.
            return predictor.predict(held_out, kept, targets) - predictor.baseline(targets)

        departures = self._while_held_out(predict, len(targets), progress)
        scores = self._test_scores(departures, values[:, targets])
        # Fisher's formula is too narrow for a descriptor that only a few samples carry.
        left_out = max(len(values) - self._test_size, 1)
        seen = _fisher_z(scores).std(axis=0) * np.sqrt(self._test_size / left_out)
        z_error = np.maximum(seen, 1 / np.sqrt(max(self._groups - 3, 0.5)))
        return HeldOutScores(scores.mean(axis=0), z_error)

    def predictions(self, kept: Bools, targets: Ints, progress: Progress = silent) -> Floats:
        """Samples × targets: the mean over the models that had not seen the sample."""
        return self._while_held_out(
            lambda predictor, rows: predictor.predict(rows, kept, targets), len(targets), progress
        )

    def spread_factors(self, kept: Bools, targets: Ints, progress: Progress = silent) -> Floats:
        """Each target's typical miss, in units of the spread that the predictor states."""

        def squared_errors(predictor: DescriptorPredictor, held_out: Floats) -> Floats:
            center, spread = predictor.distribution(held_out, kept, targets)
            return ((predictor.to_model_scale(held_out[:, targets]) - center) / spread) ** 2

        return np.sqrt(self._while_held_out(squared_errors, len(targets), progress).mean(axis=0))

    def _while_held_out(
        self,
        measure: Callable[[DescriptorPredictor, Floats], Floats],
        width: int,
        progress: Progress,
    ) -> Floats:
        values, folds = self._values, [fold for folds in self._rounds for fold in folds]
        total = np.zeros((len(values), width))
        results = in_parallel(
            lambda f: measure(DescriptorPredictor(values[f.train]), values[f.test]), folds
        )
        for done, result in enumerate(results):
            progress(done / len(folds), "Testing on held-out samples")
            total[folds[done].test] += result
        return total / len(self._rounds)

    def _test_scores(self, predicted: Floats, measured: Floats) -> Floats:
        """Tests × targets of Pearson's r, from sums, so that no test set is copied out."""
        x, y = predicted, measured - measured.mean(axis=0)
        mean_x, mean_y, xx, yy, xy = (
            self._tests @ term / self._test_size for term in (x, y, x * x, y * y, x * y)
        )
        variance_x, variance_y = xx - mean_x**2, yy - mean_y**2
        varies = (variance_x > 1e-12 * (xx + yy)) & (variance_y > 1e-12 * yy)
        r = (xy - mean_x * mean_y) / np.sqrt(np.where(varies, variance_x * variance_y, np.inf))
        return r.clip(-1, 1)


def _fisher_z(r: Floats) -> Floats:
    return np.arctanh(r.clip(-1 + 1e-12, 1 - 1e-12))
