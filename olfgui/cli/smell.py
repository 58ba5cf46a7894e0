"""`olfgui smell`."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np

from olfgui.cli.inputs import Output
from olfgui.cli.table_options import table_choices
from olfgui.model.data.column_roles import LEFT_OUT
from olfgui.model.data.reading import Choices, read_dataset
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, Formula, OdorModel, Palette, default_model, work_out
from olfgui.model.mixture.character import character
from olfgui.model.mixture.learning import PLEASANTNESS, LearnedMixtureModel, ratings_by_sample
from olfgui.model.mixture.profiles import fetch_public_data
from olfgui.model.mixture.public_mixtures import panel_model
from olfgui.model.mixture.reading import read_formulas
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key
from olfgui.report.mixture import distances_table, model_name, model_notes, profiles_table
from olfgui.report.smell import LEAST_UNSEEN_SHARE, accuracy_sentence
from olfgui.report.spreadsheet import write_table

MOST_COMPARED, MOST_TRIALS, MOST_TRIAL_LINES = 2000, 3000, 8000
BATCH = 50


@dataclass(frozen=True)
class _FormulaFile:
    bench: BenchModel
    names: list[str]
    usable: dict[str, Formula]
    """Those whose whole smell is known. That of a part would pass for that of the whole."""
    problems: list[str]
    notes: list[str]


def run(options: Namespace, progress: Progress) -> Output:
    if bool(options.trials) != bool(options.ratings):
        raise InputError("--trials and --ratings go together: the formulas, and their ratings.")
    if options.download:
        fetch_public_data(progress)
    model = default_model(part_of(progress, 0, 0.5))
    read = _read(options.formulas, table_choices(options), model, part_of(progress, 0.5, 0.6))
    bench, names, usable = read.bench, read.names, read.usable
    if options.distances and len(names) > MOST_COMPARED:
        file = options.formulas.name
        raise InputError(f"{file}: --distances takes at most {MOST_COMPARED:,} formulas.")
    problems = [f"{options.formulas.name}: {problem}" for problem in read.problems]
    notes = [*read.notes, *model_notes(bench, strengths=not options.equal_intensity)]
    learned: LearnedMixtureModel | None
    if options.trials:
        learned = _learn(options, model, problems, notes, part_of(progress, 0.6, 0.9))
        source = f"{counted(learned.trial_count, 'trial')} in {options.trials.name}"
        shown = np.ones(len(learned.descriptors), bool)
    elif public := panel_model(model):
        learned, source, shown = public, f"dream2025 and {model.name}", public.profile_columns
    else:
        learned, source = None, model_name(model)

    fields: dict[str, object] = {}
    if learned:
        values, unseen = _predict(learned, read, options.equal_intensity)
        descriptors = tuple(learned.descriptors[at] for at in np.flatnonzero(shown))
        found, offsets = values[:, shown], learned.offsets(values)
        fields["unseen_share"] = dict(zip(usable, unseen.round(3).tolist(), strict=True))
        if PLEASANTNESS in learned.descriptors:
            liked = values[:, learned.descriptors.index(PLEASANTNESS)].round(2)
            fields["pleasantness"] = dict(zip(usable, liked.tolist(), strict=True))
        if not options.trials:
            notes.append(accuracy_sentence(unseen.mean()))
        elif new := [n for n, s in zip(usable, unseen, strict=True) if s >= LEAST_UNSEEN_SHARE]:
            notes.append(f"Less certain, for odorants that are in no trial: {listed(new)}.")
    else:
        descriptors = model.descriptors
        found = np.array(
            [
                bench.equal_intensity_profile(bench.amounts(formula)[0])
                if options.equal_intensity
                else bench.profile(formula)
                for formula in usable.values()
            ]
        )
        offsets = model.offsets(found)

    def for_every_name(rows: Floats) -> Floats:
        table = np.full((len(names), rows.shape[1]), np.nan)
        table[[name in usable for name in names]] = rows
        return table

    for_scripts = options.out.suffix.lower() != ".xlsx"
    table = profiles_table(bench, source, names, descriptors, for_every_name(found), for_scripts)
    write_table(options.out, table, progress)
    if options.distances:
        table = distances_table(bench, source, names, for_every_name(offsets))
        write_table(options.distances, table, progress)

    for problem in problems:
        print(f"olfgui: {problem}", file=sys.stderr)
    blank = [name for name in names if name not in usable]
    fields |= {
        "formulas": len(names),
        "descriptors": descriptors,
        "character": {name: character(bench, each).words for name, each in usable.items()},
        "model": source,
        "demo": model.demo,
        "left_blank": blank,
        "problems": problems,
        "notes": notes,
    }
    done = f"Predicted the smell of {counted(len(usable), 'formula')} from {source}."
    return fields, "\n".join([done, *([f"Left blank: {listed(blank)}."] if blank else []), *notes])


def _read(path: Path, choices: Choices, model: OdorModel, progress: Progress) -> _FormulaFile:
    read = read_formulas(path, choices, part_of(progress, 0, 0.2))
    problems = [str(problem) for problem in read.problems if problem.kind != "note"]
    bench = work_out(Palette(read.new), model, progress=part_of(progress, 0.2, 1))
    usable = {}
    for formula in read.value:
        if formula.name in read.incomplete:
            continue
        rows = bench.amounts(formula)[0]
        faults = [
            f"{bench.palette.names[r]}: {bench.problems[r]}" for r in rows if bench.problems[r]
        ]
        if not faults and not bench.strengths[rows].any():
            faults = ["it holds nothing but solvent, or no amount above 0."]
        if faults:
            problems.append(f"formula {formula.name}: {faults[0]}")
        else:
            usable[formula.name] = formula
    if not usable:
        raise InputError(f"{path.name}: {problems[0]}")
    notes = [str(problem) for problem in read.problems if problem.kind == "note"]
    notes += [f"Column {column}." for column in read.columns if column.role == LEFT_OUT]
    return _FormulaFile(bench, [formula.name for formula in read.value], usable, problems, notes)


def _learn(
    options: Namespace, model: OdorModel, problems: list[str], notes: list[str], progress: Progress
) -> LearnedMixtureModel:
    """From the user's trials and ratings. No other rated mixtures take part."""
    trials = _read(options.trials, Choices(), model, part_of(progress, 0, 0.3))
    problems += [f"{options.trials.name}: {problem}" for problem in trials.problems]
    dataset = read_dataset(options.ratings, Choices(), part_of(progress, 0.3, 0.4))
    problems += [
        f"{options.ratings.name}: {each}" for each in dataset.problems if each.kind != "note"
    ]
    rated = ratings_by_sample(dataset)
    rows = {name_key(name): row for row, name in enumerate(rated.samples)}
    rows_of = {name: rows[name_key(name)] for name in trials.usable if name_key(name) in rows}
    if not rows_of:
        raise InputError(
            f"{options.ratings.name}: no row has the name of a trial in {options.trials.name}."
        )
    if unrated := [name for name in trials.usable if name not in rows_of]:
        notes.append(f"Trials without ratings: {listed(unrated)}.")
    used = set(rows_of.values())
    if strays := [name for row, name in enumerate(rated.samples) if row not in used]:
        notes.append(f"Ratings without a usable trial: {listed(strays)}.")
    mixtures = [trials.bench.odorants(trials.usable[name]) for name in rows_of]
    if len(mixtures) > MOST_TRIALS or sum(len(each.keys) for each in mixtures) > MOST_TRIAL_LINES:
        raise InputError(
            f"{options.trials.name}: at most {MOST_TRIALS:,} trials, with {MOST_TRIAL_LINES:,} "
            "odorous lines in all, can be learned from."
        )
    values = rated.values[list(rows_of.values())].astype(float)
    return LearnedMixtureModel(
        model, mixtures, values, rated.descriptors, progress=part_of(progress, 0.4, 1)
    )


def _predict(
    learned: LearnedMixtureModel, read: _FormulaFile, equal: bool
) -> tuple[Floats, Floats]:
    """The ratings of the usable formulas, and their shares of odorants that are in no trial."""
    parts = [
        learned.predict([read.bench.odorants(formula) for formula in some], equal)
        for some in batched(read.usable.values(), BATCH, strict=False)
    ]
    unseen = np.concatenate([part.unseen_shares for part in parts])
    return np.vstack([part.values for part in parts]), unseen
