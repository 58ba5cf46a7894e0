"""Where each word is drawn, and which links: communities lie apart, and no word covers another.

A cluster is what is laid out as one disc: a community, or the lone words of one component.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from olfgui.model.network.graph import OdorNetwork, WeightKind, component_labels
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints

type Complexes = NDArray[np.complex128]

LINKS_PER_WORD = 1.5
MIN_BACKBONE_LINKS = 30
"""So many links are readable, however few the words."""
MAX_LINKS_BETWEEN_COMMUNITIES = 3
"""More would only thicken a bundle that crosses the picture."""

ASPECT = 1.45
"""The picture is this much wider than high, as the room for it on a screen is."""
MAX_STRETCH = 1.4
MIN_RADIUS = 0.32
WORD_MARGIN = 0.62
"""Around each word, for its links and its label."""
CLUSTER_MARGIN, CLUSTER_MARGIN_SHARE = 0.7, 0.07
"""Around each cluster: a fixed width, and a share of its radius."""
CLUSTER_DENSITY = 0.74
FORCE_STEPS, SEPARATION_SWEEPS = 120, 50
MINOR_COMPONENT = 0.2
"""A component with less than this share of the largest one's words goes in the rows below."""

DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
MAX_ANCHORS = 12
LINK_LENGTH_COST = 0.35
"""How much short links count beside a small frame."""
MAX_EXPANSION = 1.6
CORNER_NORM = 4
"""Lower rounds the corners of an expanded disc more."""
PLACEMENT_BUDGET = 120
"""Few discs are packed several times over, within this many placements."""


@dataclass(frozen=True, eq=False)
class NetworkLayout:
    """A picture of a network, in units of about one small word's width."""

    positions: Floats
    """x and y of each word. y runs downwards."""
    radii: Floats
    backbone: Bools
    """For each link, whether it is one of the few that carry the network's shape."""


def lay_out(
    network: OdorNetwork,
    labels: Ints,
    weight_kind: WeightKind = "count",
    seed: int = 0,
    progress: Progress = silent,
) -> NetworkLayout:
    """Lay out a network whose words have the communities in `labels`."""
    sources, targets, weights = network.sources, network.targets, network.weights(weight_kind)
    drawn = backbone(sources, targets, weights, labels)
    use = np.sqrt(network.frequencies / network.frequencies.max(initial=1))
    # Among few words, large discs would leave no room to see the links.
    largest = np.clip(0.08 * np.sqrt(len(labels)), 0.8, 5)
    radii = np.maximum(largest * use, MIN_RADIUS)
    positions = np.zeros((len(labels), 2))
    if not len(labels):
        return NetworkLayout(positions, radii, drawn)

    component = component_labels(len(labels), sources, targets)
    # A high resolution leaves many words alone. In each component, they share one cluster.
    community = np.where(np.bincount(labels)[labels] > 1, labels + 1, 0)
    cluster = np.unique(component * (community.max() + 1) + community, return_inverse=True)[1]
    members, padded = _indices_by_label(cluster), radii + WORD_MARGIN
    inner = np.flatnonzero(drawn & (cluster[sources] == cluster[targets]))
    rng, local_index = np.random.default_rng(seed), np.zeros(len(labels), dtype=np.int64)
    for number, links in enumerate(_indices_by_label(cluster[sources[inner]], len(members))):
        progress(number / len(members), "Laying out the network")
        if len(members[number]) > 1:
            words, links = rng.permutation(members[number]), inner[links]
            local_index[words] = np.arange(len(words))
            ends = local_index[sources[links]], local_index[targets[links]]
            positions[words] = _lay_out_cluster(padded[words], *ends, rng)

    # Small components would drift to the rim, so each is a block by itself, lined up below.
    sizes = np.bincount(component)
    major = (sizes >= MINOR_COMPONENT * sizes.max()) & (sizes > 2)
    block = np.unique(np.where(major[component], -1, component), return_inverse=True)[1]
    blocks = _indices_by_label(block)
    crossing = np.flatnonzero(cluster[sources] != cluster[targets])
    links_by_block = _indices_by_label(block[sources[crossing]], len(blocks))
    for words, links in zip(blocks, links_by_block, strict=True):
        if np.ptp(cluster[words]):
            links = crossing[links]
            local_index[words] = np.arange(len(words))
            ends = local_index[sources[links]], local_index[targets[links]]
            clusters = positions[words], padded[words], cluster[words]
            positions[words] = _arrange_clusters(
                *clusters, *ends, weights[links], drawn[links], rng
            )
    _line_up(positions, padded, sorted(blocks, key=len, reverse=True), bool(major.any()))
    # Labels are wider than high, so spare width is never wasted.
    width, height = np.ptp(positions, axis=0) + 1
    positions[:, 0] *= np.clip(ASPECT * height / width, 1, MAX_STRETCH)
    return NetworkLayout(positions, radii, drawn)


