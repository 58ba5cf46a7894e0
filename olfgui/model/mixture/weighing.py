"""The arithmetic of a formula: amounts, cost, stock, and rounding to a balance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.character import character_shares, smell_distance
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.materials import Origin, check_range
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.text import name_key

SLACK = 1 + 1e-9
"""An amount that is at its limit is not put over it by floating-point error."""
FEWEST_STEPS = 5
"""Less than this many of the balance's steps is too small to weigh: it may be 10% off."""
MOST_SHRUNK = 1.25
"""Up to this, the solvent that solutions bring is taken off all lines, so that the batch stays."""
MOST_STEPS = 1e12


def solvent_share(weighing: Weighing) -> float:
    """What its dilutions bring in. A line of pure solvent is not counted."""
    return float((weighing.grams - weighing.neat_grams).sum()) / (weighing.formula.grams or 1)


def try_rounding(bench: BenchModel, formula: Formula, step: float) -> tuple[RoundedFormula, str]:
    """The formula rounded, or else as it is, with why it cannot be weighed."""
    try:
        return round_formula(bench, formula, step), ""
    except InputError as error:
        return RoundedFormula(formula, ()), str(error)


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
    """In the profile, which is a panel's rating and gives even traces much weight."""
    character_shares: Floats
    """In what a perfumer would say that it smells of."""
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


def weigh(bench: BenchModel, formula: Formula) -> Weighing:
    """The formula's amounts, cost and predicted smell, line by line."""
    lines, total = formula.lines, formula.grams or 1
    rows = [bench.palette.row(line.material) for line in lines]
    materials = [None if row is None else bench.palette.materials[row] for row in rows]
    grams = np.array([line.grams for line in lines])
    made_up = np.array([line.dilution for line in lines])
    dilutions = made_up * [material.dilution if material else 1 for material in materials]
    prices = np.array([material and material.price for material in materials], dtype=float)
    costs = np.where(grams > 0, grams * made_up * prices / 1000, 0)
    used, amounts = bench.amounts(formula)
    unknown = [row is None or bench.profile_origins[row] is Origin.UNKNOWN for row in rows]
    solvent = np.array([bench.is_solvent(line.material) for line in lines], dtype=bool)

    def by_line(shares: Floats) -> Floats:
        per_amount = dict(zip(used.tolist(), shares / amounts, strict=True))
        known = grams * made_up / total * [per_amount.get(row, 0) for row in rows]
        return np.where(np.array(unknown, dtype=bool) & ~solvent, np.nan, known)

    smell_shares = by_line(bench.shares(used, amounts))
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
        by_line(character_shares(bench, used, amounts)),
        *bench.profile_and_strength(used, amounts),
        None if np.isnan(costs).any() else least_cost,
        least_cost,
        named(costs),
        named(smell_shares),
        tuple(m.name for m, need in taken if m.stock is not None and need > m.stock * SLACK),
    )


@dataclass(frozen=True, eq=False)
class FormulaComparison:
    """Two formulas side by side."""

    first: Weighing
    second: Weighing
    materials: tuple[str, ...]
    """Those of either formula, the greatest change first."""
    first_percent: Floats
    """Of the material as it is stocked."""
    second_percent: Floats
    distance: float
    """Between their smells, as `smell_distance` gives it. NaN if one has none."""


def compare(bench: BenchModel, first: Formula, second: Formula) -> FormulaComparison:
    """How two formulas differ in their percentages and in their predicted smell."""
    spellings = {name_key(name): name for name in (*second.fractions(), *first.fractions())}
    before, after = (
        dict.fromkeys(spellings, 0.0) | {name_key(n): 100 * f for n, f in one.fractions().items()}
        for one in (first, second)
    )
    keys = sorted(spellings, key=lambda key: -math.fabs(after[key] - before[key]))
    one, other = weigh(bench, first), weigh(bench, second)
    return FormulaComparison(
        one,
        other,
        tuple(spellings[key] for key in keys),
        np.array([before[key] for key in keys]),
        np.array([after[key] for key in keys]),
        smell_distance(bench, first, second),
    )


@dataclass(frozen=True)
class RoundedFormula:
    """A formula that a balance can weigh."""

    formula: Formula
    """Line for line as given, in whole steps. Show the profile of this one."""
    diluted: tuple[Line, ...]
    """Its lines that were too small to weigh, and are now weighed from a solution."""


