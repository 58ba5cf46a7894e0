"""A run with few enough readings to draw many times a second."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.enose.runs import Run
from olfgui.model.stats.arrays import Floats

MOST_READINGS, MOST_LOOKED_AT = 400, 30_000


def extent(curves: Sequence[Floats], log: bool) -> tuple[float, float]:
    """An axis range in steps of a quarter or so, which seldom changes while the curves grow."""
    values = np.concatenate([[1.0], *curves])
    logs = 10 * np.log10(values[values > 0])
    low, high = (np.round(logs.min()) - 0.55) / 10, (np.round(logs.max()) + 0.55) / 10
    return (low, high) if log else (min(10**low, np.nanmin(values)), 10**high)


def thinned(run: Run) -> Run:
    """Each stretch gives its lowest and highest value, so spikes still show. A gap is NaN."""
    stride = len(run.times) // MOST_LOOKED_AT + 1
    times, ratios = run.times[::stride], run.ratios[::stride]
    if len(times) > MOST_READINGS:
        # A power of two keeps the stretches in place while the run grows.
        length = 2 ** int(np.ceil(np.log2(2 * len(times) / MOST_READINGS)))
        starts = np.arange(0, len(times), length)
        ends = np.minimum(starts + length, len(times)) - 1
        low, high = np.minimum.reduceat(ratios, starts), np.maximum.reduceat(ratios, starts)
        rising = ratios[ends] >= ratios[starts]
        pairs = np.stack([np.where(rising, low, high), np.where(rising, high, low)], axis=1)
        times = times[np.column_stack([starts, ends]).ravel()]
        ratios = pairs.reshape(len(times), -1)
    middles = [(start + end) / 2 for start, end in run.gaps[:MOST_READINGS]]
    at = times.searchsorted(middles)
    return replace(
        run, times=np.insert(times, at, middles), ratios=np.insert(ratios, at, np.nan, 0)
    )
