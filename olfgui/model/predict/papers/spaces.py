"""Do molecules that smell alike have like properties? The odor network paper's two clusterings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.data.molecules import molecule_cache, parse_smiles
from olfgui.model.errors import NotEnoughData
from olfgui.model.predict.method import TrainingData, TrainingExamples, mean_filled
from olfgui.model.predict.model import require_molecules
from olfgui.model.predict.spectrum_features import squared_distances
from olfgui.model.predict.validation import auroc
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import thread_count
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.scores import unit_rows
from olfgui.model.stats.splits import Split, group_folds

FEWEST_MOLECULES = 40
MOST_MOLECULES = 3_000
"""About as many as in the paper. A larger set is sampled."""
MOST_CLUSTERS = 17
"""The most that the paper reports, and the dimensions of the spectral map."""

# They overflow, fail on salts, or take as long as all the others together.
_PROPERTIES_LEFT_OUT = ("Ipc", "AvgIpc", "BCUT2D", "qed", "SPS")

NEIGHBOR = 7
"""The distance to this neighbor is a point's own scale, as Zelnik-Manor and Perona advise."""

SPLIT_STARTS = 15

FOLDS = 10
TREES = 100
BINS = 6
FALSE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class ClusteredSpace:
    clusters: XMeansClusters
    places: Floats
    """The first two principal components of the spectral map."""


@dataclass(frozen=True, eq=False)
class SpaceComparison:
    molecules: TrainingExamples
    """One row per molecule."""
    available: int
    property_names: tuple[str, ...]
    perceptual: ClusteredSpace
    physicochemical: ClusteredSpace
    agreement: ClusterAgreement
    seed: int
    forests: ForestScores | None = None

    def words(self, cluster: int) -> list[str]:
        """The three descriptors that most set a perceptual class apart."""
        values = self.molecules.values
        excess = values[self.perceptual.clusters.labels == cluster].mean(axis=0) - values.mean(0)
        best = np.argsort(-excess, kind="stable")[:3]
        return [self.molecules.descriptors[column] for column in best]


def compare_spaces(
    training: TrainingData, progress: Progress = silent
) -> Iterator[SpaceComparison]:
    """Cluster the molecules by odor and by properties, and tell how far the two agree.

    `training` comes from `lesson_of`. Yields the clusters, and then the same with the forests.
    """
    rng = np.random.default_rng(training.seed)
    molecules = _one_row_each(training.examples)
    require_molecules(molecules, FEWEST_MOLECULES, "Clustering")
    available = len(molecules.keys)
    molecules = molecules.take(np.sort(rng.permutation(available)[:MOST_MOLECULES]))
    stage = part_of(progress, 0, 0.3)
    table = np.array(
        _all_properties.many(molecules.inputs, stage, "Working out the molecules' properties")
    )
    usable = np.flatnonzero(np.isfinite(table).all(axis=0))
    usable = usable[np.ptp(table[:, usable], axis=0) > 1e-9]
    table = (table[:, usable] - table[:, usable].min(axis=0)) / np.ptp(table[:, usable], axis=0)
    perceptual = _space(molecules.values @ molecules.values.T, rng, part_of(progress, 0.3, 0.35))
    physicochemical = _space(locally_scaled(table), rng, part_of(progress, 0.35, 0.4))
    classes, names = perceptual.clusters.labels, list(_property_functions())
    if perceptual.clusters.count < 2:
        raise NotEnoughData(
            f"{molecules.source}: not enough data: its molecules form a single perceptual class. "
            "It takes molecules of several kinds of odor."
        )
    found = SpaceComparison(
        molecules,
        available,
        tuple(names[column] for column in usable),
        perceptual,
        physicochemical,
        agreement(classes, physicochemical.clusters.labels),
        training.seed,
    )
    yield found
    yield replace(
        found, forests=recognize(table, classes, training.seed, part_of(progress, 0.4, 1))
    )


def _one_row_each(examples: TrainingExamples) -> TrainingExamples:
    """Stereo forms and dilutions are merged, and molecules with no odor are left out."""
    values, groups = mean_filled(examples.values), examples.groups
    merged = np.zeros((groups.max() + 1, values.shape[1]))
    np.maximum.at(merged, groups, values - (0 if examples.tags else values.min()))
    molecules = replace(examples.take(np.unique(groups, return_index=True)[1]), values=merged)
    return molecules.take(np.flatnonzero(merged.any(axis=1)))


