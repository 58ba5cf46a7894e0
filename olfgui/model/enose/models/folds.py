"""Dividing runs into those that a model learns from and those that test it."""

from math import ceil

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import Split

ONE_BY_ONE_UP_TO = 30
FOLDS = 10
# Where samples return on other days, a test of one day withholds at most one part in this many.
PARTS_OF_A_DAY = 5


def sample_folds(samples: Ints, y: Floats, seed: int, count: int | None = None) -> list[Split]:
    """Folds that keep each sample's runs together, and that are alike in their labels.

    Without a `count`, a few samples are left out one by one, and many in ten folds.
    """
    codes = np.unique(samples, return_inverse=True)[1]
    if not codes.any():  # Tuning within one of only two groups.
        codes = np.arange(len(y))
    label = np.bincount(codes, y) / np.bincount(codes)
    if count is None:
        count = len(label) if len(label) <= ONE_BY_ONE_UP_TO else FOLDS
    dealt = np.lexsort((np.random.default_rng(seed).random(len(label)), label))
    fold = (np.argsort(dealt) % count)[codes]
    return [Split(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def day_folds(samples: Ints, days: Ints) -> list[Split]:
    """Folds whose test runs share neither a day nor a sample with the training runs."""
    known = np.unique(days[days >= 0])
    if len(known) < 2:
        return []
    folds = []
    for held in np.array_split(known, min(len(known), ONE_BY_ONE_UP_TO)):
        today = np.isin(days, held)
        others = ~today & (days >= 0)
        present = np.unique(samples[today])
        returning = np.isin(present, samples[others]).sum() / len(np.unique(samples[others]))
        parts = max(ceil(PARTS_OF_A_DAY * returning), 1)
        for part in range(parts):
            tested = np.isin(samples, present[part::parts])
            folds.append(Split(np.flatnonzero(others & ~tested), np.flatnonzero(today & tested)))
    return [fold for fold in folds if len(fold.test) and len(fold.train)]


def clearly_lower(losses: Floats, others: Floats, samples: Ints, errors: float = 1.0) -> bool:
    """Whether `losses` are lower by over so many standard errors. Each sample counts once."""
    codes = np.unique(samples, return_inverse=True)[1]
    gains = np.bincount(codes, others - losses) / np.bincount(codes)
    if len(gains) < 2:
        return False
    errors += (errors**3 + errors) / (4 * (len(gains) - 1))  # Nearly Student's t.
    return bool(gains.mean() > errors * gains.std(ddof=1) / np.sqrt(len(gains)))
