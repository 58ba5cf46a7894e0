"""`olfgui inspect`."""

import re
from argparse import Namespace
from dataclasses import replace

import numpy as np

from olfgui.cli.inputs import Output, load_data
from olfgui.model.data import Dataset
from olfgui.model.data.overview import sparsity
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.report.datasets import profiles_table, summary
from olfgui.report.privacy import assessor_codes, problem_texts
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    dataset = load_data(options, progress)
    references = sorted(dataset.edits.references)
    # This verb tests nothing, and says what the file holds.
    dataset = replace(dataset, edits=replace(dataset.edits, references=frozenset()))
    ratings, zeros = dataset.ratings, sparsity(dataset.profiles.values)
    if options.means:
        write_table(options.means, profiles_table(dataset), progress)
    problems, missing = problem_texts(dataset, names=options.names), np.isnan(ratings.values).sum()
    scale, left_out = dataset.scale, _left_out(dataset, options.names)
    fields = {
        "kind": ratings.kind,
        "samples": len(ratings.samples.levels),
        "assessors": len(ratings.assessors.levels) if ratings.assessors else 0,
        "replicates": len(ratings.replicates.levels) if ratings.replicates else 1,
        "descriptors": ratings.descriptors,
        "missing": missing,
        "problems": problems,
        "scale": [scale.low, scale.high] if scale else None,
        "outcomes": dataset.outcome_kinds,
        "references": references,
        "left_out": left_out,
        "sparsity": zeros.overall,
        "demo": dataset.source.demo,
    }
    source = dataset.source
    outcomes = [f"{name} ({kind})" for name, kind in dataset.outcome_kinds.items()]
    lines = [
        f"{dataset.name} ({source.name}): {summary(dataset)}",
        f"Descriptors: {listed(ratings.descriptors, 30)}.",
        f"Outcomes: {listed(outcomes, 30)}." if outcomes else "",
        f"Scale: {scale}." if scale else "",
        *(f'Left out: "{name}", as {reason}.' for name, reason in left_out.items()),
        f"Blank cells: {missing:,}.",
        f"Profile values that are zero: {zeros.overall:.2%}." if zeros.overall >= 0 else "",
        f"{source.credit} {source.terms}".strip(),
        *(f"- {problem}" for problem in problems),
    ]
    return fields, "\n".join(filter(None, lines))


def _left_out(dataset: Dataset, shows_names: bool) -> dict[str, str]:
    """The reason for each column that is not used. In its header, an assessor goes by a code."""
    codes = {} if shows_names else assessor_codes(dataset)
    people = [re.escape(name) for name in codes if not name.isdigit()]
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(people) or '(?!)'})(?![^\W_])")
    return {
        pattern.sub(lambda found: codes[found[0]], column.name): column.reason
        for column in dataset.columns
        if not column.used_as
    }
