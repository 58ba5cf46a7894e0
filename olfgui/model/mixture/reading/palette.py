"""A palette: one row for each bottle."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from statistics import median

from olfgui.model.data.column_roles import (
    LEFT_OUT,
    ColumnRole,
    Imported,
    RoleTable,
    TableKind,
    read_with_roles,
)
from olfgui.model.data.molecules import cas_number
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.materials import MAX_MATERIALS, Material, Palette, Part, starter_palette
from olfgui.model.mixture.quantities import currency, priced_grams, without_dilution
from olfgui.model.mixture.reading.sheet import (
    CAS,
    DILUTION,
    IDENTIFYING,
    NAME,
    SMILES,
    UNIT,
    MaterialSheet,
    guess_dilution,
    guess_identity,
    has_usual_dilutions,
    is_name,
    is_pyramid_level,
    material_table,
    starts_with_number,
)
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    GRAMS,
    MILLILITERS,
    bare_heading,
    fold_text,
    heading_means,
    heading_unit,
    is_number,
    is_unknown,
    name_key,
    share_unit,
    words_of,
)
from olfgui.model.text.odor_words import lexicon, smells_in

LOWEST_PRICE_PER_KG = 10
"""Where most prices are below this, they are hardly for a kilogram."""
_PART = re.compile(r"(.+?)(?: ?\{(.*)\})?(?:[ :=(]+([\d.,]+(?:e[+-]?\d+)? ?%?)\)?)?")
_FIRST_WORKED_OUT = "Smells this strong (predicted)"
"""In olfgui's own export, the columns from this one on are not the user's."""
_LAST_EXPORTED = ("Source of profile", "Remark")
"""In olfgui's own export, the user's profiles follow these columns."""
_GROUP_WORDS = re.compile(
    r"(aroma|chemical|molecule|synthetic|natural|isolate|essential|oil|absolute|resin(oid)?|base"
    r"|accord|solvent|diluent|additive|aldehyde|ester|lactone|material|note|family|other|misc\w*"
    r"|gourmand|and)s?"
)
SECTION = "Section"
"""The heading under which a material keeps the subtitle that it stood below."""
LONGEST_ODOR_TERM = 3
"""In words. A longer stretch between commas is prose."""


def _is_odor_text(cell: str) -> bool:
    return is_name(cell) and not is_pyramid_level(cell)


def _is_strength(cell: str) -> bool:
    try:
        quantities.strength(cell, decimal=".")
    except InputError:
        return False
    return True


def _has_number(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _guess(table: RoleTable) -> None:
    guess_identity(table)
    column, heading = table.column("dilution"), table.heading("dilution")
    if column is not None and heading_means(heading, "concentration"):
        is_neat = set(table.examples(column)) <= {"100", "100%"}
        if not (is_neat or has_usual_dilutions(table, column)):
            question = f'is "{heading}" the dilution in each bottle? It may be a level of use.'
            table.ask_role(column, question, ["dilution", LEFT_OUT])
    guess_dilution(table)
    column = table.column("stock")
    if column is not None and heading_unit(table.heading("stock"), MILLILITERS):
        table.leave_out(column, "it is a volume, and stock is kept in grams")
    for column in table.free_columns():
        if not table.has("price") and all(map(currency, table.examples(column) or [""])):
            table.assign(column, "price")
    column = table.column("strength")
    if column is not None and re.search(r"\d ?(-|to|/) ?\d|/ ?10", table.heading("strength")):
        table.leave_out(column, "it is a rating on a scale, and no multiple of linalool's strength")
    if (column := table.column("pack")) is not None and not table.has("price"):
        table.leave_out(column, "there are no prices")
    column = table.column("words")
    if column is not None and _is_sales_text(table, column):
        table.assign(column, "detail")
    _guess_profiles(table)
    names = table.table.names
    end = names.index(_FIRST_WORKED_OUT) if _FIRST_WORKED_OUT in names else len(names)
    for column in table.free_columns():
        if column < end:
            table.assign(column, "same as" if names[column] == "Settled as" else "detail")


def _terms(cell: str) -> list[str]:
    return [term.strip() for term in re.split(r"[,;/|]", cell) if not is_unknown(term.strip())]


def _is_prose(term: str) -> bool:
    return len(term.split()) > LONGEST_ODOR_TERM or ". " in term


def _is_sales_text(table: RoleTable, column: int) -> bool:
    """A plain "Description" may say "blends well with rose", which is not how the bottle smells."""
    if not re.fullmatch(r"descriptions?|beschreibung", bare_heading(table.table.names[column])):
        return False
    cells = [_terms(cell) for cell in table.examples(column)]
    lists = sum(
        not any(map(_is_prose, terms)) and any(map(lexicon().smell, words_of(" ".join(terms))))
        for terms in cells
    )
    return lists < 0.8 * len(cells)


def _odor_words(cell: str) -> tuple[str, ...]:
    """The terms of a list as they are, and of a sentence the smells that it affirms."""
    terms = _terms(cell)
    if not any(map(_is_prose, terms)):
        return tuple(terms)
    return tuple(dict.fromkeys(smells_in(cell)))


def _guess_profiles(table: RoleTable) -> None:
    """Three or more columns of numbers that are headed by odor words are the user's profiles."""
    names = table.table.names
    numeric = [c for c in table.free_columns() if table.table.columns[c].is_numeric]
    if set(_LAST_EXPORTED) <= set(names):
        rated = [column for column in numeric if column > names.index(_LAST_EXPORTED[-1])]
    else:
        rated = [column for column in numeric if _is_odor_heading(names[column])]
        rated = rated if len(rated) >= 3 else []
        for column in set(numeric) - set(rated) if rated else ():
            table.leave_out(column, "its heading is no known odor word")
    for column in rated:
        table.assign(column, "descriptor")