def round_formula(bench: BenchModel, formula: Formula, step: float = 0.01) -> RoundedFormula:
    """Round to the balance's step in grams, without going over a use limit, cost or stock.

    A line that is too small is weighed from a 10%, 1%, … solution, whose solvent comes off the
    formula's own if it has enough. Limits that the exact formula breaks are left to be seen.
    """
    check_range("The balance's step", step, zero=False)
    exact = np.array([line.grams for line in formula.lines]) / step
    if not exact.any():
        return RoundedFormula(formula, ())
    if exact.max() * SLACK < FEWEST_STEPS:
        raise InputError(
            f"A batch of {formula.grams:g} g is too small for a balance with steps of {step:g} g."
        )
    if exact.sum() > MOST_STEPS:
        raise InputError(f"No balance weighs {formula.grams:g} g in steps of {step:g} g.")
    rows = [bench.palette.row(line.material) for line in formula.lines]
    solvent = np.array([bench.is_solvent(line.material) for line in formula.lines])
    factors, wanted, total = _weighable_amounts(exact, solvent)
    dilutions = np.array([line.dilution for line in formula.lines]) / factors
    shares, stocks = _constraint_loads(bench, formula, rows, step)
    given = exact * dilutions * factors
    loads = np.hstack(
        [
            shares[:, given @ shares <= SLACK * exact.sum()] / total,
            stocks[:, given @ stocks <= SLACK],
        ]
    )
    locked = np.array([line.locked for line in formula.lines])
    importance = np.where(solvent, 1e-6, 1) * np.where(locked, 1e9, 1)
    steps = _whole_steps(wanted, total, loads * dilutions[:, None], importance)
    if steps is None:
        raise InputError(
            f"{formula.name} cannot be rounded to {step:g} g within its limits and the stock. "
            "Add a little solvent, or choose another batch."
        )
    lines = tuple(
        replace(line, grams=float(f"{count * step:.14g}"), dilution=float(f"{dilution:.12g}"))
        for line, count, dilution in zip(formula.lines, steps, dilutions, strict=True)
    )
    return RoundedFormula(
        replace(formula, lines=lines), tuple(lines[i] for i in np.flatnonzero(factors > 1))
    )


def _weighable_amounts(exact: Floats, solvent: Bools) -> tuple[Floats, Floats, int]:
    """In steps: how many times each line is diluted, its amount then, and the batch."""
    factors, is_whole = np.ones(len(exact)), np.isclose(exact, exact.round(), 1e-9, 0)
    small = (exact > 0) & (exact * SLACK < FEWEST_STEPS) & ~solvent
    factors[small] = 10 ** np.ceil(np.log10(FEWEST_STEPS / SLACK) - np.log10(exact[small]))
    while True:
        wanted = exact * factors
        if solvent.any():
            main = int(np.argmax(exact * solvent))
            wanted[main] = max(wanted[main] - (wanted.sum() - exact.sum()), 0)
        if not is_whole[factors == 1].all() and wanted.sum() < MOST_SHRUNK * exact.sum():
            wanted *= exact.sum() / wanted.sum()
        # Making room for the solutions can leave further lines too small.
        small = (wanted > 0) & (wanted * SLACK < FEWEST_STEPS)
        if not (small & ~solvent).any():
            break
        factors[small & ~solvent] *= 10
    # A rest of solvent is left out or made enough to weigh, whichever is nearer.
    rests = wanted[small].sum()
    wanted[small] = FEWEST_STEPS * (wanted[small] / FEWEST_STEPS).round()
    return factors, wanted, round(wanted.sum() + max(rests - wanted[small].sum(), 0))


def alcohol_grams(formula: Formula, step: float) -> float:
    """What makes the batch up to the finished product, rounded up to what can be weighed."""
    steps = math.ceil(formula.grams * (1 / formula.product_share - 1) / step / SLACK)
    return round(max(steps, FEWEST_STEPS) * step, 12) if steps else 0.0


def _constraint_loads(
    bench: BenchModel, formula: Formula, rows: list[int | None], step: float
) -> tuple[Floats, Floats]:
    """Lines × limits, and lines × stocks: the part that the whole batch, or one step, uses up."""
    used = sorted({row for row in rows if row is not None})
    is_of = np.array([[row == other for other in used] for row in rows], dtype=float)
    content = bench.rules.content[used]
    rules = np.unique(content.indices)
    rules = rules[bench.rules.most[rules] > 0]
    shares = is_of @ content[:, rules].toarray() * formula.product_share / bench.rules.most[rules]
    if formula.max_cost:
        prices = np.array([bench.palette.materials[row].price or 0 for row in used])
        shares = np.column_stack([shares, is_of @ prices / formula.max_cost])
    stocks = np.array([bench.palette.materials[row].stock or np.inf for row in used])
    return shares, is_of * step / stocks


def _whole_steps(wanted: Floats, total: int, loads: Floats, importance: Floats) -> Floats | None:
    """Steps that sum to `total` with `steps @ loads` ≤ 1. Each move is the least felt one."""
    steps = wanted.round()

    def penalty(change: int) -> Floats:
        off = np.abs(steps + change - wanted) - np.abs(steps - wanted)
        return np.where(off < 0, off, off * importance / np.maximum(wanted, 1))

    while len(over := np.flatnonzero(steps @ loads > SLACK)):
        relief = np.where(steps > FEWEST_STEPS, loads[:, over[0]], 0)
        if not relief.any():
            return None
        # Taking from a line that holds only a trace would not help.
        steps[np.argmin(np.where(relief >= relief.max() / 10, penalty(-1), np.inf))] -= 1
    while steps.sum() > total and steps.max() > FEWEST_STEPS:
        steps[np.argmin(np.where(steps > FEWEST_STEPS, penalty(-1), np.inf))] -= 1
    while steps.sum() < total:
        room = (steps @ loads + loads <= SLACK).all(axis=1) & (wanted > 0)
        if not room.any():
            return None
        steps[np.argmin(np.where(room, penalty(1), np.inf))] += 1
    return steps
