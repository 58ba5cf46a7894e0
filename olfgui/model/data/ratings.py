"""Ratings as they were given, and the profiles that sum them up."""

from dataclasses import dataclass
from typing import Literal

from olfgui.model.stats.arrays import Floats, Ints

Kind = Literal["profiles", "ratings", "cata", "tags"]
"""
profiles  numbers, with no assessor: usually a table of means
ratings   numbers, one row per assessor, sample and replicate
cata      check-all-that-apply: 0 or 1, one row per assessor, sample and replicate
tags      0 or 1, with no assessor: the words that describe each sample
"""


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of names. Row `i` has the name `levels[codes[i]]`, and every level is in use."""

    levels: tuple[str, ...]
    codes: Ints


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row per evaluation and one column per descriptor. NaN means "not rated"."""

    kind: Kind
    samples: Factor
    descriptors: tuple[str, ...]
    values: Floats
    """Bytes for a very large set of tags."""
    assessors: Factor | None = None
    replicates: Factor | None = None
    smiles: tuple[str, ...] = ()
    """The structure of each sample level, "" where unknown. Empty if the file gives none."""
    identities: tuple[str, ...] = ()
    """Per sample level, a key that samples of one substance share. Empty or "" if unknown."""


@dataclass(frozen=True, eq=False)
class Profiles:
    """One row per sample and one column per descriptor. NaN means that nobody rated it."""

    samples: tuple[str, ...]
    descriptors: tuple[str, ...]
    values: Floats
    identities: tuple[str, ...] = ()
    """As in `Ratings`. Samples that share a key stay on one side of a split."""
