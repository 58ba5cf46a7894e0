"""What the Odor network tab keeps in the project, for each dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from olfgui.model.data.dataset import Dataset
from olfgui.model.network.cleaning import WordMerges
from olfgui.model.network.graph import WeightKind
from olfgui.model.network.tags import TagOptions
from olfgui.model.project import Project
from olfgui.model.project.codec import Converted, RecordKind, SettingsKind, StoredAs

type MovedWords = Mapping[str, tuple[float, float]]
"""Where the user dragged words to, in the units of the layout."""

_AS_MAPPING = Converted(
    dict[str, str | None],
    lambda merges: dict(merges.pairs),
    lambda stored: WordMerges(tuple(sorted((raw, word or "") for raw, word in stored.items()))),
)


@dataclass(frozen=True)
class NetworkSettings:
    merged_datasets: Annotated[tuple[str, ...], StoredAs("others")] = ()
    """The keys of the project's other datasets whose words are added."""
    clean: bool = True
    merges: Annotated[WordMerges, _AS_MAPPING] = field(default_factory=WordMerges)
    cut: float | None = None
    weight_kind: WeightKind = "count"
    resolution: float = 1.0
    splits: tuple[str, ...] = ()
    """The leading word of each community that was split, in order."""
    seed: int = 0
    backbone_only: bool = True
    min_weight: Annotated[float, StoredAs("least_weight")] = 0.0
    vocabulary: str = ""
    """The name of the POPD vocabulary whose words are marked."""
    window: int | None = None
    """For the comparison with language."""

    @property
    def tag_options(self) -> TagOptions:
        return TagOptions(self.clean, self.merges, self.cut)

    def datasets(self, project: Project) -> tuple[Dataset, ...]:
        """The current dataset, and those merged with it that the project still has."""
        keys = [project.current or "", *self.merged_datasets]
        return tuple(project.datasets[key] for key in keys if key in project.datasets)


SETTINGS = SettingsKind("network settings", NetworkSettings)
_MOVED_WORDS = RecordKind("network places", dict[str, tuple[float, float]])


def load_moved_words(project: Project, layout_key: str) -> MovedWords:
    """Each layout has its own: in another, a word's place would lie in some other community."""
    return _MOVED_WORDS.load(project, f"{project.current}/{layout_key}") or {}


def with_moved_words(project: Project, layout_key: str, moved: MovedWords) -> Project:
    name = f"{project.current}/{layout_key}"
    if not moved:
        return _MOVED_WORDS.without(project, name)
    return _MOVED_WORDS.with_value(project, name, dict(moved))
