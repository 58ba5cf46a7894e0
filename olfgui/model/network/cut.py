"""Which samples have which raw words: tags as they are, and ratings cut at a level."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.stats.arrays import Floats, Ints

WORDS_PER_SAMPLE = 5
MOST_TAGGED_SHARE = 0.25
MOST_USES_OF_OWN_WORDS = 1
_ROWS_PER_STEP = 1000


@dataclass(frozen=True, eq=False)
class Marks:
    """Sample `samples[i]` has descriptor `descriptors[i]`."""

    samples: Ints
    descriptors: Ints
    cut: float | None = None
    cut_range: tuple[float, float] | None = None


def is_ballot(dataset: Dataset) -> bool:
    """Whether the descriptors were set beforehand. Assessors' own words seldom come up again."""
    ratings = dataset.ratings
    if ratings.kind == "cata":
        ticks = (ratings.values > 0).sum(axis=0)
        return bool(ticks.any() and np.median(ticks[ticks > 0]) > MOST_USES_OF_OWN_WORDS)
    return ratings.kind != "tags"


def marks_of(dataset: Dataset, cut: float | None) -> Marks:
    ratings = dataset.ratings
    if not is_ballot(dataset):
        # In steps, as a long list of tags would not fit in memory twice.
        starts = range(0, max(len(ratings.values), 1), _ROWS_PER_STEP)
        steps = [np.argwhere(ratings.values[at : at + _ROWS_PER_STEP] > 0) for at in starts]
        rows = np.concatenate([step[:, 0] + at for at, step in zip(starts, steps, strict=True)])
        return Marks(ratings.samples.codes[rows], np.concatenate(steps)[:, 1])
    means = dataset.profiles.values
    rated = means[~np.isnan(means)]
    if not len(rated) or rated.min() == rated.max():
        raise NotEnoughData(f"{dataset.name} needs ratings that differ to tell which words apply.")
    level = default_cut(rated, means.shape[1]) if cut is None else cut
    # A mean of exactly the level must not be lost to rounding.
    samples, descriptors = np.nonzero(means >= level - 1e-9 * np.ptp(rated))
    if not len(samples):
        raise NotEnoughData(
            f"no mean in {dataset.name} reaches the cut of {level:g}. "
            f"The highest is {rated.max():.4g}."
        )
    return Marks(samples, descriptors, level, (float(rated.min()), float(rated.max())))


def default_cut(rated: Floats, descriptors: int) -> float:
    """A round level that leaves a sample about as many words as a tag database gives it."""
    share = min(WORDS_PER_SAMPLE / descriptors, MOST_TAGGED_SHARE)
    level = max(np.quantile(rated, 1 - share, method="higher"), rated[rated > rated.min()].min())
    digits = 1 - int(np.floor(np.log10(level - rated.min())))
    return round(float(np.floor(level * 10.0**digits + 1e-9)) / 10.0**digits, digits)
