"""Formulas: a row for each line, with a column that names the formula or a column for each."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from math import isclose
from pathlib import Path, PurePath

import numpy as np

from olfgui.model.data.column_roles import (
    LEFT_OUT,
    ColumnRole,
    Imported,
    RoleTable,
    TableKind,
    read_with_roles,
)
from olfgui.model.data.molecules import inchikey
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.library import library_entry
from olfgui.model.mixture.library.bottle_names import is_short_for
from olfgui.model.mixture.materials import Material, Palette
from olfgui.model.mixture.quantities import percent, without_dilution
from olfgui.model.mixture.reading.sheet import (
    CAS,
    DILUTION,
    IDENTIFYING,
    NAME,
    SMILES,
    UNIT,
    BadCell,
    Block,
    MaterialSheet,
    guess_dilution,
    guess_identity,
    has_usual_dilutions,
    is_pyramid_level,
    material_table,
    numbers_of,
    starts_with_number,
    twin_columns,
)
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    DROPS,
    GRAMS,
    MILLILITERS,
    SHARES,
    TICKS,
    fold_text,
    heading_means,
    heading_unit,
    is_unknown,
    name_key,
    share_unit,
    spelling_key,
    words_of,
)

_NO_PALETTE = Palette()
_NO_FORMULA = (
    "price", "stock", "limit", "strength", "impact", "purity", "statistic", "code", "row number",
    "date", "property",
)  # fmt: skip
"""The meanings of headings over numbers that are no amounts."""


def _is_title(cell: str) -> bool:
    """Not so a molecular formula, which also stands under "Formula"."""
    return not re.fullmatch(r"C\d*H\d+([A-Z][a-z]?\d*)*", cell)


def _guess(table: RoleTable) -> None:
    guess_identity(table)
    if share_unit(table.heading("amount")):  # A share may be of the neat material. A mass is not.
        for column in table.free_columns():
            heading = table.table.names[column]
            is_mass = heading_means(heading, "amount") and not share_unit(heading)
            if is_mass and table.examples(column) and table.fits(column, "amount"):
                table.assign(column, "amount")
                break
    if (amounts := table.column("amount")) is not None:
        _leave_out_restated(table, amounts)
        if not table.is_stated(amounts) and len(twins := twin_columns(table, amounts)) > 1:
            for column in twins:
                table.assign(column, "version")
    # Each heading that turns out to be no dilution makes way for the next.
    for _ in table.table.names:
        _check_concentration(table)
        if table.has("dilution"):
            break
        table.guess_by_headings("dilution")
        if not table.has("dilution"):
            break
    if not table.has("amount", "version", "formula"):
        _guess_versions(table)
    guess_dilution(table, bare=True)


def _leave_out_restated(table: RoleTable, amounts: int) -> None:
    """A column in proportion to the amounts says them again, in percent or for another batch."""
    own = np.array(numbers_of(table, amounts))
    for column in (*table.free_columns(), *table.columns("dilution")):
        other = np.array(numbers_of(table, column))
        both = (own > 0) & (other > 0)
        if both.sum() > 1 and _is_restating(table.table.names[column]):
            scaled = own[both] * other[both].sum() / own[both].sum()
            if np.allclose(scaled, other[both], rtol=0.02, atol=0.002 * scaled.max()):
                table.leave_out(column, f'it is in proportion to "{table.heading("amount")}"')


def _is_restating(heading: str) -> bool:
    return heading_means(heading, "concentration") or not heading_means(heading, "dilution")


def _check_concentration(table: RoleTable) -> None:
    """Under "Concentration", perfumers put a dilution or a share of the formula."""
    column, heading = table.column("dilution"), table.heading("dilution")
    if column is None or not heading_means(heading, "concentration") or table.is_stated(column):
        return
    names = table.table.names
    for each in table.free_columns():
        is_plainer = not heading_means(names[each], "concentration")
        is_purity = heading_means(names[each], "purity") and has_usual_dilutions(table, each)
        if is_purity or (is_plainer and heading_means(names[each], "dilution")):
            table.leave_out(column, f'"{names[each]}" states the dilution')
            return
    question = f'is "{heading}" the dilution of each material, or its share of the formula?'
    has_numbers = any(table.table.columns[each].is_numeric for each in table.free_columns())
    if not (has_numbers or table.has("amount", "version")):
        table.assign(column, "amount")
    elif not has_usual_dilutions(table, column) and set(numbers_of(table, column)) != {100}:
        table.ask_role(column, question, ["dilution", LEFT_OUT])


def _guess_versions(table: RoleTable) -> None:
    """With no column headed as amounts, each column of numbers after the names is a formula."""
    first = min((c for role in IDENTIFYING for c in table.columns(role)), default=0)
    numeric = [
        column
        for column in table.free_columns()
        if column > first
        and table.table.columns[column].is_numeric
        and not heading_means(table.table.names[column], *_NO_FORMULA)
    ]
    if table.table.header is None and len(numeric) > 1:
        table.ask_column("amount", "there is no header. Which column has the amounts?", numeric)
    for column in numeric:
        table.assign(column, "amount" if table.table.header is None else "version")


FORMULA_TABLE = TableKind(
    "formulas",
    (
        ColumnRole(
            "formula", "Formula", "It names the formula that a row is part of", "formula", _is_title
        ),
        NAME,
        CAS,
        SMILES,
        ColumnRole("amount", "Amount", "Grams, parts or percent", "amount", starts_with_number),
        ColumnRole(
            "version", "One formula", "The amounts of the formula of this name", several=True
        ),
        DILUTION,
        ColumnRole("density", "Density", "Grams per milliliter", "density", starts_with_number),
        UNIT,
        ColumnRole("locked", "Locked", "A design keeps the ticked lines", "locked"),
    ),
    (IDENTIFYING, ("amount", "version")),
    _guess,
    material_table,
)


@dataclass(frozen=True)
class FormulaRows:
    formulas: tuple[Formula, ...]
    new: tuple[Material, ...]
    """What the formulas name and the palette lacks."""
    incomplete: frozenset[str]
    """The formulas of which a row was left out, or had a bad structure."""


@dataclass(frozen=True)
class ImportedFormulas(Imported[tuple[Formula, ...]]):
    """With `new` and `incomplete` as in `FormulaRows`."""

    new: tuple[Material, ...] = ()
    incomplete: frozenset[str] = frozenset()


def read_formulas(
    path: Path,
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
    palette: Palette = _NO_PALETTE,
) -> ImportedFormulas:
    """The formulas in a table, and the problems found in it.

    In the order of their first rows. Percentages and parts are taken as grams.
    """
    read = read_with_roles(path, FORMULA_TABLE, partial(formula_rows, palette), choices, progress)
    rows = read.value
    return ImportedFormulas(rows.formulas, read.problems, read.columns, rows.new, rows.incomplete)


def formula_rows(palette: Palette, table: RoleTable, progress: Progress) -> FormulaRows:
    """The formulas of a table with the roles of `FORMULA_TABLE`, made of the palette's bottles."""
    sheet = MaterialSheet(table, progress)
    reader, blocks = _LineReader(sheet, palette), sheet.blocks()
    stem, versions = PurePath(table.name).stem, table.columns("version")
    titles, formula_names = [stem] * len(blocks), _formula_names(table)
    if len(blocks) > 1 and not table.has("formula"):
        options = {"several": f"{len(blocks)} formulas", "one": "one formula"}
        if table.answer("tables", "the header comes again. What is below it?", options) != "one":
            titles = [_title(sheet, blocks, at) or f"{stem} {at + 1}" for at in range(len(blocks))]
    for title, block in zip(titles, blocks, strict=True):
        prefix = "" if title == stem else title
        for row in sheet.counting(block.rows):
            # A formula's name may be written only once, as in merged cells.
            prefix = formula_names[row] or prefix
            if not reader.is_line(row):
                continue
            for column in table.columns("amount"):
                reader.add_line(prefix or title, row, column)
            for column in versions:
                name = f"{prefix} {table.table.names[column]}".strip()
                reader.lines.setdefault(name, [])
                if not is_unknown(table.cells(column)[row]):
                    reader.add_line(name, row, column)
    sheet.require_any(sum(map(len, reader.lines.values())), "formula")
    if reader.as_stocked:
        bottles = [f"{each.name} ({percent(each.dilution)})" for each in reader.as_stocked]
        table.report(f"Taken as diluted in the palette: {listed(bottles, 6)}.")
    if reader.bottles.longer_names:
        pairs = [f'"{name}" as "{own}"' for name, own in reader.bottles.longer_names.items()]
        table.report(f"Found in the palette under another name: {listed(pairs, None)}.")
    formulas = tuple(Formula(name, tuple(own)) for name, own in reader.lines.items())
    return FormulaRows(formulas, tuple(reader.bottles.new), frozenset(reader.incomplete))


