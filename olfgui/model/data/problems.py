"""What the reader found wrong with a file, and where."""

from dataclasses import dataclass
from typing import Literal

Axis = Literal["sample", "assessor", "descriptor"]
ProblemKind = Literal["bad cell", "outlier", "duplicate row", "similar names", "note"]


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    cause: str
    """What is wrong, as a sentence that quotes the cell or the names."""
    place: str = ""
    """Where it is in the user's file, such as "sheet Use, row 12, column F (LEMON)"."""
    row: int | None = None
    """The row of `Ratings.values` as read, for a bad cell, an outlier or a duplicate row."""
    column: int | None = None
    """The column of `Ratings.values` as read, for a bad cell or an outlier."""
    axis: Axis | None = None
    """For similar names: what they name."""
    names: tuple[str, ...] = ()
    """For similar names: the spellings, the commonest first."""

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause
