"""Compositions: GC-MS peak tables, and tables of the compounds of several foods or oils."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path, PurePath, PureWindowsPath

import numpy as np

from olfgui.model.data.column_roles import (
    LEFT_OUT,
    ColumnRole,
    Imported,
    RoleTable,
    TableKind,
    read_with_roles,
)
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import Material, Part
from olfgui.model.mixture.reading.sheet import (
    CAS,
    IDENTIFYING,
    NAME,
    SMILES,
    UNIT,
    Block,
    MaterialSheet,
    guess_identity,
    material_table,
    numbers_of,
    starts_with_number,
    twin_columns,
)
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    GRAMS,
    fold_text,
    heading_means,
    is_number,
    is_unknown,
    share_unit,
    spelling_key,
)

MOST_REPEATED = 0.25
"""The share of rows that may name a compound again, as isomers do, within one composition."""
TRACE = 1e-4
_TRACE = re.compile(r"t|tr\.?|traces?|spur(en)?")
_UNIDENTIFIED = re.compile(
    r"(unknown|unidentified|not identified|n\.?i\.?|inconnu|non identifie|unbekannt|no match)s?"
    r"( .*|\d*)"
)
_MASSES = GRAMS | {"ng": 1e-9, "pg": 1e-12}
_RATIO = re.compile(r"\b([a-zµ]+) ?/ ?(\d*) ?([a-z]+)\b(?!.*/)")
_CLASS = re.compile(
    r"(\w+[ -])?(\w*terpen(e|oid)s|hydrocarbons|esters|alcohols|aldehydes|ketones|phenols|oxides"
    r"|acids|phenylpropanoids|compounds|derivatives|others)( ?\(.*\))?"
)
_LIBRARY = re.compile(r".*\\.*\.l", re.IGNORECASE)
_LABELS = (
    re.compile(r"(sample|probe|echantillon)( ?name)?"),
    re.compile(r"(data ?)?(file|datei|fichier)( ?name)?"),
)
"""What names a run in the lines above its table, the best first."""


def _is_amount(cell: str) -> bool:
    return starts_with_number(cell) or bool(_TRACE.fullmatch(fold_text(cell)))


def _guess(table: RoleTable) -> None:
    guess_identity(table)
    names = table.table.names
    # An instrument writes zeros under "Conc." where nothing was calibrated.
    while (column := table.column("content")) is not None and not table.is_stated(column):
        cells = (table.cells(column)[row] for row in MaterialSheet(table, silent).rows())
        if any(_is_amount(cell) and cell.strip("0., %") for cell in cells):
            break
        table.leave_out(column, "it holds no amount above 0")
        table.guess_by_headings("content")
    if column is not None and not table.is_stated(column):
        if len(twins := twin_columns(table, column)) > 1:
            for twin in twins:
                table.assign(twin, "composition")
    elif column is None and table.has(*IDENTIFYING):
        numeric = [
            each
            for each in table.free_columns()
            if table.table.columns[each].is_numeric or table.fits(each, "content")
            if not heading_means(names[each], "peak detail", "property", "code", "row number")
            if any(map(_is_amount, table.examples(each)))
        ]
        _guess_amounts(table, numeric)
    if table.has(*IDENTIFYING):
        _keep_runs_apart(table)


def _guess_amounts(table: RoleTable, numeric: list[int]) -> None:
    """Under unknown headings, numbers that add up to about 100 are a composition."""
    for column in numeric:
        if not table.has("whole") and 50 <= np.nansum(numbers_of(table, column)) <= 105:
            table.assign(column, "composition")
    if table.has("composition"):
        numeric = [c for c in numeric if np.nansum(numbers_of(table, c)) <= 105]
        for column in numeric:
            table.assign(column, "composition")
    elif numeric:
        options = {str(at + 1): table.table.names[c] for at, c in enumerate(numeric[:5])}
        options |= {"each": "each is one sample's"} if len(numeric) > 1 else {}
        question = 'no column is headed "Area" or "Concentration". Which has the amounts?'
        answer = table.answer("amounts", question, options | {"none": "none: only what is present"})
        if answer.isdigit():
            table.assign(numeric[int(answer) - 1], "content")
        for column in numeric if answer == "each" else ():
            table.assign(column, "composition")


def _keep_runs_apart(table: RoleTable) -> None:
    """Where many compounds come again, a column that tells their rows apart names the run."""
    compounds = next(table.texts(role) for role in IDENTIFYING if table.has(role))
    rows = [row for row, name in enumerate(compounds) if _is_identified(name)]
    keys = list(
        zip(compounds, *map(table.cells, table.columns("run")), _wholes(table), strict=True)
    )

    def repeats(*more: list[str]) -> int:
        return len(rows) - len({(keys[row], *(cells[row] for cells in more)) for row in rows})

    if (before := repeats()) <= MOST_REPEATED * len(rows):
        return
    for column in table.free_columns():
        cells = table.cells(column)
        if 2 * len({cells[row] for row in rows}) <= len(rows) and 2 * repeats(cells) < before:
            heading = table.table.names[column]
            question = f'compounds come again with another "{heading}". Is each a run of its own?'
            table.ask_role(column, question, ["run", LEFT_OUT])


def _wholes(table: RoleTable) -> list[str]:
    """A sample's name may be written only once, as in merged cells."""
    names, above = [], ""
    for text in table.texts("whole"):
        names.append(above := text or above)
    return names


