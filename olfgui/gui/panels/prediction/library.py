"""The spectra that the model of spectra learns from."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label, shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.spectra import SUFFIXES, SpectraFile, read_spectra
from olfgui.model.phrases import counted, listed
from olfgui.model.predict import storage
from olfgui.model.progress import Progress
from olfgui.model.project import Record

SPECTRUM_PATTERNS = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".txt"))


def _read(path: Path, before: Record | None, progress: Progress) -> tuple[SpectraFile, Record]:
    file = read_spectra(path, progress)
    return file, storage.spectra_record(before, file.name, file.spectra)


class Library(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._skipped: dict[Record, SpectraFile] = {}
        self._reader = Task(self, "Reading spectra", lambda read: self._store(*read))
        tip = "A file with mass spectra of the rated molecules. Spectra of others help too."
        self.add_button = button("Add training spectra…", tip, self._ask)
        self.remove_button = button("Remove", "Take all of them out of the project", self._remove)
        self.label = plain_label()
        row = QHBoxLayout()
        row.addWidget(self.add_button, 1)
        row.addWidget(self.remove_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 6, 0, 0)
        column.addLayout(row)
        column.addWidget(self.label)

    def refresh(self) -> None:
        record = self._workspace.project.records.get(storage.SPECTRA)
        for widget in (self.remove_button, self.label):
            widget.setVisible(record is not None)
        if record is None:
            return
        files = listed([shortened(name, 30) for name in record.fields["files"]], 3)
        text = f"Training spectra: {len(record.fields['name']):,}, from {files}."
        bad = self._skipped[record].problems if record in self._skipped else ()
        if bad:
            text += f" {counted(len(bad), 'record')} could not be used, such as {bad[0]}"
        self.label.setText(text)
        with_tooltip(self.label, "\n".join(map(str, bad[:20])))

    def add(self, path: Path) -> None:
        self._reader.start(
            partial(_read, path, self._workspace.project.records.get(storage.SPECTRA))
        )

    def _ask(self) -> None:
        kinds = f"Mass spectra ({SPECTRUM_PATTERNS});;All files (*)"
        if path := dialogs.ask_open_path(self, "Add training spectra", kinds):
            self.add(path)

    def _store(self, file: SpectraFile, record: Record) -> None:
        self._skipped = {record: file}
        project = self._workspace.project.with_record(*storage.SPECTRA, record)
        self._workspace.edit(project, f"adding {file.name}")

    def _remove(self) -> None:
        project = self._workspace.project.without_record(*storage.SPECTRA)
        self._workspace.edit(project, "removing the training spectra")
