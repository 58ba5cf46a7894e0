"""Several files or sessions of one study as one dataset. Rows are matched by their names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from olfgui.model.data.corrections import off_scale_problems, reference_names
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits, OutcomeKind, columns_by_name, edited_columns, kept_rows
from olfgui.model.data.factors import (
    changes_ratings,
    combinations,
    combined,
    factor_of,
    factorized,
    first_rows,
    occurrences,
)
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import TICKED_KINDS, Axis, Factor, Ratings, kind_of
from olfgui.model.data.scale import infer_scales
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.text import mentioned_meaning, spelling_key

PartsAre = Literal["replicates", "assessors", "conditions"]
"""What the parts of a study are, where several of them rate the same samples."""
PARTS_ARE: dict[PartsAre, str] = {
    "replicates": "repeats, to be averaged",
    "assessors": "different assessors",
    "conditions": "conditions, to be kept apart",
}


class AmbiguousJoin(InputError):
    """The parts rate the same samples, and it is not clear that they may be averaged."""

    def __init__(self, names: Sequence[str], why: str) -> None:
        self.question = f"{listed(names)} rate the same samples, {why}. What are they?"
        ways = "; or ".join(f"--files-are {key} ({label})" for key, label in PARTS_ARE.items())
        super().__init__(f"{self.question} Settle it with {ways}.")


def join_datasets(datasets: Sequence[Dataset], parts_are: PartsAre | None = None) -> Dataset:
    """One dataset of all, as they are after their edits. Raises `AmbiguousJoin`.

    Samples, assessors and descriptors are matched by name. Where the same assessors rated the
    same samples in several parts, these are replicates, unless names or ratings speak against it.
    """
    names = _distinct_names(datasets)
    parts = [_whole(dataset) for dataset in datasets]
    _check_alike(parts, names)
    part = Factor(names, np.repeat(np.arange(len(parts)), [len(each.values) for each in parts]))
    samples = _stacked(parts, names, "sample")
    assessors = _stacked(parts, names, "assessor") if parts[0].assessors else None
    replicates = None
    if any(each.replicates for each in parts):
        rounds = (p.replicates.names() if p.replicates else ["1"] * len(p.values) for p in parts)
        replicates = factor_of([name for own in rounds for name in own])
    descriptors, columns = _matched([each.descriptors for each in parts])
    values = np.full((len(part.codes), len(descriptors)), np.nan, order="F")
    for index, each in enumerate(parts):
        if each.kind == "tags":  # A list of words leaves out those that do not apply.
            values[part.codes == index] = np.where(np.isnan(each.values[:, :1]), np.nan, 0)
        values[np.ix_(part.codes == index, columns[index])] = each.values

    notes = [f"{len(parts)} datasets were joined by their names: {listed(names)}."]
    by_name = samples
    if parts_are is None and parts[0].kind != "tags":
        parts_are = _what_parts_are(part, samples, assessors, replicates, values)
    if parts_are == "conditions":
        samples = combined([samples, part])
    elif parts_are == "assessors":
        assessors = combined([part, assessors]) if assessors else part
    elif parts_are == "replicates":
        replicates = combined([part, replicates]) if replicates else part
    if parts_are:
        notes.append(f"They were taken for {PARTS_ARE[parts_are]}.")
    if len({dataset.edits.scale for dataset in datasets} - {None}) > 1:
        scales = listed([str(each.edits.scale) for each in datasets if each.edits.scale])
        notes.append(f"Check that they share one scale. By themselves they seem to use {scales}.")

    # Parts that rate other descriptors fill in the same row.
    key = combinations([each for each in (samples, assessors, replicates) if each])
    turn = occurrences(factorized(key * len(parts) + part.codes)[0])
    row_of = factorized(key + turn * (key.max() + 1))[0]
    first = first_rows(row_of)
    merged = np.full((len(first), len(descriptors)), np.nan, order="F")
    for index in range(len(parts)):
        rows = row_of[part.codes == index]
        merged[rows] = np.fmax(merged[rows], values[part.codes == index])

    def of_rows(factor: Factor) -> Factor:
        return factor_of(factor.levels, factor.codes[first])

    samples = of_rows(samples)
    origins = by_name.codes[first][first_rows(samples.codes)]
    smiles, identities = (
        _per_sample(parts, by_name, origins, [getattr(each, field) for each in parts])
        for field in ("smiles", "identities")
    )
    if parts_are == "conditions" and not identities:
        identities = tuple(by_name.levels[code] for code in origins)
    ratings = Ratings(
        kind_of(has_assessors=assessors is not None, is_ticked=parts[0].kind in TICKED_KINDS),
        samples,
        descriptors,
        merged,
        assessors and of_rows(assessors),
        replicates and of_rows(replicates),
        smiles,
        identities,
    )
    if all(served := [each.positions for each in parts]):
        positions = factor_of([name for own in served if own for name in own.names()])
        ratings = replace(ratings, positions=of_rows(positions))
    if all(sat := [each.sessions for each in parts]):
        sessions = factor_of([name for own in sat if own for name in own.names()])
        sessions = combined([part, sessions]) if parts_are == "replicates" else sessions
        ratings = replace(ratings, sessions=of_rows(sessions))
    rows_of_parts = [row_of[part.codes == index] for index in range(len(parts))]
    edits, problems = _carried_over(datasets, names, ratings, rows_of_parts, columns)
    imaginary = {spelling_key(name) for each in datasets for name in reference_names(each.edits)}
    references = frozenset(
        name
        for name, origin in zip(samples.levels, origins, strict=True)
        if spelling_key(by_name.levels[origin]) in imaginary
    )
    edits = replace(edits, references=references)
    problems = [Problem("note", " ".join(notes)), *problems]
    uses = tuple(dict.fromkeys(use for dataset in datasets for use in dataset.columns))
    return Dataset(" + ".join(names), _source(datasets), ratings, tuple(problems), edits, uses)


def _distinct_names(datasets: Sequence[Dataset]) -> tuple[str, ...]:
    names = [dataset.name for dataset in datasets]
    is_distinct = len(set(names)) == len(names)
    return tuple(names if is_distinct else (f"{n} ({i})" for i, n in enumerate(names, 1)))


def _whole(dataset: Dataset) -> Ratings:
    """The edited ratings with their outcomes, and with the values that the scale leaves out."""
    edits = replace(dataset.edits, scale=None, own_scales=(), references=frozenset())
    return edited_columns(dataset.as_read, edits, columns_by_name(dataset.as_read, edits))


def _check_alike(parts: Sequence[Ratings], names: Sequence[str]) -> None:
    if len(parts) < 2:
        raise InputError("Choose two datasets or more to join.")
    for name, each in zip(names, parts, strict=True):
        if not each.values.size:
            raise InputError(f"{name} has no ratings to join.")
        if (each.kind in TICKED_KINDS) != (parts[0].kind in TICKED_KINDS):
            raise InputError(f"Of {names[0]} and {name}, one has ticks and the other ratings.")
        if bool(each.assessors) != bool(parts[0].assessors):
            raise InputError(f"Of {names[0]} and {name}, only one names its assessors.")


def _matched(lists: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], list[Ints]]:
    """All names, and each list's places in them. Spellings match, unless one list has both."""
    counts = [Counter(map(spelling_key, names)) for names in lists]
    side_by_side = {key for own in counts for key, count in own.items() if count > 1}
    first: dict[str, str] = {}
    flat = [
        name if spelling_key(name) in side_by_side else first.setdefault(spelling_key(name), name)
        for names in lists
        for name in names
    ]
    factor = factor_of(flat)
    return factor.levels, np.split(factor.codes, np.cumsum([len(each) for each in lists])[:-1])


