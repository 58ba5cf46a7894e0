"""Ratings as they were given, and the profiles that sum them up."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    from pandas import DataFrame

Axis = Literal["sample", "assessor", "descriptor", "session"]
Kind = Literal["profiles", "ratings", "cata", "tags"]
"""
profiles  numbers, with no assessor: usually a table of means
ratings   numbers, one row per assessor, sample and replicate
cata      check-all-that-apply: 0 or 1, one row per assessor, sample and replicate
tags      0 or 1, with no assessor: the words that describe each sample
"""
TICKED_KINDS = ("cata", "tags")


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of names. Row `i` has the name `levels[codes[i]]`, and every level is in use."""

    levels: tuple[str, ...]
    codes: Ints

    def names(self) -> list[str]:
        """Each row's name."""
        return np.array(self.levels, dtype=object)[self.codes].tolist()


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row per evaluation and one column per descriptor. NaN means "not rated"."""

    kind: Kind
    samples: Factor
    descriptors: tuple[str, ...]
    values: Floats
    """In the units of the study's scale. Bytes for a very large set of tags."""
    assessors: Factor | None = None
    replicates: Factor | None = None
    smiles: tuple[str, ...] = ()
    """The structure of each sample level, "" where unknown. Empty if the file gives none."""
    identities: tuple[str, ...] = ()
    """Per sample level, a key that samples of one substance share. Empty or "" if unknown."""
    numbered: tuple[Axis, ...] = ()
    """What has no names in the file, and goes by its row number. It matches nothing elsewhere."""
    sessions: Factor | None = None
    """Only where the file's sessions are not its replicates."""
    positions: Factor | None = None
    """Each evaluation's place in the serving order, as whole numbers. "" where it is not known."""

    @property
    def sittings(self) -> Factor | None:
        """The sessions, for which the replicates stand if there are no others."""
        return self.sessions or self.replicates

    def to_frame(self) -> DataFrame:
        """A column per descriptor, indexed by sample and by assessor and replicate, if any."""
        import pandas as pd

        design = {"sample": self.samples, "assessor": self.assessors, "replicate": self.replicates}
        keys = pd.DataFrame({title: factor.names() for title, factor in design.items() if factor})
        index = keys.set_index(list(keys.columns)).index
        return pd.DataFrame(self.values, index, list(self.descriptors), copy=True)

    @staticmethod
    def from_frame(
        frame: DataFrame,
        sample: str = "sample",
        assessor: str = "assessor",
        replicate: str = "replicate",
    ) -> Ratings:
        """The ratings in a frame with a row per evaluation.

        The arguments name its columns or index levels, of which only the sample's must be there.
        All other columns are descriptors. If they hold only 0 and 1, they are ticks.
        """
        design = (sample, assessor, replicate)
        frame = frame.reset_index([name for name in frame.index.names if name in design])
        if sample not in frame:
            raise InputError(f'The table has no column "{sample}" that names the samples.')

        def factor(title: str) -> Factor:
            if frame[title].isna().any():
                raise InputError(f'The column "{title}" has an empty cell.')
            codes, levels = frame[title].astype(str).factorize()
            return Factor(tuple(levels), codes)

        assessors, replicates = (factor(title) if title in frame else None for title in design[1:])
        descriptors, values = _numbers(frame.drop(columns=list(design), errors="ignore"))
        is_ticked = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
        kind = kind_of(has_assessors=assessors is not None, is_ticked=is_ticked)
        return Ratings(kind, factor(sample), descriptors, values, assessors, replicates)


@dataclass(frozen=True, eq=False)
class Profiles:
    """One row per sample and one column per descriptor. NaN means that nobody rated it."""

    samples: tuple[str, ...]
    descriptors: tuple[str, ...]
    values: Floats
    identities: tuple[str, ...] = ()
    """As in `Ratings`. Samples that share a key stay on one side of a split."""

    def to_frame(self) -> DataFrame:
        """A column per descriptor, indexed by sample."""
        import pandas as pd

        index = pd.Index(self.samples, name="sample")
        return pd.DataFrame(self.values, index, list(self.descriptors), copy=True)

    @staticmethod
    def from_frame(frame: DataFrame) -> Profiles:
        """The profiles in a frame whose index names the samples, each once."""
        samples = tuple(map(str, frame.index))
        if len(set(samples)) < len(samples):
            raise InputError("The table has several rows for one sample.")
        return Profiles(samples, *_numbers(frame))


def kind_of(*, has_assessors: bool, is_ticked: bool) -> Kind:
    if has_assessors:
        return "cata" if is_ticked else "ratings"
    return "tags" if is_ticked else "profiles"


def _numbers(frame: DataFrame) -> tuple[tuple[str, ...], Floats]:
    for title, dtype in frame.dtypes.items():
        if dtype.kind not in "biuf":
            raise InputError(f'The column "{title}" does not hold numbers.')
    return tuple(map(str, frame.columns)), frame.to_numpy(float, copy=True, na_value=np.nan)
