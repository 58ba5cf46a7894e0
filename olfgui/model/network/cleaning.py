"""From the raw words of datasets to the words of a network."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from olfgui.model.network.descriptions import smells_in, spelled
from olfgui.model.network.lexicon import Merges, folded, lexicon, squeezed

Term = tuple[str, bool]
"""A raw word, and whether it is an item of a ballot."""
_Key = tuple[str, bool]
"""What the spellings of one word share, and whether the user set it apart from the lexicon."""


def shared_form(spelling: str) -> str:
    """The same for all forms of a smell: fruit and fruity, or lemon peel and lemon-peels."""
    words = spelling.replace("-", " ").split()
    forms = [lexicon().smell(word) for word in words]
    if known := lexicon().smell(spelling):
        return known
    if not any(forms):
        return spelling
    return " ".join(form or word for form, word in zip(forms, words, strict=True))


def cleaned_words(uses: Mapping[Term, int], merges: Merges) -> dict[Term, tuple[str, ...]]:
    """What each term becomes. A merged word goes by its commonest spelling in the data."""
    changed = {folded(raw): word for raw, word in merges.pairs}
    spellings: dict[_Key, Counter[str]] = defaultdict(Counter)
    keys_of: dict[Term, list[_Key]] = {}
    for term, count in uses.items():
        keys_of[term] = []
        for found in [term[0].strip()] if folded(term[0]) in changed else _spellings(*term):
            word, apart = _followed(found, changed)
            if word:
                key = (folded(word), True) if apart else (shared_form(word), False)
                keys_of[term].append(key)
                # A word that was merged into another has no say in what that one is called.
                spellings[key][word] += count if folded(word) == folded(found) else 0
    names = {
        key: min(counts, key=lambda word: (-counts[word], word))
        for key, counts in spellings.items()
    }
    return {term: tuple(dict.fromkeys(map(names.__getitem__, keys_of[term]))) for term in uses}


def _spellings(raw: str, on_ballot: bool) -> list[str]:
    """A ballot's item was rated as one thing. Cut up, its words would be linked in every sample."""
    if not on_ballot:
        return smells_in(raw)
    return [] if squeezed(raw) in ("odorless", "odourless") else [spelled(raw)]


def _followed(word: str, changed: Mapping[str, str]) -> tuple[str, bool]:
    """Where the user's changes lead, and whether they end by keeping a word as it is."""
    seen: list[str] = []
    while folded(word) in changed:
        if folded(word) in seen:  # Words that were mapped to each other become one.
            return spelled(changed[min(seen[seen.index(folded(word)) :])]), True
        seen.append(folded(word))
        word = changed[folded(word)]
    return spelled(word), False
