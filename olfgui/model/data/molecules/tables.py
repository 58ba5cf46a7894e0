"""Molecules listed in a CSV file, a workbook or a SMILES file."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from statistics import median

import numpy as np

from olfgui.model.data.cas import cas_number
from olfgui.model.data.column_roles import ColumnRole, RoleTable, TableKind, headed_table
from olfgui.model.data.molecules.lists import MoleculeRow
from olfgui.model.data.molecules.names import NameIndex
from olfgui.model.data.molecules.structures import (
    check_count,
    first_block,
    inchikey,
    looks_like_smiles,
    quoted,
    skeleton_key,
    smiles_problem,
)
from olfgui.model.data.reading import CellGrid, Choices, Document, Grid, Table, table_of, tidied
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import clean_text, heading_means, is_blank, is_number, mentioned_meaning

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can")
IDENTIFIERS = ("smiles", "inchikey", "cas")
MOST_SUGGESTIONS = 50
"""Near spellings are slow to find, so only the first bad rows get them."""
LINES_CHECKED = 200


def _is_smiles(cell: str) -> bool:
    """Single letters are more often the codes of samples, and "C12" is an aldehyde's name."""
    return (
        len(cell) > 1 and "C" in cell.upper() and looks_like_smiles(cell) and bool(inchikey(cell))
    )


def _is_inchikey(cell: str) -> bool:
    """Its first block alone could be a name, such as CINNAMALDEHYDE."""
    return "-" in cell and bool(first_block(cell))


def _is_identifier(cell: str) -> bool:
    return _is_smiles(cell) or _is_inchikey(cell) or bool(cas_number(cell))


# From the file to a table


def _list_table(document: Document, choices: Choices, kind: TableKind) -> Table:
    """Unlike other tables, a list often has no header, and its first row is then a molecule."""
    grid = document.grid(choices)
    is_headed = any(map(_is_header, grid.head[:30]))
    lines = None
    if grid.encoding and not choices.separator:
        lines = _split_lines(document, choices, grid, is_headed)
    if is_headed and lines is None:
        sample = ColumnRole("sample", "Sample", meaning="sample")
        table = headed_table(document, choices, replace(kind, roles=(*kind.roles, sample)))
    else:
        grid = lines or grid
        stated = choices.header_row
        header_row = _header_row(grid.head) if stated is None else stated
        table = table_of(grid, replace(choices, header_row=header_row))
    # Tidying also copies a name into the blanks below it, which would name another molecule.
    return table.without(~np.isin(table.rows, tidied(table).rows))


def _is_header(row: Sequence[str]) -> bool:
    """ "Sample 1" is no heading."""
    words = (cell for cell in row[:300] if not any(map(str.isdigit, cell)))
    known = any(heading_means(cell, *IDENTIFIERS, "molecule", "sample", "code") for cell in words)
    return known and not any(_is_identifier(cell) and len(cell) > 3 for cell in row)


def _split_lines(document: Document, choices: Choices, grid: Grid, is_headed: bool) -> Grid | None:
    """For a SMILES and a name on each line, or names that hold the guessed separator."""
    is_smiles_file = document.name.lower().endswith(SMILES_SUFFIXES)
    if not is_smiles_file and grid.separator not in (",", " "):
        return None
    rows = [row for row in grid.head if any(row)]
    if grid.separator == "," and max(map(len, rows), default=0) > 1:
        # "2,3-butanedione" and "hexane-2,3-dione" have a digit before the comma and after it.
        in_names = any(r[1:] and r[0][-1:].isdigit() and r[1][:1].isdigit() for r in rows)
        is_regular = len(set(map(len, rows))) == 1 and not in_names
        if is_headed or is_regular or any(map(_mostly_identifiers, _columns(rows))):
            return None
    lines = [clean_text(line) for line in document.text(choices).split("\n")]
    lines = ["" if line.startswith("#") else line for line in lines]
    pairs = [[*line.split(maxsplit=1), "", ""][:2] for line in lines]
    first = [pair for pair in pairs[:LINES_CHECKED] if any(pair)]
    named = [name for smiles, name in first if _is_smiles(smiles)]
    if is_smiles_file or (any(named) and len(named) > len(first) / 2):
        return CellGrid(pairs, None)
    if is_headed or (grid.separator == " " and any(map(_mostly_identifiers, _columns(rows)[1:]))):
        return None
    return CellGrid([[_unquoted(line)] for line in lines], None)


