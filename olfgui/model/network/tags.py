"""The table of materials and their words, from one dataset or several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.network.cleaning import Term, cleaned_words
from olfgui.model.network.cut import Marks, marks_of
from olfgui.model.network.lexicon import Merges, folded
from olfgui.model.network.molecules import Sample, molecule_numbers, samples_of
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Ints


@dataclass(frozen=True)
class NetworkSettings:
    clean: bool = True
    """If False, the words are taken as they are written, and `merges` is not used."""
    merges: Merges = field(default_factory=Merges)
    cut: float | None = None
    """A sample has a descriptor if its mean rating is at least this. None works a level out."""


@dataclass(frozen=True)
class Change:
    raw: str
    words: tuple[str, ...]
    """What it became: none if it was dropped, and several for a stretch of free text."""
    materials: int
    by_user: bool = False

    @property
    def action(self) -> str:
        if len(self.words) != 1:
            return "split" if self.words else "dropped"
        return "kept" if folded(self.words[0]) == folded(self.raw) else "merged"


@dataclass(frozen=True, eq=False)
class TagTable:
    """Material `rows[i]` has word `columns[i]`. The pairs are distinct and sorted by row.

    Every material has a word, and every word a material.
    """

    materials: tuple[str, ...]
    words: tuple[str, ...]
    """The commonest first."""
    rows: Ints
    columns: Ints
    sources: tuple[tuple[str, ...], ...]
    """For each material, the names of the datasets that describe it."""
    datasets: tuple[Dataset, ...] = ()
    settings: NetworkSettings = field(default_factory=NetworkSettings)
    changes: tuple[Change, ...] = ()
    """One for each raw word, the commonest first."""
    cut: float | None = None
    """The level used for the first table of ratings. None if there are only tags."""
    cut_range: tuple[float, float] | None = None
    """The lowest and the highest mean of that table."""
    notes: tuple[str, ...] = ()
    parts: tuple[TagTable, ...] = ()
    """If several datasets were merged, each by itself, with its words spelled as they are here."""

    @property
    def name(self) -> str:
        return " + ".join(dataset.name for dataset in self.datasets)

    @property
    def demo(self) -> bool:
        return any(dataset.source.demo for dataset in self.datasets)

    @property
    def frequencies(self) -> Ints:
        return np.bincount(self.columns, minlength=len(self.words))

    @property
    def words_per_material(self) -> Ints:
        return np.bincount(self.rows, minlength=len(self.materials))

    def materials_with(self, word_indices: Sequence[int] | Ints) -> Ints:
        """The rows that have all of these words: one for a node, two for a link."""
        wanted = np.unique(word_indices)
        hits = np.bincount(self.rows[np.isin(self.columns, wanted)], minlength=len(self.materials))
        return np.flatnonzero(hits == len(wanted))

    def words_of(self, row: int) -> list[str]:
        start, end = np.searchsorted(self.rows, [row, row + 1])
        return [self.words[column] for column in self.columns[start:end]]


def tag_table(
    datasets: Sequence[Dataset],
    settings: NetworkSettings | None = None,
    progress: Progress = silent,
) -> TagTable:
    """In one dataset each sample is a material. Several datasets are merged by molecule."""
    settings = settings or NetworkSettings()
    if not datasets:
        raise NotEnoughData("Choose at least one dataset.")
    progress(0.0, "Reading the words")
    marks = [marks_of(dataset, settings.cut) for dataset in datasets]
    terms = [
        [(raw, marked.cut is not None) for raw in dataset.ratings.descriptors]
        for dataset, marked in zip(datasets, marks, strict=True)
    ]
    uses: Counter[Term] = Counter()
    for own, marked in zip(terms, marks, strict=True):
        uses.update(own[column] for column in _once_per_row(marked.samples, marked.descriptors))
    progress(0.1, "Cleaning the words")
    if settings.clean:
        becomes = cleaned_words(uses, settings.merges)
    else:
        becomes = {term: (term[0],) for term in uses}

    samples: list[tuple[str, Sample]] = []
    parts, numbered = [], []
    for index, (dataset, marked, own) in enumerate(zip(datasets, marks, terms, strict=True)):
        progress(0.3 + 0.2 * index / len(datasets), "Listing the materials")
        pairs = [
            (row, word)
            for row, column in zip(
                marked.samples.tolist(), marked.descriptors.tolist(), strict=True
            )
            for word in becomes[own[column]]
        ]
        if not pairs:
            raise NotEnoughData(f"no odor word is left in {dataset.name}. It needs at least one.")
        own_samples = samples_of(dataset)
        labels = [sample.label for sample in own_samples]
        part = _table(labels, [(dataset.name,)] * len(labels), pairs)
        parts.append(_described(part, dataset, marked, settings))
        numbered += [(len(samples) + row, word) for row, word in pairs]
        samples += [(dataset.name, sample) for sample in own_samples]
    table = parts[0] if len(parts) == 1 else _merged(parts, samples, numbered, progress)
    return replace(table, settings=settings, changes=_changes(uses, becomes, settings))


def _once_per_row(rows: Ints, columns: Ints) -> list[int]:
    first = np.unique(
        rows.astype(np.int64) * (columns.max(initial=0) + 1) + columns, return_index=True
    )[1]
    return columns[np.sort(first)].tolist()


def _table(
    labels: Sequence[str], sources: Sequence[tuple[str, ...]], pairs: list[tuple[int, str]]
) -> TagTable:
    distinct = set(pairs)
    counts = Counter(word for _, word in distinct)
    words = sorted(counts, key=lambda word: (-counts[word], word))
    column_of = {word: column for column, word in enumerate(words)}
    cells = np.sort([row * len(words) + column_of[word] for row, word in distinct])
    kept, rows = np.unique(cells // len(words), return_inverse=True)
    return TagTable(
        tuple(labels[row] for row in kept),
        tuple(words),
        rows,
        cells % len(words),
        tuple(sources[row] for row in kept),
    )


def _described(
    table: TagTable, dataset: Dataset, marks: Marks, settings: NetworkSettings
) -> TagTable:
    notes = []
    if marks.cut is not None:
        is_cata = dataset.ratings.kind == "cata"
        measure = "the share of assessors who ticked it" if is_cata else "its mean rating"
        notes.append(
            f"In {dataset.name}, a sample has a word if {measure} is at least {marks.cut:g}."
        )
    elif dataset.ratings.assessors:
        notes.append(f"In {dataset.name}, a sample has a word if any assessor used it.")
    if wordless := len(dataset.ratings.samples.levels) - len(table.materials):
        notes.append(f"Left out of {dataset.name}: {counted(wordless, 'material')} with no word.")
    return replace(
        table,
        datasets=(dataset,),
        settings=settings,
        cut=marks.cut,
        cut_range=marks.cut_range,
        notes=tuple(notes),
    )


def _merged(
    parts: list[TagTable],
    samples: list[tuple[str, Sample]],
    pairs: list[tuple[int, str]],
    progress: Progress,
) -> TagTable:
    numbers = molecule_numbers([sample for _, sample in samples], part_of(progress, 0.5, 0.95))
    members: list[list[tuple[str, Sample]]] = [[] for _ in range(numbers.max() + 1)]
    for row in sorted({row for row, _ in pairs}):
        members[numbers[row]].append(samples[row])
    table = _table(
        [max(own, key=lambda each: each[1].is_named)[1].label if own else "" for own in members],
        [tuple(dict.fromkeys(name for name, _ in own)) for own in members],
        [(int(numbers[row]), word) for row, word in pairs],
    )
    shared = sum(len(sources) > 1 for sources in table.sources)
    note = f"The datasets share {shared:,} of {counted(len(table.materials), 'material')}."
    if twice := sum(len(own) - len(dict(own)) for own in members):
        note += f" {counted(twice, 'sample')} joined another of the same molecule in one dataset."
    rated = next((part for part in parts if part.cut is not None), parts[0])
    return replace(
        table,
        datasets=tuple(part.datasets[0] for part in parts),
        cut=rated.cut,
        cut_range=rated.cut_range,
        notes=(note, *(note for part in parts for note in part.notes)),
        parts=tuple(parts),
    )


def _changes(
    uses: Counter[Term], becomes: dict[Term, tuple[str, ...]], settings: NetworkSettings
) -> tuple[Change, ...]:
    changed = {folded(raw) for raw, _ in settings.merges.pairs if settings.clean}
    totals: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for term, count in uses.items():
        totals[term[0], becomes[term]] += count
    return tuple(
        Change(raw, words, count, folded(raw) in changed)
        for (raw, words), count in sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    )
