"""From raw tags and free text to odor words: the lexicon, the parser, and the user's merges."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from olfgui.model.resources import RESOURCES
from olfgui.model.stats.arrays import Bools

GRAMMAR_ROLES = ("filler", "deny_next", "deny_all", "deny_last", "alternatives", "joining")
MAX_PHRASE_WORDS = 4
MAX_TAG_WORDS = 3
# Marks between digits belong to a name, as in 1,8-cineole.
_TOKEN = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,](?=\d))\w+)*|[^\w\s\"'’“”-]")


def lowercase(text: str) -> str:
    """A word as the network shows it. Unlike a folded name, it keeps its accents and its ß."""
    return " ".join(text.lower().replace("’", "'").split())


def _lexicon_key(text: str) -> str:
    return re.sub(r"[\s-]", "", lowercase(text))


# The lexicon


@dataclass(frozen=True)
class Lexicon:
    """English odor words. Its keys are in lower case, without spaces or hyphens."""

    smells: Mapping[str, str]
    """Each known form, and the first form of its group."""
    grammar: Mapping[str, str]
    """Each word that names no smell, and which of `GRAMMAR_ROLES` it has."""
    qualities: frozenset[str]
    modifiers: frozenset[str]
    parts: frozenset[str]

    def smell(self, text: str) -> str | None:
        """The first form of a known smell, or None."""
        word = _lexicon_key(text)
        for suffix in ("", "s", "es", "like"):
            stem = word.removesuffix(suffix)
            # "Cares" is no plural of "car", nor "pines" of "pin".
            if stem in self.smells and (suffix != "es" or stem.endswith(("o", "h", "s"))):
                return self.smells[stem]
        return None


@cache
def lexicon() -> Lexicon:
    content = tomllib.loads((RESOURCES / "lexicon.toml").read_text("utf-8"))
    lists = {name: _lexicon_key(text).split(",") for name, text in content.items()}
    single_forms = ("smells", "phrases", "qualities", "modifiers", "parts")
    smells = {word: word for name in single_forms for word in lists[name]}
    for group in lists["forms"]:
        forms = group.split("=")
        smells |= dict.fromkeys(forms, forms[0])
    return Lexicon(
        smells,
        grammar={word: role for role in GRAMMAR_ROLES for word in lists[role]},
        qualities=frozenset(lists["qualities"]),
        modifiers=frozenset(lists["modifiers"]),
        parts=frozenset(lists["parts"]),
    )


def _base_form(spelling: str) -> str:
    """The same for all forms of a smell: fruit and fruity, or lemon peel and lemon-peels."""
    if known := lexicon().smell(spelling):
        return known
    words = spelling.replace("-", " ").split()
    forms = [lexicon().smell(word) for word in words]
    if not any(forms):
        return spelling
    return " ".join(form or word for form, word in zip(forms, words, strict=True))


# Finding the smells in one tag or one stretch of free text


@dataclass(frozen=True)
class _Phrase:
    text: str
    role: str
    """One of "smell", "unknown", "punctuation" and `GRAMMAR_ROLES`."""

    @property
    def may_be_smell(self) -> bool:
        return self.role in ("smell", "unknown")

    @property
    def is_modifier(self) -> bool:
        return _lexicon_key(self.text) in lexicon().modifiers

    @property
    def is_noun(self) -> bool:
        return self.may_be_smell and _lexicon_key(self.text) not in lexicon().qualities


def smells_in(text: str) -> list[str]:
    """The smells that `text` affirms, as it spells them, in lower case unless they are codes."""
    text = " ".join(text.split())
    if all(re.fullmatch(r"[^\W\d]+[_-]?\d+", word) for word in text.split()):
        return text.split()  # Codes parted by spaces.
    phrases = list(_phrases(_tokens(text)))
    has_only_smells = all(phrase.may_be_smell for phrase in phrases)
    if has_only_smells and (variety := _variety(text)):
        return [_spelling(variety)]
    if all(phrase.role != "smell" for phrase in phrases) and _is_name(text, phrases):
        return [_spelling(text)]
    is_tag = has_only_smells and len(phrases) <= MAX_TAG_WORDS
    return [_spelling(smell) for smell in _affirmed_smells(_join_compounds(phrases, is_tag))]


def _spelling(text: str) -> str:
    is_code = re.search(r"[\d_]", text) or (len(text) <= 3 and text.isupper())
    return text if is_code and not lexicon().smell(text) else lowercase(text)


def _is_name(text: str, phrases: list[_Phrase]) -> bool:
    """Whether a text with no known smell is a code or a name, to be left as it is."""
    roles = [phrase.role for phrase in phrases if phrase.role != "punctuation"]
    if not roles or len(roles) > MAX_TAG_WORDS or re.search(r"[,;/] |\D[,;/]", text):
        return False
    if roles[0].startswith("deny") and roles[-1] == "unknown" and not text[-1].isdigit():
        return False
    last = phrases[-1].text
    is_numbered = any(map(str.isdigit, text)) and (len(phrases) == 1 or not last.isalpha())
    is_lettered = len(last) == 1 and text[-1].isalpha()
    return is_numbered or is_lettered or (set(roles) == {"unknown"} and text[-1] != ".")


def _variety(text: str) -> str | None:
    """Good Scents files a variety under its kind: "apple green apple" is green apple."""
    words = text.split()
    kinds = [lexicon().smell(word) or lowercase(word) for word in words]
    for size in (1, 2):
        if 2 * size < len(words) <= 2 * size + 2 and kinds[:size] == kinds[-size:]:
            return " ".join(words[size:])
    return None


def _tokens(text: str) -> list[str]:
    """Hyphens part words, as in "rose-like", unless they hold a code or an unknown name."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        parts = token.split("-")
        is_known = any(len(part) > 1 and _role(part) != "unknown" for part in parts)
        tokens += parts if is_known and not any(map(str.isdigit, token)) else [token]
    return tokens


