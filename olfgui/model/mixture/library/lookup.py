"""Which entry of the library a bottle's name and CAS number stand for."""

import difflib
from functools import cache, lru_cache

from olfgui.model.data.cas import cas_number
from olfgui.model.mixture.library.entries import LibraryMaterial, MaterialKind, library_materials
from olfgui.model.mixture.materials import Material
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.text import chemical_key


@cache
def _index(malodors: bool) -> dict[str, LibraryMaterial]:
    return {
        chemical_key(name): entry
        for entry in library_materials()
        if (entry.kind is MaterialKind.MALODOR) == malodors
        for name in (entry.name, *entry.other_names, *entry.cas_numbers)
    }


@lru_cache(maxsize=200_000)
def find_material(name: str, cas: str = "") -> LibraryMaterial | None:
    """The entry for a name as written on a bottle, or None. It is never a malodor."""
    index = _index(False)
    return index.get(chemical_key(without_dilution(name)[0])) or index.get(
        chemical_key(cas_number(cas))
    )


def find_malodor(name: str) -> LibraryMaterial | None:
    """The malodor of this everyday name, such as "sweat" or "cooked broccoli"."""
    return _index(True).get(chemical_key(name))


def library_entry(material: Material) -> LibraryMaterial | None:
    """The entry for a bottle of the palette."""
    return find_material(material.name, material.cas)


def suggest_materials(name: str, count: int = 5) -> tuple[LibraryMaterial, ...]:
    """Entries that an unknown name may mean, the likeliest first."""
    index = _index(False)
    keys = difflib.get_close_matches(chemical_key(name), index, count)
    return tuple(dict.fromkeys(index[key] for key in keys))
