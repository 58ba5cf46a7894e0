"""A simulated panel and starter materials, so that every tab works at first start.

No accuracy claim rests on them.
"""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.resources import RESOURCES

# The words of a family share its strength in a product, each more loosely than the one before.
FAMILIES = (
    ("citrus", "lemon", "orange", "grapefruit"),
    ("fruity", "apple", "pear", "peach", "berry"),
    ("floral", "perfumed", "rose", "jasmine", "violet"),
    ("green", "grassy", "leafy", "cucumber"),
    ("woody", "cedar", "resinous", "pine"),
    ("sweet", "vanilla", "caramel", "honey"),
    ("spicy", "clove", "cinnamon", "pepper"),
    ("smoky", "burnt", "tarry"),
    ("earthy", "musty", "mushroom"),
    ("minty", "cooling"),
    ("soapy",),
    ("metallic",),
)
PRODUCTS, ASSESSORS, REPLICATES = 72, 8, 2
TOP_OF_SCALE = 10


def demo_panel(seed: int = 0) -> Dataset:
    """The last assessor has "green" and "grassy" upside down, for the panel check to find."""
    rng = np.random.default_rng(seed)
    words = tuple(word for family in FAMILIES for word in family)
    strengths = rng.gamma(0.7, 1.6, (PRODUCTS, len(FAMILIES)))
    # Neighboring families blend, as citrus does with fruit.
    strengths[:, 1:10] += 0.25 * strengths[:, :9]
    true = np.column_stack(
        [
            strengths[:, index]
            * rng.uniform(0.6, 1.1)
            * rng.lognormal(0, 0.1 + 0.17 * place, PRODUCTS)
            for index, family in enumerate(FAMILIES)
            for place in range(len(family))
        ]
    )
    true = (true - 0.4).clip(0, TOP_OF_SCALE)
    product, assessor, replicate = np.indices((PRODUCTS, ASSESSORS, REPLICATES)).reshape(3, -1)
    perceived = true[product] * rng.uniform(0.8, 1.2, (ASSESSORS, len(words)))[assessor]
    confused = np.ix_(assessor == ASSESSORS - 1, [words.index("green"), words.index("grassy")])
    perceived[confused] = 3 - perceived[confused]
    given = perceived + rng.normal(0, 0.55, perceived.shape) * np.sqrt(perceived.clip(0))
    ratings = Ratings(
        "ratings",
        Factor(tuple(f"Accord {number:02}" for number in range(1, PRODUCTS + 1)), product),
        words,
        given.clip(0, TOP_OF_SCALE).round(1),
        Factor(tuple(f"P{number}" for number in range(1, ASSESSORS + 1)), assessor),
        Factor(tuple(str(number) for number in range(1, REPLICATES + 1)), replicate),
    )
    return Dataset("Demo panel", Source(f"simulated from seed {seed}", demo=True), ratings)


@dataclass(frozen=True)
class StarterMaterial:
    name: str
    cas: str
    smiles: str
    dilution: float
    """The share of the neat substance in a usual stock solution, from 0 to 1."""
    price: float | None
    """Illustrative, per kilogram of the neat substance."""
    role: str
    """One of "material", "solvent" and "malodor", which is to be masked, not used."""
    words: tuple[str, ...]
    """Model-labelled. A solvent has none."""


@cache
def starter_materials() -> tuple[StarterMaterial, ...]:
    listing = (RESOURCES / "starter_palette.csv").read_text("utf-8")
    return tuple(
        StarterMaterial(
            row["name"],
            row["cas"],
            row["smiles"],
            float(row["dilution %"]) / 100,
            float(row["price per kg"]) if row["price per kg"] else None,
            row["role"],
            tuple(filter(None, row["words"].split(";"))),
        )
        for row in csv.DictReader(listing.splitlines())
    )


def demo_materials() -> Dataset:
    """The odor words of the starter materials and malodors, with their structures."""
    described = [material for material in starter_materials() if material.words]
    words = tuple(sorted({word for material in described for word in material.words}))
    tags = Ratings(
        "tags",
        Factor(tuple(material.name for material in described), np.arange(len(described))),
        words,
        np.array([[word in material.words for word in words] for material in described], float),
        smiles=tuple(material.smiles for material in described),
    )
    credit = "Model-labelled odor words, not ratings by people"
    return Dataset("Starter materials", Source("starter palette", credit=credit, demo=True), tags)
