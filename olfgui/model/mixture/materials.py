"""Materials, the palette that holds them, and the user's table of use limits."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from olfgui.model.data.demo import starter_materials
from olfgui.model.errors import InputError
from olfgui.model.text import name_key

MAX_MATERIALS = 100_000
MAX_NESTING = 50
UNRESTRICTED = 1.0
DILUENT, DILUENT_PRICE = "DPG", 4.0


class Origin(StrEnum):
    """Where a profile or a strength comes from."""

    OWN = "your own"
    WORDS = "from your words"
    MEASURED = "measured"
    LABELLED = "model-labelled"
    PREDICTED = "predicted"
    DOSE_RESPONSE = "dose-response"
    THRESHOLD = "threshold"
    ESTIMATED = "estimated"
    PARTS = "from its parts"
    PARTS_ESTIMATED = "from its parts, partly estimated"
    PARTS_PREDICTED = "from its parts, partly predicted"
    PARTS_UNKNOWN = "from its parts, partly unknown"
    SOLVENT = "solvent"
    ODORLESS = "probably odorless"
    UNKNOWN = "unknown"


def check_range(what: str, value: float | None, most: float = math.inf, zero: bool = True) -> None:
    """Refuse what is negative, not a number, or above `most`, which is 1 for a percentage."""
    if value is None or (math.isfinite(value) and 0 <= value <= most and (zero or value > 0)):
        return
    least = "0 or more" if zero else "more than 0"
    raise InputError(f"{what} must be {least}{', and at most 100%' if most == 1 else ''}.")


@dataclass(frozen=True)
class Part:
    """One constituent of a natural, a food or an accord."""

    name: str
    share: float
    """Of the neat material's mass. What the parts leave of 1 is not identified."""
    cas: str = ""
    smiles: str = ""
    stocked: bool = False
    """The palette's material of this name, at its dilution, as in an accord. Else a substance."""

    def __post_init__(self) -> None:
        check_range(f"The share of {self.name}", self.share, 1)


@dataclass(frozen=True)
class Material:
    """One bottle, natural or accord. None and "" mean unknown. A bad value raises InputError."""

    name: str
    cas: str = ""
    smiles: str = ""
    dilution: float = 1.0
    """The neat material's share of what is in the bottle: 0.1 for a 10% solution."""
    solvent: str = ""
    price: float | None = None
    """Per kilogram of what is in the bottle."""
    stock: float | None = None
    """Grams in the bottle."""
    limit: float | None = None
    """The greatest share of the neat material in the finished product. 1 is no restriction."""
    strength: float | None = None
    """The user's own: a gram of it, neat, smells as strong as this many grams of linalool."""
    profile: tuple[tuple[str, float], ...] = ()
    """The user's own ratings, by descriptor."""
    words: tuple[str, ...] = ()
    """The user's own odor words, the most telling first."""
    parts: tuple[Part, ...] = ()
    presence_only: bool = False
    """The parts' amounts are not known. They count as equally strong."""
    demo: bool = False
    same_as: str = ""
    """The library's name for it, where the user has settled which material it is."""
    details: tuple[tuple[str, str], ...] = ()
    """The user's own columns, such as supplier and family: each a heading and a text."""
    hours: float | None = None
    """The user's own: how long the neat material is smelled on a blotter."""

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InputError("A material needs a name.")
        check_range(f"The dilution of {self.name}", self.dilution, 1, zero=False)
        check_range(f"The price of {self.name}", self.price)
        check_range(f"The stock of {self.name}", self.stock)
        check_range(f"The limit of {self.name}", self.limit, 1)
        check_range(f"The strength of {self.name}", self.strength)
        check_range(f"The hours of {self.name}", self.hours, zero=False)
        if sum(part.share for part in self.parts) > 1 + 1e-6:
            raise InputError(f"The parts of {self.name} add up to more than 100%.")

    @property
    def described(self) -> bool:
        """Whether the user says something of its smell."""
        return bool(self.profile or self.words) or self.strength is not None


