"""Amounts as perfumers write them, in a file or in a cell of a table.

Each function gives None for a blank and raises InputError for what it cannot read. `unit` is what
a bare number is multiplied by, and `decimal` is the file's decimal mark, or None for typed text.
No amount is negative.
"""

import re

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.text import (
    CURRENCY,
    GRAMS,
    NUMBER_PATTERN,
    SHARES,
    fold_text,
    is_unknown,
    parse_number,
    split_unit,
)

_SIGNS = {"eur": "€", "euro": "€", "euros": "€", "usd": "$", "gbp": "£", "inr": "₹"}
_HOURS = {
    word: hours
    for words, hours in {
        "min mins minute minutes minuten": 1 / 60,
        "h hr hrs hour hours heure heures std stunde stunden": 1,
        "d day days j jour jours tag tage": 24,
        "week weeks semaine semaines woche wochen": 168,
    }.items()
    for word in words.split()
}
_STRENGTHS = {
    **dict.fromkeys(("none", "odorless", "odourless", "inodore", "geruchlos"), 0.0),
    **dict.fromkeys(("very low", "very weak", "tres faible", "sehr schwach"), 0.01),
    **dict.fromkeys(("low", "weak", "faible", "schwach"), 0.1),
    **dict.fromkeys(("medium", "moderate", "moyen", "moyenne", "mittel"), 1.0),
    **dict.fromkeys(("high", "strong", "fort", "forte", "stark"), 10.0),
    **dict.fromkeys(("very high", "very strong", "tres fort", "tres forte", "sehr stark"), 100.0),
}
_NEAT = re.compile(r"neat|pure?|rein|undiluted|unverdunnt|tel quel|tq|as is|none")
_PROHIBITED = re.compile(r"p|(prohibit|banned|forbidden|not (permitted|allowed)|interdit|verbot).*")
_UNRESTRICTED = re.compile(
    r"n\.?r\.?|(no|not|non|sans|pas de|aucune|keine?|nicht|ohne) ?-?(restri|limit|\w*schrank).*"
    r"|unrestricted|unlimited|illimite|unbeschrankt|unbegrenzt"
)
_PER = re.compile(
    rf"(?:/|\b(?:per|pro|je|par|le|au|for|pour) ) ?({NUMBER_PATTERN})? ?([a-zµ]+)\b\.?"
)
_SOLVENT_MARK = r"(?:in|dans(?: l[e'’])?|en|ds)\b"
_IN_NAME = re.compile(
    r"(?P<before>.*?\S)[ ,;(\[@-]+(?:à |at )?(?P<percent>\d*[.,]?\d+) ?%[)\]]?"
    rf"(?: ?(?:{_SOLVENT_MARK}|/)? ?(?P<solvent>[^\W\d](?:(?! [-–|] |, )[^()\[\]%])*))?[)\]]?"
    r"(?P<after> ?[(\[,|–-][^%]*)?",
    re.IGNORECASE,
)
_BEFORE_NAME = re.compile(rf"(\d*[.,]?\d+ ?%) (\S.*?)( {_SOLVENT_MARK} [^%]*)?", re.IGNORECASE)
_WITHOUT_SIGN = re.compile(
    r"(?<![-\w,.])(?<!\b[a-z] )(\d\d?)(?= (?:in )?(?:dpg|dep|ipm|tec|bb|ipp|etoh)\b)", re.IGNORECASE
)
"""As in "Galaxolide 50 DEP", but not in "Aldehyde C 10 in DPG"."""
_OTHER_SHARE = re.compile(
    r"(?<![\w,.:])(?:1:(?P<one_in>[1-9]\d*)\b|(?P<count>\d+(?:[.,]\d{1,2})?) ?(?P<unit>ppm\b|‰))"
)
_EXTRACT = re.compile(r"\b(oil|eo|butter|absolute|co2|concrete|extract|oleoresin|orris)\b", re.I)
_ASSAY = re.compile(
    r"\(?\d+(?:[.,]\d+)? ?%\+? (?!\w*(?:alcohol|ethanol|glycol|dowanol|propylene|natural))"
    r"[a-z]{2,}(?:ole?|al|one|ene|ester|illin)s?\b\)?",
    re.IGNORECASE,
)
_SOLUTION = re.compile(
    r"(?:1 ?(?::|/|in) ?(\d+)|([\d.,]+(?:e[+-]?\d+)? ?[%‰]?))(?: ?w/w)?"
    r"(?:[ ,/(]*(?:in |dans l['’]|dans (?:le )?|en |ds )?([^\W\d][^()]+?)\)?)?",
    re.IGNORECASE,
)


