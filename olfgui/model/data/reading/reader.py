"""The reader's steps in order, for a preview or for a dataset."""

from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.reading.assemble import assemble
from olfgui.model.data.reading.choices import (
    ALL_SHEETS,
    NO_CHOICES,
    AmbiguousFile,
    Choices,
    Question,
    Role,
    Shape,
)
from olfgui.model.data.reading.document import Document, naming
from olfgui.model.data.reading.grid import Grid, turn
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.orientation import is_transposed, orientation_notes
from olfgui.model.data.reading.pyrfume import with_molecules
from olfgui.model.data.reading.roles import guess_roles, stated_layout
from olfgui.model.data.reading.sheets import are_parts, stacked, unread_sheets, with_added_columns
from olfgui.model.data.reading.table import Table, table_of, tidied
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent

PREVIEW_ROWS = 100


@dataclass(frozen=True)
class PreviewColumn:
    position: int
    """Its place in the preview's rows, from 0."""
    name: str
    """What `Choices` calls it."""
    role: Role


@dataclass(frozen=True)
class Preview:
    """How a document is read with some choices, as far as it can be."""

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    accented_words: tuple[str, ...] = ()
    """If the file is not Unicode, a few as they were read. They show a wrong encoding."""
    separator: str | None = None
    decimal: str | None = None
    rows: tuple[tuple[str, ...], ...] = ()
    """The first rows, titles and header included. A transposed table is shown turned back."""
    header_row: int = 0
    """Counted in `rows`, from 1. 0 if there is none."""
    shape: Shape = "wide"
    columns: tuple[PreviewColumn, ...] = ()
    question: Question | None = None
    error: str = ""
    """Why no dataset can be made, if that is not a question."""
    found: tuple[Table, Layout] | None = field(default=None, compare=False, repr=False)
    """The whole table with its roles, for `build_dataset` to go on from."""


class _Reading:
    """Keeps what each step found, so that a preview can show it when a later step fails."""

    grid: Grid | None = None
    table: Table | None = None
    layout: Layout | None = None

    def run(self, document: Document, choices: Choices, progress: Progress) -> tuple[Table, Layout]:
        progress(0.0, f"Opening {document.name}")
        self.grid = document.grid(choices, part_of(progress, 0.0, 0.2))
        self.table = self._joined(document, choices, progress) or self._table(
            document, document.grid(choices), choices, progress
        )
        if document.folder and not choices.sample and "Stimulus" in self.table.names:
            choices = choices.with_role("Stimulus", "sample")
        self.layout = stated_layout(self.table, choices)
        progress(0.9, "Working out the layout")
        guess_roles(self.table, self.layout, choices)
        return self.table, self.layout

    def _joined(self, document: Document, choices: Choices, progress: Progress) -> Table | None:
        if choices.sheet not in (None, ALL_SHEETS):
            return None
        tables: dict[str, Table] = {}
        for name in document.like_sheets:
            progress(0.2 + 0.6 * len(tables) / len(document.like_sheets), "Reading the sheets")
            grid = copy(document.grid(replace(choices, sheet=name)))
            grid.sheet = f"no. {document.sheets.index(name) + 1}"  # Its name may be an assessor's.
            tables[name] = self._table(document, grid, choices, silent)
        if not (choices.sheet or are_parts(tables)):
            return None
        table = stacked(tables)
        self.grid = table.grid
        return table

    def _table(self, document: Document, grid: Grid, choices: Choices, progress: Progress) -> Table:
        self.grid = grid
        unturned = replace(choices, header_row=None) if choices.shape == "transposed" else choices
        self.table = table_of(self.grid, unturned, part_of(progress, 0.2, 0.8))
        progress(0.8, "Working out the layout")
        if document.folder is None and is_transposed(self.table, choices):
            self.grid = turn(self.grid, self.table.decimal)
            self.table = table_of(self.grid, replace(choices, decimal=self.table.decimal))
        return tidied(self.table)


def read_dataset(path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent) -> Dataset:
    """Read a file or a Pyrfume archive folder. Raises `AmbiguousFile` or another `InputError`."""
    return build_dataset(Document.open(path), choices, progress)


def build_dataset(
    document: Document,
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
    found: tuple[Table, Layout] | None = None,
) -> Dataset:
    """With `found` from a preview of the same choices, the document is not parsed again."""
    with naming(document.name):
        source = document.source(choices)
        table, layout = found or _Reading().run(document, choices, part_of(progress, 0.0, 0.8))
        ratings, problems, edits = assemble(table, layout, part_of(progress, 0.8, 1.0))
        if document.folder:
            ratings = with_molecules(ratings, document.folder)
    if choices.shape is None and document.folder is None:
        problems += orientation_notes(table, layout)
    if choices.sheet is None:
        problems += unread_sheets(document, table)
    name = document.name if document.folder else Path(document.name).stem
    return Dataset(name, source(), ratings, tuple(problems), edits)


def preview(
    document: Document, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Preview:
    """What `build_dataset` would make of the document. A failure is reported, not raised."""
    reading, shown = _Reading(), Preview(document.sheets)
    try:
        with naming(document.name):
            shown = replace(shown, found=reading.run(document, choices, progress))
    except AmbiguousFile as ambiguous:
        shown = replace(shown, question=ambiguous.question)
    except InputError as error:
        shown = replace(shown, error=str(error))
    if grid := reading.grid:
        head = grid.head[:PREVIEW_ROWS]
        width = max(map(len, head))
        rows = tuple((*row, *[""] * (width - len(row))) for row in head)
        shown = replace(
            shown,
            sheets=document.sheets + (ALL_SHEETS,) * bool(document.like_sheets),
            sheet=grid.sheet if grid.sheet in document.sheets else document.sheet(choices),
            encoding=grid.encoding,
            accented_words=grid.accented_words,
            separator=grid.separator,
            rows=rows,
        )
    if (table := reading.table) is not None:
        layout = reading.layout or Layout()
        if table.parts:
            shown = replace(shown, sheet=ALL_SHEETS, rows=with_added_columns(shown.rows, table))
        shown = replace(
            shown,
            decimal=table.decimal,
            header_row=0 if table.header is None else table.header + 1,
            shape="transposed" if table.grid.turned else layout.shape,
            columns=tuple(
                PreviewColumn(position, name, layout.role(index))
                for index, (position, name) in enumerate(
                    zip(table.positions, table.names, strict=True)
                )
            ),
        )
    return shown


def read_table(path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent) -> Table:
    """A file's named columns, with no roles given to them: for palettes and label tables."""
    document = Document.open(path)
    with naming(document.name):
        grid = document.grid(choices, part_of(progress, 0.0, 0.2))
        return tidied(table_of(grid, choices, part_of(progress, 0.2, 1.0)))
