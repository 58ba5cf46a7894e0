"""Getting data into the window: ratings, other tables, pasted cells and the catalogue."""

from olfgui.gui.importing.importer import Importer
from olfgui.gui.importing.tables import TableImport

__all__ = ["Importer", "TableImport"]
