"""Reading files in the background, one after another, each with its preview."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QWidget

from olfgui.gui import recent
from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.importing.attempts import Attempt, FileReader, first_attempts
from olfgui.gui.importing.catalogue_dialog import CatalogueDialog
from olfgui.gui.importing.dialog import RECALLED, ImportDialog
from olfgui.gui.importing.ratings import RatingsReader
from olfgui.gui.importing.tables import RoleTableReader, TableImport
from olfgui.gui.widgets import dialogs
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.joining import PARTS_ARE, AmbiguousJoin, PartsAre, join_datasets
from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.phrases import capitalized
from olfgui.model.progress import Progress

if TYPE_CHECKING:
    from olfgui.model.data.column_roles import Imported
    from olfgui.model.data.reading import Choices, Document

REFUSALS_SHOWN = 8


@dataclass(frozen=True)
class _Request:
    source: Path | str
    """A file, or pasted cells."""
    with_preview: bool
    """Otherwise the preview shows only if the file needs a choice."""
    table_import: Callable[[], TableImport[Any]] | None = None
    """None for ratings."""
    on_table: Callable[[Any, Any], object] | None = None
    is_part: bool = False
    """Whether it is to be joined with the ratings before it."""

    @property
    def is_ratings_file(self) -> bool:
        return isinstance(self.source, Path) and self.table_import is None

    def attempts(self, progress: Progress) -> Iterator[Attempt]:
        """Runs on the worker."""
        document = _document(self.source)
        reader: FileReader = RatingsReader(document)
        if self.table_import:
            reader = RoleTableReader(document, self.table_import())
        if self.with_preview:
            yield from first_attempts(reader, progress)
        else:
            yield deque(first_attempts(reader, progress), maxlen=1).pop()


def _document(source: Path | str) -> Document:
    from olfgui.model.data.reading import Document  # pandas is slow to import

    if isinstance(source, Path):
        return Document.open(source)
    if not source.strip():
        raise InputError("There is no table to paste. Copy its cells, with the header, first.")
    return Document.pasted(source)


class Importer(QObject):
    """Each dataset that it reads goes to `on_dataset`."""

    def __init__(
        self, owner: QWidget, on_dataset: Callable[[Dataset], object] = lambda _: None
    ) -> None:
        super().__init__(owner)
        self._owner, self._on_dataset = owner, on_dataset
        self.dialog: ImportDialog | None = None
        """The preview, while one is open."""
        self.question: QMessageBox | None = None
        """While it is asked how files are to be joined."""
        self._waiting: deque[_Request] = deque()
        self._current = _Request("", True)
        self._parts: list[Dataset] = []
        """Those read so far of the files that are to be joined."""
        self._joining: list[Dataset] = []
        self._refusals: list[str] = []
        # One task for all files: it outlives each dialog, and a document allows only one thread.
        self._task = Task(self, "Reading the data", self._take, self._fail)
        self._task.ended.connect(self._start_next)
        self._task.stopped.connect(self._stop)

    def ask_file(self) -> None:
        for path in dialogs.ask_open_paths(self._owner, "Open data", dialogs.TABLE_FILES):
            self.open_path(path)

    def ask_folder(self) -> None:
        if path := dialogs.ask_folder(self._owner, "Open a Pyrfume archive folder"):
            self.open_path(path)

    def ask_public(self) -> None:
        dialog = CatalogueDialog(self._owner)
        dialog.chosen.connect(self.open_public)
        dialog.open()

    def open_path(self, path: Path, *, with_preview: bool = True) -> None:
        """Open ratings. Without `with_preview`, it shows only if the file needs a choice."""
        self._request(_Request(path, with_preview))

    def open_table[Value](
        self,
        path: Path,
        table_import: Callable[[], TableImport[Value]],
        on_table: Callable[[Imported[Value], Choices], object],
        *,
        with_preview: bool = True,
    ) -> None:
        """Import another kind of table. `table_import` runs on the worker when its turn comes.

        Unless the user cancels, `on_table` gets what was read and the choices that read it.
        """
        self._request(_Request(path, with_preview, table_import, on_table))

    def paste(self) -> None:
        self._request(_Request(QApplication.clipboard().text(), True))

    def open_public(self, name: str) -> None:
        # A task of its own, so that a slow download holds up no file.
        task = Task(self, f"Opening {name}", self._on_dataset)
        task.ended.connect(task.deleteLater)
        task.start(partial(load_public, catalogue()[name]))

    def _request(self, request: _Request) -> None:
        if not (self._waiting or self.dialog or self._task.busy):
            self._refusals.clear()
        self._waiting.append(request)
        self._start_next()

    @Slot()
    def _start_next(self) -> None:
        if self.dialog or self.question or self._task.busy:
            return
        if self._parts and not any(request.is_part for request in self._waiting):
            self._joining, self._parts = self._parts, []
            self._join(None)
        elif self._waiting:
            self._current = self._waiting.popleft()
            self._task.start(self._current.attempts)

    def _take(self, result: Attempt | Dataset | None) -> None:
        if result is None:
            return
        if isinstance(result, Dataset):
            self._joining = []
            self._on_dataset(result)
        elif self.dialog:
            self.dialog.show_attempt(result)
        elif not self._current.with_preview and result.result is not None:
            self._deliver(result, is_part=self._current.is_part)
        else:
            self._open_dialog(result)

    def _open_dialog(self, attempt: Attempt) -> None:
        request, others = self._current, []
        if request.is_ratings_file and not request.is_part:
            others = [Path(each.source).name for each in self._waiting if each.is_ratings_file]
        pasted = isinstance(request.source, str)
        self.dialog = ImportDialog(self._owner, attempt, pasted=pasted, other_files=others)
        self.dialog.choices_changed.connect(partial(self._read_again, attempt.reader))
        self.dialog.finished.connect(self._finish)
        self.dialog.open()

    def _read_again(self, reader: FileReader, choices: Choices) -> None:
        self._task.start(partial(reader.attempts, choices))

    @Slot(int)
    def _finish(self, code: int) -> None:
        dialog, self.dialog = self.dialog, None
        assert dialog is not None
        dialog.deleteLater()
        self._task.cancel()
        attempt, joins = replace(dialog.attempt, recalled=False), dialog.join_box.isChecked()
        if code == QDialog.DialogCode.Accepted and attempt.result is not None:
            # Remembered first, the choices also read the files that follow with the same header.
            self._task.start(lambda _progress: attempt.reader.remember(attempt.choices))
            if joins:
                self._waiting = deque(
                    replace(each, with_preview=False, is_part=True)
                    if each.is_ratings_file
                    else each
                    for each in self._waiting
                )
            self._deliver(attempt, is_part=joins or self._current.is_part)
        self._start_next()

    def _deliver(self, attempt: Attempt, *, is_part: bool) -> None:
        request = self._current
        if request.on_table:
            request.on_table(attempt.result, attempt.choices)
            return
        dataset: Dataset = attempt.result
        if attempt.recalled:
            dataset = replace(dataset, problems=(*dataset.problems, Problem("note", RECALLED)))
        if isinstance(request.source, Path):
            recent.add(request.source)
        if is_part:
            self._parts.append(dataset)
        else:
            self._on_dataset(dataset)

    def _join(self, parts_are: PartsAre | None) -> None:
        parts = self._joining
        self._task.start(lambda _: join_datasets(parts, parts_are) if parts[1:] else parts[0])

    def _ask_what_parts_are(self, question: str) -> None:
        box = self.question = QMessageBox(self._owner)
        box.setWindowTitle("Join into one study")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(question)
        role = QMessageBox.ButtonRole.ActionRole
        answers = {box.addButton(capitalized(text), role): key for key, text in PARTS_ARE.items()}
        box.addButton("Do not join them", QMessageBox.ButtonRole.RejectRole)

        def answer() -> None:
            self.question = None
            if parts_are := next((k for b, k in answers.items() if b is box.clickedButton()), None):
                self._join(parts_are)
            else:
                self._open_apart()
                self._start_next()

        box.finished.connect(answer)
        box.open()

    def _open_apart(self) -> None:
        parts, self._joining = self._joining, []
        for dataset in parts:
            self._on_dataset(dataset)

    @Slot()
    def _stop(self) -> None:
        self._open_apart()
        if self.dialog:
            self.dialog.reject()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, AmbiguousJoin):
            self._ask_what_parts_are(error.question)
            return
        if self._joining:
            self._open_apart()
            if isinstance(error, InputError):
                error = InputError(f"The files were opened apart. {capitalized(str(error))}")
        if self.dialog:
            self.dialog.show_failure("Something went wrong. The main window has the details.")
        elif isinstance(error, InputError):
            # The message bar holds one message, and several files may have been dropped at once.
            self._refusals.append(str(error))
            error = InputError("\n".join(self._refusals[-REFUSALS_SHOWN:]))
        workers().failed.emit(error)
