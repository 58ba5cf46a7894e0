"""Looking over what was read: bad cells, outliers, repeated rows and doubtful names."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from olfgui.model.data.factors import combinations, first_rows, occurrences
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.data.reading.outliers import plausible_range
from olfgui.model.data.reading.shapes import Evaluations
from olfgui.model.data.reading.spellings import similar_names
from olfgui.model.data.reading.table import Table
from olfgui.model.stats.arrays import Bools, Ints

MOST_LISTED = 100
"""Problems of one kind that are listed one by one."""


def cell_problems(table: Table, found: Evaluations, ratings: Ratings) -> list[Problem]:
    people = [name.casefold() for name in ratings.assessors.levels] if ratings.assessors else []

    def locate(row: int, column: int) -> tuple[str, str]:
        table_row, table_column = found.origin(row, column)
        place = f"{table.place(table_row, table_column)} ({found.descriptors[column]})"
        return place, table.columns[table_column].text(table_row)

    def bad_cell(row: int, column: int) -> Problem:
        place, text = locate(row, column)
        private = "@" in text or any(
            not name.isdigit()
            and (name in text.casefold() if len(name) > 2 else name == text.casefold())
            for name in people
        )
        quoted = "This text" if private else f'"{text[:40]}"'
        expected = "a tick" if ratings.kind in ("cata", "tags") else "a number"
        return Problem(
            "bad cell", f"{quoted} is not {expected}, and was left blank.", place, row, column
        )

    bad = found.bad[np.lexsort(found.bad.T[::-1])]
    problems = _listed(bad.tolist(), bad_cell, "bad cells")
    if ratings.kind in ("cata", "tags"):
        return problems
    scale = plausible_range(ratings.values)
    if scale is None:
        return problems
    low, high = scale

    def outlier(row: int, column: int) -> Problem:
        place, text = locate(row, column)
        cause = f"{text} is far outside the other ratings, {low:g} to {high:g}. It was kept."
        return Problem("outlier", cause, place, row, column)

    cells = []
    for column, values in enumerate(ratings.values.T):
        rows = np.flatnonzero((values < low) | (values > high))
        # A column that is mostly outside has a scale of its own.
        if len(rows) == 1 or len(rows) < len(values) / 2:
            cells += [[row, column] for row in rows.tolist()]
    return problems + _listed(sorted(cells), outlier, "outliers")


def repeated_rows(table: Table, found: Evaluations, ratings: Ratings) -> tuple[Ints, list[Problem]]:
    """The rows to set aside as exact repeats, and a problem for every repeat."""
    key = combinations([f for f in (ratings.samples, ratings.assessors, ratings.replicates) if f])
    repeats = np.flatnonzero(occurrences(key))
    if not len(repeats):
        return repeats, []
    exact = exact_repeats(key, ratings)
    if (
        ratings.assessors is None
        and not exact[repeats].mean() > 0.5
        and len(repeats) > len(key) / 4
    ):
        # Nothing says who rated, so equal rows are as likely to be two people who agree.
        return repeats[:0], [Problem("note", "Samples have several rows each, which are averaged.")]
    first = first_rows(key)
    same = "sample and assessor" if ratings.assessors else "sample"
    if ratings.replicates:
        same = same.replace(" and", ",") + " and replicate"

    def problem(row: int) -> Problem:
        earlier = table.place(int(found.rows[first[key[row]]])).rpartition(", ")[2]
        outcome = (
            "and the same ratings. It was set aside."
            if exact[row]
            else "but other ratings. Both count in the mean."
        )
        cause = f"This has the same {same} as {earlier}, {outcome}"
        return Problem("duplicate row", cause, table.place(int(found.rows[row])), row)

    return np.flatnonzero(exact), _listed(repeats[:, None].tolist(), problem, "repeated rows")


def exact_repeats(key: Ints, ratings: Ratings) -> Bools:
    """Rows that add nothing to an earlier row with their key."""
    rows = np.flatnonzero(np.bincount(key)[key] > 1)
    values, first = ratings.values[rows], first_rows(key)[key[rows]]
    within_first = ((values == ratings.values[first]) | np.isnan(values)).all(axis=1) & (
        rows != first
    )
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values, index=key[rows], copy=False))
    exact = np.zeros(len(key), dtype=bool)
    exact[rows] = hashes.duplicated().to_numpy() | within_first
    return exact


def blank_rows(table: Table, found: Evaluations, ratings: Ratings) -> list[Problem]:
    rows = np.flatnonzero(np.isnan(ratings.values[:, 0]))
    rows = rows[np.isnan(ratings.values[rows]).all(axis=1)]
    if not len(rows):
        return []
    count = "This row has" if len(rows) == 1 else f"{len(rows):,} rows, from this one on, have"
    cause = (
        f"{count} no rating at all. Blanks stay blank and do not count in the means; "
        'if they mean "perceived nothing", write zeros in the file.'
    )
    return [Problem("note", cause, table.place(int(found.rows[rows[0]])))]


def name_problems(ratings: Ratings) -> list[Problem]:
    def slots(other: Factor | None) -> Ints | None:
        return combinations([f for f in (other, ratings.replicates) if f]) if other else None

    problems = []
    if ratings.samples.levels != ratings.smiles:  # In a structure, case and dots have a meaning.
        problems += similar_names("sample", ratings.samples, slots(ratings.assessors))
    if ratings.assessors:
        problems += similar_names("assessor", ratings.assessors, slots(ratings.samples))
    rated = ~np.isnan(ratings.values[:2000])
    if rated.mean() < 0.95:  # In a long table, a typo leaves gaps.
        rows, columns = np.nonzero(rated)
        problems += similar_names("descriptor", Factor(ratings.descriptors, columns), rows)
    else:
        each_once = np.arange(len(ratings.descriptors))
        problems += similar_names("descriptor", Factor(ratings.descriptors, each_once), None)
    return _listed([[i] for i in range(len(problems))], problems.__getitem__, "similar names")


def lone_names(table: Table, found: Evaluations, ratings: Ratings) -> list[Problem]:
    """A sample or an assessor with one row, where the others have many, is mostly a slip."""
    problems = []
    for axis, factor in (("sample", ratings.samples), ("assessor", ratings.assessors)):
        if factor and np.median(counts := np.bincount(factor.codes)) >= 6:
            for row in np.flatnonzero(counts[factor.codes] == 1)[:5]:
                cause = f"The {axis} named here has no other row. Check the spelling."
                problems.append(Problem("note", cause, table.place(int(found.rows[row]))))
    return problems


def _listed(
    cases: Sequence[list[int]], describe: Callable[..., Problem], what: str
) -> list[Problem]:
    problems = [describe(*case) for case in cases[:MOST_LISTED]]
    if len(cases) > MOST_LISTED:
        problems.append(
            Problem("note", f"{len(cases) - MOST_LISTED:,} more {what} are not listed.")
        )
    return problems
