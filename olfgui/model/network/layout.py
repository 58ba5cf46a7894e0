"""Where each word goes: every community is an island, and no word covers another."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.network.backbone import backbone
from olfgui.model.network.graph import components
from olfgui.model.network.layout_packing import ASPECT, in_rows, packed, room_to_swell
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints

SMALLEST_RADIUS = 0.32
MARGIN = 0.62
"""Around each word, for its links and its label."""
SHORE, STRAIT = 0.7, 0.07
"""Around each island: a fixed width, and a share of its radius."""
FILL = 0.74
MOST_STRETCH = 1.4
STEPS, SWEEPS = 120, 50
MINOR_PIECE = 0.2
"""A piece with less than this share of the largest one's words goes in the rows below."""


@dataclass(frozen=True, eq=False)
class Layout:
    positions: Floats
    """x and y of each word. y runs downwards."""
    radii: Floats
    backbone: Bools


def layout(
    frequencies: Ints,
    sources: Ints,
    targets: Ints,
    weights: Floats,
    labels: Ints,
    seed: int = 0,
    progress: Progress = silent,
) -> Layout:
    """Lay out a network whose words have the communities in `labels`."""
    weights = np.asarray(weights, dtype=float)
    kept = backbone(sources, targets, weights, labels)
    use = np.sqrt(frequencies / max(frequencies.max(initial=0), 1))
    # Among few words, large discs would leave no room to see the links.
    largest = np.clip(0.08 * np.sqrt(len(labels)), 0.8, 5)
    radii = np.maximum(largest * use, SMALLEST_RADIUS)
    positions = np.zeros((len(labels), 2))
    if not len(labels):
        return Layout(positions, radii, kept)

    piece = components(len(labels), sources, targets)
    # A high resolution leaves many words alone. In each piece, they share one island.
    company = np.where(np.bincount(labels)[labels] > 1, labels + 1, 0)
    island = np.unique(piece * (company.max() + 1) + company, return_inverse=True)[1]
    members, rooms = _groups(island), radii + MARGIN
    inner = np.flatnonzero(kept & (island[sources] == island[targets]))
    random, place = np.random.default_rng(seed), np.zeros(len(labels), dtype=np.int64)
    for number, links in enumerate(_groups(island[sources[inner]], len(members))):
        progress(number / len(members), "Laying out the network")
        if len(members[number]) > 1:
            words, links = random.permutation(members[number]), inner[links]
            place[words] = np.arange(len(words))
            ends = place[sources[links]], place[targets[links]]
            positions[words] = _island(rooms[words], *ends, random)

    # Small pieces would drift to the rim, so they are laid out alone and lined up below.
    sizes = np.bincount(piece)
    major = (sizes >= MINOR_PIECE * sizes.max()) & (sizes > 2)
    block = np.unique(np.where(major[piece], -1, piece), return_inverse=True)[1]
    blocks = _groups(block)
    crossing = np.flatnonzero(island[sources] != island[targets])
    for words, links in zip(blocks, _groups(block[sources[crossing]], len(blocks)), strict=True):
        if np.ptp(island[words]):
            links = crossing[links]
            place[words] = np.arange(len(words))
            ends = place[sources[links]], place[targets[links]]
            islands = positions[words], rooms[words], island[words]
            positions[words] = _archipelago(*islands, *ends, weights[links], kept[links], random)
    _line_up(positions, rooms, sorted(blocks, key=len, reverse=True), bool(major.any()))
    # Labels are wider than high, so spare width is never wasted.
    width, height = np.ptp(positions, axis=0) + 1
    positions[:, 0] *= np.clip(ASPECT * height / width, 1, MOST_STRETCH)
    return Layout(positions, radii, kept)


def warm_up(progress: Progress = silent) -> None:
    """Compile the kernels. It takes a few seconds once per installation."""
    pair = np.arange(2)
    layout(pair + 1, pair[:1], pair[1:], np.ones(1), 0 * pair, progress=progress)


