"""`olfgui formula`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from olfgui.cli.inputs import Output
from olfgui.cli.table_options import table_choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    BenchModel,
    Formula,
    LimitTables,
    Palette,
    default_model,
    limit_checks,
    reading,
    weigh,
    work_out,
)
from olfgui.model.mixture.character import character
from olfgui.model.mixture.evaporation import evaporate
from olfgui.model.mixture.library import library_entry
from olfgui.model.mixture.limit_tables import LEAVE_ON, RINSE_OFF
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.reading.updates import with_composition
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import fold_text, name_key
from olfgui.report import mixture as report
from olfgui.report import use_limits as limit_report
from olfgui.report.table import Table
from olfgui.report.timeline import timeline_fields, timeline_lines

NO_LIMITS = "No table of use limits was given, so the limits are unknown."


def run(options: Namespace, progress: Progress) -> Output:
    problems: list[str] = []
    formula, palette = read_formula(options, problems)
    limits = read_tables(options, problems)
    # As in the window, a whole analysis gives its smell to a natural that has none.
    strangers = (m for m in palette.materials if not (m.parts or m.smiles or library_entry(m)))
    palette = palette.with_materials(with_composition(m, limits.constituents) for m in strangers)
    model = default_model(part_of(progress, 0, 0.6))
    bench = work_out(palette, model, limits, part_of(progress, 0.6, 0.9))
    course = evaporate(bench, formula, part_of(progress, 0.9, 1))
    thresholds = (
        LEAVE_ON if options.leave_on is None else options.leave_on / 100,
        RINSE_OFF if options.rinse_off is None else options.rinse_off / 100,
    )
    weighing, words = weigh(bench, formula), character(bench, formula).words
    warnings = report.warnings(bench, formula)
    notes = [*_limit_notes(bench, formula, thresholds), *report.model_notes(bench)]
    fields = {
        "name": formula.name,
        "character": words,
        "unknown": weighing.unknown_smell,
        "cost_per_kg": weighing.cost_per_kg,
        **_limit_fields(bench, formula, thresholds),
        "timeline": timeline_fields(course),
        "warnings": warnings,
        "notes": notes,
        "problems": problems,
    }
    for problem in problems:
        print(f"olfgui: {problem}", file=sys.stderr)
    lines = [
        f"{formula.name}, at {percent(formula.product_share)} of the product: "
        + report.formula_sentence(weighing, palette.currency),
        f"Predicted character: {', '.join(words) or 'unknown'}.",
        *warnings,
        *notes,
        "",
        *timeline_lines(course),
    ]
    tables = limit_report.safety_tables(bench, formula, thresholds)
    return fields, "\n\n".join(["\n".join(lines), *map(as_text, tables)])


def read_noting_problems[Value](
    read: Callable[[Path], reading.Imported[Value]], path: Path, problems: list[str]
) -> Value:
    imported = read(path)
    problems += [f"{path.name}: {each}" for each in imported.problems if each.kind != "note"]
    return imported.value


def read_formula(options: Namespace, problems: list[str]) -> tuple[Formula, Palette]:
    """The formula, and a palette that has all its materials."""
    path, palette = options.formula, Palette()
    if options.palette:
        palette = read_noting_problems(reading.read_palette, options.palette, problems)
    read = reading.read_formulas(path, table_choices(options), palette=palette)
    faults = [f"{path.name}: {each}" for each in read.problems if each.kind != "note"]
    chosen = [f for f in read.value if name_key(options.name or f.name) == name_key(f.name)]
    if len(chosen) != 1:
        names = listed([formula.name for formula in read.value])
        raise InputError(f"{path.name}: it holds {names}. Choose one with --name.")
    # The line that is missing may be the one that is over its limit.
    if chosen[0].name in read.incomplete:
        raise InputError(faults[0])
    if not chosen[0].grams:
        raise InputError(f"{path.name}: {chosen[0].name} has no amount above 0.")
    problems += faults
    formula = replace(chosen[0], product_share=options.product_share / 100)
    return formula, palette.with_materials(read.new)


def read_tables(options: Namespace, problems: list[str]) -> LimitTables:
    tables, allergen_file = [], options.allergens
    for path in options.limits:
        try:
            table = read_noting_problems(reading.read_limits, path, problems)
        except InputError:
            # A bare list could as well be one of bans, so only its name makes it one of allergens.
            if allergen_file or "allerg" not in fold_text(path.name):
                raise
            allergen_file = path
        else:
            tables.append(replace(table, complete=options.complete))
    limits = LimitTables(tuple(tables))
    if options.compositions:
        compositions = read_noting_problems(
            reading.read_compositions, options.compositions, problems
        )
        limits = replace(limits, constituents=Palette(compositions))
    if allergen_file:
        limits = replace(
            limits, allergens=read_noting_problems(reading.read_allergens, allergen_file, problems)
        )
    return limits.with_category(options.category and limits.category_named(options.category))


def _limit_notes(bench: BenchModel, formula: Formula, thresholds: tuple[float, float]) -> list[str]:
    notes = [NO_LIMITS]
    if bench.limits.tables:
        notes = [
            f"Use limits: {limit_report.tables_text(bench.limits)}.",
            limit_report.dose_sentence(limit_checks.highest_dose(bench, formula)),
            limit_report.unchecked_sentence(bench),
        ]
    allergens = limit_checks.allergen_shares(bench, formula, *thresholds)
    uncounted = limit_checks.uncounted_materials(bench, formula)
    notes.append(limit_report.allergens_sentence(allergens, not uncounted))
    if bench.limits.allergens:
        notes.append(limit_report.allergen_list_sentence(bench.limits.allergens))
        notes.append(limit_report.thresholds_sentence(thresholds))
    return list(filter(None, [*notes, limit_report.sources_sentence(bench, formula)]))


def _limit_fields(
    bench: BenchModel, formula: Formula, thresholds: tuple[float, float]
) -> dict[str, Any]:
    def in_percent(share: float | None) -> float | None:
        return None if share is None else float(f"{100 * share:.12g}")

    allergens = limit_checks.allergen_shares(bench, formula, *thresholds)
    sources = limit_checks.composition_sources(bench, formula)
    return {
        "product_share": in_percent(formula.product_share),
        "category": bench.limits.category or None,
        "limits": [
            {
                "substance": check.name,
                "percent": in_percent(check.share),
                "limit": in_percent(check.most),
                "status": check.status,
                "table": check.table,
                "condition": check.condition,
                "from": check.materials,
            }
            for check in limit_checks.check_limits(bench, formula)
        ],
        "highest_doses": [
            {
                "category": dose.category or None,
                "percent": in_percent(dose.share if dose.substance or dose.certain else None),
                "substance": dose.substance or None,
                "certain": dose.certain,
            }
            for dose in limit_checks.highest_doses(bench, formula)
        ],
        "allergens": allergens
        and [
            {
                "substance": each.name,
                "percent": in_percent(each.share),
                "leave_on": each.leave_on,
                "rinse_off": each.rinse_off,
                "from": each.materials,
            }
            for each in allergens
            if (each.leave_on, each.rinse_off) != (False, False)
        ],
        "allergen_thresholds": dict(
            zip(("leave_on", "rinse_off"), map(in_percent, thresholds), strict=True)
        ),
        "naturals": {name: limit_report.source_text(each) for name, each in sources.items()},
        "without_fema": limit_checks.without_fema(bench, formula),
    }


def as_text(table: Table) -> str:
    """In aligned columns. A condition is too long for one, and is named among the warnings."""
    columns = []
    for column in table.columns:
        if column.title != "Condition":
            texts = [column.title, *map(column.text, range(table.row_count))]
            pad, width = str.ljust if column.is_text else str.rjust, max(map(len, texts))
            columns.append([pad(text, width) for text in texts])
    rows = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    return "\n".join([table.title, *rows])
