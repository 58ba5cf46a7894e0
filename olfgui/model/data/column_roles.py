"""Tables whose columns each have a role: palettes, formulas, molecule lists, e-nose tables.

A role is guessed from the heading and checked against the cells. Where a guess that matters fails,
the user is asked. Every column that holds anything is accounted for, as used or as left out.
"""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import (
    NO_CHOICES,
    AmbiguousFile,
    Answer,
    Choices,
    Document,
    Grid,
    Question,
    Table,
    naming,
    table_of,
)
from olfgui.model.data.reading.choices import Undecided
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.text import find_columns, heading_means, is_number, is_unknown

LEFT_OUT = "other"
"""The role of a column that is not read."""
CELLS_CHECKED = 200
MOST_ANSWERS = 6
MOST_ROWS_FOR_TRIAL = 5000
"""Up to this length, each answer is tried before it is offered."""


@dataclass(frozen=True)
class ColumnRole:
    """What a column can be in one kind of table."""

    key: str
    """Its name in code and on the command line."""
    title: str
    tip: str = ""
    meaning: str = ""
    """Its headings, as a key of the vocabulary's `SPELLINGS`. Without one, no heading has it."""
    fits: Callable[[str], object] | None = None
    """Whether a cell that is not blank can be of this role. Most of a column's cells must."""
    told_by_cells: bool = False
    """Whether cells that fit give the role under any heading, as CAS numbers do."""
    several: bool = False
    """Whether more than one column can have it."""


@dataclass(frozen=True)
class TableKind:
    """The roles of one kind of table. Earlier roles choose their columns first."""

    name: str
    """Such as "palette"."""
    roles: tuple[ColumnRole, ...]
    required: tuple[tuple[str, ...], ...] = ()
    """From each group of keys, one role must have a column. The first is the one asked for."""
    guess: Callable[[RoleTable], None] | None = None
    """Further guesses and checks, after those by headings and before `required` is checked."""
    table: Callable[[Document, Choices, TableKind], Table] | None = None
    """In place of `headed_table`, for files with a form of their own."""

    def role(self, key: str) -> ColumnRole:
        for role in self.roles:
            if role.key == key:
                return role
        keys = ", ".join([*(role.key for role in self.roles), LEFT_OUT])
        raise InputError(f'"{key}" is no role of a column here. The roles are {keys}.')


@dataclass(frozen=True)
class RoleChoices(Choices):
    """What the user has stated about a table with roles."""

    roles: tuple[tuple[str, str], ...] = ()
    """Pairs of a column's heading and a role's key, or `LEFT_OUT`."""
    answers: tuple[tuple[str, str], ...] = ()
    """Pairs of a question's key and its answer."""

    @staticmethod
    def of(choices: Choices) -> RoleChoices:
        return RoleChoices(**{each.name: getattr(choices, each.name) for each in fields(choices)})

    def with_column(self, heading: str, role: str) -> RoleChoices:
        others = (pair for pair in self.roles if pair[0] != heading)
        return replace(self, roles=(*others, (heading, role)))

    def with_answer(self, key: str, answer: str) -> RoleChoices:
        return replace(self, answers=tuple((dict(self.answers) | {key: answer}).items()))


@dataclass(frozen=True)
class ColumnAccount:
    """What became of one column."""

    position: int
    """Its place in the file, from 0."""
    heading: str
    role: str
    """A role's key, or `LEFT_OUT`."""
    use: str
    """The role's title, or why the column was left out."""

    def __str__(self) -> str:
        verb = "left out:" if self.role == LEFT_OUT else "read as"
        return f'"{self.heading}": {verb} {self.use}'


@dataclass(frozen=True)
class Imported[Value]:
    """What a file held, the rows and cells that could not be used, and the use of each column."""

    value: Value
    problems: tuple[Problem, ...]
    columns: tuple[ColumnAccount, ...] = ()


@dataclass(frozen=True)
class Change:
    """One thing that an import would change in the project."""

    name: str
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class TableOption:
    """A guess or an answer about a whole table, which the user can change."""

    key: str
    title: str
    labels: Mapping[str, str]
    """By the key of each possible answer."""
    chosen: str
    question: str = ""


