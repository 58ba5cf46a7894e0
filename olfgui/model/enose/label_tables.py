"""The labels of runs, from a table or from a panel's ratings."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.reading import (
    Choices,
    Table,
    naming,
    read_table,
)
from olfgui.model.enose.runs import TABLE_SUFFIXES, RunInfo
from olfgui.model.enose.tables import label_text
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed
from olfgui.model.text import (
    fold_text,
    heading_means,
    sample_key,
)

MAX_LABEL_COLUMNS = 500
_ENDING = re.compile("|".join(re.escape(suffix) + "$" for suffix in (*TABLE_SUFFIXES, ".nos")))
type RunMatch = tuple[list[RunInfo], int]
"""The runs that a name stands for, and how closely: by sample, by file, by file and folders."""


@dataclass(frozen=True)
class MatchedLabels:
    labels: dict[str, dict[str, str]]
    """By column, then by the id of the run."""
    runs: int
    """How many got labels."""
    notes: list[str]
    key: str = ""
    """The table's column that named the runs."""


class _RunFinder:
    """Finds runs by a file's name, with or without its folders and ending, or by a sample's."""

    def __init__(self, runs: Sequence[RunInfo]) -> None:
        self._files: dict[str, list[RunInfo]] = defaultdict(list)
        self._samples: dict[str, list[RunInfo]] = defaultdict(list)
        for run in runs:
            self._files[_path_parts(run.name)[-1]].append(run)
            self._samples[sample_key(run.sample)].append(run)

    def of_sample(self, name: str) -> RunMatch:
        return self._samples.get(sample_key(name), []), 0

    def knows(self, name: str) -> bool:
        return _path_parts(name)[-1] in self._files or sample_key(name) in self._samples

    def find(self, name: str) -> RunMatch:
        *folders, file = _path_parts(name)
        if not (found := self._files.get(file)):
            return self.of_sample(name)
        shared = [_shared_folders(folders, run) for run in found]
        best = [run for run, count in zip(found, shared, strict=True) if count == max(shared)]
        if len({run.id for run in best}) > 1 and _ENDING.search(best[0].name.lower()):
            raise InputError(
                f"{name} is the name of {len(best)} different runs. Put its folder before it."
            )
        return best, 1 + max(shared)


def _path_parts(name: str) -> list[str]:
    return [part.strip() for part in re.split(r"[\\/]", _ENDING.sub("", fold_text(name)))]


def _shared_folders(folders: list[str], run: RunInfo) -> int:
    pairs = zip(reversed(folders), reversed(_path_parts(run.origin)[:-1]), strict=False)
    return sum(own == other for own, other in pairs)


def labels_from_table(path: Path, runs: Sequence[RunInfo]) -> MatchedLabels:
    """Every column but the one that names the files or the samples."""
    table, finder = read_table(path), _RunFinder(runs)
    if table.header is None:  # A header of two words over codes can pass for a row.
        table = read_table(path, Choices(header_row=int(table.rows[0]) + 1))
    with naming(path.name):
        if not 2 <= len(table.names) <= MAX_LABEL_COLUMNS:
            raise InputError(f"it needs a column of files, and 1 to {MAX_LABEL_COLUMNS} of labels.")
        key = _key_column(table, finder)
        names = [table.columns[key].text(row) for row in range(len(table))]
        cells = {
            name: [label_text(table.columns[index], row) for row in range(len(table))]
            for index, name in enumerate(table.names)
            if index != key
        }
        matched = _match_rows(names, cells, finder.find, runs, table.place)
    notes = [*matched.notes, *map(str, table.notes)]
    return replace(matched, notes=notes, key=table.names[key])


def labels_from_panel(dataset: Dataset, runs: Sequence[RunInfo]) -> MatchedLabels:
    """The panel's mean of each descriptor, for the runs of the samples of the same name."""
    profiles = dataset.profiles
    cells = {
        name: ["" if np.isnan(mean) else f"{mean:.4g}" for mean in means]
        for name, means in zip(profiles.descriptors, profiles.values.T, strict=True)
    }
    eligible = [run for run in runs if run.simulated or not dataset.source.demo]
    with naming(dataset.name):
        if not eligible:
            raise InputError("its ratings are simulated, and cannot label real runs.")
        find = _RunFinder(eligible).of_sample
        return _match_rows(profiles.samples, cells, find, runs, profiles.samples.__getitem__)


def _key_column(table: Table, finder: _RunFinder) -> int:
    for index, name in enumerate(table.names):
        if heading_means(name, "file"):
            return index
    hits = [sum(finder.knows(name) for name in c.labels.levels) for c in table.columns]
    return int(np.argmax(hits))


def _match_rows(
    names: Sequence[str],
    cells: dict[str, list[str]],
    find: Callable[[str], RunMatch],
    runs: Sequence[RunInfo],
    place: Callable[[int], str],
) -> MatchedLabels:
    labels: dict[str, dict[str, str]] = {column: {} for column in cells}
    first_rows: dict[str, int] = {}
    unmatched = []
    matches = [find(name) if name else ([], 0) for name in names]
    closest = {
        run.id: closeness
        for found, closeness in sorted(matches, key=lambda m: m[1])
        for run in found
    }
    for row, (name, (candidates, closeness)) in enumerate(zip(names, matches, strict=True)):
        found = [run for run in candidates if closest[run.id] == closeness]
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
        example = f" The runs have names such as {runs[0].name}." if runs else ""
        raise InputError(
            f"none of {listed(unmatched, 4)} is the name of a run or a sample.{example}"
        )
    notes = []
    if unmatched:
        notes.append(
            f"No run was found for {counted(len(unmatched), 'row')}: {listed(unmatched, 4)}."
        )
    if unlabelled := [
        run.name for run in runs if run.kind == "sample" and run.id not in first_rows
    ]:
        notes.append(
            f"No row was found for {counted(len(unlabelled), 'run')}: {listed(unlabelled, 4)}."
        )
    return MatchedLabels(labels, len(first_rows), notes)
