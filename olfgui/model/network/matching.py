"""Finding a ballot's descriptors among the words of a network."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from olfgui.model.network.cleaning import shared_form
from olfgui.model.network.descriptions import smells_in
from olfgui.model.network.lexicon import folded
from olfgui.model.stats.arrays import Bools


def matching_words(words: Sequence[str], descriptors: Iterable[str]) -> dict[str, tuple[int, ...]]:
    """For each descriptor, the words that it stands for, by their indices.

    A descriptor that is itself one of the words stands for that alone. Otherwise it is read as
    free text: "FRUITY,CITRUS" is fruity and citrus, and "FRUITY,OTHER THAN CITRUS" only fruity.
    """
    places: dict[str, list[int]] = defaultdict(list)
    for index, word in enumerate(words):
        places[shared_form(folded(word))].append(index)

    def found(texts: list[str]) -> tuple[int, ...]:
        return tuple(sorted({at for text in texts for at in places[shared_form(folded(text))]}))

    return {name: found([name]) or found(smells_in(name)) for name in descriptors}


def matched(words: Sequence[str], descriptors: Iterable[str]) -> Bools:
    """For each word, whether one of the descriptors stands for it."""
    found = [index for own in matching_words(words, descriptors).values() for index in own]
    return np.isin(np.arange(len(words)), found)
