"""The arithmetic of a formula: amounts, cost, stock and use limits. It takes a millisecond."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.mixture.bench import Bench, Origin
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.materials import name_key
from olfgui.model.stats.arrays import Bools, Floats, Ints

SLACK = 1 + 1e-9
"""An amount that is at its limit is not put over it by floating-point error."""


Status = Literal["over", "unknown", "within"]


@dataclass(frozen=True)
class LimitCheck:
    name: str
    share: float
    """Of the finished product, summed over all the materials that hold it."""
    most: float | None
    status: Status


@dataclass(frozen=True, eq=False)
class Weighing:
    """The arrays have an entry for each of the formula's lines. NaN is unknown."""

    formula: Formula
    grams: Floats
    percent: Floats
    per_thousand: Floats
    dilutions: Floats
    """The neat material's share of what is weighed."""
    neat_grams: Floats
    costs: Floats
    """Of the line in this batch."""
    smell_shares: Floats
    profile: Floats
    strength: float
    """With neat linalool as 1."""
    cost_per_kg: float | None
    """None if any price is unknown."""
    least_cost_per_kg: float
    """Of the lines that have a price."""
    unpriced: tuple[str, ...]
    unknown_smell: tuple[str, ...]
    """These have no part in the profile."""
    short_of_stock: tuple[str, ...]


def weigh(bench: Bench, formula: Formula) -> Weighing:
    lines, total = formula.lines, formula.grams or 1
    rows = [bench.palette.row(line.material) for line in lines]
    materials = [None if row is None else bench.palette.materials[row] for row in rows]
    grams = np.array([line.grams for line in lines])
    made_up = np.array([line.dilution for line in lines])
    dilutions = made_up * [material.dilution if material else 1 for material in materials]
    prices = np.array([material and material.price for material in materials], dtype=float)
    costs = np.where(grams > 0, grams * made_up * prices / 1000, 0)
    used, amounts = bench.amounts(formula)
    per_amount = dict(zip(used.tolist(), bench.shares(used, amounts) / amounts, strict=True))
    smell_shares = grams * made_up / total * [per_amount.get(row, 0) for row in rows]
    unknown = [row is None or bench.profile_origins[row] is Origin.UNKNOWN for row in rows]
    smell_shares[np.array(unknown, dtype=bool)] = np.nan
    taken = zip((bench.palette.materials[row] for row in used), amounts * total, strict=True)
    least_cost = float(np.nansum(costs)) / total * 1000

    def named(chosen: Floats) -> tuple[str, ...]:
        lacking = np.flatnonzero(np.isnan(chosen) & (grams > 0))
        return tuple(dict.fromkeys(lines[index].material for index in lacking))

    return Weighing(
        formula,
        grams,
        100 * grams / total,
        1000 * grams / total,
        dilutions,
        grams * dilutions,
        costs,
        smell_shares,
        *bench.smell(used, amounts),
        None if np.isnan(costs).any() else least_cost,
        least_cost,
        named(costs),
        named(smell_shares),
        tuple(m.name for m, need in taken if m.stock is not None and need > m.stock * SLACK),
    )


def _limited(bench: Bench, rows: Ints, in_product: Floats) -> tuple[Floats, Bools, Bools]:
    """For each rule: the share of the product, whether it is over, and whether that is unknown."""
    rules = bench.rules
    shares, guessed = in_product @ rules.content[rows], in_product @ rules.unmeasured[rows]
    over = (shares - guessed > rules.most * SLACK) | ((shares > 0) & (rules.most == 0))
    return shares, over, (guessed > 0) & (rules.most < 1)


def check_limits(bench: Bench, formula: Formula) -> tuple[LimitCheck, ...]:
    """Everything in the formula: first what is over its limit, then what has no known limit."""
    rows, amounts = bench.amounts(formula)
    in_product = amounts * formula.product_share
    rules, contents = bench.rules, bench.contents
    shares, over, unknown = _limited(bench, rows, in_product)
    checks, solvents = [], set()
    for rule in np.flatnonzero(shares):
        status: Status = "over" if over[rule] else "unknown" if unknown[rule] else "within"
        share, most = float(shares[rule]), float(rules.most[rule])
        checks.append(LimitCheck(rules.names[rule], share, most, status))
    held = in_product @ contents.content[rows]
    for column in np.flatnonzero((held > 0) & contents.unregulated):
        name = contents.names[column]
        checks.append(LimitCheck(name, float(held[column]), None, "unknown"))
        if contents.solvent[column]:
            solvents.add(name)
    for name, share in formula.fractions().items():
        if share and bench.palette.row(name) is None:
            checks.append(LimitCheck(name, share * formula.product_share, None, "unknown"))
    return tuple(sorted(checks, key=lambda c: (c.status, c.name in solvents, -c.share)))


def line_statuses(bench: Bench, formula: Formula) -> tuple[Status, ...]:
    """For each line, the worst of the limits that it counts toward.

    That the solvent of a dilution has no known limit is left to `check_limits` to say.
    """
    rows, amounts = bench.amounts(formula)
    _, over, unknown = _limited(bench, rows, amounts * formula.product_share)
    feeds = bench.rules.content[rows]
    contents, held = bench.contents, bench.contents.content[rows]
    unregulated = np.where(
        held @ ~contents.solvent > 0,
        held @ (contents.unregulated & ~contents.solvent),
        held @ contents.unregulated,
    )
    statuses: dict[int | None, Status] = {
        int(row): "over" if too_much else "unknown" if doubt else "within"
        for row, too_much, doubt in zip(
            rows, feeds @ over, feeds @ unknown + unregulated, strict=True
        )
    }
    return tuple(
        statuses.get(bench.palette.row(line.material), "unknown") for line in formula.lines
    )


def unknown_compositions(bench: Bench, formula: Formula) -> tuple[str, ...]:
    """What may hold limited substances that `check_limits` cannot count."""
    rows, amounts = bench.amounts(formula)
    held = (amounts @ bench.contents.content[rows] > 0) & bench.contents.opaque
    return tuple(bench.contents.names[column] for column in np.flatnonzero(held))


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Weighing
    second: Weighing
    materials: tuple[str, ...]
    """Those of either formula, the greatest change first."""
    first_percent: Floats
    """Of the material as it is stocked."""
    second_percent: Floats
    distance: float
    """Between their smells, as `OdorModel.distances` gives it. NaN if one has none."""


def compare(bench: Bench, first: Formula, second: Formula) -> Comparison:
    spellings = {name_key(name): name for name in (*second.fractions(), *first.fractions())}
    before, after = (
        dict.fromkeys(spellings, 0.0) | {name_key(n): 100 * f for n, f in one.fractions().items()}
        for one in (first, second)
    )
    keys = sorted(spellings, key=lambda key: -math.fabs(after[key] - before[key]))
    one, other = weigh(bench, first), weigh(bench, second)
    return Comparison(
        one,
        other,
        tuple(spellings[key] for key in keys),
        np.array([before[key] for key in keys]),
        np.array([after[key] for key in keys]),
        float(bench.model.distances(np.array([one.profile, other.profile]))[0, 1]),
    )