@dataclass(frozen=True)
class Palette:
    """Materials with distinct names, of which no accord contains itself."""

    materials: tuple[Material, ...] = ()
    currency: str = ""

    def __post_init__(self) -> None:
        if len(self.materials) > MAX_MATERIALS:
            raise InputError(f"A palette holds at most {MAX_MATERIALS:,} materials.")
        if len(self._rows) < len(self.materials):
            twice = next(name for row, name in enumerate(self.names) if self.row(name) != row)
            raise InputError(f'Two materials are named "{twice}".')
        depths: dict[str, int] = {}
        for material in self.materials:
            if material.parts:
                self._depth(material, (), depths)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name_key(material.name): row for row, material in enumerate(self.materials)}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(material.name for material in self.materials)

    def row(self, name: str) -> int | None:
        return self._rows.get(name_key(name))

    def get(self, name: str) -> Material | None:
        row = self.row(name)
        return None if row is None else self.materials[row]

    def with_materials(self, materials: Iterable[Material]) -> Palette:
        """Each takes the place of the one with its name, or goes at the end."""
        merged = {name_key(material.name): material for material in (*self.materials, *materials)}
        return replace(self, materials=tuple(merged.values()))

    def without(self, names: Iterable[str]) -> Palette:
        gone = set(map(name_key, names))
        remaining = tuple(m for m in self.materials if name_key(m.name) not in gone)
        return replace(self, materials=remaining)

    def _depth(self, material: Material, within: tuple[str, ...], depths: dict[str, int]) -> int:
        if material.name in within:
            circle = " → ".join((*within[within.index(material.name) :], material.name))
            raise InputError(f"An accord cannot contain itself: {circle}.")
        if material.name not in depths and len(within) <= MAX_NESTING:
            inner = filter(None, (self.get(part.name) for part in material.parts if part.stocked))
            depths[material.name] = max(
                (1 + self._depth(part, (*within, material.name), depths) for part in inner),
                default=0,
            )
        if len(within) + depths.get(material.name, 0) > MAX_NESTING:
            raise InputError(f"Accords are nested more than {MAX_NESTING} deep.")
        return depths[material.name]


@dataclass(frozen=True)
class UseLimit:
    """One row of that table. It holds for the sum of all the substances that it names."""

    name: str
    cas: tuple[str, ...]
    most: tuple[float | None, ...]
    """By category, the greatest share of the finished product. 0 is prohibited, None unknown."""
    condition: str = ""
    """Where only some kinds or uses of it are prohibited: which."""
    banned_as_such: bool = False
    """It may not be added, though a natural may bring a trace of it."""
    specification: bool = False
    """The row only says how pure it must be, and so sets no limit where it has no figure."""
    part_of_row: bool = False
    """It is the prohibited kind of a row that allows others."""


@dataclass(frozen=True)
class UseLimits:
    """A table of use limits, such as IFRA's, with a column for each category of product."""

    limits: tuple[UseLimit, ...] = ()
    categories: tuple[str, ...] = ()
    category: str = ""
    """The one in use. Until one is chosen, the strictest of them holds for each substance."""
    name: str = ""
    """That of its file."""
    complete: bool = False
    """The user says that what it has no row for is not limited."""

    @property
    def is_general(self) -> bool:
        """Whether its one column holds for every kind of product."""
        return len(self.categories) == 1 and not _category_number(self.categories[0])

    def columns(self, category: str) -> list[int]:
        """The places of its categories that hold for this one, which may be another table's."""
        if category in self.categories:
            return [self.categories.index(category)]
        wanted, own = _category_number(category), list(map(_category_number, self.categories))
        if not (wanted and any(own)):
            return list(range(len(own)))
        # Category 5 covers 5A to 5D.
        number = wanted.rstrip("ABCD")
        return [
            place
            for place, each in enumerate(own)
            if each in (wanted, number) or each.rstrip("ABCD") == wanted
        ]

    def most(self, limit: UseLimit, category: str | None = None) -> float | None:
        """The limit in this category, or else in the one in use. None is unknown."""
        columns = self.columns(self.category if category is None else category)
        values = [limit.most[place] for place in columns]
        known = min((most for most in values if most is not None), default=None)
        if limit.specification and known is None:
            return UNRESTRICTED
        return None if known == UNRESTRICTED and None in values else known


def _category_number(category: str) -> str:
    found = re.fullmatch(r"(?:CATEGORY )?(\d+[A-D]?)", category.upper())
    return found[1] if found else ""


def starter_palette() -> Palette:
    """The demo's common aroma chemicals and solvents, with illustrative prices per kilogram."""
    return Palette(_starter_materials("material", "solvent"))


def starter_malodors() -> tuple[Material, ...]:
    return _starter_materials("malodor")


def _starter_materials(*roles: str) -> tuple[Material, ...]:
    return tuple(
        Material(
            each.name,
            each.cas,
            each.smiles,
            each.dilution,
            DILUENT if each.dilution < 1 else "",
            each.price and round(DILUENT_PRICE + each.dilution * (each.price - DILUENT_PRICE), 2),
            demo=True,
        )
        for each in starter_materials()
        if each.role in roles
    )
