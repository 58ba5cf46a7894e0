"""A table of results, as the window shows it and as it is exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from olfgui import __version__
from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Profiles
from olfgui.model.stats.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd

DEMO_MARK = "Demo data (simulated)"
PREDICTED_MARK = " (predicted)"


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
    least: float = float("-inf")
    """A smaller number reads "<" and this one, so that no p-value reads as 0."""

    @property
    def heading(self) -> str:
        return self.title + PREDICTED_MARK if self.predicted else self.title

    @property
    def is_text(self) -> bool:
        return len(self.cells) > 0 and isinstance(self.cells[0], str)

    def array(self) -> NDArray[Any]:
        return np.asarray(self.cells, dtype=object if self.is_text else None)

    def text(self, row: int) -> str:
        cell = self.cells[row]
        if isinstance(cell, str):
            return cell
        if cell < self.least:
            return f"<{self.least:{self.style}}"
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

    def to_frame(self) -> pd.DataFrame:
        """A pandas DataFrame with the headings as columns. `attrs` has the title and `about`."""
        import pandas as pd

        frame = pd.DataFrame({place: each.array() for place, each in enumerate(self.columns)})
        frame.columns = pd.Index([each.heading for each in self.columns])
        frame.attrs = {"title": self.title, "about": dict(self.about), "demo": self.demo}
        return frame

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, title: str = "") -> Table:
        """The table of a DataFrame. Its index becomes the first columns, unless it only counts."""
        import pandas as pd

        def column(heading: str, cells: pd.Series) -> Column:
            name = heading.removesuffix(PREDICTED_MARK)
            if pd.api.types.is_numeric_dtype(cells):
                values = cells.to_numpy(float, na_value=np.nan)
            else:
                values = cells.astype(object).where(cells.notna(), "").map(str).to_numpy(object)
            return Column(name, values, predicted=name != heading)

        facts = frame.attrs
        counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
        flat = frame if counts_rows else frame.reset_index(allow_duplicates=True)
        return cls(
            title or facts.get("title", "Table"),
            [column(str(heading), cells) for heading, cells in flat.items()],
            tuple(facts.get("about", {}).items()),
            facts.get("demo", False),
        )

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
        excluded = sorted(
            f"session {name}" if axis == "session" else name
            for axis, name in dataset.edits.excluded
            if axis != "assessor"
        )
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
            "Reference points, in no test": "; ".join(
                sorted(corrections.reference_names(dataset.edits))
            ),
            "Cells corrected or left out": str(len(dataset.edits.cells) or ""),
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
