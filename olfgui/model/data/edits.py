"""The user's corrections. They are kept beside the ratings as read, so each can be taken back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from olfgui.model.data.ratings import TICKED_KINDS, Axis, Factor, Ratings, kind_of
from olfgui.model.data.scale import Scale
from olfgui.model.stats.arrays import Bools, Floats, Ints

Names = tuple[str | None, ...]
OutcomeKind = Literal["liking", "just about right", "intensity"]
"""Just-about-right answers in words are 0, below 0 for too little, and above for too much."""


@dataclass(frozen=True)
class Edits:
    """What is changed in the ratings as read, in which rows and columns are counted.

    The reader makes the first edits, such as the scale, so that the user can change them too.
    """

    cells: tuple[tuple[int, int, float | None], ...] = ()
    """Row, column and the corrected value, which counts whatever the scale. None leaves it out."""
    dropped_rows: frozenset[int] = frozenset()
    merged: tuple[tuple[Axis, str, str], ...] = ()
    """What is named, a spelling, and the spelling that it stands for."""
    excluded: frozenset[tuple[Axis, str]] = frozenset()
    """Samples, assessors, descriptors and sessions left out, by their merged and changed names."""
    renamed: tuple[tuple[Axis, str, str], ...] = ()
    """What is named, its name after merging, and the name that the user gave it."""
    scale: Scale | None = None
    """Of the descriptors. None lets every value count."""
    own_scales: tuple[tuple[int, Scale | None], ...] = ()
    """The columns that are not on that scale, each with its own."""
    outcomes: tuple[tuple[int, OutcomeKind], ...] = ()
    """The columns that judge a sample and do not describe it."""
    references: frozenset[str] = frozenset()
    """Samples that are no products, such as an imaginary ideal: they are shown and not tested."""

    def scale_of(self, column: int) -> Scale | None:
        return dict(self.own_scales).get(column, self.scale)


def apply_edits(ratings: Ratings, edits: Edits) -> Ratings:
    """The ratings that every analysis uses.

    Undo keeps each step's ratings, so whatever the edits leave alone is shared, not copied.
    """
    if edits == Edits():
        return ratings
    outcomes = dict(edits.outcomes)
    columns = columns_by_name(ratings, edits)
    if len(outcomes) < len(ratings.descriptors):
        wanted = {name: group for name, group in columns.items() if group[0] not in outcomes}
    else:  # Nothing was described, so the analyses compare the samples on the outcomes.
        rated = {n: g for n, g in columns.items() if outcomes[g[0]] != "just about right"}
        wanted = rated or columns
    return edited_columns(ratings, edits, wanted)


def outcome_ratings(ratings: Ratings, edits: Edits) -> Ratings | None:
    """Like `apply_edits`, with the same rows, but with the outcomes as columns. None if none."""
    outcomes = dict(edits.outcomes)
    wanted = {
        n: group for n, group in columns_by_name(ratings, edits).items() if group[0] in outcomes
    }
    kind = kind_of(has_assessors=ratings.assessors is not None, is_ticked=False)
    return edited_columns(replace(ratings, kind=kind), edits, wanted) if wanted else None


def columns_by_name(ratings: Ratings, edits: Edits) -> dict[str, list[int]]:
    """For each descriptor and outcome that is not excluded, its spellings' columns as read."""
    return _places_by_name(_names(ratings.descriptors, "descriptor", edits))


def kept_rows(ratings: Ratings, edits: Edits) -> Bools:
    """Which rows as read are in the edited ratings."""
    kept = np.ones(len(ratings.values), dtype=bool)
    kept[list(edits.dropped_rows)] = False
    kept &= _is_named(_names(ratings.samples.levels, "sample", edits))[ratings.samples.codes]
    if assessors := ratings.assessors:
        kept &= _is_named(_names(assessors.levels, "assessor", edits))[assessors.codes]
    if sessions := ratings.sittings:
        kept &= _is_named(_names(sessions.levels, "session", edits))[sessions.codes]
    return kept


def cells_off_scale(ratings: Ratings, edits: Edits) -> Ints:
    """The row and column of each value as read that is outside its scale, or a missing code."""
    found, own = [np.empty((0, 2), dtype=np.int64)], dict(edits.own_scales)
    for column, values in enumerate(ratings.values.T):
        if (scale := own.get(column, edits.scale)) and len(
            rows := scale.excludes(values).nonzero()[0]
        ):
            found.append(np.column_stack([rows, np.full(len(rows), column)]))
    cells = np.concatenate(found)
    return cells[np.argsort(cells[:, 0], kind="stable")]


def edited_columns(ratings: Ratings, edits: Edits, columns: dict[str, list[int]]) -> Ratings:
    """The edited ratings with these columns, chosen from `columns_by_name`."""
    kept = kept_rows(ratings, edits)
    samples = _names(ratings.samples.levels, "sample", edits)
    assessors, replicates = ratings.assessors, ratings.replicates
    if assessors is not None:
        assessors = _relabel(assessors, _names(assessors.levels, "assessor", edits), kept)
    sample_factor = _relabel(ratings.samples, samples, kept)
    values = _edited_values(ratings, edits, kept, list(columns.values()))
    if ratings.kind == "tags":
        values = _pooled_tags(values, sample_factor, set(merged_names(edits, "sample").values()))
    smiles, identities = _substances(ratings, samples, sample_factor.levels)
    return replace(
        ratings,
        samples=sample_factor,
        assessors=assessors,
        replicates=replicates and _relabel(replicates, replicates.levels, kept),
        sessions=ratings.sessions and _relabel(ratings.sessions, ratings.sessions.levels, kept),
        positions=ratings.positions and _relabel(ratings.positions, ratings.positions.levels, kept),
        descriptors=tuple(columns),
        values=values,
        smiles=smiles,
        identities=identities,
    )


def merged_names(edits: Edits, axis: Axis) -> dict[str, str]:
    """For each spelling that was merged away or renamed, the name that it goes by in the end."""
    links = edits.merged + edits.renamed
    return _ends_of_chains((old, new) for named, old, new in links if named == axis)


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
    if axis == "sample":
        excluded |= {stands_for.get(name, name) for name in edits.references}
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
    values, off_scale = ratings.values, cells_off_scale(ratings, edits)
    if edits.cells or merged or len(off_scale):
        values = values.copy(order="K")
    if len(off_scale):
        values[tuple(off_scale.T)] = np.nan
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
