"""Odor words reduced to what "rose", "roses" and "rosy" have in common."""

import re
import unicodedata
from functools import lru_cache

ENDING = re.compile(r"(?<=...)(aceous|ish|ier|ous|ies|ing|ey|ed|es|ic|y|e|(?<![su])s)$")


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    words = (word for word in re.findall(r"[^\W_]+", plain) if word != "like")
    return tuple(re.sub(r"(\D)\1$", r"\1", ENDING.sub("", word)) for word in words)
