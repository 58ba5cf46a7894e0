"""How strong a substance smells: the grams of linalool that one gram of it is worth.

It comes from a published dose-response curve, or else a published detection threshold, or else
an estimate from the structure.
"""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.data.catalogue import references
from olfgui.model.data.molecules import parse_smiles
from olfgui.model.data.molecules.structures import chem, smarts_pattern
from olfgui.model.errors import InputError
from olfgui.model.mixture.materials import Origin
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats

if TYPE_CHECKING:
    from rdkit.Chem import Mol

EXPONENT = 0.35
"""Of the power law from dose to perceived strength: twice the dose smells 27% stronger."""
BARELY_DETECTABLE = 1.4
"""On the labelled magnitude scale."""
PURE_GAS = 6.0
DOSES = np.logspace(-6, 0, 25)
LINALOOL = 5.5
"""What `from_curve` gives for it."""
DAMASCENONE = 5.7
"""The same for β-damascenone, whose threshold in water is like that of the potent classes."""
SLOPE, OFFSET = 0.6, 2.2
"""The line from the odor value to `from_curve`, over the materials that have a curve."""
LITERS_PER_MOLE = 24.45
PPM_PER_MMHG = 1e6 / 760
STEEPEST = 0.3
"""A few curves were fitted as steps, which no nose follows. They get this width, in decades."""
LOWEST_THRESHOLD = -6.5
TABLES = ("wakayama_2019", "abraham_2012", "mayhew_2022")
GROUPS = {
    "alcohol": "[OX2H][CX4]",
    "phenol": "[OX2H]c",
    "acid": "[CX3](=O)[OX2H]",
    "aldehyde": "[CX3H1](=O)[#6]",
    "ketone": "[#6][CX3](=O)[#6]",
    "ester": "[CX3;!R](=O)[OX2][#6]",
    "lactone": "[#6X3;R](=O)[#8X2;R]",
    "ether": "[OX2;!$(OC=O)]([#6])[#6]",
    "enone": "C=CC=O",
    "alkene": "C=C",
    "thiol": "[SX2;H1,H2]",
    "sulfide": "[#16X2H0]",
    "amine": "[NX3;!$(NC=O);!$(N=O);!$([N+])]",
    "amide": "[NX3]C=O",
    "aromatic nitrogen": "n",
    "nitrile": "C#N",
    "halogen": "[F,Cl,Br,I]",
}
POTENT = {
    "3-alkyl-2-methoxypyrazines": "[CH3]Oc1nccnc1[CX4][CX4]",
    "geosmin": "[CH3][CH]1[CH2][CH2][CH2]C2([CH3])[CH2][CH2][CH2][CH2]C12[OH]",
    "2-methylisoborneol": "[CH3]C1([CH3])[CH]2[CH2][CH2]C1([CH3])C([CH3])([OH])[CH2]2",
    "2,6-dihaloanisoles": "[CH3]Oc1c([Cl,Br])cccc1[Cl,Br]",
}
"""Smelled at about 10 ng in a liter of water or less. The tables have none to learn from."""
# Each feature's weight in the saturated vapor and in the threshold, both as logarithms of ppm.
# `python -m tests.benchmarks.mixture_strength` fits them and prints this table.
WEIGHTS = {
    "constant": (8.627, 1.564),
    "atoms to 5": (-0.067, 0.041),
    "atoms to 9": (-0.079, -0.618),
    "atoms to 14": (-0.219, 0.705),
    "weight": (-0.229, -0.612),
    "refractivity": (-1.447, -0.711),
    "log P": (0.348, 1.033),
    "polar surface": (-1.028, 0.612),
    "polar": (0.037, -0.835),
    "donors": (-0.752, -0.947),
    "rings": (-0.342, -0.011),
    "aromatic rings": (-0.456, -0.429),
    "rotatable bonds": (0.277, -0.115),
    "branches": (0.463, 0.086),
    "alcohol": (-0.358, 0.903),
    "phenol": (-0.399, -0.159),
    "acid": (-0.971, -1.355),
    "aldehyde": (-0.434, -0.931),
    "ketone": (-0.444, -0.454),
    "ester": (0.274, -0.082),
    "lactone": (-1.310, -0.931),
    "ether": (0.096, 0.220),
    "enone": (-0.157, -0.132),
    "alkene": (-0.008, -0.437),
    "thiol": (0.135, -3.794),
    "sulfide": (-0.594, -2.186),
    "amine": (0.418, 0.387),
    "amide": (-1.171, 0.333),
    "aromatic nitrogen": (-0.191, -0.361),
    "nitrile": (-0.818, 0.645),
    "halogen": (-0.456, 0.193),
}


