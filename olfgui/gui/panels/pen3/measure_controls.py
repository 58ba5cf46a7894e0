"""The Measure page's source, method and operator."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from olfgui.gui.framework.tasks import Task
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.text import plain_label, tooltip, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.runs import MAX_PHASE_SECONDS, MeasurementMethod
from olfgui.model.enose.simulation import SIMULATED_FAULTS
from olfgui.model.enose.storage import MEASURE_SETTINGS, chosen_method, load_methods, with_method
from olfgui.model.enose.stream import serial_ports
from olfgui.model.phrases import listed
from olfgui.report.enose import phases_text

SOURCES = {
    "folder": "WinMuster's folder",
    "lines": "Serial port or TCP address",
    "replay": "Replay of files",
    "simulator": "Simulator",
}
BAUDS = (300, 1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
VALUES = {
    "ratio": "Ratios, G/G0",
    "resistance": "Raw resistances",
    "conductance": "Raw conductances",
}
SPEEDS = {1: "Real time", 5: "5 times", 20: "20 times", 100: "100 times", 1000: "1,000 times"}
RUN_FILES = "Runs (*.nos *.csv *.tsv *.txt *.dat *.xlsx *.xls *.ods *.zip);;All files (*)"


def ask_run_files(parent: QWidget, title: str) -> list[Path]:
    folder = str(dialogs.preferences().value("folder", str(Path.home())))
    return [
        Path(name) for name in QFileDialog.getOpenFileNames(parent, title, folder, RUN_FILES)[0]
    ]


class SetupControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._sources_of: dict[QWidget, tuple[str, ...]] = {}
        self.choices: dict[str, Choice] = {}
        self.texts: dict[str, QLineEdit] = {}
        self._lister = Task(self, "", self._show_ports)
        self._shown_source = ""

        self._choice("source", "S&ource", "Where the readings come from", SOURCES)
        tip = "The folder that WinMuster saves its .nos files to. It can be on a network share."
        self._text("folder", "Fol&der", tip, "folder")
        self._add("", button("Choose folder…", tip, self._ask_folder), "folder")
        self._add_line_controls()
        self.files = plain_label()
        self._add("", button("Choose files…", "The runs to play again", self._ask_files), "replay")
        self._add("", self.files, "replay")
        self._choice("speed", "Spee&d", "How fast the clock goes", SPEEDS, "replay", "simulator")
        faults = {None: "None"} | {fault: fault.capitalize() for fault in SIMULATED_FAULTS}
        self._choice("fault", "Fau&lt", "Simulate a fault, to see its warning", faults, "simulator")
        self.seed = with_tooltip(QSpinBox(), "The same seed and sample names give the same oils")
        self.seed.setRange(0, 999_999)
        self.seed.setKeyboardTracking(False)
        self.seed.valueChanged.connect(partial(self._change, "seed"))
        self._add("Seed", self.seed, "simulator")

        timed = "folder", "lines", "simulator"
        self._choice("method", "&Method", "How long each phase of a cycle takes", {}, *timed)
        self.phases = plain_label()
        self._form.addRow(self.phases)
        self._sources_of[self.phases] = timed
        tip = "Change this method's times, or save them under another name"
        self.edit_method = button("Edit method…", tip, self._edit_method)
        self._add("", self.edit_method, *timed)
        self._text("operator", "Ope&rator", "Who measures. It is kept with each run.", *timed)

    def _add_line_controls(self) -> None:
        tip = "A port from the list, or an address such as socket://192.168.0.7:4001"
        self.ports = with_tooltip(QComboBox(), tip)
        self.ports.setEditable(True)
        self.ports.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.ports.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.ports.textActivated.connect(partial(self._change, "address"))
        self._bind("address", self.ports.lineEdit() or QLineEdit())
        self._add("&Port", self.ports, "lines")
        self._add("", button("Look for ports", "List the ports anew", self._list_ports), "lines")
        bauds = {baud: str(baud) for baud in BAUDS}
        self._choice("baud", "&Baud", "The port's speed, as set on the device", bauds, "lines")
        tip = "Which fields of a line are the sensors, in their order, such as 2-11"
        self._text("columns", "&Columns", tip, "lines").setPlaceholderText("A line is ten values")
        tip = "Raw values are turned into G/G0 with the baseline of the zero phase"
        self._choice("values", "Va&lues", tip, VALUES, "lines")
        for field, when in {"start": "on connecting", "stop": "at the end"}.items():
            tip = rf"Sent {when}, if your device needs it. Write a line end as \r or \n."
            self._text(field, f"{field.title()} text", tip, "lines").setPlaceholderText("None")

    def refresh(self, *, recording: bool) -> None:
        project = self._workspace.project
        setup = MEASURE_SETTINGS.load(project)
        self.choices["method"].set_options({name: name for name in load_methods(project)})
        for field, choice in self.choices.items():
            choice.set_value(getattr(setup, field))
        for field, text in self.texts.items():
            if not text.isModified() and text.text() != getattr(setup, field):
                text.setText(getattr(setup, field))
        if self.seed.value() != setup.seed:
            self.seed.setValue(setup.seed)
        self.phases.setText(phases_text(chosen_method(project)).capitalize())
        self.files.setText(
            listed([Path(name).name for name in setup.replayed] or ["No file yet"], 3)
        )
        for widget in self._sources_of:
            # A folder is followed for days, and people take turns.
            widget.setEnabled(not recording or widget is self.texts["operator"])
        if setup.source != self._shown_source:
            self._shown_source = setup.source
            for widget, sources in self._sources_of.items():
                self._form.setRowVisible(widget, not sources or setup.source in sources)
            if setup.source == "lines":
                self._list_ports()

    def commit(self) -> None:
        """Take what is still being typed."""
        for field, text in self.texts.items():
            if text.isModified():
                self._typed(field)

    def _add(self, label: str, widget: QWidget, *sources: str) -> None:
        self._form.addRow(label, widget)
        self._sources_of[widget] = sources

    def _choice(self, field: str, label: str, tip: str, options: dict, *sources: str) -> None:
        choice = self.choices[field] = Choice(tip, options)
        choice.chosen.connect(partial(self._change, field))
        self._add(label, choice, *sources)

    def _text(self, field: str, label: str, tip: str, *sources: str) -> QLineEdit:
        self._bind(field, with_tooltip(QLineEdit(), tip))
        self._add(label, self.texts[field], *sources)
        return self.texts[field]

    def _bind(self, field: str, text: QLineEdit) -> None:
        self.texts[field] = text
        text.editingFinished.connect(partial(self._typed, field))

    def _typed(self, field: str) -> None:
        text = self.texts[field].text()
        self.texts[field].setModified(False)
        # Windows puts quotes around a copied path.
        self._change(field, text if field in ("start", "stop") else text.strip(' "'))

    def _change(self, field: str, value: Any) -> None:
        project = self._workspace.project
        setup = MEASURE_SETTINGS.load(project)
        if getattr(setup, field) != value:
            changed = MEASURE_SETTINGS.with_value(project, replace(setup, **{field: value}))
            self._workspace.edit(changed, "the change of the e-nose's setup", (self, field))

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "The folder that WinMuster saves to"):
            self._change("folder", str(folder))

    def _ask_files(self) -> None:
        if paths := ask_run_files(self, "Files to replay"):
            self._change("replayed", tuple(map(str, paths)))

    def _edit_method(self) -> None:
        dialog = MethodDialog(self, chosen_method(self._workspace.project))
        if dialog.exec():
            project, method = self._workspace.project, dialog.method
            project = MEASURE_SETTINGS.with_value(
                project, replace(MEASURE_SETTINGS.load(project), method=method.name)
            )
            self._workspace.edit(with_method(project, method), f"saving the method {method.name}")
        dialog.deleteLater()

    def _list_ports(self) -> None:
        self._lister.start(lambda _: serial_ports())

    def _show_ports(self, ports: dict[str, str]) -> None:
        text = self.texts["address"]
        typed, modified = text.text(), text.isModified()
        self.ports.clear()
        for place, (port, description) in enumerate(ports.items()):
            self.ports.addItem(port)
            self.ports.setItemData(place, tooltip(description), Qt.ItemDataRole.ToolTipRole)
        self.ports.setCurrentIndex(-1)
        text.setText(typed)
        text.setModified(modified)
        text.setPlaceholderText("Choose or type" if ports else "None found: type one")


_TIMES = {
    "flush": ("&Flush", "Clean air after the last sample. Connect the next one meanwhile.", 0),
    "zero": ("&Zero", "The baseline is taken from these seconds", 0),
    "presampling": ("&Presampling", "The sample's air is on its way to the sensors", 0),
    "measurement": ("&Measurement", "The phase that is stored", 1),
    "interval": ("&Reading every", "How often the source gives a reading", 0.01),
}


class MethodDialog(QDialog):
    def __init__(self, parent: QWidget, method: MeasurementMethod) -> None:
        super().__init__(parent)
        self.setWindowTitle("Method")
        form = QFormLayout(self)
        form.addRow(plain_label("olfgui only keeps the time. Set the same on the instrument."))
        self.name = with_tooltip(QLineEdit(method.name), "Another name saves another method")
        form.addRow("&Name", self.name)
        self.boxes: dict[str, QDoubleSpinBox] = {}
        for field, (label, tip, least) in _TIMES.items():
            box = self.boxes[field] = with_tooltip(QDoubleSpinBox(), tip)
            box.setDecimals(2 if field == "interval" else 0)
            box.setRange(least, MAX_PHASE_SECONDS)
            box.setSuffix(" s")
            box.setValue(getattr(method, field))
            form.addRow(label, box)
        self.flow = with_tooltip(QDoubleSpinBox(), "Kept with each run, so that models can compare")
        self.flow.setDecimals(0)
        self.flow.setRange(0, 10_000)
        self.flow.setSuffix(" ml/min")
        self.flow.setSpecialValueText("Not known")
        self.flow.setValue(method.flow or 0)
        form.addRow("&Air flow", self.flow)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    @property
    def method(self) -> MeasurementMethod:
        times = {field: box.value() for field, box in self.boxes.items()}
        times["interval"] = min(times["interval"], times["measurement"])
        return MeasurementMethod(
            self.name.text().strip() or "Unnamed", **times, flow=self.flow.value() or None
        )