COMPOSITION_TABLE = TableKind(
    "compositions",
    (
        replace(NAME, title="Compound", tip="It names the compound", meaning="compound"),
        ColumnRole("whole", "Sample", "It names the oil or food that was analysed", "whole"),
        ColumnRole("run", "Run", "It tells the runs of one sample apart", "run", several=True),
        CAS,
        SMILES,
        ColumnRole("content", "Amount", "An area or a concentration", "content", _is_amount),
        ColumnRole("composition", "One sample", "The amounts in the sample so named", several=True),
        UNIT,
        ColumnRole("reported", "As reported", "Read where the amount is blank", "reported"),
        ColumnRole("time", "Retention time", "It shows where a run starts", "retention", is_number),
    ),
    (IDENTIFYING,),
    _guess,
    material_table,
)


@dataclass(frozen=True)
class _Peak:
    row: int
    column: int | None
    name: str
    cas: str
    smiles: str
    amount: float
    of_mass: bool | None
    """Else an area or an emission, which only compares with its like. None for a trace."""


def read_compositions(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[tuple[Material, ...]]:
    """The compositions in a table or GC export, and the problems found in it.

    With no column of amounts, the compounds are only known to be present.
    """
    return read_with_roles(path, COMPOSITION_TABLE, compositions, choices, progress)


def compositions(table: RoleTable, progress: Progress) -> tuple[Material, ...]:
    """A material for each sample and run in a table with the roles of `COMPOSITION_TABLE`."""
    sheet = MaterialSheet(table, progress)
    side_by_side = table.columns("composition")
    if not table.has("content", "composition"):
        table.report("No column has amounts, so the compounds are only known to be present.")
    peaks: dict[str, list[_Peak]] = defaultdict(list)
    spellings: dict[str, str] = {}
    sample_names = _sample_names(sheet)
    for row in sheet.counting(_without_sums_and_hits(table, list(sample_names))):
        if _repeats_peak(table, row):
            table.report("It is the peak of the row above again, and was left out.", row)
            continue
        name = sample_names[row]
        samples: dict[int | None, str] = {
            column: f"{name} {table.table.names[column]}".strip()
            for column in side_by_side
            if not is_unknown(table.cells(column)[row])
        }
        if table.has("content") or not side_by_side:
            samples[table.column("content")] = name or PurePath(table.name).stem
        for column, sample in samples.items():
            with sheet.reporting(row):
                peak = _peak(sheet, row, column)
                peaks[spellings.setdefault(spelling_key(sample), sample)].append(peak)
    found = [_material(table, name, own) for name, own in peaks.items()]
    materials = tuple(material for material in found if material.parts)
    if empty := [material.name for material in found if not material.parts]:
        table.report(f"Left out, with no identified compound above 0: {listed(empty, 4)}.")
    sheet.require_any(len(materials), "identified compounds")
    return materials


def _sample_names(sheet: MaterialSheet) -> dict[int, str]:
    """For each row of a peak, its sample and run. "" where the file has only one."""
    table, wholes = sheet.table, _wholes(sheet.table)
    runs = _runs(sheet)
    parts = {
        row: (wholes[row], *(table.cells(c)[row] for c in table.columns("run")), title)
        for title, rows in runs.items()
        for row in rows
    }
    # A run is named only by what tells it from the other runs of its sample.
    by_whole = defaultdict(set)
    for own in parts.values():
        by_whole[own[0]].add(own)
    names = {}
    for whole, others in by_whole.items():
        telling = [at for at, texts in enumerate(zip(*others, strict=True)) if len(set(texts)) > 1]
        for own in others:
            names[own] = " ".join([whole, *(own[at] for at in telling)]).strip()
    return {row: names[own] for row, own in parts.items()}


def _runs(sheet: MaterialSheet) -> dict[str, list[int]]:
    """The rows of each run, by its name. A header may also come again on a run's next page."""
    table, blocks = sheet.table, sheet.blocks()
    amounts = [table.cells(c) for role in ("content", "composition") for c in table.columns(role)]
    for block, following in pairwise([*blocks, Block([])]):
        peaks = [
            row
            for row in block.rows
            if (sheet.is_named(row) or any(_is_amount(cells[row]) for cells in amounts))
            and not (following.rows and _label([sheet.filled_cells(row)]))
        ]
        last = peaks[-1] if peaks else -1
        following.above += [sheet.filled_cells(row) for row in block.rows if row > last]
        block.rows = peaks
    blocks = [block for block in blocks if block.rows]
    if len(blocks) == 1 and table.has("time") and not table.has("whole", "run"):
        blocks = _parted_by_time(table, blocks[0])
    runs: dict[str, list[int]] = {}
    for at, block in enumerate(blocks):
        if not at or _is_new_run(table, blocks[at - 1], block):
            title = _label(block.above) or f"{PurePath(table.name).stem} {len(runs) + 1}"
            rows = runs.setdefault(f"{title} ({len(runs) + 1})" if title in runs else title, [])
        rows += block.rows
    return runs


def _parted_by_time(table: RoleTable, block: Block) -> list[Block]:
    """Runs pasted under one header: the time starts again, and compounds come again."""
    times, names = numbers_of(table, table.columns("time")[0]), table.texts("name")
    counts = Counter(names[row] for row in block.rows if _is_identified(names[row]))
    blocks = [Block(block.above, block.rows[:1])]
    for before, row in pairwise(block.rows):
        if times[row] < times[before]:
            blocks.append(Block([]))
        blocks[-1].rows.append(row)
    is_in_order = all(len(each.rows) > 2 for each in blocks)
    return blocks if is_in_order and counts.total() > len(counts) else [block]


def _is_new_run(table: RoleTable, before: Block, block: Block) -> bool:
    if (label := _label(block.above)) and label != _label(before.above):
        return True
    if (column := table.column("time")) is not None:
        times = numbers_of(table, column)
        if times[block.rows[0]] < times[before.rows[-1]]:
            return True
        if times[block.rows[0]] >= times[before.rows[-1]]:  # Neither holds for a blank.
            return False
    if table.has("whole", "run"):
        return False
    options = {"several": "another run", "one": "more of the same run"}
    return table.answer("tables", "the header comes again. What is below it?", options) != "one"


def _label(rows: list[list[str]]) -> str:
    """The name in a line such as "Sample: peel" or "Data File Name, C:\\gc\\peel.qgd"."""
    pairs = [(row[0].split(":", 1) if len(row) == 1 else row[:2]) for row in rows if row]
    values = {fold_text(pair[0]).strip(" :"): pair[-1].strip() for pair in pairs if len(pair) == 2}
    sample, file = (
        next((value for key, value in values.items() if label.fullmatch(key)), "")
        for label in _LABELS
    )
    return sample or PureWindowsPath(file).stem


def _without_sums_and_hits(table: RoleTable, rows: list[int]) -> list[int]:
    """Tables in papers add up each class of compounds. Library reports list hits below a peak."""
    names = table.texts("name")
    classes = {
        r for r in rows if _CLASS.fullmatch(fold_text(names[r])) and not table.texts("cas")[r]
    }
    if 2 * len(classes) > len(rows):
        classes = set()  # It is a table of classes.
    elif classes:
        first = min(classes)
        table.report(f'Classes such as "{names[first]}" are sums, and were left out.')
    has_hits = any(_LIBRARY.fullmatch(name) for name in names)
    return [
        r for r in rows if r not in classes and not (has_hits and not table.texts("content")[r])
    ]


def _repeats_peak(table: RoleTable, row: int) -> bool:
    """The same amount again, at the same time as a library's next hit, or under the same name."""
    if not row or not table.has("content"):
        return False
    peak = "time" if table.texts("time")[row] else "name"
    same = [c for role in (peak, "content", "whole", "run") for c in table.columns(role)]
    is_known = peak == "time" or _is_identified(table.texts("name")[row])
    return is_known and all(table.cells(c)[row] == table.cells(c)[row - 1] for c in same)


def _is_identified(name: str) -> bool:
    return not (is_unknown(name) or _UNIDENTIFIED.fullmatch(fold_text(name)))


def _peak(sheet: MaterialSheet, row: int, column: int | None) -> _Peak:
    table = sheet.table
    # ChemStation puts the library's path in the peak's row, and the best hit below it.
    names = table.texts("name")
    hit = row + 1 if _LIBRARY.fullmatch(names[row]) and row + 1 < len(names) else row
    cas, smiles = sheet.cas(hit), sheet.smiles(hit)
    if not _is_identified(name := names[hit]) or _LIBRARY.fullmatch(name):
        name = cas or smiles
    if column is None:
        return _Peak(row, column, name, cas, smiles, 1, False)
    text = table.cells(column)[row] or table.texts("reported")[row]
    if _TRACE.fullmatch(fold_text(text)):
        return _Peak(row, column, name, cas, smiles, TRACE, None)
    if not text:
        raise InputError(f"{name or 'the peak'} has no amount.")
    amount, written = sheet.value(column, row, _amount, 1) or (0, "")
    unit = _mass_share(written or table.texts("unit")[row] or table.table.names[column])
    if unit and amount * unit > 1:
        raise InputError(f'"{text}" is more than 100%.')
    return _Peak(row, column, name, cas, smiles, amount * (unit or 1), unit is not None)


def _amount(text: str, unit: float, decimal: str) -> tuple[float, str] | None:
    """A range counts as its middle, and "<0.1" as 0.1."""
    if is_unknown(text):
        return None
    if ends := re.fullmatch(r"([\d.,]+) ?%? ?[-–] ?([\d.,]+.*)", text):
        high, written = quantities.number_and_unit(ends[2], decimal)
        return (quantities.number(ends[1], decimal) + high) / 2, written
    return quantities.number_and_unit(re.sub(r"^[<≤~] ?| ?± ?[\d.,]+", "", text), decimal)


def _mass_share(unit: str) -> float | None:
    """What a number in this unit is as a share of the mass. A liter counts as a kilogram."""
    ratio = _RATIO.search(fold_text(unit))
    masses = _MASSES | {"l": 1e3, "ml": 1.0}
    if ratio and ratio[1] in _MASSES and ratio[3] in masses:
        return _MASSES[ratio[1]] / ((int(ratio[2] or 1) or 1) * masses[ratio[3]])
    return share_unit(unit)


def _material(table: RoleTable, name: str, peaks: Sequence[_Peak]) -> Material:
    kinds = [peak.of_mass for peak in peaks if peak.of_mass is not None and peak.amount]
    of_mass = 2 * sum(kinds) >= len(kinds)
    for peak in peaks:
        if peak.amount and peak.of_mass is (not of_mass):
            cause = f"its unit cannot be compared with the others of {name}. The row was left out."
            table.report(cause, peak.row, peak.column)
    measured = [peak for peak in peaks if peak.of_mass is of_mass]
    total = sum(peak.amount for peak in measured) or 1
    if not of_mass and peaks[0].column in table.columns("composition") and 1 < total <= 105:
        total = max(total, 100)  # They are percentages, and the rest was not identified.
    if of_mass and total > 1.05:
        cause = f"{name} adds up to {total:.0%}, and was scaled to 100%."
        table.report(cause, peaks[0].row, peaks[0].column)
    shares = [(peak, peak.amount / (1 if of_mass else total)) for peak in measured]
    shares += [(p, TRACE * (min(total, 1) if of_mass else 1)) for p in peaks if p.of_mass is None]
    excess = max(sum(share for _, share in shares), 1)
    parts = (
        Part(p.name, share / excess, p.cas, p.smiles) for p, share in shares if p.name and share
    )
    return Material(name, parts=tuple(parts), presence_only=peaks[0].column is None)