@lru_cache(maxsize=200_000)
def potency(smiles: str, tables: StrengthTables) -> tuple[float, Origin]:
    molecule = parse_smiles(smiles)
    keys = smiles_keys(molecule)
    vapor, threshold = estimate_vapor_and_threshold(molecule)
    if (known := tables.vapors.of(keys)) is not None:
        vapor = known[0]
    if (curve := tables.curves.of(keys)) is not None:
        level, origin = from_curve(curve, vapor), Origin.DOSE_RESPONSE
    elif (known := tables.thresholds.of(keys)) is not None:
        level, origin = from_threshold(known[0], vapor), Origin.THRESHOLD
    else:
        level, origin = from_threshold(threshold, vapor), Origin.ESTIMATED
        level = max(level, DAMASCENONE if is_potent(molecule) else 0)
    return float(10 ** (max(level, 0) - LINALOOL)), origin


def from_curve(curve: Floats, vapor: float) -> float:
    """The decades from neat to barely detectable, of the power law with the curve's mean height."""
    top, midpoint, width = curve
    in_air = np.log10(DOSES) + min(vapor, PURE_GAS)
    heights = top / (1 + np.exp((midpoint - in_air) / width))
    return float(np.log10(heights.sum() / BARELY_DETECTABLE / (DOSES**EXPONENT).sum()) / EXPONENT)


def from_threshold(threshold: float, vapor: float) -> float:
    """Strength levels off above the threshold, so the odor value alone would overstate it."""
    return OFFSET + SLOPE * (min(vapor, PURE_GAS) - threshold)


@dataclass(frozen=True, eq=False)
class ValuesBySmiles:
    """By canonical SMILES. Several rows of one molecule are averaged."""

    exact: Mapping[str, Floats]
    any_form: Mapping[str, Floats]
    """Without stereochemistry."""

    def of(self, keys: tuple[str, str]) -> Floats | None:
        return self.exact.get(keys[0], self.any_form.get(keys[1]))


@dataclass(frozen=True, eq=False)
class StrengthTables:
    """Concentrations are decimal logarithms of ppm in air."""

    curves: ValuesBySmiles
    """The top of a logistic curve on the labelled magnitude scale, its midpoint and its width."""
    thresholds: ValuesBySmiles
    vapors: ValuesBySmiles
    """The saturated vapor."""


def smiles_keys(molecule: Mol) -> tuple[str, str]:
    return chem().MolToSmiles(molecule), chem().MolToSmiles(molecule, isomericSmiles=False)


def strength_data_at_hand() -> bool:
    return all(references()[name].at_hand() for name in TABLES)


def fetch_strength_data(progress: Progress = silent) -> None:
    """Download these tables and that of hours. A bench that is worked out afterwards uses them."""
    entries = references().values()
    for index, entry in enumerate(entries):
        entry.fetch(part_of(progress, index / len(entries), (index + 1) / len(entries)))


def load_strength_tables() -> StrengthTables:
    entries = (references()[name] for name in TABLES)
    return _read_tables(*(entry.fetch() if entry.at_hand() else None for entry in entries))


