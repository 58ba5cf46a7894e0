"""The demo's materials, as a palette and as malodors to mask."""

from olfgui.model.data.demo import starter_materials
from olfgui.model.mixture.materials import Material, Palette

DILUENT, DILUENT_PRICE = "DPG", 4.0


def starter_palette() -> Palette:
    return Palette(_materials("material", "solvent"))


def starter_malodors() -> tuple[Material, ...]:
    return _materials("malodor")


def _materials(*roles: str) -> tuple[Material, ...]:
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