def _space(similar: Floats, rng: np.random.Generator, progress: Progress) -> ClusteredSpace:
    most = min(MOST_CLUSTERS, len(similar) // 10)
    points = embedding(similar, most, rng, part_of(progress, 0, 0.6))
    clusters = x_means(points, most, rng, part_of(progress, 0.6, 1))
    return ClusteredSpace(clusters, principal_components(points, 2).scores)


@cache
def _property_functions() -> dict[str, Callable[[Any], float]]:
    from olfgui.model.data.toolkit import Descriptors

    return {
        name: work
        for name, work in Descriptors.descList
        if not name.startswith(_PROPERTIES_LEFT_OUT)
    }


@molecule_cache(4096, fewest_for_processes=150)
def _all_properties(smiles: str) -> Floats:
    molecule = parse_smiles(smiles)
    return np.array([work(molecule) for work in _property_functions().values()], dtype=float)


# Spectral clustering with X-means


@dataclass(frozen=True, eq=False)
class XMeansClusters:
    labels: Ints
    """From 0, the largest cluster first."""
    bic: Floats
    """For 1, 2, … clusters. The highest from 2 on is chosen."""

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class ClusterAgreement:
    hubert: float
    """The share of pairs that two clusterings treat alike, less the share that they do not."""
    chance: float
    """Its mean when one clustering's labels are shuffled."""

    @property
    def adjusted(self) -> float:
        """0 at chance and 1 for equal clusterings. This is the adjusted Rand index."""
        return (self.hubert - self.chance) / (1 - self.chance) if self.chance < 1 else 0.0


def locally_scaled(points: Floats) -> Floats:
    squares = squared_distances(points, points)
    nearest = min(NEIGHBOR, len(points) - 1)
    scales = np.sqrt(np.partition(squares, nearest, axis=1)[:, nearest]) + 1e-6
    return np.exp(-np.minimum(squares / np.outer(scales, scales), 60))


def embedding(
    similar: Floats, dimensions: int, rng: np.random.Generator, progress: Progress
) -> Floats:
    """The leading eigenvectors of the normalized similarities, each point at length 1."""
    # Without the mean added, each molecule with a word of its own would take an eigenvector.
    degrees = similar.sum(axis=1)
    reach = (degrees + degrees.mean()) ** -0.5
    normalized = (similar * np.outer(reach, reach)).astype(np.float32)
    # Subspace iteration, since the libraries' decompositions cannot be cancelled.
    basis = rng.normal(size=(len(similar), min(4 * dimensions, len(similar)))).astype(np.float32)
    for step in range(20):
        progress(step / 20, "Mapping the molecules")
        basis = np.linalg.qr(normalized @ (normalized @ basis))[0]
    strengths, turn = np.linalg.eigh(basis.T @ normalized @ basis)
    leading = np.flatnonzero(strengths > 1e-5)[::-1][:dimensions]
    points = (basis @ turn[:, leading]).astype(float)
    return unit_rows(points)


def x_means(
    points: Floats, most: int, rng: np.random.Generator, progress: Progress
) -> XMeansClusters:
    """Split the cluster whose BIC gains most, again and again, and keep the best of all stages."""
    from sklearn.cluster import KMeans, kmeans_plusplus

    stages, seed = [np.zeros(len(points), np.int64)], int(rng.integers(2**31))

    @cache
    def split(rows: tuple[int, ...]) -> tuple[float, Ints]:
        """The gain in BIC, and the rows of one half."""
        some = points[list(rows)]
        # By BIC and from varied starts. The least squares alone would favor equal halves.
        starts = (
            kmeans_plusplus(some, 2, random_state=seed + start, n_local_trials=1)[0]
            for start in range(SPLIT_STARTS)
        )
        tries = (KMeans(2, init=start, tol=0).fit_predict(some) for start in starts)
        halves = max(tries, key=lambda labels: bic(some, labels))
        return bic(some, halves) - bic(some, np.zeros_like(halves)), np.compress(halves, rows)

    # More threads would add up the distances in another order.
    with threadpool_limits(1):
        for count in range(1, most):
            progress(count / most, "Splitting clusters")
            members = (np.flatnonzero(stages[-1] == label) for label in range(count))
            splits = [
                split(tuple(rows.tolist()))
                for rows in members
                if len(rows) > 3 and np.ptp(points[rows], axis=0).max() > 1e-4
            ]
            if not splits:
                break
            _, half = max(splits, key=lambda found: found[0])
            labels = stages[-1].copy()
            labels[half] = count
            settled = KMeans(count + 1, init=_centers(points, labels), tol=0).fit_predict(points)
            stages.append(settled.astype(np.int64))
    scores = np.array([bic(points, labels) for labels in stages])
    labels = stages[1 + int(np.argmax(scores[1:])) if len(stages) > 1 else 0]
    return XMeansClusters(
        np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels], scores
    )


def bic(points: Floats, labels: Ints) -> float:
    """The log likelihood of round Gaussians of one variance, less half the parameters × log n."""
    (count, dimensions), sizes = points.shape, np.bincount(labels)
    squares = np.sum((points - _centers(points, labels)[labels]) ** 2)
    variance = max(squares / (dimensions * max(count - len(sizes), 1)), 1e-9)
    likelihood = sizes @ np.log(sizes / count) - squares / (2 * variance)
    likelihood -= count * dimensions / 2 * np.log(2 * np.pi * variance)
    return float(likelihood - len(sizes) * (dimensions + 1) / 2 * np.log(count))


def agreement(first: Ints, second: Ints) -> ClusterAgreement:
    from sklearn.metrics import pair_confusion_matrix

    pairs = pair_confusion_matrix(first, second) / (len(first) * (len(first) - 1))
    by_chance = np.outer(pairs.sum(axis=1), pairs.sum(axis=0))
    return ClusterAgreement(float(2 * np.trace(pairs) - 1), float(2 * np.trace(by_chance) - 1))


