"""A formula as a table, and what typing in that table does to it."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.editable_table import TICKED, UNTICKED, CellEdit
from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    BenchModel,
    Formula,
    Goal,
    Hide,
    Line,
    Material,
    Palette,
    Weighing,
    quantities,
)
from olfgui.model.mixture.formula import with_dilution, with_shares
from olfgui.model.mixture.weighing import line_statuses, solvent_share
from olfgui.model.phrases import listed
from olfgui.report.table import Column

MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT, LOCK = (
    "Material", "Grams", "Dil. %", "%", "‰", "Neat g", "Lock",
)  # fmt: skip
EDITABLE = (MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT)
SHARE_UNITS = {PERCENT: 0.01, PER_THOUSAND: 0.001}
_ORDER = (MATERIAL, LOCK, DILUTION, GRAMS, NEAT, PERCENT, PER_THOUSAND)
SWATCHES = {"over": colors.VERMILION, "unknown": colors.GRAY, "within": colors.GREEN}
SWATCHES |= {"short": colors.ORANGE}
NOT_FOOD = (
    "Do not taste this: its materials are not known to be food-grade. "
    "For a food, use only materials that are approved for it."
)


def is_demo(bench: BenchModel, formula: Formula) -> bool:
    rows = bench.amounts(formula)[0]
    return bench.model.demo or any(bench.palette.materials[row].demo for row in rows)


def ticks(states: Sequence[bool]) -> list[str]:
    return [TICKED if state else UNTICKED for state in states]


def line_columns(bench: BenchModel, weighing: Weighing, step: float) -> dict[str, Column]:
    formula, lines = weighing.formula, weighing.formula.lines
    decimals = len(f"{step:.6f}".rstrip("0").partition(".")[2])

    def stock(line: Line) -> str:
        material = bench.palette.get(line.material)
        if material is None or material.stock is None:
            return "?"
        return "short" if material.name in weighing.short_of_stock else "ok"

    columns = [
        Column(MATERIAL, [line.material for line in lines]),
        Column(GRAMS, weighing.grams, f".{decimals}f", about="What goes on the balance"),
        Column(DILUTION, 100 * weighing.dilutions, about="The neat material in what is weighed"),
        Column(PERCENT, weighing.percent, ".2f", about="Of the batch, as weighed"),
        Column(PER_THOUSAND, weighing.per_thousand, ".1f", about="Parts per thousand, as weighed"),
        Column(NEAT, weighing.neat_grams, ".4g", about="Grams of the neat material"),
        Column("Smell %", 100 * weighing.smell_shares, ".0f", about="Predicted share of the smell"),
        Column("Cost", weighing.costs, ".2f", about="Of this line in this batch"),
        Column(
            "Limit",
            list(line_statuses(bench, formula)),
            about="Use limits, summed over all materials. Unknown does not mean safe.",
        ),
        Column("Stock", list(map(stock, lines)), about="Whether the bottle holds enough"),
        Column(LOCK, ticks([line.locked for line in lines]), about="A design keeps its percentage"),
    ]
    return {column.title: column for column in columns}


def padded(column: Column, rows: int) -> Column:
    """With blank rows at its end."""
    return replace(column, cells=[*column.cells, *["" if column.is_text else nan] * rows])


def edited(formula: Formula, edits: Sequence[CellEdit], palette: Palette) -> Formula:
    """Rows past the end are new lines. A line whose name is cleared is removed."""
    lines: dict[int, Line] = dict(enumerate(formula.lines))
    shares: dict[int, float] = {}
    weighed: set[int] = set()
    for edit in sorted(edits, key=lambda edit: _ORDER.index(edit.column)):
        row, line = edit.row, lines.get(edit.row)
        if edit.column == MATERIAL and edit.text:
            name = (palette.get(edit.text) or Material(edit.text)).name
            lines[row] = replace(line, material=name) if line else Line(name, 0)
        elif edit.column == MATERIAL:
            lines.pop(row, None)
        elif line and row not in weighed:  # Of a pasted row's amounts, the first one counts.
            try:
                if edit.column in SHARE_UNITS:
                    shares[row] = quantities.share(edit.text, SHARE_UNITS[edit.column]) or 0
                else:
                    material = palette.get(line.material)
                    lines[row] = _edited_line(line, edit, material.dilution if material else 1)
            except InputError as error:
                raise InputError(f"{line.material}: {error}") from None
            if edit.column not in (LOCK, DILUTION):
                weighed.add(row)
    rows = sorted(lines)
    typed = replace(formula, lines=tuple(lines[row] for row in rows))
    places = {at: shares[row] for at, row in enumerate(rows) if row in shares}
    return with_shares(typed, places, formula.grams or 100)


def _edited_line(line: Line, edit: CellEdit, stocked: float) -> Line:
    if edit.column == LOCK:
        return replace(line, locked=edit.text == TICKED)
    if edit.column == DILUTION:
        return with_dilution(line, quantities.dilution(edit.text) or stocked, stocked)
    neat_share = stocked * line.dilution if edit.column == NEAT else 1
    return replace(line, grams=(quantities.grams(edit.text) or 0) / neat_share)


def cautions(goal: Goal | None) -> list[str]:
    return [NOT_FOOD] if isinstance(goal, Hide) else []


def solvent_sentence(weighing: Weighing) -> str:
    """A formula of weak solutions looks cheaper and stronger than it is."""
    share = solvent_share(weighing)
    return f"{share:.0%} of it is the solvent of its dilutions." if share >= 0.25 else ""


def solutions(bench: BenchModel, formula: Formula) -> str:
    """The dilutions that have to be made up first, as a sentence."""
    made = []
    for line in formula.lines:
        if line.dilution < 1 and line.grams:
            material = bench.palette.get(line.material)
            percent = 100 * line.dilution * (material.dilution if material else 1)
            made.append(f"{quantities.without_dilution(line.material)[0]} at {percent:.3g}%")
    return f"To weigh the small amounts, make up {listed(made, 4)} first." if made else ""
