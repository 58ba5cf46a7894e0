"""A formula in a perfumer's words, and how far apart two formulas smell. It needs no download."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.library import library_materials
from olfgui.model.mixture.library.odor_words import ranked
from olfgui.model.mixture.odors import detectability
from olfgui.model.mixture.profiles import angles
from olfgui.model.resources import RESOURCES
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.scores import unit_rows

NAMING_EXPONENT = 0.7
"""From a note's load to its say in the character. What leads hides much of the rest."""
MOST_WORDS, LEAST_WEIGHT = 6, 0.15
"""Of a description. The second is a share of the first word's weight."""
WORDS_FROM_PROFILE = 4
TELLING_ANGLE, TELLING_POWER, WIDEST_TESTED = 83.0, 1.2, 67.0
"""`python -m tests.benchmarks.mixture_learning` fits these to triangle tests, and prints them."""


@dataclass(frozen=True)
class Character:
    """What sets a smell apart. It rests on odor words. The library's are model-labelled."""

    weights: tuple[tuple[str, float], ...] = ()
    """Every word, the most telling first, with that one as 1."""
    accord: str = ""
    """The classic accord that the words make up, such as "fougère", or ""."""

    @property
    def words(self) -> tuple[str, ...]:
        """The few that describe it: the accord if there is one, then the most telling first."""
        telling = (word for word, weight in self.weights[:MOST_WORDS] if weight >= LEAST_WEIGHT)
        return tuple(dict.fromkeys(filter(None, (self.accord, *telling))))


@dataclass(frozen=True, eq=False)
class SmellSpace:
    """A bench's notes as vectors. The angle between two smells says how different they are."""

    notes: Floats
    """Notes × features: their words, and how their profiles differ from the mean one."""
    materials: Floats
    """Materials × features, with zeros where there is no smell."""
    weights: Floats
    """The fast form: a formula's vector is the mean of its `materials`, in which a share x of the
    mass counts for weight · x^NAMING_EXPONENT. It is exact while they share no substance."""
    words: tuple[str, ...]
    """Those of the first features."""


@lru_cache(maxsize=2)
def smell_space(bench: BenchModel) -> SmellSpace:
    """The vectors of this bench's notes and materials."""
    notes = _note_vectors(bench, np.arange(len(bench.notes.profiles)))
    each = bench.notes.loads.power(NAMING_EXPONENT)
    weights = each.sum(axis=1)
    materials = each @ notes / np.where(weights, weights, 1)[:, None]
    return SmellSpace(notes, materials, weights, _note_words(bench, np.arange(len(notes)))[0])


def _note_words(bench: BenchModel, notes: Ints) -> tuple[tuple[str, ...], Floats]:
    """The words of these notes, and notes × words: each weighted by its rank and its rarity."""
    offsets = bench.model.offsets(bench.notes.profiles[notes])
    names = _descriptor_words(bench.descriptors)
    described = [
        tuple(map(str.casefold, bench.notes.words[note]))
        or _words_of_profile(offset, names)
        or _words_of_profile(offset, dict(enumerate(map(str.casefold, bench.descriptors))))
        for note, offset in zip(notes, offsets, strict=True)
    ]
    words = tuple(dict.fromkeys(word for each in described for word in each))
    columns = {word: column for column, word in enumerate(words)}
    weights = np.zeros((len(described), len(words)))
    for row, each in zip(weights, described, strict=True):
        for word, weight in ranked(each):
            row[columns[word]] += weight * _rarity(word)
    return words, weights


def _note_vectors(bench: BenchModel, notes: Ints) -> Floats:
    offsets = bench.model.offsets(bench.notes.profiles[notes])
    return np.hstack([unit_rows(_note_words(bench, notes)[1]), unit_rows(offsets)]) / math.sqrt(2)


def character(bench: BenchModel, formula: Formula) -> Character:
    """It has no words if nothing of known smell is above its threshold."""
    return character_of(bench, *bench.amounts(formula))


def character_of(
    bench: BenchModel,
    rows: Ints,
    amounts: Floats,
    facets: Iterable[tuple[Sequence[str], float]] = (),
) -> Character:
    """Of the palette's materials in these shares of the mass.

    `facets` are further words, each list with its weight as a share of the whole smell.
    """
    notes, weights_of_notes = _note_weights(bench, rows, amounts)
    words, note_words = _note_words(bench, notes)
    total = weights_of_notes.sum() or 1
    scores = dict(zip(words, (weights_of_notes @ note_words / total).tolist(), strict=True))
    for facet, share in facets:
        for word, weight in ranked(facet):
            scores[word] = scores.get(word, 0) + float(share) * weight * _rarity(word)
    order = sorted(filter(scores.get, scores), key=scores.__getitem__, reverse=True)
    weights = {word: scores[word] / scores[order[0]] for word in order}
    return Character(tuple(weights.items()), _accord(weights))


def smell_vector(bench: BenchModel, rows: Ints, amounts: Floats) -> Floats:
    """The exact place in `smell_space` of these materials. NaN if nothing is smelled."""
    notes, weights = _note_weights(bench, rows, amounts)
    return np.asarray(weights @ smell_space(bench).notes[notes] / (weights.sum() or np.nan))


