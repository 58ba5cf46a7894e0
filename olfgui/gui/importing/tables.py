"""Tables with roles in the import dialog: palettes, formulas, molecule lists and their like."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from typing import TYPE_CHECKING

from olfgui.gui.importing.attempts import COMMON_ROLES, OTHER, Attempt, RoleOffer, ShownColumn
from olfgui.gui.widgets import colors
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress

if TYPE_CHECKING:
    from olfgui.model.data.column_roles import Change, RoleTable, TableKind, TableReader
    from olfgui.model.data.reading import Choices, Document, Preview

PREVIEW_ROWS = 200


@dataclass(frozen=True)
class TableImport[Value]:
    """One kind of table, and what the dialog says of it. All of it is called on the worker."""

    kind: TableKind
    read: TableReader[Value]
    sentence: Callable[[Value], str]
    """The dialog's headline, such as "24 samples on 10 sensors"."""
    changes: Callable[[Value], Sequence[Change]] | None = None
    """What the import would change of what is there already."""


class RoleTableReader[Value]:
    """Its result is an `Imported[Value]`."""

    verb = "Import"
    has_shapes = False

    def __init__(self, document: Document, table_import: TableImport[Value]) -> None:
        self.document, self._import = document, table_import
        palette = cycle(color for color in colors.SERIES if color != colors.GRAY)
        self.roles: Mapping[str, RoleOffer] = {
            role.key: RoleOffer(role.title, color, role.title, role.tip, role.several)
            for role, color in zip(table_import.kind.roles, palette, strict=False)
        } | COMMON_ROLES

    def first_choices(self) -> Choices:
        from olfgui.model.data.column_roles import RoleChoices

        return RoleChoices()

    def remember(self, choices: Choices) -> None:
        """An answer such as "a blank is neat" holds for one file, so none is remembered."""

    def attempts(self, choices: Choices, progress: Progress) -> Iterator[Attempt]:
        from olfgui.model.data.column_roles import preview_with_roles

        how = self._import
        found = preview_with_roles(self.document, how.kind, how.read, choices, progress)
        preview = replace(self._cells(found.table, choices), question=found.question)
        columns = tuple(
            ShownColumn(
                each.position, each.heading, each.role, each.use if each.role == OTHER else ""
            )
            for each in (found.table.account() if found.table else ())
        )
        attempt = Attempt(self, choices, replace(preview, error=found.error), columns)
        if found.table:
            attempt = replace(attempt, options=tuple(found.table.options.values()))
        if read := found.imported:
            attempt = replace(
                attempt,
                result=read,
                sentence=how.sentence(read.value),
                problems=read.problems,
                changes=how.changes(read.value) if how.changes else (),
            )
        yield attempt

    def with_role(self, attempt: Attempt, places: Sequence[int], role: str) -> Choices:
        from olfgui.model.data.column_roles import RoleChoices

        choices, several = RoleChoices.of(attempt.choices), self.roles[role].several
        for column in attempt.columns:
            # Stating a role may stop its guessing, so the columns that have it are stated too.
            if column.position in places or (several and column.role == role != OTHER):
                choices = choices.with_column(column.heading, role)
        return choices

    def _cells(self, roles: RoleTable | None, choices: Choices) -> Preview:
        """The first rows and how they were read, as far as the reading came."""
        from olfgui.model.data.reading import Preview, naming

        preview = Preview(self.document.sheets)
        with suppress(InputError), naming(self.document.name):
            grid = roles.table.grid if roles else self.document.grid(choices)
            head = grid.head[:PREVIEW_ROWS]
            width = max([*map(len, head), 1 + max(roles.table.positions) if roles else 0])
            preview = replace(
                preview,
                sheet=grid.sheet,
                encoding=grid.encoding,
                accented_words=grid.accented_words,
                separator=grid.separator,
                rows=tuple((*row, *[""] * (width - len(row))) for row in head),
            )
        if roles:
            header = roles.table.header
            header_row = 0 if header is None else header + 1
            preview = replace(preview, decimal=roles.table.decimal, header_row=header_row)
        return preview
