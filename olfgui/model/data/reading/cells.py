"""What the text of one cell means: a blank, a number, a tick or a name."""

import math
import re
import unicodedata

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "-", "--", "–", "—", ".", "k.a."}
)
TICKS = dict.fromkeys(
    ["x", "×", "✓", "✔", "☑", "y", "yes", "true", "checked", "oui", "vrai", "ja", "wahr"], 1.0
)
TICKS |= dict.fromkeys(["si", "sí", "sì", "verdadero", "vero"], 1.0)
TICKS |= dict.fromkeys(
    ["☐", "n", "no", "false", "unchecked", "non", "faux", "nein", "falsch", "falso"], 0.0
)

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
_QUOTED = re.compile("""=?"(.*)"|'(.*)'|“(.*)”|\u2018(.*)’|"([^"]*)|([^"]*\\D)"|'([^']*)""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_LABELLED = re.compile(r"(-?\d+)(?: - | ?= ?)[^\W\d].*")  # A scale's point, as "7 - strong".
# A mean as papers print it: "5.2 ± 0.4", or "5.2 ab" with the letters of a post-hoc test.
_REPORTED = re.compile(r"(-?\d+[.,]\d+|-?\d+(?= ?±))(?: ?± ?\d+[.,]?\d*)? ?(?:[a-f]{1,4}|\*{1,3})?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}


def clean(text: str) -> str:
    """The text without stray spaces, quotes and invisible characters."""
    if text.isascii() and text.isalnum():
        return text
    text = " ".join(
        _INVISIBLE.sub("", unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)).split()
    )
    quoted = _QUOTED.fullmatch(text)
    return quoted[quoted.lastindex or 0].strip() if quoted else text


def as_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else clean(str(cell))


def is_blank(text: str) -> bool:
    return text.lower() in BLANKS


def as_number(text: str, decimal: str = ".") -> float:
    """The number written in `text`, or NaN. `decimal` settles only forms such as 1,234."""
    if decimal != "." or not _NUMBER.fullmatch(text):
        if not text.isascii():
            text = text.replace("−", "-").replace("–", "-")
        text = text.removesuffix("%").rstrip()
        if labelled := _LABELLED.fullmatch(text) or _REPORTED.fullmatch(text):
            text = labelled[1]
        if _GROUPED[decimal].fullmatch(text):
            text = re.sub(rf"[^\d{decimal}-]", "", text)
        text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text):
            return math.nan
    number = float(text)
    return number if math.isfinite(number) else math.nan


def is_number(text: str) -> bool:
    return not (math.isnan(as_number(text)) and math.isnan(as_number(text, ",")))