@cache
def _read_tables(
    curves: Path | None, thresholds: Path | None, vapors: Path | None
) -> StrengthTables:
    values = []
    for folder, rows in ((curves, _curves), (thresholds, _thresholds), (vapors, _vapors)):
        try:
            values.append(_averaged(rows(folder) if folder else ()))
        except (OSError, KeyError, ValueError, TypeError, csv.Error) as error:
            raise InputError(f"{folder}: this is not the published table. Replace it.") from error
    return StrengthTables(*values)


def _curves(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _with_molecules(folder):
        # The midpoint is given in micrograms per liter of air.
        midpoint = float(row["C"]) + math.log10(LITERS_PER_MOLE / float(row["MolecularWeight"]))
        yield row["IsomericSMILES"], [float(row["I_max"]), midpoint, max(float(row["D"]), STEEPEST)]


def _thresholds(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _with_molecules(folder):
        yield row["IsomericSMILES"], [-float(row["Log (1/ODT)"])]


def _vapors(folder: Path) -> Iterator[tuple[str, list[float]]]:
    for row in _csv_rows(folder / "behavior_1.csv"):
        if pressure := float(row["vapor.pressure.best.available"] or 0):
            yield row["Stimulus"], [math.log10(pressure * PPM_PER_MMHG)]


def _with_molecules(folder: Path) -> list[dict[str, str]]:
    molecules = {row["CID"]: row for row in _csv_rows(folder / "molecules.csv")}
    rows = _csv_rows(folder / "behavior.csv")
    return [row | molecules[row["Stimulus"]] for row in rows if row["Stimulus"] in molecules]


def _csv_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def _averaged(rows: Iterable[tuple[str, list[float]]]) -> ValuesBySmiles:
    groups: list[dict[str, list[list[float]]]] = [defaultdict(list), defaultdict(list)]
    for smiles, numbers in rows:
        if smiles and (molecule := chem().MolFromSmiles(smiles)):
            for group, key in zip(groups, smiles_keys(molecule), strict=True):
                group[key].append(numbers)
    return ValuesBySmiles(
        *({key: np.mean(rows, axis=0) for key, rows in g.items()} for g in groups)
    )


def estimate_vapor_and_threshold(molecule: Mol) -> tuple[float, float]:
    seen = features(molecule).items()
    vapor, threshold = (sum(WEIGHTS[name][at] * value for name, value in seen) for at in (0, 1))
    return vapor, max(threshold, LOWEST_THRESHOLD)


def is_potent(molecule: Mol) -> bool:
    small = molecule.GetNumHeavyAtoms() <= 14
    return small and any(molecule.HasSubstructMatch(smarts_pattern(s)) for s in POTENT.values())


def features(molecule: Mol) -> dict[str, float]:
    """Past the range of odorants, what could make a molecule seem ever stronger stops growing."""
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    atoms, polar = molecule.GetNumHeavyAtoms(), describe.CalcTPSA(molecule)
    logp, refractivity = describe.CalcCrippenDescriptors(molecule)
    return {
        "constant": 1,
        "atoms to 5": min(atoms, 5) / 2,
        "atoms to 9": min(atoms, 9) / 3,
        "atoms to 14": min(atoms, 14) / 4,
        "weight": describe.CalcExactMolWt(molecule) / 50,
        "refractivity": refractivity / 15,
        "log P": min(max(logp, -2), 7) / 2,
        "polar surface": polar / 30,
        "polar": float(polar > 0),
        "donors": min(describe.CalcNumHBD(molecule), 4),
        "rings": min(describe.CalcNumRings(molecule), 3),
        "aromatic rings": min(describe.CalcNumAromaticRings(molecule), 3),
        "rotatable bonds": min(describe.CalcNumRotatableBonds(molecule), 12) / 4,
        "branches": min(len(molecule.GetSubstructMatches(smarts_pattern("[D3,D4]"))), 8) / 2,
        **{
            name: float(molecule.HasSubstructMatch(smarts_pattern(s))) for name, s in GROUPS.items()
        },
    }
