"""One small convex step: a quadratic program, solved exactly as a least-distance problem."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import nnls

from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Step:
    move: Floats
    prices: Floats
    """The Lagrange multiplier of each inequality."""
    balance: float
    """That of the equality."""


def quadratic_step(
    curvature: Floats, slope: Floats, sides: Floats, room: Floats, mass: Floats, lacking: float
) -> Step | None:
    """Minimize ½ d·curvature·d + slope·d, with sides·d ≤ room and mass·d = lacking.

    None means that no such d exists.
    """
    pivot = int(np.argmax(mass))
    move, prices = np.zeros(len(mass)), np.zeros(len(room))
    move[pivot] = lacking / mass[pivot]
    if len(mass) > 1:
        basis = np.eye(len(mass))
        basis[pivot] = -mass / mass[pivot]
        basis = np.delete(basis, pivot, axis=1)
        factor, failed = dpotrf(basis.T @ curvature @ basis)
        if failed:
            return None
        # Along these directions the objective is the squared distance from its free minimum.
        directions = basis @ dtrtri(factor)[0]
        move -= directions @ (directions.T @ (slope + curvature @ move))
        walls = sides @ directions
        lengths = np.sqrt(np.einsum("ij,ij->i", walls, walls))
        movable = lengths > 1e-12 * lengths.max()
        beyond = (sides @ move - room)[movable] / lengths[movable]
        if (scale := beyond.max(initial=0)) > 0:
            system = np.vstack([-walls[movable].T / lengths[movable], beyond / scale])
            corner = np.eye(1, len(system), len(system) - 1)[0]
            weights, left = nnls(system, corner, maxiter=50 * len(beyond))
            if left < 1e-7:
                return None
            prices[movable] = weights * scale / left**2 / lengths[movable]
            move -= directions @ (prices @ walls)
    pull = curvature[pivot] @ move + slope[pivot] + prices @ sides[:, pivot]
    return Step(move, prices, float(-pull / mass[pivot]))
