"""Molecules: their structures, their names, and files that list them. RDKit loads on first use."""

from olfgui.model.data.cas import cas_number, cas_of_date, is_valid_cas
from olfgui.model.data.molecules.known import name_index, with_structures
from olfgui.model.data.molecules.lists import read_molecules
from olfgui.model.data.molecules.names import Lookup, NameIndex, name_key
from olfgui.model.data.molecules.rows import Row
from olfgui.model.data.molecules.structures import (
    Molecule,
    first_block,
    inchikey,
    parse_smiles,
    skeleton_key,
)

__all__ = [
    "Lookup",
    "Molecule",
    "NameIndex",
    "Row",
    "cas_number",
    "cas_of_date",
    "first_block",
    "inchikey",
    "is_valid_cas",
    "name_index",
    "name_key",
    "parse_smiles",
    "read_molecules",
    "skeleton_key",
    "with_structures",
]
