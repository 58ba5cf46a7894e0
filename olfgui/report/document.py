"""A report: the answer in words, its tables, and where they come from."""

from collections.abc import Sequence
from dataclasses import dataclass

from olfgui import __version__
from olfgui.report.table import Table


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    answer: str
    """One plain sentence."""
    paragraphs: Sequence[str] = ()
    """Details and warnings, in the order of their weight. Empty ones are left out."""
    tables: Sequence[Table] = ()
    """The workbook has all of each. The PDF has the first rows of a very long one."""
    about: tuple[tuple[str, str], ...] = ()
    """The data's name and hash, the settings and the seed, unless a table's `about` has them."""
    demo: bool = False
    tables_first: bool = False
    """For a sheet to work from, such as a weighing sheet: the plots come after the tables."""
    appendix: Sequence[Table] = ()
    """Tables for the workbook alone."""

    @property
    def facts(self) -> dict[str, str]:
        stated = [fact for table in self.tables for fact in table.about]
        return dict([*stated, *self.about, ("Program", f"olfgui {__version__}")])

    @property
    def of_demo_data(self) -> bool:
        return self.demo or any(table.demo for table in self.tables)


def table_parts(widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of a wide table, shared evenly among parts that fit. Each has the first."""
    rest = list(range(1, len(widths)))
    for count in range(1, len(rest) + 1):
        size = -(-len(rest) // count)
        parts = [[0, *rest[start : start + size]] for start in range(0, len(rest), size)]
        if size == 1 or all(sum(widths[at] for at in part) <= room for part in parts):
            return parts
    return [[0]]
