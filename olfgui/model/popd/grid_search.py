"""The paper's search over CT × K, by successive halving: only the best cells get all 30 splits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import ceil
from typing import Annotated

import numpy as np

from olfgui.model.popd.clustering import (
    CLUSTERERS,
    REGRESSORS,
    SPLITS,
    ClusteringSettings,
    ClusteringStudy,
)
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project.codec import AS_LIST
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel

CTS = tuple(round(0.5 + 0.05 * step, 2) for step in range(11))
# The splits that a cell has had after each round, and the share of the cells that go on.
ROUNDS = ((2, 0.5), (5, 0.6), (10, 0.5), (18, 0.4), (SPLITS, 0.0))
FIRST_ROUND_SHARE = 0.55
FEWEST_CELLS = 30
CELLS_PER_UPDATE = 6

Cell = tuple[int, int]


@dataclass(frozen=True, eq=False)
class SearchGrid:
    """One combination's results, as CTS × `ks`."""

    settings: ClusteringSettings
    """The combination and the seed. Its K and CT mean nothing."""
    threshold: float
    ks: tuple[int, ...]
    centers: Annotated[Ints, AS_LIST]
    """How many centers each cell has. A cell with fewer than its K does not run."""
    counts: Annotated[Floats, AS_LIST]
    """Predictable descriptors. NaN where the cell has not run."""
    splits: Annotated[Ints, AS_LIST]
    finished: bool = False

    def settings_at(self, row: int, column: int) -> ClusteringSettings:
        return replace(self.settings, ct=CTS[row], k=self.ks[column])

    def best(self) -> Cell | None:
        """Among the cells that ran furthest, the best. Of equals, that with the fewest centers."""
        if not self.splits.any():
            return None
        counts = np.where(self.splits == self.splits.max(), self.counts, -1)
        column, row = divmod(int(counts.T.argmax()), len(CTS))
        return row, column

    def most_centers(self) -> Ints:
        """For each CT, the largest K whose K centers can be had: the paper's Table 1."""
        return np.where(self.centers == self.ks, self.centers, 0).max(axis=1)


def k_range(descriptors: int) -> tuple[int, ...]:
    """The paper's 10 to 100 of 146, in proportion, in at most about a hundred steps."""
    low, high = (max(1, round(descriptors * k / 146)) for k in (10, 100))
    return tuple(range(low, high + 1, ceil((high - low + 1) / 100)))


def all_combinations(settings: ClusteringSettings) -> list[ClusteringSettings]:
    pairs = product(CLUSTERERS, REGRESSORS)
    return [replace(settings, clusterer=first, regressor=second) for first, second in pairs]


def find_best(
    study: ClusteringStudy,
    combinations: Sequence[ClusteringSettings],
    threshold: float = 0.8,
    progress: Progress = silent,
) -> Iterator[list[SearchGrid]]:
    """Search CT × K for the most descriptors that reach `threshold`, for each combination.

    Yields the grids so far, as they fill. The last list has a finished grid per combination.
    """
    finished: list[SearchGrid] = []
    for index, settings in enumerate(combinations):
        part = part_of(progress, index / len(combinations), (index + 1) / len(combinations))
        for grid in _successive_halving(study, settings, threshold, part):
            yield [*finished, grid]
        finished.append(grid)


def best_settings(grids: Sequence[SearchGrid]) -> ClusteringSettings | None:
    """The settings of the best cell of all `grids`. None if no cell has run."""
    bests = [(grid, cell) for grid in grids if (cell := grid.best())]
    if not bests:
        return None
    grid, cell = max(bests, key=lambda best: best[0].counts[best[1]])
    return grid.settings_at(*cell)


def _successive_halving(
    study: ClusteringStudy, settings: ClusteringSettings, threshold: float, progress: Progress
) -> Iterator[SearchGrid]:
    ks = k_range(len(study.table.descriptors))
    shape = (len(CTS), len(ks))
    sizes, splits = np.zeros((2, *shape), dtype=np.int64)
    counts = np.full(shape, np.nan)
    grid = SearchGrid(settings, threshold, ks, sizes, counts, splits)
    fraction = 0.0

    def report(*_: object) -> None:
        progress(fraction, f"Finding the best CT and K for {settings.combination}")

    def feasible_cells() -> Iterator[Cell]:
        """Each K is clustered only as its turn comes, so that the map fills from the start."""
        nonlocal fraction
        for column, row in product(range(len(ks)), range(len(CTS))):
            fraction = FIRST_ROUND_SHARE * column / len(ks)
            sizes[row, column] = len(study.centers(grid.settings_at(row, column), report).columns)
            if sizes[row, column] == ks[column]:
                yield row, column

    def run(length: int, cell: Cell) -> tuple[Cell, Floats]:
        at = grid.settings_at(*cell)
        centers = study.centers(at)
        return cell, np.array([study.split_score(at, centers, s, report) for s in range(length)])

    def snapshot() -> SearchGrid:
        return replace(grid, centers=sizes.copy(), counts=counts.copy(), splits=splits.copy())

    candidates: Iterable[Cell] = feasible_cells()
    for number, (length, share_going_on) in enumerate(ROUNDS):
        expected_counts: dict[Cell, float] = {}
        for cell, scores in in_parallel(partial(run, length), candidates):
            counts[cell], splits[cell] = (scores.mean(axis=0) >= threshold).sum(), length
            expected_counts[cell] = _expected_count(scores, threshold)
            if isinstance(candidates, list):
                later = (number - 1 + len(expected_counts) / len(candidates)) / (len(ROUNDS) - 1)
                fraction = FIRST_ROUND_SHARE + (1 - FIRST_ROUND_SHARE) * later
            report()
            if len(expected_counts) % CELLS_PER_UPDATE == 0:
                yield snapshot()
        # Cells with the same centers have the same count and are fitted once: they rank as one.
        ranking = sorted(set(expected_counts.values()), reverse=True)
        going_on = ranking[: max(FEWEST_CELLS, round(len(ranking) * share_going_on))]
        candidates = [
            cell for cell, expected in expected_counts.items() if expected >= going_on[-1]
        ]
    yield replace(snapshot(), finished=True)


def _expected_count(scores: Floats, threshold: float) -> float:
    """How many descriptors should pass once the remaining splits are in.

    It ranks cells more steadily than the count so far, which jumps with every borderline r.
    """
    done = len(scores)
    standard_error = scores.std(axis=0, ddof=1) * np.sqrt(1 / done - 1 / SPLITS) + 1e-3
    margin = (scores.mean(axis=0) - threshold) / standard_error
    return float(np.nansum(0.5 + 0.5 * np.tanh(0.8 * margin)))