def number(text: str, decimal: str | None = None) -> float:
    return _checked(parse_number(text, decimal), text)


def number_and_unit(text: str, decimal: str | None = None) -> tuple[float, str]:
    value, unit = split_unit(text, decimal)
    return _checked(value, text), unit


def _checked(value: float, text: str) -> float:
    if not 0 <= value < 1e15:
        raise InputError(f'"{text[:40]}" is {"negative" if value < 0 else "too large"}.')
    return value


def grams(text: str, unit: float = 1.0, decimal: str | None = None) -> float | None:
    if is_unknown(text):
        return None
    value, written = number_and_unit(text, decimal)
    if written and written not in GRAMS:
        raise InputError(f'"{text[:40]}" is not a mass. Give it in mg, g or kg.')
    return value * GRAMS.get(written, unit)


def share(text: str, unit: float = 0.01, decimal: str | None = None) -> float | None:
    """A fraction from 0 to 1, such as a use limit: 0 is prohibited, and 1 is no restriction."""
    if is_unknown(text):
        return None
    if _PROHIBITED.fullmatch(fold_text(text)):
        return 0.0
    if _UNRESTRICTED.fullmatch(fold_text(text)):
        return 1.0
    bare = re.sub(r"^(max\.?|[<≤]=?) ?| ?(\(.*\)|\*+|max\.?|w/w)$", "", fold_text(text))
    value, written = number_and_unit(bare, decimal)
    if written and written not in SHARES:
        raise InputError(f'"{text[:40]}" is not a percentage.')
    return _at_most_all(value * SHARES.get(written, unit), text)


def solution(text: str, unit: float = 0.01, decimal: str | None = None) -> tuple[float, str] | None:
    """The dilution and the solvent. 1:10 is one part in ten."""
    if _NEAT.fullmatch(fold_text(text)):
        return 1.0, ""
    if is_unknown(text):
        return None
    found = _SOLUTION.fullmatch(" ".join(text.split()))
    if not found or (found[1] and not int(found[1])):
        raise InputError(f'"{text[:40]}" is not a dilution. Write it like 10% or 10% in DPG.')
    if found[1]:
        return 1 / int(found[1]), found[3] or ""
    value, written = number_and_unit(found[2], decimal)
    if not value:
        raise InputError("a dilution of 0 holds nothing. Write 100% for a neat material.")
    solvent = found[3] or ""
    if not written and solvent.lower() in SHARES:
        written, solvent = solvent.lower(), ""
    return _at_most_all(value * SHARES.get(written, unit), text), solvent


def dilution(text: str) -> float | None:
    found = solution(text)
    return None if found is None else found[0]


def without_assay(name: str) -> str:
    """In "Orris butter 15% irones" the figure is what the neat natural holds, and no dilution."""
    return (
        " ".join(_ASSAY.sub(" ", name).split()) if "%" in name and _EXTRACT.search(name) else name
    )


def _with_percent_sign(name: str) -> str:
    """With a dilution that is written another way, such as "100 ppm" or "1:10", as a percentage."""

    def as_percent(found: re.Match[str]) -> str:
        if found["one_in"]:
            return f"{100 / int(found['one_in']):.10f}%"
        per_percent = 10 if found["unit"] == "‰" else 10_000
        return f"{float(found['count'].replace(',', '.')) / per_percent:.10f}%"

    return _WITHOUT_SIGN.sub(r"\1%", _OTHER_SHARE.sub(as_percent, name))