class RoleTable:
    """A table with a role for each column. Columns go by their index in `table.names`."""

    def __init__(self, name: str, table: Table, kind: TableKind, choices: RoleChoices) -> None:
        self.name = name
        """The file's name."""
        self.table, self.kind, self.choices = table, kind, choices
        self.problems: list[Problem] = list(table.notes)
        self.options: dict[str, TableOption] = {}
        self._roles: dict[int, str] = {}
        self._reasons: dict[int, str] = {}
        self._stated: set[int] = set()
        self._cells: dict[int, list[str]] = {}

    def columns(self, role: str) -> list[int]:
        return sorted(column for column, own in self._roles.items() if own == role)

    def column(self, role: str) -> int | None:
        return next(iter(self.columns(role)), None)

    def has(self, *roles: str) -> bool:
        """Whether any of these roles has a column."""
        return any(role in roles for role in self._roles.values())

    def heading(self, role: str) -> str:
        column = self.column(role)
        return "" if column is None else self.table.names[column]

    def free_columns(self) -> list[int]:
        """Those that hold anything, and have neither a role nor a reason to be left out."""
        columns = enumerate(self.table.columns)
        return [c for c, cells in columns if c not in self._roles and not cells.empty.all()]

    def is_stated(self, column: int | None) -> bool:
        """Whether the user gave the column its role. No guess changes such a role."""
        return column in self._stated

    def cells(self, column: int | None) -> list[str]:
        """A column's cells as text, with the file's decimal mark. For None they are all empty."""
        if column is None:
            return self._cells.setdefault(-1, [""] * len(self.table))
        if column not in self._cells:
            cells = map(self.table.columns[column].cell, range(len(self.table)))
            self._cells[column] = [
                cell if isinstance(cell, str) else f"{cell:.15g}".replace(".", self.table.decimal)
                for cell in cells
            ]
        return self._cells[column]

    def texts(self, role: str) -> list[str]:
        """The cells of the role's first column. They are all empty where it has none."""
        return self.cells(self.column(role))

    def examples(self, column: int) -> list[str]:
        """The first cells that hold something, other than the heading said again."""
        own = self.table.columns[column]
        rows = (~own.blank).nonzero()[0][:CELLS_CHECKED].tolist()
        texts = (own.text(row) for row in rows)
        return [t for t in texts if not is_unknown(t) and t != self.table.names[column]]

    def fits(self, column: int, role: str) -> bool:
        """Whether at least half of the column's cells can be of this role."""
        test, cells = self.kind.role(role).fits, self.examples(column)
        return test is None or 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)

    def assign(self, column: int, role: str) -> None:
        """Guess a role. It takes the place of an earlier guess, but not of what was stated."""
        rivals = [] if self.kind.role(role).several else self.columns(role)
        if self._stated.isdisjoint([column, *rivals]):
            for rival in rivals:
                del self._roles[rival]
            self._roles[column] = role

    def leave_out(self, column: int, why: str) -> None:
        """Guess that a column is of no use. `why` is a clause, such as "it is a volume"."""
        if column not in self._stated:
            self._roles[column], self._reasons[column] = LEFT_OUT, why

    def answer(self, key: str, question: str, options: Mapping[str, str]) -> str:
        """The user's answer, as a key of `options`, whose values are labels. Asks if need be."""
        given = dict(self.choices.answers).get(key)
        if given is not None and given in options:
            self.options[key] = TableOption(key, "Your answer", options, given, question)
            return given
        answers = (
            Answer(label, self.choices.with_answer(key, value), _option("answer", key, value))
            for value, label in options.items()
        )
        raise Undecided(question, *answers)

    def option[Key: str](self, key: str, title: str, labels: Mapping[Key, str], guess: Key) -> Key:
        """The user's choice among the keys of `labels`, or else the guess. It never asks."""
        given = dict(self.choices.answers).get(key, guess)
        chosen = next((each for each in labels if each == given), None)
        if chosen is None:
            raise InputError(f'"{given}" is no answer for {key}. It is one of {", ".join(labels)}.')
        self.options[key] = TableOption(key, title, {str(k): v for k, v in labels.items()}, chosen)
        return chosen

    def ask_role(self, column: int, question: str, roles: Sequence[str]) -> None:
        """Ask which of `roles` a column has, unless that was stated. `LEFT_OUT` may be one."""
        if column not in self._stated:
            titles = {
                r: "leave it out" if r == LEFT_OUT else self.kind.role(r).title for r in roles
            }
            raise Undecided(question, *(self._giving(column, r, t) for r, t in titles.items()))

    def ask_column(self, role: str, question: str, columns: Sequence[int]) -> NoReturn:
        """Ask which of `columns` has the role."""
        names = self.table.names
        raise Undecided(
            question, *(self._giving(c, role, names[c]) for c in columns[:MOST_ANSWERS])
        )

    def report(self, cause: str, row: int | None = None, column: int | None = None) -> None:
        """Note a problem of a cell, of a row or, with no row, of a column or the whole table."""
        place = "" if row is None and column is None else self.table.place(row, column)
        self.problems.append(Problem("note" if row is None else "bad cell", cause, place))

    def account(self) -> tuple[ColumnAccount, ...]:
        """The use of every column."""
        uses = []
        for column, heading in enumerate(self.table.names):
            role = self._roles.get(column, LEFT_OUT)
            use = self._why_left_out(column) if role == LEFT_OUT else self.kind.role(role).title
            uses.append(ColumnAccount(self.table.positions[column], heading, role, use))
        return tuple(uses)

    def find_roles(self) -> None:
        """Take the stated roles, guess the others, and ask for one that is required and lacking."""
        for heading, key in self.choices.roles:
            column = self.table.find(heading)
            if key != LEFT_OUT and not self.kind.role(key).several:
                self._roles = {c: own for c, own in self._roles.items() if own != key}
            self._roles[column] = key
        self._stated = set(self._roles)
        for role in self.kind.roles:
            self.guess_by_headings(role.key)
        for role in self.kind.roles:
            if role.told_by_cells and not self.has(role.key):
                told = (c for c in self.free_columns() if self.examples(c))
                if (found := next((c for c in told if self.fits(c, role.key)), None)) is not None:
                    self.assign(found, role.key)
        if self.kind.guess:
            self.kind.guess(self)
        for group in self.kind.required:
            if not self.has(*group):
                self._find_required(self.kind.role(group[0]))

    def guess_by_headings(self, key: str) -> None:
        """Give the role, if it lacks a column, the best free one that is headed so and fits."""
        role, names = self.kind.role(key), self.table.names
        if not role.meaning or self.table.header is None:
            return
        # An empty column has the role only if no other one is headed like it.
        for some in (self.free_columns(), range(len(names))):
            some = [c for c in some if c not in self._roles]
            while role.several or not self.has(key):
                best = find_columns((names[c] for c in some), [role.meaning]).get(role.meaning)
                if best is None:
                    break
                if self.fits(column := some.pop(best), key):
                    self.assign(column, key)

    def _find_required(self, role: ColumnRole) -> None:
        lack = f'no column was recognized as "{role.title}"'
        if fitting := [c for c in self.free_columns() if self.fits(c, role.key)]:
            self.ask_column(role.key, f"{lack}. Which one is it?", fitting)
        for column in self.free_columns():
            if role.meaning and heading_means(self.table.names[column], role.meaning):
                self.assign(column, role.key)  # Reading it names the cells that do not fit.
                return
        headings = listed([f'"{name[:30]}"' for name in self.table.names], 12)
        raise InputError(f"{lack}. Its columns are {headings}.")

    def _giving(self, column: int, role: str, label: str) -> Answer:
        heading = self.table.names[column]
        option = _option("column", heading, role)
        return Answer(label, self.choices.with_column(heading, role), option)

    def _why_left_out(self, column: int) -> str:
        if column in self._stated:
            return "you chose so"
        if column in self._reasons:
            return self._reasons[column]
        if not (cells := self.examples(column)):
            return "it is empty"
        for role in self.kind.roles:
            if role.meaning and heading_means(self.table.names[column], role.meaning):
                if role.fits and not self.fits(column, role.key):
                    odd = next(cell for cell in cells if not role.fits(cell))
                    return f'"{odd[:30]}" does not fit the role "{role.title}"'
                if self.has(role.key):
                    return f'"{self.heading(role.key)}" has the role "{role.title}"'
        return "its heading matches no role"


