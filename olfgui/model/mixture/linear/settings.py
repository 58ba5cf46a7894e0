"""What the user asks of the linear model. This module is light enough for the window's thread."""

import tomllib
from dataclasses import dataclass
from functools import cache

from olfgui.model.mixture.materials import Material, Part
from olfgui.model.resources import RESOURCES

PROBLEMS = {
    "cancel": "Cancel odors (equation 2)",
    "whites": "Cancel to any white (3)",
    "compounds": "Hide a food with compounds (6)",
    "ingredients": "Hide a food with ingredients (7)",
    "filter": "Filter to a target (8)",
    "adapt": "Follow a changing odor (9)",
    "track": "Play a smell track",
}
WITH_COSTS = ("compounds", "ingredients", "filter")
IN_TIME = ("adapt", "track")
PALETTE, FOODS, SAMPLES = ":palette", ":foods", ":samples"
DICTIONARIES = {PALETTE: "The palette", FOODS: "The foods", SAMPLES: "The profiles' own samples"}
"""Any other dictionary is a dataset's key."""
MOST_ODORS = 12

Odor = tuple[str, str]
"""Where it is from ("example", "food", "sample" or "material"), and its name."""
BROCCOLI: Odor = ("example", "Cooked broccoli (example)")


@dataclass(frozen=True)
class Settings:
    problem: str = "cancel"
    dictionary: str = PALETTE
    odors: tuple[Odor, ...] = (BROCCOLI,)
    target: Odor | None = None
    sparsity: float = 60
    """0 to 100: from a thousandth of the μ that leaves no material, to nearly that μ."""
    mu: float = 0.0
    """If above 0, it takes the place of `sparsity`."""
    by_cost: bool = False
    lingering: float = 60
    """The percentage of the air's smell that is still there a moment later."""
    moments: int = 10
    """From one odor or key frame to the next."""
    updates: int = 20
    """Of equation 9, at each moment."""

    @property
    def source(self) -> str:
        return FOODS if self.problem == "ingredients" else self.dictionary

    @property
    def uses_costs(self) -> bool:
        return self.by_cost and self.problem in WITH_COSTS


@cache
def cooked_broccoli() -> Material:
    text = (RESOURCES / "cooked_broccoli.toml").read_text("utf-8")
    compounds = tomllib.loads(text)["compounds"]
    total = sum(amount for _, amount, _ in compounds)
    parts = (Part(name, amount / total, smiles=smiles) for name, amount, smiles in compounds)
    return Material(BROCCOLI[1], parts=tuple(parts))
