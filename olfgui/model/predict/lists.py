"""Predicting for a whole file, whose bad rows keep their places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import MoleculeRow, NameIndex, read_molecules, skeleton_key
from olfgui.model.data.spectra import BadRecord, Spectrum, holds_spectra, read_spectra
from olfgui.model.predict.model import Prediction, PredictionModel
from olfgui.model.predict.spectral import spectral_training_data
from olfgui.model.predict.spectrum_features import share_in_range
from olfgui.model.progress import Progress, silent

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices

_ROW_TEXTS = ("unlike", "problems", "odorless", "form_notes", "form_words")


@dataclass(frozen=True, eq=False)
class PredictionList:
    """The rows of a file of molecules or spectra."""

    source: str
    rows: tuple[MoleculeRow, ...]
    spectra: Mapping[int, Spectrum] | None = None
    """By row, if it is the spectra that are predicted from."""

    def input(self, row: int) -> str | Spectrum | None:
        if self.spectra is None:
            return self.rows[row].smiles or None
        return self.spectra.get(row)

    def take(self, rows: Sequence[int]) -> PredictionList:
        spectra = self.spectra and {
            at: self.spectra[row] for at, row in enumerate(rows) if row in self.spectra
        }
        return PredictionList(self.source, tuple(self.rows[row] for row in rows), spectra)


def read_list(
    path: Path,
    index: NameIndex | None = None,
    progress: Progress = silent,
    choices: Choices | None = None,
) -> PredictionList:
    """A list of molecules, or a file of spectra. `choices` states how a table is read."""
    if not holds_spectra(path):
        return PredictionList(path.name, tuple(read_molecules(path, index, progress, choices)))
    records = read_spectra(path, progress).records
    rows = tuple(
        MoleculeRow(each.name, each.place, problem=each.cause)
        if isinstance(each, BadRecord)
        else MoleculeRow(each.name, f"record {number}", each.smiles, stated_key=each.molecule)
        for number, each in enumerate(records, start=1)
    )
    spectra = {row: each for row, each in enumerate(records) if isinstance(each, Spectrum)}
    return PredictionList(path.name, rows, spectra)


def with_spectra(molecules: PredictionList, spectra: Sequence[Spectrum]) -> PredictionList:
    """Give each row the first usable spectrum with the same first block of the InChIKey."""
    asked, first = _keys(molecules), dict[str, Spectrum]()
    for spectrum in spectra:
        key = _molecule(spectrum)
        if key in asked and not (key in first and share_in_range(first[key])):
            first[key] = spectrum
    rows, found = [], {}
    for at, row in enumerate(molecules.rows):
        if row.key in first:
            found[at], problem = first[row.key], ""
        else:
            problem = f"no spectrum has its InChIKey, {row.key}." if row.key else row.problem
        rows.append(replace(row, problem=problem))
    return PredictionList(molecules.source, tuple(rows), found)


def spectra_to_learn_from(
    molecules: PredictionList, spectra: Sequence[Spectrum], dataset: Dataset
) -> list[Spectrum]:
    """The spectra to learn from: not those of the list's molecules, unless `dataset` rates them.

    A model learns from the structures that spectra state, and would so know what it is asked.
    """
    rated = set(spectral_training_data(dataset, spectra).examples.keys)
    unrated = _keys(molecules) - rated
    return [spectrum for spectrum in spectra if _molecule(spectrum) not in unrated]


def _keys(molecules: PredictionList) -> set[str]:
    return {row.key for row in molecules.rows} - {""}


def _molecule(spectrum: Spectrum) -> str:
    return spectrum.molecule or skeleton_key(spectrum.smiles)


def predict_list(
    model: PredictionModel, molecules: PredictionList, progress: Progress = silent
) -> Prediction:
    """A row for each of the list's. A bad one is NaN, and has its problem."""
    inputs = {row: given for row in range(len(molecules.rows)) if (given := molecules.input(row))}
    found = model.predict(list(inputs.values()), progress)
    if len(inputs) == len(molecules.rows):
        return found
    blank: dict[str, Any] = {
        name: np.full((len(molecules.rows), cells.shape[1]), -1 if name == "neighbors" else np.nan)
        for name, cells in _arrays(found).items()
    }
    problems = tuple(row.problem for row in molecules.rows)
    blank |= dict.fromkeys(_ROW_TEXTS, ("",) * len(problems))
    blank |= {"problems": problems, "form_words": ((),) * len(problems)}
    return spliced(replace(found, **blank), list(inputs), found)


def spliced(whole: Prediction, rows: Sequence[int], part: Prediction) -> Prediction:
    """`whole`, with `part` in these rows."""
    changed: dict[str, Any] = {name: cells.copy() for name, cells in _arrays(whole).items()}
    for name, cells in changed.items():
        cells[list(rows)] = getattr(part, name)
    for name in _ROW_TEXTS:
        new = dict(zip(rows, getattr(part, name), strict=True))
        changed[name] = tuple(new.get(row, old) for row, old in enumerate(getattr(whole, name)))
    return replace(whole, **changed)


def _arrays(prediction: Prediction) -> dict[str, Any]:
    values = {field.name: getattr(prediction, field.name) for field in fields(prediction)}
    return {name: cells for name, cells in values.items() if isinstance(cells, np.ndarray)}
