"""A formula or a proposal as a table, and what typing in that table does."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.editable_table import TICKED, UNTICKED, CellEdit
from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    BenchModel,
    Formula,
    Line,
    Material,
    Palette,
    Weighing,
    quantities,
)
from olfgui.model.mixture.formula import with_dilution, with_shares
from olfgui.model.mixture.limit_checks import line_statuses
from olfgui.model.mixture.storage import MixtureSettings
from olfgui.report.table import Column
from olfgui.report.weighing_sheet import cost_style, gram_style

MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT, LOCK = (
    "Material", "Grams", "Dil. %", "%", "‰", "Neat g", "Lock",
)  # fmt: skip
EDITABLE = (MATERIAL, GRAMS, DILUTION, PERCENT, PER_THOUSAND, NEAT)
SUMMED = (GRAMS, PERCENT, PER_THOUSAND, NEAT, "Cost")
SHARE_UNITS = {PERCENT: 0.01, PER_THOUSAND: 0.001}
_ORDER = (MATERIAL, LOCK, DILUTION, GRAMS, NEAT, PERCENT, PER_THOUSAND)
SWATCHES = {"over": colors.ALERT, "unknown": colors.GRAY, "within": colors.GREEN}
SWATCHES |= {"short": colors.ORANGE}
LEAST, MOST = "Least %", "Most %"
FREE = (0.0, 1.0)
Bounds = tuple[tuple[str, float, float], ...]


def tick_cells(states: Sequence[bool]) -> list[str]:
    return [TICKED if state else UNTICKED for state in states]


def line_columns(bench: BenchModel, weighing: Weighing, step: float) -> dict[str, Column]:
    formula, lines = weighing.formula, weighing.formula.lines

    def stock(line: Line) -> str:
        material = bench.palette.get(line.material)
        if material is None or material.stock is None:
            return "?"
        return "short" if material.name in weighing.short_of_stock else "ok"

    columns = [
        Column(MATERIAL, [line.material for line in lines]),
        Column(GRAMS, weighing.grams, gram_style(step), about="What goes on the balance"),
        Column(DILUTION, 100 * weighing.dilutions, about="The neat material in what is weighed"),
        Column(PERCENT, weighing.percent, ".2f", about="Of the batch, as weighed"),
        Column(PER_THOUSAND, weighing.per_thousand, ".1f", about="Parts per thousand, as weighed"),
        Column(NEAT, weighing.neat_grams, ".4g", about="Grams of the neat material"),
        Column(
            "Smell %", 100 * weighing.character_shares, ".0f", about="Predicted share of the smell"
        ),
        Column(
            "Cost", weighing.costs, cost_style(weighing.costs), about="Of this line in this batch"
        ),
        Column(
            "Limit",
            list(line_statuses(bench, formula)),
            about="Use limits, summed over all materials. Unknown does not mean safe.",
        ),
        Column("Stock", list(map(stock, lines)), about="Whether the bottle holds enough"),
        Column(
            LOCK, tick_cells([line.locked for line in lines]), about="A design keeps its percentage"
        ),
    ]
    return {column.title: column for column in columns}


def padded(column: Column, rows: int) -> Column:
    """With blank rows at its end."""
    return replace(column, cells=[*column.cells, *["" if column.is_text else nan] * rows])


def edited_formula(formula: Formula, edits: Sequence[CellEdit], palette: Palette) -> Formula:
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


def proposal_columns(
    bench: BenchModel, weighing: Weighing, settings: MixtureSettings, start: Formula
) -> list[Column]:
    """A material with bounds has a row even if it is left out. So have those of `start`."""
    formula, shown = weighing.formula, line_columns(bench, weighing, settings.step)
    bounds = {name: (least, most) for name, least, most in settings.bounds}
    names = [line.material for line in formula.lines]
    was = start.fractions()
    absent = [name for name in {**was, **bounds} if name not in names]
    ends = [bounds.get(name, FREE) for name in names + absent]
    stocked = [100 * line.grams * line.dilution / (formula.grams or 1) for line in formula.lines]
    about = "Of the formula, for the material as it is stocked"
    shares = [Column("%", stocked + [0 if n in was else nan for n in absent], ".3g", about=about)]
    if was:
        before = [100 * was.get(name, 0) for name in names + absent]
        shares.append(Column("Was %", before, ".3g", about="In the formula that it starts from"))

    def with_absent_rows(*titles: str) -> list[Column]:
        return [padded(shown[title], len(absent)) for title in titles]

    return [
        Column(MATERIAL, names + absent),
        *with_absent_rows(GRAMS, DILUTION),
        *shares,
        *with_absent_rows("Smell %", "Limit"),
        Column(LEAST, [100 * low or nan for low, _ in ends], about=f"{about}. Type a bound."),
        Column(MOST, [nan if top == 1 else 100 * top for _, top in ends], about="0 leaves it out"),
        Column(LOCK, tick_cells([low == top for low, top in ends]), about="Hold its share"),
    ]


def edited_bounds(
    bounds: Bounds, edits: Sequence[tuple[str, str, str]], formula: Formula
) -> Bounds:
    """An edit is a material, a column and a text. A lock holds the share that `formula` has."""
    ends = {name: (least, most) for name, least, most in bounds}
    for name, column, text in edits:
        least, most = ends.get(name, FREE)
        if column == LOCK:
            share = formula.fractions().get(name, least)
            least, most = (share, share) if text == TICKED else FREE
        elif column == LEAST:
            least = quantities.share(text) or 0.0
        else:
            most = 1.0 if (typed := quantities.share(text)) is None else typed
        ends[name] = least, most
    return tuple((name, *pair) for name, pair in ends.items() if pair != FREE)