def _indices_by_label(labels: Ints, count: int = 0) -> list[Ints]:
    """The indices with each label."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _lay_out_cluster(
    padded: Floats, sources: Ints, targets: Ints, rng: np.random.Generator
) -> Floats:
    from olfgui.model.network.kernels import apply_forces

    count = len(padded)
    points = rng.normal(scale=count**0.5 / 2, size=(count, 2))
    degrees = np.bincount(np.concatenate([sources, targets]), minlength=count)
    # Hubs are linked among themselves, and at full strength would huddle in the middle.
    stiffness = 2.5 / np.minimum(degrees[sources], degrees[targets])
    apply_forces(points, sources, targets, stiffness, rng.integers(count, size=FORCE_STEPS))

    # Keep each word's direction and its rank from the middle, and fill a disc evenly.
    points -= points.mean(axis=0)
    distances = np.hypot(*points.T)
    outwards = np.argsort(distances, kind="stable")
    areas = padded[outwards] ** 2 / CLUSTER_DENSITY
    points[outwards] *= (np.sqrt(np.cumsum(areas) - areas / 2) / distances[outwards])[:, None]
    points = _separate(points, padded, SEPARATION_SWEEPS)
    points = points @ np.linalg.eigh(np.cov(points.T))[1][:, ::-1]  # The long side lies flat.
    return points - (points.min(axis=0) + points.max(axis=0)) / 2


def _arrange_clusters(
    points: Floats,
    padded: Floats,
    cluster: Ints,
    sources: Ints,
    targets: Ints,
    weights: Floats,
    drawn: Bools,
    rng: np.random.Generator,
) -> Floats:
    """Move clusters side by side, given the links between them."""
    cluster = np.unique(cluster, return_inverse=True)[1]
    members = _indices_by_label(cluster)
    reach = np.hypot(*points.T) + padded
    radii = (1 + CLUSTER_MARGIN_SHARE) * np.array(
        [reach[words].max() for words in members]
    ) + CLUSTER_MARGIN
    attraction = np.zeros((len(members), len(members)))
    np.add.at(attraction, (cluster[sources], cluster[targets]), weights)
    centers = _pack_discs(radii, attraction + attraction.T, rng)

    # Turn or mirror each cluster so that its words face those that they are drawn linked to.
    near = np.concatenate([sources[drawn], targets[drawn]])
    far = np.concatenate([targets[drawn], sources[drawn]])
    towards = centers[cluster[far]] - centers[cluster[near]]
    agreement = np.zeros((len(members), 2, 2))
    np.add.at(agreement, cluster[near], points[near, :, None] * towards[:, None, :])
    left, _, right = np.linalg.svd(agreement)
    points = np.einsum("wi,wij->wj", points, (left @ right)[cluster])
    directions = points / (np.hypot(*points.T)[:, None] + 1e-12)
    points *= _expansion_factors(centers, radii, cluster, directions)[:, None]
    return _separate(points + centers[cluster], padded, SEPARATION_SWEEPS // 5)


def _separate(points: Floats, padded: Floats, sweeps: int) -> Floats:
    from olfgui.model.network.kernels import push_apart

    for _ in range(sweeps):
        push_apart(points, padded, np.argsort(points[:, 0], kind="stable"))
    # What overlap is left may eat into the margins, but never into the words themselves.
    bodies = padded - 0.8 * WORD_MARGIN
    return points / push_apart(points.copy(), bodies, np.argsort(points[:, 0], kind="stable"))


def _line_up(positions: Floats, padded: Floats, blocks: list[Ints], has_main: bool) -> None:
    """Put the blocks in rows. A main block comes first, and has its row to itself."""
    lows, highs = (
        positions - (padded + CLUSTER_MARGIN)[:, None],
        positions + (padded + CLUSTER_MARGIN)[:, None],
    )
    corners = np.array([lows[words].min(axis=0) for words in blocks])
    sizes = np.array([highs[words].max(axis=0) for words in blocks]) - corners
    width = max(sizes[:, 0].max(), np.sqrt(ASPECT * sizes.prod(axis=1).sum()))
    if has_main:
        corners[0, 0] -= (width - sizes[0, 0]) / 2
        sizes[0, 0] = width
    for words, shift in zip(blocks, _row_corners(sizes, width) - corners, strict=True):
        positions[words] += shift


# Placing discs: linked ones side by side, and loose ones in rows


def _pack_discs(radii: Floats, attraction: Floats, rng: np.random.Generator) -> Floats:
    """Centers for discs that must not overlap. `attraction[i, j]` draws i towards j."""

    def cost(centers: Complexes) -> float:
        width, height = (
            (along + radii).max() - (along - radii).min() for along in (centers.real, centers.imag)
        )
        apart = (np.abs(centers[:, None] - centers) * attraction).sum() / (attraction.sum() or 1)
        return max(width / ASPECT, height) + LINK_LENGTH_COST * apart

    sizes = [radii, *radii * rng.uniform(0.5, 1, (PLACEMENT_BUDGET // len(radii), len(radii)))]
    orders = dict.fromkeys(tuple(np.argsort(-each, kind="stable")) for each in sizes)
    best = min((_place_in_order(radii, attraction, np.array(order)) for order in orders), key=cost)
    return np.column_stack([best.real, best.imag])


def _place_in_order(radii: Floats, attraction: Floats, order: Ints) -> Complexes:
    centers = np.zeros(len(radii), dtype=complex)
    for count, disc in enumerate(order[1:], 1):
        placed = order[:count]
        taken, reach = centers[placed], radii[placed] + radii[disc]
        pull = attraction[disc, placed]
        # Beside the rightmost disc there is always room.
        rightmost = (taken.real + reach).argmax()
        anchors = [*np.argsort(-pull, kind="stable")[:MAX_ANCHORS], rightmost]
        anchors += [*range(max(count - MAX_ANCHORS, 0), count)]
        spots = (taken[anchors, None] + reach[anchors, None] * DIRECTIONS).ravel()
        distances = np.abs(spots[:, None] - taken)
        free = (distances >= reach * (1 - 1e-9)).all(axis=1)
        spots, distances = spots[free], distances[free]
        width = _span(spots.real, radii[disc], taken.real, radii[placed])
        height = _span(spots.imag, radii[disc], taken.imag, radii[placed])
        frame = np.maximum(width / ASPECT, height)
        off_center = np.abs(spots - np.average(taken, weights=radii[placed] ** 2))
        apart = distances @ pull / (pull.sum() or 1)
        centers[disc] = spots[(frame + LINK_LENGTH_COST * (apart + off_center)).argmin()]
    return centers


def _expansion_factors(centers: Floats, radii: Floats, discs: Ints, directions: Floats) -> Floats:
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
    rounded = np.linalg.norm(np.maximum(nearness, 0), CORNER_NORM, axis=1)
    return 1 / np.clip(rounded * radii[discs], 1 / MAX_EXPANSION, 1)


def _row_corners(sizes: Floats, width: float) -> Floats:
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


# The backbone


def backbone(sources: Ints, targets: Ints, weights: Floats, labels: Ints) -> Bools:
    """Which links to draw. They hold each community and each component together.

    `labels` has each word's community. A maximum spanning forest comes first, and the links
    that stand out most by the disparity filter fill up to `LINKS_PER_WORD`.
    """
    word_count = len(labels)
    ends = np.stack([sources, targets])
    degrees = np.bincount(ends.ravel(), minlength=word_count)
    strengths = np.bincount(ends.ravel(), np.tile(weights, 2), word_count)
    shares = weights / np.maximum(strengths[ends], np.finfo(float).tiny)

    # Of equal links, the one to the rarer word says more than yet another link to a hub.
    crossing = labels[sources] != labels[targets]
    best_first = np.lexsort([-shares.prod(axis=0), -weights, crossing])
    chosen = _spanning_forest(sources, targets, best_first, word_count)

    # The chance of so large a share if a word's strength were split at random among its links.
    chance = ((1 - shares) ** (degrees[ends] - 1)).min(axis=0)
    others = np.flatnonzero(~chosen)
    others = others[np.argsort(chance[others], kind="stable")]
    if len(sources) > MIN_BACKBONE_LINKS:
        low, high = np.sort(labels[ends[:, others]], axis=0)
        earlier = _occurrence_numbers(low * word_count + high)
        others = others[(low == high) | (earlier < MAX_LINKS_BETWEEN_COMMUNITIES)]
    wanted = max(round(LINKS_PER_WORD * np.count_nonzero(degrees)), MIN_BACKBONE_LINKS)
    chosen[others[: wanted - chosen.sum()]] = True
    return chosen


def _occurrence_numbers(keys: Ints) -> Ints:
    """For each key, how often it has occurred before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _spanning_forest(sources: Ints, targets: Ints, best_first: Ints, word_count: int) -> Bools:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    chosen = np.zeros(len(sources), dtype=bool)
    if len(sources):
        # With its rank for a length, each link of the forest says which one it is.
        ranks = np.arange(1.0, len(sources) + 1)
        links = coo_array((ranks, (sources[best_first], targets[best_first])), (word_count,) * 2)
        chosen[best_first[minimum_spanning_tree(links).data.astype(int) - 1]] = True
    return chosen
