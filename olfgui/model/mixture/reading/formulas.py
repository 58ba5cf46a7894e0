"""Formulas: a row for each line, with a column that names the formula or a column for each."""

from dataclasses import dataclass, replace
from itertools import count
from math import isclose
from pathlib import Path

from olfgui.model.data.molecules import inchikey
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.materials import Material, Palette
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.mixture.reading.sheet import Imported, MaterialSheet, open_sheet
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    GRAMS,
    SHARES,
    TICKS,
    find_columns,
    fold_text,
    heading_unit,
    is_unknown,
    name_key,
)

MEANINGS = ("formula", "material", "cas", "smiles", "amount", "dilution", "unit", "locked")
_NO_PALETTE = Palette()


@dataclass(frozen=True)
class ImportedFormulas(Imported[tuple[Formula, ...]]):
    new: tuple[Material, ...]
    """What the formulas name and the palette lacks."""
    incomplete: frozenset[str]
    """The formulas of which a row was left out, or had a bad structure."""


def read_formulas(
    path: Path,
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
    palette: Palette = _NO_PALETTE,
) -> ImportedFormulas:
    """In the order of their first rows. Percentages and parts are taken as grams."""
    with open_sheet(path, choices, MEANINGS, progress) as sheet:
        sheet.require(
            'materials, headed "Material", "CAS" or "SMILES"', "material", "cas", "smiles"
        )
        amounts = {"amount": path.stem} if "amount" in sheet.columns else _side_by_side(sheet)
        sheet.require('amounts, headed "Amount", "Grams" or "%"', "amount", *amounts)
        bottles, unit = _BottleFinder(palette), sheet.dilution_unit()
        lines: dict[str, list[Line]] = {}
        kinds: dict[str, str] = {}
        incomplete, above = set(), ""
        units = {column: heading_unit(sheet.header(column), GRAMS) or 1.0 for column in amounts}
        for row in sheet.rows("material", "cas", "smiles"):
            named = any(sheet.texts(meaning)[row] for meaning in ("material", "cas", "smiles"))
            if sheet.is_remark(row) or not (named or _has_amount(sheet, row, amounts, lines)):
                continue
            # A formula's name may be written only once, as in merged cells.
            above = sheet.texts("formula")[row] or above
            for column, title in amounts.items():
                name = above or title
                lines.setdefault(name, [])
                if column != "amount" and is_unknown(sheet.texts(column)[row]):
                    continue
                valid = False
                with sheet.reporting(row):
                    grams = _grams(sheet, row, column, units[column], name, kinds)
                    line, valid = _line(sheet, row, grams, unit, bottles)
                    lines[name].append(line)
                if not valid:
                    incomplete.add(name)
        formulas = tuple(Formula(name, tuple(own)) for name, own in lines.items())
        spellings = {name_key(name).rstrip("."): name for name in lines}
        for name in lines:
            if (other := spellings[name_key(name).rstrip(".")]) != name:
                sheet.report(f'"{name}" and "{other}" were kept apart, as two formulas.')
        read = sheet.read(formulas, "formula", sum(map(len, lines.values())))
        return ImportedFormulas(formulas, read.problems, tuple(bottles.new), frozenset(incomplete))


def _side_by_side(sheet: MaterialSheet) -> dict[str, str]:
    table = sheet.table
    others = find_columns(table.names, ("price", "stock", "limit", "strength", "impact"))
    taken = {*sheet.columns.values(), *others.values()}
    after = min(sheet.columns.values())
    found = {
        f"amount {name}": column
        for column, name in enumerate(table.names)
        if column > after and column not in taken and table.columns[column].is_numeric
    }
    if "formula" in sheet.columns:
        return {}
    sheet.columns |= found
    return {meaning: table.names[column] for meaning, column in found.items()}


def _has_amount(
    sheet: MaterialSheet, row: int, amounts: dict[str, str], lines: dict[str, list[Line]]
) -> bool:
    """For a row that names nothing. A sum under the column is no amount."""
    column = next(iter(amounts))
    if not sheet.texts(column)[row]:
        return False
    try:
        total = quantities.number_and_unit(sheet.texts(column)[row], sheet.decimal)[0]
    except InputError:
        return True
    sums = [sum(line.grams for line in own) for own in lines.values()]
    return not any(isclose(total, each, rel_tol=0.005) for each in (*sums, sum(sums)))


