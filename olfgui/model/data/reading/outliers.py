"""Values that cannot belong to the scale that the rest of a table is on."""

import numpy as np

from olfgui.model.stats.arrays import Floats

_SAMPLE_CELLS = 100_000


def plausible_range(values: Floats) -> tuple[float, float] | None:
    """The range of the scale, if a gap wider than all of it parts some values from it.

    Descriptors share a scale, so the table is judged as a whole. A test per column would flag the
    one lemon in a sparse table of odors.
    """
    step = max(values.size // _SAMPLE_CELLS, 1)
    sample = values[::step][~np.isnan(values[::step])]
    if len(sample) < 12:
        return None
    rare = max(len(sample) // 100, min(len(sample) // 10, 5))
    ordered = np.sort(sample)
    low, high = ordered[rare], ordered[-rare - 1]
    least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    top = _end_of_scale(values, ordered, low, high) if most - high > high - low else most
    bottom = least
    if low - least > high - low:
        bottom = -_end_of_scale(-values, -ordered[::-1], -high, -low)
    # A code for "missing", such as -1, in ratings that are otherwise never negative.
    is_code = bottom < 0 <= low and bottom == round(bottom) and (values[values < 0] == bottom).all()
    if is_code and (low >= 1 or (ordered == 0).sum() > 4 * (ordered < 0).sum()):
        bottom = 0
    return None if (bottom, top) == (least, most) else (bottom, top)


def _end_of_scale(values: Floats, ordered: Floats, low: float, high: float) -> float:
    levels, counts = np.unique(values[values >= high], return_counts=True)
    skewed = np.median(ordered) - low < 0.15 * (high - low) or high == low
    for index in np.flatnonzero(np.diff(levels) > levels[:-1] - low):
        end, beyond = levels[index], levels[index + 1]
        if len(np.unique(ordered[ordered <= end])) < 4:
            continue  # Too little of the scale is in use to know where it ends.
        # In sparse data a lone high percentage is honest, unless the scale clearly stops earlier.
        stops = end <= 15 and (counts[index] >= 3 or len(ordered) >= 2000)
        if not skewed or abs(beyond) > 100 or stops:
            return float(end)
    return float(levels[-1])
