"""The array types that the model passes around."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

ROWS_AT_ONCE = 2000


def stacked(rows: Sequence[Floats], width: int) -> Floats:
    """As `np.array(rows)`, in pieces, so that other threads run between them."""
    matrix = np.empty((len(rows), width))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        matrix[start : start + ROWS_AT_ONCE] = rows[start : start + ROWS_AT_ONCE]
    return matrix
