"""Compositions: a GC-MS peak table, or a long table with a column that names the food or oil."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import Material, Part
from olfgui.model.mixture.reading.sheet import Imported, MaterialSheet, open_sheet
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    GRAMS,
    fold_text,
    is_unknown,
    name_key,
    share_unit,
)

MEANINGS = ("compound", "whole", "cas", "smiles", "content", "unit", "reported")
TRACE = 1e-4
_TRACE = re.compile(r"t|tr\.?|traces?|spur(en)?")
_UNIDENTIFIED = re.compile(
    r"(unknown|unidentified|not identified|n\.?i\.?|inconnu|non identifie|unbekannt|no match)s?"
    r"( .*|\d*)"
)
_MASSES = GRAMS | {"ng": 1e-9, "pg": 1e-12}
_RATIO = re.compile(r"\b([a-zµ]+) ?/ ?(\d*) ?([a-z]+)\b(?!.*/)")


@dataclass(frozen=True)
class _Peak:
    row: int
    name: str
    cas: str
    smiles: str
    amount: float
    of_mass: bool | None
    """Else an area or an emission, which only compares with its like. None for a trace."""


def read_compositions(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[tuple[Material, ...]]:
    """With no column of amounts, the compounds are only known to be present."""
    with open_sheet(path, choices, MEANINGS, progress) as sheet:
        sheet.require(
            'compounds, headed "Compound", "CAS" or "SMILES"', "compound", "cas", "smiles"
        )
        if "content" not in sheet.columns:
            sheet.report('No column is headed "Area %" or "Concentration", so amounts are unknown.')
        peaks: dict[str, list[_Peak]] = defaultdict(list)
        names, whole = dict[str, str](), path.stem
        for row in sheet.rows("compound", "cas", "smiles"):
            if not sheet.is_remark(row):
                whole = sheet.texts("whole")[row] or whole
                with sheet.reporting(row):
                    peak = _peak(sheet, row)
                    peaks[names.setdefault(name_key(whole), whole)].append(peak)
        found = (_material(sheet, name, own) for name, own in peaks.items())
        materials = tuple(material for material in found if material.parts)
        return sheet.read(materials, "identified compounds", len(materials))


def _peak(sheet: MaterialSheet, row: int) -> _Peak:
    cas, smiles = sheet.cas(row), sheet.smiles(row)
    name = sheet.texts("compound")[row]
    if is_unknown(name) or _UNIDENTIFIED.fullmatch(fold_text(name)):
        name = cas or smiles
    if "content" not in sheet.columns:
        return _Peak(row, name, cas, smiles, 1, False)
    text = sheet.texts("content")[row] or sheet.texts("reported")[row]
    if _TRACE.fullmatch(fold_text(text)):
        return _Peak(row, name, cas, smiles, TRACE, None)
    if not text:
        raise InputError(f"{name or 'the peak'} has no amount.")
    amount, written = sheet.value("content", row, _amount, 1) or (0, "")
    unit = _mass_share(written or sheet.texts("unit")[row] or sheet.header("content"))
    if unit and amount * unit > 1:
        raise InputError(f'"{text}" is more than 100%.')
    return _Peak(row, name, cas, smiles, amount * (unit or 1), unit is not None)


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


def _material(sheet: MaterialSheet, name: str, peaks: Sequence[_Peak]) -> Material:
    kinds = [peak.of_mass for peak in peaks if peak.of_mass is not None and peak.amount]
    of_mass = 2 * sum(kinds) >= len(kinds)
    for peak in peaks:
        if peak.amount and peak.of_mass is (not of_mass):
            cause = f"its unit cannot be compared with the others of {name}. The row was left out."
            sheet.report(cause, peak.row, "content")
    measured = [peak for peak in peaks if peak.of_mass is of_mass]
    total = sum(peak.amount for peak in measured) or 1
    if of_mass and total > 1.05:
        cause = f"{name} adds up to {total:.0%}, and was scaled to 100%."
        sheet.report(cause, peaks[0].row, "content")
    shares = [(peak, peak.amount / (1 if of_mass else total)) for peak in measured]
    shares += [(p, TRACE * (min(total, 1) if of_mass else 1)) for p in peaks if p.of_mass is None]
    excess = max(sum(share for _, share in shares), 1)
    parts = (
        Part(p.name, share / excess, p.cas, p.smiles) for p, share in shares if p.name and share
    )
    return Material(name, parts=tuple(parts), presence_only="content" not in sheet.columns)