def _centers(points: Floats, labels: Ints) -> Floats:
    members = labels == np.arange(labels.max() + 1)[:, None]
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True))


# A random forest for the odor class, on all properties and on a selection


@dataclass(frozen=True, eq=False)
class ClassRecognition:
    """How well held-out molecules were told to be in each class or not."""

    areas: Floats
    """Under each class's ROC curve."""
    area: float
    """Their mean, weighted by the classes' sizes."""
    true_rates: Floats
    """The mean curve, at `FALSE_RATES`."""


@dataclass(frozen=True, eq=False)
class ForestScores:
    with_all: ClassRecognition
    with_selected: ClassRecognition
    selected: Floats
    """For each property, the share of the folds that selected it."""


def recognize(properties: Floats, classes: Ints, seed: int, progress: Progress) -> ForestScores:
    """Ten folds, with the selection made anew in each. Every row is another molecule."""
    folds = group_folds(np.arange(len(classes)), FOLDS, np.random.default_rng(seed))
    votes = np.zeros((2, len(classes), classes.max() + 1))
    selected = np.zeros(properties.shape[1])
    # One at a time: forests that are fitted side by side upset each other's warning filters.
    for number, fold in enumerate(folds):
        stage = part_of(progress, number / len(folds), (number + 1) / len(folds))
        chosen, shares = _forest_votes(properties, classes, fold, seed, stage)
        votes[:, fold.test] = shares
        selected[chosen] += 1 / len(folds)
    return ForestScores(_recognition(votes[0], classes), _recognition(votes[1], classes), selected)


def _forest_votes(
    properties: Floats, classes: Ints, fold: Split, seed: int, progress: Progress
) -> tuple[Ints, Floats]:
    from sklearn.ensemble import RandomForestClassifier

    known, labels, tested = properties[fold.train], classes[fold.train], properties[fold.test]
    chosen = select_properties(known, labels)
    votes = np.zeros((2, len(tested), classes.max() + 1))
    for shares, columns in zip(votes, (np.arange(known.shape[1]), chosen), strict=True):
        forest = RandomForestClassifier(random_state=seed, warm_start=True, n_jobs=thread_count())
        for trees in range(25, TREES + 1, 25):  # In parts, so that it can be cancelled.
            progress(0, "Growing forests")
            forest.set_params(n_estimators=trees).fit(known[:, columns], labels)
        forest.set_params(n_jobs=1)  # Threads would add up the votes in any order.
        shares[:, forest.classes_] = forest.predict_proba(tested[:, columns])
    return chosen, votes


def select_properties(properties: Floats, classes: Ints) -> Ints:
    """Hall's correlation-based selection: add the property that most raises the set's merit.

    The merit is high for properties that go with the class and not with each other.
    """
    edges = np.quantile(properties, np.arange(1, BINS) / BINS, axis=0)
    bins = (properties > edges[:, None]).sum(axis=0)
    relevance = symmetric_uncertainty(bins, classes)
    chosen: list[int] = []
    overlap, within, merit = np.zeros(len(relevance)), 0.0, -1.0
    while len(chosen) < len(relevance):
        merits = relevance[chosen].sum() + relevance
        merits /= np.sqrt(len(chosen) + 1 + 2 * (within + overlap))
        merits[chosen] = -1
        best = int(np.argmax(merits))
        if merits[best] <= merit + 1e-12:
            break
        chosen.append(best)
        merit, within = merits[best], within + overlap[best]
        overlap += symmetric_uncertainty(bins, bins[:, best])
    return np.array(chosen)


def symmetric_uncertainty(bins: Ints, other: Ints) -> Floats:
    """Of each column with `other`: their mutual information over their mean entropy."""
    shape = bins.shape[1], int(bins.max()) + 1, int(other.max()) + 1
    cells = (np.arange(shape[0]) * shape[1] + bins) * shape[2] + other[:, None]
    joint = np.bincount(cells.ravel(), minlength=int(np.prod(shape))).reshape(shape) / len(other)
    apart = _entropy(joint.sum(axis=2)) + _entropy(joint.sum(axis=1))
    shared = apart - _entropy(joint.reshape(shape[0], -1))
    return np.where(apart > 1e-9, 2 * shared / np.maximum(apart, 1e-9), 0)


def _entropy(shares: Floats) -> Floats:
    return np.asarray(-np.sum(shares * np.log(np.maximum(shares, 1e-300)), axis=1))


def _recognition(votes: Floats, classes: Ints) -> ClassRecognition:
    from sklearn.metrics import roc_curve

    members, sizes = classes[:, None] == np.arange(votes.shape[1]), np.bincount(classes)
    areas = auroc(votes, members.astype(float))
    curves = [
        np.interp(FALSE_RATES, *roc_curve(inside, shares)[:2])
        for inside, shares in zip(members.T, votes.T, strict=True)
    ]
    return ClassRecognition(
        areas, float(np.average(areas, weights=sizes)), np.average(curves, axis=0, weights=sizes)
    )
