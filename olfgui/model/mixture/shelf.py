"""The materials and constraints of one design, as the optimizer takes them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from olfgui.model.errors import InputError
from olfgui.model.mixture import design
from olfgui.model.mixture.bench import EXPONENT, Bench, Origin
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.goals import Constraints
from olfgui.model.mixture.materials import Material, name_key
from olfgui.model.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Shelf:
    """The starting formula's materials come first, each at the dilution that it is weighed in."""

    start: Formula
    rows: Ints
    """In the palette, or −1."""
    lines: tuple[Line, ...]
    """The starting formula's, one for each material."""
    dilutions: Floats
    diluents: Floats
    """The share of each, as it is weighed, that is the solvent of a dilution."""
    solvents: Bools
    materials: design.Materials
    constraints: design.Constraints

    @property
    def amounts(self) -> Floats:
        amounts = np.zeros(len(self.rows))
        amounts[: len(self.lines)] = [line.grams for line in self.lines]
        return amounts / (amounts.sum() or 1)

    def formula(self, amounts: Floats, batch: float) -> Formula:
        order = np.flatnonzero(amounts > 0)
        order = order[np.lexsort((-amounts[order], np.minimum(order, len(self.lines))))]
        lines = (
            replace(
                self.lines[at] if at < len(self.lines) else Line(self.materials.names[at], 0),
                grams=float(amounts[at] * batch),
            )
            for at in order
        )
        return replace(self.start, lines=tuple(lines))


def row_of(bench: Bench, name: str) -> int:
    row = bench.palette.row(name)
    if row is None:
        raise InputError(f'"{name}" is not in the palette.')
    return row


def shelf_of(
    bench: Bench, start: Formula, given: Constraints, free: Bools, removed: Collection[str] = ()
) -> Shelf:
    """`free` are the palette's materials that may come in. Those `removed` must leave.

    Nothing can be said for more or less of a solvent or of an unknown smell, so these stay as they
    are unless they have a bound.
    """
    lines = _merged(start)
    bounds = [(row_of(bench, bound.material), bound) for bound in given.bounds]
    own = [-1 if (row := bench.palette.row(line.material)) is None else row for line in lines]
    free = free.copy()
    for row, bound in bounds:
        free[row] |= bound.least > 0 or bench.profile_origins[row] is Origin.SOLVENT
    free[[row for row in own if row >= 0]] = False
    rows = np.array([*own, *np.flatnonzero(free)], dtype=np.intp)
    known, listed = rows >= 0, bench.palette.materials
    materials = [listed[r] if r >= 0 else Material(lines[at].material) for at, r in enumerate(rows)]
    dilutions = np.ones(len(rows))
    dilutions[: len(lines)] = [line.dilution for line in lines]
    strengths = np.where(known, bench.strengths[rows], 0) * dilutions**EXPONENT
    profiles = bench.profiles[rows]
    profiles[strengths == 0] = 0
    solvents = np.array([r >= 0 and bench.profile_origins[r] is Origin.SOLVENT for r in rows], bool)

    lowest, highest = np.zeros(len(rows)), np.ones(len(rows))
    for row, bound in bounds:
        at = rows == row
        lowest[at] = np.maximum(lowest[at], bound.least / dilutions[at])
        highest[at] = np.minimum(highest[at], bound.most / dilutions[at])
    bounded, gone = {row for row, _ in bounds}, set(map(name_key, removed))
    for at, line in enumerate(lines):
        share = line.grams / start.grams
        if name_key(line.material) in gone:
            highest[at] = 0
            lowest[at] = max(lowest[at], share * line.locked)
        elif line.locked or (not strengths[at] and rows[at] not in bounded):
            lowest[at], highest[at] = max(lowest[at], share), min(highest[at], share)

    names = tuple(material.name for material in materials)
    stock = np.array([material.stock for material in materials], dtype=float)
    constraints = design.Constraints(
        None,
        lowest,
        highest,
        stock / dilutions / (start.grams or given.batch) if given.within_stock else None,
        np.array([material.price for material in materials], dtype=float) * dilutions,
        given.max_cost,
        _limits(bench, rows, known * dilutions, start.product_share),
    )
    scents = design.Materials(names, profiles, strengths, EXPONENT)
    diluents = 1 - dilutions * [material.dilution for material in materials]
    return Shelf(start, rows, lines, dilutions, diluents, solvents, scents, constraints)


def _merged(formula: Formula) -> tuple[Line, ...]:
    merged: dict[str, Line] = {}
    for line in formula.lines:
        if (first := merged.get(name_key(line.material))) and line.grams:
            grams = first.grams + line.grams
            dilution = (first.grams * first.dilution + line.grams * line.dilution) / grams
            both = Line(first.material, grams, min(dilution, 1), first.locked or line.locked)
            merged[name_key(line.material)] = both
        elif line.grams:
            merged[name_key(line.material)] = line
    return tuple(merged.values())


def _limits(
    bench: Bench, rows: Ints, factors: Floats, product_share: float
) -> design.Limits | None:
    rules = np.flatnonzero(bench.rules.most < product_share)
    if not len(rules):
        return None
    content = sparse.diags_array(factors) @ bench.rules.content[rows][:, rules]
    names = [bench.rules.names[rule] for rule in rules]
    if product_share < 1:
        names = [
            f"{name} ({100 * most:.4g}% of the finished product)"
            for name, most in zip(names, bench.rules.most[rules], strict=True)
        ]
    return design.Limits(tuple(names), content.T, bench.rules.most[rules] / product_share)
