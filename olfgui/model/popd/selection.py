"""What both methods answer: which descriptors can go."""

from dataclasses import dataclass

from olfgui.model.popd.usable import Usable
from olfgui.model.stats.arrays import Bools, Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection:
    table: Usable
    dropped: Bools
    """Per descriptor of the table."""
    r: Floats
    """How well each descriptor is predicted on held-out samples. NaN where it was not tried."""
    threshold: float
    seed: int
    provisional: bool = False
    """A first estimate that a later one replaces."""
    notes: tuple[str, ...] = ()

    @property
    def redundant(self) -> tuple[str, ...]:
        names = self.table.descriptors
        return tuple(name for name, dropped in zip(names, self.dropped, strict=True) if dropped)

    @property
    def primary(self) -> tuple[str, ...]:
        """What the panel still rates, in the order of the ballot."""
        redundant = set(self.redundant)
        return tuple(name for name in self.table.ballot if name not in redundant)
