"""What the headers and names in a table of ratings suggest. The cells must bear it out."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, cast, get_args

from olfgui.model.data.edits import OutcomeKind
from olfgui.model.text import fold_text, heading_meaning, heading_means, words_of
from olfgui.model.text.headings import known_stem
from olfgui.model.text.vocabulary import KNOWN_WORDS, word_set

Meaning = Literal[
    "smiles", "inchikey", "liking", "just about right", "respondent", "row number", "comment",
    "demographic", "bookkeeping", "statistic", "order", "replicate", "session", "period", "time",
    "date", "assessor", "site", "condition", "study", "sample", "descriptor", "tags", "value",
    "name", "code",
]  # fmt: skip
"""A header has the first of these that fits it."""

_OUTCOMES: tuple[OutcomeKind, ...] = ("just about right", "liking")
_SENSORY = word_set(
    "sweet sweetness sour sourness bitter bitterness salty saltiness umami acid acidic acidity "
    "astringent astringency fruity floral woody spicy earthy herbal smoky burnt nutty fatty oily "
    "creamy minty musty musky grassy green citrus pungent rancid soapy metallic medicinal chemical "
    "fishy meaty sweaty crunchy crispy juicy firm firmness hardness sticky moisture aftertaste "
    "aroma odor odour smell scent flavor flavour taste texture color colour intensity body "
    "flowery herbaceous vegetal peppery buttery milky cheesy yeasty malty roasted toasted powdery "
    "chewy grainy crumbly mealy viscosity thickness crispness juiciness mouthfeel appearance "
    "saveur flaveur acidite astringence sucree salee juteux farineux onctueux "
    "sucre sale acide amer amertume fruite boise epice croquant fondant collant odeur arome gout "
    "couleur intensite suss sauer salzig fruchtig blumig holzig wurzig geruch geschmack farbe "
    "dulce salado acido amargo afrutado astringente olor sabor dolce salato amaro fruttato "
    "floreale odore sapore colore nose palate mouth finish orthonasal retronasal"
)
_SUMMARIES = word_set(
    "total totals totale gesamt sum summe somme suma somma mean means average avg"
)
_SUMMARIES |= word_set("moyenne mittelwert durchschnitt promedio subtotal")
_SUMMARIES |= word_set("summary synthese zusammenfassung resumen riepilogo")
_EVERYBODY = word_set("panel jury group groupe gruppe all alle tous todos tutti everyone overall")
# These are also names and initials.
_STATISTICS = word_set(
    "media median mediane sd std stdev se sem min max minimum maximum n count lsd"
)
_STATISTICS |= word_set("standard deviation ecart type grand overall general generale dev")
# What sheets are called that hold a measure or a version of the same samples.
_NO_NAMES = word_set(
    "app applicability use used usage percent percentage pct frequency freq counts weighted ci "
    "data raw clean cleaned original copy backup final draft old new corrected edited sorted "
    "normalized normalised scaled standardized adjusted rounded log predicted measured before "
    "after pre post table summary profile profiles donnees brut brutes copie daten rohdaten kopie "
    "datos copia dati feuil feuille tabelle hoja foglio"
)
_TEST_RESULT = re.compile(r"[pf][ _.-]?(value|ratio)|lsd|hsd|significance", re.IGNORECASE)


_PATTERNS_OF_NAMES: dict[Meaning, str] = {
    "assessor": r"\S+@\S+\.\w+|(j|as|ass|pan|cons)[ _.-]?\d+",
    "replicate": r"r[ _.-]?\d",
    "date": r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}",
    "time": r"(\S+[ T])?\d\d?:\d\d.*|((time|t)[ _.]?)?[\d.]+ ?(s|sec|ms)",
}
_TOO_LITTLE = word_set(
    "low little not ne weak light thin soft small pale few short mild less under pas peu faible "
    "wenig schwach nicht poco"
)
_TOO_MUCH = word_set("high too t tm over more trop zu demasiado troppo")
_JUST_RIGHT = re.compile(r"jar|(just |about )+right|juste bien|genau richtig|justo|giusto")
_DEGREES_OF_LIKING = ("neither", "slightly", "moderately", "very much", "extremely")


@lru_cache(maxsize=16384)
def meaning(header: str) -> Meaning | None:
    """What a header says that its column is."""
    letters = "".join(words_of(header))
    if letters.endswith(("smiles", "inchikey")):
        return "smiles" if letters.endswith("smiles") else "inchikey"
    if outcome := outcome_kind(header):
        return cast(Meaning, outcome)
    meanings: tuple[Meaning, ...] = get_args(Meaning)[4:]
    # Square brackets hold a form's question, and round ones a unit or a remark.
    meant = heading_meaning(re.sub(r"[\[\]]", " ", header), meanings)
    return "assessor" if meant == "respondent" else meant


def meaning_of_names(levels: Sequence[str]) -> Meaning | None:
    """What names such as "Judge 3", "R2", "Week 4" or dates say that they are."""
    if not (names := [name for name in levels[:20] if name]):
        return None
    for meant, pattern in _PATTERNS_OF_NAMES.items():
        if all(re.fullmatch(pattern, name, re.IGNORECASE) for name in names):
            return meant
    first, *others = {meaning(re.sub(r"[ _][A-Z]$", "", name)) for name in names}
    is_design = first in ("sample", "assessor", "replicate", "session", "site")
    return (
        first
        if not others and (is_design or first in ("period", "date", "time", "study"))
        else None
    )


def outcome_kind(name: str) -> OutcomeKind | None:
    return heading_meaning(re.sub(r"[\[\]()]", " ", name), _OUTCOMES)


def answers_in_words(texts: Sequence[str]) -> tuple[OutcomeKind, dict[str, float]] | None:
    """The numbers for these answers, if they are those of a hedonic or just-about-right scale."""
    if not texts or len(texts) >= 20:
        return None
    folded = {text: " ".join(words_of(text)) for text in texts}
    liking = {
        text: 5.0 + step * (-1 if words.startswith("dis") else 1)
        for text, words in folded.items()
        for step, degree in enumerate(_DEGREES_OF_LIKING)
        if re.fullmatch(f"(dis)?like {degree}|{degree} like nor dislike", words)
    }
    if len(liking) > len(texts) / 2:
        return "liking", liking
    found = {text: 0.0 for text, words in folded.items() if _JUST_RIGHT.fullmatch(words)}
    if not found:
        return None
    kinds_of_excess = set()
    for text, phrase in folded.items():
        words = set(phrase.split())
        is_far = re.search("(much|far|way) too|nearly|at all|beaucoup|viel zu|du tout", phrase)
        if words & _TOO_LITTLE:
            found[text] = -2.0 if is_far else -1.0
        elif words & _TOO_MUCH:
            found[text] = 2.0 if is_far else 1.0
            kinds_of_excess.add(phrase.split()[-1])
    # Of "too dry" and "too moist", neither is known to be the low end.
    return ("just about right", found) if len(kinds_of_excess) < 2 else None


def is_intensity(header: str) -> bool:
    words = words_of(header)
    return bool(words) and all(heading_means(word, "intensity") for word in words)


def is_pleasantness(header: str) -> bool:
    return not {"pleasantness", "valence"}.isdisjoint(words_of(header))


def is_companion(header: str) -> bool:
    """Whether the header is like "Sweet SD" or "id_sweet": a descriptor's spread or ideal level."""
    words = words_of(header)
    marks = {"ideal", "id", "sd", "se", "sem", "std", "stdev"}
    return len(words) > 1 and not marks.isdisjoint((words[0], words[-1]))


