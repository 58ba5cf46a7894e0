"""Finding the imaginary "ideal" product, which assessors describe but are never served."""

import re

import numpy as np

from olfgui.model.data.edits import Edits, merged_names
from olfgui.model.data.ratings import Ratings
from olfgui.model.text import words_of

_IDEAL = re.compile(
    "ideal(e|es|er|en|s|ny|na|ne|ni)?(produkt|product|probe|muster)?|ideaal|ideel+t?|ihanne"
    "|imaginary|imaginaire|imaginari[oa]|идеал(ьн..)?|理想.{0,4}"
)
_POSSESSIVE = re.compile("the|my|your|mon|ma|votre|meine?|ihre?|das|mi|su|mio|meu|mijn")
_PRODUCT = re.compile(r"produ(ct|it|kt|cto|to)|prodotto|sample|probe|muestra|profile?|point|\d+")


def ideal_products(ratings: Ratings, edits: Edits) -> frozenset[str]:
    """The names, after merging, of the samples that look imaginary.

    "Ideal" and "My ideal product" always do. "Ideal apple" could be a brand, and is taken for one
    if the assessors said how much they liked it.
    """
    if ratings.assessors is None:
        return frozenset()
    merged = merged_names(edits, "sample")
    liking = [column for column, kind in edits.outcomes if kind == "liking"]
    found = set()
    for code, name in enumerate(ratings.samples.levels):
        words = [word for word in words_of(name) or [name] if not _POSSESSIVE.fullmatch(word)]
        if not any(map(_IDEAL.fullmatch, words)):
            continue
        others = [w for w in words if not (_IDEAL.fullmatch(w) or _PRODUCT.fullmatch(w))]
        is_liked = np.isfinite(ratings.values[ratings.samples.codes == code][:, liking]).any()
        if not others or (len(others) == 1 and not is_liked):
            found.add(merged.get(name, name))
    real = {merged.get(name, name) for name in ratings.samples.levels} - found
    return frozenset(found if len(real) >= 2 else ())
