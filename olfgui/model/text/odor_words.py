"""The odor words in a tag or in free text: the lexicon and the parser."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import pairwise

from olfgui.model.resources import RESOURCES

GRAMMAR_ROLES = ("filler", "deny_next", "deny_all", "deny_last", "alternatives", "joining")
MAX_PHRASE_WORDS = 4
MAX_TAG_WORDS = 3
PROSE_SHARE = 0.2
SLIP_LIKENESS = 0.88
# Marks between digits belong to a name, as in 1,8-cineole.
_TOKEN = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,](?=\d))\w+)*|[^\w\s\"'’“”-]")


def lowercase(text: str) -> str:
    """A word as the network shows it. Unlike a folded name, it keeps its accents and its ß."""
    return " ".join(text.lower().replace("’", "'").split())


def lexicon_key(text: str) -> str:
    """How the lexicon files a word or a phrase."""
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
        word = lexicon_key(text)
        for suffix in ("", "s", "es", "like"):
            stem = word.removesuffix(suffix)
            # "Cares" is no plural of "car", nor "pines" of "pin".
            if stem in self.smells and (suffix != "es" or stem.endswith(("o", "h", "s"))):
                return self.smells[stem]
        for suffix, ending in (("iness", "y"), ("ness", ""), ("ier", "y"), ("er", "")):
            stem = word.removesuffix(suffix) + ending
            if word.endswith(suffix) and stem in self.qualities:
                return self.smells[stem]
        return None


@cache
def lexicon() -> Lexicon:
    content = tomllib.loads((RESOURCES / "lexicon.toml").read_text("utf-8"))
    lists = {name: lexicon_key(text).split(",") for name, text in content.items()}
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


def base_form(spelling: str) -> str:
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
        return lexicon_key(self.text) in lexicon().modifiers

    @property
    def is_noun(self) -> bool:
        return self.may_be_smell and lexicon_key(self.text) not in lexicon().qualities


def smells_in(text: str) -> list[str]:
    """The smells that `text` affirms, as it spells them, in lower case unless they are codes."""
    text = " ".join(text.split())
    if all(re.fullmatch(r"[^\W\d]+[_-]?\d+", word) for word in text.split()):
        return text.split()  # Codes parted by spaces.
    phrases = list(_phrases(_tokens(text)))
    has_only_smells = all(phrase.may_be_smell for phrase in phrases)
    if has_only_smells and (variety := _variety(text)):
        return [shown_spelling(variety)]
    if all(phrase.role != "smell" for phrase in phrases) and _is_name(text, phrases):
        return [shown_spelling(text)]
    is_tag = has_only_smells and len(phrases) <= MAX_TAG_WORDS
    return [shown_spelling(smell) for smell in _affirmed_smells(_join_compounds(phrases, is_tag))]


def shown_spelling(text: str) -> str:
    """In lower case, unless it is a code."""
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
    return lexicon().grammar.get(lexicon_key(text), "unknown")


def _phrases(tokens: list[str]) -> Iterator[_Phrase]:
    """The longest known phrase wins."""
    start = 0
    while start < len(tokens):
        for size in range(min(MAX_PHRASE_WORDS, len(tokens) - start), 0, -1):
            words = tokens[start : start + size]
            role = _role(" ".join(words))
            # "Rose like" is the smell and filler, and "a s" is not "as".
            is_phrase = role not in ("unknown", "punctuation") and min(map(len, words)) > 1
            if size == 1 or (is_phrase and (role != "smell" or words[-1].lower() != "like")):
                break
        yield _Phrase(" ".join(words), role)
        start += size


def _join_compounds(phrases: list[_Phrase], is_tag: bool) -> list[_Phrase]:
    """Put names such as "burnt rubber" and "lemon peel" together."""
    joined = phrases[:1]
    for before, phrase in pairwise(phrases):
        is_compound = (
            (before.is_modifier and not phrase.is_modifier)
            or lexicon_key(phrase.text).removesuffix("s") in lexicon().parts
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


# Free comments


def is_prose(texts: Sequence[str]) -> bool:
    """Whether the texts are sentences and remarks, and not lists of bare words."""
    sample = texts[:: 1 + len(texts) // 200]
    return sum(map(_has_grammar, sample)) > PROSE_SHARE * len(sample)


def _has_grammar(text: str) -> bool:
    return any(phrase.role in GRAMMAR_ROLES for phrase in _phrases(_tokens(text)))


def words_in_comments(comments: Sequence[str]) -> list[list[str]]:
    """The words that each comment affirms. All forms of a word go by its commonest spelling.

    No list of filler is complete, so an unknown word counts only if several comments have it, or
    if it stands in a bare list. One that is a slip for a known word of the study becomes that.
    """
    found = [smells_in(comment) for comment in comments]
    uses = Counter(word for words in found for word in set(words))
    known = sorted(word for word in uses if lexicon().smell(word))
    listed = {
        word
        for comment in comments
        for clause in re.split(r"[,;.!/|]", comment)
        if not _has_grammar(clause)
        for word in smells_in(clause)
    }
    forms, names = {}, dict[str, str]()
    for word in sorted(uses, key=lambda word: (-uses[word], len(word), word)):
        if not any(map(lexicon().smell, [word, *word.split()])):
            near = [k for k in known if k[0] == word[0] and 0 <= len(k) - len(word) <= 1]
            if uses[word] == 1 and (meant := get_close_matches(word, near, 1, SLIP_LIKENESS)):
                forms[word] = base_form(meant[0])
                continue
            if uses[word] == 1 and word not in listed:
                continue
        forms[word] = base_form(word)
        names.setdefault(forms[word], word)
    return [list(dict.fromkeys(names[forms[w]] for w in words if w in forms)) for words in found]
