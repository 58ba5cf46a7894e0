"""What the text of one cell is: a blank, a tick or a number."""

import math
import re
import unicodedata
from functools import lru_cache

from olfgui.model.text.names import fold_text
from olfgui.model.text.numbers import number_or_nan

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "-", "--", "–", "—", ".", "k.a."}
)
TICKS = dict.fromkeys(
    ["x", "×", "✓", "✔", "☑", "y", "yes", "true", "checked", "oui", "vrai", "ja", "wahr"], 1.0
)
"""What stands for ticked (1) and not ticked (0), in lower case."""
TICKS |= dict.fromkeys(["si", "sí", "sì", "verdadero", "vero"], 1.0)
TICKS |= dict.fromkeys(
    ["☐", "n", "no", "false", "unchecked", "non", "faux", "nein", "falsch", "falso"], 0.0
)

_UNKNOWN = re.compile(r"[-.?]*|n[./]?[ad]\.?|unknown|unlabell?ed|inconnu|unbekannt|tbd")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
_QUOTED = re.compile("""=?"(.*)"|'(.*)'|“(.*)”|\u2018(.*)’|"([^"]*)|([^"]*\\D)"|'([^']*)""")
_SCALE_POINT = re.compile(r"(-?\d+)(?: - | ?= ?)[^\W\d].*")
# "ab" are the letters of a post-hoc test.
_PRINTED_MEAN = re.compile(
    r"(-?\d+[.,]\d+|-?\d+(?= ?±))(?: ?± ?\d+[.,]?\d*)? ?(?:[a-f]{1,4}|\*{1,3})?"
)


@lru_cache(maxsize=4096)  # A table repeats a few texts very often.
def clean_text(text: str) -> str:
    """The text without stray spaces, quotes and invisible characters."""
    if text.isascii() and text.isalnum():
        return text
    text = " ".join(
        _INVISIBLE.sub("", unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)).split()
    )
    quoted = _QUOTED.fullmatch(text)
    return quoted[quoted.lastindex or 0].strip() if quoted else text


def cell_text(cell: object) -> str:
    """A spreadsheet's cell as clean text. The number 3.0 is "3"."""
    return f"{cell:.15g}" if isinstance(cell, float) else clean_text(str(cell))


def is_blank(text: str) -> bool:
    """Whether the text is empty, or a program's mark for a missing value, such as "NA"."""
    return text.strip().lower() in BLANKS


def is_unknown(text: str) -> bool:
    """Whether the text is blank, or says that the value is not known, as "?" and "n.d." do."""
    return is_blank(text) or bool(_UNKNOWN.fullmatch(fold_text(text)))


def cell_number(text: str, decimal: str | None = None) -> float:
    """Like `number_or_nan`, but "12%" is 12, "7 - strong" is 7, and "5.2 ± 0.4 ab" is 5.2."""
    number = number_or_nan(text, decimal)
    if not math.isnan(number):
        return number
    text = text.replace("−", "-").replace("–", "-").removesuffix("%").rstrip()
    found = _SCALE_POINT.fullmatch(text) or _PRINTED_MEAN.fullmatch(text)
    return number_or_nan(found[1] if found else text, decimal)


@lru_cache(maxsize=4096)
def holds_number(text: str) -> bool:
    """Whether `cell_number` finds one under either decimal mark."""
    return not math.isnan(cell_number(text, "."))
