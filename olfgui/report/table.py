"""A table of results, as the window shows it and as it is exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui import __version__
from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Profiles
from olfgui.model.stats.arrays import Ints

DEMO_MARK = "Demo data (simulated)"


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: Sequence[Any] | NDArray[Any]
    """Texts, or numbers with NaN for a blank."""
    style: str = ".4g"
    """The format of numbers on screen. Exports keep every digit."""
    predicted: bool = False
    about: str = ""
    """What the column means, for a tooltip."""

    @property
    def heading(self) -> str:
        return f"{self.title} (predicted)" if self.predicted else self.title

    @property
    def is_text(self) -> bool:
        return len(self.cells) > 0 and isinstance(self.cells[0], str)

    def array(self) -> NDArray[Any]:
        return np.asarray(self.cells, dtype=object if self.is_text else None)

    def text(self, row: int) -> str:
        cell = self.cells[row]
        if isinstance(cell, str):
            return cell
        return "" if isnan(cell) else format(cell, self.style)


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: Sequence[Column]
    about: tuple[tuple[str, str], ...] = ()
    """Where the figures come from: the data, the settings, the seed."""
    demo: bool = False

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def part(self, rows: Ints, columns: Sequence[int] | None = None) -> Table:
        chosen = self.columns if columns is None else [self.columns[index] for index in columns]
        return replace(self, columns=[replace(each, cells=each.array()[rows]) for each in chosen])

    def turned(self, corner: str, blank: str = "") -> Table:
        """A row of texts for each figure, and a column for each name in the first column."""
        names, *figures = self.columns
        columns = [
            Column(names.text(row), [each.text(row) or blank for each in figures])
            for row in range(self.row_count)
        ]
        return replace(self, columns=[Column(corner, [each.title for each in figures]), *columns])

    def of(self, dataset: Dataset) -> Table:
        """The same table, saying which data it was made from."""
        source = dataset.source
        left_out = sum(axis == "assessor" for axis, _ in dataset.edits.excluded)
        excluded = sorted(name for axis, name in dataset.edits.excluded if axis != "assessor")
        if left_out:
            excluded.append(f"{left_out} of the assessors")
        doubts = corrections.outcomes(dataset).count(corrections.OPEN)
        facts = {
            "Data": dataset.name,
            "Source": source.name,
            "SHA-256": source.sha256,
            "Credit": source.credit,
            "Terms": source.terms,
            "Excluded": "; ".join(excluded),
            "Doubtful entries used as read": str(doubts or ""),
            "Program": f"olfgui {__version__}",
        }
        stated = tuple((name, fact) for name, fact in facts.items() if fact)
        return replace(self, about=stated + self.about, demo=self.demo or source.demo)


def profile_columns(profiles: Profiles) -> list[Column]:
    return [
        Column("Sample", profiles.samples),
        *map(Column, profiles.descriptors, profiles.values.T, strict=False),
    ]
