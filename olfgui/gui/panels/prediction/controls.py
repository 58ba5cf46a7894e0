"""The controls on the left: what to ask about, and what to learn from."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QHBoxLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Advanced, Choice, button
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.text import plain_label, shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.molecules import NameIndex
from olfgui.model.data.spectra import SUFFIXES, SpectraFile, read_spectra
from olfgui.model.phrases import counted, listed
from olfgui.model.predict import METHODS
from olfgui.model.predict.spectral import SPECTRAL_METHODS
from olfgui.model.predict.storage import (
    AUTOMATIC,
    LIBRARY,
    NOTHING,
    ONLY,
    PUBLIC_TAGS,
    SETTINGS,
    SpectrumLibrary,
    load_library,
)
from olfgui.model.progress import Progress
from olfgui.model.project import Project, Record

SPECTRUM_PATTERNS = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".txt"))


def titled(text: str, widget: QWidget) -> QWidget:
    holder, title = QWidget(), label_for(text, widget)
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 6, 0, 0)
    column.setSpacing(3)
    column.addWidget(title)
    column.addWidget(widget)
    return holder


class SearchBox(QLineEdit):
    asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "Type a name, a CAS number, an InChIKey or a SMILES, then press Enter")
        self.setPlaceholderText("Name, CAS number or SMILES")
        self.setClearButtonEnabled(True)
        self.index: NameIndex | None = None
        self.suggestions = QStringListModel(self)
        completer = QCompleter(self.suggestions, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.setCompleter(completer)
        completer.activated.connect(self.asked)
        self.textEdited.connect(self._suggest)
        self.returnPressed.connect(self._ask)

    def _ask(self) -> None:
        if self.text().strip():
            self.asked.emit(self.text())

    def _suggest(self, text: str) -> None:
        self.suggestions.setStringList(self.index.complete(text) if self.index else [])


class ModelControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.also = Choice(
            "Odor words of many other molecules make a model of a few rated ones better. "
            "Automatic takes gs-lf for a small rated dataset, once it is on this computer."
        )
        self.method, self.spectral_method = (
            Choice(tip, {name: method.title for name, method in methods.items()})
            for tip, methods in (
                ("How a structure is turned into a profile", METHODS),
                ("How a spectrum is turned into a profile", SPECTRAL_METHODS),
            )
        )
        self.seed = with_tooltip(QSpinBox(maximum=999_999), "The same seed gives the same result")
        self.seed.setKeyboardTracking(False)
        self.advanced = Advanced()
        self.advanced.form.addRow("Structures", self.method)
        self.advanced.form.addRow("Spectra", self.spectral_method)
        self.advanced.form.addRow("Seed", self.seed)
        self.also.chosen.connect(lambda also: self._change("the auxiliary words", also=also))
        self.method.chosen.connect(lambda name: self._change("the method", method=name))
        self.spectral_method.chosen.connect(
            lambda name: self._change("the method", spectral_method=name)
        )
        self.seed.valueChanged.connect(lambda seed: self._change("the seed", seed=seed))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(titled("&Also learn from", self.also))
        column.addWidget(self.advanced)

    def show_settings(self, project: Project) -> None:
        settings = SETTINGS.load(project)
        options = {AUTOMATIC: "Automatic", NOTHING: "Nothing else"}
        opened = any(each.source.name == PUBLIC_TAGS for each in project.datasets.values())
        if settings.also == PUBLIC_TAGS or (catalogue()[PUBLIC_TAGS].at_hand() and not opened):
            options[PUBLIC_TAGS] = PUBLIC_TAGS
        options |= {
            key: each.name
            for key, each in project.datasets.items()
            if each.as_read.kind == "tags" and not each.source.demo
        }
        self.also.set_options(options)
        self.also.set_value(settings.also if settings.also in options else AUTOMATIC)
        self.method.set_value(settings.method)
        self.spectral_method.set_value(settings.spectral_method)
        with QSignalBlocker(self.seed):
            self.seed.setValue(settings.seed)

    def _change(self, what: str, **values: Any) -> None:
        project = self._workspace.project
        settings = replace(SETTINGS.load(project), **values)
        self._workspace.edit(SETTINGS.with_value(project, settings), what, what)


class LibraryControls(QWidget):
    """The spectra that the model of spectra learns from."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._last_file: dict[Record, SpectraFile] = {}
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

    def show_library(self, library: SpectrumLibrary) -> None:
        record = LIBRARY.record(self._workspace.project, ONLY)
        for widget in (self.remove_button, self.label):
            widget.setVisible(record is not None)
        if record is None:
            return
        files = listed([shortened(name, 30) for name in library.files], 3)
        text = f"Training spectra: {len(library.spectra):,}, from {files}."
        bad = self._last_file[record].problems if record in self._last_file else ()
        if bad:
            text += f" {counted(len(bad), 'record')} could not be used, such as {bad[0]}"
        self.label.setText(text)
        with_tooltip(self.label, "\n".join(map(str, bad[:20])))

    def add(self, path: Path) -> None:
        self._reader.start(partial(_add_file, path, self._workspace.project))

    def _ask(self) -> None:
        kinds = f"Mass spectra ({SPECTRUM_PATTERNS});;All files (*)"
        if path := dialogs.ask_open_path(self, "Add training spectra", kinds):
            self.add(path)

    def _store(self, file: SpectraFile, record: Record) -> None:
        self._last_file = {record: file}
        project = self._workspace.project.with_record(LIBRARY.kind, ONLY, record)
        self._workspace.edit(project, f"adding {file.name}")

    def _remove(self) -> None:
        project = LIBRARY.without(self._workspace.project, ONLY)
        self._workspace.edit(project, "removing the training spectra")


def _add_file(path: Path, project: Project, progress: Progress) -> tuple[SpectraFile, Record]:
    file = read_spectra(path, progress)
    return file, LIBRARY.encode(load_library(project).with_file(file.name, file.spectra))
