"""Liking: which products are liked, what goes with that, and what a fault or a word costs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import columns_by_name
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel.differences import ALPHA, ProductDifferences, product_label
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.comparisons import false_discovery_rates, holm, t_p
from olfgui.model.text import name_key

FEWEST_PRODUCTS = 4
FEWEST_ASSESSORS = 5
"""In each of the two groups that a penalty compares."""
ACTION_SHARE = 0.2
"""By custom, a complaint counts once this share of the answers make it."""
TOO_LITTLE, TOO_MUCH, TICKED = "too little", "too much", "ticked"


def liking_columns(dataset: Dataset) -> list[str]:
    """The names of the outcomes that are liking, overall liking first."""
    names = [name for name, kind in dataset.outcome_kinds.items() if kind == "liking"]
    overall = ("overall", "global", "general", "gesamt", "total")
    return sorted(names, key=lambda name: not any(word in name.casefold() for word in overall))


def share_products(dataset: Dataset, other: Dataset) -> bool:
    """Whether two studies have enough products in common to relate one's liking to the other."""
    first, second = (set(map(name_key, each.ratings.samples.levels)) for each in (dataset, other))
    return len(first & second) >= FEWEST_PRODUCTS


def liking_ratings(dataset: Dataset, name: str | None = None) -> Ratings:
    """One liking column, by default the first, row for row with `dataset.ratings`."""
    names, outcomes = liking_columns(dataset), dataset.outcomes
    if outcomes is None or not names or (name is not None and name not in names):
        raise NotEnoughData(
            "This dataset has no liking column. If it was read as a descriptor, make it an "
            "outcome under Ratings → Columns."
        )
    name = name or names[0]
    column = outcomes.descriptors.index(name)
    return replace(outcomes, descriptors=(name,), values=outcomes.values[:, [column]])


def liking_headline(found: ProductDifferences) -> str:
    """Which product is liked most, and which others cannot be told from it."""
    if found.reasons[0]:
        return f"Liking cannot be compared. {found.reasons[0]}"
    means, letters = found.means[:, 0], found.letters[0]
    best, *others = (at for at in np.argsort(-means, kind="stable") if letters[at])
    if not found.differing[0]:
        return "No difference in liking between the products was found."
    labels = list(map(product_label, found.products))
    text = f"{labels[best]} is liked most ({means[best]:.1f})"
    close = [labels[at] for at in others if found.pair_p[0, best, at] >= ALPHA]
    if close:
        return f"{text}, but not clearly more than {listed(close, 5)}."
    return f"{text}, clearly more than any other product."


@dataclass(frozen=True, eq=False)
class LikingDrivers:
    """Arrays have a value for each descriptor."""

    products: tuple[str, ...]
    descriptors: tuple[str, ...]
    r: Floats
    """The correlation of the products' means with their mean liking."""
    slopes: Floats
    """Points of liking for one point of the descriptor."""
    p: Floats

    @property
    def clear(self) -> Bools:
        """Significant at a false discovery rate of 5%."""
        return false_discovery_rates(self.p) < ALPHA


def liking_drivers(dataset: Dataset, liking: Ratings) -> LikingDrivers:
    """Relate the dataset's descriptors to `liking`, which may be another test's of its products.

    Raises NotEnoughData unless there are descriptors, and `FEWEST_PRODUCTS` with both.
    """
    profiles, liked = dataset.profiles, adjusted_means(liking)
    columns = [
        at for at, name in enumerate(profiles.descriptors) if name not in dataset.outcome_kinds
    ]
    if not columns:
        raise NotEnoughData("Drivers of liking need descriptors, and this dataset has none.")
    by_name = dict(zip(map(name_key, liked.samples), liked.values[:, 0], strict=True))
    y = np.array([by_name.get(name_key(name), np.nan) for name in profiles.samples])
    if (count := int(np.isfinite(y).sum())) < FEWEST_PRODUCTS:
        raise NotEnoughData(
            f"Drivers of liking need at least {FEWEST_PRODUCTS} products with both a profile and "
            f"liking, and there are {count}."
        )
    r, slopes, p = np.full((3, len(columns)), np.nan)
    for at, x in enumerate(profiles.values[:, columns].T):
        both = np.isfinite(x + y)
        if both.sum() >= FEWEST_PRODUCTS and min(x[both].std(), y[both].std()) > 1e-9:
            df = both.sum() - 2
            r[at] = np.corrcoef(x[both], y[both])[0, 1]
            slopes[at] = r[at] * y[both].std() / x[both].std()
            p[at] = t_p(r[at] * np.sqrt(df / max(1 - r[at] ** 2, 1e-15)), df)
    products = tuple(profiles.samples[row] for row in np.flatnonzero(np.isfinite(y)))
    return LikingDrivers(products, tuple(profiles.descriptors[at] for at in columns), r, slopes, p)


def drivers_headline(drivers: LikingDrivers) -> str:
    order, clear = np.argsort(drivers.p), drivers.clear

    def clauses(chosen: Bools) -> str:
        r = np.where(chosen, drivers.r, 0)
        return ", and ".join(
            f"{word} {listed(names[:4])}"
            for word, sign in (("more", 1), ("less", -1))
            if (names := [drivers.descriptors[at] for at in order if sign * r[at] > 0])
        )

    if clear.any():
        return f"The better liked products have {clauses(clear)}."
    text = f"Among these {len(drivers.products)} products, no descriptor clearly goes with liking"
    if (hints := drivers.p < ALPHA).any():
        return f"{text}. The better liked ones have {clauses(hints)}, which may be chance."
    return f"{text}."


