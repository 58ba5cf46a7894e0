"""A dataset: ratings, where they came from, and what the user has changed in them."""

from dataclasses import dataclass, field
from functools import cached_property

from olfgui.model.data.edits import Edits, apply_edits
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Profiles, Ratings


@dataclass(frozen=True)
class Source:
    name: str
    """A file's name without its folder, or a catalogue name."""
    sha256: str = ""
    credit: str = ""
    terms: str = ""
    demo: bool = False
    """Simulated. It is marked as such wherever it shows."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    source: Source
    as_read: Ratings
    problems: tuple[Problem, ...] = ()
    edits: Edits = field(default_factory=Edits)

    @cached_property
    def ratings(self) -> Ratings:
        """The ratings with the user's corrections and exclusions."""
        return apply_edits(self.as_read, self.edits)

    @cached_property
    def profiles(self) -> Profiles:
        return adjusted_means(self.ratings)
