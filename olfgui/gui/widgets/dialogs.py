"""Asking for a file."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from olfgui.gui.widgets.text import tooltip
from olfgui.model.folders import user_folder

TABLE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods);;All files (*)"


def preferences() -> QSettings:
    return QSettings(str(user_folder("config") / "olfgui.ini"), QSettings.Format.IniFormat)


def ask_open_path(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), kinds)
    return _remembered(Path(name)) if name else None


def ask_open_paths(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(last_folder()), kinds)
    return [_remembered(Path(name)) for name in names]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(last_folder()))
    return _remembered(Path(name)) if name else None


def ask_save_path(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each suffix to its name; the path returned ends in one of them."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    suggestion = last_folder() / re.sub(r'[\\/:*?"<>|\s]+', " ", stem).strip()
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds:
        path = Path(name + filters.get(chosen, next(iter(kinds))))
        # The dialog asked about the name without its suffix.
        if path.exists() and not confirm(parent, title, f"{path.name} exists. Replace it?"):
            return None
    return _remembered(path)


def confirm(parent: QWidget, title: str, question: str) -> bool:
    return QMessageBox.question(parent, title, tooltip(question)) == QMessageBox.StandardButton.Yes


def last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.home()))))


def _remembered(path: Path) -> Path:
    preferences().setValue("folder", str(path.parent))
    return path
