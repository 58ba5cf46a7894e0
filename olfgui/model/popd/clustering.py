"""The paper's method: center descriptors by clustering, then a regression of the rest on them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log
from typing import Literal

import numpy as np

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.popd.selection import DescriptorSelection, UsableProfiles
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.penalized import LinearModels, tuned_elastic_net, tuned_ridge
from olfgui.model.stats.scores import column_correlations, correlation_matrix
from olfgui.model.stats.splits import Split, consecutive_folds, quarter_splits

Clusterer = Literal["kmeans", "gmm"]

RESTARTS_PER_BATCH = 50

Regressor = Literal["elasticnet", "lasso", "ridge"]

CLUSTERERS: dict[Clusterer, str] = {"kmeans": "K-means", "gmm": "GMM"}
REGRESSORS: dict[Regressor, str] = {"elasticnet": "ElasticNet", "lasso": "LASSO", "ridge": "Ridge"}

RESTARTS, SPLITS, FOLDS = 1000, 30, 10
ALPHAS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
LASSO_ALPHAS = (*ALPHAS, 200, 400)
L1_RATIOS = (0.1, 0.2, 0.5, 0.7, 0.9)
FEWEST_SAMPLES = 14
FEWEST_SAMPLES_FOR_STEADY_R = 40
SHOWN_AFTER_SPLITS = (1, 4, 12)


@dataclass(frozen=True, eq=False)
class CenterDescriptors:
    columns: tuple[int, ...]
    """The chosen descriptors, the most frequent candidate first."""
    frequencies: Ints
    """How often each descriptor was the one nearest a cluster's center."""
    cc: float
    """Coverage coefficient: the centers' part of all candidacies."""
    acc: float
    """Augmented coverage: the same, with the candidates that correlate with a center above CT."""


def candidate_frequencies(
    values: Floats,
    k: int,
    clusterer: Clusterer,
    restarts: int,
    seed: int,
    progress: Progress = silent,
) -> Ints:
    """Cluster the columns of `values` again and again, and count the candidates."""
    from olfgui.model.popd.clustering_kernels import count_candidates  # numba is slow to import

    gram, gaps = inner_products(values)
    # A cluster of one has no spread of its own. The floor follows the scale of the ratings.
    variance_floor = 1e-6 * float(values.var()) or 1e-6
    trials = 2 + int(log(k))

    def run_batch(start: int) -> Ints:
        # Each batch has its own stream, so the number of threads cannot change the counts.
        rng = np.random.default_rng([seed, k, start])
        draws = rng.random((min(RESTARTS_PER_BATCH, restarts - start), k, trials))
        counts = np.zeros(len(gram), dtype=np.int64)
        count_candidates(gram, gaps, draws, len(values), variance_floor, clusterer == "gmm", counts)
        return counts

    frequencies = np.zeros(len(gram), dtype=np.int64)
    starts = range(0, restarts, RESTARTS_PER_BATCH)
    for start, counts in zip(starts, in_parallel(run_batch, starts), strict=True):
        progress(start / restarts, "Clustering the descriptors")
        frequencies += counts
    return frequencies


def inner_products(values: Floats) -> tuple[Floats, Floats]:
    """The columns' Gram matrix and their squared distances."""
    gram = values.T @ values
    lengths = np.diag(gram)
    return gram, np.maximum(lengths[:, None] + lengths - 2 * gram, 0)


def select_centers(frequencies: Ints, correlations: Floats, k: int, ct: float) -> CenterDescriptors:
    """Take up to `k` candidates by frequency, each correlated below `ct` with those before it."""
    covered = np.zeros(len(frequencies), dtype=bool)
    columns: list[int] = []
    for column in np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]:
        if len(columns) < k and not covered[column]:
            columns.append(int(column))
            covered |= correlations[column] >= ct - 1e-12
            covered[column] = True
    total = frequencies.sum()
    return CenterDescriptors(
        tuple(columns),
        frequencies,
        cc=float(frequencies[columns].sum() / total),
        acc=float(frequencies[covered].sum() / total),
    )


@dataclass(frozen=True)
class ClusteringSettings:
    """The paper's parameters: `k` clusters, and `ct`, the correlation that no two centers reach."""

    k: int
    ct: float = 0.65
    clusterer: Clusterer = "kmeans"
    regressor: Regressor = "elasticnet"
    seed: int = 0

    @property
    def combination(self) -> str:
        return f"{CLUSTERERS[self.clusterer]}-{REGRESSORS[self.regressor]}"


def default_k(descriptors: int) -> int:
    """The paper's best K, 41 of 146, in proportion."""
    return max(1, round(descriptors * 41 / 146))


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusteringSelection(DescriptorSelection):
    """The paper's answer, with its center descriptors. `at` applies another threshold."""

    settings: ClusteringSettings
    centers: CenterDescriptors
    splits_done: int

    def at(self, threshold: float) -> ClusteringSelection:
        return replace(self, threshold=threshold, dropped=self.r >= threshold)

    @property
    def center_names(self) -> tuple[str, ...]:
        return tuple(self.table.descriptors[column] for column in self.centers.columns)


