"""Splitting a smell into two."""

import numpy as np

from olfgui.model.mixture.design.problem import Pair
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats


def split(
    profiles: Floats,
    target: Floats,
    count: int = 5,
    least_share: float = 0.2,
    progress: Progress = silent,
) -> tuple[Pair, ...]:
    """The `count` pairs of rows whose blend is nearest to the target, the best first.

    Each of the two has at least `least_share` of the smell. Leave the target itself out of the rows.
    """
    offsets, pairs = profiles - target, []
    for first in range(len(offsets)):
        for second in range(first):
            step = offsets[first] - offsets[second]
            share = np.clip(-offsets[second] @ step / (step @ step), least_share, 1 - least_share)
            distance = float(np.linalg.norm(offsets[second] + share * step))
            pairs.append(Pair(first, second, float(share), distance))
    return tuple(sorted(pairs, key=lambda pair: pair.distance)[:count])
