"""The user's corrections. They are kept beside the ratings as read, so each can be taken back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.problems import Axis
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.stats.arrays import Bools, Floats, Ints

Names = tuple[str | None, ...]
TICKED_KINDS = ("cata", "tags")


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
    """The ratings that every analysis uses.

    Undo keeps each step's ratings, so whatever the edits leave alone is shared, not copied.
    """
    if edits == Edits():
        return ratings
    kept = np.ones(len(ratings.values), dtype=bool)
    kept[list(edits.dropped_rows)] = False
    samples = _names(ratings.samples.levels, "sample", edits)
    kept &= _is_named(samples)[ratings.samples.codes]
    assessors, replicates = ratings.assessors, ratings.replicates
    if assessors is not None:
        names = _names(assessors.levels, "assessor", edits)
        kept &= _is_named(names)[assessors.codes]
        assessors = _relabel(assessors, names, kept)

    sample_factor = _relabel(ratings.samples, samples, kept)
    columns = _places_by_name(_names(ratings.descriptors, "descriptor", edits))
    values = _edited_values(ratings, edits, kept, list(columns.values()))
    if ratings.kind == "tags":
        values = _pooled_tags(values, sample_factor, set(merged_names(edits, "sample").values()))
    smiles, identities = _substances(ratings, samples, sample_factor.levels)
    return replace(
        ratings,
        samples=sample_factor,
        assessors=assessors,
        replicates=replicates and _relabel(replicates, replicates.levels, kept),
        descriptors=tuple(columns),
        values=values,
        smiles=smiles,
        identities=identities,
    )


def merged_names(edits: Edits, axis: Axis) -> dict[str, str]:
    """For each spelling that was merged away, the name that it goes by in the end."""
    return _ends_of_chains((wrong, right) for named, wrong, right in edits.merged if named == axis)


def _ends_of_chains(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A link takes along all that was linked before, so a circle or a fork still has one end."""
    ends: dict[str, str] = {}
    for start, end in links:
        start, end = ends.get(start, start), ends.get(end, end)
        if start != end:
            ends = {name: end if old == start else old for name, old in ends.items()} | {start: end}
    return ends


def _names(levels: tuple[str, ...], axis: Axis, edits: Edits) -> Names:
    """Each level's name after merging, or None if it is excluded."""
    stands_for = merged_names(edits, axis)
    excluded = {name for named, name in edits.excluded if named == axis}
    if not stands_for and not excluded:
        return levels
    merged = (stands_for.get(level, level) for level in levels)
    return tuple(None if name in excluded else name for name in merged)


def _is_named(names: Names) -> Bools:
    return np.array([name is not None for name in names], dtype=bool)


def _places_by_name(names: Names) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        if name is not None:
            places.setdefault(name, []).append(place)
    return places


def _as_view(places: Ints) -> slice | Ints:
    """An index for rising `places`. If they have no gap it is a slice, which copies nothing."""
    unbroken = len(places) and places[-1] - places[0] + 1 == len(places)
    return slice(places[0], places[-1] + 1) if unbroken else places


def _relabel(factor: Factor, names: Names, kept: Bools) -> Factor:
    if names == factor.levels and kept.all():
        return factor
    codes = factor.codes[kept]
    in_use = np.bincount(codes, minlength=len(names)) > 0
    levels: dict[str, int] = {}
    recode = np.zeros(len(names), dtype=np.int64)
    for old, name in enumerate(names):
        if name is not None and in_use[old]:
            recode[old] = levels.setdefault(name, len(levels))
    return Factor(tuple(levels), recode[codes])


def _edited_values(ratings: Ratings, edits: Edits, kept: Bools, columns: list[list[int]]) -> Floats:
    """Each of `columns` lists the spellings of one descriptor."""
    merged = [group for group in columns if len(group) > 1]
    values = ratings.values.copy(order="K") if edits.cells or merged else ratings.values
    for row, column, value in edits.cells:
        values[row, column] = np.nan if value is None else value
    for group in merged:
        if ratings.kind in TICKED_KINDS:  # A mean would make half a tick of one spelling's tick.
            values[:, group[0]] = np.fmax.reduce(values[:, group], axis=1)
        else:
            values[:, group[0]] = np.ma.masked_invalid(values[:, group]).mean(axis=1).filled(np.nan)
    first_columns = np.array([group[0] for group in columns], dtype=np.int64)
    return values[:, _as_view(first_columns)][_as_view(np.flatnonzero(kept))]


def _pooled_tags(values: Floats, samples: Factor, merged: set[str]) -> Floats:
    """A sample that was described under two spellings has the words of both."""
    codes = [code for code, name in enumerate(samples.levels) if name in merged]
    pooled = values.copy() if codes else values
    for code in codes:
        rows = samples.codes == code
        pooled[rows] = np.fmax.reduce(values[rows])
    return pooled


def _substances(
    ratings: Ratings, names: Names, levels: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The structure and identity of each level: its own, or else that of another spelling."""
    as_read, identities = ratings.samples.levels, ratings.identities
    if not (ratings.smiles or identities) or names == levels == as_read:
        return ratings.smiles, identities
    places = _places_by_name(names)
    groups = [sorted(places[name], key=lambda place: as_read[place] != name) for name in levels]

    def known(per_sample: tuple[str, ...]) -> list[list[str]]:
        given = groups if per_sample else []
        return [[per_sample[p] for p in group if per_sample[p]] or [""] for group in given]

    # A merged sample holds ratings of each of its substances. All their samples then share one
    # identity, or a split could put one substance on both sides.
    keys = known(identities)
    same = _ends_of_chains((other, first) for first, *others in keys for other in others)
    return (
        tuple(first for first, *_ in known(ratings.smiles)),
        tuple(same.get(first, first) for first, *_ in keys),
    )
