"""The bench model for one palette: what each material is, how it smells, and what it holds."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from olfgui.model.data.molecules import name_index
from olfgui.model.mixture.contents import LimitRules, SubstanceContents, SubstanceInventory
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.identity import identify, identify_material
from olfgui.model.mixture.library import LibraryMaterial, find_malodor
from olfgui.model.mixture.limit_tables import NO_TABLES, LimitTables
from olfgui.model.mixture.materials import DILUENT, Material, Origin, Palette, UseLimits
from olfgui.model.mixture.odors import (
    MaterialOdors,
    Odorants,
    OdorNotes,
    overall_strength,
    single_material_smells,
)
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints


def bench_with(
    bench: BenchModel, material: Material, progress: Progress = silent
) -> tuple[BenchModel, int]:
    """A bench with the material, and its row there. A bare name is a bottle's or a malodor's."""
    row = bench.palette.row(material.name)
    if row is not None and material in (bench.palette.materials[row], Material(material.name)):
        return bench, row
    if material == Material(material.name) and (malodor := find_malodor(material.name)):
        material = replace(malodor.as_material(), name=material.name)
    nested = any(part.stocked for part in material.parts)
    needed = tuple(m for m in bench.palette.materials if nested or (m.described and not m.parts))
    palette = Palette(needed).with_materials([material])
    return work_out(palette, bench.model, progress=progress), palette.row(material.name) or 0


@dataclass(frozen=True, eq=False)
class BenchModel:
    """What `work_out` knows of a palette. The arrays have a row for each material."""

    palette: Palette
    model: OdorModel
    limits: LimitTables
    profiles: Floats
    """NaN for a solvent, and for a material of unknown smell."""
    strengths: Floats
    """How strong the bottle smells, with neat linalool as 1. 0 where `profiles` is NaN."""
    profile_origins: tuple[Origin, ...]
    strength_origins: tuple[Origin, ...]
    smiles: tuple[str, ...]
    """As given, or as found by CAS number or name. "" where there is none."""
    keys: tuple[str, ...]
    """The same for all bottles of one substance or natural."""
    problems: tuple[str, ...]
    """Why the smell is unknown, or ""."""
    entries: tuple[LibraryMaterial | None, ...]
    """What the library knows of it."""
    notes: OdorNotes
    contents: SubstanceContents
    rules: LimitRules
    allergens: LimitRules

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.model.descriptors

    @cached_property
    def words(self) -> tuple[tuple[str, ...], ...]:
        """Each material's odor words, the most telling first: the user's, or else the library's."""
        rows = zip(self.palette.materials, self.entries, strict=True)
        return tuple(each.words or (entry.words if entry else ()) for each, entry in rows)

    @cached_property
    def unknown_words(self) -> tuple[tuple[str, ...], ...]:
        """The user's words for each material that the odor data have nothing near to."""
        return tuple(
            tuple(word for word in material.words if not self.model.knows_word(word))
            for material in self.palette.materials
        )

    def is_solvent(self, name: str) -> bool:
        row = self.palette.row(name)
        # A design fills up with this one where the palette has no solvent.
        return name == DILUENT if row is None else self.profile_origins[row] is Origin.SOLVENT

    def material_count(self, formula: Formula) -> int:
        """The number of its materials, solvents apart."""
        return sum(not self.is_solvent(name) for name, part in formula.fractions().items() if part)

    def amounts(self, formula: Formula) -> tuple[Ints, Floats]:
        """The palette's rows that are in the formula, and each one's share of the mass."""
        found = ((self.palette.row(name), share) for name, share in formula.fractions().items())
        known = {row: share for row, share in found if row is not None and share > 0}
        return np.array(list(known), dtype=np.intp), np.array(list(known.values()))

    def profile_and_strength(self, rows: Ints, amounts: Floats) -> tuple[Floats, float]:
        """The profile and the strength of these materials in these shares of the mass."""
        _, notes, weights = self.notes.weights(rows, amounts)
        if not weights.any():
            return np.full(len(self.descriptors), np.nan), 0.0
        strength = overall_strength(self.notes.held(rows, amounts)[2].sum(keepdims=True))
        return weights @ self.notes.profiles[notes] / weights.sum(), float(strength[0])

    def weight(self, formula: Formula) -> float:
        """What the formula counts for in a profile beside other smells, as `weights` has it."""
        return float(self.notes.weights(*self.amounts(formula))[2].sum())

    def odorants(self, formula: Formula) -> Odorants:
        """The notes in the formula, as the learned models take them."""
        return self.notes.odorants(*self.amounts(formula))

    @cached_property
    def weights(self) -> Floats:
        """The fast form: a share x of a material counts for weight · x^EXPONENT in a profile.

        It is exact while materials share no substance and stay well above their thresholds.
        """
        return np.asarray(self.notes.material_weights().sum(axis=1))

    def equal_intensity_profile(self, rows: Ints) -> Floats:
        """The profile if each substance in these materials smelled equally strong."""
        notes = np.unique(self.notes.weights(rows, np.ones(len(rows)))[1])
        if not len(notes):
            return np.full(len(self.descriptors), np.nan)
        return np.asarray(self.notes.profiles[notes].mean(axis=0))

    def profile(self, formula: Formula) -> Floats:
        """All NaN if nothing in the formula has a known smell."""
        return self.profile_and_strength(*self.amounts(formula))[0]

    def shares(self, rows: Ints, amounts: Floats) -> Floats:
        """Each material's part of the smell. A substance's part goes to those that bring it."""
        owners, _, weights = self.notes.weights(rows, amounts)
        return np.bincount(owners, weights, len(rows)) / (weights.sum() or 1)


def work_out(
    palette: Palette,
    model: OdorModel,
    limits: UseLimits | LimitTables = NO_TABLES,
    progress: Progress = silent,
) -> BenchModel:
    """Identify the palette's materials, and find their profiles, strengths and use limits.

    What `model` has looked up or predicted before is not worked out again.
    """
    progress(0, "Looking up the materials")
    index, identities, structures = cache(name_index), [], []
    for row, material in enumerate(palette.materials):
        progress(0.2 * row / len(palette.materials), "Looking up the materials")
        identity = identify_material(material, index)
        identities.append(identity)
        parts = (identify(p.name, p.cas, p.smiles, index) for p in material.parts if not p.stocked)
        structures += [each.smiles for each in (identity, *parts) if not each.solvent]
    model.predict_structures(structures, part_of(progress, 0.2, 0.7))
    odors = MaterialOdors(palette, identities, model, index)
    bottle_odors = []
    for row in range(len(identities)):
        progress(0.7 + 0.3 * row / len(identities), "Working out the strengths")
        bottle_odors.append(odors.bottle(row))
    notes = odors.notes([odor.loads for odor in bottle_odors])
    problems = (
        (identity.problem or f"{model.name} has no profile for it. Give it odor words.")
        if odor.profile is Origin.UNKNOWN
        else ""
        for odor, identity in zip(bottle_odors, identities, strict=True)
    )
    if isinstance(limits, UseLimits):
        limits = LimitTables((limits,))
    inventory = SubstanceInventory(palette, identities, index, limits)
    return BenchModel(
        palette,
        model,
        limits,
        *single_material_smells(notes),
        tuple(odor.profile for odor in bottle_odors),
        tuple(odor.strength for odor in bottle_odors),
        tuple(identity.smiles for identity in identities),
        tuple(identity.key for identity in identities),
        tuple(problems),
        tuple(identity.entry for identity in identities),
        notes,
        inventory.contents(),
        inventory.rules(),
        inventory.allergens(),
    )
