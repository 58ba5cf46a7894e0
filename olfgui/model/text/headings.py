"""What a column's heading means. The meanings and their spellings are in `vocabulary`."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from olfgui.model.text.names import fold_text, words_of
from olfgui.model.text.units import CURRENCY, GRAMS, SHARES
from olfgui.model.text.vocabulary import FILLER_WORDS, KNOWN_WORDS, SPELLINGS, Spelling

_LONGEST = 200
_UNITS = re.compile(rf"(?:\b(?:in|en|per|pro|je|par|au) )?\b(?:{'|'.join(GRAMS)}|ml|pp[mb]|w w)\b")


@lru_cache(maxsize=16384)
def bare_heading(heading: str) -> str:
    """Folded, and without brackets, units and punctuation, unless there is nothing else."""
    text = fold_text(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading[:_LONGEST]))
    words = re.sub(r"[\W_]+", " ", CURRENCY.sub(" ", re.sub(r"[(\[].*?[)\]]", " ", text)))
    words = re.sub(r" (in|en|\d+00)$", "", " ".join(_UNITS.sub(" ", words).split()))
    if words and not (CURRENCY.search(text) and words.isdigit()):
        return words
    if CURRENCY.search(text):
        return "price"
    return "g" if (unit := text.strip("()[] ")) in GRAMS else unit


def heading_means(heading: str, *meanings: str) -> bool:
    """Whether the heading has any of these meanings."""
    return heading_meaning(heading, meanings) is not None


def heading_meaning[Meaning: str](heading: str, meanings: Iterable[Meaning]) -> Meaning | None:
    """The first of `meanings` that the heading has."""
    bare = bare_heading(heading)
    fitting = (each for each in meanings if any(_fits(bare, s) for s in SPELLINGS[each]))
    return next(fitting, None)


def mentioned_meaning[Meaning: str](text: str, meanings: Iterable[Meaning]) -> Meaning | None:
    """The first of `meanings` that any one word has: "sample" in "Which sample did you taste?"."""
    words = words_of(text)
    return next((each for each in meanings if any(heading_means(w, each) for w in words)), None)


def find_columns[Meaning: str](
    headings: Iterable[str], meanings: Iterable[Meaning]
) -> dict[Meaning, int]:
    """The best column for each meaning that has one. Earlier meanings choose first."""
    headings = list(headings)
    free = {column: bare_heading(text) for column, text in enumerate(headings) if len(text) < 100}
    found = {}
    for meaning in meanings:
        for spelling in SPELLINGS[meaning]:
            if fitting := [column for column, bare in free.items() if _fits(bare, spelling)]:
                # "Area %" goes before "Area", and "Weight (g)" before "Weight %".
                in_percent = meaning == "content"
                found[meaning] = min(fitting, key=lambda c: ("%" in headings[c]) != in_percent)
                del free[found[meaning]]
                break
    return found


def heading_unit(heading: str, units: Mapping[str, float]) -> float | None:
    """The size of the first of `units` that the heading names."""
    named = (units.get(token) for token in re.findall(r"[a-zµ]+|[%‰]", fold_text(heading)))
    return next(filter(None, named), None)


def share_unit(heading: str) -> float | None:
    """What fraction of the whole a 1 is under this heading: 0.01 under "Limit (%)"."""
    if re.search(r"fraction|0 ?(-|to) ?1\b", fold_text(heading)):
        return 1.0
    return heading_unit(
        heading, SHARES | {"prozent": 0.01, "pourcentage": 0.01, "percentage": 0.01}
    )


def known_stem(word: str) -> str:
    """The known word in a plural, or in a compound such as "probennummer". Else the word."""
    bare = re.sub(r"(id|name|code|no|nr|number|nummer)$", "", word)
    forms = (word, word.removesuffix("s"), bare, re.sub("[ns]$", "", bare))
    return next((f for f in forms if f in KNOWN_WORDS and (len(f) > 2 or f == word)), word)


def _fits(bare: str, spelling: Spelling) -> bool:
    if isinstance(spelling, str):
        return re.fullmatch(spelling, bare) is not None
    stems = _stems(bare)
    # "Name" and "code" mean something only by themselves.
    allowed = FILLER_WORDS if spelling <= FILLER_WORDS else KNOWN_WORDS
    return not stems.isdisjoint(spelling) and stems <= allowed


@lru_cache(maxsize=16384)
def _stems(bare: str) -> frozenset[str]:
    return frozenset(map(known_stem, words_of(bare)))