@dataclass(frozen=True)
class Penalty:
    descriptor: str
    answer: str
    """`TOO_LITTLE`, `TOO_MUCH` or `TICKED`."""
    share: float
    """Of the answers to this question."""
    change: float
    """Mean liking with this answer, less that with "just about right" or with no tick."""
    p: float
    """NaN if too few assessors are in either group."""
    matters: bool = False
    """Significant, allowing for the other penalties, and for a complaint also common enough."""

    @property
    def name(self) -> str:
        return self.descriptor if self.answer == TICKED else f"{self.answer} {self.descriptor}"


def liking_penalties(
    dataset: Dataset, liking: str | None = None, product: str | None = None
) -> list[Penalty]:
    """Penalties for one product, or for all together, by their effect on its mean liking.

    Raises NotEnoughData without just-about-right answers or ticks beside the liking.
    """
    liked = liking_ratings(dataset, liking)
    y, samples = liked.values[:, 0], liked.samples
    who = liked.assessors.codes if liked.assessors else np.arange(len(y))
    wanted = np.isfinite(y)
    if product is not None:
        wanted &= samples.codes == samples.levels.index(product)
    found = []
    for name, answer, given, baseline, answered in _answers(dataset):
        if total := (answered & wanted).sum():
            rows = (given | baseline) & wanted
            change, p = _mean_difference(y[rows], given[rows], who[rows])
            found.append(Penalty(name, answer, float((given & wanted).sum() / total), change, p))
    if not found:
        raise NotEnoughData(
            "Penalties need just-about-right answers or ticked words beside each rating of liking."
        )
    clear = holm(np.array([each.p for each in found])) < ALPHA
    found = [
        replace(each, matters=bool(sure and (each.answer == TICKED or each.share >= ACTION_SHARE)))
        for each, sure in zip(found, clear, strict=True)
    ]
    return sorted(found, key=lambda each: -np.nan_to_num(abs(each.share * each.change)))


def _answers(dataset: Dataset) -> Iterator[tuple[str, str, Bools, Bools, Bools]]:
    """A question, an answer, and the rows that have it, the neutral answer, and any answer."""
    outcomes, ratings = dataset.outcomes, dataset.ratings
    assert outcomes is not None
    kinds, columns = dataset.outcome_kinds, columns_by_name(dataset.as_read, dataset.edits)
    for name, values in zip(outcomes.descriptors, outcomes.values.T, strict=True):
        if kinds[name] == "just about right" and (answered := np.isfinite(values)).any():
            scale = dataset.edits.scale_of(columns[name][0])
            ends = (scale.low, scale.high) if scale else (np.nanmin(values), np.nanmax(values))
            middle = 0 if ends[0] < 0 else sum(ends) / 2
            # On nine points or more, and on a line, the answers next to the middle are right too.
            margin = (ends[1] - ends[0]) / 6 if ends[1] - ends[0] >= 8 else 0.49
            low, high = values < middle - margin, values > middle + margin
            right = answered & ~low & ~high
            yield name, TOO_LITTLE, low, right, answered
            yield name, TOO_MUCH, high, right, answered
    if ratings.kind == "cata":
        for name, values in zip(ratings.descriptors, ratings.values.T, strict=True):
            if name not in kinds:
                yield name, TICKED, values == 1, values == 0, np.isfinite(values)


def _mean_difference(y: Floats, given: Bools, assessors: Ints) -> tuple[float, float]:
    """The mean where `given` less that elsewhere, and its p with assessors as the units."""
    if given.all() or not given.any():
        return np.nan, np.nan
    change = float(y[given].mean() - y[~given].mean())
    fewest = min(len(np.unique(assessors[rows])) for rows in (given, ~given))
    variance_parts = np.zeros(len(y))
    for rows, sign in ((given, 1), (~given, -1)):
        size = int(rows.sum())
        variance_parts[rows] = sign * (y[rows] - y[rows].mean()) / np.sqrt(size * max(size - 1, 1))
    error = float(np.linalg.norm(np.bincount(assessors, variance_parts)))
    if fewest < FEWEST_ASSESSORS or not (error or change):
        return change, np.nan
    return change, float(t_p(change / max(error, 1e-12), fewest - 1))


def penalties_headline(penalties: list[Penalty]) -> str:
    if not any(np.isfinite(each.p) for each in penalties):
        return (
            f"No penalty can be tested: that takes {FEWEST_ASSESSORS} assessors who gave an "
            "answer, and as many who did not."
        )
    clear = sorted((each for each in penalties if each.matters), key=lambda e: -abs(e.change))
    clauses = [
        f"{word} with {listed(names[:3])}"
        for word, sign in (("falls", -1), ("rises", 1))
        if (names := [f"{e.name} ({e.change:+.1f})" for e in clear if sign * e.change > 0])
    ]
    if not clauses:
        return "No common answer clearly changes liking."
    return f"Liking {', and '.join(clauses)}."
