"""The plan of a study: who gets which product, in what order and under which blind code."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Ints
from olfgui.model.text import name_key, spelling_key

MOST_PRODUCTS, MOST_ASSESSORS, MOST_REPLICATES = 200, 2000, 20
MOST_SERVINGS, MOST_DESCRIPTORS = 50_000, 500
BALLOT_HEADINGS = ("Assessor", "Replicate", "Position", "Code")
_BLOCKS_TRIED = 200


@dataclass(frozen=True)
class Serving:
    """One product in front of one assessor. Replicates and positions count from 1."""

    assessor: str
    replicate: int
    position: int
    product: str
    code: str


@dataclass(frozen=True)
class StudyPlan:
    """The servings, by assessor, replicate and position, and what the ballot asks."""

    name: str
    servings: tuple[Serving, ...]
    descriptors: tuple[str, ...] = ()
    scale: Scale | None = None
    products: tuple[str, ...] = ()
    """In the order in which they were typed, which results follow. A key does not know it."""

    @property
    def sittings(self) -> dict[tuple[str, int], list[Serving]]:
        """The servings of each assessor and replicate."""
        sittings: dict[tuple[str, int], list[Serving]] = {}
        for each in self.servings:
            sittings.setdefault((each.assessor, each.replicate), []).append(each)
        return sittings


def numbered_assessors(count: int) -> list[str]:
    """Codes such as A01, for a panel whose names are not known yet."""
    _check_count("assessors", count, 1, MOST_ASSESSORS)
    return [f"A{number:0{len(str(count))}}" for number in range(1, count + 1)]


def plan_study(
    products: Sequence[str],
    assessors: Sequence[str],
    replicates: int = 1,
    *,
    products_each: int | None = None,
    descriptors: Sequence[str] = (),
    scale: Scale | None = None,
    name: str = "Study",
    seed: int = 0,
) -> StudyPlan:
    """A Williams design, or incomplete blocks if an assessor gets only `products_each`.

    A product has one blind code in each replicate. The same arguments give the same plan.
    Raises InputError if the names repeat, or if the products could not all be compared.
    """
    count = len(products)
    each = count if products_each is None else products_each
    _check_count("products", count, 2, MOST_PRODUCTS)
    _check_count("assessors", len(assessors), 1, MOST_ASSESSORS)
    _check_count("replicates", replicates, 1, MOST_REPLICATES)
    _check_count("products for each assessor", each, 2, count)
    _check_count("servings", each * len(assessors) * replicates, 1, MOST_SERVINGS)
    _check_count("descriptors", len(descriptors), 0, MOST_DESCRIPTORS)
    _check_names("products", products)
    _check_names("assessors", assessors)
    _check_names("ballot's columns", [*BALLOT_HEADINGS, "Product", *descriptors])

    # Other products get other codes, or a panel would learn them from study to study.
    random = np.random.default_rng([seed, zlib.crc32("\n".join(products).encode())])
    if each == count:
        rows = np.resize(williams_rows(count), (replicates, len(assessors), count))
        orders = [random.permutation(count)[random.permutation(part)] for part in rows]
    else:
        blocks = random.permutation(count)[_incomplete_blocks(count, each, len(assessors), random)]
        _check_linked(blocks, count)
        # The same products again, as repeatability needs, but in other positions.
        orders = [np.roll(blocks, -shift, axis=1) for shift in range(replicates)]

    lowest = 100 if count * replicates <= 600 else 1000
    taken = set(map(name_key, products))
    free = [code for code in map(str, range(lowest, 10 * lowest)) if code not in taken]
    codes = random.choice(free, (replicates, count), replace=False).tolist()
    servings = tuple(
        Serving(assessor, replicate + 1, position, products[product], codes[replicate][product])
        for row, assessor in enumerate(assessors)
        for replicate in range(replicates)
        for position, product in enumerate(orders[replicate][row].tolist(), 1)
    )
    return StudyPlan(name, servings, tuple(descriptors), scale, tuple(products))


def williams_rows(count: int) -> Ints:
    """Orders in which each product is equally often in each position and after each other one.

    That takes `count` rows if it is even, and otherwise twice as many.
    """
    steps = np.arange(count)
    first = np.where(steps % 2, (steps + 1) // 2, -(steps // 2))
    square = (first + steps[:, None]) % count
    return np.vstack([square, square[:, ::-1]]) if count % 2 else square


def balance_sentence(plan: StudyPlan) -> str:
    """How even the plan is, counted from its servings."""
    products = list(dict.fromkeys(each.product for each in plan.servings))
    sittings = [[each.product for each in part] for part in plan.sittings.values()]
    size = len(sittings[0])
    places = Counter((each.product, each.position) for each in plan.servings)
    follows = Counter(pair for row in sittings for pair in pairwise(row))

    def span(counts: Counter, possible: int) -> str:
        low, high = (
            min(counts.values(), default=0) if len(counts) == possible else 0,
            max(counts.values(), default=0),
        )
        return f"{low} to {high} times" if low < high else "once" if low == 1 else f"{low} times"

    count = len(products)
    text = (
        f"Each product is served {span(Counter(each.product for each in plan.servings), count)}: "
        f"{span(places, count * size)} in each position, and "
        f"{span(follows, count * (count - 1))} right after each other product."
    )
    rows = len(williams_rows(count))
    if size == count and len({each.assessor for each in plan.servings}) % rows:
        text += f" A multiple of {rows} assessors balances each replicate fully."
    return text


def _incomplete_blocks(count: int, size: int, assessors: int, random: np.random.Generator) -> Ints:
    """Cyclic blocks: every `count` assessors get all the shifts of one order.

    That balances the positions. Each order is the one, of those tried, that best evens out how
    often two products meet, and then how often one follows the other.
    """
    meetings, follows = np.zeros((2, count), dtype=np.int64)
    places = np.zeros((size, count), dtype=np.int64)
    blocks: list[Ints] = []
    while len(blocks) < assessors:
        tried = random.random((_BLOCKS_TRIED, count)).argsort(axis=1)[:, :size]
        if assessors < count:  # Neighbors link all products with the fewest assessors.
            tried = williams_rows(size)[:1]
        met, after = (
            np.array([np.bincount(row.ravel() % count, minlength=count) for row in differences])
            for differences in (tried[:, :, None] - tried[:, None, :], np.diff(tried))
        )
        best = np.lexsort([((follows + after) ** 2).sum(1), ((meetings + met) ** 2).sum(1)])[0]
        meetings, follows = meetings + met[best], follows + after[best]
        shifts = (tried[best] + np.arange(count)[:, None]) % count
        wanted = min(count, assessors - len(blocks))
        if assessors < count:
            blocks += list(shifts[np.arange(wanted) * count // wanted])
            break
        for _ in range(wanted):  # If only some shifts are needed, those of the rarest products.
            rarest = places.sum(axis=0)[shifts].sum(axis=1).argmin()
            blocks.append(shifts[rarest])
            places[np.arange(size), shifts[rarest]] += 1
            shifts = np.delete(shifts, rarest, axis=0)
    return np.array(blocks)


def _check_linked(blocks: Ints, count: int) -> None:
    linked = np.arange(count) == blocks[0, 0]
    for _ in range(count):
        linked[blocks[linked[blocks].any(axis=1)]] = True
    if not linked.all():
        raise InputError(
            f"With {blocks.shape[1]} products each, these assessors are too few to compare all "
            f"{count}. Serve more products to each, or invite at least {count} assessors."
        )


def _check_count(what: str, count: int, fewest: int, most: int) -> None:
    if not fewest <= count <= most:
        raise InputError(f"A plan takes {fewest} to {most:,} {what}, and this has {count:,}.")


def _check_names(what: str, names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if not (key := spelling_key(name)):
            raise InputError(f"One of the {what} has no name.")
        if key in seen:
            raise InputError(f'"{name}" is among the {what} twice.')
        seen.add(key)
