"""Choosing an autoencoder's sizes by how well it rebuilds held-out samples, beside PCA."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from olfgui.model.predict.papers.autoencoder import Size, deepened, shallow
from olfgui.model.predict.papers.layers import outputs
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.splits import Split, group_folds

HIDDEN = (40, 60, 80)
CODES = (5, 10, 20, 30)
FOLDS = 6


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Held-out mean absolute errors, on the scale from 0 to 1."""

    autoencoder: Floats
    """Folds × `HIDDEN` × `CODES`."""
    pca: Floats
    """Folds × `CODES`, as numbers of components."""

    @property
    def best(self) -> Size:
        errors = self.autoencoder.mean(axis=0)
        hidden, code = np.unravel_index(np.argmin(errors), errors.shape)
        return Size(HIDDEN[hidden], CODES[code])


def reconstruct(data: Floats, groups: Ints, seed: int, progress: Progress) -> Reconstruction:
    folds = group_folds(groups, FOLDS, np.random.default_rng(seed))
    trials = [(fold, hidden) for fold in folds for hidden in HIDDEN]
    errors = []
    for found in in_parallel(partial(_autoencoder_errors, data, seed), trials):
        errors.append(found)
        progress(len(errors) / len(trials), "Trying sizes of autoencoder")
    return Reconstruction(
        np.reshape(errors, (len(folds), len(HIDDEN), len(CODES))),
        np.array([_pca_errors(data, fold) for fold in folds]),
    )


def _autoencoder_errors(data: Floats, seed: int, trial: tuple[Split, int]) -> list[float]:
    (fold, hidden), rng = trial, np.random.default_rng(seed)
    known, tested = data[fold.train], data[fold.test]
    outer = shallow(known, hidden, rng)
    rebuilt = (outputs(deepened(outer, known, code, rng), tested) for code in CODES)
    return [float(np.abs(guess - tested).mean()) for guess in rebuilt]


def _pca_errors(data: Floats, fold: Split) -> list[float]:
    components = principal_components(data[fold.train], max(CODES))
    tested = data[fold.test] - components.center
    axes = (components.loadings[:, :code] for code in CODES)
    return [float(np.abs(tested @ each @ each.T - tested).mean()) for each in axes]
