"""Reading data in the background, one file after another."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from olfgui.gui import recent
from olfgui.gui.framework.tasks import Task, Work, workers
from olfgui.gui.importing import attempts
from olfgui.gui.importing.attempts import Attempt
from olfgui.gui.importing.catalogue_dialog import CatalogueDialog
from olfgui.gui.importing.dialog import ImportDialog
from olfgui.gui.widgets import dialogs
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices, Document

REFUSALS_SHOWN = 8


class Importer(QObject):
    """Each dataset that it reads goes to `on_dataset`."""

    def __init__(self, owner: QWidget, on_dataset: Callable[[Dataset], object]) -> None:
        super().__init__(owner)
        self._owner, self._on_dataset = owner, on_dataset
        self.dialog: ImportDialog | None = None
        """The preview, while one is open."""
        self._waiting: deque[tuple[Work, Path | None]] = deque()
        self._path: Path | None = None
        """The file whose turn it is. None for pasted cells."""
        self._refusals: list[str] = []
        # One task for all files: it outlives each dialog, and a document allows only one thread.
        self._task = Task(self, "Reading the data", self._take, self._fail)
        self._task.ended.connect(self._start_next)
        self._task.stopped.connect(lambda: self.dialog and self.dialog.reject())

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
        """Without `with_preview`, the preview shows only if the file needs a choice."""
        load = partial(attempts.file_document, path)
        self._request(partial(attempts.first_attempts, load, with_preview), path)

    def paste(self) -> None:
        load = partial(attempts.pasted_document, QApplication.clipboard().text())
        self._request(partial(attempts.first_attempts, load, True), None)

    def open_public(self, name: str) -> None:
        # A task of its own, so that a slow download holds up no file.
        task = Task(self, f"Opening {name}", self._on_dataset)
        task.ended.connect(task.deleteLater)
        task.start(partial(load_public, catalogue()[name]))

    def _request(self, work: Work, path: Path | None) -> None:
        if not (self._waiting or self.dialog or self._task.busy):
            self._refusals.clear()
        self._waiting.append((work, path))
        self._start_next()

    @Slot()
    def _start_next(self) -> None:
        if self._waiting and self.dialog is None and not self._task.busy:
            work, self._path = self._waiting.popleft()
            self._task.start(work)

    def _take(self, result: Attempt | Dataset | None) -> None:
        if isinstance(result, Dataset):
            self._deliver(result)
        elif result and self.dialog:
            self.dialog.show_attempt(result)
        elif result:
            self.dialog = ImportDialog(self._owner, result, pasted=self._path is None)
            self.dialog.choices_changed.connect(partial(self._read_again, result.document))
            self.dialog.finished.connect(self._finish)
            self.dialog.open()

    def _read_again(self, document: Document, choices: Choices) -> None:
        self._task.start(partial(attempts.attempts, document, choices))

    @Slot(int)
    def _finish(self, code: int) -> None:
        dialog, self.dialog = self.dialog, None
        assert dialog is not None
        dialog.deleteLater()
        self._task.cancel()
        if code == QDialog.DialogCode.Accepted and dialog.attempt.dataset:
            self._task.start(partial(attempts.remember, dialog.attempt))
            self._deliver(dialog.attempt.dataset)
        self._start_next()

    def _deliver(self, dataset: Dataset) -> None:
        if self._path:
            recent.add(self._path)
        self._on_dataset(dataset)

    def _fail(self, error: Exception) -> None:
        if self.dialog:
            self.dialog.show_failure("Something went wrong. The main window has the details.")
        elif isinstance(error, InputError):
            # The message bar holds one message, and several files may have been dropped at once.
            self._refusals.append(str(error))
            error = InputError("\n".join(self._refusals[-REFUSALS_SHOWN:]))
        workers().failed.emit(error)
