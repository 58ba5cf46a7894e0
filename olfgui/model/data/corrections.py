"""What the user can do about a problem or a name, and what has been done."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import (
    Edits,
    OutcomeKind,
    cells_off_scale,
    columns_by_name,
    kept_rows,
    merged_names,
)
from olfgui.model.data.problems import Problem, first_problems
from olfgui.model.data.ratings import TICKED_KINDS, Axis, Kind, Ratings
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.text import clean_text, is_number, name_key, parse_number

OPEN, KEPT = "Open", "Kept as it is"


def names_on(dataset: Dataset, axis: Axis) -> tuple[str, ...]:
    """The names that can be excluded: all that are left after merging."""
    ratings = dataset.as_read
    factors = {"sample": ratings.samples, "session": ratings.sittings}
    factor = factors.get(axis, ratings.assessors)
    names = ratings.descriptors if axis == "descriptor" else factor.levels if factor else ()
    merged = merged_names(dataset.edits, axis)
    return tuple(dict.fromkeys(merged.get(name, name) for name in names)) if merged else names


def with_excluded(edits: Edits, axis: Axis, names: Iterable[str], excluded: bool = True) -> Edits:
    merged = merged_names(edits, axis)
    named = {(axis, merged.get(name, name)) for name in names}
    return replace(edits, excluded=edits.excluded | named if excluded else edits.excluded - named)


def reference_names(edits: Edits) -> frozenset[str]:
    """What the reference points are called after merging and renaming."""
    merged = merged_names(edits, "sample")
    return frozenset(merged.get(name, name) for name in edits.references)


def with_reference(edits: Edits, name: str, is_reference: bool = True) -> Edits:
    """Make a sample a reference point that is in no test, or a product again."""
    names = reference_names(edits)
    return replace(edits, references=names | {name} if is_reference else names - {name})


def typed_rating(text: str, kind: Kind) -> float:
    """The number in `text`, with either decimal mark."""
    if kind in TICKED_KINDS and text.strip() not in ("0", "1"):
        raise InputError("Type 1 for ticked or 0 for not ticked.")
    if not is_number(text := text.strip().removesuffix("%")):
        raise InputError("Type a number, such as 4.5.")
    return parse_number(text)


def with_name(dataset: Dataset, axis: Literal["sample", "descriptor"], old: str, new: str) -> Edits:
    """The edits that give what now goes by `old` the name `new`."""
    edits, new = dataset.edits, clean_text(new)
    if not new:
        raise InputError("Type a name.")
    now = merged_names(edits, axis)
    spellings = dataset.as_read.samples.levels if axis == "sample" else dataset.as_read.descriptors
    others = [name for name in spellings if now.get(name, name) != old]
    if name_key(new) in {name_key(each) for name in others for each in (name, now.get(name, name))}:
        raise InputError(f'Another {axis} has the name "{new}", or had it in the file.')
    first = next((a for named, a, b in edits.renamed if (named, b) == (axis, old)), old)
    renamed = tuple(link for link in edits.renamed if link[:2] != (axis, first))
    merged = edits.merged
    if new in spellings and new != first:  # Another of its own spellings takes the lead.
        own = [name for name in spellings if now.get(name, name) == old]
        merged = tuple(link for link in merged if link[0] != axis or link[1] not in own)
        merged += tuple((axis, name, new) for name in own if name != new)
    elif new != first:
        renamed += ((axis, first, new),)
    excluded = frozenset((axis, new) if each == (axis, old) else each for each in edits.excluded)
    if axis == "sample" and old in (references := reference_names(edits)):
        edits = replace(edits, references=references - {old} | {new})
    return replace(edits, merged=merged, renamed=renamed, excluded=excluded)


def with_scale(dataset: Dataset, scale: Scale | None, column: int | None = None) -> Dataset:
    """The dataset with all its descriptors on this scale, or else one column as read.

    Values that it newly leaves out are added to the problems, whose numbers stay as they are.
    """
    edits, outcomes = dataset.edits, dict(dataset.edits.outcomes)
    own = dict(edits.own_scales)
    if column is not None:
        own[column] = scale
    elif len(outcomes) == len(dataset.as_read.descriptors):  # They stand in for descriptors.
        own |= {c: scale for c, kind in outcomes.items() if kind != "just about right"}
    else:
        own, edits = {c: own.get(c) for c in outcomes}, replace(edits, scale=scale)
    edits = replace(edits, own_scales=tuple(own.items()))
    added = off_scale_problems(dataset.as_read, edits, dataset.problems)
    return replace(dataset, edits=edits, problems=(*dataset.problems, *added))


def with_outcome(dataset: Dataset, name: str, kind: OutcomeKind | None) -> Edits:
    """The edits that make a descriptor an outcome, or with None an outcome a descriptor."""
    ratings, edits = dataset.as_read, dataset.edits
    columns = columns_by_name(ratings, edits)[name]
    outcomes = {column: own for column, own in edits.outcomes if column not in columns}
    if kind is not None:
        outcomes |= dict.fromkeys(columns, kind)
    elif ratings.kind in TICKED_KINDS and np.nanmax(ratings.values[:, columns]) > 1:
        raise InputError(f'"{name}" is rated, and cannot be a descriptor among ticks.')
    return replace(edits, outcomes=tuple(outcomes.items()))


def off_scale_problems(
    ratings: Ratings,
    edits: Edits,
    known: Iterable[Problem] = (),
    place_of: Callable[[int, int], str] | None = None,
) -> list[Problem]:
    """A problem for each value that its scale leaves out, and that is not among those `known`."""
    taken = {(problem.row, problem.column) for problem in known} | {c[:2] for c in edits.cells}

    def describe(cell: tuple[int, int]) -> Problem:
        row, column = cell
        value, scale = ratings.values[cell], edits.scale_of(column)
        assert scale is not None
        is_code = value in scale.missing_codes
        what = 'is taken to mean "not rated"' if is_code else f"is outside the scale of {scale}"
        sample = ratings.samples.levels[ratings.samples.codes[row]]
        place = place_of(*cell) if place_of else f"{sample} ({ratings.descriptors[column]})"
        cause = f"{value:.15g} {what}, and is in no mean unless it is put back."
        return Problem("outlier", cause, place, row, column)

    cells = [(r, c) for r, c in cells_off_scale(ratings, edits).tolist() if (r, c) not in taken]
    return first_problems(cells, describe, "values outside the scale")


def cell_as_read(dataset: Dataset, row: int, name: str) -> tuple[int, int]:
    """The row and column as read of a cell of the edited ratings or outcomes."""
    ratings = dataset.as_read
    row = int(np.flatnonzero(kept_rows(ratings, dataset.edits))[row])
    columns = columns_by_name(ratings, dataset.edits)[name]
    return row, columns[int(np.isnan(ratings.values[row, columns]).argmin())]


def with_value(edits: Edits, cell: tuple[int, int], value: float | None) -> Edits:
    """Give any cell as read a value, or leave it out with None."""
    return replace(edits, cells=(*without_value(edits, cell).cells, (*cell, value)))


def without_value(edits: Edits, cell: tuple[int, int]) -> Edits:
    """Take back the cell's correction."""
    return replace(edits, cells=tuple(each for each in edits.cells if each[:2] != cell))


