"""Reading a file that lists molecules."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from olfgui.model.data.molecules.names import NameIndex, name_index
from olfgui.model.data.molecules.processes import map_in_processes
from olfgui.model.data.molecules.structures import (
    Molecule,
    check_count,
    chem,
    sanitized,
    skeleton_key,
)
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices

STRUCTURE_SUFFIXES = (".sdf", ".sd", ".mol")
_NAME_FIELD = re.compile(
    r"^>.*<(?:(?:common|compound|generic|chemical|PUBCHEM_IUPAC)[ _]?)?name>.*\n(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_COUNTS_LINE = re.compile(r"V[23]000\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class MoleculeRow:
    """A row of a list of molecules: its structure, or why it has none."""

    name: str
    place: str
    """Where it is in the file, such as "row 12" or "record 3"."""
    smiles: str = ""
    """"" for a bad row."""
    problem: str = ""
    candidates: tuple[Molecule, ...] = ()
    """What an ambiguous name may mean."""
    stated_key: str = ""
    """The first block of the InChIKey that the row gives. It need not lead to a structure."""

    @property
    def key(self) -> str:
        return self.stated_key or skeleton_key(self.smiles)


def read_molecules(
    path: Path,
    index: NameIndex | None = None,
    progress: Progress = silent,
    choices: Choices | None = None,
) -> list[MoleculeRow]:
    """A row for each one of a table, an SDF or MOL file, or a SMILES file.

    A bad row stays in its place, with its problem. `choices` states how a table is read. Raises
    `AmbiguousFile` if it is not clear which column has the molecules.
    """
    # pandas is slow to import.
    from olfgui.model.data.column_roles import read_with_roles
    from olfgui.model.data.molecules.tables import MOLECULE_LIST, molecule_rows
    from olfgui.model.data.reading import NO_CHOICES, naming, read_text

    if path.suffix.lower() not in STRUCTURE_SUFFIXES:
        read = partial(molecule_rows, index or name_index())
        return read_with_roles(path, MOLECULE_LIST, read, choices or NO_CHOICES, progress).value
    text = read_text(path)
    with naming(path.name):
        if "M  END" not in text:
            raise InputError('it is no SDF or MOL file: no line reads "M  END".')
        check_count(text.count("$$$$"))
    blocks = [block for block in re.split(r"(?m)^\$\$\$\$.*\n?", text) if block.strip()]
    rows: list[MoleculeRow] = []
    for row in map_in_processes(_sdf_row, list(enumerate(blocks, start=1)), fewest=2_000):
        rows.append(row)
        progress(len(rows) / len(blocks), "Reading the molecules")
    return rows


def _sdf_row(numbered: tuple[int, str]) -> MoleculeRow:
    number, block = numbered
    place = f"record {number}"
    lines = block.split("\n")
    # Three lines stand above the counts, but editors add and strip empty ones.
    counts = next((at for at, line in enumerate(lines) if _COUNTS_LINE.search(line)), 3)
    lines = ([""] * 3 + lines)[counts:]
    field = _NAME_FIELD.search(block)
    name = (field[1].strip() if field else "") or lines[0].strip() or place.capitalize()
    drawing = "\n".join(["", *lines[1:]])
    try:
        molecule = chem().MolFromMolBlock(drawing) or chem().MolFromMolBlock(drawing, False)
        if molecule is None:
            raise InputError("its table of atoms and bonds is damaged.")
        return MoleculeRow(name, place, chem().MolToSmiles(sanitized(molecule)))
    except InputError as error:
        return MoleculeRow(name, place, problem=str(error))
