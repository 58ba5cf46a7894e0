"""The paper's method on the Dravnieks atlas, beside scikit-learn on the same cores.

python -m tests.benchmarks.clustering [--find-best]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import perf_counter

import numpy as np

from olfgui.cli.text import aligned
from olfgui.model.data.atlas import as_published
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.popd import ClusteringSettings, ClusteringStudy, find_best, usable_part
from olfgui.model.popd.grid_search import all_combinations
from olfgui.model.popd.warm_up import warm_up
from olfgui.model.stats.parallel import thread_count
from olfgui.report.popd_search import best_cells_table, most_centers_table
from tests import oracles


def timed(work):
    start = perf_counter()
    return work(), perf_counter() - start


def compare(table, pool):
    values, settings = table.values, ClusteringSettings(41, 0.65)
    seeds = np.array_split(range(1000), thread_count())
    for clusterer in ("kmeans", "gmm"):
        at = ClusteringSettings(41, clusterer=clusterer)
        _, ours = timed(partial(ClusteringStudy(table).centers, at))
        loop = partial(oracles.frequencies, values, 41, clusterer)
        _, peer = timed(lambda loop=loop: list(pool.map(loop, seeds)))
        print(f"1,000 restarts, {clusterer}: {ours:.3f} s against {peer:.1f} s, {peer / ours:.0f}×")

    study, start = ClusteringStudy(table), perf_counter()
    times, selections = zip(
        *((perf_counter() - start, s) for s in study.estimates(settings)), strict=True
    )
    selection = selections[-1]
    loop = partial(oracles.split_scores, "elasticnet", values, selection.centers.columns)
    scores, peer = timed(lambda: list(pool.map(loop, study.splits(0))))
    print(
        f"30 splits of ElasticNet: {times[-1]:.2f} s with the clustering, against {peer:.0f} s "
        f"without it, {peer / times[-1]:.0f}×"
    )
    one_core = peer * thread_count()
    print(f"First estimate: {times[0]:.3f} s, 1/{one_core / times[0]:.0f} of the loop on one core")
    gap = np.nanmax(np.abs(np.mean(scores, axis=0) - selection.r))
    print(f"Largest difference in a descriptor's mean r: {gap:.4f}")
    counts = [str(selection.at(threshold).dropped.sum()) for threshold in (0.7, 0.8, 0.9)]
    print("Predictable at r ≥ 0.7 / 0.8 / 0.9:", " / ".join(counts))
    print(
        "Centers at K = 10, CT = 1:",
        "; ".join(study.select(ClusteringSettings(10, 1)).center_names),
    )


def search(table):
    study, grids = ClusteringStudy(table), []
    for settings in all_combinations(ClusteringSettings(41)):
        updates, seconds = timed(partial(list, find_best(study, [settings])))
        grids += updates[-1]
        print(f"Find best, {settings.combination}: {seconds:.0f} s", flush=True)
    print(aligned(most_centers_table(grids)))
    print(aligned(best_cells_table(grids, len(table.descriptors))))


if __name__ == "__main__":
    atlas = usable_part(as_published(load_public(catalogue()["dravnieks"])).profiles)
    warm_up()
    if "--find-best" in sys.argv:
        search(atlas)
    else:
        with ProcessPoolExecutor(thread_count(), get_context("spawn")) as processes:
            # The peer's imports are not timed either.
            warm = partial(oracles.frequencies, atlas.values, 2, "gmm")
            list(processes.map(warm, [range(50)] * thread_count()))
            compare(atlas, processes)
