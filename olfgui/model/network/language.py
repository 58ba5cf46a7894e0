"""Whether odor words go together for their smell, or only as they do in ordinary language."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from olfgui.model.data.catalogue import SERVER, Entry
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network.graph import OdorNetwork, build_network
from olfgui.model.network.statistics import NetworkStatistics, exact_statistics
from olfgui.model.network.tags import TagTable
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text.odor_words import lexicon

SPECTRUM_SHARE = 0.9
MIN_SHARED_WORDS = 3
BROWN = Entry(
    name="brown",
    title="Brown corpus: a million words of American English from 1961",
    credit="W. N. Francis and H. Kučera, Brown University, 1964. Distributed with NLTK.",
    terms="For non-commercial use.",
    remote="nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora",
    folder="nltk",
    files={"brown.zip": "9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6"},
)
_WORD = re.compile(r"\w+(?:['’]\w+)*")
_SENTENCE_END = re.compile(r"[.!?](?!\w)|\n\s*\n")
# By the corpus's own tags: "rose" as a verb, "must" and "Mr. Green" are no smells.
_NO_SMELL = re.compile(r"(?<!\S)\S+/(?:vb[dz]?|md|np\S*|\S+-tl\S*)(?!\S)")
_PART_OF_SPEECH = re.compile(r"/[^\s/]+(?!\S)")


@dataclass(frozen=True, eq=False)
class Corpus:
    """Ordinary language to compare with: the Brown corpus, or the user's own text."""

    name: str
    passages: tuple[str, ...]
    """Sentences. A window of words never spans two."""
    credit: str = ""
    terms: str = ""

    def sentences(self) -> Iterator[list[str]]:
        return map(_tokenize, self.passages)


def _tokenize(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def load_brown_corpus(progress: Progress = silent, server: str = SERVER) -> Corpus:
    """The Brown corpus, for non-commercial use. The first call downloads 3 MB."""
    path = BROWN.fetch(part_of(progress, 0, 0.5), server) / "brown.zip"
    passages: list[str] = []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if re.fullmatch(r"brown/c\w\d\d", name)]
            for index, name in enumerate(names):
                progress(0.5 + 0.5 * index / len(names), "Reading the Brown corpus")
                text = _PART_OF_SPEECH.sub(
                    "", _NO_SMELL.sub("_", archive.read(name).decode("latin-1"))
                )
                passages += filter(str.strip, text.splitlines())
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: it cannot be read: {error}.") from error
    return Corpus("the Brown corpus", tuple(passages), BROWN.credit, BROWN.terms)


def read_corpus(path: Path) -> Corpus:
    """A plain text file. Sentences end at a full stop, at ! or ?, and at an empty line."""
    from olfgui.model.data.reading import read_text  # pandas is slow to import

    passages = tuple(filter(_WORD.search, _SENTENCE_END.split(read_text(path))))
    if not passages:
        raise InputError(f"{path.name}: it has no words.")
    return Corpus(path.name, passages)


@dataclass(frozen=True, eq=False)
class LanguageComparison:
    """Both networks have the same words: those of the table that the text has too."""

    corpus: Corpus
    window: int
    language: OdorNetwork
    odor: OdorNetwork
    language_statistics: NetworkStatistics
    odor_statistics: NetworkStatistics
    shared_links: int
    eigenvalue_similarity: float
    """0 for equal spectra, and with no upper bound. It grows with the size of the data."""


def compare_with_language(
    table: TagTable, corpus: Corpus, window: int | None = None, progress: Progress = silent
) -> LanguageComparison:
    """The network of the table's words in a text, beside their odor network.

    `window` is in words: 2 links neighbors only. None takes the mean number of words per
    material, kept from 2 to 4.
    """
    if window is None:
        window = int(np.clip(round(table.words_per_material.mean()), 2, 4))
    if window < 2:
        raise InputError("a window needs at least 2 words.")
    in_text = text_network(table.words, corpus, window, part_of(progress, 0, 0.8))
    present = np.flatnonzero(in_text.frequencies)
    if len(present) < MIN_SHARED_WORDS:
        raise NotEnoughData(
            f"{corpus.name} has {len(present)} of the odor words, and at least "
            f"{MIN_SHARED_WORDS} are needed. Choose a longer text in the same language."
        )
    progress(0.8, "Comparing the networks")
    language, odor = in_text.subnetwork(present), build_network(table).subnetwork(present)
    links = [each.sources * len(present) + each.targets for each in (language, odor)]
    return LanguageComparison(
        corpus,
        window,
        language,
        odor,
        exact_statistics(language),
        exact_statistics(odor),
        len(np.intersect1d(links[0], links[1])),
        eigenvalue_similarity(language, odor),
    )


