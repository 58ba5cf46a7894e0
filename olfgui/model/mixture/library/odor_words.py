"""Perfumers' odor words: what they mean in other data's descriptors, and the library as data."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.errors import InputError
from olfgui.model.mixture.library.entries import library_materials
from olfgui.model.predict.smell_search import parse_wish, word_stems
from olfgui.model.resources import RESOURCES

FEWEST_USES = 3
"""A word that fewer molecules have is too rare to learn."""


def ranked(words: Sequence[str]) -> list[tuple[str, float]]:
    """Words with their weights, the most telling first: 1, 1/2, 1/3 and so on."""
    return [(word, 1 / (rank + 1)) for rank, word in enumerate(words)]


def descriptor_weights(word: str, descriptors: tuple[str, ...]) -> dict[int, float]:
    """The descriptors that stand for a word, by column. They sum to 1, or there are none."""
    stems = word_stems(word)
    if stems in _related_words() or stems in _columns(descriptors)[0]:
        return _nearest(stems, descriptors, frozenset())
    try:
        weights = parse_wish(word, descriptors).weights.clip(0)
    except InputError:
        return {}
    return {int(column): weights[column] / weights.sum() for column in np.flatnonzero(weights)}


def _nearest(
    stems: tuple[str, ...], descriptors: tuple[str, ...], seen: frozenset[tuple[str, ...]]
) -> dict[int, float]:
    # A word within a descriptor does not count: "fresh" is not FRESH EGGS, nor "milky" SOUR MILK.
    for names in _columns(descriptors):
        if columns := names.get(stems):
            return dict.fromkeys(columns, 1 / len(columns))
    weights: dict[int, float] = {}
    for other, weight in ranked(() if stems in seen else _related_words().get(stems, ())):
        for column, part in _nearest(word_stems(other), descriptors, seen | {stems}).items():
            weights[column] = weights.get(column, 0) + weight * part
    total = sum(weights.values())
    return {column: weight / total for column, weight in weights.items()}


@lru_cache(maxsize=8)
def _columns(descriptors: tuple[str, ...]) -> list[dict[tuple[str, ...], list[int]]]:
    """By the whole name, by the first of its parts as in "WOODY, RESINOUS", and by the others."""
    tables: list[dict[tuple[str, ...], list[int]]] = [{}, {}, {}]
    for column, name in enumerate(descriptors):
        for place, text in enumerate([name, *re.split(r"[,;/()]", name)]):
            if stems := word_stems(text):
                tables[min(place, 2)].setdefault(stems, []).append(column)
    return tables


@cache
def _related_words() -> dict[tuple[str, ...], list[str]]:
    return {word_stems(word): others for word, others in related_words().items()}


def related_words() -> dict[str, list[str]]:
    """Perfumers' words, each with the plainer ones that it is near, the nearest first."""
    text = (RESOURCES / "materials" / "odor_words.toml").read_text("utf-8")
    entries = re.split(r"[|\n]", tomllib.loads(text)["related"].strip())
    pairs = (entry.split(":") for entry in entries)
    return {word.strip(): others.split(",") for word, others in pairs}


@cache
def library_dataset() -> Dataset:
    """The odor words of the library's molecules, to learn from where no public data are at hand."""
    molecules = [entry for entry in library_materials() if entry.smiles and entry.words]
    uses = Counter(word for entry in molecules for word in entry.words)
    words = tuple(sorted(word for word, count in uses.items() if count >= FEWEST_USES))
    tags = Ratings(
        "tags",
        Factor(tuple(entry.name for entry in molecules), np.arange(len(molecules))),
        words,
        np.array([[word in entry.words for word in words] for entry in molecules], float),
        smiles=tuple(entry.smiles for entry in molecules),
    )
    credit = "Model-labelled odor words, not ratings by people"
    return Dataset("Material library", Source("material library", credit=credit, demo=True), tags)
