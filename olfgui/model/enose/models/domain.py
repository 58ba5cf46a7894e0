"""Where the runs that a model learned from lie, so that it can tell a run unlike them."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.enose.models.features import RESPONSE_FLOOR
from olfgui.model.enose.models.fitting import WHITENING_SHRINKAGE, class_means, column_scales
from olfgui.model.stats.arrays import Floats

RESPONSE_TOLERANCE = 0.2
"""How much a sensor's response is taken to vary where the runs cannot show it."""


@dataclass(frozen=True, eq=False)
class TrainingDomain:
    """The training runs, by their peaks and final values."""

    whitening: Floats
    points: Floats
    """One per run, whitened."""
    of_responses: bool = False
    """Whether it compares `log_responses`, and allows for `RESPONSE_TOLERANCE`."""

    def distances(self, x: Floats) -> Floats:
        """Mahalanobis's, to the nearest run."""
        whitened = (log_responses(x) if self.of_responses else x) @ self.whitening
        return np.sqrt([((self.points - point) ** 2).sum(axis=1).min() for point in whitened])


def log_responses(levels: Floats) -> Floats:
    """On this scale, a change of 10% in a weak sensor counts as much as in a strong one."""
    return np.sign(levels) * np.log1p(np.expm1(np.abs(levels)) / RESPONSE_FLOOR)


def training_domain(x: Floats, y: Floats, classes: int, *, of_responses: bool) -> TrainingDomain:
    """Of runs × features and their labels. `classes` is 0 for a number."""
    x = log_responses(x) if of_responses else x
    whitening = domain_whitening(class_deviations(x, y, classes), x[:0], of_responses=of_responses)
    return TrainingDomain(whitening, x @ whitening, of_responses)


def class_deviations(x: Floats, y: Floats, classes: int) -> Floats:
    """From the mean of each run's class, or for a number from the mean of all."""
    return x - (class_means(x, y, classes)[0][y.astype(int)] if classes else x.mean(axis=0))


def domain_whitening(deviations: Floats, drift: Floats, *, of_responses: bool) -> Floats:
    """The rows of `drift`, if any, are further ways in which runs of one class differ."""
    scale = column_scales(deviations)
    z, moved = deviations / scale, drift / scale
    floor = WHITENING_SHRINKAGE + ((RESPONSE_TOLERANCE if of_responses else 0) / scale) ** 2
    covariance = (1 - WHITENING_SHRINKAGE) * z.T @ z / len(z) + np.diag(floor)
    eigenvalues, eigenvectors = np.linalg.eigh(covariance + moved.T @ moved / max(len(moved), 1))
    return eigenvectors / np.sqrt(eigenvalues) / scale[:, None]