def text_network(
    words: Sequence[str], corpus: Corpus, window: int, progress: Progress = silent
) -> OdorNetwork:
    """Two words are linked each time that they stand within one window of a sentence."""
    frequencies = np.zeros(len(words), np.int64)
    counts: Counter[tuple[int, int]] = Counter()
    finder = _WordFinder(words)
    for number, sentence in enumerate(corpus.sentences()):
        if number % 2000 == 0:
            progress(number / len(corpus.passages), "Reading the text")
        earlier: list[tuple[int, int]] = []
        for place, word in finder.find(sentence):
            frequencies[word] += 1
            earlier = [(at, other) for at, other in earlier if place - at < window]
            counts.update((min(word, w), max(word, w)) for _, w in earlier if w != word)
            earlier.append((place, word))
    links = np.array([(*ends, count) for ends, count in sorted(counts.items())], np.int64)
    return OdorNetwork(tuple(words), frequencies, *links.reshape(-1, 3).T.copy())


class _WordFinder:
    """Finds words by their spelling, or else by another form of them: "fruits" for fruity."""

    def __init__(self, words: Sequence[str]) -> None:
        self._form = cache(lambda token: lexicon().smell(token) or token)
        self._by_spelling: dict[tuple[str, ...], int] = {}
        self._by_form: dict[tuple[str, ...], int] = {}
        for index, word in enumerate(words):
            if tokens := tuple(_tokenize(word)):
                self._by_spelling.setdefault(tokens, index)
                self._by_form.setdefault(tuple(map(self._form, tokens)), index)
        self._longest: dict[str, int] = {}
        for forms in self._by_form:
            self._longest[forms[0]] = max(self._longest.get(forms[0], 0), len(forms))

    def find(self, tokens: list[str]) -> Iterator[tuple[int, int]]:
        """The place and index of each word. A phrase takes up one place."""
        forms, start, place = list(map(self._form, tokens)), 0, 0
        while start < len(tokens):
            end = start + 1
            for end in range(start + self._longest.get(forms[start], 0), start, -1):
                if (index := self._by_form.get(tuple(forms[start:end]))) is not None:
                    yield place, self._by_spelling.get(tuple(tokens[start:end]), index)
                    break
            start, place = end, place + 1


def eigenvalue_similarity(first: OdorNetwork, second: OdorNetwork) -> float:
    """The sum of squared differences between the largest eigenvalues of the two Laplacians.

    As many are compared as hold 90% of the sum in the network that needs fewer.
    """
    spectra = [_spectrum(network) for network in (first, second)]
    needed = [int((np.cumsum(s) <= SPECTRUM_SHARE * s.sum()).sum()) + 1 for s in spectra if s.any()]
    return float(((spectra[0] - spectra[1])[: min(needed, default=0)] ** 2).sum())


def _spectrum(network: OdorNetwork) -> Floats:
    """Falling. Words with no link add only zeros, so they are kept out of the matrix."""
    from scipy.linalg import eigvalsh

    linked, values = (
        network.subnetwork(np.flatnonzero(network.degrees)),
        np.zeros(len(network.words)),
    )
    if linked.words:
        laplacian = np.diag(linked.strengths())
        laplacian[linked.sources, linked.targets] = -linked.counts
        # The transpose is in LAPACK's order, so no copy is made. Only its lower half is read.
        values[: len(laplacian)] = eigvalsh(laplacian.T, overwrite_a=True, check_finite=False)[::-1]
    return values