def with_value_put_back(dataset: Dataset, cell: tuple[int, int]) -> Edits:
    """Let a value count that is outside the scale, or that was taken for a missing code."""
    return with_value(dataset.edits, cell, float(dataset.as_read.values[cell]))


def with_cell(edits: Edits, problem: Problem, value: float | None) -> Edits:
    """Give the problem's cell a value, or leave it out with None."""
    assert problem.row is not None and problem.column is not None
    return with_value(edits, (problem.row, problem.column), value)


def with_row(edits: Edits, problem: Problem, dropped: bool) -> Edits:
    assert problem.row is not None
    rows = edits.dropped_rows
    return replace(edits, dropped_rows=rows | {problem.row} if dropped else rows - {problem.row})


def with_merge(edits: Edits, problem: Problem, name: str) -> Edits:
    """Let `name` stand for all the problem's spellings. It is excluded if the commonest was."""
    axis = problem.axis
    assert axis is not None
    was_excluded = _is_excluded(edits, axis, problem.names[0])
    links = tuple((axis, spelling, name) for spelling in problem.names if spelling != name)
    edits = replace(
        edits,
        merged=_kept_apart(edits, problem).merged + links,
        excluded=edits.excluded - {(axis, spelling) for spelling in problem.names},
    )
    return with_excluded(edits, axis, [name]) if was_excluded else edits


def with_only(edits: Edits, problem: Problem, name: str) -> Edits:
    """Exclude the problem's spellings other than `name`."""
    assert problem.axis is not None
    others = [spelling for spelling in problem.names if spelling != name]
    return with_excluded(_kept_apart(edits, problem), problem.axis, others)


