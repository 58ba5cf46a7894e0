"""What the designer is set to. It is kept in the project."""

from dataclasses import dataclass

from olfgui.model.project import Project
from olfgui.model.project.settings import stored_settings, with_settings

KIND = "mixture settings"
BENCH, LINEAR = "bench", "linear"
SAMPLE, FORMULA, MATERIAL, FOOD, MOLECULE, BY_HAND, NEUTRAL = (
    "sample", "formula", "material", "food", "molecule", "by hand", "neutral",
)  # fmt: skip

Pick = tuple[str, str]
"""A smell: one of the kinds above or the key of a dataset, and a name."""


@dataclass(frozen=True)
class Settings:
    """Shares are from 0 to 1."""

    mixture_model: str = BENCH
    odor_data: str = ""
    """The key of the dataset that profiles come from, or "" for the best public data at hand."""
    formula: str = ""
    """The key of the formula that is open."""
    step: float = 0.01

    goal: str = "match"
    target: Pick = (SAMPLE, "")
    by_hand: tuple[tuple[str, float], ...] = ()
    malodors: tuple[Pick, ...] = ()
    toward: Pick = (NEUTRAL, "")
    mask_cover: float = 0.75
    food: Pick = (FOOD, "")
    within: Pick = (FOOD, "")
    food_share: float = 0.3
    hide_cover: float = 0.5
    words: tuple[tuple[str, float], ...] = ()
    saturation: float = 1.0
    replaced: str = ""
    saving: float = 0.25
    shorter: int = 5

    most_materials: int = 8
    most_cost: float = 0.0
    """Per kilogram. 0 is no limit."""
    bounds: tuple[tuple[str, float, float], ...] = ()
    """Materials, each with its least and greatest share."""
    within_stock: bool = True
    batch: float = 100.0
    product_share: float = 1.0
    """With `batch`, for a new formula."""

    @staticmethod
    def of(project: Project) -> Settings:
        return stored_settings(Settings, project, KIND, "0")

    def stored_in(self, project: Project) -> Project:
        return with_settings(project, KIND, self, "0")
