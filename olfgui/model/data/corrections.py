"""What the user can do about a problem or a name, and what has been done."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from math import isfinite

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import TICKED_KINDS, Edits, merged_names
from olfgui.model.data.problems import Axis, Problem
from olfgui.model.data.ratings import Kind, Ratings
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed

OPEN, KEPT = "Open", "Kept as it is"


def names_on(dataset: Dataset, axis: Axis) -> tuple[str, ...]:
    """The names that can be excluded: all that are left after merging."""
    ratings = dataset.as_read
    factor = ratings.samples if axis == "sample" else ratings.assessors
    names = ratings.descriptors if axis == "descriptor" else factor.levels if factor else ()
    merged = merged_names(dataset.edits, axis)
    return tuple(dict.fromkeys(merged.get(name, name) for name in names)) if merged else names


def with_excluded(edits: Edits, axis: Axis, names: Iterable[str], excluded: bool = True) -> Edits:
    merged = merged_names(edits, axis)
    named = {(axis, merged.get(name, name)) for name in names}
    return replace(edits, excluded=edits.excluded | named if excluded else edits.excluded - named)


def typed_rating(text: str, kind: Kind) -> float:
    """The number in `text`, with either decimal mark."""
    try:
        value = float(text.strip().removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        value = float("nan")
    if kind in TICKED_KINDS and value not in (0, 1):
        raise InputError("Type 1 for ticked or 0 for not ticked.")
    if not isfinite(value):
        raise InputError("Type a number, such as 4.5.")
    return value


def with_cell(edits: Edits, problem: Problem, value: float | None) -> Edits:
    """Give the problem's cell a value, or leave it out with None."""
    assert problem.row is not None and problem.column is not None
    cell = (problem.row, problem.column, value)
    return replace(edits, cells=(*taken_back(edits, problem).cells, cell))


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
            return "Cell left out" if value is None else f"Mended to {value:.15g}"
        for axis, name in names_at(dataset.as_read, problem).items():
            if (axis, merged[axis].get(name, name)) in edits.excluded:
                return f"Its {axis} is excluded"
        return ""

    def outcome(number: int, problem: Problem) -> str:
        done = about_names(problem.axis, problem.names) if problem.axis else about_cells(problem)
        if done or problem.kind == "note":
            return done
        return KEPT if number in accepted else OPEN

    return [outcome(number, problem) for number, problem in enumerate(dataset.problems)]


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
