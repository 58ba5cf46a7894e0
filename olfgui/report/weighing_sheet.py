"""The weighing sheet, and the record of what was weighed."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, fsum, isnan, log10, nan

import numpy as np

from olfgui.model.json_text import json_text
from olfgui.model.mixture import BenchModel, Formula, Line, Material, Weighing, weigh
from olfgui.model.mixture.batches import Batch
from olfgui.model.mixture.limit_tables import LEAVE_ON, RINSE_OFF
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.weighing import alcohol_grams
from olfgui.model.phrases import counted, listed
from olfgui.model.project.codec import encode
from olfgui.model.stats.arrays import Floats
from olfgui.report import mixture as report
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table
from olfgui.report.use_limits import safety_tables

TOTAL, ALCOHOL = "Total", "Alcohol, for the finished product"
WEIGHED, LOT = "Weighed", "Lot"
MOST_COST_DECIMALS = 6
SOLUTION_GRAMS, SOLUTION_STEPS = 10, 1000
"""A solution is made up to at least this much, so that its hundredth is ten steps."""


def gram_style(step: float) -> str:
    """The format with the decimals that the balance shows."""
    return f".{len(np.format_float_positional(step, trim='-').partition('.')[2])}f"


def cost_style(costs: Floats) -> str:
    """The format in which the least cost still shows a digit."""
    least = float(costs[costs > 0].min(initial=1))
    return f",.{min(max(ceil(-log10(least)), 2), MOST_COST_DECIMALS)}f"


def totals(columns: Sequence[Column], summed: Sequence[str]) -> list[Column]:
    """One row, with the sums of the columns so titled. A sum with an unknown term is blank."""
    row = [
        replace(column, cells=[fsum(column.cells) if column.title in summed else nan])
        for column in columns[1:]
    ]
    return [replace(columns[0], cells=[TOTAL]), *row]


def _with_row(columns: Sequence[Column], row: Sequence[Column]) -> list[Column]:
    return [
        replace(column, cells=[*column.cells, last.text(0) if column.is_text else last.cells[0]])
        for column, last in zip(columns, row, strict=True)
    ]


def formula_table(weighing: Weighing, step: float) -> Table:
    columns = [
        Column("Material", [line.material for line in weighing.formula.lines]),
        Column(
            "Dilution %", 100 * weighing.dilutions, about="The neat material in what is weighed"
        ),
        Column("Grams", weighing.grams, gram_style(step)),
        Column("Percent", weighing.percent, ".2f"),
        Column("Parts per thousand", weighing.per_thousand, ".1f"),
        Column("Neat grams", weighing.neat_grams, about="Without the solvent of its dilution"),
        Column(
            "Cost",
            weighing.costs,
            cost_style(weighing.costs),
            about="In this batch. Blank is unknown.",
        ),
        Column("% of the smell", 100 * weighing.character_shares, ".0f", True, "Blank is unknown."),
    ]
    summed = "Grams", "Percent", "Parts per thousand", "Neat grams", "Cost"
    return Table("Formula", _with_row(columns, totals(columns, summed)))


def alcohol_sentence(formula: Formula, step: float) -> str:
    """What makes the batch up to the finished product. "" if the formula is all of it."""
    if not (grams := alcohol_grams(formula, step)):
        return ""
    style = f",{gram_style(step)}"
    return (
        f"For the finished product at {percent(formula.product_share)}, add {grams:{style}} g of "
        f"alcohol or other base: {grams + formula.grams:{style}} g in all."
    )


def batch_columns(bench: BenchModel, batch: Batch) -> list[Column]:
    """What is to be weighed, beside what was."""
    lines, style = batch.formula.lines, gram_style(batch.step)
    return [
        Column("Material", [line.material for line in lines]),
        Column("Take from", [_source(bench, line) for line in lines]),
        Column("Grams", batch.targets, style, about="What the batch is to hold"),
        Column(WEIGHED, batch.recorded, style, about="Type all the grams of it in the vessel"),
        Column(
            "Off %",
            (100 * (batch.recorded / batch.targets - 1)).round(1) + 0.0,
            "+.1f",
            about="How far what was weighed is from what is wanted",
        ),
        Column("To add", batch.to_add, style, about="Unless it is too little to weigh"),
        Column(LOT, batch.lots, about="Type the bottle's lot number, if you like"),
    ]


def batch_headline(bench: BenchModel, batch: Batch) -> Headline:
    """How far the weighing has come. The warnings are those of the formula as it was weighed."""
    lines, style, formula = batch.formula.lines, gram_style(batch.step), batch.as_weighed()
    done = int((~np.isnan(batch.recorded) & (batch.to_add == 0)).sum())
    state = f"{done} of {counted(len(lines), 'line')} weighed."
    details = [alcohol_sentence(formula if done == len(lines) else batch.planned(), batch.step)]
    if over := batch.overpoured:
        state = f"too much {listed([lines[row].material for row in over], 3)}."
        grown = batch.recalculated().planned().grams
        details = [f"Recalculate to keep the proportions in a batch of {grown:,{style}} g."]
    elif batch.factor > 1:
        sizes = f"{batch.formula.grams:,{style}} g to {batch.planned().grams:,{style}} g"
        details.insert(0, f"After an overpour, the batch has grown from {sizes}.")
    details.append(report.solutions_sentence(bench, batch.formula))
    return Headline(
        f"Trial {batch.number}, {formula.name}: {state}",
        " ".join(filter(None, details)),
        report.warnings(bench, formula),
    )


def weighing_sheet(
    bench: BenchModel,
    rounded: Formula,
    step: float,
    batch: Batch | None = None,
    thresholds: tuple[float, float] = (LEAVE_ON, RINSE_OFF),
) -> Report:
    """The sheet for a formula in whole steps. A `batch` of it adds its number and its record.

    `thresholds` are those for allergens in leave-on and in rinse-off products.
    """
    formula = batch.planned() if batch else rounded
    formula = replace(formula, lines=tuple(line for line in formula.lines if line.grams))
    made = batch.as_weighed() if batch else formula
    solutions = [_solution(line, step) for line in formula.lines if line.dilution < 1]
    paragraphs = [*report.warnings(bench, made), *solutions, alcohol_sentence(formula, step)]
    if made != formula:
        paragraphs.append("The tables after the first are of the formula as it was weighed.")
    facts = [
        ("Balance step", f"{step:g} g"),
        ("Share of the finished product", percent(formula.product_share)),
        ("SHA-256 of the formula", _sha256(json_text(encode(Formula, formula)).encode())),
        ("SHA-256 of the odor data", _sha256(bench.model.ratings.tobytes())),
        ("Seed", str(bench.model.predictor.seed) if bench.model.predictor else "none needed"),
    ]
    if batch:
        facts.insert(0, ("Trial", f"{batch.number}, of {batch.date}"))
    return Report(
        f"Weighing sheet: {formula.name}" + (f", trial {batch.number}" if batch else ""),
        report.formula_sentence(weigh(bench, formula), bench.palette.currency),
        list(filter(None, [*paragraphs, formula.note, *report.model_notes(bench)])),
        [
            _sheet_table(bench, formula, step, batch),
            formula_table(weigh(bench, made), step),
            *safety_tables(bench, made, thresholds),
        ],
        (*facts, *report.about(bench)),
        report.is_demo_formula(bench, formula),
        tables_first=True,
    )


def _sheet_table(bench: BenchModel, formula: Formula, step: float, batch: Batch | None) -> Table:
    style, running = gram_style(step), 0.0
    rows: list[tuple[str, str, str, float, float, float, str]] = []
    for row, line in enumerate(formula.lines):
        running = round(running + line.grams, 12)
        cas = (bench.palette.get(line.material) or Material(line.material)).cas
        weighed, lot = (float(batch.recorded[row]), batch.lots[row]) if batch else (nan, "")
        rows.append((line.material, cas, _source(bench, line), line.grams, running, weighed, lot))
    rows.append((TOTAL, "", "", running, nan, float(batch.recorded.sum()) if batch else nan, ""))
    if alcohol := alcohol_grams(formula, step):
        rows.append((ALCOHOL, "", "", alcohol, round(running + alcohol, 12), nan, ""))
    titles = "Material", "CAS", "Take from", "Grams", "Running total", WEIGHED, LOT
    cells = dict(zip(titles, zip(*rows, strict=True), strict=True))
    if all(map(isnan, cells[WEIGHED])):
        cells[WEIGHED] = ("",) * len(rows)  # A column of empty texts is given room to write in.
    return Table("To weigh", [Column(title, each, style) for title, each in cells.items()])


def _source(bench: BenchModel, line: Line) -> str:
    material = bench.palette.get(line.material) or Material(line.material)
    if line.dilution < 1:
        return f"bottle diluted to {percent(line.dilution)}"
    if material.dilution < 1:
        return f"bottle, {percent(material.dilution)} in {material.solvent or 'solvent'}"
    return "bottle"


def _solution(line: Line, step: float) -> str:
    """A weak solution is made in stages, so that each can be weighed well."""
    stages = max(ceil(-log10(line.dilution) / 2 - 1e-9), 1)
    first = line.dilution * 100 ** (stages - 1)
    size = max(SOLUTION_GRAMS, SOLUTION_STEPS * step, SOLUTION_GRAMS * ceil(line.grams / 9))
    recipe = f"make up {size * first:.4g} g from the bottle to {size:g} g with solvent"
    if stages > 1:
        times = "" if stages == 2 else f", {stages - 1} times in a row"
        recipe += f", then {size / 100:g} g of that to {size:g} g{times}"
    return f"To dilute the bottle of {line.material} to {percent(line.dilution)}, {recipe}."


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
