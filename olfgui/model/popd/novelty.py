"""Noticing a product that is unlike all that a vocabulary was built on."""

import numpy as np

from olfgui.model.popd.predictor import Predictor
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_folds

FOLDS = 20
USUAL_SHARE = 0.99
# Keeps directions in which the known products hardly vary from deciding everything.
LEAST_VARIANCE = 0.1


def unlike_known(predictor: Predictor, groups: Ints, values: Floats, rated: Bools) -> Bools:
    """Whether each row lies further from the known products than they do from one another."""
    known = predictor.standard[:, rated]
    new = ((predictor.to_working(values) - predictor.means) / predictor.units)[:, rated]
    folds = group_folds(groups, FOLDS, np.random.default_rng(0))
    usual = np.concatenate([_distances(known[fold.train], known[fold.test]) for fold in folds])
    # Of n known products, the furthest is passed by one new one in n: few need a margin.
    margin = 1 + 8 / (groups.max() + 1)
    return _distances(known, new) > margin * np.quantile(usual, USUAL_SHARE)


def _distances(known: Floats, new: Floats) -> Floats:
    """Squared Mahalanobis distances."""
    center = known.mean(axis=0)
    covariance = (known - center).T @ (known - center) / len(known)
    covariance += (LEAST_VARIANCE * np.diag(covariance).mean() + 1e-12) * np.eye(len(center))
    return ((new - center) * np.linalg.solve(covariance, (new - center).T).T).sum(axis=1)
