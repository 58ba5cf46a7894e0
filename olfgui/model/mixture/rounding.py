"""From exact amounts to what a balance can weigh."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import Bench, Origin
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.materials import check_range
from olfgui.model.mixture.weighing import SLACK
from olfgui.model.stats.arrays import Bools, Floats

FEWEST_STEPS = 5
"""Less than this many of the balance's steps is too small to weigh: it may be 10% off."""


@dataclass(frozen=True)
class Rounded:
    formula: Formula
    """Line for line as given, in whole steps. Show the profile of this one."""
    diluted: tuple[Line, ...]
    """Its lines that were too small to weigh, and are now weighed from a solution."""


def round_formula(bench: Bench, formula: Formula, step: float = 0.01) -> Rounded:
    """Round to the balance's step in grams, without going over a use limit or the stock.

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
    rows = [bench.palette.row(line.material) for line in formula.lines]
    solvent = np.array([r is not None and bench.profile_origins[r] is Origin.SOLVENT for r in rows])
    # What the user typed in whole steps can be weighed as it stands.
    small = (exact < FEWEST_STEPS) & ~np.isclose(exact, exact.round(), 1e-9, 0) & ~solvent
    factors = np.ones(len(exact))
    factors[small] = 10 ** np.ceil(np.log10(FEWEST_STEPS / exact[small]))
    wanted = exact * factors
    if solvent.any():
        main = int(np.argmax(exact * solvent))
        wanted[main] = max(wanted[main] - (wanted.sum() - exact.sum()), 0)
    steps = wanted.round()
    dilutions = np.array([line.dilution for line in formula.lines]) / factors
    limited, stocked = _ceilings(bench, formula, rows, step)
    given = exact * dilutions * factors
    most = bench.rules.most[limited[1]] / formula.product_share
    content = limited[0]
    kept = given @ content <= most * exact.sum() * SLACK
    excess = (content[:, kept] * dilutions[:, None]) - most[kept] * SLACK
    in_stock = given @ stocked <= SLACK
    uses = stocked[:, in_stock] * dilutions[:, None]
    steps = _within(steps, wanted, excess, uses)
    steps = _to_batch(steps, round(exact.sum()), solvent, excess, uses)
    lines = tuple(
        replace(line, grams=float(f"{count * step:.12g}"), dilution=float(f"{dilution:.12g}"))
        for line, count, dilution in zip(formula.lines, steps, dilutions, strict=True)
    )
    return Rounded(replace(formula, lines=lines), tuple(lines[i] for i in np.flatnonzero(small)))