def taken_back(edits: Edits, problem: Problem) -> Edits:
    """Without what was done to the problem's cell, row or names."""
    if problem.kind == "slip" and problem.row is None:
        return with_excluded(edits, "descriptor", problem.names, False)
    if problem.kind == "slip" and problem.column is None:
        edits = replace(edits, cells=tuple(c for c in edits.cells if c[0] != problem.row))
    if problem.axis is not None:
        apart = _kept_apart(edits, problem)
        return apart if apart != edits else with_excluded(edits, problem.axis, problem.names, False)
    if problem.row is None:
        return edits
    cells = tuple(cell for cell in edits.cells if cell[:2] != (problem.row, problem.column))
    return replace(with_row(edits, problem, dropped=False), cells=cells)


def names_at(ratings: Ratings, problem: Problem) -> dict[Axis, str]:
    """The sample, assessor and descriptor of the problem's row or cell, as far as it has them."""
    names: dict[Axis, str] = {}
    if problem.row is not None:
        names["sample"] = ratings.samples.levels[ratings.samples.codes[problem.row]]
        if ratings.assessors:
            names["assessor"] = ratings.assessors.levels[ratings.assessors.codes[problem.row]]
    if problem.column is not None:
        names["descriptor"] = ratings.descriptors[problem.column]
    return names


def outcomes(
    dataset: Dataset, accepted: Collection[int] = (), labels: Mapping[str, str] | None = None
) -> list[str]:
    """What has been done about each problem: `OPEN` if nothing, and no text for a mere note.

    `accepted` numbers the problems that the user found to be right. `labels` renames assessors.
    """
    edits = dataset.edits
    cells = {(row, column): value for row, column, value in edits.cells}
    axes: tuple[Axis, ...] = ("sample", "assessor", "descriptor")
    merged = {axis: merged_names(edits, axis) for axis in axes}

    def about_names(axis: Axis, spellings: tuple[str, ...]) -> str:
        names = list(dict.fromkeys(merged[axis].get(name, name) for name in spellings))
        excluded = [name for name in names if (axis, name) in edits.excluded]
        called = (labels or {}) if axis == "assessor" else {}
        if len(names) == 1:
            return f"Merged into {called.get(names[0], names[0])}"
        if len(names) - len(excluded) <= 1:
            return f"Excluded {listed([called.get(name, name) for name in excluded])}"
        return ""

    def about_cells(problem: Problem) -> str:
        if problem.row in edits.dropped_rows:
            return "Row left out"
        if problem.row is not None and (problem.row, problem.column) in cells:
            assert problem.column is not None
            value = cells[problem.row, problem.column]
            if value == dataset.as_read.values[problem.row, problem.column]:
                return "Put back"
            return "Cell left out" if value is None else f"Mended to {value:.15g}"
        for axis, name in names_at(dataset.as_read, problem).items():
            if (axis, merged[axis].get(name, name)) in edits.excluded:
                return f"Its {axis} is excluded"
        return ""

    def state(number: int, problem: Problem) -> str:
        done = about_names(problem.axis, problem.names) if problem.axis else about_cells(problem)
        if done or problem.kind == "note":
            return done
        if problem.kind == "slip":
            return "Put back" if taken_back(edits, problem) == edits else "Mended"
        if problem.row is not None and problem.column is not None and problem.kind == "outlier":
            scale = edits.scale_of(problem.column)
            if scale and not scale.excludes(dataset.as_read.values[problem.row, problem.column]):
                return "Within the scale"
            if scale and number in accepted:
                return "Cell left out"
        return KEPT if number in accepted else OPEN

    return [state(number, problem) for number, problem in enumerate(dataset.problems)]


def _kept_apart(edits: Edits, problem: Problem) -> Edits:
    """Without the problem's merge. If the merged name was excluded, all its spellings stay so."""
    axis, names = problem.axis, problem.names
    others = tuple(link for link in edits.merged if link[0] != axis or set(link[1:]) - set(names))
    if axis is None or others == edits.merged:
        return edits
    apart = replace(edits, merged=others)
    return with_excluded(apart, axis, names) if _is_excluded(edits, axis, names[0]) else apart


def _is_excluded(edits: Edits, axis: Axis, name: str) -> bool:
    return (axis, merged_names(edits, axis).get(name, name)) in edits.excluded
