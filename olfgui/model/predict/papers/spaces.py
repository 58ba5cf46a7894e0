"""Do molecules that smell alike have like properties? The odor network paper's two clusterings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import NotEnoughData
from olfgui.model.predict.method import Examples, Lesson, mean_filled
from olfgui.model.predict.model import require_molecules
from olfgui.model.predict.papers import clustering, properties
from olfgui.model.predict.papers.clustering import Agreement, Clustering
from olfgui.model.predict.papers.forest import Forests, recognize
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import principal_components

FEWEST_MOLECULES = 40
MOST_MOLECULES = 3_000
"""About as many as in the paper. A larger set is sampled."""
MOST_CLUSTERS = 17
"""The most that the paper reports, and the dimensions of the spectral map."""


@dataclass(frozen=True, eq=False)
class Space:
    clusters: Clustering
    places: Floats
    """The first two principal components of the spectral map."""


@dataclass(frozen=True, eq=False)
class Spaces:
    molecules: Examples
    """One row per molecule."""
    available: int
    property_names: tuple[str, ...]
    perceptual: Space
    physicochemical: Space
    agreement: Agreement
    seed: int
    forests: Forests | None = None

    def words(self, cluster: int) -> list[str]:
        """The three descriptors that most set a perceptual class apart."""
        values = self.molecules.values
        excess = values[self.perceptual.clusters.labels == cluster].mean(axis=0) - values.mean(0)
        best = np.argsort(-excess, kind="stable")[:3]
        return [self.molecules.descriptors[column] for column in best]


def compare_spaces(lesson: Lesson, progress: Progress = silent) -> Iterator[Spaces]:
    """Yields the clusters, and then the same with the forests."""
    rng = np.random.default_rng(lesson.seed)
    molecules = _one_row_each(lesson.examples)
    require_molecules(Lesson(molecules), FEWEST_MOLECULES, "Clustering")
    available = len(molecules.keys)
    molecules = molecules.take(np.sort(rng.permutation(available)[:MOST_MOLECULES]))
    stage = part_of(progress, 0, 0.3)
    table = properties.table_of(properties.all_descriptors, molecules.inputs, stage)
    usable = np.flatnonzero(np.isfinite(table).all(axis=0))
    usable = usable[np.ptp(table[:, usable], axis=0) > 1e-9]
    table = (table[:, usable] - table[:, usable].min(axis=0)) / np.ptp(table[:, usable], axis=0)
    perceptual = _space(molecules.values @ molecules.values.T, rng, part_of(progress, 0.3, 0.35))
    physicochemical = _space(clustering.locally_scaled(table), rng, part_of(progress, 0.35, 0.4))
    classes, names = perceptual.clusters.labels, list(properties.descriptors())
    if perceptual.clusters.count < 2:
        raise NotEnoughData(
            f"{molecules.source}: not enough data: its molecules form a single perceptual class. "
            "It takes molecules of several kinds of odor."
        )
    found = Spaces(
        molecules,
        available,
        tuple(names[column] for column in usable),
        perceptual,
        physicochemical,
        clustering.agreement(classes, physicochemical.clusters.labels),
        lesson.seed,
    )
    yield found
    yield replace(found, forests=recognize(table, classes, lesson.seed, part_of(progress, 0.4, 1)))


def _one_row_each(examples: Examples) -> Examples:
    """Stereo forms and dilutions are merged, and molecules with no odor are left out."""
    values, groups = mean_filled(examples.values), examples.groups
    merged = np.zeros((groups.max() + 1, values.shape[1]))
    np.maximum.at(merged, groups, values - (0 if examples.tags else values.min()))
    molecules = replace(examples.take(np.unique(groups, return_index=True)[1]), values=merged)
    return molecules.take(np.flatnonzero(merged.any(axis=1)))


def _space(similar: Floats, rng: np.random.Generator, progress: Progress) -> Space:
    most = min(MOST_CLUSTERS, len(similar) // 10)
    points = clustering.embedding(similar, most, rng, part_of(progress, 0, 0.6))
    clusters = clustering.x_means(points, most, rng, part_of(progress, 0.6, 1))
    return Space(clusters, principal_components(points, 2).scores)
