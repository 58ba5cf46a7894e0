"""The materials that perfumers and flavorists stock, and their names as written on bottles.

    find_material("Ionone Beta (IFF) 10% in DPG").words     # ("violet", "woody", ...)

Every value is model-labelled. It yields to the user's own, and to sound public data.
"""

from olfgui.model.mixture.library.entries import (
    Constituent,
    LibraryMaterial,
    MaterialKind,
    library_materials,
)
from olfgui.model.mixture.library.lookup import (
    find_malodor,
    find_material,
    find_structure,
    library_entry,
    suggest_materials,
)

__all__ = [
    "Constituent",
    "LibraryMaterial",
    "MaterialKind",
    "find_malodor",
    "find_material",
    "find_structure",
    "library_entry",
    "library_materials",
    "suggest_materials",
]
