"""Finding the smells in one tag or one stretch of free text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from olfgui.model.network.lexicon import LONGEST_PHRASE, folded, lexicon, squeezed

# Marks between digits belong to a name, as in 1,8-cineole.
_TOKEN = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,](?=\d))\w+)*|[^\w\s\"'’“”-]")
LONGEST_TAG = 3


@dataclass(frozen=True)
class _Piece:
    text: str
    role: str
    """One of "smell", "unknown", "stop" for punctuation, or a list of the lexicon's grammar."""

    @property
    def is_modifier(self) -> bool:
        return squeezed(self.text) in lexicon().modifiers

    @property
    def is_noun(self) -> bool:
        return self.role in ("smell", "unknown") and squeezed(self.text) not in lexicon().qualities


def smells_in(term: str) -> list[str]:
    """The smells that `term` affirms, as it spells them, in lower case unless they are codes."""
    term = " ".join(term.split())
    pieces = list(_pieces(_tokens(term)))
    roles = {piece.role for piece in pieces}
    if all(re.fullmatch(r"[^\W\d]+[_-]?\d+", word) for word in term.split()):
        return term.split()  # Codes parted by spaces.
    if roles <= {"smell", "unknown"} and (variety := _variety(term)):
        return [spelled(variety)]
    if "smell" not in roles and _is_name(term, pieces):
        return [spelled(term)]
    is_tag = roles <= {"smell", "unknown"} and len(pieces) <= LONGEST_TAG
    return [spelled(text) for text in _affirmed(_joined(pieces, is_tag))]


def spelled(text: str) -> str:
    is_code = re.search(r"[\d_]", text) or (len(text) <= 3 and text.isupper())
    return text if is_code and not lexicon().smell(text) else folded(text)


def _is_name(term: str, pieces: list[_Piece]) -> bool:
    """Whether a term with no known smell is a code or a name, to be left as it is."""
    roles = [piece.role for piece in pieces if piece.role != "stop"]
    if not roles or len(roles) > LONGEST_TAG or re.search(r"[,;/] |\D[,;/]", term):
        return False
    denied = roles[0].startswith("deny") and roles[-1] == "unknown" and not term[-1].isdigit()
    numbered = any(map(str.isdigit, term)) and (len(pieces) == 1 or not pieces[-1].text.isalpha())
    lettered = len(pieces[-1].text) == 1 and term[-1].isalpha()
    return not denied and (numbered or lettered or (set(roles) == {"unknown"} and term[-1] != "."))


def _variety(term: str) -> str | None:
    """Good Scents files a variety under its kind: "apple green apple" is green apple."""
    words = term.split()
    kinds = [lexicon().smell(word) or folded(word) for word in words]
    for size in (1, 2):
        if 2 * size < len(words) <= 2 * size + 2 and kinds[:size] == kinds[-size:]:
            return " ".join(words[size:])
    return None


def _tokens(term: str) -> list[str]:
    """Hyphens part words, as in "rose-like", unless they hold a code or an unknown name."""
    tokens: list[str] = []
    for token in _TOKEN.findall(term):
        parts = token.split("-")
        known = any(len(part) > 1 and _role(part) != "unknown" for part in parts)
        tokens += parts if known and not any(map(str.isdigit, token)) else [token]
    return tokens


def _role(text: str) -> str:
    if not re.match(r"\w", text):
        return "stop"
    return "smell" if lexicon().smell(text) else lexicon().grammar.get(squeezed(text), "unknown")


def _pieces(tokens: list[str]) -> Iterator[_Piece]:
    """The longest known phrase wins."""
    start = 0
    while start < len(tokens):
        for size in range(min(LONGEST_PHRASE, len(tokens) - start), 0, -1):
            words = tokens[start : start + size]
            role = _role(" ".join(words))
            # "Rose like" is the smell and filler, and "a s" is not "as".
            is_phrase = role not in ("unknown", "stop") and min(map(len, words)) > 1
            if size == 1 or (is_phrase and words[-1].lower() != "like"):
                break
        yield _Piece(" ".join(words), role)
        start += size


def _joined(pieces: list[_Piece], is_tag: bool) -> list[_Piece]:
    """Put names such as "burnt rubber" and "lemon peel" together."""
    joined = pieces[:1]
    for before, piece in pairwise(pieces):
        compound = (
            (before.is_modifier and not piece.is_modifier)
            or squeezed(piece.text).removesuffix("s") in lexicon().parts
            or folded(piece.text) == "leaves"
            # A short tag with a word that we do not know is taken to be one name.
            or (is_tag and "unknown" in (before.role, piece.role))
        )
        if compound and before.is_noun and piece.is_noun:
            joined[-1] = _Piece(f"{joined[-1].text} {piece.text}", "smell")
        else:
            joined.append(piece)
    return joined


def _affirmed(pieces: list[_Piece]) -> list[str]:
    found: list[str] = []
    denial, just_denied, just_found = "", False, False
    for piece in pieces:
        is_smell = piece.role in ("smell", "unknown")
        if is_smell:
            just_denied = bool(denial)
            if not denial and any(map(str.isalpha, piece.text)):
                found.append(piece.text)
                just_found = True
                continue
            denial = denial if denial == "deny_all" else ""
        elif piece.role in ("deny_next", "deny_all"):
            denial = piece.role
        elif piece.role == "deny_last" and just_found:
            found.pop()
        elif piece.role == "alternatives" or piece.text == "/":
            denial = denial or ("deny_next" if just_denied or piece.text == "nor" else "")
        elif piece.role in ("stop", "joining"):
            denial, just_denied = "", False
        just_found = False
    return found
