"""Reading what a perfumer says of a trial: "too lemony, needs more body"."""

import re
from dataclasses import dataclass
from functools import cache

from olfgui.model.errors import InputError
from olfgui.model.mixture.library import library_materials
from olfgui.model.mixture.library.odor_words import related_words
from olfgui.model.mixture.materials import Palette
from olfgui.model.predict.smell_search import word_stems
from olfgui.model.text import fold_text

LONGEST_COMMENT, LONGEST_NAME = 1000, 6
"""In characters, and in words."""
BODY, LIFT, STRENGTH = "body", "lift", "strength"
SLIGHT, PLAIN, GREAT = 1, 2, 3

_SYNONYMS = {
    BODY: "body, base, depth, deep, heavy, full, rich, weight, tenacity, drydown, dry down, "
    "longevity, lasting, last",
    LIFT: "lift, top, sparkle, bright, brightness, volatile",
    STRENGTH: "strength, intensity, power, impact",
    "floral": "flower",
    "pungent": "sharp, harsh",
    "animalic": "animal",
    "alcoholic": "boozy",
    "herbal": "herb",
    "sweet": "sugar",
    "sour": "acid, tart",
}
_OPPOSITES = {
    "thin": BODY,
    "hollow": BODY,
    "light": BODY,
    "fleeting": BODY,
    "flat": LIFT,
    "dull": LIFT,
}
_CUES = {
    "excess": "too, overly, excessive, overpowering, overpowers, dominates, dominant, overdosed",
    "less": "less, reduce, lower, cut, decrease, remove, drop, down",
    "more": "more, add, increase, raise, boost, up",
    "need": "need, needs, want, wants, should, could, make, must",
    "lack": "lack, lacks, lacking, missing, insufficient",
    "high": "strong, loud, intense, high, powerful",
    "low": "weak, faint, low, quiet",
    "enough": "enough",
    "right": "right, good, fine, nice, ok, okay, perfect, lovely, great",
    "not": "not, no, never, without, nothing, isn, don, doesn, can, cannot",
    "slight": "slightly, bit, touch, little, tad, somewhat, hint",
    "great": "much, far, way, lot, lots, very",
    # "Sweeter than before" says what has changed, not what is wanted.
    "compared": "than, now, was, became",
    "filler": "a, an, the, is, are, it, its, s, t, of, be, to, in, on, still, just, some, note, "
    "notes, smell, smells, use, i, this, quite, rather, also, overall, side, please, would",
}
_CUE_OF = {word: cue for cue, words in _CUES.items() for word in words.split(", ")}
_DEGREES = {"slight", "great", "filler"}
_IDIOMS = {
    r"\btoo (much|many)\b": "too",
    r"\btoo (little|few)\b": "lacks",
    r"\bno longer\b": "not",
    r"\b(spot on|on target)\b": "perfect",
    r"\blasts? longer\b": "more body",
    r"\bdoes ?n.?o?t last\b": "lacks body",
    r"\bfull-bodied\b": "body",
    r"\bstronger\b": "more strong",
    r"\bweaker\b": "more weak",
    r"\bcan (be|use)\b": "could",
}


@dataclass(frozen=True)
class Remark:
    """One thing that a comment says."""

    subject: str
    """An odor word, `BODY`, `LIFT`, `STRENGTH`, or the name of a material in the palette."""
    excess: int
    """From `GREAT` for far too much, through 0 for right, to -`GREAT` for far too little."""


@dataclass(frozen=True)
class CommentReading:
    """What was understood of a comment, and what was not."""

    remarks: tuple[Remark, ...] = ()
    on_target: bool = False
    """It praises the trial and finds no fault."""
    unknown: tuple[str, ...] = ()
    """Words that are neither smells nor materials."""
    unclear: tuple[str, ...] = ()
    """Phrases that do not say whether more or less is wanted."""


@dataclass
class _Phrase:
    text: str
    subjects: list[tuple[str, int]]
    """Each with -1 where the word means a lack of it, as "thin" does of body."""
    cues: set[str]
    unknown: list[str]

    @property
    def is_bare(self) -> bool:
        return not self.unknown and self.cues <= {"filler"}


