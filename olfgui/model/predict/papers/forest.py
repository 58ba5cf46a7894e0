"""A random forest for the perceptual class, on all properties and on a selection of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from olfgui.model.predict.validation import auroc
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.splits import Split, group_folds

FOLDS = 10
TREES = 100
BINS = 6
FALSE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Recognition:
    """How well held-out molecules were told to be in each class or not."""

    areas: Floats
    """Under each class's ROC curve."""
    area: float
    """Their mean, weighted by the classes' sizes."""
    true_rates: Floats
    """The mean curve, at `FALSE_RATES`."""


@dataclass(frozen=True, eq=False)
class Forests:
    with_all: Recognition
    with_selected: Recognition
    selected: Floats
    """For each property, the share of the folds that selected it."""


def recognize(properties: Floats, classes: Ints, seed: int, progress: Progress) -> Forests:
    """Ten folds, with the selection made anew in each. Every row is another molecule."""
    folds = group_folds(np.arange(len(classes)), FOLDS, np.random.default_rng(seed))
    votes = np.zeros((2, len(classes), classes.max() + 1))
    selected = np.zeros(properties.shape[1])
    progress(0, "Growing forests")
    results = in_parallel(partial(_fold, properties, classes, seed, progress), enumerate(folds))
    for fold, (chosen, shares) in zip(folds, results, strict=True):
        votes[:, fold.test] = shares
        selected[chosen] += 1 / len(folds)
    return Forests(_recognition(votes[0], classes), _recognition(votes[1], classes), selected)


def _fold(
    properties: Floats, classes: Ints, seed: int, progress: Progress, numbered: tuple[int, Split]
) -> tuple[Ints, Floats]:
    from sklearn.ensemble import RandomForestClassifier

    number, fold = numbered
    known, labels, tested = properties[fold.train], classes[fold.train], properties[fold.test]
    chosen = select(known, labels)
    votes = np.zeros((2, len(tested), classes.max() + 1))
    for shares, columns in zip(votes, (np.arange(known.shape[1]), chosen), strict=True):
        forest = RandomForestClassifier(random_state=seed, warm_start=True)
        for trees in range(25, TREES + 1, 25):  # In parts, so that it can be cancelled.
            progress(number / FOLDS, "Growing forests")
            forest.set_params(n_estimators=trees).fit(known[:, columns], labels)
        shares[:, forest.classes_] = forest.predict_proba(tested[:, columns])
    return chosen, votes


def select(properties: Floats, classes: Ints) -> Ints:
    """Hall's correlation-based selection: add the property that most raises the set's merit.

    The merit is high for properties that go with the class and not with each other.
    """
    edges = np.quantile(properties, np.arange(1, BINS) / BINS, axis=0)
    bins = (properties > edges[:, None]).sum(axis=0)
    relevance = symmetric_uncertainty(bins, classes)
    chosen: list[int] = []
    overlap, within, merit = np.zeros(len(relevance)), 0.0, -1.0
    while len(chosen) < len(relevance):
        merits = relevance[chosen].sum() + relevance
        merits /= np.sqrt(len(chosen) + 1 + 2 * (within + overlap))
        merits[chosen] = -1
        best = int(np.argmax(merits))
        if merits[best] <= merit + 1e-12:
            break
        chosen.append(best)
        merit, within = merits[best], within + overlap[best]
        overlap += symmetric_uncertainty(bins, bins[:, best])
    return np.array(chosen)


def symmetric_uncertainty(bins: Ints, other: Ints) -> Floats:
    """Of each column with `other`: their mutual information over their mean entropy."""
    shape = bins.shape[1], int(bins.max()) + 1, int(other.max()) + 1
    cells = (np.arange(shape[0]) * shape[1] + bins) * shape[2] + other[:, None]
    joint = np.bincount(cells.ravel(), minlength=int(np.prod(shape))).reshape(shape) / len(other)
    apart = _entropy(joint.sum(axis=2)) + _entropy(joint.sum(axis=1))
    shared = apart - _entropy(joint.reshape(shape[0], -1))
    return np.where(apart > 1e-9, 2 * shared / np.maximum(apart, 1e-9), 0)


def _entropy(shares: Floats) -> Floats:
    return np.asarray(-np.sum(shares * np.log(np.maximum(shares, 1e-300)), axis=1))


def _recognition(votes: Floats, classes: Ints) -> Recognition:
    from sklearn.metrics import roc_curve

    members, sizes = classes[:, None] == np.arange(votes.shape[1]), np.bincount(classes)
    areas = auroc(votes, members.astype(float))
    curves = [
        np.interp(FALSE_RATES, *roc_curve(inside, shares)[:2])
        for inside, shares in zip(members.T, votes.T, strict=True)
    ]
    return Recognition(
        areas, float(np.average(areas, weights=sizes)), np.average(curves, axis=0, weights=sizes)
    )