def smell_vector_on(
    bench: BenchModel, other: BenchModel, rows: Ints, amounts: Floats
) -> tuple[Floats, float]:
    """The `smell_vector` of another bench's materials, and the length of the words left out."""
    notes, weights = _note_weights(other, rows, amounts)
    vector = weights @ _note_vectors(other, notes) / (weights.sum() or np.nan)
    words = _note_words(other, notes)[0]
    by_word = dict(zip(words, vector, strict=False))
    shared = [by_word.pop(word, 0.0) for word in smell_space(bench).words]
    return np.r_[shared, vector[len(words) :]], math.hypot(*by_word.values())


def words_of_profile(bench: BenchModel, profile: Floats) -> tuple[str, ...]:
    """The few words in which a profile stands out. Descriptors that are NaN do not count."""
    offset = np.nan_to_num(bench.model.offsets(profile))
    return _words_of_profile(offset, _descriptor_words(bench.descriptors))


def _note_weights(bench: BenchModel, rows: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    _, notes, loads = bench.notes.held(rows, amounts)
    notes, places = np.unique(notes, return_inverse=True)
    loads = np.bincount(places, loads).astype(float)
    return notes, loads**NAMING_EXPONENT * detectability(loads)


def character_shares(bench: BenchModel, rows: Ints, amounts: Floats) -> Floats:
    """Each material's part in the character, 0 to 1. A note's part goes to those that bring it."""
    owners, held, loads = bench.notes.held(rows, amounts)
    notes, weights = _note_weights(bench, rows, amounts)
    places = notes.searchsorted(held)
    totals = np.bincount(places, loads)[places]
    parts = weights[places] * loads / np.where(totals, totals, 1)
    return np.bincount(owners, parts, len(rows)) / (weights.sum() or 1)


def smell_distance(bench: BenchModel, first: Formula, second: Formula) -> float:
    """In degrees: 0 is the same smell, 90 an unrelated one. Their strength does not count."""
    return float(_distances_from_first(bench, [bench.amounts(first), bench.amounts(second)])[0])


def _distances_from_first(bench: BenchModel, mixtures: list[tuple[Ints, Floats]]) -> Floats:
    """It looks only at the notes in these, so that a large palette costs nothing."""
    held = [_note_weights(bench, *mixture) for mixture in mixtures]
    every = np.unique(np.concatenate([notes for notes, _ in held]))
    vectors = _note_vectors(bench, every)
    smells = np.array([weights @ vectors[every.searchsorted(notes)] for notes, weights in held])
    smells[[not weights.any() for _, weights in held]] = np.nan
    return np.asarray(angles(smells)[0, 1:])


def share_telling_apart(degrees: float) -> float:
    """The share of untrained people, 0 to 1, who would smell that `smell_distance` unaided by luck.

    Past `WIDEST_TESTED` degrees it is an extrapolation.
    """
    return 1 - math.exp(-((degrees / TELLING_ANGLE) ** TELLING_POWER))


def share_right_in_triangle_test(degrees: float) -> float:
    """Those who smell the difference, and a third of the others."""
    return (1 + 2 * share_telling_apart(degrees)) / 3


def differences_on_removal(bench: BenchModel, formula: Formula) -> Floats:
    """For each line, the `smell_distance` that replacing it with solvent makes."""
    mixtures = [bench.amounts(formula)]
    for at in range(len(formula.lines)):
        without = formula.with_grams(at, 0)
        rows, amounts = bench.amounts(without)
        mixtures.append((rows, amounts * without.grams / (formula.grams or 1)))
    return _distances_from_first(bench, mixtures)


@cache
def _word_uses() -> Counter[str]:
    return Counter(word for entry in library_materials() for word in entry.words)


def _rarity(word: str) -> float:
    """A word that fits most materials, such as "sweet", tells little."""
    return math.log(len(library_materials()) / (_word_uses()[word] + 20))


@lru_cache(maxsize=4)
def _descriptor_words(descriptors: tuple[str, ...]) -> dict[int, str]:
    """By column, the perfumer's word in a descriptor. One's own vocabulary is kept as it is."""
    found = {}
    for column, name in enumerate(descriptors):
        parts = [part.strip() for part in re.split(r"[,;/()]", name.casefold())]
        if known := [part for part in parts if part in _word_uses()]:
            found[column] = min(known, key=_word_uses().__getitem__)
    if len(found) < len(descriptors) / 3:
        return dict(enumerate(name.casefold() for name in descriptors))
    return found


def _words_of_profile(offset: Floats, names: dict[int, str]) -> tuple[str, ...]:
    columns = sorted(names, key=lambda column: -offset[column])[:WORDS_FROM_PROFILE]
    return tuple(dict.fromkeys(names[column] for column in columns if offset[column] > 0))


@cache
def _accords() -> dict[str, dict[str, float]]:
    return tomllib.loads((RESOURCES / "accords.toml").read_text("utf-8"))


def _accord(weights: dict[str, float]) -> str:
    """The first whose facets each have their least share of all the words' weight."""
    total = sum(weights.values()) or 1
    for name, facets in _accords().items():
        if all(
            100 * sum(weights.get(word, 0) for word in words.split(", ")) / total >= least
            for words, least in facets.items()
        ):
            return name
    return ""
