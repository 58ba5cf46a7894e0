"""What the import dialog shows of one reading of a file, whatever the file holds.

The model's readers are imported inside functions, because they bring in pandas, which is slow.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress

if TYPE_CHECKING:
    from olfgui.model.data.column_roles import Change, TableOption
    from olfgui.model.data.reading import Choices, Document, Preview

OTHER, UNDECIDED = "other", "undecided"


@dataclass(frozen=True)
class RoleOffer:
    """A role, as it shows above a column and in the menu."""

    title: str
    color: str = ""
    entry: str = ""
    """Its entry in the menu. A role without one can only be guessed."""
    tip: str = ""
    several: bool = True
    """Whether it can be given to several columns at once."""
    needs: str = ""
    """A role that another column must have."""


COMMON_ROLES = {
    OTHER: RoleOffer("Other", "", "Other (not read)", "It is left out"),
    UNDECIDED: RoleOffer("?"),
}


@dataclass(frozen=True)
class ShownColumn:
    position: int
    """Its place in the preview's rows, from 0."""
    heading: str
    role: str
    """A key of its reader's `roles`."""
    reason: str = ""
    """Why it is left out."""


@dataclass(frozen=True)
class Attempt:
    reader: FileReader
    choices: Choices
    preview: Preview
    columns: tuple[ShownColumn, ...]
    result: Any = None
    """None while it is being made, or if the preview has a question or an error."""
    sentence: str = ""
    problems: Sequence[Problem] = ()
    changes: Sequence[Change] = ()
    options: Sequence[TableOption] = ()
    recalled: bool = False
    """Whether the choices are those made for an earlier file."""

    @property
    def is_stuck(self) -> bool:
        return bool(self.preview.question or self.preview.error)

    @property
    def is_guessed(self) -> bool:
        """Whether the choices state nothing."""
        return self.choices == type(self.choices)()


class FileReader(Protocol):
    """Reads one document as one kind of table, in as many ways as the user tries."""

    document: Document
    roles: Mapping[str, RoleOffer]
    verb: str
    """What the dialog's main button says."""
    has_shapes: bool

    def first_choices(self) -> Choices: ...

    def attempts(self, choices: Choices, progress: Progress) -> Iterator[Attempt]:
        """Runs on the worker. The last one has a result, a question or an error."""

    def with_role(self, attempt: Attempt, places: Sequence[int], role: str) -> Choices:
        """The attempt's choices, with `role` for the columns at `places`."""

    def remember(self, choices: Choices) -> None: ...


def first_attempts(reader: FileReader, progress: Progress) -> Iterator[Attempt]:
    """Raises what no choice could settle."""
    choices = reader.first_choices()
    for attempt in reader.attempts(choices, progress):
        recalled = not attempt.is_guessed
        if not (attempt.preview.rows or recalled or _may_be_read_otherwise(reader.document)):
            raise InputError(attempt.preview.error)
        yield replace(attempt, recalled=recalled)


def with_option(attempt: Attempt, option: str, value: Any) -> Choices:
    """The choices with another sheet, shape, header row, separator, decimal mark or encoding."""
    choices, preview = attempt.choices, attempt.preview
    if option == "decimal":
        return replace(choices, decimal=value)
    # The other options change which columns there are, or what they mean, so roles start afresh.
    kept: dict[str, Any] = {}
    if option != "sheet":
        names = ("sheet", "encoding", "separator", "decimal", "header_row", "shape")
        kept = {name: getattr(choices, name) for name in names}
    if option == "shape" and "transposed" in (value, preview.shape):
        kept["header_row"] = None
    if option == "header_row" and preview.shape == "transposed":
        kept["shape"] = "transposed"  # The row was counted in the table as it is shown, turned.
    return type(choices)(**kept | {option: value})


def _may_be_read_otherwise(document: Document) -> bool:
    """Whether another sheet or encoding could give cells, where the guessed one gave none."""
    from olfgui.model.data.reading import Choices

    if document.sheets:
        return len(document.sheets) > 1
    try:
        document.grid(Choices(encoding="latin-1"))  # Any bytes are text in this one.
    except InputError:
        return False
    return True
