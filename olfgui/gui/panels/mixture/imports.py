"""Bringing files into the designer. Each import is one step to undo."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from olfgui.gui.panels.mixture import page
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.widgets import dialogs
from olfgui.model.mixture import editing

PALETTE, FORMULAS, LIMITS, FOODS = page.PALETTE, page.FORMULA, page.LIMITS, page.FOODS
"""What a file holds goes by the page that shows it."""
_READERS = {
    PALETTE: editing.import_palette,
    FORMULAS: editing.import_formulas,
    LIMITS: editing.import_limits,
    FOODS: editing.import_foods,
}


def ask_file(desk: Desk, parent: QWidget, kind: str) -> None:
    if path := dialogs.ask_open_path(parent, f"Import: {kind}", dialogs.TABLE_FILES):
        import_file(desk, path, kind)


def import_file(desk: Desk, path: Path, kind: str) -> None:
    desk.page_wanted.emit(kind)
    desk.changes.make(f"importing {path.name}", partial(_READERS[kind], path))
