"""What is known of materials: the card of one, and tables of the palette and the library."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.mixture import BenchModel, Material, Origin, Palette
from olfgui.model.mixture.evaporation import material_tenacity
from olfgui.model.mixture.library import (
    LibraryMaterial,
    MaterialKind,
    library_entry,
    library_materials,
    suggest_materials,
)
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.mixture.tenacity import LONGEST_HOURS
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.report.table import Column, Table

LIBRARY, OWN = "library, model-labelled", Origin.OWN.value
PREDICTED_WORDS = 4


@dataclass(frozen=True)
class CardLine:
    label: str
    text: str
    source: str


def material_card(bench: BenchModel, row: int) -> list[CardLine]:
    """All that is known of the palette's material in this row, each with its source."""
    material, entry = bench.palette.materials[row], bench.entries[row]
    lines = []

    def add(label: str, text: str, source: str = LIBRARY) -> None:
        if text:
            lines.append(CardLine(label, text, source))

    if entry:
        how = "as you settled it" if material.same_as else "library"
        add("Known as", f"{entry.name}, a {entry.kind}", how)
    add("Smells of", ", ".join(odor_words(bench, row)), _words_source(bench, row))
    if bench.strength_origins[row] is Origin.ODORLESS:
        add("Smells of", f"{Origin.ODORLESS.value}, so it counts as a solvent", "its structure")
    add("Not understood", ", ".join(bench.unknown_words[row]), f"not in {bench.model.name}")
    if bench.strengths[row]:
        neat = bench.strengths[row] ** (1 / EXPONENT) / material.dilution
        add("Strength", f"{_figure(neat)} × linalool, neat", bench.strength_origins[row].value)
    if not bench.is_solvent(material.name):
        tenacity = material_tenacity(bench, row)
        add("On a blotter", _hours_text(tenacity.hours), tenacity.source.value)
    if entry:
        add(
            "Usual dose",
            dose_text(entry) and f"{dose_text(entry)} of a concentrate. A use limit may be lower.",
        )
        add("Density", f"{entry.density:g} g/ml" if entry.density else "")
    numbers = ", ".join(entry.cas_numbers) if entry else ""
    add("CAS", material.cas or numbers, OWN if material.cas else LIBRARY)
    if entry:
        add("FEMA", str(entry.fema or ""))
        add("Other names", "; ".join(entry.other_names))
        if not material.parts:
            shares = (f"{part.name} {percent(part.share)}" for part in entry.composition)
            add("Typically holds", "; ".join(shares))
    found = LIBRARY if entry and entry.smiles == bench.smiles[row] else "looked up"
    add("Structure", bench.smiles[row], OWN if material.smiles else found)
    for heading, text in material.details:
        add(heading, text, OWN)
    return lines


def odor_words(bench: BenchModel, row: int) -> tuple[str, ...]:
    """The user's or the library's words, or else the descriptors that stand out in its profile."""
    if bench.words[row] or not bench.strengths[row]:
        return bench.words[row]
    excess = bench.profiles[row] - bench.model.neutral
    columns = np.argsort(-excess, kind="stable")[:PREDICTED_WORDS]
    return tuple(bench.descriptors[column].lower() for column in columns if excess[column] > 0)


def _words_source(bench: BenchModel, row: int) -> str:
    if bench.palette.materials[row].words:
        return OWN
    if bench.strength_origins[row] is Origin.ODORLESS:
        return Origin.ODORLESS.value
    return LIBRARY if bench.words[row] else bench.profile_origins[row].value


def dose_text(entry: LibraryMaterial) -> str:
    return " to ".join(map(percent, entry.dose or ()))


def _figure(value: float) -> str:
    return np.format_float_positional(value, 2, fractional=False, trim="-")


def _hours_text(hours: float | None) -> str:
    if hours is None:
        return ""
    return f"{_figure(hours)} hours{' or more' if hours == LONGEST_HOURS else ''}"


