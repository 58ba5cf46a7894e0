"""How well predictions follow measurements."""

import numpy as np

from olfgui.model.stats.arrays import Floats


def unit_rows(matrix: Floats) -> Floats:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)


def unit_columns(matrix: Floats) -> Floats:
    """Each column centered and scaled to length 1. A constant column becomes all zero."""
    centered = matrix - matrix.mean(axis=-2, keepdims=True)
    length = np.linalg.norm(centered, axis=-2, keepdims=True)
    # Centering a constant leaves rounding noise, which must not pass for a signal.
    varies = length > 1e-12 * np.linalg.norm(matrix, axis=-2, keepdims=True)
    return np.divide(centered, length, out=np.zeros_like(centered), where=varies)


def column_correlations(predicted: Floats, measured: Floats) -> Floats:
    """Pearson's r of each pair of columns. A constant column scores 0."""
    return np.clip((unit_columns(predicted) * unit_columns(measured)).sum(axis=-2), -1, 1)


def correlation_matrix(matrix: Floats) -> Floats:
    """Pearson's r between all columns. A constant column has 0 with every column."""
    unit = unit_columns(matrix)
    return np.clip(unit.T @ unit, -1, 1)
