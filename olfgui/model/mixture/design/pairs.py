"""Splitting a smell into two."""

import numpy as np

from olfgui.model.errors import NotEnoughData
from olfgui.model.mixture.design.problem import Pair
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import largest, row_lengths

EVERY_PAIR = 2000
"""Up to this many rows, every pair is tried."""
BLOCK = 32


def split(
    profiles: Floats,
    target: Floats,
    count: int = 5,
    least_share: float = 0.2,
    progress: Progress = silent,
) -> tuple[Pair, ...]:
    """The `count` pairs of rows whose blend is nearest to the target, the best first.

    Each of the two has at least `least_share` of the smell. Leave the target out of the rows.
    """
    if len(profiles) < 2:
        raise NotEnoughData("To split a smell, at least two other smells are needed.")
    offsets = profiles - target
    squares = row_lengths(offsets) ** 2
    # In a large set, the rows nearest to the target are each tried with every partner. The best
    # partners then get their turn, until the best pairs hold no row that has not had one.
    waiting = np.argsort(squares, kind="stable")[: 256 if len(squares) > EVERY_PAIR else None]
    tried = np.zeros(len(squares), dtype=bool)
    pairs: list[Pair] = []
    kept = max(count, BLOCK)
    while len(waiting):
        for at in range(0, len(waiting), BLOCK):
            progress(at / len(waiting), "Trying pairs")
            block = waiting[at : at + BLOCK]
            distances, shares = _blends(offsets, squares, block, least_share)
            for row, distance in zip(block, distances, strict=True):
                tried[row] = True
                distance[tried] = np.inf
            worst = pairs[-1].distance ** 2 if len(pairs) == kept else np.inf
            for place in largest(-distances.ravel(), kept, -worst):
                row, other = divmod(int(place), len(squares))
                pairs.append(_pair(offsets, int(block[row]), other, float(shares[row, other])))
            pairs = sorted(pairs, key=lambda pair: pair.distance)[:kept]
        members = np.unique([(pair.first, pair.second) for pair in pairs])
        waiting = members[~tried[members]]
    return tuple(pairs[:count])


def _blends(offsets: Floats, squares: Floats, block: Ints, least: float) -> tuple[Floats, Floats]:
    """For each row of the block with each partner: the squared distance and the row's share."""
    toward = squares - offsets[block] @ offsets.T
    apart = 2 * toward - squares + squares[block, None]
    shares = np.clip(toward / np.maximum(apart, 1e-300), least, 1 - least)
    return squares + shares * (shares * apart - 2 * toward), shares


def _pair(offsets: Floats, first: int, second: int, share: float) -> Pair:
    if share < 0.5:
        first, second, share = second, first, 1 - share
    miss = share * offsets[first] + (1 - share) * offsets[second]
    return Pair(first, second, share, float(np.linalg.norm(miss)))