def _is_odor_heading(heading: str) -> bool:
    words = words_of(heading)
    known = [word for word in words if lexicon().smell(word) and not is_pyramid_level(word)]
    return bool(known) and 2 * len(known) >= len(words)


PALETTE_TABLE = TableKind(
    "palette",
    (
        NAME,
        CAS,
        SMILES,
        DILUTION,
        ColumnRole("solvent", "Solvent", "What it is diluted in", "solvent", is_name),
        ColumnRole("price", "Price", "Of what is in the bottle", "price", _has_number),
        ColumnRole("pack", "Pack size", "The mass that the price is for", "pack size", _has_number),
        ColumnRole("stock", "Stock", "The mass that you have", "stock", starts_with_number),
        ColumnRole("limit", "Use limit", "The most of it in the finished product", "limit"),
        ColumnRole("impact", "Impact", "Its strength, with linalool as 100", "impact", is_number),
        ColumnRole("strength", "Strength", "With linalool as 1", "strength", _is_strength),
        ColumnRole("hours", "Hours", "Its life on a blotter", "blotter hours", _has_number),
        ColumnRole("words", "Odor words", "What it smells of", "odor words", _is_odor_text),
        ColumnRole("parts", "Composition", "Such as Linalool 35%; Citral 2%", "parts", is_name),
        UNIT,
        ColumnRole("descriptor", "Descriptor", "Your ratings of one odor word", several=True),
        ColumnRole("same as", "Settled as", "Its name in the material library"),
        ColumnRole("detail", "Your own column", "Kept as text, such as a supplier", several=True),
    ),
    (IDENTIFYING,),
    _guess,
    material_table,
)


@dataclass(frozen=True)
class PaletteRows:
    palette: Palette
    with_dilution: frozenset[str]
    """The materials whose dilution the file states. The others are only taken to be neat."""
    listing: tuple[tuple[str, Material], ...]
    """For each row that names a material, the name as written and the bottle. A row that was
    merged has the bottle that stands for it, and one that was left out has a bare one."""


