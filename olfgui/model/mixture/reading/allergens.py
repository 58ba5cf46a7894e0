"""A list of the allergens to declare: a row for each, with its name and CAS numbers."""

from pathlib import Path

from olfgui.model.data.column_roles import Imported, RoleTable, TableKind, read_with_roles
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture.limit_tables import AllergenTable
from olfgui.model.mixture.materials import UseLimit
from olfgui.model.mixture.reading.sheet import (
    CAS,
    NAME,
    MaterialSheet,
    guess_identity,
    material_table,
)
from olfgui.model.progress import Progress, silent
from olfgui.model.text import name_key

ALLERGEN_TABLE = TableKind(
    "allergens", (NAME, CAS), (("name", "cas"),), guess_identity, material_table
)


def read_allergens(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[AllergenTable]:
    """The allergens in a table, and the problems found in it.

    A cell may hold several CAS numbers. Rows of one name are one allergen.
    """
    return read_with_roles(path, ALLERGEN_TABLE, allergen_table, choices, progress)


def allergen_table(table: RoleTable, progress: Progress) -> AllergenTable:
    """The allergens in a table with the roles of `ALLERGEN_TABLE`."""
    sheet, found = MaterialSheet(table, progress), dict[str, UseLimit]()
    for row in sheet.rows():
        with sheet.reporting(row):
            cas = sheet.cas_numbers(row)
            if not (name := table.texts("name")[row].strip("; ") or next(iter(cas), "")):
                raise InputError("there is no name or CAS number.")
            first = found.get(name_key(name), UseLimit(name, (), ()))
            found[name_key(name)] = UseLimit(first.name, first.cas + cas, ())
    sheet.require_any(len(found), "allergens")
    return AllergenTable(table.name, tuple(found.values()))
