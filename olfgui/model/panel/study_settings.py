"""How a study's results are shown and reported, as the project keeps it for each dataset."""

from dataclasses import dataclass
from typing import Literal

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import TICKED_KINDS
from olfgui.model.panel.differences import PairTest, ProductDifferences, compare_products
from olfgui.model.panel.liking import liking_columns, share_products
from olfgui.model.panel.maps import MapMethod, ProductMap, product_map
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Project
from olfgui.model.project.codec import SettingsKind

Section = Literal["products", "letters", "control", "spider", "map", "liking", "method"]


@dataclass(frozen=True)
class StudySettings:
    test: PairTest = "tukey"
    control: str | None = None
    map_method: MapMethod | None = None
    """None is correspondence analysis for check-all-that-apply, and otherwise covariance."""
    axes: tuple[int, int] = (0, 1)
    biplot: bool = False
    clusters: int | None = None
    """How many. None shows none, and 0 the number that fits best."""
    liking: str | None = None
    liking_dataset: str | None = None
    """The key of the dataset that has this column."""

    def control_in(self, dataset: Dataset) -> str | None:
        """None while the control is excluded."""
        return self.control if self.control in dataset.ratings.samples.levels else None

    def map_method_for(self, dataset: Dataset) -> MapMethod:
        kind, method = dataset.ratings.kind, self.map_method
        if method is None or (method == "correspondence" and kind not in TICKED_KINDS):
            return "correspondence" if kind == "cata" else "covariance"
        return method


@dataclass(frozen=True)
class ClientReportSettings:
    title: str = ""
    """Empty for one made of the dataset's name."""
    logo: str = ""
    """A PNG picture in Base64, so that the project does not depend on its file."""
    left_out: frozenset[Section] = frozenset()


STUDY_SETTINGS = SettingsKind("study results", StudySettings)
CLIENT_REPORT_SETTINGS = SettingsKind("client report", ClientReportSettings)


def liking_choices(project: Project) -> dict[tuple[str, str], str]:
    """Labels for the current dataset's liking columns, then for others' of the same products.

    Each is given by its dataset's key and its own name.
    """
    if (current := project.current) is None:
        return {}
    dataset = project.datasets[current]
    choices = {(current, name): name for name in liking_columns(dataset)}
    for key, other in project.datasets.items():
        if key != current and (names := liking_columns(other)) and share_products(dataset, other):
            choices |= {(key, name): f"{name} ({other.name})" for name in names}
    return choices


def chosen_liking(project: Project) -> tuple[str, str] | None:
    """One of `liking_choices`. Another study's counts only once the user has chosen it.

    Products that merely share their names, such as 1 to 6, must not be taken for the same.
    """
    settings, choices = STUDY_SETTINGS.load(project), liking_choices(project)
    chosen = (each for each in choices if each == (settings.liking_dataset, settings.liking))
    return next(chosen, None) or next((e for e in choices if e[0] == project.current), None)


def study_differences(
    dataset: Dataset, settings: StudySettings, progress: Progress = silent
) -> ProductDifferences:
    return compare_products(dataset.ratings, settings.test, settings.control_in(dataset), progress)


def study_map(dataset: Dataset, settings: StudySettings, progress: Progress = silent) -> ProductMap:
    """With the dataset's reference points. Axes that it does not have give way to the first two."""
    ratings = dataset.ratings
    available = min(len(ratings.samples.levels) - 1, len(ratings.descriptors))
    return product_map(
        ratings,
        progress=progress,
        method=settings.map_method_for(dataset),
        axes=settings.axes if max(settings.axes) < available else (0, 1),
        references=dataset.reference_profiles,
    )
