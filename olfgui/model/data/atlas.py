"""Slips of digitization in the Dravnieks atlas, found by checking its two tables on each other.

Use is the percentage of the panel that used a descriptor. Applicability is the geometric mean of
use and of the scores as a percentage of the highest possible. Whoever used a descriptor scored it
1 to 5, so applicability lies between use / √5 and use.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from olfgui.model.data.corrections import taken_back
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import Edits
from olfgui.model.data.overview import pairwise_correlations
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Ratings
from olfgui.model.data.scale import Scale
from olfgui.model.stats.arrays import Bools, Floats

TOLERANCE = 1.0
"""In percentage points. One panelist counts for about 0.7, and some rows are means of two tests."""
ROUNDING = 0.02
MANY_CELLS = 10
"""So many cells of one row or column do not go wrong in the same way by chance."""
SIMILAR_STIMULI, SIMILAR_CELLS = 5, 30

type Cell = tuple[int, int, float]


def corrected_atlas(dataset: Dataset, use: Ratings) -> Dataset:
    """The applicability table with its slips corrected, and a problem for each.

    `use` has the percent use under the same names. What it lacks is not checked. Cells are mended
    and not blanked, since choosing a vocabulary would lose a whole row or column for each blank.
    """
    ratings = dataset.as_read
    frame = use.to_frame().set_index(np.array(use.samples.names(), dtype=object))
    aligned = frame.reindex(index=ratings.samples.names(), columns=list(ratings.descriptors))
    uses = aligned.to_numpy(float)
    cells: list[Cell] = []
    problems = _copied_columns(ratings)
    excluded = [name for problem in problems for name in problem.names]
    for row, sample in enumerate(ratings.samples.names()):
        changed, found = _row_slips(ratings, uses, row, sample)
        cells += changed
        problems += found
    edits = Edits(
        cells=tuple(cells),
        excluded=frozenset(("descriptor", name) for name in excluded),
        scale=Scale(0, 100),
    )
    return replace(dataset, edits=edits, problems=tuple(problems))


@lru_cache(maxsize=2)  # The window asks on every refresh, and knows a dataset by its identity.
def as_published(dataset: Dataset) -> Dataset:
    """The dataset with all slips of its publication put back. The user's other edits stay."""
    edits = dataset.edits
    for problem in dataset.problems:
        if problem.kind == "slip":
            edits = taken_back(edits, problem)
    return dataset if edits == dataset.edits else replace(dataset, edits=edits)


def _conflicts(applicability: Floats, use: Floats, tolerance: float) -> Bools:
    return (applicability > use + tolerance) | (applicability < use / np.sqrt(5) - tolerance)


def _row_slips(
    ratings: Ratings, uses: Floats, row: int, sample: str
) -> tuple[list[Cell], list[Problem]]:
    values, use = ratings.values[row], uses[row]
    conflicts = _conflicts(values, use, TOLERANCE)
    if conflicts.sum() >= MANY_CELLS and not _conflicts(use, values, TOLERANCE).any():
        cause = (
            "Its rows of applicability and of use are swapped: only the other way round do they "
            "fit each other. The other row is used."
        )
        changed = np.flatnonzero((values != use) & ~np.isnan(use)).tolist()
        return [(row, c, float(use[c])) for c in changed], [Problem("slip", cause, sample, row)]

    conflicts &= use <= 100
    if (conflicts & (use == 0)).sum() >= MANY_CELLS:  # A stretch of its use was never typed in.
        conflicts &= use > 0
    cells: list[Cell] = []
    problems = []
    for column in np.flatnonzero(conflicts).tolist():
        value = float(values[column])
        cause = f"{value:g} is impossible if {use[column]:g}% of the panel used the word."
        if value % 1 == 0 < value and not _conflicts(values / 100, use, ROUNDING)[column]:
            mended = value / 100
            cause += f" {mended:g} fits, so a decimal point was lost."
        else:
            mended = _typical_applicability(ratings.values, uses, use[column])
            expected = _roots_of_similar_stimuli(ratings.values, row, ~conflicts)[column]
            if abs(np.sqrt(value) - expected) <= abs(np.sqrt(mended) - expected):
                continue  # The slip is more likely in the use.
            cause += f" Similar odors bear out the use, for which {mended:g} is typical."
        cells.append((row, column, mended))
        place = f"{sample} ({ratings.descriptors[column]})"
        problems.append(Problem("slip", cause, place, row, column))
    return cells, problems


def _typical_applicability(values: Floats, uses: Floats, use: float) -> float:
    """By the median ratio of the two in the cells of most similar use."""
    values, uses = values[uses > 0], uses[uses > 0]
    nearest = np.argsort(np.abs(uses - use), kind="stable")[:SIMILAR_CELLS]
    return round(float(use * np.median(values[nearest] / uses[nearest])), 2)


def _roots_of_similar_stimuli(values: Floats, row: int, compared: Bools) -> Floats:
    """The mean profile of the most similar stimuli, in square roots, which even out the noise."""
    roots = np.sqrt(values)
    distances = np.square(roots - roots[row])[:, compared].sum(axis=1)
    distances[row] = np.inf
    return roots[np.argsort(distances, kind="stable")[:SIMILAR_STIMULI]].mean(axis=0)


def _copied_columns(ratings: Ratings) -> list[Problem]:
    """Of two columns with the same digits, the copy is the one unlike its neighbors.

    The atlas lists its descriptors by family.
    """
    values, names = ratings.values, ratings.descriptors
    correlations = pairwise_correlations(values)

    def likeness_to_neighbors(column: int) -> float:
        near = [c for c in range(column - 2, column + 3) if c != column and 0 <= c < len(names)]
        return float(np.mean(correlations[column, near]))

    problems = []
    for first in range(len(names)):
        own, later = values[:, [first]], values[:, first + 1 :]
        same = ((own == later) & (own > 0)).sum(axis=0)
        rated = ((own > 0) | (later > 0)).sum(axis=0)
        for at in np.flatnonzero((same >= MANY_CELLS) & (same > 0.8 * rated)).tolist():
            copy, original = sorted((first, first + 1 + at), key=likeness_to_neighbors)
            cause = (
                f"It is a copy of {names[original]}: {same[at]} of their {rated[at]} values "
                "above zero are the same to the last digit. It is excluded."
            )
            problems.append(Problem("slip", cause, names[copy], names=(names[copy],)))
    return problems