def _unquoted(line: str) -> str:
    cells = [cell for cell in next(csv.reader([line[:10_000]]), []) if cell]
    return line if len(cells) > 1 else "".join(cells)


def _header_row(head: Sequence[Sequence[str]]) -> int:
    """Counted from 1, and 0 for none. One in unknown words is text above something else."""
    if known := next((at for at, row in enumerate(head[:30], 1) if _is_header(row)), 0):
        return known
    wide = [at for at, row in enumerate(head) if sum(map(bool, row)) > 1]
    if len(wide) < 2 or any(_is_identifier(cell) or is_number(cell) for cell in head[wide[0]]):
        return 0
    for heading, *cells in _columns([head[at] for at in wide]):
        if heading and (_mostly_identifiers(cells) or all(map(is_number, cells))):
            return wide[0] + 1
    return 0


def _columns(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    return list(zip_longest(*rows[:LINES_CHECKED], fillvalue=""))


def _mostly_identifiers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(_is_identifier, cells)) > sum(map(bool, cells))


# The roles of the columns


def _guess_roles(table: RoleTable) -> None:
    headings = table.table.names
    for column in table.free_columns() if table.table.header is not None else ():
        # Under such a heading, a cell that does not fit is a bad row and no reason to pass it over.
        if role := next((r for r in IDENTIFIERS if heading_means(headings[column], r)), None):
            if not table.has(role):
                table.assign(column, role)
        elif heading_means(headings[column], "sample", "name", "molecule"):
            is_code = mentioned_meaning(headings[column], ["code"])
            table.assign(column, "name" if table.fits(column, "name") and not is_code else "code")
    for role in IDENTIFIERS:  # A column headed "Molecule" may hold any of them.
        for column in [*table.columns("name"), *table.columns("code")]:
            if not table.has(*IDENTIFIERS) and table.examples(column) and table.fits(column, role):
                table.assign(column, role)
    if table.has("name", "cas", "inchikey") and not _states_smiles(table):
        for column in table.columns("smiles"):
            if median(map(len, table.examples(column))) < 4:
                table.leave_out(column, "its cells are too short to be taken for SMILES")
    if not table.has("name"):
        texts = [c for c in table.free_columns() if table.examples(c) and table.fits(c, "name")]
        texts = [column for column in texts if not _is_description(headings[column])]
        if texts and (texts[0] < 2 if table.has(*IDENTIFIERS) else len(texts) == 1):
            table.assign(texts[0], "name")


def _states_smiles(table: RoleTable) -> bool:
    """Whether the header or the user says which column has SMILES."""
    column = table.column("smiles")
    return table.is_stated(column) or heading_means(table.heading("smiles"), "smiles")


def _is_description(heading: str) -> bool:
    """Whether the column holds odor words or remarks, which look like names."""
    return bool(mentioned_meaning(heading, ["odor words", "tags"])) or heading_means(
        heading, "descriptor", "value", "comment", "row number", "time", "bookkeeping", "study"
    )


MOLECULE_LIST = TableKind(
    "molecule list",
    roles=(
        ColumnRole(
            "smiles",
            "SMILES",
            "The structure. It goes before all else.",
            "smiles",
            _is_smiles,
            told_by_cells=True,
            several=True,
        ),
        ColumnRole(
            "inchikey",
            "InChIKey",
            "Looked up if there is no SMILES",
            "inchikey",
            _is_inchikey,
            told_by_cells=True,
        ),
        ColumnRole(
            "cas",
            "CAS number",
            "Looked up if there is no SMILES",
            "cas",
            cas_number,
            told_by_cells=True,
        ),
        ColumnRole(
            "name",
            "Name",
            "Names the row, and is looked up if there is no SMILES",
            "molecule",
            lambda cell: not is_number(cell),
            several=True,
        ),
        ColumnRole("code", "Code", "Names a row that has no name. It is not looked up.", "code"),
    ),
    required=(("name", *IDENTIFIERS),),
    guess=_guess_roles,
    table=_list_table,
)


