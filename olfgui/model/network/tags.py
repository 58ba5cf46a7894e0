"""The table of materials and their odor words, from one dataset or several."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules.structures import chem, parse_smiles
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network.cleaning import (
    RawTerm,
    WordMerges,
    clean_terms,
    match_descriptors,
)
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import ROWS_AT_ONCE, Floats, Ints
from olfgui.model.text import name_key
from olfgui.model.text.odor_words import lowercase

if TYPE_CHECKING:
    import pandas as pd

WORDS_PER_SAMPLE, MAX_TAGGED_SHARE = 5, 0.25
"""What the default cut aims at."""
_REGISTRY_NUMBER = re.compile(r"-?\d[\d-]*")  # A CID or a CAS number.


@dataclass(frozen=True)
class TagOptions:
    """How the descriptors of a dataset become a material's words."""

    clean: bool = True
    """If False, the words are taken as they are written, and `merges` is not used."""
    merges: WordMerges = field(default_factory=WordMerges)
    cut: float | None = None
    """A sample has a descriptor if its mean rating is at least this. None works a level out."""


@dataclass(frozen=True)
class WordChange:
    """What cleaning did to one raw word."""

    raw: str
    words: tuple[str, ...]
    """What it became: none if it was dropped, and several for a stretch of free text."""
    materials: int
    by_user: bool = False

    @property
    def action(self) -> str:
        """One of "kept", "merged", "split" and "dropped"."""
        if len(self.words) != 1:
            return "split" if self.words else "dropped"
        return "kept" if lowercase(self.words[0]) == lowercase(self.raw) else "merged"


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
    options: TagOptions = field(default_factory=TagOptions)
    changes: tuple[WordChange, ...] = ()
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
        """How many materials have each word."""
        return np.bincount(self.columns, minlength=len(self.words))

    @property
    def words_per_material(self) -> Ints:
        return np.bincount(self.rows, minlength=len(self.materials))

    @cached_property
    def word_index(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def materials_with(self, word_indices: Sequence[int] | Ints) -> Ints:
        """The rows that have all of these words: one for a node, two for a link."""
        wanted = np.unique(word_indices)
        hits = np.bincount(self.rows[np.isin(self.columns, wanted)], minlength=len(self.materials))
        return np.flatnonzero(hits == len(wanted))

    def words_of(self, row: int) -> list[str]:
        start, end = np.searchsorted(self.rows, [row, row + 1])
        return [self.words[column] for column in self.columns[start:end]]

    def search(self, text: str) -> list[int]:
        """The words that contain `text`, or were merged from one that does. Exact matches lead."""
        wanted, spellings = name_key(text), self._spellings
        if not wanted:
            return []
        hits = [word for word, forms in enumerate(spellings) if wanted in "\n".join(forms)]
        hits = hits or list(match_descriptors(self.words, [wanted])[wanted])
        return sorted(hits, key=lambda word: wanted not in spellings[word])

    @cached_property
    def _spellings(self) -> list[set[str]]:
        spellings = [{name_key(word)} for word in self.words]
        for change in self.changes:
            if change.action == "merged":
                spellings[self.word_index[change.words[0]]].add(name_key(change.raw))
        return spellings

    def to_frame(self) -> pd.DataFrame:
        """A DataFrame of booleans: a row for each material, and a column for each word."""
        import pandas as pd

        cells = np.zeros((len(self.materials), len(self.words)), dtype=bool)
        cells[self.rows, self.columns] = True
        return pd.DataFrame(cells, index=list(self.materials), columns=list(self.words))


def tag_table(
    datasets: Sequence[Dataset], options: TagOptions | None = None, progress: Progress = silent
) -> TagTable:
    """The materials and odor words of datasets of tags, free text or ratings.

    In one dataset each sample is a material. Several datasets are merged by molecule.
    """
    options = options or TagOptions()
    if not datasets:
        raise NotEnoughData("Choose at least one dataset.")
    progress(0.0, "Reading the words")
    raw_tags = [_raw_tags(dataset, options.cut) for dataset in datasets]
    uses = Counter(term for tags in raw_tags for _, term in tags.pairs)
    progress(0.1, "Cleaning the words")
    if options.clean:
        words_of = clean_terms(uses, options.merges)
    else:
        words_of = {term: (term.text,) for term in uses}

    samples: list[tuple[str, _Sample]] = []
    parts, all_pairs = [], []
    for index, (dataset, tags) in enumerate(zip(datasets, raw_tags, strict=True)):
        progress(0.3 + 0.2 * index / len(datasets), "Listing the materials")
        pairs = [(row, word) for row, term in tags.pairs for word in words_of[term]]
        if not pairs:
            raise NotEnoughData(f"{dataset.name} has no odor word left. It needs at least one.")
        own_samples = _samples_of(dataset)
        labels = [sample.label for sample in own_samples]
        part = _table_from_pairs(labels, [(dataset.name,)] * len(labels), pairs)
        part = replace(part, datasets=(dataset,), cut=tags.cut, cut_range=tags.cut_range)
        parts.append(replace(part, options=options, notes=_dataset_notes(part)))
        all_pairs += [(len(samples) + row, word) for row, word in pairs]
        samples += [(dataset.name, sample) for sample in own_samples]
    table = parts[0] if len(parts) == 1 else _merge_tables(parts, samples, all_pairs, progress)
    return replace(table, options=options, changes=_word_changes(uses, words_of, options))


def _table_from_pairs(
    labels: Sequence[str], sources: Sequence[tuple[str, ...]], pairs: list[tuple[int, str]]
) -> TagTable:
    distinct = set(pairs)
    counts = Counter(word for _, word in distinct)
    words = tuple(sorted(counts, key=lambda word: (-counts[word], word)))
    column_of = {word: column for column, word in enumerate(words)}
    cells = np.sort([row * len(words) + column_of[word] for row, word in distinct])
    used, rows = np.unique(cells // len(words), return_inverse=True)
    materials = tuple(labels[row] for row in used)
    return TagTable(materials, words, rows, cells % len(words), tuple(sources[row] for row in used))


def _dataset_notes(table: TagTable) -> tuple[str, ...]:
    name, ratings, notes = table.name, table.datasets[0].ratings, []
    if table.cut is not None:
        is_cata = ratings.kind == "cata"
        measure = "the share of assessors who ticked it" if is_cata else "its mean rating"
        notes.append(f"In {name}, a sample has a word if {measure} is at least {table.cut:g}.")
    elif ratings.assessors:
        notes.append(f"In {name}, a sample has a word if any assessor used it.")
    if wordless := len(ratings.samples.levels) - len(table.materials):
        notes.append(f"Left out of {name}: {counted(wordless, 'material')} with no word.")
    return tuple(notes)


def _word_changes(
    uses: Counter[RawTerm], words_of: dict[RawTerm, tuple[str, ...]], options: TagOptions
) -> tuple[WordChange, ...]:
    by_user = {lowercase(raw) for raw, _ in options.merges.pairs if options.clean}
    totals: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for term, count in uses.items():
        totals[term.text, words_of[term]] += count
    return tuple(
        WordChange(raw, words, count, lowercase(raw) in by_user)
        for (raw, words), count in sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    )


# Which samples have which raw words: tags as they are, and ratings cut at a level


@dataclass(frozen=True, eq=False)
class _RawTags:
    pairs: list[tuple[int, RawTerm]]
    """A sample's number and one of its descriptors. The pairs are distinct."""
    cut: float | None = None
    cut_range: tuple[float, float] | None = None


def _raw_tags(dataset: Dataset, cut: float | None) -> _RawTags:
    ratings, is_ballot = dataset.ratings, _is_ballot(dataset)
    terms = [RawTerm(text, is_ballot) for text in ratings.descriptors]
    if not is_ballot:
        cells: dict[tuple[int, int], None] = {}
        # In steps, as a long list of tags would not fit in memory twice.
        for start in range(0, len(ratings.values), ROWS_AT_ONCE):
            rows, columns = np.nonzero(ratings.values[start : start + ROWS_AT_ONCE] > 0)
            samples = ratings.samples.codes[start + rows]
            cells |= dict.fromkeys(zip(samples.tolist(), columns.tolist(), strict=True))
        return _RawTags([(sample, terms[column]) for sample, column in cells])
    means = dataset.profiles.values
    rated = means[~np.isnan(means)]
    if not len(rated) or rated.min() == rated.max():
        raise NotEnoughData(f"{dataset.name} needs ratings that differ to tell which words apply.")
    level = _default_cut(rated, means.shape[1]) if cut is None else cut
    # A mean of exactly the level must not be lost to rounding.
    reached = np.argwhere(means >= level - 1e-9 * np.ptp(rated)).tolist()
    if not reached:
        raise NotEnoughData(
            f"{dataset.name} has no mean that reaches the cut of {level:g}. "
            f"The highest is {rated.max():.4g}."
        )
    pairs = [(sample, terms[column]) for sample, column in reached]
    return _RawTags(pairs, level, (float(rated.min()), float(rated.max())))


def _is_ballot(dataset: Dataset) -> bool:
    """Whether the descriptors were set beforehand. Assessors' own words seldom come up again."""
    ratings = dataset.ratings
    if ratings.kind == "cata":
        ticks = (ratings.values > 0).sum(axis=0)
        return bool(ticks.any() and np.median(ticks[ticks > 0]) > 1)
    return ratings.kind != "tags"


def _default_cut(means: Floats, descriptor_count: int) -> float:
    """A round level that leaves a sample about as many words as a tag database gives it."""
    share = min(WORDS_PER_SAMPLE / descriptor_count, MAX_TAGGED_SHARE)
    level = max(np.quantile(means, 1 - share, method="higher"), means[means > means.min()].min())
    digits = 1 - int(np.floor(np.log10(level - means.min())))
    return round(float(np.floor(level * 10.0**digits + 1e-9)) / 10.0**digits, digits)


# Merging datasets by molecule


@dataclass(frozen=True)
class _Sample:
    name: str
    identity: str
    smiles: str

    @property
    def is_named(self) -> bool:
        return self.name != self.smiles and not _REGISTRY_NUMBER.fullmatch(self.name)

    @property
    def has_stereo(self) -> bool:
        return any(mark in self.smiles for mark in "@/\\")

    @property
    def label(self) -> str:
        is_number = self.smiles and _REGISTRY_NUMBER.fullmatch(self.name)
        return f"{self.name} ({self.smiles})" if is_number else self.name


def _samples_of(dataset: Dataset) -> list[_Sample]:
    ratings, names = dataset.ratings, _catalogue_names(dataset)
    levels = ratings.samples.levels
    blank = ("",) * len(levels)
    return [
        _Sample(
            (_REGISTRY_NUMBER.fullmatch(level) and names.get(identity)) or level, identity, smiles
        )
        for level, identity, smiles in zip(
            levels, ratings.identities or blank, ratings.smiles or blank, strict=True
        )
    ]


def _catalogue_names(dataset: Dataset) -> dict[str, str]:
    """A dataset does not store its molecules' names, so they come from the catalogue's copy."""
    entry = catalogue().get(dataset.source.name)
    if entry is None or "molecules.csv" not in entry.files or not entry.at_hand():
        return {}
    from olfgui.model.data.reading import molecule_names  # pandas is slow to import

    try:
        return molecule_names(entry.fetch())
    except InputError:  # A damaged copy costs only the names.
        return {}


def _merge_tables(
    parts: list[TagTable],
    samples: list[tuple[str, _Sample]],
    pairs: list[tuple[int, str]],
    progress: Progress,
) -> TagTable:
    """`samples` has each with its dataset's name, and `pairs` their positions and words."""
    molecules = _molecule_numbers([sample for _, sample in samples], part_of(progress, 0.5, 0.95))
    members: list[list[tuple[str, _Sample]]] = [[] for _ in range(max(molecules) + 1)]
    for row in sorted({row for row, _ in pairs}):
        members[molecules[row]].append(samples[row])
    table = _table_from_pairs(
        [max(own, key=lambda each: each[1].is_named)[1].label if own else "" for own in members],
        [tuple(dict.fromkeys(name for name, _ in own)) for own in members],
        [(molecules[row], word) for row, word in pairs],
    )
    shared = sum(len(sources) > 1 for sources in table.sources)
    note = f"The datasets share {shared:,} of {counted(len(table.materials), 'material')}."
    if repeats := sum(map(len, members)) - sum(map(len, table.sources)):
        note += f" {counted(repeats, 'sample')} joined another of the same molecule in one dataset."
    rated = next((part for part in parts if part.cut is not None), parts[0])
    return replace(
        table,
        datasets=tuple(part.datasets[0] for part in parts),
        cut=rated.cut,
        cut_range=rated.cut_range,
        notes=(note, *(note for part in parts for note in part.notes)),
        parts=tuple(parts),
    )


def _molecule_numbers(samples: Sequence[_Sample], progress: Progress) -> list[int]:
    """The same number for samples of one molecule, counted in order of first appearance."""
    from scipy.cluster.hierarchy import DisjointSet

    molecules = DisjointSet(range(len(samples)))

    def join(keys: Iterable[str], is_vague: Sequence[bool] | None = None) -> None:
        """Join the samples that share a key, but never two that are precise and known to differ."""
        groups = defaultdict(list)
        for index, key in enumerate(keys):
            if key:
                groups[key].append(index)
        for group in groups.values():
            if is_vague and len({molecules[i] for i in group if not is_vague[i]}) > 1:
                group = [index for index in group if is_vague[index]]
            for index in group[1:]:
                molecules.merge(group[0], index)

    join(sample.identity for sample in samples)
    join(sample.smiles for sample in samples)
    flat: dict[str, str] = {}
    for index, sample in enumerate(samples):
        progress(index / len(samples), "Matching molecules")
        if sample.smiles not in flat:
            flat[sample.smiles] = _flat_smiles(sample.smiles)
    # Isomers can smell different, so they stay apart. A flat structure without a CID of its own
    # joins the flat molecule with its skeleton, or else the only isomer.
    join("" if sample.has_stereo else flat[sample.smiles] for sample in samples)
    join(
        (flat[sample.smiles] for sample in samples),
        [not (s.has_stereo or _REGISTRY_NUMBER.fullmatch(s.identity)) for s in samples],
    )
    join(
        (name_key(sample.name) for sample in samples),
        [not (sample.identity or sample.smiles) for sample in samples],
    )
    numbers: dict[int, int] = {}
    return [numbers.setdefault(molecules[index], len(numbers)) for index in range(len(samples))]


def _flat_smiles(smiles: str) -> str:
    """One spelling for a structure in any stereo form. Empty if it cannot be read."""
    try:
        molecule = parse_smiles(smiles)
    except InputError:
        return ""
    chem().RemoveStereochemistry(molecule)
    return str(chem().MolToSmiles(molecule))
