"""A formula: grams of named materials, its saved versions, and edits of its amounts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.materials import Material, Part, check_range
from olfgui.model.mixture.quantities import percent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key


@dataclass(frozen=True)
class Line:
    """An amount of one material in a formula."""

    material: str
    """A name in the palette. One that is not there is weighed, with unknown smell and price."""
    grams: float
    """What goes on the balance."""
    dilution: float = 1.0
    """A solution made up for this formula: the share in it of the material as it is stocked."""
    locked: bool = False
    """A design that starts from this formula keeps the line's percentage."""

    def __post_init__(self) -> None:
        check_range(f"The amount of {self.material}", self.grams)
        check_range(f"The dilution of {self.material}", self.dilution, 1, zero=False)


@dataclass(frozen=True)
class Formula:
    """Lines to weigh out, in grams."""

    name: str = "Formula"
    lines: tuple[Line, ...] = ()
    product_share: float = 1.0
    """The formula's share of the finished product, on which use limits are set."""
    note: str = ""
    max_cost: float | None = None
    """Per kilogram, as it was designed for. Rounding stays within it."""

    def __post_init__(self) -> None:
        check_range("The share of the finished product", self.product_share, 1, zero=False)

    @property
    def grams(self) -> float:
        return math.fsum(line.grams for line in self.lines)

    def scaled(self, batch: float) -> Formula:
        """The same proportions in a batch of this many grams."""
        check_range("The batch", batch, zero=False)
        factor = batch / (self.grams or 1)
        lines = tuple(replace(line, grams=line.grams * factor) for line in self.lines)
        return replace(self, lines=lines)

    def with_grams(self, row: int, grams: float) -> Formula:
        line = replace(self.lines[row], grams=grams)
        return replace(self, lines=(*self.lines[:row], line, *self.lines[row + 1 :]))

    def fractions(self) -> dict[str, float]:
        """Each material's share of the mass, as it is stocked. Its lines are added up."""
        total, spellings = self.grams or 1, dict[str, str]()
        fractions: dict[str, float] = {}
        for line in self.lines:
            name = spellings.setdefault(name_key(line.material), line.material)
            fractions[name] = fractions.get(name, 0) + line.grams * line.dilution / total
        return fractions

    def as_accord(self, name: str | None = None) -> Material:
        """A material for the palette, made of this formula's materials."""
        if not self.grams:
            raise InputError(f"{self.name} is empty, so it cannot be an accord.")
        fractions = self.fractions()
        dilution = min(math.fsum(fractions.values()), 1)
        parts = tuple(
            Part(part, min(share / dilution, 1), stocked=True) for part, share in fractions.items()
        )
        return Material(name or self.name, dilution=round(dilution, 12), parts=parts)


@dataclass(frozen=True)
class FormulaVersions:
    """The formula being edited, and the versions saved of it, oldest first."""

    current: Formula = Formula()
    saved: tuple[Formula, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{saved.name} v{number}" for number, saved in enumerate(self.saved, 1))

    def with_version(self, note: str = "") -> FormulaVersions:
        """Save the current formula as the next version."""
        version = replace(self.current, note=note or self.current.note)
        return replace(self, saved=(*self.saved, version))


def with_shares(formula: Formula, shares: Mapping[int, float], batch: float) -> Formula:
    """By line. The other lines keep their grams, and so set the batch if they have any."""
    others = sum(line.grams for row, line in enumerate(formula.lines) if row not in shares)
    if others and sum(shares.values()) >= 1:
        raise InputError("That leaves no share for the other lines.")
    if others:
        batch = others / (1 - sum(shares.values()))
    for row, share in shares.items():
        formula = formula.with_grams(row, share * batch)
    return formula


def with_dilution(line: Line, wanted: float, stocked: float) -> Line:
    """The same neat amount, from a solution with the `wanted` share of neat material."""
    dilution = round(wanted / stocked, 12)
    if dilution > 1:
        raise InputError(f"the palette has it at {percent(stocked)}, so it cannot be stronger.")
    return replace(line, grams=line.grams * line.dilution / dilution, dilution=dilution)


def changed_count(first: Floats, second: Floats) -> int:
    """Of two formulas' shares. Those that moved only because another did are not counted."""
    both = (first > 0) & (second > 0)
    ratios = second[both] / first[both]
    in_step = np.isclose(ratios, ratios[:, None], rtol=1e-6).sum(axis=1).max(initial=0)
    return int(((first > 0) | (second > 0)).sum() - in_step)
