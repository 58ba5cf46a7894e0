"""When two spellings are one name. Each key is for comparing, and is never shown."""

import re
import unicodedata

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
# Folding turns the micro sign into the Greek letter, and units are spelled with the former.
_SIGNS = _DASHES | str.maketrans("\u03bc’", "µ'")
_GREEK = str.maketrans(
    {"\u03b1": "alpha", "β": "beta", "ß": "beta", "\u03b3": "gamma", "δ": "delta", "ω": "omega"}
    | {"®": "", "™": ""}
)
_PREFIXES = {"a": "alpha", "b": "beta", "g": "gamma", "cis": "z", "trans": "e"}
_PREFIXES |= {"ortho": "o", "meta": "m", "para": "p", "laevo": "l", "levo": "l", "dextro": "d"}
# A comma between locants and the sign of rotation tell molecules apart. Other marks do not.
_CHEMICAL_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:,\d+)*|\([+-]\)|\+")


def plain_dashes(text: str) -> str:
    """The text with a hyphen for each kind of dash and minus sign."""
    return text.translate(_DASHES)


def name_key(name: str) -> str:
    """Without case and stray spaces: for the names that a user gives, as to materials or labels."""
    return " ".join(name.casefold().split())


def spelling_key(name: str) -> str:
    """Without case, any space or a stray full stop: what may be merged without asking."""
    return re.sub(r"(?<!\d)[\s.]|[\s.](?!\d)", "", name.casefold())


def fold_text(text: str) -> str:
    """Also without accents and typographic signs: for searching, and for looking up known words."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.casefold())
        text = "".join(each for each in letters if not unicodedata.combining(each)).translate(
            _SIGNS
        )
    return " ".join(text.lower().split())


def letters_key(name: str) -> str:
    """Only letters and digits: for a descriptor or a field that another program has respelled."""
    return re.sub(r"[\W_]", "", fold_text(name))


def sample_key(name: str) -> str:
    """One for "Oil 07", "oil_7" and "OIL7.", but not for "0.5%" and "0.05%", or "A+" and "A"."""
    parts = re.findall(r"\d+(?:[.,]\d+)*|[^\d\s_.-]+", fold_text(name))
    return " ".join(re.sub(r"^0+(?=\d)", "", part) for part in parts)


def chemical_key(name: str) -> str:
    """One for "β-Ionone", "beta ionone" and "b-ionone", but not for (+)- and (-)-carvone."""
    text = fold_text(name.lower().translate(_GREEK)).replace("sulph", "sulf")
    tokens = _CHEMICAL_TOKEN.findall(re.sub(r"(?<=\d), (?=\d)", ",", text))
    return "".join(_PREFIXES.get(token, token) for token in tokens)


def words_of(text: str) -> list[str]:
    """The folded words, without digits. "SampleID_2" has "sample" and "id"."""
    return re.findall(r"[^\W\d_]+", fold_text(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
