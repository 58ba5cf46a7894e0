"""Ordinary language to compare with: the Brown corpus, or the user's own text."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from olfgui.model.data.catalogue import SERVER, Entry
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent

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
_TAG = re.compile(r"/[^\s/]+(?!\S)")


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    passages: tuple[str, ...]
    """Sentences. A window of words never spans two."""
    credit: str = ""
    terms: str = ""

    def sentences(self) -> Iterator[list[str]]:
        return map(words_in, self.passages)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def brown_corpus(progress: Progress = silent, server: str = SERVER) -> Corpus:
    """Downloads 3 MB unless `BROWN.at_hand()`. Show `BROWN.credit` and `BROWN.terms` first."""
    path = BROWN.fetch(part_of(progress, 0, 0.5), server) / "brown.zip"
    passages: list[str] = []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if re.fullmatch(r"brown/c\w\d\d", name)]
            for index, name in enumerate(names):
                progress(0.5 + 0.5 * index / len(names), "Reading the Brown corpus")
                text = _TAG.sub("", _NO_SMELL.sub("_", archive.read(name).decode("latin-1")))
                passages += filter(str.strip, text.splitlines())
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: it cannot be read: {error}.") from error
    return Corpus("the Brown corpus", tuple(passages), BROWN.credit, BROWN.terms)


def text_corpus(path: Path) -> Corpus:
    """A plain text file. Sentences end at a full stop, at ! or ?, and at an empty line."""
    from olfgui.model.data.reading import read_text  # pandas is slow to import

    passages = tuple(filter(_WORD.search, _SENTENCE_END.split(read_text(path))))
    if not passages:
        raise InputError(f"{path.name}: it has no words.")
    return Corpus(path.name, passages)