def _stacked(parts: Sequence[Ratings], names: Sequence[str], axis: Axis) -> Factor:
    factors = [(p.samples if axis == "sample" else p.assessors or p.samples) for p in parts]
    lists = [
        [f"{name} {level}" for level in factor.levels] if axis in each.numbered else factor.levels
        for name, each, factor in zip(names, parts, factors, strict=True)
    ]
    if axis == "sample" and all(each.samples.levels == each.smiles for each in parts):
        return factor_of([name for factor in factors for name in factor.names()])  # Case matters.
    levels, places = _matched(lists)
    codes = [own[factor.codes] for own, factor in zip(places, factors, strict=True)]
    return Factor(levels, np.concatenate(codes))


def _what_parts_are(
    part: Factor,
    samples: Factor,
    assessors: Factor | None,
    replicates: Factor | None,
    values: Floats,
) -> PartsAre | None:
    """None if no rating is given in more than one part."""

    def overlap(*factors: Factor | None) -> bool:
        key = combinations([each for each in factors if each])
        for column in values.T:
            rated = ~np.isnan(column)
            pairs = np.unique(key[rated] * len(part.levels) + part.codes[rated])
            if (np.diff(pairs // len(part.levels)) == 0).any():
                return True
        return False

    if not overlap(samples):
        return None
    if all(mentioned_meaning(name, ("condition", "period")) for name in part.levels):
        raise AmbiguousJoin(part.levels, "and their names suggest different conditions")
    if assessors is None:
        raise AmbiguousJoin(part.levels, "and name no assessors")
    if not overlap(samples, assessors, replicates):
        return None
    are_sessions = all(mentioned_meaning(n, ("replicate", "session")) for n in part.levels)
    repeats = combinations([samples, assessors])
    if not are_sessions and changes_ratings(part, samples, repeats, list(values.T), 0.1):
        raise AmbiguousJoin(part.levels, "but much differently")
    return "replicates"


def _per_sample(
    parts: Sequence[Ratings], stacked: Factor, wanted: Ints, given: list[tuple[str, ...]]
) -> tuple[str, ...]:
    """For the `wanted` levels of the stacked samples, the first text that any part gives."""
    known: dict[int, str] = {}
    start = 0
    for each, texts in zip(parts, given, strict=True):
        codes = stacked.codes[start + first_rows(each.samples.codes)].tolist()
        known = {code: text for code, text in zip(codes, texts, strict=False) if text} | known
        start += len(each.values)
    return tuple(known.get(code, "") for code in wanted.tolist()) if known else ()


def _carried_over(
    datasets: Sequence[Dataset],
    names: Sequence[str],
    ratings: Ratings,
    rows: list[Ints],
    columns: list[Ints],
) -> tuple[Edits, list[Problem]]:
    """The parts' outcomes, corrected cells and problems, at their places in the joined ratings."""
    cells, problems = [], []
    outcomes: dict[int, OutcomeKind] = {}
    for dataset, name, own_rows, own_columns in zip(datasets, names, rows, columns, strict=True):
        as_read, edits = dataset.as_read, replace(dataset.edits, references=frozenset())
        kept = np.flatnonzero(kept_rows(as_read, edits)).tolist()
        row_of = dict(zip(kept, own_rows.tolist(), strict=True))
        groups = zip(columns_by_name(as_read, edits).values(), own_columns.tolist(), strict=True)
        column_of = {old: new for group, new in groups for old in group}
        outcomes |= {column_of[old]: kind for old, kind in edits.outcomes if old in column_of}
        cells += [
            (row_of[row], column_of[column], value)
            for row, column, value in edits.cells
            if row in row_of and column in column_of
        ]
        for problem in dataset.problems:
            problem = replace(problem, place=", ".join(filter(None, (name, problem.place))))
            if problem.row is None:
                problems.append(problem)
            elif problem.row not in row_of:
                problems.append(Problem("note", problem.cause, problem.place))
            elif problem.column is None or problem.column in column_of:
                column = None if problem.column is None else column_of[problem.column]
                problems.append(replace(problem, row=row_of[problem.row], column=column))
    scale, own_scales = infer_scales(ratings, list(outcomes))
    if len(scales := {dataset.edits.scale for dataset in datasets}) == 1:
        scale = scales.pop() or scale
    edits = Edits(
        tuple(cells), scale=scale, own_scales=own_scales, outcomes=tuple(outcomes.items())
    )
    return edits, problems + off_scale_problems(ratings, edits, problems)


def _source(datasets: Sequence[Dataset]) -> Source:
    sources = [dataset.source for dataset in datasets]

    def of_all(field: str, separator: str) -> str:
        return separator.join(filter(None, dict.fromkeys(getattr(s, field) for s in sources)))

    texts = of_all("name", ", "), of_all("sha256", " "), of_all("credit", " "), of_all("terms", " ")
    return Source(*texts, demo=any(source.demo for source in sources))