class ClusteringStudy:
    """The paper's method on one table. It remembers every position that it has worked out."""

    def __init__(self, table: UsableProfiles) -> None:
        if len(table.samples) < FEWEST_SAMPLES:
            raise NotEnoughData(
                f"Not enough data for the paper's method: its 3:1 split and ten folds need "
                f"{FEWEST_SAMPLES} samples, and there are {len(table.samples)}. "
                "The optimized method suits small studies."
            )
        self.table = table
        self.correlations = correlation_matrix(table.values)
        self._frequencies: dict[tuple[Clusterer, int, int], Ints] = {}
        self._splits: dict[int, list[Split]] = {}
        # By the set of centers, which many slider positions share; then by split.
        self._scores: dict[tuple[Regressor, int, frozenset[int]], dict[int, Floats]] = {}

    def select(
        self, settings: ClusteringSettings, threshold: float = 0.8, progress: Progress = silent
    ) -> ClusteringSelection:
        """The descriptors whose mean r over 30 splits reaches `threshold`, given the centers."""
        return deque(self.estimates(settings, threshold, progress), maxlen=1)[0]

    def estimates(
        self, settings: ClusteringSettings, threshold: float = 0.8, progress: Progress = silent
    ) -> Iterator[ClusteringSelection]:
        """Provisional answers from the first few splits, and then the answer from all."""
        centers = self.centers(settings, part_of(progress, 0, 0.05))
        done = 0

        def score(split: int) -> None:
            self.split_score(settings, centers, split, lambda *_: report())

        def report() -> None:
            progress(0.05 + 0.95 * done / SPLITS, f"Validating: split {done + 1} of {SPLITS}")

        for done, _ in enumerate(in_parallel(score, range(SPLITS)), start=1):
            if done in SHOWN_AFTER_SPLITS and len(self._scores_of(settings, centers)) < SPLITS:
                yield self._selection(settings, centers, threshold, done)
        yield self._selection(settings, centers, threshold, SPLITS)

    def cached(self, settings: ClusteringSettings, threshold: float) -> ClusteringSelection | None:
        """The whole answer, if it takes no fitting."""
        if (settings.clusterer, settings.k, settings.seed) not in self._frequencies:
            return None
        centers = self.centers(settings)
        if len(self._scores_of(settings, centers)) < SPLITS:
            return None
        return self._selection(settings, centers, threshold, SPLITS)

    def centers(
        self, settings: ClusteringSettings, progress: Progress = silent
    ) -> CenterDescriptors:
        most = len(self.table.descriptors) - 1
        if not 1 <= settings.k <= most:
            raise InputError(f"K is {settings.k}, and must be from 1 to {most} for this table.")
        key = (settings.clusterer, settings.k, settings.seed)
        if key not in self._frequencies:
            self._frequencies[key] = candidate_frequencies(
                self.table.values, settings.k, settings.clusterer, RESTARTS, settings.seed, progress
            )
        return select_centers(self._frequencies[key], self.correlations, settings.k, settings.ct)

    def splits(self, seed: int) -> list[Split]:
        if seed not in self._splits:
            self._splits[seed] = quarter_splits(len(self.table.samples), SPLITS, seed)
        return self._splits[seed]

    def split_score(
        self,
        settings: ClusteringSettings,
        centers: CenterDescriptors,
        split: int,
        progress: Progress = silent,
    ) -> Floats:
        """Each descriptor's r on one split's test samples. NaN for the centers."""
        scores = self._scores_of(settings, centers)
        if split not in scores:
            r = np.full(len(self.table.descriptors), np.nan)
            targets = np.delete(np.arange(len(r)), centers.columns)
            rows = self.splits(settings.seed)[split]
            predicted = self.predict(settings, centers, targets, rows, progress)
            r[targets] = column_correlations(predicted, self.table.values[rows.test][:, targets])
            scores[split] = r
        return scores[split]

    def predict(
        self,
        settings: ClusteringSettings,
        centers: CenterDescriptors,
        targets: Ints,
        rows: Split,
        progress: Progress = silent,
    ) -> Floats:
        models = self.fit(settings, centers, targets, rows.train, progress)
        return models.predict(self.table.values[rows.test][:, sorted(centers.columns)])

    def fit(
        self,
        settings: ClusteringSettings,
        centers: CenterDescriptors,
        targets: Ints,
        rows: Ints,
        progress: Progress = silent,
    ) -> LinearModels:
        """The weights are in the order of the table's columns."""
        values = self.table.values[rows]
        x, y = values[:, sorted(centers.columns)], values[:, targets]
        folds = consecutive_folds(len(rows), FOLDS)
        progress(0, "Fitting")
        if settings.regressor == "ridge":
            return tuned_ridge(x, y, ALPHAS, folds)
        lasso = settings.regressor == "lasso"
        alphas, ratios = (LASSO_ALPHAS, [1.0]) if lasso else (ALPHAS, list(L1_RATIOS))
        return tuned_elastic_net(x, y, alphas, ratios, folds, lambda: progress(0, "Fitting"))

    def _scores_of(
        self, settings: ClusteringSettings, centers: CenterDescriptors
    ) -> dict[int, Floats]:
        key = (settings.regressor, settings.seed, frozenset(centers.columns))
        return self._scores.setdefault(key, {})

    def _selection(
        self,
        settings: ClusteringSettings,
        centers: CenterDescriptors,
        threshold: float,
        splits: int,
    ) -> ClusteringSelection:
        scores = self._scores_of(settings, centers)
        r = np.mean([scores[split] for split in range(splits)], axis=0)
        notes = list(self.table.notes)
        if len(centers.columns) < settings.k:
            notes.append(
                f"CT = {settings.ct:g} allows only {len(centers.columns)} of the {settings.k} "
                "centers asked for: the other candidates correlate too highly with these."
            )
        if len(self.table.samples) < FEWEST_SAMPLES_FOR_STEADY_R:
            notes.append(
                f"Each r rests on only {len(self.splits(settings.seed)[0].test)} test samples and "
                "may be chance. Decide with the optimized method, which allows for that."
            )
        return ClusteringSelection(
            table=self.table,
            dropped=r >= threshold,
            r=r,
            threshold=threshold,
            seed=settings.seed,
            provisional=splits < SPLITS,
            notes=tuple(notes),
            settings=settings,
            centers=centers,
            splits_done=splits,
        )
