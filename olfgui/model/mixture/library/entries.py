"""The library's records, read from `resources/materials`."""

import csv
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from olfgui.model.mixture.materials import Material, Part
from olfgui.model.resources import RESOURCES


class MaterialKind(StrEnum):
    MOLECULE = "molecule"
    NATURAL = "natural"
    BASE = "base"
    SOLVENT = "solvent"
    MALODOR = "malodor"


@dataclass(frozen=True)
class Constituent:
    name: str
    """That of a molecule in the library."""
    share: float
    """Of the neat material's mass, from 0 to 1, in a typical lot."""


@dataclass(frozen=True)
class LibraryMaterial:
    """One neat material. All of it is model-labelled. None, "" and () mean not known."""

    name: str
    kind: MaterialKind
    other_names: tuple[str, ...] = ()
    """Trade names, chemical names and abbreviations."""
    cas_numbers: tuple[str, ...] = ()
    """The most usual first. Naturals of one plant may share theirs."""
    fema: int | None = None
    """None does not prove that it has none."""
    smiles: str = ""
    """Of the main isomer."""
    composition: tuple[Constituent, ...] = ()
    """The main and the regulated constituents. What they leave of 1 is not listed."""
    words: tuple[str, ...] = ()
    """The most telling first."""
    strength: float | None = None
    """A gram of it does as much in a formula as this many grams of linalool."""
    hours: float | None = None
    """How long it is smelled on a blotter. 400 stands for that or more."""
    dose: tuple[float, float] | None = None
    """The usual least and greatest share of a concentrate, from 0 to 1. It is no safety limit."""
    density: float | None = None
    """In g/ml, of a liquid."""

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def cas(self) -> str:
        return self.cas_numbers[0] if self.cas_numbers else ""

    @property
    def parts(self) -> tuple[Part, ...]:
        """The composition, with each constituent's CAS number and structure."""
        found = ((materials_by_name()[each.name], each.share) for each in self.composition)
        return tuple(Part(entry.name, share, entry.cas, entry.smiles) for entry, share in found)

    def as_material(self) -> Material:
        """A neat bottle of it. A malodor, which no bottle's name leads to, carries its values."""
        if self.kind is MaterialKind.MALODOR:
            return Material(self.name, strength=self.strength, words=self.words, parts=self.parts)
        return Material(self.name, self.cas)


@cache
def library_materials() -> tuple[LibraryMaterial, ...]:
    """Every entry, malodors included."""
    return tuple(
        _entry(row, kind)
        for kind in MaterialKind
        for row in csv.DictReader(
            (RESOURCES / "materials" / f"{kind}s.csv").read_text("utf-8").splitlines(),
            delimiter="|",
        )
    )


@cache
def materials_by_name() -> dict[str, LibraryMaterial]:
    return {entry.name: entry for entry in library_materials()}


def _entry(row: dict[str, str], kind: MaterialKind) -> LibraryMaterial:
    def items(column: str, separator: str = ";") -> tuple[str, ...]:
        return tuple(filter(None, row.get(column, "").split(separator)))

    def number(column: str) -> float | None:
        return float(row[column]) if row.get(column) else None

    percents = (item.rpartition(" ") for item in items("composition"))
    dose = [float(percent) / 100 for percent in items("dose", "-")]
    return LibraryMaterial(
        row["name"],
        kind,
        items("other names"),
        items("cas"),
        int(row["fema"]) if row.get("fema") else None,
        row.get("smiles", ""),
        tuple(Constituent(name, float(percent) / 100) for name, _, percent in percents),
        items("words", ","),
        0.0 if kind is MaterialKind.SOLVENT else number("strength"),
        number("hours"),
        (dose[0], dose[1]) if dose else None,
        number("density"),
    )
