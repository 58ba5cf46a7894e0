"""Placing discs: linked ones side by side, and loose ones in rows."""

import numpy as np
from numpy.typing import NDArray

from olfgui.model.stats.arrays import Floats, Ints

Complexes = NDArray[np.complex128]

ASPECT = 1.45
"""The picture is this much wider than high, as the room for it on a screen is."""
DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
MOST_ANCHORS = 12
AFFINITY = 0.35
"""How much short links count beside a small frame."""
MOST_SWELLING = 1.6
ROUNDING = 4
"""Lower rounds the corners of a swollen disc more."""
PLACINGS = 120
"""Few discs are packed several times over, within this budget."""


def packed(radii: Floats, ties: Floats, random: np.random.Generator) -> Floats:
    """Centers for discs that must not overlap. `ties[i, j]` draws disc i towards disc j."""

    def cost(centers: Complexes) -> float:
        width, height = (
            (along + radii).max() - (along - radii).min() for along in (centers.real, centers.imag)
        )
        apart = (np.abs(centers[:, None] - centers) * ties).sum() / (ties.sum() or 1)
        return max(width / ASPECT, height) + AFFINITY * apart

    sizes = [radii, *radii * random.uniform(0.5, 1, (PLACINGS // len(radii), len(radii)))]
    orders = dict.fromkeys(tuple(np.argsort(-each, kind="stable")) for each in sizes)
    best = min((_one_by_one(radii, ties, np.array(order)) for order in orders), key=cost)
    return np.column_stack([best.real, best.imag])


def _one_by_one(radii: Floats, ties: Floats, order: Ints) -> Complexes:
    centers = np.zeros(len(radii), dtype=complex)
    for count, disc in enumerate(order[1:], 1):
        placed = order[:count]
        taken, reach = centers[placed], radii[placed] + radii[disc]
        tie = ties[disc, placed]
        # Beside the rightmost disc there is always room.
        rightmost = (taken.real + reach).argmax()
        anchors = [*np.argsort(-tie, kind="stable")[:MOST_ANCHORS], rightmost]
        anchors += [*range(max(count - MOST_ANCHORS, 0), count)]
        spots = (taken[anchors, None] + reach[anchors, None] * DIRECTIONS).ravel()
        distances = np.abs(spots[:, None] - taken)
        free = (distances >= reach * (1 - 1e-9)).all(axis=1)
        spots, distances = spots[free], distances[free]
        width = _span(spots.real, radii[disc], taken.real, radii[placed])
        height = _span(spots.imag, radii[disc], taken.imag, radii[placed])
        frame = np.maximum(width / ASPECT, height)
        off_center = np.abs(spots - np.average(taken, weights=radii[placed] ** 2))
        apart = distances @ tie / (tie.sum() or 1)
        centers[disc] = spots[(frame + AFFINITY * (apart + off_center)).argmin()]
    return centers


def room_to_swell(centers: Floats, radii: Floats, discs: Ints, directions: Floats) -> Floats:
    """By what factor each of `discs` can grow in a direction, a unit vector, into the gaps.

    Two discs share the gap between them, and the frame around them all is the outer limit.
    """
    offsets = centers - centers[:, None]
    distances = np.hypot(offsets[..., 0], offsets[..., 1])
    np.fill_diagonal(distances, np.inf)
    walls = distances * radii[:, None] / (radii[:, None] + radii)
    low, high = (centers - radii[:, None]).min(axis=0), (centers + radii[:, None]).max(axis=0)
    size = np.array([ASPECT, 1]) * max((high - low) / [ASPECT, 1])
    low, high = (low + high - size) / 2, (low + high + size) / 2

    # Along a direction, each wall is met at the inverse of its nearness.
    nearness = np.hstack(
        [
            np.einsum("wi,wdi->wd", directions, (offsets / (distances * walls)[..., None])[discs]),
            directions / (high - centers)[discs],
            -directions / (centers - low)[discs],
        ]
    )
    rounded = np.linalg.norm(np.maximum(nearness, 0), ROUNDING, axis=1)
    return 1 / np.clip(rounded * radii[discs], 1 / MOST_SWELLING, 1)


def in_rows(sizes: Floats, width: float) -> Floats:
    """Top left corners for boxes of the given widths and heights, in rows centered on x = 0."""
    corners = np.zeros_like(sizes)
    first, top = 0, 0.0
    while first < len(sizes):
        rights = np.cumsum(sizes[first:, 0])
        count = max(int(np.searchsorted(rights, width, "right")), 1)
        row = slice(first, first + count)
        height = sizes[row, 1].max()
        corners[row, 0] = rights[:count] - sizes[row, 0] - rights[count - 1] / 2
        corners[row, 1] = top + (height - sizes[row, 1]) / 2
        first, top = first + count, top + height
    return corners


def _span(spots: Floats, radius: float, taken: Floats, radii: Floats) -> Floats:
    high = np.maximum(spots + radius, (taken + radii).max())
    return high - np.minimum(spots - radius, (taken - radii).min())
