"""A formula as a table, and what typing in that table does to it."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.editable_table import TICKED, UNTICKED, CellEdit
from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import Bench, Formula, Line, Palette, Rounded, Weighing, quantities
from olfgui.model.phrases import listed
from olfgui.report.table import Column

MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT, LOCK = (
    "Material", "Grams", "Dil. %", "%", "‰", "Neat g", "Lock",
)  # fmt: skip
EDITABLE = (MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT)
SWATCHES = {"over": colors.VERMILION, "unknown": colors.GRAY, "within": colors.GREEN}
SWATCHES |= {"short": colors.ORANGE}


def weighable(bench: Bench, formula: Formula, step: float) -> tuple[Rounded, str]:
    """The formula rounded, or else as it is, with why it cannot be weighed."""
    try:
        return mixture.round_formula(bench, formula, step), ""
    except InputError as error:
        return Rounded(formula, ()), str(error)


def is_demo(bench: Bench, formula: Formula) -> bool:
    rows = bench.amounts(formula)[0]
    return bench.model.demo or any(bench.palette.materials[row].demo for row in rows)


def ticks(states: Sequence[bool]) -> list[str]:
    return [TICKED if state else UNTICKED for state in states]


def line_columns(bench: Bench, weighing: Weighing, step: float) -> dict[str, Column]:
    formula, lines = weighing.formula, weighing.formula.lines
    decimals = len(f"{step:.6f}".rstrip("0").partition(".")[2])
    held = [bench.palette.get(line.material) for line in lines]
    stocks = [
        "?" if not each or each.stock is None else "short" if each.name in short else "enough"
        for each in held
        for short in [weighing.short_of_stock]
    ]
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
            list(mixture.line_statuses(bench, formula)),
            about="Use limits, summed over all materials. Unknown does not mean safe.",
        ),
        Column("Stock", stocks, about="Whether the bottle holds enough. ? is no stock given."),
        Column(LOCK, ticks([line.locked for line in lines]), about="A design keeps its percentage"),
    ]
    return {column.title: column for column in columns}


def padded(column: Column, rows: int) -> Column:
    """With blank rows at its end."""
    return replace(column, cells=[*column.cells, *["" if column.is_text else nan] * rows])


def edited(formula: Formula, edits: Sequence[CellEdit], palette: Palette) -> Formula:
    """Rows past the end are new lines. A line whose name is cleared is removed."""
    lines: dict[int, Line] = dict(enumerate(formula.lines))
    for edit in sorted(edits, key=lambda edit: (edit.column != MATERIAL, edit.column != DILUTION)):
        line = lines.get(edit.row)
        if edit.column == MATERIAL and edit.text:
            known = palette.get(edit.text)
            name = known.name if known else edit.text
            lines[edit.row] = replace(line, material=name) if line else Line(name, 0)
        elif edit.column == MATERIAL:
            lines.pop(edit.row, None)
        elif line:
            material = palette.get(line.material)
            try:
                stocked = material.dilution if material else 1
                lines[edit.row] = _edited_line(line, edit, stocked, formula.grams - line.grams)
            except InputError as error:
                raise InputError(f"{line.material}: {error}") from None
    return replace(formula, lines=tuple(lines[row] for row in sorted(lines)))


def _edited_line(line: Line, edit: CellEdit, stocked: float, others: float) -> Line:
    if edit.column == LOCK:
        return replace(line, locked=edit.text == TICKED)
    if edit.column == DILUTION:
        dilution = (quantities.dilution(edit.text) or stocked) / stocked
        if dilution > 1:
            raise InputError(f"the palette has it at {100 * stocked:g}%, so it cannot be stronger.")
        return replace(line, grams=line.grams * line.dilution / dilution, dilution=dilution)
    if edit.column in (GRAMS, NEAT):
        neat_share = stocked * line.dilution if edit.column == NEAT else 1
        return replace(line, grams=(quantities.grams(edit.text) or 0) / neat_share)
    share = quantities.share(edit.text, 0.01 if edit.column == PERCENT else 0.001) or 0
    if share == 1 or others <= 0:
        raise InputError("a share is of the other lines too. Type its grams instead.")
    return replace(line, grams=others * share / (1 - share))


def solutions(bench: Bench, formula: Formula) -> str:
    """The dilutions that have to be made up first, as a sentence."""
    made = []
    for line in formula.lines:
        if line.dilution < 1 and line.grams:
            material = bench.palette.get(line.material)
            percent = 100 * line.dilution * (material.dilution if material else 1)
            made.append(f"{line.material} at {percent:.3g}%")
    return f"Too little to weigh as stocked, so make up {listed(made, 4)} first." if made else ""