def unknown_words_warning(bench: BenchModel) -> str:
    """A sentence that names the user's words that had no effect, or ""."""
    rows = zip(bench.palette.names, bench.unknown_words, strict=True)
    words = [f'"{word}" ({name})' for name, unknown in rows for word in unknown]
    return (
        f"These odor words are not understood and do not count: {listed(words, 4)}."
        if words
        else ""
    )


def material_kind(bench: BenchModel, row: int) -> str:
    """ "molecule", "natural", "solvent" or "unknown", as which a base of secret makeup counts."""
    material, entry = bench.palette.materials[row], bench.entries[row]
    if entry and entry.kind is not MaterialKind.BASE:
        return entry.kind.value
    if bench.is_solvent(material.name) and bench.strength_origins[row] is not Origin.ODORLESS:
        return MaterialKind.SOLVENT.value
    if bench.smiles[row]:
        return MaterialKind.MOLECULE.value
    analysed = material.parts and not any(part.stocked for part in material.parts)
    return MaterialKind.NATURAL.value if analysed else Origin.UNKNOWN.value


def suggestions(bench: BenchModel, row: int) -> list[str]:
    """Names in the library that a material of unknown smell may mean."""
    if bench.profile_origins[row] is not Origin.UNKNOWN:
        return []
    return [entry.name for entry in suggest_materials(bench.palette.names[row])]


def detail_columns(materials: Sequence[Material], taken: Collection[str]) -> list[Column]:
    """The user's own columns. One whose heading is `taken` is told apart from the program's."""
    details = [dict(material.details) for material in materials]
    return [
        Column(
            f"{heading} (yours)" if heading in taken else heading,
            [each.get(heading, "") for each in details],
        )
        for heading in dict.fromkeys(heading for each in details for heading in each)
    ]


def materials_table(
    bench: BenchModel, names: Sequence[str], rows: Sequence[int], progress: Progress = silent
) -> Table:
    """These rows of the palette under these names, with the keys of `olfgui materials`."""
    entries = [bench.entries[row] for row in rows]
    tenacities, suggested = [], []
    for done, row in enumerate(rows):
        progress(done / len(rows), "Working out the hours on a blotter")
        tenacities.append(material_tenacity(bench, row))
        suggested.append("; ".join(suggestions(bench, row)))
    pairs = [(bench.palette.materials[row], bench.entries[row]) for row in rows]
    columns = [
        Column("name", list(names)),
        Column("kind", [material_kind(bench, row) for row in rows]),
        Column("cas", [each.cas or (entry.cas if entry else "") for each, entry in pairs]),
        Column("smiles", [bench.smiles[row] for row in rows]),
        Column("words", ["; ".join(odor_words(bench, row)) for row in rows]),
        Column("hours", np.array([each.hours for each in tenacities], float)),
        Column("known_as", [entry.name if entry else "" for entry in entries]),
        Column("fema", [str(entry.fema or "") if entry else "" for entry in entries]),
        Column("words_from", [_words_source(bench, row) for row in rows]),
        Column("hours_from", [each.source.value for each in tenacities]),
        Column("suggestions", suggested),
    ]
    return Table("Materials", columns)


def library_table(palette: Palette) -> Table:
    """What can be bought. Those that the palette has come first."""
    stocked = {library_entry(material) for material in palette.materials}
    entries = [
        entry
        for entry in library_materials()
        if entry.dose or entry.kind is MaterialKind.SOLVENT or entry in stocked
    ]
    entries.sort(key=lambda entry: (entry not in stocked, entry.name.casefold()))
    columns = [
        Column("Material", [entry.name for entry in entries]),
        Column("In palette", ["yes" if entry in stocked else "" for entry in entries]),
        Column("Smells of", [", ".join(entry.words) for entry in entries]),
        Column(
            "Strength",
            np.array([entry.strength for entry in entries], float),
            about="Neat, with linalool as 1",
        ),
        Column(
            "Usual dose",
            list(map(dose_text, entries)),
            about="Of a concentrate. A use limit may be lower.",
        ),
        Column("Other names", ["; ".join((*e.other_names, *e.cas_numbers)) for e in entries]),
    ]
    return Table("Material library", columns, (("Source", "model-labelled"),))
