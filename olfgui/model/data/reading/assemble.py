"""Putting a table with known roles together as ratings, with all that the user should know."""

from dataclasses import replace

import numpy as np

from olfgui.model.data.cas import cas_number
from olfgui.model.data.edits import Edits
from olfgui.model.data.factors import (
    combinations,
    combined,
    factor_of,
    first_rows,
    occurrences,
)
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor, Kind, Ratings
from olfgui.model.data.reading import checks
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.shapes import Evaluations, evaluations
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import is_cas_header, is_sensory, meaning
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Bools, Ints
from olfgui.model.text import is_blank

_UNNAMED = "(no name)"


def assemble(
    table: Table, layout: Layout, progress: Progress
) -> tuple[Ratings, list[Problem], Edits]:
    progress(0.0, "Arranging the ratings")
    found = evaluations(table, layout)
    if not found.values.size or np.isnan(np.fmax.reduce(found.values, axis=None)):
        raise InputError("the descriptors hold no numbers. Check the header row and the roles.")
    ticks = layout.shape == "tags" or _settle_ticks(table, layout, found)

    def factor(columns: list[int]) -> Factor | None:
        if not columns:
            return None
        whole = combined([table.columns[c].labels for c in columns])
        row_for_row = layout.shape == "wide" and not layout.in_headers
        return whole if row_for_row else factor_of(whole.levels, whole.codes[found.rows])

    samples, assessors = factor(layout.sample), factor(layout.assessor)
    if layout.in_headers and assessors is None and samples is None:
        assessors = factor_of([str(row + 1) for row in found.rows])
    if samples is None:
        samples = found.across or factor_of([str(row + 1) for row in range(len(found.rows))])
    elif assessors is None:
        assessors = found.across
    nameless = (
        np.flatnonzero(_is_nameless(samples) | _is_nameless(assessors))
        if assessors
        else np.arange(0)
    )
    if len(nameless) == len(found.rows):
        raise InputError("no row names both its sample and its assessor. Check the roles.")
    if assessors is None and "" in samples.levels:
        names = [
            samples.levels[code] or f"({table.place(row)})"
            for row, code in zip(found.rows, samples.codes, strict=True)
        ]
        samples = factor_of(names)
    kinds: tuple[Kind, Kind] = ("ratings", "cata") if assessors else ("profiles", "tags")
    ratings = Ratings(
        kinds[ticks],
        _named(samples),
        found.descriptors,
        found.values,
        assessors and _named(assessors),
        (replicates := found.replicates or factor(layout.replicate)) and _named(replicates),
    )
    if any(
        c not in layout.stated and meaning(table.names[c]) != "replicate" for c in layout.replicate
    ):
        ratings = _with_rounds(ratings)
    ratings = _with_structures(_with_replicates(ratings), table, layout, found.rows)

    progress(0.4, "Checking the cells")
    problems = checks.cell_problems(table, found, ratings)
    progress(0.7, "Checking the rows and names")
    repeats, repeat_problems = checks.repeated_rows(table, found, ratings)
    problems += repeat_problems + checks.name_problems(ratings)
    problems += checks.lone_names(table, found, ratings)
    problems += [*table.notes, *found.notes, *checks.blank_rows(table, found, ratings)]
    if len(nameless):
        more = f", like {len(nameless) - 1:,} more" if len(nameless) > 1 else ""
        cause = f"This row lacks its sample or its assessor and was set aside{more}."
        row = int(nameless[0])
        problems.append(Problem("note", cause, table.place(int(found.rows[row])), row))
    dropped = frozenset(map(int, [*repeats, *nameless]))
    return (
        ratings,
        problems + _role_notes(table, layout, quote_headers=not (found.across and layout.sample)),
        Edits(dropped_rows=dropped),
    )


def _settle_ticks(table: Table, layout: Layout, found: Evaluations) -> bool:
    """Whether the values are ticks. If so, stray numbers and boxes left empty are dealt with."""
    values = found.values
    top = values[:1000]
    if np.mean(np.isin(top, (0, 1)) | np.isnan(top)) < 0.9:
        return False
    values = values.copy(order="K")  # The table's own cells are still to be quoted.
    stray = (values != 0) & (values != 1) & ~np.isnan(values)
    if stray.any():
        lone = stray.sum() <= max(1, values.size / 2000) and stray.any(axis=0).mean() <= 0.25
        if not lone or (values == 1).sum() < 50 * stray.sum():
            return False
        values[stray] = np.nan
        found.bad = np.concatenate([found.bad, np.argwhere(stray)])
    # Where there is no way of saying "no" but to leave the box empty, empty means no.
    marked = any(table.columns[c].has_ticks for c in layout.descriptor + layout.value)
    if not (values == 0).any() and np.isnan(values).any() and (marked or len(values) > 3):
        np.nan_to_num(values, copy=False)
        values[tuple(found.bad.T)] = np.nan
        cause = (
            'The file has only ticks and empty cells, so an empty cell was read as "not ticked".'
        )
        found.notes.append(Problem("note", cause))
    found.values = values
    return True