def _option(name: str, key: str, value: str) -> str:
    return f"--{name} {shlex.quote(f'{key}={value}')}"


def headed_table(document: Document, choices: Choices, kind: TableKind) -> Table:
    """The table below the row that names most of the kind's roles, with nothing tidied away."""
    meanings = tuple(role.meaning for role in kind.roles if role.meaning)
    grid = document.grid(choices)
    if grid.separator and not choices.separator:
        grid = document.grid(replace(choices, separator=_checked_separator(grid, meanings)))
    if choices.header_row is None:
        choices = replace(choices, header_row=_header_row(grid.head, meanings))
    return table_of(grid, choices)


def _checked_separator(grid: Grid, meanings: tuple[str, ...]) -> str | None:
    """Another separator where the guessed one cuts through names, as in "Benzyl Acetate"."""
    header = _header_row(grid.head, meanings, narrow=True)
    if header and grid.separator != " " and len(grid.head[header - 1]) > 1:
        return None
    lines = [(grid.separator or "").join(row) for row in grid.head]
    # Tab goes first: where no line has one, it leaves each line whole.
    known = {
        sign: max(_known_headings(tuple(line.split(sign)), meanings) for line in lines)
        for sign in ("\t", grid.separator or "", ";", ",")
    }
    if not any(known.values()):
        has_numbers = all(any(map(is_number, row)) for row in grid.head[1:] if any(row))
        return "\t" if grid.separator == " " and not has_numbers else None
    best = max(known, key=known.__getitem__)
    return None if best == grid.separator else best


