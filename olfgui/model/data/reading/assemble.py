"""Putting a table with known roles together as a dataset, with all that the user should know."""

from dataclasses import replace

import numpy as np

from olfgui.model.data.cas import cas_number
from olfgui.model.data.corrections import off_scale_problems
from olfgui.model.data.dataset import ColumnUse, Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.factors import (
    changes_ratings,
    combinations,
    combined,
    factor_of,
    first_rows,
    numbered,
    occurrences,
)
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Axis, Factor, Ratings, kind_of
from olfgui.model.data.reading import checks
from olfgui.model.data.reading.choices import Layout, Role
from olfgui.model.data.reading.evaluations import Evaluations, evaluations
from olfgui.model.data.reading.evidence import is_numbering
from olfgui.model.data.reading.headings import meaning
from olfgui.model.data.reading.table import Table
from olfgui.model.data.references import ideal_products
from olfgui.model.data.scale import infer_scales
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Bools, Ints
from olfgui.model.text import heading_means, is_blank, words_of

_UNNAMED = "(no name)"


def assemble(
    name: str, source: Source, table: Table, layout: Layout, progress: Progress
) -> Dataset:
    progress(0.0, "Arranging the ratings")
    layout = replace(layout, notes=layout.notes[:])  # A preview may be built more than once.
    found = evaluations(table, layout)
    if not found.values.size or np.isnan(np.fmax.reduce(found.values, axis=None)):
        raise InputError("the descriptors hold no numbers. Check the header row and the roles.")
    is_ticked = layout.shape == "tags" or _settle_ticks(layout, found)
    ratings, nameless = _design(layout, found, is_ticked)
    ratings = _with_structures(ratings, table, layout, found.rows)

    progress(0.4, "Checking the names")
    name_problems, merged = checks.name_problems(ratings, layout.shape == "tags")
    rounds = _rounds(_as_merged(ratings, merged), table, layout)
    ratings = _with_serving(ratings, rounds, layout, found)
    as_merged = _as_merged(ratings, merged)
    repeats, repeat_problems = checks.repeated_rows(found, as_merged)

    progress(0.7, "Checking the cells")
    scale, own_scales = infer_scales(ratings, list(found.outcomes))
    edits = Edits(
        dropped_rows=frozenset(map(int, [*repeats, *nameless])),
        merged=merged,
        scale=scale,
        own_scales=own_scales,
        outcomes=tuple(found.outcomes.items()),
    )
    edits = replace(edits, references=ideal_products(ratings, edits))
    layout.notes += [
        f'"{name}" was taken for an imaginary product: a reference point that is in no test.'
        for name in sorted(edits.references)
    ]
    problems = [
        *checks.bad_cells(found, ratings),
        *off_scale_problems(ratings, edits, place_of=found.place),
        *repeat_problems,
        *name_problems,
        *checks.lone_names(found, as_merged),
        *table.notes,
        *checks.blank_rows(found, ratings),
    ]
    if len(nameless):
        more = f", like {len(nameless) - 1:,} more" if len(nameless) > 1 else ""
        cause = f"This row lacks its sample or its assessor and was set aside{more}."
        problems.append(Problem("note", cause, found.place(nameless[0]), int(nameless[0])))
    problems += [Problem("note", cause) for cause in layout.notes + _guesses(table, layout)]
    uses = tuple(
        ColumnUse(table.names[c], reason=layout.reasons[c])
        if role == "other"
        else ColumnUse(table.names[c], role)
        for c, role in sorted(layout.roles().items())
    )
    return Dataset(name, source, ratings, (*problems, *found.notes), edits, uses)


