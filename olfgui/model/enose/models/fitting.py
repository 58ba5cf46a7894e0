"""The default model, ridge regression or shrinkage LDA, and its tuning inside folds."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from olfgui.model.enose.models.features import BASIC_KINDS, FEATURE_KINDS, feature_name
from olfgui.model.enose.models.study import EnoseStudy
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.penalized import ridge_path
from olfgui.model.stats.splits import Split

RIDGE_PENALTIES = np.geomspace(10, 1e-4, 11)
LDA_SHRINKAGES = np.array([0.5, 0.1, 1e-2, 1e-3, 1e-4])
WHITENING_SHRINKAGE = 0.05
UNSEEN_CLASS_SCORE = -1e9
"""The score of a class that the training runs did not have."""


@dataclass(frozen=True, eq=False)
class LinearWeights:
    """One output for a number, and one per class. A path has a first axis of strengths."""

    weights: Floats
    """Features × outputs."""
    intercepts: Floats

    def scores(self, x: Floats) -> Floats:
        return x @ self.weights + self.intercepts[..., None, :]

    def at(self, strength: int) -> LinearWeights:
        return LinearWeights(self.weights[strength], self.intercepts[strength])


def column_scales(deviations: Floats) -> Floats:
    """Each column's root mean square, or 1 where it does not vary."""
    sizes = np.sqrt(np.mean(deviations**2, axis=0))
    return np.where(sizes > 1e-12, sizes, 1.0)


def class_means(x: Floats, y: Floats, classes: int) -> tuple[Floats, Floats]:
    """Classes × features, and the size of each class."""
    member = (y == np.arange(classes)[:, None]).astype(float)
    sizes = member.sum(axis=1)
    return member @ x / np.maximum(sizes, 1)[:, None], sizes


def whitening_matrix(deviations: Floats) -> Floats:
    """Turns Mahalanobis distances, with slightly shrunk correlations, into Euclidean ones."""
    scale = column_scales(deviations)
    z = deviations / scale
    eigenvalues, eigenvectors = np.linalg.eigh(z.T @ z / len(z))
    shrunk = (1 - WHITENING_SHRINKAGE) * eigenvalues + WHITENING_SHRINKAGE
    return eigenvectors / np.sqrt(shrunk) / scale[:, None]


def fit_path(x: Floats, y: Floats, classes: int) -> LinearWeights:
    """From the strongest shrinkage to the weakest. `classes` is 0 for a number."""
    # Tuning fits thousands of these small paths, which scikit-learn would fit a strength at a time.
    return _discriminant_path(x, y, classes) if classes else _regression_path(x, y)


def _regression_path(x: Floats, y: Floats) -> LinearWeights:
    center = x.mean(axis=0)
    scale = column_scales(x - center)
    z = (x - center) / scale
    covariances = z.T @ (y - y.mean())[:, None] / len(z)
    weights = ridge_path(z.T @ z / len(z), covariances, RIDGE_PENALTIES)[..., 0] / scale
    return LinearWeights(weights[..., None], (y.mean() - weights @ center)[:, None])


def _discriminant_path(x: Floats, y: Floats, classes: int) -> LinearWeights:
    """Linear discriminant analysis, with the correlations within classes shrunk toward none."""
    means, sizes = class_means(x, y, classes)
    center = x.mean(axis=0)
    within = x - means[y.astype(int)]
    scale = column_scales(within)
    z, offsets = within / scale, (means - center) / scale
    eigenvalues, eigenvectors = np.linalg.eigh(z.T @ z / len(z))
    shrunk = (1 - LDA_SHRINKAGES[:, None]) * eigenvalues + LDA_SHRINKAGES[:, None]
    weights = eigenvectors @ (eigenvectors.T @ offsets.T / shrunk[..., None]) * (sizes > 0)
    priors = np.where(sizes > 0, np.log(np.maximum(sizes, 1) / len(y)), UNSEEN_CLASS_SCORE)
    intercepts = priors - (offsets.T * weights).sum(axis=1) / 2 - (center / scale) @ weights
    return LinearWeights(weights / scale[:, None], intercepts)


