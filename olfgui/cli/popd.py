"""`olfgui popd`."""

from argparse import Namespace
from collections import deque
from dataclasses import asdict
from typing import Any

from olfgui.cli.inputs import Output, load_as_guessed, load_data, naming
from olfgui.cli.text import aligned, problem_count_note
from olfgui.model import popd
from olfgui.model.data.atlas import as_published
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.popd.clustering import default_k
from olfgui.model.popd.grid_search import all_combinations, best_settings
from olfgui.model.popd.panel_method import on_same_ballot
from olfgui.model.popd.selection import UsableProfiles
from olfgui.model.progress import Progress, part_of
from olfgui.report import popd as report
from olfgui.report.popd_ballot import ballot_table
from olfgui.report.popd_search import best_cells_table, most_centers_table
from olfgui.report.spreadsheet import write_table
from olfgui.report.table import DEMO_MARK, Table

METHODS_OF = {
    "pool": ("panel",),
    "threshold": ("optimized", "clustering"),
    **dict.fromkeys(("drop", "must_keep", "must_drop"), ("optimized", "panel")),
    **dict.fromkeys(("k", "ct", "clusterer", "regressor", "find_best"), ("clustering",)),
}


def run(options: Namespace, progress: Progress) -> Output:
    dataset = load_data(options, progress)
    if options.method is None:
        suits = options.threshold is None and popd.suits_panel_method(dataset.ratings)
        options.method = "panel" if suits or options.pool else "optimized"
    for name, methods in METHODS_OF.items():
        if options.method not in methods and getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} goes with --method {methods[0]}.")
    options.threshold = options.threshold or popd.OptimizedSettings.threshold
    if options.method == "clustering":  # Its figures are to be compared with the paper's.
        dataset = as_published(dataset)
    others = [_study_to_pool(dataset, name, progress) for name in options.pool or ()]
    with naming(options):
        if options.method == "panel":
            found = _panel(popd.PanelStudy(dataset, others), options, progress)
        else:
            method_run = _clustering if options.method == "clustering" else _optimized
            found = method_run(popd.usable_part(dataset.profiles), options, progress)
    selection, expected, more, tables = found
    vocabulary = popd.vocabulary_of(dataset, selection, report.method_facts(selection))
    if options.save:
        popd.save_vocabulary(options.save, vocabulary)
    if options.ballot:
        write_table(options.ballot, ballot_table(vocabulary))
    notes = [*problem_count_note(dataset), *selection.notes]
    if dataset.source.demo:
        notes.insert(0, DEMO_MARK)
    fields = {
        "method": options.method,
        "primary": selection.primary,
        "redundant": selection.redundant,
        "threshold": selection.threshold,
        "seed": selection.seed,
        "notes": notes,
        **more,
    }
    lines = [report.headline(selection), report.details(selection, expected), *notes]
    tables.append(report.selection_table(selection, expected))
    return fields, "\n\n".join(["\n".join(lines), *map(aligned, tables)])


MethodOutput = tuple[
    popd.DescriptorSelection, popd.ExpectedAccuracy | None, dict[str, Any], list[Table]
]


def _study_to_pool(dataset: Dataset, name: str, progress: Progress) -> Dataset:
    other = load_as_guessed(name, progress)
    if not on_same_ballot(dataset, other) and "liking" not in other.outcome_kinds.values():
        raise InputError(
            f"{name}: cannot be pooled. It takes assessors' ratings of all the same descriptors "
            "on the same scale, or liking."
        )
    return other


def _settings(options: Namespace) -> popd.OptimizedSettings:
    keep, drop = frozenset(options.must_keep or ()), frozenset(options.must_drop or ())
    return popd.OptimizedSettings(options.threshold, options.drop, keep, drop, options.seed)


def _panel(study: popd.PanelStudy, options: Namespace, progress: Progress) -> MethodOutput:
    selection = study.select(_settings(options), progress)
    names, dropped = selection.table.descriptors, selection.redundant
    r, stability = (dict(zip(names, v, strict=True)) for v in (selection.r, selection.stability))
    fields = {
        "r": {name: r.get(name, 0.0) for name in dropped},
        "stability": {name: stability.get(name, 1.0) for name in dropped},
        "status": {name: reason.status for name, reason in selection.reasons.items()},
        "reasons": {name: reason.text for name, reason in selection.reasons.items()},
        "cost": selection.cost,
        "pooled": selection.pooled,
    }
    return selection, None, fields, []


def _optimized(table: UsableProfiles, options: Namespace, progress: Progress) -> MethodOutput:
    selection = popd.OptimizedStudy(table).select(_settings(options), part_of(progress, 0, 0.6))
    expected = popd.expectation(selection, part_of(progress, 0.6, 1))
    dropped = {name: at for at, name in enumerate(table.descriptors) if selection.dropped[at]}
    fields = {
        "r": {name: selection.r[at] for name, at in dropped.items()},
        "intervals": {
            name: [selection.low[at], selection.high[at]] for name, at in dropped.items()
        },
        "stability": {name: expected.stability[at] for name, at in dropped.items() if expected},
        "expected_r": expected and expected.r,
        "baseline_r": 0.0,
        "validation": selection.validation,
    }
    return selection, expected, fields, []


def _clustering(table: UsableProfiles, options: Namespace, progress: Progress) -> MethodOutput:
    study = popd.ClusteringStudy(table)
    stated = {
        name: getattr(options, name) for name in ("k", "ct", "clusterer", "regressor", "seed")
    }
    stated = {name: value for name, value in stated.items() if value is not None}
    settings = popd.ClusteringSettings(**{"k": default_k(len(table.descriptors)), **stated})
    tables, fields = [], {}
    if options.find_best:
        combinations = all_combinations(settings) if options.find_best == "all" else [settings]
        grids = deque(popd.find_best(study, combinations, options.threshold, progress), maxlen=1)[0]
        settings = best_settings(grids) or settings
        tables = [
            most_centers_table(grids),
            best_cells_table(grids, len(table.descriptors)),
        ]
        for key, found in zip(("most_centers", "best"), tables, strict=True):
            fields[key] = {column.title: column.array() for column in found.columns}
    selection = study.select(settings, options.threshold, progress)
    centers = selection.center_names
    r = dict(zip(table.descriptors, selection.r, strict=True))
    return (
        selection,
        None,
        {
            "r": {name: value for name, value in r.items() if name not in centers},
            "centers": centers,
            "cc": selection.centers.cc,
            "acc": selection.centers.acc,
            **asdict(settings),
            **fields,
        },
        tables,
    )
