"""A chosen vocabulary, with all that is needed to fill in the dropped descriptors later."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from olfgui import __version__
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.scale import Scale
from olfgui.model.phrases import counted, listed
from olfgui.model.popd.panel_method import PanelSelection
from olfgui.model.popd.selection import DescriptorSelection, study_scale
from olfgui.model.project.codec import AS_LIST
from olfgui.model.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class PanelPart:
    """What the panel method adds to a vocabulary: with the profiles, it makes a `SignalModel`."""

    reasons: Mapping[str, str]
    constants: Mapping[str, float]
    """Dropped words that had one and the same rating throughout."""
    shrinkage: float
    power: int
    studies: Annotated[Ints, AS_LIST]
    noise: Annotated[Floats, AS_LIST]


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
    scale: Scale
    seed: int
    demo: bool
    about: Mapping[str, str]
    panel: PanelPart | None = None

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
    profiles, groups, panel = table.values, table.groups, None
    if isinstance(selection, PanelSelection):
        model, constants = selection.model, selection.constants
        reasons = {name: f"{why.status}: {why.text}" for name, why in selection.reasons.items()}
        panel = PanelPart(
            reasons, constants, model.shrinkage, model.power, model.studies, model.noise
        )
        profiles, groups = model.values, np.arange(len(model.values))
    return Vocabulary(
        table.ballot,
        {name: r.get(name, 0.0) for name in selection.redundant},
        table.descriptors,
        profiles,
        groups,
        study_scale(dataset),
        selection.seed,
        source.demo,
        {**origin, **(about or {})},
        panel,
    )