def _header_row(
    head: Sequence[Sequence[str]], meanings: tuple[str, ...], *, narrow: bool = False
) -> int | None:
    """Counted from 1. A lone known word in a row much narrower than the table is only a title."""
    filled = [sum(map(bool, row)) for row in head]
    known = [_known_headings(tuple(row), meanings) for row in head]
    if not any(known):
        return None
    best = max(range(len(head)), key=lambda row: (known[row], 2 * filled[row] > max(filled)))
    return best + 1 if narrow or known[best] > 1 or 2 * filled[best] >= max(filled) else None


@lru_cache(maxsize=1024)
def _known_headings(row: tuple[str, ...], meanings: tuple[str, ...]) -> int:
    # "Sample:" labels a value beside it, and heads no column.
    cells = [cell for cell in row[:300] if cell and not re.search(r"^\W*\d|:$", cell)]
    return len(find_columns(cells, meanings)) if cells else 0


type TableReader[Value] = Callable[[RoleTable, Progress], Value]
"""Makes something of a table whose roles are found. It may ask, report and raise InputError."""


@dataclass(frozen=True)
class RolePreview[Value]:
    """How a document is read with some choices, as far as it can be."""

    table: RoleTable | None = None
    imported: Imported[Value] | None = None
    question: Question | None = None
    error: str = ""
    """Why it cannot be read, if that is not a question."""


def read_with_roles[Value](
    source: Path | Document,
    kind: TableKind,
    read: TableReader[Value],
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
) -> Imported[Value]:
    """What `read` makes of a file. Raises `AmbiguousFile` or another `InputError`."""
    document = source if isinstance(source, Document) else Document.open(source)
    preview = preview_with_roles(document, kind, read, choices, progress)
    if preview.question:
        raise AmbiguousFile(document.name, preview.question)
    if preview.imported is None:
        raise InputError(preview.error)
    return preview.imported


def preview_with_roles[Value](
    document: Document,
    kind: TableKind,
    read: TableReader[Value],
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
) -> RolePreview[Value]:
    """Like `read_with_roles`, but a failure is reported. No answer that it offers ends in one."""
    preview = _attempt(document, kind, read, choices, progress)
    if not preview.question or not preview.table or len(preview.table.table) > MOST_ROWS_FOR_TRIAL:
        return preview
    answers = preview.question.answers
    errors = [_attempt(document, kind, read, each.choices, silent).error for each in answers]
    if working := tuple(each for each, error in zip(answers, errors, strict=True) if not error):
        return replace(preview, question=replace(preview.question, answers=working))
    return replace(preview, question=None, error=errors[0])


def _attempt[Value](
    document: Document,
    kind: TableKind,
    read: TableReader[Value],
    choices: Choices,
    progress: Progress,
) -> RolePreview[Value]:
    stated, roles = RoleChoices.of(choices), None
    try:
        with naming(document.name):
            progress(0.0, f"Opening {document.name}")
            table = (kind.table or headed_table)(document, stated, kind)
            progress(0.2, "Working out the columns")
            roles = RoleTable(document.name, table, kind, stated)
            roles.find_roles()
            sheets = [sheet for sheet in document.sheets if sheet != table.grid.sheet]
            if sheets and not choices.sheet:
                roles.report(f"Only sheet {table.grid.sheet} was read, not {listed(sheets, 4)}.")
            value = read(roles, part_of(progress, 0.3, 1))
    except AmbiguousFile as ambiguous:
        return RolePreview(roles, question=ambiguous.question)
    except InputError as error:
        return RolePreview(roles, error=str(error))
    return RolePreview(roles, Imported(value, tuple(roles.problems), roles.account()))