# From the table to molecules


def molecule_rows(index: NameIndex, table: RoleTable, progress: Progress) -> list[MoleculeRow]:
    """A row for each of the table's. One without a structure has its problem, and is reported."""
    count = len(table.table)
    check_count(count)
    structures, keys, numbers, names, codes = (
        [
            ["" if is_blank(cell) else cell for cell in table.cells(c)]
            for c in _best_first(table, role)
        ]
        for role in (*IDENTIFIERS, "name", "code")
    )
    looked_up, stated = keys + numbers + names, _states_smiles(table)
    # Beside a column of structures, a name such as "C" is only a name.
    names_may_be_smiles = not (stated or keys or numbers)
    inchikey.many([cell for column in structures for cell in column], part_of(progress, 0, 0.9))
    rows: list[MoleculeRow] = []
    bad = 0
    for at in range(count):
        if at % 100 == 0:
            progress(0.9 + 0.1 * at / count, "Reading the molecules")
        name, smiles, key = (
            next((column[at] for column in some if column[at]), "")
            for some in (names + codes + looked_up, structures, keys)
        )
        place = table.table.place(at)
        if smiles and (stated or skeleton_key(smiles)):
            row = _row_of_smiles(name, place, smiles)
        else:
            texts = [text for text in (smiles, *(column[at] for column in looked_up)) if text]
            row = _row_of_identifiers(
                name or smiles,
                place,
                texts,
                index,
                smiles=names_may_be_smiles,
                suggest=bad < MOST_SUGGESTIONS,
            )
        if row.problem:
            bad += 1
            table.report(row.problem, at)
        rows.append(replace(row, stated_key=first_block(key.upper())) if key else row)
    return rows


def _best_first(table: RoleTable, role: str) -> list[int]:
    """People know "vanillin" better than "4-hydroxy-3-methoxybenzaldehyde"."""
    headings = table.table.names
    return sorted(table.columns(role), key=lambda column: "iupac" in headings[column].lower())


def list_summary(rows: Sequence[MoleculeRow]) -> str:
    found = sum(bool(row.smiles) for row in rows)
    return f"{counted(len(rows), 'molecule')}, {found:,} with a known structure"


def _row_of_smiles(name: str, place: str, smiles: str) -> MoleculeRow:
    problem = smiles_problem(smiles)
    return MoleculeRow(name or smiles, place, "" if problem else smiles, problem)


def _row_of_identifiers(
    name: str, place: str, texts: Sequence[str], index: NameIndex, *, smiles: bool, suggest: bool
) -> MoleculeRow:
    """From the row's InChIKey, CAS number and names. Those that are known must agree."""
    if not texts:
        return MoleculeRow(name, place, problem="there is no structure, CAS number or name.")
    lookups = {text: index.resolve(text, False, smiles) for text in texts}
    known = {text: lookup for text, lookup in lookups.items() if lookup.candidates}
    if not known:
        return MoleculeRow(name, place, problem=index.resolve(texts[0], suggest, smiles).problem)
    first = next(iter(known.values()))
    agreed = first.candidates
    for lookup in known.values():
        keys = {skeleton_key(molecule.smiles) for molecule in lookup.candidates}
        agreed = tuple(molecule for molecule in agreed if skeleton_key(molecule.smiles) in keys)
    if len(agreed) == 1:
        return MoleculeRow(name, place, agreed[0].smiles)
    if agreed:
        return MoleculeRow(name, place, problem=first.problem, candidates=agreed)
    problem = f"{' and '.join(map(quoted, known))} are different molecules in the data at hand."
    candidates = tuple(molecule for lookup in known.values() for molecule in lookup.candidates)
    return MoleculeRow(name, place, problem=problem, candidates=candidates)
