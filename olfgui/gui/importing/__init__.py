"""Getting data into the window: files, pasted cells and the catalogue."""

from olfgui.gui.importing.importer import Importer

__all__ = ["Importer"]
