"""Labels for runs, from a table or from a panel's means."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.reading import Choices, Table, read_table
from olfgui.model.data.reading.cells import as_text, is_blank
from olfgui.model.data.reading.document import naming
from olfgui.model.data.reading.words import folded, words_of
from olfgui.model.enose.curve_tables import SUFFIXES
from olfgui.model.enose.runs import RunInfo
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed

MAX_COLUMNS = 500
_ENDING = re.compile("|".join(re.escape(suffix) + "$" for suffix in (*SUFFIXES, ".nos")))
_FILE_WORDS = {"file", "filename", "path", "datei", "dateiname", "fichier", "archivo", "fichero"}
Found = tuple[list[RunInfo], int]
"""The runs that a name stands for, and how closely: by sample, by file, by file and folders."""


@dataclass(frozen=True)
class Matched:
    labels: dict[str, dict[str, str]]
    """By column, then by the id of the run."""
    runs: int
    """How many got labels."""
    notes: list[str]
    key: str = ""
    """The table's column that named the runs."""


class _Finder:
    """Finds runs by a file's name, with or without its folders and ending, or by a sample's."""

    def __init__(self, runs: Sequence[RunInfo]) -> None:
        self._files: dict[str, list[RunInfo]] = defaultdict(list)
        self._samples: dict[str, list[RunInfo]] = defaultdict(list)
        for run in runs:
            self._files[_parts(run.name)[-1]].append(run)
            self._samples[_sample_key(run.sample)].append(run)

    def of_sample(self, name: str) -> Found:
        return self._samples.get(_sample_key(name), []), 0

    def knows(self, name: str) -> bool:
        return _parts(name)[-1] in self._files or _sample_key(name) in self._samples

    def find(self, name: str) -> Found:
        *folders, file = _parts(name)
        if not (found := self._files.get(file)):
            return self.of_sample(name)
        shared = [_shared_folders(folders, run) for run in found]
        best = [run for run, count in zip(found, shared, strict=True) if count == max(shared)]
        if len({run.id for run in best}) > 1 and _ENDING.search(best[0].name.lower()):
            raise InputError(
                f"{name} is the name of {len(best)} different runs. Put its folder before it."
            )
        return best, 1 + max(shared)


def _parts(name: str) -> list[str]:
    return [part.strip() for part in re.split(r"[\\/]", _ENDING.sub("", folded(name).strip()))]


def _shared_folders(folders: list[str], run: RunInfo) -> int:
    pairs = zip(reversed(folders), reversed(_parts(run.origin)[:-1]), strict=False)
    return sum(own == other for own, other in pairs)


def _sample_key(name: str) -> str:
    """One for "Oil 07", "oil_7" and "OIL7"."""
    return " ".join(
        p.lstrip("0") or "0" if p.isdigit() else p
        for p in re.findall(r"\d+|[^\d\s_-]+", folded(name))
    )


def labels_from_table(path: Path, runs: Sequence[RunInfo]) -> Matched:
    """Every column but the one that names the files or the samples."""
    table, finder = read_table(path), _Finder(runs)
    if table.header is None:  # A header of two words over codes can pass for a row.
        table = read_table(path, Choices(header_row=int(table.rows[0]) + 1))
    with naming(path.name):
        if not 2 <= len(table.names) <= MAX_COLUMNS:
            raise InputError(f"it needs a column of files, and 1 to {MAX_COLUMNS} of labels.")
        key = _key_column(table, finder)
        names = [table.columns[key].text(row) for row in range(len(table))]
        cells = {
            name: [_cell(table, row, index) for row in range(len(table))]
            for index, name in enumerate(table.names)
            if index != key
        }
        matched = _matched(names, cells, finder.find, runs, table.place)
    notes = [*matched.notes, *map(str, table.notes)]
    return replace(matched, notes=notes, key=table.names[key])


def labels_from_panel(dataset: Dataset, runs: Sequence[RunInfo]) -> Matched:
    """The panel's mean of each descriptor, for the runs of the samples of the same name."""
    profiles = dataset.profiles
    cells = {
        name: ["" if np.isnan(mean) else f"{mean:.4g}" for mean in means]
        for name, means in zip(profiles.descriptors, profiles.values.T, strict=True)
    }
    fitting = [run for run in runs if run.simulated or not dataset.source.demo]
    with naming(dataset.name):
        if not fitting:
            raise InputError("its ratings are simulated, and cannot label real runs.")
        find = _Finder(fitting).of_sample
        return _matched(profiles.samples, cells, find, runs, profiles.samples.__getitem__)


def _key_column(table: Table, finder: _Finder) -> int:
    for index, name in enumerate(table.names):
        if _FILE_WORDS.intersection(words_of(name)):
            return index
    hits = [sum(finder.knows(name) for name in c.labels.levels) for c in table.columns]
    return int(np.argmax(hits))


def _cell(table: Table, row: int, index: int) -> str:
    """A number with decimals is written one way, whatever the file's decimal mark."""
    column = table.columns[index]
    text = column.text(row)
    if re.search(r"\d[.,]\d", text) and not np.isnan(column.numbers[row]):
        return as_text(float(column.numbers[row]))
    return "" if is_blank(text) else text


def _matched(
    names: Sequence[str],
    cells: dict[str, list[str]],
    find: Callable[[str], Found],
    runs: Sequence[RunInfo],
    place: Callable[[int], str],
) -> Matched:
    labels: dict[str, dict[str, str]] = {column: {} for column in cells}
    first_rows: dict[str, int] = {}
    unmatched = []
    matches = [find(name) if name else ([], 0) for name in names]
    closest = {run.id: how for found, how in sorted(matches, key=lambda m: m[1]) for run in found}
    for row, (name, (candidates, how)) in enumerate(zip(names, matches, strict=True)):
        found = [run for run in candidates if closest[run.id] == how]
        if not found:
            unmatched.append(name or place(row))
        for run in found:
            first = first_rows.setdefault(run.id, row)
            for column, texts in cells.items():
                if texts[row] and labels[column].setdefault(run.id, texts[row]) != texts[row]:
                    raise InputError(
                        f"{place(first)} and {place(row)} both stand for {run.name} or a copy of "
                        f'it, but give it a different {column}: "{labels[column][run.id]}" and '
                        f'"{texts[row]}".'
                    )
    if not first_rows:
        have = f" The runs have names such as {runs[0].name}." if runs else ""
        raise InputError(f"none of {listed(unmatched, 4)} is the name of a run or a sample.{have}")
    notes = []
    if unmatched:
        notes.append(
            f"No run was found for {counted(len(unmatched), 'row')}: {listed(unmatched, 4)}."
        )
    if left := [run.name for run in runs if run.kind == "sample" and run.id not in first_rows]:
        notes.append(f"No row was found for {counted(len(left), 'run')}: {listed(left, 4)}.")
    return Matched(labels, len(first_rows), notes)