def _is_nameless(factor: Factor) -> Bools:
    return factor.codes == (factor.levels.index("") if "" in factor.levels else -1)


def _named(factor: Factor) -> Factor:
    return replace(factor, levels=tuple(name or _UNNAMED for name in factor.levels))


def _with_replicates(ratings: Ratings) -> Ratings:
    """Where assessors rated samples again as a rule, number the rounds that the file does not."""
    if ratings.assessors is None or ratings.replicates is not None:
        return ratings
    key = combinations([ratings.samples, ratings.assessors])
    turns = occurrences(key)
    again = np.count_nonzero(turns)
    if again < len(key) / 10 or checks.exact_repeats(key, ratings).sum() > 0.9 * again:
        return ratings
    return _numbered(ratings, turns)


def _with_rounds(ratings: Ratings) -> Ratings:
    """Where a round of the samples takes several sessions or dates, the rounds are replicates."""
    sessions = ratings.replicates
    if ratings.assessors is None or sessions is None:
        return ratings
    key = combinations([ratings.samples, ratings.assessors])
    if np.bincount(key).max() >= len(sessions.levels):
        return ratings
    # Rows of one session share a number, so that duplicates are still found.
    servings, of_row = np.unique(key * len(sessions.levels) + sessions.codes, return_inverse=True)
    return _numbered(ratings, occurrences(servings // len(sessions.levels))[of_row])


def _numbered(ratings: Ratings, turns: Ints) -> Ratings:
    names = tuple(str(turn + 1) for turn in range(turns.max() + 1))
    return replace(ratings, replicates=Factor(names, turns))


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
    cas_columns = [c for c, name in enumerate(table.names) if is_cas_header(name)]
    numbers = tuple(map(cas_number, per_sample([c for c in cas_columns if c not in layout.other])))
    identities = smiles
    if keys:
        # A row that lacks its key still belongs with the rows that have its structure.
        structures = smiles or ("",) * len(keys)
        key_of = {s: key for s, key in zip(structures, keys, strict=True) if s and key}
        identities = tuple(key or key_of.get(s, s) for s, key in zip(structures, keys, strict=True))
    elif not smiles and any(numbers):
        names = per_sample(layout.sample[:1]) if layout.sample[1:] else ("",) * len(numbers)
        identities = tuple(number or name for number, name in zip(numbers, names, strict=True))
    elif not smiles and any(meaning(table.names[c]) == "variant" for c in layout.sample[1:]):
        identities = per_sample(layout.sample)  # One substance at several dilutions.
    return replace(ratings, smiles=smiles, identities=identities)


def _role_notes(table: Table, layout: Layout, quote_headers: bool) -> list[Problem]:
    """Say what was guessed without help from the headers, and which numbers were left out."""
    notes = []
    if layout.assessor:
        guessed = [
            f'"{table.names[c]}" as the {role}'
            for role in ("sample", "assessor", "replicate")
            for c in layout.columns(role)
            if c not in layout.stated and meaning(table.names[c]) is None
        ]
        if guessed:
            notes.append(f"Please check this guess: {', '.join(guessed)}.")
        if len(layout.assessor) > 1 and layout.assessor[0] not in layout.stated:
            site = table.names[layout.assessor[0]]
            notes.append(f'Assessors who differ in "{site}" were taken to be different people.')
    taken = layout.taken()
    left_out = [
        f'"{name}"'
        for c, (name, column) in enumerate(zip(table.names, table.columns, strict=True))
        if c not in taken
        and (
            column.is_numeric
            or not len(column.glance)
            or not np.isnan(column.glance.numbers).all()
            or (is_sensory(name) and layout.shape == "wide" and bool(layout.assessor))
            or min(layout.descriptor) < c < max(layout.descriptor)
        )
        and not (c == 0 and table.is_unnamed(c))
    ]
    if left_out and quote_headers:  # In some long tables the headers are assessors' names.
        more = f" and {len(left_out) - 12} more" if len(left_out) > 12 else ""
        notes.append(f"Not read as descriptors: {', '.join(left_out[:12])}{more}.")
    return [Problem("note", cause) for cause in notes]
