"""The built-in lexicon, and the user's changes to it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from olfgui.model.errors import InputError
from olfgui.model.resources import RESOURCES

GRAMMAR = ("filler", "deny_next", "deny_all", "deny_last", "alternatives", "joining")
LONGEST_PHRASE = 4


@dataclass(frozen=True)
class Merges:
    """The user's changes. Raw words are compared without regard to case."""

    pairs: tuple[tuple[str, str], ...] = ()
    """A raw word and what it becomes: another word, itself (no merge) or "" (dropped)."""

    def with_word(self, raw: str, becomes: str | None) -> Merges:
        """Map `raw` to another word, to itself to undo a merge, or to None or "" to drop it."""
        pair = (raw.strip(), (becomes or "").strip())
        return Merges(tuple(sorted((*self.without(raw).pairs, pair))))

    def without(self, raw: str) -> Merges:
        """Leave `raw` to the lexicon again."""
        return Merges(tuple(pair for pair in self.pairs if folded(pair[0]) != folded(raw)))

    def to_fields(self) -> dict[str, Any]:
        return dict(self.pairs)

    @staticmethod
    def from_fields(fields: Mapping[str, Any]) -> Merges:
        if not isinstance(fields, Mapping) or not all(
            isinstance(raw, str) and isinstance(word, str | None) for raw, word in fields.items()
        ):
            raise InputError("the saved changes to odor words are damaged.")
        return Merges(tuple(sorted((raw, word or "") for raw, word in fields.items())))


@dataclass(frozen=True)
class Lexicon:
    """All of its keys are squeezed."""

    smells: Mapping[str, str]
    """Each known form, and the first form of its group."""
    grammar: Mapping[str, str]
    """Each word that names no smell, and the list of `GRAMMAR` that it is in."""
    qualities: frozenset[str]
    modifiers: frozenset[str]
    parts: frozenset[str]

    def smell(self, text: str) -> str | None:
        """What the forms of a known smell share."""
        word = squeezed(text)
        for suffix in ("", "s", "es", "like"):
            stem = word.removesuffix(suffix)
            # "Cares" is no plural of "car", nor "pines" of "pin".
            if stem in self.smells and (suffix != "es" or stem.endswith(("o", "h", "s"))):
                return self.smells[stem]
        return None


def folded(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def squeezed(text: str) -> str:
    return re.sub(r"[\s-]", "", folded(text))


@cache
def lexicon() -> Lexicon:
    listing = tomllib.loads((RESOURCES / "lexicon.toml").read_text("utf-8"))
    lists = {name: squeezed(text).split(",") for name, text in listing.items()}
    plain = ("smells", "phrases", "qualities", "modifiers", "parts")
    smells = {word: word for name in plain for word in lists[name]}
    for group in lists["forms"]:
        forms = group.split("=")
        smells |= dict.fromkeys(forms, forms[0])
    return Lexicon(
        smells,
        {word: name for name in GRAMMAR for word in lists[name]},
        *(frozenset(lists[name]) for name in ("qualities", "modifiers", "parts")),
    )
