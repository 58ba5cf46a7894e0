"""A table of results, as the window shows it and as it is exported."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from olfgui.model.data.ratings import Profiles


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: Sequence[Any] | NDArray[Any]
    """Texts, or numbers with NaN for a blank."""
    style: str = ".4g"
    """The format of numbers on screen. Exports keep every digit."""
    predicted: bool = False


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


def profile_columns(profiles: Profiles) -> list[Column]:
    return [
        Column("Sample", profiles.samples),
        *map(Column, profiles.descriptors, profiles.values.T),
    ]
