"""Changing a formula's amounts by hand."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture import Bench, Formula, Line, Rounded, Weighing, round_formula
from olfgui.model.stats.arrays import Floats


def with_shares(formula: Formula, shares: Mapping[int, float], batch: float) -> Formula:
    """By line. The other lines keep their grams, and so set the batch if they have any."""
    others = sum(line.grams for row, line in enumerate(formula.lines) if row not in shares)
    if others and sum(shares.values()) >= 1:
        raise InputError("That leaves no share for the other lines.")
    if others:
        batch = others / (1 - sum(shares.values()))
    for row, share in shares.items():
        formula = formula.with_grams(row, share * batch)
    return formula


def diluted(line: Line, wanted: float, stocked: float) -> Line:
    """The same neat amount, from a solution with the `wanted` share of neat material."""
    dilution = round(wanted / stocked, 12)
    if dilution > 1:
        raise InputError(f"the palette has it at {100 * stocked:g}%, so it cannot be stronger.")
    return replace(line, grams=line.grams * line.dilution / dilution, dilution=dilution)


def changed_count(first: Floats, second: Floats) -> int:
    """Of two formulas' shares. Those that moved only because another did are not counted."""
    both = (first > 0) & (second > 0)
    ratios = second[both] / first[both]
    in_step = np.isclose(ratios, ratios[:, None], rtol=1e-6).sum(axis=1).max(initial=0)
    return int(((first > 0) | (second > 0)).sum() - in_step)


def solvent_share(weighing: Weighing) -> float:
    """What its dilutions bring in. A line of pure solvent is not counted."""
    return float((weighing.grams - weighing.neat_grams).sum()) / (weighing.formula.grams or 1)


def weighable(bench: Bench, formula: Formula, step: float) -> tuple[Rounded, str]:
    """The formula rounded, or else as it is, with why it cannot be weighed."""
    try:
        return round_formula(bench, formula, step), ""
    except InputError as error:
        return Rounded(formula, ()), str(error)
