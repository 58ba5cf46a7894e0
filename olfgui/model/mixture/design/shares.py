"""Blends of profiles, apart from grams: the nearest to a target, and the nearest of just two."""

import numpy as np

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.mixture.design.problem import SmellPair
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.nonnegative import largest, nonnegative_fit, row_lengths

WORKING_SET = 400
RIDGE = 1e-11
"""Keeps a set with two equal profiles solvable."""
EVERY_PAIR = 2000
"""Up to this many rows, every pair is tried."""
BLOCK = 32


def match_shares(
    profiles: Floats,
    target: Floats,
    most_materials: int | None = None,
    progress: Progress = silent,
    effort: float = 1.0,
) -> Floats:
    """Each material's part of the smell, summing to 1, whose average is nearest to the target.

    `profiles` is materials × descriptors, and `target` has a value for each descriptor.

    The answer is exact unless `most_materials` binds. Then sets are searched, and `effort`
    multiplies the number that are kept at each step.

    With each row written as (profile − target, 1), the non-negative fit to (0, …, 0, 1) is the best
    blend up to a factor. Its weights sum to 1 / (1 + distance²), so a larger sum is a better blend.
    """
    if most_materials is not None and most_materials < 1:
        raise InputError("A formula needs at least one material.")
    rows = np.ones((len(profiles), len(target) + 1))
    offsets = np.subtract(profiles, target, out=rows[:, :-1])
    offsets /= np.median(row_lengths(offsets)) or 1.0
    weights = nonnegative_fit(rows, _last_unit_vector(rows))
    weights[weights < 1e-10 * weights.sum()] = 0
    if most_materials is not None and np.count_nonzero(weights) > most_materials:
        chosen = _best_set(rows, np.flatnonzero(weights), most_materials, effort, progress)
        weights[:] = 0
        weights[chosen] = nonnegative_fit(rows[chosen], _last_unit_vector(rows))
    return weights / weights.sum()


def _last_unit_vector(rows: Floats) -> Floats:
    return np.eye(1, rows.shape[1], rows.shape[1] - 1)[0]


