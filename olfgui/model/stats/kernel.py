"""Kernel ridge regression, with every row's leave-one-out prediction in closed form."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.additive import equal_patterns
from olfgui.model.stats.arrays import Floats

Reals = NDArray[Any]
"""Single precision where it is large, which halves both memory and time."""

BLOCK = 256
EXACT_GAPS_UP_TO = 3e11
"""Rows cubed times patterns of missing values. Beyond it, gaps are filled with the mean."""


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A new row is predicted as `kernel @ weights + offset + hints * slopes`."""

    weights: Reals
    offset: Floats
    slopes: Floats
    held_out: Floats
    """Each training row as predicted from the others."""


def kernel_ridge(
    kernel: Reals,
    targets: Floats,
    ridge: float,
    hints: Floats | None = None,
    progress: Progress = silent,
) -> KernelRidge:
    """Fit each column of `targets` on the rows where it is not NaN.

    A column of `hints` is an outside guess at that column of `targets`. It gets a slope that is
    not penalized like the rest, but drawn towards the slope that all columns share.
    """
    missing = np.isnan(targets)
    mean = np.nansum(targets, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    centered = np.where(missing, 0, targets - mean)
    hints = np.zeros_like(centered) if hints is None else hints
    hint_mean = hints.mean(axis=0)
    both = np.stack([centered, hints - hint_mean]).astype(np.float32)
    weights, residuals = np.zeros((2, *both.shape), np.float32)
    patterns = equal_patterns(np.packbits(column).tobytes() for column in missing.T)
    if len(patterns) * len(kernel) ** 3 > EXACT_GAPS_UP_TO:
        patterns, missing = [list(range(len(mean)))], np.zeros_like(missing)
    for number, columns in enumerate(patterns):
        stage = part_of(progress, number / len(patterns), (number + 1) / len(patterns))
        rows, gaps = np.flatnonzero(~missing[:, columns[0]]), np.flatnonzero(missing[:, columns[0]])
        system = kernel[np.ix_(rows, rows)].astype(np.float32, copy=False)
        system += 1  # The intercept, which is then found anew for each row that is left out.
        system.flat[:: len(rows) + 1] += ridge
        root = inverse_root(system, stage)
        diagonal = np.einsum("ij,ij->j", root, root)[:, None]
        for given, solved, missed in zip(both, weights, residuals, strict=True):
            cells, others = (rows[:, None], columns), (gaps[:, None], columns)
            solved[cells] = root.T @ (root @ given[cells])
            missed[cells] = solved[cells] / diagonal
            missed[others] = given[others] - (kernel[np.ix_(gaps, rows)] + 1) @ solved[cells]
    slopes = _slopes(centered, both[1], weights[1])
    final = weights[0] - weights[1] * slopes.astype(np.float32)
    offset = mean + final.sum(axis=0, dtype=float) - hint_mean * slopes
    return KernelRidge(
        final, offset, slopes, mean + centered - residuals[0] + residuals[1] * slopes
    )


def _slopes(targets: Floats, hints: Floats, solved_hints: Floats) -> Floats:
    """By generalized least squares, shared in units of each target's standard deviation."""
    spread = targets.std(axis=0) + 1e-12
    cross, square = (
        (solved_hints * targets).sum(axis=0) / spread,
        (solved_hints * hints).sum(axis=0),
    )
    shared = cross.sum() / (square.sum() + 1)
    return np.maximum(shared + (cross - shared * square) / (square + 100), 0) * spread


def inverse_root(matrix: Reals, progress: Progress = silent) -> Reals:
    """Overwrite a positive definite matrix by the triangle T for which T.T @ T is its inverse.

    Block by block, since LAPACK's one long call would hold the GIL and could not be cancelled.
    """
    for start in range(0, len(matrix), BLOCK):
        progress((start / len(matrix)) ** 3, "Learning")
        new, old = slice(start, start + BLOCK), slice(start)
        factor = matrix[new, old] @ matrix[old, old].T
        corner = np.linalg.inv(np.linalg.cholesky(matrix[new, new] - factor @ factor.T))
        matrix[new, old] = -(corner @ factor) @ matrix[old, old]
        matrix[new, new] = corner
        matrix[old, new] = 0
    return matrix
