"""The palette and a material's parts as tables, and what typing in them does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from olfgui.gui.panels.mixture.formula_table import tick_cells
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, Material, Origin, Palette, Part, quantities
from olfgui.model.mixture.identity import identify, with_cas, with_molecule, with_smiles
from olfgui.model.mixture.storage import SavedPalette
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.materials import detail_columns, odor_words, suggestions
from olfgui.report.table import Column, Table

USE, NAME, CAS, SMILES, SHARE = "Use", "Material", "CAS", "SMILES", "%"
DILUTION, SOLVENT, WORDS = "Dil. %", "Solvent", "Your odor words"
PROFILE, PENDING = "Profile", "…"
MEANING, ACCEPT = "It is", "Accept"
NUMBERS = {
    "Price/kg": ("price", quantities.price, 1, "Per kilogram of what is in the bottle"),
    "Stock g": ("stock", quantities.grams, 1, "What the bottle holds. Blank is unknown."),
    "Limit %": ("limit", quantities.share, 100, "Of the finished product. Blank is unknown."),
    "Your strength": ("strength", quantities.strength, 1, "Neat, with linalool as 1. Optional."),
    "Your hours": ("hours", quantities.hours, 1, "How long it lasts on a blotter. Optional."),
}
EDITABLE = (NAME, MEANING, CAS, DILUTION, *NUMBERS, SOLVENT, WORDS, SMILES)
_SURE = (Origin.OWN, Origin.MEASURED, Origin.DOSE_RESPONSE, Origin.THRESHOLD, Origin.PARTS)
SWATCHES = {origin.value: colors.GREEN if origin in _SURE else colors.SKY for origin in Origin}
SWATCHES |= {Origin.UNKNOWN.value: colors.VERMILION, Origin.PARTS_UNKNOWN.value: colors.ORANGE}
SWATCHES |= {Origin.SOLVENT.value: colors.FAINT}


def palette_table(saved: SavedPalette, bench: BenchModel | None) -> Table:
    """The bench may be that of before an edit, and then has no word on what was edited."""
    materials = saved.palette.materials
    rows = {id(each): row for row, each in enumerate(bench.palette.materials)} if bench else {}
    if bench and bench.palette == saved.palette:
        rows = {id(each): row for row, each in enumerate(materials)}

    def origins(field: str) -> list[str]:
        known = getattr(bench, field, ())
        return [known[rows[id(each)]].value if id(each) in rows else PENDING for each in materials]

    def texts(of_row: Callable[[BenchModel, int], str]) -> list[str]:
        return [of_row(bench, rows[id(m)]) if bench and id(m) in rows else "" for m in materials]

    def known_as(known: BenchModel, row: int) -> str:
        entry = known.entries[row]
        return entry.name if entry else ""

    def numbers(field: str, factor: float) -> Floats:
        return factor * np.array([getattr(each, field) for each in materials], dtype=float)

    price, stock, limit, strength, hours = (
        Column(title, numbers(field, factor), ".2f" if field == "price" else ".6g", about=about)
        for title, (field, _, factor, about) in NUMBERS.items()
    )
    used = tick_cells([each.name not in saved.unticked for each in materials])
    columns = [
        Column(USE, used, about="Whether a design may bring it in"),
        Column(NAME, saved.palette.names),
        Column(
            "Smells of",
            texts(lambda known, row: ", ".join(odor_words(known, row))),
            about="Type a word in the filter to search by smell. The card gives the source.",
        ),
        Column(DILUTION, numbers("dilution", 100), about='Type 10, or "10% in DPG"'),
        price,
        stock,
        Column(CAS, [each.cas for each in materials]),
        Column(
            MEANING, texts(known_as), about="Its name in the library. Type another to correct it."
        ),
        limit,
        Column(PROFILE, origins("profile_origins"), about="Where its profile comes from"),
        Column("Strength", origins("strength_origins"), about="Where its strength comes from"),
        strength,
        hours,
        Column(WORDS, [", ".join(each.words) for each in materials], about="The main one first"),
        Column(SOLVENT, [each.solvent for each in materials]),
        Column(SMILES, [each.smiles for each in materials]),
    ]
    own = detail_columns(materials, [column.title for column in columns])
    return Table("Palette", columns + own, demo=saved.demo)


def unknown_table(bench: BenchModel, progress: Progress) -> Table:
    """The materials of unknown smell, each with what it may be."""
    rows = [row for row, origin in enumerate(bench.profile_origins) if origin is Origin.UNKNOWN]
    materials = [bench.palette.materials[row] for row in rows]
    suggested = []
    for done, row in enumerate(rows):
        progress(done / len(rows), "Looking for similar names")
        suggested.append(suggestions(bench, row))
    columns = [
        Column(ACCEPT, tick_cells([False] * len(rows)), about="Tick if the suggestion is right"),
        Column(NAME, [each.name for each in materials]),
        Column(
            MEANING,
            [names[0] if names else "" for names in suggested],
            about="A suggestion. Accept it, or type a name, a CAS number or a SMILES.",
        ),
        Column("Or else", ["; ".join(names[1:3]) for names in suggested]),
        Column(WORDS, [", ".join(each.words) for each in materials], about="For a base or blend"),
    ]
    return Table("Unknown bottles", columns)


def edited_material(column: str, text: str, material: Material) -> Material:
    if column in NUMBERS:
        field, read, *_ = NUMBERS[column]
        changed: dict[str, Any] = {field: read(text)}
        return replace(material, **changed)
    if column == DILUTION:
        dilution, solvent = quantities.solution(text) or (1.0, "")
        return replace(material, dilution=dilution, solvent=solvent or material.solvent)
    if column == WORDS:
        words = filter(None, map(str.strip, re.split("[,;]", text)))
        return replace(material, words=tuple(words))
    if column == MEANING:
        return with_molecule(text, material) if text else replace(material, same_as="")
    if column == SOLVENT:
        return replace(material, solvent=text)
    if column == CAS:
        return with_cas(material, text)
    return with_smiles(material, text) if column == SMILES else replace(material, name=text)


def parts_table(material: Material, palette: Palette) -> Table:
    def found(part: Part) -> str:
        if part.stocked:
            return "in the palette" if palette.get(part.name) else Origin.UNKNOWN.value
        identity = identify(part.name, part.cas, part.smiles)
        return "a molecule" if identity.smiles or identity.solvent else Origin.UNKNOWN.value

    parts = material.parts
    shares = [np.nan if material.presence_only else 100 * part.share for part in parts]
    columns = [
        Column(NAME, [part.name for part in parts], about="Clear a name to remove the part"),
        Column(SHARE, shares, ".3g", about="Of the neat material's mass"),
        Column("Found as", list(map(found, parts)), about="Give a CAS number for what is unknown"),
        Column(CAS, [part.cas for part in parts]),
    ]
    return Table(f"Parts of {material.name}", columns, demo=material.demo)


def with_parts(edits: Sequence[CellEdit], palette: Palette, material: Material) -> Material:
    """A new part is the palette's bottle if that is an accord or a natural, and else neat."""
    parts = dict(enumerate(material.parts))
    for edit in edits:
        part = parts.get(edit.row)
        if edit.column == NAME and edit.text:
            held = palette.get(edit.text) or Material(edit.text)
            blend = bool(held.parts) or (held.described and not (held.cas or held.smiles))
            parts[edit.row] = Part(
                held.name, part.share if part else 0, held.cas, held.smiles, blend
            )
        elif edit.column == NAME:
            parts.pop(edit.row, None)
        elif part and edit.column == CAS:
            parts[edit.row] = with_cas(part, edit.text)
        elif material.presence_only:
            raise InputError("its amounts are not known. Import it with amounts to edit them.")
        elif part:
            parts[edit.row] = replace(part, share=quantities.share(edit.text) or 0)
    return replace(material, parts=tuple(parts[row] for row in sorted(parts)))