def _groups(labels: Ints, count: int = 0) -> list[Ints]:
    """The indices with each label."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _island(rooms: Floats, sources: Ints, targets: Ints, random: np.random.Generator) -> Floats:
    from olfgui.model.network.layout_kernels import unfold

    count = len(rooms)
    points = random.normal(scale=count**0.5 / 2, size=(count, 2))
    degrees = np.bincount(np.concatenate([sources, targets]), minlength=count)
    # Hubs are linked among themselves, and at full strength would huddle in the middle.
    pulls = 2.5 / np.minimum(degrees[sources], degrees[targets])
    unfold(points, sources, targets, pulls, random.integers(count, size=STEPS))

    # Keep each word's direction and its rank from the middle, and fill a disc evenly.
    points -= points.mean(axis=0)
    distances = np.hypot(*points.T)
    outwards = np.argsort(distances, kind="stable")
    areas = rooms[outwards] ** 2 / FILL
    points[outwards] *= (np.sqrt(np.cumsum(areas) - areas / 2) / distances[outwards])[:, None]
    points = _parted(points, rooms, SWEEPS)
    points = points @ np.linalg.eigh(np.cov(points.T))[1][:, ::-1]  # The long side lies flat.
    return points - (points.min(axis=0) + points.max(axis=0)) / 2


def _archipelago(
    points: Floats,
    rooms: Floats,
    island: Ints,
    sources: Ints,
    targets: Ints,
    weights: Floats,
    drawn: Bools,
    random: np.random.Generator,
) -> Floats:
    """Move islands side by side, given the links between them."""
    island = np.unique(island, return_inverse=True)[1]
    members = _groups(island)
    reach = np.hypot(*points.T) + rooms
    radii = (1 + STRAIT) * np.array([reach[words].max() for words in members]) + SHORE
    ties = np.zeros((len(members), len(members)))
    np.add.at(ties, (island[sources], island[targets]), weights)
    centers = packed(radii, ties + ties.T, random)

    # Turn or mirror each island so that its words face those that they are drawn linked to.
    near = np.concatenate([sources[drawn], targets[drawn]])
    far = np.concatenate([targets[drawn], sources[drawn]])
    towards = centers[island[far]] - centers[island[near]]
    agreement = np.zeros((len(members), 2, 2))
    np.add.at(agreement, island[near], points[near, :, None] * towards[:, None, :])
    left, _, right = np.linalg.svd(agreement)
    points = np.einsum("wi,wij->wj", points, (left @ right)[island])
    directions = points / (np.hypot(*points.T)[:, None] + 1e-12)
    points *= room_to_swell(centers, radii, island, directions)[:, None]
    return _parted(points + centers[island], rooms, SWEEPS // 5)


def _parted(points: Floats, rooms: Floats, sweeps: int) -> Floats:
    from olfgui.model.network.layout_kernels import push_apart

    for _ in range(sweeps):
        push_apart(points, rooms, np.argsort(points[:, 0], kind="stable"))
    # What overlap is left may eat into the margins, but never into the words themselves.
    bodies = rooms - 0.8 * MARGIN
    return points / push_apart(points.copy(), bodies, np.argsort(points[:, 0], kind="stable"))


def _line_up(positions: Floats, rooms: Floats, blocks: list[Ints], has_main: bool) -> None:
    """Put the blocks in rows. A main block comes first, and has its row to itself."""
    lows, highs = positions - (rooms + SHORE)[:, None], positions + (rooms + SHORE)[:, None]
    corners = np.array([lows[words].min(axis=0) for words in blocks])
    sizes = np.array([highs[words].max(axis=0) for words in blocks]) - corners
    width = max(sizes[:, 0].max(), np.sqrt(ASPECT * sizes.prod(axis=1).sum()))
    if has_main:
        corners[0, 0] -= (width - sizes[0, 0]) / 2
        sizes[0, 0] = width
    for words, shift in zip(blocks, in_rows(sizes, width) - corners, strict=True):
        positions[words] += shift
