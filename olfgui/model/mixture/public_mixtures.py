"""The models that are learned from the catalogue's rated mixtures, where those are at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.rated_mixtures import Composition, read_dream2025, read_pommix
from olfgui.model.mixture.bench import BenchModel, work_out
from olfgui.model.mixture.difference import LearnedDifferenceModel
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.learning import PLEASANTNESS, LearnedMixtureModel
from olfgui.model.mixture.materials import Material, Palette
from olfgui.model.mixture.odors import Odorants
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True)
class MixtureAccuracy:
    """The mean r between predicted and rated profiles of held-out mixtures."""

    seen: float
    unseen: float
    """Where the panel rated none of the mixture's molecules."""
    trivial: float
    """Of the mean profile."""


ACCURACY = MixtureAccuracy(0.81, 0.61, 0.44)
"""`python -m tests.benchmarks.mixture_learning` prints these."""


def panel_model(model: OdorModel) -> LearnedMixtureModel | None:
    """Learned from `dream2025`, for benches of this odor model. The first call takes seconds.

    None without those data, or if the model cannot predict from structures. Nothing is downloaded.
    """
    entry = catalogue()["dream2025"]
    return _panel_model(model, entry.fetch()) if model.predictor and entry.at_hand() else None


def difference_model(model: OdorModel) -> LearnedDifferenceModel | None:
    """As `panel_model`, from `pommix`."""
    entry = catalogue()["pommix"]
    return _difference_model(model, entry.fetch()) if model.predictor and entry.at_hand() else None


def pleasantness(bench: BenchModel, formulas: Sequence[Formula]) -> Floats | None:
    """Each formula's, from 0 to 10, by `panel_model`. The panel's mean is about 5."""
    learned = panel_model(bench.model)
    if learned is None:
        return None
    predicted = learned.predict([bench.odorants(formula) for formula in formulas])
    smelled = [bench.profile_and_strength(*bench.amounts(formula))[1] > 0 for formula in formulas]
    return np.where(smelled, predicted.values[:, learned.descriptors.index(PLEASANTNESS)], np.nan)


@lru_cache(maxsize=2)
def _panel_model(model: OdorModel, folder: Path) -> LearnedMixtureModel:
    rated = read_dream2025(folder)
    trials = odorants_of(model, rated.compositions)
    return LearnedMixtureModel(model, trials, rated.values, rated.descriptors)


@lru_cache(maxsize=2)
def _difference_model(model: OdorModel, folder: Path) -> LearnedDifferenceModel:
    rated = read_pommix(folder)
    mixtures = equally_strong(model, rated.mixtures)
    return LearnedDifferenceModel(model, mixtures, rated.pairs, rated.distances)


def odorants_of(model: OdorModel, compositions: Sequence[Composition]) -> list[Odorants]:
    """Mixtures of structures, as the learned models take them."""
    structures = dict.fromkeys(smiles for parts in compositions for smiles, _ in parts)
    rows = {smiles: row for row, smiles in enumerate(structures)}
    materials = (Material(f"Odorant {row}", smiles=smiles) for smiles, row in rows.items())
    notes = work_out(Palette(tuple(materials)), model).notes
    return [
        notes.odorants(
            np.array([rows[smiles] for smiles, _ in parts]), np.array([share for _, share in parts])
        )
        for parts in compositions
    ]


def equally_strong(model: OdorModel, mixtures: Sequence[Sequence[str]]) -> list[Odorants]:
    """Mixtures of SMILES in which each molecule was diluted to the same strength."""
    found = odorants_of(model, [tuple((smiles, 1.0) for smiles in each) for each in mixtures])
    return [replace(each, loads=np.ones(len(each.keys))) for each in found]
