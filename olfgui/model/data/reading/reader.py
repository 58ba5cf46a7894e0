"""The reader's steps in order, for a preview or for a dataset."""

from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Ratings
from olfgui.model.data.reading import arrangement
from olfgui.model.data.reading.assemble import assemble
from olfgui.model.data.reading.choices import (
    ALL_SHEETS,
    NO_CHOICES,
    AmbiguousFile,
    Choices,
    Layout,
    Question,
    Role,
    Shape,
)
from olfgui.model.data.reading.document import Document, naming
from olfgui.model.data.reading.grid import Grid, turn
from olfgui.model.data.reading.layout import guess_layout
from olfgui.model.data.reading.table import Table, table_of, tidied
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.text import words_of

PREVIEW_ROWS = 100


@dataclass(frozen=True)
class PreviewColumn:
    """A column of a preview, with the role that it would get."""

    position: int
    """Its place in the preview's rows, from 0."""
    name: str
    """What `Choices` calls it."""
    role: Role
    reason: str = ""
    """Why it is left out, if it is."""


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
        self.layout = Layout()
        progress(0.9, "Working out the layout")
        guess_layout(self.table, choices, self.layout)
        return arrangement.without_panel_means(self.table, self.layout), self.layout

    def _joined(self, document: Document, choices: Choices, progress: Progress) -> Table | None:
        if choices.sheet not in (None, ALL_SHEETS):
            return None
        tables: dict[str, Table] = {}
        for name in document.like_sheets:
            progress(0.2 + 0.6 * len(tables) / len(document.like_sheets), "Reading the sheets")
            grid = copy(document.grid(replace(choices, sheet=name)))
            grid.sheet = f"no. {document.sheets.index(name) + 1}"  # Its name may be an assessor's.
            tables[name] = self._table(document, grid, choices, silent)
        if not (choices.sheet or arrangement.are_parts(tables)):
            return None
        table = arrangement.joined_sheets(arrangement.sheets_with_ratings(tables))
        self.grid = table.grid
        return table

    def _table(self, document: Document, grid: Grid, choices: Choices, progress: Progress) -> Table:
        self.grid = grid
        unturned = replace(choices, header_row=None) if choices.shape == "transposed" else choices
        self.table = table_of(self.grid, unturned, part_of(progress, 0.2, 0.8))
        progress(0.8, "Working out the layout")
        if document.folder is None and arrangement.is_transposed(self.table, choices):
            self.grid = turn(self.grid, self.table.decimal)
            self.table = table_of(self.grid, replace(choices, decimal=self.table.decimal))
        table = arrangement.with_choices_as_ticks(arrangement.with_block_titles(self.table))
        return arrangement.with_blocks_stacked(tidied(table))


def read_dataset(path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent) -> Dataset:
    """Read a file or a Pyrfume archive folder. Raises `AmbiguousFile` or another `InputError`."""
    return build_dataset(Document.open(path), choices, progress)


def build_dataset(
    document: Document,
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
    found: tuple[Table, Layout] | None = None,
) -> Dataset:
    """The document's dataset. With `found` from a preview of these choices, nothing is parsed."""
    with naming(document.name):
        source = document.source(choices)
        table, layout = found or _Reading().run(document, choices, part_of(progress, 0.0, 0.8))
        name = document.name if document.folder else Path(document.name).stem
        dataset = assemble(name, source(), table, layout, part_of(progress, 0.8, 1.0))
        if document.folder:
            dataset = replace(dataset, as_read=_with_molecules(dataset.as_read, document.folder))
    notes = []
    if choices.shape is None and document.folder is None:
        notes += arrangement.orientation_notes(table, layout)
    shown = " ".join([*dataset.as_read.descriptors, *dataset.as_read.samples.levels[:200]])
    words = [f'"{word}"' for word in table.grid.accented_words if word in shown]
    if words and choices.encoding is None:
        cause = (
            f"The file is not Unicode, and its accents were read as in {listed(words, None)}. "
            "If that looks wrong, choose another encoding, such as cp1250 (--encoding)."
        )
        notes.append(Problem("note", cause))
    if choices.sheet is None:
        notes += arrangement.unread_sheets(document, table)
    return replace(dataset, problems=(*dataset.problems, *notes))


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
        width = max(map(len, grid.head))
        rows = tuple((*row, *[""] * (width - len(row))) for row in head)
        shown = replace(
            shown,
            sheets=(*document.sheets, ALL_SHEETS) if document.like_sheets else document.sheets,
            sheet=grid.sheet if grid.sheet in document.sheets else document.sheet(choices),
            encoding=grid.encoding,
            accented_words=grid.accented_words,
            separator=grid.separator,
            rows=rows,
        )
    if (table := reading.table) is not None:
        layout = reading.layout or Layout()
        roles = layout.roles()
        # Blocks that stand side by side are shown as they are, each with the same roles.
        places = {
            position: table.names.index(name)
            for part in (table, *table.parts)
            if part.grid is table.grid
            for position, name in zip(part.positions, part.names, strict=True)
        }
        shown = replace(
            shown,
            sheet=ALL_SHEETS if table.has_several_sheets else shown.sheet,
            rows=_with_added_columns(shown.rows, table),
            decimal=table.decimal,
            header_row=0 if table.header is None else table.header + 1,
            shape="transposed" if table.grid.turned else layout.shape,
            columns=tuple(
                PreviewColumn(
                    position,
                    table.names[c],
                    roles.get(c, "other"),
                    layout.reasons.get(c, "") if c in layout.other else "",
                )
                for position, c in sorted(places.items())
            ),
        )
    return shown