def is_sensory(name: str) -> bool:
    """Whether the name holds a word that descriptors often do."""
    return not _SENSORY.isdisjoint(words_of(name))


def sensory_share(names: Sequence[str]) -> float:
    """The share of the first names that look like descriptors or outcomes."""
    first = names[:200]
    return sum(is_sensory(name) or bool(outcome_kind(name)) for name in first) / max(len(first), 1)


def is_summary(text: str, surely: bool) -> bool:
    """Whether the text labels a row of totals or statistics."""
    if len(text) > 30 or any(map(str.isdigit, text)):
        return False
    if _TEST_RESULT.fullmatch(text):
        return True
    words = set(words_of(text))
    return bool(words & _SUMMARIES if surely else words) and words <= _SUMMARIES | _STATISTICS


def is_sample_name(name: str) -> bool:
    """A three-digit code, or a name such as "Product 2" or "Sample B"."""
    if name.isdigit():
        return len(name) == 3
    return meaning(" ".join(word for word in words_of(name) if len(word) > 1)) == "sample"


def may_be_panel(name: str) -> bool:
    """Whether a name among the assessors may stand for all of them, as "Panel mean" does."""
    words = set(words_of(name))
    return not any(map(str.isdigit, name)) and not words.isdisjoint(_SUMMARIES | _EVERYBODY)


def may_be_person(name: str) -> bool:
    """Whether the name of a sheet, or a part of a header, may be somebody's name or initials."""
    words = words_of(name)
    known = any(known_stem(w) in KNOWN_WORDS or w in _NO_NAMES for w in words if len(w) > 2)
    is_statistic = fold_text(name) in ("sd", "se", "max", "min", "id", "ideal")
    return 0 < len(words) <= 3 and not (known or is_statistic or is_sensory(name) or meaning(name))
