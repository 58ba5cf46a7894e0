"""The scale that a study was rated on, and how it is inferred from the ratings."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.ratings import TICKED_KINDS, Ratings
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Bools, Floats

_CATEGORY_TOPS = (3, 5, 7, 9)
_LINE_TOPS = (1, 5, 10, 15, 20, 50, 100, 150)
_HIGH_CODES = (77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999)
_LOW_CODES = (-1, -9, -88, -99, -999, -9999)
_FEWEST_VALUES, _CELLS_SAMPLED = 12, 100_000


@dataclass(frozen=True)
class Scale:
    """The lowest and the highest possible rating. No other value counts in a mean."""

    low: float
    high: float
    missing_codes: tuple[float, ...] = ()
    """Numbers that stand for "not rated", such as 99."""

    def __post_init__(self) -> None:
        if not -np.inf < self.low < self.high < np.inf:
            raise InputError("A scale's lowest rating must be below its highest.")

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def excludes(self, values: Floats) -> Bools:
        outside = (values < self.low) | (values > self.high)
        return outside | np.isin(values, self.missing_codes) if self.missing_codes else outside


def infer_scales(
    ratings: Ratings, outcomes: list[int]
) -> tuple[Scale | None, tuple[tuple[int, Scale | None], ...]]:
    """The scale that the descriptors share, and the columns that have one of their own.

    The descriptors are judged together: alone, the one lemon in a table of odors would be a slip.
    """
    values = ratings.values
    own = {column: _infer(ratings, [column]) for column in outcomes}
    shared = [column for column in range(values.shape[1]) if column not in own]
    if ratings.kind in TICKED_KINDS or not shared:
        return None, tuple(own.items())
    if (scale := _infer(ratings, shared)) is not None:
        top = values[:2000]
        strays = (scale.excludes(top) & ~np.isin(top, scale.missing_codes)).sum(axis=0)
        is_apart = strays > np.maximum((~np.isnan(top)).sum(axis=0) / 4, 1)
        own |= {column: _infer(ratings, [column]) for column in shared if is_apart[column]}
    return scale, tuple(own.items())


def _infer(ratings: Ratings, columns: list[int]) -> Scale | None:
    values = ratings.values
    step = max(len(values) * len(columns) // _CELLS_SAMPLED, 1)
    sample = np.sort(values[::step, columns], axis=None)
    sample = sample[~np.isnan(sample)]
    if len(sample) < _FEWEST_VALUES:
        return None
    # The tails are needed whole, and the middle only for its quantiles.
    tails = np.quantile(sample, (0.05, 0.95))
    outer = [np.unique(c[(c < tails[0]) | (c > tails[1])]) for c in (values[:, c] for c in columns)]
    levels = np.union1d(sample, np.concatenate(outer))
    codes = _missing_codes(sample, levels)
    sample, levels = sample[~np.isin(sample, codes)], np.setdiff1d(levels, codes)
    if len(sample) < _FEWEST_VALUES:
        return None
    is_whole = not (sample % 1).any()
    high = _end_of_ratings(ratings, columns, sample, levels, 1)
    low = -_end_of_ratings(ratings, columns, -sample[::-1], -levels[::-1], -1)
    if max(high, -low) > _LINE_TOPS[-1]:
        # These are measurements, which have no end.
        return Scale(np.floor(levels[0]), np.floor(levels[-1]) + 1, codes) if codes else None
    top = _usual_top(high, is_whole)
    if low < 0:
        return Scale(-_usual_top(-low, is_whole), top, codes)
    return Scale(1.0 if is_whole and low >= 1 and top in _CATEGORY_TOPS else 0.0, top, codes)


def _usual_top(highest: float, is_whole: bool) -> float:
    tops = _LINE_TOPS + _CATEGORY_TOPS if is_whole else _LINE_TOPS
    return float(min((top for top in tops if top >= highest and top > is_whole), default=highest))


def _missing_codes(sample: Floats, levels: Floats) -> tuple[float, ...]:
    """The customary codes that stand far from the ratings, however often they occur."""
    ratings = sample[~np.isin(sample, _HIGH_CODES + _LOW_CODES)]
    if len(ratings) < len(sample) / 2:
        return ()
    low, high = np.quantile(ratings, (0.02, 0.97))
    others = np.setdiff1d(levels, _HIGH_CODES + _LOW_CODES)
    is_sparse = np.median(ratings) - low <= 0.15 * (high - low)
    reach = others[-1] if is_sparse or high > 20 else high
    codes = [code for code in _HIGH_CODES if code > 3 * reach]
    is_bipolar = others[0] < 0 or high <= 2
    codes += [code for code in _LOW_CODES if code < 3 * others[0] - 3 or not is_bipolar]
    return tuple(float(code) for code in codes if code in levels)


def _end_of_ratings(
    ratings: Ratings, columns: list[int], sample: Floats, levels: Floats, sign: int
) -> float:
    """The highest value that is no slip. With `sign` -1, all values are mirrored.

    Slips are few, and lie beyond a gap that the ratings below it give no reason to expect. The
    lowest such gap is taken, so that slips cannot hide each other.
    """
    most = max(len(sample) // 20, min(len(sample) // 10, 5))
    start, bottom = sample[-most - 1], sample[most]
    is_sparse = sign > 0 and np.median(sample) - bottom <= 0.15 * (start - bottom)
    tail = levels[levels >= start]
    for index in np.flatnonzero(np.diff(tail) > 0.15 * (tail[:-1] - bottom)):
        end, beyond = tail[index], tail[index + 1]
        below = sample[: np.searchsorted(sample, end, "right")]
        is_whole = not (below % 1).any()
        # Below the ratings, only a negative value is impossible.
        limit = _usual_top(end, is_whole) if end > 0 else 0
        if beyond <= limit or len(np.unique(below)) < 4:
            continue
        # One unused point is no gap where hardly anybody used the point below it.
        if is_whole and end > 0 and beyond - end == 2 and np.count_nonzero(below == end) < 4:
            continue
        # How fast the ratings thin out towards their end. At a scale's end, they pile up.
        last = below[-min(11, len(below) // 2) :]
        spread = float(np.mean(last[1:] - last[0]))
        gap, count = beyond - end - is_whole, max(len(sample) - len(below), 1)
        widths, is_panel = (beyond - end) / (end - bottom + 1e-9), ratings.assessors is not None
        if is_sparse:  # A lone high percentage is honest, unless the scale clearly stops earlier.
            stops = end <= 15 and spread < 0.03 * end < gap
            is_slip = stops or (widths > 1 and beyond > 100) or (widths > 2 and is_panel)
        elif is_panel:
            is_clear = end >= 0.97 * limit or beyond >= 1.45 * limit
            is_slip = widths > 1 or (is_clear and gap * count > 9 * spread)
        else:
            is_slip = widths > 2 or (widths > 1 and spread < 0.1 * (end - bottom))
        if is_slip and not _panel_agrees(ratings, columns, sign, end):
            return float(end)
    return float(levels[-1])


def _panel_agrees(ratings: Ratings, columns: list[int], sign: int, end: float) -> bool:
    """Whether most ratings of some sample on some descriptor lie beyond `end`, but not of all."""
    samples = ratings.samples.codes
    for column in columns:
        values = ratings.values[:, column]
        beyond = np.bincount(samples, sign * values > end)
        agreed = (beyond > 2) & (beyond > np.bincount(samples, ~np.isnan(values)) / 2)
        if agreed.any() and not agreed.all():
            return True
    return False