def _role(text: str) -> str:
    if not re.match(r"\w", text):
        return "punctuation"
    if lexicon().smell(text):
        return "smell"
    return lexicon().grammar.get(_lexicon_key(text), "unknown")


def _phrases(tokens: list[str]) -> Iterator[_Phrase]:
    """The longest known phrase wins."""
    start = 0
    while start < len(tokens):
        for size in range(min(MAX_PHRASE_WORDS, len(tokens) - start), 0, -1):
            words = tokens[start : start + size]
            role = _role(" ".join(words))
            # "Rose like" is the smell and filler, and "a s" is not "as".
            is_phrase = role not in ("unknown", "punctuation") and min(map(len, words)) > 1
            if size == 1 or (is_phrase and words[-1].lower() != "like"):
                break
        yield _Phrase(" ".join(words), role)
        start += size


def _join_compounds(phrases: list[_Phrase], is_tag: bool) -> list[_Phrase]:
    """Put names such as "burnt rubber" and "lemon peel" together."""
    joined = phrases[:1]
    for before, phrase in pairwise(phrases):
        is_compound = (
            (before.is_modifier and not phrase.is_modifier)
            or _lexicon_key(phrase.text).removesuffix("s") in lexicon().parts
            or lowercase(phrase.text) == "leaves"
            # A short tag with a word that we do not know is taken to be one name.
            or (is_tag and "unknown" in (before.role, phrase.role))
        )
        if is_compound and before.is_noun and phrase.is_noun:
            joined[-1] = _Phrase(f"{joined[-1].text} {phrase.text}", "smell")
        else:
            joined.append(phrase)
    return joined


def _affirmed_smells(phrases: list[_Phrase]) -> list[str]:
    smells: list[str] = []
    denial, just_denied, just_affirmed = "", False, False
    for phrase in phrases:
        if phrase.may_be_smell:
            just_denied = bool(denial)
            if not denial and any(map(str.isalpha, phrase.text)):
                smells.append(phrase.text)
                just_affirmed = True
                continue
            denial = denial if denial == "deny_all" else ""
        elif phrase.role in ("deny_next", "deny_all"):
            denial = phrase.role
        elif phrase.role == "deny_last" and just_affirmed:
            smells.pop()
        elif phrase.role == "alternatives" or phrase.text == "/":
            denial = denial or ("deny_next" if just_denied or phrase.text == "nor" else "")
        elif phrase.role in ("punctuation", "joining"):
            denial, just_denied = "", False
        just_affirmed = False
    return smells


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
                key = (lowercase(word) if is_set_apart else _base_form(word), is_set_apart)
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
    return [] if _lexicon_key(term.text) in ("odorless", "odourless") else [_spelling(term.text)]


def _follow_merges(word: str, targets: Mapping[str, str]) -> tuple[str, bool]:
    """Where the user's merges lead, and whether they end by keeping a word as it is."""
    seen: list[str] = []
    while (key := lowercase(word)) in targets:
        if key in seen:  # Words that were mapped to each other become one.
            return _spelling(targets[min(seen[seen.index(key) :])]), True
        seen.append(key)
        word = targets[key]
    return _spelling(word), False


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
        indices[_base_form(lowercase(word))].append(index)

    def look_up(texts: list[str]) -> tuple[int, ...]:
        return tuple(sorted({i for text in texts for i in indices[_base_form(lowercase(text))]}))

    return {name: look_up([name]) or look_up(smells_in(name)) for name in descriptors}


def in_vocabulary(words: Sequence[str], descriptors: Iterable[str]) -> Bools:
    """For each word, whether one of the descriptors stands for it."""
    matches = match_descriptors(words, descriptors).values()
    return np.isin(np.arange(len(words)), [index for match in matches for index in match])
