"""Reading data in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from olfgui.gui import recent
from olfgui.gui.importing.catalogue_dialog import CatalogueDialog
from olfgui.gui.tasks import Task
from olfgui.gui.widgets import dialogs
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.progress import Progress


class Importer(QObject):
    """Each dataset that it reads goes to `on_dataset`."""

    def __init__(self, owner: QWidget, on_dataset: Callable[[Dataset], object]) -> None:
        super().__init__(owner)
        self._owner, self._on_dataset = owner, on_dataset

    def ask_file(self) -> None:
        if path := dialogs.ask_open_path(self._owner, "Open data", dialogs.TABLE_FILES):
            self.open_path(path)

    def ask_folder(self) -> None:
        if path := dialogs.ask_folder(self._owner, "Open a Pyrfume archive folder"):
            self.open_path(path)

    def ask_public(self) -> None:
        dialog = CatalogueDialog(self._owner)
        dialog.chosen.connect(self.open_public)
        dialog.open()

    def open_path(self, path: Path, *, with_preview: bool = True) -> None:
        def read(progress: Progress) -> Dataset:
            from olfgui.model.data.reading import read_dataset  # pandas is slow to import

            return read_dataset(path, progress=progress)

        Task(self, f"Reading {path.name}", self._on_dataset).start(read)
        recent.add(path)

    def paste(self) -> None:
        raise NotImplementedError

    def open_public(self, name: str) -> None:
        Task(self, f"Opening {name}", self._on_dataset).start(
            partial(load_public, catalogue()[name])
        )