def _formula_names(table: RoleTable) -> list[str]:
    """Each row's. Two spellings may be a slip, or codes such as "a" and "A"."""
    names, spellings = table.texts("formula"), dict[str, str]()
    for name in dict.fromkeys(names):
        if (first := spellings.setdefault(spelling_key(name), name)) != name:
            options = {"one": "one formula", "two": "two formulas"}
            if table.answer("spellings", f'what are "{first}" and "{name}"?', options) == "two":
                return names
    return [spellings[spelling_key(name)] for name in names]


def _title(sheet: MaterialSheet, blocks: list[Block], at: int) -> str:
    """The lone cell above a table's header, which is taken out of the table before."""
    if at and sheet.is_lone(last := blocks[at - 1].rows[-1]):
        blocks[at - 1].rows.pop()
        return sheet.filled_cells(last)[0]
    return next((row[0] for row in reversed(blocks[at].above) if len(row) == 1), "")


class _LineReader:
    """Gathers the lines of each formula, and what they add to the palette."""

    def __init__(self, sheet: MaterialSheet, palette: Palette) -> None:
        self._sheet, self._table = sheet, sheet.table
        self._dilution = sheet.dilution_unit()
        self._amounts = self._table.columns("amount") + self._table.columns("version")
        self._kinds: dict[str, str] = {}
        """Whether a formula is in masses or in shares."""
        self.bottles = _BottleFinder(palette)
        self.lines: dict[str, list[Line]] = {}
        self.incomplete: set[str] = set()
        self.as_stocked: dict[Material, None] = {}
        """The solutions that lines were taken to mean, where the file states no dilution."""

    def is_line(self, row: int) -> bool:
        """Not so a subtitle such as "Top notes", or a sum under a column."""
        text = self._table.cells(self._amounts[0])[row]
        if self._sheet.is_named(row):
            return bool(text) or not is_pyramid_level(self._table.texts("name")[row])
        try:
            total = quantities.number_and_unit(text, self._sheet.decimal)[0]
        except InputError:
            return bool(text)
        sums = [sum(line.grams for line in own) for own in self.lines.values()]
        return not any(isclose(total, each, rel_tol=0.005) for each in (*sums, sum(sums)))

    def add_line(self, formula: str, row: int, column: int) -> None:
        lines, sound = self.lines.setdefault(formula, []), False
        with self._sheet.reporting(row):
            try:
                grams = self._grams(formula, row, column)
            except InputError as error:
                raise BadCell(str(error), column) from None
            line, sound = self._line(row, column, grams)
            lines.append(line)
        if not sound:
            self.incomplete.add(formula)

    def _grams(self, formula: str, row: int, column: int) -> float:
        text, heading = self._table.cells(column)[row], self._table.table.names[column]
        if is_unknown(text):
            raise InputError("there is no amount.")
        value, unit = quantities.number_and_unit(text, self._sheet.decimal)
        unit = unit or fold_text(self._table.texts("unit")[row])
        if unit in SHARES:
            grams = SHARES[unit] / (heading_unit(heading, SHARES) or 0.01)
        elif not unit or unit.startswith(("part", "teil")):
            unit, named = "", [w for w in words_of(heading) if w in MILLILITERS or w in DROPS]
            grams = heading_unit(heading, GRAMS) or (self._weight(named[0], row) if named else 1.0)
        elif unit in GRAMS or unit in MILLILITERS or unit in DROPS:
            grams = GRAMS.get(unit) or self._weight(unit, row)
        else:
            raise InputError(f'"{text}" is not a mass or a share. Give it in g, mg or %.')
        kind = "shares" if unit in SHARES else "masses"
        if unit and self._kinds.setdefault(formula, kind) != kind:
            raise InputError(
                f'"{text}" cannot be compared with the {self._kinds[formula]} above it.'
            )
        return value * grams

    def _weight(self, unit: str, row: int) -> float:
        """The grams of a drop, or of one unit of volume."""
        table = self._table
        if unit in DROPS:
            options = {"0.02": "0.02 g", "0.03": "0.03 g", "0.05": "0.05 g"}
            question = "it has drops, and formulas are kept by weight. What does your drop weigh?"
            return float(table.answer("drop", question, options))
        density = table.texts("density")[row]
        if not is_unknown(density):
            return MILLILITERS[unit] * quantities.number_and_unit(density, self._sheet.decimal)[0]
        question = (
            "it has volumes, and formulas and use limits go by weight. Materials weigh from about "
            "0.8 to 1.2 g per ml, and a column of densities would make it exact. "
            "What does 1 ml weigh?"
        )
        options = {"1": "1 g", "0.9": "0.9 g, as most oils", "0.8": "0.8 g, as ethanol"}
        return MILLILITERS[unit] * float(table.answer("milliliter", question, options))

    def _line(self, row: int, column: int, grams: float) -> tuple[Line, bool]:
        """The line, and whether its structure was sound."""
        sheet, table = self._sheet, self._table
        cas, smiles = sheet.cas(row), sheet.smiles(row)
        name = table.texts("name")[row] or cas or smiles or table.texts("smiles")[row]
        if not name:
            raise InputError("there is no material.")
        dilution = (sheet.solution(row, self._dilution) or (without_dilution(name)[1],))[0]
        if dilution is None and (stocked := self.bottles.solution_named(name)):
            dilution = self._unstated_dilution(stocked)
        material = self.bottles.bottle(Material(name, cas, smiles), dilution)
        weighed = dilution or material.dilution
        if weighed < 1 and self._is_of_neat_material(column):
            grams /= weighed
        locked = bool(TICKS.get(mark := table.texts("locked")[row].lower(), mark == "1"))
        made_up = 1.0 if dilution is None else min(round(dilution / material.dilution, 14), 1)
        sound = bool(smiles) or is_unknown(table.texts("smiles")[row])
        return Line(material.name, grams, made_up, locked), sound

    def _is_of_neat_material(self, column: int) -> bool:
        """Under "Abs %" or "Neat g", an amount may leave out the solvent of its dilution."""
        heading = self._table.table.names[column]
        if not heading_means(heading, "neat amount"):
            return False
        options = {"neat": "the neat material", "weighed": "the solution, as weighed"}
        question = f'for a diluted material, what does "{heading}" count?'
        return self._table.answer("amounts", question, options) == "neat"

    def _unstated_dilution(self, stocked: Material) -> float | None:
        """Among stated dilutions a blank may mean neat. Without any, a name means its bottle."""
        column = self._table.column("dilution")
        if column is not None and self._table.examples(column):
            question = (
                f"{stocked.name} has no dilution here, and the palette has it at "
                f"{percent(stocked.dilution)}. What does a blank dilution mean?"
            )
            options = {"neat": "neat", "stocked": "as in the palette"}
            if self._table.answer("blank", question, options) == "neat":
                return 1.0
        self.as_stocked[stocked] = None
        return None


