"""The public tables of dose-response curves, thresholds and vapor pressures."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.data.catalogue import references
from olfgui.model.data.molecules.structures import chem
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats

if TYPE_CHECKING:
    from rdkit.Chem import Mol

LITERS_PER_MOLE = 24.45
PPM_PER_MMHG = 1e6 / 760
STEEPEST = 0.3
"""A few curves were fitted as steps, which no nose follows. They get this width, in decades."""


@dataclass(frozen=True, eq=False)
class Values:
    """By canonical SMILES. Several rows of one molecule are averaged."""

    exact: Mapping[str, Floats]
    any_form: Mapping[str, Floats]
    """Without stereochemistry."""

    def of(self, keys: tuple[str, str]) -> Floats | None:
        return self.exact.get(keys[0], self.any_form.get(keys[1]))


@dataclass(frozen=True, eq=False)
class Tables:
    """Concentrations are decimal logarithms of ppm in air."""

    curves: Values
    """The top of a logistic curve on the labelled magnitude scale, its midpoint and its width."""
    thresholds: Values
    vapors: Values
    """The saturated vapor."""


def keys_of(molecule: Mol) -> tuple[str, str]:
    return chem().MolToSmiles(molecule), chem().MolToSmiles(molecule, isomericSmiles=False)


def strength_data_at_hand() -> bool:
    return all(entry.at_hand() for entry in references().values())


def fetch_strength_data(progress: Progress = silent) -> None:
    """Download the three tables. A bench that is worked out afterwards uses them."""
    entries = references().values()
    for index, entry in enumerate(entries):
        entry.fetch(part_of(progress, index / len(entries), (index + 1) / len(entries)))


def tables_at_hand() -> Tables:
    entries = (references()[name] for name in ("wakayama_2019", "abraham_2012", "mayhew_2022"))
    return _tables(*(entry.fetch() if entry.at_hand() else None for entry in entries))


@cache
def _tables(curves: Path | None, thresholds: Path | None, vapors: Path | None) -> Tables:
    values = []
    for folder, rows in ((curves, _curves), (thresholds, _thresholds), (vapors, _vapors)):
        try:
            values.append(_averaged(rows(folder) if folder else ()))
        except (OSError, KeyError, ValueError, TypeError, csv.Error) as error:
            raise InputError(f"{folder}: this is not the published table. Replace it.") from error
    return Tables(*values)


def _curves(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _with_molecules(folder):
        # The midpoint is given in micrograms per liter of air.
        midpoint = float(row["C"]) + math.log10(LITERS_PER_MOLE / float(row["MolecularWeight"]))
        yield row["IsomericSMILES"], [float(row["I_max"]), midpoint, max(float(row["D"]), STEEPEST)]


def _thresholds(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _with_molecules(folder):
        yield row["IsomericSMILES"], [-float(row["Log (1/ODT)"])]


def _vapors(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _rows(folder / "behavior_1.csv"):
        if pressure := float(row["vapor.pressure.best.available"] or 0):
            yield row["Stimulus"], [math.log10(pressure * PPM_PER_MMHG)]


def _with_molecules(folder: Path) -> list[dict[str, str]]:
    molecules = {row["CID"]: row for row in _rows(folder / "molecules.csv")}
    rows = _rows(folder / "behavior.csv")
    return [row | molecules[row["Stimulus"]] for row in rows if row["Stimulus"] in molecules]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def _averaged(rows: Iterable[tuple[str, list[float]]]) -> Values:
    groups: list[dict[str, list[list[float]]]] = [defaultdict(list), defaultdict(list)]
    for smiles, numbers in rows:
        if smiles and (molecule := chem().MolFromSmiles(smiles)):
            for group, key in zip(groups, keys_of(molecule), strict=True):
                group[key].append(numbers)
    return Values(*({key: np.mean(rows, axis=0) for key, rows in g.items()} for g in groups))
