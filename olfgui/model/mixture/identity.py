"""Which substance a name, CAS number or SMILES stands for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from olfgui.model.data import molecules
from olfgui.model.data.molecules import (
    Molecule,
    NameIndex,
    cas_number,
    inchikey,
    name_index,
    parse_smiles,
)
from olfgui.model.data.molecules.structures import chem
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.library import (
    LibraryMaterial,
    MaterialKind,
    find_material,
    library_entry,
)
from olfgui.model.mixture.materials import Material, Part
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.text import chemical_key

_NATURAL = re.compile(
    r"\b(oil|eo|he|abs|absolute|absolue|r[eé]sino[iï]de?|concr[eè]te|extra[ick]t|tincture|huile"
    r"|essence)\b|öl\b",
    re.IGNORECASE,
)
_MIXTURE_CAS = re.compile(r"[89]\d{3}-")
_STEREO = re.compile(r"^((\((\d*[EZRS],? ?)+\)|\([-+±/]+\)|cis|trans|dl|[dlEZ])[- ])+", re.I)
LazyNameIndex = Callable[[], NameIndex]
"""The index of names takes over a second to build, so it is asked for only where it is needed."""


@dataclass(frozen=True)
class SubstanceIdentity:
    name: str
    """Without a dilution that was written in it."""
    cas: str = ""
    smiles: str = ""
    solvent: bool = False
    problem: str = ""
    """Why it has no structure."""
    entry: LibraryMaterial | None = None
    """What the library knows of it."""

    @cached_property
    def key(self) -> str:
        return (
            self.smiles and inchikey(self.smiles)
        ) or f"name:{chemical_key(self.name) or self.name}"

    @property
    def family(self) -> str:
        """One for all stereo forms."""
        return self.key[:14] if self.smiles else self.key

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.cas, chemical_key(self.name))))


def identify(
    name: str, cas: str, smiles: str, index: LazyNameIndex = name_index
) -> SubstanceIdentity:
    """The SMILES goes before the CAS number, and that before the name."""
    return _as_written(name, cas, smiles) or _looked_up(name, cas, smiles, index())


def identify_material(material: Material, index: LazyNameIndex = name_index) -> SubstanceIdentity:
    """As `identify`, for a bottle, which the user may have settled or given parts."""
    if not material.same_as and not material.parts:
        return identify(material.name, material.cas, material.smiles, index)
    name, cas = without_dilution(material.name)[0], cas_number(material.cas)
    entry = library_entry(material)
    if entry and not material.parts:
        return _of_entry(name, cas, entry)
    # A natural's CAS number may lead to its main constituent.
    return SubstanceIdentity(name, cas, entry=entry if entry and not entry.smiles else None)


def _of_entry(name: str, cas: str, entry: LibraryMaterial) -> SubstanceIdentity:
    solvent = entry.kind is MaterialKind.SOLVENT
    return SubstanceIdentity(name, cas or entry.cas, entry.smiles, solvent, entry=entry)


def _of_structure(name: str, cas: str, smiles: str) -> SubstanceIdentity:
    entry = library_entry(Material(name or smiles, cas, smiles))
    solvent = entry is not None and entry.kind is MaterialKind.SOLVENT
    return SubstanceIdentity(name, cas, smiles, solvent, entry=entry)


@lru_cache(maxsize=200_000)
def _as_written(written: str, cas: str, smiles: str) -> SubstanceIdentity | None:
    name, cas = without_dilution(written)[0], cas_number(cas)
    if smiles:
        return _of_structure(name, cas, smiles) if inchikey(smiles) else None
    entry = find_material(written, cas)
    # A number that the library lacks may be another molecule's, which the catalogue can tell.
    if entry and (not cas or cas in entry.cas_numbers or not entry.smiles):
        return _of_entry(name, cas, entry)
    if _NATURAL.search(name):
        # Some catalogues list an oil's CAS number under one of its constituents.
        return SubstanceIdentity(
            name, cas, problem="It is a natural. Give its composition or odor words."
        )
    return None


@lru_cache(maxsize=200_000)
def _looked_up(written: str, cas: str, bad_smiles: str, index: NameIndex) -> SubstanceIdentity:
    name, cas = without_dilution(written)[0], cas_number(cas)
    problem = bad_smiles and index.resolve(bad_smiles, False).problem
    # French and German add or drop a final e, as in vanilline and Indol.
    spellings = [written, name, name[:-1] if name.endswith("e") else f"{name}e"]
    lookups = [index.resolve(text, suggest=False, smiles=False) for text in spellings]
    named = next((lookup.molecule for lookup in lookups if lookup.molecule), None)
    if (entry := find_material(written)) and entry.smiles:
        named = Molecule(name=entry.name, smiles=entry.smiles, cas=entry.cas)
    named = named or _in_any_form(name, index)
    numbered = None
    if cas and not _MIXTURE_CAS.match(cas):
        lookups.insert(0, index.resolve(cas, suggest=False, smiles=False))
        numbered = lookups[0].molecule
        if (listed := find_material(cas)) and listed.smiles:
            numbered = Molecule(name=listed.name, smiles=listed.smiles, cas=cas)
    if (
        named
        and numbered
        and _molecular_formula(named.smiles) != _molecular_formula(numbered.smiles)
    ):
        problem = f"{cas} is the CAS number of {numbered.name}. Correct it, or give the SMILES."
    elif found := numbered or named:
        return _of_structure(name, cas or found.cas, found.smiles)
    return SubstanceIdentity(name, cas, problem=problem or lookups[0].problem)


def _in_any_form(name: str, index: NameIndex) -> Molecule | None:
    """With no stereo prefix. That may lead to another form, so it has none."""
    found = index.resolve(_STEREO.sub("", name), suggest=False, smiles=False).molecule
    return found and replace(
        found, smiles=chem().MolToSmiles(parse_smiles(found.smiles), isomericSmiles=False)
    )


def _molecular_formula(smiles: str) -> str:
    """Trade names and CAS numbers often stand for different isomers of one product."""
    from olfgui.model.data.toolkit import rdMolDescriptors

    return str(rdMolDescriptors.CalcMolFormula(parse_smiles(smiles)))


def material_from_name(name: str) -> Material:
    """A new material. Its name may hold its dilution, as in "Indole 10% in DPG"."""
    _, dilution, solvent = quantities.without_dilution(name)
    return Material(name, dilution=dilution or 1.0, solvent=solvent)


def with_molecule(text: str, material: Material) -> Material:
    """As the library's material or the molecule of this name, CAS number or SMILES."""
    if entry := find_material(text):
        return replace(material, same_as=entry.name, smiles="", cas=material.cas or entry.cas)
    lookup = molecules.name_index().resolve(text)
    if lookup.molecule is None:
        raise InputError(lookup.problem)
    return replace(
        material, smiles=lookup.molecule.smiles, cas=material.cas or lookup.molecule.cas, same_as=""
    )


def with_smiles(material: Material, text: str) -> Material:
    if text:
        molecules.parse_smiles(text)
    return replace(material, smiles=text, same_as="" if text else material.same_as)


def with_cas[Substance: (Material, Part)](substance: Substance, text: str) -> Substance:
    if text and not molecules.is_valid_cas(text):
        raise InputError(f'"{text}" is no CAS number, or it has a typing error.')
    cas = molecules.cas_number(text)
    # The structure goes before the number, so one that contradicts it must not stay.
    found = molecules.name_index().resolve(cas, suggest=False).molecule if cas else None
    if found and substance.smiles:
        same = molecules.skeleton_key(found.smiles) == molecules.skeleton_key(substance.smiles)
        substance = substance if same else replace(substance, smiles=found.smiles)
    return replace(substance, cas=cas)
