"""What the tab keeps in the project, for each dataset."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace

from olfgui.model.data.dataset import Dataset
from olfgui.model.network import Merges, NetworkSettings, WeightKind
from olfgui.model.project import Project, Record

SETTINGS_KIND, PLACES_KIND = "network settings", "network places"

Places = dict[str, list[float]]
"""Where the user dragged words to."""


@dataclass(frozen=True)
class Settings:
    others: tuple[str, ...] = ()
    """The keys of the datasets that are merged in."""
    clean: bool = True
    merges: Merges = field(default_factory=Merges)
    cut: float | None = None
    weight_kind: WeightKind = "count"
    resolution: float = 1.0
    splits: tuple[str, ...] = ()
    """The leading word of each community that was split, in order."""
    seed: int = 0
    backbone_only: bool = True
    least_weight: float = 0.0
    vocabulary: str = ""
    window: int | None = None
    """For the comparison with language."""

    @staticmethod
    def of(project: Project) -> Settings:
        stored = project.records.get((SETTINGS_KIND, project.current or ""), Record()).fields
        read = Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored})
        merges = Merges.from_fields(stored.get("merges", {}))
        return replace(read, others=tuple(read.others), splits=tuple(read.splits), merges=merges)

    def stored_in(self, project: Project) -> Project:
        assert project.current is not None
        record = Record(asdict(self) | {"merges": self.merges.to_fields()})
        return project.with_record(SETTINGS_KIND, project.current, record)

    def datasets(self, project: Project) -> tuple[Dataset, ...]:
        keys = [project.current or "", *self.others]
        return tuple(project.datasets[key] for key in keys if key in project.datasets)

    @property
    def for_words(self) -> NetworkSettings:
        return NetworkSettings(self.clean, self.merges, self.cut)


Edit = Callable[[Settings], Settings]
"""Controls send these, as the settings that they last saw may be a step behind the project's."""


def places_in(project: Project, layout_name: str) -> Places:
    """Each layout has its own: in another, a word's place would lie in some other community."""
    name = f"{project.current}/{layout_name}"
    return dict(project.records.get((PLACES_KIND, name), Record()).fields)


def with_places(project: Project, layout_name: str, places: Places) -> Project:
    name = f"{project.current}/{layout_name}"
    if not places:
        return project.without_record(PLACES_KIND, name)
    return project.with_record(PLACES_KIND, name, Record(places))
