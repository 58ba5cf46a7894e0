"""Many comparisons at once: adjusted p-values, and the letters that sum them up."""

from functools import lru_cache
from string import ascii_letters

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.lazy import special

# SciPy integrates anew for each value, which takes seconds for a table of pairs, and its Dunnett's
# test knows no assessors. So each distribution is tabulated once for a known variance.
_LIMITS = np.linspace(0, 9, 901)
_NORMAL = np.linspace(-8, 12, 201)
_NORMAL_WEIGHTS = np.exp(-(_NORMAL**2) / 2) / np.exp(-(_NORMAL**2) / 2).sum()


def t_p(t: Floats | float, df: Floats | float) -> Floats:
    """The two-sided p of Student's t."""
    return 2 * special().stdtr(df, -np.abs(t))


def tukey_p(t: Floats, count: int, df: float) -> Floats:
    """The chance that any pair of `count` equal means gives a t of this size."""
    return _studentized(_range_tail(count), t, df)


def dunnett_p(t: Floats, count: int, df: float, correlation: float = 0.5) -> Floats:
    """The chance that any of `count` comparisons with one control gives a t of this size."""
    return _studentized(_maximum_tail(count, round(min(max(correlation, 0), 0.95), 2)), t, df)


@lru_cache(maxsize=32)
def _range_tail(count: int) -> Floats:
    below = special().ndtr(_NORMAL)
    within = below - special().ndtr(_NORMAL - np.sqrt(2) * _LIMITS[:, None])
    return count * (below ** (count - 1) - within ** (count - 1)) @ _NORMAL_WEIGHTS


@lru_cache(maxsize=32)
def _maximum_tail(count: int, correlation: float) -> Floats:
    shared, own = np.sqrt(correlation) * _NORMAL, np.sqrt(1 - correlation)
    outside = sum(special().ndtr((side * shared - _LIMITS[:, None]) / own) for side in (1, -1))
    return (1 - (1 - outside) ** count) @ _NORMAL_WEIGHTS


def _studentized(tail: Floats, t: Floats, df: float) -> Floats:
    """The `tail` at t × s, averaged over the distribution of an estimated deviation s."""
    ends = special().chdtri(df, np.array([1 - 1e-10, 1e-10])) / df
    low, high = np.log(ends) / 2
    logs = np.linspace(low, high, 64 if df > 8 else 512)
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    limits = np.abs(t)[..., None] * np.exp(logs)
    tails = np.exp(np.interp(limits, _LIMITS, np.log(np.clip(tail, 1e-16, 1))))
    return np.minimum(tails @ weights / weights.sum(), 1)


def holm(p: Floats) -> Floats:
    """The p-values, adjusted for how many there are. NaN stays, and does not count."""
    order = np.argsort(p)
    factors = np.isfinite(p).sum() - np.arange(len(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * factors), 1)
    return adjusted


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. NaN stays, and does not count."""
    order = np.argsort(p)
    scaled = p[order] * np.isfinite(p).sum() / np.arange(1, len(p) + 1)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.fmin.accumulate(scaled[::-1])[::-1], 1)
    return adjusted


def group_letters(means: Floats, differ: Bools) -> list[str]:
    """Letters for each mean, "a" for the highest. Two share one unless `differ` holds for them."""
    order = np.argsort(-means, kind="stable")
    alike = ~differ[np.ix_(order, order)]
    groups: list[list[int]] = []
    covered = np.zeros_like(alike)
    for first in range(len(order)):
        # Each pair that has no letter yet starts a group, which takes in all that it can.
        while len(open_pairs := np.flatnonzero(alike[first] & ~covered[first])):
            others = open_pairs[open_pairs != first]
            group = sorted({first, *others[:1].tolist()})
            fits = alike[group].all(axis=0)
            for place in np.flatnonzero(fits).tolist():
                if fits[place] and place not in group:
                    group.append(place)
                    fits &= alike[place]
            covered[np.ix_(group, group)] = True
            groups.append(sorted(group))
    letters = [""] * len(order)
    for number, group in enumerate(sorted(groups)):
        turn, letter = divmod(number, len(ascii_letters))
        for place in group:
            letters[order[place]] += ascii_letters[letter] + (str(turn) if turn else "")
    return letters
