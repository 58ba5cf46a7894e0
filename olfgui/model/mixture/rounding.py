"""From exact amounts to what a balance can weigh."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import Bench
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.materials import check_range
from olfgui.model.mixture.weighing import SLACK
from olfgui.model.stats.arrays import Floats

FEWEST_STEPS = 5
"""Less than this many of the balance's steps is too small to weigh: it may be 10% off."""
MOST_SHRUNK = 1.25
"""Up to this, the solvent that solutions bring is taken off all lines, so that the batch stays."""
MOST_STEPS = 1e12


@dataclass(frozen=True)
class Rounded:
    formula: Formula
    """Line for line as given, in whole steps. Show the profile of this one."""
    diluted: tuple[Line, ...]
    """Its lines that were too small to weigh, and are now weighed from a solution."""


def round_formula(bench: Bench, formula: Formula, step: float = 0.01) -> Rounded:
    """Round to the balance's step in grams, without going over a use limit, cost or stock.

    A line that is too small is weighed from a 10%, 1%, … solution, whose solvent comes off the
    formula's own if it has enough. Limits that the exact formula breaks are left to be seen.
    """
    check_range("The balance's step", step, zero=False)
    exact = np.array([line.grams for line in formula.lines]) / step
    if not exact.any():
        return Rounded(formula, ())
    if exact.max() < FEWEST_STEPS:
        raise InputError(
            f"A batch of {formula.grams:g} g is too small for a balance with steps of {step:g} g."
        )
    if exact.sum() > MOST_STEPS:
        raise InputError(f"No balance weighs {formula.grams:g} g in steps of {step:g} g.")
    rows = [bench.palette.row(line.material) for line in formula.lines]
    solvent = np.array([bench.is_solvent(line.material) for line in formula.lines])
    # What is in whole steps already can be weighed as it stands.
    whole = np.isclose(exact, exact.round(), 1e-9, 0)
    small = (exact < FEWEST_STEPS) & ~whole & ~solvent
    factors = np.ones(len(exact))
    factors[small] = 10 ** np.ceil(np.log10(FEWEST_STEPS) - np.log10(exact[small]))
    wanted = exact * factors
    if solvent.any():
        main = int(np.argmax(exact * solvent))
        wanted[main] = max(wanted[main] - (wanted.sum() - exact.sum()), 0)
    if not whole[~small].all() and wanted.sum() < MOST_SHRUNK * exact.sum():
        wanted *= exact.sum() / wanted.sum()
    dilutions = np.array([line.dilution for line in formula.lines]) / factors
    shares, stocks = _loads(bench, formula, rows, step)
    given, total = exact * dilutions * factors, round(wanted.sum())
    loads = np.hstack(
        [
            shares[:, given @ shares <= SLACK * exact.sum()] / total,
            stocks[:, given @ stocks <= SLACK],
        ]
    )
    locked = np.array([line.locked for line in formula.lines])
    care = np.where(solvent, 1e-6, 1) * np.where(locked, 1e9, 1)
    steps = _whole_steps(wanted, total, loads * dilutions[:, None], care)
    if steps is None:
        raise InputError(
            f"{formula.name} cannot be rounded to {step:g} g within its limits and the stock. "
            "Add a little solvent, or choose another batch."
        )
    lines = tuple(
        replace(line, grams=float(f"{count * step:.14g}"), dilution=float(f"{dilution:.12g}"))
        for line, count, dilution in zip(formula.lines, steps, dilutions, strict=True)
    )
    return Rounded(replace(formula, lines=lines), tuple(lines[i] for i in np.flatnonzero(small)))


def _loads(
    bench: Bench, formula: Formula, rows: list[int | None], step: float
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


def _whole_steps(wanted: Floats, total: int, loads: Floats, care: Floats) -> Floats | None:
    """Steps that sum to `total` with `steps @ loads` ≤ 1. Each move is the least felt one."""
    steps = wanted.round()

    def harm(change: int) -> Floats:
        off = np.abs(steps + change - wanted) - np.abs(steps - wanted)
        return np.where(off < 0, off, off * care / np.maximum(wanted, 1))

    while len(over := np.flatnonzero(steps @ loads > SLACK)):
        relief = np.where(steps > 0, loads[:, over[0]], 0)
        # Taking from a line that holds only a trace would not help.
        steps[np.argmin(np.where(relief >= relief.max() / 10, harm(-1), np.inf))] -= 1
    while steps.sum() > total:
        steps[np.argmin(np.where(steps > 0, harm(-1), np.inf))] -= 1
    while steps.sum() < total:
        room = (steps @ loads + loads <= SLACK).all(axis=1) & (wanted > 0)
        if not room.any():
            return None
        steps[np.argmin(np.where(room, harm(1), np.inf))] += 1
    return steps