def _with_added_columns(
    rows: tuple[tuple[str, ...], ...], table: Table
) -> tuple[tuple[str, ...], ...]:
    """The first rows of the file, with the columns that joining sheets or blocks added."""
    added = [c for c, position in enumerate(table.positions) if position >= len(rows[0])]
    first = table.parts[0] if table.parts else table
    cells: dict[int | None, list[str]] = {
        number: [table.columns[c].text(row) for c in added]
        for row, number in enumerate(first.rows[: len(rows)].tolist())
    }
    cells[table.header] = [table.names[c] for c in added]
    return tuple((*row, *cells.get(number, [""] * len(added))) for number, row in enumerate(rows))


def read_table(path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent) -> Table:
    """A file's named columns, with no roles given to them: for palettes and label tables."""
    document = Document.open(path)
    with naming(document.name):
        grid = document.grid(choices, part_of(progress, 0.0, 0.2))
        return tidied(table_of(grid, choices, part_of(progress, 0.2, 1.0)))


# The molecules of a Pyrfume archive lie in files beside its behavior file.


def molecule_names(folder: Path) -> dict[str, str]:
    """The common name for each CID of a Pyrfume archive."""
    return _by_key(folder / "molecules.csv", "CID").get("name", {})


def _with_molecules(ratings: Ratings, folder: Path) -> Ratings:
    """Give each stimulus its CID as identity, and its structure."""
    stimuli = ratings.samples.levels
    smiles_of = _by_key(folder / "molecules.csv", "CID").get("IsomericSMILES", {})
    columns = _by_key(folder / "stimuli.csv", "Stimulus")
    keys = [cids for name, cids in columns.items() if "cid" in words_of(name)]
    # Where an archive lists no CIDs, its stimuli are CIDs themselves, unless they count the rows.
    numbers = [int(name) for name in stimuli if name.isdecimal()]
    if not keys and not (len(numbers) == len(stimuli) and max(numbers) <= 2 * len(numbers)):
        keys = [{name: name for name in stimuli if name in smiles_of}]
    cid_of = max(keys, key=lambda cids: sum(cid in smiles_of for cid in cids.values()), default={})
    cids = tuple(cid_of.get(name, "") for name in stimuli)
    return replace(ratings, identities=cids, smiles=tuple(smiles_of.get(cid, "") for cid in cids))


def _by_key(path: Path, key: str) -> dict[str, dict[str, str]]:
    """The columns that name or identify a molecule, each as its cells by the key in their row."""
    if not path.is_file():
        return {}
    choices = Choices(encoding="utf-8", separator=",", decimal=".", header_row=1)
    table = table_of(Document.open(path).grid(choices), choices)
    if key not in table.names:
        return {}
    keys = table.columns[table.find(key)].labels.names()
    return {
        name: dict(zip(keys, column.labels.names(), strict=True))
        for name, column in zip(table.names, table.columns, strict=True)
        if name in ("name", "IsomericSMILES") or "cid" in words_of(name)
    }
