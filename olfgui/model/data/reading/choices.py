"""What the user can state about a file, what the reader makes of it, and what it asks."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from olfgui.model.errors import InputError

Shape = Literal["wide", "long", "transposed", "tags"]
"""
wide        a column per descriptor
long        one column names the descriptor and another holds its value
transposed  a row per descriptor
tags        cells list the words that apply
"""

Role = Literal[
    "sample", "assessor", "replicate", "descriptor", "outcome", "value", "smiles", "inchikey",
    "other",
]  # fmt: skip
"""In a long table the "descriptor" column holds names, and in a tag list it holds the words."""

ALL_SHEETS = "[all]"
"""Stands for all sheets with the main sheet's header. No spreadsheet allows it as a name."""


@dataclass(frozen=True)
class Choices:
    """What the user has stated. Whatever is left out is guessed. Columns go by their headers."""

    sheet: str | None = None
    """A sheet of a workbook, `ALL_SHEETS`, or the behavior file of a Pyrfume folder."""
    encoding: str | None = None
    separator: str | None = None
    """One character, or "tab" or "space". A space stands for any run of white space."""
    decimal: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet does. 0 says that there is no header."""
    shape: Shape | None = None
    sample: tuple[str, ...] = ()
    assessor: tuple[str, ...] = ()
    """The site first, then the assessor nested in it."""
    replicate: str | None = None
    descriptor: tuple[str, ...] = ()
    """Columns that are descriptors, beside those that are guessed to be."""
    value: str | None = None
    """The column of numbers in a long table."""
    ignore: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    """Columns that judge a sample, as liking does, and do not describe it."""
    headers: str | None = None
    """What the headers of the ratings name, part by part: "sample" for "Alba", or
    "assessor,descriptor" for "Ann_Sweet". A part may also be a "replicate"."""

    def stated_roles(self) -> list[tuple[str, Role]]:
        stated: dict[Role, tuple[str | None, ...]] = {
            "sample": self.sample,
            "assessor": self.assessor,
            "replicate": (self.replicate,),
            "descriptor": self.descriptor,
            "outcome": self.outcome,
            "value": (self.value,),
            "other": self.ignore,
        }
        return [(name, role) for role, names in stated.items() for name in names if name]

    def with_role(self, column: str, role: Role) -> Choices:
        """These choices, with `column` in `role` and in no other."""
        stated = [pair for pair in self.stated_roles() if pair[0] != column] + [(column, role)]

        def having(wanted: Role) -> tuple[str, ...]:
            return tuple(name for name, its_role in stated if its_role == wanted)

        return replace(
            self,
            sample=having("sample"),
            assessor=having("assessor"),
            replicate=(None, *having("replicate"))[-1],
            descriptor=having("descriptor"),
            outcome=having("outcome"),
            value=(None, *having("value"))[-1],
            ignore=having("other"),
        )


@dataclass(frozen=True)
class Answer:
    """One way to settle a question."""

    label: str
    choices: Choices
    """The choices made so far, with this answer added."""
    option: str
    """The same answer on the command line, such as "--decimal ,"."""


@dataclass(frozen=True)
class Question:
    """What the reader has to know, with the answers that work."""

    text: str
    """The place and the cause, then the question."""
    answers: tuple[Answer, ...]


class AmbiguousFile(InputError):
    """The file can be read in several ways that give different results."""

    def __init__(self, file: str, question: Question) -> None:
        ways = "; or ".join(f"{answer.option} ({answer.label})" for answer in question.answers)
        super().__init__(f"{file}: {question.text} Settle it with {ways}.")
        self.question = question


class Undecided(Exception):
    """How the reader's steps, which do not know the file's name, raise a question."""

    def __init__(self, text: str, *answers: Answer) -> None:
        super().__init__(text)
        self.question = Question(text, answers)


NO_CHOICES = Choices()
"""Everything is guessed."""


@dataclass
class Layout:
    """The part that each column plays. Columns count in the table; one in no list is left out."""

    shape: Shape = "wide"
    sample: list[int] = field(default_factory=list)
    assessor: list[int] = field(default_factory=list)
    replicate: list[int] = field(default_factory=list)
    descriptor: list[int] = field(default_factory=list)
    outcome: list[int] = field(default_factory=list)
    value: list[int] = field(default_factory=list)
    smiles: list[int] = field(default_factory=list)
    inchikey: list[int] = field(default_factory=list)
    other: list[int] = field(default_factory=list)
    stated: set[int] = field(default_factory=set)
    """The columns whose role is not a guess."""
    reasons: dict[int, str] = field(default_factory=dict)
    """Why each column is left out."""
    in_headers: dict[Role, dict[int, str]] = field(default_factory=dict)
    """The sample, assessor, replicate or descriptor that each header of the ratings names."""
    notes: list[str] = field(default_factory=list)
    """The guesses that the user should know of."""

    def columns(self, role: Role) -> list[int]:
        return getattr(self, role)

    def roles(self) -> dict[int, Role]:
        return {column: role for role in get_args(Role) for column in self.columns(role)}

    def leave_out(self, column: int, reason: str) -> None:
        for columns in (self.descriptor, self.outcome, self.value):
            if column in columns:
                columns.remove(column)
        self.other.append(column)
        self.reasons[column] = reason

    def rated_columns(self) -> list[int]:
        return sorted(self.descriptor + self.outcome) if self.shape == "wide" else self.value[:]

    def key_columns(self, with_replicate: bool = True) -> list[int]:
        """The columns that together should tell the rows apart."""
        named = self.descriptor if self.shape == "long" else []
        return self.sample + self.assessor + (self.replicate if with_replicate else []) + named
