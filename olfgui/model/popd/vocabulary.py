"""A chosen vocabulary, with all that is needed to fill in the dropped descriptors later."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from olfgui import __version__
from olfgui.model.data.dataset import Dataset
from olfgui.model.phrases import counted, listed
from olfgui.model.popd.selection import DescriptorSelection
from olfgui.model.stats.arrays import Floats, Ints

USUAL_TOPS = (1, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 100, 150, 1000)


@dataclass(frozen=True)
class RatingScale:
    low: float
    high: float

    def covering(self, values: Floats) -> RatingScale:
        """This scale, or the next usual one if `values` show it to be too short."""
        return rating_scale(np.array([self.low, self.high, np.nanmin(values), np.nanmax(values)]))


def rating_scale(values: Floats) -> RatingScale:
    """The shortest usual scale that holds all the ratings."""
    lowest, highest = float(np.nanmin(values)), float(np.nanmax(values))
    reach = max(highest, -lowest)
    top = float(next((top for top in USUAL_TOPS if top >= reach), reach))
    if lowest < 0:
        return RatingScale(-top, top)
    return RatingScale(1.0 if lowest >= 1 and 1 < top <= 10 else 0.0, top)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The model is stored as its data and seed. No sample or assessor is named in it."""

    ballot: tuple[str, ...]
    """All descriptors, in their order."""
    r: Mapping[str, float]
    """The dropped descriptors, and how well each was predicted."""
    descriptors: tuple[str, ...]
    """The columns of `profiles`."""
    profiles: Floats
    groups: Ints
    scale: RatingScale
    seed: int
    demo: bool
    about: Mapping[str, str]

    @property
    def redundant(self) -> tuple[str, ...]:
        return tuple(name for name in self.ballot if name in self.r)

    @property
    def primary(self) -> tuple[str, ...]:
        return tuple(name for name in self.ballot if name not in self.r)


def vocabulary_of(
    dataset: Dataset, selection: DescriptorSelection, about: Mapping[str, str] | None = None
) -> Vocabulary:
    """The vocabulary that `selection` makes of `dataset`. `about` adds facts on its origin."""
    table, source = selection.table, dataset.source
    r = dict(zip(table.descriptors, selection.r.tolist(), strict=True))
    origin = {"Data": dataset.name, "SHA-256": source.sha256, "Program": f"olfgui {__version__}"}
    if excluded := Counter(axis for axis, _ in dataset.edits.excluded):
        origin["Excluded"] = listed([counted(excluded[axis], axis) for axis in sorted(excluded)])
    return Vocabulary(
        table.ballot,
        {name: r[name] for name in selection.redundant},
        table.descriptors,
        table.values,
        table.groups,
        rating_scale(dataset.ratings.values),
        selection.seed,
        source.demo,
        {**origin, **(about or {})},
    )
