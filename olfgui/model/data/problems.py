"""What the reader found wrong with a file, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from olfgui.model.data.ratings import Axis

MOST_LISTED = 100
"""Problems of one kind that are listed one by one."""
ProblemKind = Literal["bad cell", "outlier", "duplicate row", "similar names", "slip", "note"]
"""A slip is a cell, row or column of a public dataset that was corrected on loading."""


@dataclass(frozen=True)
class Problem:
    """One doubtful cell, row or name, or a note on what the reader decided."""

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


def first_problems[Case](
    cases: Sequence[Case], describe: Callable[[Case], Problem], plural: str
) -> list[Problem]:
    """A problem for each of the first cases, and a note that counts the others."""
    problems = [describe(case) for case in cases[:MOST_LISTED]]
    if len(cases) > MOST_LISTED:
        cause = f"{len(cases) - MOST_LISTED:,} more {plural} are not listed."
        problems.append(Problem("note", cause))
    return problems
