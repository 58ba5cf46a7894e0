"""Partial least squares from the spectrum: the baseline of the autoencoder paper."""

from collections.abc import Iterator, Sequence

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import Arrays, Fit, Lesson, Method, mean_filled
from olfgui.model.predict.spectral_inputs import HIGHEST, LOWEST, RATED_SPECTRA, binned
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.splits import group_folds

MOST_COMPONENTS = 20


def peak_heights(spectra: Sequence[Spectrum]) -> Floats:
    """The input of both of the paper's models: one height from 0 to 1 per whole mass."""
    return binned(spectra)[:, LOWEST:HIGHEST]


def pls_path(inputs: Floats, targets: Floats, components: int) -> Iterator[Arrays]:
    """The regression with 1, 2, … components. Columns are centered and not scaled."""
    center, mean = inputs.mean(axis=0), targets.mean(axis=0)
    rest, targets = inputs - center, targets - mean
    weights = np.zeros((inputs.shape[1], targets.shape[1]))
    undeflate = np.eye(inputs.shape[1])
    for _ in range(components):
        covariance = rest.T @ targets
        direction = covariance @ np.linalg.eigh(covariance.T @ covariance)[1][:, -1]
        scores = rest @ (direction / max(np.linalg.norm(direction), 1e-300))
        if scores @ scores > 1e-12:  # Else the inputs are used up.
            direction /= np.linalg.norm(direction)
            rotation, loading = undeflate @ direction, scores @ rest / (scores @ scores)
            weights = weights + np.outer(rotation, scores @ targets / (scores @ scores))
            undeflate -= np.outer(rotation, loading)
            rest = rest - np.outer(scores, loading)
        yield {"weights": weights, "offset": mean - center @ weights}


def _fit(lesson: Lesson, progress: Progress) -> Fit:
    inputs, targets = peak_heights(lesson.examples.inputs), mean_filled(lesson.examples.values)
    held_out = np.empty((MOST_COMPONENTS, *targets.shape))
    folds = group_folds(lesson.examples.groups, 5, np.random.default_rng(lesson.seed))
    for number, fold in enumerate(folds):
        progress(number / len(folds), "Choosing the number of components")
        for count, arrays in enumerate(
            pls_path(inputs[fold.train], targets[fold.train], MOST_COMPONENTS)
        ):
            held_out[count, fold.test] = inputs[fold.test] @ arrays["weights"] + arrays["offset"]
    best = int(np.argmin(((held_out - targets) ** 2).sum(axis=(1, 2))))
    *_, arrays = pls_path(inputs, targets, best + 1)
    return Fit(arrays, held_out[best])


def _predict(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    return peak_heights(spectra) @ arrays["weights"] + arrays["offset"]


PLS = Method("pls", "Partial least squares", RATED_SPECTRA, _fit, _predict)
