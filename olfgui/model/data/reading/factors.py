"""Counting with columns of names."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from olfgui.model.data.ratings import Factor
from olfgui.model.stats.arrays import Ints


def factor_of(names: Sequence[str], codes: Ints | None = None) -> Factor:
    """The factor of `names[codes]`. Equal names become one level, in order of first use."""
    name_codes, distinct = pd.factorize(np.array(names, dtype=object))
    if codes is None:
        return Factor(tuple(distinct), name_codes)
    recode, used = np.zeros(len(distinct), dtype=np.int64), pd.unique(name_codes[_in_use(codes)])
    recode[used] = np.arange(len(used))
    return Factor(tuple(distinct[used]), recode[name_codes][codes])


def _in_use(codes: Ints) -> Ints:
    """The codes in order of first use."""
    first = first_rows(codes) if len(codes) else codes
    return np.argsort(first, kind="stable")[: np.count_nonzero(first < len(codes))]


def combinations(factors: Sequence[Factor]) -> Ints:
    """For each row, a number below four times the rows that only its like rows share."""
    key, size = factors[0].codes, len(factors[0].levels)
    for factor in factors[1:]:
        key, size = key * len(factor.levels) + factor.codes, size * len(factor.levels)
        if size > 4 * len(key):
            key, distinct = pd.factorize(key)
            size = len(distinct)
    return key


def count_combinations(factors: Sequence[Factor]) -> int:
    return int(np.count_nonzero(np.bincount(combinations(factors))))


def determines(factor: Factor, other: Factor) -> bool:
    """Whether each level of `factor` always goes with the same level of `other`."""
    return count_combinations([factor, other]) == len(factor.levels)


def first_rows(codes: Ints) -> Ints:
    """For each code, the first row that has it."""
    first = np.full(codes.max() + 1, len(codes), dtype=np.int64)
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def occurrences(key: Ints) -> Ints:
    """For each row, how many earlier rows have its key."""
    if np.bincount(key).max() == 1:
        return np.zeros(len(key), dtype=np.int64)
    return np.asarray(pd.Series(key).groupby(key).cumcount(), dtype=np.int64)


def joined(factors: Sequence[Factor]) -> Factor:
    """One factor whose names string together those of several."""
    if len(factors) == 1:
        return factors[0]
    codes, _ = pd.factorize(combinations(factors))
    parts = [[f.levels[code] for code in f.codes[first_rows(codes)]] for f in factors]
    names = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]
    if len(set(names)) < len(names):  # "A B" + "C" is not "A" + "B C".
        names = [" | ".join(row) for row in zip(*parts, strict=True)]
    return factor_of(names, codes)
