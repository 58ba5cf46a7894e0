"""A run with few enough readings to draw many times a second."""

from dataclasses import replace

import numpy as np

from olfgui.model.enose.runs import Run

MOST_READINGS, MOST_LOOKED_AT = 400, 30_000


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
