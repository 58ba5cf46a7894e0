"""`olfgui smell`."""

import sys
from argparse import Namespace
from itertools import compress

import numpy as np

from olfgui.cli.inputs import Output
from olfgui.cli.table_options import table_choices
from olfgui.model.data.column_roles import LEFT_OUT
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, Formula, Palette, default_model, work_out
from olfgui.model.mixture.profiles import fetch_public_data
from olfgui.model.mixture.reading import read_formulas
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats
from olfgui.report.mixture import distances_table, model_notes, profiles_table
from olfgui.report.spreadsheet import write_table

MOST_COMPARED = 2000


def run(options: Namespace, progress: Progress) -> Output:
    file = options.formulas.name
    choices = table_choices(options)
    read = read_formulas(options.formulas, choices, part_of(progress, 0, 0.1))
    names = [formula.name for formula in read.value]
    problems = [str(problem) for problem in read.problems if problem.kind != "note"]
    if len(read.incomplete) == len(names):
        raise InputError(f"{file}: {problems[0]}")
    if options.distances and len(names) > MOST_COMPARED:
        raise InputError(f"{file}: --distances takes at most {MOST_COMPARED:,} formulas.")
    if options.download:
        fetch_public_data(progress)
    model = default_model(part_of(progress, 0.1, 0.6))
    bench = work_out(Palette(read.new), model, progress=part_of(progress, 0.6, 1))

    # The profile of part of a formula would pass for that of the whole, so its row stays empty.
    profiles = np.full((len(names), len(model.descriptors)), np.nan)
    for profile, formula in zip(profiles, read.value, strict=True):
        if formula.name not in read.incomplete:
            try:
                profile[:] = _profile(bench, formula, options.equal_intensity)
            except InputError as error:
                problems.append(f"formula {formula.name}: {error}")
    blank = list(compress(names, np.isnan(profiles).any(axis=1)))
    if blank == names:
        raise InputError(f"{file}: {problems[0]}")
    for_scripts = options.out.suffix.lower() != ".xlsx"
    write_table(options.out, profiles_table(bench, names, profiles, for_scripts), progress)
    if options.distances:
        write_table(options.distances, distances_table(bench, names, profiles), progress)

    for problem in problems:
        print(f"olfgui: {file}: {problem}", file=sys.stderr)
    notes = [str(problem) for problem in read.problems if problem.kind == "note"]
    notes += [f"Column {column}." for column in read.columns if column.role == LEFT_OUT]
    notes += model_notes(bench, strengths=not options.equal_intensity)
    fields = {
        "formulas": len(names),
        "descriptors": model.descriptors,
        "model": model.name,
        "demo": model.demo,
        "left_blank": blank,
        "problems": problems,
        "notes": notes,
    }
    done = (
        f"Predicted the smell of {counted(len(names) - len(blank), 'formula')} from {model.name}."
    )
    return fields, "\n".join([done, *([f"Left blank: {listed(blank)}."] if blank else []), *notes])


def _profile(bench: BenchModel, formula: Formula, equal_intensity: bool) -> Floats:
    rows, amounts = bench.amounts(formula)
    for row in rows:
        if bench.problems[row]:
            raise InputError(f"{bench.palette.names[row]}: {bench.problems[row]}")
    if not bench.strengths[rows].any():
        raise InputError("it holds nothing but solvent, or no amount above 0.")
    return (
        bench.equal_intensity_profile(rows)
        if equal_intensity
        else bench.profile_and_strength(rows, amounts)[0]
    )
