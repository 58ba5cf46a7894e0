"""Non-negative least squares over a dictionary with far more rows than the answer uses."""

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints


def largest(values: Floats, count: int, above: float = 0.0) -> Ints:
    """Where the `count` largest values are, the largest first. Only those over `above` count."""
    places = np.flatnonzero(values > above)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-values[places], count)[:count]])
    return places[np.argsort(-values[places], kind="stable")]


def row_lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def nonnegative_fit(rows: Floats, target: Floats) -> Floats:
    """The weights ≥ 0 that bring `weights @ rows` nearest to the target.

    It is solved on a working set, grown by the rows that break the optimality conditions.
    """
    from scipy.optimize import nnls  # slow to import, and most callers of this module need none

    lengths = row_lengths(rows)
    lengths[lengths == 0] = 1.0
    weights, used, miss = np.zeros(len(rows)), np.zeros(0, dtype=np.int64), target
    rounding = 1e-13 * float(np.linalg.norm(target))
    while True:
        pull = rows @ miss / lengths
        pull[used] = 0
        entering = largest(pull, max(60, 2 * len(used)), rounding)
        if not len(entering):
            return weights
        working = np.union1d(used, entering)
        found, left = nnls(rows[working].T / lengths[working], target, maxiter=50 * len(working))
        if left >= np.linalg.norm(miss) - rounding:
            return weights
        weights[working] = found / lengths[working]
        used = working[found > 0]
        miss = target - weights[used] @ rows[used]