def _design(layout: Layout, found: Evaluations, is_ticked: bool) -> tuple[Ratings, Ints]:
    """The ratings, and their rows that lack a sample or an assessor."""
    table, is_row_for_row = found.table, layout.shape == "wide" and not found.in_headers

    def labels(column: int) -> Factor:
        own, name = table.columns[column].labels, table.names[column]
        is_period = meaning(name) in ("period", "study", "date", "time")
        if column in layout.sample[1:] and is_period and table.columns[column].is_numeric:
            own = replace(own, levels=tuple(level and f"{name} {level}" for level in own.levels))
        return own if is_row_for_row else factor_of(own.levels, own.codes[found.rows])

    def factor(role: Role) -> Factor | None:
        parts = list(map(labels, layout.columns(role)))
        if across := found.in_headers.get(role):
            is_added = any(meaning(table.names[c]) == role for c in layout.columns(role))
            parts.insert(len(parts) if is_added else 0, across)
        return combined(parts) if parts else None

    samples, assessors, replicates = factor("sample"), factor("assessor"), factor("replicate")
    by_row: tuple[Axis, ...] = ()
    row_numbers = None if layout.sample else factor_of([str(row + 1) for row in found.rows])
    if layout.shape == "wide" and samples and row_numbers and not assessors:
        assessors, by_row = row_numbers, ("assessor",)
    if samples is None:
        is_one = layout.assessor or replicates or layout.shape == "long"
        one = Factor(("Sample",), np.zeros(len(found.rows), dtype=np.int64))
        samples, by_row = one if is_one or not row_numbers else row_numbers, ("sample",)
    elif layout.sample and table.is_unnamed(layout.sample[0]) and len(samples.levels) == len(table):
        by_row = ("sample",) if is_numbering(samples.levels, 0) else ()  # As R and pandas save.
    nameless = np.arange(0)
    if assessors:
        nameless = np.flatnonzero(_is_nameless(samples) | _is_nameless(assessors))
    if len(nameless) == len(found.rows):
        raise InputError("no row names both its sample and its assessor. Check the roles.")
    if assessors is None and "" in samples.levels:
        samples = factor_of(
            [name or f"({found.place(row)})" for row, name in enumerate(samples.names())]
        )
    ratings = Ratings(
        kind_of(has_assessors=assessors is not None, is_ticked=is_ticked),
        _named(samples),
        found.descriptors,
        found.values,
        assessors and _named(assessors),
        replicates and _named(replicates),
        numbered=by_row,
    )
    return ratings, nameless


def _settle_ticks(layout: Layout, found: Evaluations) -> bool:
    """Whether the descriptors are ticks. If so, stray numbers and empty boxes are dealt with."""
    is_described = ~np.isin(np.arange(len(found.descriptors)), list(found.outcomes))
    values, top = found.values, found.values[:1000, is_described]
    if not top.size or np.mean(np.isin(top, (0, 1)) | np.isnan(top)) < 0.9:
        return False
    is_blank_box, is_one, is_zero = (
        each & is_described for each in (np.isnan(values), values == 1, values == 0)
    )
    stray = is_described & ~(is_blank_box | is_one | is_zero)
    if stray.any():
        lone = stray.sum() <= max(1, values.size / 2000) and stray.any(axis=0).mean() <= 0.25
        if not lone or is_one.sum() < 50 * stray.sum():
            return False
        values[stray] = np.nan
        found.bad = np.concatenate([found.bad, np.argwhere(stray)])
    # Where there is no way of saying "no" but to leave the box empty, empty means no.
    marked = any(found.table.columns[c].has_ticks for c in layout.rated_columns())
    if not is_zero.any() and is_blank_box.any() and (marked or len(values) > 3):
        values[is_blank_box] = 0
        values[tuple(found.bad.T)] = np.nan
        cause = (
            'The file has only ticks and empty cells, so an empty cell was read as "not ticked".'
        )
        found.notes.append(Problem("note", cause))
    return True


def _is_nameless(factor: Factor) -> Bools:
    return factor.codes == (factor.levels.index("") if "" in factor.levels else -1)


def _named(factor: Factor) -> Factor:
    return replace(factor, levels=tuple(name or _UNNAMED for name in factor.levels))


def _as_merged(ratings: Ratings, merged: tuple[tuple[Axis, str, str], ...]) -> Ratings:
    """With one name for each sample and assessor, and with the rows and columns as they are."""

    def respelled(factor: Factor, axis: Axis) -> Factor:
        new = {old: name for named, old, name in merged if named == axis}
        return factor_of([new.get(n, n) for n in factor.levels], factor.codes) if new else factor

    assessors = ratings.assessors and respelled(ratings.assessors, "assessor")
    return replace(ratings, samples=respelled(ratings.samples, "sample"), assessors=assessors)


