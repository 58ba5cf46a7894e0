"""Predicting for a whole file, whose bad rows keep their places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import NameIndex, Row, read_molecules, skeleton_key
from olfgui.model.data.spectra import BadRecord, Spectrum, holds_spectra, read_spectra
from olfgui.model.predict.model import Prediction, PredictionModel
from olfgui.model.predict.search import Matches, Wish, search
from olfgui.model.predict.spectral_inputs import in_range
from olfgui.model.predict.spectral_lesson import lesson_of_spectra
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Batch:
    source: str
    rows: tuple[Row, ...]
    spectra: Mapping[int, Spectrum] | None = None
    """By row, if it is the spectra that are predicted from."""

    def input(self, row: int) -> str | Spectrum | None:
        return self.rows[row].smiles or None if self.spectra is None else self.spectra.get(row)


def read_batch(path: Path, index: NameIndex | None = None, progress: Progress = silent) -> Batch:
    """A list of molecules, or a file of spectra."""
    if not holds_spectra(path):
        return Batch(path.name, tuple(read_molecules(path, index, progress)))
    records = read_spectra(path, progress).records
    rows = tuple(
        Row(each.name, each.place, problem=each.cause)
        if isinstance(each, BadRecord)
        else Row(each.name, f"record {number}", each.smiles, stated_key=each.molecule)
        for number, each in enumerate(records, start=1)
    )
    spectra = {row: each for row, each in enumerate(records) if isinstance(each, Spectrum)}
    return Batch(path.name, rows, spectra)


def with_spectra(batch: Batch, spectra: Sequence[Spectrum]) -> Batch:
    """Give each row the first usable spectrum with the same first block of the InChIKey."""
    asked, first = _keys(batch), dict[str, Spectrum]()
    for spectrum in spectra:
        key = _molecule(spectrum)
        if key in asked and not (key in first and in_range(first[key])):
            first[key] = spectrum
    rows, found = [], {}
    for at, row in enumerate(batch.rows):
        if row.key in first:
            found[at], problem = first[row.key], ""
        else:
            problem = f"no spectrum has its InChIKey, {row.key}." if row.key else row.problem
        rows.append(replace(row, problem=problem))
    return Batch(batch.source, tuple(rows), found)


def apart_from(batch: Batch, spectra: Sequence[Spectrum], dataset: Dataset) -> list[Spectrum]:
    """The spectra to learn from: not those of the batch's molecules, unless `dataset` rates them.

    A model learns from the structures that spectra state, and would so know its questions.
    """
    rated = set(lesson_of_spectra(dataset, spectra).examples.keys)
    unrated = _keys(batch) - rated
    return [spectrum for spectrum in spectra if _molecule(spectrum) not in unrated]


def _keys(batch: Batch) -> set[str]:
    return {row.key for row in batch.rows} - {""}


def _molecule(spectrum: Spectrum) -> str:
    return spectrum.molecule or skeleton_key(spectrum.smiles)


def predict_batch(model: PredictionModel, batch: Batch, progress: Progress = silent) -> Prediction:
    """A row for each of the batch's. A bad one is NaN, and has its problem."""
    inputs = {row: given for row in range(len(batch.rows)) if (given := batch.input(row))}
    found = model.predict(list(inputs.values()), progress)
    if len(inputs) == len(batch.rows):
        return found
    blank: dict[str, Any] = {
        name: np.full((len(batch.rows), cells.shape[1]), -1 if name == "neighbors" else np.nan)
        for name, cells in _arrays(found).items()
    }
    problems = tuple(row.problem for row in batch.rows)
    whole = replace(found, **blank, unlike=("",) * len(problems), problems=problems)
    return spliced(whole, list(inputs), found)


def search_plainest_first(profiles: Floats, like: Floats | None, wish: Wish | None) -> Matches:
    """Tags make many equal matches. Those with the fewest other notes then come first."""
    order = np.argsort(np.nansum(profiles, axis=1), kind="stable")
    matches = search(profiles[order], like, wish)
    return Matches(order[matches.rows], matches.scores)


def spliced(whole: Prediction, rows: Sequence[int], part: Prediction) -> Prediction:
    """`whole`, with `part` in these rows."""
    changed: dict[str, Any] = {name: cells.copy() for name, cells in _arrays(whole).items()}
    for name, cells in changed.items():
        cells[list(rows)] = getattr(part, name)
    for name in ("unlike", "problems"):
        new = dict(zip(rows, getattr(part, name), strict=True))
        changed[name] = tuple(new.get(row, old) for row, old in enumerate(getattr(whole, name)))
    return replace(whole, **changed)


def _arrays(prediction: Prediction) -> dict[str, Any]:
    values = {field.name: getattr(prediction, field.name) for field in fields(prediction)}
    return {name: cells for name, cells in values.items() if isinstance(cells, np.ndarray)}
