"""The paper's further analyses of its method. Each yields its result as it grows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from olfgui.model.popd.clustering import (
    RESTARTS,
    ClusteringSettings,
    ClusteringStudy,
    candidate_frequencies,
    select_centers,
)
from olfgui.model.popd.grid_search import k_range
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.scores import column_correlations

RESTART_COUNTS = tuple(range(100, RESTARTS + 1, 100))
REPETITIONS = 30


def restart_stability(
    study: ClusteringStudy, settings: ClusteringSettings, progress: Progress = silent
) -> Iterator[Floats]:
    """Descriptors × RESTART_COUNTS: the share of the repetitions in which each is a center."""
    values, k = study.table.values, settings.k
    chosen = np.zeros((values.shape[1], len(RESTART_COUNTS)))
    seeds = np.random.default_rng(settings.seed).integers(
        2**32, size=(REPETITIONS, chosen.shape[1])
    )
    for repetition in range(REPETITIONS):
        frequencies = np.zeros(values.shape[1], dtype=np.int64)
        for step, more in enumerate(np.diff([0, *RESTART_COUNTS])):
            progress(repetition / REPETITIONS, "Repeating the clustering")
            seed = int(seeds[repetition, step])
            frequencies += candidate_frequencies(values, k, settings.clusterer, int(more), seed)
            centers = select_centers(frequencies, study.correlations, k, settings.ct)
            chosen[list(centers.columns), step] += 1
        yield chosen / (repetition + 1)


def coverage_against_k(
    study: ClusteringStudy, settings: ClusteringSettings, progress: Progress = silent
) -> Iterator[Floats]:
    """Rows of K, CC and ACC at the settings' CT."""
    ks, rows = k_range(len(study.table.descriptors)), []
    for done, k in enumerate(ks):
        part = part_of(progress, done / len(ks), (done + 1) / len(ks))
        centers = study.centers(replace(settings, k=k), part)
        rows.append((k, centers.cc, centers.acc))
        yield np.array(rows)


def r_against_k(
    study: ClusteringStudy, settings: ClusteringSettings, progress: Progress = silent
) -> Iterator[tuple[list[int], Floats]]:
    """The Ks whose centers CT allows, and Ks × descriptors of mean r, NaN for a center."""
    every_k = k_range(len(study.table.descriptors))
    ks: list[int] = []
    rows: list[Floats] = []
    for done, k in enumerate(every_k):
        at_k = replace(settings, k=k)
        part = part_of(progress, done / len(every_k), (done + 1) / len(every_k))
        if len(study.centers(at_k, part_of(part, 0, 0)).columns) == k:
            ks.append(k)
            rows.append(study.select(at_k, progress=part).r)
            yield list(ks), np.array(rows)


def highest_correlations(correlations: Floats) -> Floats:
    """Each descriptor's highest correlation with another."""
    return np.where(np.eye(len(correlations), dtype=bool), -1, correlations).max(axis=1)


def link_with_r(measure: Floats, r: Floats) -> float:
    """The correlation of a measure with r, over the descriptors that have one."""
    known = ~np.isnan(r)
    return float(column_correlations(measure[known, None], r[known, None])[0])
