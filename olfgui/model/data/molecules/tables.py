"""Molecules listed in a CSV file, a workbook or a SMILES file."""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from olfgui.model.data.molecules.columns import Role, is_description, role_of_cells, role_of_header
from olfgui.model.data.molecules.names import NameIndex
from olfgui.model.data.molecules.rows import Row, row_of_smiles, row_of_words
from olfgui.model.data.molecules.structures import check_count, first_block, skeleton_key
from olfgui.model.data.reading import (
    CellGrid,
    Choices,
    Document,
    Grid,
    Table,
    naming,
    read_text,
    table_of,
    tidied,
)
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.model.text import clean_text, is_blank

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can")
_STRUCTURAL = ("smiles", "inchikey", "cas")
_SUGGESTIONS = 50
"""Near spellings are slow to find, so only the first bad rows get them."""


def table_rows(path: Path, index: NameIndex, progress: Progress) -> list[Row]:
    document = Document.open(path)
    with naming(path.name):
        grid = document.grid(Choices())
    if grid.encoding and (lines := _as_lines(path, grid)):
        grid = lines
    with naming(path.name):
        table = _table(grid)
        check_count(len(table))
        return _rows(table, index, progress)


def _as_lines(path: Path, grid: Grid) -> Grid | None:
    """A text whose commas and spaces belong to its names, or a SMILES and a name on each line."""
    is_smiles_file = path.suffix.lower() in SMILES_SUFFIXES
    header = _header(grid.head)
    if not is_smiles_file and grid.separator not in (",", " "):
        return None
    if grid.separator == ",":
        lengths = {len(row) for row in grid.head if any(row)}
        if header is None:
            is_table = any(role in _STRUCTURAL for role in _roles_of_cells(grid.head))
            is_table |= len(lengths) == 1 and not any(r[0][-1:].isdigit() for r in grid.head if r)
        else:
            is_table = len(grid.head[header]) > 1
        if is_table and max(lengths, default=0) > 1:
            return None
    lines = ["" if line.startswith("#") else line for line in read_text(path).split("\n")]
    pairs = [[*map(clean_text, line.split(maxsplit=1)), "", ""][:2] for line in lines]
    structures = [pair for pair in pairs[:200] if role_of_cells(pair[:1]) == "smiles"]
    named = any(name for _, name in structures)
    if is_smiles_file or (named and len(structures) > sum(map(any, pairs[:200])) / 2):
        return CellGrid(pairs, None)
    if grid.separator == " " and {"smiles", "inchikey"} & set(_roles_of_cells(grid.head[1:])[1:]):
        return None
    return CellGrid([[clean_text(line)] for line in lines], None)


def _header(head: list[list[str]]) -> int | None:
    """The row that names most columns. Titles may stand above it, but no molecule."""
    counts: list[int] = []
    for row in head[:30]:
        if counts and any(role_of_cells([cell]) in _STRUCTURAL for cell in row) and max(counts):
            break
        roles = [role for role in map(role_of_header, row) if role]
        counts.append(len(roles) + sum(role in _STRUCTURAL for role in roles))
    return counts.index(max(counts)) if any(counts) else None


def _roles_of_cells(rows: list[list[str]]) -> list[Role | None]:
    return [role_of_cells(column) for column in zip_longest(*rows, fillvalue="")]


def _table(grid: Grid) -> Table:
    header = _header(grid.head)
    filled = [r for r, row in enumerate(grid.head) if sum(map(bool, row)) > 1]
    if header is None and len(filled) > 1:
        # A header in unknown words has only text, above a column that has something else.
        first, below = (
            _roles_of_cells([grid.head[r] for r in rows]) for rows in (filled[:1], filled[1:])
        )
        if not set(first) & set(_STRUCTURAL) and first != below[: len(first)]:
            header = filled[0]
    whole = table_of(grid, Choices(decimal=".", header_row=0 if header is None else header + 1))
    # Tidying also copies a name into the blanks below it, which would name another molecule.
    return whole.without(~np.isin(whole.rows, tidied(whole).rows))


def _rows(table: Table, index: NameIndex, progress: Progress) -> list[Row]:
    columns, stated = _columns(table)
    names = columns["name"] + columns["code"]
    words = columns["inchikey"] + columns["cas"] + columns["name"]
    if not (words or columns["smiles"]):
        raise InputError(
            "no column has SMILES, CAS numbers, InChIKeys or names. Name one of them "
            '"smiles", "cas", "inchikey" or "name".'
        )
    # Beside a column of structures, a name such as "C" is only a name.
    alone = not (stated or columns["inchikey"] or columns["cas"])
    rows: list[Row] = []
    bad = 0
    for at in range(len(table)):
        if at % 100 == 0:
            progress(at / len(table), "Reading the molecules")
        name, smiles, key = (
            next((column[at] for column in some if column[at]), "")
            for some in (names + words, columns["smiles"], columns["inchikey"])
        )
        if smiles and (stated or skeleton_key(smiles)):
            row = row_of_smiles(name, table.place(at), smiles)
        else:
            texts = [text for text in (smiles, *(column[at] for column in words)) if text]
            suggest = bad < _SUGGESTIONS
            row = row_of_words(
                name or smiles, table.place(at), texts, index, smiles=alone, suggest=suggest
            )
        bad += not row.smiles
        rows.append(replace(row, stated_key=first_block(key.upper())) if key else row)
    return rows


def _columns(table: Table) -> tuple[dict[Role, list[list[str]]], bool]:
    """The cells of the columns in each role, and whether the header says which has SMILES."""
    found: dict[Role, list[list[str]]] = {
        r: [] for r in ("smiles", "inchikey", "cas", "name", "code")
    }
    stated = [None if table.header is None else role_of_header(name) for name in table.names]
    for place, (role, column) in enumerate(zip(stated, table.columns, strict=True)):
        if not role and column.is_numeric:
            continue
        levels = ["" if is_blank(level) else level for level in column.labels.levels]
        cells = [levels[code] for code in column.labels.codes.tolist()]
        seen = role_of_cells(cells)
        if role not in _STRUCTURAL and seen in _STRUCTURAL and not set(stated) & set(_STRUCTURAL):
            role = seen
        elif not role and seen and "name" not in stated and not found["name"]:
            likely = table.header is None or (place < 2 and not is_description(table.names[place]))
            role = "name" if likely else None
        if role:
            found[role].append(cells)
    return found, "smiles" in stated
