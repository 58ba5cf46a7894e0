"""`olfgui design`."""

import sys
from argparse import Namespace

import numpy as np

from olfgui.cli.formula import as_text, read_formula, read_noting_problems, read_tables
from olfgui.cli.inputs import Output
from olfgui.cli.text import aligned
from olfgui.model import mixture
from olfgui.model.data.reading import Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture.design import match_shares
from olfgui.model.mixture.library import find_material, library_entry
from olfgui.model.mixture.linear.problems import cancel
from olfgui.model.mixture.linear.profile_tables import ProfileTable, read_profiles
from olfgui.model.mixture.proposals import share_noticing
from olfgui.model.mixture.reading import read_palette
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import name_key
from olfgui.report import mixture as report
from olfgui.report.mixture_linear import UNTESTED
from olfgui.report.proposals import lines_table, shortlist_table
from olfgui.report.spreadsheet import write_table
from olfgui.report.table import Column, Table

SEARCH_EFFORT = 20
"""How many more sets of materials are kept in the search than under a live slider."""


def run(options: Namespace, progress: Progress) -> Output:
    if options.goal not in ("cancel", "match"):
        return _propose(options, progress)
    path = options.odors if options.goal == "cancel" else options.target
    choices = Choices(decimal=options.decimal)
    palette = read_profiles(options.palette, None, choices, progress)
    smells = read_profiles(path, palette, choices, progress)
    goal = _cancel if options.goal == "cancel" else _match
    fields, text = goal(options, palette, smells, progress)
    notes = [*palette.notes, *smells.notes]
    return fields | {"notes": notes}, "\n".join([text, *notes])


def _propose(options: Namespace, progress: Progress) -> Output:
    problems: list[str] = []
    if options.goal == "mask":
        start = mixture.Formula()
        palette = read_noting_problems(read_palette, options.palette, problems)
    else:
        start, palette = read_formula(options, problems)
    limits = read_tables(options, problems)
    model = mixture.default_model(part_of(progress, 0, 0.5))
    bench = mixture.work_out(palette, model, limits, part_of(progress, 0.5, 0.8))
    constraints = mixture.DesignConstraints(
        max_materials=getattr(options, "max_materials", None)
        or max(bench.material_count(start) + 2, 8),
        max_cost=getattr(options, "cost", None),
        product_share=options.product_share / 100,
        within_stock=False,  # The result is in percent, with no batch.
        usual_doses=not options.any_dose,
    )
    goal = _bench_goal(options, start, palette)
    design = mixture.design_formula(bench, goal, constraints, part_of(progress, 0.8, 1))
    formula = design.proposals[0].formula
    table = lines_table(bench, formula)
    write_table(options.out, table, progress)

    for problem in problems:
        print(f"olfgui: {problem}", file=sys.stderr)
    warnings = report.warnings(bench, formula)
    fields = {
        "sentence": design.sentence,
        "cost_per_kg": mixture.weigh(bench, formula).cost_per_kg,
        "shortlist": [
            {
                "doses": {name: 100 * share for name, share in each.doses},
                "reason": each.reason,
                "percent_noticing": round(100 * share_noticing(each.difference), 1),
            }
            for each, _ in design.shortlist
        ],
        "warnings": warnings,
        "notes": report.model_notes(bench),
        "problems": problems,
    }
    tables = [shortlist_table(bench, design), table] if design.shortlist else [table]
    text = "\n".join([design.sentence, *warnings, *report.model_notes(bench)])
    return fields, "\n\n".join([text, *map(as_text, tables)])


def _bench_goal(
    options: Namespace, start: mixture.Formula, palette: mixture.Palette
) -> mixture.Goal:
    if options.goal == "mask":
        return mixture.Mask((mixture.Material(options.malodor),))
    if options.goal == "cheapen":
        return mixture.Cheapen(start, options.saving / 100)
    names, wanted = list(start.fractions()), find_material(options.material)
    # "Galaxolide" finds the line "Galaxolide 50% IPM".
    lines = [name for name in names if name_key(name) == name_key(options.material)] or [
        name for name in names if wanted and (m := palette.get(name)) and library_entry(m) == wanted
    ]
    return mixture.Replace(start, lines[0] if len(lines) == 1 else options.material)


def _cancel(
    options: Namespace, palette: ProfileTable, odors: ProfileTable, progress: Progress
) -> Output:
    values = odors.values_like(palette)
    found = cancel(palette.values, values, options.mu, whites=options.whites, progress=progress)
    weights = map(Column, odors.names, found.weights.T, strict=False)
    table = Table("Weights", [Column("material", palette.names), *weights])
    write_table(options.out, table, progress)
    fields = {
        "objective": found.objective,
        "materials": [palette.names[row] for row in found.used],
        "odors": odors.names,
        "residuals": np.linalg.norm(found.residuals, axis=1),
    }
    lines = [
        f"With {counted(len(found.used), 'material')}, {found.left:.1%} of the odor is left. "
        f"The objective is {found.objective:.8g}."
    ]
    if len(found.used):
        lines.append(aligned(table.part(found.used)))
    elif palette.values.min() >= 0 and values.min() >= 0 and not options.whites:
        lines.append("Profiles with no negative value cannot cancel each other. Try --whites.")
    return fields, "\n".join([*lines, UNTESTED])


def _match(
    options: Namespace, palette: ProfileTable, targets: ProfileTable, progress: Progress
) -> Output:
    values = targets.values_like(palette)
    if len(values) > 1:
        raise InputError(f"{targets.file}: it has {len(values):,} rows, and a target is one row.")
    shares = match_shares(palette.values, values[0], options.max_materials, progress, SEARCH_EFFORT)
    table = Table("Shares", [Column("material", palette.names), Column("share", shares)])
    write_table(options.out, table, progress)
    used = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    distance = float(np.linalg.norm(shares @ palette.values - values[0]))
    headline = (
        f"With {counted(len(used), 'material')}, the distance to the target is {distance:.4g}."
    )
    fields = {"distance": distance, "materials": [palette.names[row] for row in used]}
    return fields, f"{headline}\n{aligned(table.part(used))}"
