"""From a dataset's raw tags to the network's words, with the user's merges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from olfgui.model.stats.arrays import Bools
from olfgui.model.text.odor_words import (
    base_form,
    lexicon_key,
    lowercase,
    shown_spelling,
    smells_in,
)

# Cleaning the words of whole datasets


@dataclass(frozen=True)
class WordMerges:
    """The user's corrections to the cleaning. Raw words are compared without regard to case."""

    pairs: tuple[tuple[str, str], ...] = ()
    """A raw word and what it becomes: another word, itself (no merge) or "" (dropped)."""

    def with_word(self, raw: str, becomes: str | None) -> WordMerges:
        """Map `raw` to another word, to itself to undo a merge, or to None or "" to drop it."""
        pair = (raw.strip(), (becomes or "").strip())
        return WordMerges(tuple(sorted((*self.without(raw).pairs, pair))))

    def without(self, raw: str) -> WordMerges:
        """Leave `raw` to the lexicon again."""
        return WordMerges(tuple(p for p in self.pairs if lowercase(p[0]) != lowercase(raw)))


class RawTerm(NamedTuple):
    """A descriptor as a dataset has it."""

    text: str
    is_on_ballot: bool


def clean_terms(uses: Mapping[RawTerm, int], merges: WordMerges) -> dict[RawTerm, tuple[str, ...]]:
    """The words that each term becomes. A merged word goes by its commonest spelling."""
    targets = {lowercase(raw): word for raw, word in merges.pairs}
    # A key is what the spellings of one word share, and whether the user set that word apart.
    spellings: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    keys_of: dict[RawTerm, list[tuple[str, bool]]] = {term: [] for term in uses}
    for term, count in uses.items():
        for smell in [term.text.strip()] if lowercase(term.text) in targets else _smells_of(term):
            word, is_set_apart = _follow_merges(smell, targets)
            if word:
                key = (lowercase(word) if is_set_apart else base_form(word), is_set_apart)
                keys_of[term].append(key)
                # A word that was merged into another has no say in what that one is called.
                spellings[key][word] += count if lowercase(word) == lowercase(smell) else 0
    names = {
        key: min(counts, key=lambda word: (-counts[word], word))
        for key, counts in spellings.items()
    }
    return {term: tuple(dict.fromkeys(names[key] for key in keys_of[term])) for term in uses}


def _smells_of(term: RawTerm) -> list[str]:
    """A ballot's item was rated as one thing. Cut up, its words would be linked in every sample."""
    if not term.is_on_ballot:
        return smells_in(term.text)
    return (
        [] if lexicon_key(term.text) in ("odorless", "odourless") else [shown_spelling(term.text)]
    )


def _follow_merges(word: str, targets: Mapping[str, str]) -> tuple[str, bool]:
    """Where the user's merges lead, and whether they end by keeping a word as it is."""
    seen: list[str] = []
    while (key := lowercase(word)) in targets:
        if key in seen:  # Words that were mapped to each other become one.
            return shown_spelling(targets[min(seen[seen.index(key) :])]), True
        seen.append(key)
        word = targets[key]
    return shown_spelling(word), False


# Finding a ballot's descriptors among the words


def match_descriptors(
    words: Sequence[str], descriptors: Iterable[str]
) -> dict[str, tuple[int, ...]]:
    """For each descriptor, the indices of the `words` that it stands for.

    A descriptor that is itself one of the words stands for that alone. Otherwise it is read as
    free text: "FRUITY,CITRUS" is fruity and citrus, and "FRUITY,OTHER THAN CITRUS" only fruity.
    """
    indices: dict[str, list[int]] = defaultdict(list)
    for index, word in enumerate(words):
        indices[base_form(lowercase(word))].append(index)

    def look_up(texts: list[str]) -> tuple[int, ...]:
        return tuple(sorted({i for text in texts for i in indices[base_form(lowercase(text))]}))

    return {name: look_up([name]) or look_up(smells_in(name)) for name in descriptors}


def in_vocabulary(words: Sequence[str], descriptors: Iterable[str]) -> Bools:
    """For each word, whether one of the descriptors stands for it."""
    matches = match_descriptors(words, descriptors).values()
    return np.isin(np.arange(len(words)), [index for match in matches for index in match])
