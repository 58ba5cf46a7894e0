"""The one table reader: from a lab's file to a dataset.

A `Document` gives a grid of cells, the grid a `Table` of named columns, and the table, once each
column has a role, a dataset.
"""

from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import (
    NO_CHOICES,
    AmbiguousFile,
    Answer,
    Choices,
    Question,
    Role,
    Shape,
    Undecided,
)
from olfgui.model.data.reading.document import Document, naming, read_text
from olfgui.model.data.reading.grid import CellGrid, Column, Grid, column_letters
from olfgui.model.data.reading.memory import recall_choices, remember_choices
from olfgui.model.data.reading.reader import (
    Preview,
    PreviewColumn,
    build_dataset,
    molecule_names,
    preview,
    read_dataset,
    read_table,
)
from olfgui.model.data.reading.table import Table, table_of, tidied
from olfgui.model.data.reading.text_files import ENCODINGS

__all__ = [
    "ENCODINGS",
    "NO_CHOICES",
    "AmbiguousFile",
    "Answer",
    "CellGrid",
    "Choices",
    "Column",
    "Document",
    "Grid",
    "Preview",
    "PreviewColumn",
    "Question",
    "Role",
    "Shape",
    "Table",
    "Undecided",
    "build_dataset",
    "column_letters",
    "limits",
    "molecule_names",
    "naming",
    "preview",
    "read_dataset",
    "read_table",
    "read_text",
    "recall_choices",
    "remember_choices",
    "table_of",
    "tidied",
]