def _grams(
    sheet: MaterialSheet, row: int, column: str, unit: float, formula: str, kinds: dict[str, str]
) -> float:
    def read(text: str, unit: float, decimal: str) -> float:
        if is_unknown(text):
            raise InputError("there is no amount.")
        value, written = quantities.number_and_unit(text, decimal)
        written = written or fold_text(sheet.texts("unit")[row])
        if written and written not in GRAMS | SHARES and not written.startswith(("part", "teil")):
            raise InputError(f'"{text}" is not a mass or a share. Give it in g, mg or %.')
        kind = "shares" if written in SHARES else "masses" if written in GRAMS else ""
        if kind and kinds.setdefault(formula, kind) != kind:
            raise InputError(f'"{text}" cannot be compared with the {kinds[formula]} above it.')
        if written in SHARES:
            return value * SHARES[written] / (heading_unit(sheet.header(column), SHARES) or 0.01)
        return value * GRAMS.get(written, unit)

    if not sheet.texts(column)[row]:
        sheet.texts(column)[row] = "-"
    return sheet.value(column, row, read, unit) or 0.0


def _line(
    sheet: MaterialSheet, row: int, grams: float, unit: float, bottles: _BottleFinder
) -> tuple[Line, bool]:
    """The line, and whether its structure was sound."""
    cas, smiles = sheet.cas(row), sheet.smiles(row)
    name = sheet.texts("material")[row] or cas or smiles or sheet.texts("smiles")[row]
    if not name:
        raise InputError("there is no material.")
    dilution = (sheet.solution(row, unit) or (without_dilution(name)[1],))[0]
    material = bottles.bottle(Material(name, cas, smiles), dilution)
    locked = bool(TICKS.get(mark := sheet.texts("locked")[row].lower(), mark == "1"))
    made_up = 1.0 if dilution is None else min(round(dilution / material.dilution, 14), 1)
    valid = bool(smiles) or is_unknown(sheet.texts("smiles")[row])
    return Line(material.name, grams, made_up, locked), valid


class _BottleFinder:
    """Finds the palette's bottle for a line, or makes a new material."""

    def __init__(self, palette: Palette) -> None:
        self.new: list[Material] = []
        self._bottles: dict[str, list[Material]] = {}
        self._names: set[str] = set()
        for material in palette.materials:
            self._add(material)

    def _add(self, material: Material) -> None:
        self._names.add(name_key(material.name))
        for key in dict.fromkeys(_keys(material)):
            self._bottles.setdefault(key, []).append(material)

    def bottle(self, wanted: Material, dilution: float | None) -> Material:
        """With no dilution stated, a name means its bottle, and a CAS number the neat one."""
        exact = self._bottles.get(_keys(wanted)[0], [])
        if dilution is None and exact and _agree(exact[0], wanted):
            return exact[0]
        least = (dilution or 1) * (1 - 1e-9)
        found = (bottle for key in _keys(wanted) for bottle in self._bottles.get(key, []))
        if fitting := [m for m in found if _agree(m, wanted) and m.dilution >= least]:
            return min(fitting, key=lambda material: material.dilution)
        base, in_name, solvent = without_dilution(wanted.name)
        name = wanted.name
        if name_key(name) in self._names and exact and _agree(exact[0], wanted):
            name, in_name = f"{base} {100 * (dilution or 1):g}%", dilution
        numbered = (f"{name} #{number}" if number > 1 else name for number in count(1))
        name = next(each for each in numbered if name_key(each) not in self._names)
        own = max(in_name or 1, dilution or 0)
        self.new.append(replace(wanted, name=name, dilution=own, solvent=solvent))
        self._add(self.new[-1])
        return self.new[-1]


def _keys(material: Material) -> list[str]:
    names = f"={name_key(material.name)}", name_key(without_dilution(material.name)[0])
    return [*names, *filter(None, (material.cas, material.smiles and inchikey(material.smiles)))]


def _agree(known: Material, wanted: Material) -> bool:
    """One name with two structures is two materials."""
    if not (known.smiles and wanted.smiles):
        return True
    return inchikey(known.smiles) == inchikey(wanted.smiles)
