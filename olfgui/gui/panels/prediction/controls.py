"""The controls on the left: what to ask about, and what to learn from."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QLabel, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from olfgui.gui.widgets.controls import Advanced, Choice
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.molecules import NameIndex
from olfgui.model.predict import METHODS
from olfgui.model.predict.spectral import SPECTRAL_METHODS
from olfgui.model.predict.teachers import AUTOMATIC, NOTHING, PUBLIC_TAGS, Settings
from olfgui.model.project import Project


def titled(text: str, widget: QWidget) -> QWidget:
    holder, title = QWidget(), QLabel(text)
    title.setBuddy(widget)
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
    changed = Signal(Settings, str)

    def __init__(self) -> None:
        super().__init__()
        self._settings = Settings()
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

    def show_settings(self, settings: Settings, project: Project) -> None:
        self._settings = settings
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
        self.changed.emit(replace(self._settings, **values), what)