def read_palette(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[Palette]:
    """The materials in a table with a row for each bottle, and the problems found in it."""
    read = read_palette_rows(path, choices, progress)
    return Imported(read.value.palette, read.problems, read.columns)


def read_palette_rows(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[PaletteRows]:
    """As `read_palette`, with what became of each row."""
    return read_with_roles(path, PALETTE_TABLE, palette_rows, choices, progress)


def palette_rows(table: RoleTable, progress: Progress) -> PaletteRows:
    """The materials of a table with the roles of `PALETTE_TABLE`."""
    if len(table.table) > MAX_MATERIALS:
        raise InputError(f"it has more rows than the limit of {MAX_MATERIALS:,}.")
    sheet = MaterialSheet(table, progress)
    reader, materials = _MaterialRowReader(sheet), {}
    sections = _sections(sheet)
    for row in sheet.counting(list(sections)):
        with sheet.reporting(row):
            materials[row] = reader.material(row)
    as_read = materials
    if table.has("pack"):
        materials = _without_larger_packs(table, materials)
    materials = _with_unique_names(sheet, materials)
    named = {name_key(material.name): material for material in materials.values()}
    blends = {name_key(m.name) for row, m in materials.items() if table.texts("parts")[row]}
    for row, material in materials.items():
        with sheet.reporting(row, "The composition was left out."):
            materials[row] = _with_parts(sheet, row, material, named, blends)
    sheet.require_any(len(materials), "materials")
    stated = (
        material.name
        for row, material in materials.items()
        if material.dilution < 1 or not is_unknown(table.texts("dilution")[row])
    )
    for row, material in materials.items():
        if sections[row] and SECTION not in table.table.names:
            materials[row] = replace(
                material, details=(*material.details, (SECTION, sections[row]))
            )
    return PaletteRows(
        Palette(tuple(materials.values()), reader.currency),
        frozenset(stated),
        _listing(table, list(sections), as_read, materials),
    )


def _sections(sheet: MaterialSheet) -> dict[int, str]:
    """The rows of materials, each with the subtitle above it, such as CITRUS, or ""."""
    rows, names = list(sheet.rows()), sheet.table.texts("name")
    is_filled = 2 * sum(len(sheet.filled_cells(row)) > 1 for row in rows) > len(rows)
    has_small_letters = 2 * sum(not names[row].isupper() for row in rows) > len(rows)
    sections, subtitles = {}, [""]
    for row in rows:
        name = names[row]
        is_bare = sheet.filled_cells(row) == [name] and row != rows[-1]
        if is_bare and _is_subtitle(name, is_filled, has_small_letters and name.isupper()):
            subtitles.append(name.strip(" -=_*:"))
        else:
            sections[row] = subtitles[-1]
    if subtitles[1:]:
        sheet.table.report(f"Read as subtitles, not as materials: {listed(subtitles[1:], 20)}.")
    return sections


def _is_subtitle(name: str, others_have_values: bool, in_capitals: bool) -> bool:
    """For a name that is alone in its row. A bottle with no price yet must stay a bottle."""
    if re.search(r"^[-=_]{2}|:$", name) or (is_pyramid_level(name) and not find_material(name)):
        return True
    words = words_of(name)
    if not words or not all(_GROUP_WORDS.fullmatch(w) or lexicon().smell(w) for w in words):
        return False
    if entry := find_material(name):  # ROSE heads the roses, but VANILLIN is a bottle.
        return others_have_values and in_capitals and len(words) == 1 and not entry.smiles
    # "Rose Base" is a bottle, and "Woods & Ambers" is none.
    is_group = len(words) == 1 or bool(re.search(r"s$|[&/,]| and ", name.casefold()))
    return is_group and (others_have_values or in_capitals)


def _listing(
    table: RoleTable, rows: list[int], as_read: dict[int, Material], kept: dict[int, Material]
) -> tuple[tuple[str, Material], ...]:
    def bottle(row: int) -> tuple[str, float]:
        return name_key(as_read[row].name), as_read[row].dilution

    twins = {bottle(row): material for row, material in kept.items()}
    listing = []
    for row in rows:
        name = table.texts("name")[row]
        if row in as_read:
            listing.append((as_read[row].name, kept.get(row) or twins[bottle(row)]))
        elif name:
            listing.append((name, Material(name, cas_number(table.texts("cas")[row]))))
    return tuple(listing)


class _MaterialRowReader:
    """What holds for whole columns: their units, and the currency."""

    def __init__(self, sheet: MaterialSheet) -> None:
        table = sheet.table
        self._sheet, self._table, self._dilution = sheet, table, sheet.dilution_unit()
        self._limit = share_unit(table.heading("limit")) or 0.01
        self._hours = quantities.time_unit(table.heading("hours"))
        signs = Counter(filter(None, map(currency, table.texts("price")))).most_common(1)
        self.currency = currency(table.heading("price")) or (signs[0][0] if signs else "")
        self._priced = self._priced_mass()
        self._starters = starter_palette() if "[Demo data" in table.heading("name") else None

    def _priced_mass(self) -> float | str:
        """The grams that a bare price is for, or the role of the column that says so."""
        table, column = self._table, self._table.column("price")
        if column is None:
            return 1000.0
        heading = table.heading("price")
        try:
            # "Price 10 g" is per 10 g.
            per = re.sub(
                r"(?<![\d.,])(?=\d[\d.,]* ?(?:[km]?g|oz|lbs?|ml)\b)", "/", fold_text(heading)
            )
            if stated := priced_grams(per, self._sheet.decimal) or heading_unit(heading, GRAMS):
                return stated
        except InputError as error:
            if not table.has("pack"):
                if table.is_stated(column):
                    raise
                table.leave_out(column, str(error).removesuffix("."))
                return 1000.0
        if table.has("pack") or (table.has("unit") and not table.has("stock")):
            return "pack" if table.has("pack") else "unit"
        prices = []
        for cell in table.examples(column):
            with suppress(InputError):
                if not priced_grams(cell):
                    prices.append(quantities.price(cell, decimal=self._sheet.decimal) or 0)
        if not prices:
            return 1000.0
        options = {"1000": "a kilogram", "100": "100 g", "10": "10 g", "1": "a gram"}
        may_be_bought = heading_means(table.heading("stock"), "amount")
        if may_be_bought:
            options["stock"] = f'the mass under "{table.heading("stock")}"'
        elif median(prices) >= LOWEST_PRICE_PER_KG and "price" not in dict(table.choices.answers):
            table.report("Prices that name no unit were read as per kilogram.", None, column)
            return 1000.0
        answer = table.answer("price", f'how much is a price under "{heading}" for?', options)
        return answer if answer == "stock" else float(answer)

    def _mass(self, role: str, row: int) -> float | None:
        """A stock or a pack, in the unit of its cell, else of its row, else of its heading."""
        unit = fold_text(self._table.texts("unit")[row])

        def read(text: str, grams: float, decimal: str) -> float | None:
            has_unit = not (unit and is_number(text))
            return quantities.grams(text if has_unit else f"{text} {unit}", grams, decimal)

        headed = heading_unit(self._table.heading(role), GRAMS) or 1.0
        if heading_unit(self._table.heading(role), MILLILITERS):
            unit = unit or "ml"
        return self._sheet.optional(self._table.column(role), row, read, headed)

    def _row_price(self, row: int) -> float | None:
        grams: float | None
        if isinstance(self._priced, float):
            grams = self._priced
        elif self._priced == "unit":
            grams = GRAMS.get(fold_text(self._table.texts("unit")[row]))
        else:
            grams = self._mass(self._priced, row)
        return self._sheet.optional(self._table.column("price"), row, self._price, grams or 0.0)

    def material(self, row: int) -> Material:
        sheet, table = self._sheet, self._table
        cas, smiles = sheet.cas(row), sheet.smiles(row)
        name = table.texts("name")[row] or cas or smiles
        if not name:
            raise InputError("there is no name.")
        dilution, solvent = sheet.solution(row, self._dilution) or (1.0, "")
        _, in_name, named_solvent = without_dilution(name)
        if in_name and dilution not in (1, in_name):
            raise InputError(f'"{name}" and its dilution of {100 * dilution:g}% disagree.')
        if not is_unknown(stated := table.texts("solvent")[row]) and fold_text(stated) != "none":
            solvent = stated
        strength = sheet.optional(table.column("strength"), row, quantities.strength, 1.0)
        if strength is None:
            strength = sheet.optional(table.column("impact"), row, quantities.strength, 0.01)
        rated = (
            (table.table.names[column], sheet.optional(column, row, _rating, 1.0))
            for column in table.columns("descriptor")
        )
        details = ((table.table.names[c], table.cells(c)[row]) for c in table.columns("detail"))
        material = Material(
            name,
            cas,
            smiles,
            in_name or dilution,
            solvent or named_solvent,
            self._row_price(row),
            self._mass("stock", row),
            sheet.optional(table.column("limit"), row, quantities.share, self._limit),
            strength,
            tuple((descriptor, value) for descriptor, value in rated if value is not None),
            _odor_words(table.texts("words")[row]),
            same_as=table.texts("same as")[row],
            details=tuple((heading, text) for heading, text in details if text),
            hours=sheet.optional(table.column("hours"), row, quantities.hours, self._hours) or None,
        )
        # An export is marked as a whole, but only a starter material's price is illustrative.
        starter = self._starters and self._starters.get(name)
        if starter and (starter.smiles, starter.price) == (material.smiles, material.price):
            return replace(material, demo=True)
        return material

    def _price(self, text: str, per_grams: float, decimal: str) -> float | None:
        if currency(text) not in ("", self.currency):
            raise InputError(f'"{text}" is not in {self.currency}, as the other prices are.')
        if not (per_grams or priced_grams(text, decimal) or is_unknown(text)):
            raise InputError(f'it is not known what mass "{text}" is for.')
        return quantities.price(text, per_grams, decimal)


def _without_larger_packs(table: RoleTable, materials: dict[int, Material]) -> dict[int, Material]:
    """A supplier lists a material once for each pack. The dearest per kilogram is kept."""
    kept: dict[Material, int] = {}
    for row in sorted(materials, key=lambda row: -(materials[row].price or 0)):
        kept.setdefault(replace(materials[row], price=None, stock=None, details=()), row)
    if len(kept) < len(materials):
        cause = "Of several packs of a material, the highest price per kilogram was taken."
        table.report(cause, None, table.column("pack"))
    return {row: materials[row] for row in sorted(kept.values())}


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
            sheet.table.report(f'"{material.name}" repeats an earlier row, and was left out.', row)
            continue
        if name_key(material.name) in taken:
            numbered = (f"{material.name} #{n}" for n in numbers[name_key(material.name)])
            name = next(name for name in numbered if name_key(name) not in taken)
            sheet.table.report(
                f'"{material.name}" is there already. This one is named "{name}".', row
            )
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
    text = sheet.table.texts("parts")[row]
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
