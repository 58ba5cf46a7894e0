"""The catalogue's two studies of mixtures, read from their published files."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats, Ints

type Composition = tuple[tuple[str, float], ...]
"""Each molecule's SMILES, and its share of the mass from 0 to 1. The rest is solvent."""


@dataclass(frozen=True, eq=False)
class RatedMixtures:
    """Mixtures and single molecules, with a panel's mean ratings."""

    names: tuple[str, ...]
    compositions: tuple[Composition, ...]
    descriptors: tuple[str, ...]
    values: Floats
    """Mixtures × descriptors. NaN is not rated."""


@dataclass(frozen=True, eq=False)
class RatedPairs:
    """How different people found two mixtures, each of equally strong molecules."""

    names: tuple[str, ...]
    mixtures: tuple[tuple[str, ...], ...]
    """The SMILES in each."""
    pairs: Ints
    """Pairs × 2, as places in `mixtures`."""
    distances: Floats
    """From 0 to 1."""
    triangle_tests: Ints
    """The pairs whose distance is the share of right answers in a triangle test."""


def read_dream2025(folder: Path) -> RatedMixtures:
    """The rated stimuli that hold an odorant. A mixture is taken as equal parts of its stocks."""
    try:
        smiles = {row["molecule"]: row["SMILES"] for row in _rows(folder, "Task2/CID.csv")}
        stocks = {
            row["id"]: (row["CID"], float(row["dilution"]))
            for row in _rows(folder, "Task2/TASK2_Component_definition.csv")
        }
        recipes = {
            row["id"]: row["components"].split(";")
            for row in _rows(folder, "Task2/TASK2_Stimulus_definition.csv")
        }
        mixtures = _rows(folder, "Task2/TASK2_Train_mixture_Dataset.csv")
        singles = _rows(folder, "Task2/Task2_single_RATA_fixed_V1.csv")
        rated = {
            row["stimulus"]: row
            for row in (*_rows(folder, "Task1/TASK1_training_All.csv"), *singles, *mixtures)
        }
        # A single's `components` are numbered differently from the stocks.
        held = {
            row["stimulus"]: [(row["molecule"], float(row["dilution"]))]
            for row in (*_rows(folder, "Task1/TASK1_Stimulus_definition.csv"), *singles)
        } | {row["stimulus"]: [stocks[at] for at in recipes[row["stimulus"]]] for row in mixtures}
        compositions = {
            name: tuple((smiles[cid], share / len(parts)) for cid, share in parts if smiles[cid])
            for name, parts in held.items()
        }
        names = tuple(name for name in rated if compositions[name])
        descriptors = tuple(mixtures[0])[1:]
        values = [[float(rated[name].get(word, "nan")) for word in descriptors] for name in names]
    except (LookupError, ValueError, TypeError, csv.Error) as error:
        raise InputError(f"{folder}: these are not the published tables. Replace them.") from error
    return RatedMixtures(
        names, tuple(map(compositions.__getitem__, names)), descriptors, np.array(values)
    )


def read_pommix(folder: Path) -> RatedPairs:
    """The pairs in the order of the published table."""
    try:
        mixtures = {
            (row["Dataset"], float(row["Mixture Label"])): tuple(
                cell for heading, cell in row.items() if heading.startswith("smi_") and cell
            )
            for row in _rows(folder, "mixture_smi_definitions_clean.csv")
        }
        places = {key: place for place, key in enumerate(mixtures)}
        rows = _rows(folder, "mixtures_combined.csv")
        keys = [[(row["Dataset"], float(row[f"Mixture {n}"])) for n in (1, 2)] for row in rows]
        return RatedPairs(
            tuple(f"{study}: {one:g} and {other:g}" for (study, one), (_, other) in keys),
            tuple(mixtures.values()),
            np.array([[places[key] for key in pair] for pair in keys]),
            np.array([float(row["Experimental Values"]) for row in rows]),
            np.flatnonzero([row["Dataset"] == "Bushdid" for row in rows]),
        )
    except (LookupError, ValueError, TypeError, csv.Error) as error:
        raise InputError(f"{folder}: these are not the published tables. Replace them.") from error


def mixture_ratings(name: str, folder: Path) -> Ratings:
    """The study of this catalogue name as a table: a row for each stimulus, or each pair."""
    import pandas as pd

    if name == "pommix":
        pairs = read_pommix(folder)
        table = pd.DataFrame({"Perceived distance": pairs.distances}, list(pairs.names))
    else:
        rated = read_dream2025(folder)
        table = pd.DataFrame(rated.values, list(rated.names), list(rated.descriptors))
    return Ratings.from_frame(table.rename_axis("sample").reset_index())


def _rows(folder: Path, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / name).read_text("utf-8-sig").splitlines()))
