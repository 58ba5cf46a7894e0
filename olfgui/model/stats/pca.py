"""Principal components."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Components:
    scores: Floats
    """Rows × components."""
    loadings: Floats
    """Columns × components, each of length 1: `scores = (matrix - center) @ loadings`."""
    explained: Floats
    """Each component's share of the whole variance."""
    center: Floats


def principal_components(matrix: Floats, count: int) -> Components:
    """The first `count` components of the centered, unscaled columns.

    A blank counts as its column's mean. Components beyond the rank of the matrix are all zero, so
    there are always `count`. Each component's largest loading is positive.
    """
    known = np.isfinite(matrix)
    filled = np.where(known, matrix, 0.0)
    center = filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    centered = np.where(known, filled - center, 0.0)
    _, strengths, directions = np.linalg.svd(centered, full_matrices=False)
    rounding = max(matrix.shape) * np.finfo(float).eps * np.linalg.norm(filled)
    rank = min(count, int(np.sum(strengths > rounding)))

    loadings, explained = np.zeros((matrix.shape[1], count)), np.zeros(count)
    for component, direction in enumerate(directions[:rank]):
        # Of loadings that tie, the first decides: rounding must not flip a map.
        largest = np.argmax(np.abs(direction) >= np.abs(direction).max() * (1 - 1e-9))
        loadings[:, component] = direction * np.sign(direction[largest])
    explained[:rank] = strengths[:rank] ** 2 / np.sum(strengths**2)
    return Components(centered @ loadings, loadings, explained, center)


def component_titles(explained: Floats) -> list[str]:
    return [f"PC{axis + 1} ({share:.0%})" for axis, share in enumerate(explained)]