def _rounds(ratings: Ratings, table: Table, layout: Layout) -> Factor | None:
    """The replicates, numbered where the file has none, or where a round takes several sessions."""
    sessions = ratings.replicates
    if ratings.assessors is None:
        return sessions
    key = combinations([ratings.samples, ratings.assessors])
    if sessions is None:
        turns = occurrences(key)
        again = np.count_nonzero(turns)
        if again < len(key) / 10 or checks.exact_repeats(key, ratings).sum() > 0.9 * again:
            return None
        if changes_ratings(numbered(turns), ratings.samples, key, list(ratings.values.T[:30]), 0.1):
            layout.notes.append(
                "Assessors rated the same samples again, much differently, and no column that is "
                "used says why. These ratings were averaged."
            )
        return numbered(turns)
    is_named = all(
        c in layout.stated or meaning(table.names[c]) == "replicate" for c in layout.replicate
    )
    if is_named or np.bincount(key).max() >= len(sessions.levels):
        return sessions
    # Rows of one session share a number, so that duplicates are still found.
    servings, of_row = np.unique(key * len(sessions.levels) + sessions.codes, return_inverse=True)
    return numbered(occurrences(servings // len(sessions.levels))[of_row])


def _with_serving(
    ratings: Ratings, rounds: Factor | None, layout: Layout, found: Evaluations
) -> Ratings:
    """With `rounds` as the replicates, and with the sessions and serving order of the file."""
    table = found.table

    def columns(meant: str) -> list[Factor]:
        unused = [c for c in layout.other if c not in layout.stated] + layout.replicate[1:]
        return [
            factor_of(table.columns[c].labels.levels, table.columns[c].labels.codes[found.rows])
            for c in unused
            if meaning(table.names[c]) == meant and ratings.assessors
            if not {"previous", "precedent", "carryover"} & set(words_of(table.names[c]))
        ]

    def is_order(factor: Factor) -> bool:
        numbers = sorted(int(name) for name in factor.levels if name.isdecimal())
        counts = len(numbers) > 1 and numbers[-1] - numbers[0] < 2 * len(numbers)
        return counts and all(name.isdecimal() or not name for name in factor.levels)

    renumbered = None if rounds is ratings.replicates else ratings.replicates
    sessions = next(iter(columns("session")), renumbered)
    positions = next(filter(is_order, columns("order")), None)
    return replace(
        ratings, replicates=rounds, sessions=sessions and _named(sessions), positions=positions
    )


def _with_structures(ratings: Ratings, table: Table, layout: Layout, rows: Ints) -> Ratings:
    def per_sample(columns: list[int]) -> tuple[str, ...]:
        """Each sample's first cell that is not blank."""
        if not columns:
            return ()
        labels = table.columns[columns[0]].labels
        given = np.array([not is_blank(name) for name in labels.levels])[labels.codes[rows]]
        order = np.argsort(~given, kind="stable")
        first = order[first_rows(ratings.samples.codes[order])]
        return tuple(labels.levels[labels.codes[rows[r]]] if given[r] else "" for r in first)

    smiles = per_sample(layout.smiles)
    keys = [
        key.removeprefix("InChIKey=").split("-")[0].upper() for key in per_sample(layout.inchikey)
    ]
    ignored = layout.stated.intersection(layout.other)
    cas = [
        c for c, name in enumerate(table.names) if heading_means(name, "cas") and c not in ignored
    ]
    numbers = tuple(map(cas_number, per_sample(cas)))
    identities = smiles
    if keys:
        # A row that lacks its key still belongs with the rows that have its structure.
        structures = smiles or ("",) * len(keys)
        key_of = {s: key for s, key in zip(structures, keys, strict=True) if s and key}
        identities = tuple(key or key_of.get(s, s) for s, key in zip(structures, keys, strict=True))
    elif not smiles and any(numbers):
        names = per_sample(layout.sample[:1]) if layout.sample[1:] else ("",) * len(numbers)
        identities = tuple(number or name for number, name in zip(numbers, names, strict=True))
    elif not smiles and any(
        meaning(table.names[c]) in ("condition", "period", "study") for c in layout.sample[1:]
    ):
        identities = per_sample(layout.sample)  # One substance at several dilutions.
    return replace(ratings, smiles=smiles, identities=identities)


def _guesses(table: Table, layout: Layout) -> list[str]:
    """Say what was decided, and what was left out, with no help from the headers."""
    roles, notes = layout.roles(), []
    unaided = [c for c in sorted(roles) if c not in layout.stated and not meaning(table.names[c])]
    design = [c for c in unaided if roles[c] in ("sample", "assessor", "replicate")]
    if layout.assessor and design:
        guesses = listed([f'"{table.names[c]}" as the {roles[c]}' for c in design])
        notes.append(f"Please check this guess: {guesses}.")
    rated = layout.rated_columns() or [0]
    left_out = [
        f'"{table.names[c]}"'
        for c in unaided
        if roles[c] == "other"
        and not table.is_unnamed(c)
        and (layout.assessor or table.columns[c].is_numeric or rated[0] < c < rated[-1])
    ]
    if left_out and "assessor" not in layout.in_headers:  # Exports must not have their names.
        notes.append(f"Not read as descriptors: {listed(left_out, 12)}.")
    return notes