def read_comment(text: str, palette: Palette) -> CommentReading:
    """The remarks in an English comment. Every word that is not used is in the reading."""
    if len(text) > LONGEST_COMMENT:
        raise InputError(f"An evaluation can be up to {LONGEST_COMMENT:,} characters long.")
    remarks: dict[str, int] = {}
    unknown, unclear, praised = [], [], False
    for sentence in re.split(r"[;.!?\n]|\bbut\b", text, flags=re.IGNORECASE):
        parts = re.split(r",(?!\d)|[&/]|\s[-–]\s|\band\b|\bor\b", sentence, flags=re.IGNORECASE)
        phrases = [_phrase(part.strip(), palette) for part in parts if part.strip()]
        for at, phrase in enumerate(phrases):
            unknown += phrase.unknown
            cues = _shared_cues(phrases, at) if phrase.is_bare else phrase.cues
            subjects = phrase.subjects
            if not subjects and not phrase.unknown and phrase.cues & {"high", "low"}:
                subjects = [(STRENGTH, 1)]
            if not subjects and not phrase.unknown:
                if "right" in cues and cues <= {"right", "filler", "great"}:
                    praised = True
                else:
                    unclear.append(phrase.text)
            # "The base is too sweet" does not ask for less base.
            if len(subjects) > 1:
                unclear.append(phrase.text)
                continue
            for subject, sign in subjects:
                # "Thin" is a fault even without "too".
                excess = _excess(cues if sign > 0 or cues - _DEGREES else {*cues, "excess"})
                if excess is None:
                    unclear.append(phrase.text)
                else:
                    remarks[subject] = sign * excess
    return CommentReading(
        tuple(Remark(*pair) for pair in remarks.items()),
        praised and not (any(remarks.values()) or unknown or unclear),
        tuple(dict.fromkeys(unknown)),
        tuple(dict.fromkeys(unclear)),
    )


def subject_of_descriptor(descriptor: str) -> str:
    """The odor word that a panel's descriptor stands for, or else the descriptor itself."""
    plain = re.sub(r"(?i)\b(odou?r|aroma|smell|note|flavou?r|overall)\b", "", descriptor)
    names = (plain, *re.split(r"[,;/()]", plain), re.sub(r"(?i)\bintensity\b", "", plain))
    return next(filter(None, (_subjects().get(word_stems(name)) for name in names)), descriptor)


def _shared_cues(phrases: list[_Phrase], at: int) -> set[str]:
    """For a word in a list: "too sweet and lemony", or "rose and musk too strong"."""
    before = next((each for each in reversed(phrases[:at]) if not each.is_bare), None)
    after = next((each for each in phrases[at:] if not each.is_bare), None)
    if after and after.subjects and after.cues & {"high", "low"}:
        return after.cues
    return before.cues - {"high", "low"} if before and "low" not in before.cues else set()


def _excess(cues: set[str]) -> int | None:
    """None if the cues do not settle it."""
    if "compared" in cues or {"more", "less"} <= cues:
        return None
    size = SLIGHT if "slight" in cues else GREAT if "great" in cues else PLAIN
    size *= -1 if "low" in cues else 1
    if "enough" in cues:
        return -size if "not" in cues else 0
    if "not" in cues:
        return 0 if cues & {"excess", "more", "less", "lack"} else None
    if cues & {"excess", "less"}:
        return None if cues & {"more", "lack"} else size
    if cues & {"more", "lack", "need"}:
        return -size
    if "right" in cues:
        return 0
    return size if "low" in cues or {"high", "slight"} <= cues else None


def _phrase(text: str, palette: Palette) -> _Phrase:
    folded = fold_text(text)
    for idiom, plain in _IDIOMS.items():
        folded = re.sub(idiom, plain, folded)
    words = re.findall(r"[^\W_]+(?:[-,][^\W_]+)*%?", folded)
    phrase = _Phrase(text, [], set(), [])
    while words:
        length, subject = _longest_subject(words, palette)
        word = words[0]
        if length <= 1 and word in _CUE_OF:
            phrase.cues.add(_CUE_OF[word])
        elif subject:
            phrase.subjects.append((subject, 1))
            if length == 1 and word.endswith("ier"):
                phrase.cues.add("more")
        elif word in _OPPOSITES:
            phrase.subjects.append((_OPPOSITES[word], -1))
        elif word.endswith("er") and (subject := _subjects().get(word_stems(word[:-2]), "")):
            phrase.subjects.append((subject, 1))
            phrase.cues.add("more")
        elif subject := _subjects().get(word_stems(word.removesuffix("ness")), ""):
            phrase.subjects.append((subject, 1))
        else:
            phrase.unknown.append(word)
        words = words[max(length, 1) :]
    return phrase


def _longest_subject(words: list[str], palette: Palette) -> tuple[int, str]:
    for length in range(min(len(words), LONGEST_NAME), 0, -1):
        name = " ".join(words[:length])
        if subject := _subjects().get(word_stems(name)):
            return length, subject
        if (row := palette.row(name)) is not None:
            return length, palette.names[row]
    # "Galaxolide" for the one bottle whose name goes on: "Galaxolide 50% IPM".
    begun = [name for name in palette.names if name.casefold().startswith(f"{words[0]} ")]
    return (1, begun[0]) if len(begun) == 1 else (0, "")


@cache
def _subjects() -> dict[tuple[str, ...], str]:
    words = [*related_words(), *(word for entry in library_materials() for word in entry.words)]
    subjects = {word_stems(word): word for word in words}
    for subject, others in _SYNONYMS.items():
        subjects |= {word_stems(other): subject for other in others.split(", ")}
    return subjects
