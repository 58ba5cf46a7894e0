"""The Models page's controls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets.controls import Advanced, Choice
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.enose.models import Settings

KINDS = {
    "auto": "Decide from the labels",
    "number": "A number",
    "classes": "Classes",
    "presence": "Present or absent",
}


class ModelControls(QWidget):
    changed = Signal(object)
    """New `Settings`."""

    def __init__(self) -> None:
        super().__init__()
        self._settings = Settings()
        tip = "Read labels from a table that has a column of file or sample names"
        self.from_table = with_tooltip(QPushButton("From a &table…"), tip)
        tip = "Give each run the mean ratings of its sample in a dataset of this project"
        self.from_panel = with_tooltip(QPushButton("From a pa&nel"), tip)
        self.panels = QMenu(self)
        self.from_panel.setMenu(self.panels)
        self.new_label = with_tooltip(QLineEdit(), "What the nose is to tell, to be typed in")
        self.new_label.setPlaceholderText("New label, such as fruity")
        self.add_label = with_tooltip(QPushButton("&Add"), "Add this label as a column to type in")
        self.target = Choice("The label that the model learns to tell")
        self.runs = Choice(
            "A model never learns from simulated and real runs together",
            {"all": "Choose…", "real": "Real runs", "simulated": "Simulated runs"},
        )
        tip = "Verdicts then come from this very model, whatever is labelled later"
        self.save = with_tooltip(QPushButton("&Keep this model for verdicts"), tip)
        tip = "Give verdicts by a model that was saved to a file, in this or another project"
        self.open_model = with_tooltip(QPushButton("&Open a model…"), tip)
        self.in_use = plain_label()

        self.kind = Choice("What the label is. Present means a number above 0.", KINDS)
        self.group = Choice("Runs that share this are never split between learning and testing")
        tip = "Try each sensor's early value and average too, and keep them if they clearly help"
        self.curve_features = with_tooltip(QCheckBox("Try more curve features"), tip)
        tip = "Try learning from runs scaled by their day's reference. Verdicts always check it."
        self.drift_correction = with_tooltip(QCheckBox("Try drift correction"), tip)
        self.seed = with_tooltip(QSpinBox(), "Another seed deals the samples into other folds")
        self.seed.setRange(0, 9999)
        self.seed.setKeyboardTracking(False)
        self.delete_label = with_tooltip(
            QPushButton("Delete this label"), "Take it from all runs, and stop its verdicts"
        )
        self._lay_out()

        self.target.chosen.connect(lambda name: self._change(target=name, kind="auto"))
        for name in ("runs", "kind", "group"):
            getattr(self, name).chosen.connect(lambda value, n=name: self._change(**{n: value}))
        self.curve_features.clicked.connect(lambda on: self._change(curve_features=on))
        self.drift_correction.clicked.connect(lambda on: self._change(drift_correction=on))
        self.seed.valueChanged.connect(lambda seed: self._change(seed=seed))

    def show_settings(self, settings: Settings, labels: Sequence[str], *, mixed: bool) -> None:
        """`mixed` says that there are both simulated and real runs."""
        self._settings = settings
        self.target.set_options({name: name for name in labels})
        self.group.set_options({"": "Sample name"} | {n: n for n in labels if n != settings.target})
        for name in ("target", "runs", "kind", "group"):
            getattr(self, name).set_value(getattr(settings, name))
        self.curve_features.setChecked(settings.curve_features)
        self.drift_correction.setChecked(settings.drift_correction)
        with QSignalBlocker(self.seed):
            self.seed.setValue(settings.seed)
        self._form.setRowVisible(self.runs, mixed)
        for control in (self.target, self.delete_label):
            control.setEnabled(bool(labels))

    def _change(self, **changes: Any) -> None:
        self.changed.emit(replace(self._settings, **changes))

    def _lay_out(self) -> None:
        sources = QHBoxLayout()
        sources.addWidget(self.from_table)
        sources.addWidget(self.from_panel)
        typed = QHBoxLayout()
        typed.addWidget(self.new_label, 1)
        typed.addWidget(self.add_label)
        self._form = QFormLayout()
        self._form.addRow("P&redict", self.target)
        self._form.addRow("Learn from", self.runs)
        self.advanced = Advanced()
        self.advanced.form.addRow("Label is", self.kind)
        self.advanced.form.addRow("Replicates share", self.group)
        self.advanced.form.addRow(self.curve_features)
        self.advanced.form.addRow(self.drift_correction)
        self.advanced.form.addRow("Seed", self.seed)
        self.advanced.form.addRow(self.delete_label)
        self.teaching = QWidget()
        teaching, column = QVBoxLayout(self.teaching), QVBoxLayout(self)
        teaching.addWidget(QLabel("Label the runs"))
        teaching.addLayout(sources)
        teaching.addLayout(typed)
        teaching.addSpacing(10)
        teaching.addLayout(self._form)
        teaching.addWidget(self.save)
        for widget in (self.teaching, self.open_model, self.in_use, self.advanced):
            column.addWidget(widget)
        column.addStretch()
        for layout in (teaching, column):
            layout.setContentsMargins(0, 0, 0, 0)