def _best_set(rows: Floats, unlimited: Ints, size: int, effort: float, progress: Progress) -> Ints:
    """Search a working set, and grow it until no row outside improves the best set by a swap."""
    squares = row_lengths(rows) ** 2
    if size == 1:
        return np.argmin(squares, keepdims=True)
    working = np.union1d(unlimited, largest(1 / squares, WORKING_SET // 4))
    if len(rows) <= WORKING_SET:
        working = np.arange(len(rows))
    width = max(2, int(effort * 1000 / size**2))
    best = _drop_least_useful(rows, unlimited, size)
    for iteration in range(12):
        progress(iteration / 12, "Choosing materials")
        gram = rows[working] @ rows[working].T + RIDGE * np.eye(len(working))
        best = working[
            _search_sets(gram, np.searchsorted(working, best), size, width, iteration < 2)
        ]
        if len(working) == len(rows):
            break
        sums = _sums_after_swaps(rows, squares, best, size)
        reached = nonnegative_fit(rows[best], _last_unit_vector(rows)).sum()
        sums[:, working] = 0
        if iteration and sums.max() <= reached:
            break
        each = max(3, WORKING_SET // (2 * len(sums)))
        working = np.union1d(working, np.concatenate([largest(part, each) for part in sums]))
    return best


def _drop_least_useful(rows: Floats, chosen: Ints, size: int) -> Ints:
    """Drop the rows that are missed least, until `size` are left."""
    while True:
        weights = nonnegative_fit(rows[chosen], _last_unit_vector(rows))
        chosen, weights = chosen[weights > 0], weights[weights > 0]
        if len(chosen) <= size:
            return chosen
        inverse = np.linalg.inv(rows[chosen] @ rows[chosen].T + RIDGE * np.eye(len(chosen)))
        order = np.argsort(weights**2 / np.abs(np.diag(inverse)), kind="stable")
        chosen = np.delete(chosen, order[: 1 + (len(chosen) - size) // 5])


def _sums_after_swaps(rows: Floats, squares: Floats, chosen: Ints, size: int) -> Floats:
    """For each member (and for none, if there is room), the fit with each row in its place."""
    across = rows[chosen] @ rows.T
    inverse = np.linalg.inv(across[:, chosen] + RIDGE * np.eye(len(chosen)))
    weights, spans = inverse.sum(axis=1), inverse @ across
    correlation, apart = 1 - weights @ across, squares - np.einsum("ij,ij->j", across, spans)
    sums = []
    for weight, span, pivot in zip(weights, spans, np.diag(inverse), strict=True):
        gain = np.maximum(correlation + span * weight / pivot, 0) ** 2
        gain /= np.maximum(apart + span**2 / pivot, RIDGE)
        sums.append(weights.sum() - weight**2 / pivot + gain)
    if len(chosen) < size:
        sums.append(weights.sum() + np.maximum(correlation, 0) ** 2 / np.maximum(apart, RIDGE))
    return np.array(sums)


def _search_sets(gram: Floats, start: Ints, size: int, width: int, from_singles: bool) -> Ints:
    """The best set found by adding and swapping, from `start` and from the best single rows."""
    singles = largest(1 / np.diag(gram), max(width, 20))[:, None]
    found = [
        _beam_search(gram, sets, size, width)
        for sets in ([start[None], singles] if from_singles else [start[None]])
    ]
    return max(found, key=lambda pair: pair[0])[1]


def _beam_search(gram: Floats, sets: Ints, size: int, width: int) -> tuple[float, Ints]:
    """Keep the best `width` sets at each step: add while that is possible, else swap."""
    best = sets[0]
    reached = float(np.linalg.inv(gram[np.ix_(best, best)]).sum())
    while True:
        sums, count = np.zeros(0), sets.shape[1]
        if count < size:
            sums, following = _extend_sets(gram, sets, width)
        if count > 1 and not (len(sums) and sums[0] > reached + 1e-13):
            others = np.nonzero(~np.eye(count, dtype=bool))[1].reshape(count, count - 1)
            smaller = sets[: max(1, 2 * width // count)][:, others].reshape(-1, count - 1)
            sums, following = _extend_sets(gram, np.unique(smaller, axis=0), width)
        if not len(sums) or sums[0] <= reached + 1e-13:
            return reached, best
        sets, best, reached = following, following[0], sums[0]


def _extend_sets(gram: Floats, sets: Ints, width: int) -> tuple[Floats, Ints]:
    """The best sets with one more row and no negative weight, and the sums of their weights."""
    across = gram[sets]
    inverse = np.linalg.inv(gram[sets[:, :, None], sets[:, None, :]])
    weights, spans = inverse.sum(axis=2), inverse @ across
    correlation = 1 - np.einsum("sk,skn->sn", weights, across)
    apart = np.diag(gram) - np.einsum("skn,skn->sn", across, spans)
    added = correlation / np.maximum(apart, RIDGE)
    fitting = (added > 0) & (apart > 100 * RIDGE)
    fitting &= (weights[:, :, None] >= spans * added[:, None]).all(axis=1)
    np.put_along_axis(fitting, sets, False, axis=1)
    sums = np.where(fitting, weights.sum(axis=1)[:, None] + correlation * added, 0).ravel()
    top = largest(sums, 4 * width)
    grown = np.sort(np.column_stack([sets[top // len(gram)], top % len(gram)]), axis=1)
    distinct = np.sort(np.unique(grown, axis=0, return_index=True)[1])[:width]
    return sums[top[distinct]], grown[distinct]


def best_pairs(
    profiles: Floats,
    target: Floats,
    count: int = 5,
    least_share: float = 0.2,
    progress: Progress = silent,
) -> tuple[SmellPair, ...]:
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
    pairs: list[SmellPair] = []
    most_pairs = max(count, BLOCK)
    while len(waiting):
        for at in range(0, len(waiting), BLOCK):
            progress(at / len(waiting), "Trying pairs")
            block = waiting[at : at + BLOCK]
            distances, shares = _pair_distances(offsets, squares, block, least_share)
            for row, distance in zip(block, distances, strict=True):
                tried[row] = True
                distance[tried] = np.inf
            worst = pairs[-1].distance ** 2 if len(pairs) == most_pairs else np.inf
            for place in largest(-distances.ravel(), most_pairs, -worst):
                row, other = divmod(int(place), len(squares))
                pairs.append(_pair(offsets, int(block[row]), other, float(shares[row, other])))
            pairs = sorted(pairs, key=lambda pair: pair.distance)[:most_pairs]
        members = np.unique([(pair.first, pair.second) for pair in pairs])
        waiting = members[~tried[members]]
    return tuple(pairs[:count])


def _pair_distances(
    offsets: Floats, squares: Floats, block: Ints, least: float
) -> tuple[Floats, Floats]:
    """For each row of the block with each partner: the squared distance and the row's share."""
    toward = squares - offsets[block] @ offsets.T
    apart = 2 * toward - squares + squares[block, None]
    shares = np.clip(toward / np.maximum(apart, 1e-300), least, 1 - least)
    return squares + shares * (shares * apart - 2 * toward), shares


def _pair(offsets: Floats, first: int, second: int, share: float) -> SmellPair:
    if share < 0.5:
        first, second, share = second, first, 1 - share
    miss = share * offsets[first] + (1 - share) * offsets[second]
    return SmellPair(first, second, share, float(np.linalg.norm(miss)))
