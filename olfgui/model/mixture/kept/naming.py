"""Saying which substance a material is."""

from dataclasses import replace

from olfgui.model.data import molecules
from olfgui.model.errors import InputError
from olfgui.model.mixture import Material, Part, quantities


def named(name: str) -> Material:
    """A new material. Its name may hold its dilution, as in "Indole 10% in DPG"."""
    _, dilution, solvent = quantities.without_dilution(name)
    return Material(name, dilution=dilution or 1.0, solvent=solvent)


def settled(text: str, material: Material) -> Material:
    """As the molecule of this name, CAS number or SMILES."""
    lookup = molecules.name_index().resolve(text)
    if lookup.molecule is None:
        raise InputError(lookup.problem)
    return replace(material, smiles=lookup.molecule.smiles, cas=material.cas or lookup.molecule.cas)


def with_smiles(material: Material, text: str) -> Material:
    if text:
        molecules.parse_smiles(text)
    return replace(material, smiles=text)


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
