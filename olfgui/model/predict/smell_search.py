"""Search by smell, over any table of measured or predicted profiles."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.predict.method import column_means, mean_filled
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.scores import unit_columns
from olfgui.model.text import fold_text

ENDING = re.compile(r"(?<=...)(aceous|ish|ier|ous|ies|ing|ey|ed|es|ic|y|e|(?<![su])s)$")

SIGNS = {
    **dict.fromkeys(("more", "with", "plus", "but", "+", ";"), 1),
    **dict.fromkeys(("less", "no", "not", "without", "minus", "-"), -1),
}
LONGEST_WISH = 1000
MOST_MARKDOWN = 0.9


@lru_cache(maxsize=4096)
def word_stems(text: str) -> tuple[str, ...]:
    """Each word reduced to what "rose", "roses" and "rosy" have in common."""
    words = (word for word in re.findall(r"[^\W_]+", fold_text(text)) if word != "like")
    return tuple(re.sub(r"(\D)\1$", r"\1", ENDING.sub("", word)) for word in words)


FILLERS = frozenset(
    word_stems("a and bit little much note notes of or slightly smell some too very")
)


@dataclass(frozen=True, eq=False)
class OdorWish:
    """Which descriptors there should be more or less of."""

    weights: Floats
    """Per descriptor: above 0 for more, below 0 for less."""
    reading: str
    """How the text was understood: "more ROSE; less HERBAL, GREEN, CUT GRASS"."""


@dataclass(frozen=True, eq=False)
class SmellMatches:
    """The ranked rows of a search."""

    rows: Ints
    """Best first."""
    scores: Floats
    """From −1 to 1."""


def parse_wish(text: str, descriptors: Sequence[str]) -> OdorWish:
    """Read "more rose, less green". A word alone means more of it.

    "Less" holds for the whole list that follows it, up to the next such word or a semicolon.
    """
    if len(text) > LONGEST_WISH:
        raise InputError(f"A search can be up to {LONGEST_WISH:,} characters long.")
    weights, readings, sign = np.zeros(len(descriptors)), [], 1
    words = re.findall(r"(?<![^\s,;])[+-]|[,;]|[^\W_]+", text.replace("−", "-").casefold())
    while words:
        length, found = _longest_name(words, descriptors)
        if words[0] in SIGNS and length <= 1:
            sign = SIGNS[words[0]]
        elif found:
            weights[found] += sign / len(found)
            names = " / ".join(descriptors[column] for column in found)
            readings.append(f"{'more' if sign > 0 else 'less'} {names}")
        elif words[0].endswith("er") and _longest_name([words[0][:-2]], descriptors)[1]:
            words[0] = words[0][:-2]  # "Greener". As a stem, this would make "bit" of "bitter".
            continue
        elif not FILLERS.issuperset(word_stems(words[0])):
            raise _unknown_word(words[0], descriptors)
        words = words[max(length, 1) :]
    if not weights.any():
        raise InputError(f'Name a descriptor to look for, as in "more {descriptors[0].lower()}".')
    return OdorWish(weights, "; ".join(readings))


def _longest_name(words: Sequence[str], descriptors: Sequence[str]) -> tuple[int, list[int]]:
    """How many of the first words name descriptors, and which those are."""
    for length in range(min(len(words), 8), 0, -1):
        text = " ".join(words[:length])
        ends = word_stems(words[0]) and word_stems(words[length - 1])
        if not ends or {"+", "-", ";"}.intersection(words[:length]):
            continue
        closeness = np.array([_closeness(text, name) for name in descriptors])
        # Words across a comma, and fillers, are a name only if they are all of it.
        if closeness.max() >= (3 if "," in text or FILLERS.issuperset(word_stems(text)) else 1):
            return length, np.flatnonzero(closeness == closeness.max()).tolist()
    return 0, []


def _closeness(text: str, name: str) -> int:
    """So that "green" is GREEN before "HERBAL, GREEN", and that before GREEN PEPPER."""
    asked, whole = word_stems(text), word_stems(name)
    if asked == whole:
        return 4 if text == name.casefold() else 3
    if "".join(asked) in ("".join(word_stems(part)) for part in re.split(r"[,;/()]", name)):
        return 2
    return any(asked == whole[at : at + len(asked)] for at in range(len(whole)))


def _unknown_word(word: str, descriptors: Sequence[str]) -> InputError:
    words = sorted({part for name in descriptors for part in re.findall(r"\w+", name.casefold())})
    close = difflib.get_close_matches(word, words, 3)
    hint = f"Did you mean {' or '.join(close)}?" if close else f"There are {listed(descriptors)}."
    return InputError(f'"{word}" is not among the descriptors. {hint}')


def search(
    profiles: Floats, like: Floats | None = None, wish: OdorWish | None = None
) -> SmellMatches:
    """Rank the rows of `profiles`: like the profile `like`, as `wish` says, or both.

    Likeness is Pearson's r between two profiles. With both, rows that differ from `like` in the
    wished direction come first. Rows that are all NaN are left out.
    """
    rows = np.flatnonzero(~np.isnan(profiles).all(axis=1))
    if not len(rows):
        return SmellMatches(rows, np.zeros(0))
    values, mean = mean_filled(profiles[rows]), column_means(profiles[rows])
    if like is None:
        assert wish is not None
        scores = _fulfilment(values, wish.weights)
        order = np.argsort(-scores, kind="stable")
        return SmellMatches(rows[order], scores[order])
    start = np.where(np.isnan(like), mean, like)
    scores = unit_columns(values.T).T @ unit_columns(start[:, None])[:, 0]
    against_wish = np.zeros(len(rows), bool)
    if wish is not None:
        steps = (values - start) / (3 * values.std(axis=0) + 1e-12)
        # Each wish saturates, so that a lot of one does not make up for the lack of another.
        gains = steps / (1 + np.abs(steps)) @ wish.weights / np.abs(wish.weights).sum()
        scores, against_wish = (scores + gains) / 2, gains <= 0
    order = np.lexsort((-scores, against_wish))
    return SmellMatches(rows[order], scores[order])


def search_plainest_first(
    profiles: Floats, like: Floats | None, wish: OdorWish | None
) -> SmellMatches:
    """Tags make many equal matches. Those with the fewest other notes then come first."""
    order = np.argsort(np.nansum(profiles, axis=1), kind="stable")
    matches = search(profiles[order], like, wish)
    return SmellMatches(order[matches.rows], matches.scores)


def _fulfilment(values: Floats, weights: Floats) -> Floats:
    """From 0 to 1. Unwanted notes mark down the wanted ones, so lacking both earns nothing."""
    shares = (values - values.min(axis=0)) / (np.ptp(values, axis=0) + 1e-12)
    more, less = weights.clip(0), (-weights).clip(0)
    # With roots, a lot of one wanted note does not make up for the lack of another.
    wanted = np.sqrt(shares) @ more / more.sum() if more.any() else 1
    return wanted * (1 - MOST_MARKDOWN * shares @ less / (less.sum() or 1))
