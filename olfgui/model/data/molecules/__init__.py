"""Molecules: their structures, their names, and files that list them. RDKit loads on first use."""

from olfgui.model.data.cas import cas_number, cas_of_date, is_valid_cas
from olfgui.model.data.molecules.lists import MoleculeRow, read_molecules
from olfgui.model.data.molecules.names import MoleculeLookup, NameIndex, name_index, with_structures
from olfgui.model.data.molecules.processes import molecule_cache
from olfgui.model.data.molecules.structures import (
    Molecule,
    first_block,
    inchikey,
    parse_smiles,
    skeleton_key,
)
from olfgui.model.text import chemical_key as name_key

__all__ = [
    "Molecule",
    "MoleculeLookup",
    "MoleculeRow",
    "NameIndex",
    "cas_number",
    "cas_of_date",
    "first_block",
    "inchikey",
    "is_valid_cas",
    "molecule_cache",
    "name_index",
    "name_key",
    "parse_smiles",
    "read_molecules",
    "skeleton_key",
    "with_structures",
]
