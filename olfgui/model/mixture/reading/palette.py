"""A palette: one row for each bottle."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from olfgui.model.data.molecules import cas_number
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import MAX_MATERIALS, Material, Palette, Part, starter_palette
from olfgui.model.mixture.quantities import currency, priced_grams, without_dilution
from olfgui.model.mixture.reading.sheet import Imported, MaterialSheet, open_sheet
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    GRAMS,
    bare_heading,
    fold_text,
    heading_unit,
    is_unknown,
    name_key,
    share_unit,
)

MEANINGS = (
    "material", "cas", "smiles", "dilution", "solvent", "price", "stock", "limit", "impact",
    "strength", "odor words", "parts", "unit",
)  # fmt: skip
_NO_DESCRIPTOR = re.compile(
    r".*\b(id|no|nr|n|code|ref|lot|batch|fema|cid|mw|weight|mass|densi\w+|point|bp|log ?p|year"
    r"|pressure|purity|size|shelf|tenacity|substantivity|column|cat\w*|strong|strength)\b.*|"
)
_PART = re.compile(r"(.+?)(?: ?\{(.*)\})?(?:[ :=(]+([\d.,]+(?:e[+-]?\d+)? ?%?)\)?)?")


def read_palette(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[Palette]:
    """The materials in a table with a row for each bottle, and the problems found in it."""
    with open_sheet(path, choices, MEANINGS, progress) as sheet:
        sheet.require('names, headed "Name" or "Material"', "material", "cas", "smiles")
        if len(sheet.table) > MAX_MATERIALS:
            raise InputError(f"it has more rows than the limit of {MAX_MATERIALS:,}.")
        rows, materials = _MaterialRowReader(sheet), {}
        for row in sheet.rows("material", "cas", "smiles"):
            if not sheet.is_remark(row):
                with sheet.reporting(row):
                    materials[row] = rows.material(row)
        materials = _with_unique_names(sheet, materials)
        named = {name_key(material.name): material for material in materials.values()}
        blends = {name_key(m.name) for row, m in materials.items() if sheet.texts("parts")[row]}
        for row, material in materials.items():
            with sheet.reporting(row, "The composition was left out."):
                materials[row] = _with_parts(sheet, row, material, named, blends)
        palette = Palette(tuple(materials.values()), rows.currency)
        return sheet.read(palette, "materials", len(materials))


class _MaterialRowReader:
    """What holds for whole columns: their units, and the currency."""

    def __init__(self, sheet: MaterialSheet) -> None:
        self._sheet, self._dilution = sheet, sheet.dilution_unit()
        self._limit = share_unit(sheet.header("limit")) or 0.01
        self._stock = heading_unit(sheet.header("stock"), GRAMS) or 1.0
        if heading_unit(sheet.header("stock"), dict.fromkeys(("ml", "l", "cl"), 1.0)):
            sheet.report("The stock is a volume, not a mass, so it was not used.", None, "stock")
            del sheet.columns["stock"]
        header, prices = sheet.header("price"), list(filter(None, sheet.texts("price")))
        signs = Counter(filter(None, map(currency, prices))).most_common(1)
        self.currency = currency(header) or (signs[0][0] if signs else "")
        try:
            priced = priced_grams(header, sheet.decimal) or heading_unit(header, GRAMS)
        except InputError as error:
            sheet.report(f"{error} The prices were not used.", None, "price")
            del sheet.columns["price"]
            priced = 1000.0
        if not priced and any("/" not in text for text in prices):
            sheet.report("Prices that name no unit were read as per kilogram.", None, "price")
        self._priced = priced or 1000.0
        self._descriptors = self._descriptor_columns()
        self._starters = starter_palette() if "[Demo data" in sheet.header("material") else None

    def _descriptor_columns(self) -> list[str]:
        """Three or more further columns of numbers are the user's own profiles."""
        sheet, table = self._sheet, self._sheet.table
        others = [c for c in range(len(table.names)) if c not in sheet.columns.values()]
        rated = [
            column
            for column in others
            if table.columns[column].is_numeric
            and not _NO_DESCRIPTOR.fullmatch(bare_heading(table.names[column]))
        ]
        rated = rated if len(rated) >= 3 else []
        if unused := [f'"{table.names[c][:30]}"' for c in others if c not in rated]:
            sheet.report(f"Not used: {listed(unused)}.")
        if rated:
            sheet.report(f"Read as odor profiles: {listed([table.names[c] for c in rated])}.")
        sheet.columns |= {f"rated {table.names[column]}": column for column in rated}
        return [table.names[column] for column in rated]

    def material(self, row: int) -> Material:
        sheet = self._sheet
        cas, smiles = sheet.cas(row), sheet.smiles(row)
        name = sheet.texts("material")[row] or cas or smiles
        if not name:
            raise InputError("there is no name.")
        dilution, solvent = sheet.solution(row, self._dilution) or (1.0, "")
        _, in_name, named_solvent = without_dilution(name)
        if in_name and dilution not in (1, in_name):
            raise InputError(f'"{name}" and its dilution of {100 * dilution:g}% disagree.')
        if not is_unknown(stated := sheet.texts("solvent")[row]):
            solvent = stated
        strength = sheet.optional("strength", row, quantities.strength, 1.0)
        if strength is None:
            strength = sheet.optional("impact", row, quantities.strength, 0.01)
        rated = (
            (descriptor, sheet.optional(f"rated {descriptor}", row, _rating, 1.0))
            for descriptor in self._descriptors
        )
        words = (word.strip() for word in re.split(r"[,;/|]", sheet.texts("odor words")[row]))
        stock_unit = GRAMS.get(fold_text(unit := sheet.texts("unit")[row]))
        material = Material(
            name,
            cas,
            smiles,
            in_name or dilution,
            solvent or named_solvent,
            sheet.optional("price", row, self._price, self._priced),
            None
            if unit and not stock_unit
            else sheet.optional("stock", row, quantities.grams, stock_unit or self._stock),
            sheet.optional("limit", row, quantities.share, self._limit),
            strength,
            tuple((descriptor, value) for descriptor, value in rated if value is not None),
            tuple(word for word in words if not is_unknown(word)),
        )
        # An export is marked as a whole, but only a starter material's price is illustrative.
        starter = self._starters and self._starters.get(name)
        if starter and (starter.smiles, starter.price) == (material.smiles, material.price):
            return replace(material, demo=True)
        return material

    def _price(self, text: str, per_grams: float, decimal: str) -> float | None:
        if currency(text) not in ("", self.currency):
            raise InputError(f'"{text}" is not in {self.currency}, as the other prices are.')
        return quantities.price(text, per_grams, decimal)


