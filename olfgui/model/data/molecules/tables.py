"""Molecules listed in a CSV file, a workbook or a SMILES file, and which column says what."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import numpy as np

from olfgui.model.data.cas import cas_number, is_date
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
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import (
    clean_text,
    heading_meaning,
    heading_means,
    holds_number,
    is_blank,
    mentioned_meaning,
    words_of,
)

type _ColumnRole = Literal["smiles", "inchikey", "cas", "name", "code"]

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can")
_STRUCTURAL: tuple[_ColumnRole, ...] = ("smiles", "inchikey", "cas")
_SUGGESTIONS = 50
"""Near spellings are slow to find, so only the first bad rows get them."""


def table_rows(path: Path, index: NameIndex, progress: Progress) -> list[MoleculeRow]:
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
    header = _header_row(grid.head)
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
    structures = [pair for pair in pairs[:200] if _role_of_cells(pair[:1]) == "smiles"]
    named = any(name for _, name in structures)
    if is_smiles_file or (named and len(structures) > sum(map(any, pairs[:200])) / 2):
        return CellGrid(pairs, None)
    if grid.separator == " " and {"smiles", "inchikey"} & set(_roles_of_cells(grid.head[1:])[1:]):
        return None
    return CellGrid([[clean_text(line)] for line in lines], None)


def _header_row(head: list[list[str]]) -> int | None:
    """The row that names most columns. Titles may stand above it, but no molecule."""
    counts: list[int] = []
    for row in head[:30]:
        if counts and any(_role_of_cells([cell]) in _STRUCTURAL for cell in row) and max(counts):
            break
        roles = [role for role in map(_role_of_header, row) if role]
        counts.append(len(roles) + sum(role in _STRUCTURAL for role in roles))
    return counts.index(max(counts)) if any(counts) else None


def _roles_of_cells(rows: list[list[str]]) -> list[_ColumnRole | None]:
    return [_role_of_cells(column) for column in zip_longest(*rows, fillvalue="")]


def _table(grid: Grid) -> Table:
    header = _header_row(grid.head)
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


def _rows(table: Table, index: NameIndex, progress: Progress) -> list[MoleculeRow]:
    columns, stated = _columns_by_role(table)
    names = columns["name"] + columns["code"]
    words = columns["inchikey"] + columns["cas"] + columns["name"]
    if not (words or columns["smiles"]):
        raise InputError(
            "no column has SMILES, CAS numbers, InChIKeys or names. Name one of them "
            '"smiles", "cas", "inchikey" or "name".'
        )
    # Beside a column of structures, a name such as "C" is only a name.
    names_may_be_smiles = not (stated or columns["inchikey"] or columns["cas"])
    inchikey.many(
        [cell for column in columns["smiles"] for cell in column], part_of(progress, 0, 0.9)
    )
    rows: list[MoleculeRow] = []
    bad = 0
    for at in range(len(table)):
        if at % 100 == 0:
            progress(0.9 + 0.1 * at / len(table), "Reading the molecules")
        name, smiles, key = (
            next((column[at] for column in some if column[at]), "")
            for some in (names + words, columns["smiles"], columns["inchikey"])
        )
        if smiles and (stated or skeleton_key(smiles)):
            row = _row_of_smiles(name, table.place(at), smiles)
        else:
            texts = [text for text in (smiles, *(column[at] for column in words)) if text]
            suggest = bad < _SUGGESTIONS
            row = _row_of_identifiers(
                name or smiles,
                table.place(at),
                texts,
                index,
                smiles=names_may_be_smiles,
                suggest=suggest,
            )
        bad += not row.smiles
        rows.append(replace(row, stated_key=first_block(key.upper())) if key else row)
    return rows


def _columns_by_role(table: Table) -> tuple[dict[_ColumnRole, list[list[str]]], bool]:
    """The cells of the columns in each role, and whether the header says which has SMILES."""
    found: dict[_ColumnRole, list[list[str]]] = {
        r: [] for r in ("smiles", "inchikey", "cas", "name", "code")
    }
    stated = [None if table.header is None else _role_of_header(name) for name in table.names]
    for place, (role, column) in enumerate(zip(stated, table.columns, strict=True)):
        if not role and column.is_numeric:
            continue
        levels = ["" if is_blank(level) else level for level in column.labels.levels]
        cells = [levels[code] for code in column.labels.codes.tolist()]
        seen = _role_of_cells(cells)
        if role not in _STRUCTURAL and seen in _STRUCTURAL and not set(stated) & set(_STRUCTURAL):
            role = seen
        elif not role and seen and "name" not in stated and not found["name"]:
            likely = table.header is None or (place < 2 and not _is_description(table.names[place]))
            role = "name" if likely else None
        if role:
            found[role].append(cells)
    return found, "smiles" in stated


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


def _role_of_header(header: str) -> _ColumnRole | None:
    if role := heading_meaning(header, _STRUCTURAL):
        return role
    words = words_of(header)
    if any(map(str.isdigit, header)) or "formula" in words:  # "Sample 1" is no header.
        return None
    if heading_means(header, "code") or (
        heading_means(header, "sample") and mentioned_meaning(header, ["code"])
    ):
        return "code"
    return "name" if heading_means(header, "name", "sample", "molecule") else None


def _is_description(header: str) -> bool:
    """Whether the column holds odor words or remarks, which look like names."""
    return bool(mentioned_meaning(header, ["odor words", "tags"])) or heading_means(
        header, "descriptor", "value", "comment", "row number", "time", "bookkeeping", "study"
    )


def _role_of_cells(cells: Sequence[str]) -> _ColumnRole | None:
    """What most of a column's first cells are."""
    filled = [cell for cell in cells[:200] if not is_blank(cell)]
    tests: dict[_ColumnRole, Callable[[str], object]] = {
        "cas": lambda cell: cas_number(cell) or (is_date(cell) and any(map(cas_number, filled))),
        "inchikey": first_block,
        # Single letters are more often the codes of samples.
        "smiles": lambda cell: len(cell) > 1 and looks_like_smiles(cell) and "C" in cell.upper(),
        "name": lambda cell: not holds_number(cell),
    }
    fits = (
        role for role, test in tests.items() if sum(map(bool, map(test, filled))) > len(filled) / 2
    )
    return next(fits, None)
