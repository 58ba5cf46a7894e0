"""`olfgui design`."""

from argparse import Namespace

import numpy as np

from olfgui.cli.inputs import Output
from olfgui.cli.text import aligned
from olfgui.model.data.reading import Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture.design import match_shares
from olfgui.model.mixture.linear.problems import cancel
from olfgui.model.mixture.linear.profile_tables import ProfileTable, read_profiles
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.report.mixture_linear import UNTESTED
from olfgui.report.spreadsheet import write_table
from olfgui.report.table import Column, Table

SEARCH_EFFORT = 20
"""How many more sets of materials are kept in the search than under a live slider."""


def run(options: Namespace, progress: Progress) -> Output:
    path = options.odors if options.goal == "cancel" else options.target
    choices = Choices(decimal=options.decimal)
    palette = read_profiles(options.palette, None, choices, progress)
    smells = read_profiles(path, palette, choices, progress)
    goal = _cancel if options.goal == "cancel" else _match
    fields, text = goal(options, palette, smells, progress)
    notes = [*palette.notes, *smells.notes]
    return fields | {"notes": notes}, "\n".join([text, *notes])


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
