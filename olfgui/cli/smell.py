"""`olfgui smell`."""

import sys
from argparse import Namespace

import numpy as np

from olfgui.cli.inputs import Output, refuse_overwriting
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.reading import Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    DEFAULT_DATA,
    Palette,
    default_model,
    fetch_strength_data,
    work_out,
)
from olfgui.model.mixture.reading import read_formulas
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of
from olfgui.report.mixture import model_notes, profiles_table
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    refuse_overwriting([options.formulas], [options.out])
    choices = Choices(options.sheet, options.encoding, options.separator, options.decimal)
    read = read_formulas(options.formulas, choices, part_of(progress, 0, 0.1))
    problems = [str(problem) for problem in read.problems if problem.kind != "note"]
    if len(read.incomplete) == len(read.value):
        raise InputError(f"{options.formulas.name}: {problems[0]}")
    if options.download:
        for name in DEFAULT_DATA:
            catalogue()[name].fetch(progress)
        fetch_strength_data(progress)
    model = default_model(part_of(progress, 0.1, 0.6))
    bench = work_out(Palette(read.new), model, progress=part_of(progress, 0.6, 1))

    # The profile of part of a formula would pass for that of the whole, so its row stays empty.
    profiles = np.full((len(read.value), len(model.descriptors)), np.nan)
    for profile, formula in zip(profiles, read.value, strict=True):
        rows, amounts = bench.amounts(formula)
        unknown = [
            f"{bench.palette.names[r]}: {bench.problems[r]}" for r in rows if bench.problems[r]
        ]
        if unknown or formula.name in read.incomplete:
            problems += [f"formula {formula.name}: {cause}" for cause in unknown]
            continue
        profile[:] = (
            bench.even_smell(rows) if options.equal_intensity else bench.smell(rows, amounts)[0]
        )
        if np.isnan(profile).any():
            problems.append(f"formula {formula.name}: nothing in it has a smell.")
    names, blank = [formula.name for formula in read.value], np.isnan(profiles).any(axis=1)
    if blank.all():
        raise InputError(f"{options.formulas.name}: {problems[0]}")
    for_scripts = options.out.suffix.lower() != ".xlsx"
    write_table(options.out, profiles_table(bench, names, profiles, for_scripts), progress)

    for problem in problems:
        print(f"olfgui: {options.formulas.name}: {problem}", file=sys.stderr)
    notes = [str(problem) for problem in read.problems if problem.kind == "note"]
    notes += model_notes(bench, strengths=not options.equal_intensity)
    fields = {
        "formulas": len(names),
        "descriptors": model.descriptors,
        "model": model.name,
        "demo": model.demo,
        "left_blank": [name for name, empty in zip(names, blank, strict=True) if empty],
        "problems": problems,
        "notes": notes,
    }
    done = f"Predicted the profiles of {counted(int((~blank).sum()), 'formula')} from {model.name}."
    left = [f"Left blank: {counted(int(blank.sum()), 'formula')}."] if blank.any() else []
    return fields, "\n".join([done, *left, *notes])
