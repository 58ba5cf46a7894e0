"""What a name on a bottle says, apart from its supplier, grade, origin and dilution.

The library's own names go through the same steps, so each rule holds in both directions.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache

from olfgui.model.mixture.quantities import without_assay
from olfgui.model.resources import RESOURCES
from olfgui.model.text import fold_text

type Tokens = tuple[str, ...]

LONGEST_NAME = 200
OIL, ABSOLUTE, RESINOID, CO2 = "oil", "absolute", "resinoid", "co2"
POSITIONS = frozenset({"alpha", "beta", "gamma", "delta", "epsilon", "omega", "o", "m", "p"})
OPPOSITES = {"cis": "trans", "d": "l", "r": "s", "plus": "minus"}
OPPOSITES |= {other: prefix for prefix, other in OPPOSITES.items()}
STEREO = frozenset(OPPOSITES)

_SIGNS = str.maketrans(
    {"\u03b1": " alpha ", "β": " beta ", "ß": " beta ", "\u03b3": " gamma ", "δ": " delta "}
    | {"®": " ", "™": " ", "©": " "}
)
_DILUTION = r"(?:[<>≥@]\s*)?\d+(?:[.,]\d+)?\s*\+?\s*(?:%|‰|ppm\b)\+?|\b1:\d+\b"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r" #\d+$|\(tm\)|(?<=[a-z] )\(r\)(?!-)|(?<=[a-z])\(r\)|['`]", ""),
        (r"\(?(\+/?-|±)\)?", " "),
        (r"\(\+\)", " plus "),
        (r"\(-\)", " minus "),
        (r"\b\d\d?([ez])\b", r" \1 "),
        (r"\b(?:ald|aldehyd)\b\.?", "aldehyde"),
        (r"\bc[ -]?0?(\d\d?)\b", r"c\1"),
        (r"\bco[ -]2\b", CO2),
        (r"\be\.o\b\.?|\bess(?:ential|\.)? oils?\b|\bhuile essentielle\b|\batherisches ol\b", OIL),
        (r"\bf\.c\.f\b\.?|\b(?:bergapten|furo?(?:ano)?coumarin|rose ketone)e?s?[ -]free\b", "fcf"),
        (r"\b(?:iron|safrole?)[ -]free\b|\b(?:low|reduced) (?:atranol|methyl ?eugenol)\b", " "),
        (r"\b\d+(?:[.,]\d+)? ?(?:ml|kg|g|oz|lb|proof)\b(?!-)|\b\d+ ?(?:x|-? ?fold)\b", " "),
        (r"\b(?:fragrance|flavou?r) grade\b|\bifra \d\d\b", " "),
        (r"sulph", "sulf"),
        (r"\bhigh[ -]cis\b", "hc"),
        (r"\b([a-z]+enyl)[ -]+(\d[ -]+(?:cis|trans)|(?:cis|trans)[ -]+\d)\b", r"\2 \1"),
        (r"\b(cedar|sandal|rose|guaiac|agar) wood\b", r"\1wood"),
        (r"\bso[ -]called\b|\bisomer unspecified\b|\bchemotype\b|\bct\b", " "),
        (r"\b(ceylon|java|bourbon) type\b", r"\1"),
    )
]
# Trivial and systematic names of one chain, and other spellings. They hold inside a word.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("phenethyl", "phenylethyl"),
        ("butano(?=at|ic)", "butyr"),
        ("propano(?=at|ic)", "propion"),
        ("pentano(?=at|ic)|valerian(?=at|ic)", "valer"),
        ("capro(?=at|ic)", "hexano"),
        ("capryl(?=at|ic)", "octano"),
        ("capr(?=at|ic)", "decano"),
        ("laur(?=at|icacid)", "dodecano"),
        ("o?enanth(?=at|ic)", "heptano"),
        ("pelargon(?=at|ic)", "nonano"),
        ("cinnamicaldehyd", "cinnamaldehyd"),
        ("cinnamicalcohol", "cinnamylalcohol"),
        ("anisicaldehyd", "anisaldehyd"),
        ("amyl", "pentyl"),
        ("tertiary", "tert"),
        ("(?<=[a-z]{4})e$", ""),
    )
]
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@cache
def vocabulary(group: str) -> frozenset[str]:
    """The words of a group in `bottle_words.toml`."""
    return frozenset(_bottle_words()[group].split())


@cache
def _bottle_words() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "materials" / "bottle_words.toml").read_text("utf-8"))


@cache
def _same_words() -> dict[str, str]:
    groups = [group.split("=") for group in vocabulary("same")]
    return {word: group[0] for group in groups for word in group[1:]}


@cache
def _solvents_pattern() -> str:
    solvent = "|".join(sorted(vocabulary("diluents"), key=len, reverse=True)).replace("_", " ")
    return rf"(?:{solvent})\b(?: ?/ ?(?:{solvent})\b)?"


def normalize(name: str) -> str:
    """In lower case, without trademark signs, dilution and pack size. Brackets stay."""
    text = fold_text(without_assay(name[:LONGEST_NAME]).lower().translate(_SIGNS))
    solvents = _solvents_pattern()
    text = re.sub(rf"(?:{_DILUTION})(?:[ (/]*(?:in |dans |en )?{solvents})?", " ", text)
    text = re.sub(rf"(?<=\S) +(?:\d\d? (?:in )?|in ){solvents}(?=\W*$)", " ", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def tokenize(text: str) -> Tokens:
    """The words and numbers of a normalized text, each in one spelling."""
    words = re.findall(r"\bco2\b|\bc\d+\b|[^\W\d_]+|\d+", text)
    return tuple(_same_words().get(word, word) for word in words)


def split_brackets(text: str) -> tuple[str, list[str]]:
    """The name itself, and the remarks that follow it in brackets or after a dash or slash."""
    remarks = []

    def take(found: re.Match[str]) -> str:
        # In "2-(methylthio)ethanol" and "(E)-2-hexenal" the brackets are part of the name.
        inside_word = re.match(r"-$|-?\w", text[found.end() :])
        if inside_word or set(found[1].split()) <= STEREO | POSITIONS:
            return f" {found[1]} "
        remarks.append(found[1])
        return " "

    name, *others = re.split(r" [-/=|] | aka ", _BRACKETS.sub(take, text))
    return name, remarks + others


def molecule_key(tokens: Sequence[str]) -> str:
    """One for "beta-Ionone" and "Ionone Beta". The order of the other words counts."""
    prefixes = sorted(token for token in tokens if token in POSITIONS or token in STEREO)
    core = "".join(token for token in tokens if token not in prefixes)
    for pattern, replacement in _SPELLINGS:
        core = pattern.sub(replacement, core)
    return " ".join([*prefixes, core])


def is_short_for(name: str, longer: str) -> bool:
    """For two names of one library entry: whether the second says all that the first does.

    "Bergamot FCF" is not short for "Bergamot oil", nor one maker's trade name for another's.
    """
    words, others = tokenize(normalize(name)), tokenize(normalize(longer))
    bare = tokenize(split_brackets(normalize(longer))[0])
    return set(words) - {OIL} <= set(others) or molecule_key(words) == molecule_key(bare)


def rotations(tokens: Tokens) -> Iterator[Tokens]:
    """As catalogues invert names: "Acetate, benzyl" and "Hexenol cis-3".

    No other order is tried, since phenyl ethyl acetate is not ethyl phenyl acetate.
    """
    for start in range(len(tokens)):
        yield tokens[start:] + tokens[:start]


def plant_and_form(tokens: Tokens) -> tuple[frozenset[str], str]:
    """The words of a natural's name, and how it was extracted, or "" where that is not said."""
    forms = [form for form in _bottle_words()["forms"].split() if form in tokens]
    words = (token.removesuffix("s") for token in tokens if token not in forms)
    return frozenset(words), forms[0] if forms else ""
