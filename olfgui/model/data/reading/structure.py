"""Evidence about a column's role from the design itself, for when its header says nothing."""

import math
import re
from collections.abc import Sequence

import numpy as np

from olfgui.model.data.factors import combinations
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.grid import Column
from olfgui.model.data.reading.words import Meaning, meaning
from olfgui.model.stats.arrays import Floats

_LEVEL_PATTERNS: dict[Meaning, str] = {
    "assessor": r"\S+@\S+\.\w+|(j|as|ass|pan|cons)[ _.-]?\d+",
    "replicate": r"r[ _.-]?\d",
    "session": r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}",
    "other": r"(\S+[ T])?\d\d?:\d\d.*",
}

_ROWS_FOR_EFFECTS = 30_000


def meaning_of_names(levels: Sequence[str]) -> Meaning | None:
    """What names such as "Judge 3", "R2" or dates say that their column is."""
    names = [name for name in levels[:20] if name]
    for meant, pattern in _LEVEL_PATTERNS.items():
        if all(re.fullmatch(pattern, name, re.IGNORECASE) for name in names):
            return meant
    meanings = {meaning(re.sub(r"[ _][A-Z]$", "", name)) for name in names}
    if len(meanings) == 1 and meanings <= {"sample", "assessor", "replicate", "session", "site"}:
        return meanings.pop()
    return None


def are_crossed(first: Factor, second: Factor) -> bool:
    """Whether the pairs of levels are spread far more evenly than chance would spread them.

    A planned design is, even with gaps. Ratings never are. This is the lower tail of the
    chi-square test of equal counts, through the Chernoff bound.
    """
    if min(len(first.levels), len(second.levels)) < 2:
        return False
    counts = np.bincount(combinations([first, second])).astype(float)
    rows, pairs = len(first.codes), len(first.levels) * len(second.levels)
    ratio = max((counts @ counts * pairs / rows - rows) / (pairs - 1), 0.02)
    return ratio < 0.9 and (pairs - 1) / 2 * (1 - ratio + math.log(ratio)) < -7


def counts_rows(column: Column) -> bool:
    """Whether the column is a running number."""
    steps = np.diff(column.numbers[:1000])
    return bool(len(steps) and (steps > 0).all() and np.median(steps) == 1)


def level_effects(factor: Factor, ratings: Sequence[Column]) -> Floats:
    """Descriptors by levels: each level's departure from the mean, in standard errors."""
    effects = np.zeros((len(ratings), len(factor.levels)))
    rows = np.arange(min(len(factor.codes), _ROWS_FOR_EFFECTS))
    for effect, column in zip(effects, ratings, strict=True):
        rated = rows[~np.isnan(column.numbers[rows])]
        values, codes = column.numbers[rated], factor.codes[rated]
        if len(values) and values.std() > 0:
            sums = np.bincount(codes, (values - values.mean()) / values.std(), len(effect))
            effect[:] = sums / np.sqrt(np.bincount(codes, minlength=len(effect)).clip(1))
    return effects


def influence(factor: Factor, ratings: Sequence[Column]) -> float:
    """The mean square of a factor. About 1 if it has nothing to do with the ratings."""
    squares = (level_effects(factor, ratings) ** 2).sum()
    levels = np.count_nonzero(np.bincount(factor.codes[:_ROWS_FOR_EFFECTS]))
    return float(squares / max(len(ratings) * (levels - 1), 1))


def assessor_votes(first: Factor, second: Factor, ratings: Sequence[Column]) -> int:
    """Above zero if the left column looks like the assessor, and below if the right one does."""

    def traits(factor: Factor, other: Factor) -> list[float]:
        effects = level_effects(factor, ratings)
        return [
            # Panels mostly have more assessors than samples,
            len(factor.levels),
            # samples are chosen to differ,
            -influence(factor, ratings),
            # an assessor is high or low on all descriptors at once,
            (effects.sum(axis=0) ** 2).sum() / max((effects**2).sum(), 1e-12),
            # each assessor gets the samples in an order of their own,
            _is_shuffled_within(other, factor),
            # and samples have three-digit codes.
            not all(re.fullmatch(r"\d{3}", name) for name in factor.levels),
        ]

    ahead = np.sign(np.subtract(traits(first, second), traits(second, first)).round(9))
    votes = int(ahead @ [1, 1, 1, 3, 2]) + 1  # Assessors also tend to come first.
    # Use of the scale is the surest of the weak signs, so they may not outvote it.
    return 0 if votes * ahead[2] < 0 and not ahead[3:].any() else votes


def _is_shuffled_within(inner: Factor, outer: Factor) -> bool:
    same_block = outer.codes[1:] == outer.codes[:-1]
    steps = np.diff(inner.codes)[same_block]
    steps = steps[steps != 0]
    return bool(same_block.mean() > 0.6 and len(steps) and (steps == 1).mean() < 0.5)