def probabilities(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def squared_losses(scores: Floats, y: Floats) -> Floats:
    """Per run: the squared error of a number, or of the probabilities of the classes."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] - y) ** 2
    return ((probabilities(scores) - (y[:, None] == np.arange(scores.shape[-1]))) ** 2).sum(axis=-1)


def predictions_of(scores: Floats) -> Floats:
    """The number, or the index of the likeliest class."""
    return scores[..., 0] if scores.shape[-1] == 1 else scores.argmax(axis=-1).astype(float)


MAX_LEAVE_ONE_OUT = 30
FOLDS = 10
# Where samples return on other days, a test of one day withholds at most one part in this many.
FOLDS_PER_DAY = 5


def sample_folds(samples: Ints, y: Floats, seed: int, count: int | None = None) -> list[Split]:
    """Folds that keep each sample's runs together, and that are alike in their labels.

    Without a `count`, a few samples are left out one by one, and many in ten folds.
    """
    codes = np.unique(samples, return_inverse=True)[1]
    if not codes.any():  # Tuning within one of only two groups.
        codes = np.arange(len(y))
    label = np.bincount(codes, y) / np.bincount(codes)
    if count is None:
        count = len(label) if len(label) <= MAX_LEAVE_ONE_OUT else FOLDS
    order = np.lexsort((np.random.default_rng(seed).random(len(label)), label))
    fold = (np.argsort(order) % count)[codes]
    return [Split(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def day_folds(samples: Ints, days: Ints) -> list[Split]:
    """Folds whose test runs share neither a day nor a sample with the training runs."""
    known = np.unique(days[days >= 0])
    if len(known) < 2:
        return []
    folds = []
    for held_out in np.array_split(known, min(len(known), MAX_LEAVE_ONE_OUT)):
        today = np.isin(days, held_out)
        others = ~today & (days >= 0)
        present = np.unique(samples[today])
        returning = np.isin(present, samples[others]).sum() / len(np.unique(samples[others]))
        parts = max(ceil(FOLDS_PER_DAY * returning), 1)
        for part in range(parts):
            tested = np.isin(samples, present[part::parts])
            folds.append(Split(np.flatnonzero(others & ~tested), np.flatnonzero(today & tested)))
    return [fold for fold in folds if len(fold.test) and len(fold.train)]


def clearly_lower(
    losses: Floats, others: Floats, samples: Ints, standard_errors: float = 1.0
) -> bool:
    """Whether `losses` are lower by over so many standard errors. Each sample counts once."""
    codes = np.unique(samples, return_inverse=True)[1]
    gains = np.bincount(codes, others - losses) / np.bincount(codes)
    if len(gains) < 2:
        return False
    # Nearly Student's t.
    critical = standard_errors + (standard_errors**3 + standard_errors) / (4 * (len(gains) - 1))
    return bool(gains.mean() > critical * gains.std(ddof=1) / np.sqrt(len(gains)))


@dataclass(frozen=True)
class EnoseHyperparameters:
    """What tuning chooses. The field names are part of the project file."""

    sensors: tuple[int, ...]
    kinds: int = BASIC_KINDS
    """How many of `FEATURE_KINDS` each sensor gives."""
    corrected: bool = False
    """Whether drift is corrected."""
    strength: int = 0
    """The index of the ridge penalty or of the shrinkage."""

    @property
    def feature_names(self) -> list[str]:
        return [feature_name(sensor, kind) for sensor in self.sensors for kind in range(self.kinds)]

    def features(self, levels: Floats) -> Floats:
        """Runs × features, from runs × kinds × sensors."""
        return (
            levels[:, : self.kinds, self.sensors]
            .transpose(0, 2, 1)
            .reshape(len(levels), self.kinds * len(self.sensors))
        )

    def design(self, study: EnoseStudy) -> Floats:
        return self.features(study.drift.levels if study.drift and self.corrected else study.levels)

    def fitted(self, study: EnoseStudy, rows: Ints) -> LinearWeights:
        path = fit_path(self.design(study)[rows], study.y[rows], len(study.target.classes))
        return path.at(self.strength)


def tune_hyperparameters(study: EnoseStudy, rows: Ints) -> EnoseHyperparameters:
    """Drift correction, then more features, each only if it clearly helps on these runs."""
    folds = _inner_folds(study, rows)
    basic = EnoseHyperparameters(tuple(study.good_sensors(rows).tolist()))
    best, losses = tune_strength(study, rows, basic, folds)
    additions: list[dict[str, Any]] = []
    if study.drift:
        additions.append({"corrected": True})
    if study.settings.curve_features and all(run.method.has_curves for run in study.runs):
        additions.append({"kinds": len(FEATURE_KINDS)})
    for addition in additions:
        candidate, candidate_losses = tune_strength(study, rows, replace(best, **addition), folds)
        if clearly_lower(candidate_losses, losses, study.samples[rows]):
            best, losses = candidate, candidate_losses
    return best


def _inner_folds(study: EnoseStudy, rows: Ints) -> list[Split]:
    """Whole days where possible: within its own days, a model can learn each one's drift."""
    samples, y = study.samples[rows], study.y[rows]
    by_day = day_folds(samples, study.days[rows])
    if (
        len(np.unique(study.days[rows])) > 2
        and sum(len(fold.test) for fold in by_day) == len(rows)
        and all(len(fold.train) >= len(rows) / 2 for fold in by_day)
        and (not study.target.classes or all({*y[f.train]} == {*y} for f in by_day))
    ):
        return by_day
    return sample_folds(samples, y, study.settings.seed)


def tune_strength(
    study: EnoseStudy, rows: Ints, params: EnoseHyperparameters, folds: list[Split]
) -> tuple[EnoseHyperparameters, Floats]:
    """`params` at the best strength, and each row's loss when it is held out."""
    y = study.y[rows]
    scores = held_out_path(params.design(study)[rows], y, len(study.target.classes), folds)
    losses = squared_losses(scores, y)
    strength = int(losses.mean(axis=1).round(12).argmin())
    if not study.target.classes:
        # The one-standard-error rule: a weaker penalty sets peaks against final values, unstably.
        best, samples = losses[strength], study.samples[rows]
        strength = next(
            at for at, own in enumerate(losses) if not clearly_lower(best, own, samples)
        )
    return replace(params, strength=strength), losses[strength]


def held_out_path(x: Floats, y: Floats, classes: int, folds: list[Split]) -> Floats:
    """Strengths × runs × outputs, for folds that test each run once."""
    parts = [fit_path(x[f.train], y[f.train], classes).scores(x[f.test]) for f in folds]
    return np.concatenate(parts, axis=1)[:, np.argsort(np.concatenate([f.test for f in folds]))]
