"""Dividing samples into those that a model learns from and those that test it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from olfgui.model.stats.arrays import Ints


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


def quarter_splits(samples: int, repeats: int, seed: int) -> list[Split]:
    """Random 3:1 splits by row. The training rows come shuffled."""
    rng = np.random.default_rng(seed)
    tested = ceil(samples / 4)
    orders = (rng.permutation(samples) for _ in range(repeats))
    return [Split(order[tested:], order[:tested]) for order in orders]


def consecutive_folds(samples: int, count: int) -> list[Split]:
    rows = np.arange(samples)
    return [Split(np.delete(rows, test), test) for test in np.array_split(rows, count)]


def group_codes(identities: Sequence[str], samples: int) -> Ints:
    """Number the samples so that those of one identity, and only those, share a number."""
    codes: dict[str | int, int] = {}
    keys = identities or [""] * samples
    return np.array([codes.setdefault(key or row, len(codes)) for row, key in enumerate(keys)])


def group_folds(groups: Ints, count: int, rng: np.random.Generator) -> list[Split]:
    """Random folds that keep each group whole. With few groups, each is a fold."""
    present = rng.permutation(np.unique(groups))
    held_out = (np.isin(groups, part) for part in np.array_split(present, min(count, len(present))))
    return [Split(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]
