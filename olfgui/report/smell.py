"""A formula's smell in words: its character, a panel's likely ratings, and how two differ."""

import math

from olfgui.model.mixture.character import (
    WIDEST_TESTED,
    Character,
    share_right_in_triangle_test,
    share_telling_apart,
)
from olfgui.model.mixture.public_mixtures import ACCURACY
from olfgui.model.phrases import listed

LEAST_UNSEEN_SHARE = 0.1
"""From here on, the accuracy for molecules that the panel never rated is the one to expect."""
LEAST_CHANGE = 0.08
"""Of a word's weight, with the leading word as 1."""


def character_sentence(character: Character) -> str:
    words = [word for word in character.words if word != character.accord]
    if not words:
        return ""
    if character.accord:
        article = "an" if character.accord[0] in "aeiou" else "a"
        return f"It reads as {article} {character.accord} accord: {', '.join(words)}."
    return f"It reads as {listed(words, len(words))}."


def accuracy_sentence(unseen_share: float) -> str:
    """For ratings by the public panel's model. The share is that of `PredictedRatings`."""
    guess = f"(guessing the mean gives {ACCURACY.trivial:.2f})"
    if unseen_share < LEAST_UNSEEN_SHARE:
        return f"For mixtures of molecules that the panel rated, r = {ACCURACY.seen:.2f} {guess}."
    return (
        f"{unseen_share:.0%} of the smell is of materials that the panel never rated. "
        f"For mixtures of such molecules, r = {ACCURACY.unseen:.2f} {guess}."
    )


def telling_apart_sentence(degrees: float) -> str:
    """From a `smell_distance`. It is "" if that is NaN."""
    if math.isnan(degrees):
        return ""
    if degrees < 0.05:
        return "They are predicted to smell the same at equal strength."
    tested = min(degrees, WIDEST_TESTED)
    people, right = share_telling_apart(tested), share_right_in_triangle_test(tested)
    if people < 0.03:
        return "Hardly any untrained person would tell them apart at equal strength."
    roughly = "At least" if degrees > tested else "About"
    return (
        f"{roughly} {5 * round(20 * people)} of 100 untrained people would tell them apart at "
        f"equal strength ({right:.0%} right in a triangle test, where guessing gives 33%)."
    )


def rated_difference_sentence(apart: float, from_itself: float) -> str:
    """From two predictions of a `LearnedDifferenceModel`."""
    return (
        f"A panel would rate their difference {100 * apart:.0f} of 100, "
        f"and that of the first from itself {100 * from_itself:.0f}."
    )


def change_sentence(first: Character, second: Character) -> str:
    """The words that gain and lose most from the first to the second."""
    before, after = dict(first.weights), dict(second.weights)
    changes = {word: after.get(word, 0) - before.get(word, 0) for word in before | after}
    largest = sorted(changes, key=lambda word: -abs(changes[word]))
    clauses = [
        f"{label} {listed(words[:3])}"
        for label, sign in (("more", 1), ("less", -1))
        if (words := [word for word in largest if sign * changes[word] >= LEAST_CHANGE])
    ]
    return f"The second has {', and '.join(clauses)}." if clauses and before and after else ""
