"""`olfgui materials`."""

import sys
from argparse import Namespace
from collections import Counter

from olfgui.cli.inputs import Output
from olfgui.cli.table_options import table_choices
from olfgui.model.mixture import default_model, work_out
from olfgui.model.mixture.reading.palette import read_palette_rows
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of
from olfgui.report.materials import material_kind, materials_table, unknown_words_warning
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    read = read_palette_rows(options.palette, table_choices(options), part_of(progress, 0, 0.1))
    model = default_model(part_of(progress, 0.1, 0.5))
    palette, listing = read.value.palette, read.value.listing
    palette = palette.with_materials([each for _, each in listing if not palette.get(each.name)])
    bench = work_out(palette, model, progress=part_of(progress, 0.5, 0.8))
    names, rows = [name for name, _ in listing], [palette.row(m.name) or 0 for _, m in listing]
    table = materials_table(bench, names, rows, part_of(progress, 0.8, 1))
    write_table(options.out, table, progress)

    unknown = [name for name, row in zip(names, rows, strict=True) if bench.problems[row]]
    problems = [str(problem) for problem in read.problems if problem.kind != "note"]
    problems += filter(None, [unknown_words_warning(bench)])
    for problem in problems:
        print(f"olfgui: {options.palette.name}: {problem}", file=sys.stderr)
    fields = {
        "materials": len(names),
        "kinds": dict(Counter(material_kind(bench, row) for row in rows)),
        "unknown": unknown,
        "problems": problems,
    }
    text = f"Knows {len(names) - len(unknown):,} of {counted(len(names), 'material')}."
    return fields, f"{text} Unknown: {listed(unknown)}." if unknown else text
