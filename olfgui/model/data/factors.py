"""Counting with columns of names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.ratings import Factor
from olfgui.model.stats.arrays import Floats, Ints

_ROWS_TESTED = 30_000


def factorized(values: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """Each value's code, and the distinct values in order of first use."""
    import pandas as pd

    return pd.factorize(values, use_na_sentinel=False)


def factor_of(names: Sequence[str], codes: Ints | None = None) -> Factor:
    """The factor of `names[codes]`. Equal names become one level, in order of first use."""
    name_codes, distinct = factorized(np.array(names, dtype=object))
    if codes is None:
        return Factor(tuple(distinct), name_codes)
    first = first_rows(codes) if len(codes) else codes
    in_use = np.argsort(first, kind="stable")[: np.count_nonzero(first < len(codes))]
    recode, used = np.zeros(len(distinct), dtype=np.int64), factorized(name_codes[in_use])[1]
    recode[used] = np.arange(len(used))
    return Factor(tuple(distinct[used]), recode[name_codes][codes])


def numbered(codes: Ints) -> Factor:
    """The factor whose levels are named 1, 2, 3 and so on."""
    return Factor(tuple(map(str, range(1, codes.max() + 2))), codes)


def combinations(factors: Sequence[Factor]) -> Ints:
    """For each row, a number below four times the rows that only its like rows share."""
    key, size = factors[0].codes, len(factors[0].levels)
    for factor in factors[1:]:
        key, size = key * len(factor.levels) + factor.codes, size * len(factor.levels)
        if size > 4 * len(key):
            key, distinct = factorized(key)
            size = len(distinct)
    return key


def count_combinations(factors: Sequence[Factor]) -> int:
    return _count(combinations(factors))


def _count(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def first_rows(codes: Ints) -> Ints:
    """For each code, the first row that has it."""
    first = np.full(codes.max() + 1, len(codes), dtype=np.int64)
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def occurrences(key: Ints) -> Ints:
    """For each row, how many earlier rows have its key."""
    import pandas as pd

    if np.bincount(key).max() == 1:
        return np.zeros(len(key), dtype=np.int64)
    return np.asarray(pd.Series(key).groupby(key).cumcount(), dtype=np.int64)


def combined(factors: Sequence[Factor]) -> Factor:
    """One factor whose names string together those of several."""
    if len(factors) == 1:
        return factors[0]
    codes, _ = factorized(combinations(factors))
    parts = [[f.levels[code] for code in f.codes[first_rows(codes)]] for f in factors]
    names = [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]
    if len(set(names)) < len(names):  # "A B" + "C" is not "A" + "B C".
        names = [" | ".join(row) for row in zip(*parts, strict=True)]
    return factor_of(names, codes)


def is_mean_of(numbers: Floats, others: Sequence[Floats]) -> bool:
    """Whether nearly all numbers are the mean of the `others` in their place, but for rounding."""
    if len(others) < 2:
        return False
    counts = np.count_nonzero(~np.isnan(others), axis=0)
    both = (counts > 1) & ~np.isnan(numbers)
    stacked, own = np.array(others)[:, both], numbers[both]
    if len(own) < 4:
        return False
    misses = np.abs(own - np.nanmean(stacked, axis=0))
    # Where all agree, or differ by fixed steps, one of them is the mean of the others anyway.
    spreads = np.nanstd(stacked, axis=0)
    return bool(np.median(spreads) > 0.2 and spreads.std() > 1e-6 and (misses < 0.051).mean() > 0.9)


def changes_ratings(
    factor: Factor, samples: Factor, repeats: Ints, ratings: Sequence[Floats], share: float
) -> bool:
    """Whether samples are rated much differently at the factor's levels, as no replicates are.

    Rows with one number in `repeats` differ only in the factor. On some descriptor, its effect
    within the samples must be significant and make up this `share` of all variance.
    """
    from scipy.special import fdtrc

    tested = np.flatnonzero(repeats <= np.quantile(repeats, min(_ROWS_TESTED / len(repeats), 1)))
    cells = combinations([samples, factor])

    def means(codes: Ints, values: Floats) -> Floats:
        return np.bincount(codes, values)[codes] / np.bincount(codes)[codes]

    for column in ratings:
        rows = tested[~np.isnan(column[tested])]
        if not len(rows):
            continue
        values = column[rows]
        within = values - means(repeats[rows], values)
        effect = means(cells[rows], within)
        between, error = effect @ effect, (within - effect) @ (within - effect)
        degrees = _count(cells[rows]) - _count(samples.codes[rows])
        error_degrees = len(rows) - _count(repeats[rows]) - degrees
        if min(degrees, error_degrees) < 1:
            continue
        noise = max(float(error) / error_degrees, 1e-12)
        is_large = between - degrees * noise > share * len(rows) * values.var() > 0
        if is_large and fdtrc(degrees, error_degrees, between / degrees / noise) < 1e-3 / len(
            ratings
        ):
            return True
    return False