def _rating(text: str, unit: float, decimal: str) -> float | None:
    return None if is_unknown(text) else quantities.number_and_unit(text, decimal)[0]


def _with_unique_names(sheet: MaterialSheet, materials: dict[int, Material]) -> dict[int, Material]:
    """Bottles of one name get their dilution in it, and then a number."""
    bottles = {(name_key(material.name), material.dilution) for material in materials.values()}
    dilutions = Counter(name for name, _ in bottles)
    taken: dict[str, Material] = {}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    remaining = {}
    for row, material in materials.items():
        if dilutions[name_key(material.name)] > 1 and material.dilution < 1:
            material = replace(material, name=f"{material.name} {100 * material.dilution:g}%")
        if taken.get(name_key(material.name)) == material:
            sheet.report(f'"{material.name}" repeats an earlier row, and was left out.', row)
            continue
        if name_key(material.name) in taken:
            numbered = (f"{material.name} #{n}" for n in numbers[name_key(material.name)])
            name = next(name for name in numbered if name_key(name) not in taken)
            sheet.report(f'"{material.name}" is there already. This one is named "{name}".', row)
            material = replace(material, name=name)
        remaining[row] = taken[name_key(material.name)] = material
    return remaining


def _with_parts(
    sheet: MaterialSheet,
    row: int,
    whole: Material,
    named: dict[str, Material],
    blends: Collection[str],
) -> Material:
    """With no CAS number and only the palette's materials in it, it is an accord."""
    text = sheet.texts("parts")[row]
    if is_unknown(text):
        return whole
    marks = r"[;|]" if re.search(r"[;|{]", text) else r"(?<=[\w%)]), "
    items = (
        re.sub(r"^([\d.,]+ ?%) (.*)", r"\2 \1", i.strip()[:500]) for i in re.split(marks, text)
    )
    listing = [found.groups() for found in map(_PART.fullmatch, items) if found]
    lacking = [name for name, _, amount in listing if not amount]
    if 0 < len(lacking) < len(listing):
        raise InputError(f'"{lacking[0][:40]}" has no amount. Write it like "Citral 2%".')
    amounts = [quantities.number((text or "1").strip(" %"), sheet.decimal) for *_, text in listing]
    stocked = [ids is None and name_key(name) in named for name, ids, _ in listing]
    accord = not whole.cas and all(stocked)
    total = sum(amounts) if lacking or (accord and "%" not in text) else max(sum(amounts), 100)
    parts = []
    for (name, ids, _), amount, there in zip(listing, amounts, stocked, strict=True):
        known = named[name_key(name)] if there else Material(name)
        cas = next(filter(cas_number, (ids or "").split()), known.cas)
        smiles = next((each for each in (ids or "").split() if each != cas), known.smiles)
        if there and (accord or name_key(name) in blends):
            parts.append(Part(name, amount / (total or 1), stocked=True))
        else:
            parts.append(Part(name, amount / (total or 1), cas, smiles))
    return replace(whole, parts=tuple(parts), presence_only=bool(lacking))
