"""Whether odor words go together for their smell, or only as they do in ordinary language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network.corpus import Corpus, words_in
from olfgui.model.network.figures import Statistics, structure
from olfgui.model.network.graph import Network, network_of
from olfgui.model.network.lexicon import lexicon
from olfgui.model.network.tags import TagTable
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats

ENERGY = 0.9
FEWEST_SHARED_WORDS = 3


@dataclass(frozen=True, eq=False)
class LanguageComparison:
    """Both networks have the same words: those of the table that the text has too."""

    corpus: Corpus
    window: int
    language: Network
    odor: Network
    language_figures: Statistics
    odor_figures: Statistics
    shared_links: int
    eigenvalue_similarity: float
    """0 for equal spectra, and with no upper bound. It grows with the size of the data."""


def compare_with_language(
    table: TagTable, corpus: Corpus, window: int | None = None, progress: Progress = silent
) -> LanguageComparison:
    """`window` is 2 for neighbors only. None takes the mean words per material, from 2 to 4."""
    if window is None:
        window = int(np.clip(round(table.words_per_material.mean()), 2, 4))
    if window < 2:
        raise InputError("a window needs at least 2 words.")
    whole = text_network(table.words, corpus, window, part_of(progress, 0, 0.8))
    present = np.flatnonzero(whole.frequencies)
    if len(present) < FEWEST_SHARED_WORDS:
        raise NotEnoughData(
            f"{corpus.name} has {len(present)} of the odor words, and at least "
            f"{FEWEST_SHARED_WORDS} are needed. Choose a longer text in the same language."
        )
    progress(0.8, "Comparing the networks")
    language, odor = whole.part(present), network_of(table).part(present)
    links = [each.sources * len(present) + each.targets for each in (language, odor)]
    return LanguageComparison(
        corpus,
        window,
        language,
        odor,
        structure(language),
        structure(odor),
        len(np.intersect1d(links[0], links[1])),
        eigenvalue_similarity(language, odor),
    )


def text_network(
    words: Sequence[str], corpus: Corpus, window: int, progress: Progress = silent
) -> Network:
    """Two words are linked each time that they stand within one window of a sentence."""
    frequencies = np.zeros(len(words), np.int64)
    counts: Counter[tuple[int, int]] = Counter()
    finder = _Finder(words)
    for number, sentence in enumerate(corpus.sentences()):
        if number % 2000 == 0:
            progress(number / len(corpus.passages), "Reading the text")
        earlier: list[tuple[int, int]] = []
        for place, word in finder.found_in(sentence):
            frequencies[word] += 1
            earlier = [(at, other) for at, other in earlier if place - at < window]
            counts.update((min(word, w), max(word, w)) for _, w in earlier if w != word)
            earlier.append((place, word))
    links = np.array([(*ends, count) for ends, count in sorted(counts.items())], np.int64)
    return Network(tuple(words), frequencies, *links.reshape(-1, 3).T.copy())


class _Finder:
    """Finds words by their spelling, or else by another form of them: "fruits" for fruity."""

    def __init__(self, words: Sequence[str]) -> None:
        self._form = cache(lambda token: lexicon().smell(token) or token)
        self._spelled: dict[tuple[str, ...], int] = {}
        self._formed: dict[tuple[str, ...], int] = {}
        for index, word in enumerate(words):
            if tokens := tuple(words_in(word)):
                self._spelled.setdefault(tokens, index)
                self._formed.setdefault(tuple(map(self._form, tokens)), index)
        self._longest: dict[str, int] = {}
        for forms in self._formed:
            self._longest[forms[0]] = max(self._longest.get(forms[0], 0), len(forms))

    def found_in(self, tokens: list[str]) -> Iterator[tuple[int, int]]:
        """The place and index of each word. A phrase takes up one place."""
        forms, start, place = list(map(self._form, tokens)), 0, 0
        while start < len(tokens):
            end = start + 1
            for end in range(start + self._longest.get(forms[start], 0), start, -1):
                if (index := self._formed.get(tuple(forms[start:end]))) is not None:
                    yield place, self._spelled.get(tuple(tokens[start:end]), index)
                    break
            start, place = end, place + 1


def eigenvalue_similarity(first: Network, second: Network) -> float:
    """The sum of squared differences between the largest eigenvalues of the two Laplacians.

    As many are compared as hold 90% of the sum in the network that needs fewer.
    """
    spectra = [_spectrum(network) for network in (first, second)]
    needed = [int((np.cumsum(s) <= ENERGY * s.sum()).sum()) + 1 for s in spectra if s.any()]
    return float(((spectra[0] - spectra[1])[: min(needed, default=0)] ** 2).sum())


def _spectrum(network: Network) -> Floats:
    """Falling. Words with no link add only zeros, so they are kept out of the matrix."""
    from scipy.linalg import eigvalsh

    linked, values = network.part(np.flatnonzero(network.degrees)), np.zeros(len(network.words))
    if linked.words:
        laplacian = np.diag(linked.strengths())
        laplacian[linked.sources, linked.targets] = -linked.counts
        # The transpose is in LAPACK's order, so no copy is made. Only its lower half is read.
        values[: len(laplacian)] = eigvalsh(laplacian.T, overwrite_a=True, check_finite=False)[::-1]
    return values
