"""`olfgui inspect`."""

from argparse import Namespace

import numpy as np

from olfgui.cli.inputs import Output, load_data
from olfgui.model.data.overview import sparsity
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.report.datasets import profiles_table, summary
from olfgui.report.privacy import problem_texts
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    dataset = load_data(options, progress)
    ratings, zeros = dataset.ratings, sparsity(dataset.profiles.values)
    if options.means:
        write_table(options.means, profiles_table(dataset), progress)
    problems, missing = problem_texts(dataset, names=options.names), np.isnan(ratings.values).sum()
    fields = {
        "kind": ratings.kind,
        "samples": len(ratings.samples.levels),
        "assessors": len(ratings.assessors.levels) if ratings.assessors else 0,
        "replicates": len(ratings.replicates.levels) if ratings.replicates else 1,
        "descriptors": ratings.descriptors,
        "missing": missing,
        "problems": problems,
        "sparsity": zeros.overall,
        "demo": dataset.source.demo,
    }
    source = dataset.source
    lines = [
        f"{dataset.name} ({source.name}): {summary(dataset)}",
        f"Descriptors: {listed(ratings.descriptors, 30)}.",
        f"Blank cells: {missing:,}.",
        f"Profile values that are zero: {zeros.overall:.2%}." * bool(np.isfinite(zeros.overall)),
        f"{source.credit} {source.terms}".strip(),
        *(f"- {problem}" for problem in problems),
    ]
    return fields, "\n".join(filter(None, lines))
