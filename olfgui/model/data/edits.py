"""The user's corrections. They are kept beside the ratings as read, so each can be taken back."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.problems import Axis
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.stats.arrays import Bools, Floats


@dataclass(frozen=True)
class Edits:
    """Rows and columns count in the ratings as read."""

    cells: tuple[tuple[int, int, float | None], ...] = ()
    """Row, column and the mended value. None leaves the cell out."""
    dropped_rows: frozenset[int] = frozenset()
    merged: tuple[tuple[Axis, str, str], ...] = ()
    """What is named, a spelling, and the spelling that it stands for."""
    excluded: frozenset[tuple[Axis, str]] = frozenset()
    """Samples, assessors and descriptors left out, by their names after merging."""


def apply_edits(ratings: Ratings, edits: Edits) -> Ratings:
    """The ratings that every analysis uses."""
    if edits == Edits():
        return ratings
    values = ratings.values.copy()
    for row, column, value in edits.cells:
        values[row, column] = np.nan if value is None else value

    samples = _names(ratings.samples.levels, "sample", edits)
    kept = np.array([name is not None for name in samples], dtype=bool)[ratings.samples.codes]
    kept[list(edits.dropped_rows)] = False
    assessors = None
    if ratings.assessors is not None:
        names = _names(ratings.assessors.levels, "assessor", edits)
        kept &= np.array([name is not None for name in names], dtype=bool)[ratings.assessors.codes]
        assessors = _relabel(ratings.assessors, names, kept)

    sample_factor = _relabel(ratings.samples, samples, kept)
    descriptors, values = _merge_columns(
        _names(ratings.descriptors, "descriptor", edits), values[kept]
    )
    position = {name: index for index, name in enumerate(ratings.samples.levels)}
    sources = [position[name] for name in sample_factor.levels]
    replicates = ratings.replicates
    return replace(
        ratings,
        samples=sample_factor,
        assessors=assessors,
        replicates=replicates and _relabel(replicates, list(replicates.levels), kept),
        descriptors=descriptors,
        values=values,
        smiles=ratings.smiles and tuple(ratings.smiles[source] for source in sources),
        identities=ratings.identities and tuple(ratings.identities[source] for source in sources),
    )


def _names(levels: tuple[str, ...], axis: Axis, edits: Edits) -> list[str | None]:
    """Each level's name after merging, or None if it is excluded."""
    stands_for = {wrong: right for named, wrong, right in edits.merged if named == axis}
    merged = [stands_for.get(level, level) for level in levels]
    return [None if (axis, name) in edits.excluded else name for name in merged]


def _relabel(factor: Factor, names: list[str | None], kept: Bools) -> Factor:
    codes = factor.codes[kept]
    in_use = np.bincount(codes, minlength=len(names)) > 0
    levels: dict[str, int] = {}
    recode = np.zeros(len(names), dtype=np.int64)
    for old, name in enumerate(names):
        if name is not None and in_use[old]:
            recode[old] = levels.setdefault(name, len(levels))
    return Factor(tuple(levels), recode[codes])


def _merge_columns(names: list[str | None], values: Floats) -> tuple[tuple[str, ...], Floats]:
    """Two spellings of a descriptor become one column: the mean of whichever were rated."""
    columns: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        if name is not None:
            columns.setdefault(name, []).append(column)
    merged = values[:, [group[0] for group in columns.values()]]
    for target, group in enumerate(columns.values()):
        if len(group) > 1:
            merged[:, target] = np.ma.masked_invalid(values[:, group]).mean(axis=1).filled(np.nan)
    return tuple(columns), merged