class _BottleFinder:
    """Finds the palette's bottle for a line, or makes a new material."""

    def __init__(self, palette: Palette) -> None:
        self.new: list[Material] = []
        self.longer_names: dict[str, str] = {}
        """For a line's name, that of the bottle that it was taken to be short for."""
        self._stocked = palette.materials
        self._bottles: dict[str, list[Material]] = {}
        self._names: set[str] = set()
        for material in palette.materials:
            self._add(material)

    def _add(self, material: Material) -> None:
        self._names.add(name_key(material.name))
        for key in dict.fromkeys(_keys(material)):
            self._bottles.setdefault(key, []).append(material)

    def solution_named(self, name: str) -> Material | None:
        """The diluted bottle of this very name, if the name does not say that it is diluted."""
        bottle = next(iter(self._bottles.get(f"={name_key(name)}", [])), None)
        return bottle if bottle and bottle.dilution < 1 and not without_dilution(name)[1] else None

    def bottle(self, wanted: Material, dilution: float | None) -> Material:
        """With no dilution stated, a name means its bottle, and a CAS number the neat one."""
        exact = self._bottles.get(_keys(wanted)[0], [])
        if dilution is None and exact and _agree(exact[0], wanted):
            return exact[0]
        least = (dilution or 1) * (1 - 1e-9)
        found = (bottle for key in _keys(wanted) for bottle in self._bottles.get(key, []))
        if fitting := [m for m in found if _agree(m, wanted) and m.dilution >= least]:
            return min(fitting, key=lambda material: material.dilution)
        if not exact and (stocked := self._only_bottle(wanted, least)):
            self.longer_names[wanted.name] = stocked.name
            return stocked
        base, in_name, solvent = without_dilution(wanted.name)
        name = wanted.name
        if name_key(name) in self._names and exact and _agree(exact[0], wanted):
            name, in_name = f"{base} {100 * (dilution or 1):g}%", dilution
        numbered = (f"{name} #{number}" if number > 1 else name for number in count(1))
        name = next(each for each in numbered if name_key(each) not in self._names)
        own = max(in_name or 1, dilution or 0)
        if exact and _agree(exact[0], wanted):  # The same substance, so it smells the same.
            wanted = replace(exact[0], price=None, stock=None)
        self.new.append(replace(wanted, name=name, dilution=own, solvent=solvent))
        self._add(self.new[-1])
        return self.new[-1]

    def _only_bottle(self, wanted: Material, least_dilution: float) -> Material | None:
        """A formula says "Hedione" where the stock list says "Hedione (Firmenich)"."""
        entry = library_entry(wanted) if self._stocked else None
        fitting = [
            bottle
            for bottle in (self._by_entry.get(entry.name, []) if entry else [])
            if bottle.dilution >= least_dilution and is_short_for(wanted.name, bottle.name)
        ]
        weakest = min((bottle.dilution for bottle in fitting), default=1)
        nearest = [bottle for bottle in fitting if bottle.dilution == weakest]
        return nearest[0] if len(nearest) == 1 else None

    @cached_property
    def _by_entry(self) -> dict[str, list[Material]]:
        bottles: dict[str, list[Material]] = {}
        for bottle in self._stocked:
            if entry := library_entry(bottle):
                bottles.setdefault(entry.name, []).append(bottle)
        return bottles


def _keys(material: Material) -> list[str]:
    names = f"={name_key(material.name)}", name_key(without_dilution(material.name)[0])
    return [*names, *filter(None, (material.cas, material.smiles and inchikey(material.smiles)))]


def _agree(known: Material, wanted: Material) -> bool:
    """One name with two structures is two materials."""
    if not (known.smiles and wanted.smiles):
        return True
    return inchikey(known.smiles) == inchikey(wanted.smiles)
