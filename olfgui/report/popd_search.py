"""The search over CT × K in words and tables."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.popd.grid_search import CTS, SearchGrid, best_settings
from olfgui.report.table import Column, Table


def search_sentence(grids: Sequence[SearchGrid], *, running: bool) -> str:
    best = best_settings(grids)
    where = best and f"{best.combination} at CT = {best.ct:g}, K = {best.k}"
    if running or not grids[-1].finished:
        lead = f" In the lead, on rough counts from few splits: {where}." if where else ""
        return f"{'Searching' if running else 'Stopped before the end'}.{lead}"
    if not where:
        return "No CT allows enough centers."
    return (
        f"Best: {where}. Its count is the highest of many on the same splits, so it flatters a "
        "little. Cells far behind ran fewer splits. Click a cell to go there."
    )


def most_centers_table(grids: Sequence[SearchGrid]) -> Table:
    """The paper's Table 1."""
    by_clusterer = {grid.settings.combination.rpartition("-")[0]: grid for grid in grids}
    most = np.array([grid.most_centers() for grid in by_clusterer.values()])
    columns = [Column(f"CT {ct:.2f}", counts, "d") for ct, counts in zip(CTS, most.T, strict=True)]
    facts = (("Seed", str(grids[0].settings.seed)),)
    return Table("Most centers per CT", [Column("Clusterer", list(by_clusterer)), *columns], facts)


def best_cells_table(grids: Sequence[SearchGrid], descriptors: int) -> Table:
    """The paper's Table 2."""
    bests = [(grid, cell) for grid in grids if grid.finished and (cell := grid.best())]
    settings = [grid.settings_at(*cell) for grid, cell in bests]
    counts = np.array([grid.counts[cell] for grid, cell in bests])
    ks = np.array([each.k for each in settings])
    columns = [
        Column("Combination", [each.combination for each in settings]),
        Column("CT", np.array([each.ct for each in settings]), ".2f"),
        Column("Predictable", counts, ".0f"),
        Column("Centers", ks, "d"),
        Column("Unpredictable", descriptors - ks - counts, ".0f"),
    ]
    facts = (("Threshold r", f"{grids[0].threshold:g}"), ("Seed", str(grids[0].settings.seed)))
    return Table("Best CT and K", columns, facts)