def without_dilution(name: str) -> tuple[str, float | None, str]:
    """The name, dilution and solvent in a text such as "Indole 10% in DPG (Symrise)"."""
    name = re.sub(r" #\d+$", "", name)  # A second bottle.
    if len(name) >= 200:
        return name, None, ""
    text = without_assay(name) if "%" in name else _with_percent_sign(name)
    if leading := _BEFORE_NAME.fullmatch(text):
        text = f"{leading[2]} {leading[1]}{leading[3] or ''}"
    found = _IN_NAME.fullmatch(text) if "%" in text else None
    if not found or not 0 < (percent := float(found["percent"].replace(",", "."))) <= 100:
        return name, None, ""
    bare = f"{found['before'].rstrip(' ,;-')} {(found['after'] or '').strip()}"
    bare, solvent = bare.strip().replace(" ,", ","), (found["solvent"] or "").strip()
    # "Citral 96% pure" and "Hedione 70% cis" state a grade.
    if re.match(r"pur|min|nat|rein|fcc|\+|(cis|trans|alpha|beta|gamma)$", solvent.lower()):
        return bare, None, ""
    solvent = re.sub(rf"(?i)^(dilut(ion|ed)|solution)( {_SOLVENT_MARK})? ?", "", solvent)
    return bare, percent / 100, solvent


def currency(text: str) -> str:
    found = CURRENCY.search(fold_text(text))
    return _SIGNS.get(found[0], found[0].upper()) if found else ""


def priced_grams(text: str, decimal: str | None = None) -> float | None:
    """The grams that a price is for, from a text such as "€/100 g"."""
    found = _PER.search(fold_text(text))
    if not found:
        return None
    count = number(found[1], decimal) if found[1] else 1
    if found[2] not in GRAMS or not count:
        raise InputError(f'"{text[:40]}" is not a price by mass. Give it per g or per kg.')
    return count * GRAMS[found[2]]


def price(text: str, per_grams: float = 1000.0, decimal: str | None = None) -> float | None:
    """Per kilogram."""
    figure = re.sub(r"[.,]-$", "", CURRENCY.sub("", _PER.sub("", fold_text(text))).strip())
    if is_unknown(text) or is_unknown(figure):
        return None
    return number(figure, decimal) * (1000 / (priced_grams(text, decimal) or per_grams))


def strength(text: str, unit: float = 1.0, decimal: str | None = None) -> float | None:
    """With linalool as 1. "Low", "medium" and "high" are 0.1, 1 and 10."""
    if fold_text(text) in _STRENGTHS:
        return _STRENGTHS[fold_text(text)]
    return None if is_unknown(text) else number(fold_text(text).strip("x× "), decimal) * unit


def time_unit(heading: str) -> float:
    """In hours, of a heading such as "Tenacity (days)". With none named, it is hours."""
    named = (_HOURS.get(word) for word in re.findall(r"\w+", fold_text(heading)))
    return next(filter(None, named), 1.0)


def hours(text: str, unit: float = 1.0, decimal: str | None = None) -> float | None:
    """Of a time such as "12", "> 400 h", "30 min" or "3 days". `unit` is in hours."""
    if is_unknown(text):
        return None
    value, written = number_and_unit(text.strip("<>≤≥~+ "), decimal)
    if written and written not in _HOURS:
        raise InputError(f'"{text[:40]}" is no time in minutes, hours, days or weeks.')
    return value * _HOURS.get(written, unit)


def percent(fraction: float) -> str:
    """To four significant digits, and never with an exponent."""
    return np.format_float_positional(100 * fraction, 4, fractional=False, trim="-") + "%"


def _at_most_all(fraction: float, text: str) -> float:
    if fraction > 1 + 1e-12:
        raise InputError(f'"{text[:40]}" is more than 100%.')
    return min(float(f"{fraction:.14g}"), 1.0)
